package isel

import (
	"math/bits"

	"splinter/targets/hexagon/mir"
)

// The operands of these methods are words or pairs, both of one class. Logic takes predicates too.

// constantLast orders the operands of a commutative operation, and returns the value of the second if it is known.
func (b *builder) constantLast(x, y reg) (first, second reg, value int64, ok bool) {
	if b.facts[x].known {
		x, y = y, x
	}
	value, ok = b.known(y)
	return x, y, value, ok
}

func (b *builder) add(x, y reg) reg {
	x, y, c, ok := b.constantLast(x, y)
	switch {
	case ok && c == 0:
		return x
	case b.isPair(x):
		return b.rr(mir.AddPair, x, y)
	case ok:
		return b.addImm(x, c)
	}
	return b.rr(mir.Add, x, y)
}

// addImm adds a constant to a word.
func (b *builder) addImm(x reg, c int64) reg {
	if value, ok := b.known(x); ok {
		return b.word(value + c)
	}
	switch def := *b.def(x); {
	case int32(c) == 0:
		return x
	case def.IsConstant() || def.Op == mir.AddI && def.Ref == 0 && b.isNear(x):
		def.Imm[0] += int32(c)
		return b.pure(def)
	}
	return b.ri(mir.AddI, x, c)
}

func (b *builder) sub(x, y reg) reg {
	if c, ok := b.known(y); ok {
		return b.add(x, b.like(x, -c))
	}
	switch c, ok := b.known(x); {
	case ok && !b.isPair(x):
		return b.ri(mir.SubFromI, y, c)
	case ok && c == 0:
		return b.r(mir.NegPair, y)
	}
	return b.rr(b.sized(x, mir.Sub, mir.SubPair), x, y)
}

func (b *builder) negate(x reg) reg { return b.sub(b.like(x, 0), x) }

// unsignedValue returns a constant of the class of x without its sign extension.
func (b *builder) unsignedValue(x reg, c int64) uint64 { return uint64(c) & mask(b.width(x)) }

func mask(width int) uint64 { return 1<<width - 1 }

func (b *builder) mul(x, y reg) reg {
	x, y, c, ok := b.constantLast(x, y)
	switch u := b.unsignedValue(x, c); {
	case b.facts[x].known || ok && c == 0:
		return b.like(x, b.facts[x].value*c)
	case ok && bits.OnesCount64(u) == 1:
		return b.shiftLeft(x, bits.TrailingZeros64(u))
	case b.isPair(x):
		return b.mulPair(x, y)
	case ok && c > 0:
		return b.ri(mir.MulI, x, c)
	}
	return b.rr(mir.Mul, x, y)
}

func (b *builder) mulPair(x, y reg) reg {
	xLow, yLow := b.low(x), b.low(y)
	if b.facts[x].signed <= 32 && b.facts[y].signed <= 32 {
		return b.rr(mir.MulWide, xLow, yLow)
	}
	product := b.rr(mir.MulWideU, xLow, yLow)
	cross := b.add(b.add(b.high(product), b.mul(xLow, b.high(y))), b.mul(b.high(x), yLow))
	return b.combine(cross, b.low(product))
}

// mulHighPair returns the upper half of the unsigned product of two pairs.
func (b *builder) mulHighPair(x, y reg) reg {
	carry := func(v reg) reg { return b.shiftRight(v, 32, false) }
	xLow, xHigh, yLow, yHigh := b.low(x), b.high(x), b.low(y), b.high(y)
	middle := b.add(carry(b.rr(mir.MulWideU, xLow, yLow)), b.rr(mir.MulWideU, xHigh, yLow))
	other := b.add(b.zeroExtend(middle, 32), b.rr(mir.MulWideU, xLow, yHigh))
	return b.add(b.add(carry(middle), carry(other)), b.rr(mir.MulWideU, xHigh, yHigh))
}

func (b *builder) and(x, y reg) reg {
	x, y, c, ok := b.constantLast(x, y)
	if b.class(x) == mir.Pred {
		return b.logic(mir.AndPred, mir.AndNotPred, x, y)
	}
	switch u := b.unsignedValue(x, c); {
	case !ok:
	case b.facts[x].known || c == 0:
		return b.like(x, b.facts[x].value&c)
	case u&(u+1) == 0:
		return b.zeroExtend(x, bits.Len64(u))
	case b.isPair(x):
	case !mir.AndI.Holds(0, c) && bits.OnesCount64(u) == 31:
		return b.ri(mir.ClearBit, x, int64(bits.TrailingZeros64(^u)))
	default:
		return b.ri(mir.AndI, x, c)
	}
	return b.rr(b.sized(x, mir.And, mir.AndPair), x, y)
}

