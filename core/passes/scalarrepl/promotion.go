package scalarrepl

import (
	"slices"

	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/passes/promote"
)

// maxTwins bounds the search for a phi to reuse: the phis tried in a block, their entries, and the phis that must match along.
const maxTwins = 32

type promotion struct {
	speculator promote.Speculator
	promotable []ir.Value
	lastPhi    ir.Table[ir.Block, ir.Value]
	twins      []twin
}

// twin pairs a phi that promotion made with an older one that is taken to equal it.
type twin struct{ made, old ir.Value }

// promoteAmong promotes what it can of some allocas, and returns the rest.
func (r *replacer) promoteAmong(allocas []ir.Value) []ir.Value {
	f, rest := r.f, allocas[:0]
	r.promotable = r.promotable[:0]
	for _, alloca := range allocas {
		switch {
		case f.Op(alloca) != ir.OpAlloca:
		case promote.Obstacle(f, alloca) == ir.NoValue, r.speculate(alloca) && promote.Obstacle(f, alloca) == ir.NoValue:
			r.promotable = append(r.promotable, alloca)
		default:
			rest = append(rest, alloca)
		}
	}
	if len(r.promotable) > 0 {
		first := ir.Value(f.NumValues())
		r.promoter.Promote(r.c, r.promotable)
		r.pending, r.changed = r.promoter.AppendReleased(r.pending), true
		if r.ReusePhis {
			r.reusePhis(first)
		}
	}
	// An alloca that is queued again may be promoted as it is by then.
	r.seen.Clear()
	for _, alloca := range r.pending {
		r.seen.Add(alloca)
	}
	return slices.DeleteFunc(rest, r.seen.Has)
}

// speculate removes the phis and selects of an alloca's address, if only they keep it from promotion.
func (r *replacer) speculate(alloca ir.Value) bool {
	f := r.f
	r.choices = r.choices[:0]
	r.seen.Clear()
	for u := f.FirstUse(alloca); u != ir.NoUse; u = f.NextUse(u) {
		switch user := f.User(u); {
		case r.plainAccess(u) != ir.NoType || f.IntrinsicOf(user).IsLifetime() || !r.seen.Add(user):
		case f.Op(user) != ir.OpPhi && f.Op(user) != ir.OpSelect:
			return false
		default:
			if culprit, _ := r.choiceObstacle(user); culprit != ir.NoValue {
				return false
			}
			r.choices = append(r.choices, user)
		}
	}
	for _, choice := range r.choices {
		r.removeChoice(choice)
	}
	return len(r.choices) > 0
}

// knownArm returns the pointer that a select is sure to give, or NoValue.
func (r *replacer) knownArm(choice ir.Value) ir.Value {
	if condition, known := r.m.UintOf(r.f.Operand(choice, 0)); known && r.f.Operand(choice, 2-int(condition)) != choice {
		return r.f.Operand(choice, 2-int(condition))
	}
	return ir.NoValue
}

func (r *replacer) choiceObstacle(choice ir.Value) (culprit ir.Value, why string) {
	f := r.f
	if f.Op(choice) == ir.OpPhi && f.HasUses(choice) {
		return promote.PhiObstacle(f, choice)
	}
	for u := f.FirstUse(choice); u != ir.NoUse && r.knownArm(choice) == ir.NoValue; u = f.NextUse(u) {
		load := f.User(u)
		in := f.Instr(load)
		if in.Op != ir.OpLoad || !in.IsSimple() {
			return load, "its address goes through a select, and this is not a plain load"
		}
		for _, arm := range f.Operands(choice)[1:] {
			if !facts.CanLoadBefore(f, load, arm, in.Type, in.Align) {
				return load, "its address goes through a select, and this load may trap on the pointer that is not chosen"
			}
		}
	}
	return ir.NoValue, ""
}

func (r *replacer) blameChoice(choice ir.Value) {
	if culprit, why := r.choiceObstacle(choice); culprit != ir.NoValue {
		r.decline(culprit, why)
	} else {
		r.decline(choice, "")
	}
}

func (r *replacer) removeChoice(choice ir.Value) {
	f, name := r.f, r.f.Name(choice)
	switch r.changed = true; {
	case !f.HasUses(choice):
	case f.Op(choice) == ir.OpPhi:
		f.SetName(r.speculator.LoadOnEdges(f, choice, ""), name, ".ld")
	case r.knownArm(choice) != ir.NoValue:
		f.ReplaceAllUses(choice, r.knownArm(choice))
	default:
		for u := range f.Uses(choice) {
			load := f.User(u)
			f.TakeName(promote.LoadBothArms(f, choice, load, ""), load)
			f.Erase(load)
		}
	}
	f.Erase(choice)
}

// reusePhis replaces the phis from id first on by older ones that are equal to them.
func (r *replacer) reusePhis(first ir.Value) {
	f := r.f
	r.lastPhi.Clear()
	for phi := first; int(phi) < f.NumValues(); phi++ {
		if f.Op(phi) != ir.OpPhi || len(f.Operands(phi)) > 2*maxTwins {
			continue
		}
		// New phis stand before the old ones.
		block := f.BlockOf(phi)
		if !r.lastPhi.Has(block) {
			r.lastPhi.Set(block, f.Prev(f.FirstNonPhi(block)))
		}
		for old, tried := r.lastPhi.Get(block), 0; old != ir.NoValue && old < first && tried < maxTwins; old, tried = f.Prev(old), tried+1 {
			if r.findTwins(twin{phi, old}, first) {
				for _, t := range r.twins {
					f.ReplaceAllUses(t.made, t.old)
					f.Erase(t.made)
				}
				break
			}
		}
	}
}

// findTwins assumes that two phis are equal, and reports whether their entries bear that out.
func (r *replacer) findTwins(start twin, first ir.Value) bool {
	f := r.f
	r.twins = append(r.twins[:0], start)
	for i := 0; i < len(r.twins); i++ {
		made, old := r.twins[i].made, r.twins[i].old
		if i == maxTwins || f.Op(made) != ir.OpPhi || f.Op(old) != ir.OpPhi || made < first || old >= first || len(f.Operands(old)) > 2*maxTwins ||
			f.BlockOf(made) != f.BlockOf(old) || f.TypeOf(made) != f.TypeOf(old) || f.Instr(old).Flags != 0 {
			return false
		}
		for entries := f.Operands(made); len(entries) > 0; entries = entries[2:] {
			next := twin{entries[0], f.Operand(old, slices.Index(f.Operands(old), entries[1])-1)}
			switch at := slices.IndexFunc(r.twins, func(t twin) bool { return t.made == next.made }); {
			case next.made == next.old:
			case at < 0:
				r.twins = append(r.twins, next)
			case r.twins[at] != next:
				return false
			}
		}
	}
	return true
}
