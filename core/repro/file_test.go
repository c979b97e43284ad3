package repro

import (
	"strings"
	"testing"

	"splinter/core/engine"
	"splinter/core/tools"
	"splinter/core/tools/cmdline"
	"splinter/targets"
)

const slot = "define i32 @f(i32 %x) {\n  %p = alloca i32\n  store i32 %x, ptr %p\n  %y = load i32, ptr %p\n  ret i32 %y\n}\n"

func TestReproFileIsAPassingTestOfItsJob(t *testing.T) {
	compiler := engine.New(targets.All()...)
	for name, c := range map[string]struct {
		request engine.Request
		pins    string
	}{
		"passes":   {engine.Request{Source: slot, Passes: "sroa<preserve-cfg;decompose-structs>"}, "ret i32 [[X]]"},
		"flags":    {engine.Request{Source: slot, Target: "hexagon", CPU: "hexagonv68", OptLevel: "0"}, "CHECK-LABEL"},
		"layout":   {engine.Request{Source: slot, DataLayout: "E-i32:64"}, "align 8"},
		"old test": {engine.Request{Source: "; RUN: opt -nonesuch \\\n; RUN: %s\n; CHECK: stale\n" + slot, Passes: "mem2reg"}, "ret i32 [[X]]"},
		"a paste":  {engine.Request{Source: "Look:\n```llvm\n" + slot + "```\n", Passes: "sroa", Repair: true}, "ret i32 [[X]]"},
		"an error": {engine.Request{Source: "; CHECK: stale\n" + strings.Replace(slot, "i32 %y", `i32 %"[[y]]"`, 1)}, "[[y]]"},
	} {
		file, err := File(compiler, c.request)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		if result := tools.RunTest(compiler, file, nil); !result.Passed || len(result.Runs) != 1 || !strings.Contains(file, c.pins) {
			t.Errorf("%s: got %+v for\n%s", name, result, file)
		}
		c.request.Repair = false
		if again, _, _ := cmdline.FirstRequest(file); cmdline.Command(again) != cmdline.Command(c.request) {
			t.Errorf("%s: the file's job is %s", name, cmdline.Command(again))
		}
	}
}

func TestChecksAreForTheRequestsOwnFlags(t *testing.T) {
	compiler := engine.New(targets.All()...)
	request := engine.Request{Source: "; RUN: llc -mtriple=hexagon -O0 < %s | FileCheck %s\n" + slot, Target: "hexagon"}
	if text, err := WithChecks(compiler, request); err == nil {
		t.Errorf("checks for -O0 passed for those of -O2:\n%s", text)
	}
	request.Triple, request.OptLevel = "hexagon", "0"
	if text, err := WithChecks(compiler, request); err != nil || !tools.RunTest(compiler, text, nil).Passed {
		t.Errorf("got %v and\n%s", err, text)
	}
}

func TestReportOfAnError(t *testing.T) {
	got := Report(engine.New(), engine.Request{Source: "; ```\nbad", Passes: "sroa<preserve-cfg>"}, "1.0", "")
	for _, want := range []string{"````llvm\n; ```\nbad\n````\n", "splinter opt -S -passes='sroa<preserve-cfg>' < input.ll", "<stdin>:2:1: error", "Splinter 1.0\n"} {
		if !strings.Contains(got, want) || strings.Contains(got, "Output") {
			t.Errorf("want %q and no output in\n%s", want, got)
		}
	}
}
