package simplify

import (
	"splinter/core/eval"
	"splinter/core/facts"
	"splinter/core/ir"
)

// orders is a set of the five ways in which two integers can compare, unsigned and signed at once.
// A predicate is such a set, and so is all that is known of a pair. For floats the set is the
// predicate's own bits.
type orders uint8

const (
	equal orders = 1 << iota
	belowAndLess
	belowButGreater
	aboveButLess
	aboveAndGreater

	below    = belowAndLess | belowButGreater
	above    = aboveButLess | aboveAndGreater
	less     = belowAndLess | aboveButLess
	greater  = belowButGreater | aboveAndGreater
	unequal  = below | above
	sameSign = equal | belowAndLess | aboveAndGreater
	anyOrder = equal | unequal
)

var predicateOrders = [...]orders{
	equal, unequal, above, above | equal, below, below | equal, greater, greater | equal, less, less | equal,
}

func ordersOf(pred ir.Predicate) orders {
	if pred < ir.IntEQ {
		return orders(pred)
	}
	return predicateOrders[pred-ir.IntEQ]
}

// decide says whether a predicate holds in all of the orders, or in none.
func (o orders) decide(pred ir.Predicate) (result, known bool) {
	return o&^ordersOf(pred) == 0, o&^ordersOf(pred) == 0 || o&ordersOf(pred) == 0
}

// intervalOrder returns the orders that members of two intervals can be in.
func intervalOrder(x, y facts.Interval) orders {
	possible := anyOrder
	if x.Mask == 0 {
		return possible
	}
	if !x.Has(y.Low) && !y.Has(x.Low) {
		possible = unequal
	}
	exclude := func(origin uint64, lower, higher orders) {
		leastX, greatestX := x.Bounds(origin)
		leastY, greatestY := y.Bounds(origin)
		if leastX >= greatestY {
			possible &^= lower
		}
		if greatestX <= leastY {
			possible &^= higher
		}
	}
	exclude(0, below, above)
	exclude(x.Sign(), less, greater)
	return possible
}

// satisfying returns the integers that stand in a relation to some member of y. If there are none, it returns all.
func satisfying(pred ir.Predicate, y facts.Interval) facts.Interval {
	origin, strict := uint64(0), uint64(1-ordersOf(pred)&equal)
	if pred >= ir.IntSGT {
		origin = y.Sign()
	}
	least, greatest := y.Bounds(origin)
	switch {
	case pred == ir.IntEQ:
		return y
	case pred == ir.IntNE && y.Span == 0:
		return y.To(y.Low+1, y.Low-1)
	case pred == ir.IntNE:
		return y.To(0, y.Mask)
	case ordersOf(pred)&belowAndLess != 0:
		return y.To(origin, origin+greatest-strict)
	}
	return y.To(origin+least+strict, origin-1)
}

// negated returns what a not negates.
func (s *simplifier) negated(v ir.Value) ir.Value {
	return when(eval.IsAllOnes(s.m, s.operand(v, ir.OpXor, 1)), s.operand(v, ir.OpXor, 0))
}

// Conjuncts returns the two conditions that must both have a truth value for v to have it: the
// operands of an and if it is true and of an or if it is false, written as such or as a select.
func Conjuncts(f *ir.Function, v ir.Value, truth bool) (first, second ir.Value) {
	switch op := f.Op(v); {
	case op == ir.OpAnd && truth, op == ir.OpOr && !truth:
		return f.Operand(v, 0), f.Operand(v, 1)
	case op != ir.OpSelect || f.TypeOf(v) != f.TypeOf(f.Operand(v, 0)):
	case truth && f.Module.IsZero(f.Operand(v, 2)):
		return f.Operand(v, 0), f.Operand(v, 1)
	case !truth && eval.IsAllOnes(f.Module, f.Operand(v, 1)):
		return f.Operand(v, 0), f.Operand(v, 2)
	}
	return ir.NoValue, ir.NoValue
}

// impliedOrder returns the orders that x and y can be in, lane by lane, when a condition has a truth value.
func (s *simplifier) impliedOrder(condition ir.Value, truth bool, x, y ir.Value, depth int) orders {
	f := s.f
	if op := f.Op(condition); op == ir.OpICmp || op == ir.OpFCmp {
		return s.comparedOrder(condition, truth, x, y)
	}
	if depth == maxDepth {
		return anyOrder
	}
	if inner := s.negated(condition); inner != ir.NoValue {
		return s.impliedOrder(inner, !truth, x, y, depth+1)
	}
	if first, second := Conjuncts(f, condition, truth); first != ir.NoValue {
		return s.impliedOrder(first, truth, x, y, depth+1) & s.impliedOrder(second, truth, x, y, depth+1)
	}
	return anyOrder
}

