// Package tools is LLVM's opt, llc, FileCheck and lit as functions of arguments, streams and a
// small file system, so that the command and RUN lines share them. Each returns an exit status.
package tools

import (
	"bytes"
	"fmt"
	"io"
	"unsafe"

	"splinter/core/engine"
	"splinter/core/lit"
)

// Toolbox holds the tools.
type Toolbox struct {
	Engine *engine.Engine
	// Yield, if set, is called during long work. Returning false abandons it.
	Yield func() bool
}

func fail(p *lit.Process, tool string, err error) int {
	fmt.Fprintf(p.Err, "splinter %s: error: %v\n", tool, err)
	return 1
}

// readInput reads a file, or standard input if name is empty or "-". It also returns what to call the input.
func readInput(p *lit.Process, name string) (text, shownName string, err error) {
	if name == "" || name == "-" {
		text, err = ReadAll(p.In, 0)
		return text, "<stdin>", err
	}
	text, err = p.Files.ReadFile(name)
	return text, name, err
}

var errTooLarge = fmt.Errorf("the input is larger than the limit of %d MiB", engine.MaxSourceBytes>>20)

// ReadAll reads text that is expected to have size bytes, without copying it.
func ReadAll(r io.Reader, size int64) (string, error) {
	if size > engine.MaxSourceBytes {
		return "", errTooLarge
	}
	text := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	n, err := text.ReadFrom(io.LimitReader(r, engine.MaxSourceBytes+1))
	if n > engine.MaxSourceBytes {
		return "", errTooLarge
	}
	return unsafe.String(unsafe.SliceData(text.Bytes()), n), err
}
