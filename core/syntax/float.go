package syntax

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"splinter/core/ir"
)

// floatSpelling is how a type that is not written as a double spells its bits: 0x, a letter and digits.
type floatSpelling struct {
	letter byte
	digits int
}

var floatSpellings = [...]floatSpelling{
	ir.Half: {'H', 4}, ir.BFloat: {'R', 4}, ir.X86FP80: {'K', 20}, ir.FP128: {'L', 32}, ir.PPCFP128: {'M', 32},
}

// fractionBits gives the stored fraction of each type that a double can be narrowed to.
var fractionBits = [...]uint{ir.Half: 10, ir.BFloat: 7, ir.Float: 23}

const doubleFraction = 52

func (r *Reader) readFloat(t ir.Type) ir.Value {
	m := r.Module
	var v ir.Value
	if m.Kind(t) == ir.KindFloat {
		v = parseFloat(m, t, r.text())
	}
	if v == ir.NoValue {
		r.fail("floating point constant invalid for type '%s'", m.TypeString(t))
	}
	r.next()
	return v
}

func parseFloat(m *ir.Module, t ir.Type, text string) ir.Value {
	digits, isHex := strings.CutPrefix(text, "0x")
	if spelling := floatSpellings[t]; isHex && len(digits) > 1 && digits[0] == spelling.letter {
		bits, ok := new(big.Int).SetString(swapHalves(digits[1:], t), 16)
		if !ok || len(digits)-1 > spelling.digits || bits.Sign() < 0 {
			return ir.NoValue
		}
		return m.FromBits(t, bits)
	}
	double, err := strconv.ParseUint(digits, 16, 64)
	if !isHex {
		var value float64
		if value, err = strconv.ParseFloat(text, 64); errors.Is(err, strconv.ErrRange) {
			err = nil // it is an infinity
		}
		double = math.Float64bits(value)
	}
	if err != nil || t > ir.Double {
		return ir.NoValue
	}
	if t == ir.Double {
		return m.FloatBits(t, double)
	}
	width := uint(m.Type(t).Bits)
	if bits := narrow(double, width, fractionBits[t]); widen(bits, width, fractionBits[t]) == double {
		return m.FloatBits(t, bits)
	}
	return ir.NoValue
}

// swapHalves converts between the digits of a 128-bit number and its spelling, which has the low half first.
func swapHalves(digits string, t ir.Type) string {
	switch {
	case t < ir.FP128:
		return digits
	case len(digits) < 16:
		return digits + strings.Repeat("0", 16)
	}
	return digits[16:] + digits[:16]
}

// narrow cuts a double down to a smaller format. The result is right if the value fits exactly.
func narrow(double uint64, width, fraction uint) uint64 {
	top := uint64(1)<<(width-1-fraction) - 1
	sign, mantissa := double>>63<<(width-1), double&(1<<doubleFraction-1)
	switch exponent := int(double>>doubleFraction&0x7ff) - 1023 + int(top>>1); {
	case exponent >= int(top):
		return sign | top<<fraction | mantissa>>(doubleFraction-fraction)
	case exponent > 0:
		return sign | uint64(exponent)<<fraction | mantissa>>(doubleFraction-fraction)
	default:
		return sign | (1<<doubleFraction|mantissa)>>(doubleFraction-fraction+uint(1-exponent))
	}
}

// widen gives the double with the same value, or with the same NaN payload.
func widen(bits uint64, width, fraction uint) uint64 {
	top := uint64(1)<<(width-1-fraction) - 1
	sign, exponent, mantissa := bits>>(width-1)<<63, bits>>fraction&top, bits&(1<<fraction-1)
	if exponent == top {
		return sign | 0x7ff<<doubleFraction | mantissa<<(doubleFraction-fraction)
	}
	if exponent > 0 {
		mantissa |= 1 << fraction
	}
	return sign | math.Float64bits(math.Ldexp(float64(mantissa), int(max(exponent, 1))-int(top>>1)-int(fraction)))
}

func appendFloat(out []byte, m *ir.Module, v ir.Value) []byte {
	c := m.Const(v)
	if spelling := floatSpellings[c.Type]; spelling.letter != 0 {
		digits := fmt.Sprintf("%0*X", spelling.digits, m.BitsOf(v))
		return append(append(out, '0', 'x', spelling.letter), swapHalves(digits, c.Type)...)
	}
	double := c.Bits
	if c.Type == ir.Float {
		double = widen(double, 32, fractionBits[ir.Float])
	}
	// LLVM uses decimals where six significant digits are exact, and then writes a seventh.
	value := math.Float64frombits(double)
	decimal := strconv.FormatFloat(value, 'e', 5, 64)
	if again, _ := strconv.ParseFloat(decimal, 64); again == value && !math.IsInf(value, 0) && !roundsShort(value, decimal) {
		return append(out, strings.Replace(decimal, "e", "0e", 1)...)
	}
	return fmt.Appendf(out, "0x%X", double)
}

// roundsShort reports whether LLVM misses the six-digit decimal that names a value. It first cuts
// the exact digits down by an estimate from their size in bits. If that leaves only six, and the
// value lies just below its decimal, as 1e-6 does, there is no digit left to round up with.
func roundsShort(value float64, decimal string) bool {
	exact := new(big.Rat).SetFloat64(math.Abs(value))
	named, _ := new(big.Rat).SetString(strings.TrimPrefix(decimal, "-"))
	if exact.Cmp(named) >= 0 {
		return false
	}
	power := func(base, exponent int) *big.Int {
		return new(big.Int).Exp(big.NewInt(int64(base)), big.NewInt(int64(exponent)), nil)
	}
	digits := power(5, exact.Denom().BitLen()-1)
	digits.Mul(digits, exact.Num())
	const keptBits = 20
	digits.Quo(digits, power(10, max(0, digits.BitLen()-keptBits)*59/196))
	return digits.Cmp(big.NewInt(1_000_000)) < 0
}
