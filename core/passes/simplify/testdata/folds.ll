@table = constant [2 x ptr] [ptr @counter, ptr null]
@replaceable = weak constant i32 1
@blank = constant [8 x i32] zeroinitializer
@counter = global [4 x i32] zeroinitializer
declare void @use(...)

define void @globals(i64 %i) {
  %p = load ptr, ptr @table
  %weak = load i32, ptr @replaceable
  %volatile = load volatile i32, ptr @blank
  %any = getelementptr i32, ptr @blank, i64 %i
  %zero = load i32, ptr %any
  %inside = getelementptr [4 x i32], ptr %p, i64 0, i64 2
  %outside = getelementptr i32, ptr %p, i64 9
  %field = getelementptr i32, ptr null, i64 3
  %offset = ptrtoint ptr %field to i64
  %bits = bitcast <2 x i16> <i16 1, i16 2> to i32
  call void (...) @use(i32 %weak, i32 %volatile, i32 %zero, ptr %inside, ptr %outside, i64 %offset, i32 %bits)
  ret void
}

define void @pointers(ptr %p, ptr nonnull %q) {
  %a = alloca i32
  %b = alloca i32
  %apart = icmp eq ptr %a, %b
  %end = getelementptr i32, ptr %a, i64 1
  %adjacent = icmp eq ptr %end, %b
  %next = getelementptr inbounds i8, ptr %p, i64 4
  %later = icmp ugt ptr %next, %p
  %wrapping = getelementptr i8, ptr %p, i64 4
  %unknown = icmp ugt ptr %wrapping, %p
  %null = icmp eq ptr %q, null
  %tagged = icmp eq ptr inttoptr (i64 3 to ptr), null
  %from = ptrtoint ptr %p to i64
  %to = ptrtoint ptr %next to i64
  %distance = sub i64 %to, %from
  call void (...) @use(i1 %apart, i1 %adjacent, i1 %later, i1 %unknown, i1 %null, i1 %tagged, i64 %distance)
  ret void
}

define void @undefined(i1 %c, i32 %x, i32 noundef %y) {
entry:
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %stays = phi i32 [ %x, %entry ], [ undef, %side ]
  %goes = phi i32 [ %x, %entry ], [ poison, %side ]
  %defined = phi i32 [ %y, %entry ], [ undef, %side ]
  %chosen = select i1 %c, i32 %x, i32 undef
  %frozen = freeze i32 %x
  %thawed = freeze i32 %y
  call void (...) @use(i32 %stays, i32 %goes, i32 %defined, i32 %chosen, i32 %frozen, i32 %thawed)
  ret void
}

define void @paths(i32 %x, ptr %p) {
entry:
  %set = icmp ne ptr %p, null
  call void @llvm.assume(i1 %set)
  %small = icmp ult i32 %x, 10
  br i1 %small, label %then, label %loop
then:
  %smaller = icmp ult i32 %x, 5
  %implied = icmp slt i32 %x, 20
  %again = icmp eq ptr %p, null
  call void (...) @use(i1 %smaller, i1 %implied, i1 %again)
  ret void
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ 0, %entry ], [ %wraps, %loop ]
  %next = add nsw i32 %i, 1
  %wraps = add i32 %j, 1
  %never = icmp slt i32 %i, 0
  %maybe = icmp slt i32 %j, 0
  call void (...) @use(i1 %never, i1 %maybe)
  br label %loop
}

define void @floats(double %x, i32 %n) {
  %signed = fadd double %x, 0.0
  %nan = fsub double %x, %x
  %same = fcmp oeq double %x, %x
  %size = call double @llvm.fabs(double %x)
  %negative = fcmp olt double %size, 0.0
  %ordered = fcmp oge double %size, 0.0
  %whole = sitofp i32 %n to double
  %floor = call double @llvm.floor(double %whole)
  %number = fcmp ord double %whole, 0.0
  call void (...) @use(double %signed, double %nan, i1 %same, i1 %negative, i1 %ordered, double %floor, i1 %number)
  ret void
}

define void @parts({ i32, i8 } %s, <2 x i32> %v, i32 %x, i8 %byte) {
  %with = insertvalue { i32, i8 } %s, i32 %x, 0
  %first = extractvalue { i32, i8 } %with, 0
  %second = extractvalue { i32, i8 } %with, 1
  %put = insertelement <2 x i32> %v, i32 %x, i32 0
  %turned = shufflevector <2 x i32> %put, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
  %lane = extractelement <2 x i32> %turned, i32 1
  %back = shufflevector <2 x i32> %turned, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
  %wide = zext i8 %byte to i32
  %narrow = trunc i32 %wide to i8
  call void (...) @use(i32 %first, i8 %second, i32 %lane, <2 x i32> %back, i8 %narrow)
  ret void
}
