target triple = "x86_64-unknown-linux-gnu"

declare i32 @reads() memory(read) nounwind willreturn
declare i32 @spins() memory(none) nounwind
declare i32 @throws() memory(none) willreturn
declare ptr @_Znwm(i64)
declare ptr @take(i64) allockind("alloc")
declare void @give(ptr allocptr) allockind("free") nounwind willreturn
declare double @log(double) nounwind willreturn

define void @effects(ptr %p, i1 %c) {
  %slot = alloca i32
  call void @llvm.lifetime.start(ptr %slot)
  %volatile = load volatile i32, ptr %p
  %acquire = load atomic i32, ptr %p acquire, align 4
  %unordered = load atomic i32, ptr %p unordered, align 4
  %read = call i32 @reads()
  %spin = call i32 @spins()
  %throw = call i32 @throws()
  %new = call ptr @_Znwm(i64 4)
  %own = call ptr @_Znwm(i64 4) nobuiltin
  %taken = call ptr @take(i64 4)
  call void @give(ptr null)
  call void @give(ptr %p)
  %quiet = call double @log(double 2.0)
  %errno = call double @log(double -2.0)
  call void @llvm.assume(i1 true)
  call void @llvm.assume(i1 true) [ "nonnull"(ptr %p) ]
  call void @llvm.assume(i1 %c)
  call void @llvm.lifetime.end(ptr %slot)
  ret void
}

define void @records(i32 %x, i32 %y, ptr %p) !dbg !3 {
  %v0 = add i32 %x, 5
    #dbg_value(i32 %v0, !4, !DIExpression(), !5)
  %v1 = sub i32 %x, 5
    #dbg_value(i32 %v1, !4, !DIExpression(), !5)
  %v2 = mul i32 %x, %y
    #dbg_value(i32 %v2, !4, !DIExpression(), !5)
  %v3 = udiv i32 %x, 3
    #dbg_value(i32 %v3, !4, !DIExpression(), !5)
  %v4 = ashr i32 %x, 2
    #dbg_value(i32 %v4, !4, !DIExpression(), !5)
  %v5 = sext i32 %x to i64
    #dbg_value(i64 %v5, !4, !DIExpression(), !5)
  %v6 = trunc i32 %x to i8
    #dbg_value(i8 %v6, !4, !DIExpression(), !5)
  %v7 = icmp slt i32 %x, -4
    #dbg_value(i1 %v7, !4, !DIExpression(), !5)
  %v8 = icmp ugt i32 %x, %y
    #dbg_value(i1 %v8, !4, !DIExpression(), !5)
  %v9 = getelementptr [4 x i32], ptr %p, i32 %x, i32 1
    #dbg_value(ptr %v9, !4, !DIExpression(), !5)
  %v10 = ptrtoint ptr %p to i64
    #dbg_value(i64 %v10, !4, !DIExpression(), !5)
  %v11 = load i32, ptr %p
    #dbg_value(i32 %v11, !4, !DIExpression(), !5)
  %v12 = add i32 %v0, 7
    #dbg_value(i32 %v12, !4, !DIExpression(), !5)
  %v13 = xor i32 %v2, %y
    #dbg_value(i32 %v13, !4, !DIExpression(), !5)
  %member = getelementptr i8, ptr %p, i64 8
    #dbg_declare(ptr %member, !6, !DIExpression(), !5)
  %low = and i32 %x, 255
    #dbg_value(i32 %low, !4, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !5)
  ret void
}

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "dead.c", directory: "")
!3 = distinct !DISubprogram(name: "records", unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "v", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
!6 = !DILocalVariable(name: "w", scope: !3)
