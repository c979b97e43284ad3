package scalarrepl_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"splinter/internal/judge"
	"splinter/internal/structgen"
)

type sized struct {
	text string
	size int
}

var (
	scalars = []sized{
		{"i8", 1}, {"i16", 2}, {"i24", 3}, {"i32", 4}, {"float", 4}, {"i64", 8}, {"double", 8}, {"ptr", 8}, {"i128", 16},
		{"<2 x i16>", 4}, {"<2 x i32>", 8}, {"<4 x i32>", 16}, {"<2 x i64>", 16}, {"<8 x i16>", 16}, {"<1 x i64>", 8}, {"<2 x ptr>", 16},
	}
	aggregates = []sized{
		{"{ i32, i32 }", 8}, {"[2 x i32]", 8}, {"[2 x i64]", 16}, {"[4 x float]", 16}, {"{ ptr, { i16, i16, i32 } }", 16},
		{"{ i32, [2 x i16] }", 8}, {"[2 x <2 x i32>]", 16}, {"<{ i8, i16, {}, i8 }>", 4},
	}
	padded = []sized{{"{ i8, i32 }", 8}, {"{ i64, i1 }", 16}, {"[2 x { i16, i8 }]", 8}, {"{ i24, i32 }", 8}}
)

// unions writes functions that access one small alloca in a few clashing ways, and hash all that they read into @sum.
type unions struct {
	*rand.Rand
	strings.Builder
	count int
}

func (g *unions) line(format string, args ...any) { fmt.Fprintf(g, "  "+format+"\n", args...) }

func (g *unions) value(format string, args ...any) string {
	g.count++
	g.line("%%v%d = %s", g.count, fmt.Sprintf(format, args...))
	return fmt.Sprintf("%%v%d", g.count)
}

func (g *unions) pick(limit int, lists ...[]sized) sized {
	for {
		list := lists[g.IntN(len(lists))]
		if t := list[g.IntN(len(list))]; t.size <= limit {
			return t
		}
	}
}

func (g *unions) input() string {
	return g.value("getelementptr i8, ptr @noise, i64 %d", 16*g.IntN(100))
}

func (g *unions) step(slot sized) {
	t := g.pick(slot.size, scalars, scalars, aggregates)
	offset := g.IntN(slot.size/t.size) * t.size
	if g.IntN(8) == 0 {
		offset = g.IntN(slot.size - t.size + 1)
	}
	place, kind := g.value("getelementptr inbounds i8, ptr %%a, i64 %d", offset), g.IntN(9)
	if kind < 6 && 2*t.size == slot.size && t.text[0] == 'i' && t.size != 3 && g.IntN(2) == 0 {
		index := g.value("and i8 %s, 1", g.value("load i8, ptr %s", g.input()))
		place = g.value("getelementptr [2 x %s], ptr %%a, i8 0, i8 %s", t.text, index)
	}
	switch kind {
	case 0, 1, 2:
		g.line("store %s %s, ptr %s, align 1", t.text, g.value("load %s, ptr %s", t.text, g.input()), place)
	case 3, 4, 5:
		g.line("store %s %s, ptr @out", t.text, g.value("load %s, ptr %s, align 1", t.text, place))
		g.line("call void @mix()")
	case 6:
		g.line("call void @llvm.memset.p0.i64(ptr %s, i8 %s, i64 %d, i1 false)", place, g.value("load i8, ptr %s", g.input()), t.size)
	default:
		g.line("call void @llvm.memcpy.p0.p0.i64(ptr @out, ptr %%a, i64 %d, i1 false)\n  call void @mix()", slot.size)
	}
}

