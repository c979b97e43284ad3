package irbuild

import (
	"math/big"

	"splinter/core/eval"
	"splinter/core/intrinsic"
	"splinter/core/ir"
)

// These methods do to values what loads and stores of other types and sizes would do to memory.

// IsSingleValue reports whether t fits a register: it is no aggregate, function or label.
func IsSingleValue(m *ir.Module, t ir.Type) bool {
	kind := m.Kind(t)
	return kind >= ir.KindFloat && kind <= ir.KindVector || kind == ir.KindTarget || t == ir.X86AMX
}

// FillsBytes reports whether a value of type t sets every bit that a store of it writes.
func FillsBytes(m *ir.Module, t ir.Type) bool { return m.BitSize(t)%8 == 0 }

// CanReinterpret reports whether Reinterpret can turn one type into another. Fixed and scalable
// vectors mix only if vscale is known, and so not zero.
func CanReinterpret(m *ir.Module, from, to ir.Type, vscale uint64) bool {
	if from == to {
		return true
	}
	if !IsSingleValue(m, from) || !IsSingleValue(m, to) || !sameSize(m, from, to, vscale) {
		return false
	}
	a, b, layout := m.Type(m.Scalar(from)), m.Type(m.Scalar(to)), m.Layout()
	isAddress := func(t *ir.TypeInfo) bool { return t.Kind == ir.KindPointer && !layout.NonIntegral(t.AddrSpace) }
	switch {
	case a.Kind == ir.KindPointer && b.Kind == ir.KindPointer:
		return a.AddrSpace == b.AddrSpace ||
			isAddress(a) && isAddress(b) && layout.Pointer(a.AddrSpace).Bits == layout.Pointer(b.AddrSpace).Bits
	case a.Kind == ir.KindPointer || b.Kind == ir.KindPointer:
		return a.Kind == ir.KindInt && isAddress(b) || b.Kind == ir.KindInt && isAddress(a)
	}
	return a.Kind != ir.KindTarget && b.Kind != ir.KindTarget
}

func sameSize(m *ir.Module, a, b ir.Type, vscale uint64) bool {
	if m.IsScalable(a) == m.IsScalable(b) {
		return m.BitSize(a) == m.BitSize(b)
	}
	if m.IsScalable(b) {
		a, b = b, a
	}
	return m.Kind(a) == ir.KindVector && m.Kind(b) == ir.KindVector &&
		m.BitSize(a)*vscale == m.BitSize(b) && m.BitSize(a)%m.BitSize(m.Scalar(b)) == 0
}

// Reinterpret gives the bits of a value another type of the same size.
func (b *Builder) Reinterpret(v ir.Value, to ir.Type) ir.Value {
	m, from := b.F.Module, b.F.TypeOf(v)
	if from == to {
		return v
	}
	fromPointers, toPointers := m.ScalarKind(from) == ir.KindPointer, m.ScalarKind(to) == ir.KindPointer
	if fromPointers && m.Scalar(from) != m.Scalar(to) {
		v = b.Cast(ir.OpPtrToInt, v, m.IntPtrType(from))
	}
	if toPointers && m.Scalar(from) != m.Scalar(to) {
		return b.Cast(ir.OpIntToPtr, b.bitCast(v, m.IntPtrType(to)), to)
	}
	return b.bitCast(v, to)
}

// bitCast goes between fixed and scalable vectors through a scalable one with the fixed one's elements.
func (b *Builder) bitCast(v ir.Value, to ir.Type) ir.Value {
	m, from := b.F.Module, b.F.TypeOf(v)
	bridge := func(scalable, fixed ir.Type) ir.Type {
		return m.VectorType(m.BitSize(scalable)/m.BitSize(m.Scalar(fixed)), m.Scalar(fixed), true)
	}
	switch {
	case m.IsScalable(to) && !m.IsScalable(from):
		t := bridge(to, from)
		v = b.Call(intrinsic.Declare(m, "llvm.vector.insert", t, from), []ir.Value{m.Poison(t), v, m.Zero(ir.I64)})
	case m.IsScalable(from) && !m.IsScalable(to):
		t := bridge(from, to)
		v = b.Cast(ir.OpBitCast, v, t)
		v = b.Call(intrinsic.Declare(m, "llvm.vector.extract", to, t), []ir.Value{v, m.Zero(ir.I64)})
	}
	return b.Cast(ir.OpBitCast, v, to)
}

// shiftFor returns where in an integer the bits of a narrower one lie, if it is stored offset bytes in.
func shiftFor(m *ir.Module, whole, part ir.Type, offset uint64) uint64 {
	if m.Layout().BigEndian {
		return 8 * (m.StoreSize(whole) - m.StoreSize(part) - offset)
	}
	return 8 * offset
}

