package syntax

import (
	"splinter/core/diag"
	"splinter/core/ir"
)

// readInstr reads one instruction after its name, and returns it unplaced. It is NoValue if an upgrade drops it.
func (r *Reader) readInstr(pos diag.Pos) ir.Value {
	in := ir.Instr{Type: ir.Void, Pos: pos}
	if in.Flags = r.keyword().flags & (ir.FlagTail | ir.FlagMustTail | ir.FlagNoTail); in.Flags != 0 {
		if r.next(); r.keyword().op != ir.OpCall {
			r.expected("'call'")
		}
	}
	if r.keyword().flags == ir.FlagVolatile { // until LLVM 3.0 it came first
		if r.next(); r.keyword().op != ir.OpLoad && r.keyword().op != ir.OpStore {
			r.expected("'load' or 'store'")
		}
		in.Flags = ir.FlagVolatile
	}
	if in.Op = r.keyword().op; in.Op == ir.OpNone || in.Op.IsDebug() {
		r.expectedOneOf("an instruction", func(k *keyword) bool { return k.op != ir.OpNone && !k.op.IsDebug() })
	}
	r.next()
	atomic := (in.Op == ir.OpLoad || in.Op == ir.OpStore) && r.word == 0 && r.acceptWord("atomic")
	in.Flags |= r.readFlags(in.Op)
	r.values, r.droppingAttachments = r.values[:0], false
	switch op := in.Op; {
	case op >= ir.OpAlloca && op <= ir.OpAtomicRMW:
		r.readMemoryInstr(&in, atomic)
	case op.IsCall():
		r.readCall(&in)
	case op.IsTerminator():
		r.readTerminator(&in)
	default:
		r.readComputation(&in)
	}
	for r.accept(',') {
		r.readTrailer(&in)
	}
	if in.Op >= ir.OpAlloca && in.Op <= ir.OpAtomicRMW && in.Align == ir.NoAlign {
		r.alignByDefault(&in)
	}
	if in.Op == ir.OpNone || in.Op.IsDebug() && r.discardDebugInfo() {
		return ir.NoValue
	}
	return r.f.NewInstr(&in, r.values...)
}

func (r *Reader) readFlags(op ir.Op) (flags ir.Flags) {
	for r.keyword().flags&allowedFlags[op] != 0 {
		flags |= r.keyword().flags
		r.next()
	}
	return flags
}

// operand reads a type and a value onto the operand stack, and returns the type.
func (r *Reader) operand() ir.Type {
	t := r.readType()
	r.bareOperand(t)
	return t
}

func (r *Reader) bareOperand(t ir.Type) {
	var v ir.Value
	if r.tok == tokLocalID || r.tok == tokLocal {
		v = r.readLocal(t)
	} else {
		v = r.readConstant(t)
	}
	r.values = append(r.values, v)
}

func (r *Reader) nextOperand() ir.Type {
	r.expect(',')
	return r.operand()
}

func (r *Reader) labelOperand() {
	if r.keyword().typ != ir.Label {
		r.expected("'label'")
	}
	r.next()
	r.bareOperand(ir.Label)
}

// continues takes a comma that is followed by another item of the instruction, not by its attachments.
func (r *Reader) continues() bool {
	if r.tok != ',' {
		return false
	}
	comma := r.start
	if r.next(); r.tok == tokMeta {
		r.seek(comma)
		return false
	}
	return true
}

// readTrailer reads what may follow a comma at the end of an instruction.
func (r *Reader) readTrailer(in *ir.Instr) {
	switch {
	case r.tok == tokMeta:
		r.readAttachment(in)
	case r.keyword().attr == ir.AttrAlign && hasAlignment(in.Op):
		r.next()
		in.Align = r.alignment()
	case in.Op == ir.OpAlloca && r.is("addrspace"):
		in.Type = r.Module.PointerType(r.readAddrSpace(0))
	case in.Op == ir.OpAlloca && len(r.values) == 1 && in.Align == ir.NoAlign:
		r.values = r.values[:0]
		r.operand()
	default:
		r.expected("metadata such as '!dbg'")
	}
}

func (r *Reader) readTerminator(in *ir.Instr) {
	switch in.Op {
	case ir.OpRet:
		if t := r.readResultType(); t != ir.Void {
			r.bareOperand(t)
		}
	case ir.OpBr:
		if r.operand() != ir.Label {
			r.expect(',')
			r.labelOperand()
			r.expect(',')
			r.labelOperand()
		}
	case ir.OpSwitch:
		r.operand()
		r.expect(',')
		r.labelOperand()
		for r.expect('['); !r.accept(']'); r.labelOperand() {
			r.operand()
			r.expect(',')
		}
	case ir.OpIndirectBr:
		r.operand()
		r.expect(',')
		r.readLabelList()
	case ir.OpResume:
		r.operand()
	case ir.OpCleanupRet:
		r.expectWord("from")
		r.bareOperand(ir.Token)
		r.readUnwindDest()
	case ir.OpCatchRet:
		r.expectWord("from")
		r.bareOperand(ir.Token)
		r.expectWord("to")
		r.labelOperand()
	case ir.OpCatchSwitch:
		r.readCatchSwitch(in)
	}
}

