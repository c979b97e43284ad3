package facts

import (
	"math/bits"

	"splinter/core/ir"
)

// Full returns all the integers of r's type.
func (r Interval) Full() Interval { return Interval{0, r.Mask, r.Mask} }

// IsFull reports whether the interval rules nothing out.
func (r Interval) IsFull() bool { return r.Span == r.Mask }

// Union returns a short interval that holds two others.
func (r Interval) Union(other Interval) Interval { return r.hull(other) }

// Covers reports whether every member of other is in r.
func (r Interval) Covers(other Interval) bool {
	_, greatest := other.Bounds(r.Low)
	return greatest <= r.Span
}

// IsNonNegative reports whether no member has the sign bit.
func (r Interval) IsNonNegative() bool { return r.To(0, r.Mask>>1).Covers(r) }

// Meet returns an interval that holds all that two others share.
func (r Interval) Meet(other Interval) Interval {
	if other.Span < r.Span {
		r, other = other, r
	}
	switch starts, ends := other.Has(r.Low), other.Has(r.Low+r.Span); {
	case starts && !ends:
		return r.To(r.Low, other.Low+other.Span)
	case ends && !starts:
		return r.To(other.Low, r.Low+r.Span)
	}
	return r
}

func (r Interval) width() uint64 { return uint64(bits.Len64(r.Mask)) }

// signed returns the least and greatest member in the signed order.
func (r Interval) signed() (least, greatest int64) {
	low, high := r.Bounds(r.Sign())
	return int64(low - r.Sign()), int64(high - r.Sign())
}

// Cast returns an interval for a trunc, zext or sext to the type with a mask.
func (r Interval) Cast(op ir.Op, flags ir.Flags, mask uint64) Interval {
	to := Interval{0, mask, mask}
	if op == ir.OpSExt {
		least, greatest := r.signed()
		return to.To(uint64(least), uint64(greatest))
	}
	if op == ir.OpZExt {
		return to.To(r.Bounds(0))
	}
	if flags&ir.FlagNUW != 0 {
		r = r.Meet(r.To(0, mask))
	}
	if r.Span >= mask {
		return to
	}
	return to.To(r.Low, r.Low+r.Span)
}

// unsignedStep computes an add, sub or mul, or the nearest number of r's type and false if the result is none.
func (r Interval) unsignedStep(op ir.Op, a, b uint64) (n uint64, fits bool) {
	var carry uint64
	switch op {
	case ir.OpSub:
		return a - min(a, b), a >= b
	case ir.OpAdd:
		n, carry = bits.Add64(a, b, 0)
	default:
		carry, n = bits.Mul64(a, b)
	}
	if carry != 0 || n > r.Mask {
		return r.Mask, false
	}
	return n, true
}

// signedStep is unsignedStep for the signed reading.
func (r Interval) signedStep(op ir.Op, a, b int64) (n int64, fits bool) {
	var high, low uint64
	switch op {
	case ir.OpSub:
		low, high = bits.Sub64(uint64(a), uint64(b), 0)
		high = uint64(a>>63-b>>63) - high
	case ir.OpAdd:
		low, high = bits.Add64(uint64(a), uint64(b), 0)
		high += uint64(a>>63 + b>>63)
	default:
		high, low = bits.Mul64(uint64(a), uint64(b))
		high -= uint64(a>>63&b + b>>63&a)
	}
	limit := int64(r.Mask >> 1)
	if n = int64(low); int64(high) == n>>63 && n >= ^limit && n <= limit {
		return n, true
	}
	return limit ^ int64(high)>>63, false
}

// unwrapped returns the results of an add, sub, mul or shl that do not wrap in the unsigned and in
// the signed reading, and the flags nuw and nsw if none does.
func (r Interval) unwrapped(op ir.Op, other Interval) (unsigned, signed Interval, holds ir.Flags) {
	holds = ir.FlagNUW | ir.FlagNSW
	c, d := other.Bounds(0)
	if op == ir.OpShl {
		c, d = other.Meet(r.To(0, r.width()-1)).Bounds(0) // greater shifts give poison
		c, d = 1<<min(c, r.width()-1), 1<<min(d, r.width()-1)
		op, other = ir.OpMul, r.To(c, d)
		if d == r.Sign() { // as a signed factor, that would be negative
			other, holds = r.To(min(c, d-1), d-1), ir.FlagNUW
		}
	}
	if op == ir.OpSub {
		c, d = d, c
	}
	a, b := r.Bounds(0)
	low, lowFits := r.unsignedStep(op, a, c)
	high, highFits := r.unsignedStep(op, b, d)
	if !lowFits || !highFits {
		holds &^= ir.FlagNUW
	}
	w, x := r.signed()
	y, z := other.signed()
	least, greatest := int64(r.Mask>>1), ^int64(r.Mask>>1)
	if holds&ir.FlagNSW == 0 && w < 0 {
		least = greatest
	}
	for _, corner := range [...][2]int64{{w, y}, {w, z}, {x, y}, {x, z}} {
		n, fits := r.signedStep(op, corner[0], corner[1])
		if least, greatest = min(least, n), max(greatest, n); !fits {
			holds &^= ir.FlagNSW
		}
	}
	return r.To(low, high), r.To(uint64(least), uint64(greatest)), holds
}

