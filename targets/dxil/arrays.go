package dxil

import (
	"encoding/binary"

	"splinter/core/address"
	"splinter/core/ir"
)

const (
	groupShared    = 3 // the address space
	maxGroupShared = 32 << 10
	maxArray       = 1 << 20
)

// array is the new form of an alloca or a global: one dimension of one scalar type. That is the
// type of its accesses if they agree, and otherwise the widest integer that they are all made of.
type array struct {
	unit    ir.Type
	typ     ir.Type
	pointer ir.Value
}

type arrayKey struct {
	function *ir.Function // nil for a global
	root     ir.Value
}

type flattener struct {
	*shader
	arrays      map[arrayKey]*array
	sharedBytes uint64
}

// flattenArrays rewrites all the memory that is left. A global's accesses in all functions have a
// say in its type, so all are traced before any is rewritten.
func (s *shader) flattenArrays() {
	fl := flattener{shader: s, arrays: map[arrayKey]*array{}}
	var tracers []*tracer
	var places [][]place
	s.eachFunction(func(*shader) {
		s.mergeAlternatives()
		t := s.trace(s.variableAt)
		for _, v := range t.accesses {
			s.b.MoveTo(v)
			fl.vote(t.placeAccessed(v).root, s.accessedType(v), t.granule(v))
		}
		tracers, places, s.places = append(tracers, t), append(places, s.places), nil
	})
	s.eachFunction(func(*shader) {
		t := tracers[0]
		s.places, tracers, places = places[0], tracers[1:], places[1:]
		results := make([]ir.Value, len(t.accesses))
		for i, v := range t.accesses {
			s.b.MoveTo(v)
			results[i] = fl.rewrite(t, v)
		}
		t.finish(results)
		s.tidy()
	})
}

func (s *shader) variableAt(v ir.Value) place {
	if g := s.m.GlobalOf(v); s.f.Op(v) == ir.OpAlloca || g != nil && g.Kind == ir.GlobalVariable {
		return place{root: v}
	}
	return place{}
}

func (fl *flattener) arrayOf(root ir.Value) *array {
	key := arrayKey{root: root}
	if root.IsLocal() {
		key.function = fl.f
	}
	if fl.arrays[key] == nil {
		fl.arrays[key] = &array{}
	}
	return fl.arrays[key]
}

// storedAs returns the type that a scalar has in memory, where a bool takes a word.
func storedAs(t ir.Type) ir.Type {
	if t == ir.I1 {
		return ir.I32
	}
	return t
}

func (fl *flattener) vote(root ir.Value, accessed ir.Type, granule ir.Align) {
	m, a := fl.m, fl.arrayOf(root)
	scalar := m.Scalar(storedAs(accessed))
	if isNumber(scalar) && granule.Bytes() < m.AllocSize(scalar) {
		scalar = m.IntType(8 * uint32(granule.Bytes()))
	}
	switch {
	case scalar == ir.I8 && m.Scalar(accessed) != ir.I8:
		fl.refuse("this access may be at an odd address, and DXIL has no arrays of bytes")
	case !isNumber(scalar) || m.IsScalable(accessed) || m.StoreSize(accessed) > largeCopy:
		fl.refuse("DXIL cannot load or store a value of type %s", m.TypeString(accessed))
	case a.unit == ir.NoType:
		a.unit = scalar
	case a.unit != scalar:
		a.unit = m.IntType(min(m.Type(a.unit).Bits, m.Type(scalar).Bits))
	}
}

// allocate makes the storage of an array when it is first needed.
func (fl *flattener) allocate(a *array, root ir.Value) {
	m, f := fl.m, fl.f
	var old ir.Type
	count, isStatic := uint64(1), true
	g := m.GlobalOf(root)
	if g != nil {
		old = g.ValueType
	} else {
		old = f.Instr(root).ElemType
		count, isStatic = m.UintOf(f.Operand(root, 0))
	}
	unit, size := m.AllocSize(a.unit), min(m.AllocSize(old), maxArray+1)*min(count, maxArray+1)
	if a.typ = m.ArrayType((size+unit-1)/unit, a.unit); old == a.unit && count == 1 {
		a.typ = old
	}
	switch a.pointer = root; {
	case !isStatic:
		fl.refuseAt(f.Instr(root).Pos, "DXIL has no allocas of variable size")
	case size > maxArray:
		fl.refuse("this accesses a variable of more than 1 MiB")
	case g != nil:
		a.pointer = fl.flatGlobal(g, a)
	default:
		entry := fl.b
		entry.MoveTo(root)
		if f.BlockOf(root) != f.Entry() {
			entry.SetBefore(f.First(f.Entry()))
		}
		a.pointer = entry.Alloca(a.typ, ir.AlignOf(unit))
		f.TakeName(a.pointer, root)
	}
}