func (r *Reader) readLabelList() {
	r.expect('[')
	for first := true; r.more(']', first); first = false {
		r.labelOperand()
	}
}

func (r *Reader) readUnwindDest() (toBlock bool) {
	r.expectWord("unwind")
	if r.acceptWord("to") {
		r.expectWord("caller")
		return false
	}
	r.labelOperand()
	return true
}

func (r *Reader) readCatchSwitch(in *ir.Instr) {
	in.Type = ir.Token
	r.expectWord("within")
	r.bareOperand(ir.Token)
	r.readLabelList()
	if r.readUnwindDest() {
		in.Flags |= ir.FlagUnwinds
		dest := r.values[len(r.values)-1]
		copy(r.values[2:], r.values[1:])
		r.values[1] = dest
	}
}

func (r *Reader) readPredicate(op ir.Op) ir.Predicate {
	if op == ir.OpICmp {
		return readNamed(&r.lexer, ir.IntEQ, ir.NumPredicates, "an icmp predicate such as 'eq'")
	}
	return readNamed(&r.lexer, ir.FloatFalse, ir.IntEQ, "an fcmp predicate such as 'oeq'")
}

func (r *Reader) readComputation(in *ir.Instr) {
	m := r.Module
	switch op := in.Op; {
	case op.IsBinary():
		in.Type = r.operand()
		r.expect(',')
		r.bareOperand(in.Type)
	case op.IsCast():
		r.operand()
		r.expectWord("to")
		in.Type = r.readType()
	case op == ir.OpICmp || op == ir.OpFCmp:
		in.Mode = uint16(r.readPredicate(op))
		t := r.operand()
		r.expect(',')
		r.bareOperand(t)
		in.Type = m.WithScalar(t, ir.I1)
	case op == ir.OpPhi:
		r.readPhi(in)
	case op == ir.OpSelect:
		r.operand()
		in.Type = r.nextOperand()
		r.nextOperand()
	case op == ir.OpFNeg || op == ir.OpFreeze:
		in.Type = r.operand()
	case op == ir.OpVAArg:
		r.operand()
		r.expect(',')
		in.Type = r.readType()
	case op == ir.OpExtractValue || op == ir.OpInsertValue:
		r.readAggregateInstr(in)
	case op.IsPad():
		r.readPad(in)
	default:
		r.readVectorInstr(in)
	}
}

func (r *Reader) readPhi(in *ir.Instr) {
	in.Type = r.readType()
	for more := r.tok == '['; more; more = r.continues() {
		r.expect('[')
		r.bareOperand(in.Type)
		r.expect(',')
		r.bareOperand(ir.Label)
		r.expect(']')
	}
}

func (r *Reader) readVectorInstr(in *ir.Instr) {
	m := r.Module
	vector := r.operand()
	last := r.nextOperand()
	if in.Op != ir.OpExtractElement {
		last = r.nextOperand()
	}
	switch in.Op {
	case ir.OpExtractElement:
		in.Type = m.Scalar(vector)
	case ir.OpInsertElement:
		in.Type = vector
	default:
		in.Type = m.WithScalar(last, m.Scalar(vector))
		r.values[2] = r.upgradeShuffleMask(r.values[2])
	}
}

func (r *Reader) readAggregateInstr(in *ir.Instr) {
	in.Type = r.operand()
	if in.Op == ir.OpInsertValue {
		r.nextOperand()
	}
	var buffer [8]uint32
	r.expect(',')
	indices := append(buffer[:0], r.uint32())
	for r.continues() {
		indices = append(indices, r.uint32())
	}
	in.List = r.Module.NewList(indices)
	element := r.Module.IndexedType(in.Type, indices)
	if element == ir.NoType {
		failAt(in.Pos, "invalid indices for %s on '%s'", in.Op, r.Module.TypeString(in.Type))
	}
	if in.Op == ir.OpExtractValue {
		in.Type = element
	}
}

func (r *Reader) readPad(in *ir.Instr) {
	if in.Op != ir.OpLandingPad {
		in.Type = ir.Token
		r.expectWord("within")
		r.bareOperand(ir.Token)
		r.expect('[')
		for first := true; r.more(']', first); first = false {
			r.argument(r.readType())
		}
		return
	}
	in.Type = r.readType()
	if r.acceptWord("personality") { // it has since moved to the function
		r.f.Global.Personality = r.readTypedConstant()
	}
	if r.acceptWord("cleanup") {
		in.Flags |= ir.FlagCleanup
	}
	for r.is("catch") || r.is("filter") {
		pos, isFilter := r.pos(), r.is("filter")
		r.next()
		clause := r.readTypedConstant()
		if isFilter != (r.Module.Kind(r.f.TypeOf(clause)) == ir.KindArray) {
			failAt(pos, "a 'filter' clause takes an array, and a 'catch' clause does not")
		}
		r.values = append(r.values, clause)
	}
}
