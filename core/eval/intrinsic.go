package eval

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"splinter/core/ir"
)

// overflowOps gives the operation in the names of the saturating and the checked intrinsics.
var overflowOps = [...]func(z, x, y *big.Int) *big.Int{(*big.Int).Add, (*big.Int).Sub, (*big.Int).Mul}

// Intrinsic folds a call, with a result of type t, of the intrinsic named without "llvm." and its types.
func Intrinsic(m *ir.Module, name string, t ir.Type, args []ir.Value) ir.Value {
	if len(args) == 0 || len(args) > 3 || slices.ContainsFunc(args, func(v ir.Value) bool { return !v.IsConst() }) {
		return ir.NoValue
	}
	switch kind := m.ConstKind(args[0]); {
	case name == "is.constant" && (kind == ir.ConstInt || kind == ir.ConstFloat || kind == ir.ConstZero):
		return m.Bool(true)
	case m.Kind(t) == ir.KindVector:
		return fromElements(m, t, func(i uint64) ir.Value {
			var lanes [3]ir.Value
			for j, arg := range args {
				if lanes[j] = arg; m.Kind(typeOf(m, arg)) == ir.KindVector {
					lanes[j] = m.Element(arg, i)
				}
			}
			return Intrinsic(m, name, m.Scalar(t), lanes[:len(args)])
		})
	case kind == ir.ConstFloat && (name == "fma" || name == "fmuladd"):
		return fusedMultiplyAdd(m, t, args)
	case kind == ir.ConstFloat:
		return Math(m, name, t, args)
	case slices.ContainsFunc(args, func(v ir.Value) bool { return m.ConstKind(v) != ir.ConstInt }):
		return ir.NoValue
	}
	if result := bitIntrinsic(m, name, args); result != nil {
		return m.FromBits(t, result)
	}
	if len(args) != 2 || len(name) < len("smax") || name[0] != 's' && name[0] != 'u' {
		return ir.NoValue
	}
	return signedIntrinsic(m, name[1:], name[0] == 's', t, args[0], args[1])
}

// fusedMultiplyAdd folds finite doubles, and narrower floats whose result needs no second rounding.
func fusedMultiplyAdd(m *ir.Module, t ir.Type, args []ir.Value) ir.Value {
	if !fitsDouble(t) || m.ConstKind(args[1]) != ir.ConstFloat || m.ConstKind(args[2]) != ir.ConstFloat {
		return ir.NoValue
	}
	x, y, z := floatOf(m, args[0]), floatOf(m, args[1]), floatOf(m, args[2])
	sum, product := math.FMA(x, y, z), float64(x*y)
	if math.IsNaN(sum) || t != ir.Double && (sum-z != product || sum-product != z) {
		return ir.NoValue
	}
	return fromFloat(m, t, sum)
}

// bitIntrinsic returns nil for other intrinsics. Where the result may be poison it gives a number, which is a refinement.
func bitIntrinsic(m *ir.Module, name string, args []ir.Value) *big.Int {
	x, width, result := m.BitsOf(args[0]), int(m.Type(typeOf(m, args[0])).Bits), new(big.Int)
	switch name {
	case "abs":
		return result.Abs(m.SignedBitsOf(args[0]))
	case "ctlz":
		return result.SetInt64(int64(width - x.BitLen()))
	case "cttz":
		return result.SetInt64(int64(x.SetBit(x, width, 1).TrailingZeroBits()))
	case "fshl", "fshr":
		by := int(result.Mod(m.BitsOf(args[2]), big.NewInt(int64(width))).Int64())
		if name == "fshl" {
			by = width - by
		}
		return x.Rsh(x.Or(x.Lsh(x, uint(width)), m.BitsOf(args[1])), uint(by))
	case "ctpop", "bswap", "bitreverse":
		bytes, ones := make([]byte, (width+7)/8), int64(0)
		for i := range width {
			to := width - 1 - i
			if name == "bswap" {
				to ^= 7
			}
			bytes[len(bytes)-1-to/8] |= byte(x.Bit(i)) << (to % 8)
			ones += int64(x.Bit(i))
		}
		if name == "ctpop" {
			return result.SetInt64(ones)
		}
		return result.SetBytes(bytes)
	}
	return nil
}

// signedIntrinsic folds the intrinsics that come in a signed and an unsigned form, named without that letter.
func signedIntrinsic(m *ir.Module, name string, signed bool, t ir.Type, a, b ir.Value) ir.Value {
	x, y, operandType := intValue(m, a, signed), intValue(m, b, signed), typeOf(m, a)
	switch order := x.Cmp(y); {
	case name == "cmp":
		return m.SignedInt(t, int64(order))
	case name == "max" && order > 0, name == "min" && order < 0:
		return a
	case name == "max", name == "min":
		return b
	}
	opName, form, _ := strings.Cut(name, ".")
	op := slices.Index([]string{"add", "sub", "mul"}, opName)
	if op < 0 || form != "sat" && form != "with.overflow" {
		return ir.NoValue
	}
	exact := overflowOps[op](x, x, y)
	wrapped := m.FromBits(operandType, exact)
	overflows := intValue(m, wrapped, signed).Cmp(exact) != 0
	if form != "sat" {
		return m.Aggregate(t, []ir.Value{wrapped, m.Bool(overflows)})
	}
	if !overflows {
		return wrapped
	}
	limit := new(big.Int) // the least value; one less is the greatest
	if signed {
		limit.SetBit(limit, int(m.Type(t).Bits)-1, 1)
	}
	if exact.Sign() > 0 {
		limit.Sub(limit, big.NewInt(1))
	}
	return m.FromBits(t, limit)
}
