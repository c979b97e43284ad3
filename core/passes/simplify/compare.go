package simplify

import (
	"splinter/core/eval"
	"splinter/core/facts"
	"splinter/core/ir"
)

func (s *simplifier) truth(t ir.Type, value bool) ir.Value {
	return eval.Broadcast(s.m, t, s.m.Bool(value))
}

// holds reports whether a comparison is known to be true.
func (s *simplifier) holds(pred ir.Predicate, x, y ir.Value, nesting int) bool {
	return eval.IsAllOnes(s.m, s.icmp(pred, x, y, nesting))
}

// icmp simplifies a comparison of integers or pointers, which need not exist.
func (s *simplifier) icmp(pred ir.Predicate, x, y ir.Value, nesting int) ir.Value {
	m := s.m
	if v := eval.Compare(m, pred, x, y); v != ir.NoValue {
		return v
	}
	if x.IsConst() && !y.IsConst() {
		pred, x, y = eval.Swapped(pred), y, x
	}
	t := m.WithScalar(s.f.TypeOf(x), ir.I1)
	switch {
	case s.isPoison(y) || s.is(y, undef) && pred <= ir.IntNE:
		return m.NewConst(ir.Constant{Kind: m.ConstKind(y), Type: t})
	case x == y || s.is(y, undef):
		return s.truth(t, ordersOf(pred)&equal != 0)
	case s.f.TypeOf(x) == t:
		if v := s.rewrite(&term{op: ir.OpICmp, pred: pred}, t, x, y); v != ir.NoValue {
			return v
		}
	}
	if result, known := s.order(pred, x, y).decide(pred); known {
		return s.truth(t, result)
	}
	if nesting == 0 {
		return ir.NoValue
	}
	if v := s.compareSources(pred, x, y, nesting-1); v != ir.NoValue {
		return v
	}
	return s.overChoices(question{ir.OpICmp, pred}, x, y, nesting-1)
}

// order returns the orders that two values can be in. It skips costly questions that cannot help to decide pred.
func (s *simplifier) order(pred ir.Predicate, x, y ir.Value) orders {
	f, t := s.f, s.f.TypeOf(x)
	possible := s.ruledOrder(x, y) & s.branchOrder(x, y) & s.testedOrder(x, x, y, false) & s.testedOrder(y, x, y, false)
	if s.m.Kind(t) == ir.KindPointer {
		possible &= s.pointerOrder(x, y)
	} else if y.IsConst() || f.Op(y) == ir.OpArgument && f.Op(x) == ir.OpArgument {
		possible &= intervalOrder(facts.IntervalOf(f, x), facts.IntervalOf(f, y))
	}
	switch {
	case s.is(y, zero):
		if b := facts.KnownBits(f, when(pred >= ir.IntSGT, x)); b.IsNegative() {
			possible &= less
		} else if b.IsNonNegative() {
			possible &^= less
		}
		if _, helps := (possible &^ equal).decide(pred); helps && s.isNonZero(x, 0) {
			possible &^= equal
		}
	case pred <= ir.IntNE && s.m.ScalarKind(t) == ir.KindInt:
		if a, b := facts.KnownBits(f, x), facts.KnownBits(f, y); a.Ones&^b.Max() != 0 || b.Ones&^a.Max() != 0 {
			possible &^= equal
		}
	}
	return possible
}

// compareSources compares what two values were made from, where that keeps their order.
func (s *simplifier) compareSources(pred ir.Predicate, x, y ir.Value, nesting int) ir.Value {
	f := s.f
	switch op := f.Op(x); op {
	case ir.OpZExt, ir.OpSExt:
		return s.compareExtended(pred, x, y, nesting)
	case ir.OpPtrToInt:
		pointer, other := f.Operand(x, 0), s.operand(y, op, 0)
		if s.m.IsZero(y) {
			other = s.m.Zero(f.TypeOf(pointer))
		}
		if f.TypeOf(other) == f.TypeOf(pointer) && s.width(x) == s.width(pointer) {
			return s.icmp(pred, pointer, other, nesting)
		}
	}
	if v := s.compareTerms(pred, x, y, nesting); v != ir.NoValue {
		return v
	}
	return s.compareTerms(eval.Swapped(pred), y, x, nesting)
}

