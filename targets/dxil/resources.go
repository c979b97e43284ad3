package dxil

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"splinter/core/diag"
	"splinter/core/ir"
)

// The intrinsics that make handles. Their arguments are a space and a lower bound, or for an implicit
// binding its rank and a space; then a range size, an index, LLVM 21's non-uniform flag, and a name.
const (
	fromBinding         = "llvm.dx.resource.handlefrombinding"
	fromImplicitBinding = "llvm.dx.resource.handlefromimplicitbinding"
	nonUniformIndex     = "llvm.dx.resource.nonuniformindex"
)

// The classes and kinds of resources, by DXIL's numbers.
const (
	classSRV = iota
	classUAV
	classCBuffer
	numClasses = 4 // with samplers

	typedBuffer      = 10
	byteBuffer       = 11
	structuredBuffer = 12
	constantBuffer   = 13
)

const unbounded = math.MaxUint32

// buffer is what the type of a handle says.
type buffer struct {
	class, kind       uint32
	element           ir.Type
	size              uint64 // of an element, or of a whole cbuffer
	ordered, isSigned bool
}

func (s *shader) isPadding(t ir.Type) bool {
	return s.m.Kind(t) == ir.KindTarget && s.m.Str(s.m.Type(t).Name) == "dx.Padding"
}

func (s *shader) bufferOf(handle ir.Type) (b buffer, ok bool) {
	m, info := s.m, s.m.Type(handle)
	if info.Kind != ir.KindTarget || len(info.Members) != 1 {
		return b, false
	}
	ints := m.Items(info.Ints)
	flag := func(i int) bool { return i < len(ints) && ints[i] != 0 }
	b = buffer{element: info.Members[0], size: m.AllocSize(info.Members[0]), ordered: flag(1), isSigned: flag(2)}
	if flag(0) {
		b.class = classUAV
	}
	switch m.Str(info.Name) {
	case "dx.TypedBuffer":
		b.kind, ok = typedBuffer, s.isData(b.element) && s.lanes(b.element) <= 4 && m.StoreSize(b.element) <= rowBytes
	case "dx.RawBuffer":
		if b.kind, ok = structuredBuffer, b.size > 0; b.element == ir.I8 {
			b.kind = byteBuffer
		}
	case "dx.CBuffer":
		if layout := m.Type(b.element); m.Str(layout.Name) == "dx.Layout" && len(layout.Members) == 1 && layout.Ints != 0 {
			b.element, b.size = layout.Members[0], uint64(m.Items(layout.Ints)[0])
		}
		b.class, b.kind, ok = classCBuffer, constantBuffer, m.Kind(b.element) == ir.KindStruct
	}
	if !ok {
		return buffer{element: ir.I8}, false
	}
	return b, true
}

// binding tells resources apart. For an implicit one, register is its rank among the declarations.
type binding struct {
	handle                 ir.Type
	space, register, count uint32
	isImplicit             bool
}

// resource is one row of the resource table.
type resource struct {
	buffer
	binding
	lower   uint32
	id      int // within its class
	name    string
	pos     diag.Pos
	counter int64 // which way its counter moves, or 0
	symbol  ir.Value
}

func (r *resource) upper() uint64 {
	if r.count == unbounded {
		return unbounded
	}
	return uint64(r.lower) + uint64(r.count) - 1
}

// bindingOf reads the call that makes a handle.
func (s *shader) bindingOf(v ir.Value) (b binding, ok bool) {
	r := s.ruleOf(v)
	if r == nil || r.name != fromBinding && r.name != fromImplicitBinding {
		return b, false
	}
	var numbers [3]uint32
	for i := range numbers {
		n, known := s.m.UintOf(s.f.Operand(v, i))
		if !known {
			s.refuseAt(s.f.Instr(v).Pos, "the space, register and range of a resource must be constant")
		}
		numbers[i] = uint32(n)
	}
	b = binding{s.f.TypeOf(v), numbers[0], numbers[1], numbers[2], r.name == fromImplicitBinding}
	if b.isImplicit {
		b.space, b.register = b.register, b.space
	}
	if b.count == 0 {
		b.count = unbounded
	}
	return b, true
}

// bindResources builds the resource table, and finds registers for those declared without one.
func (s *shader) bindResources() {
	s.bindings = map[binding]*resource{}
	s.eachFunction(func(*shader) {
		for v := range s.instrs() {
			if b, ok := s.bindingOf(v); ok && s.bindings[b] == nil {
				s.addResource(v, b)
			}
		}
	})
	var implicit []*resource
	s.resources = slices.DeleteFunc(s.resources, func(r *resource) bool {
		if r.isImplicit {
			implicit = append(implicit, r)
		}
		return r.isImplicit
	})
	slices.SortStableFunc(s.resources, compareResources)
	slices.SortStableFunc(implicit, func(a, b *resource) int { return cmp.Compare(a.register, b.register) })
	for _, r := range implicit {
		s.placeImplicit(r)
	}
	s.numberResources()
}

func compareResources(a, b *resource) int {
	return cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(a.space, b.space), cmp.Compare(a.lower, b.lower))
}

func (s *shader) addResource(call ir.Value, b binding) {
	r := &resource{binding: b, lower: b.register, pos: s.b.Pos}
	r.buffer, _ = s.bufferOf(b.handle)
	args := s.f.CallArgs(call)
	if g := s.m.GlobalOf(args[len(args)-1]); g != nil && s.m.ConstKind(g.Init) == ir.ConstString {
		r.name = strings.TrimSuffix(s.m.Str(ir.Sym(s.m.Const(g.Init).Aux)), "\x00")
	}
	switch {
	case r.kind == structuredBuffer && r.size > 2048:
		s.refuse("an element of a structured buffer has at most 2048 bytes")
	case r.kind == constantBuffer && r.size > 64<<10:
		s.refuse("a cbuffer has at most 64 KiB")
	}
	s.bindings[b], s.resources = r, append(s.resources, r)
}

// placeImplicit gives a resource the first run of free registers that holds it.
func (s *shader) placeImplicit(r *resource) {
	r.lower = 0
	for _, taken := range s.resources {
		if taken.class == r.class && taken.space == r.space && uint64(taken.lower) <= r.upper() {
			if taken.upper() >= unbounded {
				s.refuseAt(r.pos, "there is no free register for the resource %s", r.name)
			}
			r.lower = uint32(taken.upper() + 1)
		}
	}
	at, _ := slices.BinarySearchFunc(s.resources, r, compareResources)
	s.resources = slices.Insert(s.resources, at, r)
}

func (s *shader) numberResources() {
	for i, r := range s.resources {
		if r.upper() > unbounded {
			s.refuseAt(r.pos, "the registers of the resource %s run past the last one", r.name)
		}
		if i == 0 || s.resources[i-1].class != r.class {
			continue
		}
		previous := s.resources[i-1]
		if r.id = previous.id + 1; previous.space == r.space && previous.upper() >= uint64(r.lower) {
			s.refuseAt(r.pos, "the resources %s and %s overlap at register %d of space %d", previous.name, r.name, r.lower, r.space)
		}
	}
}