func (b *builder) or(x, y reg) reg {
	x, y, c, ok := b.constantLast(x, y)
	switch u := uint32(c); {
	case ok && c == 0:
		return x
	case b.facts[x].known:
		return b.like(x, b.facts[x].value|c)
	case b.class(x) == mir.Pred:
		return b.logic(mir.OrPred, mir.OrNotPred, x, y)
	case !ok || b.isPair(x):
		return b.rr(b.sized(x, mir.Or, mir.OrPair), x, y)
	case !mir.OrI.Holds(0, c) && bits.OnesCount32(u) == 1:
		return b.ri(mir.SetBit, x, int64(bits.TrailingZeros32(u)))
	}
	return b.ri(mir.OrI, x, c)
}

func (b *builder) xor(x, y reg) reg {
	x, y, c, ok := b.constantLast(x, y)
	switch u := uint32(c); {
	case ok && c == 0:
		return x
	case ok && (c == -1 || b.class(x) == mir.Pred):
		return b.not(x)
	case b.class(x) == mir.Pred:
		return b.rr(mir.XorPred, x, y)
	case ok && !b.isPair(x) && bits.OnesCount32(u) == 1:
		return b.ri(mir.ToggleBit, x, int64(bits.TrailingZeros32(u)))
	}
	return b.rr(b.sized(x, mir.Xor, mir.XorPair), x, y)
}

func (b *builder) not(x reg) reg {
	switch def := b.def(x); {
	case b.facts[x].known:
		return b.like(x, ^b.facts[x].value)
	case def.Op == mir.NotPred:
		return def.Src[0]
	case b.class(x) == mir.Pred:
		return b.r(mir.NotPred, x)
	case b.isPair(x):
		return b.r(mir.NotPair, x)
	}
	return b.ri(mir.SubFromI, x, -1)
}

// logic combines two predicates, with the form that negates its second source where that saves a step.
func (b *builder) logic(plain, negating mir.Op, p, q reg) reg {
	if b.def(p).Op == mir.NotPred {
		p, q = q, p
	}
	switch {
	case b.def(q).Op != mir.NotPred:
		return b.rr(plain, p, q)
	case b.def(p).Op != mir.NotPred:
		return b.rr(negating, p, b.not(q))
	}
	return b.not(b.rr(mir.AndPred+mir.OrPred-plain, b.not(p), b.not(q)))
}

func (b *builder) shiftLeft(x reg, n int) reg {
	switch c, ok := b.known(x); {
	case n == 0:
		return x
	case ok || n >= b.width(x):
		return b.like(x, c<<n)
	case n >= 32:
		return b.combine(b.shiftLeft(b.low(x), n-32), b.word(0))
	}
	return b.ri(b.sized(x, mir.AslI, mir.AslPairI), x, int64(n))
}

func (b *builder) shiftRight(x reg, n int, signed bool) reg {
	switch c, ok := b.known(x); {
	case n == 0:
		return x
	case ok && signed:
		return b.like(x, c>>n)
	case signed:
		return b.ri(b.sized(x, mir.AsrI, mir.AsrPairI), x, int64(min(n, b.width(x)-1)))
	case ok || n >= b.width(x):
		return b.like(x, int64(b.unsignedValue(x, c)>>n))
	case n >= 32:
		return b.combine(b.word(0), b.shiftRight(b.high(x), n-32, false))
	}
	return b.ri(b.sized(x, mir.LsrI, mir.LsrPairI), x, int64(n))
}

// shift applies Asl, Lsr or Asr. The machine reads the low 7 bits of the word count as signed, so a
// count from the width up to 63 shifts everything out, and a negative one shifts the other way.
func (b *builder) shift(op mir.Op, x, count reg) reg {
	switch n, ok := b.known(count); {
	case !ok || n < 0 || n > 63:
		return b.rr(b.sized(x, op, op-mir.Asl+mir.AslPair), x, count)
	case op == mir.Asl:
		return b.shiftLeft(x, int(n))
	default:
		return b.shiftRight(x, int(n), op == mir.Asr)
	}
}

