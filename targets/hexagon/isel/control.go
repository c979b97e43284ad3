package isel

import (
	"cmp"
	"slices"

	"splinter/core/ir"
	"splinter/targets/hexagon/mir"
)

// edgeMove is the value that one block gives to a phi.
type edgeMove struct {
	phi, value ir.Value
	next       int32 // the block's next one, or 0
}

// collectPhis gives each phi the registers that carry its value, and lists the moves by predecessor.
func (s *selector) collectPhis() {
	s.edgeMoves, s.firstMove = append(s.edgeMoves[:0], edgeMove{}), ir.Zeroed(s.firstMove, s.f.NumBlocks())
	s.carriers = ir.Zeroed(s.carriers, s.f.NumValues())
	for _, b := range s.dom.Postorder() {
		for phi := s.f.First(b); s.f.Op(phi) == ir.OpPhi; phi = s.f.Next(phi) {
			s.pos, s.carriers[phi] = s.f.Instr(phi).Pos, reg(s.out.NumRegs())
			for _, p := range s.partsOf(s.f.TypeOf(phi)) {
				s.newReg(p.class)
			}
			for operands := s.f.Operands(phi); len(operands) > 0; operands = operands[2:] {
				if first := &s.firstMove[operands[1].Block()]; s.edgeMoves[*first].phi != phi {
					s.edgeMoves = append(s.edgeMoves, edgeMove{phi, operands[0], *first})
					*first = int32(len(s.edgeMoves) - 1)
				}
			}
		}
	}
}

func (s *selector) phi(v ir.Value, t ir.Type) []reg {
	result := s.newParts(len(s.partsOf(t)))
	for i := range result {
		result[i] = s.snapshot(s.carriers[v] + reg(i))
	}
	return result
}

// feedPhis emits the moves, from the given one on, for the phis of one successor. It returns the next move.
func (s *selector) feedPhis(move int32) int32 {
	for to := s.f.BlockOf(s.edgeMoves[move].phi); move != 0 && s.f.BlockOf(s.edgeMoves[move].phi) == to; move = s.edgeMoves[move].next {
		for i, x := range s.operand(s.edgeMoves[move].value) {
			s.move(s.carriers[s.edgeMoves[move].phi]+reg(i), x)
		}
	}
	return move
}

func (s *selector) br(operands []ir.Value) {
	for move := s.firstMove[s.source]; move != 0; {
		move = s.feedPhis(move)
	}
	if len(operands) == 1 {
		s.jump(operands[0].Block())
	} else {
		s.branch(s.scalar(operands[0]), operands[1].Block(), operands[2].Block())
	}
}

// extraBlock returns a block that has no counterpart in the IR, to be laid out after the current one's.
func (s *selector) extraBlock() mir.BlockID {
	b := s.out.NewBlock()
	s.extras[s.source].end = b + 1
	return b
}

// switchCase is a run of values that go to one block.
type switchCase struct {
	low, high int64
	to        mir.BlockID
}

const (
	maxLinearCases = 3
	minTableCases  = 5
	// maxTableSpread is how many entries a jump table may have for each case.
	maxTableSpread = 8
)

// switchOn selects a switch. Each successor with phis gets a block for its moves, since doing
// them all beforehand would keep a register for each.
func (s *selector) switchOn(operands []ir.Value) {
	n := s.bitsOf(s.f.TypeOf(operands[0]))
	if n > limbBits {
		s.refuse("a switch on more than 64 bits")
	}
	x := s.scalar(operands[0])
	signed := int(s.facts[x].unsigned) > n || n%32 == 0
	x = s.extend(x, n, signed)
	tests := s.extraBlock()
	s.jump(tests)
	for _, v := range operands {
		if v.IsBlock() {
			s.entrance[v.Block()] = v.Block()
		}
	}
	for move := s.firstMove[s.source]; move != 0; {
		to := s.f.BlockOf(s.edgeMoves[move].phi)
		s.entrance[to] = s.extraBlock()
		s.start(s.entrance[to])
		move = s.feedPhis(move)
		s.jump(to)
	}
	s.start(tests)
	s.dispatch(x, s.sortCases(operands[2:], signed), s.entrance[operands[1].Block()])
}

func (s *selector) sortCases(operands []ir.Value, signed bool) []switchCase {
	s.cases = s.cases[:0]
	for ; len(operands) > 0; operands = operands[2:] {
		value := int64(s.m.Const(operands[0]).Bits)
		if signed {
			value, _ = s.m.IntOf(operands[0])
		}
		s.cases = append(s.cases, switchCase{value, value, s.entrance[operands[1].Block()]})
	}
	slices.SortFunc(s.cases, func(a, b switchCase) int { return cmp.Compare(a.low, b.low) })
	runs := s.cases[:0]
	for _, c := range s.cases {
		if last := len(runs) - 1; last >= 0 && runs[last].to == c.to && runs[last].high+1 == c.low {
			runs[last].high = c.low
		} else {
			runs = append(runs, c)
		}
	}
	return runs
}

// dispatch halves the cases until they are few enough to test in turn, or dense enough for a table.
func (s *selector) dispatch(x reg, cases []switchCase, otherwise mir.BlockID) {
	switch n := len(cases); {
	case n == 0:
		s.jump(otherwise)
	case n <= maxLinearCases:
		next := s.extraBlock()
		s.branch(s.inRange(x, cases[0].low, cases[0].high), cases[0].to, next)
		s.start(next)
		s.dispatch(x, cases[1:], otherwise)
	case n >= minTableCases && uint64(cases[n-1].high-cases[0].low) < uint64(maxTableSpread*n):
		s.jumpTable(x, cases, otherwise)
	default:
		lower, upper := s.extraBlock(), s.extraBlock()
		s.branch(s.greater(x, s.like(x, cases[n/2-1].high), true), upper, lower)
		s.start(lower)
		s.dispatch(x, cases[:n/2], otherwise)
		s.start(upper)
		s.dispatch(x, cases[n/2:], otherwise)
	}
}

func (b *builder) inRange(x reg, low, high int64) reg {
	if low == high {
		return b.equal(x, b.like(x, low))
	}
	return b.not(b.greater(b.sub(x, b.like(x, low)), b.like(x, high-low), false))
}

func (s *selector) jumpTable(x reg, cases []switchCase, otherwise mir.BlockID) {
	out, low, inside := s.out, cases[0].low, s.extraBlock()
	entry := s.low(s.sub(x, s.like(x, low)))
	s.branch(s.inRange(x, low, cases[len(cases)-1].high), inside, otherwise)
	s.start(inside)
	start := len(out.Targets)
	for _, c := range cases {
		for i := int64(len(out.Targets) - start); i <= c.high-low; i++ {
			out.Targets = append(out.Targets, [...]mir.BlockID{otherwise, c.to}[index(i >= c.low-low)])
		}
	}
	table := mir.NewRef(mir.TableRef, len(out.Tables))
	out.Tables = append(out.Tables, mir.Table{Start: start, End: len(out.Targets)})
	target := s.load(mir.LoadWord, s.add(s.addressOf(table, 0), s.shiftLeft(entry, 2)), 0, 0)
	s.emit(mir.Instr{Op: mir.JumpTable, Src: srcs{target}, Ref: table})
}
