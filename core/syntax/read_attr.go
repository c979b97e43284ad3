package syntax

import (
	"slices"
	"strings"

	"splinter/core/ir"
)

// oldMemoryAttrs are the function attributes that memory(...) replaced, with the effects that each allows.
var oldMemoryAttrs = []spelled[ir.MemoryEffects]{
	{"readnone", 0}, {"readonly", ir.Everywhere(ir.Reads)}, {"writeonly", ir.Everywhere(ir.Writes)},
	{"argmemonly", 0b0011}, {"inaccessiblememonly", 0b1100}, {"inaccessiblemem_or_argmemonly", 0b1111},
}

var placeNames = map[ir.AttrPlaces]string{ir.OnFunction: "functions", ir.OnParam: "parameters", ir.OnResult: "return values"}

// readAttrs reads the attributes of a parameter or a result.
func (r *Reader) readAttrs(place ir.AttrPlaces) ir.AttrSet {
	if r.tok != tokString && r.keyword().attr == ir.NoAttr {
		return 0
	}
	pointee := r.pointee
	r.attrs = r.attrs[:0]
	for r.tok == tokString || r.keyword().attr != ir.NoAttr {
		r.attrs = append(r.attrs, r.readAttr(place, pointee))
	}
	return r.Module.NewAttrSet(r.attrs)
}

// readFnAttrs reads function attributes. The groups that they refer to are appended to r.groupRefs.
func (r *Reader) readFnAttrs() ir.AttrSet {
	r.attrs = r.attrs[:0]
	anything := ir.Everywhere(ir.ReadsAndWrites)
	memory := anything
	for {
		if r.tok == tokGroupID {
			r.groupRefs = append(r.groupRefs, r.number)
			r.next()
		} else if r.tok != tokString && r.keyword().attr == ir.NoAttr {
			break
		} else if allowed, old := acceptSpelled(&r.lexer, oldMemoryAttrs); old {
			memory &= allowed
		} else {
			r.attrs = append(r.attrs, r.readAttr(ir.OnFunction, ir.NoType))
		}
	}
	if memory != anything {
		r.attrs = append(r.attrs, ir.Attr{Kind: ir.AttrMemory, Value: uint64(memory)})
	}
	return r.Module.NewAttrSet(r.attrs)
}

// withGroups adds the attributes of groups to a set. As in LLVM, a group that is not defined is empty.
func (r *Reader) withGroups(set ir.AttrSet, groups []uint64) ir.AttrSet {
	for _, number := range groups {
		set = r.union(set, r.groups.get(number))
	}
	return set
}

func (r *Reader) union(a, b ir.AttrSet) ir.AttrSet {
	if a == 0 || b == 0 {
		return a | b
	}
	return r.Module.NewAttrSet(slices.Concat(r.Module.Attrs(a), r.Module.Attrs(b)))
}

func (r *Reader) readAttrGroup() {
	if r.tok != tokGroupID {
		r.expected("an attribute group such as #0")
	}
	number, refs := r.number, len(r.groupRefs)
	r.next()
	r.expect('=')
	r.expect('{')
	set := r.readFnAttrs()
	if len(r.groupRefs) > refs {
		r.fail("an attribute group cannot refer to another")
	}
	if r.tok != '}' || set == 0 {
		r.expectedOneOf("an attribute", func(k *keyword) bool { return k.attr != ir.NoAttr })
	}
	r.next()
	r.groups.set(number, r.union(r.groups.get(number), set))
}

func (r *Reader) readAttr(place ir.AttrPlaces, pointee ir.Type) ir.Attr {
	m := r.Module
	if r.tok == tokString {
		key, value := m.Sym(r.string()), ir.Sym(0)
		if r.accept('=') {
			value = m.Sym(r.string())
		}
		return ir.Attr{Kind: ir.AttrString, Value: ir.Pair(key, value)}
	}
	a := ir.Attr{Kind: r.keyword().attr}
	// A function's own alignment may stand among its attributes.
	if a.Kind.Places()&place == 0 && a.Kind != ir.AttrAlign {
		r.fail("the attribute '%s' does not apply to %s", r.text(), placeNames[place])
	}
	bare := a.Kind < ir.AttrByRef || r.is("nocapture")
	r.next()
	switch {
	case bare:
	case a.Kind == ir.AttrAlign && r.tok != '(', a.Kind == ir.AttrAlignStack && r.tok == '=':
		r.accept('=')
		a.Value = r.alignment().Bytes()
	case a.Kind == ir.AttrUWTable && r.tok != '(':
		a.Value = asyncTables
	case a.Kind.TakesType() && r.tok != '(' && pointee != ir.NoType:
		a.Value = uint64(pointee)
	default:
		r.expect('(')
		a.Value = r.readAttrArguments(a.Kind)
		r.expect(')')
	}
	return a
}

const (
	asyncTables = 2
	// noAllocCount stands for the second argument of allocsize where there is none.
	noAllocCount = 1<<32 - 1
)

