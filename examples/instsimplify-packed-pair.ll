; Packed pair: SROA leaves shifts and masks on one integer, and instsimplify finds the half that was stored.
; RUN: opt -S -passes=sroa,instsimplify %s | FileCheck %s

define i32 @low(i32 %x) {
  %pair = alloca i64
  store i64 0, ptr %pair
  store i32 %x, ptr %pair
  %whole = load i64, ptr %pair
  %half = trunc i64 %whole to i32
  ret i32 %half
}

; CHECK-LABEL: @low(
; CHECK-NEXT: ret i32 %x
