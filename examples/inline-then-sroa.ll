; Inlining frees SROA: once the call is gone, the address of the struct no longer escapes.
; RUN: opt -S -passes=inline,sroa %s | FileCheck %s

%Point = type { i32, i32 }

define internal i32 @coordinate(ptr %point, i1 %vertical) {
entry:
  br i1 %vertical, label %second, label %first

first:
  %x = load i32, ptr %point, align 4
  ret i32 %x

second:
  %y.addr = getelementptr inbounds %Point, ptr %point, i32 0, i32 1
  %y = load i32, ptr %y.addr, align 4
  ret i32 %y
}

define i32 @height(i32 %x, i32 %y) {
entry:
  %point = alloca %Point, align 4
  store i32 %x, ptr %point, align 4
  %y.addr = getelementptr inbounds %Point, ptr %point, i32 0, i32 1
  store i32 %y, ptr %y.addr, align 4
  %height = call i32 @coordinate(ptr %point, i1 true)
  ret i32 %height
}

; CHECK-NOT: @coordinate
; CHECK: define i32 @height
; CHECK-NEXT: entry:
; CHECK-NEXT: ret i32 %y
