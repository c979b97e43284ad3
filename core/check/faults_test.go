package check_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"splinter/core/check"
	"splinter/core/engine"
	"splinter/core/ir"
	"splinter/core/syntax"
	"splinter/internal/judge"
	"splinter/internal/structgen"
)

var edited = flag.Int("edited", 60, "the generated functions in whose SROA output faults are seeded")

// fault is a kind of edit. apply makes it at an instruction, and reports whether that has a place for it.
type fault struct {
	name  string
	apply func(f *ir.Function, v ir.Value, random *rand.Rand) bool
}

const undefToPoison = "undef to poison"

var faults = []fault{
	{"offset", func(f *ir.Function, v ir.Value, random *rand.Rand) bool {
		return f.Op(v) == ir.OpGEP && f.Instr(v).ElemType == ir.I8 && nudge(f, v, 1, random, 1, 2, 4, 8)
	}},
	{"length", func(f *ir.Function, v ir.Value, random *rand.Rand) bool {
		return (f.IntrinsicOf(v).IsTransfer() || f.IntrinsicOf(v).IsMemset()) && nudge(f, v, 2, random, 1, 2, 4)
	}},
	{"shift", func(f *ir.Function, v ir.Value, random *rand.Rand) bool {
		// The generator's own shifts, which decide branches, are named %v1 and so on.
		return (f.Op(v) == ir.OpShl || f.Op(v) == ir.OpLShr) && strings.Contains(f.Name(v), ".") && nudge(f, v, 1, random, 1, 8)
	}},
	{"phi edge", func(f *ir.Function, v ir.Value, random *rand.Rand) bool {
		if f.Op(v) != ir.OpPhi || !strings.Contains(f.Name(v), ".") {
			return false
		}
		edge := 2 * random.IntN(2)
		f.SetOperand(v, edge, f.Operand(v, 2-edge))
		return true
	}},
	{"dropped store", func(f *ir.Function, v ir.Value, _ *rand.Rand) bool {
		if f.Op(v) != ir.OpStore {
			return false
		}
		f.Erase(v)
		return true
	}},
	{undefToPoison, func(f *ir.Function, v ir.Value, _ *rand.Rand) bool {
		i := slices.IndexFunc(f.Operands(v), func(operand ir.Value) bool { return f.Module.ConstKind(operand) == ir.ConstUndef })
		if i >= 0 {
			f.SetOperand(v, i, f.Module.Poison(f.TypeOf(f.Operand(v, i))))
		}
		return i >= 0
	}},
}

func nudge(f *ir.Function, v ir.Value, operand int, random *rand.Rand, steps ...int64) bool {
	old, ok := f.Module.IntOf(f.Operand(v, operand))
	if ok {
		step := steps[random.IntN(len(steps))]
		if old >= step && random.IntN(2) == 0 {
			step = -step
		}
		f.SetOperand(v, operand, f.Module.SignedInt(f.TypeOf(f.Operand(v, operand)), old+step))
	}
	return ok
}

func kernelOf(t *testing.T, source string) *ir.Function {
	t.Helper()
	m, result := compiler.Module(engine.Request{Source: source})
	if m == nil {
		t.Fatal(result.Diagnostics)
	}
	return m.Lookup(m.Sym("kernel0")).Body
}

func instructions(f *ir.Function) (all []ir.Value) {
	for b := range f.Blocks() {
		all = slices.AppendSeq(all, f.Instrs(b))
	}
	return all
}

// seed returns the source with one fault at a random place, or "" if that gives no valid module.
func (kind fault) seed(t *testing.T, source string, random *rand.Rand) string {
	f := kernelOf(t, source)
	all := instructions(f)
	for _, i := range random.Perm(len(all)) {
		if kind.apply(f, all[i], random) {
			result := compiler.Run(engine.Request{Source: string(syntax.Print(f.Module))})
			return string(result.Output)
		}
	}
	return ""
}

// filled returns the constant with all bits clear or, but for pointers and floats, all set.
func filled(m *ir.Module, t ir.Type, ones bool) ir.Value {
	switch kind := m.Kind(t); {
	case !ones || kind == ir.KindPointer:
		return m.Zero(t)
	case kind == ir.KindInt:
		return m.SignedInt(t, -1)
	case kind == ir.KindFloat:
		return m.FloatBits(t, 0x3F3F3F3F)
	}
	elements := make([]ir.Value, m.NumElements(t))
	for i := range elements {
		elements[i] = filled(m, m.ElementType(t, uint64(i)), true)
	}
	return m.Aggregate(t, elements)
}

var (
	kernelText = regexp.MustCompile(`(?s)define i64 @kernel0\(.*?\n}\n`)
	allocaText = regexp.MustCompile(`(%\S+) = alloca .*`)
	claimsText = regexp.MustCompile(`(?m)^.*@llvm.lifetime.*$|,? align \d+| inbounds| dereferenceable\(\d+\)`)
	accessText = regexp.MustCompile(`(?m)^  (store|\S+ = load) .*$`)
)

