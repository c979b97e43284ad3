; An index into a pair: scalarrepl makes a select where SROA leaves the array in memory.
; RUN: opt -S -passes=scalarrepl %s | FileCheck %s

define float @either(float %x, float %y, i64 %i) {
entry:
  %pair = alloca [2 x float], align 4
  store float %x, ptr %pair, align 4
  %second = getelementptr inbounds [2 x float], ptr %pair, i64 0, i64 1
  store float %y, ptr %second, align 4
  %place = getelementptr inbounds [2 x float], ptr %pair, i64 0, i64 %i
  %chosen = load float, ptr %place, align 4
  ret float %chosen
}

; CHECK-NOT: alloca
; CHECK: %is.here = icmp eq i64 %i, 1
; CHECK: %chosen = select i1 %is.here, float %y, float %x
