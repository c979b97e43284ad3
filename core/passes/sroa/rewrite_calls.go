package sroa

import (
	"math"

	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/irbuild"
)

// repoint makes a memory intrinsic that cannot be cut use home in place.
func (r *rewriter) repoint() {
	f, arg, pointer := r.f, r.f.OperandIndex(r.slice.use), r.slicePointer()
	if arg == argDest {
		r.promoter.Debug.RedirectAssigns(r.user, r.pointer, pointer)
	}
	f.SetUse(r.slice.use, pointer)
	f.SetParamAlign(r.user, arg, r.sliceAlign())
	r.discardIfDead(r.pointer)
}

// newLength returns the slice's length in the partition, in the type of its call's length.
func (r *rewriter) newLength() ir.Value {
	return r.m.Int(r.f.TypeOf(r.f.Operand(r.user, argLength)), r.length)
}

func (r *rewriter) rewriteFill() bool {
	f, m := r.f, r.m
	if !r.slice.splittable {
		r.repoint()
		return false
	}
	r.dead = append(r.dead, r.user)
	fill, volatile := f.Operand(r.user, argFill), r.isVolatileCall(r.user)
	scalar := m.Scalar(r.t)
	var v ir.Value
	switch {
	case r.asLanes:
		v = r.b.Reinterpret(r.b.RepeatByte(fill, m.StoreSize(scalar)), scalar)
		if _, count := r.lanes(); count > 1 {
			v = r.b.Splat(v, count, "vsplat")
		}
		v = r.withPart(v, "oldload")
	case r.asBits:
		v = r.withPart(r.b.RepeatByte(fill, r.length), "oldload")
	case r.fillsAsValue():
		if v = r.b.RepeatByte(fill, m.StoreSize(scalar)); scalar != r.t {
			v = r.b.Splat(v, m.NumElements(r.t), "vsplat")
		}
		v = r.b.Reinterpret(v, r.t)
	default:
		call := r.b.MemSet(r.slicePointer(), r.sliceAlign(), fill, r.newLength(), volatile)
		irbuild.KeepAliasMetadata(f, call, r.old.Attach, r.skipped, r.length)
		r.moveAssigns(call, ir.NoValue)
		return false
	}
	store := r.b.Store(v, r.homeFor(volatile), r.homeAlign())
	r.inherit(store, volatile)
	r.moveAssigns(store, v)
	return !volatile
}

// fillsAsValue reports whether a memset is of just the bytes of home, and a store of legal integers can do the same.
func (r *rewriter) fillsAsValue() bool {
	m := r.m
	length, _ := m.UintOf(r.f.Operand(r.user, argLength))
	return r.isWhole() && length <= math.MaxUint32 && r.isLegalInteger(m.BitSize(m.Scalar(r.t))) && irbuild.FillsBytes(m, m.Scalar(r.t)) &&
		irbuild.CanReinterpret(m, m.VectorType(length, ir.I8, false), r.t, 0)
}

// end is one side of a copy.
type end struct {
	pointer ir.Value
	align   ir.Align
}

func (r *rewriter) rewriteCopy() bool {
	f, m := r.f, r.m
	if !r.slice.splittable {
		r.repoint()
		return false
	}
	// Bytes that a value of home's type would not carry, such as padding, must be copied as bytes.
	asValue := r.asLanes || r.asBits || r.isWhole() && 8*r.length == m.BitSize(r.t) && irbuild.IsSingleValue(m, r.t)
	if !asValue && r.home == r.alloca {
		if r.isCut() {
			f.SetOperand(r.user, argLength, r.newLength())
		}
		return false
	}
	r.dead = append(r.dead, r.user)
	intoHome := f.OperandIndex(r.slice.use) == argDest
	otherArg := argDest
	if intoHome {
		otherArg = argSource
	}
	base := f.Operand(r.user, otherArg)
	r.pending.add(facts.InBoundsAlloca(f, base))
	other := end{
		r.b.ByteOffset(ir.FlagsInBounds, base, int64(r.skipped), r.name(base), ".sroa_idx"),
		f.ParamAlign(r.user, otherArg).AtOffset(r.skipped),
	}
	volatile := r.isVolatileCall(r.user)
	var write, value ir.Value
	if asValue {
		write, value = r.copyValue(other, intoHome, volatile)
	} else {
		write = r.copyBytes(other, intoHome, volatile)
	}
	if intoHome {
		r.moveAssigns(write, value)
	} else {
		r.moveAssignsToPart(r.user, write, value, 8*r.length, r.isCut())
	}
	return asValue && !volatile
}

// copyBytes makes a memcpy of the slice's bytes. The other end is not in this alloca, so it cannot overlap.
func (r *rewriter) copyBytes(other end, intoHome, volatile bool) ir.Value {
	dest, source := other, end{r.slicePointer(), r.sliceAlign()}
	if intoHome {
		dest, source = source, dest
	}
	call := r.b.MemTransfer(ir.Memcpy, dest.pointer, dest.align, source.pointer, source.align, r.newLength(), volatile)
	irbuild.KeepAliasMetadata(r.f, call, r.old.Attach, r.skipped, 0)
	return call
}

// copyValue makes a load and a store of the slice's bytes.
func (r *rewriter) copyValue(other end, intoHome, volatile bool) (store, v ir.Value) {
	dest, source := other, end{r.homeFor(volatile), r.sliceAlign()}
	if intoHome {
		dest, source = source, dest
	}
	t := r.t
	if !r.isWhole() {
		if t = r.sliceInteger(); r.asLanes {
			_, count := r.lanes()
			t = lanesType(r.m, r.t, count)
		}
	}
	if r.isWhole() || intoHome {
		v = r.b.Load(t, source.pointer, source.align, "copyload")
		r.inherit(v, volatile)
	} else {
		v = r.readPart()
	}
	if !r.isWhole() && intoHome {
		v = r.withPart(v, "oldload")
	}
	store = r.b.Store(v, dest.pointer, dest.align)
	r.inherit(store, volatile)
	return store, v
}
