package scalarize_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"splinter/core/diag"
	"splinter/core/pass"
	"splinter/core/passes/scalarize"
	"splinter/core/syntax"
	"splinter/internal/judge"
)

type vector struct {
	lanes, bits int
	name        string
}

func (v vector) t() string { return fmt.Sprintf("<%d x i%d>", v.lanes, v.bits) }

// generator writes a loop of random vector operations, none of which gives poison.
type generator struct {
	*rand.Rand
	strings.Builder
	values []vector
	named  bool
	count  int
}

func (g *generator) define(format string, args ...any) string {
	name := fmt.Sprint("%", g.count)
	if g.count++; g.named {
		name = "%v" + name[1:]
	}
	fmt.Fprintf(g, "  "+strings.Replace(name, "%", "%%", 1)+" = "+format+"\n", args...)
	return name
}

func (g *generator) add(v vector, format string, args ...any) {
	v.name = g.define(format, args...)
	g.values = append(g.values, v)
}

func (g *generator) like(v vector) string {
	for range 8 {
		if other := g.values[g.IntN(len(g.values))]; other.t() == v.t() {
			return other.name
		}
	}
	return v.name
}

func (g *generator) index(v vector) string {
	if g.IntN(3) == 0 {
		return g.define("urem i32 %%i, %d", v.lanes)
	}
	return fmt.Sprint(g.IntN(v.lanes))
}

func (g *generator) step() {
	v := g.values[g.IntN(len(g.values))]
	t, x, y := v.t(), v.name, g.like(v)
	other := vector{lanes: v.lanes, bits: 8 << g.IntN(4)}
	switch g.IntN(12) {
	case 0:
		g.add(v, "%s %s %s, %s", []string{"add", "mul", "xor"}[g.IntN(3)], t, x, []string{y, fmt.Sprintf("splat (i%d 37)", v.bits)}[g.IntN(2)])
	case 1:
		g.add(v, "select <%d x i1> %s, %s %s, %[3]s %[5]s", v.lanes, g.define("icmp ult %s %s, %s", t, x, y), t, x, g.like(v))
	case 2:
		g.add(other, "%s %s %s to %s", map[int]string{-1: "zext", 0: "bitcast", 1: "trunc"}[min(max(v.bits-other.bits, -1), 1)], t, x, other.t())
	case 3, 4:
		if other.lanes = v.lanes * v.bits / other.bits; other.lanes*other.bits == v.lanes*v.bits {
			g.add(other, "bitcast %s %s to %s", t, x, other.t())
		}
	case 5, 6:
		lane := g.define("extractelement %s %s, i32 %s", t, y, g.index(v))
		g.add(v, "insertelement %s %s, i%d %s, i32 %s", t, x, v.bits, lane, g.index(v))
	case 7:
		mask := make([]string, 1+g.IntN(6))
		for i := range mask {
			mask[i] = fmt.Sprint("i32 ", g.IntN(2*v.lanes))
		}
		g.add(vector{lanes: len(mask), bits: v.bits}, "shufflevector %s %s, %[1]s %[3]s, <%d x i32> <%s>", t, x, y, len(mask), strings.Join(mask, ", "))
	case 8:
		g.add(v, "call %s @llvm.umax.v%di%d(%[1]s %[4]s, %[1]s %[5]s)", t, v.lanes, v.bits, x, y)
	case 9:
		pair := fmt.Sprintf("{ %s, <%d x i1> }", t, v.lanes)
		call := g.define("call %s @llvm.uadd.with.overflow.v%di%d(%s %s, %[4]s %[6]s)", pair, v.lanes, v.bits, t, x, y)
		g.add(v, "extractvalue %s %s, 0", pair, call)
	case 10:
		fmt.Fprintf(g, "  store %s %s, ptr %%p, align 4\n", t, x)
		g.add(other, "load %s, ptr %%p, align 2", other.t())
	default:
		g.add(v, "freeze %s %s", t, x)
	}
}

// generate returns functions, and a main that prints what each returns.
func generate(seed uint64, functions int) string {
	g, main := generator{Rand: rand.New(rand.NewPCG(seed, 1))}, ""
	for i := range functions {
		v := vector{2 + g.IntN(5), 8 << g.IntN(3), "%a"}
		g.values, g.named, g.count = []vector{v, {v.lanes, v.bits, "%acc"}}, i%2 == 0, 0
		fmt.Fprintf(&g, "define %s @f%d(%[1]s %%a, ptr %%p) {\nentry:\n  br label %%loop\nloop:\n", v.t(), i)
		fmt.Fprintf(&g, "  %%acc = phi %s [ %%a, %%entry ], [ %%next, %%loop ]\n  %%i = phi i32 [ 0, %%entry ], [ %%j, %%loop ]\n", v.t())
		for range 25 {
			g.step()
		}
		fmt.Fprintf(&g, "  %%j = add i32 %%i, 1\n  %%lane = bitcast i%d %d to i%[1]d\n", v.bits, i)
		fmt.Fprintf(&g, "  %%next = insertelement %s %s, i%d %%lane, i32 0\n", v.t(), g.like(v), v.bits)
		fmt.Fprintf(&g, "  %%more = icmp ult i32 %%j, 5\n  br i1 %%more, label %%loop, label %%exit\nexit:\n  ret %s %%next\n}\n", v.t())
		main += fmt.Sprintf("  %%r%d = call %s @f%[1]d(%[2]s splat (i%d 77), ptr @memory)\n  store %[2]s %%r%[1]d, ptr @result\n  call void @show()\n", i, v.t(), v.bits)
	}
	return "@memory = global [8192 x i8] zeroinitializer, align 64\n@result = global [4 x i64] zeroinitializer, align 64\n" +
		`@format = constant [9 x i8] c"%lx %lx\0A\00"` + "\ndeclare i32 @printf(ptr, ...)\n" + g.String() + `define void @show() {
  %a = load i64, ptr @result
  %b = load i64, ptr @memory
  call i32 (ptr, ...) @printf(ptr @format, i64 %a, i64 %b)
  ret void
}
define i32 @main() {
` + main + "  ret i32 0\n}\n"
}

