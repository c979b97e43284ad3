package simplify

import (
	"slices"

	"splinter/core/eval"
	"splinter/core/facts"
	"splinter/core/ir"
)

// question is an integer operation or comparison, without its two operands.
type question struct {
	op   ir.Op
	pred ir.Predicate
}

// ask simplifies the operation on a pair in which v takes the place of one operand.
func (s *simplifier) ask(q question, pair [2]ir.Value, side int, v ir.Value, nesting int) ir.Value {
	if pair[side] = v; q.op == ir.OpICmp {
		return s.icmp(q.pred, pair[0], pair[1], nesting)
	}
	return s.binary(q.op, 0, pair[0], pair[1], nesting)
}

// overChoices simplifies an operation on a select or a phi by asking about each value that it can choose.
func (s *simplifier) overChoices(q question, x, y ir.Value, nesting int) (v ir.Value) {
	pair := [2]ir.Value{x, y}
	if side := slices.IndexFunc(pair[:], func(v ir.Value) bool { return s.f.Op(v) == ir.OpSelect }); side >= 0 {
		v = s.overSelect(q, pair, side, nesting)
	}
	if side := slices.IndexFunc(pair[:], func(v ir.Value) bool { return s.f.Op(v) == ir.OpPhi }); side >= 0 && v == ir.NoValue {
		v = s.overPhi(q, pair, side, nesting)
	}
	return v
}

func (s *simplifier) overSelect(q question, pair [2]ir.Value, side, nesting int) ir.Value {
	operands := s.f.Operands(pair[side])
	condition := operands[0]
	var results [2]ir.Value
	for i := range results {
		results[i] = s.ask(q, pair, side, operands[1+i], nesting)
		if arms := pair; results[i] == ir.NoValue && q.op == ir.OpICmp && s.f.Op(condition) == ir.OpICmp &&
			slices.Contains(s.f.Operands(condition), pair[1-side]) && slices.Contains(s.f.Operands(condition), operands[1+i]) {
			arms[side] = operands[1+i]
			result, known := s.comparedOrder(condition, i == 0, arms[0], arms[1]).decide(q.pred)
			results[i] = when(known, s.truth(s.f.TypeOf(condition), result))
		}
		if results[i] == ir.NoValue {
			return ir.NoValue
		}
	}
	switch {
	case results[0] == results[1] || s.isPoison(results[1]):
		return results[0]
	case s.isPoison(results[0]):
		return results[1]
	case results == [2]ir.Value(operands[1:]):
		return pair[side]
	}
	return when(s.f.TypeOf(results[0]) == s.f.TypeOf(condition) && eval.IsAllOnes(s.m, results[0]) && s.m.IsZero(results[1]), condition)
}

// onEdge returns a simplifier for the end of a block that a phi names.
func (s *simplifier) onEdge(label ir.Value) simplifier {
	return simplifier{s.f, s.m, s.q, s.f.Last(label.Block()), s.keepsUndef}
}

func (s *simplifier) overPhi(q question, pair [2]ir.Value, side, nesting int) (common ir.Value) {
	phi, entries := pair[side], s.f.Operands(pair[side])
	if len(entries) > 2*maxFanOut || !s.dominates(pair[1-side], phi) {
		return ir.NoValue
	}
	// Wide phis of wide phis would multiply the work.
	if len(entries) > maxFanOut/4 {
		nesting = 0
	}
	for i := 0; i < len(entries); i += 2 {
		if there := s.onEdge(entries[i+1]); entries[i] != phi {
			v := there.ask(q, pair, side, entries[i], nesting)
			if v == ir.NoValue || common != ir.NoValue && v != common {
				return ir.NoValue
			}
			common = v
		}
	}
	return when(s.dominates(common, phi), common)
}