func (fl *flattener) flatGlobal(old *ir.Global, a *array) ir.Value {
	m, name, space := fl.m, fl.m.Str(old.Name), fl.m.AddrSpaceOf(old)
	if space == groupShared {
		fl.sharedBytes += m.AllocSize(a.typ)
	}
	switch {
	case space != 0 && space != groupShared:
		fl.refuse("@%s is in address space %d, but is neither groupshared nor a member of a cbuffer", name, space)
	case space == 0 && old.IsDeclaration():
		fl.refuse("@%s is not defined, and a shader is not linked with anything", name)
	case fl.sharedBytes > maxGroupShared:
		fl.refuseAt(old.Pos, "a thread group has at most 32 KiB of groupshared memory")
	}
	m.Rename(old, 0)
	g := fl.newGlobal(name, a.typ, space)
	g.Linkage, g.Flags, g.Pos = ir.Internal, old.Flags&(ir.IsConstant|ir.UnnamedAddr)|ir.DSOLocal, old.Pos
	g.Align, g.Init = ir.AlignOf(m.AllocSize(a.unit)), fl.flatInitializer(old, a)
	return g.Address
}

func (fl *flattener) flatInitializer(old *ir.Global, a *array) ir.Value {
	m := fl.m
	if old.Init == ir.NoValue || m.IsUndefOrPoison(old.Init) {
		return m.Undef(a.typ)
	}
	const slack = 8 // for whole-word reads and writes at the end
	image := make([]byte, m.AllocSize(a.typ)+slack)
	if !fl.paint(image, old.Init) {
		fl.refuseAt(old.Pos, "a DXIL initializer holds only numbers")
	}
	elements := make([]ir.Value, m.AllocSize(a.typ)/m.AllocSize(a.unit))
	for i := range elements {
		word := binary.LittleEndian.Uint64(image[uint64(i)*m.AllocSize(a.unit):])
		elements[i] = fl.bitCast(m.Int(m.IntType(m.Type(a.unit).Bits), word), a.unit)
	}
	if a.typ == a.unit {
		return elements[0]
	}
	return m.Aggregate(a.typ, elements)
}

// paint writes the bytes of a constant over zeros.
func (s *shader) paint(image []byte, v ir.Value) bool {
	m, c := s.m, *s.m.Const(v)
	switch c.Kind {
	case ir.ConstZero, ir.ConstUndef, ir.ConstPoison:
		return true
	case ir.ConstInt, ir.ConstFloat:
		binary.LittleEndian.PutUint64(image, c.Bits) // the excess is zeros, over what is not painted yet
		return m.BitSize(c.Type) <= 64
	case ir.ConstAggregate, ir.ConstString, ir.ConstSplat:
		ok := !s.isVector(c.Type) || isNumber(m.Scalar(c.Type))
		s.eachMember(c.Type, func(i int, _ ir.Type, offset int64) { ok = ok && s.paint(image[offset:], m.Element(v, uint64(i))) })
		return ok
	}
	return false
}

func (fl *flattener) rewrite(t *tracer, v ir.Value) ir.Value {
	f, m, p, in := fl.f, fl.m, t.placeAccessed(v), *fl.f.Instr(v)
	a, accessed := fl.arrayOf(p.root), fl.accessedType(v)
	if a.pointer == ir.NoValue {
		fl.allocate(a, p.root)
	}
	in.Align = ir.AlignOf(m.AllocSize(a.unit))
	at := fl.elements(a, p.offset)
	switch {
	case in.Op == ir.OpLoad && in.Mode == 0:
		in.Type = a.unit
		return fl.joinUnits(accessed, a.unit, func(i int) ir.Value { return fl.b.Emit(&in, at(i)) })
	case in.Op == ir.OpStore && in.Mode == 0:
		for i, part := range fl.splitUnits(f.Operand(v, 0), a.unit) {
			fl.b.Emit(&in, part, at(i))
		}
		return ir.NoValue
	case in.Op == ir.OpLoad || in.Op == ir.OpStore || accessed != a.unit || m.Kind(accessed) != ir.KindInt ||
		m.Type(f.TypeOf(a.pointer)).AddrSpace != groupShared || in.RMWOp() > ir.RMWUMin || in.RMWOp() == ir.RMWNand:
		fl.refuse("DXIL's atomic instructions are atomicrmw and cmpxchg, on groupshared integers")
		return v
	}
	return fl.b.Emit(&in, append([]ir.Value{at(0)}, f.Operands(v)[1:]...)...)
}