// compareTerms cancels a term that both sides add.
func (s *simplifier) compareTerms(pred ir.Predicate, x, y ir.Value, nesting int) ir.Value {
	keepsOrder := func(v ir.Value) bool {
		return s.f.Op(v) == ir.OpAdd && (pred <= ir.IntNE || pred < ir.IntSGT && s.has(v, ir.FlagNUW) || pred >= ir.IntSGT && s.has(v, ir.FlagNSW))
	}
	for i := 0; i < 2 && keepsOrder(x); i++ {
		shared, rest := s.f.Operand(x, i), s.f.Operand(x, 1-i)
		switch {
		case shared == y:
			return s.icmp(pred, rest, s.m.Zero(s.f.TypeOf(y)), nesting)
		case keepsOrder(y) && s.f.Operand(y, 0) == shared:
			return s.icmp(pred, rest, s.f.Operand(y, 1), nesting)
		case keepsOrder(y) && s.f.Operand(y, 1) == shared:
			return s.icmp(pred, rest, s.f.Operand(y, 0), nesting)
		}
	}
	return ir.NoValue
}

func (s *simplifier) compareExtended(pred ir.Predicate, x, y ir.Value, nesting int) ir.Value {
	f, m := s.f, s.m
	op, source := f.Op(x), f.Operand(x, 0)
	narrow, other := f.TypeOf(source), s.operand(y, op, 0)
	if kind := m.ConstKind(y); kind != ir.NotConst && kind != ir.ConstExpr {
		if other = eval.Cast(m, ir.OpTrunc, y, narrow); eval.Cast(m, op, other, f.TypeOf(y)) != y {
			// The constant is out of reach, on one side of zero and of every other extended value.
			if m.ConstKind(eval.SplatValue(m, y)) != ir.ConstInt || op == ir.OpSExt && pred > ir.IntNE && pred < ir.IntSGT {
				return ir.NoValue
			}
			return eval.Compare(m, pred, m.Zero(f.TypeOf(y)), y)
		}
	}
	if f.TypeOf(other) != narrow {
		return ir.NoValue
	}
	if op == ir.OpZExt && pred >= ir.IntSGT {
		pred -= ir.IntSGT - ir.IntUGT
	}
	return s.icmp(pred, source, other, nesting)
}

// place is a pointer as a constant offset from another.
type place struct {
	base     ir.Value
	offset   int64
	inBounds bool
}

func (s *simplifier) place(pointer ir.Value) place {
	base, offset, flags := facts.SplitAddress(s.f, pointer)
	width := min(s.m.BitSize(s.m.Scalar(s.m.IndexType(s.f.TypeOf(pointer)))), 64)
	return place{base, eval.SignExtend(uint64(offset), uint32(width)), flags&ir.FlagInBounds != 0}
}

func (s *simplifier) pointerOrder(x, y ir.Value) orders {
	a, b := s.place(x), s.place(y)
	switch {
	case a.base != b.base && s.isInsideObject(a) && s.isInsideObject(b) && (a.base.IsLocal() || b.base.IsLocal()):
		return unequal
	case a.base != b.base:
		return anyOrder
	case a.offset == b.offset:
		return equal
	case !a.inBounds || !b.inBounds:
		return unequal
	case a.offset < b.offset:
		return below
	}
	return above
}

// isInsideObject reports whether a place is a byte of an alloca or of a global variable.
func (s *simplifier) isInsideObject(p place) bool {
	size, known := uint64(0), false
	if g := s.m.GlobalOf(p.base); g != nil && g.Kind == ir.GlobalVariable && g.Linkage != ir.ExternWeak && s.m.IsSized(g.ValueType) {
		size, known = s.m.AllocSize(g.ValueType), true
	} else if s.f.Op(p.base) == ir.OpAlloca && s.f.BlockOf(p.base) == s.f.Entry() {
		size, known = facts.AllocaSize(s.f, p.base)
	}
	return known && uint64(p.offset) < size
}

