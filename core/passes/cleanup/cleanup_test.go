package cleanup_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"splinter/core/diag"
	"splinter/core/pass"
	"splinter/core/passes/cleanup"
	"splinter/core/passes/inline"
	"splinter/core/passes/scalarize"
	"splinter/core/syntax"
	"splinter/internal/judge"
)

const program = `
@format = constant [4 x i8] c"%x\0A\00"
@seed = global i32 3
declare i32 @printf(ptr, ...)

define void @print(i32 %v) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %v)
  ret void
}

define { i32, <2 x i32> } @pick(i32 %mode, <2 x i32> %v) {
entry:
  switch i32 %mode, label %other [ i32 0, label %join  i32 1, label %join  i32 2, label %stuck ]
stuck:
  br label %stuck
other:
  %swapped = shufflevector <2 x i32> %v, <2 x i32> <i32 7, i32 9>, <2 x i32> <i32 3, i32 0>
  %early = insertvalue { i32, <2 x i32> } { i32 5, <2 x i32> poison }, <2 x i32> %swapped, 1
  ret { i32, <2 x i32> } %early
join:
  %same = phi <2 x i32> [ %v, %entry ], [ %v, %entry ]
  %late = insertvalue { i32, <2 x i32> } zeroinitializer, <2 x i32> %same, 1
  ret { i32, <2 x i32> } %late
}

define i32 @main() {
entry:
  %seed = load i32, ptr @seed
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %unused = phi i32 [ 0, %entry ], [ %cycle, %loop ]
  %v = phi <2 x i32> [ <i32 65537, i32 2>, %entry ], [ %sum, %loop ]
  %cycle = add i32 %unused, 1
  %a = call { i32, <2 x i32> } @pick(i32 1, <2 x i32> %v)
  %b = call { i32, <2 x i32> } @pick(i32 %seed, <2 x i32> %v)
  %odd = trunc i32 %i to i1
  %chosen = select i1 %odd, { i32, <2 x i32> } %a, { i32, <2 x i32> } %b
  %lanes = extractvalue { i32, <2 x i32> } %chosen, 1
  %halves = bitcast <2 x i32> %lanes to <4 x i16>
  %half = extractelement <4 x i16> %halves, i32 %i
  %more = add i16 %half, 77
  %mended = insertelement <4 x i16> %halves, i16 %more, i32 %i
  %wide = bitcast <4 x i16> %mended to i64
  %words = bitcast i64 %wide to <2 x i32>
  %sum = add <2 x i32> %words, %v
  %low = extractelement <2 x i32> %sum, i32 0
  %high = extractelement <2 x i32> %sum, i32 1
  call void @print(i32 %low)
  call void @print(i32 %high)
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 4
  br i1 %again, label %loop, label %done
done:
  ret i32 0
}
`

func TestAfterInliningAndScalarizing(t *testing.T) {
	m, errors := syntax.Parse(program)
	if len(errors) > 0 {
		t.Fatal(errors)
	}
	c, main := &pass.Context{Module: m, Diagnostics: &diag.List{}}, m.Lookup(m.Sym("main")).Body
	inline.All(c, main)
	for _, p := range []pass.Function{&cleanup.Pass{}, &scalarize.Pass{Options: scalarize.Options{ScalarsOnly: true}}, &cleanup.Pass{}} {
		p.Run(c, main)
	}
	output := string(syntax.Print(m))
	_, body, _ := strings.Cut(output, "define i32 @main")
	if left := regexp.MustCompile(`<\d x|@pick|@print\(|%unused|switch i32 1`).FindString(body); left != "" {
		t.Errorf("%s is left in\n%s", left, body)
	}
	var printed [2]string
	for i, text := range []string{program, output} {
		lli := exec.Command(judge.Tool(t, "lli-22"))
		lli.Stdin = strings.NewReader(text)
		out, err := lli.CombinedOutput()
		if printed[i] = string(out); err != nil || len(out) == 0 {
			t.Fatalf("%v: %s", err, out)
		}
	}
	if printed[0] != printed[1] {
		t.Errorf("printed\n%s\nwant\n%s", printed[1], printed[0])
	}
}
