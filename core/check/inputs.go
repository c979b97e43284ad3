package check

import (
	"strconv"

	"splinter/core/interp"
	"splinter/core/ir"
)

const (
	minBuffer  = 64
	poolSize   = 3
	usualAlign = 16
	// bufferAlign is what the address of a new buffer is a multiple of.
	bufferAlign = 256
	// The purposes of the world's dice. An argument's is its number.
	forPool = 1 << 32
	forCall = 2 << 32
)

// buffer is memory that the check has made for a pointer.
type buffer struct {
	*interp.Object
	start    uint64 // where the pointer points
	argument int    // that it was made for, or -1
	readOnly bool
	private  bool // no caller looks at it afterwards
}

func (s *side) makeArguments() []interp.Value {
	f, model := s.function.Body, s.model()
	args := make([]interp.Value, f.NumArgs())
	for i := range args {
		t, d := f.TypeOf(f.Arg(i)), newDice(s.scenario[i], uint64(i))
		p := promises{m: model.m, sets: [2]ir.AttrSet{model.m.AttrsAt(model.function.Attrs, ir.FirstParamSlot+i)}}
		infos, _ := s.vm.Lanes(t)
		args[i] = interp.Value{Type: t, Lanes: make([]interp.Lane, len(infos))}
		s.fill(args[i], &d, p, func(t ir.Type) interp.Lane { return s.pointerArgument(t, i, &d, p) })
		if s.narrates {
			s.tell("%s = %s", s.argumentName(i), s.describeInput(args[i], i))
		}
	}
	return args
}

func (s *side) argumentName(i int) string {
	f, number := s.function.Body, 0
	if name := f.Name(f.Arg(i)); name != "" {
		return "%" + name
	}
	for before := range i {
		if !f.HasName(f.Arg(before)) {
			number++
		}
	}
	return "%" + strconv.Itoa(number)
}

// pointerArgument is mostly a fresh buffer, and now and then null, an earlier argument, or no more than its attributes promise.
func (s *side) pointerArgument(t ir.Type, argument int, d *dice, p promises) interp.Lane {
	stated, isCopy := p.pointee(ir.AttrByVal)
	if !isCopy {
		stated, _ = p.pointee(ir.AttrSRet, ir.AttrByRef, ir.AttrInAlloca, ir.AttrPreallocated)
	}
	promised, _ := p.find(ir.AttrDereferenceable)
	ifSet, _ := p.find(ir.AttrDereferenceableOrNull)
	statedAlign, _ := p.find(ir.AttrAlign)
	mayBeNull := max(stated, promised) == 0 && !isCopy && !p.has(ir.AttrNonNull)
	shares := t == ir.Ptr && !s.facts.apart && !isCopy && !p.has(ir.AttrNoAlias, ir.AttrSRet, ir.AttrReadOnly, ir.AttrWriteOnly, ir.AttrReadNone, ir.AttrDeadOnReturn)
	stated = max(stated, promised, ifSet)
	lead, size, align := uint64(-s.facts.low), max(stated, uint64(s.facts.high), minBuffer), max(s.facts.align, statedAlign, usualAlign)
	kind, isEdge := d.edge()
	if !isEdge {
		kind = d.below(16)
	}
	switch {
	case isCopy:
		lead, size = 0, stated
	case d.isPlain():
	case kind == 0 && mayBeNull:
		return interp.Lane{}
	case kind <= 2 && shares && len(s.arguments) > 0:
		if other := s.arguments[d.below(len(s.arguments))]; other.Bits%align == 0 && s.room(other) >= stated {
			return other
		}
	case kind == 3:
		lead, size = 0, max(stated, 1<<d.below(5))
	case kind == 4:
		align = max(statedAlign, 1<<d.below(4))
	case kind == 5:
		align = max(statedAlign, s.facts.align)
	case kind == 6:
		lead, size = lead+minBuffer, 4*size
	}
	pointer := s.newBuffer(t, d, lead, size, align, buffer{
		argument: argument, readOnly: p.has(ir.AttrReadOnly, ir.AttrReadNone), private: isCopy || p.has(ir.AttrDeadOnReturn),
	}, 0)
	if shares && pointer.Object != 0 {
		s.arguments = append(s.arguments, pointer)
	}
	return pointer
}

// room counts the bytes from a pointer to the end of its object.
func (s *side) room(pointer interp.Lane) uint64 {
	o := s.vm.Object(pointer.Object)
	if o == nil || pointer.Bits-o.Address > o.Size {
		return 0
	}
	return o.Size - (pointer.Bits - o.Address)
}

