package reduce_test

import (
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"splinter/core/reduce"
	"splinter/internal/judge"
)

func holding(parts ...string) reduce.Options {
	return reduce.Options{Holds: func(text string) (bool, error) {
		for _, part := range parts {
			if !strings.Contains(text, part) {
				return false, nil
			}
		}
		return true, nil
	}}
}

const sample = `source_filename = "sample.c"
target triple = "x86_64-unknown-linux-gnu"
%pair = type { i8, double, i32, i16 }
@table = internal constant [2 x ptr] [ptr @helper, ptr @alias], section "data", align 8
@alias = alias i32 (i32), ptr @helper

define internal fastcc i32 @helper(i32 noundef %x) nounwind {
  %y = mul nsw i32 %x, 3
  ret i32 %y
}

declare i32 @sink(i8 signext, i64, float) cold

define i32 @work(ptr nonnull %p, i32 %n) "key"="value" {
entry:
  %field = getelementptr inbounds %pair, ptr %p, i64 0, i32 2
  switch i32 %n, label %done [ i32 1, label %loop
                               i32 77, label %other ]
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = load volatile i32, ptr %field, !note !0, !other !1
  %next = udiv i32 %i, %old
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
other:
  %r = call i32 @sink(i8 signext 1, i64 42, float 2.0)
  br label %done
done:
  ret i32 %n
}
!named = !{!0, !1}
!0 = !{!"first"}
!1 = !{!"second"}
`

func TestLeavesOnlyWhatTheConditionNeeds(t *testing.T) {
	for _, c := range []struct {
		name  string
		parts []string
		want  string
	}{
		{"operands", []string{"udiv"}, "define void @f0() {\n  %v0 = udiv i32 0, 0\n  ret void\n}\n"},
		{"arguments", []string{"i64 42"}, "declare void @f0(i64)\n\ndefine void @f1() {\n  call void @f0(i64 42)\n  ret void\n}\n"},
		{"members", []string{"getelementptr", "double"}, "%T0 = type { double, i32 }\n\ndefine void @f0() {\n  %v0 = getelementptr %T0, ptr null, i64 0, i32 1\n  ret void\n}\n"},
		{"attributes and names", []string{"cold", "@sink"}, "declare void @sink() #0\n\nattributes #0 = { cold }\n"},
		{"metadata", []string{"!other", "volatile", "second"}, "define void @f0() {\n  %v0 = load volatile i32, ptr null, align 4, !other !0\n  ret void\n}\n\n!0 = !{!\"second\"}\n"},
		{"cases", []string{"i32 77"}, "define void @f0() {\nbb0:\n  switch i32 0, label %bb1 [\n    i32 77, label %bb1\n  ]\n\nbb1:" + strings.Repeat(" ", 46) + "; preds = %bb0, %bb0\n  ret void\n}\n"},
		{"properties", []string{"section"}, "@g0 = external global [2 x ptr], section \"data\"\n"},
		{"nothing", nil, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			best, err := reduce.Run(sample, holding(c.parts...))
			if err != nil {
				t.Fatal(err)
			}
			judge.SameLines(t, best.Text, c.want)
		})
	}
}

func TestShrinksDebugInfo(t *testing.T) {
	source := string(judge.Optimize(t, "debugify", sample).Output)
	best, err := reduce.Run(source, holding("#dbg_value"))
	if err != nil {
		t.Fatal(err)
	}
	if strings.Count(best.Text, "!DILocalVariable") != 1 || strings.Contains(best.Text, "retainedNodes") || strings.Contains(best.Text, "producer") {
		t.Errorf("too much is left:\n%s", best.Text)
	}
	if printed := judge.Output(t, best.Text, judge.Tool(t, "opt-22"), "-S"); !strings.Contains(printed, "#dbg_value") {
		t.Errorf("LLVM drops the debug info of:\n%s", best.Text)
	}
}

func TestShrinksByLines(t *testing.T) {
	for source, want := range map[string]string{
		sample + "; keep\n":          "; keep\n",
		sample + "keep this\nnot\n":  "keep this\n",
		"define void @keep() {\n  x": "define void @keep() {\n",
	} {
		if best, err := reduce.Run(source, holding("keep")); err != nil || best.Text != want {
			t.Errorf("got %q and %v, want %q", best.Text, err, want)
		}
	}
}

func TestRefusesAConditionThatDoesNotHold(t *testing.T) {
	if best, err := reduce.Run(sample, holding("absent")); !errors.Is(err, reduce.ErrDoesNotHold) || best.Text != sample {
		t.Errorf("got %q and %v", best.Text, err)
	}
}

func TestStopsWithTheBestSoFar(t *testing.T) {
	var reported []string
	options := holding("udiv")
	options.Progress = func(s reduce.State) { reported = append(reported, s.Text) }
	options.Yield = func() bool { return len(reported) < 3 }
	best, err := reduce.Run(sample, options)
	if !errors.Is(err, reduce.ErrStopped) || len(reported) != 3 || best.Text != reported[2] {
		t.Errorf("got %v after %d reports, with:\n%s", err, len(reported), best.Text)
	}
}

// An arbitrary condition makes the stages meet each other's results in every order.
func TestEndsInValidTextUnderArbitraryConditions(t *testing.T) {
	assembler := judge.Tool(t, "llvm-as-22")
	var files []string
	for _, suite := range []string{"valid", "sroa", "typed"} {
		found, _ := filepath.Glob(filepath.Join(judge.Shared(t, "suites/"+suite), "*.ll"))
		files = append(files, found...)
	}
	if len(files) == 0 {
		t.Fatal("no files")
	}
	for i := 0; i < len(files); i += 7 {
		source, err := os.ReadFile(files[i])
		if err != nil {
			t.Fatal(err)
		}
		asked := map[string]bool{}
		best, err := reduce.Run(string(source), reduce.Options{Holds: func(text string) (bool, error) {
			if asked[text] {
				t.Errorf("%s: asked twice about:\n%s", files[i], text)
			}
			asked[text] = true
			return len(asked) <= 2 || len(text) > len(source)/8 && crc32.ChecksumIEEE([]byte(text))%3 == 0, nil
		}, Yield: func() bool { return len(asked) < 400 }})
		if err != nil && !errors.Is(err, reduce.ErrStopped) {
			t.Errorf("%s: %v", files[i], err)
		}
		t.Run(filepath.Base(files[i]), func(t *testing.T) { judge.Output(t, best.Text, assembler, "-disable-output") })
	}
}
