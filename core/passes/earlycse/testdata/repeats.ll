declare void @use(...)
declare i32 @pure(i32) memory(none)
declare i32 @reads() memory(read) nounwind
declare i32 @together() memory(none) convergent

define void @flags(i32 %x, i32 %y, float %f, ptr %p) {
  %a = add nsw nuw i32 %x, %y
  %b = add nuw i32 %y, %x
  %c = fmul fast float %f, %f
  %d = fmul nnan float %f, %f
  %e = getelementptr inbounds i32, ptr %p, i64 2
  %g = getelementptr i8, ptr %p, i64 8
  %h = call noundef range(i32 0, 9) i32 @pure(i32 %x)
  %i = call noundef i32 @pure(i32 %x)
  %j = call i32 @pure(i32 inreg %x)
  %k = load ptr, ptr %p, !nonnull !{}
  %l = load ptr, ptr %p
  %less = icmp slt i32 %x, %y
  %more = icmp sge i32 %x, %y
  %m = select i1 %less, i32 1, i32 2
  %n = select i1 %more, i32 2, i32 1
  call void (...) @use(i32 %a, i32 %b, float %c, float %d, ptr %e, ptr %g, i32 %h, i32 %i, i32 %j, ptr %k, ptr %l, i32 %m, i32 %n)
  ret void
}

define void @memory(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %p
  %forwarded = load i32, ptr %p
  %read = call i32 @reads()
  %reread = call i32 @reads()
  store i32 3, ptr %p
  %throws = call i32 @pure(i32 0)
  store i32 4, ptr %p
  store i32 5, ptr %q
  %aliased = load i32, ptr %p
  store i32 %aliased, ptr %p
  %atomic = load atomic i32, ptr %p unordered, align 4
  %volatile = load volatile i32, ptr %p
  %fixed = load i32, ptr %q, !invariant.load !{}
  fence seq_cst
  %still = load i32, ptr %q
  call void (...) @use(i32 %forwarded, i32 %read, i32 %reread, i32 %aliased, i32 %atomic, i32 %fixed, i32 %still)
  ret void
}

define void @blocks(i32 %x, i32 %y, ptr %p) {
entry:
  %before = load i32, ptr %p
  %wave = call i32 @together()
  %a = icmp eq i32 %x, 0
  %b = icmp ult i32 %x, %y
  %both = select i1 %a, i1 %b, i1 false
  br i1 %both, label %then, label %else
then:
  %swapped = icmp ugt i32 %y, %x
  %same = load i32, ptr %p
  %other = call i32 @together()
  %sum = add i32 %x, %y
  call void (...) @use(i1 %a, i1 %swapped, i32 %same, i32 %wave, i32 %other, i32 %sum)
  br label %join
else:
  br label %join
join:
  %known = phi i1 [ %b, %then ], [ %b, %else ]
  %after = load i32, ptr %p
  %again = add i32 %x, %y
  call void (...) @use(i1 %known, i32 %before, i32 %after, i32 %again)
  ret void
}
