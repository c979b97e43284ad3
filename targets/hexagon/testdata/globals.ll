; Initializers have the bytes that the layout gives them, and every kind of symbol links.
target triple = "hexagon"

$shared = comdat any

@mixed = global { i8, i24, <{ i8, i32 }>, i72, <3 x i4>, [2 x i1], float, <2 x i16> }
  { i8 1, i24 -2, <{ i8, i32 }> <{ i8 3, i32 4 }>, i72 92233720368547758086, <3 x i4> <i4 1, i4 2, i4 3>,
    [2 x i1] [i1 true, i1 false], float 1.0, <2 x i16> splat (i16 9) }
@bytes = private constant [48 x i8] c"\01\00\00\00\FE\FF\FF\00\03\04\00\00\00\00\00\00\06\00\00\00\00\00\00\00\05\00\00\00\00\00\00\00\21\03\01\00\00\00\80\3F\09\00\09\00\00\00\00\00"
@"odd name" = internal global [3 x i32] [i32 10, i32 20, i32 30], section "mine"
@0 = constant ptr getelementptr (i32, ptr @"odd name", i32 2), section "mine"
@second = alias i32, getelementptr (i8, ptr @"odd name", i32 4)
@distance = constant i32 sub (i32 ptrtoint (ptr @"odd name" to i32), i32 ptrtoint (ptr @distance to i32))
@absent = extern_weak global i32
@tentative = common global i32 0
@r0 = global i32 5
@llvm.used = appending global [1 x ptr] [ptr @r0], section "llvm.metadata"

define linkonce_odr hidden i32 @shared(i32 %x) comdat {
  switch i32 %x, label %other [ i32 1, label %a  i32 2, label %b  i32 3, label %a  i32 5, label %b  i32 6, label %a ]
a:
  ret i32 100
b:
  ret i32 200
other:
  ret i32 0
}

define i32 @main() {
  %got = load i384, ptr @mixed, align 1
  %want = load i384, ptr @bytes, align 1
  %ok1 = icmp eq i384 %got, %want
  %pointer = load ptr, ptr @0
  %thirty = load i32, ptr %pointer
  %twenty = load i32, ptr @second
  %offset = load i32, ptr @distance
  %relative = getelementptr i8, ptr @distance, i32 %offset
  %ten = load i32, ptr %relative
  %five = load i32, ptr @r0
  %zero = load i32, ptr @tentative
  %picked = call i32 @shared(i32 %five)
  %a = add i32 %thirty, %twenty
  %b = add i32 %a, %ten
  %c = add i32 %b, %zero
  %sum = add i32 %c, %picked
  %ok2 = icmp eq i32 %sum, 260
  %ok3 = icmp eq ptr @absent, null
  %s3 = select i1 %ok3, i32 0, i32 3
  %s2 = select i1 %ok2, i32 %s3, i32 2
  %s1 = select i1 %ok1, i32 %s2, i32 1
  ret i32 %s1
}
