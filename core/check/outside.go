package check

import (
	"slices"

	"splinter/core/interp"
	"splinter/core/ir"
)

const (
	// maxEvents is the outside call that does not return, so that an endless loop around one can be compared.
	maxEvents = 100
	// maxQueries bounds the distinct calls of functions without effects in one run.
	maxQueries = 200
	// maxScribble bounds the bytes that an outside function writes behind one argument.
	maxScribble = 64
)

// event is a call that left the module, or text that was printed.
type event struct {
	name    string
	printed []byte
	seen    snapshot // the arguments, and what the callee may read through them
	salt    uint64   // decides the result
	writes  []write
}

// write is what an outside function stored behind an argument.
type write struct {
	argument int
	bytes    []byte
}

// site is what the attributes say of a call.
type site struct {
	f  *ir.Function
	at ir.Value
}

func (c site) slot(slot int) promises {
	p := promises{m: c.f.Module}
	p.sets[0] = p.m.AttrsAt(c.f.Instr(c.at).Attrs, slot)
	if g := c.f.CalledFunction(c.at); g != nil {
		p.sets[1] = p.m.AttrsAt(g.Attrs, slot)
	}
	return p
}

func (c site) effects() ir.MemoryEffects {
	effects, p := ir.Everywhere(ir.ReadsAndWrites), c.slot(ir.FnSlot)
	for _, set := range p.sets {
		if stated, ok := p.m.FindAttr(set, ir.AttrMemory); ok {
			effects &= ir.MemoryEffects(stated)
		}
	}
	return effects
}

func (c site) isQuery() bool {
	p := c.slot(ir.FnSlot)
	return (c.effects()&ir.Everywhere(ir.Writes) == 0 || p.has(ir.AttrSpeculatable)) && !p.has(ir.AttrNoReturn)
}

// access is what the callee may do behind a pointer argument.
func (c site) access(argument int) ir.Access {
	access, p := c.effects().At(ir.ArgMem), c.slot(ir.FirstParamSlot+argument)
	switch {
	case p.has(ir.AttrByVal):
		return ir.Reads
	case p.has(ir.AttrReadNone):
		return ir.NoAccess
	case p.has(ir.AttrReadOnly):
		return access & ir.Reads
	case p.has(ir.AttrWriteOnly):
		return access & ir.Writes
	}
	return access
}

// outside stands in for a function that the module does not define.
func (s *side) outside(call *interp.Call) bool {
	for _, arg := range call.Args {
		if s.m.Kind(arg.Type) == ir.KindPointer {
			s.vm.Locate(arg.Type, &arg.Lanes[0])
		}
	}
	var c site
	c.f, c.at = s.vm.Site()
	e := event{name: call.Name, seen: s.callSnapshot(c, call.Args), salt: uint64(len(s.events))}
	s.asked = true
	switch {
	case c.isQuery():
		if !s.query(&e) {
			return false
		}
	case c.slot(ir.FnSlot).has(ir.AttrNoReturn) || len(s.events) >= maxEvents:
		s.events, s.halted = append(s.events, e), true
		return false
	case c.effects()&ir.Everywhere(ir.Reads) == 0 && s.repeatsLast(&e):
		e.salt--
	default:
		s.scribble(c, call.Args, &e)
		s.events = append(s.events, e)
	}
	s.answer(c, call, e.salt)
	return true
}

// repeatsLast reports whether a call is the last one over again. If it reads no memory, a compiler may drop it.
func (s *side) repeatsLast(e *event) bool {
	if len(s.events) == 0 {
		return false
	}
	last := &s.events[len(s.events)-1]
	return last.name == e.name && slices.EqualFunc(last.seen.values, e.seen.values, func(a, b seenValue) bool { return slices.Equal(a.Lanes, b.Lanes) })
}

// query handles a function without effects, whose calls a compiler may merge, move or drop. They
// are not compared; instead, one that sees the same as an earlier one gets the same result.
func (s *side) query(e *event) bool {
	model := s.model()
	for i := range model.queries {
		if known := &model.queries[i]; known.name == e.name {
			if _, differs := compareSnapshots(model, s, &known.seen, &e.seen); !differs {
				e.salt = known.salt
				return true
			}
		}
	}
	if e.salt = maxEvents + uint64(len(s.queries)); s.earlier != nil {
		e.salt += maxQueries
	}
	s.queries = append(s.queries, *e)
	return len(s.queries) <= maxQueries
}

