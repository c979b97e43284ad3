; Repeated work: the second sum and the first load go, the first sum loses its nsw, and a store that may alias keeps the last load.
; RUN: opt -S -passes=early-cse %s | FileCheck %s

define i32 @repeats(i32 %x, i32 %y, ptr %p, ptr %q) {
  %sum = add nsw i32 %x, %y
  store i32 %sum, ptr %p
  %same = add i32 %y, %x
  %forwarded = load i32, ptr %p
  %product = mul i32 %same, %forwarded
  store i32 %product, ptr %q
  %kept = load i32, ptr %p
  ret i32 %kept
}

; CHECK: %sum = add i32 %x, %y
; CHECK: %product = mul i32 %sum, %sum
; CHECK: %kept = load
