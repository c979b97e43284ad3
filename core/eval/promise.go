package eval

import (
	"math/big"
	"math/bits"

	"splinter/core/ir"
)

// WordKeeps reports whether a result of WordBinary keeps the promises of nuw, nsw, exact and disjoint.
func WordKeeps(op ir.Op, flags ir.Flags, width uint32, a, b, result uint64) bool {
	var unsigned, signed bool // whether it wrapped
	switch op {
	case ir.OpAdd:
		unsigned, signed = result < a, (a^result)&(b^result)>>(width-1) != 0
	case ir.OpSub:
		unsigned, signed = a < b, (a^b)&(a^result)>>(width-1) != 0
	case ir.OpMul:
		high, low := bits.Mul64(a, b)
		unsigned = high != 0 || low != result
		x, y, z := SignExtend(a, width), SignExtend(b, width), SignExtend(result, width)
		high, low = bits.Mul64(uint64(x), uint64(y))
		signed = int64(low) != z || int64(high)-x>>63&y-y>>63&x != z>>63
	case ir.OpShl:
		unsigned, signed = result>>b != a, SignExtend(result, width)>>b != SignExtend(a, width)
	case ir.OpUDiv, ir.OpSDiv:
		return (result*b-a)<<(64-width) == 0 || flags&ir.FlagExact == 0
	case ir.OpLShr, ir.OpAShr:
		return a&(1<<b-1) == 0 || flags&ir.FlagExact == 0
	case ir.OpOr:
		return a&b == 0 || flags&ir.FlagDisjoint == 0
	}
	return (!unsigned || flags&ir.FlagNUW == 0) && (!signed || flags&ir.FlagNSW == 0)
}

// WideKeeps is WordKeeps for any width, for operands on which WideBinary is defined.
func WideKeeps(op ir.Op, flags ir.Flags, width uint32, x, y *big.Int) bool {
	wraps := func(signed bool) bool {
		exact := WideBinary(op, width, Wrap(x, width, signed), Wrap(y, width, signed && op != ir.OpShl))
		return Wrap(exact, width, signed).Cmp(exact) != 0
	}
	switch {
	case flags&ir.FlagDisjoint != 0:
		return new(big.Int).And(x, y).Sign() == 0
	case flags&ir.FlagExact == 0:
		return (flags&ir.FlagNUW == 0 || !wraps(false)) && (flags&ir.FlagNSW == 0 || !wraps(true))
	case divides(op):
		return WideBinary(op-ir.OpUDiv+ir.OpURem, width, new(big.Int).Set(x), y).Sign() == 0
	}
	return x.Sign() == 0 || uint64(x.TrailingZeroBits()) >= y.Uint64()
}