// zeroExtend clears all but the low n bits.
func (b *builder) zeroExtend(x reg, n int) reg {
	switch f, def := b.facts[x], b.def(x); {
	case int(f.unsigned) <= n:
		return x
	case f.known:
		return b.like(x, f.value&int64(mask(n)))
	case b.isPair(x) && n <= 32:
		return b.combine(b.word(0), b.zeroExtend(b.low(x), n))
	case b.isPair(x):
		return b.field(mir.ExtractPairU, x, n, 0)
	case (def.Op == mir.LsrI || def.Op == mir.AsrI) && int(def.Imm[0])+n <= 32 && b.isNear(x):
		return b.field(mir.ExtractU, def.Src[0], n, int(def.Imm[0]))
	case n == 16:
		return b.r(mir.Zxth, x)
	case mir.AndI.Holds(0, int64(mask(n))):
		return b.ri(mir.AndI, x, int64(mask(n)))
	}
	return b.field(mir.ExtractU, x, n, 0)
}

// signExtend copies bit n-1 into all above it.
func (b *builder) signExtend(x reg, n int) reg {
	switch f := b.facts[x]; {
	case int(f.signed) <= n:
		return x
	case f.known:
		return b.like(x, f.value<<(64-n)>>(64-n))
	case b.isPair(x):
		return b.field(mir.ExtractPair, x, n, 0)
	case n == 8:
		return b.r(mir.Sxtb, x)
	case n == 16:
		return b.r(mir.Sxth, x)
	}
	return b.field(mir.Extract, x, n, 0)
}

// extend fills the register above an n-bit value. A predicate becomes a word.
func (b *builder) extend(x reg, n int, signed bool) reg {
	switch {
	case b.class(x) == mir.Pred && signed:
		return b.mux(x, b.word(-1), b.word(0))
	case b.class(x) == mir.Pred:
		return b.mux(x, b.word(1), b.word(0))
	case signed:
		return b.signExtend(x, n)
	}
	return b.zeroExtend(x, n)
}

// resize turns an integer of one width, at most 64, into one of another.
func (b *builder) resize(x reg, from, to int, signed bool) reg {
	if to > from {
		x = b.extend(x, from, signed)
	}
	return b.convert(x, classOf(to), signed)
}

// convert moves a value to another class, dropping its upper bits or extending the whole word.
func (b *builder) convert(x reg, class mir.Class, signed bool) reg {
	switch c, ok := b.known(x); {
	case b.class(x) == class:
		return x
	case b.class(x) == mir.Pred:
		return b.convert(b.extend(x, 1, signed), class, signed)
	case class == mir.Word:
		return b.low(x)
	case class == mir.Pred:
		return b.lowestBit(b.low(x))
	case signed && ok:
		return b.constant(class, c)
	case signed && b.facts[x].unsigned == 32:
		return b.r(mir.Sxtw, x)
	}
	return b.combine(b.word(0), x)
}

func (b *builder) lowestBit(x reg) reg {
	switch f, def := b.facts[x], b.def(x); {
	case f.known:
		return b.constant(mir.Pred, f.value)
	case def.Op == mir.MuxII && def.Imm == imms{1, 0}:
		return def.Src[0]
	}
	return b.ri(mir.TestBit, x, 0)
}

// low returns the lower word of a pair, and a word itself.
func (b *builder) low(x reg) reg {
	switch def := b.def(x); {
	case !b.isPair(x):
		return x
	case b.facts[x].known:
		return b.word(b.facts[x].value)
	case def.Op == mir.Combine:
		return def.Src[1]
	case def.Op == mir.CombineIR || def.Op == mir.Sxtw:
		return def.Src[0]
	case def.Op == mir.CombineRI:
		return b.word(int64(def.Imm[0]))
	}
	return b.r(mir.Low, x)
}

func (b *builder) high(x reg) reg {
	switch def := b.def(x); {
	case b.facts[x].known:
		return b.word(b.facts[x].value >> 32)
	case b.facts[x].unsigned <= 32:
		return b.word(0)
	case def.Op == mir.Combine || def.Op == mir.CombineRI:
		return def.Src[0]
	case def.Op == mir.CombineIR:
		return b.word(int64(def.Imm[0]))
	}
	return b.r(mir.High, x)
}

func (b *builder) combine(high, low reg) reg {
	h, highKnown := b.known(high)
	l, lowKnown := b.known(low)
	switch upper, lower := b.def(high), b.def(low); {
	case highKnown && lowKnown:
		return b.constant(mir.Pair, h<<32|int64(uint32(l)))
	case highKnown:
		return b.ri(mir.CombineIR, low, h)
	case lowKnown:
		return b.ri(mir.CombineRI, high, l)
	case upper.Op == mir.High && lower.Op == mir.Low && upper.Src == lower.Src:
		return upper.Src[0]
	}
	return b.rr(mir.Combine, high, low)
}
