; Runs a generated kernel on 64 inputs, and prints a hash of all that it does on each.
@sum = global i64 0
@memory = global [128 x i64] zeroinitializer, align 16
@format = constant [6 x i8] c"%llx\0A\00"

declare i32 @printf(ptr, ...)

define void @note(i64 %value) {
  %old = load i64, ptr @sum
  %mixed = xor i64 %old, %value
  %scaled = mul i64 %mixed, 6364136223846793005
  %turned = call i64 @llvm.fshl.i64(i64 %scaled, i64 %scaled, i64 29)
  %new = add i64 %turned, 1
  store i64 %new, ptr @sum
  ret void
}

define void @observe(ptr %p) {
  %byte = load i8, ptr %p
  %value = zext i8 %byte to i64
  call void @note(i64 %value)
  ret void
}

define void @exchange(ptr %a, ptr %b) {
  %x = load i8, ptr %a
  %y = load i8, ptr %b
  store i8 %y, ptr %a
  store i8 %x, ptr %b
  ret void
}

; Hashes memory, and leaves noise in its place.
define void @stir() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i64, ptr @memory, i32 %i
  %word = load i64, ptr %p
  call void @note(i64 %word)
  %noise = load i64, ptr @sum
  store i64 %noise, ptr %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 128
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @try(ptr %kernel) {
entry:
  br label %loop
loop:
  %n = phi i32 [ 0, %entry ], [ %next, %loop ]
  %seed = zext i32 %n to i64
  store i64 %seed, ptr @sum
  call void @llvm.memset.p0.i64(ptr @memory, i8 0, i64 1024, i1 false)
  call void @stir()
  %i = and i32 %n, 7
  %j = lshr i32 %n, 3
  %x = load i64, ptr @sum
  %in = getelementptr i8, ptr @memory, i64 128
  %out = getelementptr i8, ptr @memory, i64 640
  %result = call i64 %kernel(i32 %i, i32 %j, i64 %x, ptr %in, ptr %out)
  call void @note(i64 %result)
  call void @stir()
  %hash = load i64, ptr @sum
  call i32 (ptr, ...) @printf(ptr @format, i64 %hash)
  %next = add i32 %n, 1
  %more = icmp ult i32 %next, 64
  br i1 %more, label %loop, label %done
done:
  ret void
}

