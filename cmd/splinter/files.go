package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"unsafe"

	"splinter/core/engine"
)

func readFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	return readAll(file, info.Size())
}

var errTooLarge = fmt.Errorf("the input is larger than the limit of %d MiB", engine.MaxSourceBytes>>20)

// readAll reads text that is expected to have size bytes, without copying it.
func readAll(r io.Reader, size int64) (string, error) {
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

// writeFile replaces a regular file in one step, so that a failure never leaves half of one.
func writeFile(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	existing, err := os.Lstat(path)
	if err == nil && !existing.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o666)
	}
	draft := fmt.Sprintf("%s.%d.tmp", path, os.Getpid())
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if pathError := (*fs.PathError)(nil); errors.As(err, &pathError) {
		return fmt.Errorf("cannot write %s: %w", path, pathError.Err)
	}
	if existing != nil {
		err = file.Chmod(existing.Mode())
	}
	_, writeErr := file.Write(data)
	if err = errors.Join(err, writeErr, file.Close()); err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft))
	}
	return nil
}
