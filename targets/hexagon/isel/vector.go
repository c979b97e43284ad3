package isel

import (
	"splinter/core/ir"
	"splinter/targets/hexagon/mir"
)

// A vector is a list of its lanes, each in a register of its own.

// rearrange selects extractelement, insertelement or shufflevector.
func (s *selector) rearrange(in *ir.Instr, x []reg, operands []ir.Value) []reg {
	if in.Op == ir.OpShuffleVector {
		return s.shuffle(x, s.operand(operands[1]), operands[2], len(s.partsOf(in.Type)))
	}
	index := s.wordOf(operands[len(operands)-1], false)
	c, known := s.known(index)
	// pick returns at if the index is lane.
	pick := func(lane int, at, elsewhere reg) reg {
		switch {
		case !known:
			return s.mux(s.equal(index, s.word(int64(lane))), at, elsewhere)
		case c == int64(lane):
			return at
		}
		return elsewhere
	}
	if in.Op == ir.OpExtractElement {
		result := x[0]
		for lane := 1; lane < len(x); lane++ {
			result = pick(lane, x[lane], result)
		}
		return s.one(result)
	}
	result, element := s.newParts(len(x)), s.scalar(operands[1])
	for lane := range result {
		result[lane] = pick(lane, element, x[lane])
	}
	return result
}

func (s *selector) shuffle(x, y []reg, order ir.Value, lanes int) []reg {
	result := s.newParts(lanes)
	for lane := range result {
		if from, _ := s.m.UintOf(s.m.Element(order, uint64(lane))); from < uint64(len(x)) {
			result[lane] = x[from]
		} else {
			result[lane] = y[from-uint64(len(x))]
		}
	}
	return result
}

func (s *selector) bitCast(x []reg, from, to ir.Type) []reg {
	if s.bitsOf(from) == s.bitsOf(to) {
		return x
	}
	return s.regroup(x, s.partsOf(from), s.partsOf(to))
}

// regroup lays the bits of some parts end to end, and cuts them into other parts.
func (s *selector) regroup(x []reg, from, to []part) []reg {
	result := s.newParts(len(to))
	source, used := 0, 0
	for i, p := range to {
		class := p.carrier()
		sum := s.constant(class, 0)
		for filled := 0; filled < p.bits; {
			n := min(p.bits-filled, from[source].bits-used)
			piece := x[source]
			if s.class(piece) != mir.Pred {
				piece = s.shiftRight(piece, used, false)
			}
			if piece = s.convert(piece, class, false); filled+n < p.bits {
				piece = s.zeroExtend(piece, n)
			}
			sum = s.join(sum, piece, filled)
			if filled, used = filled+n, used+n; used == from[source].bits {
				source, used = source+1, 0
			}
		}
		result[i] = s.convert(sum, p.class, false)
	}
	return result
}

// join puts a piece above the low bits of sum, which has no others set.
func (b *builder) join(sum, piece reg, lowBits int) reg {
	if lowBits == 32 {
		return b.combine(b.low(piece), b.low(sum))
	}
	return b.or(sum, b.shiftLeft(piece, lowBits))
}
