package facts

import (
	"slices"

	"splinter/core/eval"
	"splinter/core/ir"
)

// maxChain bounds a walk along pointers, which unreachable code can tie in a circle.
const maxChain = 256

// operation is an instruction or a constant expression; its op is OpNone for other values.
type operation struct {
	op       ir.Op
	flags    ir.Flags
	elemType ir.Type
	operands []ir.Value
}

func operationOf(f *ir.Function, v ir.Value) operation {
	if v.IsLocal() {
		in := f.Instr(v)
		return operation{in.Op, in.Flags, in.ElemType, f.Operands(v)}
	}
	if m := f.Module; m.ConstKind(v) == ir.ConstExpr {
		c := m.Const(v)
		return operation{c.Op, c.Flags, ir.Type(c.Aux), m.ConstOperands(v)}
	}
	return operation{}
}

// AllZero reports whether every index is zero.
func AllZero(m *ir.Module, indices []ir.Value) bool {
	return !slices.ContainsFunc(indices, func(index ir.Value) bool { return !m.IsZero(index) })
}

// returnedArgument returns the argument that a call is stated to return, or NoValue.
func returnedArgument(f *ir.Function, call ir.Value) ir.Value {
	for i, arg := range f.CallArgs(call) {
		if hasParamAttr(f, call, i, ir.AttrReturned) {
			return arg
		}
	}
	return ir.NoValue
}

// strip follows a pointer back through casts, and through each getelementptr that skip accepts.
func strip(f *ir.Function, v ir.Value, skip func(gep operation) bool) ir.Value {
	for range maxChain {
		from := ir.NoValue
		switch o := operationOf(f, v); {
		case o.op == ir.OpBitCast, o.op == ir.OpAddrSpaceCast, o.op == ir.OpGEP && skip(o):
			from = o.operands[0]
		case o.op.IsCall():
			from = returnedArgument(f, v)
		}
		if from == ir.NoValue {
			break
		}
		v = from
	}
	return v
}

// StripCasts returns the value that a pointer is another spelling of.
func StripCasts(f *ir.Function, v ir.Value) ir.Value {
	return strip(f, v, func(gep operation) bool { return AllZero(f.Module, gep.operands[1:]) })
}

// InBoundsAlloca returns the alloca that a pointer is computed from by casts and inbounds offsets, or NoValue.
func InBoundsAlloca(f *ir.Function, v ir.Value) ir.Value {
	v = strip(f, v, func(gep operation) bool { return gep.flags&ir.FlagInBounds != 0 })
	if f.Op(v) != ir.OpAlloca {
		return ir.NoValue
	}
	return v
}

// StripOffsets splits a pointer into a base and a constant number of bytes.
func StripOffsets(f *ir.Function, v ir.Value) (base ir.Value, offset int64) {
	base = strip(f, v, func(gep operation) bool {
		step, ok := eval.GEPOffset(f.Module, gep.elemType, gep.operands[1:])
		offset += step
		return ok
	})
	return base, offset
}

// SplitAddress is StripOffsets through getelementptr alone. It also returns the flags that all the steps share.
func SplitAddress(f *ir.Function, v ir.Value) (base ir.Value, offset int64, flags ir.Flags) {
	flags = ir.FlagsInBounds | ir.FlagNUW
	for i, o := 0, operationOf(f, v); i < maxChain && o.op == ir.OpGEP; i, o = i+1, operationOf(f, v) {
		step, ok := eval.GEPOffset(f.Module, o.elemType, o.operands[1:])
		if !ok {
			break
		}
		v, offset, flags = o.operands[0], offset+step, flags&o.flags
	}
	return v, offset, flags
}

// AllocaSize returns the bytes that an alloca reserves, if that is a constant.
func AllocaSize(f *ir.Function, alloca ir.Value) (size uint64, ok bool) {
	m, t := f.Module, f.Instr(alloca).ElemType
	count, ok := m.UintOf(f.Operand(alloca, 0))
	size = m.AllocSize(t)
	return size * count, ok && !m.IsScalable(t) && count <= ir.MaxTypeBytes/max(size, 1)
}

// extent returns the bytes that can be read from the start of an object, and its alignment.
func extent(f *ir.Function, v ir.Value) (size uint64, align ir.Align) {
	m := f.Module
	if f.Op(v) == ir.OpAlloca {
		if count, _ := m.UintOf(f.Operand(v, 0)); count == 1 {
			size = m.StoreSize(f.Instr(v).ElemType)
		}
		return size, f.Instr(v).Align
	}
	if g := m.GlobalOf(v); g != nil && g.Kind == ir.GlobalVariable && g.Linkage != ir.ExternWeak {
		return m.StoreSize(g.ValueType), globalAlign(m, g)
	}
	size, _ = promise(f, v, ir.AttrDereferenceable, ir.MDDereferenceable)
	if size == 0 && promises(f, v, ir.AttrNonNull, ir.MDNonNull) {
		size, _ = promise(f, v, ir.AttrDereferenceableOrNull, ir.MDDereferenceableOrNull)
	}
	bytes, _ := promise(f, v, ir.AttrAlign, ir.MDAlign)
	for _, kind := range [...]ir.AttrKind{ir.AttrByVal, ir.AttrByRef, ir.AttrSRet, ir.AttrInAlloca, ir.AttrPreallocated} {
		if t, ok := promise(f, v, kind, 0); ok && size == 0 {
			size = m.StoreSize(ir.Type(t))
			if bytes == 0 && kind == ir.AttrSRet {
				bytes = m.ABIAlign(ir.Type(t)).Bytes()
			}
		}
	}
	return size, ir.AlignOf(max(bytes, 1))
}

