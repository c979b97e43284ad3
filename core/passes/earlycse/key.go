package earlycse

import (
	"slices"
	"strings"

	"splinter/core/eval"
	"splinter/core/facts"
	"splinter/core/ir"
)

// The first word of a key is an ir.Op, or one of these.
const (
	keyMemory    = ir.Value(ir.NumOps) + iota // what was last loaded from, or stored to, a pointer
	keyInvariant                              // since when some bytes have not changed
	keyOffset                                 // a pointer plus a constant
	keyExtremum                               // a minimum or maximum, written as a select
	keyChoice                                 // a select on a comparison
)

func (p *Pass) keyOf(words ...ir.Value) []ir.Value {
	p.key = append(p.key[:0], words...)
	return p.key
}

// isPure reports whether the result of an instruction depends on its operands alone.
func (p *Pass) isPure(v ir.Value) bool {
	f := p.f
	switch op := f.Op(v); op {
	case ir.OpCall:
		return f.TypeOf(v) != ir.Void && !p.isCoroutine && (facts.CallAccess(f, v) == ir.NoAccess || p.isPureConstrained(v))
	case ir.OpPhi, ir.OpVAArg:
		return false
	default:
		return op.IsBinary() || op.IsCast() || op >= ir.OpFNeg && op <= ir.OpInsertValue
	}
}

var pureConstrained = strings.Fields("fadd fsub fmul fdiv frem fptosi fptoui sitofp uitofp fcmp fcmps")

func (p *Pass) isPureConstrained(call ir.Value) bool {
	if p.f.IntrinsicOf(call) != ir.OtherIntrinsic {
		return false
	}
	name, ok := strings.CutPrefix(facts.IntrinsicName(p.f, call), "experimental.constrained.")
	return ok && slices.Contains(pureConstrained, name) && !facts.HasMode(p.f, call, "fpexcept.strict") && !facts.HasMode(p.f, call, "round.dynamic")
}

// computation returns a key that is the same for instructions that compute the same, flags aside.
func (p *Pass) computation(v ir.Value) []ir.Value {
	f, in, operands := p.f, p.f.Instr(v), p.f.Operands(v)
	mode, commutes, block := ir.Value(in.Mode), eval.Commutes(in.Op), ir.NoValue
	switch in.Op {
	case ir.OpSelect:
		return p.choice(operands[0], operands[1], operands[2])
	case ir.OpICmp, ir.OpFCmp:
		pred, x, y := p.comparison(v)
		return p.keyOf(ir.Value(in.Op), ir.Value(pred), x, y)
	case ir.OpGEP:
		if offset, ok := p.plainOffset(in, operands[1:]); ok {
			return p.keyOf(keyOffset, operands[0], ir.Value(offset), ir.Value(offset>>32))
		}
	case ir.OpCall:
		commutes = facts.IsCommutativeIntrinsic(facts.IntrinsicName(f, v))
		mode |= ir.Value(in.Flags & ir.FlagMustTail) // above the bits of the convention
		if _, ok := f.FnAttr(v, ir.AttrConvergent); ok {
			block = f.BlockOf(v).Value() // other threads may run another block
		}
	}
	p.key = append(p.keyOf(ir.Value(in.Op), mode, ir.Value(in.Type), ir.Value(in.ElemType), ir.Value(in.List), block), operands...)
	if ordered := p.key[len(p.key)-len(operands):]; commutes && ordered[0] > ordered[1] {
		ordered[0], ordered[1] = ordered[1], ordered[0]
	}
	return p.key
}

// plainOffset returns what constant indices add, if no step on the way can leave bounds that the sum keeps.
func (p *Pass) plainOffset(gep *ir.Instr, indices []ir.Value) (offset int64, ok bool) {
	m := p.f.Module
	offset, ok = eval.GEPOffset(m, gep.ElemType, indices)
	return offset, ok && m.Kind(gep.Type) == ir.KindPointer && !slices.ContainsFunc(indices, func(index ir.Value) bool {
		n, _ := m.IntOf(index)
		return n != int64(int32(n)) || n < 0 && len(indices) > 1
	})
}

func (p *Pass) comparison(v ir.Value) (pred ir.Predicate, x, y ir.Value) {
	pred, x, y = p.f.Instr(v).Predicate(), p.f.Operand(v, 0), p.f.Operand(v, 1)
	if x > y || x == y && eval.Swapped(pred) < pred {
		return eval.Swapped(pred), y, x
	}
	return pred, x, y
}

// choice gives one key to the selects that differ only in which way their condition is put.
func (p *Pass) choice(condition, a, b ir.Value) []ir.Value {
	f := p.f
	if f.Op(condition) == ir.OpXor && eval.IsAllOnes(f.Module, f.Operand(condition, 1)) {
		condition, a, b = f.Operand(condition, 0), b, a
	}
	if op := f.Op(condition); op != ir.OpICmp && op != ir.OpFCmp || f.Instr(condition).Flags != 0 {
		return p.keyOf(ir.Value(ir.OpSelect), condition, a, b)
	}
	pred, x, y := p.comparison(condition)
	if a == y && b == x || (a != x || b != y) && eval.Inverse(pred) < pred {
		pred, a, b = eval.Inverse(pred), b, a
	}
	if a == x && b == y && pred >= ir.IntUGT && f.Module.ScalarKind(f.TypeOf(x)) == ir.KindInt {
		return p.keyOf(keyExtremum, ir.Value(pred|1), x, y) // whether it is strict does not matter
	}
	return p.keyOf(keyChoice, ir.Value(pred), x, y, a, b)
}
