package cmdline

import (
	"reflect"
	"strings"
	"testing"

	"splinter/core/engine"
	"splinter/core/lit"
)

func TestSettings(t *testing.T) {
	for _, c := range []struct{ source, passes, target, problem string }{
		{source: "; RUN: opt < %s -passes='sroa<preserve-cfg>' -S | FileCheck %s", passes: "sroa<preserve-cfg>"},
		{source: "; RUN: opt -S -sroa \\\n; RUN: -mem2reg %s", passes: "sroa,mem2reg"},
		{source: "; RUN: llvm-as < %s\n; RUN: opt -passes=nothing %s\n; RUN: not opt -p verify %s", passes: "verify"},
		{source: "; RUN: opt -passes=sroa %s | opt -mem2reg | llc -march=hexagon", passes: "sroa,mem2reg", target: "hexagon"},
		{source: "; RUN: llc -mtriple=dxilv1.3-pc-shadermodel6.3-compute < %s", target: "dxil"},
		{source: "; RUN: llc < %s", target: "auto"},
		{source: "\n; RUN: clang %s\n; RUN: opt -bad %s", problem: `"clang"`},
		{source: "\n; RUN: opt -passes=nothing %s", problem: `"nothing"`},
		{source: "\n; RUN: opt -sroa %S/other.ll", problem: "not the test itself"},
	} {
		passes, target, ok, problem := Settings(c.source)
		if passes != c.passes || target != c.target || ok != (c.problem == "") || ok != (problem == nil) ||
			!ok && (problem.Line != 2 || !strings.Contains(problem.Message, c.problem)) {
			t.Errorf("%q: got %q, %q, %v, %+v", c.source, passes, target, ok, problem)
		}
	}
	if _, _, ok, problem := Settings("define void @f()"); ok || problem != nil {
		t.Errorf("without RUN lines: got %v, %v", ok, problem)
	}
}

func TestRequestsSurviveARunLine(t *testing.T) {
	for _, want := range []engine.Request{
		{Passes: "sroa<preserve-cfg;decompose-structs>", VerifyEach: true, Remarks: true, StripDebug: true, DataLayout: "E-p:32:32"},
		{Passes: "function(sroa)", Target: "hexagon", CPU: "hexagonv68", OptLevel: "0", Triple: "a 'b' %s; $c"},
	} {
		if got, _, problem := FirstRequest("; RUN: " + RunCommand(want)); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v\nwant %+v", got, problem, want)
		}
	}
}

func FuzzQuote(f *testing.F) {
	f.Add(`-passes=a<b;c> 'd' "e" \ | $f`)
	f.Fuzz(func(t *testing.T, word string) {
		if strings.ContainsAny(word, "%\r\n") {
			t.Skip("lit gives these a meaning before the shell does")
		}
		line := lit.Parse("a", "RUN: opt "+Quote(word)).Lines[0]
		if line.Err != nil || len(line.Commands) != 1 || !reflect.DeepEqual(line.Commands[0].Args, []string{word}) {
			t.Errorf("got %+v", line)
		}
	})
}
