package sroa

import (
	"cmp"
	"slices"

	"splinter/core/eval"
	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/irbuild"
)

// slice is a use of the bytes [begin, end) of an alloca.
type slice struct {
	begin, end uint64
	use        ir.Use // NoUse once the slice is dropped
	// splittable slices can be cut where a partition ends: copies, fills, markers and integer accesses.
	splittable bool
}

// compareSlices orders by start; then unsplittable first; then longer first.
func compareSlices(a, b slice) int {
	switch {
	case a.begin != b.begin:
		return cmp.Compare(a.begin, b.begin)
	case a.splittable == b.splittable:
		return cmp.Compare(b.end, a.end)
	case a.splittable:
		return 1
	}
	return -1
}

// verdict is what the uses of an alloca allow.
type verdict uint8

const (
	isContained     verdict = iota // all of them are slices
	isReadElsewhere                // all writes are
	escapes
)

// slicing holds the slices of the alloca at hand, and the uses that need none.
type slicing struct {
	alloca  ir.Value
	size    uint64
	slices  []slice
	verdict verdict

	// deadUsers touch no byte of the alloca, and deadOperands are choices that cannot be used.
	deadUsers    []ir.Value
	deadOperands []ir.Use
	// hints are uses by assumptions, which go if the alloca does.
	hints []ir.Use

	pointers []pointerUse
	followed ir.Set[ir.Value]
	isDead   ir.Set[ir.Value]
	// firstEnd holds the index of the slice of a copy that has been seen from one end.
	firstEnd ir.Table[ir.Value, int]
	choices  ir.Table[ir.Value, choice]
}

// pointerUse is a use of a pointer into the alloca. If its offset is not constant, variable is the getelementptr to blame.
type pointerUse struct {
	use      ir.Use
	variable ir.Value
	offset   uint64
}

// choice is what is known of a phi or select: the only value it can have, or else the most bytes accessed through it.
type choice struct {
	only ir.Value
	size uint64
}

// findSlices follows every pointer into an alloca.
func (s *splitter) findSlices(alloca ir.Value) verdict {
	s.alloca, s.size, s.verdict = alloca, s.m.AllocSize(s.f.Instr(alloca).ElemType), isContained
	s.slices, s.deadUsers, s.deadOperands, s.hints, s.pointers = s.slices[:0], s.deadUsers[:0], s.deadOperands[:0], s.hints[:0], s.pointers[:0]
	s.followed.Clear()
	s.isDead.Clear()
	s.firstEnd.Clear()
	s.choices.Clear()
	for s.follow(alloca, pointerUse{}); len(s.pointers) > 0 && s.verdict != escapes; {
		p := s.pointers[len(s.pointers)-1]
		s.pointers = s.pointers[:len(s.pointers)-1]
		s.sliceUse(p)
	}
	if s.verdict != escapes {
		s.sortSlices()
	}
	return s.verdict
}

func (s *splitter) sortSlices() {
	s.slices = slices.DeleteFunc(s.slices, func(each slice) bool { return each.use == ir.NoUse })
	slices.SortStableFunc(s.slices, compareSlices)
}

// follow queues the uses of a pointer that has the offset of p.
func (s *splitter) follow(pointer ir.Value, p pointerUse) {
	if s.followed.Add(pointer) {
		for p.use = s.f.FirstUse(pointer); p.use != ir.NoUse; p.use = s.f.NextUse(p.use) {
			s.pointers = append(s.pointers, p)
		}
	}
}

// settle records that a user rules out splitting.
func (s *splitter) settle(v verdict, user ir.Value, why reason) {
	if v > s.verdict {
		s.verdict = v
		s.blame(s.alloca, user, why)
	}
}

func (s *splitter) markDead(user ir.Value) {
	if s.isDead.Add(user) {
		s.deadUsers = append(s.deadUsers, user)
	}
}

// addSlice records a use of size bytes, less those past the end of the alloca.
func (s *splitter) addSlice(p pointerUse, size uint64, splittable bool) {
	if size == 0 || p.offset >= s.size {
		s.markDead(s.f.User(p.use))
		return
	}
	s.slices = append(s.slices, slice{p.offset, p.offset + min(size, s.size-p.offset), p.use, splittable})
}

func (s *splitter) sliceUse(p pointerUse) {
	f := s.f
	user := f.User(p.use)
	switch op := f.Op(user); op {
	case ir.OpLoad, ir.OpStore:
		s.sliceAccess(p, user)
	case ir.OpGEP, ir.OpBitCast, ir.OpAddrSpaceCast, ir.OpPhi, ir.OpSelect:
		switch {
		case !f.HasUses(user):
			s.markDead(user)
		case op == ir.OpGEP:
			s.follow(user, s.advance(p, user))
		case op.IsCast():
			s.follow(user, p)
		default:
			s.sliceChoice(p, user)
		}
	case ir.OpCall, ir.OpInvoke, ir.OpCallBr:
		s.sliceCall(p, user)
	default:
		s.settle(escapes, user, byUser)
	}
}

