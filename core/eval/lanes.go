package eval

import (
	"math/big"

	"splinter/core/ir"
)

// maxLanes bounds the elements that one fold spells out, so that a short text cannot ask for a huge constant.
const maxLanes = 1 << 16

func typeOf(m *ir.Module, v ir.Value) ir.Type { return m.Const(v).Type }

func isFixedVector(m *ir.Module, t ir.Type) bool {
	info := m.Type(t)
	return info.Kind == ir.KindVector && !info.Scalable
}

// SplatValue returns the element that a constant vector repeats, or NoValue if it repeats none.
// Anything that is no constant vector is returned as it is.
func SplatValue(m *ir.Module, v ir.Value) ir.Value {
	switch kind := m.ConstKind(v); {
	case kind == ir.NotConst || m.Kind(typeOf(m, v)) != ir.KindVector:
		return v
	case kind == ir.ConstAggregate:
		return ir.NoValue
	}
	return m.Element(v, 0)
}

// Broadcast returns a scalar constant as a value of type t: repeated if t is a vector.
func Broadcast(m *ir.Module, t ir.Type, scalar ir.Value) ir.Value {
	if scalar != ir.NoValue && m.Kind(t) == ir.KindVector {
		return m.Splat(t, scalar)
	}
	return scalar
}

// AllOnes returns the number, or vector of numbers, with every bit set.
func AllOnes(m *ir.Module, t ir.Type) ir.Value {
	scalar := m.Scalar(t)
	if m.Kind(scalar) == ir.KindInt {
		return Broadcast(m, t, m.SignedInt(scalar, -1))
	}
	return Broadcast(m, t, m.FromBits(scalar, big.NewInt(-1)))
}

// IsAllOnes reports whether v is a number, or a vector of numbers, with every bit set.
func IsAllOnes(m *ir.Module, v ir.Value) bool {
	v = SplatValue(m, v)
	kind := m.ConstKind(v)
	return (kind == ir.ConstInt || kind == ir.ConstFloat) && m.Const(v).Bits&1 == 1 && v == AllOnes(m, typeOf(m, v))
}

// fromElements builds a vector or aggregate of type t, unless an element is NoValue.
func fromElements(m *ir.Module, t ir.Type, element func(i uint64) ir.Value) ir.Value {
	n := m.NumElements(t)
	if n > maxLanes || m.Type(t).Scalable {
		return ir.NoValue
	}
	var buffer [16]ir.Value
	elements := buffer[:0]
	for i := range n {
		e := element(i)
		if e == ir.NoValue {
			return ir.NoValue
		}
		elements = append(elements, e)
	}
	return m.Aggregate(t, elements)
}

// zipLanes folds two vectors lane by lane into one of type t.
func zipLanes(m *ir.Module, t ir.Type, a, b ir.Value, fold func(x, y ir.Value) ir.Value) ir.Value {
	if m.ConstKind(a) == ir.ConstExpr || m.ConstKind(b) == ir.ConstExpr {
		return ir.NoValue
	}
	if x, y := SplatValue(m, a), SplatValue(m, b); x != ir.NoValue && y != ir.NoValue {
		return Broadcast(m, t, fold(x, y))
	}
	return fromElements(m, t, func(i uint64) ir.Value { return fold(m.Element(a, i), m.Element(b, i)) })
}

// mapLanes folds a vector lane by lane into one of type t.
func mapLanes(m *ir.Module, t ir.Type, v ir.Value, fold func(x ir.Value) ir.Value) ir.Value {
	return zipLanes(m, t, v, v, func(x, _ ir.Value) ir.Value { return fold(x) })
}
