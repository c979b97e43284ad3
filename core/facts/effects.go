package facts

import (
	"slices"

	"splinter/core/ir"
)

// CallAccess returns how a call may touch memory, in any place.
func CallAccess(f *ir.Function, call ir.Value) ir.Access {
	m, in := f.Module, f.Instr(call)
	effects := statedEffects(m, in.Attrs)
	if g := f.CalledFunction(call); g != nil && !bundlesMayWrite(f, call) {
		ofCallee := statedEffects(m, g.Attrs)
		if in.List != 0 && g.Intrinsic != ir.Assume {
			ofCallee |= ir.Everywhere(ir.Reads)
		}
		effects &= ofCallee
	}
	access := ir.NoAccess
	for place := range ir.NumMemoryPlaces {
		access |= effects.At(place)
	}
	return access
}

func statedEffects(m *ir.Module, attrs ir.AttrList) ir.MemoryEffects {
	if value, ok := m.FindAttr(m.AttrsAt(attrs, ir.FnSlot), ir.AttrMemory); ok {
		return ir.MemoryEffects(value)
	}
	return ir.Everywhere(ir.ReadsAndWrites)
}

// MayWrite reports whether an instruction may change memory, or must be ordered as if it did.
func MayWrite(f *ir.Function, v ir.Value) bool {
	switch in := f.Instr(v); in.Op {
	case ir.OpStore, ir.OpFence, ir.OpVAArg, ir.OpCmpXchg, ir.OpAtomicRMW, ir.OpCatchPad, ir.OpCatchRet:
		return true
	case ir.OpLoad:
		return in.IsVolatile() || in.Ordering() > ir.Unordered
	case ir.OpCall, ir.OpInvoke, ir.OpCallBr:
		return CallAccess(f, v)&ir.Writes != 0
	}
	return false
}

// MayStop reports whether an instruction may unwind out of the function, or never finish.
func MayStop(f *ir.Function, v ir.Value) bool {
	switch in := f.Instr(v); in.Op {
	case ir.OpCall:
		return !hasFnAttr(f, v, ir.AttrNoUnwind) || !hasFnAttr(f, v, ir.AttrWillReturn)
	case ir.OpInvoke, ir.OpCallBr:
		return !hasFnAttr(f, v, ir.AttrWillReturn)
	case ir.OpStore:
		return in.IsVolatile()
	case ir.OpResume, ir.OpCleanupRet, ir.OpCatchSwitch, ir.OpCatchPad:
		return true
	}
	return false
}

// HasSideEffects reports whether an instruction matters for more than its result and its successors.
func HasSideEffects(f *ir.Function, v ir.Value) bool { return MayWrite(f, v) || MayStop(f, v) }

// IsDead reports whether v is an instruction that nothing uses and that can go without a trace.
func IsDead(f *ir.Function, v ir.Value) bool {
	op := f.Op(v)
	if op == ir.OpNone || op >= ir.OpArgument || f.HasUses(v) || op.IsTerminator() || op.IsPad() {
		return false
	}
	return !HasSideEffects(f, v) || f.IntrinsicOf(v) == ir.LaunderInvariantGroup
}

// IsDroppable reports whether a call only states facts, so that it can do without any operand.
func IsDroppable(kind ir.Intrinsic) bool {
	return kind == ir.Assume || kind == ir.PseudoProbe || kind == ir.NoAliasScopeDecl
}

// DropUse makes a droppable call stop using an operand.
func DropUse(f *ir.Function, u ir.Use) {
	m, call, index := f.Module, f.User(u), f.OperandIndex(u)
	if index == 0 && f.IntrinsicOf(call) == ir.Assume {
		f.SetUse(u, m.Bool(true))
		return
	}
	f.SetUse(u, m.Poison(f.TypeOf(f.Used(u))))
	if at := bundleOf(f, call, index); at >= 0 {
		bundles := slices.Clone(m.Items(f.Instr(call).List))
		bundles[at] = uint32(m.Sym("ignore"))
		f.Instr(call).List = m.NewList(bundles)
	}
}

