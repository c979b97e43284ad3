package isel

import (
	"splinter/core/ir"
	"splinter/targets/hexagon/mir"
)

// A float is a word and a double is a pair.

// firstWithDoubleAdd is the version of the architecture that brought dfadd and dfsub.
const firstWithDoubleAdd = 66

var floatOperations = [...]struct {
	float, double             mir.Op
	floatHelper, doubleHelper string
}{
	ir.OpFAdd: {mir.AddFloat, mir.AddDouble, "", "__hexagon_adddf3"},
	ir.OpFSub: {mir.SubFloat, mir.SubDouble, "", "__hexagon_subdf3"},
	ir.OpFMul: {mir.MulFloat, 0, "", "__hexagon_muldf3"},
	ir.OpFDiv: {0, 0, "__hexagon_divsf3", "__hexagon_divdf3"},
	ir.OpFRem: {0, 0, "fmodf", "fmod"},
}

func (s *selector) floatBinary(op ir.Op, x, y reg) reg {
	switch row := &floatOperations[op]; {
	case !s.isPair(x) && row.float != 0:
		return s.rr(row.float, x, y)
	case !s.isPair(x):
		return s.callHelper(row.floatHelper, mir.Word, x, y)
	case row.double != 0 && s.Version >= firstWithDoubleAdd:
		return s.rr(row.double, x, y)
	default:
		return s.callHelper(row.doubleHelper, mir.Pair, x, y)
	}
}

// floatCast converts from or to floating point. The table lists conversions by signedness, source and result.
func (b *builder) floatCast(op ir.Op, x reg, from, to int) reg {
	variant := func(unsigned bool) mir.Op { return mir.Op(4*index(unsigned) + 2*index(from > 32) + index(to > 32)) }
	switch op {
	case ir.OpFPExt:
		return b.r(mir.FloatToDouble, x)
	case ir.OpFPTrunc:
		return b.r(mir.DoubleToFloat, x)
	case ir.OpSIToFP, ir.OpUIToFP:
		return b.r(mir.WordToFloat+variant(op == ir.OpUIToFP), b.extend(x, from, op == ir.OpSIToFP))
	}
	return b.convert(b.r(mir.FloatToWord+variant(op == ir.OpFPToUI), x), classOf(to), false)
}

// mapSignWord sets, clears or toggles the sign of a float or a double.
func (b *builder) mapSignWord(x reg, op mir.Op) reg {
	if b.isPair(x) {
		return b.combine(b.ri(op, b.high(x), 31), b.low(x))
	}
	return b.ri(op, x, 31)
}

func (b *builder) copySign(x, sign reg) reg {
	return b.or(b.mapSignWord(x, mir.ClearBit), b.and(sign, b.like(x, -1<<(b.width(x)-1))))
}

// multiplyAdd selects llvm.fmuladd, which may round once or twice.
func (s *selector) multiplyAdd(x, y, addend reg) reg {
	if s.isPair(x) {
		return s.floatBinary(ir.OpFAdd, s.floatBinary(ir.OpFMul, x, y), addend)
	}
	return s.rrr(mir.AccMulFloat, addend, x, y)
}
