package address

import "splinter/core/ir"

// Range is what the code shows of the values of an index.
type Range struct {
	// Low and High are values that the index appears to take. Both are 0 if nothing shows.
	Low, High int64
	// Proven says that it takes none outside them.
	Proven bool
}

// RangeOf looks at masks, remainders, choices between constants and counted loops.
func RangeOf(f *ir.Function, index ir.Value) Range { return rangeOf(f, index, maxDepth) }

func rangeOf(f *ir.Function, v ir.Value, depth int) Range {
	m := f.Module
	if n, ok := m.IntOf(v); ok {
		return Range{max(-Limit, min(n, Limit)), max(-Limit, min(n, Limit)), n > -Limit && n < Limit}
	}
	if depth == 0 {
		return Range{}
	}
	operand := func(i int) Range { return rangeOf(f, f.Operand(v, i), depth-1) }
	var r Range
	switch f.Op(v) {
	case ir.OpSExt, ir.OpTrunc, ir.OpFreeze:
		r = operand(0)
	case ir.OpZExt:
		if r = operand(0); f.TypeOf(f.Operand(v, 0)) == ir.I1 {
			r = Range{0, 1, true}
		}
		r.Proven = r.Proven && r.Low >= 0
	case ir.OpAnd:
		if mask := operand(1); mask.Proven && mask.Low >= 0 {
			r = Range{0, mask.High, true}
		}
	case ir.OpURem:
		if divisor := operand(1); divisor.Proven && divisor.Low > 0 {
			r = Range{0, divisor.High - 1, true}
		}
	case ir.OpAdd:
		// An unknown value plus a constant shows nothing: a[i-1] is as likely in range as a[i].
		if a, b := operand(0), operand(1); a != (Range{}) && b != (Range{}) {
			r = Range{a.Low + b.Low, a.High + b.High, a.Proven && b.Proven}
		}
	case ir.OpSub:
		if a := operand(0); a.Proven {
			b := operand(1).times(-1)
			r = Range{a.Low + b.Low, a.High + b.High, b.Proven}
		}
	case ir.OpMul, ir.OpShl:
		if factor, ok := scale(f, v); ok {
			r = operand(0).times(factor)
		}
	case ir.OpSelect:
		r = operand(1).union(operand(2))
	case ir.OpPhi:
		r = phiRange(f, v, depth)
	}
	if bits := m.Type(f.TypeOf(v)).Bits; r.Proven {
		bound := int64(1) << min(bits-1, 39)
		r.Proven = r.Low >= -bound && r.High < bound
	}
	return r
}

func (r Range) union(other Range) Range {
	return Range{min(r.Low, other.Low), max(r.High, other.High), r.Proven && other.Proven}
}

func (r Range) times(factor int64) Range {
	if r == (Range{}) {
		r.High = 1 // a value worth multiplying or negating is not always 0
	}
	a, okA := product(r.Low, factor)
	b, okB := product(r.High, factor)
	if !okA || !okB {
		return Range{-Limit, Limit, false}
	}
	return Range{min(a, b), max(a, b), r.Proven}
}

// Bytes returns the range of the distance that a term adds.
func (t Term) Bytes(f *ir.Function) Range {
	r := RangeOf(f, t.Index)
	if r == (Range{}) {
		return r
	}
	return r.times(t.Stride)
}

func phiRange(f *ir.Function, phi ir.Value, depth int) Range {
	const maxIncoming = 8
	operands := f.Operands(phi)
	if len(operands) == 0 || len(operands) > 2*maxIncoming {
		return Range{}
	}
	for i := 0; i < 4 && len(operands) == 4; i += 2 {
		if start, ok := f.Module.IntOf(operands[i]); ok && isIncrement(f, operands[2-i], phi) && start > -Limit && start < Limit {
			return counterRange(f, phi, start, operands[2-i], operands[3-i].Block())
		}
	}
	r := rangeOf(f, operands[0], depth/2)
	for i := 2; i < len(operands); i += 2 {
		r = r.union(rangeOf(f, operands[i], depth/2))
	}
	return r
}

func isIncrement(f *ir.Function, next, phi ir.Value) bool {
	return f.Op(next) == ir.OpAdd && f.Operand(next, 0) == phi && f.Operand(next, 1) == f.Module.Int(f.TypeOf(phi), 1)
}

// counterRange finds the constant at which a loop's counter stops, by a test at the loop's end or start.
func counterRange(f *ir.Function, phi ir.Value, start int64, next ir.Value, latch ir.Block) Range {
	header := f.BlockOf(phi)
	if end, stays, leaves := exitTest(f, latch, next); end > start && stays == header && leaves != header {
		return Range{start, end - 1, start >= 0}
	}
	if end, _, _ := exitTest(f, header, phi); end > start {
		return Range{start, end - 1, false} // the header itself sees end too
	}
	return Range{start, start, false}
}

// exitTest matches a block that ends by comparing v with a constant end; stays is where it goes before v gets there.
func exitTest(f *ir.Function, b ir.Block, v ir.Value) (end int64, stays, leaves ir.Block) {
	branch := f.Operands(f.Last(b))
	if f.Op(f.Last(b)) != ir.OpBr || f.Op(branch[0]) != ir.OpICmp || f.Operand(branch[0], 0) != v {
		return -Limit, 0, 0
	}
	if end, ok := f.Module.IntOf(f.Operand(branch[0], 1)); ok && end < Limit {
		switch f.Instr(branch[0]).Predicate() {
		case ir.IntULT, ir.IntSLT, ir.IntNE:
			return end, branch[1].Block(), branch[2].Block()
		case ir.IntULE, ir.IntSLE:
			return end + 1, branch[1].Block(), branch[2].Block()
		case ir.IntEQ, ir.IntUGE, ir.IntSGE:
			return end, branch[2].Block(), branch[1].Block()
		}
	}
	return -Limit, 0, 0
}
