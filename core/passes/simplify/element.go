package simplify

import (
	"slices"

	"splinter/core/eval"
	"splinter/core/ir"
)

// SkipInserts follows an aggregate back through each insertvalue that leaves one part of it alone.
func SkipInserts(f *ir.Function, aggregate ir.Value, path ir.List) ir.Value {
	for i := 0; i < maxFanOut && f.Op(aggregate) == ir.OpInsertValue; i++ {
		written, read := f.Module.Items(f.Instr(aggregate).List), f.Module.Items(path)
		if shared := min(len(written), len(read)); slices.Equal(written[:shared], read[:shared]) {
			break
		}
		aggregate = f.Operand(aggregate, 0)
	}
	return aggregate
}

func (s *simplifier) extractValue(aggregate ir.Value, path ir.List) ir.Value {
	insert := SkipInserts(s.f, aggregate, path)
	return when(insert.IsLocal() && s.f.Instr(insert).List == path, s.operand(insert, ir.OpInsertValue, 1))
}

// addsNothing reports whether putting an element into a whole can be left undone.
func (s *simplifier) addsNothing(whole, element ir.Value) bool {
	return s.isPoison(element) || s.is(element, undef) && s.neverPoison(whole)
}

func (s *simplifier) insertValue(aggregate, element ir.Value, path ir.List) ir.Value {
	if s.addsNothing(aggregate, element) {
		return aggregate
	}
	source := s.operand(element, ir.OpExtractValue, 0)
	return when(s.f.TypeOf(source) == s.f.TypeOf(aggregate) && s.f.Instr(element).List == path &&
		(source == aggregate || s.addsNothing(source, aggregate)), source)
}

// isNoLane reports whether an index makes an access to a vector poison.
func (s *simplifier) isNoLane(vector, index ir.Value) bool {
	info := s.m.Type(s.f.TypeOf(vector))
	lane, known := s.m.UintOf(index)
	return s.m.IsUndefOrPoison(index) || known && !info.Scalable && lane >= info.Len
}

func (s *simplifier) extractElement(vector, index ir.Value) ir.Value {
	f, m := s.f, s.m
	if s.isNoLane(vector, index) {
		return m.Poison(m.Scalar(f.TypeOf(vector)))
	}
	if s.operand(vector, ir.OpInsertElement, 2) == index {
		return f.Operand(vector, 1)
	}
	if splat := eval.SplatValue(m, vector); splat.IsConst() {
		return splat
	}
	lane, known := m.UintOf(index)
	if f.Op(vector) == ir.OpShuffleVector && m.IsZero(f.Operand(vector, 2)) {
		vector, lane, known = f.Operand(vector, 0), 0, true
	}
	for i := 0; known && i < maxFanOut; i++ {
		switch f.Op(vector) {
		case ir.OpInsertElement:
			var written uint64
			if written, known = m.UintOf(f.Operand(vector, 2)); known && written == lane {
				return f.Operand(vector, 1)
			}
			vector = f.Operand(vector, 0)
		case ir.OpShuffleVector:
			vector, lane, known = s.shuffled(f.Operands(vector), lane)
		default:
			if known = false; vector.IsConst() {
				return m.Element(vector, lane)
			}
		}
	}
	return ir.NoValue
}

// shuffled returns where a lane of a shuffle comes from.
func (s *simplifier) shuffled(operands []ir.Value, lane uint64) (vector ir.Value, from uint64, known bool) {
	from, known = s.m.UintOf(s.m.Element(operands[2], lane))
	length := s.m.NumElements(s.f.TypeOf(operands[0]))
	return operands[min(from/length, 1)], from % length, known
}

func (s *simplifier) insertElement(vector, element, index ir.Value) ir.Value {
	if s.isNoLane(vector, index) {
		return s.m.Poison(s.f.TypeOf(vector))
	}
	return when(s.addsNothing(vector, element) || eval.SplatValue(s.m, vector) == element ||
		s.operand(element, ir.OpExtractElement, 0) == vector && s.f.Operand(element, 1) == index, vector)
}

// shuffle finds the shuffles that put each lane back where it came from, and those of a splat.
func (s *simplifier) shuffle(t ir.Type, operands []ir.Value) (source ir.Value) {
	f, m := s.f, s.m
	if m.IsUndefOrPoison(operands[2]) {
		return m.Poison(t)
	}
	if m.IsScalable(t) || m.NumElements(t) > maxFanOut*maxFanOut {
		return ir.NoValue
	}
	if mask := s.operand(operands[0], ir.OpShuffleVector, 2); f.TypeOf(operands[0]) == t && s.isPoison(operands[1]) && eval.SplatValue(m, mask) != ir.NoValue {
		return operands[0]
	}
	for lane := range m.NumElements(t) {
		vector, from, known := s.shuffled(operands, lane)
		for i := 1; i < maxNesting && known && f.Op(vector) == ir.OpShuffleVector; i++ {
			vector, from, known = s.shuffled(f.Operands(vector), from)
		}
		if !known || from != lane || f.TypeOf(vector) != t || lane > 0 && vector != source {
			return ir.NoValue
		}
		source = vector
	}
	return source
}
