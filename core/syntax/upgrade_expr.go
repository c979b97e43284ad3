package syntax

import (
	"slices"

	"splinter/core/diag"
	"splinter/core/eval"
	"splinter/core/ir"
)

// Most operations were once allowed in constant expressions. One that folds becomes its value. One
// that does not is held as a retired expression until its body has been read, and then becomes instructions.

func isRetiredOp(op ir.Op) bool {
	switch op {
	case ir.OpAdd, ir.OpSub, ir.OpXor, ir.OpTrunc, ir.OpGEP, ir.OpExtractElement, ir.OpInsertElement:
		return false
	}
	return op < ir.OpPtrToInt || op > ir.OpAddrSpaceCast
}

func (r *Reader) holdsRetired(v ir.Value) bool {
	m := r.Module
	return r.sawRetired && v.IsConst() &&
		(m.ConstKind(v) == ir.ConstExpr && isRetiredOp(m.Const(v).Op) || slices.ContainsFunc(m.ConstOperands(v), r.holdsRetired))
}

// retired makes an expression that did not fold. Only a body has room for the instructions that it needs.
func (r *Reader) retired(c ir.Constant, operands []ir.Value, pos diag.Pos) ir.Value {
	if r.f == nil {
		failAt(pos, "LLVM 22 has no %s constant expression, and outside a function this one cannot become an instruction", c.Op)
	}
	r.sawRetired, c.Kind = true, ir.ConstExpr
	return r.Module.NewConst(c, operands...)
}

// readRetiredExpr reads a comparison or a select of constants.
func (r *Reader) readRetiredExpr(op ir.Op, pos diag.Pos) ir.Value {
	m, c := r.Module, ir.Constant{Op: op}
	var folded ir.Value
	var operands []ir.Value
	if op == ir.OpSelect {
		operands = r.readConstantOperands(3, 3)
		c.Type = m.Const(operands[1]).Type
		r.checkType(operands[2], c.Type, pos)
		if m.Const(operands[0]).Type != ir.I1 {
			r.checkType(operands[0], m.WithScalar(c.Type, ir.I1), pos)
		}
		folded = eval.Select(m, operands[0], operands[1], operands[2])
	} else {
		predicate := r.readPredicate(op)
		operands = r.readConstantOperands(2, 2)
		t := m.Const(operands[0]).Type
		r.checkType(operands[1], t, pos)
		if kind := m.ScalarKind(t); op == ir.OpFCmp && kind != ir.KindFloat || op == ir.OpICmp && kind != ir.KindInt && kind != ir.KindPointer {
			failAt(pos, "invalid operands for %s", op)
		}
		c.Type, c.Aux, folded = m.WithScalar(t, ir.I1), uint32(predicate), eval.Compare(m, predicate, operands[0], operands[1])
	}
	if folded != ir.NoValue {
		return folded
	}
	return r.retired(c, operands, pos)
}

// expandRetired turns the retired expressions of the body just read into instructions.
func (r *Reader) expandRetired() {
	f := r.f
	// The entries of a phi for one block must stay equal.
	onEdge := map[[2]ir.Value]ir.Value{}
	for user := range ir.Value(f.NumValues()) {
		for i := range f.Operands(user) {
			v := f.Operand(user, i)
			switch op := f.Op(user); {
			case !r.holdsRetired(v):
			case op.IsDebug():
				f.SetOperand(user, i, r.Module.Poison(f.TypeOf(v)))
			case op == ir.OpPhi:
				key := [2]ir.Value{v, f.Operand(user, i+1)}
				if onEdge[key] == ir.NoValue {
					onEdge[key] = r.expand(v, f.Last(key[1].Block()), user)
				}
				f.SetOperand(user, i, onEdge[key])
			default:
				f.SetOperand(user, i, r.expand(v, user, user))
			}
		}
	}
	r.sawRetired = false
}

// expand computes a constant before an instruction, for a user.
func (r *Reader) expand(v, before, user ir.Value) ir.Value {
	if !r.holdsRetired(v) {
		return v
	}
	m, f := r.Module, r.f
	c, operands := *m.Const(v), slices.Clone(m.ConstOperands(v))
	// A division on behalf of a phi would also run on the block's other edges, where it might trap.
	divides := c.Op >= ir.OpUDiv && c.Op <= ir.OpSRem
	if c.Kind != ir.ConstExpr || f.Op(before).IsPad() || divides && before != user {
		failAt(f.Instr(user).Pos, "this holds a constant expression that LLVM 22 no longer has; write it as an instruction")
	}
	for i, operand := range operands {
		operands[i] = r.expand(operand, before, user)
	}
	in := ir.Instr{Op: c.Op, Flags: c.Flags, Type: c.Type, Loc: f.Instr(before).Loc, Pos: f.Instr(user).Pos}
	if c.Op == ir.OpGEP {
		in.ElemType = ir.Type(c.Aux)
	} else {
		in.Mode = uint16(c.Aux)
	}
	computed := f.NewInstr(&in, operands...)
	f.InsertBefore(computed, before)
	return computed
}
