package eval

import (
	"math"
	"math/big"

	"splinter/core/ir"
)

// Floats are folded in float64, which holds every half, bfloat and float, and is wide enough that
// rounding twice gives what rounding once would. Arithmetic on the wider types is left unfolded.

const (
	doubleFraction = 52
	doubleBias     = 1023
	doubleQuietNaN = 0x7ff8 << 48
)

var fractionBits = [...]uint{ir.Half: 10, ir.BFloat: 7, ir.Float: 23, ir.Double: doubleFraction}

func fitsDouble(t ir.Type) bool { return t >= ir.Half && t <= ir.Double }

// format describes half, bfloat or float.
func format(t ir.Type) (width, fraction uint, bias int) {
	width, fraction = 16, fractionBits[t]
	if t == ir.Float {
		width = 32
	}
	return width, fraction, 1<<(width-fraction-2) - 1
}

// DecodeFloat returns the value of a half, bfloat, float or double. A NaN keeps its payload.
func DecodeFloat(t ir.Type, encoding uint64) float64 {
	if t == ir.Double {
		return math.Float64frombits(encoding)
	}
	width, fraction, bias := format(t)
	sign, digits := encoding>>(width-1)<<63, encoding&(1<<fraction-1)
	exponent := int(encoding>>fraction) & (2*bias + 1)
	switch exponent {
	case 0:
		return math.Float64frombits(sign | math.Float64bits(math.Ldexp(float64(digits), 1-bias-int(fraction))))
	case 2*bias + 1:
		exponent = 2*doubleBias + 1
	default:
		exponent += doubleBias - bias
	}
	return math.Float64frombits(sign | uint64(exponent)<<doubleFraction | digits<<(doubleFraction-fraction))
}

// EncodeFloat rounds a value to the nearest half, bfloat, float or double. A NaN comes out quiet.
func EncodeFloat(t ir.Type, value float64) uint64 {
	raw := math.Float64bits(value)
	if math.IsNaN(value) {
		raw |= doubleQuietNaN
	}
	if t == ir.Double {
		return raw
	}
	width, fraction, bias := format(t)
	sign, infinity := raw>>63<<(width-1), uint64(2*bias+1)<<fraction
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return sign | infinity | raw&(1<<doubleFraction-1)>>(doubleFraction-fraction)
	}
	exponent := max(int(raw<<1>>(doubleFraction+1))-doubleBias, 1-bias)
	// The leading one, and a carry from rounding, add themselves to the exponent field.
	digits := uint64(math.RoundToEven(math.Ldexp(math.Abs(value), int(fraction)-exponent)))
	return sign | min(uint64(exponent+bias-1)<<fraction+digits, infinity)
}

// IsSubnormal reports whether a half, bfloat, float or double is not zero and has no exponent.
func IsSubnormal(t ir.Type, encoding uint64) bool {
	return DecodeFloat(t, encoding) != 0 && DecodeFloat(t, encoding&^(1<<fractionBits[t]-1)) == 0
}

func floatOf(m *ir.Module, v ir.Value) float64 { return DecodeFloat(typeOf(m, v), m.Const(v).Bits) }

func fromFloat(m *ir.Module, t ir.Type, value float64) ir.Value {
	return m.FloatBits(t, EncodeFloat(t, value))
}

func quietNaN(m *ir.Module, t ir.Type) ir.Value {
	if !fitsDouble(m.Scalar(t)) {
		return ir.NoValue
	}
	return Broadcast(m, t, fromFloat(m, m.Scalar(t), math.Float64frombits(doubleQuietNaN)))
}

func isNegativeZero(m *ir.Module, v ir.Value) bool {
	v = SplatValue(m, v)
	return m.ConstKind(v) == ir.ConstFloat && m.IsZero(Negate(m, v))
}

// FloatBinary computes a float operation. A NaN operand is passed on; a new NaN is positive on every host.
func FloatBinary(op ir.Op, a, b float64) (result float64) {
	switch {
	case math.IsNaN(a):
		return a
	case math.IsNaN(b):
		return b
	case op == ir.OpFAdd:
		result = a + b
	case op == ir.OpFSub:
		result = a - b
	case op == ir.OpFMul:
		result = a * b
	case op == ir.OpFDiv:
		result = a / b
	default:
		result = math.Mod(a, b)
	}
	if math.IsNaN(result) {
		return math.Float64frombits(doubleQuietNaN)
	}
	return result
}

func floatBinary(m *ir.Module, op ir.Op, a, b ir.Value) ir.Value {
	t := typeOf(m, a)
	if !fitsDouble(t) {
		return ir.NoValue
	}
	return fromFloat(m, t, FloatBinary(op, floatOf(m, a), floatOf(m, b)))
}

// FloatCompare computes a float comparison.
func FloatCompare(pred ir.Predicate, a, b float64) bool {
	outcome := ir.FloatUNO
	switch {
	case a == b:
		outcome = ir.FloatOEQ
	case a > b:
		outcome = ir.FloatOGT
	case a < b:
		outcome = ir.FloatOLT
	}
	return pred&outcome != 0
}

// Negate folds fneg.
func Negate(m *ir.Module, v ir.Value) ir.Value {
	switch m.ConstKind(v) {
	case ir.ConstUndef, ir.ConstPoison:
		return v
	case ir.ConstFloat:
		t, bits := typeOf(m, v), m.BitsOf(v)
		sign := int(m.Type(t).Bits) - 1
		if t == ir.PPCFP128 {
			bits.SetBit(bits, 63, bits.Bit(63)^1)
		}
		return m.FromBits(t, bits.SetBit(bits, sign, bits.Bit(sign)^1))
	case ir.ConstZero, ir.ConstSplat, ir.ConstAggregate:
		return mapLanes(m, typeOf(m, v), v, func(x ir.Value) ir.Value { return Negate(m, x) })
	}
	return ir.NoValue
}

func intToFloat(m *ir.Module, n *big.Int, to ir.Type) ir.Value {
	if !fitsDouble(to) {
		return ir.NoValue
	}
	return m.FloatBits(to, WideToFloat(n, to))
}

// WideToFloat rounds a number to a half, bfloat, float or double.
func WideToFloat(n *big.Int, to ir.Type) uint64 {
	value, _ := new(big.Float).SetPrec(fractionBits[to] + 1).SetInt(n).Float64()
	return EncodeFloat(to, value)
}

// FloatToWide rounds toward zero. The result is nil for a value that the width cannot hold.
func FloatToWide(value float64, width uint32, signed bool) *big.Int {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return nil
	}
	n, _ := big.NewFloat(value).Int(nil)
	if Wrap(n, width, signed).Cmp(n) != 0 {
		return nil
	}
	return n
}

func floatToInt(m *ir.Module, value float64, to ir.Type, signed bool) ir.Value {
	if n := FloatToWide(value, m.Type(to).Bits, signed); n != nil {
		return m.FromBits(to, n)
	}
	return m.Poison(to)
}

func intValue(m *ir.Module, v ir.Value, signed bool) *big.Int {
	if signed {
		return m.SignedBitsOf(v)
	}
	return m.BitsOf(v)
}
