package eval

import (
	"slices"

	"splinter/core/ir"
)

// ValidVectorOp reports whether operands fit extractelement, insertelement or shufflevector.
func ValidVectorOp(m *ir.Module, op ir.Op, operands []ir.Value, typeOf func(ir.Value) ir.Type) bool {
	vector, second, last := typeOf(operands[0]), typeOf(operands[1]), operands[len(operands)-1]
	if m.Kind(vector) != ir.KindVector {
		return false
	}
	if op != ir.OpShuffleVector {
		return m.Kind(typeOf(last)) == ir.KindInt && (op == ir.OpExtractElement || second == m.Scalar(vector))
	}
	info, mask := m.Type(vector), m.Type(typeOf(last))
	if second != vector || mask.Kind != ir.KindVector || mask.Elem != ir.I32 || mask.Scalable != info.Scalable {
		return false
	}
	if kind := m.ConstKind(last); kind != ir.ConstAggregate && kind != ir.ConstSplat || info.Scalable {
		return kind == ir.ConstZero || m.IsUndefOrPoison(last)
	}
	return !slices.ContainsFunc(m.ConstOperands(last), func(lane ir.Value) bool {
		index, isInt := m.UintOf(lane)
		return !m.IsUndefOrPoison(lane) && (!isInt || index >= 2*info.Len)
	})
}
