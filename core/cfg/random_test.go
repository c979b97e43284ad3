package cfg_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"splinter/core/engine"
	"splinter/internal/judge"
)

// generator writes functions with tangled control flow over a few variables in memory. They are
// defined for all arguments, end within a number of steps, and leave a trace in a checksum.
type generator struct {
	*rand.Rand
	strings.Builder
	values, block, blocks int
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(g, format+"\n", args...) }

func (g *generator) value(format string, args ...any) string {
	g.values++
	g.line("%%t%d = %s", g.values, fmt.Sprintf(format, args...))
	return fmt.Sprintf("%%t%d", g.values)
}

func (g *generator) oneOf(words string) string {
	list := strings.Fields(words)
	return list[g.IntN(len(list))]
}

func (g *generator) number() string { return g.oneOf("0 0 1 1 2 3 4 5 7 8 31 -1 -2 127 -128") }

func (g *generator) variable() string {
	if g.IntN(3) == 0 {
		return "%a"
	}
	return g.value("load i8, ptr %%v%d", g.IntN(3))
}

func (g *generator) operand() string {
	if g.IntN(3) > 0 {
		return g.number()
	}
	return g.variable()
}

func (g *generator) expression() string {
	switch g.IntN(10) {
	case 0, 1, 2:
		return g.operand()
	case 3:
		return g.value("%s i8 %s, %s", g.oneOf("shl lshr ashr"), g.operand(), g.value("and i8 %s, 7", g.operand()))
	case 4:
		return g.value("%s i8 %s, %s", g.oneOf("udiv sdiv urem srem"), g.variable(), g.oneOf("2 3 5 -3"))
	case 5:
		return g.value("select i1 %s, i8 %s, i8 %s", g.condition(), g.operand(), g.operand())
	case 6:
		wide := g.value("%s i8 %s to i32", g.oneOf("sext zext"), g.variable())
		return g.value("trunc i32 %s to i8", g.value("%s i32 %s, 3", g.oneOf("add mul ashr"), wide))
	}
	return g.value("%s i8 %s, %s", g.oneOf("add sub mul and or xor"), g.variable(), g.operand())
}

func (g *generator) condition() string {
	switch g.IntN(9) {
	case 0:
		return g.oneOf("%c %d")
	case 1:
		return g.value("load i1, ptr %%flag")
	case 2:
		return g.value(g.oneOf("and or")+" i1 %s, %s", g.condition(), g.condition())
	case 3:
		return g.value("select i1 %s, i1 true, i1 %s", g.condition(), g.condition())
	case 4, 5:
		return g.value("icmp %s i8 %%a, %s", g.oneOf("eq eq ne"), g.number())
	}
	return g.value("icmp %s i8 %s, %s", g.oneOf("eq ne ult ule ugt slt sge sgt"), g.variable(), g.operand())
}

func (g *generator) ahead() string {
	return fmt.Sprintf("label %%b%d", min(g.block+1+g.IntN(4), g.blocks))
}

func (g *generator) terminator() {
	switch kind := g.IntN(20); {
	case kind < 7:
		g.line("br %s", g.ahead())
	case kind < 15:
		g.line("br i1 %s, %s, %s", g.condition(), g.ahead(), g.ahead())
	case kind < 18:
		g.line("switch i8 %s, %s [", g.variable(), g.ahead())
		step := 1 + 3*g.IntN(2)
		for _, n := range g.Perm(8)[:1+g.IntN(5)] {
			g.line("i8 %d, %s", (n-1)*step, g.ahead())
		}
		g.line("]")
	case kind == 18:
		steps := g.value("add i8 %s, 1", g.value("load i8, ptr %%steps"))
		g.line("store i8 %s, ptr %%steps", steps)
		g.line("br i1 %s, label %%b%d, %s", g.value("icmp ult i8 %s, 6", steps), g.IntN(g.block+1), g.ahead())
	default:
		g.line("ret i8 %s", g.operand())
	}
}

