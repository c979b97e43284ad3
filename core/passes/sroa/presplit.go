package sroa

import (
	"slices"

	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/irbuild"
)

// presplitting cuts up integer loads that only feed stores, where they cross partitions. Front ends
// copy small structs that way. As separate copies, the parts need no shifts and masks.
type presplitting struct {
	copies []wideAccess
	// copyOf numbers, from 1, the entry of a load or store in copies.
	copyOf ir.Table[ir.Value, int]
	// whole are the loads that must not be cut.
	whole ir.Set[ir.Value]
}

// wideAccess is a load or store that crosses partitions.
type wideAccess struct {
	access ir.Value
	slice  int
	// cuts are offsets from the start of the access: zero, the bounds of partitions, and its size.
	cuts []uint64
	// parts are the loads that a load was cut into.
	parts []ir.Value
}

func (s *splitter) wideAccessOf(v ir.Value) *wideAccess {
	if !s.copyOf.Has(v) {
		return nil
	}
	return &s.copies[s.copyOf.Get(v)-1]
}

// loadOf returns a load itself, the load whose value a store writes, or NoValue.
func (s *splitter) loadOf(v ir.Value) ir.Value {
	if s.f.Op(v) == ir.OpStore {
		v = s.f.Operand(v, 0)
	}
	if s.f.Op(v) != ir.OpLoad {
		return ir.NoValue
	}
	return v
}

func (s *splitter) presplit() {
	if !slices.ContainsFunc(s.slices, func(each slice) bool { return each.splittable && s.loadOf(s.f.User(each.use)) != ir.NoValue }) {
		return
	}
	s.findWideAccesses()
	for i := range s.copies {
		store := &s.copies[i]
		if load := s.wideAccessOf(s.loadOf(store.access)); load != nil && !slices.Equal(load.cuts, store.cuts) {
			s.whole.Add(load.access)
		}
	}
	s.b.Prefix = ""
	cut := false
	for _, op := range [...]ir.Op{ir.OpLoad, ir.OpStore} {
		for i := range s.copies {
			if w := &s.copies[i]; s.f.Op(w.access) == op && !s.whole.Has(s.loadOf(w.access)) {
				if cut = true; op == ir.OpLoad {
					s.cutLoad(w)
				} else {
					s.cutStore(w)
				}
				s.dead = append(s.dead, w.access)
				s.slices[w.slice].use = ir.NoUse
			}
		}
	}
	if cut {
		s.sortSlices()
	}
}

func (s *splitter) findWideAccesses() {
	f := s.f
	s.copies = s.copies[:0]
	s.copyOf.Clear()
	s.whole.Clear()
	for more := s.firstPartition(); more; more = s.nextPartition() {
		p := &s.part
		for _, tail := range p.tails {
			if w := s.wideAccessOf(f.User(tail.use)); w != nil {
				w.cuts = append(w.cuts, min(p.end, tail.end)-tail.begin)
			}
		}
		for i, each := range p.own {
			user := f.User(each.use)
			switch load := s.loadOf(user); {
			case load == ir.NoValue:
			case !each.splittable || each.end <= p.end || load == user && !s.isOnlyStored(load):
				s.whole.Add(load)
			case f.Instr(load).IsSimple():
				s.copies = append(s.copies, wideAccess{access: user, slice: p.number + i, cuts: []uint64{0, p.end - each.begin}})
				s.copyOf.Set(user, len(s.copies))
			}
		}
	}
}

func (s *splitter) isOnlyStored(load ir.Value) bool {
	for u := range s.f.Uses(load) {
		if in := s.f.Instr(s.f.User(u)); in.Op != ir.OpStore || !in.IsSimple() {
			return false
		}
	}
	return true
}

// cutPart makes, before a load or store, one of the bytes between two cuts. A store writes v.
func (s *splitter) cutPart(access ir.Value, cuts []uint64, v ir.Value) (part ir.Value) {
	f, old := s.f, *s.f.Instr(access)
	base, _ := facts.Access(f, access)
	s.b.MoveTo(access)
	pointer := s.b.ByteOffset(ir.FlagsInBounds, base, int64(cuts[0]), s.name(base), ".sroa_idx")
	if align := old.Align.AtOffset(cuts[0]); old.Op == ir.OpLoad {
		part = s.b.Load(s.m.IntType(uint32(8*(cuts[1]-cuts[0]))), pointer, align, s.name(access))
	} else {
		part = s.b.Store(v, pointer, align)
	}
	irbuild.KeepLoopMetadata(f, part, old.Attach)
	return part
}

// slicePart adds the slice of the new load or store for part i of an access to the alloca at hand.
func (s *splitter) slicePart(w *wideAccess, i int, part ir.Value) {
	begin := s.slices[w.slice].begin
	s.slices = append(s.slices, slice{begin + w.cuts[i], begin + w.cuts[i+1], s.f.OperandUse(part, len(s.f.Operands(part))-1), false})
}

// cutLoad cuts a load of the alloca, and the stores of its value to other places.
func (s *splitter) cutLoad(w *wideAccess) {
	f := s.f
	for i := range len(w.cuts) - 1 {
		w.parts = append(w.parts, s.cutPart(w.access, w.cuts[i:], ir.NoValue))
		s.slicePart(w, i, w.parts[i])
	}
	for u := range f.Uses(w.access) {
		store := f.User(u)
		if s.copyOf.Has(store) {
			continue
		}
		attached := f.Instr(store).Attach
		for i, v := range w.parts {
			part := s.cutPart(store, w.cuts[i:], v)
			irbuild.KeepMetadata(f, part, attached, ir.MDAssignID)
			irbuild.KeepAliasMetadata(f, part, attached, w.cuts[i], w.cuts[i+1]-w.cuts[i])
		}
		s.revisitOtherEnd(f.Operand(store, 1))
		s.dead = append(s.dead, store)
	}
}

// cutStore cuts a store to the alloca, and the load of its value if that is from another place.
func (s *splitter) cutStore(w *wideAccess) {
	f := s.f
	load := f.Operand(w.access, 0)
	source := s.wideAccessOf(load)
	for i := range len(w.cuts) - 1 {
		var v ir.Value
		if source != nil {
			v = source.parts[i]
		} else {
			v = s.cutPart(load, w.cuts[i:], ir.NoValue)
		}
		s.slicePart(w, i, s.cutPart(w.access, w.cuts[i:], v))
	}
	if source == nil {
		s.revisitOtherEnd(f.Operand(load, 0))
	}
	if f.HasOneUse(load) {
		s.dead = append(s.dead, load)
	}
}

// revisitOtherEnd queues the alloca, if any, that now has narrower accesses than it had.
func (s *splitter) revisitOtherEnd(pointer ir.Value) {
	s.promotable.remove(pointer)
	s.pending.add(facts.InBoundsAlloca(s.f, pointer))
}