// bundleOf returns where the tag of an operand's bundle is in its call's List, or -1 if it is in none.
func bundleOf(f *ir.Function, call ir.Value, operand int) int {
	bundles, end := f.Module.Items(f.Instr(call).List), len(f.CallArgs(call))
	for i := 0; i < len(bundles) && operand >= end; i += 2 {
		if end += int(bundles[i+1]); operand < end {
			return i
		}
	}
	return -1
}

// bundlesMayWrite reports whether a call's operand bundles void what the callee states about writes.
func bundlesMayWrite(f *ir.Function, call ir.Value) bool {
	bundles := f.Module.Items(f.Instr(call).List)
	for i := 0; i < len(bundles) && f.IntrinsicOf(call) != ir.Assume; i += 2 {
		switch f.Module.Str(ir.Sym(bundles[i])) {
		case "deopt", "funclet", "ptrauth", "kcfi", "convergencectrl":
		default:
			return true
		}
	}
	return false
}

// OnlyReadsThrough reports whether a call neither writes through an operand, nor keeps the means to.
func OnlyReadsThrough(f *ir.Function, call ir.Value, arg int) bool {
	if arg >= len(f.CallArgs(call)) {
		at := bundleOf(f, call, arg)
		return at >= 0 && f.Module.Str(ir.Sym(f.Module.Items(f.Instr(call).List)[at])) == "deopt"
	}
	if hasParamAttr(f, call, arg, ir.AttrByVal) {
		return true
	}
	m, slot := f.Module, ir.FirstParamSlot+arg
	captures := statedCaptures(m, f.Instr(call).Attrs, slot)
	if g := f.CalledFunction(call); g != nil {
		captures &= statedCaptures(m, g.Attrs, slot)
	}
	return (captures|captures>>4)&ir.CapturesProvenance != ir.CapturesProvenance && !bundlesMayWrite(f, call) &&
		(hasParamAttr(f, call, arg, ir.AttrReadOnly) || hasParamAttr(f, call, arg, ir.AttrReadNone))
}

func statedCaptures(m *ir.Module, attrs ir.AttrList, slot int) ir.Captures {
	if value, ok := m.FindAttr(m.AttrsAt(attrs, slot), ir.AttrCaptures); ok {
		return ir.Captures(value)
	}
	return ir.CapturesAll | ir.CapturesAll<<4
}

func hasFnAttr(f *ir.Function, call ir.Value, kind ir.AttrKind) bool {
	_, ok := f.FnAttr(call, kind)
	return ok
}

func hasParamAttr(f *ir.Function, call ir.Value, arg int, kind ir.AttrKind) bool {
	_, ok := f.ParamAttr(call, arg, kind)
	return ok
}

// promise finds what is stated of a value: an attribute of an argument or of a call's result, or the
// metadata of the same meaning on a load.
func promise(f *ir.Function, v ir.Value, attr ir.AttrKind, metadata ir.MDKind) (value uint64, ok bool) {
	m := f.Module
	switch op := f.Op(v); {
	case op == ir.OpArgument:
		return m.FindAttr(m.AttrsAt(f.Global.Attrs, ir.FirstParamSlot+int(v-f.Arg(0))), attr)
	case op.IsCall():
		return f.ParamAttr(v, ir.ResultSlot-ir.FirstParamSlot, attr)
	case op == ir.OpLoad:
		node := m.Attached(f.Instr(v).Attach, metadata)
		if operands := m.NodeOperands(node); len(operands) > 0 {
			value, _ = m.UintOf(operands[0].Const())
		}
		return value, node != 0
	}
	return 0, false
}

func promises(f *ir.Function, v ir.Value, attr ir.AttrKind, metadata ir.MDKind) bool {
	_, ok := promise(f, v, attr, metadata)
	return ok
}
