package eval_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"splinter/core/eval"
	"splinter/core/ir"
	"splinter/core/syntax"
	"splinter/internal/judge"
)

// samples are the constants that operations are tried on, by type.
var samples = map[string][]string{
	"i1":          {"true", "false"},
	"i8":          {"0", "1", "-1", "7", "8", "-128", "127"},
	"i33":         {"0", "1", "-1", "32", "-4294967296", "123456789"},
	"i64":         {"0", "-1", "63", "-9223372036854775808", "9007199254740993"},
	"i130":        {"0", "1", "-1", "129", "-680564733841876926926749214863536422912", "340282366920938463463374607431768211457"},
	"half":        {"0xH0000", "0xH8000", "0xH0001", "0xH3C01", "0xH7BFF", "0xHFC00", "0xH7E00"},
	"bfloat":      {"0xR0000", "0xR0001", "0xR3F81", "0xRC2FF", "0xR7F7F"},
	"float":       {"0.0", "-0.0", "1.5", "-300.25", "0x36A0000000000000", "0x47EFFFFFE0000000", "0x7FF0000000000000"},
	"double":      {"0.0", "-0.75", "65520.0", "1.0e300", "4.9e-324", "0x3E60000000000001", "0x7FF8000000000000"},
	"<2 x i8>":    {"zeroinitializer", "splat (i8 3)", "<i8 -1, i8 2>"},
	"<2 x float>": {"zeroinitializer", "<float 2.5, float -1.0>"},
}

var sampleTypes = []string{"i1", "i8", "i33", "i64", "i130", "half", "bfloat", "float", "double", "<2 x i8>", "<2 x float>"}

// randomInstruction returns a constant operation and its type, or nothing if the draw is not valid.
func randomInstruction(random *rand.Rand) (text, resultType string) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	t, to := pick(sampleTypes...), pick(sampleTypes...)
	a, b := pick(samples[t]...), pick(samples[t]...)
	isInt := strings.Contains(t, "i")
	switch kind := random.IntN(3); {
	case kind == 0 && isInt:
		if !strings.HasPrefix(t, "<") {
			a, b = pick(a, a, a, "undef", "poison"), pick(b, b, b, "undef", "poison")
		}
		return fmt.Sprintf("%s %s %s, %s", ir.OpAdd+ir.Op(random.IntN(int(ir.OpFAdd-ir.OpAdd))), t, a, b), t
	case kind == 0:
		return fmt.Sprintf("%s %s %s, %s", ir.OpFAdd+ir.Op(random.IntN(5)), t, a, b), t
	case kind == 1:
		op, predicate, result := "fcmp", ir.Predicate(random.IntN(int(ir.IntEQ))), "i1"
		if isInt {
			op, predicate = "icmp", ir.IntEQ+ir.Predicate(random.IntN(int(ir.NumPredicates-ir.IntEQ)))
		}
		if strings.HasPrefix(t, "<") {
			result = "<2 x i1>"
		}
		return fmt.Sprintf("%s %s %s %s, %s", op, predicate, t, a, b), result
	}
	m, _ := syntax.Parse(fmt.Sprintf("declare %s @f(%s)", to, t))
	signature := m.Type(m.Globals[0].ValueType)
	for _, i := range random.Perm(int(ir.OpFPExt-ir.OpTrunc) + 1) {
		if op := ir.OpTrunc + ir.Op(i); eval.ValidCast(m, op, signature.Members[0], signature.Elem) {
			return fmt.Sprintf("%s %s %s to %s", op, t, a, to), to
		}
	}
	return "", ""
}

func fold(f *ir.Function, v ir.Value) ir.Value {
	m, in, operands := f.Module, f.Instr(v), f.Operands(v)
	switch {
	case in.Op.IsBinary():
		return eval.Binary(m, in.Op, 0, operands[0], operands[1])
	case in.Op.IsCast():
		return eval.Cast(m, in.Op, operands[0], in.Type)
	}
	return eval.Compare(m, in.Predicate(), operands[0], operands[1])
}

func TestFoldsAsOptDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var source strings.Builder
	var instructions []string
	for len(instructions) < 5000 {
		if text, resultType := randomInstruction(random); text != "" {
			fmt.Fprintf(&source, "define %s @f%d() {\n%%r = %s\nret %[1]s %%r\n}\n", resultType, len(instructions), text)
			instructions = append(instructions, text)
		}
	}
	command := exec.Command(judge.Tool(t, "opt-22"), "-S", "-passes=instsimplify")
	command.Stdin = strings.NewReader(source.String())
	folded, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	m, problems := syntax.Parse(source.String())
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	for i, g := range m.Globals {
		v := g.Body.First(g.Body.Entry())
		result := fold(g.Body, v)
		if result == ir.NoValue {
			t.Fatalf("%s does not fold", instructions[i])
		}
		g.Body.ReplaceAllUses(v, result)
		g.Body.Erase(v)
	}
	got, want := strings.Split(string(syntax.Print(m)), "define ")[1:], strings.Split(string(folded), "define ")[1:]
	for i, text := range instructions {
		if got[i] != want[i] {
			t.Errorf("%s\ngot  %swant %s", text, got[i], want[i])
		}
	}
}
