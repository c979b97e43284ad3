package verify

import "splinter/core/ir"

// checkAttachments checks the attached metadata that passes read.
func (v *Verifier) checkAttachments(in *ir.Instr) {
	m := v.m
	for i := range m.NumAttached(in.Attach) {
		kind, n := m.AttachedAt(in.Attach, i)
		operands, ok := m.NodeOperands(n), true
		loadsPointer := in.Op == ir.OpLoad && m.Kind(in.Type) == ir.KindPointer
		switch kind {
		case ir.MDTBAA:
			ok = (in.Op.IsCall() || in.Op >= ir.OpLoad && in.Op <= ir.OpAtomicRMW && in.Op != ir.OpGEP || in.Op == ir.OpVAArg) && v.isAccessTag(n)
		case ir.MDRange:
			ok = (in.Op == ir.OpLoad || in.Op.IsCall()) && v.isRangeList(operands, m.Scalar(in.Type))
		case ir.MDNonNull:
			ok = loadsPointer && len(operands) == 0
		case ir.MDAlign:
			bytes, isSize := v.soleSize(operands)
			ok = loadsPointer && isSize && bytes != 0 && bytes&(bytes-1) == 0 && bytes <= ir.MaxAlignBytes
		case ir.MDDereferenceable, ir.MDDereferenceableOrNull:
			_, isSize := v.soleSize(operands)
			ok = (loadsPointer || in.Op == ir.OpIntToPtr) && isSize
		case ir.MDInvariantGroup:
			ok = in.Op == ir.OpLoad || in.Op == ir.OpStore
		case ir.MDAssignID:
			if m.NodeKind(n) != ir.DIAssignID {
				v.badDebugInfo(in.Pos, "a !DIAssignID attachment must be a DIAssignID")
			}
		}
		if !ok {
			v.errorf(in.Pos, "!%s is malformed, or does not apply to this %s", m.KindName(kind), in.Op)
		}
	}
}

func (v *Verifier) soleSize(operands []ir.MD) (uint64, bool) {
	if len(operands) != 1 {
		return 0, false
	}
	size, ok := v.m.UintOf(operands[0].Const())
	return size, ok && v.m.Const(operands[0].Const()).Type == ir.I64
}

func (v *Verifier) isRangeList(bounds []ir.MD, t ir.Type) bool {
	for i, bound := range bounds {
		if c := bound.Const(); v.m.ConstKind(c) != ir.ConstInt || v.m.Const(c).Type != t || i%2 == 1 && bound == bounds[i-1] {
			return false
		}
	}
	return len(bounds) > 0 && len(bounds)%2 == 0
}

func (v *Verifier) isAccessTag(n ir.MD) bool {
	v.goodTags = ir.Extend(v.goodTags, int(n)+1)
	if !v.goodTags[n] {
		tag := v.m.NodeOperands(n)
		v.goodTags[n] = len(tag) >= 3 && len(tag) <= 5 && tag[0].IsNode() && tag[1].IsNode() && v.m.ConstKind(tag[2].Const()) == ir.ConstInt
	}
	return v.goodTags[n]
}
