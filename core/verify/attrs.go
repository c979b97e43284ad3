package verify

import (
	"slices"

	"splinter/core/diag"
	"splinter/core/ir"
)

var pointerAttrs = []ir.AttrKind{
	ir.AttrNoAlias, ir.AttrNonNull, ir.AttrReadNone, ir.AttrReadOnly, ir.AttrDereferenceable, ir.AttrDereferenceableOrNull,
	ir.AttrWritable, ir.AttrDeadOnUnwind, ir.AttrDeadOnReturn, ir.AttrInitializes, ir.AttrCaptures, ir.AttrNest,
	ir.AttrSwiftError, ir.AttrPreallocated, ir.AttrInAlloca, ir.AttrByVal, ir.AttrSRet, ir.AttrByRef, ir.AttrElementType,
	ir.AttrAllocatedPointer,
}

// exclusiveAttrs are groups of which a set may hold at most one.
var exclusiveAttrs = [][]ir.AttrKind{
	{ir.AttrByVal, ir.AttrInAlloca, ir.AttrPreallocated, ir.AttrSRet, ir.AttrNest, ir.AttrByRef},
	{ir.AttrZeroExt, ir.AttrSignExt, ir.AttrNoExt},
	{ir.AttrReadNone, ir.AttrReadOnly, ir.AttrWriteOnly},
	{ir.AttrReadNone, ir.AttrReadOnly, ir.AttrWritable},
	{ir.AttrInAlloca, ir.AttrReadOnly},
	{ir.AttrSRet, ir.AttrReturned},
	{ir.AttrNoInline, ir.AttrAlwaysInline},
	{ir.AttrOptNone, ir.AttrOptSize},
	{ir.AttrOptNone, ir.AttrMinSize},
	{ir.AttrOptNone, ir.AttrOptimizeForDebugging},
	{ir.AttrSanitizeRealtime, ir.AttrSanitizeRealtimeBlocking},
}

// singleAttrs may be on at most one parameter.
var singleAttrs = []ir.AttrKind{ir.AttrNest, ir.AttrReturned, ir.AttrSRet, ir.AttrSwiftSelf, ir.AttrSwiftAsync, ir.AttrSwiftError}

// checkAttrs checks the attributes of a function or a call whose type is t.
func (v *Verifier) checkAttrs(list ir.AttrList, t ir.Type, pos diag.Pos) {
	if list == 0 || int(list) < len(v.goodAttrs) && v.goodAttrs[list] == t {
		return
	}
	m, before := v.m, v.diagnostics.Errors()
	info := m.Type(t)
	v.checkAttrSet(m.AttrsAt(list, ir.FnSlot), ir.NoType, pos)
	v.checkAttrSet(m.AttrsAt(list, ir.ResultSlot), info.Elem, pos)
	v.require(!m.HasAttr(list, ir.FnSlot, ir.AttrOptNone) || m.HasAttr(list, ir.FnSlot, ir.AttrNoInline), pos, "attribute 'optnone' requires 'noinline'")
	v.checkAllocSize(list, info.Members, pos)
	var seen [ir.AttrString + 1]bool
	for i, param := range info.Members {
		set := m.AttrsAt(list, ir.FirstParamSlot+i)
		v.checkAttrSet(set, param, pos)
		for _, a := range m.Attrs(set) {
			if seen[a.Kind] && slices.Contains(singleAttrs, a.Kind) {
				v.errorf(pos, "more than one parameter has attribute '%s'", a.Kind)
			}
			seen[a.Kind] = true
			v.require(a.Kind != ir.AttrSRet || i < 2, pos, "attribute 'sret' is not on first or second parameter")
			v.require(a.Kind != ir.AttrInAlloca || i == len(info.Members)-1, pos, "inalloca isn't on the last parameter")
			v.require(a.Kind != ir.AttrReturned || m.BitSize(param) == m.BitSize(info.Elem), pos, "incompatible argument and return types for 'returned' attribute")
		}
	}
	if v.diagnostics.Errors() == before {
		v.goodAttrs = ir.Extend(v.goodAttrs, int(list)+1)
		v.goodAttrs[list] = t
	}
}

// checkAttrSet checks the attributes of a value of type t, or with NoType those of a function.
func (v *Verifier) checkAttrSet(set ir.AttrSet, t ir.Type, pos diag.Pos) {
	if set == 0 || int(set) < len(v.goodSets) && v.goodSets[set] == t+1 {
		return
	}
	m, before := v.m, v.diagnostics.Errors()
	for _, a := range m.Attrs(set) {
		v.checkAttrValue(a, pos)
		if t != ir.NoType && !v.attrFits(a, t) {
			v.errorf(pos, "attribute '%s' applied to incompatible type '%s'", a.Kind, v.spell(t))
		}
		if a.Kind.TakesType() && a.Kind != ir.AttrElementType && a.Kind != ir.AttrSRet && !m.IsSized(ir.Type(a.Value)) {
			v.errorf(pos, "attribute '%s' does not support unsized types", a.Kind)
		}
	}
	for _, group := range exclusiveAttrs {
		first := ir.NoAttr
		for _, kind := range group {
			if _, has := m.FindAttr(set, kind); has && first != ir.NoAttr {
				v.errorf(pos, "attributes '%s' and '%s' are incompatible", first, kind)
			} else if has {
				first = kind
			}
		}
	}
	if v.diagnostics.Errors() == before {
		v.goodSets = ir.Extend(v.goodSets, int(set)+1)
		v.goodSets[set] = t + 1
	}
}

func (v *Verifier) attrFits(a ir.Attr, t ir.Type) bool {
	m := v.m
	switch a.Kind {
	case ir.AttrSignExt, ir.AttrZeroExt, ir.AttrAllocAlign:
		return m.Kind(t) == ir.KindInt
	case ir.AttrAlign:
		return m.ScalarKind(t) == ir.KindPointer
	case ir.AttrRange:
		low, _ := a.Halves()
		return m.Const(ir.Value(low)).Type == m.Scalar(t)
	case ir.AttrNoFPClass:
		return v.holdsFloats(t)
	case ir.AttrNoUndef:
		return t != ir.Void
	}
	return m.Kind(t) == ir.KindPointer || !slices.Contains(pointerAttrs, a.Kind)
}
