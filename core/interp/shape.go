package interp

import "splinter/core/ir"

// maxLanes bounds the lanes of one value.
const maxLanes = 1 << 16

// shape says how the values of a type are held. Scalable vectors are run with a vscale of 1.
type shape struct {
	lanes []LaneInfo
	size  uint64 // of a store
	// packed values have lanes that share bytes; padded ones have bytes in no lane.
	packed, padded, tooLarge bool
}

// Lanes describes the lanes of a type. It reports false for a type whose values the machine cannot hold.
func (vm *Machine) Lanes(t ir.Type) ([]LaneInfo, bool) {
	s := vm.measure(t)
	return s.lanes, !s.tooLarge
}

func (vm *Machine) measure(t ir.Type) *shape {
	if int(t) >= len(vm.shapes) {
		vm.shapes = ir.Extend(vm.shapes, int(t)+1)
	}
	if vm.shapes[t] == nil {
		vm.shapes[t] = vm.layOut(t)
	}
	return vm.shapes[t]
}

func (vm *Machine) shapeOf(t ir.Type) *shape {
	s := vm.measure(t)
	if s.tooLarge {
		halt(Unsupported, "a value of type %s cannot be held: it is opaque, or has over %d parts", vm.Module.TypeString(t), maxLanes)
	}
	return s
}

// layOut places each lane by its lowest bit: 8 times the byte, plus the bit in that byte. Higher
// bits follow in later bytes, or in earlier ones if the module is big-endian.
func (vm *Machine) layOut(t ir.Type) *shape {
	m := vm.Module
	s, n := &shape{size: m.StoreSize(t)}, m.NumElements(t)
	switch {
	case t == ir.Void || t == ir.Metadata || t == ir.Label || t == ir.Token:
	case !m.IsSized(t) || n > maxLanes || s.size > 16*maxLanes:
		s.tooLarge = true
	case m.IsAggregate(t):
		s.padded = true
		for i := uint64(0); i < n && len(s.lanes) <= maxLanes; i++ {
			part := vm.measure(m.ElementType(t, i))
			s.packed, s.tooLarge = s.packed || part.packed, s.tooLarge || part.tooLarge
			for _, lane := range part.lanes {
				lane.at += 8 * vm.offsetOf(t, i)
				s.lanes = append(s.lanes, lane)
			}
		}
	default:
		vm.layOutScalars(s, m.Scalar(t), max(n, 1))
	}
	if s.tooLarge || len(s.lanes) > maxLanes {
		return &shape{tooLarge: true}
	}
	return s
}

// layOutScalars treats a vector as one integer, whose lowest element is the first only if little-endian.
func (vm *Machine) layOutScalars(s *shape, scalar ir.Type, n uint64) {
	width := vm.Module.BitSize(scalar)
	s.packed = n > 1 && width%8 != 0
	for i := range n {
		for low := uint64(0); low < width; low += 64 {
			at := i*width + low
			if vm.bigEndian {
				bit := (n-1-i)*width + low
				at = (s.size-1-bit/8)*8 + bit%8
			}
			s.lanes = append(s.lanes, LaneInfo{scalar, uint32(min(64, width-low)), at})
		}
	}
}

// offsetOf returns the byte at which an element of an aggregate starts.
func (vm *Machine) offsetOf(t ir.Type, i uint64) uint64 {
	if vm.Module.Kind(t) == ir.KindStruct {
		return vm.Module.FieldOffsets(t)[i]
	}
	return i * vm.Module.AllocSize(vm.Module.Type(t).Elem)
}

// firstLane returns the lane at which the element that some indices select starts.
func (vm *Machine) firstLane(t ir.Type, indices []uint32) (lane int) {
	for _, i := range indices {
		info := vm.Module.Type(t)
		if info.Kind == ir.KindStruct {
			for _, member := range info.Members[:i] {
				lane += len(vm.shapeOf(member).lanes)
			}
		} else {
			lane += int(i) * len(vm.shapeOf(info.Elem).lanes)
		}
		t = vm.Module.ElementType(t, uint64(i))
	}
	return lane
}

func (vm *Machine) widthOf(t ir.Type) uint32 { return uint32(vm.Module.BitSize(vm.Module.Scalar(t))) }

func mask(width uint32) uint64 { return ^uint64(0) >> ((64 - width) & 63) }

var poison = Lane{Poison: true}

func (l *Lane) isDefined() bool { return l.Undef == 0 && !l.Poison }

// flaw names what is wrong with a lane that is not defined.
func (l *Lane) flaw() string {
	if l.Poison {
		return "poison"
	}
	return "undef"
}

// flaws reports whether any lane is poison, and whether any has undef bits.
func flaws(values ...[]Lane) (poisoned, undefined bool) {
	for _, lanes := range values {
		for i := range lanes {
			poisoned, undefined = poisoned || lanes[i].Poison, undefined || lanes[i].Undef != 0
		}
	}
	return poisoned, undefined
}

// spoil makes a scalar poison, or else undef.
func spoil(scalar []Lane, width uint32, poisoned bool) {
	for i := range scalar {
		if scalar[i] = poison; !poisoned {
			scalar[i] = Lane{Undef: mask(min(64, width-64*uint32(i)))}
		}
	}
}

// inherit spoils a scalar if one of the operands is not defined, and reports whether it did.
func inherit(scalar []Lane, width uint32, operands ...[]Lane) bool {
	poisoned, undefined := flaws(operands...)
	if poisoned || undefined {
		spoil(scalar, width, poisoned)
	}
	return poisoned || undefined
}

func boolLane(value bool) Lane {
	if value {
		return Lane{Bits: 1}
	}
	return Lane{}
}

// copyLanes is faster than copy for the usual single lane.
func copyLanes(to, from []Lane) {
	if len(from) == 1 {
		to[0] = from[0]
	} else {
		copy(to, from)
	}
}
