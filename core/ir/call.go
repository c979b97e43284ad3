package ir

// Callee returns the operand that a call, invoke or callbr calls.
func (f *Function) Callee(call Value) Value {
	in := &f.instrs[call]
	return f.operands[in.first+in.count-1]
}

// CalledFunction returns the function that v calls directly and with its own type; otherwise nil.
func (f *Function) CalledFunction(v Value) *Global {
	if !f.Op(v).IsCall() {
		return nil
	}
	g := f.Module.GlobalOf(f.Callee(v))
	if g == nil || g.Kind != GlobalFunction || g.ValueType != f.instrs[v].ElemType {
		return nil
	}
	return g
}

// IntrinsicOf returns the intrinsic that v calls, which is NotIntrinsic for any other value.
func (f *Function) IntrinsicOf(v Value) Intrinsic {
	if g := f.CalledFunction(v); g != nil {
		return g.Intrinsic
	}
	return NotIntrinsic
}

// CallArgs returns the arguments of a call, invoke or callbr.
func (f *Function) CallArgs(call Value) []Value {
	operands := f.Operands(call)
	n := len(operands) - 1
	for n > 0 && operands[n-1].IsBlock() {
		n--
	}
	bundles := f.Module.Items(f.instrs[call].List)
	for i := 1; i < len(bundles); i += 2 {
		n -= int(bundles[i])
	}
	return operands[:n]
}

// ParamAttr finds an attribute of argument i at a call or, failing that, on the function called.
func (f *Function) ParamAttr(call Value, i int, kind AttrKind) (value uint64, ok bool) {
	return f.callAttr(call, FirstParamSlot+i, kind)
}

// FnAttr finds a function attribute at a call or, failing that, on the function called.
func (f *Function) FnAttr(call Value, kind AttrKind) (value uint64, ok bool) {
	return f.callAttr(call, FnSlot, kind)
}

func (f *Function) callAttr(call Value, slot int, kind AttrKind) (uint64, bool) {
	m := f.Module
	if value, ok := m.FindAttr(m.AttrsAt(f.instrs[call].Attrs, slot), kind); ok {
		return value, true
	}
	if g := f.CalledFunction(call); g != nil {
		return m.FindAttr(m.AttrsAt(g.Attrs, slot), kind)
	}
	return 0, false
}

// ParamAlign returns the alignment that a call itself states for argument i, or NoAlign.
func (f *Function) ParamAlign(call Value, i int) Align {
	m := f.Module
	if bytes, ok := m.FindAttr(m.AttrsAt(f.instrs[call].Attrs, FirstParamSlot+i), AttrAlign); ok {
		return AlignOf(bytes)
	}
	return NoAlign
}

// SetParamAlign states the alignment of argument i at a call; NoAlign removes the statement.
func (f *Function) SetParamAlign(call Value, i int, align Align) {
	m, in := f.Module, &f.instrs[call]
	set := m.WithoutAttr(m.AttrsAt(in.Attrs, FirstParamSlot+i), AttrAlign)
	if align != NoAlign {
		set = m.WithAttr(set, Attr{AttrAlign, align.Bytes()})
	}
	in.Attrs = m.WithAttrsAt(in.Attrs, FirstParamSlot+i, set)
}

// The operands of debug records.
const (
	DbgVariable = iota
	DbgExpression
	DbgAssignID
	DbgAddressExpression
	DbgAddress
)

// FirstLocation returns the operand index at which the locations of a debug record start. Each is
// a value, or an empty metadata node if the variable's place is unknown.
func (op Op) FirstLocation() int {
	if op == OpDbgAssign {
		return DbgAddress + 1
	}
	return DbgExpression + 1
}
