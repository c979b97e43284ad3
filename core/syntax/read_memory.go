package syntax

import (
	"splinter/core/eval"
	"splinter/core/ir"
)

func hasAlignment(op ir.Op) bool {
	return op >= ir.OpAlloca && op <= ir.OpAtomicRMW && op != ir.OpGEP && op != ir.OpFence
}

func (r *Reader) alignByDefault(in *ir.Instr) {
	m := r.Module
	switch in.Op {
	case ir.OpAlloca:
		in.Align = m.PrefAlign(in.ElemType)
	case ir.OpLoad, ir.OpStore:
		if in.Ordering() != ir.NotAtomic {
			failAt(in.Pos, "atomic %s must have explicit non-zero alignment", in.Op)
		}
		if in.Align = m.ABIAlign(in.Type); in.Op == ir.OpStore {
			in.Align = m.ABIAlign(r.f.TypeOf(r.values[0]))
		}
	case ir.OpCmpXchg, ir.OpAtomicRMW:
		in.Align = ir.AlignOf(max(1, m.StoreSize(r.f.TypeOf(r.values[1]))))
	}
}

func (r *Reader) readMemoryInstr(in *ir.Instr, atomic bool) {
	m := r.Module
	var rmw ir.RMWOp
	switch in.Op {
	case ir.OpAlloca:
		in.Type, in.ElemType = ir.Ptr, r.readType()
		r.values = append(r.values, m.Int(ir.I32, 1))
		return
	case ir.OpGEP:
		r.readGEP(in)
		return
	case ir.OpLoad:
		in.Type = r.readPointerOperand()
	case ir.OpStore:
		r.operand()
		r.nextOperand()
	case ir.OpCmpXchg:
		r.operand()
		in.Type = m.StructType([]ir.Type{r.nextOperand(), ir.I1}, false)
		r.nextOperand()
	case ir.OpAtomicRMW:
		rmw = readNamed(&r.lexer, 0, ir.NumRMWOps, "an operation such as 'add'")
		r.operand()
		in.Type = r.nextOperand()
	}
	if !atomic && (in.Op == ir.OpLoad || in.Op == ir.OpStore) {
		return
	}
	in.List = r.readSyncScope()
	const what = "an ordering such as 'seq_cst'"
	ordering, onFailure := readNamed(&r.lexer, ir.Unordered, ir.NumOrderings, what), ir.NotAtomic
	if in.Op == ir.OpCmpXchg {
		onFailure = readNamed(&r.lexer, ir.Unordered, ir.NumOrderings, what)
	}
	in.Mode = ir.AtomicMode(ordering, onFailure, rmw)
}

func (r *Reader) readSyncScope() ir.List {
	var scope string
	if r.acceptWord("singlethread") {
		scope = "singlethread"
	} else if r.acceptWord("syncscope") {
		r.expect('(')
		scope = r.string()
		r.expect(')')
	}
	if scope == "" {
		return 0
	}
	return r.Module.NewList([]uint32{uint32(r.Module.Sym(scope))})
}

// readPointerOperand reads "T, ptr %p", or the old "T* %p", and returns T.
func (r *Reader) readPointerOperand() ir.Type {
	t := r.readType()
	if pointee := r.pointee; r.tok != ',' && pointee != ir.NoType {
		r.bareOperand(t)
		return pointee
	}
	r.nextOperand()
	return t
}

func (r *Reader) readGEP(in *ir.Instr) {
	in.ElemType = r.readPointerOperand()
	for r.continues() {
		r.operand()
	}
	if in.Type = eval.GEPType(r.Module, in.ElemType, r.values, r.f.TypeOf); in.Type == ir.NoType {
		failAt(in.Pos, "invalid getelementptr base or indices for '%s'", r.Module.TypeString(in.ElemType))
	}
}
