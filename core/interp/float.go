package interp

import (
	"math"
	"math/big"
	"strings"

	"splinter/core/eval"
	"splinter/core/ir"
)

func isNarrowFloat(t ir.Type) bool { return t >= ir.Half && t <= ir.Double }

func needNarrowFloat(t ir.Type) {
	if !isNarrowFloat(t) {
		halt(Unsupported, "arithmetic on floats wider than double is not supported")
	}
}

func decode(t ir.Type, l Lane) float64 {
	needNarrowFloat(t)
	return eval.DecodeFloat(t, l.Bits)
}

func encode(t ir.Type, value float64) Lane {
	needNarrowFloat(t)
	return Lane{Bits: eval.EncodeFloat(t, value)}
}

// breaksFloatFlags reports whether one of the lanes is what nnan or ninf rules out.
func breaksFloatFlags(flags ir.Flags, t ir.Type, lanes ...Lane) bool {
	if flags&(ir.FlagNNaN|ir.FlagNInf) == 0 {
		return false
	}
	for _, lane := range lanes {
		if x := decode(t, lane); flags&ir.FlagNNaN != 0 && math.IsNaN(x) || flags&ir.FlagNInf != 0 && math.IsInf(x, 0) {
			return true
		}
	}
	return false
}

func floatLane(op ir.Op, flags ir.Flags, t ir.Type, a, b *Lane) Lane {
	result := encode(t, eval.FloatBinary(op, decode(t, *a), decode(t, *b)))
	switch {
	case a.Poison || b.Poison, flags&(ir.FlagNNaN|ir.FlagNInf) != 0 && max(a.Undef, b.Undef) == mask(floatWidths[t]):
		return poison
	case a.Undef|b.Undef != 0:
		return Lane{Undef: mask(floatWidths[t])}
	case flags != 0 && breaksFloatFlags(flags, t, *a, *b, result):
		return poison
	}
	return result
}

var floatWidths = [...]uint32{ir.Half: 16, ir.BFloat: 16, ir.Float: 32, ir.Double: 64}

// exactInDouble bounds the integers that pass through a float64 unchanged.
const exactInDouble = 1 << 53

func (vm *Machine) convertFloat(s *step, out, a []Lane) {
	from, to := vm.Module.Scalar(s.args[0].t), vm.Module.Scalar(s.result.t)
	switch signed := s.op == ir.OpFPToSI || s.op == ir.OpSIToFP; {
	case inherit(out, s.width, a):
	case s.op == ir.OpFPTrunc || s.op == ir.OpFPExt:
		if out[0] = encode(to, decode(from, a[0])); breaksFloatFlags(s.flags, to, out[0]) {
			out[0] = poison
		}
	case s.op == ir.OpFPToUI || s.op == ir.OpFPToSI:
		if !floatToInt(out, s.width, decode(from, a[0]), signed) {
			spoil(out, s.width, true)
		}
	case s.flags&ir.FlagNNeg != 0 && a[len(a)-1].Bits>>((s.from-1)%64) != 0:
		spoil(out, s.width, true)
	default:
		out[0] = intToFloat(a, s.from, to, signed)
	}
}

func intToFloat(a []Lane, width uint32, to ir.Type, signed bool) Lane {
	if needNarrowFloat(to); len(a) == 1 && a[0].Bits < exactInDouble {
		if signed {
			return encode(to, float64(eval.SignExtend(a[0].Bits, width)))
		}
		return encode(to, float64(a[0].Bits))
	}
	value, _ := wide(a)
	return Lane{Bits: eval.WideToFloat(eval.Wrap(value, width, signed), to)}
}

// floatToInt reports whether the integer can hold the value.
func floatToInt(out []Lane, width uint32, value float64, signed bool) bool {
	if len(out) == 1 && math.Abs(value) < exactInDouble {
		n := int64(value)
		out[0] = Lane{Bits: uint64(n) & mask(width)}
		return signed && eval.SignExtend(out[0].Bits, width) == n || !signed && n >= 0 && out[0].Bits == uint64(n)
	}
	n := eval.FloatToWide(value, width, signed)
	if n != nil {
		setWide(out, width, n, nil)
	}
	return n != nil
}

