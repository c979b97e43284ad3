package sroa

import (
	"slices"

	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/irbuild"
)

// form is the type of a partition's alloca, and how accesses of other types or sizes are served.
type form struct {
	t ir.Type
	// If asLanes, t is a vector, and accesses become operations on its lanes.
	asLanes bool
	// If asBits, accesses become shifts and masks on an integer as wide as t.
	asBits bool
}

// chooseForm prefers the type that the accesses agree on, then the part of the alloca's own type that
// lies there, then an integer, then bytes.
func (s *splitter) chooseForm(p *partition) form {
	m := s.m
	vector := s.vectorFor(p)
	lanes := form{t: vector, asLanes: true}
	if vector != ir.NoType && m.ScalarKind(vector) == ir.KindFloat && m.NumElements(vector) > 1 {
		return lanes
	}
	spans := func(t ir.Type) bool { return t != ir.NoType && !m.IsScalable(t) && m.AllocSize(t) >= p.size() }
	common, widest := s.accessTypes(p)
	if spans(common) {
		if vector != ir.NoType {
			return lanes
		}
		return form{t: common, asBits: s.fitsInteger(p, common)}
	}
	t := typeAt(m, s.f.Instr(s.alloca).ElemType, p.begin, p.size())
	legal := s.isLegalInteger(8 * p.size())
	switch {
	case t == ir.NoType && spans(widest):
		return form{t: widest}
	case t == ir.NoType && legal:
		return form{t: m.IntType(uint32(8 * p.size()))}
	case t == ir.NoType:
		return form{t: m.ArrayType(p.size(), ir.I8)}
	case legal && m.Kind(t) == ir.KindArray && m.Kind(m.Type(t).Elem) == ir.KindInt:
		t = m.IntType(uint32(8 * p.size()))
	}
	switch {
	case s.fitsInteger(p, t):
		return form{t: t, asBits: true}
	case vector != ir.NoType:
		return lanes
	case spans(widest) && s.fitsInteger(p, widest):
		return form{t: widest, asBits: true}
	}
	return form{t: t}
}

func (s *splitter) isLegalInteger(width uint64) bool {
	return width <= ir.MaxIntBits && slices.Contains(s.m.Layout().LegalInts, uint32(width))
}

// accessTypes looks at the slices that run from the partition's first one to its end. It returns the
// type that they all load or store, and the widest integer type among them; either may be NoType.
func (s *splitter) accessTypes(p *partition) (common, widest ir.Type) {
	f, m, agree := s.f, s.m, true
	for _, each := range p.own {
		user := f.User(each.use)
		if f.Op(user) == ir.OpCall || each.begin != p.own[0].begin || each.end != p.end {
			continue
		}
		_, t := facts.Access(f, user)
		if m.Kind(t) == ir.KindInt {
			if !irbuild.FillsBytes(m, t) || m.StoreSize(t) > each.end-each.begin {
				continue
			}
			widest = t
		}
		agree = agree && t != ir.NoType && (common == ir.NoType || common == t)
		common = t
	}
	if !agree {
		return ir.NoType, widest
	}
	return common, widest
}

// typeAt returns the natural type for some bytes of t: a member, a run of members, or NoType.
func typeAt(m *ir.Module, t ir.Type, offset, size uint64) ir.Type {
	for offset != 0 || size != m.AllocSize(t) {
		if offset+size > m.AllocSize(t) || m.NumElements(t) == 0 {
			return ir.NoType
		}
		i, start := elementAt(m, t, offset)
		element := m.ElementType(t, i)
		switch elementSize := m.AllocSize(element); {
		case i >= m.NumElements(t) || offset-start >= elementSize:
			return ir.NoType
		case offset > start || size <= elementSize:
			t, offset = element, offset-start
		case m.Kind(t) == ir.KindStruct:
			return fieldsAt(m, t, i, size)
		case size%elementSize == 0:
			return m.ArrayType(size/elementSize, element)
		default:
			return ir.NoType
		}
	}
	return unwrap(m, t)
}

// elementAt returns the last element of a struct, array or vector that starts at or before an offset.
func elementAt(m *ir.Module, t ir.Type, offset uint64) (index, start uint64) {
	if m.Kind(t) != ir.KindStruct {
		size := max(m.AllocSize(m.Type(t).Elem), 1)
		return offset / size, offset - offset%size
	}
	offsets := m.FieldOffsets(t)
	after, _ := slices.BinarySearch(offsets, offset+1)
	return uint64(after - 1), offsets[after-1]
}

// fieldsAt returns a struct of the fields from first on that take just size bytes, or NoType.
func fieldsAt(m *ir.Module, t ir.Type, first, size uint64) ir.Type {
	fields := m.Type(t).Members
	if end := m.FieldOffsets(t)[first] + size; end < m.AllocSize(t) {
		last, start := elementAt(m, t, end)
		if start != end {
			return ir.NoType
		}
		fields = fields[:last]
	}
	if run := m.StructType(fields[first:], m.Type(t).Packed); m.AllocSize(run) == size {
		return run
	}
	return ir.NoType
}

// unwrap strips the structs and arrays that add nothing to the one value inside them.
func unwrap(m *ir.Module, t ir.Type) ir.Type {
	for m.IsAggregate(t) && m.NumElements(t) > 0 {
		i, _ := elementAt(m, t, 0)
		inner := m.ElementType(t, i)
		if m.BitSize(t) > m.BitSize(inner) {
			break
		}
		t = inner
	}
	return t
}
