; Index that leaves its member: the mask allows four values but the array has two, so the struct stays whole and a remark says why.
; RUN: opt -S -passes='sroa<decompose-structs>' %s | FileCheck %s

%halves = type { [2 x i32], [2 x i32] }

define i32 @any(ptr %from, i32 %n) {
  %both = alloca %halves
  call void @llvm.memcpy.p0.p0.i64(ptr %both, ptr %from, i64 16, i1 false)
  %i = and i32 %n, 3
  %word = getelementptr inbounds i32, ptr %both, i32 %i
  %value = load i32, ptr %word
  ret i32 %value
}

; CHECK: %both = alloca %halves
