package promote

import (
	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/irbuild"
)

// The reasons why the loads of a phi cannot move into its predecessors.
const (
	followsPhi       = "its address goes through a phi, and this is not a plain load in the phi's block"
	writesBeforeLoad = "its address goes through a phi, and this may write memory before the load"
	mayTrap          = "its address goes through this phi, and the load cannot safely be moved into every predecessor"
)

// Speculator turns a load through a choice of pointers into a choice between loads, which frees
// the allocas behind it for promotion. A tag goes into the names of new values.
type Speculator struct{ fromEdge ir.Table[ir.Block, ir.Value] }

// PhiObstacle returns what keeps LoadOnEdges from a phi, or NoValue. All users must be loads of one
// type at the top of its block.
func PhiObstacle(f *ir.Function, phi ir.Value) (culprit ir.Value, why string) {
	t, align, loads := ir.NoType, ir.NoAlign, 0
	for u := range f.Uses(phi) {
		in := f.Instr(f.User(u))
		if in.Op != ir.OpLoad || !in.IsSimple() || f.BlockOf(f.User(u)) != f.BlockOf(phi) || t != ir.NoType && t != in.Type {
			return f.User(u), followsPhi
		}
		t, align, loads = in.Type, max(align, in.Align), loads+1
	}
	if loads == 0 {
		return phi, followsPhi
	}
	for v := phi; loads > 0; v = f.Next(v) {
		if facts.MayWrite(f, v) {
			return v, writesBeforeLoad
		}
		if f.Op(v) == ir.OpLoad && f.Operand(v, 0) == phi {
			loads--
		}
	}
	for entries := f.Operands(phi); len(entries) > 0; entries = entries[2:] {
		exit := f.Last(entries[1].Block())
		if exit == entries[0] || facts.HasSideEffects(f, exit) || !hasOneSuccessor(f, exit) && !facts.CanLoadBefore(f, exit, entries[0], t, align) {
			return phi, mayTrap
		}
	}
	return ir.NoValue, ""
}

func hasOneSuccessor(f *ir.Function, exit ir.Value) bool {
	count := 0
	for range f.Successors(f.BlockOf(exit)) {
		if count++; count > 1 {
			return false
		}
	}
	return true
}

// FillPhi gives a phi an entry for each of another's. Repeated edges from one block share a value.
func (s *Speculator) FillPhi(f *ir.Function, phi, like ir.Value, valueFor func(old ir.Value, from ir.Block) ir.Value) {
	s.fromEdge.Clear()
	for i := 0; i < len(f.Operands(like)); i += 2 {
		from := f.Operand(like, i+1).Block()
		if !s.fromEdge.Has(from) {
			s.fromEdge.Set(from, valueFor(f.Operand(like, i), from))
		}
		f.AddIncoming(phi, s.fromEdge.Get(from), from)
	}
}

// LoadOnEdges replaces a phi of pointers, and its loads, by the phi of loads that it returns.
func (s *Speculator) LoadOnEdges(f *ir.Function, phi ir.Value, tag string) ir.Value {
	b, model := irbuild.At(f, phi), *f.Instr(f.User(f.FirstUse(phi)))
	merged := b.Phi(model.Type, f.Name(phi), tag, ".speculated")
	for f.HasUses(phi) {
		load := f.User(f.FirstUse(phi))
		f.ReplaceAllUses(load, merged)
		f.Erase(load)
	}
	s.FillPhi(f, merged, phi, func(pointer ir.Value, from ir.Block) ir.Value {
		b.MoveTo(f.Last(from))
		return loadLike(&b, &model, pointer, f.Name(phi), tag, ".speculate.load.", f.Name(from.Value()))
	})
	f.Erase(phi)
	return merged
}

// LoadBothArms gives the users of a load through a select the select of two loads that it returns.
func LoadBothArms(f *ir.Function, choice, load ir.Value, tag string) ir.Value {
	b, model, name := irbuild.At(f, load), *f.Instr(load), f.Name(load)
	onTrue := loadLike(&b, &model, f.Operand(choice, 1), name, tag, ".speculate.load.true")
	onFalse := loadLike(&b, &model, f.Operand(choice, 2), name, tag, ".speculate.load.false")
	v := b.Select(f.Operand(choice, 0), onTrue, onFalse, name, tag, ".speculated")
	irbuild.KeepMetadata(f, v, f.Instr(choice).Attach, ir.MDProf, ir.MDUnpredictable)
	f.ReplaceAllUses(load, v)
	return v
}

func loadLike(b *irbuild.Builder, model *ir.Instr, pointer ir.Value, name ...string) ir.Value {
	load := b.Load(model.Type, pointer, model.Align, name...)
	irbuild.KeepAliasMetadata(b.F, load, model.Attach, 0, 0)
	return load
}
