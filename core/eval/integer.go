package eval

import (
	"cmp"
	"math/big"

	"splinter/core/ir"
)

// SignExtend reads the low width bits of a word as a signed number.
func SignExtend(word uint64, width uint32) int64 { return int64(word<<(64-width)) >> (64 - width) }

// WordBinary computes an integer operation on zero-extended operands of at most 64 bits. It reports
// false for a division by zero, a signed division that overflows, and a shift by the width or more.
func WordBinary(op ir.Op, width uint32, a, b uint64) (result uint64, defined bool) {
	sa, sb := SignExtend(a, width), SignExtend(b, width)
	if divides(op) && b == 0 || op >= ir.OpShl && op <= ir.OpAShr && b >= uint64(width) ||
		(op == ir.OpSDiv || op == ir.OpSRem) && sb == -1 && a == 1<<(width-1) {
		return 0, false
	}
	switch op {
	case ir.OpAdd:
		result = a + b
	case ir.OpSub:
		result = a - b
	case ir.OpMul:
		result = a * b
	case ir.OpUDiv:
		result = a / b
	case ir.OpSDiv:
		result = uint64(sa / sb)
	case ir.OpURem:
		result = a % b
	case ir.OpSRem:
		result = uint64(sa % sb)
	case ir.OpShl:
		result = a << b
	case ir.OpLShr:
		result = a >> b
	case ir.OpAShr:
		result = uint64(sa >> b)
	case ir.OpAnd:
		result = a & b
	case ir.OpOr:
		result = a | b
	case ir.OpXor:
		result = a ^ b
	}
	return result << (64 - width) >> (64 - width), true
}

func intBinary(m *ir.Module, op ir.Op, a, b ir.Value) ir.Value {
	t := typeOf(m, a)
	if width := m.Type(t).Bits; width <= 64 {
		if result, defined := WordBinary(op, width, m.Const(a).Bits, m.Const(b).Bits); defined {
			return m.Int(t, result)
		}
	} else if result := WideBinary(op, width, m.BitsOf(a), m.BitsOf(b)); result != nil {
		return m.FromBits(t, result)
	}
	return m.Poison(t)
}

// Signed returns a new number: an unsigned one of a width, read as signed.
func Signed(x *big.Int, width uint32) *big.Int {
	result := new(big.Int).SetBit(new(big.Int), int(width), x.Bit(int(width)-1))
	return result.Sub(x, result)
}

// Wrap returns a new number: x cut to a width, and read as signed or not.
func Wrap(x *big.Int, width uint32, signed bool) *big.Int {
	result := new(big.Int).Lsh(big.NewInt(1), uint(width))
	if result.And(x, result.Sub(result, big.NewInt(1))); signed {
		return Signed(result, width)
	}
	return result
}

// WideBinary is WordBinary for any width. Its result is nil if undefined, and not yet cut to the width. It may overwrite x.
func WideBinary(op ir.Op, width uint32, x, y *big.Int) *big.Int {
	if divides(op) && y.Sign() == 0 || op >= ir.OpShl && op <= ir.OpAShr && (!y.IsUint64() || y.Uint64() >= uint64(width)) {
		return nil
	}
	if op == ir.OpSDiv || op == ir.OpSRem {
		x, y = Signed(x, width), Signed(y, width)
		if x.Sign() < 0 && x.TrailingZeroBits() == uint(width-1) && y.IsInt64() && y.Int64() == -1 {
			return nil
		}
	}
	switch op {
	case ir.OpAdd:
		return x.Add(x, y)
	case ir.OpSub:
		return x.Sub(x, y)
	case ir.OpMul:
		return x.Mul(x, y)
	case ir.OpUDiv, ir.OpSDiv:
		return x.Quo(x, y)
	case ir.OpURem, ir.OpSRem:
		return x.Rem(x, y)
	case ir.OpShl:
		return x.Lsh(x, uint(y.Uint64()))
	case ir.OpLShr:
		return x.Rsh(x, uint(y.Uint64()))
	case ir.OpAShr:
		return x.Rsh(Signed(x, width), uint(y.Uint64()))
	case ir.OpAnd:
		return x.And(x, y)
	case ir.OpOr:
		return x.Or(x, y)
	}
	return x.Xor(x, y)
}

// WordCompare computes an integer comparison of zero-extended operands of at most 64 bits.
func WordCompare(pred ir.Predicate, width uint32, a, b uint64) bool {
	if pred >= ir.IntSGT {
		return holds(pred, cmp.Compare(SignExtend(a, width), SignExtend(b, width)))
	}
	return holds(pred, cmp.Compare(a, b))
}

func intCompare(m *ir.Module, pred ir.Predicate, a, b ir.Value) bool {
	width := m.Type(typeOf(m, a)).Bits
	if width <= 64 {
		return WordCompare(pred, width, m.Const(a).Bits, m.Const(b).Bits)
	}
	return WideCompare(pred, width, m.BitsOf(a), m.BitsOf(b))
}

// WideCompare is WordCompare for any width.
func WideCompare(pred ir.Predicate, width uint32, x, y *big.Int) bool {
	if pred >= ir.IntSGT {
		x, y = Signed(x, width), Signed(y, width)
	}
	return holds(pred, x.Cmp(y))
}

// holds says whether an integer predicate is true of operands in the given order: -1, 0 or 1.
func holds(pred ir.Predicate, order int) bool {
	switch pred {
	case ir.IntEQ:
		return order == 0
	case ir.IntNE:
		return order != 0
	case ir.IntUGT, ir.IntSGT:
		return order > 0
	case ir.IntUGE, ir.IntSGE:
		return order >= 0
	case ir.IntULT, ir.IntSLT:
		return order < 0
	}
	return order <= 0
}