// newBuffer returns a pointer that is aligned to align and no more, with lead bytes before it and
// size after. Pointers in the buffer lead to the pool's buffers from depth on.
func (s *side) newBuffer(t ir.Type, d *dice, lead, size, align uint64, b buffer, depth int) interp.Lane {
	startAt := func(address uint64) uint64 { return lead + (3*align-(address+lead)%(2*align))%(2*align) }
	room := startAt(0)
	if 2*align > bufferAlign {
		room = lead + 2*align
	}
	if b.Object = s.vm.NewBuffer(room + size); b.Object == nil {
		return interp.Lane{}
	}
	b.start = startAt(b.Address)
	s.buffers = append(s.buffers, b)
	s.fillBytes(b.Object, b.start-lead, b.Size, d)
	s.plantPointers(b.Object, b.start, d, depth)
	return s.vm.Pointer(t, b.Object, b.start)
}

// fillBytes writes zeros, a ramp, small words or noise.
func (s *side) fillBytes(o *interp.Object, from, to uint64, d *dice) {
	style := int(d.gene)
	if !d.isPlain() {
		style = 2 + d.below(6)
	}
	var word uint64
	for at := from; at < min(to, from+maxSnapshot); at++ {
		n := at - from
		if n%8 == 0 {
			word = s.word(d, style, n)
		}
		shift := 8 * (n % 8)
		if s.m.Layout().BigEndian {
			shift = 56 - shift
		}
		o.SetByte(at, interp.Byte{Bits: uint8(word >> shift)})
	}
}

func (s *side) word(d *dice, style int, offset uint64) uint64 {
	// Without this bit in any byte, no float of any width is a NaN or an infinity.
	const finite = 0xBFBFBFBFBFBFBFBF
	switch style {
	case 0:
		return 0
	case 1:
		return (0x0807060504030201 + offset%48*0x0101010101010101 + offset/48%8*0x0101010101010101) & finite
	case 2:
		return uint64(d.below(4))
	case 3:
		return uint64(d.below(4)) | uint64(d.below(4))<<32
	case 4:
		return s.integer(d, 32, 0)&maskOf(32)&finite | s.integer(d, 32, 0)<<32&finite
	}
	return d.Uint64() & finite
}

// plantPointers puts pointers at the offsets from which the code loads some. The pool's buffers
// point only to later ones, so lists end.
func (s *side) plantPointers(o *interp.Object, start uint64, d *dice, depth int) {
	if len(s.facts.pointerAt) == 0 {
		return
	}
	size := s.m.StoreSize(ir.Ptr)
	for offset := int64(0); offset < s.facts.high && start+uint64(offset)+size <= o.Size; offset += int64(size) {
		if !s.facts.pointerAt[offset] || s.facts.numberAt[offset] && d.gene != 1 && d.below(3) == 0 {
			continue
		}
		var pointer interp.Lane
		if depth < poolSize && (d.isPlain() || d.below(8) > 0) {
			pointer = s.pooled(depth)
		}
		s.vm.Store(interp.Value{Type: ir.Ptr, Lanes: []interp.Lane{pointer}}, o, start+uint64(offset))
	}
}

// pooled returns a pointer to one of the buffers that no argument leads to directly.
func (s *side) pooled(depth int) interp.Lane {
	if len(s.pool) == 0 {
		s.pool, s.asked = append(s.pool, make([]interp.Lane, poolSize)...), true
		for i := poolSize - 1; i >= 0; i-- {
			d := newDice(s.scenario.world(), forPool+uint64(i))
			s.pool[i] = s.newBuffer(ir.Ptr, &d, uint64(-s.facts.low), max(uint64(s.facts.high), minBuffer), max(s.facts.align, usualAlign), buffer{argument: -1}, i+1)
		}
	}
	return s.pool[depth]
}

// seedGlobals fills the variables that another module defines or, on some runs, that it could have changed.
func (s *side) seedGlobals() {
	model := s.model()
	for _, name := range s.facts.globals {
		known, g := model.named[name], s.named[name]
		if known == nil || known.Kind != ir.GlobalVariable || known.Linkage.IsLocal() || model.name(model.function) == "main" && !known.IsDeclaration() {
			continue
		}
		s.asked = true
		if !known.IsDeclaration() && (known.Flags&ir.IsConstant != 0 || s.scenario.world()%2 == 0) {
			continue
		}
		if g == nil || s.vm.Global(g) == nil {
			continue
		}
		o, d := s.vm.Global(g), newDice(s.scenario.world(), hashText(name))
		s.fillBytes(o, 0, o.Size, &d)
		if s.plantPointers(o, 0, &d, 0); s.narrates {
			s.tell("@%s holds %s", name, firstBytes(o, 0))
		}
	}
}
