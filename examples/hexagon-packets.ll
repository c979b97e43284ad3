; Packets: up to four instructions run at once, and .new uses a result within the packet that makes it.
; RUN: llc -march=hexagon < %s | FileCheck %s

define i32 @update(ptr %p, i32 %a, i32 %b) {
entry:
  %sum = add i32 %a, %b
  store i32 %sum, ptr %p, align 4
  %difference = sub i32 %a, %b
  ret i32 %difference
}

; CHECK-LABEL: update:
; CHECK-NEXT: {
; CHECK-NEXT: [[SUM:r[0-9]+]] = add(r1,r2)
; CHECK-NEXT: memw(r0+#0) = [[SUM]].new
; CHECK-NEXT: r0 = sub(r1,r2)
; CHECK-NEXT: jumpr r31
; CHECK-NEXT: }
