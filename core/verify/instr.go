package verify

import (
	"math/bits"
	"slices"
	"strings"

	"splinter/core/eval"
	"splinter/core/ir"
)

func (v *Verifier) checkInstr(id ir.Value, in *ir.Instr, operands []ir.Value) {
	switch op := in.Op; {
	case op >= ir.OpAlloca && op <= ir.OpAtomicRMW:
		v.checkMemory(in, operands)
	case op.IsCall():
		v.checkCall(id, in)
	case op.IsPad():
		v.checkPad(id, in, operands)
	case op.IsTerminator():
		v.checkTerminator(in, operands)
		return
	case op == ir.OpPhi:
		v.checkPhi(id, in, operands)
	default:
		v.checkComputation(in, operands)
	}
	if in.Flags&ir.FlagsFast != 0 && !v.holdsFloats(in.Type) && in.Op != ir.OpFCmp {
		v.errorf(in.Pos, "fast-math flags need a floating-point result, not '%s'", v.spell(in.Type))
	}
	if in.Type == ir.Label || in.Type == ir.Metadata || in.Type > ir.Ptr && v.m.Kind(in.Type) == ir.KindFunction {
		v.errorf(in.Pos, "an instruction cannot give a value of type '%s'", v.spell(in.Type))
	}
}

func (v *Verifier) holdsFloats(t ir.Type) bool {
	m := v.m
	if info := m.Type(t); info.Kind == ir.KindStruct && !info.Identified && len(info.Members) > 0 {
		t = info.Members[0]
		if slices.ContainsFunc(info.Members, func(member ir.Type) bool { return member != t }) {
			return false
		}
	}
	for m.Kind(t) == ir.KindArray {
		t = m.Type(t).Elem
	}
	return m.ScalarKind(t) == ir.KindFloat
}

func (v *Verifier) checkComputation(in *ir.Instr, operands []ir.Value) {
	m, f := v.m, v.f
	first := f.TypeOf(operands[0])
	kind, ok := m.ScalarKind(first), true
	switch op := in.Op; {
	case op.IsBinary():
		ok = first == in.Type && f.TypeOf(operands[1]) == first && (op < ir.OpFAdd && kind == ir.KindInt || op >= ir.OpFAdd && kind == ir.KindFloat)
	case op.IsCast():
		if !eval.ValidCast(m, op, first, in.Type) {
			v.errorf(in.Pos, "invalid cast opcode for cast from '%s' to '%s'", v.spell(first), v.spell(in.Type))
		}
	case op == ir.OpICmp:
		ok = f.TypeOf(operands[1]) == first && (kind == ir.KindInt || kind == ir.KindPointer)
	case op == ir.OpFCmp:
		ok = f.TypeOf(operands[1]) == first && kind == ir.KindFloat
	case op == ir.OpFNeg:
		ok = kind == ir.KindFloat
	case op == ir.OpVAArg:
		ok = m.Kind(first) == ir.KindPointer
	case op == ir.OpSelect:
		ok = (first == ir.I1 || first == m.WithScalar(in.Type, ir.I1)) && in.Type != ir.Token &&
			f.TypeOf(operands[1]) == in.Type && f.TypeOf(operands[2]) == in.Type
	case op == ir.OpExtractValue:
		ok = m.IndexedType(first, m.Items(in.List)) == in.Type
	case op == ir.OpInsertValue:
		ok = first == in.Type && m.IndexedType(first, m.Items(in.List)) == f.TypeOf(operands[1])
	case op != ir.OpFreeze:
		ok = eval.ValidVectorOp(m, op, operands, f.TypeOf)
	}
	if !ok {
		types := m.TypeString(first)
		for _, operand := range operands[1:] {
			types += ", " + m.TypeString(f.TypeOf(operand))
		}
		v.errorf(in.Pos, "invalid operands for %s: %s", in.Op, types)
	}
}

const amdgpuPrivate = 5