// ExtractInteger returns the integer of type t that lies offset bytes into a wider one.
func (b *Builder) ExtractInteger(whole ir.Value, t ir.Type, offset uint64, name string) ir.Value {
	m, wide := b.F.Module, b.F.TypeOf(whole)
	if shift := shiftFor(m, wide, t, offset); shift != 0 {
		whole = b.Binary(ir.OpLShr, 0, whole, m.Int(wide, shift), name, ".shift")
	}
	return b.Cast(ir.OpTrunc, whole, t, name, ".trunc")
}

// InsertInteger returns an integer with a narrower one put offset bytes into it.
func (b *Builder) InsertInteger(whole, part ir.Value, offset uint64, name string) ir.Value {
	m, wide, narrow := b.F.Module, b.F.TypeOf(whole), b.F.TypeOf(part)
	if wide == narrow {
		return part
	}
	part = b.Cast(ir.OpZExt, part, wide, name, ".ext")
	shift := shiftFor(m, wide, narrow, offset)
	if shift != 0 {
		part = b.Binary(ir.OpShl, 0, part, m.Int(wide, shift), name, ".shift")
	}
	whole = b.Binary(ir.OpAnd, 0, whole, holeMask(m, wide, m.BitSize(narrow), shift), name, ".mask")
	return b.Binary(ir.OpOr, 0, whole, part, name, ".insert")
}

// holeMask returns all ones, but for width zeros from bit shift up.
func holeMask(m *ir.Module, t ir.Type, width, shift uint64) ir.Value {
	if m.BitSize(t) <= 64 {
		return m.Int(t, ^((1<<width - 1) << shift))
	}
	one := big.NewInt(1)
	hole := new(big.Int).Lsh(one, uint(width))
	return m.FromBits(t, hole.Not(hole.Lsh(hole.Sub(hole, one), uint(shift))))
}

// RepeatByte returns the integer of size bytes that all equal an i8.
func (b *Builder) RepeatByte(fill ir.Value, size uint64) ir.Value {
	if size == 1 {
		return fill
	}
	m := b.F.Module
	t := m.IntType(uint32(8 * size))
	ones := eval.Binary(m, ir.OpUDiv, 0, eval.AllOnes(m, t), m.Int(t, 0xff))
	return b.Binary(ir.OpMul, 0, b.Cast(ir.OpZExt, fill, t, "zext"), ones, "isplat")
}

// Splat returns the fixed vector of n lanes that all equal a value.
func (b *Builder) Splat(v ir.Value, n uint64, name string) ir.Value {
	m := b.F.Module
	t := m.VectorType(n, b.F.TypeOf(v), false)
	first := b.InsertElement(m.Poison(t), v, m.Zero(ir.I64), name, ".splatinsert")
	return b.ShuffleVector(first, m.Poison(t), m.Zero(m.WithScalar(t, ir.I32)), name, ".splat")
}

// Lanes returns n lanes of a fixed vector from lane first on, which may be negative. Those that lie outside are poison.
func (b *Builder) Lanes(vector ir.Value, first, n int, name ...string) ir.Value {
	m, t := b.F.Module, b.F.TypeOf(vector)
	mask := Mask(m, n, func(lane int) int {
		if first+lane >= int(m.NumElements(t)) {
			return -1
		}
		return first + lane
	})
	return b.ShuffleVector(vector, m.Poison(t), mask, name...)
}

// ExtractLanes returns n lanes of a fixed vector: all of it, one element, or a shorter vector.
func (b *Builder) ExtractLanes(vector ir.Value, first, n uint64, name string) ir.Value {
	switch m := b.F.Module; n {
	case m.NumElements(b.F.TypeOf(vector)):
		return vector
	case 1:
		return b.ExtractElement(vector, m.Int(ir.I32, first), name, ".extract")
	}
	return b.Lanes(vector, int(first), int(n), name, ".extract")
}

// InsertLanes returns a fixed vector with an element, or a vector of them, put in from lane first on.
func (b *Builder) InsertLanes(vector, part ir.Value, first uint64, name string) ir.Value {
	m, t := b.F.Module, b.F.TypeOf(vector)
	if m.Kind(b.F.TypeOf(part)) != ir.KindVector {
		return b.InsertElement(vector, part, m.Int(ir.I32, first), name, ".insert")
	}
	n, count := m.NumElements(t), m.NumElements(b.F.TypeOf(part))
	if count == n {
		return part
	}
	chosen := make([]ir.Value, n)
	for lane := range n {
		chosen[lane] = m.Bool(lane-first < count)
	}
	part = b.Lanes(part, -int(first), int(n), name, ".expand")
	return b.Select(m.Aggregate(m.WithScalar(t, ir.I1), chosen), part, vector, name, "blend")
}
