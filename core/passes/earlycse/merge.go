package earlycse

import (
	"slices"

	"splinter/core/facts"
	"splinter/core/ir"
)

// merge makes an earlier instruction promise no more than a later one that it is to replace. It
// reports false, and changes nothing, for calls whose attributes differ in what they mean.
func (p *Pass) merge(earlier, later ir.Value) bool {
	f := p.f
	kept, gone := f.Instr(earlier), f.Instr(later)
	if kept.Attrs != gone.Attrs {
		attrs, ok := commonAttrs(f.Module, kept.Attrs, gone.Attrs)
		if !ok {
			return false
		}
		kept.Attrs = attrs
	}
	// An integer or address that would have trapped by now if it were poison is not poison.
	if lost := kept.Flags &^ gone.Flags; lost&ir.FlagsFast != 0 || lost != 0 && kept.Op != ir.OpCall && !facts.PoisonWouldTrap(f, earlier) {
		kept.Flags &^= lost &^ (ir.FlagTail | ir.FlagNoTail)
	}
	mergeMetadata(f.Module, kept, gone)
	return true
}

// mergeMetadata keeps what describes the earlier instruction's own access, which still happens.
func mergeMetadata(m *ir.Module, kept, gone *ir.Instr) {
	attached := kept.Attach
	for i := 0; attached != gone.Attach && i < m.NumAttached(attached); i++ {
		kind, node := m.AttachedAt(attached, i)
		switch kind {
		case ir.MDRange, ir.MDNonNull, ir.MDAlign:
			if m.Attached(attached, ir.MDNoUndef) != 0 {
				continue // a broken promise would have been undefined, not poison
			}
		case ir.MDTBAA, ir.MDAliasScope, ir.MDNoAlias, ir.MDParallelLoopAccess, ir.MDAccessGroup, ir.MDInvariantLoad, ir.MDInvariantGroup,
			ir.MDDereferenceable, ir.MDDereferenceableOrNull, ir.MDPreserveAccessIndex, ir.MDNoUndef, ir.MDProf, ir.MDNoAliasAddrSpace:
			continue
		}
		if node != m.Attached(gone.Attach, kind) {
			kept.Attach = m.WithAttached(kept.Attach, kind, 0)
		}
	}
}

// promises are the attributes that only tell more about a call, and so can be dropped.
var promises = []ir.AttrKind{
	ir.AttrNoUndef, ir.AttrNonNull, ir.AttrNoAlias, ir.AttrAlign, ir.AttrDereferenceable, ir.AttrDereferenceableOrNull,
	ir.AttrRange, ir.AttrNoFPClass, ir.AttrReadNone, ir.AttrReadOnly, ir.AttrWriteOnly, ir.AttrCaptures, ir.AttrMemory,
	ir.AttrReturned, ir.AttrWritable, ir.AttrNoFree, ir.AttrNoSync, ir.AttrNoUnwind, ir.AttrWillReturn, ir.AttrMustProgress,
	ir.AttrCold, ir.AttrHot, ir.AttrNoReturn, ir.AttrNoRecurse, ir.AttrNoCallback,
}

func commonAttrs(m *ir.Module, a, b ir.AttrList) (common ir.AttrList, ok bool) {
	for slot := range max(len(m.AttrSlots(a)), len(m.AttrSlots(b))) {
		var buffer [16]ir.Attr
		x, y, shared := m.AttrsAt(a, slot), m.AttrsAt(b, slot), buffer[:0]
		if x != y && m.HasAttr(a, slot, ir.AttrByVal) {
			return 0, false // its alignment is part of how it is passed
		}
		for range 2 {
			for _, attr := range m.Attrs(x) {
				switch other, inBoth := m.FindAttr(y, attr.Kind); {
				case slices.Contains(m.Attrs(y), attr):
					shared = append(shared, attr)
				case !slices.Contains(promises, attr.Kind):
					return 0, false
				case !inBoth || attr.Kind == ir.AttrRange || attr.Kind == ir.AttrNoFPClass:
				case attr.Kind == ir.AttrMemory || attr.Kind == ir.AttrCaptures:
					shared = append(shared, ir.Attr{Kind: attr.Kind, Value: attr.Value | other})
				default:
					shared = append(shared, ir.Attr{Kind: attr.Kind, Value: min(attr.Value, other)})
				}
			}
			x, y = y, x
		}
		common = m.WithAttrsAt(common, slot, m.NewAttrSet(shared))
	}
	return common, true
}
