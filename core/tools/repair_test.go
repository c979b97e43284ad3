package tools_test

import (
	"strings"
	"testing"

	"splinter/core/tools"
)

func TestRepairCommands(t *testing.T) {
	const diff = "@@ -1 +1 @@\n-  ret i8 1\n+  ret i8 2\n"
	for _, c := range []struct {
		name   string
		args   []string
		status int
		want   string
	}{
		{"repair", nil, 0, "ret i8 2"},
		{"repair", []string{"-choice=old"}, 0, "ret i8 1"},
		{"repair", []string{"-choice=older"}, 1, `offers no choice "older"`},
		{"opt", []string{"-S", "--repair", "-choice", "old"}, 0, "ret i8 1"},
		{"opt", []string{"-S"}, 1, "<stdin>:1:1: error"},
	} {
		tool := (*tools.Toolbox).Repair
		if c.name == "opt" {
			tool = (*tools.Toolbox).Opt
		}
		if status, output := call(tool, files{}, diff, c.args...); status != c.status || !strings.Contains(output, c.want) {
			t.Errorf("%s %v: status %d, with\n%s", c.name, c.args, status, output)
		}
	}
}