func (g *unions) functions(count int) string {
	g.WriteString("@sum = global i64 0\n@out = global [2 x i64] zeroinitializer, align 16\n@noise = global [1616 x i8] c\"")
	for range 1616 {
		fmt.Fprintf(g, `\%02X`, g.IntN(127)) // with no high bits, no float is a NaN
	}
	g.WriteString("\", align 16\ndefine void @mix() {\n")
	for _, word := range []string{"@out", "getelementptr (i64, ptr @out, i64 1)"} {
		sum := g.value("mul i64 %s, 1000003", g.value("load i64, ptr @sum"))
		g.line("store i64 %s, ptr @sum", g.value("add i64 %s, %s", sum, g.value("load i64, ptr %s", word)))
	}
	g.line("ret void\n}")
	for n := range count {
		slot := g.pick(16, scalars[3:], aggregates, aggregates, padded)
		fmt.Fprintf(g, "define i32 @case%d() {\n  %%a = alloca %s\n", n, slot.text)
		g.line("call void @llvm.memcpy.p0.p0.i64(ptr %%a, ptr %s, i64 %d, i1 false)", g.input(), slot.size)
		for range 2 + g.IntN(5) {
			g.step(slot)
		}
		g.line("ret i32 %s\n}", g.value("trunc i64 %s to i32", g.value("urem i64 %s, 4294967291", g.value("load i64, ptr @sum"))))
	}
	return g.String()
}

func unionFunctions(seed uint64, count int) string {
	return (&unions{Rand: rand.New(rand.NewPCG(seed, 2))}).functions(count)
}

func requireSameResults(t *testing.T, source string, execute func(string) string, pipelines ...string) {
	t.Helper()
	want := execute(source)
	for _, passes := range pipelines {
		output := string(judge.Optimize(t, passes, source).Output)
		if strings.Count(output, "= alloca") == strings.Count(source, "= alloca") || want == "" {
			t.Fatalf("%s is not put to the test", passes)
		}
		judge.SameLines(t, execute(output), want)
	}
}

func TestRandomProgramsKeepTheirResults(t *testing.T) {
	const count = 200
	execute := func(program string) string { return judge.Output(t, program, "lli-22", "-O0") }
	for seed := range uint64(2) {
		requireSameResults(t, unionFunctions(seed, count)+structgen.Main(count), execute, "scalarrepl")
		requireSameResults(t, structgen.Functions(seed, 40, 1+3*int(seed))+structgen.Main(40), execute,
			"scalarrepl", "scalarrepl-ssa<max-bytes=4096;max-elements=100>")
	}
}

// bigEndianRuntime stands in for the C library. Its printf writes the hash as four bytes.
const bigEndianRuntime = `
typedef unsigned long size;
static void call(long number, long a, long b, long c) {
  register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c;
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
}
int printf(const char *format, int number, int hash) { call(64, 1, (long)&hash, 4); return 0; }
void *memset(char *to, int byte, size n) { while (n--) to[n] = byte; return to; }
void *memmove(char *to, char *from, size n) {
  for (size i = 0; i < n; i++) { size at = to < from ? i : n - 1 - i; to[at] = from[at]; }
  return to;
}
void *memcpy(char *to, char *from, size n) { return memmove(to, from, n); }
int main(void);
void _start(void) { call(93, main(), 0, 0); }`

func TestBigEndianProgramsKeepTheirResults(t *testing.T) {
	const count, target = 200, "aarch64_be-linux-gnu"
	dir := t.TempDir()
	runtime, object, program := filepath.Join(dir, "runtime.o"), filepath.Join(dir, "program.o"), filepath.Join(dir, "program")
	judge.Output(t, bigEndianRuntime, "clang-22", "--target="+target, "-ffreestanding", "-xc", "-", "-c", "-o", runtime)
	execute := func(source string) string {
		judge.Output(t, source, "llc-22", "-O0", "-fast-isel=false", "-global-isel=false", "-mtriple="+target, "-filetype=obj", "-o", object)
		judge.Output(t, "", "ld.lld-22", object, runtime, "-o", program)
		return strings.ReplaceAll(fmt.Sprintf("% x", judge.Output(t, "", "qemu-aarch64_be", program)), " ", "\n")
	}
	const layout = "target datalayout = \"E-i64:64-i128:128-n32:64\"\n"
	requireSameResults(t, layout+unionFunctions(7, count)+structgen.Main(count), execute, "scalarrepl")
	requireSameResults(t, layout+structgen.Functions(7, 30, 1)+structgen.Main(30), execute, "scalarrepl")
}
