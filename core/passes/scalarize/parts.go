package scalarize

import (
	"strconv"

	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/irbuild"
)

// MaxLanes bounds the vectors and aggregates that are split; larger ones stay whole.
const MaxLanes = 1024

// maxDetour bounds the insertelements that are passed, beyond one for each lane, in search of a lane.
const maxDetour = 32

// shape is how a type is cut: into count parts of width lanes, of which the last may be narrower.
// A part of one lane is a scalar, or an element of an aggregate. The zero shape stands for no cut.
type shape struct {
	t                   ir.Type
	lanes, width, count int
}

func (p *Pass) shapeOf(t ir.Type) shape {
	m, lanes, width := p.m, p.m.NumElements(t), 1
	switch info := m.Type(t); {
	case lanes == 0 || info.Scalable:
		return shape{}
	case info.Kind != ir.KindVector && (!p.ScalarsOnly || m.BitSize(t) == 0 || m.AllocSize(t) > 16*MaxLanes):
		return shape{}
	case lanes > MaxLanes:
		p.c.Remarkf(p.b.Pos, "this stays whole: it has more than %d elements", MaxLanes)
		return shape{}
	case lanes > 1 && m.Type(info.Elem).Bits > 0:
		if width = max(p.MinBits/int(m.Type(info.Elem).Bits), 1); width >= int(lanes) {
			return shape{}
		}
	}
	return shape{t, int(lanes), width, (int(lanes) + width - 1) / width}
}

func (s shape) widthOf(part int) int { return min(s.width, s.lanes-part*s.width) }

func (p *Pass) partType(s shape, part int) ir.Type {
	t := p.m.ElementType(s.t, uint64(part))
	if width := s.widthOf(part); width > 1 {
		return p.m.VectorType(uint64(width), t, false)
	}
	return t
}

// knownParts are the parts of a value whose first has type t. An address has them for each type that it is accessed as.
type knownParts struct {
	t     ir.Type
	older int32
	parts []ir.Value
}

// partsOf returns the slots for the parts of a local, which are NoValue until made.
func (p *Pass) partsOf(v ir.Value, s shape) []ir.Value {
	t, at := p.partType(s, 0), p.newest.Get(v)
	for at != 0 && p.known[at].t != t {
		at = p.known[at].older
	}
	if at == 0 {
		at = int32(len(p.known))
		p.known = append(p.known, knownParts{t: t, older: p.newest.Get(v)})
		p.newest.Set(v, at)
	}
	if k := &p.known[at]; len(k.parts) < s.count {
		longer := p.slots(s.count)
		copy(longer, k.parts)
		k.parts = longer
	}
	return p.known[at].parts
}

func (p *Pass) slots(n int) []ir.Value {
	if cap(p.pool)-len(p.pool) < n {
		p.pool = make([]ir.Value, 0, max(n, 4*MaxLanes))
	}
	start := len(p.pool)
	p.pool = p.pool[:start+n]
	clear(p.pool[start:])
	return p.pool[start : start+n : start+n]
}

// source hands out the parts of a value, or their addresses, and makes missing ones before an instruction.
type source struct {
	shape
	value, before ir.Value
	parts         []ir.Value
}

// placeAfter returns where the parts of a local can be made for all of its users, or NoValue.
func (p *Pass) placeAfter(v ir.Value) ir.Value {
	f := p.f
	switch op, next := f.Op(v), f.Next(v); {
	case op == ir.OpArgument:
		return f.First(f.Entry())
	case op == ir.OpPhi && (f.Op(next) == ir.OpPhi || f.Op(f.SkipDebug(next)).IsPad()):
		return p.afterPhis(f.BlockOf(v))
	default:
		return f.SkipDebug(next)
	}
}

// afterPhis is facts.FirstInsertionPoint, without passing all phis each time.
func (p *Pass) afterPhis(b ir.Block) ir.Value {
	if !p.heads.Has(b) {
		p.heads.Set(b, p.f.Prev(facts.FirstInsertionPoint(p.f, b)))
	}
	return p.f.Next(p.heads.Get(b))
}

