package dxil

import "splinter/core/ir"

// resourceRules are for the intrinsics that make and use handles.
func resourceRules() []rule {
	return []rule{
		{name: fromBinding, shapes: "H:iiiip H:iiiibp", lower: (*shader).createHandle},
		{name: fromImplicitBinding, shapes: "H:iiiip H:iiiibp", lower: (*shader).createHandle},
		{name: counterHandle, shapes: "H:Hii"},
		{name: getPointer, shapes: "p:Hi"},
		{name: nonUniformIndex, shapes: "i:i", lower: func(_ *shader, _ ir.Value, args []ir.Value) ir.Value { return args[0] }},
		{name: loadRaw, shapes: "L:Hii", lower: (*shader).loadElement},
		{name: loadTyped, shapes: "L:Hi", lower: (*shader).loadElement},
		{name: storeRaw, shapes: "v:HiiT", lower: (*shader).storeElement},
		{name: storeTyped, shapes: "v:HiT", lower: (*shader).storeElement},
		{name: loadRow, shapes: "R:Hi", lower: (*shader).loadRow},
		{name: updateCounter, shapes: "i:Hc", lower: func(s *shader, _ ir.Value, args []ir.Value) ir.Value {
			handle, _ := s.resolve(args[0])
			return s.op(opBufferUpdateCounter, ir.Void, handle, args[1])
		}},
		{name: "llvm.dx.resource.getdimensions.x", shapes: "i:H", lower: func(s *shader, _ ir.Value, args []ir.Value) ir.Value {
			handle, _ := s.resolve(args[0])
			return s.field(s.op(opGetDimensions, ir.Void, handle, s.m.Undef(ir.I32)), 0)
		}},
	}
}

// resolve returns the lowered form of a handle, and its resource.
func (s *shader) resolve(handle ir.Value) (ir.Value, *resource) {
	b, ok := s.bindingOf(handle)
	if !ok {
		s.refuse(notBound)
		unbound := &resource{}
		unbound.buffer, _ = s.bufferOf(s.f.TypeOf(handle))
		return s.m.Undef(s.handleType()), unbound
	}
	return s.handles[handle], s.bindings[b]
}

// findCounters notes which buffers have a counter, which the creation of their handles must say.
func (s *shader) findCounters() {
	for v := range s.instrs() {
		if r := s.ruleOf(v); r == nil || r.name != updateCounter {
			continue
		}
		_, r := s.resolve(s.f.Operand(v, 0))
		step, _ := s.m.IntOf(s.f.Operand(v, 1))
		switch {
		case r.class != classUAV || r.kind != structuredBuffer || step != 1 && step != -1:
			s.refuse("only a writable structured buffer has a counter, and it moves by a constant 1 or -1")
		case r.counter == -step:
			s.refuse("the counter of %s is both incremented and decremented", r.name)
		}
		r.counter = step
	}
}

// transfer is a load or store of a buffer, cut into calls that move up to four units each.
type transfer struct {
	*resource
	handle, index, offset ir.Value
	unit                  ir.Type
	units                 int
	align                 ir.Value
	isRaw                 bool // the operations of shader model 6.2 serve
}

func (s *shader) newTransfer(coordinates []ir.Value, t ir.Type) transfer {
	x := transfer{index: coordinates[1], offset: s.m.Undef(ir.I32), unit: s.m.Scalar(t)}
	x.handle, x.resource = s.resolve(coordinates[0])
	x.isRaw = x.kind != typedBuffer && s.minor >= 2
	if s.m.BitSize(x.unit) == 64 && (x.kind == typedBuffer || s.minor < 3) {
		x.unit = ir.I32
	}
	x.units, x.align = int(s.m.BitSize(t)/s.m.BitSize(x.unit)), s.i32(int64(s.m.AllocSize(x.unit)))
	switch isTyped := len(coordinates) == 2; {
	case !s.isData(t) || x.kind == constantBuffer || isTyped != (x.kind == typedBuffer) || isTyped && x.units > 4:
		s.refuse("this access does not fit the type of its buffer")
		x.units = 0
	case x.kind == structuredBuffer:
		x.offset = coordinates[2]
	}
	return x
}

