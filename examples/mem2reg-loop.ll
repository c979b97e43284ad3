; A loop into SSA form: the two variables that change in the loop get phis in its header, and %n.addr needs none.
; RUN: opt -S -passes=mem2reg %s | FileCheck %s

define i32 @sum_below(i32 %n) {
entry:
  %n.addr = alloca i32, align 4
  %sum = alloca i32, align 4
  %i = alloca i32, align 4
  store i32 %n, ptr %n.addr, align 4
  store i32 0, ptr %sum, align 4
  store i32 0, ptr %i, align 4
  br label %test

test:
  %index = load i32, ptr %i, align 4
  %limit = load i32, ptr %n.addr, align 4
  %more = icmp slt i32 %index, %limit
  br i1 %more, label %body, label %done

body:
  %old = load i32, ptr %sum, align 4
  %new = add nsw i32 %old, %index
  store i32 %new, ptr %sum, align 4
  %next = add nsw i32 %index, 1
  store i32 %next, ptr %i, align 4
  br label %test

done:
  %result = load i32, ptr %sum, align 4
  ret i32 %result
}

; CHECK-NOT: alloca
; CHECK: %sum.0 = phi i32 [ 0, %entry ], [ %new, %body ]
; CHECK-NEXT: %i.0 = phi i32 [ 0, %entry ], [ %next, %body ]
; CHECK-NEXT: icmp slt i32 %i.0, %n
; CHECK: ret i32 %sum.0
