package simplify

import (
	"math"

	"splinter/core/eval"
	"splinter/core/facts"
	"splinter/core/ir"
)

// binding holds the value of each term of a rule.
type binding [maxTerms]ir.Value

// rewrite returns the result, of type t, of the first rule that matches an operation.
func (s *simplifier) rewrite(root *term, t ir.Type, operands ...ir.Value) ir.Value {
	var values binding
	candidates, kinds := rules()[root.op], s.kinds(operands)
	for i := range candidates {
		r := &candidates[i]
		if head := &r.terms[0]; r.needs&^kinds != 0 || r.isFact || head.flags&^root.flags != 0 || head.pred != root.pred ||
			head.name != root.name || !s.matchOperands(r, 0, operands, &values) {
			continue
		}
		if r.result.literal != notLiteral {
			return s.constant(r.result.literal, t)
		}
		if v := values[r.result.first]; s.f.TypeOf(v) == t {
			return v
		}
	}
	return ir.NoValue
}

// ruledOrder returns the orders of two integers that the rules leave possible.
func (s *simplifier) ruledOrder(x, y ir.Value) orders {
	var values binding
	possible, forward, backward := anyOrder, []ir.Value{x, y}, []ir.Value{y, x}
	candidates, kinds := rules()[ir.OpICmp], s.kinds(forward)
	for i := range candidates {
		if r := &candidates[i]; r.isFact && r.needs&^kinds == 0 {
			if s.matchOperands(r, 0, forward, &values) {
				possible &= ordersOf(r.terms[0].pred)
			}
			if s.matchOperands(r, 0, backward, &values) {
				possible &= ordersOf(eval.Swapped(r.terms[0].pred))
			}
		}
	}
	return possible
}

func (s *simplifier) kinds(values []ir.Value) (kinds uint64) {
	for _, v := range values {
		kinds |= kindBit(s.f.Op(v))
	}
	return kinds
}

// matchOperands binds the operands of term i, each way round if they commute, and matches the terms after it.
func (s *simplifier) matchOperands(r *rule, i int, operands []ir.Value, values *binding) bool {
	t := &r.terms[i]
	for j, at := range t.operands {
		values[at] = operands[j]
	}
	if matched := s.matchFrom(r, i+1, values); matched || !t.commutes {
		return matched
	}
	values[t.operands[0]], values[t.operands[1]] = operands[1], operands[0]
	return s.matchFrom(r, i+1, values)
}

func (s *simplifier) matchFrom(r *rule, i int, values *binding) bool {
	for f := s.f; i < len(r.terms); i++ {
		switch t, v := &r.terms[i], values[i]; {
		case t.op != ir.OpNone:
			return f.Op(v) == t.op && t.flags&^f.Instr(v).Flags == 0 && (t.op != ir.OpCall || facts.IntrinsicName(f, v) == t.name) &&
				s.matchOperands(r, i, f.Operands(v), values)
		case t.literal != notLiteral:
			// A lane of poison spoils that lane of the result anyway, unless a select passes it over.
			if !s.is(v, t.literal) || r.terms[0].op == ir.OpSelect && s.m.ConstKind(v) == ir.ConstAggregate {
				return false
			}
		case v != values[t.first]:
			return false
		}
	}
	for i := range r.terms {
		if name := r.terms[i].name; name == "n" && !s.isNonZero(values[i], 0) || name == "p" && !s.isPowerOfTwoOrZero(values[i], 0) {
			return false
		}
	}
	return true
}

var floatValues = [...]float64{floatZero: 0, floatMinusZero: math.Copysign(0, -1), floatOne: 1}

// is reports whether v is a literal, in each lane that is not poison.
func (s *simplifier) is(v ir.Value, l literal) bool {
	m := s.m
	switch {
	case !v.IsConst():
		return false
	case l == undef:
		return m.ConstKind(v) == ir.ConstUndef && !s.keepsUndef
	}
	v = eval.LooseSplatValue(m, v)
	switch kind := m.ConstKind(v); {
	case l == zero || l == floatZero:
		return m.IsZero(v)
	case kind == ir.ConstInt && l < floatZero, kind == ir.ConstFloat && l > floatZero:
		return v == s.constant(l, m.Const(v).Type)
	}
	return false
}

// constant returns a literal of type t, or NoValue for a float that is too wide to be made here.
func (s *simplifier) constant(l literal, t ir.Type) ir.Value {
	m, scalar := s.m, s.m.Scalar(t)
	switch l {
	case zero, floatZero:
		return m.Zero(t)
	case undef:
		return m.Undef(t)
	case one:
		return s.number(t, 1)
	case allOnes:
		return eval.AllOnes(m, t)
	case signedMax:
		return eval.Binary(m, ir.OpSub, 0, s.constant(signedMin, t), s.number(t, 1))
	case signedMin:
		return eval.Binary(m, ir.OpShl, 0, s.number(t, 1), s.number(t, m.BitSize(scalar)-1))
	}
	if scalar > ir.Double {
		return ir.NoValue
	}
	return eval.Broadcast(m, t, m.FloatBits(scalar, eval.EncodeFloat(scalar, floatValues[l])))
}

func (s *simplifier) number(t ir.Type, n uint64) ir.Value {
	return eval.Broadcast(s.m, t, s.m.Int(s.m.Scalar(t), n))
}