// coordinates returns the handle and the two coordinates of unit i.
func (s *shader) coordinates(x *transfer, i int) []ir.Value {
	bytes := s.i32(int64(i) * int64(s.m.AllocSize(x.unit)))
	if x.kind == structuredBuffer {
		return []ir.Value{x.handle, x.index, s.add(x.offset, bytes)}
	}
	return []ir.Value{x.handle, s.add(x.index, bytes), x.offset}
}

func (s *shader) loadElement(call ir.Value, args []ir.Value) ir.Value {
	result := s.f.TypeOf(call)
	t := s.m.ElementType(result, 0)
	x := s.newTransfer(args, t)
	if s.c.Failed() {
		return ir.NoValue
	}
	if x.kind == typedBuffer && x.class == classUAV && x.units > 1 {
		s.flags |= flagTypedLoads
	}
	var loaded ir.Value
	unit := func(i int) ir.Value {
		switch {
		case i%4 != 0:
		case x.isRaw:
			loaded = s.op(opRawBufferLoad, x.unit, append(s.coordinates(&x, i), s.i8(1<<min(4, x.units-i)-1), x.align)...)
		default:
			loaded = s.op(opBufferLoad, x.unit, s.coordinates(&x, i)...)
		}
		return s.field(loaded, i%4)
	}
	var v ir.Value
	if s.m.Scalar(t) == ir.Double && x.unit == ir.I32 {
		v = s.fromLanes(t, func(i int) ir.Value { return s.op(opMakeDouble, ir.Double, unit(2*i), unit(2*i+1)) })
	} else {
		v = s.joinUnits(t, x.unit, unit)
	}
	isMapped := s.op(opCheckAccessFullyMapped, ir.I32, s.field(loaded, 4))
	return s.fromFields(result, func(i int) ir.Value { return []ir.Value{v, isMapped}[i] })
}

func (s *shader) storeElement(_ ir.Value, args []ir.Value) ir.Value {
	v := args[len(args)-1]
	t := s.f.TypeOf(v)
	x := s.newTransfer(args[:len(args)-1], t)
	if x.class != classUAV {
		s.refuse("this stores to a buffer that is read-only")
	}
	if s.c.Failed() {
		return ir.NoValue
	}
	var units []ir.Value
	if s.m.Scalar(t) == ir.Double && x.unit == ir.I32 {
		for i := range s.lanes(t) {
			pair := s.op(opSplitDouble, ir.Double, s.lane(v, i))
			units = append(units, s.field(pair, 0), s.field(pair, 1))
		}
	} else {
		units = s.splitUnits(v, x.unit)
	}
	for i := 0; i < len(units); i += 4 {
		s.storeFour(&x, i, units[i:min(i+4, len(units))])
	}
	return ir.NoValue
}

func (s *shader) storeFour(x *transfer, first int, units []ir.Value) {
	mask, filler := uint64(1)<<len(units)-1, s.m.Undef(x.unit)
	if x.kind == typedBuffer { // a typed store must write all four
		mask, filler = 15, units[0]
	}
	args := append(s.coordinates(x, first), units...)
	for range 4 - len(units) {
		args = append(args, filler)
	}
	if x.isRaw {
		s.op(opRawBufferStore, x.unit, append(args, s.i8(mask), x.align)...)
	} else {
		s.op(opBufferStore, x.unit, append(args, s.i8(mask))...)
	}
}

func (s *shader) loadRow(call ir.Value, args []ir.Value) ir.Value {
	t := s.f.TypeOf(call)
	handle, r := s.resolve(args[0])
	if r.kind != constantBuffer {
		s.refuse("only a cbuffer has rows")
	}
	row := s.op(opCBufferLoadLegacy, s.m.ElementType(t, 0), handle, args[1])
	return s.fromFields(t, func(i int) ir.Value { return s.field(row, i) })
}
