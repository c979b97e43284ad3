package interp

import (
	"sort"

	"splinter/core/eval"
	"splinter/core/ir"
)

// term is one addend of a getelementptr: an index times scale, or scale alone.
type term struct {
	index  operand // of no lanes if there is none
	width  uint32
	scale  uint64
	length uint64 // of the array that the index stays in; zero for the first index
	stride uint64 // scale, times any constant that the index was multiplied by
	varies bool
}

func (c *compiler) addressTerms(s *step, indices []ir.Value) {
	m, t := c.m, s.elemType
	if s.from > 64 {
		halt(Unsupported, "pointers wider than 64 bits are not supported")
	}
	s.width = c.vm.widthOf(m.IndexType(s.args[0].t))
	for i, index := range indices {
		whole, next := t, term{index: s.args[i+1], width: c.vm.widthOf(s.args[i+1].t), varies: !index.IsConst()}
		if i > 0 {
			t, next.length = eval.StepInto(m, t, index), m.NumElements(whole)
		}
		if next.scale = m.AllocSize(t); i > 0 && m.Kind(whole) == ir.KindVector {
			next.scale = m.StoreSize(t)
		}
		next.stride = next.scale * factorOf(c.f, index)
		n, small := smallIndex(m, index)
		last := len(s.terms) - 1
		switch {
		case i > 0 && m.Kind(whole) == ir.KindStruct:
			field, _ := m.UintOf(eval.SplatValue(m, index))
			next = term{scale: m.FieldOffsets(whole)[field]}
		case small && next.scale < 1<<32:
			next = term{scale: uint64(n) * next.scale}
		}
		if next.index.count == 0 && last >= 0 && s.terms[last].index.count == 0 {
			s.terms[last].scale += next.scale
		} else if next.index.count > 0 || next.scale > 0 {
			s.terms = append(s.terms, next)
		}
	}
}

// factorOf returns the constant by which a byte index has been scaled, or 1.
func factorOf(f *ir.Function, index ir.Value) uint64 {
	if op := f.Op(index); op == ir.OpSExt || op == ir.OpZExt {
		index = f.Operand(index, 0)
	}
	if op := f.Op(index); op == ir.OpMul || op == ir.OpShl {
		if n, ok := f.Module.IntOf(f.Operand(index, 1)); ok && n > 0 && op == ir.OpMul {
			return uint64(n)
		} else if ok && n > 0 && n < 32 {
			return 1 << n
		}
	}
	return 1
}

// address computes one element of a getelementptr, whose width is that of its offsets.
func (vm *Machine) address(s *step, regs []Lane, base *Lane, lane int) Lane {
	p, offsetMask := *base, mask(s.width)
	for i := range s.terms {
		t := &s.terms[i]
		offset := t.scale & offsetMask
		if t.index.count > 0 {
			index := &regs[t.index.at]
			if t.index.count > 1 {
				index = &regs[t.index.at+int32(lane)*int32((t.width+63)/64)%t.index.count]
			}
			p.Poison = p.Poison || index.Poison
			if index.Undef != 0 && t.scale != 0 {
				p.Undef = s.addressMask
			}
			n := uint64(eval.SignExtend(index.Bits, min(64, t.width))) & offsetMask
			scale := offset
			offset = n * scale & offsetMask
			if (n|scale)>>(s.width/2-1) != 0 && !eval.WordKeeps(ir.OpMul, wrapFlags(s.flags), s.width, n, scale, offset) {
				return poison
			}
			if vm.options.WatchMembers && t.varies {
				vm.watch(t, &p, n, offset, offsetMask)
			}
		}
		if offset != 0 && s.flags != 0 && p.Undef == 0 && !vm.mayMove(s.flags, &p, offset, offsetMask) {
			return poison
		}
		p.Bits = p.Bits&^offsetMask | (p.Bits+offset)&offsetMask
	}
	if p.Poison {
		return poison
	}
	if p.Undef != 0 && len(s.terms) > 0 {
		return Lane{Undef: s.addressMask}
	}
	return p
}

func wrapFlags(flags ir.Flags) ir.Flags {
	if flags&ir.FlagNUSW != 0 {
		flags |= ir.FlagNSW
	}
	return flags
}

// mayMove reports whether adding an offset keeps the promises of inbounds, nusw and nuw.
func (vm *Machine) mayMove(flags ir.Flags, p *Lane, offset, offsetMask uint64) bool {
	carries, negative := (p.Bits+offset)&offsetMask < p.Bits&offsetMask, offset > offsetMask>>1
	if flags&ir.FlagNUW != 0 && carries || flags&ir.FlagNUSW != 0 && carries != negative {
		return false
	}
	if flags&ir.FlagInBounds == 0 {
		return true
	}
	o := vm.liveObject(p.Object)
	if o == nil {
		return p.Bits != 0
	}
	at := (p.Bits - o.Address) & offsetMask
	return at <= o.Size && (at+offset)&offsetMask <= o.Size
}

// watch notes a variable index that leaves its array. A first index has no array, so the type of the object decides.
func (vm *Machine) watch(t *term, p *Lane, index, offset, offsetMask uint64) {
	if t.length > 0 {
		vm.outcome.LeftMember = vm.outcome.LeftMember || index >= t.length
	} else if o := vm.liveObject(p.Object); o != nil && o.t != ir.NoType && offset != 0 {
		at := (p.Bits - o.Address) & offsetMask
		start, size := vm.memberAt(o, at, t.stride)
		vm.outcome.LeftMember = vm.outcome.LeftMember || (at+offset-start)&offsetMask >= size
	}
}

// memberAt returns the innermost member around a byte of an object in which steps of a stride can be taken.
func (vm *Machine) memberAt(o *Object, at, stride uint64) (start, size uint64) {
	m := vm.Module
	size = o.Size
	for t, inner := o.t, at; m.IsAggregate(t) && m.AllocSize(t) > stride; {
		inner %= m.AllocSize(t)
		i := 0
		if m.Kind(t) == ir.KindStruct {
			offsets := m.FieldOffsets(t)
			i = sort.Search(len(offsets), func(i int) bool { return offsets[i] > inner }) - 1
			inner -= offsets[i]
			start, size = at-inner, m.AllocSize(m.ElementType(t, uint64(i)))
		}
		t = m.ElementType(t, uint64(i))
	}
	return start, size
}