// NoWrap returns those of the flags nuw and nsw that an add, sub, mul or shl of members is sure to honour.
func (r Interval) NoWrap(op ir.Op, other Interval) ir.Flags {
	_, _, holds := r.unwrapped(op, other)
	return holds
}

// Binary returns an interval that holds each result, other than poison, of an integer operation on members.
func (r Interval) Binary(op ir.Op, flags ir.Flags, other Interval) Interval {
	a, b := r.Bounds(0)
	c, d := other.Bounds(0)
	if op >= ir.OpUDiv && op <= ir.OpSRem && d == 0 || op == ir.OpShl && c >= r.width() {
		return r.Full()
	}
	switch op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl:
		return r.arithmetic(op, flags, other)
	case ir.OpUDiv:
		return r.To(a/max(d, 1), b/max(c, 1))
	case ir.OpURem:
		if b < c {
			return r
		}
		return r.To(0, min(b, d-1))
	case ir.OpLShr:
		return r.To(a>>d, b>>c)
	case ir.OpAShr:
		least, greatest := r.signed()
		return r.To(uint64(min(least>>c, least>>d)), uint64(max(greatest>>c, greatest>>d)))
	case ir.OpSDiv, ir.OpSRem:
		return r.signedDivision(op, other)
	}
	return r.bitwise(op, other)
}

func (r Interval) arithmetic(op ir.Op, flags ir.Flags, other Interval) Interval {
	result := r.Full()
	if fits := r.Span < r.Mask-other.Span; op == ir.OpAdd && fits {
		result = r.To(r.Low+other.Low, r.Low+r.Span+other.Low+other.Span)
	} else if op == ir.OpSub && fits {
		result = r.To(r.Low-other.Low-other.Span, r.Low+r.Span-other.Low)
	} else if op == ir.OpShl && other.Span == 0 {
		result = r.To(0, r.Mask<<other.Low)
	}
	unsigned, signed, holds := r.unwrapped(op, other)
	if op == ir.OpShl && !r.To(0, r.width()-1).Covers(other) {
		holds = 0 // LLVM draws nothing from it then
	}
	if (flags|holds)&ir.FlagNSW != 0 {
		result = result.Meet(signed)
	}
	if (flags|holds)&ir.FlagNUW != 0 {
		result = result.Meet(unsigned)
	}
	return result
}

func (r Interval) signedDivision(op ir.Op, divisor Interval) Interval {
	a, b := r.signed()
	c, d := divisor.signed()
	switch {
	case op == ir.OpSRem:
		limit := int64(max(uint64(max(d, 1)), -uint64(min(c, 0))) - 1)
		if c > 0 && a > -c && b < c {
			return r
		}
		return r.To(uint64(max(min(a, 0), -limit)), uint64(min(max(b, 0), limit)))
	case c >= 0:
		c, d = max(c, 1), max(d, 1)
	case a == ^int64(r.Mask>>1) && d >= -1:
		return r.Full()
	case d > 0:
		c, d = -1, 1
	default:
		d = min(d, -1)
	}
	return r.To(uint64(min(a/c, a/d, b/c, b/d)), uint64(max(a/c, a/d, b/c, b/d)))
}

// knownBits returns the least and the greatest number that have the leading bits which all members share.
func (r Interval) knownBits() (ones, possible uint64) {
	least, greatest := r.Bounds(0)
	free := uint64(1)<<bits.Len64(least^greatest) - 1
	return least &^ free, least | free
}

func (r Interval) bitwise(op ir.Op, other Interval) Interval {
	a, b := r.Bounds(0)
	c, d := other.Bounds(0)
	ones, possible := r.knownBits()
	otherOnes, otherPossible := other.knownBits()
	switch {
	case op == ir.OpAnd:
		return r.To(ones&otherOnes, min(possible&otherPossible, b, d))
	case op == ir.OpOr:
		return r.To(max(ones|otherOnes, a, c), possible|otherPossible)
	case c == r.Mask, possible&^otherOnes == 0:
		return other.arithmetic(ir.OpSub, 0, r)
	case a == r.Mask, otherPossible&^ones == 0:
		return r.arithmetic(ir.OpSub, 0, other)
	}
	free := (ones ^ possible) | (otherOnes ^ otherPossible)
	return r.To((ones^otherOnes)&^free, ones^otherOnes|free)
}

// Pick returns an interval for the intrinsic umin, umax, smin or smax of members.
func (r Interval) Pick(name string, other Interval) Interval {
	var origin uint64
	if name[0] == 's' {
		origin = r.Sign()
	}
	a, b := r.Bounds(origin)
	c, d := other.Bounds(origin)
	if name[1:] == "min" {
		return r.To(origin+min(a, c), origin+min(b, d))
	}
	return r.To(origin+max(a, c), origin+max(b, d))
}