// elements returns a function that gives the address of the i-th unit from an offset on.
func (fl *flattener) elements(a *array, offset address.Offset) func(i int) ir.Value {
	if a.typ == a.unit {
		return func(int) ir.Value { return a.pointer }
	}
	first := fl.offsetIn(offset, int64(fl.m.AllocSize(a.unit)))
	return func(i int) ir.Value {
		gep := ir.Instr{Op: ir.OpGEP, Flags: ir.FlagsInBounds, Type: fl.f.TypeOf(a.pointer), ElemType: a.typ}
		return fl.b.Emit(&gep, a.pointer, fl.i32(0), fl.add(first, fl.i32(int64(i))))
	}
}

// unitsOf returns the scalar or vector of units that has the size of t.
func (s *shader) unitsOf(t, unit ir.Type) ir.Type {
	if n := s.m.BitSize(t) / s.m.BitSize(unit); n > 1 {
		return s.m.VectorType(n, unit, false)
	}
	return unit
}

// joinUnits builds a value of type t from units no wider than its scalars.
func (s *shader) joinUnits(t, unit ir.Type, read func(i int) ir.Value) ir.Value {
	v := s.bitCast(s.fromLanes(s.unitsOf(storedAs(t), unit), read), storedAs(t))
	return s.b.Cast(ir.OpTrunc, v, t)
}

func (s *shader) splitUnits(v ir.Value, unit ir.Type) []ir.Value {
	t := storedAs(s.f.TypeOf(v))
	v = s.bitCast(s.b.Cast(ir.OpZExt, v, t), s.unitsOf(t, unit))
	units := make([]ir.Value, s.lanes(s.f.TypeOf(v)))
	for i := range units {
		units[i] = s.lane(v, i)
	}
	return units
}

// mergeAlternatives puts allocas that one pointer can point into side by side in one alloca, so
// that a choice between them is a choice between offsets.
func (s *shader) mergeAlternatives() {
	f := s.f
	groups := make([]ir.Value, f.NumValues()) // a union-find forest, in which NoValue marks a root
	find := func(v ir.Value) ir.Value {
		for ; groups[v] != ir.NoValue; v = groups[v] {
			if above := groups[groups[v]]; above != ir.NoValue {
				groups[v] = above
			}
		}
		return v
	}
	for v := range s.instrs() {
		for _, operand := range f.Operands(v) {
			if f.TypeOf(v) == ir.Ptr && f.Op(v) != ir.OpLoad && operand.IsLocal() && f.TypeOf(operand) == ir.Ptr && find(operand) != find(v) {
				groups[find(v)] = find(operand)
			}
		}
	}
	var order []ir.Value
	members := map[ir.Value][]ir.Value{}
	for v := range f.Instrs(f.Entry()) {
		if f.Op(v) == ir.OpAlloca && f.Operand(v, 0) == s.i32(1) && f.TypeOf(v) == ir.Ptr {
			if members[find(v)] = append(members[find(v)], v); len(members[find(v)]) == 2 {
				order = append(order, find(v))
			}
		}
	}
	for _, group := range order {
		s.mergeAllocas(members[group])
	}
}

func (s *shader) mergeAllocas(allocas []ir.Value) {
	offsets, size := make([]uint64, len(allocas)), uint64(0)
	for i, v := range allocas {
		offsets[i] = size
		size += ir.AlignOf(8).RoundUp(min(s.m.AllocSize(s.f.Instr(v).ElemType), 2*maxArray))
	}
	s.b.MoveTo(allocas[0])
	merged := s.b.Alloca(s.m.ArrayType(size, ir.I8), ir.AlignOf(8))
	for i, v := range allocas {
		s.b.MoveTo(v)
		s.replace(v, s.b.ByteOffset(ir.FlagsInBounds, merged, int64(offsets[i])))
	}
}
