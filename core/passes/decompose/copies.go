package decompose

import (
	"splinter/core/intrinsic"
	"splinter/core/ir"
)

// maxUnrolled is the most elements that a copy moves one by one without a loop.
const maxUnrolled = 64

// side is one end of a copy.
type side struct {
	pointer ir.Value
	align   ir.Align
}

func (d *Decomposer) needsLoop(p piece) bool {
	return p.count > maxUnrolled && d.nodes[p.leaf].isNeeded()
}

func (d *Decomposer) splitFill(a *access) {
	t := d.f.TypeOf(d.alloca)
	name := intrinsic.BaseName(d.f.Name(d.f.Callee(a.instr)))
	for _, p := range within(d.pieces, a.pieces) {
		pointer, s, size := d.nodes[p.leaf].part, d.spotOf(a, p.start), p.size*p.count
		if pointer == ir.NoValue {
			continue
		}
		if uint64(size) != d.m.AllocSize(d.f.Instr(pointer).ElemType) {
			pointer = d.addressIn(p.leaf, s, size)
		} else {
			s = spot{offset: p.start}
		}
		length := d.length(size)
		memset := intrinsic.Declare(d.m, name, t, d.f.TypeOf(length))
		call := d.b.Call(memset, []ir.Value{pointer, d.f.Operand(a.instr, 1), length, d.m.Bool(false)})
		d.f.SetParamAlign(call, 0, d.alignAt(p.leaf, s))
	}
}

func (d *Decomposer) length(size int64) ir.Value {
	return d.m.Int(d.m.IndexType(d.f.TypeOf(d.alloca)), uint64(size))
}

func (d *Decomposer) splitCopy(a *access) {
	switch other := 1 - a.operand; {
	case a.twin < 0:
		d.copyPieces(a, side{d.f.Operand(a.instr, other), d.f.ParamAlign(a.instr, other)}, a.kind)
	case a.kind == copyOut: // its twin does the work
	case d.isPairwise(a):
		d.copyPairwise(a, &d.accesses[a.twin])
	default:
		// Reading everything before writing anything is right for any overlap.
		temporary := side{pointer: d.newAlloca(d.m.ArrayType(uint64(a.size), ir.I8), ".tmp")}
		d.copyPieces(&d.accesses[a.twin], temporary, copyOut)
		d.copyPieces(a, temporary, copyIn)
	}
}

// isPairwise reports whether a copy within the alloca is cut alike on both sides, so that it can go
// part to part, and no piece can overwrite what a later one reads.
func (d *Decomposer) isPairwise(a *access) bool {
	if a.twin < 0 {
		return false
	}
	b := &d.accesses[a.twin]
	ours, theirs := within(d.pieces, a.pieces), within(d.pieces, b.pieces)
	if len(ours) != len(theirs) {
		return false
	}
	mayOverlap := d.f.IntrinsicOf(a.instr) == ir.Memmove
	for i, p := range ours {
		q := theirs[i]
		if p.start-a.start != q.start-b.start || p.size != q.size || !d.repeatAlike(p, q) {
			return false
		}
		// A rising sequence of leaves has none twice.
		if mayOverlap && (p.leaf != q.leaf || i > 0 && d.nodes[p.leaf].rank <= d.nodes[ours[i-1].leaf].rank) {
			return false
		}
	}
	return true
}

func (d *Decomposer) repeatAlike(p, q piece) bool {
	ours, theirs := within(d.repeats, p.repeats), within(d.repeats, q.repeats)
	if len(ours) != len(theirs) {
		return false
	}
	for i, r := range ours {
		if r.count != theirs[i].count || d.stride(r.array) != d.stride(theirs[i].array) {
			return false
		}
	}
	return true
}

func (d *Decomposer) copyPairwise(to, from *access) {
	for i, p := range within(d.pieces, to.pieces) {
		q, size := within(d.pieces, from.pieces)[i], p.size*p.count
		if d.nodes[p.leaf].part != ir.NoValue && d.nodes[q.leaf].part != ir.NoValue {
			d.emitCopy(to, d.ownSide(to, p.leaf, d.spotOf(to, p.start), size), d.ownSide(from, q.leaf, d.spotOf(from, q.start), size), size)
		}
	}
}

