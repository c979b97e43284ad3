package judge

import (
	"os/exec"
	"strings"
	"testing"

	"splinter/core/engine"
)

// Optimize runs a pipeline that must succeed, with remarks and a check after each pass.
func Optimize(t testing.TB, passes, source string) engine.Result {
	t.Helper()
	result := engine.New().Run(engine.Request{Source: source, Passes: passes, VerifyEach: true, Remarks: true})
	if result.Failed() {
		t.Fatalf("%s fails: %+v", passes, result.Diagnostics)
	}
	return result
}

// Output returns what a program on PATH, which must succeed, prints for an input.
func Output(t testing.TB, input, name string, args ...string) string {
	t.Helper()
	var log strings.Builder
	command := exec.Command(Tool(t, name), args...)
	command.Stdin, command.Stderr = strings.NewReader(input), &log
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", name, args, err, &log)
	}
	return string(output)
}
