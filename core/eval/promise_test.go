package eval

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"splinter/core/ir"
)

func TestWordsKeepPromisesAsWideNumbersDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	wraps, exact := []ir.Flags{ir.FlagNUW, ir.FlagNSW}, []ir.Flags{ir.FlagExact}
	promises := [ir.NumOps][]ir.Flags{
		ir.OpAdd: wraps, ir.OpSub: wraps, ir.OpMul: wraps, ir.OpShl: wraps,
		ir.OpUDiv: exact, ir.OpSDiv: exact, ir.OpLShr: exact, ir.OpAShr: exact, ir.OpOr: {ir.FlagDisjoint},
	}
	for range 5000 {
		width := []uint32{1, 3, 8, 33, 64}[random.IntN(5)]
		number := func() uint64 { return uint64(int64(random.Uint64())>>random.IntN(64)) << (64 - width) >> (64 - width) }
		a, b := number(), number()
		for op := ir.OpAdd; op <= ir.OpOr; op++ {
			for _, flag := range promises[op] {
				result, defined := WordBinary(op, width, a, b)
				if defined && WordKeeps(op, flag, width, a, b, result) != WideKeeps(op, flag, width, new(big.Int).SetUint64(a), new(big.Int).SetUint64(b)) {
					t.Fatalf("%v with flag %#x on i%d %d, %d", op, flag, width, a, b)
				}
			}
		}
	}
}