// advance adds the offset of a getelementptr, in the width of its pointer's indices.
func (s *splitter) advance(p pointerUse, gep ir.Value) pointerUse {
	in := s.f.Instr(gep)
	step, ok := eval.GEPOffset(s.m, in.ElemType, s.f.Operands(gep)[1:])
	if !ok && p.variable == ir.NoValue {
		p.variable = gep
	}
	p.offset += uint64(step)
	if width := s.m.Layout().Pointer(s.m.Type(s.m.Scalar(in.Type)).AddrSpace).IndexBits; width < 64 {
		p.offset = uint64(eval.SignExtend(p.offset, width))
	}
	return p
}

// storeSize returns the bytes that an access of type t touches, if that is known.
func (s *splitter) storeSize(t ir.Type) (size uint64, known bool) {
	if s.m.IsScalable(t) {
		return s.m.StoreSize(t) * s.vscale, s.vscale != 0
	}
	return s.m.StoreSize(t), true
}

func (s *splitter) sliceAccess(p pointerUse, user ir.Value) {
	f, in := s.f, s.f.Instr(user)
	_, t := facts.Access(f, user)
	size, known := s.storeSize(t)
	switch isStore := in.Op == ir.OpStore; {
	case isStore && f.Operand(user, 0) == f.Used(p.use):
		s.settle(escapes, user, isStored)
	case p.variable != ir.NoValue && isStore:
		s.settle(escapes, p.variable, hasVariableIndex)
	case p.variable != ir.NoValue:
		s.settle(isReadElsewhere, p.variable, hasVariableIndex)
	case !known:
		s.settle(escapes, user, hasUnknownSize)
	case isStore && (size > s.size || p.offset > s.size-size):
		s.markDead(user)
	default:
		s.addSlice(p, size, s.m.Kind(t) == ir.KindInt && !in.IsVolatile() && irbuild.FillsBytes(s.m, t))
	}
}

// The arguments of memset, memcpy and memmove.
const (
	argDest = iota
	argSource
	argLength
	argVolatile
	argFill = argSource
)

func (s *splitter) isVolatileCall(call ir.Value) bool {
	return !s.m.IsZero(s.f.Operand(call, argVolatile))
}

func (s *splitter) sliceCall(p pointerUse, call ir.Value) {
	f, arg := s.f, s.f.OperandIndex(p.use)
	kind := f.IntrinsicOf(call)
	touches := (kind.IsMemset() || kind.IsTransfer()) && arg < argLength
	switch {
	case f.Op(call) == ir.OpCall && facts.IsDroppable(kind):
		s.hints = append(s.hints, p.use)
	case touches && s.m.IsZero(f.Operand(call, argLength)):
		s.markDead(call)
	case kind != ir.NotIntrinsic && p.variable != ir.NoValue:
		s.settle(escapes, p.variable, hasVariableIndex)
	case touches:
		s.sliceMemoryCall(p, call, kind)
	case kind.IsLifetime():
		s.addSlice(p, s.size, true)
	case kind != ir.FakeUse && facts.OnlyReadsThrough(f, call, arg):
		s.settle(isReadElsewhere, call, byUser)
	default:
		s.settle(escapes, call, byUser)
	}
}

func (s *splitter) sliceMemoryCall(p pointerUse, call ir.Value, kind ir.Intrinsic) {
	f := s.f
	size, known := s.m.UintOf(f.Operand(call, argLength))
	if !known {
		size = s.size
	}
	switch {
	case s.isDead.Has(call):
	case s.firstEnd.Has(call):
		// A copy within the alloca cannot be cut, and does nothing if its ends agree or one is outside.
		other := &s.slices[s.firstEnd.Get(call)]
		if p.offset >= s.size || other.begin == p.offset && !s.isVolatileCall(call) {
			other.use = ir.NoUse
			s.markDead(call)
		} else {
			other.splittable = false
			s.addSlice(p, size, false)
		}
	default:
		if kind.IsTransfer() {
			s.firstEnd.Set(call, len(s.slices))
		}
		s.addSlice(p, size, known)
	}
}

