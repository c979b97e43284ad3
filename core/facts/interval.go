package facts

import (
	"math/bits"

	"splinter/core/eval"
	"splinter/core/ir"
)

// Interval is the integers from Low to Low+Span, which may wrap around. Mask is as in Bits.
type Interval struct{ Low, Span, Mask uint64 }

// To returns the interval from low up to and including high, in r's type.
func (r Interval) To(low, high uint64) Interval {
	return Interval{low & r.Mask, (high - low) & r.Mask, r.Mask}
}

// Sign returns the sign bit alone.
func (r Interval) Sign() uint64 { return r.Mask ^ r.Mask>>1 }

// Has reports whether n is in the interval.
func (r Interval) Has(n uint64) bool { return (n-r.Low)&r.Mask <= r.Span }

// Bounds returns the least and greatest distance of a member from origin: 0 for the unsigned order, Sign for the signed.
func (r Interval) Bounds(origin uint64) (least, greatest uint64) {
	if least = (r.Low - origin) & r.Mask; r.Span > r.Mask-least {
		return 0, r.Mask
	}
	return least, least + r.Span
}

// hull returns a short interval that holds two others.
func (r Interval) hull(other Interval) Interval {
	best := r.To(0, r.Mask)
	for _, origin := range [...]uint64{r.Low, other.Low} {
		_, a := r.Bounds(origin)
		_, b := other.Bounds(origin)
		if max(a, b) < best.Span {
			best = r.To(origin, origin+max(a, b))
		}
	}
	return best
}

// Number returns the value of an integer constant of at most 64 bits, or of a vector that repeats one.
func Number(m *ir.Module, v ir.Value) (n uint64, ok bool) {
	if v = eval.LooseSplatValue(m, v); m.ConstKind(v) != ir.ConstInt {
		return 0, false
	}
	return m.Const(v).Bits, m.Type(m.Const(v).Type).Bits <= 64
}

// statedInterval reads a range attribute or !range.
func statedInterval(f *ir.Function, v ir.Value) (r Interval, ok bool) {
	m, op := f.Module, f.Op(v)
	if op != ir.OpArgument && op != ir.OpLoad && !op.IsCall() {
		return r, false
	}
	r.Mask = MaskOf(m, f.TypeOf(v))
	halfOpen := func(low, end ir.Value) Interval { return r.To(m.Const(low).Bits, m.Const(end).Bits-1) }
	if pair, stated := promise(f, v, ir.AttrRange, 0); stated {
		return halfOpen(ir.Value(pair>>32), ir.Value(pair)), true
	}
	for pairs := m.NodeOperands(m.Attached(f.Instr(v).Attach, ir.MDRange)); len(pairs) >= 2; pairs = pairs[2:] {
		part := halfOpen(pairs[0].Const(), pairs[1].Const())
		if ok {
			part = part.hull(r)
		}
		r, ok = part, true
	}
	return r, ok
}

// IntervalOf returns an interval that holds an integer, or every lane of a vector, unless it is
// poison. It goes by how the value is made from constants, not by what its other operands are.
func IntervalOf(f *ir.Function, v ir.Value) Interval { return intervalOf(f, v, 0) }

func intervalOf(f *ir.Function, v ir.Value, depth int) Interval {
	m := f.Module
	mask := MaskOf(m, f.TypeOf(v))
	r := Interval{0, mask, mask}
	if n, ok := Number(m, v); ok || m.IsZero(v) {
		return r.To(n, n)
	}
	if mask == 0 || depth >= maxDepth {
		return r
	}
	switch op := f.Op(v); {
	case op.IsBinary():
		r = binaryInterval(f, v, r)
	case op == ir.OpSelect:
		r = intervalOf(f, f.Operand(v, 1), depth+1).hull(intervalOf(f, f.Operand(v, 2), depth+1))
	case op == ir.OpCall:
		r = intrinsicInterval(f, v, r)
	}
	if stated, ok := statedInterval(f, v); ok && stated.Span < r.Span {
		return stated
	}
	return r
}

