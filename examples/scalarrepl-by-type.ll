; The earlier SROA: a struct is split by its type, and a union in it becomes one integer.
; RUN: opt -S -passes=scalarrepl %s | FileCheck %s

target datalayout = "e-n8:16:32:64"

%tagged = type { i32, { float } }

define i16 @high_half(ptr %in) {
entry:
  %v = alloca %tagged, align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %v, ptr align 4 %in, i64 8, i1 false)
  %half = getelementptr inbounds i8, ptr %v, i64 6
  %result = load i16, ptr %half, align 2
  ret i16 %result
}

; CHECK-NOT: alloca
; CHECK: load i32, ptr %in
; CHECK: lshr i32 %{{.*}}, 16
; CHECK: %result = trunc i32 %{{.*}} to i16
