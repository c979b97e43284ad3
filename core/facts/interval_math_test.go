package facts_test

import (
	"math/rand/v2"
	"testing"

	"splinter/core/eval"
	"splinter/core/facts"
	"splinter/core/ir"
)

// wraps returns the flags that an operation breaks, by undoing it or by redoing it with more bits.
func wraps(op ir.Op, width uint32, a, b, result uint64) (broken ir.Flags) {
	x, y, z := eval.SignExtend(a, width), eval.SignExtend(b, width), eval.SignExtend(result, width)
	var unsigned, signed bool
	switch op {
	case ir.OpAdd:
		unsigned, signed = result < a, (z < x) != (y < 0)
	case ir.OpSub:
		unsigned, signed = a < b, (z > x) != (y < 0)
	case ir.OpMul:
		unsigned, signed = a != 0 && result/a != b, x != 0 && (z/x != y || x == -1 && y != 0 && y == z)
	case ir.OpShl:
		unsigned, signed = result>>b != a, z>>b != x
	}
	if unsigned {
		broken |= ir.FlagNUW
	}
	if signed {
		broken |= ir.FlagNSW
	}
	return broken
}

func TestIntervalsHoldEveryResult(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300_000 {
		width := []uint32{1, 2, 4, 5, 8, 63, 64}[random.IntN(7)]
		mask := uint64(1)<<width - 1
		pick := func() (facts.Interval, uint64) {
			low := []uint64{0, mask / 2, random.Uint64()}[random.IntN(3)] + random.Uint64N(9) - 4
			r := facts.Interval{Low: low & mask, Span: random.Uint64() & mask >> random.UintN(uint(width)+1), Mask: mask}
			return r, (low + []uint64{0, r.Span, random.Uint64N(max(r.Span, 1))}[random.IntN(3)]) & mask
		}
		x, a := pick()
		y, b := pick()
		op, flags := ir.OpAdd+ir.Op(random.IntN(int(ir.OpXor-ir.OpAdd)+1)), ir.Flags(random.IntN(4))*ir.FlagNUW
		if union := x.Union(y); !union.Has(a) || !union.Has(b) || y.Has(a) && !x.Meet(y).Has(a) {
			t.Fatalf("union or meet of %+v and %+v loses %d or %d", x, y, a, b)
		}
		if narrow := mask >> 1; narrow != 0 && (flags&ir.FlagNUW == 0 || a <= narrow) && !x.Cast(ir.OpTrunc, flags, narrow).Has(a&narrow) {
			t.Fatalf("trunc of %+v loses %d", x, a)
		}
		result, defined := eval.WordBinary(op, width, a, b)
		if got := x.Binary(op, flags, y); defined && wraps(op, width, a, b, result)&flags == 0 && !got.Has(result) {
			t.Fatalf("%v with flags %d of %+v and %+v is %+v, but %d and %d give %d", op, flags, x, y, got, a, b, result)
		}
		if defined && (op <= ir.OpMul || op == ir.OpShl) && x.NoWrap(op, y)&wraps(op, width, a, b, result) != 0 {
			t.Fatalf("%v of %+v and %+v is said not to wrap, but does for %d and %d", op, x, y, a, b)
		}
	}
}
