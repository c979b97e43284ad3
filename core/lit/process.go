package lit

import "io"

// Files is all that a program sees of a file system.
type Files interface {
	ReadFile(name string) (string, error)
	// WriteFile may keep data.
	WriteFile(name string, data []byte) error
}

// Process is what a program is given.
type Process struct {
	Args     []string // without the program's name
	In       io.Reader
	Out, Err io.Writer
	Files    Files
	Getenv   func(name string) string
}
