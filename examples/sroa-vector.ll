; An array becomes a vector: one access takes all four floats, so the others turn into lane operations.
; RUN: opt -S -passes=sroa %s | FileCheck %s

define <4 x float> @opaque(<4 x float> %color) {
entry:
  %rgba = alloca [4 x float], align 16
  store <4 x float> %color, ptr %rgba, align 16
  %alpha = getelementptr inbounds [4 x float], ptr %rgba, i64 0, i64 3
  store float 1.0, ptr %alpha, align 4
  %result = load <4 x float>, ptr %rgba, align 16
  ret <4 x float> %result
}

; CHECK-NOT: alloca
; CHECK: insertelement <4 x float> %color, float 1.000000e+00, i32 3
