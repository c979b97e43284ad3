package earlycse_test

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"splinter/core/engine"
	"splinter/internal/judge"
)

//go:embed testdata/repeats.ll
var repeats string

func TestSameAsLLVM(t *testing.T) { judge.SameAsOpt(t, "early-cse", repeats) }

// program writes functions that repeat themselves often, on pointers that may alias.
type program struct {
	strings.Builder
	rng    *rand.Rand
	count  int
	values []string // those that dominate the end of the text
	block  int
}

func (p *program) pick(from ...string) string { return from[p.rng.IntN(len(from))] }

func (p *program) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

func (p *program) emit(format string, args ...any) string {
	p.count++
	p.line("%%v%d = %s", p.count, fmt.Sprintf(format, args...))
	return fmt.Sprintf("%%v%d", p.count)
}

func (p *program) value() string {
	return p.pick("%x", "%y", "0", "1", p.pick(p.values...), p.pick(p.values...))
}

func (p *program) condition() string {
	c := p.emit("icmp %s i32 %s, %s", p.pick("eq", "ne", "slt", "sge", "ugt", "ule"), p.value(), p.value())
	if p.rng.IntN(4) == 0 {
		return p.emit(p.pick("and i1 %s, %s", "or i1 %s, %s", "xor i1 %s, %s"), c, p.pick(p.condition(), "true"))
	}
	return c
}

func (p *program) statements(depth int) {
	for range 6 {
		v, pointer := "%x", p.pick("%p", "%q", "@cell")
		switch p.rng.IntN(9) {
		case 0, 1:
			v = p.emit("load i32, ptr %s", pointer)
		case 2, 3:
			p.line("store i32 %s, ptr %s", p.value(), pointer)
		case 4:
			v = p.emit("call i32 @%s(ptr %s)", p.pick("read", "read", "clear", "bump"), pointer)
		case 5:
			v = p.emit("select i1 %s, i32 %s, i32 %s", p.condition(), p.value(), p.value())
		case 6:
			v = p.emit("%s i32 %s, %s", p.pick("add", "sub", "mul", "and", "or", "xor"), p.value(), p.value())
		default:
			if depth > 0 {
				v = p.branch(depth - 1)
			}
		}
		p.values = append(p.values, v)
	}
}

// branch writes an if, with or without an else, or a loop of two rounds.
func (p *program) branch(depth int) string {
	condition, from, outer := p.condition(), p.block, len(p.values)
	then, otherwise, join := p.count+1, p.count+2, p.count+3
	p.count += 3
	start := func(b int) { p.line("b%d:", b); p.block = b }
	arm := func(b int) string {
		start(b)
		p.statements(depth)
		entry := fmt.Sprintf("[%s, %%b%d]", p.value(), p.block)
		p.line("br label %%b%d", join)
		p.values = p.values[:outer]
		return entry
	}
	other := fmt.Sprintf("[%s, %%b%d]", p.value(), from)
	switch p.rng.IntN(3) {
	case 0:
		p.line("br label %%b%d", join)
		start(join)
		again := p.emit("phi i1 [true, %%b%d], [false, %%b%d]", from, otherwise)
		p.statements(depth)
		p.line("br label %%b%d\nb%[1]d:\nbr i1 %s, label %%b%d, label %%b%d", otherwise, again, join, then)
		start(then)
		return p.value()
	case 1:
		p.line("br i1 %s, label %%b%d, label %%b%d", condition, then, join)
	default:
		p.line("br i1 %s, label %%b%d, label %%b%d", condition, then, otherwise)
		other = arm(otherwise)
	}
	entry := arm(then)
	start(join)
	return p.emit("phi i32 %s, %s", entry, other)
}

const support = `
@cell = global i32 3
@spare = global i32 8
@format = constant [10 x i8] c"%d %d %d\0A\00"
declare i32 @printf(ptr, ...)
define i32 @read(ptr %p) memory(read) nounwind willreturn { %v = load i32, ptr %p  ret i32 %v }
define i32 @clear(ptr %p) memory(write) nounwind willreturn { store i32 0, ptr %p  ret i32 1 }
define i32 @bump(ptr %p) { %v = atomicrmw add ptr %p, i32 5 monotonic  ret i32 %v }
define void @show(i32 %v) {
  %a = load i32, ptr @cell
  %b = load i32, ptr @spare
  call i32 (ptr, ...) @printf(ptr @format, i32 %v, i32 %a, i32 %b)
  ret void
}
`

func randomProgram(functions int) string {
	p := program{rng: rand.New(rand.NewPCG(5, 6))}
	for i := range functions {
		p.line("define i32 @f%d(i32 %%x, i32 %%y, ptr %%p, ptr %%q) {\nb0:", i)
		p.values, p.block = []string{"%x"}, 0
		p.statements(2)
		sum := "0"
		for _, v := range p.values {
			sum = p.emit("add i32 %s, %s", p.emit("mul i32 %s, 31", sum), v)
		}
		p.line("ret i32 %s\n}", sum)
	}
	p.line("define i32 @main() {")
	for i := range 6 * functions {
		p.line("call void @show(i32 %s)", p.emit("call i32 @f%d(i32 %d, i32 %d, ptr %s, ptr %s)",
			i/6, p.rng.IntN(4)-1, p.rng.IntN(4)-1, p.pick("@cell", "@spare"), p.pick("@cell", "@spare")))
	}
	return p.String() + "ret i32 0\n}" + support
}

func printed(t *testing.T, source string) string {
	t.Helper()
	lli := exec.Command(judge.Tool(t, "lli-22"), "-O0")
	lli.Stdin = strings.NewReader(source)
	out, err := lli.CombinedOutput()
	if err != nil || len(out) == 0 {
		t.Fatalf("%v: %s", err, out)
	}
	return string(out)
}

func TestRandomProgramsPrintTheSame(t *testing.T) {
	source := randomProgram(250)
	want := printed(t, source)
	for _, passes := range []string{"early-cse", "instsimplify", "dce", "instsimplify,early-cse,dce,early-cse"} {
		result := engine.New().Run(engine.Request{Source: source, Passes: passes, VerifyEach: true})
		if result.Failed() {
			t.Fatal(passes, result.Diagnostics)
		}
		if strings.Count(string(result.Output), " = ") >= strings.Count(source, " = ") {
			t.Errorf("%s erased nothing", passes)
		}
		judge.SameLines(t, printed(t, string(result.Output)), want)
	}
}
