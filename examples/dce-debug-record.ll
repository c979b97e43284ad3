; Dead code and the debugger: the unused sum goes, and its debug record now computes it from %x.
; RUN: opt -S -passes=dce %s | FileCheck %s

define i32 @unused(i32 %x, ptr %device) !dbg !3 {
  %sum = add i32 %x, 5
    #dbg_value(i32 %sum, !4, !DIExpression(), !5)
  %status = load volatile i32, ptr %device
  ret i32 %x
}

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "unused.c", directory: "")
!3 = distinct !DISubprogram(name: "unused", unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "sum", scope: !3)
!5 = !DILocation(line: 2, scope: !3)

; CHECK-NOT: add
; CHECK: #dbg_value(i32 %x, {{.*}}DW_OP_plus_uconst, 5, DW_OP_stack_value
; CHECK-NEXT: load volatile