func (g *generator) function(n int) {
	g.line("define i8 @f%d(i8 %%a, i8 %%b, i1 %%c, i1 %%d) {", n)
	for _, v := range [][3]string{{"v0", "i8", "%a"}, {"v1", "i8", "%b"}, {"v2", "i8", "1"}, {"steps", "i8", "0"}, {"flag", "i1", "%c"}} {
		g.line("%%%[1]s = alloca %[2]s\nstore %[2]s %[3]s, ptr %%%[1]s", v[0], v[1], v[2])
	}
	g.line("br label %%b0")
	for g.block, g.blocks = 0, 2+g.IntN(14); g.block < g.blocks; g.block++ {
		g.line("b%d:", g.block)
		for range g.IntN(5) / 2 {
			switch g.IntN(8) {
			case 0:
				g.line("call void @trace(i8 %s)", g.operand())
			case 1:
				g.line("store i1 %s, ptr %%flag", g.oneOf("true false %d"))
			case 2:
				g.line("store i8 %s, ptr @last", g.operand())
			default:
				g.line("store i8 %s, ptr %%v%d", g.expression(), g.IntN(3))
			}
		}
		g.terminator()
	}
	g.line("b%d:", g.blocks)
	g.line("ret i8 %s\n}", g.expression())
}

const driver = `
target datalayout = "n8:16:32:64"
@sum = global i32 0
@last = global i8 0
@format = constant [4 x i8] c"%x\0A\00"
declare i32 @printf(ptr, ...)
define void @trace(i8 %x) {
  %old = load i32, ptr @sum
  %mixed = mul i32 %old, 1000003
  %wide = zext i8 %x to i32
  %new = add i32 %mixed, %wide
  store i32 %new, ptr @sum
  ret void
}
define void @try(ptr %f) {
entry:
  store i32 1, ptr @sum
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = trunc i32 %i to i8
  %mix = mul i32 %i, 40503
  %high = lshr i32 %mix, 9
  %b = trunc i32 %high to i8
  %third = lshr i32 %i, 8
  %fourth = lshr i32 %i, 9
  %c = trunc i32 %third to i1
  %d = trunc i32 %fourth to i1
  %r = call i8 %f(i8 %a, i8 %b, i1 %c, i1 %d)
  call void @trace(i8 %r)
  %stored = load i8, ptr @last
  call void @trace(i8 %stored)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 8192
  br i1 %more, label %loop, label %done
done:
  %sum = load i32, ptr @sum
  call i32 (ptr, ...) @printf(ptr @format, i32 %sum)
  ret void
}
`

func randomModule(seed uint64, functions int) string {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.WriteString(driver)
	for n := range functions {
		g.function(n)
	}
	g.line("define i32 @main() {")
	for n := range functions {
		g.line("call void @try(ptr @f%d)", n)
	}
	g.line("ret i32 0\n}")
	return g.String()
}

func pipe(t *testing.T, input []byte, tool string, args ...string) []byte {
	t.Helper()
	var messages bytes.Buffer
	command := exec.Command(judge.Tool(t, tool), args...)
	command.Stdin, command.Stderr = bytes.NewReader(input), &messages
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", tool, err, &messages)
	}
	return output
}

func TestRandomControlFlowKeepsItsMeaning(t *testing.T) {
	const seed, functions = 1, 400
	source := randomModule(seed, functions)
	want := bytes.Fields(pipe(t, []byte(source), "lli-22", "-O0"))
	for _, passes := range []string{"simplifycfg", "sroa,simplifycfg", "sroa,sccp", "sroa,adce", "sroa,simplifycfg,sccp,adce,simplifycfg"} {
		t.Run(passes, func(t *testing.T) {
			result := engine.New().Run(engine.Request{Source: source, Passes: passes, VerifyEach: true})
			if result.Failed() {
				t.Fatalf("%+v", result.Diagnostics)
			}
			// A flag that does not hold shows only once something has relied on it.
			exploited := pipe(t, result.Output, "opt-22", "-passes=instcombine<no-verify-fixpoint>")
			got := bytes.Fields(pipe(t, exploited, "lli-22", "-O0"))
			for n := range functions {
				if !bytes.Equal(got[n], want[n]) {
					t.Errorf("@f%d gives %s, not %s", n, got[n], want[n])
				}
			}
		})
	}
}