// scribble lets some calls write behind their arguments. The later side repeats the earlier one's writes.
func (s *side) scribble(c site, args []interp.Value, e *event) {
	if s.earlier == nil {
		e.writes = s.chooseWrites(c, args, e.salt)
	} else if n := len(s.events); n < len(s.earlier.events) {
		e.writes = s.earlier.events[n].writes
	}
	for _, w := range e.writes {
		if w.argument >= len(args) || len(args[w.argument].Lanes) != 1 {
			continue
		}
		pointer := args[w.argument].Lanes[0]
		for i := range min(uint64(len(w.bytes)), s.room(pointer)) {
			o := s.vm.Object(pointer.Object)
			o.SetByte(pointer.Bits-o.Address+i, interp.Byte{Bits: w.bytes[i]})
		}
	}
}

func (s *side) chooseWrites(c site, args []interp.Value, salt uint64) (writes []write) {
	d := newDice(s.scenario.world(), forCall+2*salt)
	for i, arg := range args {
		if s.m.Kind(arg.Type) != ir.KindPointer || c.access(i)&ir.Writes == 0 || d.gene == 0 || !d.isPlain() && d.below(3) == 0 {
			continue
		}
		pointer := arg.Lanes[0]
		o := s.vm.Object(pointer.Object)
		if o == nil || o.Kind == interp.GlobalObject || o.Kind == interp.BufferObject && s.buffers[o.Index].readOnly {
			continue
		}
		w, largest := write{argument: i}, []int{2, 4, 64}[d.below(3)]
		// Pointers are spared, since noise in their place would only end the run.
		for n := uint64(0); n < min(s.room(pointer), maxScribble) && o.Byte(pointer.Bits-o.Address+n).Object == 0; n++ {
			w.bytes = append(w.bytes, 0)
			if largest > 4 || n%4 == 0 {
				w.bytes[n] = byte(d.below(largest))
			}
		}
		if writes = append(writes, w); s.narrates && len(w.bytes) > 0 {
			s.tell("outside call %d writes % x behind argument %d", salt+1, w.bytes[:min(len(w.bytes), shownBytes)], i+1)
		}
	}
	return writes
}

func (s *side) answer(c site, call *interp.Call, salt uint64) {
	if len(call.Result.Lanes) == 0 {
		return
	}
	for i, arg := range call.Args {
		if c.slot(ir.FirstParamSlot+i).has(ir.AttrReturned) && arg.Type == call.Result.Type {
			copy(call.Result.Lanes, arg.Lanes)
			return
		}
	}
	d, p := newDice(s.scenario.world(), forCall+2*salt+1), c.slot(ir.ResultSlot)
	in := c.f.Instr(c.at)
	p.ranges, p.finite = s.m.Attached(in.Attach, ir.MDRange), in.Flags&(ir.FlagNNaN|ir.FlagNInf) != 0
	s.fill(call.Result, &d, p, func(t ir.Type) interp.Lane {
		if salt >= maxEvents {
			// A fresh buffer would put the sides out of step if one of them lacks this call.
			return s.asType(t, s.pooled(int(salt%poolSize)))
		}
		size, _ := p.find(ir.AttrDereferenceable)
		align, _ := p.find(ir.AttrAlign)
		return s.newBuffer(t, &d, 0, max(size, uint64(s.facts.high), minBuffer), max(align, s.facts.align, usualAlign), buffer{argument: -1}, 0)
	})
	if s.narrates {
		s.tell("%s returns %s", calleeText(call.Name), s.describeInput(call.Result, -1))
	}
}

func (s *side) asType(t ir.Type, pointer interp.Lane) interp.Lane {
	o := s.vm.Object(pointer.Object)
	if o == nil {
		return pointer
	}
	return s.vm.Pointer(t, o, pointer.Bits-o.Address)
}

// observe records printed text. Runs of it are joined, since a compiler may change which function prints it.
func (s *side) observe(call *interp.Call) {
	switch last := len(s.events) - 1; {
	case len(call.Printed) == 0:
	case last >= 0 && s.events[last].printed != nil:
		s.events[last].printed = append(s.events[last].printed, call.Printed...)
	default:
		s.events = append(s.events, event{printed: slices.Clone(call.Printed)})
	}
}