// sliceChoice handles a pointer that goes into a phi or a select.
func (s *splitter) sliceChoice(p pointerUse, user ir.Value) {
	f := s.f
	if f.Op(user) == ir.OpPhi && facts.FirstInsertionPoint(f, f.BlockOf(user)) == ir.NoValue {
		s.settle(escapes, user, byUser)
		return
	}
	known := s.choices.Get(user)
	if !s.choices.Has(user) {
		if known.only = s.onlyChoice(user); known.only == ir.NoValue && p.variable == ir.NoValue {
			known.size = s.accessedThrough(user)
		}
		s.choices.Set(user, known)
	}
	switch {
	case known.only == f.Used(p.use):
		s.follow(user, p)
	case known.only == ir.NoValue && p.variable != ir.NoValue:
		s.settle(escapes, p.variable, hasVariableIndex)
	case known.only != ir.NoValue || p.offset >= s.size:
		s.deadOperands = append(s.deadOperands, p.use)
	default:
		s.addSlice(p, known.size, false)
	}
}

// onlyChoice returns the one value that a phi or select can have, or NoValue.
func (s *splitter) onlyChoice(v ir.Value) (only ir.Value) {
	operands := s.f.Operands(v)
	if s.f.Op(v) == ir.OpSelect {
		if condition, ok := s.m.UintOf(operands[0]); ok {
			return operands[2-condition]
		}
		operands = operands[1:]
	}
	for _, operand := range operands {
		if operand != v && !operand.IsBlock() {
			if only != ir.NoValue && only != operand {
				return ir.NoValue
			}
			only = operand
		}
	}
	return only
}

// accessedThrough returns the size of the largest load or store through a phi or select. Any other use
// of it, or of a copy of it, is an escape.
func (s *splitter) accessedThrough(root ir.Value) (size uint64) {
	f := s.f
	for s.startWalk(root); len(s.stack) > 0; {
		v := s.popUser().user
		switch op := f.Op(v); {
		case op == ir.OpLoad || op == ir.OpStore:
			_, t := facts.Access(f, v)
			if s.m.IsScalable(t) {
				s.settle(escapes, v, hasUnknownSize)
			}
			size = max(size, s.m.StoreSize(t))
		case op == ir.OpPhi || op == ir.OpSelect || op == ir.OpBitCast || op == ir.OpAddrSpaceCast ||
			op == ir.OpGEP && facts.AllZero(s.m, f.Operands(v)[1:]):
			s.pushUsers(v)
			s.rejectStoresOf(v)
		default:
			s.settle(escapes, v, followsChoice)
			return size
		}
	}
	s.rejectStoresOf(root)
	return size
}

func (s *splitter) rejectStoresOf(pointer ir.Value) {
	for u := range s.f.Uses(pointer) {
		if user := s.f.User(u); s.f.Op(user) == ir.OpStore && s.f.OperandIndex(u) == 0 {
			s.settle(escapes, user, isStored)
		}
	}
}

// discardDeadUses cuts off the uses that are undefined or have no effect.
func (s *splitter) discardDeadUses() {
	f := s.f
	for _, user := range s.deadUsers {
		for i := range f.Operands(user) {
			s.poisonUse(f.OperandUse(user, i))
		}
		if t := f.TypeOf(user); t != ir.Void {
			f.ReplaceAllUses(user, s.m.Poison(t))
		}
		s.dead = append(s.dead, user)
	}
	for _, u := range s.deadOperands {
		s.poisonUse(u)
	}
}

func (s *splitter) poisonUse(u ir.Use) {
	if old := s.f.Used(u); old.IsLocal() {
		s.f.SetUse(u, s.m.Poison(s.f.TypeOf(old)))
		s.discardIfDead(old)
		s.changed = true
	}
}

// forwardStores serves an alloca that must stay because something else reads it. Wherever all slices
// of some bytes are plain accesses of one type, the loads take the stored values.
func (s *splitter) forwardStores(alloca ir.Value) {
	f := s.f
	rest := slices.DeleteFunc(s.slices, func(each slice) bool { return f.IntrinsicOf(f.User(each.use)).IsLifetime() })
	for len(rest) > 0 {
		first, end, alike := rest[0], rest[0].end, true
		_, t := facts.Access(f, f.User(first.use))
		for s.users = s.users[:0]; len(rest) > 0 && rest[0].begin < end; rest = rest[1:] {
			user := f.User(rest[0].use)
			_, userType := facts.Access(f, user)
			alike = alike && t != ir.NoType && userType == t && f.Instr(user).IsSimple() &&
				rest[0].begin == first.begin && rest[0].end == first.end
			end, s.users = max(end, rest[0].end), append(s.users, user)
		}
		if alike {
			if f.Op(s.users[0]) == ir.OpStore {
				s.name(f.Operand(s.users[0], 0))
			}
			s.promoter.Forward(alloca, t, s.users)
		}
	}
	s.changed = true
}
