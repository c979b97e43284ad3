package syntax

import (
	"slices"
	"strings"
)

const mixedPointers = "-p270:32:32-p271:32:32-p272:64:64"

// defaultLayouts gives the layout that opt infers from a triple. The first row counts whose
// architectures include the triple's and whose system, if it names any, is in the triple.
// A "?" stands for the mangling of the triple's object format.
var defaultLayouts = []struct{ architectures, systems, layout string }{
	{"x86_64 amd64 x86_64h", "gnux32 muslx32", "e-m:?-p:32:32" + mixedPointers + "-i64:64-i128:128-f80:128-n8:16:32:64-S128"},
	{"x86_64 amd64 x86_64h", "", "e-m:?" + mixedPointers + "-i64:64-i128:128-f80:128-n8:16:32:64-S128"},
	{x86, "windows-gnu mingw cygwin", "e-m:x-p:32:32" + mixedPointers + "-i64:64-i128:128-f80:32-n8:16:32-a:0:32-S32"},
	{x86, windows, "e-m:x-p:32:32" + mixedPointers + "-i64:64-i128:128-f80:128-n8:16:32-a:0:32-S32"},
	{x86, apple, "e-m:o-p:32:32" + mixedPointers + "-i128:128-f64:32:64-f80:128-n8:16:32-S128"},
	{x86, "", "e-m:e-p:32:32" + mixedPointers + "-i128:128-f64:32:64-f80:32-n8:16:32-S128"},
	{arm64, apple, "e-m:o" + mixedPointers + "-i64:64-i128:128-n32:64-S128-Fn32"},
	{arm64, windows, "e-m:w" + mixedPointers + "-p:64:64-i32:32-i64:64-i128:128-n32:64-S128-Fn32"},
	{arm64, "", "e-m:e" + mixedPointers + "-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"},
	{"aarch64_be", "", "E-m:e" + mixedPointers + "-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"},
	{"armeb thumbeb", "", "E-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"},
	{"arm thumb", apple, "e-m:o-p:32:32-Fi8-f64:32:64-v64:32:64-v128:32:128-a:0:32-n32-S32"},
	{"arm thumb", "", "e-m:?-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"},
	{"riscv32", "", "e-m:e-p:32:32-i64:64-n32-S128"},
	{"riscv64", "", "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"},
	{"wasm32", "", "e-m:e-p:32:32-p10:8:8-p20:8:8-i64:64-i128:128-n32:64-S128-ni:1:10:20"},
	{"wasm64", "", "e-m:e-p:64:64-p10:8:8-p20:8:8-i64:64-i128:128-n32:64-S128-ni:1:10:20"},
	{"powerpc64le ppc64le", "", "e-m:e-Fn32-i64:64-i128:128-n32:64"},
	{"powerpc64 ppc64", "", "E-m:e-Fi64-i64:64-i128:128-n32:64"},
	{"powerpc ppc ppc32", "", "E-m:e-p:32:32-Fn32-i64:64-n32"},
	{"nvptx64", "", "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"},
	{"nvptx", "", "e-p:32:32-p6:32:32-p7:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"},
	{"amdgcn", "", "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48" +
		"-p9:192:256:256:32-i64:64" + gpuVectors + "-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"},
	{"spirv64", "", "e-i64:64" + gpuVectors + "-n8:16:32:64-G1"},
	{"s390x systemz", "", "E-m:e-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64"},
	{"mips", "", "E-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64"},
	{"mipsel", "", "e-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64"},
	{"mips64", "", "E-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"},
	{"mips64el", "", "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"},
	{"bpf bpfel loongarch64", "", "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"},
	{"sparcv9 sparc64", "", "E-m:e-i64:64-i128:128-n32:64-S128"},
	{"avr", "", "e-P1-p:16:8-i8:8-i16:8-i32:8-i64:8-f32:8-f64:8-n8:16-a:8"},
	{"hexagon", "", "e-m:e-p:32:32:32-a:0-n16:32-i64:64:64-i32:32:32-i16:16:16-i1:8:8-f32:32:32-f64:64:64-v32:32:32-v64:64:64" +
		"-v512:512:512-v1024:1024:1024-v2048:2048:2048"},
	{"dxil", "", "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64-v48:16:16-v96:32:32-v192:64:64"},
}

const (
	x86        = "i386 i486 i586 i686"
	arm64      = "aarch64 arm64 arm64e arm64ec"
	apple      = "darwin macos ios tvos watchos macho"
	windows    = "windows win32 mingw cygwin uefi"
	gpuVectors = "-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
)

// layoutFor returns the layout of a module with a triple and, perhaps, a written layout.
func layoutFor(triple, written string) string {
	if written != "" || triple == "" {
		return written
	}
	architecture, system, _ := strings.Cut(triple, "-")
	for _, family := range []string{"arm", "thumb", "dxil"} {
		if strings.HasPrefix(architecture, family+"v") {
			architecture = family
		}
	}
	runsOn := func(systems string) bool {
		return slices.ContainsFunc(strings.Fields(systems), func(name string) bool { return strings.Contains(system, name) })
	}
	mangling := "e"
	if runsOn(apple) {
		mangling = "o"
	} else if runsOn(windows) {
		mangling = "w"
	}
	for _, row := range defaultLayouts {
		if slices.Contains(strings.Fields(row.architectures), architecture) && (row.systems == "" || runsOn(row.systems)) {
			return strings.Replace(row.layout, "?", mangling, 1)
		}
	}
	return ""
}
