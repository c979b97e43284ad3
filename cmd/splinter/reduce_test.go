//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const reducible = `declare void @use(ptr)

define i32 @first(i32 %x) {
  %kept = alloca { i64, i32 }
  %other = alloca i64
  %gone = alloca i32
  store i32 %x, ptr %gone
  call void @use(ptr %kept)
  call void @use(ptr %other)
  %y = load i32, ptr %gone
  %z = sdiv i32 %y, 7
  ret i32 %z
}
`

func callReduce(input string, args ...string) (status int, out, err string) {
	var stdout, stderr strings.Builder
	status = run(append([]string{"splinter", "reduce"}, args...), streams{strings.NewReader(input), &stdout, &stderr})
	return status, stdout.String(), stderr.String()
}

func putFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReduceConditions(t *testing.T) {
	script := putFile(t, "test.sh", "#!/bin/sh\ngrep -q \"$1\" \"$2\"\n")
	const division = "define void @f0() {\n  %v0 = sdiv i32 0, 7\n  ret void\n}\n"
	escape := func(name string) string {
		return "declare void @f0(ptr)\n\ndefine void @f1() {\n  %" + name + " = alloca i64, align 8\n  call void @f0(ptr %" + name + ")\n  ret void\n}\n"
	}
	for _, c := range []struct {
		input, want string
		args        []string
	}{
		{reducible, division, []string{"-match", "[su]div", "-passes=sroa"}},
		{"It broke:\n```llvm\n" + reducible + "```\n", division, []string{"-match", "sdiv", "-repair"}},
		{reducible, division, []string{"--test", script, "--test-arg", "sdiv"}},
		{reducible, escape("other"), []string{"-alloca=%other", "-passes=sroa"}},
		{reducible, escape("v0"), []string{"-message", "address is passed", "-passes=sroa"}},
		{reducible + "@x = global i32 1.5\n", "@x = global i32 1.5\n", []string{"-error"}},
	} {
		status, out, err := callReduce(c.input, c.args...)
		if status != 0 || out != c.want {
			t.Errorf("%q: status %d, %s\n%s", c.args, status, err, out)
		}
	}
}

func TestReduceRefusals(t *testing.T) {
	for want, args := range map[string][]string{
		"give one condition":         {"-alloca", "-check"},
		"the output does not match":  {"-match", "fadd"},
		"invalid regex":              {"-match", "("},
		"there is no error":          {"-error"},
		"nonesuch":                   {"-error", "-passes=nonesuch"},
		"leave no alloca named %gon": {"-alloca=gone", "-passes=sroa"},
		"is a number":                {"-alloca=%7"},
		"the check says":             {"-check", "-passes=sroa"},
		"does not exit with 0":       {"-test", "false"},
		"no such file":               {"-test", filepath.Join(t.TempDir(), "missing")},
	} {
		if status, out, err := callReduce(reducible, args...); status != 1 || out != "" || !strings.Contains(err, want) {
			t.Errorf("%q: status %d, %q, %q", args, status, out, err)
		}
	}
}

func TestReduceNeverOverwritesItsInput(t *testing.T) {
	input := putFile(t, "in.ll", reducible)
	if err := os.Symlink(input, input+".link"); err != nil {
		t.Fatal(err)
	}
	for _, output := range []string{input, input + ".link"} {
		status, _, _ := callReduce("", "-alloca", input, "-o", output)
		if text, _ := os.ReadFile(input); status != 1 || string(text) != reducible {
			t.Errorf("-o %s: status %d, and the input is now:\n%s", output, status, text)
		}
	}
}

func TestReduceKeepsTheBestWhenInterrupted(t *testing.T) {
	// The script interrupts its caller on seeing the first text that lacks the division.
	script := putFile(t, "test.sh", "#!/bin/sh\ngrep -q sdiv \"$1\" && exit 0\nkill -INT $PPID\nexec sleep 20\n")
	status, out, err := callReduce("; a comment\n"+reducible, "-test", script)
	if status != interrupted || !strings.Contains(out, "sdiv") || strings.Contains(out, "a comment") {
		t.Errorf("status %d, %s\n%s", status, err, out)
	}
}
