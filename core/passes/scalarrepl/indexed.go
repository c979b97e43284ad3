package scalarrepl

import (
	"splinter/core/address"
	"splinter/core/eval"
	"splinter/core/ir"
	"splinter/core/irbuild"
)

// maxPlaces bounds the selects for the subscript of a vector, or of a two-element array that is a
// part of the alloca. Such a subscript may leave its array, so every place in the alloca counts.
const maxPlaces = 16

// indexedAccess is a load or store whose index lies from low to high in any defined run.
type indexedAccess struct {
	access
	from      pointer
	low, high int64
}

// addIndexed notes an access at a variable index, and one at each place that it may reach.
func (r *replacer) addIndexed(p pointer, a access) bool {
	m, stride := r.m, p.term.Stride
	if a.t == ir.NoType || a.writes && (m.IsAggregate(a.t) || !irbuild.FillsBytes(m, a.t)) {
		return r.decline(r.f.User(a.use), "this has an index that is not constant, and is no load, or store of a scalar of whole bytes")
	}
	// A product that may wrap around reaches only multiples of the stride if that is a power of two.
	if stride <= 0 || r.mayWrap(p) && stride&(stride-1) != 0 {
		return r.decline(p.gep, "the variable offset of this getelementptr is scaled backwards, or may wrap around")
	}
	low, high := -floorDiv(a.offset, stride), floorDiv(r.size-a.size-a.offset, stride)
	if known := address.RangeOf(r.f, p.term.Index); known.Proven && !r.mayWrap(p) {
		low, high = max(low, known.Low), min(high, known.High)
	}
	if places := high - low + 1; places < 1 || places > maxPlaces || places > 2 && !r.subscriptsPair(p.gep) {
		return r.decline(p.gep, "this getelementptr has an index that is not constant, and does not just choose one of two elements")
	}
	r.indexed = append(r.indexed, indexedAccess{a, p, low, high})
	for i := low; i <= high; i++ {
		a.offset = p.offset + i*stride
		r.accesses = append(r.accesses, a)
	}
	return true
}

func (r *replacer) mayWrap(p pointer) bool { return r.f.Instr(p.gep).Flags&ir.FlagNUSW == 0 }

func floorDiv(n, divisor int64) int64 {
	if n < 0 {
		n -= divisor - 1
	}
	return n / divisor
}

// subscriptsPair reports whether the variable index of a getelementptr is into two elements, or into a vector.
func (r *replacer) subscriptsPair(gep ir.Value) bool {
	t := r.f.Instr(gep).ElemType
	for _, index := range r.f.Operands(gep)[2:] {
		if !index.IsConst() {
			return r.m.NumElements(t) == 2 || r.m.Kind(t) == ir.KindVector
		}
		t = eval.StepInto(r.m, t, index)
	}
	return false
}

// expandIndexed gives every access a constant offset, and queues the alloca again.
func (r *replacer) expandIndexed() {
	for i := range r.indexed {
		r.expand(&r.indexed[i])
	}
	r.erasePointers()
	r.pending = append(r.pending, r.alloca)
}

// expand makes a load choose among all places, and a store write each: anew, or as it was.
func (r *replacer) expand(a *indexedAccess) {
	f, m, b, user := r.f, r.m, &r.b, r.f.User(a.use)
	b.MoveTo(user)
	t, term := m.IndexType(f.TypeOf(r.alloca)), a.from.term
	resize, step := ir.OpSExt, int64(1)
	if m.BitSize(f.TypeOf(term.Index)) > m.BitSize(t) {
		resize = ir.OpTrunc
	}
	index, chosen := b.Cast(resize, term.Index, t), ir.NoValue
	if r.mayWrap(a.from) && term.Stride > 1 {
		index, step = b.Binary(ir.OpMul, 0, index, m.SignedInt(t, term.Stride)), term.Stride
	}
	for i := a.low; i <= a.high; i++ {
		offset := a.offset + i*term.Stride
		place, align := b.ByteOffset(ir.FlagsInBounds, r.alloca, offset), f.Instr(r.alloca).Align.AtOffset(uint64(offset))
		isHere := func() ir.Value { return b.ICmp(ir.IntEQ, index, m.SignedInt(t, i*step), "is.here") }
		switch v := b.Load(a.t, place, align); {
		case a.writes:
			b.Store(b.Select(isHere(), f.Operand(user, 0), v), place, align)
		case chosen == ir.NoValue:
			chosen = v
		default:
			chosen = b.Select(isHere(), v, chosen)
		}
	}
	r.finish(user, chosen)
}
