package reduce

import (
	"slices"

	"splinter/core/ir"
)

// narrowAllocas offers to give an alloca the type of its first member, and then a single byte.
func narrowAllocas(e *editor) {
	for f, v := range e.instrs() {
		if in := f.Instr(v); in.Op == ir.OpAlloca && e.m.IsAggregate(in.ElemType) && e.take() {
			if in.ElemType = e.m.ElementType(in.ElemType, 0); in.ElemType == ir.NoType {
				in.ElemType = ir.I8
			}
		}
	}
}

// dropMembers offers each member of a struct that no instruction selects, and renumbers the others.
func dropMembers(e *editor) {
	m := e.m
	selected, gone := make([][]bool, m.NumTypes()), make([][]bool, m.NumTypes())
	for t := range ir.Type(m.NumTypes()) {
		if m.Kind(t) == ir.KindStruct {
			selected[t], gone[t] = make([]bool, m.NumElements(t)), make([]bool, m.NumElements(t))
		}
	}
	e.mapMembers(func(t ir.Type, i uint32) uint32 {
		selected[t][i] = true
		return i
	})
	for t := range selected {
		for i, isSelected := range selected[t] {
			gone[t][i] = !isSelected && e.take()
		}
	}
	e.mapMembers(func(t ir.Type, i uint32) uint32 {
		return uint32(len(without(gone[t][:i], gone[t])))
	})
	// Changing a literal struct in place spoils the module's table of types, but it is only printed from here on.
	for t := range ir.Type(len(gone)) {
		if info := m.Type(t); slices.Contains(gone[t], true) {
			m.SetBody(t, without(info.Members, gone[t]), info.Packed)
		}
	}
}

// mapMembers replaces each index with which an instruction selects a member of a struct.
func (e *editor) mapMembers(renumber func(t ir.Type, i uint32) uint32) {
	m := e.m
	for f, v := range e.instrs() {
		switch in := f.Instr(v); in.Op {
		case ir.OpGEP:
			t := in.ElemType
			for at := 2; at < len(f.Operands(v)); at++ {
				i, isNumber := m.UintOf(f.Operand(v, at))
				if isNumber && m.Kind(t) == ir.KindStruct {
					f.SetOperand(v, at, m.Int(ir.I32, uint64(renumber(t, uint32(i)))))
				} else if m.Kind(t) == ir.KindStruct {
					break
				}
				t = m.ElementType(t, i)
			}
		case ir.OpExtractValue, ir.OpInsertValue:
			t, indices := f.TypeOf(f.Operand(v, 0)), slices.Clone(m.Items(in.List))
			for at, i := range indices {
				if m.Kind(t) == ir.KindStruct {
					indices[at] = renumber(t, i)
				}
				t = m.ElementType(t, uint64(i))
			}
			in.List = m.NewList(indices)
		}
	}
}
