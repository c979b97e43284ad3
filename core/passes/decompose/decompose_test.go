package decompose_test

import (
	"flag"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"splinter/core/diag"
	"splinter/core/ir"
	"splinter/core/pass"
	"splinter/core/passes/decompose"
	"splinter/core/passes/promote"
	"splinter/core/passes/sroa"
	"splinter/core/syntax"
	"splinter/internal/judge"
	"splinter/internal/structgen"
)

var seeds = flag.Uint64("seeds", 2, "how many random programs to try")

// alone offers each alloca to the decomposer once, with no SROA around it.
type alone struct{ *decompose.Decomposer }

func (a alone) Run(c *pass.Context, f *ir.Function) {
	for _, alloca := range promote.AppendEntryAllocas(nil, f) {
		a.Alloca(c, f, alloca)
	}
}

func decomposer(preserveCFG bool) pass.Function {
	return alone{decompose.New(decompose.Options{PreserveCFG: preserveCFG})}
}

// run returns the text after a pass, which may be nil, and its remarks.
func run(t *testing.T, source string, p pass.Function) (string, []diag.Diagnostic) {
	t.Helper()
	m, errors := syntax.Parse(source)
	if len(errors) > 0 {
		t.Fatalf("%s at byte %d of\n%s", errors[0].Message, errors[0].Pos, source)
	}
	c := &pass.Context{Module: m, Diagnostics: &diag.List{}, WantRemarks: true}
	for _, g := range m.Globals {
		if g.HasBody && p != nil {
			p.Run(c, g.Body)
		}
	}
	return string(syntax.Print(m)), c.Diagnostics.Items
}

func execute(t *testing.T, program string) []string {
	t.Helper()
	command := exec.Command(judge.Tool(t, "lli-22"), "-O0")
	command.Stdin = strings.NewReader(program)
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("lli: %v\n%s", err, out)
	}
	return strings.Split(string(out), "\n")
}

var (
	alignedAccess   = regexp.MustCompile(`(?m)^.*(?:load|store) .*, ptr (%[\w.]+), align (\d+)$`)
	alignedArgument = regexp.MustCompile(`(?m)^.*call void @llvm.mem.*?ptr align (\d+) (%[\w.]+).*$`)
)

// checkingAlignments makes a program spoil its hash when a pointer is less aligned than it claims.
func checkingAlignments(program string) string {
	program = alignedAccess.ReplaceAllString(program, "  call void @aligned(ptr $1, i32 $2)\n$0")
	return alignedArgument.ReplaceAllString(program, "  call void @aligned(ptr $2, i32 $1)\n$0") + `
define void @aligned(ptr %p, i32 %align) {
  %address = ptrtoint ptr %p to i32
  %excess = urem i32 %address, %align
  %old = load i32, ptr @sum
  %new = add i32 %old, %excess
  store i32 %new, ptr @sum
  ret void
}`
}

func TestRandomProgramsKeepTheirMeaning(t *testing.T) {
	const functions = 40
	passes := map[string]pass.Function{
		"alone": decomposer(false), "preserve-cfg": decomposer(true), "sroa": sroa.New(sroa.Options{DecomposeStructs: true}),
	}
	for seed := range *seeds {
		source := "target datalayout = \"e-i64:64-i128:128-n8:16:32:64\"\n" + structgen.Functions(seed, functions, 1) + structgen.Main(functions)
		want := execute(t, source)
		for name, p := range passes {
			output, _ := run(t, source, p)
			for i, got := range execute(t, checkingAlignments(output)) {
				if got != want[i] {
					t.Fatalf("seed %d, %s: function and hash %s, want %s", seed, name, got, want[i])
				}
			}
			left := len(regexp.MustCompile(`= alloca .*\{`).FindAllString(output, -1))
			if name == "alone" && left > functions*3/4 {
				t.Errorf("seed %d: %d of %d allocas were declined", seed, left, 2*functions)
			}
		}
	}
}

