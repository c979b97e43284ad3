; Dead globals: @ping and @pong call only each other, so they go, and @counter with them.
; RUN: opt -S -passes=globaldce %s | FileCheck %s

@counter = internal global i32 0
@table = internal constant [1 x ptr] [ptr @entry]

define internal void @ping() {
  store i32 1, ptr @counter
  call void @pong()
  ret void
}

define internal void @pong() {
  call void @ping()
  ret void
}

define internal void @entry() {
  ret void
}

define ptr @exported() {
  ret ptr @table
}

; CHECK-NOT: @counter =
; CHECK: @table = internal constant
; CHECK-NOT: define internal void @p
; CHECK: define internal void @entry
