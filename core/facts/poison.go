package facts

import (
	"slices"

	"splinter/core/eval"
	"splinter/core/ir"
)

// poisonFlags make an instruction poison when their promise is broken.
const poisonFlags = ir.FlagsInBounds | ir.FlagNUW | ir.FlagNSW | ir.FlagExact | ir.FlagDisjoint | ir.FlagNNeg |
	ir.FlagSameSign | ir.FlagNNaN | ir.FlagNInf

// NeverPoison reports whether v is not poison in any defined run that reaches the block, which may
// be NoBlock. It may still be undef.
func (q *Function) NeverPoison(v ir.Value, at ir.Block) bool {
	q.stepsLeft = maxSteps
	return q.neverPoison(v, at, 0)
}

func (q *Function) neverPoison(v ir.Value, at ir.Block, depth int) bool {
	f, m := q.F, q.F.Module
	if depth >= maxDepth {
		return false
	}
	if kind := m.ConstKind(v); kind != ir.NotConst && kind != ir.ConstExpr {
		return isPlainConstant(m, v)
	}
	if isStatedDefined(f, v) {
		return true
	}
	if op := f.Op(v); !q.step() || op == ir.OpAlloca || op == ir.OpFreeze {
		return op == ir.OpAlloca || op == ir.OpFreeze
	}
	return q.operandsNeverPoison(v, at, depth+1) || v.IsLocal() && (PoisonWouldTrap(f, v) || q.wasBranchedOn(v, at))
}

func isPlainConstant(m *ir.Module, v ir.Value) bool {
	switch c := m.Const(v); c.Kind {
	case ir.ConstInt, ir.ConstFloat, ir.ConstUndef:
		return true
	case ir.ConstGlobal:
		kind := m.GlobalOf(v).Kind
		return kind != ir.GlobalAlias && kind != ir.GlobalIFunc
	case ir.ConstZero, ir.ConstSplat, ir.ConstAggregate:
		return !m.IsAggregate(c.Type) &&
			!slices.ContainsFunc(m.ConstOperands(v), func(lane ir.Value) bool { return !isPlainConstant(m, lane) })
	}
	return false
}

func isStatedDefined(f *ir.Function, v ir.Value) bool {
	return promises(f, v, ir.AttrNoUndef, ir.MDNoUndef) || promises(f, v, ir.AttrDereferenceable, ir.MDDereferenceable) ||
		promises(f, v, ir.AttrDereferenceableOrNull, ir.MDDereferenceableOrNull)
}

// operandsNeverPoison reports whether v can be poison only through its operands, and they never are.
func (q *Function) operandsNeverPoison(v ir.Value, at ir.Block, depth int) bool {
	f := q.F
	o := operationOf(f, v)
	if o.op == ir.OpGEP && AllZero(f.Module, o.operands[1:]) && f.Op(o.operands[0]) == ir.OpAlloca {
		return true
	}
	if canMakePoison(f, v, o) {
		return false
	}
	for i, operand := range o.operands {
		if o.op == ir.OpPhi {
			if operand.IsBlock() || operand == v {
				continue
			}
			at = o.operands[i+1].Block()
		}
		if !q.neverPoison(operand, at, depth) {
			return false
		}
	}
	return true
}

func canMakePoison(f *ir.Function, v ir.Value, o operation) bool {
	m := f.Module
	below := func(number ir.Value, limit uint64) bool {
		n, ok := m.UintOf(eval.SplatValue(m, number))
		return ok && n < limit
	}
	if o.flags&poisonFlags != 0 {
		return true
	}
	switch o.op {
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		return !below(o.operands[1], m.BitSize(m.Scalar(f.TypeOf(v))))
	case ir.OpExtractElement, ir.OpInsertElement:
		return !below(o.operands[len(o.operands)-1], m.NumElements(f.TypeOf(o.operands[0])))
	case ir.OpShuffleVector:
		return m.IsUndefOrPoison(o.operands[2]) || slices.ContainsFunc(m.ConstOperands(o.operands[2]), m.IsUndefOrPoison)
	case ir.OpCall:
		return !hasFnAttr(f, v, ir.AttrNoCreateUndefOrPoison) || f.Instr(v).Attach != 0 ||
			m.AttrsAt(f.Instr(v).Attrs, ir.ResultSlot) != 0
	case ir.OpFPToUI, ir.OpFPToSI, ir.OpAddrSpaceCast:
		return true
	case ir.OpFNeg, ir.OpPhi, ir.OpSelect, ir.OpExtractValue, ir.OpInsertValue, ir.OpICmp, ir.OpFCmp, ir.OpGEP:
		return false
	}
	return !o.op.IsBinary() && !o.op.IsCast()
}

