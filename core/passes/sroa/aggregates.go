package sroa

import (
	"math/bits"
	"slices"
	"strconv"

	"splinter/core/debuginfo"
	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/irbuild"
)

// maxScalars bounds the loads or stores that one of an aggregate becomes. A larger one is left whole.
const maxScalars = 1 << 16

// pointerWalk is the scratch space for following pointers to their users.
type pointerWalk struct {
	seen  ir.Set[ir.Value]
	stack []userOf
	// The path to the scalar at hand: as indices of extractvalue, as operands of a getelementptr, and in a name.
	indices  []uint32
	operands []ir.Value
	label    []byte
	parts    []ir.Value
}

type userOf struct{ user, pointer ir.Value }

func (s *splitter) startWalk(pointer ir.Value) {
	s.seen.Clear()
	s.stack = s.stack[:0]
	s.pushUsers(pointer)
}

func (s *splitter) pushUsers(pointer ir.Value) {
	f := s.f
	s.seen.Add(pointer)
	for u := f.FirstUse(pointer); u != ir.NoUse; u = f.NextUse(u) {
		if user := f.User(u); s.seen.Add(user) {
			s.stack = append(s.stack, userOf{user, pointer})
		}
	}
}

func (s *splitter) popUser() (next userOf) {
	next, s.stack = s.stack[len(s.stack)-1], s.stack[:len(s.stack)-1]
	return next
}

// splitAggregateAccesses prepares the users of an alloca for slicing: it splits loads and stores of
// aggregates, and moves offsets from after a phi or select of pointers to before it.
func (s *splitter) splitAggregateAccesses(alloca ir.Value) {
	f := s.f
	s.b.Prefix = ""
	for s.startWalk(alloca); len(s.stack) > 0; {
		next := s.popUser()
		switch v := next.user; f.Op(v) {
		case ir.OpLoad, ir.OpStore:
			if pointer, t := facts.Access(f, v); pointer == next.pointer && s.m.IsAggregate(t) && f.Instr(v).IsSimple() &&
				countScalars(s.m, t) <= maxScalars {
				s.splitAggregate(v, pointer, t)
			}
		case ir.OpGEP:
			s.pushUsers(s.unfold(v))
		case ir.OpBitCast, ir.OpAddrSpaceCast, ir.OpPhi, ir.OpSelect:
			s.pushUsers(v)
		}
	}
}

// countScalars counts the leaves of a type, an empty aggregate as one. It stops soon after maxScalars.
func countScalars(m *ir.Module, t ir.Type) (count uint64) {
	switch info := m.Type(t); info.Kind {
	case ir.KindArray:
		count = min(info.Len, maxScalars+1) * countScalars(m, info.Elem)
	case ir.KindStruct:
		for i := 0; i < len(info.Members) && count <= maxScalars; i++ {
			count += countScalars(m, info.Members[i])
		}
	}
	return min(max(count, 1), maxScalars+1)
}

func (s *splitter) splitAggregate(access, pointer ir.Value, t ir.Type) {
	f, m, old := s.f, s.m, *s.f.Instr(access)
	whole, named := m.Poison(t), access
	if old.Op == ir.OpStore {
		whole = f.Operand(access, 0)
		named = whole
	}
	s.b.MoveTo(access)
	s.indices, s.parts = s.indices[:0], s.parts[:0]
	s.operands = append(s.operands[:0], pointer, m.Zero(ir.I32))
	s.label = append(append(s.label[:0], f.Name(named)...), ".fca"...)
	s.eachScalar(t, 0, func(scalar ir.Type, offset uint64, label string) {
		var part ir.Value
		if old.Op == ir.OpLoad {
			part = s.b.Load(scalar, s.b.GEP(ir.FlagsInBounds, t, s.operands, label, ".gep"), old.Align.AtOffset(offset), label, ".load")
			whole = s.b.InsertValue(whole, part, s.indices, label, ".insert")
			s.parts = append(s.parts, part)
		} else {
			v := s.b.ExtractValue(whole, s.indices, label, ".extract")
			part = s.b.Store(v, s.b.GEP(ir.FlagsInBounds, t, s.operands, label, ".gep"), old.Align.AtOffset(offset))
			s.moveAssignsToPart(access, part, v, m.BitSize(scalar), true)
		}
		if offset == 0 || !m.IsScalable(t) {
			irbuild.KeepAliasMetadata(f, part, old.Attach, offset, irbuild.AccessSize(m, scalar))
		}
	})
	if old.Op == ir.OpLoad {
		s.splitFakeUses(access)
		f.ReplaceAllUses(access, whole)
	}
	s.promoter.Debug.DeleteAssigns(access)
	f.Erase(access)
	s.changed = true
}

// eachScalar visits the leaves of a type in order, with the path to each set.
func (s *splitter) eachScalar(t ir.Type, offset uint64, visit func(scalar ir.Type, offset uint64, label string)) {
	m := s.m
	if !m.IsAggregate(t) {
		visit(t, offset, string(s.label))
		return
	}
	depth, labelLength := len(s.indices), len(s.label)
	for i := range m.NumElements(t) {
		element := m.ElementType(t, i)
		start := i * m.AllocSize(element)
		if m.Kind(t) == ir.KindStruct {
			start = m.FieldOffsets(t)[i]
		}
		s.indices, s.operands = append(s.indices[:depth], uint32(i)), append(s.operands[:depth+2], m.Int(ir.I32, i))
		s.label = strconv.AppendUint(append(s.label[:labelLength], '.'), i, 10)
		s.eachScalar(element, offset+start, visit)
	}
}

