; std::max, inlined: a load through a select of two addresses becomes a select of two values.
; RUN: opt -S -passes=sroa %s | FileCheck %s

define i32 @larger(i32 %a, i32 %b) {
entry:
  %a.addr = alloca i32, align 4
  %b.addr = alloca i32, align 4
  store i32 %a, ptr %a.addr, align 4
  store i32 %b, ptr %b.addr, align 4
  %less = icmp slt i32 %a, %b
  %ref = select i1 %less, ptr %b.addr, ptr %a.addr
  %max = load i32, ptr %ref, align 4
  ret i32 %max
}

; CHECK-NOT: alloca
; CHECK: select i1 %less, i32 %b, i32 %a
