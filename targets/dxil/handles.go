package dxil

import "splinter/core/ir"

const handleIndex = 3 // the argument of the call that makes a handle

// markNonUniform finds the values that depend on an index that the shader calls non-uniform.
func (s *shader) markNonUniform() {
	s.nonUniform = ir.Zeroed(s.nonUniform, s.f.NumValues())
	var work []ir.Value
	for v := range s.instrs() {
		if r := s.ruleOf(v); r != nil && r.name == nonUniformIndex {
			work = append(work, v)
		}
	}
	for i := 0; i < len(work); i++ {
		for use := range s.f.Uses(work[i]) {
			if user := s.f.User(use); !s.nonUniform[user] {
				s.nonUniform[user], work = true, append(work, user)
			}
		}
	}
}

func (s *shader) handleType() ir.Type { return s.namedStruct("dx.types.Handle", ir.Ptr) }

func (s *shader) createHandle(call ir.Value, args []ir.Value) ir.Value {
	m := s.m
	b, _ := s.bindingOf(call)
	r := s.bindings[b]
	register := s.add(args[handleIndex], s.i32(int64(r.lower)))
	nonUniform := m.Bool(s.nonUniform[call] && r.count != 1)
	if flag := args[handleIndex+1]; s.f.TypeOf(flag) == ir.I1 && !m.IsZero(flag) {
		nonUniform = m.Bool(true)
	}
	if s.minor < 6 {
		return s.op(opCreateHandle, ir.Void, s.i8(uint64(r.class)), s.i32(int64(r.id)), register, nonUniform)
	}
	bind := m.Aggregate(s.namedStruct("dx.types.ResBind", ir.I32, ir.I32, ir.I32, ir.I8),
		[]ir.Value{s.i32(int64(r.lower)), s.i32(int64(r.upper())), s.i32(int64(r.space)), s.i8(uint64(r.class))})
	return s.op(opAnnotateHandle, ir.Void, s.op(opCreateHandleFromBinding, ir.Void, bind, register, nonUniform), s.properties(r))
}

// properties packs what annotateHandle says of a resource.
func (s *shader) properties(r *resource) ir.Value {
	first, second := int64(r.kind), int64(r.size)
	for i, set := range []bool{r.class == classUAV, r.ordered, false, r.counter != 0} {
		if set {
			first |= 1 << (12 + i)
		}
	}
	switch r.kind {
	case typedBuffer:
		lanes := s.lanes(r.element) * max(1, int(s.m.BitSize(s.m.Scalar(r.element))/32))
		second = s.componentType(r) | int64(lanes)<<8
	case byteBuffer:
		second = 0
	case structuredBuffer:
		if s.m.Kind(r.element) == ir.KindStruct {
			first |= int64(s.m.ABIAlign(r.element)-1) << 8
		}
	}
	return s.m.Aggregate(s.namedStruct("dx.types.ResourceProperties", ir.I32, ir.I32), []ir.Value{s.i32(first), s.i32(second)})
}

// componentType returns DXIL's number for the scalars of a typed buffer. Those of 64 bits are
// stored as pairs of unsigned words.
func (s *shader) componentType(r *resource) int64 {
	unsigned := int64(1)
	if r.isSigned {
		unsigned = 0
	}
	switch s.m.Scalar(r.element) {
	case ir.I16:
		return 2 + unsigned
	case ir.I32:
		return 4 + unsigned
	case ir.Half:
		return 8
	case ir.Float:
		return 9
	}
	return 5
}
