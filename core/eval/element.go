package eval

import "splinter/core/ir"

// ExtractValue folds extractvalue.
func ExtractValue(m *ir.Module, aggregate ir.Value, indices []uint32) ir.Value {
	for _, i := range indices {
		if !aggregate.IsConst() {
			return ir.NoValue
		}
		aggregate = m.Element(aggregate, uint64(i))
	}
	return aggregate
}

// InsertValue folds insertvalue.
func InsertValue(m *ir.Module, aggregate, element ir.Value, indices []uint32) ir.Value {
	if !aggregate.IsConst() || !element.IsConst() {
		return ir.NoValue
	}
	if len(indices) == 0 {
		return element
	}
	at := uint64(indices[0])
	return withElement(m, aggregate, at, InsertValue(m, m.Element(aggregate, at), element, indices[1:]))
}

func withElement(m *ir.Module, whole ir.Value, at uint64, element ir.Value) ir.Value {
	if element != ir.NoValue && element == m.Element(whole, at) {
		return whole
	}
	return fromElements(m, typeOf(m, whole), func(i uint64) ir.Value {
		if i == at {
			return element
		}
		return m.Element(whole, i)
	})
}

// lane reads a constant index into a vector of type t. An index that is undef or past the end gives poison.
func lane(m *ir.Module, t ir.Type, index ir.Value) (i uint64, known, poison bool) {
	i, small := m.UintOf(index)
	known = small && i < m.Type(t).Len
	return i, known, m.IsUndefOrPoison(index) || !known && m.ConstKind(index) == ir.ConstInt && isFixedVector(m, t)
}

// ExtractElement folds extractelement.
func ExtractElement(m *ir.Module, vector, index ir.Value) ir.Value {
	if !vector.IsConst() || !index.IsConst() {
		return ir.NoValue
	}
	t := typeOf(m, vector)
	switch i, known, poison := lane(m, t, index); {
	case m.IsUndefOrPoison(vector) && !m.IsUndefOrPoison(index):
		return m.Element(vector, 0)
	case poison:
		return m.Poison(m.Scalar(t))
	case known:
		return m.Element(vector, i)
	}
	return ir.NoValue
}

// InsertElement folds insertelement.
func InsertElement(m *ir.Module, vector, element, index ir.Value) ir.Value {
	if !vector.IsConst() || !element.IsConst() || !index.IsConst() {
		return ir.NoValue
	}
	t := typeOf(m, vector)
	switch i, known, poison := lane(m, t, index); {
	case m.IsZero(vector) && m.IsZero(element) && !m.IsUndefOrPoison(index):
		return vector
	case poison:
		return m.Poison(t)
	case known && isFixedVector(m, t):
		return withElement(m, vector, i, element)
	}
	return ir.NoValue
}

// ShuffleVector folds shufflevector. The mask is a constant vector of i32.
func ShuffleVector(m *ir.Module, a, b, mask ir.Value) ir.Value {
	if !a.IsConst() || !b.IsConst() {
		return ir.NoValue
	}
	length := m.Type(typeOf(m, a)).Len
	t := m.WithScalar(typeOf(m, mask), m.Scalar(typeOf(m, a)))
	if m.IsUndefOrPoison(mask) {
		return m.Poison(t)
	}
	return mapLanes(m, t, mask, func(choice ir.Value) ir.Value {
		switch i, ok := m.UintOf(choice); {
		case !ok || i >= 2*length:
			return m.Undef(m.Scalar(t))
		case i < length:
			return m.Element(a, i)
		default:
			return m.Element(b, i-length)
		}
	})
}
