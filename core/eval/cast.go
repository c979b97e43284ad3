package eval

import "splinter/core/ir"

// ValidCast reports whether op can convert between two types.
func ValidCast(m *ir.Module, op ir.Op, from, to ir.Type) bool {
	if op == ir.OpBitCast {
		return validBitCast(m, from, to)
	}
	if !sameLanes(m, from, to) {
		return false
	}
	a, b := m.Type(m.Scalar(from)), m.Type(m.Scalar(to))
	between := func(x, y ir.TypeKind) bool { return a.Kind == x && b.Kind == y }
	switch op {
	case ir.OpTrunc:
		return between(ir.KindInt, ir.KindInt) && a.Bits > b.Bits
	case ir.OpZExt, ir.OpSExt:
		return between(ir.KindInt, ir.KindInt) && a.Bits < b.Bits
	case ir.OpFPTrunc:
		return between(ir.KindFloat, ir.KindFloat) && a.Bits > b.Bits
	case ir.OpFPExt:
		return between(ir.KindFloat, ir.KindFloat) && a.Bits < b.Bits
	case ir.OpFPToUI, ir.OpFPToSI:
		return between(ir.KindFloat, ir.KindInt)
	case ir.OpUIToFP, ir.OpSIToFP:
		return between(ir.KindInt, ir.KindFloat)
	case ir.OpPtrToInt, ir.OpPtrToAddr:
		return between(ir.KindPointer, ir.KindInt)
	case ir.OpIntToPtr:
		return between(ir.KindInt, ir.KindPointer)
	}
	return op == ir.OpAddrSpaceCast && between(ir.KindPointer, ir.KindPointer) && a.AddrSpace != b.AddrSpace
}

// sameLanes reports whether two types are both scalars, or vectors of one length.
func sameLanes(m *ir.Module, a, b ir.Type) bool {
	return m.WithScalar(a, ir.I1) == m.WithScalar(b, ir.I1)
}

func validBitCast(m *ir.Module, from, to ir.Type) bool {
	a, b := m.Type(from), m.Type(to)
	if a.Scalable != b.Scalable {
		return false
	}
	if m.ScalarKind(from) == ir.KindPointer || m.ScalarKind(to) == ir.KindPointer {
		return m.Scalar(from) == m.Scalar(to) && max(a.Len, 1) == max(b.Len, 1)
	}
	isBits := func(t ir.Type) bool {
		kind := m.ScalarKind(t)
		return kind == ir.KindInt || kind == ir.KindFloat || t == ir.X86AMX
	}
	if a.Kind == ir.KindTarget || b.Kind == ir.KindTarget {
		return a.Kind == b.Kind
	}
	return isBits(from) && isBits(to) && m.BitSize(from) == m.BitSize(to)
}

// Cast folds a conversion.
func Cast(m *ir.Module, op ir.Op, v ir.Value, to ir.Type) ir.Value {
	if !v.IsConst() {
		return ir.NoValue
	}
	if result := foldCast(m, op, v, to); result != ir.NoValue {
		return result
	}
	if op == ir.OpTrunc || op >= ir.OpPtrToInt {
		return m.NewConst(ir.Constant{Kind: ir.ConstExpr, Op: op, Type: to}, v)
	}
	return ir.NoValue
}

func foldCast(m *ir.Module, op ir.Op, v ir.Value, to ir.Type) ir.Value {
	from := typeOf(m, v)
	switch kind := m.ConstKind(v); {
	case from == to:
		return v
	case kind == ir.ConstPoison:
		return m.Poison(to)
	case kind == ir.ConstUndef:
		if op == ir.OpZExt || op == ir.OpSExt || op == ir.OpUIToFP || op == ir.OpSIToFP {
			return m.Zero(to) // not every value of the result is possible
		}
		return m.Undef(to)
	case m.IsZero(v) && op != ir.OpAddrSpaceCast && to != ir.X86AMX:
		return m.Zero(to)
	case kind == ir.ConstExpr:
		return castOfCast(m, op, v, to)
	case (kind == ir.ConstSplat || kind == ir.ConstAggregate) && sameLanes(m, from, to):
		return mapLanes(m, to, v, func(x ir.Value) ir.Value { return Cast(m, op, x, m.Scalar(to)) })
	case op == ir.OpBitCast:
		return bitCast(m, v, to)
	case kind == ir.ConstInt:
		return castInt(m, op, v, to)
	case kind == ir.ConstFloat && fitsDouble(from):
		if op == ir.OpFPToUI || op == ir.OpFPToSI {
			return floatToInt(m, floatOf(m, v), to, op == ir.OpFPToSI)
		}
		if fitsDouble(to) {
			return fromFloat(m, to, floatOf(m, v))
		}
	}
	return ir.NoValue
}

// castOfCast joins two conversions where the sizes of pointers do not matter.
func castOfCast(m *ir.Module, second ir.Op, v ir.Value, to ir.Type) ir.Value {
	first := m.Const(v).Op
	if first == second && (first == ir.OpTrunc || first == ir.OpBitCast || first == ir.OpAddrSpaceCast) ||
		first == ir.OpPtrToInt && second == ir.OpTrunc {
		return Cast(m, first, m.ConstOperands(v)[0], to)
	}
	return ir.NoValue
}

func castInt(m *ir.Module, op ir.Op, v ir.Value, to ir.Type) ir.Value {
	switch op {
	case ir.OpTrunc, ir.OpZExt:
		if n, ok := m.UintOf(v); ok {
			return m.Int(to, n)
		}
		return m.FromBits(to, m.BitsOf(v))
	case ir.OpSExt:
		if n, ok := m.IntOf(v); ok {
			return m.SignedInt(to, n)
		}
		return m.FromBits(to, m.SignedBitsOf(v))
	case ir.OpUIToFP, ir.OpSIToFP:
		return intToFloat(m, intValue(m, v, op == ir.OpSIToFP), to)
	}
	return ir.NoValue
}

// bitCast folds what does not depend on byte order. A number that becomes a vector is first made a vector of one.
func bitCast(m *ir.Module, v ir.Value, to ir.Type) ir.Value {
	from, kind := typeOf(m, v), m.ConstKind(v)
	switch {
	case to == ir.X86AMX:
		return ir.NoValue
	case IsAllOnes(m, v):
		return AllOnes(m, to)
	case kind != ir.ConstInt && kind != ir.ConstFloat:
		return ir.NoValue
	case m.Kind(to) == ir.KindVector:
		return Cast(m, ir.OpBitCast, m.Splat(m.VectorType(1, from, false), v), to)
	case from == ir.PPCFP128 || to == ir.PPCFP128:
		return ir.NoValue
	}
	return m.FromBits(to, m.BitsOf(v))
}
