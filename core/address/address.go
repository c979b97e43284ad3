// Package address reads pointer arithmetic as a constant plus strides times indices, whatever types
// its GEPs name: optimized IR mixes byte offsets with typed indices.
package address

import "splinter/core/ir"

// Limit bounds the magnitude of offsets and strides, so that sums of them cannot overflow.
const Limit = 1 << 40

// MaxTerms bounds the variable indices of one address.
const MaxTerms = 16

// maxDepth bounds how far the analysis looks into the computation of an index.
const maxDepth = 4

// Term is one variable part of an address: Stride bytes times Index, read as signed.
type Term struct {
	Index  ir.Value
	Stride int64
	// Anchor is the constant offset of the pointer that the index was applied to.
	Anchor int64
}

// Offset is a distance in bytes from some base pointer.
type Offset struct {
	Constant int64
	Terms    []Term
}

// AddGEP adds what a GEP instruction adds to its pointer, appending to Terms. It reports false for
// vectors of pointers, scalable types and addresses beyond the limits.
func (o *Offset) AddGEP(f *ir.Function, gep ir.Value) bool {
	m, in := f.Module, f.Instr(gep)
	t := in.ElemType
	if m.Kind(in.Type) != ir.KindPointer || m.IsScalable(t) {
		return false
	}
	width := m.Type(m.IndexType(in.Type)).Bits
	for i, index := range f.Operands(gep)[1:] {
		if i > 0 && m.Kind(t) == ir.KindStruct {
			field, _ := m.UintOf(index)
			if !o.addConstant(int64(m.FieldOffsets(t)[field]), 1) {
				return false
			}
			t = m.ElementType(t, field)
			continue
		}
		if i > 0 {
			t = m.ElementType(t, 0)
		}
		r := reader{f: f, offset: o, anchor: o.Constant, width: width}
		// An array's own subscript says more as it stands than its arithmetic would.
		if i > 0 || !r.isScaled(index, maxDepth) {
			r.opaque = true
		}
		if !r.add(index, int64(m.AllocSize(t)), maxDepth) {
			return false
		}
	}
	return true
}

func (o *Offset) addConstant(a, b int64) bool {
	bytes, ok := product(a, b)
	o.Constant += bytes
	return ok && o.Constant > -Limit && o.Constant < Limit
}

func product(a, b int64) (int64, bool) {
	magnitude := float64(a) * float64(b)
	return a * b, magnitude > -Limit && magnitude < Limit
}

// reader adds one index of a GEP to an offset.
type reader struct {
	f      *ir.Function
	offset *Offset
	anchor int64
	width  uint32 // of the pointer's index type
	opaque bool
}

func (r *reader) add(index ir.Value, stride int64, depth int) bool {
	f := r.f
	if n, ok := f.Module.IntOf(index); ok {
		return r.offset.addConstant(n, stride)
	}
	if stride == 0 {
		return true
	}
	if !r.opaque && depth > 0 && r.isExact(index) {
		first := f.Operand(index, 0)
		switch f.Op(index) {
		case ir.OpSExt, ir.OpZExt:
			return r.add(first, stride, depth-1)
		case ir.OpAdd, ir.OpOr:
			return r.add(first, stride, depth-1) && r.add(f.Operand(index, 1), stride, depth-1)
		}
		if factor, ok := scale(f, index); ok {
			stride, ok = product(stride, factor)
			return ok && r.add(first, stride, depth-1)
		}
	}
	r.offset.Terms = append(r.offset.Terms, Term{index, stride, r.anchor})
	return len(r.offset.Terms) <= MaxTerms && stride < Limit
}

// isScaled reports whether an index has a multiplication in it that the reader can see.
func (r *reader) isScaled(v ir.Value, depth int) bool {
	if depth == 0 || !r.isExact(v) {
		return false
	}
	if op := r.f.Op(v); op == ir.OpMul || op == ir.OpShl {
		_, ok := scale(r.f, v)
		return ok
	}
	for _, operand := range r.f.Operands(v) {
		if r.isScaled(operand, depth-1) {
			return true
		}
	}
	return false
}

// isExact reports whether v is arithmetic whose result, read as signed, is what it would be without wrapping.
func (r *reader) isExact(v ir.Value) bool {
	f := r.f
	op := f.Op(v)
	if op == ir.OpNone || f.Module.Type(f.TypeOf(v)).Bits > r.width {
		return false
	}
	switch flags := f.Instr(v).Flags; op {
	case ir.OpSExt:
		return true
	case ir.OpZExt:
		return flags&ir.FlagNNeg != 0
	case ir.OpOr:
		return flags&ir.FlagDisjoint != 0
	case ir.OpAdd, ir.OpMul, ir.OpShl:
		return flags&ir.FlagNSW != 0 || RangeOf(f, v).Proven
	}
	return false
}

// scale returns the constant by which a mul or shl multiplies its first operand.
func scale(f *ir.Function, v ir.Value) (int64, bool) {
	switch f.Op(v) {
	case ir.OpMul:
		return f.Module.IntOf(f.Operand(v, 1))
	case ir.OpShl:
		n, ok := f.Module.UintOf(f.Operand(v, 1))
		return 1 << (n & 63), ok && n < 40
	}
	return 0, false
}
