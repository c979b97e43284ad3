; Split a struct: %point never escapes, so each field becomes a value of its own, and a phi joins the two y's.
; RUN: opt -S -passes=sroa %s | FileCheck %s

%struct.Point = type { i32, i32 }

define i32 @manhattan(i32 %x, i32 %y) {
entry:
  %point = alloca %struct.Point, align 4
  %py = getelementptr inbounds %struct.Point, ptr %point, i32 0, i32 1
  store i32 %x, ptr %point, align 4
  store i32 %y, ptr %py, align 4
  %below = icmp slt i32 %y, 0
  br i1 %below, label %flip, label %done

flip:
  %up = sub i32 0, %y
  store i32 %up, ptr %py, align 4
  br label %done

done:
  %dx = load i32, ptr %point, align 4
  %dy = load i32, ptr %py, align 4
  %sum = add i32 %dx, %dy
  ret i32 %sum
}

; CHECK-NOT: alloca
; CHECK: [[Y:%.*]] = phi i32 [ %up, %flip ], [ %y, %entry ]
; CHECK-NEXT: %sum = add i32 %x, [[Y]]
