; Array of structs: each member gets an array of its own, and the variable index goes with it.
; RUN: opt -S -passes='sroa<decompose-structs>' %s | FileCheck %s

%particle = type { i32, [2 x float] }

define float @speed(i32 %id, i32 %axis, float %v) {
  %all = alloca [10 x %particle]
  call void @llvm.memset.p0.i64(ptr %all, i8 0, i64 120, i1 false)
  %tag = getelementptr inbounds [10 x %particle], ptr %all, i32 0, i32 %id, i32 0
  store i32 %id, ptr %tag
  %slot = getelementptr inbounds [10 x %particle], ptr %all, i32 0, i32 %id, i32 1, i32 %axis
  store float %v, ptr %slot
  ; An optimizer spells all[3].speed[1] as a byte offset.
  %fixed = getelementptr inbounds i8, ptr %all, i64 44
  %result = load float, ptr %fixed
  ret float %result
}

; CHECK: %all.0 = alloca [10 x i32]
; CHECK: %all.1 = alloca [10 x [2 x float]]
; CHECK: getelementptr inbounds [10 x i32], ptr %all.0, i32 0, i32 %id
; CHECK: getelementptr inbounds [10 x [2 x float]], ptr %all.1, i32 0, i32 %id, i32 %axis
; CHECK: getelementptr inbounds [10 x [2 x float]], ptr %all.1, i32 0, i32 3, i32 1