// open prepares to take apart an operand of user.
func (p *Pass) open(v ir.Value, s shape, user ir.Value) source {
	switch {
	case isInstr(p.f, v) && !p.facts.Tree().Reachable(p.f.BlockOf(v)):
		v = p.m.Poison(p.f.TypeOf(v)) // it may be defined by itself
	case v.IsLocal():
		if before := p.placeAfter(v); before != ir.NoValue {
			return source{s, v, before, p.partsOf(v, s)}
		}
	}
	return source{s, v, user, p.slots(s.count)}
}

func (p *Pass) part(s *source, i int) ir.Value {
	if s.parts[i] == ir.NoValue && s.widthOf(i) == 1 {
		if s.width > 1 {
			rest := *s // wider parts still need the inserts that the search passes
			s = &rest
		}
		p.followInserts(s, i)
	}
	if s.parts[i] == ir.NoValue {
		s.parts[i] = p.makePart(s, i)
	}
	return s.parts[i]
}

// followInserts looks for a lane among the insertelements that made a vector, and notes the others that it passes.
func (p *Pass) followInserts(s *source, i int) {
	f := p.f
	for steps := 0; f.Op(s.value) == ir.OpInsertElement && s.parts[i] == ir.NoValue && steps < s.lanes+maxDetour; steps++ {
		lane, known := p.m.UintOf(f.Operand(s.value, 2))
		if !known || lane >= uint64(s.lanes) {
			return
		}
		if at := int(lane) / s.width; s.widthOf(at) == 1 && s.parts[at] == ir.NoValue {
			s.parts[at] = f.Operand(s.value, 1)
		}
		s.value = f.Operand(s.value, 0)
	}
}

func (p *Pass) makePart(s *source, i int) ir.Value {
	m, b, v := p.m, irbuild.At(p.f, s.before), s.value
	name := []string{p.f.Name(v), ".i", strconv.Itoa(i)}
	switch kind := m.Kind(p.f.TypeOf(v)); {
	case kind == ir.KindPointer && i == 0:
		return v
	case kind == ir.KindPointer:
		t := p.partType(s.shape, 0)
		if m.AllocSize(t) != m.StoreSize(t) { // lanes lie closer together than an array's elements
			t, i = ir.I8, i*int(m.StoreSize(t))
		}
		return b.GEP(0, t, []ir.Value{v, m.Int(ir.I32, uint64(i))}, name...)
	case kind != ir.KindVector:
		return b.ExtractValue(v, []uint32{uint32(i)}, name...)
	case s.widthOf(i) > 1:
		return b.Lanes(v, i*s.width, s.widthOf(i), name...)
	}
	return b.ExtractElement(v, m.Int(ir.I64, uint64(i*s.width)), name...)
}

// join puts parts together.
func (p *Pass) join(s shape, parts []ir.Value, name string) ir.Value {
	m, b, whole := p.m, &p.b, p.m.Poison(s.t)
	for i, part := range parts[:s.count] {
		first, width, number := i*s.width, s.widthOf(i), strconv.Itoa(i)
		switch {
		case m.IsAggregate(s.t):
			whole = b.InsertValue(whole, part, []uint32{uint32(i)}, name, ".upto", number)
		case width == 1:
			whole = b.InsertElement(whole, part, m.Int(ir.I64, uint64(first)), name, ".upto", number)
		default:
			part = b.Lanes(part, 0, s.lanes)
			if i == 0 {
				whole = part
				continue
			}
			whole = b.ShuffleVector(whole, part, irbuild.Mask(m, s.lanes, func(lane int) int {
				if lane >= first && lane < first+width {
					return s.lanes + lane - first
				}
				return lane
			}), name, ".upto", number)
		}
	}
	return whole
}
