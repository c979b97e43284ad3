package facts

import (
	"slices"

	"splinter/core/eval"
	"splinter/core/ir"
)

// MaxTestedUses is how many uses of a value are searched for a branch or an access that rules out zero.
const MaxTestedUses = 20

// NeverNull reports whether a pointer is not null, or else is poison, when the instruction at runs.
// A phi is judged by the entries that it has now.
func (q *Function) NeverNull(v, at ir.Value) bool {
	q.stepsLeft = maxSteps
	return q.neverNull(v, at, 0)
}

func (q *Function) neverNull(v, at ir.Value, depth int) bool {
	f, m := q.F, q.F.Module
	if kind := m.ConstKind(v); kind != ir.NotConst && kind != ir.ConstExpr {
		g := m.GlobalOf(v)
		return g != nil && g.Linkage != ir.ExternWeak && m.AddrSpaceOf(g) == 0 || kind == ir.ConstInt && !m.IsZero(v)
	}
	if promises(f, v, ir.AttrNonNull, ir.MDNonNull) {
		return true
	}
	if size, _ := extent(f, v); (size > 0 || f.Op(v) == ir.OpAlloca) && f.Op(v) != ir.OpLoad && q.nullIsInvalid(v) {
		return true
	}
	return depth < maxDepth && q.step() && (q.madeNonNull(v, at, depth+1) || v.IsLocal() && q.usedAsNonNull(v, at))
}

// nullIsInvalid reports whether no object can lie at the null pointer of v's type.
func (q *Function) nullIsInvalid(v ir.Value) bool { return NullIsInvalid(q.F, q.F.TypeOf(v)) }

// madeNonNull looks at how v is computed.
func (q *Function) madeNonNull(v, at ir.Value, depth int) bool {
	f, m := q.F, q.F.Module
	switch o := operationOf(f, v); o.op {
	case ir.OpGEP:
		if o.flags&ir.FlagNUW == 0 && (o.flags&ir.FlagInBounds == 0 || !q.nullIsInvalid(v)) {
			return false
		}
		offset, _ := eval.GEPOffset(m, o.elemType, o.operands[1:])
		return offset != 0 || q.neverNull(o.operands[0], at, depth)
	case ir.OpBitCast, ir.OpIntToPtr, ir.OpPtrToInt:
		from, to := f.TypeOf(o.operands[0]), f.TypeOf(v)
		return m.Kind(from) != ir.KindVector && m.BitSize(from) <= m.BitSize(to) && q.neverNull(o.operands[0], at, depth)
	case ir.OpSelect:
		return q.neverNull(o.operands[1], at, depth) && q.neverNull(o.operands[2], at, depth)
	case ir.OpPhi:
		for i := 0; i < len(o.operands); i += 2 {
			if o.operands[i] != v && !q.neverNull(o.operands[i], f.Last(o.operands[i+1].Block()), max(depth, maxDepth-1)) {
				return false
			}
		}
		return true
	case ir.OpCall, ir.OpInvoke:
		from := returnedArgument(f, v)
		return from != ir.NoValue && q.neverNull(from, at, depth)
	}
	return false
}

// usedAsNonNull looks for an assumption, a branch or an access that rules out null before at.
func (q *Function) usedAsNonNull(v, at ir.Value) bool {
	f, seen := q.F, 0
	for u := f.FirstUse(v); u != ir.NoUse && q.step(); u = f.NextUse(u) {
		user, i := f.User(u), f.OperandIndex(u)
		seen++
		if f.Op(user) == ir.OpICmp && f.Module.IsZero(f.Operand(user, 1-i)) && q.testRulesOutNull(user, at, seen <= MaxTestedUses) {
			return true
		}
		if seen <= MaxTestedUses && q.trapsOnNull(user, i) && q.Dominates(user, at) {
			return true
		}
	}
	return false
}

func (q *Function) trapsOnNull(user ir.Value, i int) bool {
	f := q.F
	v := f.Operand(user, i)
	switch in := f.Instr(user); in.Op {
	case ir.OpLoad, ir.OpStore:
		return trapsOnPoison(f, user, i) && !in.IsVolatile() && q.nullIsInvalid(v)
	case ir.OpCall, ir.OpInvoke:
		return i < len(f.CallArgs(user)) && (hasParamAttr(f, user, i, ir.AttrNonNull) && hasParamAttr(f, user, i, ir.AttrNoUndef) ||
			hasParamAttr(f, user, i, ir.AttrDereferenceable) && q.nullIsInvalid(v))
	}
	return false
}

// testRulesOutNull reports whether a comparison with null is assumed or, if branches count, found to be unequal.
func (q *Function) testRulesOutNull(test, at ir.Value, branchesCount bool) bool {
	f := q.F
	side := slices.Index([]ir.Predicate{ir.IntNE, ir.IntEQ}, f.Instr(test).Predicate())
	for u := f.FirstUse(test); side >= 0 && u != ir.NoUse && q.step(); u = f.NextUse(u) {
		user := f.User(u)
		if side == 0 && f.IntrinsicOf(user) == ir.Assume && q.HoldsAt(user, at) || branchesCount && f.Op(user) == ir.OpBr &&
			q.EdgeDominates(f.BlockOf(user), f.Operand(user, 1+side).Block(), f.BlockOf(at)) {
			return true
		}
	}
	return false
}

// HoldsAt reports whether an assumption has run before at, or is sure to run just after. It never
// holds at its own condition, which it would otherwise fold away.
func (q *Function) HoldsAt(assume, at ir.Value) bool {
	const window = 15
	f := q.F
	if dominates := q.Dominates(assume, at); dominates || f.BlockOf(assume) != f.BlockOf(at) {
		return dominates
	}
	for steps := 0; at != assume; steps++ {
		if steps == window || MayStop(f, at) || steps == 0 && at == f.Operand(assume, 0) {
			return false
		}
		at = f.SkipDebug(f.Next(at))
	}
	return true
}
