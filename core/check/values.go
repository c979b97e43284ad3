package check

import (
	"math"

	"splinter/core/interp"
	"splinter/core/ir"
)

// promises are the attributes on an argument or a result, which an input must keep to.
type promises struct {
	m    *ir.Module
	sets [2]ir.AttrSet
	// A call may also have !range metadata, and flags that rule out NaN and infinity.
	ranges ir.MD
	finite bool
}

func (p promises) find(kind ir.AttrKind) (uint64, bool) {
	if value, ok := p.m.FindAttr(p.sets[0], kind); ok {
		return value, true
	}
	return p.m.FindAttr(p.sets[1], kind)
}

func (p promises) has(kinds ...ir.AttrKind) bool {
	for _, kind := range kinds {
		if _, ok := p.find(kind); ok {
			return true
		}
	}
	return false
}

// pointee returns the size of the type that an attribute such as byval names.
func (p promises) pointee(kinds ...ir.AttrKind) (size uint64, ok bool) {
	for _, kind := range kinds {
		if t, ok := p.find(kind); ok {
			return p.m.AllocSize(ir.Type(t)), true
		}
	}
	return 0, false
}

// inRange moves an integer into the range attribute, if there is one.
func (p promises) inRange(bits, mask uint64) uint64 {
	bounds, ok := p.find(ir.AttrRange)
	if p.ranges != 0 {
		pairs := p.m.NodeOperands(p.ranges)
		bounds, ok = ir.Pair(pairs[0].Const(), pairs[1].Const()), true
	}
	if !ok {
		return bits
	}
	first, second := ir.Attr{Value: bounds}.Halves()
	low := p.m.Const(ir.Value(first)).Bits
	span := (p.m.Const(ir.Value(second)).Bits - low) & mask
	return (low + (bits-low)&mask%max(span, 1)) & mask
}

func maskOf(width uint32) uint64 { return math.MaxUint64 >> (64 - width) }

// fill gives each lane of a value a defined input. Pointer makes those that are pointers.
func (s *side) fill(v interp.Value, d *dice, p promises, pointer func(ir.Type) interp.Lane) {
	infos, _ := s.vm.Lanes(v.Type)
	for i, info := range infos {
		mask := maskOf(info.Width)
		switch kind := s.m.Kind(info.Type); {
		case kind == ir.KindPointer:
			v.Lanes[i] = pointer(info.Type)
		case kind == ir.KindFloat && s.m.BitSize(info.Type) <= 64:
			v.Lanes[i] = interp.Lane{Bits: s.float(d, info.Type, i, p.finite || p.has(ir.AttrNoFPClass))}
		default:
			v.Lanes[i] = interp.Lane{Bits: p.inRange(s.integer(d, info.Width, i)&mask, mask)}
		}
	}
}

// integer draws a small number, an edge of the type, a neighbour of a constant in the code, or noise.
func (s *side) integer(d *dice, width uint32, lane int) uint64 {
	if d.isPlain() {
		return uint64(d.gene) * uint64(lane+1)
	}
	sign, constants := uint64(1)<<(width-1), s.facts.constants
	edges := [...]uint64{math.MaxUint64, sign, sign - 1, math.MaxUint64 - 1, sign + 1, uint64(width), uint64(width) - 1, 1 << (width / 2), 1 << d.below(int(width))}
	if n, ok := d.edge(); ok {
		return edges[(n+lane)%len(edges)]
	}
	switch kind := d.below(8); {
	case d.gene < constantGenes && len(constants) > 0:
		return constants[(int(d.gene)-edgeGenes+lane)%len(constants)]
	case kind < 2:
		return uint64(d.below(9))
	case kind == 2:
		return edges[d.below(len(edges))]
	case kind < 5 && len(constants) > 0:
		return constants[d.below(len(constants))] + [...]uint64{0, 0, 1, math.MaxUint64}[d.below(4)]
	}
	return d.Uint64()
}

// float draws an encoding. Its only NaN is the usual quiet one, since operations may change any other.
func (s *side) float(d *dice, t ir.Type, lane int, tame bool) uint64 {
	fraction := [...]uint64{10, 7, 23, 52}[t-ir.Half]
	sign := uint64(1) << (s.m.BitSize(t) - 1)
	infinity := (sign - 1) >> fraction << fraction
	one := infinity >> 1 & infinity
	if d.isPlain() {
		return one + uint64(int(d.gene)+lane%8)<<(fraction-1)
	}
	edges := [...]uint64{0, sign, one, sign | one, 1, infinity - 1, infinity, sign | infinity, infinity | 1<<(fraction-1)}
	n, isEdge := d.edge()
	switch kind := d.below(4); {
	case kind == 0 && !isEdge || tame || s.facts.looseFloats:
		return one + uint64(d.below(16))<<(fraction-2)
	case isEdge:
		return edges[(n+lane)%len(edges)]
	case kind == 1:
		return edges[d.below(len(edges))]
	}
	return (one - 4<<fraction + d.Uint64()%(12<<fraction)) | d.Uint64()&sign
}
