package tools_test

import (
	"slices"
	"strings"
	"testing"

	"splinter/core/ir"
	"splinter/core/pass"
	"splinter/core/pipeline"
	"splinter/core/tools"
)

const (
	subtracts = "define i32 @f(i32 %a, i32 %b) {\n  %r = sub i32 %a, %b\n  ret i32 %r\n}\n"
	swapped   = "define i32 @f(i32 %a, i32 %b) {\n  %r = sub i32 %b, %a\n  ret i32 %r\n}\n"
)

func TestCheckCommand(t *testing.T) {
	on := files{"a.ll": subtracts, "b.ll": swapped, "bad.ll": "define i32 @f() {\n  ret i32 %x\n}\n"}
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"a.ll a.ll", 0, "@f: no difference in 64 runs, 1 of 1 block covered\n"},
		{"-passes=sroa -runs=5", 0, "no difference in 5 runs"},
		{"a.ll b.ll", 1, "@f: differs in the result\n  input:  %a = i32 0\n  input:  %b = i32 1\n  before: i32 -1\n  after:  i32 1\n  replay: -replay=0.1.0@f\n"},
		{"a.ll b.ll -replay=0.1.0@f", 1, "before: i32 -1"},
		{"a.ll a.ll -replay=0.1.0@f", 0, "no difference in 1 run,"},
		{"a.ll b.ll -replay=0@f", 1, "does not fit"},
		{"a.ll b.ll -replay=what?", 1, "is no replay"},
		{"a.ll b.ll -function=g", 1, "defines no function @g"},
		{"a.ll bad.ll", 1, "bad.ll:2:"},
		{"a.ll", 1, "two files"},
		{"-passes=sroa -runs=0 a.ll", 1, "-runs must be"},
		{"-passes=nothing a.ll", 1, "nothing"},
	} {
		if status, printed := call((*tools.Toolbox).Check, on, subtracts, strings.Fields(c.args)...); status != c.status || !strings.Contains(printed, c.want) {
			t.Errorf("%s: status %d, and\n%s", c.args, status, printed)
		}
	}
}

// swapper is a pass that miscompiles.
type swapper struct{}

func (swapper) Run(_ *pass.Context, f *ir.Function) { f.SwapOperands(f.First(f.Entry()), 0, 1) }

func TestCheckNamesTheFirstPassThatDiffers(t *testing.T) {
	table := pipeline.Passes
	t.Cleanup(func() { pipeline.Passes = table })
	pipeline.Passes = append(slices.Clone(table), pipeline.Pass{Name: "swap", New: func(*ir.Module, pipeline.Options) pass.Function { return swapper{} }})
	status, printed := call((*tools.Toolbox).Check, nil, subtracts, "-passes=sroa<preserve-cfg>,swap,dce")
	if status != 1 || !strings.HasPrefix(printed, "@f: differs after swap in the result\n") {
		t.Errorf("status %d, and\n%s", status, printed)
	}
}
