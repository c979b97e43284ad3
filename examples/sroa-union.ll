; A union in a register: overlapping accesses of a float, an integer and a byte become casts, shifts and masks.
; RUN: opt -S -passes=sroa %s | FileCheck %s

target datalayout = "e-n8:16:32:64"

define float @with_top_byte(float %value, i8 %top) {
entry:
  %u = alloca { float }, align 4
  store float %value, ptr %u, align 4
  %last = getelementptr inbounds i8, ptr %u, i64 3
  store i8 %top, ptr %last, align 1
  %result = load float, ptr %u, align 4
  ret float %result
}

; CHECK-NOT: alloca
; CHECK: bitcast float %value to i32
; CHECK: shl i32 %{{.*}}, 24
; CHECK: and i32 %{{.*}}, 16777215
; CHECK: bitcast i32 %{{.*}} to float
