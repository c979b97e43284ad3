package syntax

import (
	"slices"

	"splinter/core/diag"
	"splinter/core/ir"
)

// readCall reads call, invoke or callbr after its flags.
func (r *Reader) readCall(in *ir.Instr) {
	m := r.Module
	in.Mode = uint16(r.readCallConv())
	r.slots = append(r.slots[:0], 0, r.readAttrs(ir.OnResult))
	calleeType := m.PointerType(r.readAddrSpace(m.Layout().ProgramSpace))
	typePos, written := r.pos(), r.readResultType()
	pointee := r.pointee

	// An intrinsic need not be declared, and then what its name means depends on the arguments.
	var callee ir.Value
	var name globalName
	if r.tok == tokGlobal {
		name = r.takeGlobalName()
	} else {
		r.bareOperand(calleeType)
		callee, r.values = r.values[0], r.values[:0]
	}
	r.readArguments(in)
	in.ElemType = r.callType(written, pointee, name, typePos)
	in.Type = m.Type(in.ElemType).Elem

	r.groupRefs = r.groupRefs[:0]
	if r.tok == tokGroupID || r.tok == tokString || r.keyword().attr != ir.NoAttr {
		r.slots[ir.FnSlot] = r.withGroups(r.readFnAttrs(), r.groupRefs)
	}
	if callee == ir.NoValue {
		if callee = r.resolveCallee(in, name, calleeType); !in.Op.IsCall() {
			return
		}
	}
	in.Attrs = m.NewAttrList(r.slots)
	if r.tok == '[' {
		in.List = r.readBundles()
	}
	if in.Op != ir.OpCall {
		r.readCallDests(in.Op)
	}
	r.values = append(r.values, callee)
}

func (r *Reader) readArguments(in *ir.Instr) {
	forwards := false
	r.expect('(')
	for r.more(')', len(r.values) == 0) {
		if in.Flags&ir.FlagMustTail != 0 && r.accept(tokEllipsis) {
			r.expect(')')
			forwards = true
			break
		}
		t := r.readType()
		r.slots = append(r.slots, r.readAttrs(ir.OnParam))
		r.argument(t)
	}
	if in.Flags&ir.FlagMustTail != 0 && forwards != r.Module.Type(r.f.Global.ValueType).Variadic {
		failAt(in.Pos, "the arguments of a musttail call end in '...' exactly when its function has varargs")
	}
}

// argument reads an operand in one of the places where metadata may stand.
func (r *Reader) argument(t ir.Type) {
	if t != ir.Metadata {
		r.bareOperand(t)
		return
	}
	base := len(r.values)
	if isList := r.readLocations(); isList || r.values[base].IsLocal() {
		wrapper := ir.Instr{Op: ir.OpLocalMetadata, Type: ir.Metadata}
		if isList {
			wrapper.Flags = ir.FlagArgList
		}
		r.values = append(r.values[:base], r.f.NewInstr(&wrapper, r.values[base:]...))
	} else if r.values[base].IsConst() {
		if r.holdsRetired(r.values[base]) {
			r.values[base] = r.Module.Poison(r.f.TypeOf(r.values[base]))
		}
		r.values[base] = ir.ConstMD(r.values[base]).Value()
	}
}

// callType returns the function type of a call whose arguments are on the operand stack. The text
// gives that type, or only the result, or in old IR a pointer to the type.
func (r *Reader) callType(written, pointee ir.Type, callee globalName, pos diag.Pos) ir.Type {
	m := r.Module
	if m.Kind(written) == ir.KindFunction {
		return written
	}
	r.checkResultType(written, pos)
	var declared ir.Type
	if callee.sym != 0 {
		if g := r.lookUpGlobal(callee); g != nil && g.Kind == ir.GlobalFunction {
			declared = g.ValueType
		}
	}
	if m.Kind(pointee) == ir.KindFunction && (declared == pointee || m.Type(pointee).Variadic && m.Type(declared).Elem != written) {
		return pointee
	}
	params := r.types[:0]
	for _, argument := range r.values {
		params = append(params, r.f.TypeOf(argument))
	}
	r.types = params[:0]
	if info := m.Type(declared); info.Elem == written && !info.Variadic && slices.Equal(info.Members, params) {
		return declared
	}
	return m.FunctionType(written, params, false)
}

func (r *Reader) resolveCallee(in *ir.Instr, name globalName, t ir.Type) ir.Value {
	g := r.lookUpGlobal(name)
	if r.complete && (g == nil || g.Kind == ir.Undefined) {
		return r.callUpgraded(in, name)
	}
	return r.addressOf(name, t)
}

func (r *Reader) readBundles() ir.List {
	var bundles []uint32
	r.next()
	for first := true; first || r.more(']', false); first = false {
		tag, base := r.Module.Sym(r.string()), len(r.values)
		r.expect('(')
		for r.more(')', len(r.values) == base) {
			r.argument(r.readType())
		}
		bundles = append(bundles, uint32(tag), uint32(len(r.values)-base))
	}
	return r.Module.NewList(bundles)
}

func (r *Reader) readCallDests(op ir.Op) {
	r.expectWord("to")
	r.labelOperand()
	if op == ir.OpInvoke {
		r.expectWord("unwind")
		r.labelOperand()
	} else {
		r.readLabelList()
	}
}

// readLocations reads what a debug record says a variable is onto the operand stack: one value or
// piece of metadata, or any number of values in a DIArgList.
func (r *Reader) readLocations() (isList bool) {
	switch {
	case r.tok == tokMeta && r.text() == "DIArgList":
		r.next()
		r.expect('(')
		for first := true; r.more(')', first); first = false {
			r.locationOperand()
		}
		return true
	case r.tok == tokMeta || r.tok == tokMetaID || r.tok == '!':
		md := r.readMetadata()
		r.values = append(r.values, md.Value())
	default:
		r.locationOperand()
	}
	return false
}

func (r *Reader) locationOperand() {
	if pos, t := r.pos(), r.operand(); t == ir.Label {
		failAt(pos, "a label cannot be used as metadata")
	}
}

func (r *Reader) readDebugRecord(b ir.Block) {
	in := ir.Instr{Op: keywords[r.word].op, Type: ir.Void, Pos: r.pos()}
	if !in.Op.IsDebug() {
		r.expected("a debug record such as #dbg_value")
	}
	r.next()
	r.expect('(')
	node := func() ir.Value {
		md := r.readNode()
		r.expect(',')
		return md.Value()
	}
	if in.Op == ir.OpDbgLabel {
		r.values = append(r.values[:0], node())
	} else {
		r.values = append(r.values[:0], make([]ir.Value, in.Op.FirstLocation())...)
		if r.readLocations() {
			in.Flags = ir.FlagArgList
		}
		r.expect(',')
		variable, expression := node(), node()
		r.values[ir.DbgVariable], r.values[ir.DbgExpression] = variable, expression
	}
	if in.Op == ir.OpDbgAssign {
		id, last := node(), len(r.values)
		if pos := r.pos(); r.readLocations() {
			failAt(pos, "the address of #dbg_assign cannot be a list")
		}
		r.expect(',')
		expression := node()
		r.values[ir.DbgAssignID], r.values[ir.DbgAddressExpression], r.values[ir.DbgAddress] = id, expression, r.values[last]
		r.values = r.values[:last]
	}
	in.Loc = r.readNode()
	r.expect(')')
	if !r.discardDebugInfo() {
		r.f.Append(b, r.f.NewInstr(&in, r.values...))
	}
}
