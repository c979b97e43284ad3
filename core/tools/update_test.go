package tools_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"splinter/core/engine"
	"splinter/core/tools"
	"splinter/core/tools/cmdline"
	"splinter/internal/judge"
)

// update also checks what holds of every update: a second changes nothing, and the module is the same.
func update(t *testing.T, source, passes, target string) string {
	t.Helper()
	updated, err := tools.UpdateChecks(compiler, source, passes, target, nil)
	if err != nil {
		t.Fatalf("%v, for\n%s", err, source)
	}
	if again, err := tools.UpdateChecks(compiler, updated, passes, target, nil); again != updated {
		t.Errorf("a second update gives %v and\n%s\nafter\n%s", err, again, updated)
	}
	if string(compiler.Run(engine.Request{Source: source}).Output) != string(compiler.Run(engine.Request{Source: updated}).Output) {
		t.Errorf("the module changed:\n%s", updated)
	}
	return updated
}

func TestUpdateTouchesOnlyRunAndCheckLines(t *testing.T) {
	source := `; A note.
;; RUN: opt -S -passes=verify \
;; RUN:   %s | FileCheck %s --enable-var-scope
; CHECK: stale [[
; OTHER: stays
define i32 @f(i32 %x) { ; why
  %p = alloca i32 ; CHECK-NOT: alloca
  store i32 %x, ptr %p
  ret i32 %x
}`
	want := `; A note.
;; RUN: opt -S -passes='sroa<preserve-cfg>' < %s | FileCheck %s --enable-var-scope
; OTHER: stays
define i32 @f(i32 %x) { ; why
; CHECK-LABEL: define i32 @f(
; CHECK-SAME: i32 [[X:%.*]]) {
; CHECK-NEXT:    ret i32 [[X]]
;
  %p = alloca i32
  store i32 %x, ptr %p
  ret i32 %x
}`
	for _, newline := range []string{"\n", "\r\n"} {
		if got := update(t, strings.ReplaceAll(source, "\n", newline), "sroa<preserve-cfg>", ""); got != strings.ReplaceAll(want, "\n", newline) {
			t.Errorf("got\n%s", got)
		}
	}
}

func TestUpdatedExamplesPassAndCanFail(t *testing.T) {
	for _, name := range glob(t, filepath.Join(judge.Root(t), "examples"), "*.ll") {
		source := read(t, name)
		passes, target, _, _ := cmdline.Settings(source)
		if got := tools.RunTest(compiler, update(t, source, passes, target), nil); !got.Passed || len(got.Checks) < 3 {
			t.Errorf("%s: %+v", name, got)
		}
	}
	for _, target := range []string{"", "hexagon"} {
		updated := update(t, module, "sroa", target)
		if tools.RunTest(compiler, strings.Replace(updated, "store i32 %x", "store i32 7", 1), nil).Passed {
			t.Errorf("another output passes\n%s", updated)
		}
	}
}

func TestUpdateCopesWithAwkwardOutput(t *testing.T) {
	var cases, phi string
	for i := range 12 {
		cases, phi = cases+fmt.Sprintf("b%d: br i1 %%c, label %%end, label %%end\n", i), phi+fmt.Sprintf(", [0, %%b%d], [0, %%b%d]", i, i)
	}
	for _, source := range []string{
		"",
		`@s = global [4 x i8] c"{{[["`,
		`%t = type { i8 }
define void @"a{{b"(ptr byval(%t) %a.b, ptr %a_b, i8 %A_B, i8 %"q, %r: ;") {
  call void asm "[[x]] {{y}} %a_b ; z", ""()
  br label %unreachable
unreachable:
  br label %"x: y"
"x: y":
  unreachable
}`,
		"define void @f() {\nunreachable: br label %b\nb: unreachable\n}",
		"define i32 @f(i1 %c) {\nentry: br label %end\n" + cases + "end: %v = phi i32 [1, %entry]" + phi + "\nret i32 %v }",
	} {
		if got := tools.RunTest(compiler, update(t, source, "", ""), nil); !got.Passed {
			t.Errorf("%+v", got)
		}
	}
}

func TestUpdateKeepsOtherRunLinesWorking(t *testing.T) {
	const sroa, plain = "; RUN: opt -S -sroa %s | FileCheck %s", "; RUN: opt -S %s | FileCheck %s"
	for header, want := range map[string]string{
		sroa + "\n" + plain: sroa + " --check-prefixes=CHECK,CHECK2\n" + plain + " --check-prefixes=CHECK,CHECK3\n",
		sroa + " -check-prefixes=ALL,A\n" + sroa + " -check-prefixes=ALL,B":       "; A: {{.*}}\n; B: {{.*}}\n",
		sroa + "\n; RUN: opt -S %s | grep alloca | FileCheck %s\n; CHECK: alloca": sroa + " --check-prefixes=CHECK2\n",
		"; RUN: opt -disable-output %s":                                           "; RUN: opt -S -passes=sroa < %s | FileCheck %s",
	} {
		updated := update(t, header+"\n"+module, "sroa", "")
		if !strings.Contains(updated, want) || !tools.RunTest(compiler, updated, nil).Passed {
			t.Errorf("want a passing test with %q, got\n%s", want, updated)
		}
	}
}

func TestUpdateRefusesWhatCannotPass(t *testing.T) {
	for source, want := range map[string]string{
		"\nnonsense":                       "line 2: ",
		`@s = global [8 x i8] c"CHECK: a"`: "not in a comment",
		"; RUN: opt -S %s | FileCheck %s -implicit-check-not=ModuleID\n" + module:                                       "line 1 would fail",
		"; RUN: opt -S %s | FileCheck %s -check-prefix=A\n; RUN: llvm-dis %s | FileCheck %s -check-prefix=A\n" + module: "also serves line 2",
	} {
		if _, err := tools.UpdateChecks(compiler, source, "", "", nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
	}
}
