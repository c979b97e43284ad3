// Package cfg edits the control-flow graph of a function and keeps its phis in step. Entries and
// edges end up in the order that LLVM would give them.
package cfg

import (
	"slices"

	"splinter/core/ir"
	"splinter/core/passes/dce"
)

// widePhi is the number of operands from which a phi is searched through an index.
const widePhi = 64

// Editor changes the edges of one function. Between calls of Reset, the blocks that existing phis
// name must change only through it.
type Editor struct {
	F    *ir.Function
	Dead dce.Eraser

	pinned  ir.Set[ir.Block]
	indexed ir.Set[ir.Value]
	entries map[entryKey]entryPlace
	// dissent remembers where a long search found a value unlike the others in a phi.
	dissent ir.Table[ir.Value, int]

	seen, open ir.Set[ir.Block]
	blocks     []ir.Block
	frames     []frame
}

type entryKey struct{ phi, from ir.Value }

// entryPlace counts a wide phi's entries for one block. The operand index of one of them is only a hint.
type entryPlace struct{ count, hint int32 }

// Reset turns to a function.
func (e *Editor) Reset(f *ir.Function) {
	e.F, e.entries = f, nil
	e.pinned.Clear()
	e.indexed.Clear()
	e.dissent.Clear()
	for _, ref := range f.Module.BlockRefs {
		if ref.Function == f.Global {
			e.pinned.Add(ref.Block)
		}
	}
}

// Pinned reports whether a blockaddress names b, so that it must stay.
func (e *Editor) Pinned(b ir.Block) bool { return e.pinned.Has(b) }

// find returns the index of an operand of phi that names from, or -1.
func (e *Editor) find(phi ir.Value, from ir.Block) int {
	operands, label := e.F.Operands(phi), from.Value()
	if len(operands) < widePhi {
		return slices.Index(operands, label)
	}
	if e.indexed.Add(phi) {
		if e.entries == nil {
			e.entries = map[entryKey]entryPlace{}
		}
		for i := len(operands) - 1; i > 0; i -= 2 {
			e.note(phi, operands[i], 1, i)
		}
	}
	place := e.entries[entryKey{phi, label}]
	if place.count == 0 {
		return -1
	}
	// Further entries for a block tend to lie beside the last one found, or at the end.
	for near, last := int(place.hint), len(operands)-1; ; near, last = near+2, last-2 {
		if near < len(operands) && operands[near] == label {
			return near
		}
		if operands[last] == label {
			return last
		}
	}
}

func (e *Editor) note(phi, label ir.Value, change int32, at int) {
	if e.indexed.Has(phi) {
		key := entryKey{phi, label}
		e.entries[key] = entryPlace{e.entries[key].count + change, int32(at)}
	}
}

// Incoming returns the value that a phi takes from a block, or NoValue if no edge comes from there.
func (e *Editor) Incoming(phi ir.Value, from ir.Block) ir.Value {
	if i := e.find(phi, from); i >= 0 {
		return e.F.Operand(phi, i-1)
	}
	return ir.NoValue
}

// SetIncoming changes the value that a phi takes over each edge from a block.
func (e *Editor) SetIncoming(phi ir.Value, from ir.Block, v ir.Value) {
	if i := e.find(phi, from); e.indexed.Has(phi) && e.entries[entryKey{phi, from.Value()}].count == 1 {
		e.F.SetOperand(phi, i-1, v)
		return
	}
	for i, operand := range e.F.Operands(phi) {
		if operand == from.Value() {
			e.F.SetOperand(phi, i-1, v)
		}
	}
}

// AddIncoming gives a phi one more entry.
func (e *Editor) AddIncoming(phi, v ir.Value, from ir.Block) {
	e.F.AddIncoming(phi, v, from)
	e.note(phi, from.Value(), 1, len(e.F.Operands(phi))-1)
}

// RemoveIncoming takes one entry for a block out of a phi, and returns its value.
func (e *Editor) RemoveIncoming(phi ir.Value, from ir.Block) ir.Value {
	return e.RemoveEntry(phi, e.find(phi, from)/2)
}

// RemoveEntry puts a phi's last entry in the place of entry n, whose value it returns.
func (e *Editor) RemoveEntry(phi ir.Value, n int) ir.Value {
	f := e.F
	operands := f.Operands(phi)
	v, last := operands[2*n], len(operands)-2
	e.note(phi, operands[2*n+1], -1, 2*n+1)
	if 2*n != last {
		e.note(phi, operands[last+1], 0, 2*n+1)
		f.SetOperand(phi, 2*n, operands[last])
		f.SetOperand(phi, 2*n+1, operands[last+1])
	}
	f.TruncateOperands(phi, last)
	return v
}

// CopyEdge gives the phis of to an entry for a new edge from a block, with the values that come from like.
func (e *Editor) CopyEdge(from, to, like ir.Block) {
	f := e.F
	for phi := f.First(to); f.Op(phi) == ir.OpPhi; phi = f.Next(phi) {
		e.AddIncoming(phi, e.Incoming(phi, like), from)
	}
}

// MoveEdge makes the phis of to name another source for one edge.
func (e *Editor) MoveEdge(from, to, source ir.Block) {
	f := e.F
	for phi := f.First(to); f.Op(phi) == ir.OpPhi; phi = f.Next(phi) {
		i := e.find(phi, from)
		f.SetOperand(phi, i, source.Value())
		e.note(phi, from.Value(), -1, i)
		e.note(phi, source.Value(), 1, i)
	}
}

// DropEdge takes one edge out of the phis of its destination, and replaces those left without a choice.
func (e *Editor) DropEdge(from, to ir.Block) {
	f := e.F
	for phi := f.First(to); f.Op(phi) == ir.OpPhi; {
		next := f.Next(phi)
		e.RemoveIncoming(phi, from)
		if v := e.onlyValue(phi); v != ir.NoValue {
			Replace(f, phi, v)
		}
		phi = next
	}
}

// FoldPhis replaces the phis of a block that has one predecessor.
func (e *Editor) FoldPhis(b ir.Block) {
	f := e.F
	for phi := f.First(b); f.Op(phi) == ir.OpPhi; phi = f.First(b) {
		Replace(f, phi, e.onlyValue(phi))
	}
}

// onlyValue returns the one value other than itself that a phi takes: poison if there is none, NoValue if there are more.
func (e *Editor) onlyValue(phi ir.Value) (only ir.Value) {
	f := e.F
	operands := f.Operands(phi)
	if i := e.dissent.Get(phi); i < len(operands) && operands[i] != phi {
		only = operands[i]
	}
	for i := len(operands) - 2; i >= 0; i -= 2 {
		if v := operands[i]; v != phi && v != only {
			if only != ir.NoValue {
				if i < len(operands)-widePhi {
					e.dissent.Set(phi, i)
				}
				return ir.NoValue
			}
			only = v
		}
	}
	if only == ir.NoValue {
		return f.Module.Poison(f.TypeOf(phi))
	}
	return only
}

// Replace erases an instruction and gives its users another value.
func Replace(f *ir.Function, old, v ir.Value) {
	f.ReplaceAllUses(old, v)
	f.Erase(old)
}

// Discard erases an instruction that never runs or never matters. Its users get poison.
func Discard(f *ir.Function, v ir.Value) {
	switch t := f.TypeOf(v); {
	case !f.HasUses(v):
		f.Erase(v)
	case t == ir.Token:
		Replace(f, v, f.Module.Zero(t))
	default:
		Replace(f, v, f.Module.Poison(t))
	}
}
