%node = type { %node*, i32 (i8*)*, [4 x i8] addrspace(1)* }

@text = private constant [3 x i8] c"hi\00"
@first = global i8* getelementptr inbounds ([3 x i8], [3 x i8]* @text, i64 0, i64 0)

declare void @llvm.lifetime.start.p0i8(i64, i8* nocapture) argmemonly nounwind
declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i32, i1)
declare i32 @llvm.ctlz.i32(i32)
declare void @llvm.dbg.value(metadata, metadata, metadata)
declare i32 @peek(i8* nocapture readonly) readonly argmemonly

define i32 @f(%node* %n) !dbg !3 {
  %copy = alloca %node
  %bytes = bitcast %node* %copy to i8*
  call void @llvm.lifetime.start.p0i8(i64 24, i8* nonnull %bytes) nounwind
  tail call void @llvm.memcpy.p0i8.p0i8.i64(i8* %bytes, i8* bitcast (i8** @first to i8*), i64 8, i32 4, i1 false)
  %v = load i32, i32* null, !tbaa !6
  call void @llvm.dbg.value(metadata i32 %v, metadata !4, metadata !DIExpression()), !dbg !5
  %zeros = call i32 @llvm.ctlz.i32(i32 %v)
  ret i32 %zeros
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !8}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1)
!1 = !DIFile(filename: "old.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", unit: !0)
!4 = !DILocalVariable(name: "v", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
!6 = !{!"int", !7}
!7 = !{!"root"}
!8 = !{i32 7, !"PIC Level", i32 2}