// native returns the kernel in a form that real hardware runs the same way each time, even with a fault in it:
// undef, poison and fresh memory are zeros or ones, allocas have room around them, and nothing is aligned.
func native(t *testing.T, source string, name int, undefOnes, poisonOnes bool) string {
	f := kernelOf(t, source)
	for _, v := range instructions(f) {
		for i, operand := range f.Operands(v) {
			if kind := f.Module.ConstKind(operand); f.Module.IsUndefOrPoison(operand) && f.Op(v) != ir.OpShuffleVector {
				f.SetOperand(v, i, filled(f.Module, f.TypeOf(operand), kind == ir.ConstUndef && undefOnes || kind == ir.ConstPoison && poisonOnes))
			}
		}
	}
	text := claimsText.ReplaceAllString(kernelText.FindString(string(syntax.Print(f.Module))), "")
	text = allocaText.ReplaceAllString(accessText.ReplaceAllString(text, "$0, align 1"), fmt.Sprintf(
		"${1}.room = alloca [512 x i8]\n call void @llvm.memset.p0.i64(ptr ${1}.room, i8 %d, i64 512, i1 false)\n ${1} = getelementptr i8, ptr ${1}.room, i64 128",
		map[bool]int{true: -1}[undefOnes]))
	return strings.Replace(text, "@kernel0", fmt.Sprintf("@k%d", name), 1)
}

// runNatively returns for each kernel a hash of what it does on each of 64 inputs, according to lli.
func runNatively(t *testing.T, kernels []string) (hashes [][]string) {
	var program strings.Builder
	program.WriteString(readFile(t, "testdata/driver.ll") + strings.Join(kernels, "") + "define i32 @main() {\n")
	for i := range kernels {
		fmt.Fprintf(&program, "  call void @try(ptr @k%d)\n", i)
	}
	program.WriteString("  ret i32 0\n}\n")
	return slices.Collect(slices.Chunk(strings.Fields(judge.Output(t, program.String(), judge.Tool(t, "lli-22"), "-O0")), 64))
}

// edit is one seeded fault. Its numbers are those of native kernels: the unedited one with zeros,
// which the one with ones follows, and the edited one.
type edit struct {
	kind, before, after string
	zeros, edited       int
}

// changesBehaviour reports whether lli saw the edit on an input whose outcome rests on no undef.
// Poison cannot be seen, so there it asks whether the value that became poison reaches the outcome.
func (e edit) changesBehaviour(hashes [][]string) bool {
	for input, want := range hashes[e.zeros] {
		if hashes[e.edited][input] != want && (e.kind == undefToPoison || hashes[e.zeros+1][input] == want) {
			return true
		}
	}
	return false
}

func TestSeededFaults(t *testing.T) {
	var edits []edit
	var kernels []string
	for seed := range uint64(*edited) {
		before, random, zeros := structgen.Kernels(seed, 1), rand.New(rand.NewPCG(seed, 2)), len(kernels)
		good := string(judge.Optimize(t, "sroa", before).Output)
		kernels = append(kernels, native(t, good, zeros, false, false), native(t, good, zeros+1, true, false))
		for _, kind := range faults {
			if after := kind.seed(t, good, random); after != "" {
				edits = append(edits, edit{kind.name, before, after, zeros, len(kernels)})
				kernels = append(kernels, native(t, after, len(kernels), false, kind.name == undefToPoison))
			}
		}
	}
	hashes := runNatively(t, kernels)
	changing, found, unseen := map[string]int{}, map[string]int{}, 0
	for _, e := range edits {
		differs := checkTexts(t, e.before, e.after, check.Options{Function: "kernel0"}).Verdict == check.Differs
		switch changes := e.changesBehaviour(hashes); {
		case changes && differs:
			found[e.kind]++
			fallthrough
		case changes:
			changing[e.kind]++
		case differs:
			unseen++
		}
	}
	for _, kind := range faults {
		t.Logf("%s: %d of %d", kind.name, found[kind.name], changing[kind.name])
		if changing[kind.name] == 0 || found[kind.name]*10 < changing[kind.name]*9 {
			t.Errorf("too few faults of the kind %q were found", kind.name)
		}
	}
	t.Logf("of %d edits in all, the check also found %d that lli did not see", len(edits), unseen)
}

// The patch's CHECK lines for this function expect copies of 16 bytes for each member of 4.
func TestOverlongCopyInPatch(t *testing.T) {
	patch := readFile(t, judge.Shared(t, "cases/paste/mailing-list-patch.txt"))
	function := strings.ReplaceAll(regexp.MustCompile(`(?s)define void @memcpy_array_of_structs.*?\n\+}`).FindString(patch), "\n+", "\n")
	header, _, _ := strings.Cut(function, "\n")
	expected := header + "\n"
	for _, line := range regexp.MustCompile(`CHECK-NEXT:(.*\n)`).FindAllStringSubmatch(function, -1) {
		expected += regexp.MustCompile(`\[\[(\w+)(:%\.\*)?]]`).ReplaceAllString(line[1], "%$1")
	}
	const types = "%struct.basic = type { i32, [2 x i32] }\n"
	expected = strings.NewReplacer("%ARG,", "%arg,", "%STRUCT_BASIC", "%struct.basic").Replace(expected) + "}\n"
	if result := checkTexts(t, types+function, types+expected, check.Options{}); result.Verdict != check.Differs || !strings.Contains(result.Summary, "undefined behaviour") {
		t.Errorf("the expected output: %s", result.Summary)
	}
	request := engine.Request{Source: types + function, Passes: "sroa<decompose-structs>"}
	if result := checkTexts(t, request.Source, string(compiler.Run(request).Output), check.Options{}); result.Verdict != check.NoDifference {
		t.Errorf("Splinter's output: %s", result.Summary)
	}
}
