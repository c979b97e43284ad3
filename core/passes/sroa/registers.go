package sroa

import (
	"cmp"
	"slices"

	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/irbuild"
)

// maxLanes is the longest vector that a partition becomes; code generators take no more.
const maxLanes = 1<<16 - 1

// typing is the scratch space for finding a vector type.
type typing struct {
	candidates candidates
	// exact are the vector types that are accessed whole. The other lists hold each accessed type once;
	// those of pointers in a part of the partition are tried last.
	exact, accessed, pointerTypes []ir.Type
}

// candidates collects vector types, and what all that were offered have in common.
type candidates struct {
	list []ir.Type
	// element is that of the first type, and pointers the first vector of pointers.
	element, pointers            ir.Type
	mixedElements, mixedPointers bool
}

func (c *candidates) offer(m *ir.Module, t ir.Type) {
	if len(c.list) > 0 && m.BitSize(t) != m.BitSize(c.list[0]) {
		c.list = c.list[:0]
		return
	}
	c.list = appendOnce(c.list, t)
	c.element = cmp.Or(c.element, m.Scalar(t))
	c.mixedElements = c.mixedElements || c.element != m.Scalar(t)
	if m.ScalarKind(t) == ir.KindPointer {
		c.pointers = cmp.Or(c.pointers, t)
		c.mixedPointers = c.mixedPointers || c.pointers != t
	}
}

// ranked returns the types to try. Where elements differ, pointers win, or else integers, the widest first.
func (c *candidates) ranked(m *ir.Module) []ir.Type {
	switch {
	case len(c.list) == 0 || c.mixedPointers:
		return nil
	case !c.mixedElements:
		return c.list[:1]
	case c.pointers != ir.NoType:
		return append(c.list[:0], c.pointers)
	}
	for i, t := range c.list {
		c.list[i] = m.WithScalar(t, m.IntType(uint32(m.BitSize(m.Scalar(t)))))
	}
	slices.SortFunc(c.list, func(a, b ir.Type) int { return cmp.Compare(m.NumElements(a), m.NumElements(b)) })
	return c.list
}

func appendOnce(types []ir.Type, t ir.Type) []ir.Type {
	if slices.Contains(types, t) {
		return types
	}
	return append(types, t)
}

func isFixedVector(m *ir.Module, t ir.Type) bool {
	return m.Kind(t) == ir.KindVector && !m.IsScalable(t)
}

// vectorFor returns a vector type whose lanes can serve every slice of a partition, or NoType. There
// is one only if some access of the whole partition is of a vector.
func (s *splitter) vectorFor(p *partition) ir.Type {
	f, m, c := s.f, s.m, &s.candidates
	*c = candidates{list: c.list[:0]}
	for _, each := range p.own {
		if _, t := facts.Access(f, f.User(each.use)); p.covers(each) && isFixedVector(m, t) {
			c.offer(m, t)
		}
	}
	if len(c.list) == 0 {
		return ir.NoType
	}
	s.exact, s.accessed, s.pointerTypes = append(s.exact[:0], c.list...), s.accessed[:0], s.pointerTypes[:0]
	for _, each := range p.own {
		switch _, t := facts.Access(f, f.User(each.use)); {
		case m.Kind(t) < ir.KindFloat || m.Kind(t) > ir.KindPointer:
		case m.Kind(t) == ir.KindPointer && !p.covers(each):
			s.pointerTypes = appendOnce(s.pointerTypes, t)
		default:
			s.accessed = appendOnce(s.accessed, t)
		}
	}
	if t := s.tryVectorsOf(p, s.accessed); t != ir.NoType {
		return t
	}
	c.list = c.list[:0]
	return s.tryVectorsOf(p, s.pointerTypes)
}

// tryVectorsOf adds vectors of some scalar types to the candidates, and returns the best that fits.
func (s *splitter) tryVectorsOf(p *partition, scalars []ir.Type) ir.Type {
	m := s.m
	for _, scalar := range scalars {
		for _, like := range s.exact {
			if size, whole := m.BitSize(scalar), m.BitSize(like); size != whole && size != m.BitSize(m.Scalar(like)) && whole%size == 0 {
				s.candidates.offer(m, m.VectorType(whole/size, scalar, false))
			}
		}
	}
	for _, t := range s.candidates.ranked(m) {
		if m.NumElements(t) <= maxLanes && irbuild.FillsBytes(m, m.Scalar(t)) &&
			p.all(func(each slice) bool { return s.fitsLanes(p, each, t) }) {
			return t
		}
	}
	return ir.NoType
}

// lanesType returns the type of n lanes of a vector: its element if n is 1.
func lanesType(m *ir.Module, vector ir.Type, n uint64) ir.Type {
	if n == 1 {
		return m.Scalar(vector)
	}
	return m.VectorType(n, m.Scalar(vector), false)
}

func (s *splitter) fitsLanes(p *partition, each slice, vector ir.Type) bool {
	f, m := s.f, s.m
	laneSize := m.StoreSize(m.Scalar(vector))
	begin, end := max(each.begin, p.begin)-p.begin, min(each.end, p.end)-p.begin
	if begin%laneSize != 0 || end%laneSize != 0 || end/laneSize > m.NumElements(vector) {
		return false
	}
	user := f.User(each.use)
	_, t := facts.Access(f, user)
	if t == ir.NoType {
		return s.isCuttableCall(each)
	}
	if each.begin < p.begin || each.end > p.end {
		t = m.IntType(uint32(8 * (end - begin)))
	}
	return !f.Instr(user).IsVolatile() && irbuild.CanReinterpret(m, t, lanesType(m, vector, (end-begin)/laneSize), s.vscale)
}

// isCuttableCall reports whether a slice is a marker, or a copy or fill that loads and stores can replace.
func (s *splitter) isCuttableCall(each slice) bool {
	user := s.f.User(each.use)
	return each.splittable && (s.f.IntrinsicOf(user).IsLifetime() || !s.isVolatileCall(user))
}

// fitsInteger reports whether shifts and masks on a value of type t can serve every slice of a
// partition. That pays only if some scalar access takes all of it.
func (s *splitter) fitsInteger(p *partition, t ir.Type) bool {
	f, m := s.f, s.m
	width := m.BitSize(t)
	if width > ir.MaxIntBits || width%8 != 0 || !irbuild.IsSingleValue(m, t) || !irbuild.CanReinterpret(m, t, m.IntType(uint32(width)), 0) {
		return false
	}
	end, takenWhole := p.begin+width/8, len(p.own) == 0 && s.isLegalInteger(width)
	return p.all(func(each slice) bool {
		user := f.User(each.use)
		_, accessed := facts.Access(f, user)
		if accessed == ir.NoType {
			return f.IntrinsicOf(user).IsLifetime() || each.end <= end && s.isCuttableCall(each)
		}
		if f.Instr(user).IsVolatile() || each.begin < p.begin || each.end > end || m.IsScalable(accessed) || m.StoreSize(accessed) > width/8 {
			return false
		}
		whole := each.begin == p.begin && each.end == end
		takenWhole = takenWhole || whole && m.Kind(accessed) != ir.KindVector
		if m.Kind(accessed) == ir.KindInt {
			return irbuild.FillsBytes(m, accessed)
		}
		return whole && irbuild.CanReinterpret(m, t, accessed, 0)
	}) && takenWhole
}