func (r *Reader) readAttrArguments(kind ir.AttrKind) uint64 {
	switch kind {
	case ir.AttrAlign, ir.AttrAlignStack:
		return r.alignment().Bytes()
	case ir.AttrDereferenceable, ir.AttrDereferenceableOrNull:
		if r.tok == tokInt && r.number == 0 {
			r.fail("dereferenceable bytes must be non-zero")
		}
		return r.uint64()
	case ir.AttrUWTable:
		return uint64(1 + r.oneOf([]string{"sync", "async"}, "'sync' or 'async'"))
	case ir.AttrAllocSize, ir.AttrVScaleRange:
		first := r.uint32()
		if r.accept(',') {
			return ir.Pair(first, r.uint32())
		} else if kind == ir.AttrAllocSize {
			return ir.Pair(first, noAllocCount)
		}
		return ir.Pair(first, first)
	case ir.AttrAllocKind:
		return r.readAllocKind()
	case ir.AttrCaptures:
		return r.readCaptures()
	case ir.AttrMemory:
		return uint64(r.readMemoryEffects())
	case ir.AttrNoFPClass:
		return r.readFloatClasses()
	case ir.AttrRange:
		return r.readRange()
	case ir.AttrInitializes:
		return uint64(r.readInitializes())
	}
	return uint64(r.readType())
}

func (r *Reader) readAllocKind() (bits uint64) {
	pos := r.pos()
	for word := range strings.SplitSeq(r.string(), ",") {
		i := slices.IndexFunc(allocKindNames, func(entry spelled[uint64]) bool { return entry.text == word })
		if i < 0 {
			failAt(pos, "unknown allockind %q", word)
		}
		bits |= allocKindNames[i].value
	}
	return bits
}

func (r *Reader) readCaptures() uint64 {
	var parts [2]uint64 // by other ways, by the result
	side := 0
	for more := true; more; more = r.accept(',') {
		if r.tok == tokLabel && r.text() == "ret" && side == 0 {
			side = 1
			r.next()
		}
		part, ok := acceptSpelled(&r.lexer, captureNames)
		if !ok && (parts[side] != 0 || !r.acceptWord("none")) {
			r.expected("'none', 'address', 'address_is_null', 'provenance' or 'read_provenance'")
		}
		parts[side] |= part
	}
	return parts[0] | parts[side]<<4
}

func (r *Reader) readMemoryEffects() (effects ir.MemoryEffects) {
	access := func() ir.Access {
		return ir.Access(r.oneOf(ir.AccessNames[:], "'none', 'read', 'write' or 'readwrite'"))
	}
	for first := true; first || r.accept(','); first = false {
		if r.tok != tokLabel && first {
			effects = ir.Everywhere(access())
			continue
		}
		place := slices.Index(ir.MemoryPlaceNames[:], r.text())
		if place < 0 || r.tok != tokLabel {
			r.expected("a memory location such as 'argmem:'")
		}
		r.next()
		effects = effects.With(ir.MemoryPlace(place), access())
	}
	return effects
}

func (r *Reader) readFloatClasses() (bits uint64) {
	if r.tok == tokInt && r.number != 0 {
		return r.unsigned(floatClassNames[0].value)
	}
	for bits == 0 || r.tok != ')' {
		class, ok := acceptSpelled(&r.lexer, floatClassNames)
		if !ok {
			r.expected("a class of floats such as 'nan'")
		}
		bits |= class
	}
	return bits
}

func (r *Reader) readRange() uint64 {
	pos, t := r.pos(), r.readType()
	if r.Module.Kind(t) != ir.KindInt {
		failAt(pos, "a range must have an integer type")
	}
	low := r.readInt(t)
	r.expect(',')
	high := r.readInt(t)
	if low == high && !r.Module.IsZero(low) {
		failAt(pos, "the range is empty, but its limits are not 0")
	}
	return ir.Pair(low, high)
}

func (r *Reader) readInitializes() ir.List {
	var words []uint32
	var previous int64
	for words == nil || r.accept(',') {
		pos := r.pos()
		r.expect('(')
		low := r.signed()
		r.expect(',')
		high := r.signed()
		r.expect(')')
		if low >= high || words != nil && low <= previous {
			failAt(pos, "the ranges of 'initializes' must be in order, apart and not empty")
		}
		words, previous = append(words, uint32(low), uint32(low>>32), uint32(high), uint32(high>>32)), high
	}
	return r.Module.NewList(words)
}

// readCallConv reads a calling convention if one stands here.
func (r *Reader) readCallConv() ir.CallConv {
	const largest = 1023
	if r.tok != tokWord || r.word != 0 {
		return ir.CallC
	}
	name := r.text()
	switch {
	case r.acceptWord("cc"):
		return ir.CallConv(r.unsigned(largest))
	case strings.HasPrefix(name, "cc") && r.scanDigits(r.from+2) == r.to:
		r.seek(r.from + 2)
		return ir.CallConv(r.unsigned(largest))
	case name == "riscv_vls_cc" && r.byteAt(r.end) == '(':
		r.end = min(r.scanDigits(r.end+1)+1, len(r.src))
		name = r.src[r.start:r.end]
	case name == "riscv_vls_cc":
		name += "(128)"
	}
	number, ok := callConvs.value(name)
	if ok {
		r.next()
	}
	return ir.CallConv(number)
}
