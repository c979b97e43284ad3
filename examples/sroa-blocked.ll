; Why did it stay: three allocas that SROA must leave in memory, each with a remark at the instruction to blame.
; RUN: opt -S -passes=sroa %s | FileCheck %s

declare void @observe(ptr)

define i32 @blocked(i64 %i) {
entry:
  %escapes = alloca i32, align 4
  %indexed = alloca [4 x i32], align 4
  %pair = alloca { i32, i32 }, align 4

  call void @observe(ptr %escapes)

  %element = getelementptr inbounds [4 x i32], ptr %indexed, i64 0, i64 %i
  store i32 1, ptr %element, align 4

  %flag = getelementptr inbounds { i32, i32 }, ptr %pair, i32 0, i32 1
  store i32 2, ptr %pair, align 4
  store volatile i32 3, ptr %flag, align 4
  %first = load i32, ptr %pair, align 4
  ret i32 %first
}

; CHECK: %escapes = alloca i32
; CHECK-NEXT: %indexed = alloca [4 x i32]
; CHECK-NEXT: %pair.sroa.2 = alloca i32
; CHECK: ret i32 2