// globalAlign returns the alignment of a variable. Only one that is sure to be laid out here gets more than its type needs.
func globalAlign(m *ir.Module, g *ir.Global) ir.Align {
	switch {
	case g.Align != ir.NoAlign:
		return g.Align
	case !g.IsDeclaration() && (g.Linkage == ir.External || g.Linkage.IsLocal()):
		return m.PrefAlign(g.ValueType)
	}
	return m.ABIAlign(g.ValueType)
}

// readable asks whether memory can be read, with an alignment, wherever its pointer is available.
type readable struct {
	f     *ir.Function
	align ir.Align
	seen  [32]ir.Value // no pointer is followed twice
	count int
}

func (r *readable) at(v ir.Value, size uint64) bool {
	f := r.f
	if r.count == len(r.seen) || slices.Contains(r.seen[:r.count], v) || size > ir.MaxTypeBytes {
		return false
	}
	r.seen[r.count] = v
	r.count++
	switch o := operationOf(f, v); o.op {
	case ir.OpGEP:
		offset, ok := eval.GEPOffset(f.Module, o.elemType, o.operands[1:])
		return ok && offset >= 0 && r.align.AtOffset(uint64(offset)) == r.align && r.at(o.operands[0], uint64(offset)+size)
	case ir.OpBitCast, ir.OpAddrSpaceCast:
		return r.at(o.operands[0], size)
	case ir.OpSelect:
		return r.at(o.operands[1], size) && r.at(o.operands[2], size)
	}
	if known, align := extent(f, v); known >= max(size, 1) {
		return align >= r.align
	}
	if f.Op(v).IsCall() {
		from := returnedArgument(f, v)
		return from != ir.NoValue && r.at(from, size)
	}
	return false
}

// CanLoadBefore reports whether a load may be put before an instruction on paths that had none.
func CanLoadBefore(f *ir.Function, at, pointer ir.Value, t ir.Type, align ir.Align) bool {
	m := f.Module
	if m.IsScalable(t) {
		return false
	}
	size := m.StoreSize(t)
	if always := (readable{f: f, align: align}); always.at(pointer, size) && !isSanitized(f) {
		return true
	}
	// An access just before would have trapped already, unless a call has freed the memory since.
	pointer = StripCasts(f, pointer)
	for v, steps := f.Prev(at), 0; v != ir.NoValue && steps < maxSteps; v = f.Prev(v) {
		in := f.Instr(v)
		if in.Op == ir.OpCall && MayWrite(f, v) && !f.IntrinsicOf(v).IsLifetime() {
			break
		}
		if accessed, accessType := Access(f, v); accessed != ir.NoValue && !in.IsVolatile() && in.Align >= align &&
			m.StoreSize(accessType) >= size && sameAddress(f, StripCasts(f, accessed), pointer) {
			return true
		}
		if !in.Op.IsDebug() {
			steps++
		}
	}
	return false
}

// Access returns the pointer and the type of a load or store; NoValue and NoType for anything else.
func Access(f *ir.Function, v ir.Value) (pointer ir.Value, t ir.Type) {
	switch f.Op(v) {
	case ir.OpLoad:
		return f.Operand(v, 0), f.Instr(v).Type
	case ir.OpStore:
		return f.Operand(v, 1), f.TypeOf(f.Operand(v, 0))
	}
	return ir.NoValue, ir.NoType
}

func sameAddress(f *ir.Function, a, b ir.Value) bool {
	x, y := operationOf(f, a), operationOf(f, b)
	return a == b || (x.op == ir.OpGEP || x.op.IsCast()) && x.op == y.op && x.elemType == y.elemType &&
		f.TypeOf(a) == f.TypeOf(b) && slices.Equal(x.operands, y.operands)
}

// isSanitized reports whether a sanitizer would take an added load for a fault.
func isSanitized(f *ir.Function) bool {
	has := func(kind ir.AttrKind) bool { return f.Module.HasAttr(f.Global.Attrs, ir.FnSlot, kind) }
	return has(ir.AttrSanitizeAddress) || has(ir.AttrSanitizeHWAddress) || has(ir.AttrSanitizeThread)
}
