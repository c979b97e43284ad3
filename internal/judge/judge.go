// Package judge finds the outside programs and files that tests check Splinter against. A test
// that needs a missing one is skipped by name, or fails under CI=true.
package judge

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Tool returns the path of a program on PATH.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, name)
	}
	return path
}

// Shared returns the path of a file or folder in ../shared, beside the project.
func Shared(t testing.TB, relative string) string {
	t.Helper()
	path := filepath.Join(Root(t), "..", "shared", relative)
	if _, err := os.Stat(path); err != nil {
		missing(t, "../shared/"+relative)
	}
	return path
}

// Root returns the project's folder.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatalf("no go.mod above the working directory: %v", err)
	return ""
}

func missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is missing", what)
	}
	t.Skipf("needs %s", what)
}
