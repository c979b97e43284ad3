; Long copy: filling the split arrays from one block of memory takes a loop, and the unread padding is left out.
; RUN: opt -S -passes='sroa<decompose-structs>' %s | FileCheck %s

%entry = type { i64, i16 }

define i16 @lookup(ptr %table, i64 %i) {
  %local = alloca [100 x %entry]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %local, ptr align 4 %table, i64 1200, i1 false)
  %field = getelementptr inbounds %entry, ptr %local, i64 %i, i32 1
  %value = load i16, ptr %field
  ret i16 %value
}

; CHECK: %local.1 = alloca [100 x i16]
; CHECK-NOT: alloca
; CHECK: copy.loop:
; CHECK: icmp ult i64 %copy.next, 100
; CHECK: getelementptr inbounds i16, ptr %local.1, i64 %i
