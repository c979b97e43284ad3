package facts

import (
	"math/bits"

	"splinter/core/eval"
	"splinter/core/ir"
)

// maxEntries is the width of the widest phi whose entries are looked into.
const maxEntries = 32

// Bits is what is known of an integer or pointer, or of every lane of a vector, unless it is poison.
type Bits struct {
	Ones, Unknown uint64 // the other bits are zero
	// Mask has a one for each bit of the type. It is 0 for a type of more than 64 bits, of which nothing is known.
	Mask uint64
}

// MaskOf returns Bits.Mask for a type.
func MaskOf(m *ir.Module, t ir.Type) uint64 {
	if t = m.Scalar(t); (m.Kind(t) == ir.KindInt || m.Kind(t) == ir.KindPointer) && m.BitSize(t) <= 64 {
		return 1<<m.BitSize(t) - 1
	}
	return 0
}

// Max returns the greatest value, read as unsigned. The least is Ones.
func (b Bits) Max() uint64 { return b.Ones | b.Unknown }

// Sign returns the sign bit alone.
func (b Bits) Sign() uint64 { return b.Mask ^ b.Mask>>1 }

// IsNegative reports whether the sign bit is known to be set.
func (b Bits) IsNegative() bool { return b.Ones&b.Sign() != 0 }

// IsNonNegative reports whether the sign bit is known to be clear.
func (b Bits) IsNonNegative() bool { return b.Mask != 0 && b.Max()&b.Sign() == 0 }

func (b Bits) with(ones, unknown uint64) Bits {
	return Bits{ones &^ unknown & b.Mask, unknown & b.Mask, b.Mask}
}

func (b Bits) either(c Bits) Bits { return b.with(b.Ones, b.Unknown|c.Unknown|(b.Ones^c.Ones)) }

func (b Bits) between(low, high uint64) Bits { return b.with(low, 1<<bits.Len64(low^high)-1) }

func (b Bits) withSign(negative bool) Bits {
	if b.Ones, b.Unknown = b.Ones&^b.Sign(), b.Unknown&^b.Sign(); negative {
		b.Ones |= b.Sign()
	}
	return b
}

func (b Bits) signExtended() Bits {
	width := uint32(bits.Len64(b.Mask))
	return Bits{uint64(eval.SignExtend(b.Ones, width)), uint64(eval.SignExtend(b.Unknown, width)), b.Mask}
}

// plus knows a bit of the sum where the least and the greatest sum carry alike.
func (b Bits) plus(c Bits, carry uint64) Bits {
	least := b.Ones + c.Ones + carry
	return b.with(least, (least^(least+b.Unknown+c.Unknown))|b.Unknown|c.Unknown)
}

// KnownBits returns the bits that a value is sure to have.
func KnownBits(f *ir.Function, v ir.Value) Bits { return knownBits(f, v, 0) }

func knownBits(f *ir.Function, v ir.Value, depth int) Bits {
	m, t := f.Module, f.TypeOf(v)
	mask := MaskOf(m, t)
	b := Bits{0, mask, mask}
	switch kind := m.ConstKind(v); {
	case mask == 0:
		return b
	case kind == ir.ConstInt || kind == ir.ConstZero:
		return b.with(m.Const(v).Bits, 0)
	case kind == ir.ConstSplat || kind == ir.ConstAggregate:
		return bitsOfAny(f, v, m.ConstOperands(v), 1, depth)
	}
	if r, ok := statedInterval(f, v); ok {
		return b.between(r.Bounds(0))
	}
	if o := operationOf(f, v); depth < maxDepth && o.op != ir.OpNone {
		b = computedBits(f, v, &o, b, depth+1)
	}
	if m.Kind(t) == ir.KindPointer {
		_, align := extent(f, v)
		b = b.with(b.Ones&-align.Bytes(), b.Unknown&-align.Bytes())
	}
	return b
}

// bitsOfAny returns what every step-th value has in common, leaving out v itself and poison.
func bitsOfAny(f *ir.Function, v ir.Value, values []ir.Value, step, depth int) Bits {
	mask := MaskOf(f.Module, f.TypeOf(v))
	common, first := Bits{0, mask, mask}, true
	for i := 0; i < len(values) && len(values) <= maxEntries*step && (first || common.Unknown != mask); i += step {
		if values[i] == v || f.Module.ConstKind(values[i]) == ir.ConstPoison {
			continue
		}
		b := knownBits(f, values[i], depth)
		if first {
			common, first = b, false
		}
		common = common.either(b)
	}
	return common
}

func computedBits(f *ir.Function, v ir.Value, o *operation, b Bits, depth int) Bits {
	switch o.op {
	case ir.OpTrunc, ir.OpZExt, ir.OpSExt, ir.OpPtrToInt, ir.OpIntToPtr:
		from := knownBits(f, o.operands[0], depth)
		if from.Mask == 0 {
			return b
		}
		if o.op == ir.OpSExt {
			from = from.signExtended()
		}
		return b.with(from.Ones, from.Unknown)
	case ir.OpSelect:
		return bitsOfAny(f, v, o.operands[1:], 1, depth)
	case ir.OpPhi:
		if step, start := Recurrence(f, v); step != ir.NoValue {
			return counterBits(f, step, knownBits(f, start, depth), depth)
		}
		if depth < maxDepth {
			return bitsOfAny(f, v, o.operands, 2, maxDepth-1)
		}
	case ir.OpGEP:
		if offset, ok := eval.GEPOffset(f.Module, o.elemType, o.operands[1:]); ok && MaskOf(f.Module, f.Module.IndexType(f.TypeOf(v))) == b.Mask {
			return knownBits(f, o.operands[0], depth).plus(b.with(uint64(offset), 0), 0)
		}
	case ir.OpCall:
		return b.between(intervalOf(f, v, depth).Bounds(0))
	}
	if o.op.IsBinary() {
		return binaryBits(o, knownBits(f, o.operands[0], depth), knownBits(f, o.operands[1], depth))
	}
	return b
}

