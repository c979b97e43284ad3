source_filename = "a \22quoted\22 name.c"
target triple = "x86_64-unknown-linux-gnu"
module asm ".text"

%unused = type { i8 }
%1 = type <{ i8, %"with space" }>
%"with space" = type { [2 x <4 x half>], ptr addrspace(3), {} }
%hidden = type opaque
$group = comdat largest

@0 = private unnamed_addr constant [3 x i8] [i8 92, i8 34, i8 10], align 1
@packed = weak_odr hidden global %1 zeroinitializer, section ".data.x", comdat($group), align 64, !type !0, !type !1 #1
@far = external thread_local(initialexec) addrspace(2) externally_initialized global %hidden
@wide = global { i128, i1, i7 } { i128 -170141183460469231731687303715884105728, i1 true, i7 u0x7F }
@floats = global { x86_fp80, fp128, ppc_fp128, half, float } { x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000000000000000000000, half 0.5, float 0x7FF4000000000000 }
@lanes = global [3 x <2 x i32>] [<2 x i32> <i32 7, i32 7>, <2 x i32> <i32 undef, i32 poison>, <2 x i32> <i32 0, i32 0>]
@offset = global i32 trunc (i64 sub (i64 ptrtoint (ptr @later to i64), i64 ptrtoint (ptr @0 to i64)) to i32)
@inner = global ptr getelementptr inbounds inrange(-8, 16) ([4 x ptr], ptr @later, i32 0, i32 1)
@later = global [4 x ptr] [ptr @0, ptr dso_local_equivalent @pick, ptr no_cfi @pick, ptr blockaddress(@pick, %1)]
@other = internal alias i8, getelementptr (i8, ptr @0, i64 1)
@chosen = ifunc void (), ptr @pick

define dso_local ptr @pick() unnamed_addr #0 section ".text.x" comdat($group) align 16 gc "shadow-stack" prefix i32 1 {
  br label %1
1:
  ret ptr null
}

declare fastcc noundef range(i32 -4, 9) i32 @attributes(ptr align 8 noalias captures(address, ret: address, provenance) initializes((0, 4), (8, 12)), float nofpclass(nan ninf), i8 signext "key"="value") memory(read, argmem: readwrite) allocsize(2) uwtable(sync) vscale_range(1,4)
declare cc42 target("spirv.Image", float, 1, 0) @unusual(<vscale x 2 x i64>, ...)

attributes #0 = { "b" nounwind alignstack=16 "a"="1" cold }
attributes #1 = { "bss-section"="x" }

!named\20list = !{!2, !3, !4}
!0 = !{i64 0, !"first"}
!1 = !{i64 8, !"second\FF"}
!2 = !{!2, null, !{}}
!3 = !{i64 0, !"first"}
!4 = distinct !{ptr @packed}
