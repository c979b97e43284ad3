package dxil

import (
	"splinter/core/address"
	"splinter/core/ir"
)

// The intrinsics through which buffers are accessed once pointers into them are gone.
const (
	getPointer = "llvm.dx.resource.getpointer"
	loadRaw    = "llvm.dx.resource.load.rawbuffer"
	storeRaw   = "llvm.dx.resource.store.rawbuffer"
	loadTyped  = "llvm.dx.resource.load.typedbuffer"
	storeTyped = "llvm.dx.resource.store.typedbuffer"
	loadRow    = "llvm.dx.resource.load.cbufferrow"
)

const rowBytes = 16

func (s *shader) isGetPointer(v ir.Value) bool {
	r := s.ruleOf(v)
	return r != nil && r.name == getPointer && s.fits(v, r)
}

// accessResources turns loads and stores through pointers into buffers into buffer intrinsics.
func (s *shader) accessResources() {
	t := s.trace(func(v ir.Value) place {
		if !s.isGetPointer(v) {
			return place{}
		}
		p := place{root: s.f.Operand(v, 0), index: s.f.Operand(v, 1)}
		if buffer, _ := s.bufferOf(s.f.TypeOf(p.root)); buffer.kind == constantBuffer || buffer.kind == byteBuffer {
			p.offset, p.index = bytesIn(p.index), s.i32(0)
			if bytes, ok := s.m.IntOf(s.f.Operand(v, 1)); ok {
				p.offset = address.Offset{Constant: bytes}
			}
		}
		return p
	})
	results := make([]ir.Value, len(t.accesses))
	for i, v := range t.accesses {
		s.b.MoveTo(v)
		results[i] = s.accessBuffer(v, t.placeAccessed(v))
	}
	t.finish(results)
	s.tidy()
}

func (s *shader) accessBuffer(v ir.Value, p place) ir.Value {
	buffer, _ := s.bufferOf(s.f.TypeOf(p.root))
	op, t := s.f.Op(v), s.accessedType(v)
	switch {
	case op != ir.OpLoad && op != ir.OpStore || s.f.Instr(v).Mode != 0:
		s.refuse("atomic operations on buffers are not supported")
	case !s.isData(t):
		s.refuse("a buffer cannot be accessed as %s", s.m.TypeString(t))
	case op == ir.OpStore && buffer.class != classUAV:
		s.refuse("this stores to a buffer that is read-only")
	case buffer.kind == constantBuffer:
		return s.loadConstants(t, p)
	case buffer.kind == typedBuffer:
		return s.accessTyped(v, p, buffer.element)
	default:
		index, offset := p.index, s.offsetIn(p.offset, 1)
		if buffer.kind == byteBuffer {
			index, offset = offset, s.m.Poison(ir.I32)
		}
		if op == ir.OpLoad {
			return s.loadBuffer(loadRaw, t, p.root, index, offset)
		}
		s.callDX(storeRaw, s.effects(ir.Writes), ir.Void, p.root, index, offset, s.f.Operand(v, 0))
	}
	return ir.NoValue
}

// isData reports whether t is a number or a vector of them.
func (s *shader) isData(t ir.Type) bool {
	return isNumber(s.m.Scalar(t)) && !s.m.IsScalable(t) && s.m.StoreSize(t) <= largeCopy
}

func (s *shader) loadBuffer(name string, t ir.Type, args ...ir.Value) ir.Value {
	return s.field(s.callDX(name, s.effects(ir.Reads), s.m.StructType([]ir.Type{t, ir.I1}, false), args...), 0)
}

// accessTyped reads or writes an element of a typed buffer. Those move only whole, so writing some
// components reads the others first.
func (s *shader) accessTyped(v ir.Value, p place, element ir.Type) ir.Value {
	t, component := s.accessedType(v), s.m.Scalar(element)
	size := int64(s.m.AllocSize(component))
	if s.m.BitSize(s.m.Scalar(t)) < s.m.BitSize(component) || s.m.BitSize(t) > s.m.BitSize(element) || p.offset.Constant%size != 0 {
		s.refuse("an element of type %s cannot be accessed as %s", s.m.TypeString(element), s.m.TypeString(t))
		return ir.NoValue
	}
	isWhole := s.m.BitSize(t) == s.m.BitSize(element)
	if isWhole && s.f.Op(v) == ir.OpStore {
		return s.callDX(storeTyped, s.effects(ir.Writes), ir.Void, p.root, p.index, s.bitCast(s.f.Operand(v, 0), element))
	}
	whole := s.loadBuffer(loadTyped, element, p.root, p.index)
	if isWhole {
		return s.bitCast(whole, t)
	}
	first := s.offsetIn(p.offset, size)
	if s.f.Op(v) == ir.OpLoad {
		return s.joinUnits(t, component, func(i int) ir.Value { return s.b.ExtractElement(whole, s.add(first, s.i32(int64(i)))) })
	}
	for i, part := range s.splitUnits(s.f.Operand(v, 0), component) {
		whole = s.b.InsertElement(whole, part, s.add(first, s.i32(int64(i))))
	}
	return s.callDX(storeTyped, s.effects(ir.Writes), ir.Void, p.root, p.index, whole)
}

