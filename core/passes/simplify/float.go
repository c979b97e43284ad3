package simplify

import (
	"math"
	"math/bits"
	"slices"

	"splinter/core/eval"
	"splinter/core/facts"
	"splinter/core/ir"
)

// classes is a set of kinds of floats, numbered as in nofpclass. Past the NaNs they are in increasing order.
type classes uint16

const (
	nan              classes = 3
	negativeInfinity classes = 4
	negativeZero     classes = 32
	positiveZero     classes = 64
	positiveNormal   classes = 256
	positiveInfinity classes = 512

	infinite  = negativeInfinity | positiveInfinity
	subnormal = negativeZero>>1 | positiveZero<<1
	positive  = 2*positiveInfinity - positiveZero
	anyClass  = 2*positiveInfinity - 1
)

func (c classes) negated() classes { return c&nan | classes(bits.Reverse16(uint16(c&^nan))>>4) }

func (s *simplifier) constantClasses(v ir.Value) (c classes) {
	m := s.m
	for _, lane := range m.ConstOperands(v) {
		c |= s.constantClasses(lane)
	}
	switch kind, t := m.ConstKind(v), s.f.TypeOf(v); {
	case kind == ir.ConstSplat || kind == ir.ConstAggregate || kind == ir.ConstPoison:
		return c
	case m.IsZero(v):
		return positiveZero
	case kind != ir.ConstFloat || t > ir.Double:
		return anyClass
	default:
		x := eval.DecodeFloat(t, m.Const(v).Bits)
		switch {
		case math.IsNaN(x):
			return nan
		case math.IsInf(x, 0):
			c = positiveInfinity
		case x == 0:
			c = positiveZero
		case eval.IsSubnormal(t, m.Const(v).Bits):
			c = positiveZero << 1
		default:
			c = positiveNormal
		}
		if math.Signbit(x) {
			return c.negated()
		}
		return c
	}
}

// classesOf returns the classes that a float can be in, unless it is poison.
func (s *simplifier) classesOf(v ir.Value, depth int) classes {
	f, c := s.f, anyClass
	if v.IsConst() {
		return s.constantClasses(v)
	}
	operand := func(i int) classes { return s.classesOf(f.Operand(v, i), depth+1) }
	switch op := f.Op(v); {
	case depth == maxDepth:
	case op == ir.OpUIToFP || op == ir.OpSIToFP:
		if c = positiveNormal; s.m.Scalar(f.TypeOf(v)) == ir.Half || s.width(f.Operand(v, 0)) > 64 {
			c |= positiveInfinity
		}
		if op == ir.OpSIToFP {
			c |= c.negated()
		}
		c |= positiveZero
	case op == ir.OpFNeg:
		c = operand(0).negated()
	case op == ir.OpSelect:
		c = operand(1) | operand(2)
	case op == ir.OpFPExt:
		c = operand(0) | anyClass&^(nan|infinite)
	case op == ir.OpFMul && f.Operand(v, 0) == f.Operand(v, 1):
		c = positive | operand(0)&nan
	case op == ir.OpCall:
		switch facts.IntrinsicName(f, v) {
		case "fabs":
			c = operand(0)
			c = (c | c.negated()) & (nan | positive)
		case "sqrt":
			c = nan | positive | negativeZero
		case "exp", "exp2":
			c = positive | operand(0)&nan
		case "floor", "ceil", "trunc", "round", "roundeven", "rint", "nearbyint":
			c = operand(0) | anyClass&^(nan|infinite)
		}
	}
	if c&nan != 0 {
		c |= nan
	}
	return c &^ excludedBy(f.Instr(v).Flags) &^ classes(facts.ExcludedClasses(f, v))
}

func excludedBy(flags ir.Flags) (c classes) {
	if flags&ir.FlagNNaN != 0 {
		c = nan
	}
	if flags&ir.FlagNInf != 0 {
		c |= infinite
	}
	return c
}