// isNonZero reports whether no lane of an integer or pointer is zero.
func (s *simplifier) isNonZero(v ir.Value, depth int) bool {
	f, m := s.f, s.m
	t := f.TypeOf(v)
	if n := s.castSource(v, ir.OpIntToPtr); n != ir.NoValue && depth < maxDepth && s.width(n) <= s.width(v) && s.isNonZero(n, depth+1) {
		return true
	}
	if v.IsConst() {
		return eval.IsAllOnes(m, eval.Compare(m, ir.IntNE, v, m.Zero(t)))
	}
	if m.ScalarKind(t) == ir.KindPointer {
		if s.q == nil || s.at == ir.NoValue || m.Kind(t) == ir.KindVector {
			return t == ir.Ptr && facts.InBoundsAlloca(f, v) != ir.NoValue && !m.HasAttr(f.Global.Attrs, ir.FnSlot, ir.AttrNullPointerIsValid)
		}
		return s.q.NeverNull(v, s.at)
	}
	return !facts.IntervalOf(f, v).Has(0) || depth < maxDepth && s.isMadeNonZero(v, depth+1) ||
		depth == 0 && facts.KnownBits(f, v).Ones != 0 || s.testedOrder(v, v, m.Zero(t), true)&equal == 0
}

func (s *simplifier) isMadeNonZero(v ir.Value, depth int) bool {
	f := s.f
	operand := func(i int) bool { return s.isNonZero(f.Operand(v, i), depth) }
	switch op, wrapless := f.Op(v), s.has(v, ir.FlagNUW|ir.FlagNSW); {
	case op == ir.OpZExt, op == ir.OpSExt, (op == ir.OpShl || op == ir.OpTrunc) && wrapless, s.has(v, ir.FlagExact),
		op == ir.OpPtrToInt && s.width(v) >= s.width(f.Operand(v, 0)):
		return operand(0)
	case op == ir.OpShl:
		return facts.KnownBits(f, f.Operand(v, 0)).Ones&1 != 0
	case op == ir.OpOr, op == ir.OpAdd && (s.has(v, ir.FlagNUW) ||
		facts.KnownBits(f, f.Operand(v, 1)).IsNonNegative() && facts.KnownBits(f, f.Operand(v, 0)).IsNonNegative()):
		return operand(1) || operand(0)
	case op == ir.OpMul && wrapless:
		return operand(1) && operand(0)
	case op == ir.OpSub && s.is(f.Operand(v, 0), zero):
		return operand(1)
	case op == ir.OpSelect:
		return operand(1) && operand(2)
	case op == ir.OpPhi:
		return s.isNonZeroPhi(v, depth)
	}
	return false
}

func (s *simplifier) isNonZeroPhi(phi ir.Value, depth int) bool {
	f, entries := s.f, s.f.Operands(phi)
	if step, start := facts.Recurrence(f, phi); start.IsConst() && s.has(step, ir.FlagNUW) {
		return s.isNonZero(start, depth)
	}
	if len(entries) > 2*maxFanOut || depth == maxDepth && len(entries) > 4 {
		return false
	}
	for i := 0; i < len(entries); i += 2 {
		if there := s.onEdge(entries[i+1]); entries[i] != phi && !there.isNonZero(entries[i], max(depth, maxDepth-1)) {
			return false
		}
	}
	return true
}

func (s *simplifier) isPowerOfTwoOrZero(v ir.Value, depth int) bool {
	if n, ok := facts.Number(s.m, v); ok || depth == maxDepth {
		return ok && n&(n-1) == 0
	}
	switch f := s.f; f.Op(v) {
	case ir.OpShl, ir.OpLShr, ir.OpZExt:
		return s.isPowerOfTwoOrZero(f.Operand(v, 0), depth+1)
	case ir.OpSelect:
		return s.isPowerOfTwoOrZero(f.Operand(v, 1), depth+1) && s.isPowerOfTwoOrZero(f.Operand(v, 2), depth+1)
	case ir.OpAnd:
		return s.isPowerOfTwoOrZero(f.Operand(v, 1), depth+1) || s.isPowerOfTwoOrZero(f.Operand(v, 0), depth+1)
	}
	return false
}
