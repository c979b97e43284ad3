package ir

import (
	"slices"
	"strings"
)

// Attr is one attribute. Value is 0 for a plain keyword, and otherwise:
//
//	align, alignstack, dereferenceable*   a number of bytes
//	byval, sret and the like              a Type
//	memory                                MemoryEffects
//	captures                              Captures of the other ways, and in bits 4 to 7 of the result
//	allockind, nofpclass                  a bit for each keyword
//	uwtable                               1 for sync, 2 for async
//	allocsize, vscale_range               a Pair of numbers
//	range                                 a Pair of constants
//	initializes                           a List of 64-bit bounds, low word first
//	a string attribute                    a Pair of the key's and the value's Sym
type Attr struct {
	Kind  AttrKind
	Value uint64
}

// Pair packs two ids or numbers into the value of an attribute.
func Pair[T ~uint32](first, second T) uint64 { return uint64(first)<<32 | uint64(second) }

// Halves undoes Pair.
func (a Attr) Halves() (first, second uint32) { return uint32(a.Value >> 32), uint32(a.Value) }

// Captures says which parts of a pointer a callee may keep.
type Captures uint8

// The parts of a pointer. Each wider one includes the narrower one before it.
const (
	CapturesAddressIsNull  Captures = 1
	CapturesAddress        Captures = 3
	CapturesReadProvenance Captures = 4
	CapturesProvenance     Captures = 12
	CapturesAll                     = CapturesAddress | CapturesProvenance
)

// MemoryEffects holds an Access for each MemoryPlace.
type MemoryEffects uint64

// Access is a set of reading and writing.
type Access uint8

// The kinds of access.
const (
	NoAccess Access = iota
	Reads
	Writes
	ReadsAndWrites
)

// MemoryPlace is a part of memory that the memory attribute speaks of.
type MemoryPlace uint8

// The parts of memory.
const (
	ArgMem MemoryPlace = iota
	InaccessibleMem
	ErrnoMem
	OtherMem
	TargetMem0
	TargetMem1
	NumMemoryPlaces
)

// Everywhere returns the effects with one access to all places.
func Everywhere(access Access) MemoryEffects { return MemoryEffects(access) * 0b010101010101 }

// At returns the access to one place.
func (e MemoryEffects) At(place MemoryPlace) Access { return Access(e >> (2 * place) & 3) }

// With returns the effects with another access to one place.
func (e MemoryEffects) With(place MemoryPlace, access Access) MemoryEffects {
	return e&^(3<<(2*place)) | MemoryEffects(access)<<(2*place)
}

// AttrSet is an interned set of attributes. The zero AttrSet is empty.
type AttrSet uint32

// AttrList holds an AttrSet for each slot of a function or call. The zero AttrList is empty.
type AttrList uint32

// The slots of an AttrList. A global variable's attributes are in FnSlot.
const (
	FnSlot = iota
	ResultSlot
	FirstParamSlot
)

type attrTable struct {
	attrKeys  interner[uint32]
	attrSets  [][]Attr
	attrLists interner[AttrSet]
	attrKey   []uint32
}

func (m *Module) initAttributes() {
	m.attrKeys.init()
	m.attrLists.init()
	m.attrSets = [][]Attr{nil}
}

func (m *Module) compareAttrs(a, b Attr) int {
	if a.Kind == AttrString && b.Kind == AttrString {
		return strings.Compare(m.Str(Sym(a.Value>>32)), m.Str(Sym(b.Value>>32)))
	}
	return int(a.Kind) - int(b.Kind)
}

// NewAttrSet interns a set, reordering attrs as it does. Of two with one kind or key, the later wins.
func (m *Module) NewAttrSet(attrs []Attr) AttrSet {
	for i := 1; i < len(attrs); i++ {
		if attrs[i-1].Kind >= attrs[i].Kind && m.compareAttrs(attrs[i-1], attrs[i]) >= 0 {
			slices.Reverse(attrs)
			slices.SortStableFunc(attrs, m.compareAttrs)
			attrs = slices.CompactFunc(attrs, func(a, b Attr) bool { return m.compareAttrs(a, b) == 0 })
			break
		}
	}
	key := m.attrKey[:0]
	for _, a := range attrs {
		key = append(key, uint32(a.Kind)|uint32(a.Value>>32)<<8, uint32(a.Value))
		if a.Value>>56 != 0 {
			key = append(key, 0, uint32(a.Value>>56))
		}
	}
	m.attrKey = key
	id, fresh := m.attrKeys.intern(key)
	if fresh {
		m.attrSets = append(m.attrSets, slices.Clone(attrs))
	}
	return AttrSet(id)
}

