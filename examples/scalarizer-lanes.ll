; Vectors lane by lane: loads, arithmetic and an intrinsic become scalar, and the shuffle disappears.
; RUN: opt -S -passes='scalarizer<load-store>' %s | FileCheck %s

define void @swap_and_scale(ptr %p, <2 x float> %scale) {
entry:
  %v = load <2 x float>, ptr %p, align 8
  %swapped = shufflevector <2 x float> %v, <2 x float> poison, <2 x i32> <i32 1, i32 0>
  %scaled = fmul <2 x float> %swapped, %scale
  %root = call <2 x float> @llvm.sqrt.v2f32(<2 x float> %scaled)
  store <2 x float> %root, ptr %p, align 8
  ret void
}

; CHECK: %v.i1 = load float, ptr %p.i1, align 4
; CHECK-NOT: shufflevector
; CHECK: %scaled.i0 = fmul float %v.i1, %scale.i0
; CHECK: %root.i0 = call float @llvm.sqrt.f32(float %scaled.i0)
; CHECK: store float %root.i0, ptr %p, align 8
