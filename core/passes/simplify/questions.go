package simplify

import (
	"splinter/core/facts"
	"splinter/core/ir"
)

// Negated returns what v negates if it is a not, and otherwise NoValue.
func Negated(f *ir.Function, v ir.Value) ir.Value {
	s := simplifier{f: f, m: f.Module}
	return s.negated(v)
}

// OnEntry says what the branch that is the only way into a block decides about a condition.
func OnEntry(f *ir.Function, b ir.Block, condition ir.Value) (result, known bool) {
	tested, truth := EntryCondition(f, b)
	if tested == ir.NoValue {
		return false, false
	}
	s := simplifier{f: f, m: f.Module}
	return s.implies(tested, truth, condition, 0)
}

// CompareIntervals says whether an integer comparison holds for all members of two intervals, or for none.
func CompareIntervals(pred ir.Predicate, x, y facts.Interval) (result, known bool) {
	return intervalOrder(x, y).decide(pred)
}

// Satisfying returns the integers that stand in a relation to some member of y. If there are none, it returns all.
func Satisfying(pred ir.Predicate, y facts.Interval) facts.Interval { return satisfying(pred, y) }
