package verify_test

import (
	"os/exec"
	"strings"
	"testing"

	"splinter/core/diag"
	"splinter/core/syntax"
	"splinter/core/verify"
	"splinter/internal/judge"
)

// Each fault is marked on its line by a comment with a part of the message.
var faulty = map[string]string{
	"dominance": `define i32 @f(i1 %c) {
  br i1 %c, label %a, label %b
a:
  %x = add i32 %x, 1 ; does not dominate
  br label %b
b:
  ret i32 %x ; does not dominate
}`,
	"phis": `define void @f(i1 %c) {
entry:
  br i1 %c, label %b, label %b
b:
  %few = phi i32 [ 0, %entry ] ; one entry for each predecessor
  %differ = phi i32 [ 0, %entry ], [ 1, %entry ] ; different incoming values
  ret void
}`,
	"entry": `define void @f() {
entry:
  br label %entry ; must not have predecessors
}`,
	"invoke's result on the unwind path": `define i32 @f() personality ptr null {
  %r = invoke i32 @f() to label %ok unwind label %pad
ok:
  br label %pad ; only by an unwind edge
pad:
  %e = landingpad i32 cleanup
  ret i32 %r ; does not dominate
}`,
	"operand types": `define i64 @f(float %x, i32 %n) {
  %a = add float %x, %x ; invalid operands for add
  %b = zext i32 %n to i8 ; invalid cast
  %c = load i8, i32 %n ; must be a pointer
  %d = select i32 %n, i1 true, i1 false ; invalid operands for select
  %e = load atomic i24, ptr null release, align 4 ; invalid ordering ; power-of-two size
  switch i32 %n, label %end [ i32 1, label %end i32 1, label %end ] ; duplicate case
end:
  ret i32 0 ; doesn't match function result type 'i64'
}`,
	"calls": `declare void @g(i32 nonnull) ; incompatible type 'i32'
define void @f(ptr %p, i1 %volatile) {
  call void (i32) @g() ; has 0 arguments
  call void @llvm.memset.p0.i32(ptr %p, i8 0, i32 4, i1 %volatile) ; immarg
  call void @llvm.lifetime.start.p0(ptr %p) ; only be used on alloca
  call void @llvm.va_start.p0(ptr %p) ; varargs function
  call void asm "", "r"() ; constraints
  call void @f(ptr %p, i1 true) [ "kcfi"(i32 1), "kcfi"(i32 1) ] ; repeated
  ret void
}`,
	"metadata": `define void @f(ptr %p) {
  %a = load i8, ptr %p, !range !{i8 5, i8 9, i8 0, i8 2} ; !range
  %b = load i8, ptr %p, !nonnull !{} ; !nonnull
  %c = load i8, ptr %p, !noalias !{!"x"} ; !noalias
  ret void
}
!llvm.ident = !{!0}
!0 = !DIExpression(DW_OP_stack_value, DW_OP_deref) ; one string ; invalid expression`,
	"globals": `@a = alias i8, ptr @b ; cycle
@b = alias i8, ptr @a ; cycle
@c = common global i8 1 ; must be zero
declare internal void @d() ; external or extern_weak
declare void @e() "frame-pointer"="some" ; invalid value`,
}

func TestEveryFaultIsReportedAtItsLine(t *testing.T) {
	for name, source := range faulty {
		m, refusal := syntax.Parse(source)
		if m == nil {
			t.Fatalf("%s: %s", name, refusal[0].Render("input", source))
		}
		var found diag.List
		verify.Module(m, &found)
		diag.Locate(source, found.Items)
		for i, line := range strings.Split(source, "\n") {
			for _, want := range strings.Split(line, " ; ")[1:] {
				if len(found.Items) == 0 || found.Items[0].Line != i+1 || !strings.Contains(found.Items[0].Message, want) {
					t.Fatalf("%s: want %q at line %d, have %+v", name, want, i+1, found.Items)
				}
				found.Items = found.Items[1:]
			}
		}
		if len(found.Items) > 0 {
			t.Errorf("%s: unexpected %+v", name, found.Items)
		}
	}
}

func TestLLVMRefusesThemToo(t *testing.T) {
	for name, source := range faulty {
		command := exec.Command(judge.Tool(t, "opt-22"), "-disable-output")
		if command.Stdin = strings.NewReader(source); command.Run() == nil {
			t.Errorf("opt-22 accepts %s", name)
		}
	}
}
