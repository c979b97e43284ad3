; Large, over-aligned and run-time allocas keep their contents across calls with arguments on the stack.
target triple = "hexagon"

define i32 @sum(i32 %a, i64 %b, i64 %c, i32 %d, i64 %e) {
  %scratch = alloca [64 x i8], align 8
  call void @llvm.memset.p0.i32(ptr %scratch, i8 -1, i32 64, i1 true)
  %bc = add i64 %b, %c
  %bce = add i64 %bc, %e
  %low = trunc i64 %bce to i32
  %ad = add i32 %a, %d
  %r = add i32 %ad, %low
  ret i32 %r
}

define i32 @large(i64, i64, i64, i32 %onStack) {
  %near = alloca i32
  %big = alloca [100000 x i32]
  %far = getelementptr i32, ptr %big, i32 99999
  store volatile i32 1, ptr %near
  store volatile i32 20, ptr %far
  %s = call i32 @sum(i32 100, i64 200, i64 300, i32 400, i64 500)
  %x = load volatile i32, ptr %near
  %y = load volatile i32, ptr %far
  %xy = add i32 %x, %y
  %xys = add i32 %xy, %s
  %r = add i32 %xys, %onStack
  ret i32 %r
}

; It would overflow the stack if the room were not given back.
define i32 @dynamic(i32 %n) {
entry:
  %total = alloca i32
  store volatile i32 0, ptr %total
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %mark = call ptr @llvm.stacksave()
  %p = alloca i8, i32 %n, align 128
  store volatile i8 2, ptr %p
  %s = call i32 @sum(i32 1, i64 1, i64 1, i32 -1, i64 -1)
  %byte = load volatile i8, ptr %p
  %two = zext i8 %byte to i32
  %address = ptrtoint ptr %p to i32
  %misalignment = and i32 %address, 127
  %three = add i32 %two, %s
  %step = add i32 %three, %misalignment
  %old = load volatile i32, ptr %total
  %new = add i32 %old, %step
  store volatile i32 %new, ptr %total
  call void @llvm.stackrestore(ptr %mark)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 1000
  br i1 %more, label %loop, label %done
done:
  ret i32 %new
}

define { i8, i64, [2 x i16] } @inMemory(i16 %x) {
  %r = insertvalue { i8, i64, [2 x i16] } { i8 1, i64 2, [2 x i16] zeroinitializer }, i16 %x, 2, 1
  ret { i8, i64, [2 x i16] } %r
}

define ptr @caller() {
  %frame = call ptr @llvm.frameaddress(i32 1)
  ret ptr %frame
}

define i32 @main() {
  %large = call i32 @large(i64 0, i64 0, i64 0, i32 10000)
  %ok1 = icmp eq i32 %large, 11521
  %dynamic = call i32 @dynamic(i32 100001)
  %ok2 = icmp eq i32 %dynamic, 3000
  %all = call { i8, i64, [2 x i16] } @inMemory(i16 77)
  %last = extractvalue { i8, i64, [2 x i16] } %all, 2, 1
  %ok3 = icmp eq i16 %last, 77
  %seen = call ptr @caller()
  %own = call ptr @llvm.frameaddress(i32 0)
  %ok4 = icmp eq ptr %seen, %own
  %s4 = select i1 %ok4, i32 0, i32 4
  %s3 = select i1 %ok3, i32 %s4, i32 3
  %s2 = select i1 %ok2, i32 %s3, i32 2
  %s1 = select i1 %ok1, i32 %s2, i32 1
  ret i32 %s1
}
