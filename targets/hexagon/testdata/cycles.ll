; A cycle with two entries, a block that only jumps to itself, and dead code that uses its own result.
target triple = "hexagon"

define i32 @steps(i32 %n, i1 %startOdd) {
entry:
  br i1 %startOdd, label %odd, label %even
even:
  %e = phi i32 [ %n, %entry ], [ %o.next, %odd ], [ %self, %dead ]
  %e.count = phi i32 [ 0, %entry ], [ %o.more, %odd ], [ undef, %dead ]
  %e.next = lshr i32 %e, 1
  %e.more = add i32 %e.count, 1
  %e.done = icmp eq i32 %e.next, 0
  br i1 %e.done, label %done, label %odd
odd:
  %o = phi i32 [ %n, %entry ], [ %e.next, %even ]
  %o.count = phi i32 [ 0, %entry ], [ %e.more, %even ]
  %o.next = add i32 %o, -1
  %o.more = add i32 %o.count, 100
  %stuck = icmp eq i32 %o.next, -1
  br i1 %stuck, label %forever, label %even
forever:
  br label %forever
dead:
  %self = add i32 %self, 1
  br label %even
done:
  ret i32 %e.more
}

define i32 @main() {
  %a = call i32 @steps(i32 20, i1 false)
  %ok1 = icmp eq i32 %a, 304
  %b = call i32 @steps(i32 20, i1 true)
  %ok2 = icmp eq i32 %b, 404
  %s2 = select i1 %ok2, i32 0, i32 2
  %s1 = select i1 %ok1, i32 %s2, i32 1
  ret i32 %s1
}