func wrap(allocated, body string) string {
	return fmt.Sprintf("declare void @use(ptr)\ndefine void @f(i64 %%i, i1 %%c, ptr %%q) {\nentry:\n  %%a = alloca %s\n%s\n  ret void\n}\n", allocated, body)
}

func TestDeclinesWithARemarkAndChangesNothing(t *testing.T) {
	const pair = "{ [2 x i32], [2 x i32] }"
	const store = "\nstore i32 1, ptr %p ; blame"
	for name, c := range map[string]struct{ allocated, body, reason string }{
		"call":            {pair, "call void @use(ptr %a) ; blame", "escapes into this call"},
		"stored":          {pair, "store ptr %a, ptr %q ; blame", "escapes into this store"},
		"select":          {pair, "%p = select i1 %c, ptr %a, ptr %q ; blame", "this select"},
		"volatile span":   {"{ i32, i32 }", "store volatile i64 1, ptr %a ; blame", "volatile"},
		"volatile copy":   {pair, "call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %q, i64 16, i1 true) ; blame", "volatile"},
		"unknown length":  {pair, "call void @llvm.memset.p0.i64(ptr %a, i8 0, i64 %i, i1 false) ; blame", "not constant"},
		"past the end":    {pair, "%p = getelementptr i8, ptr %a, i64 14" + store, "out of bounds"},
		"across scalars":  {"{ i32, i32 }", "%p = getelementptr i32, ptr %a, i64 %i" + store, "does not step through an array"},
		"any byte":        {pair, "%p = getelementptr i8, ptr %a, i64 %i" + store, "does not step through an array"},
		"wide mask":       {pair, "%k = and i64 %i, 3\n%p = getelementptr i32, ptr %a, i64 %k" + store, "can leave its member"},
		"chosen constant": {pair, "%k = select i1 %c, i64 0, i64 2\n%p = getelementptr i32, ptr %a, i64 %k" + store, "can leave its member"},
		"wrapping scale":  {"[4 x { [4 x i8], i32 }]", "%k = mul i64 %i, 8\n%p = getelementptr i8, ptr %a, i64 %k" + store, "can leave its member"},
		"b[i-1]":          {pair, "%b = getelementptr i8, ptr %a, i64 4\n%p = getelementptr i32, ptr %b, i64 %i" + store, "which member"},
		"b[i]-1": {pair, "%b = getelementptr i8, ptr %a, i64 8\n%e = getelementptr i32, ptr %b, i64 %i\n%p = getelementptr i8, ptr %e, i64 -4" + store,
			"which member"},
		"a[j].b[i]-4": {"[2 x { i8, [4 x i8] }]", "%b = getelementptr i8, ptr %a, i64 6\n%e = getelementptr [4 x i8], ptr %b, i64 %i\n" +
			"%p = getelementptr i8, ptr %e, i64 -2\nstore i8 1, ptr %p ; blame", "which member"},
		"from the end": {pair, "%e = getelementptr [2 x i32], ptr %a, i64 0, i64 2\n%p = getelementptr i32, ptr %e, i64 %i" + store, "which member"},
		"backwards":    {pair, "%e = getelementptr i8, ptr %a, i64 8\n%k = sub i64 0, %i\n%p = getelementptr i32, ptr %e, i64 %k" + store, "can leave its member"},
		"loop over all": {pair, "br label %l\nl:\n%k = phi i64 [ 0, %entry ], [ %n, %l ]\n%p = getelementptr i32, ptr %a, i64 %k" + store +
			"\n%n = add i64 %k, 1\n%e = icmp eq i64 %n, 4\nbr i1 %e, label %x, label %l\nx:", "can leave its member"},
		"long copy": {"[65 x { i32, i32 }]", "call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %q, i64 520, i1 false) ; blame", "preserve-cfg"},
	} {
		t.Run(name, func(t *testing.T) {
			source := wrap(c.allocated, c.body)
			before, _ := run(t, source, nil)
			after, remarks := run(t, source, decomposer(true))
			if after != before || len(remarks) != 1 {
				t.Fatalf("remarks %v for\n%s", remarks, after)
			}
			line, _, _ := strings.Cut(source[remarks[0].Pos.Offset():], "\n")
			if !strings.Contains(remarks[0].Message, c.reason) || !strings.HasSuffix(line, "; blame") {
				t.Errorf("%q at %q", remarks[0].Message, line)
			}
		})
	}
}

