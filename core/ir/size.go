package ir

import (
	"math/bits"
	"strings"
)

// MaxTypeBytes is where sizes saturate, so that they never wrap around, in bytes or in bits.
const MaxTypeBytes = 1<<61 - 1

// shape caches what the data layout makes of a type.
type shape struct {
	known, sized, scalable bool
	abi, pref              Align
	bits                   uint64
	offsets                []uint64
}

// Layout returns the module's data layout.
func (m *Module) Layout() *Layout { return m.layout }

// SetLayout replaces the data layout.
func (m *Module) SetLayout(l *Layout) {
	m.layout = l
	for i := range m.types {
		m.types[i].shape = shape{}
	}
}

func (m *Module) shapeOf(t Type) *shape {
	if !m.types[t].shape.known {
		m.measure(t)
	}
	return &m.types[t].shape
}

// IsSized reports whether values of t can be in memory. The sizes of other types are 0.
func (m *Module) IsSized(t Type) bool { return m.shapeOf(t).sized }

// IsScalable reports whether the size of t is a multiple of vscale. The sizes below are then for vscale 1.
func (m *Module) IsScalable(t Type) bool { return m.shapeOf(t).scalable }

// BitSize returns the number of bits that a value of t holds, with an aggregate's padding.
func (m *Module) BitSize(t Type) uint64 { return m.shapeOf(t).bits }

// StoreSize returns the number of bytes that a store of t may write.
func (m *Module) StoreSize(t Type) uint64 { return (m.shapeOf(t).bits + 7) / 8 }

// AllocSize returns the distance in bytes between elements of an array of t.
func (m *Module) AllocSize(t Type) uint64 {
	s := m.shapeOf(t)
	return s.abi.RoundUp((s.bits + 7) / 8)
}

// ABIAlign returns the alignment that t has in aggregates and, unless stated, in loads and stores.
func (m *Module) ABIAlign(t Type) Align { return m.shapeOf(t).abi }

// PrefAlign returns the alignment that an alloca or global of t has unless stated.
func (m *Module) PrefAlign(t Type) Align { return m.shapeOf(t).pref }

// FieldOffsets returns the byte offset of each field of a struct.
func (m *Module) FieldOffsets(t Type) []uint64 { return m.shapeOf(t).offsets }

// IndexType returns the integer type in which offsets from a pointer of type t are computed.
func (m *Module) IndexType(t Type) Type {
	return m.IntType(m.layout.Pointer(m.types[m.Scalar(t)].AddrSpace).IndexBits)
}

// IntPtrType returns the integer type, or vector of them, as wide as the pointers of t.
func (m *Module) IntPtrType(t Type) Type {
	return m.WithScalar(t, m.IntType(m.layout.Pointer(m.types[m.Scalar(t)].AddrSpace).Bits))
}

func (m *Module) measure(t Type) {
	m.types[t].shape.known = true // ends the recursion in a struct that contains itself
	info, l := m.types[t], m.layout
	s := shape{sized: true, bits: uint64(info.Bits)}
	switch info.Kind {
	case KindInt:
		i, _ := findRule(l.ints, s.bits)
		rule := l.ints[min(i, len(l.ints)-1)]
		s.abi, s.pref = rule.abi, rule.pref
	case KindFloat:
		s.abi, s.pref = exactOrNatural(l.floats, s.bits)
	case KindPointer:
		rule := l.Pointer(info.AddrSpace)
		s.bits, s.abi, s.pref = uint64(rule.Bits), rule.ABI, rule.Pref
	case KindVector:
		s.bits, s.scalable = info.Len*m.BitSize(info.Elem), info.Scalable
		s.abi, s.pref = exactOrNatural(l.vectors, s.bits)
	case KindArray:
		s = *m.shapeOf(info.Elem)
		high, size := bits.Mul64(info.Len, m.AllocSize(info.Elem))
		if high != 0 {
			size = MaxTypeBytes
		}
		s.bits, s.offsets = 8*min(size, MaxTypeBytes), nil
	case KindStruct:
		s = m.measureStruct(&info)
	case KindTarget:
		s = *m.shapeOf(m.storageType(&info))
	default:
		s = shape{abi: AlignOf(1), pref: AlignOf(1)}
		if t == X86AMX {
			s = shape{sized: true, bits: 8192, abi: AlignOf(64), pref: AlignOf(64)}
		}
	}
	s.known = true
	m.types[t].shape = s
}

func exactOrNatural(rules []alignRule, width uint64) (abi, pref Align) {
	if i, found := findRule(rules, width); found {
		return rules[i].abi, rules[i].pref
	}
	natural := AlignOf(1 << bits.Len64((width+7)/8-1))
	return natural, natural
}

func (m *Module) measureStruct(info *TypeInfo) shape {
	s := shape{sized: !info.Opaque, offsets: make([]uint64, len(info.Members))}
	size, align := uint64(0), AlignOf(1)
	for i, member := range info.Members {
		field := *m.shapeOf(member)
		if !info.Packed {
			size, align = field.abi.RoundUp(size), max(align, field.abi)
		}
		s.offsets[i] = size
		size = min(size+m.AllocSize(member), MaxTypeBytes)
		// Scalable fields have a layout only when all fields are the same vector.
		s.sized = s.sized && field.sized && (!field.scalable && !s.scalable || member == info.Members[0])
		s.scalable = s.scalable || field.scalable
	}
	s.bits = 8 * min(align.RoundUp(size), MaxTypeBytes)
	s.abi, s.pref = max(align, m.layout.aggregate.abi), max(align, m.layout.aggregate.pref)
	if info.Packed {
		s.abi = align
	}
	return s
}

// storageType returns the type whose layout a target type borrows; void if it cannot be in memory.
func (m *Module) storageType(info *TypeInfo) Type {
	ints := m.Items(info.Ints)
	switch name := m.Str(info.Name); {
	case (name == "dx.Padding" || name == "spirv.Padding") && len(ints) == 1:
		return m.ArrayType(uint64(ints[0]), I8)
	case strings.HasPrefix(name, "dx.") || strings.HasPrefix(name, "spirv."):
		return Ptr
	case name == "aarch64.svcount":
		return m.VectorType(16, I1, true)
	case name == "riscv.vector.tuple" && len(ints) == 1 && len(info.Members) == 1:
		return m.VectorType(max(m.types[info.Members[0]].Len, 8)*uint64(ints[0]), I8, true)
	case name == "amdgcn.named.barrier":
		return m.VectorType(4, I32, false)
	}
	return Void
}