// loadConstants reads from a cbuffer, which gives 16-byte rows.
func (s *shader) loadConstants(t ir.Type, p place) ir.Value {
	scalar := s.m.Scalar(t)
	size := int64(s.m.AllocSize(scalar))
	if p.offset.Constant%size != 0 {
		s.refuse("this cbuffer access is not aligned to its type")
	}
	fields := make([]ir.Type, rowBytes/size)
	for i := range fields {
		fields[i] = scalar
	}
	isFixed, row := isMultiple(address.Offset{Terms: p.offset.Terms}, rowBytes), ir.NoValue
	return s.fromLanes(t, func(int) ir.Value {
		offset := p.offset
		p.offset.Constant += size
		if row == ir.NoValue || !isFixed || offset.Constant%rowBytes == 0 {
			row = s.callDX(loadRow, s.effects(ir.Reads), s.m.StructType(fields, false), p.root, s.offsetIn(offset, rowBytes))
		}
		if isFixed {
			return s.field(row, int(offset.Constant&(rowBytes-1)/size))
		}
		vector := s.fromLanes(s.m.VectorType(uint64(len(fields)), scalar, false), func(i int) ir.Value { return s.field(row, i) })
		return s.b.ExtractElement(vector, s.b.Binary(ir.OpAnd, 0, s.offsetIn(offset, size), s.i32(int64(len(fields)-1))))
	})
}

// cbufferMember says where a global that stands for a member of a cbuffer lives.
type cbufferMember struct {
	handle *ir.Global
	offset uint64
}

// findCBufferMembers reads !hlsl.cbs, whose nodes list a buffer's handle and then its members.
func (s *shader) findCBufferMembers() {
	m, list := s.m, s.m.Named("hlsl.cbs")
	s.members = map[ir.Value]cbufferMember{}
	for i := 0; list != nil && i < len(list.Nodes); i++ {
		operands := m.NodeOperands(list.Nodes[i])
		if len(operands) == 0 || m.GlobalOf(operands[0].Const()) == nil {
			continue
		}
		handle := m.GlobalOf(operands[0].Const())
		offsets := s.memberOffsets(handle)
		if len(offsets) < len(operands)-1 {
			s.refuseAt(handle.Pos, "the type of @%s does not lay out the members that !hlsl.cbs gives it", m.Str(handle.Name))
			continue
		}
		for j, member := range operands[1:] {
			if m.GlobalOf(member.Const()) != nil {
				s.members[member.Const()] = cbufferMember{handle, offsets[j]}
			}
		}
	}
}

func (s *shader) memberOffsets(handle *ir.Global) (offsets []uint64) {
	m := s.m
	buffer, _ := s.bufferOf(handle.ValueType)
	if buffer.kind != constantBuffer {
		return nil
	}
	if layout := m.Type(m.Type(handle.ValueType).Members[0]); layout.Kind == ir.KindTarget {
		for i, offset := range m.Items(layout.Ints)[1:] {
			if member := m.ElementType(buffer.element, uint64(i)); !s.isData(member) {
				s.refuseAt(handle.Pos, "arrays and structs in a dx.Layout cbuffer are not supported; clang 22 spells out their padding")
			}
			offsets = append(offsets, uint64(offset))
		}
		return offsets
	}
	for i, member := range m.Type(buffer.element).Members {
		if !s.isPadding(member) {
			offsets = append(offsets, m.FieldOffsets(buffer.element)[i])
		}
	}
	return offsets
}

// accessCBuffers replaces each member global by a pointer into its buffer.
func (s *shader) accessCBuffers() {
	s.substitute(func(v ir.Value) ir.Value {
		member, ok := s.members[v]
		if !ok {
			return v
		}
		handle := s.b.Load(member.handle.ValueType, member.handle.Address, ir.NoAlign)
		return s.callDX(getPointer, s.effects(ir.NoAccess), s.f.TypeOf(v), handle, s.i32(int64(member.offset)))
	})
}
