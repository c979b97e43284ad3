package tools_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"splinter/core/tools"
	"splinter/internal/judge"
)

const module = `define i32 @f(i32 %x) {
  %p = alloca i32
  store i32 %x, ptr %p
  %v = load i32, ptr %p
  ret i32 %v
}
`

func TestExamplesPass(t *testing.T) {
	for _, name := range glob(t, filepath.Join(judge.Root(t), "examples"), "*.ll") {
		if status, printed := call((*tools.Toolbox).Lit, files{name: read(t, name)}, "", name); status != 0 {
			t.Error(printed)
		}
	}
}

func TestMarks(t *testing.T) {
	got := tools.RunTest(compiler, `; RUN: opt -S -passes=sroa %s | FileCheck %s --check-prefixes=CHECK,A
; RUN: opt -S %s | FileCheck %s
; RUN: llvm-as < %s | FileCheck %s --check-prefix=B
; RUN: opt -S %s | not FileCheck %s --check-prefix=C
; RUN: opt -S %s | FileCheck %s --check-prefix=D
; CHECK: define
; A: ret i32 %v
; A: }
; B: b
; C: absent
; D: {{(}}
`+module, nil)
	want := []tools.Mark{
		{Line: 6, Status: tools.Pass, RunLine: 1},
		{Line: 7, Status: tools.Fail, RunLine: 1, Message: "A: expected string not found in input", MissLine: 5, MissText: "  ret i32 %x"},
		{Line: 8, Status: tools.NotReached, RunLine: 1},
		{Line: 9, Status: tools.NotReached, RunLine: 3},
		{Line: 10, Status: tools.Pass, RunLine: 4},
		{Line: 11, Status: tools.Fail, RunLine: 5, Message: "invalid regex: parentheses not balanced"},
	}
	if got.Passed || !slices.Equal(got.Checks, want) {
		t.Errorf("got  %+v\nwant %+v", got.Checks, want)
	}
	for i, want := range []string{"FileCheck failed with status 1", "", `the program "llvm-as" is refused`, "", "FileCheck failed with status 2"} {
		if run := got.Runs[i]; run.Line != i+1 || !strings.HasPrefix(run.Message, want) || (run.Status == tools.Pass) != (want == "") {
			t.Errorf("got %+v, want %q", run, want)
		}
	}
}

func TestRunLines(t *testing.T) {
	for line, want := range map[string]bool{
		"opt -S %s -o %t && grep alloca %t | count 1":           true,
		"opt -S %s | count 1":                                   false,
		"opt -S -sroa %s | not grep alloca":                     true,
		`opt -S %s | grep 'f(i32 %x) {$'`:                       true,
		`opt -S %s | grep '\(load\|store\) i[0-9]\+' | count 2`: true,
		`opt -S %s | grep -E -o 'i(32|64)' | count 6`:           true,
		`opt -S %s | grep -c -w -e i3 -e RET -i | grep -x 1`:    true,
		`opt -S %s | grep -F 'i.2'`:                             false,
		`opt -S %s | grep -v '[[:alpha:]]' | count 2`:           true,
		"llc -march=hexagon %s && grep -q globl test.s":         true,
		"not opt -passes=nothing %s 2>&1 | grep nothing":        true,
		"not opt test_test.go":                                  false,
		"not FileCheck %s --input-file=test_test.go":            false,
		"grep package test_test.go":                             false,
	} {
		if got := tools.RunTest(compiler, "; RUN: "+line+"\n; CHECK: a\n"+module, nil); got.Passed != want {
			t.Errorf("%s: got %+v", line, got.Runs)
		}
	}
}

func TestYieldAbandonsATest(t *testing.T) {
	if got := tools.RunTest(compiler, "; RUN: not opt %s\n"+module, func() bool { return false }); !got.Abandoned || got.Passed {
		t.Errorf("got %+v", got)
	}
}

func TestLitWritesNoFiles(t *testing.T) {
	source := "; RUN: opt -S %s -o out.ll > %t 2> other && opt -sroa %s -o %s\n" + module
	on := files{"a.ll": source, "other": "kept", "expected.ll": "; XFAIL: *\n; RUN: count 1", "plain.ll": module}
	status, printed := call((*tools.Toolbox).Lit, on, "", "a.ll", "expected.ll", "plain.ll")
	want := "PASS: a.ll\nXFAIL: expected.ll\nUNRESOLVED: plain.ll\nplain.ll: error: there is no RUN line\n2 passed, 1 failed\n"
	if status != 1 || printed != want || len(on) != 4 || on["a.ll"] != source || on["other"] != "kept" {
		t.Errorf("status %d, files %q\n%s", status, on, printed)
	}
}

func FuzzGrep(f *testing.F) {
	f.Add(`-o '^*\(a[]b[:alpha:]]\)\{1,2\}\1\s$'`)
	f.Fuzz(func(t *testing.T, args string) {
		if got := tools.RunTest(compiler, "RUN: grep %s "+args, nil); len(got.Runs) == 0 || got.Runs[0].Line != 1 {
			t.Errorf("got %+v", got)
		}
	})
}
