; Debug info through a pass: debugify describes every value, and the record for the load follows it into a register.
; RUN: opt -S -passes=debugify,mem2reg %s | FileCheck %s

define i32 @twice(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %v = load i32, ptr %slot
  %sum = add i32 %v, %v
  ret i32 %sum
}

; CHECK: #dbg_value(i32 %x,
; CHECK-NEXT: %sum = add i32 %x, %x, !dbg
