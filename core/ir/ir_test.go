package ir_test

import (
	"math/big"
	"math/rand"
	"slices"
	"testing"

	"splinter/core/ir"
)

func newFunction() *ir.Function {
	m := ir.NewModule()
	return ir.NewFunction(m, m.DeclareFunction("f", m.FunctionType(ir.Void, []ir.Type{ir.I32}, false), 0))
}

func TestUseListsFollowRandomEdits(t *testing.T) {
	f, random := newFunction(), rand.New(rand.NewSource(1))
	live := []ir.Value{f.Arg(0)}
	pick := func() ir.Value { return live[random.Intn(len(live))] }
	for range 2000 {
		switch v := pick(); random.Intn(6) {
		case 0, 1:
			live = append(live, f.NewInstr(&ir.Instr{Op: ir.OpPhi, Type: ir.I32}, pick(), f.Module.Int(ir.I32, 1)))
		case 2:
			f.ReplaceAllUses(v, pick())
		case 3, 4:
			if v != f.Arg(0) {
				f.AppendOperand(v, pick())
			}
		case 5:
			if v != f.Arg(0) {
				f.ReplaceAllUses(v, f.Arg(0))
				f.Erase(v)
				live = slices.DeleteFunc(live, func(other ir.Value) bool { return other == v })
			}
		}
		want := map[ir.Value][]ir.Use{}
		for _, user := range live {
			for i, operand := range f.Operands(user) {
				want[operand] = append(want[operand], f.OperandUse(user, i))
			}
		}
		for _, v := range live {
			if slices.Sort(want[v]); !slices.Equal(slices.Sorted(f.Uses(v)), want[v]) {
				t.Fatalf("the uses of %d are %v, want %v", v, slices.Sorted(f.Uses(v)), want[v])
			}
		}
	}
}

func TestClashingNamesShareOneCounter(t *testing.T) {
	f := newFunction()
	var names []string
	for _, name := range []string{"x", "x", "y", "y", "x1", "x"} {
		v := f.NewInstr(&ir.Instr{Op: ir.OpPhi, Type: ir.I32})
		f.SetName(v, name)
		names = append(names, f.Name(v))
	}
	if want := []string{"x", "x1", "y", "y2", "x13", "x4"}; !slices.Equal(names, want) {
		t.Errorf("got %v, want %v", names, want)
	}
}

func TestConstantsHaveOneForm(t *testing.T) {
	m := ir.NewModule()
	wide, pair := m.IntType(200), m.VectorType(2, ir.I8, false)
	for name, equal := range map[string][2]ir.Value{
		"cut to width": {m.Int(ir.I8, 0x1ff), m.SignedInt(ir.I8, -1)},
		"wide":         {m.Int(wide, 7), m.FromBits(wide, big.NewInt(7))},
		"zeros":        {m.Aggregate(pair, []ir.Value{m.Int(ir.I8, 0), m.Int(ir.I8, 0)}), m.Zero(pair)},
		"splat":        {m.Aggregate(pair, []ir.Value{m.Int(ir.I8, 3), m.Int(ir.I8, 3)}), m.Splat(pair, m.Int(ir.I8, 3))},
		"string":       {m.Aggregate(m.ArrayType(1, ir.I8), []ir.Value{m.Int(ir.I8, 'a')}), m.Bytes("a")},
	} {
		if equal[0] != equal[1] {
			t.Errorf("%s: two forms", name)
		}
	}
	if n, ok := m.IntOf(m.SignedInt(wide, -5)); !ok || n != -5 {
		t.Errorf("a wide -5 reads back as %d, %v", n, ok)
	}
	if mixed := m.Aggregate(pair, []ir.Value{m.Undef(ir.I8), m.Poison(ir.I8)}); m.IsUndefOrPoison(mixed) {
		t.Error("undef and poison lanes were merged")
	}
}

func TestLayoutDecidesSizes(t *testing.T) {
	m := ir.NewModule()
	record := m.StructType([]ir.Type{ir.I8, ir.I64, ir.Ptr, m.VectorType(3, ir.I16, false)}, false)
	for text, want := range map[string][]uint64{"": {0, 4, 16, 24}, "e-p:32:32-i64:64-v48:16": {0, 8, 16, 20}, "p:16:8-i64:8-v48:8": {0, 1, 9, 11}} {
		layout, err := ir.ParseLayout(text)
		if err != nil {
			t.Fatal(err)
		}
		if m.SetLayout(layout); !slices.Equal(m.FieldOffsets(record), want) {
			t.Errorf("%q: offsets %v, want %v", text, m.FieldOffsets(record), want)
		}
	}
	if huge := m.ArrayType(1<<40, m.ArrayType(1<<40, ir.I64)); m.AllocSize(huge) < ir.MaxTypeBytes {
		t.Errorf("a size wrapped around to %d", m.AllocSize(huge))
	}
}