func binaryInterval(f *ir.Function, v ir.Value, r Interval) Interval {
	in, sign, width := f.Instr(v), r.Sign(), uint64(bits.Len64(r.Mask))
	c, ok := Number(f.Module, f.Operand(v, 1))
	if !ok {
		if c, ok = Number(f.Module, f.Operand(v, 0)); ok {
			return intervalFromLeft(in, c, r)
		}
		return r
	}
	magnitude, nsw := min(c, -c&r.Mask), in.Flags&ir.FlagNSW != 0
	switch op := in.Op; {
	case op == ir.OpOr, op == ir.OpAdd && in.Flags&ir.FlagNUW != 0:
		return r.To(c, r.Mask)
	case op == ir.OpAdd && nsw && c < sign:
		return r.To(sign+c, sign-1)
	case op == ir.OpAdd && nsw:
		return r.To(sign, sign-1+c)
	case op == ir.OpAnd:
		return r.To(0, c)
	case c == 0:
	case op == ir.OpShl && c < width:
		return r.To(0, r.Mask<<c)
	case op == ir.OpLShr && c < width:
		return r.To(0, r.Mask>>c)
	case op == ir.OpAShr && c < width:
		return r.To(-(sign >> c), (sign-1)>>c)
	case op == ir.OpUDiv:
		return r.To(0, r.Mask/c)
	case op == ir.OpURem:
		return r.To(0, c-1)
	case op == ir.OpSRem:
		return r.To(1-magnitude, magnitude-1)
	case op == ir.OpSDiv && c < sign:
		return r.To(-(sign / c), (sign-1)/c)
	case op == ir.OpSDiv:
		return r.To(-((sign - 1) / magnitude), min(sign/magnitude, sign-1))
	}
	return r
}

// intervalFromLeft serves an operation whose left operand is the number c.
func intervalFromLeft(in *ir.Instr, c uint64, r Interval) Interval {
	sign := r.Sign()
	magnitude := min(c, -c&r.Mask)
	switch op, nuw := in.Op, in.Flags&ir.FlagNUW != 0; {
	case op == ir.OpLShr, op == ir.OpUDiv, op == ir.OpURem, op == ir.OpSub && nuw, c < sign && (op == ir.OpAShr || op == ir.OpSRem):
		return r.To(0, c)
	case op == ir.OpAShr:
		return r.To(c, r.Mask)
	case op == ir.OpSRem:
		return r.To(c, 0)
	case op == ir.OpSDiv && c != sign:
		return r.To(-magnitude, magnitude)
	case op == ir.OpShl && nuw:
		return r.To(c, c<<(bits.Len64(r.Mask)-bits.Len64(c)))
	case op == ir.OpShl:
		return r.To(c&1, r.Mask&^(r.Mask>>bits.OnesCount64(c)))
	}
	return r
}

func intrinsicInterval(f *ir.Function, call ir.Value, r Interval) Interval {
	name, sign, width := IntrinsicName(f, call), r.Sign(), uint64(bits.Len64(r.Mask))
	if name == "ctpop" {
		return r.To(0, width)
	}
	if name == "" || len(f.Operands(call)) < 3 {
		return r
	}
	c, ok := Number(f.Module, f.Operand(call, 1))
	if !ok && IsCommutativeIntrinsic(name) {
		c, ok = Number(f.Module, f.Operand(call, 0))
	}
	if !ok {
		return r
	}
	switch name {
	case "ctlz", "cttz":
		return r.To(0, width-c)
	case "abs":
		return r.To(0, sign-c)
	case "umin":
		return r.To(0, c)
	case "umax", "uadd.sat":
		return r.To(c, r.Mask)
	case "usub.sat":
		return r.To(0, r.Mask-c)
	case "smin":
		return r.To(sign, c)
	case "smax":
		return r.To(c, sign-1)
	}
	return r
}

// IsCommutativeIntrinsic reports whether the first two arguments of an intrinsic may change places.
func IsCommutativeIntrinsic(name string) bool {
	switch name {
	case "smax", "smin", "umax", "umin", "maxnum", "minnum", "maximum", "minimum", "maximumnum", "minimumnum",
		"sadd.sat", "uadd.sat", "sadd.with.overflow", "uadd.with.overflow", "smul.with.overflow", "umul.with.overflow",
		"smul.fix", "umul.fix", "smul.fix.sat", "umul.fix.sat", "fma", "fmuladd":
		return true
	}
	return false
}
