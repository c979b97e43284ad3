package globaldce

import (
	"slices"

	"splinter/core/ir"
)

// Remove drops globals that only metadata, debug records and each other still mention. Such a
// mention becomes null in a node, and poison in a record.
func Remove(m *ir.Module, dead func(*ir.Global) bool) {
	gone, some := make([]bool, m.NumConsts()), false
	m.RemoveGlobals(func(g *ir.Global) bool {
		if dead(g) {
			gone[g.Address.Index()], some = true, true
		}
		return gone[g.Address.Index()]
	})
	if !some {
		return
	}
	isGone := func(v ir.Value) bool { return v.IsConst() && v.Index() < len(gone) && gone[v.Index()] }
	// A constant is made after its operands, so one sweep finds all that mention a dead global.
	for i := 1; i < len(gone); i++ {
		v := ir.ConstAt(i)
		if c := m.Const(v); c.Kind == ir.ConstBlockAddress {
			gone[i] = isGone(m.BlockRefs[c.Aux].Function.Address)
		} else if !gone[i] {
			gone[i] = slices.ContainsFunc(m.ConstOperands(v), isGone)
		}
	}
	for n := range ir.MD(m.NumNodes()) {
		for i, operand := range m.NodeOperands(n) {
			if isGone(operand.Const()) {
				m.Node(n).Distinct, m.NodeOperands(n)[i] = true, 0
			}
		}
	}
	for _, g := range m.Globals {
		if g.Body != nil {
			forget(g.Body, isGone)
		}
	}
}

func forget(f *ir.Function, isGone func(ir.Value) bool) {
	for v := range ir.Value(f.NumValues()) {
		for i, operand := range f.Operands(v) {
			if isGone(operand) {
				f.SetOperand(v, i, f.Module.Poison(f.TypeOf(operand)))
			} else if operand.IsMetadata() && isGone(operand.Metadata().Const()) {
				f.SetOperand(v, i, f.Module.Tuple().Value())
			}
		}
	}
}
