@total = global i32 0, !dbg !20

define void @f(i32 %a) !dbg !3 {
  %slot = alloca i64, !DIAssignID !12
    #dbg_assign(i1 undef, !6, !DIExpression(), !12, ptr %slot, !DIExpression(), !9)
    #dbg_value(!DIArgList(i32 %a, i32 %later), !6, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_stack_value, DW_OP_LLVM_fragment, 0, 32), !9)
  %later = add i32 %a, 1, !dbg !DILocation(line: 4, scope: !10)
    #dbg_label(!11, !9)
    #dbg_declare(!{}, !6, !DIExpression(), !9)
  ret void, !dbg !9
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(file: !1, language: DW_LANG_Rust, emissionKind: FullDebug, splitDebugInlining: false, globals: !{!20}, enums: !{!15})
!1 = !DIFile(filename: "a.rs", directory: "", checksumkind: CSK_MD5, checksum: "0123456789abcdef0123456789abcdef")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", scope: !14, file: !1, line: 1, type: !4, isLocal: true, isDefinition: true, flags: DIFlagPrototyped | DIFlagPublic, unit: !0)
!4 = !DISubroutineType(types: !{null, !5})
!5 = !DIBasicType(name: "i32", size: 32, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "pair", arg: 1, scope: !3, type: !7)
!7 = !DICompositeType(tag: DW_TAG_structure_type, name: "Pair", size: 64, elements: !{!8}, identifier: "pair")
!8 = !DIDerivedType(tag: DW_TAG_member, name: "items", scope: !7, baseType: !13, size: 64, offset: 0, extraData: i64 5)
!9 = !DILocation(line: 2, column: 3, scope: !3)
!10 = distinct !DILexicalBlock(scope: !3, file: !1, line: 3)
!11 = !DILabel(scope: !3, name: "again", file: !1, line: 5)
!12 = distinct !DIAssignID()
!13 = !DICompositeType(tag: DW_TAG_array_type, baseType: !5, elements: !{!DISubrange(count: 2, lowerBound: -1)})
!14 = !DINamespace(name: "space", scope: null)
!15 = !DICompositeType(tag: DW_TAG_enumeration_type, elements: !{!DIEnumerator(name: "Big", value: 340282366920938463463374607431768211455, isUnsigned: true)})
!20 = !DIGlobalVariableExpression(var: !21, expr: !DIExpression())
!21 = distinct !DIGlobalVariable(name: "total", scope: !0, type: !5)
