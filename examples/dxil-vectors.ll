; Shader with vectors: normalize becomes a dot product and a reciprocal square root, and the rest goes lane by lane.
; RUN: llc -march=dxil < %s | FileCheck %s

target triple = "dxilv1.6-unknown-shadermodel6.6-compute"

@name = private constant [8 x i8] c"Normals\00"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="32,1,1" {
  %id = call i32 @llvm.dx.thread.id(i32 0)
  %normals = call target("dx.TypedBuffer", <3 x float>, 1, 0, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 2, i32 1, i32 0, ptr @name)
  %mine = call ptr @llvm.dx.resource.getpointer(target("dx.TypedBuffer", <3 x float>, 1, 0, 0) %normals, i32 %id)
  %old = load <3 x float>, ptr %mine
  %lifted = fadd <3 x float> %old, <float 0.25, float 1.0, float 0.25>
  %unit = call <3 x float> @llvm.dx.normalize.v3f32(<3 x float> %lifted)
  store <3 x float> %unit, ptr %mine
  ret void
}

declare i32 @llvm.dx.thread.id(i32)
declare target("dx.TypedBuffer", <3 x float>, 1, 0, 0) @llvm.dx.resource.handlefrombinding(i32, i32, i32, i32, ptr)
declare ptr @llvm.dx.resource.getpointer(target("dx.TypedBuffer", <3 x float>, 1, 0, 0), i32)
declare <3 x float> @llvm.dx.normalize.v3f32(<3 x float>)

; CHECK: @dx.op.annotateHandle(i32 216, {{.*}} { i32 4106, i32 777 })
; CHECK: @dx.op.bufferLoad.f32(i32 68,
; CHECK: %lifted.i1 = fadd float %{{.*}}, 1.000000e+00
; CHECK: @dx.op.dot3.f32(i32 55, float %lifted.i0, float %lifted.i1, float %lifted.i2,
; CHECK: @dx.op.unary.f32(i32 25,
; CHECK: @dx.op.bufferStore.f32(i32 69, {{.*}}, i8 15)
