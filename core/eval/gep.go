package eval

import (
	"slices"

	"splinter/core/ir"
)

// GEPType returns the type of a getelementptr, or NoType if its operands do not fit the source type.
func GEPType(m *ir.Module, sourceType ir.Type, operands []ir.Value, typeOf func(ir.Value) ir.Type) ir.Type {
	result := typeOf(operands[0])
	if m.ScalarKind(result) != ir.KindPointer {
		return ir.NoType
	}
	for i, index := range operands[1:] {
		t := typeOf(index)
		if m.ScalarKind(t) != ir.KindInt {
			return ir.NoType
		}
		if m.Kind(t) == ir.KindVector {
			if m.Kind(result) == ir.KindVector && !sameLanes(m, t, result) {
				return ir.NoType
			}
			result = m.WithScalar(t, m.Scalar(result))
		}
		if i > 0 {
			if sourceType = StepInto(m, sourceType, index); sourceType == ir.NoType {
				return ir.NoType
			}
		}
	}
	return result
}

// StepInto returns the type that a getelementptr index, other than the first, selects in t; or NoType.
func StepInto(m *ir.Module, t ir.Type, index ir.Value) ir.Type {
	if m.Kind(t) != ir.KindStruct {
		return m.ElementType(t, 0)
	}
	field, ok := m.UintOf(SplatValue(m, index))
	if !ok || m.Scalar(typeOf(m, index)) != ir.I32 || m.Type(typeOf(m, index)).Scalable {
		return ir.NoType
	}
	return m.ElementType(t, field)
}

// GEP folds a getelementptr. The operands are the pointer and the indices; inrange is the text of that clause, if any.
func GEP(m *ir.Module, flags ir.Flags, sourceType ir.Type, inrange ir.Sym, operands []ir.Value) ir.Value {
	if slices.ContainsFunc(operands, func(v ir.Value) bool { return !v.IsConst() }) {
		return ir.NoValue
	}
	base := operands[0]
	t := GEPType(m, sourceType, operands, func(v ir.Value) ir.Type { return typeOf(m, v) })
	moves := func(index ir.Value) bool { return !m.IsZero(index) && !m.IsUndefOrPoison(index) }
	switch {
	case t == ir.NoType:
		return ir.NoValue
	case m.IsUndefOrPoison(base):
		return m.NewConst(ir.Constant{Kind: m.ConstKind(base), Type: t})
	case len(operands) == 1 || inrange == 0 && !slices.ContainsFunc(operands[1:], moves):
		if t != typeOf(m, base) {
			return m.Splat(t, base)
		}
		return base
	case m.IsScalable(sourceType):
		return ir.NoValue // the language has no constant for it
	case m.Kind(t) == ir.KindVector:
		operands = vectorIndices(m, t, sourceType, slices.Clone(operands))
	}
	expr := ir.Constant{Kind: ir.ConstExpr, Op: ir.OpGEP, Flags: flags, Type: t, Aux: uint32(sourceType), Bits: uint64(inrange)}
	return m.NewConst(expr, operands...)
}

// vectorIndices gives a vector getelementptr its one form: field numbers are scalars, and all other indices vectors.
func vectorIndices(m *ir.Module, result, t ir.Type, operands []ir.Value) []ir.Value {
	for i := 1; i < len(operands); i++ {
		index := operands[i]
		if i > 1 && m.Kind(t) == ir.KindStruct {
			operands[i] = SplatValue(m, index)
		} else if indexType := typeOf(m, index); m.Kind(indexType) != ir.KindVector {
			operands[i] = m.Splat(m.WithScalar(result, indexType), index)
		}
		if i > 1 {
			t = StepInto(m, t, index)
		}
	}
	return operands
}

// GEPOffset returns the bytes that constant indices add to a pointer, wrapped to 64 bits. It reports
// false if an index is no number, or steps over a type of scalable size.
func GEPOffset(m *ir.Module, sourceType ir.Type, indices []ir.Value) (offset int64, ok bool) {
	t := sourceType
	for i, index := range indices {
		if m.ConstKind(index) != ir.ConstInt {
			return 0, false
		}
		c := m.Const(index)
		n := SignExtend(c.Bits, min(m.Type(c.Type).Bits, 64))
		whole := t
		if i > 0 {
			t = m.ElementType(t, uint64(n))
		}
		switch {
		case n == 0:
		case m.IsScalable(t):
			return 0, false
		case i > 0 && m.Kind(whole) == ir.KindStruct:
			offset += int64(m.FieldOffsets(whole)[n])
		case i > 0 && m.Kind(whole) == ir.KindVector:
			offset += n * int64(m.StoreSize(t))
		default:
			offset += n * int64(m.AllocSize(t))
		}
	}
	return offset, true
}