// spreadsPoison reports whether poison in operand i makes the whole result poison.
func spreadsPoison(f *ir.Function, v ir.Value, i int) bool {
	switch op := f.Op(v); op {
	case ir.OpSelect:
		return i == 0
	case ir.OpICmp, ir.OpFCmp, ir.OpGEP, ir.OpFNeg:
		return true
	case ir.OpCall:
		return IsStrictIntrinsic(IntrinsicName(f, v))
	default:
		return op.IsBinary() || op.IsCast()
	}
}

// IsStrictIntrinsic reports whether poison in any argument makes an intrinsic's result poison.
func IsStrictIntrinsic(name string) bool { return slices.Contains(strictIntrinsics, name) }

var strictIntrinsics = []string{
	"sadd.with.overflow", "ssub.with.overflow", "smul.with.overflow",
	"uadd.with.overflow", "usub.with.overflow", "umul.with.overflow",
	"ctpop", "ctlz", "cttz", "abs", "smax", "smin", "umax", "umin",
	"scmp", "ucmp", "bitreverse", "bswap",
	"sadd.sat", "ssub.sat", "sshl.sat", "uadd.sat", "usub.sat", "ushl.sat",
}

// trapsOnPoison reports whether poison in operand i is undefined behaviour.
func trapsOnPoison(f *ir.Function, v ir.Value, i int) bool {
	switch f.Op(v) {
	case ir.OpLoad, ir.OpCmpXchg, ir.OpAtomicRMW, ir.OpBr, ir.OpSwitch:
		return i == 0
	case ir.OpStore, ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem:
		return i == 1
	case ir.OpRet:
		return f.Module.HasAttr(f.Global.Attrs, ir.ResultSlot, ir.AttrNoUndef)
	case ir.OpCall, ir.OpInvoke:
		return i == len(f.Operands(v))-1 || i < len(f.CallArgs(v)) && (hasParamAttr(f, v, i, ir.AttrNoUndef) ||
			hasParamAttr(f, v, i, ir.AttrDereferenceable) || hasParamAttr(f, v, i, ir.AttrDereferenceableOrNull))
	}
	return false
}

// PoisonWouldTrap reports whether the instructions sure to run soon after v would be undefined if v were poison.
func PoisonWouldTrap(f *ir.Function, v ir.Value) bool {
	const window = 31
	var buffer [window + 1]ir.Value
	poisoned := append(buffer[:0], v)
	at := f.Next(v)
	if f.Op(v) == ir.OpArgument {
		at = f.First(f.Entry())
	}
	for steps := 0; steps < window && at != ir.NoValue; steps++ {
		at = f.SkipDebug(at)
		spreads := false
		for i, operand := range f.Operands(at) {
			if f.Op(at) == ir.OpPhi {
				break
			}
			if slices.Contains(poisoned, operand) {
				if trapsOnPoison(f, at, i) {
					return true
				}
				spreads = spreads || spreadsPoison(f, at, i)
			}
		}
		if spreads {
			poisoned = append(poisoned, at)
		}
		at = sureNext(f, at, f.BlockOf(v))
	}
	return false
}

// sureNext returns what is sure to run after v, or NoValue. It does not go back into the block home.
func sureNext(f *ir.Function, v ir.Value, home ir.Block) ir.Value {
	if MayStop(f, v) {
		return ir.NoValue
	}
	if f.Op(v) == ir.OpBr {
		if to := f.Operand(v, 0); to.IsBlock() && to.Block() != home {
			return f.FirstNonPhi(to.Block())
		}
	}
	return f.Next(v)
}

// wasBranchedOn reports whether every path to a block has branched on v, or on something that v would poison.
func (q *Function) wasBranchedOn(v ir.Value, at ir.Block) bool {
	f := q.F
	if at == ir.NoBlock {
		return false
	}
	decides := func(user ir.Value) bool {
		op, b := f.Op(user), f.BlockOf(user)
		return (op == ir.OpBr || op == ir.OpSwitch) && b != at && q.Tree().Reachable(at) && q.BlockDominates(b, at)
	}
	for u := f.FirstUse(v); u != ir.NoUse && q.step(); u = f.NextUse(u) {
		user := f.User(u)
		if decides(user) {
			return true
		}
		if !spreadsPoison(f, user, f.OperandIndex(u)) {
			continue
		}
		for next := f.FirstUse(user); next != ir.NoUse && q.step(); next = f.NextUse(next) {
			if decides(f.User(next)) {
				return true
			}
		}
	}
	return false
}