// moveAssignsToPart links records to a write of some bits through a pointer whose alloca is not the one at hand.
func (s *splitter) moveAssignsToPart(old, write, value ir.Value, size uint64, isPart bool) {
	f := s.f
	if debuginfo.AssignID(f, old) == 0 {
		return
	}
	address := writtenAddress(f, write)
	base, offset := facts.StripOffsets(f, address)
	if high, start := bits.Mul64(uint64(offset), 8); f.Op(base) == ir.OpAlloca && high == 0 {
		s.promoter.Debug.MoveAssigns(&debuginfo.Rewrite{
			Old: old, New: write, Address: address, Value: value,
			IsPart: isPart, Alloca: base, Bits: debuginfo.Fragment{Offset: start, Size: size},
		})
	}
}

func writtenAddress(f *ir.Function, write ir.Value) ir.Value {
	if f.Op(write) == ir.OpStore {
		return f.Operand(write, 1)
	}
	return f.Operand(write, 0)
}

// splitFakeUses makes what keeps a loaded aggregate alive for a debugger keep its parts instead.
func (s *splitter) splitFakeUses(load ir.Value) {
	f := s.f
	for u := range f.Uses(load) {
		if user := f.User(u); f.IntrinsicOf(user) == ir.FakeUse && len(f.CallArgs(user)) == 1 {
			s.b.MoveTo(user)
			for i := range s.parts {
				s.b.Call(f.CalledFunction(user), s.parts[i:i+1])
			}
			f.Erase(user)
		}
	}
}

// unfold turns a getelementptr whose one variable operand is a choice into a choice between constant
// offsets. It returns what stands for the getelementptr now.
func (s *splitter) unfold(gep ir.Value) ir.Value {
	f := s.f
	at := s.choiceOperand(gep)
	if at < 0 {
		return gep
	}
	in, choice := *f.Instr(gep), f.Operand(gep, at)
	s.operands = append(s.operands[:0], f.Operands(gep)...)
	offset := func(operand, named ir.Value) ir.Value {
		s.operands[at] = operand
		return s.b.GEP(in.Flags, in.ElemType, s.operands, s.name(named), ".sroa.gep")
	}
	var result ir.Value
	if f.Op(choice) == ir.OpPhi {
		s.b.MoveTo(choice)
		result = s.b.Phi(in.Type, f.Name(choice), ".sroa.phi")
		s.b.MoveTo(f.Last(f.Entry()))
		s.speculator.FillPhi(f, result, choice, func(v ir.Value, _ ir.Block) ir.Value { return offset(v, choice) })
	} else {
		onTrue, onFalse := s.m.Int(f.TypeOf(choice), 1), s.m.Zero(f.TypeOf(choice))
		if f.Op(choice) == ir.OpSelect {
			onTrue, onFalse = f.Operand(choice, 1), f.Operand(choice, 2)
		}
		s.b.MoveTo(gep)
		onTrue, onFalse = offset(onTrue, onTrue), offset(onFalse, onFalse)
		result = s.selectLike(choice, onTrue, onFalse, f.Name(choice), ".sroa.sel")
	}
	f.ReplaceAllUses(gep, result)
	f.Erase(gep)
	s.changed = true
	return result
}

// choiceOperand returns which operand of a getelementptr can be unfolded, or -1.
func (s *splitter) choiceOperand(gep ir.Value) int {
	f := s.f
	operands := f.Operands(gep)
	isNumber := func(v ir.Value) bool { return s.m.ConstKind(v) == ir.ConstInt }
	at := slices.IndexFunc(operands[1:], func(v ir.Value) bool { return !isNumber(v) }) + 1
	base, choice := operands[0], operands[at]
	op := f.Op(choice)
	if op != ir.OpPhi && op != ir.OpSelect && op != ir.OpZExt || f.TypeOf(gep) != f.TypeOf(base) ||
		slices.ContainsFunc(operands[at+1:], func(v ir.Value) bool { return !isNumber(v) }) {
		return -1
	}
	var ok bool
	switch choices := f.Operands(choice); {
	case op == ir.OpPhi && at == 0:
		ok = !slices.ContainsFunc(choices, func(v ir.Value) bool { return !s.isKnownInEntry(v) })
	case op == ir.OpPhi:
		ok = s.isKnownInEntry(base) && !slices.ContainsFunc(choices, func(v ir.Value) bool { return !v.IsBlock() && !isNumber(v) })
	case op == ir.OpSelect && at == 0:
		ok = !slices.Contains(choices, gep) // as it can in unreachable code
	case op == ir.OpSelect:
		ok = f.Op(base) != ir.OpSelect && isNumber(choices[1]) && isNumber(choices[2])
	default:
		ok = f.Op(base) != ir.OpSelect && f.TypeOf(choices[0]) == ir.I1
	}
	if !ok {
		return -1
	}
	return at
}

// isKnownInEntry reports whether v is no instruction, or is an alloca of constant size in the entry block.
func (s *splitter) isKnownInEntry(v ir.Value) bool {
	f := s.f
	op := f.Op(v)
	return op == ir.OpNone || op == ir.OpArgument ||
		op == ir.OpAlloca && f.BlockOf(v) == f.Entry() && f.Operand(v, 0).IsConst() && f.Instr(v).Flags&ir.FlagInAlloca == 0
}
