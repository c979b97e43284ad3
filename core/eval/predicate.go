package eval

import "splinter/core/ir"

// Commutes reports whether the operands of arithmetic or logic may change places.
func Commutes(op ir.Op) bool { return commutes(op) || op == ir.OpFAdd || op == ir.OpFMul }

// Swapped returns the predicate that says the same of the operands in the other order.
func Swapped(pred ir.Predicate) ir.Predicate {
	switch {
	case pred >= ir.IntUGT:
		return ir.IntUGT + ((pred - ir.IntUGT) ^ 2)
	case pred >= ir.IntEQ:
		return pred
	}
	return pred&^ir.FloatONE | pred&ir.FloatOGT<<1 | pred&ir.FloatOLT>>1
}

// Inverse returns the predicate that holds when pred does not.
func Inverse(pred ir.Predicate) ir.Predicate {
	switch {
	case pred >= ir.IntUGT:
		return ir.IntUGT + ((pred - ir.IntUGT) ^ 3)
	case pred >= ir.IntEQ:
		return pred ^ 1
	}
	return pred ^ ir.FloatTrue
}

// LooseSplatValue is SplatValue for a vector that may also have lanes of poison.
func LooseSplatValue(m *ir.Module, v ir.Value) (element ir.Value) {
	if m.ConstKind(v) != ir.ConstAggregate || m.Kind(typeOf(m, v)) != ir.KindVector {
		return SplatValue(m, v)
	}
	for _, lane := range m.ConstOperands(v) {
		if lane != element && m.ConstKind(lane) != ir.ConstPoison {
			if element != ir.NoValue {
				return ir.NoValue
			}
			element = lane
		}
	}
	return element
}
