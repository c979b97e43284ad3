package syntax

import (
	"splinter/core/diag"
	"splinter/core/eval"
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

// readNamed takes the name of one of the values from first up to end.
func readNamed[T interface {
	~uint8
	String() string
}](l *lexer, first, end T, what string) T {
	for value := first; value < end; value++ {
		if l.acceptWord(value.String()) {
			return value
		}
	}
	var names []string
	for value := first; value < end; value++ {
		names = append(names, value.String())
	}
	l.expectedAmong(what, names)
	return first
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