// Attrs returns the attributes of a set in printing order. The caller must not change them.
func (m *Module) Attrs(set AttrSet) []Attr { return m.attrSets[set] }

// FindAttr returns the value of an attribute, and whether the set has it.
func (m *Module) FindAttr(set AttrSet, kind AttrKind) (value uint64, ok bool) {
	for _, a := range m.attrSets[set] {
		if a.Kind >= kind {
			if a.Kind == kind {
				return a.Value, true
			}
			break
		}
	}
	return 0, false
}

// MayHaveAttr reports whether any set in the module, in use or not, has an attribute.
func (m *Module) MayHaveAttr(kind AttrKind) bool {
	for set := range m.attrSets {
		if _, ok := m.FindAttr(AttrSet(set), kind); ok {
			return true
		}
	}
	return false
}

// HasAttr reports whether one slot of a list has an attribute.
func (m *Module) HasAttr(list AttrList, slot int, kind AttrKind) bool {
	_, ok := m.FindAttr(m.AttrsAt(list, slot), kind)
	return ok
}

// StringAttr returns the value of the attribute "key", and whether the set has it.
func (m *Module) StringAttr(set AttrSet, key string) (value string, ok bool) {
	for _, a := range m.attrSets[set] {
		if k, v := a.Halves(); a.Kind == AttrString && m.Str(Sym(k)) == key {
			return m.Str(Sym(v)), true
		}
	}
	return "", false
}

// WithAttr returns a set with one more attribute, or with a new value for it.
func (m *Module) WithAttr(set AttrSet, a Attr) AttrSet {
	var buffer [16]Attr
	return m.NewAttrSet(append(append(buffer[:0], m.attrSets[set]...), a))
}

// WithoutAttr returns a set without the attributes of one kind.
func (m *Module) WithoutAttr(set AttrSet, kind AttrKind) AttrSet {
	var buffer [16]Attr
	return m.NewAttrSet(slices.DeleteFunc(append(buffer[:0], m.attrSets[set]...), func(a Attr) bool { return a.Kind == kind }))
}

// NewAttrList interns a list from the sets of its slots.
func (m *Module) NewAttrList(sets []AttrSet) AttrList {
	for len(sets) > 0 && sets[len(sets)-1] == 0 {
		sets = sets[:len(sets)-1]
	}
	id, _ := m.attrLists.intern(sets)
	return AttrList(id)
}

// AttrSlots returns the sets of a list, up to the last one that is not empty. The caller must not change them.
func (m *Module) AttrSlots(list AttrList) []AttrSet { return m.attrLists.at(uint32(list)) }

// AttrsAt returns the set in one slot of a list.
func (m *Module) AttrsAt(list AttrList, slot int) AttrSet {
	if sets := m.AttrSlots(list); slot < len(sets) {
		return sets[slot]
	}
	return 0
}

// WithAttrsAt returns a list with another set in one slot.
func (m *Module) WithAttrsAt(list AttrList, slot int, set AttrSet) AttrList {
	var buffer [16]AttrSet
	sets := append(buffer[:0], m.AttrSlots(list)...)
	for len(sets) <= slot {
		sets = append(sets, 0)
	}
	sets[slot] = set
	return m.NewAttrList(sets)
}

// AccessNames spells each Access.
var AccessNames = [...]string{"none", "read", "write", "readwrite"}

// MemoryPlaceNames spells each MemoryPlace. OtherMem has no name: it is the default.
var MemoryPlaceNames = [NumMemoryPlaces]string{"argmem", "inaccessiblemem", "errnomem", "", "target_mem0", "target_mem1"}
