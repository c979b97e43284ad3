package lit

import (
	"fmt"
	"io/fs"
	"path"
	"strings"
)

const (
	nullDevice = "/dev/null"
	// maxWrittenBytes bounds what one test holds in files at a time, and what one command writes to a stream.
	maxWrittenBytes = 512 << 20
)

var errFull = fmt.Errorf("the test writes more than the limit of %d MiB", maxWrittenBytes>>20)

// memory is the file system of one test. It never touches the machine's.
type memory struct {
	script  *Script
	written map[string]string
	size    int
	// refusal ends the RUN line, whatever `not` or `||` would make of the command's failure.
	refusal error
}

func (m *memory) ReadFile(name string) (string, error) {
	clean := path.Clean(name)
	if text, ok := m.written[clean]; ok || clean == nullDevice {
		return text, nil
	}
	switch {
	case clean == path.Clean(m.script.Name):
		return m.script.Source, nil
	case strings.HasPrefix(clean, m.script.temporaryFolder()+"/"):
		return "", &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	m.refusal = fmt.Errorf("the file %q is refused: a test reads only itself and what its RUN lines write", name)
	return "", m.refusal
}

func (m *memory) WriteFile(name string, data []byte) error { return m.store(name, "", data) }

func (m *memory) store(name, start string, data []byte) error {
	if name = path.Clean(name); name == nullDevice {
		return nil
	}
	size := m.size - len(m.written[name]) + len(start) + len(data)
	if size > maxWrittenBytes {
		m.refusal = errFull
		return errFull
	}
	m.written[name], m.size = start+string(data), size
	return nil
}

// stream collects what a command writes to a pipe or a file.
type stream struct {
	files *memory
	data  []byte
}

func (s *stream) Write(data []byte) (int, error) {
	if len(s.data)+len(data) > maxWrittenBytes {
		s.files.refusal = errFull
		return 0, errFull
	}
	s.data = append(s.data, data...)
	return len(data), nil
}
