package facts

import (
	"slices"

	"splinter/core/ir"
)

// NullIsInvalid reports whether no object can lie at the null pointer of a type.
func NullIsInvalid(f *ir.Function, t ir.Type) bool {
	return t == ir.Ptr && !f.Module.HasAttr(f.Global.Attrs, ir.FnSlot, ir.AttrNullPointerIsValid)
}

// IsStatedNonNull reports whether attributes or metadata rule out null for an argument, a call or a load.
func IsStatedNonNull(f *ir.Function, v ir.Value) bool {
	return promises(f, v, ir.AttrNonNull, ir.MDNonNull) ||
		f.Op(v) != ir.OpLoad && promises(f, v, ir.AttrDereferenceable, 0) && NullIsInvalid(f, f.TypeOf(v))
}

// ImpliesPoison reports whether other is sure to be poison whenever v is.
func ImpliesPoison(f *ir.Function, v, other ir.Value) bool { return impliesPoison(f, v, other, 0) }

func impliesPoison(f *ir.Function, v, other ir.Value, depth int) bool {
	if IsWellDefined(f, v) || v.IsLocal() && PoisonWouldTrap(f, v) || spreadsTo(f, v, other, 0) {
		return true
	}
	return depth < 2 && v.IsLocal() && f.Op(v) != ir.OpPhi && !canMakePoison(f, v, operationOf(f, v)) &&
		!slices.ContainsFunc(f.Operands(v), func(operand ir.Value) bool { return !impliesPoison(f, operand, other, depth+1) })
}

func spreadsTo(f *ir.Function, v, other ir.Value, depth int) bool {
	if v == other || depth == 2 || !other.IsLocal() || f.Op(other) == ir.OpPhi {
		return v == other
	}
	for i, operand := range f.Operands(other) {
		if spreadsPoison(f, other, i) && spreadsTo(f, v, operand, depth+1) {
			return true
		}
	}
	return false
}

// LeadsToUndefined reports whether a run is undefined once a phi has taken a constant that is
// undef or zero. It looks only at the newest telling use, which must follow in the same block.
func LeadsToUndefined(f *ir.Function, phi, constant ir.Value) bool {
	isUndef, moved := f.Module.IsUndefOrPoison(constant), false
	for v, depth := phi, 0; depth < maxDepth; depth++ {
		u := tellingUse(f, v)
		if u == ir.NoUse || !isSureToFollow(f, v, f.User(u)) {
			return false
		}
		user, i := f.User(u), f.OperandIndex(u)
		in := f.Instr(user)
		if in.Op != ir.OpGEP {
			return rejects(f, user, i, isUndef, moved)
		}
		if i != 0 || in.Type != f.TypeOf(v) {
			return false
		}
		stays := in.Flags&ir.FlagInBounds != 0 && NullIsInvalid(f, in.Type) || AllZero(f.Module, f.Operands(user)[1:])
		v, moved = user, moved || !stays
	}
	return false
}

func tellingUse(f *ir.Function, v ir.Value) ir.Use {
	for u, steps := f.FirstUse(v), 0; u != ir.NoUse && steps < maxEntries; u, steps = f.NextUse(u), steps+1 {
		switch f.Op(f.User(u)) {
		case ir.OpGEP, ir.OpRet, ir.OpBitCast, ir.OpLoad, ir.OpStore, ir.OpCall, ir.OpInvoke, ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem:
			return u
		}
	}
	return ir.NoUse
}

func isSureToFollow(f *ir.Function, v, later ir.Value) bool {
	const window = 256
	if f.BlockOf(v) != f.BlockOf(later) {
		return false
	}
	v = f.SkipDebug(f.Next(v))
	for steps := 0; v != later && v != ir.NoValue && steps < window && !MayStop(f, v); steps++ {
		v = f.SkipDebug(f.Next(v))
	}
	return v == later
}

// rejects reports whether undef, or else zero, in operand i is undefined behaviour. If moved, an offset was added to it.
func rejects(f *ir.Function, user ir.Value, i int, isUndef, moved bool) bool {
	t := f.TypeOf(f.Operand(user, i))
	switch in := f.Instr(user); {
	case !trapsOnPoison(f, user, i):
		return i == 0 && f.IntrinsicOf(user) == ir.Assume
	case in.Op == ir.OpLoad || in.Op == ir.OpStore || in.Op.IsCall() && i == len(f.Operands(user))-1:
		return !in.IsVolatile() && NullIsInvalid(f, t)
	case isUndef || in.Op.IsBinary():
		return true
	case in.Op == ir.OpRet:
		return !moved && f.Module.HasAttr(f.Global.Attrs, ir.ResultSlot, ir.AttrNonNull)
	}
	return i == 0 && f.IntrinsicOf(user) == ir.Assume || !moved && NullIsInvalid(f, t) &&
		(hasParamAttr(f, user, i, ir.AttrNonNull) || hasParamAttr(f, user, i, ir.AttrDereferenceable))
}
