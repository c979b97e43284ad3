package decompose

import (
	"splinter/core/address"
	"splinter/core/ir"
)

// index is a variable part of an address, tied to the array that it steps through.
type index struct {
	value    ir.Value
	array    nodeID
	elements int64 // per unit of value
}

// piece is what an access covers of one leaf: size bytes at start, and again for each step of its
// repeats. Those are far apart in the alloca, but adjacent in the leaf's part.
type piece struct {
	leaf        nodeID
	start, size int64
	repeats     span // outermost first
	count       int64
}

type nodeRepeat struct {
	array nodeID
	count int64
}

// place is where a stride meets the alloca's type at some offset.
type place struct {
	array   nodeID // the outermost array whose elements the stride steps over whole
	element int64
	// member is the outermost of the arrays that directly nest array, and offset is into it.
	member nodeID
	offset int64
}

func (d *Decomposer) locate(offset, stride int64) place {
	var p place
	for id := root; d.nodes[id].first != d.nodes[id].end; {
		n := &d.nodes[id]
		if !d.nodes[n.parent].isArray() {
			p.member, p.offset = id, offset
		}
		child, rest, element := d.childAt(id, offset)
		if n.isArray() && stride%d.stride(id) == 0 {
			p.array, p.element = id, element
			return p
		}
		id, offset = child, rest
	}
	return place{}
}

// addAccess ties the indices of an access to arrays, and cuts its bytes into pieces.
func (d *Decomposer) addAccess(a access) bool {
	firstIndex, firstPiece := len(d.indexes), len(d.pieces)
	if a.size > 0 {
		if !d.bindIndexes(&a) {
			return false
		}
		d.openLoops = d.openLoops[:0]
		d.cover(root, 0, a.start, a.start+a.size, 1)
	}
	a.indexes, a.pieces = spanFrom(firstIndex, d.indexes), spanFrom(firstPiece, d.pieces)
	d.accesses = append(d.accesses, a)
	return true
}

func (d *Decomposer) bindIndexes(a *access) bool {
	terms, size, floats := within(d.terms, d.pointers[a.pointer].terms), d.nodes[root].size, false
	for _, t := range terms {
		p := d.locate(a.start, t.Stride)
		switch {
		case p.array == noNode:
			return d.decline(a.instr, "a variable index of this access does not step through an array")
		case p.member == root: // whatever its value, such an index lands on the same member
			floats = true
		case d.leavesMember(a, terms, p):
			return d.decline(a.instr, "an index of this access can leave its member")
		case (d.pointers[a.pointer].strayed || !d.startsAtArray(t, p, a.start)) && !address.RangeOf(d.f, t.Index).Proven:
			return d.decline(a.instr, "the address does not show which member this access is in")
		}
		d.indexes = append(d.indexes, index{t.Index, p.array, t.Stride / d.stride(p.array)})
	}
	if a.size > size || !floats && (a.start < 0 || a.start+a.size > size) {
		return d.decline(a.instr, "this access is out of bounds")
	}
	return true
}

// leavesMember reports whether the values that its indices show take an access out of p's member.
func (d *Decomposer) leavesMember(a *access, terms []address.Term, p place) bool {
	low, high := p.offset, p.offset+a.size
	for _, t := range terms {
		if d.locate(a.start, t.Stride).member == p.member {
			bytes := t.Bytes(d.f)
			low, high = low+bytes.Low, high+bytes.High
		}
	}
	return low < 0 || high > d.nodes[p.member].size
}

// startsAtArray reports whether an index was applied to the start of p's array. Otherwise it may as
// well belong to a neighbour: with a[] before b[], &b[i-1] is the last of a plus i.
func (d *Decomposer) startsAtArray(t address.Term, p place, start int64) bool {
	anchor := d.locate(t.Anchor, t.Stride)
	if anchor.array == noNode {
		return p.element == 0
	}
	return anchor.array == p.array && anchor.element == 0 && t.Anchor-anchor.offset == start-p.offset
}

// cover adds the pieces for the bytes from low to high of the instance of a node that starts at base.
func (d *Decomposer) cover(id nodeID, base, low, high, count int64) {
	n := &d.nodes[id]
	if n.leaf != noNode {
		first := len(d.repeats)
		d.repeats = append(d.repeats, d.openLoops...)
		d.pieces = append(d.pieces, piece{id, low, high - low, spanFrom(first, d.repeats), count})
		return
	}
	for low < high {
		child, offset, _ := d.childAt(id, low-base)
		size := d.nodes[child].size
		if whole := (high - low) / size; n.isArray() && offset == 0 && whole > 1 {
			d.openLoops = append(d.openLoops, nodeRepeat{id, whole})
			d.cover(child, low, low, low+size, count*whole)
			d.openLoops = d.openLoops[:len(d.openLoops)-1]
			low += whole * size
			continue
		}
		end := min(high, low-offset+size)
		d.cover(child, low-offset, low, end, count)
		low = end
	}
}
