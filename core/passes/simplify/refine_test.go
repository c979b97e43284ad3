package simplify

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"splinter/core/eval"
	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/pass"
	"splinter/core/syntax"
)

func parse(t *testing.T, source string) *ir.Module {
	t.Helper()
	m, errors := syntax.Parse(source)
	if len(errors) > 0 {
		t.Fatal(errors, source)
	}
	return m
}

func simplified(t *testing.T, source string) *ir.Module {
	t.Helper()
	c, p := &pass.Context{Module: parse(t, source)}, &Pass{}
	c.EachBody(func(f *ir.Function) { p.Run(c, f) })
	return c.Module
}

// The outcomes of run that are no numbers.
const (
	poison uint64 = 1<<8 + iota
	trap
)

// run evaluates straight-line code on narrow integers. Unlike lli, it can tell poison from a number.
func run(f *ir.Function, values []uint64) uint64 {
	var x [3]uint64
	for v := range f.Instrs(f.Entry()) {
		in, operands := f.Instr(v), f.Operands(v)
		if in.Op == ir.OpCall {
			operands = f.CallArgs(v)
		}
		for i, operand := range operands {
			if x[i] = poison; operand.IsLocal() {
				x[i] = values[operand]
			} else if n, ok := f.Module.UintOf(operand); ok {
				x[i] = n
			}
		}
		if in.Op == ir.OpRet {
			break
		}
		if values[v] = step(f, v, x[:len(operands)]); values[v] == trap {
			return trap
		}
	}
	return x[0]
}

func step(f *ir.Function, v ir.Value, x []uint64) uint64 {
	m, in := f.Module, f.Instr(v)
	from := f.TypeOf(f.Operand(v, 0))
	width, divides := m.Type(from).Bits, in.Op >= ir.OpUDiv && in.Op <= ir.OpSRem
	switch {
	case divides && (x[1] == 0 || x[1] == poison),
		(in.Op == ir.OpSDiv || in.Op == ir.OpSRem) && x[0] == poison && x[1] == 1<<width-1: // poison may be the least number
		return trap
	case in.Op == ir.OpSelect && x[0] != poison:
		return x[2-x[0]]
	case slices.Contains(x, poison):
		return poison
	case in.Op.IsBinary():
		result, defined := eval.WordBinary(in.Op, width, x[0], x[1])
		if !defined && divides {
			return trap
		} else if !defined || breaksFlags(in, width, x[0], x[1], result) {
			return poison
		}
		return result
	}
	constants := make([]ir.Value, len(x))
	for i := range x {
		constants[i] = m.Int(from, x[i])
	}
	if in.Op == ir.OpCall {
		return m.Const(eval.Intrinsic(m, facts.IntrinsicName(f, v), in.Type, constants)).Bits
	}
	return m.Const(eval.Instr(m, in, constants)).Bits
}

func breaksFlags(in *ir.Instr, width uint32, a, b, result uint64) bool {
	widened := func(n uint64) uint64 { return uint64(eval.SignExtend(n, width)) }
	if in.Flags&ir.FlagExact != 0 {
		undo := ir.OpMul
		if in.Op >= ir.OpShl {
			undo = ir.OpShl
		}
		back, _ := eval.WordBinary(undo, width, result, b)
		return back != a
	}
	unsigned, _ := eval.WordBinary(in.Op, 64, a, b)
	signed, _ := eval.WordBinary(in.Op, 64, widened(a), widened(b))
	return in.Flags&ir.FlagNUW != 0 && unsigned != result || in.Flags&ir.FlagNSW != 0 && signed != widened(result)
}

// randomFunction gives a few random instructions, and then an instance of a rule or a comparison.
func randomFunction(rng *rand.Rand, r *rule) string {
	w := writer{t: "i4", rng: rng, values: []string{"%a", "%b"}}
	if r != nil && typeFor(r) == "i1" {
		w = writer{t: "i1"}
		return w.define(0, "i1", w.instance(r))
	}
	for range 1 + rng.IntN(3) {
		w.values = append(w.values, w.random())
	}
	switch {
	case r != nil && r.isFact:
		return w.define(0, "i1", w.instance(r))
	case r != nil:
		return w.define(0, "i4", w.instance(r))
	case rng.IntN(2) == 0:
		return w.define(0, "i1", w.condition())
	}
	return w.define(0, "i4", w.random())
}

func TestResultsRefineOnEveryInput(t *testing.T) {
	const rounds = 12000
	integerRules := slices.DeleteFunc(allRules(), func(r *rule) bool {
		return !strings.HasPrefix(typeFor(r), "i") || slices.ContainsFunc(r.terms, func(t term) bool { return t.literal == undef })
	})
	rng := rand.New(rand.NewPCG(1, 2))
	for round := range rounds {
		var r *rule
		if round < 6*len(integerRules) {
			r = integerRules[round%len(integerRules)]
		}
		source := randomFunction(rng, r)
		old, now := parse(t, source), simplified(t, source)
		before, after := old.Lookup(old.Sym("f0")).Body, now.Lookup(now.Sym("f0")).Body
		values, n := make([]uint64, before.NumValues()), uint64(1)<<old.BitSize(before.TypeOf(before.Arg(0)))
		inputs := (n + 1) * (n + 1) // n stands for poison
		if before.HasUses(before.Arg(2)) {
			inputs *= n + 1
		}
		for input := range inputs {
			for i := range 3 {
				if values[1+i], input = input%(n+1), input/(n+1); values[1+i] == n {
					values[1+i] = poison
				}
			}
			if want, got := run(before, values), run(after, values); want != trap && (got == trap || want != poison && got != want) {
				t.Fatalf("%d became %d for %v:\n%s\n%s", want, got, values[1:4], source, syntax.Print(now))
			}
		}
	}
}
