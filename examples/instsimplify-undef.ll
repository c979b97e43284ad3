; Undef is not poison: a select may drop a poison arm, but an undef arm only if the other cannot be poison.
; RUN: opt -S -passes=instsimplify %s | FileCheck %s

declare void @use(i32, i32, i32)

define void @arms(i1 %c, i32 %x, i32 noundef %y) {
  %past.poison = select i1 %c, i32 %x, i32 poison
  %stays = select i1 %c, i32 %x, i32 undef
  %past.undef = select i1 %c, i32 %y, i32 undef
  call void @use(i32 %past.poison, i32 %stays, i32 %past.undef)
  ret void
}

; CHECK: call void @use(i32 %x, i32 %stays, i32 %y)