// choice simplifies a select.
func (s *simplifier) choice(t ir.Type, condition, x, y ir.Value, nesting int) ir.Value {
	switch {
	case s.isPoison(condition):
		return s.m.Poison(t)
	case s.is(condition, undef) && y.IsConst(), s.is(condition, zero), s.isPoison(x), s.is(x, undef) && s.poisons(y, condition, 0):
		return y
	case s.is(condition, undef), s.is(condition, one), x == y, s.isPoison(y), s.is(y, undef) && s.poisons(x, condition, 0):
		return x
	}
	if t == s.f.TypeOf(condition) {
		if v := s.rewrite(&term{op: ir.OpSelect}, t, condition, x, y); v != ir.NoValue {
			return v
		}
	}
	if v := s.choiceByEquality(condition, x, y, nesting); v != ir.NoValue {
		return v
	}
	if entry, truth := EntryCondition(s.f, s.f.BlockOf(s.at)); s.f.TypeOf(entry) == s.f.TypeOf(condition) {
		if result, known := s.implies(entry, truth, condition, 0); known && result {
			return x
		} else if known {
			return y
		}
	}
	return ir.NoValue
}

// poisons reports whether v is poison only when a condition is too.
func (s *simplifier) poisons(v, condition ir.Value, depth int) bool {
	if v == condition || depth == 0 && s.neverPoison(v) {
		return true
	}
	op := s.f.Op(condition)
	return depth < 2 && (op.IsBinary() || op == ir.OpICmp) &&
		(s.poisons(v, s.f.Operand(condition, 0), depth+1) || s.poisons(v, s.f.Operand(condition, 1), depth+1))
}

// choiceByEquality drops a select on a == b whose other arm gives the same in that case anyway.
func (s *simplifier) choiceByEquality(condition, ifEqual, otherwise ir.Value, nesting int) ir.Value {
	f := s.f
	if f.Op(condition) != ir.OpICmp || f.Instr(condition).Predicate() > ir.IntNE {
		return ir.NoValue
	}
	if f.Instr(condition).Predicate() == ir.IntNE {
		ifEqual, otherwise = otherwise, ifEqual
	}
	for i, old := range f.Operands(condition) {
		// Equal pointers may still point into different objects, and undef equals nothing twice.
		v := f.Operand(condition, 1-i)
		if old.IsConst() || v.IsConst() && !facts.IsWellDefined(f, v) || s.m.ScalarKind(f.TypeOf(v)) == ir.KindPointer && !s.m.IsZero(v) {
			continue
		}
		if s.substituted(ifEqual, old, v, false, nesting) == s.substituted(otherwise, old, v, true, nesting) {
			return otherwise
		}
	}
	return ir.NoValue
}

// substituted returns what v comes to, lane by lane, if old equals another value; or else v itself.
// If exact, the result is poison whenever v is.
func (s *simplifier) substituted(v, old, equal ir.Value, exact bool, nesting int) ir.Value {
	f := s.f
	op := f.Op(v)
	if v == old {
		return equal
	}
	if nesting == 0 || !op.IsBinary() && op != ir.OpICmp && op != ir.OpSelect && (op < ir.OpTrunc || op > ir.OpSExt) || op >= ir.OpFAdd && op <= ir.OpFRem {
		return v
	}
	var buffer [3]ir.Value
	operands := buffer[:0]
	for _, operand := range f.Operands(v) {
		if operand.IsConst() && !facts.IsWellDefined(f, operand) {
			return v
		}
		operands = append(operands, s.substituted(operand, old, equal, exact, nesting-1))
	}
	result := ir.NoValue
	switch {
	case slices.Equal(operands, f.Operands(v)):
	case exact:
		result = s.exactly(f.Instr(v), operands)
	default:
		result = s.instr(v, operands, nesting-1)
	}
	if result == ir.NoValue {
		return v
	}
	return result
}

// exactly folds only what cannot hide poison.
func (s *simplifier) exactly(in *ir.Instr, operands []ir.Value) ir.Value {
	switch op := in.Op; {
	case op == ir.OpAdd || op == ir.OpOr || op == ir.OpXor:
		if s.m.IsZero(operands[0]) {
			return operands[1]
		}
		fallthrough
	case op == ir.OpSub || op >= ir.OpShl && op <= ir.OpAShr:
		if s.m.IsZero(operands[1]) {
			return operands[0]
		}
	}
	switch {
	case in.Flags != 0:
		return ir.NoValue
	case (in.Op == ir.OpAnd || in.Op == ir.OpOr) && operands[0] == operands[1]:
		return operands[0]
	}
	return eval.Instr(s.m, in, operands)
}
