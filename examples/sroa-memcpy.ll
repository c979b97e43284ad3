; A copy is cut up: the field that is read becomes a load, and the bytes that nobody looks at stay a smaller memcpy.
; RUN: opt -S -passes=sroa %s | FileCheck %s

%struct.Packet = type { i32, [60 x i8] }

define void @next_hop(ptr %from, ptr %to) {
entry:
  %packet = alloca %struct.Packet, align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %packet, ptr align 4 %from, i64 64, i1 false)
  %ttl = load i32, ptr %packet, align 4
  %less = sub i32 %ttl, 1
  store i32 %less, ptr %packet, align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %to, ptr align 4 %packet, i64 64, i1 false)
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

; CHECK: alloca [60 x i8]
; CHECK: load i32, ptr %from
; CHECK: call void @llvm.memcpy{{.*}} i64 60,
; CHECK: store i32 %less, ptr %to