// The functions whose last bit may differ between C libraries, so that core/eval does not fold them.
var (
	inexactOfOne = map[string]func(float64) float64{
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
		"exp": math.Exp, "exp2": math.Exp2, "expm1": math.Expm1, "log": math.Log, "log2": math.Log2, "log10": math.Log10,
		"log1p": math.Log1p, "cbrt": math.Cbrt, "erf": math.Erf, "erfc": math.Erfc, "tgamma": math.Gamma,
		"exp10": func(x float64) float64 { return math.Pow(10, x) },
	}
	inexactOfTwo = map[string]func(x, y float64) float64{
		"pow": math.Pow, "powi": math.Pow, "atan2": math.Atan2, "hypot": math.Hypot, "remainder": math.Remainder, "fdim": math.Dim,
		"ldexp": func(x, y float64) float64 { return math.Ldexp(x, int(y)) },
	}
)

// floatFunction computes a result of type t.
type floatFunction func(t ir.Type, x [3]float64) float64

// findFloatFunction returns a function of <math.h>, or an intrinsic, with the number of its arguments.
func findFloatFunction(name string) (floatFunction, int) {
	switch name {
	case "fma", "fmuladd":
		return fusedMultiplyAdd, 3
	case "canonicalize":
		return func(_ ir.Type, x [3]float64) float64 { return x[0] }, 1
	case "fmin", "fmax":
		name = name[1:] + "num"
	}
	one, two := eval.ExactMath(name)
	if one == nil && two == nil {
		one, two = inexactOfOne[name], inexactOfTwo[name]
	}
	switch skipsNaN := strings.HasSuffix(name, "num"); {
	case one != nil:
		return func(_ ir.Type, x [3]float64) float64 { return one(x[0]) }, 1
	case two != nil:
		return func(_ ir.Type, x [3]float64) float64 {
			switch {
			case !strings.HasPrefix(name, "m") || !math.IsNaN(x[0]) && !math.IsNaN(x[1]):
				return two(x[0], x[1])
			case math.IsNaN(x[0]) == skipsNaN:
				return x[1]
			}
			return x[0]
		}, 2
	}
	return nil, 0
}

// fusedMultiplyAdd rounds to odd for the narrow types, so that their own rounding is the only one that shows.
func fusedMultiplyAdd(t ir.Type, x [3]float64) float64 {
	sum, product := math.FMA(x[0], x[1], x[2]), float64(x[0]*x[1])
	if t == ir.Double || math.IsNaN(sum) || math.IsInf(sum, 0) || math.Float64bits(sum)&1 == 1 {
		return sum
	}
	part := sum - product
	if lost := (product - (sum - part)) + (x[2] - part); lost != 0 {
		return math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return sum
}

// saturate is fptosi.sat or fptoui.sat.
func saturate(out []Lane, width uint32, value float64, signed bool) {
	if floatToInt(out, width, value, signed) {
		return
	}
	limit := new(big.Int)
	if signed && !math.IsNaN(value) {
		limit.SetBit(limit, int(width)-1, 1)
	}
	if value > 0 {
		limit.Not(limit)
	}
	setWide(out, width, limit, nil)
}

// floatClass returns the bit of is.fpclass that a float belongs to.
func floatClass(t ir.Type, l Lane) uint64 {
	const signalingNaN, quietNaN, negativeZero, positiveZero = 1, 2, 1 << 5, 1 << 6
	x, rank := decode(t, l), 2
	switch {
	case math.IsNaN(x) && math.Float64bits(x)>>51&1 == 0:
		return signalingNaN
	case math.IsNaN(x):
		return quietNaN
	case x == 0:
		rank = 0
	case eval.IsSubnormal(t, l.Bits):
		rank = 1
	case math.IsInf(x, 0):
		rank = 3
	}
	if math.Signbit(x) {
		return negativeZero >> rank
	}
	return positiveZero << rank
}
