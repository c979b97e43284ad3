; Predicates: a short branch disappears, and its instructions run only when the comparison holds.
; RUN: llc -march=hexagon < %s | FileCheck %s

define i32 @take(ptr %stock, i32 %have, i32 %want) {
entry:
  %enough = icmp ugt i32 %have, %want
  br i1 %enough, label %subtract, label %done

subtract:
  %rest = sub i32 %have, %want
  store i32 %want, ptr %stock, align 4
  br label %done

done:
  %left = phi i32 [ %rest, %subtract ], [ %have, %entry ]
  ret i32 %left
}

; CHECK: p0 = cmp.gtu(r1,r2)
; CHECK-DAG: if (p0.new) r1 = sub(r1,r2)
; CHECK-DAG: if (p0.new) memw(r0+#0) = r2
; CHECK-NOT: jump:
; CHECK: jumpr r31