// Recurrence matches a phi of two entries: a start, and a step that adds to the phi. It returns NoValue otherwise.
func Recurrence(f *ir.Function, phi ir.Value) (step, start ir.Value) {
	for i, entries := 0, f.Operands(phi); len(entries) == 4 && i < 4; i += 2 {
		if f.Op(entries[i]) == ir.OpAdd && f.Operand(entries[i], 0) == phi {
			return entries[i], entries[2-i]
		}
	}
	return ir.NoValue, ir.NoValue
}

func counterBits(f *ir.Function, step ir.Value, start Bits, depth int) Bits {
	stride := knownBits(f, f.Operand(step, 1), depth)
	b := start.with(0, start.Mask<<bits.TrailingZeros64(start.Max()|stride.Max()))
	return b.signOfSum(f.Instr(step).Flags, start, stride)
}

func (b Bits) signOfSum(flags ir.Flags, x, y Bits) Bits {
	if flags&ir.FlagNSW != 0 && (x.IsNegative() && y.IsNegative() || x.IsNonNegative() && y.IsNonNegative()) {
		return b.withSign(x.IsNegative())
	}
	return b
}

func binaryBits(o *operation, x, y Bits) Bits {
	natural := x.IsNonNegative() && y.IsNonNegative()
	switch op := o.op; {
	case op == ir.OpAnd:
		return x.with(x.Ones&y.Ones, x.Max()&y.Max()&^(x.Ones&y.Ones))
	case op == ir.OpOr:
		return x.with(x.Ones|y.Ones, (x.Unknown|y.Unknown)&^(x.Ones|y.Ones))
	case op == ir.OpXor:
		return x.with(x.Ones^y.Ones, x.Unknown|y.Unknown)
	case op == ir.OpAdd:
		return x.plus(y, 0).signOfSum(o.flags, x, y)
	case op == ir.OpSub:
		y = y.with(^y.Ones, y.Unknown)
		return x.plus(y, 1).signOfSum(o.flags, x, y)
	case op == ir.OpMul:
		b := x.with(0, x.Mask)
		if high, low := bits.Mul64(x.Max(), y.Max()); high == 0 && low <= x.Mask {
			b = x.between(0, low)
		}
		b = b.with(0, b.Unknown&(x.Mask<<(bits.TrailingZeros64(x.Max())+bits.TrailingZeros64(y.Max()))))
		if o.flags&ir.FlagNSW != 0 && (natural || o.operands[0] == o.operands[1]) {
			b = b.withSign(false)
		}
		return b
	case op == ir.OpUDiv || op == ir.OpSDiv && natural:
		return x.between(0, x.Max()/max(y.Ones, 1))
	case op == ir.OpURem || op == ir.OpSRem && natural:
		return x.between(0, min(x.Max(), y.Max()-1))
	case op == ir.OpSRem && x.IsNonNegative():
		return x.between(0, x.Max())
	case op >= ir.OpShl && op <= ir.OpAShr:
		return shiftedBits(o, x, y)
	}
	return x.with(0, x.Mask)
}

// shiftedBits tries every amount that is possible.
func shiftedBits(o *operation, x, by Bits) Bits {
	result, first := x.with(0, x.Mask), true
	for n := by.Ones; n <= by.Max() && n < uint64(bits.Len64(x.Mask)); n++ {
		if n&^by.Unknown != by.Ones {
			continue
		}
		b := x.with(x.Ones<<n, x.Unknown<<n)
		if wide := x.signExtended(); o.op == ir.OpAShr {
			b = x.with(uint64(int64(wide.Ones)>>n), uint64(int64(wide.Unknown)>>n))
		} else if o.op == ir.OpLShr {
			b = x.with(x.Ones>>n, x.Unknown>>n)
		}
		if first {
			result, first = b, false
		}
		result = result.either(b)
	}
	return result.signOfSum(o.flags, x, x)
}

// IsWellDefined reports whether no part of v can be undef or poison.
func IsWellDefined(f *ir.Function, v ir.Value) bool { return isWellDefined(f, v, 0) }

func isWellDefined(f *ir.Function, v ir.Value, depth int) bool {
	m, o := f.Module, operationOf(f, v)
	switch kind := m.ConstKind(v); {
	case kind == ir.ConstSplat || kind == ir.ConstAggregate:
		o.operands = m.ConstOperands(v)
	case kind != ir.NotConst && kind != ir.ConstExpr:
		return kind != ir.ConstUndef && isPlainConstant(m, v)
	case o.op == ir.OpFreeze || o.op == ir.OpAlloca || isStatedDefined(f, v):
		return true
	case o.op == ir.OpPhi || canMakePoison(f, v, o):
		return false
	}
	for _, operand := range o.operands {
		if depth == maxDepth || len(o.operands) > maxEntries || !isWellDefined(f, operand, depth+1) {
			return false
		}
	}
	return true
}

// ExcludedClasses returns the classes of floats, as bits of nofpclass, that v is stated not to be in.
func ExcludedClasses(f *ir.Function, v ir.Value) uint64 {
	classes, _ := promise(f, v, ir.AttrNoFPClass, 0)
	return classes
}