func expect(t *testing.T, output string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if absent, isNegated := strings.CutPrefix(want, "no "); strings.Contains(output, absent) == isNegated {
			t.Errorf("want %s in\n%s", want, output)
		}
	}
}

func TestRewrites(t *testing.T) {
	copyIn := func(size int) string {
		return fmt.Sprintf("call void @llvm.memcpy.p0.p0.i64(ptr %%a, ptr %%q, i64 %d, i1 false)\n", size)
	}
	for name, c := range map[string]struct {
		allocated, body string
		want            []string
	}{
		"64 elements": {"[64 x { i32, i16 }]", copyIn(512), []string{"alloca [64 x i16]", "no phi", "no a.pad"}},
		"65 elements": {"[65 x { i32, i16 }]", copyIn(520) + "%late = alloca i32", []string{"phi", "%late = alloca i32, align 4\n  br label %copy.loop"}},
		"carried padding": {"[2 x { i32, i16 }]", copyIn(16) + "call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %a, i64 16, i1 false)",
			[]string{"%a.pad = alloca [2 x [2 x i8]]"}},
		"scaled bytes": {"[4 x { i32, float }]", "%m = shl nsw i64 %i, 3\n%k = or disjoint i64 %m, 4\n%p = getelementptr i8, ptr %a, i64 %k\nstore float 1.0, ptr %p",
			[]string{"getelementptr inbounds [4 x float], ptr %a.1, i32 0, i64 %i", "no a.0"}},
		"volatile member": {"{ i32, i32 }", "store volatile i32 1, ptr %a", []string{"store volatile i32 1, ptr %a.0"}},
		"lost alignment": {"[4 x { i32, i32 }], align 8", "%p = getelementptr { i32, i32 }, ptr %a, i64 %i\nstore i32 1, ptr %p, align 8",
			[]string{"store i32 1, ptr %p.0, align 4"}},
		"counted alloca": {"{ i8, i64 }, i32 3", "%p = getelementptr { i8, i64 }, ptr %a, i64 %i, i32 1\nstore i64 1, ptr %p", []string{"%a.1 = alloca [3 x i64]"}},
		"aggregate store": {"[4 x { i32, i64 }]", "%p = getelementptr { i32, i64 }, ptr %a, i64 %i\nstore { i32, i64 } { i32 1, i64 2 }, ptr %p",
			[]string{"store i32 1, ptr %a.0.at", "store i64 2, ptr %a.1.at"}},
	} {
		t.Run(name, func(t *testing.T) {
			output, _ := run(t, wrap(c.allocated, c.body), decomposer(false))
			expect(t, output, append(c.want, "no %a = alloca")...)
		})
	}
}

func TestDeclaresOnlyPartsThatAreFragments(t *testing.T) {
	output, _ := run(t, `
define void @f(ptr %q) !dbg !3 {
  %a = alloca { [2 x { i16, i16 }], [2 x i32] }
    #dbg_declare(ptr %a, !4, !DIExpression(), !6)
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %q, i64 16, i1 false)
  ret void
}
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2)
!2 = !DIFile(filename: "f.c", directory: "")
!3 = distinct !DISubprogram(name: "f", unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "a", scope: !3, type: !5)
!5 = !DICompositeType(tag: DW_TAG_structure_type, size: 128)
!6 = !DILocation(line: 1, scope: !3)
`, decomposer(false))
	expect(t, output, "#dbg_declare(ptr %a.1, ", "DW_OP_LLVM_fragment, 64, 64", "%a.0.1 = alloca", "no #dbg_declare(ptr %a.0", "no poison")
}