// ownSide returns the end of a copy that is in a part. It claims no more alignment than the old copy did.
func (d *Decomposer) ownSide(a *access, leaf nodeID, s spot, size int64) side {
	align := d.alignAt(leaf, s)
	if a.kind >= copyIn {
		align = min(align, d.f.ParamAlign(a.instr, a.operand))
	}
	return side{d.addressIn(leaf, s, size), align}
}

func (d *Decomposer) emitCopy(a *access, to, from side, size int64) {
	name, length := "llvm.memcpy", d.length(size)
	switch id := d.f.IntrinsicOf(a.instr); {
	case id == ir.MemcpyInline:
		name = "llvm.memcpy.inline"
	case id == ir.Memmove && a.twin >= 0:
		name = "llvm.memmove"
	}
	callee := intrinsic.Declare(d.m, name, d.f.TypeOf(to.pointer), d.f.TypeOf(from.pointer), d.f.TypeOf(length))
	call := d.b.Call(callee, []ir.Value{to.pointer, from.pointer, length, d.m.Bool(false)})
	d.f.SetParamAlign(call, 0, to.align)
	d.f.SetParamAlign(call, 1, from.align)
}

// transfer is a copy between an access and other memory, which has the alloca's old layout.
type transfer struct {
	*access
	other     side
	direction accessKind
	whole     nodeID // the node that the access covers exactly, if any
}

func (d *Decomposer) copyPieces(a *access, other side, direction accessKind) {
	t := transfer{a, other, direction, root}
	for offset := a.start; offset != 0 || d.nodes[t.whole].size != a.size; {
		if n := &d.nodes[t.whole]; n.first == n.end {
			t.whole = noNode
			break
		}
		t.whole, offset, _ = d.childAt(t.whole, offset)
	}
	for _, p := range within(d.pieces, a.pieces) {
		if d.nodes[p.leaf].part != ir.NoValue {
			d.scratch = append(d.scratch[:0], within(d.indexes, a.indexes)...)
			d.copyElements(&t, p, within(d.repeats, p.repeats))
		}
	}
}

// copyElements copies a piece once for each step of some repeats. d.scratch holds the indices of
// the access, and after them the counters of the loops that are open.
func (d *Decomposer) copyElements(t *transfer, p piece, repeats []nodeRepeat) {
	switch {
	case len(repeats) == 0:
		own := d.ownSide(t.access, p.leaf, spot{p.start, d.scratch}, p.size)
		other := d.otherSide(t, p, d.scratch[t.indexes.to-t.indexes.from:])
		if t.direction == copyIn {
			d.emitCopy(t.access, own, other, p.size)
		} else {
			d.emitCopy(t.access, other, own, p.size)
		}
	case d.needsLoop(p):
		d.b.Repeat(d.length(repeats[0].count), "copy", func(counter ir.Value) {
			d.scratch = append(d.scratch, index{counter, repeats[0].array, 1})
			d.copyElements(t, p, repeats[1:])
		})
	default:
		for range repeats[0].count {
			d.copyElements(t, p, repeats[1:])
			p.start += d.stride(repeats[0].array)
		}
	}
}

// otherSide returns the address of one element of a piece in the other memory.
func (d *Decomposer) otherSide(t *transfer, p piece, counters []index) side {
	offset, s := p.start-t.start, t.other
	if s.align != ir.NoAlign {
		s.align = s.align.AtOffset(uint64(offset))
		for _, counter := range counters {
			s.align = s.align.AtOffset(uint64(d.stride(counter.array)))
		}
	}
	if t.whole != noNode && d.nodes[t.whole].leaf == noNode && d.nodes[p.leaf].field != padding {
		d.subscripts(s.pointer, t.whole, spot{offset, counters}, p.size, true)
		s.pointer = d.b.GEP(ir.FlagsInBounds, d.nodes[t.whole].typ, d.operands, d.nameFrom(s.pointer, d.nodes[p.leaf].suffix)...)
		return s
	}
	s.pointer = d.b.ByteOffset(ir.FlagsInBounds, s.pointer, offset)
	for _, counter := range counters {
		element := d.nodes[d.nodes[counter.array].first].typ
		s.pointer = d.b.GEP(ir.FlagsInBounds, element, []ir.Value{s.pointer, counter.value})
	}
	return s
}