// flushesSubnormals reports whether the function may treat very small floats as zero.
func (s *simplifier) flushesSubnormals() bool {
	return slices.ContainsFunc([]string{"denormal-fp-math", "denormal-fp-math-f32"}, func(key string) bool {
		mode, ok := s.m.StringAttr(s.m.AttrsAt(s.f.Global.Attrs, ir.FnSlot), key)
		return ok && mode != "ieee" && mode != "ieee,ieee"
	})
}

// mayFlush reports whether an operation on floats depends on how the function treats a subnormal constant among values.
func (s *simplifier) mayFlush(in *ir.Instr, values []ir.Value) bool {
	return (in.Op == ir.OpFCmp || in.Op.IsBinary() || in.Op == ir.OpCall) && s.flushesSubnormals() && slices.ContainsFunc(values, func(v ir.Value) bool {
		return v.IsConst() && s.m.ScalarKind(s.f.TypeOf(v)) == ir.KindFloat && s.constantClasses(v)&subnormal != 0
	})
}

func (s *simplifier) floatBinary(in *ir.Instr, operands []ir.Value) ir.Value {
	m, t, flags := s.m, in.Type, in.Flags
	x, y := operands[0], operands[1]
	if v := eval.Instr(m, in, operands); v != ir.NoValue {
		return when(!s.mayFlush(in, []ir.Value{x, y, v}), v)
	}
	for _, v := range operands {
		if !v.IsConst() {
			continue
		}
		switch c := s.constantClasses(v); {
		case c&^excludedBy(flags) == 0 || s.is(v, undef) && excludedBy(flags) != 0:
			return m.Poison(t)
		case c == nan || s.is(v, undef):
			return eval.Binary(m, ir.OpFAdd, 0, v, m.Zero(t)) // a quiet NaN
		}
	}
	if (in.Op == ir.OpFAdd || in.Op == ir.OpFSub) && y.IsConst() && s.constantClasses(y)&^(negativeZero|positiveZero) == 0 &&
		s.classesOf(x, 0)&negativeZero == 0 {
		return x
	}
	return s.rewrite(&term{op: in.Op, flags: flags}, t, x, y)
}

func (s *simplifier) fcmp(in *ir.Instr, x, y ir.Value) ir.Value {
	pred := in.Predicate()
	if x.IsConst() {
		pred, x, y = eval.Swapped(pred), y, x
	}
	if s.isPoison(y) && pred != ir.FloatFalse && pred != ir.FloatTrue {
		return s.m.Poison(in.Type)
	}
	a, b := s.classesOf(x, 0)&^excludedBy(in.Flags&ir.FlagNNaN), s.classesOf(y, 0)&^excludedBy(in.Flags&ir.FlagNNaN)
	possible := ir.FloatORD
	switch {
	case s.is(y, undef) || b == nan:
		possible, b = 0, nan
	case x == y:
		possible = ir.FloatOEQ
	case y.IsConst() && b&subnormal == 0:
		possible = classOrder(a, b)
	}
	if (a|b)&nan != 0 {
		possible |= ir.FloatUNO
	}
	result, known := orders(possible).decide(pred)
	return when(known, s.truth(in.Type, result))
}

// classOrder returns how numbers of two sets of classes can compare. A subnormal may count as zero.
func classOrder(a, b classes) (possible ir.Predicate) {
	ranked := func(c classes) uint16 {
		if c&(subnormal|negativeZero) != 0 {
			c = c&^negativeZero | positiveZero
		}
		return uint16(c &^ nan)
	}
	x, y := ranked(a), ranked(b)
	if x&y != 0 {
		possible = ir.FloatOEQ
	}
	if x&y&^uint16(infinite|positiveZero) != 0 {
		return ir.FloatORD
	}
	if bits.Len16(x) > bits.TrailingZeros16(y)+1 {
		possible |= ir.FloatOGT
	}
	if bits.Len16(y) > bits.TrailingZeros16(x)+1 {
		possible |= ir.FloatOLT
	}
	return possible
}
