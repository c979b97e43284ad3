package tools_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"splinter/core/engine"
	"splinter/core/lit"
	"splinter/core/tools"
	"splinter/targets"
)

var compiler = engine.New(targets.All()...)

// files is a file system in memory.
type files map[string]string

func (f files) ReadFile(name string) (string, error) {
	text, ok := f[name]
	if !ok {
		return "", os.ErrNotExist
	}
	return text, nil
}

func (f files) WriteFile(name string, data []byte) error {
	f[name] = string(data)
	return nil
}

// call runs a tool, and returns its status and all that it printed.
func call(tool func(*tools.Toolbox, *lit.Process) int, on files, input string, args ...string) (int, string) {
	var printed strings.Builder
	p := lit.Process{Args: args, In: strings.NewReader(input), Out: &printed, Err: &printed, Files: on, Getenv: func(string) string { return "" }}
	return tool(&tools.Toolbox{Engine: compiler}, &p), printed.String()
}

// outside runs a program of the machine's, and returns its status and standard output.
func outside(t *testing.T, program, input string, args ...string) (int, string) {
	t.Helper()
	command := exec.Command(program, args...)
	command.Stdin = strings.NewReader(input)
	output, err := command.Output()
	if exit := (*exec.ExitError)(nil); err != nil && !errors.As(err, &exit) {
		t.Fatal(err)
	}
	return command.ProcessState.ExitCode(), string(output)
}

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}

func glob(t *testing.T, folder string, patterns ...string) (names []string) {
	t.Helper()
	for _, pattern := range patterns {
		found, err := filepath.Glob(filepath.Join(folder, pattern))
		if err != nil || len(found) == 0 {
			t.Fatalf("no %s in %s: %v", pattern, folder, err)
		}
		names = append(names, found...)
	}
	return names
}
