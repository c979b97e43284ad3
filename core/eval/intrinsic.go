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
	var numbers [3]*big.Int
	for i, arg := range args {
		numbers[i] = m.BitsOf(arg)
	}
	switch result, overflows := WideIntrinsic(name, m.Type(typeOf(m, args[0])).Bits, numbers[:len(args)]); {
	case result == nil:
		return ir.NoValue
	case m.Kind(t) == ir.KindStruct:
		return m.Aggregate(t, []ir.Value{m.FromBits(typeOf(m, args[0]), result), m.Bool(overflows)})
	default:
		return m.FromBits(t, result)
	}
}

// WideIntrinsic computes an integer intrinsic on unsigned arguments, which it may overwrite. The
// result is nil for other intrinsics, and not yet cut to its width.
func WideIntrinsic(name string, width uint32, args []*big.Int) (result *big.Int, overflows bool) {
	if result := bitIntrinsic(name, int(width), args); result != nil {
		return result, false
	}
	if len(args) != 2 || len(name) < len("smax") || name[0] != 's' && name[0] != 'u' {
		return nil, false
	}
	return signedIntrinsic(name[1:], name[0] == 's', width, args[0], args[1])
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
func bitIntrinsic(name string, width int, args []*big.Int) *big.Int {
	x, result := args[0], new(big.Int)
	switch name {
	case "abs":
		return result.Abs(Signed(x, uint32(width)))
	case "ctlz":
		return result.SetInt64(int64(width - x.BitLen()))
	case "cttz":
		return result.SetInt64(int64(x.SetBit(x, width, 1).TrailingZeroBits()))
	case "fshl", "fshr":
		by := int(result.Mod(args[2], big.NewInt(int64(width))).Int64())
		if name == "fshl" {
			by = width - by
		}
		return x.Rsh(x.Or(x.Lsh(x, uint(width)), args[1]), uint(by))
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
func signedIntrinsic(name string, signed bool, width uint32, x, y *big.Int) (result *big.Int, overflows bool) {
	if signed {
		x, y = Signed(x, width), Signed(y, width)
	}
	switch order := x.Cmp(y); {
	case name == "cmp":
		return big.NewInt(int64(order)), false
	case name == "max" && order > 0, name == "min" && order < 0:
		return x, false
	case name == "max", name == "min":
		return y, false
	}
	opName, form, _ := strings.Cut(name, ".")
	op := slices.Index([]string{"add", "sub", "mul"}, opName)
	if op < 0 || form != "sat" && form != "with.overflow" {
		return nil, false
	}
	exact := overflowOps[op](x, x, y)
	if overflows = Wrap(exact, width, signed).Cmp(exact) != 0; form != "sat" || !overflows {
		return exact, overflows
	}
	limit := new(big.Int) // the least value; one less is the greatest
	if signed {
		limit.SetBit(limit, int(width)-1, 1)
	}
	if exact.Sign() > 0 {
		limit.Sub(limit, big.NewInt(1))
	}
	return limit, true
}