var pipelines = []string{
	"scalarizer", "scalarizer<load-store>", "scalarizer<no-variable-insert-extract>", "scalarizer<load-store;min-bits=16>", "scalarizer<load-store;min-bits=32>",
}

func TestRandomFunctionsComeOutAsFromOpt(t *testing.T) {
	for seed, passes := range pipelines {
		judge.SameAsOpt(t, passes, generate(uint64(seed), 60))
	}
}

func scalarsOnly(t *testing.T, source string) string {
	t.Helper()
	m, errors := syntax.Parse(source)
	if len(errors) > 0 {
		t.Fatal(errors)
	}
	c, p := &pass.Context{Module: m, Diagnostics: &diag.List{}}, scalarize.Pass{Options: scalarize.Options{ScalarsOnly: true}}
	for _, g := range m.Globals {
		if g.Body != nil {
			p.Run(c, g.Body)
		}
	}
	return string(syntax.Print(m))
}

func TestRandomProgramsKeepTheirResults(t *testing.T) {
	source := generate(9, 30)
	want := judge.Output(t, source, "lli-22", "-O0")
	outputs := map[string]string{"scalars only": scalarsOnly(t, source)}
	for _, passes := range append(pipelines, "scalarizer<load-store;min-bits=24>") {
		outputs[passes] = string(judge.Optimize(t, passes, source).Output)
	}
	for passes, output := range outputs {
		if got := judge.Output(t, output, "lli-22", "-O0"); got != want {
			t.Errorf("%s prints\n%s\nwant\n%s", passes, got, want)
		}
	}
}

func TestScalarsOnlySplitsNestedAggregates(t *testing.T) {
	got := scalarsOnly(t, `%T = type { [2 x { <2 x i32>, i8 }], i64 }
define i32 @main() {
entry:
  br label %loop
loop:
  %s = phi %T [ zeroinitializer, %entry ], [ %next, %loop ]
  %v = extractvalue %T %s, 0, 1, 0
  %w = add <2 x i32> %v, <i32 1, i32 3>
  %t = insertvalue %T %s, <2 x i32> %w, 0, 1, 0
  %bits = bitcast <2 x i32> %w to i64
  %more = icmp ult i64 %bits, 38654705664
  %next = select i1 %more, %T %t, %T %s
  br i1 %more, label %loop, label %exit
exit:
  %last = extractelement <2 x i32> %w, i32 1
  %status = sub i32 %last, 9
  ret i32 %status
}`)
	if _, body, _ := strings.Cut(got, "entry:"); regexp.MustCompile(`%T|<2 x|\{`).MatchString(body) {
		t.Errorf("more than scalars in\n%s", body)
	}
	judge.Output(t, got, "lli-22")
}

func TestRareCases(t *testing.T) {
	for _, test := range []struct{ name, body, want string }{
		{"lanes lie closer than an array's elements", "%v = load <2 x i24>, ptr %p\nstore <2 x i24> %v, ptr null", "getelementptr i8, ptr %p, i32 3"},
		{"an index is too narrow for some lanes", "%v = insertelement <4 x i8> splat (i8 5), i8 1, i1 %c\nstore <4 x i8> %v, ptr %p", "store i8 5, ptr %p.i3"},
		{"a volatile load stays", "%v = load volatile <2 x i8>, ptr %p", "load volatile <2 x i8>"},
		{"a huge vector stays", "%v = load <100000 x i8>, ptr %p", "load <100000 x i8>"},
		{"an invoke gives the vector", `%v = invoke <2 x i8> %p() to label %ok unwind label %bad
			bad: landingpad i8 cleanup
			unreachable
			ok: %w = phi <2 x i8> [ %v, %0 ]
			%x = add <2 x i8> %v, %w
			store <2 x i8> %x, ptr %p`, "%x.i1 = add i8"},
	} {
		source := "define void @f(ptr %p, i1 %c) personality ptr null {\n" + test.body + "\nret void\n}"
		if got := string(judge.Optimize(t, "scalarizer<load-store>", source).Output); !strings.Contains(got, test.want) {
			t.Errorf("%s: no %q in\n%s", test.name, test.want, got)
		}
	}
}

// TestManyPhis would take minutes if a step were quadratic.
func TestManyPhis(t *testing.T) {
	const n = 30000
	var phis, inserts strings.Builder
	for i := range n {
		fmt.Fprintf(&phis, "%%p%d = phi <2 x i32> [ %%v0, %%0 ], [ %%v%d, %%loop ]\n", i, i+1)
		fmt.Fprintf(&inserts, "%%x%d = extractelement <2 x i32> %%p%[1]d, i32 1\n%%v%d = insertelement <2 x i32> %%v%[1]d, i32 %%x%[1]d, i32 0\n", i, i+1)
	}
	source := "define void @f(<2 x i32> %v0) {\nbr label %loop\nloop:\n" + phis.String() + inserts.String() + "br label %loop\n}"
	if got := string(judge.Optimize(t, "scalarizer", source).Output); strings.Contains(got, "phi <") {
		t.Error("a phi of vectors is left")
	}
}
