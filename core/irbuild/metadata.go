package irbuild

import (
	"math/big"

	"splinter/core/ir"
)

// KeepMetadata gives an instruction the nodes of some kinds that are among those attached to another.
func KeepMetadata(f *ir.Function, v ir.Value, from ir.Attachments, kinds ...ir.MDKind) {
	if from == 0 || !v.IsLocal() {
		return
	}
	for _, kind := range kinds {
		if node := f.Module.Attached(from, kind); node != 0 {
			attach(f, v, kind, node)
		}
	}
}

func attach(f *ir.Function, v ir.Value, kind ir.MDKind, node ir.MD) {
	in := f.Instr(v)
	in.Attach = f.Module.WithAttached(in.Attach, kind, node)
}

// KeepLoopMetadata keeps what says that an access does not depend on other iterations of its loop.
func KeepLoopMetadata(f *ir.Function, v ir.Value, from ir.Attachments) {
	KeepMetadata(f, v, from, ir.MDParallelLoopAccess, ir.MDAccessGroup)
}

// KeepAliasMetadata gives an access the alias metadata of one that began offset bytes earlier. If size
// is not zero, the new access is of one value of that size, and takes the !tbaa of the field that a
// !tbaa.struct has there.
func KeepAliasMetadata(f *ir.Function, v ir.Value, from ir.Attachments, offset, size uint64) {
	if from == 0 {
		return
	}
	m := f.Module
	KeepMetadata(f, v, from, ir.MDTBAA, ir.MDAliasScope, ir.MDNoAlias, ir.MDNoAliasAddrSpace)
	node := m.Attached(from, ir.MDTBAAStruct)
	if node == 0 {
		return
	}
	var buffer [24]ir.MD
	fields := appendFieldsFrom(m, buffer[:0], m.NodeOperands(node), offset)
	if size == 0 {
		attach(f, v, ir.MDTBAAStruct, m.Tuple(fields...))
		return
	}
	attach(f, v, ir.MDTBAAStruct, 0)
	if len(fields) > 0 && m.Attached(from, ir.MDTBAA) == 0 && m.IsZero(fields[0].Const()) && fields[2].IsNode() {
		if fieldSize, _ := m.UintOf(fields[1].Const()); fieldSize == size {
			attach(f, v, ir.MDTBAA, fields[2])
		}
	}
}

// AccessSize returns the size to give KeepAliasMetadata for a load or store of type t.
func AccessSize(m *ir.Module, t ir.Type) uint64 {
	if !FillsBytes(m, t) || m.IsScalable(t) {
		return 0
	}
	return m.StoreSize(t)
}

// appendFieldsFrom appends the (offset, size, tag) triples of a !tbaa.struct as seen from some bytes in.
func appendFieldsFrom(m *ir.Module, kept, fields []ir.MD, origin uint64) []ir.MD {
	for ; len(fields) >= 3; fields = fields[3:] {
		start, hasStart := m.UintOf(fields[0].Const())
		size, hasSize := m.UintOf(fields[1].Const())
		if end := start + size; hasStart && hasSize && (end > origin || origin == 0) {
			like := func(i int, n uint64) ir.MD { return ir.ConstMD(m.Int(m.Const(fields[i].Const()).Type, n)) }
			start = max(start, origin)
			kept = append(kept, like(0, start-origin), like(1, end-start), fields[2])
		}
	}
	return kept
}

// KeepLoadMetadata gives a load what still holds of the metadata of another, which read its bytes, and maybe more, as type was.
func KeepLoadMetadata(f *ir.Function, load ir.Value, from ir.Attachments, was ir.Type) {
	if from == 0 {
		return
	}
	m, t := f.Module, f.TypeOf(load)
	KeepLoopMetadata(f, load, from)
	KeepMetadata(f, load, from, ir.MDProf, ir.MDInvariantLoad, ir.MDNonTemporal, ir.MDNoUndef)
	switch bounds := m.Attached(from, ir.MDRange); {
	case t == was:
		KeepMetadata(f, load, from, ir.MDRange, ir.MDFPMath)
	case bounds != 0 && m.Kind(t) == ir.KindPointer && m.IntPtrType(t) == was && !admitsZero(m, bounds):
		attach(f, load, ir.MDNonNull, m.Tuple())
	case m.Kind(t) == ir.KindInt && m.Attached(from, ir.MDNonNull) != 0:
		attach(f, load, ir.MDRange, m.Tuple(ir.ConstMD(m.Int(t, 1)), ir.ConstMD(m.Zero(t))))
	}
	if m.Kind(t) == ir.KindPointer {
		KeepMetadata(f, load, from, ir.MDNonNull, ir.MDAlign, ir.MDDereferenceable, ir.MDDereferenceableOrNull)
	}
}

// admitsZero reports whether zero is in one of the half-open, wrapping intervals of a !range.
func admitsZero(m *ir.Module, bounds ir.MD) bool {
	number := func(md ir.MD) *big.Int {
		if m.ConstKind(md.Const()) != ir.ConstInt {
			return new(big.Int)
		}
		return m.BitsOf(md.Const())
	}
	for pairs := m.NodeOperands(bounds); len(pairs) >= 2; pairs = pairs[2:] {
		if low, high := number(pairs[0]), number(pairs[1]); low.Sign() == 0 || high.Sign() != 0 && high.Cmp(low) <= 0 {
			return true
		}
	}
	return false
}