func (s *simplifier) comparedOrder(compare ir.Value, truth bool, x, y ir.Value) orders {
	f := s.f
	pred, a, b := f.Instr(compare).Predicate(), f.Operand(compare, 0), f.Operand(compare, 1)
	if !truth {
		pred = eval.Inverse(pred)
	}
	if b == x || a == y {
		pred, a, b = eval.Swapped(pred), b, a
	}
	switch {
	case a == x && b == y && s.has(compare, ir.FlagSameSign):
		return ordersOf(pred) & sameSign
	case a == x && b == y:
		return ordersOf(pred)
	case pred < ir.IntEQ:
	case a == x && (b.IsConst() || y.IsConst()):
		return intervalOrder(satisfying(pred, facts.IntervalOf(f, b)), facts.IntervalOf(f, y))
	case b == y && !b.IsConst() && (a.IsConst() || x.IsConst()):
		return intervalOrder(facts.IntervalOf(f, x), satisfying(eval.Swapped(pred), facts.IntervalOf(f, a)))
	}
	return anyOrder
}

// implies says what one condition's truth value decides about another of the same type.
func (s *simplifier) implies(condition ir.Value, truth bool, other ir.Value, depth int) (result, known bool) {
	f := s.f
	switch op := f.Op(other); {
	case other == condition || other == s.negated(condition):
		return truth == (other == condition), true
	case op == ir.OpICmp || op == ir.OpFCmp:
		return s.impliedOrder(condition, truth, f.Operand(other, 0), f.Operand(other, 1), depth).decide(f.Instr(other).Predicate())
	case depth == maxDepth:
		return false, false
	case s.negated(other) != ir.NoValue:
		result, known = s.implies(condition, truth, s.negated(other), depth+1)
		return !result, known
	}
	for _, needed := range [...]bool{true, false} {
		first, second := Conjuncts(f, other, needed)
		for _, part := range [...]ir.Value{first, second} {
			if part != ir.NoValue {
				if result, known = s.implies(condition, truth, part, depth+1); known && result != needed {
					return result, true
				}
			}
		}
	}
	return false, false
}

// EntryCondition returns the condition of the branch that is the only way into a block, and its
// truth value there; or NoValue.
func EntryCondition(f *ir.Function, b ir.Block) (condition ir.Value, truth bool) {
	edge := f.FirstUse(b.Value())
	if b == ir.NoBlock || edge == ir.NoUse || f.NextUse(edge) != ir.NoUse || f.Op(f.User(edge)) != ir.OpBr || f.OperandIndex(edge) == 0 {
		return ir.NoValue, false
	}
	return f.Operand(f.User(edge), 0), f.OperandIndex(edge) == 1
}

// branchOrder returns what the branch into this block shows of two values.
func (s *simplifier) branchOrder(x, y ir.Value) orders {
	condition, truth := EntryCondition(s.f, s.f.BlockOf(s.at))
	return s.impliedOrder(condition, truth, x, y, 0)
}

// testedOrder returns what the comparisons that use v show of x and y, if they were assumed or,
// with branches, branched on.
func (s *simplifier) testedOrder(v, x, y ir.Value, branches bool) orders {
	f, possible, steps := s.f, anyOrder, 0
	if s.q == nil || s.at == ir.NoValue || !v.IsLocal() {
		return possible
	}
	for u, count := f.FirstUse(v), 0; u != ir.NoUse && count < maxFanOut; u, count = f.NextUse(u), count+1 {
		test := f.User(u)
		branches = branches && count < facts.MaxTestedUses
		for use := f.FirstUse(test); f.Op(test) == ir.OpICmp && use != ir.NoUse && steps < maxFanOut; use, steps = f.NextUse(use), steps+1 {
			user := f.User(use)
			if f.IntrinsicOf(user) == ir.Assume && f.OperandIndex(use) == 0 && s.q.HoldsAt(user, s.at) {
				possible &= s.comparedOrder(test, true, x, y)
			}
			for side := 1; side <= 2 && branches && f.Op(user) == ir.OpBr; side++ {
				if shown := s.comparedOrder(test, side == 1, x, y); possible&^shown != 0 &&
					s.q.EdgeDominates(f.BlockOf(user), f.Operand(user, side).Block(), f.BlockOf(s.at)) {
					possible &= shown
				}
			}
		}
	}
	return possible
}
