package verify

import (
	"slices"

	"splinter/core/ir"
)

// checkAttachments checks the metadata that is attached to an instruction.
func (v *Verifier) checkAttachments(id ir.Value, in *ir.Instr) {
	m := v.m
	for i := range m.NumAttached(in.Attach) {
		kind, n := m.AttachedAt(in.Attach, i)
		operands, ok := m.NodeOperands(n), true
		v.checkReachable(n)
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
		case ir.MDAliasScope, ir.MDNoAlias:
			ok = v.isScopeList(n)
		case ir.MDAccessGroup:
			isGroup := func(md ir.MD) bool {
				return m.NodeKind(md) == ir.Tuple && m.Node(md).Distinct && len(m.NodeOperands(md)) == 0
			}
			ok = all(operands, isGroup)
		case ir.MDFPMath:
			ok = m.ScalarKind(in.Type) == ir.KindFloat && len(operands) == 1 && v.isAccuracy(operands[0].Const())
		case ir.MDNoAliasAddrSpace:
			ok = (in.Op.IsCall() || in.Op >= ir.OpLoad && in.Op <= ir.OpAtomicRMW) && v.isRangeList(operands, ir.I32)
		case ir.MDProf:
			ok = v.isProfile(id, operands)
		case ir.MDAnnotation:
			ok = len(operands) > 0 && all(operands, func(md ir.MD) bool { return md.IsString() || md.IsNode() && all(m.NodeOperands(md), ir.MD.IsString) })
		case ir.MDCallSite:
			ok = in.Op.IsCall() && len(operands) > 0 && all(operands, ir.MD.IsConst)
		case ir.MDMemProf:
			ok = in.Op.IsCall() && len(operands) > 0 && all(operands, func(block ir.MD) bool {
				fields := m.NodeOperands(block)
				return len(fields) >= 2 && fields[0].IsNode() && fields[1].IsString() && all(fields[2:], ir.MD.IsNode)
			})
		case ir.MDLoop:
			v.checkLoopLocations(in, operands)
		case ir.MDAssignID:
			if m.NodeKind(n) != ir.DIAssignID || in.Op != ir.OpAlloca && in.Op != ir.OpStore && v.f.IntrinsicOf(id) == ir.NotIntrinsic {
				v.badDebugInfo(in.Pos, "!DIAssignID must be a DIAssignID, on an alloca, a store or an intrinsic")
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

func all(list []ir.MD, holds func(ir.MD) bool) bool {
	return !slices.ContainsFunc(list, func(md ir.MD) bool { return !holds(md) })
}

// isRangeList reports whether bounds are pairs that are not empty, in order, and apart from each other.
func (v *Verifier) isRangeList(bounds []ir.MD, t ir.Type) bool {
	m := v.m
	if len(bounds) == 0 || len(bounds)%2 != 0 || !all(bounds, func(md ir.MD) bool { return m.ConstKind(md.Const()) == ir.ConstInt && m.Const(md.Const()).Type == t }) {
		return false
	}
	for i := 0; i < len(bounds); i += 2 {
		if bounds[i] == bounds[i+1] {
			return false
		}
		if i > 0 {
			low := m.SignedBitsOf(bounds[i].Const())
			if low.Cmp(m.SignedBitsOf(bounds[i-2].Const())) <= 0 || low.Cmp(m.SignedBitsOf(bounds[i-1].Const())) <= 0 {
				return false
			}
		}
	}
	return len(bounds) == 2 || bounds[0] != bounds[len(bounds)-1]
}

func (v *Verifier) isAccuracy(c ir.Value) bool {
	const infinity = 0x7f800000
	return v.m.ConstKind(c) == ir.ConstFloat && v.m.Const(c).Type == ir.Float && v.m.Const(c).Bits-1 < infinity-1
}

func (v *Verifier) isScopeList(list ir.MD) bool {
	m := v.m
	isNamed := func(n ir.MD, least int) bool {
		fields := m.NodeOperands(n)
		return (len(fields) == least || len(fields) == least+1 && fields[least].IsString()) && (fields[0] == n || fields[0].IsString())
	}
	return all(m.NodeOperands(list), func(scope ir.MD) bool { return isNamed(scope, 2) && isNamed(m.NodeOperands(scope)[1], 1) })
}

func (v *Verifier) isProfile(id ir.Value, operands []ir.MD) bool {
	f := v.f
	if len(operands) < 2 || !operands[0].IsString() {
		return false
	}
	if v.m.Str(operands[0].Sym()) != "branch_weights" {
		return true
	}
	weights := operands[1:]
	if weights[0].IsString() { // it says where the weights came from
		weights = weights[1:]
	}
	wanted := 0
	switch op := f.Op(id); {
	case op == ir.OpSelect:
		wanted = 2
	case op == ir.OpCall || op == ir.OpInvoke && len(weights) == 1:
		wanted = 1
	case op.IsTerminator():
		for range f.Successors(f.BlockOf(id)) {
			wanted++
		}
	}
	return len(weights) == wanted && all(weights, ir.MD.IsConst)
}

func (v *Verifier) checkLoopLocations(in *ir.Instr, operands []ir.MD) {
	for _, md := range operands {
		if v.m.NodeKind(md) == ir.DILocation && v.subprogram != 0 && v.rootOf(md) != v.subprogram {
			v.badDebugInfo(in.Pos, "a loop's location points at wrong subprogram for function")
		}
	}
}

func (v *Verifier) isAccessTag(n ir.MD) bool {
	v.goodTags = ir.Extend(v.goodTags, int(n)+1)
	if !v.goodTags[n] {
		tag := v.m.NodeOperands(n)
		v.goodTags[n] = len(tag) >= 3 && len(tag) <= 5 && tag[0].IsNode() && v.m.ConstKind(tag[2].Const()) == ir.ConstInt && v.isAccessType(tag[1])
	}
	return v.goodTags[n]
}

// isAccessType reports whether the parents of a TBAA type lead to a root.
func (v *Verifier) isAccessType(n ir.MD) bool {
	const deepest = 1000
	for depth := 0; depth < deepest && v.m.NodeKind(n) == ir.Tuple; depth++ {
		switch fields := v.m.NodeOperands(n); {
		case len(fields) < 2:
			return depth > 0
		case fields[0].IsString() && len(fields) <= 3:
			n = fields[1]
		case len(fields) >= 3 && fields[1].IsConst(): // the form with sizes
			n = fields[0]
		default:
			return false
		}
	}
	return false
}