func (v *Verifier) checkMemory(in *ir.Instr, operands []ir.Value) {
	m, f := v.m, v.f
	var pointer ir.Value
	accessed := in.Type
	switch in.Op {
	case ir.OpAlloca:
		v.require(m.IsSized(in.ElemType), in.Pos, "cannot allocate unsized type")
		v.require(m.Kind(f.TypeOf(operands[0])) == ir.KindInt, in.Pos, "element count must have integer type")
		v.require(!strings.HasPrefix(m.Triple, "amdgcn") || m.Type(in.Type).AddrSpace == amdgpuPrivate, in.Pos, "alloca on amdgpu must be in addrspace(5)")
		v.require(in.Flags&ir.FlagSwiftError == 0 || m.Kind(in.ElemType) == ir.KindPointer, in.Pos, "swifterror alloca must have pointer type")
		return
	case ir.OpGEP:
		v.require(len(operands) == 1 || m.IsSized(in.ElemType), in.Pos, "base element of getelementptr must be sized")
		v.require(m.Kind(in.ElemType) != ir.KindStruct || !m.IsScalable(in.ElemType), in.Pos, "getelementptr cannot target structure that contains scalable vector type")
		v.require(eval.GEPType(m, in.ElemType, operands, f.TypeOf) == in.Type, in.Pos, "invalid getelementptr indices")
		return
	case ir.OpFence:
		v.require(in.Ordering() >= ir.Acquire, in.Pos, "fence cannot be unordered or monotonic")
		return
	case ir.OpLoad:
		pointer = operands[0]
	case ir.OpStore:
		pointer, accessed = operands[1], f.TypeOf(operands[0])
		v.checkAddressable(operands[0], in.Pos)
	default:
		pointer, accessed = operands[0], f.TypeOf(operands[1])
	}
	if t := f.TypeOf(pointer); t != ir.Ptr && m.Kind(t) != ir.KindPointer {
		v.errorf(in.Pos, "%s operand must be a pointer, not '%s'", in.Op, v.spell(t))
	}
	if (accessed < ir.Half || accessed > ir.Ptr) && !m.IsSized(accessed) {
		v.errorf(in.Pos, "%s of the unsized type '%s' is not allowed", in.Op, v.spell(accessed))
	}
	if in.Mode != 0 {
		v.checkAtomic(in, accessed, operands)
	}
}

func (v *Verifier) checkAtomic(in *ir.Instr, accessed ir.Type, operands []ir.Value) {
	m, ordering := v.m, in.Ordering()
	kind, scalar := m.Kind(accessed), m.ScalarKind(accessed)
	typeFits := (scalar == ir.KindInt || scalar == ir.KindFloat || scalar == ir.KindPointer) && !m.IsScalable(accessed)
	orderFits := ordering != ir.Unordered
	switch in.Op {
	case ir.OpLoad:
		orderFits = ordering != ir.Release && ordering != ir.AcqRel
	case ir.OpStore:
		orderFits = ordering != ir.Acquire && ordering != ir.AcqRel
	case ir.OpCmpXchg:
		failure := in.FailureOrdering()
		orderFits = orderFits && failure != ir.Unordered && failure != ir.Release && failure != ir.AcqRel
		typeFits = (kind == ir.KindInt || kind == ir.KindPointer) && v.f.TypeOf(operands[2]) == accessed
	default:
		switch op := in.RMWOp(); {
		case op == ir.RMWXchg:
			typeFits = typeFits && kind == scalar
		case op >= ir.RMWFAdd:
			typeFits = typeFits && scalar == ir.KindFloat
		default:
			typeFits = kind == ir.KindInt
		}
	}
	if !orderFits {
		v.errorf(in.Pos, "invalid ordering for atomic %s", in.Op)
	}
	if size := m.BitSize(accessed); !typeFits {
		v.errorf(in.Pos, "this atomic %s cannot work on '%s'", in.Op, v.spell(accessed))
	} else if size < 8 || bits.OnesCount64(size) != 1 {
		v.errorf(in.Pos, "atomic memory access must have a power-of-two size of at least a byte")
	}
}
