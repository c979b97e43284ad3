declare i32 @handler(...)
declare i32 @callee(i32, ...)

define <2 x float> @arithmetic(i32 %a, <2 x float> %v, { i8, [2 x i32] } %s) {
  %1 = add nsw nuw i32 %a, -1
  %5 = lshr exact i32 %1, 3
  %"odd name" = or disjoint i32 %5, 64
  %small = trunc nuw i32 %"odd name" to i8
  %less = icmp samesign ult i8 %small, 200
  %sum = fadd nsz nnan <2 x float> %v, splat (float 1.5)
  %negative = fneg fast <2 x float> %sum
  %lane = extractelement <2 x float> %negative, i8 %small
  %both = insertelement <2 x float> poison, float %lane, i32 0
  %spread = shufflevector <2 x float> %both, <2 x float> undef, <2 x i32> <i32 0, i32 undef>
  %field = extractvalue { i8, [2 x i32] } %s, 1, 1
  %changed = insertvalue { i8, [2 x i32] } %s, i32 %field, 1, 0
  %fixed = freeze i1 %less
  %result = select i1 %fixed, <2 x float> %spread, <2 x float> %v
  ret <2 x float> %result
}

define i64 @memory(ptr %p, i64 %n) {
  %slot = alloca { i8, double }, i64 %n
  %far = alloca i16, align 32, addrspace(5)
  %element = getelementptr nuw inbounds { i8, double }, ptr %slot, i64 1, i32 1
  store atomic volatile i32 1, ptr %element syncscope("agent") release, align 4
  %old = atomicrmw umax ptr %p, i64 %n acq_rel
  %pair = cmpxchg weak ptr %p, i64 %old, i64 0 seq_cst acquire
  fence syncscope("singlethread") seq_cst
  %next = va_arg ptr %p, i64
  %v = load i64, ptr %p, !custom !{}, !range !{i64 0, i64 10}
  ret i64 %v
}

define i32 @control(i32 %a) personality ptr @handler {
entry:
  switch i32 %a, label %join [ i32 1, label %try
                               i32 2, label %join ]
try:
  %r = invoke i32 (i32, ...) @callee(i32 noundef 1, double 2.0) cold [ "deopt"(i32 %a), "mark"() ] to label %join unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup catch ptr null filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %e
join:
  %v = phi i32 [ %r, %try ], [ 0, %entry ], [ 0, %entry ], [ %again, %join ]
  %again = tail call i32 asm sideeffect "mov $1, $0", "=r,r"(i32 %v)
  callbr void asm "", "!i"() to label %done [label %join]
done:
  %m = call i32 @llvm.smax(i32 %v, i32 0)
  ret i32 %m
lost:
  unreachable
}

define void @funclets() personality ptr @handler {
  invoke void @funclets() to label %out unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %catch] unwind label %clean
catch:
  %caught = catchpad within %switch [ptr null, i32 64]
  catchret from %caught to label %out
clean:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller
out:
  ret void
}

declare void @funclets.done() /* a comment of the other kind } */
