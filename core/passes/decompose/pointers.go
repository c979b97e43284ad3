package decompose

import (
	"math"

	"splinter/core/ir"
)

// spot is an address in the alloca's own layout.
type spot struct {
	offset  int64
	indexes []index
}

// alignAt returns the alignment that a spot is known to have in the part of a leaf.
func (d *Decomposer) alignAt(leaf nodeID, s spot) ir.Align {
	partStride := func(array nodeID) int64 { return int64(d.m.AllocSize(d.projected(d.nodes[array].first, leaf))) }
	offset, rest := int64(0), s.offset
	for id := root; id != leaf; {
		child, within, element := d.childAt(id, rest)
		if element != 0 {
			offset += element * partStride(id)
		}
		id, rest = child, within
	}
	align := d.f.Instr(d.nodes[leaf].part).Align.AtOffset(uint64(offset + rest))
	for _, i := range s.indexes {
		align = align.AtOffset(uint64(i.elements * partStride(i.array)))
	}
	return align
}

// addressIn computes the address of size bytes at a spot, as one typed GEP on the part of a leaf.
func (d *Decomposer) addressIn(leaf nodeID, s spot, size int64) ir.Value {
	part := d.nodes[leaf].part
	flags := ir.FlagsInBounds
	for _, i := range s.indexes {
		// An index may run through a whole nest of arrays, and the steps before it need not be in bounds.
		if d.nodes[d.nodes[i.array].parent].isArray() {
			flags = 0
		}
	}
	rest := d.subscripts(part, root, s, size, false)
	pointer := d.b.GEP(flags, d.f.Instr(part).ElemType, d.operands, d.nameFrom(part, ".at")...)
	return d.b.ByteOffset(flags, pointer, rest)
}

// subscripts sets d.operands to those of a GEP from a node down to size bytes at a spot, and returns
// the bytes that are left over.
func (d *Decomposer) subscripts(base ir.Value, id nodeID, s spot, size int64, withFields bool) int64 {
	d.operands = append(d.operands[:0], base, d.constant(0))
	offset, pending := s.offset, len(s.indexes)
	for {
		n := &d.nodes[id]
		if n.first == n.end || n.leaf != noNode && pending == 0 && offset == 0 && (n.size <= size || d.stride(id) < size) {
			return offset
		}
		child, within, element := d.childAt(id, offset)
		if n.isArray() {
			subscript, used := d.subscript(id, element, s.indexes)
			d.operands, pending = append(d.operands, subscript), pending-used
		} else if withFields {
			d.operands = append(d.operands, d.constant(int64(d.nodes[child].field)))
		}
		id, offset = child, within
	}
}

// subscript adds up an element number and the indices of one array, and counts those.
func (d *Decomposer) subscript(array nodeID, element int64, indexes []index) (sum ir.Value, used int) {
	t := d.m.IndexType(d.f.TypeOf(d.alloca))
	for _, i := range indexes {
		if i.array != array {
			continue
		}
		v := i.value
		if i.elements != 1 {
			v = d.b.Binary(ir.OpMul, 0, d.resize(v, t), d.m.SignedInt(t, i.elements))
		}
		if used++; used > 1 {
			v = d.b.Binary(ir.OpAdd, 0, d.resize(sum, t), d.resize(v, t))
		}
		sum = v
	}
	switch {
	case used == 0:
		sum = d.constant(element)
	case element != 0:
		sum = d.b.Binary(ir.OpAdd, 0, d.resize(sum, t), d.m.SignedInt(t, element))
	}
	return sum, used
}

func (d *Decomposer) resize(v ir.Value, t ir.Type) ir.Value {
	if d.m.BitSize(d.f.TypeOf(v)) > d.m.BitSize(t) {
		return d.b.Cast(ir.OpTrunc, v, t)
	}
	return d.b.Cast(ir.OpSExt, v, t)
}

func (d *Decomposer) constant(n int64) ir.Value {
	if n < math.MinInt32 || n > math.MaxInt32 {
		return d.m.SignedInt(ir.I64, n)
	}
	return d.m.SignedInt(ir.I32, n)
}

// nameFrom returns the parts of a name made from that of v; none if v has none.
func (d *Decomposer) nameFrom(v ir.Value, suffix string) []string {
	if d.f.Name(v) == "" {
		return nil
	}
	d.name = [2]string{d.f.Name(v), suffix}
	return d.name[:]
}

// mirror repeats a chain of GEPs that follows the alloca's type on the part of a leaf, each link
// where the old one stands. Calls for one leaf must be consecutive, to share links.
func (d *Decomposer) mirror(p int32, leaf nodeID) ir.Value {
	d.pointers[0].mirror, d.pointers[0].mirrorLeaf = d.nodes[leaf].part, leaf
	for d.chain = d.chain[:0]; d.pointers[p].mirrorLeaf != leaf; p = d.pointers[p].parent {
		d.chain = append(d.chain, p)
	}
	result := d.pointers[p].mirror
	for i := len(d.chain) - 1; i >= 0; i-- {
		link := &d.pointers[d.chain[i]]
		if link.source != noNode {
			result = d.mirrorGEP(link, result, leaf)
		}
		link.mirror, link.mirrorLeaf = result, leaf
	}
	return result
}

func (d *Decomposer) mirrorGEP(link *pointer, base ir.Value, leaf nodeID) ir.Value {
	indices, id := d.f.Operands(link.value)[1:], link.source
	d.operands = append(d.operands[:0], base, indices[0])
	for _, step := range indices[1:] {
		if d.nodes[id].isStruct {
			field, _ := d.m.UintOf(step)
			id = d.fieldNode(id, field)
		} else {
			d.operands, id = append(d.operands, step), d.nodes[id].first
		}
	}
	d.b.MoveTo(link.value)
	name := d.nameFrom(link.value, d.nodes[leaf].suffix)
	return d.b.GEP(d.f.Instr(link.value).Flags, d.projected(link.source, leaf), d.operands, name...)
}
