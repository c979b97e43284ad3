package sroa

import (
	"strconv"

	"splinter/core/debuginfo"
	"splinter/core/facts"
	"splinter/core/ir"
)

// shortcut serves the common alloca: a scalar that is only loaded and stored as itself. Rewriting would
// replace each access by a copy that promotion then erases. The shortcut leaves the accesses, and makes
// only the changes that could show in the output: to metadata, the order of uses, and the numbers that
// clashing names get. A load takes its copy's name only when another name is made from it.
type shortcut struct {
	users []ir.Value
	debts []debt
	// debtOf finds, in debts, the name that a load is still owed.
	debtOf ir.Table[ir.Value, uint32]
	// unnamedSlots caches the first names of loads of unnamed allocas: for other types, and for integers.
	unnamedSlots [2]ir.NameSlot
}

// debt is the name of a load's copy. Its suffix is zero if it has none.
type debt struct {
	load       ir.Value
	allocaName string
	suffix     uint64
}

// payDebts names the loads that promotion has left, which are in unreachable code.
func (s *splitter) payDebts() {
	for _, d := range s.debts {
		if s.f.Op(d.load) == ir.OpLoad {
			s.name(d.load)
		}
	}
	s.resetShortcut()
}

func (s *splitter) resetShortcut() {
	s.debts, s.unnamedSlots = s.debts[:0], [2]ir.NameSlot{}
	s.debtOf.Clear()
}

// takeShortcut reports whether the alloca is such a one, and if so queues it for promotion.
func (s *splitter) takeShortcut(alloca ir.Value) bool {
	f, m := s.f, s.m
	t := f.Instr(alloca).ElemType
	if kind := m.Kind(t); kind < ir.KindFloat || kind > ir.KindPointer || t != ir.I1 && m.BitSize(t) != 8*m.AllocSize(t) ||
		debuginfo.AssignID(f, alloca) != 0 || s.promotable.has(alloca) || !s.listPlainUsers(alloca, t) {
		return false
	}
	widened, first := m.Kind(t) == ir.KindInt && t != ir.I1, true
	for i := len(s.users) - 1; i >= 0; i-- {
		user := s.users[i]
		if f.Op(user) == ir.OpStore {
			s.retryIfStored(f.Operand(user, 0))
			continue
		}
		f.ReverseUses(user)
		if widened {
			f.Instr(user).Attach = 0
		}
		first = s.nameLoad(user, alloca, widened, first)
	}
	s.promotable.add(alloca)
	return true
}

// listPlainUsers lists the loads and stores of an alloca. It fails if there are none, or if any
// user other than a lifetime marker is not a simple access of type t.
func (s *splitter) listPlainUsers(alloca ir.Value, t ir.Type) bool {
	f := s.f
	s.users = s.users[:0]
	for u := f.FirstUse(alloca); u != ir.NoUse; u = f.NextUse(u) {
		user := f.User(u)
		switch in := f.Instr(user); {
		case in.Op == ir.OpLoad && in.Type == t && in.IsSimple(),
			in.Op == ir.OpStore && in.IsSimple() && f.Operand(user, 0) != alloca && f.TypeOf(f.Operand(user, 0)) == t &&
				debuginfo.AssignID(f, user) == 0:
			s.users = append(s.users, user)
		case in.Op != ir.OpCall || !f.IntrinsicOf(user).IsLifetime():
			return false
		}
	}
	return len(s.users) > 0
}

// retryIfStored notes that promotion may free the alloca, if any, whose address a store writes.
func (s *splitter) retryIfStored(v ir.Value) {
	if op := s.f.Op(v); op != ir.OpArgument && op != ir.OpLoad && s.m.Kind(s.f.TypeOf(v)) == ir.KindPointer {
		s.retry.add(facts.InBoundsAlloca(s.f, v))
	}
}

// nameLoad accounts for the name of a load's copy: the alloca's name, ".0.", and "load" for an integer or
// else the load's own name. First says whether that name is still free for loads that add none of their own.
func (s *splitter) nameLoad(load, alloca ir.Value, widened, first bool) (stillFirst bool) {
	f := s.f
	if own := f.Name(load); own != "" {
		if !widened {
			f.SetName(load, f.Name(alloca), ".0.", own)
			return first
		}
		f.Claim(0, load)
	}
	if f.Name(alloca) == "" {
		slot := &s.unnamedSlots[0]
		if widened {
			slot = &s.unnamedSlots[1]
		}
		if *slot == 0 {
			*slot = f.Slot(loadStem(widened))
		}
		if first = f.Owner(*slot) == ir.NoValue; first {
			f.Claim(*slot, load)
			return false
		}
	}
	d := debt{load: load, allocaName: f.Name(alloca)}
	if !first {
		d.suffix = f.TakeSuffix()
	}
	s.debtOf.Set(load, uint32(len(s.debts)))
	s.debts = append(s.debts, d)
	return false
}

func loadStem(widened bool) string {
	if widened {
		return ".0.load"
	}
	return ".0."
}

// name returns the name of a value, for making other names from.
func (s *splitter) name(v ir.Value) string {
	f := s.f
	if s.debtOf.Has(v) {
		d, suffix, t := s.debts[s.debtOf.Get(v)], "", f.TypeOf(v)
		if d.suffix != 0 {
			suffix = strconv.FormatUint(d.suffix, 10)
		}
		s.debtOf.Delete(v)
		f.SetName(v, d.allocaName, loadStem(s.m.Kind(t) == ir.KindInt && t != ir.I1), suffix)
	}
	return f.Name(v)
}
