package simplifycfg

import (
	"math/bits"
	"slices"

	"splinter/core/cfg"
	"splinter/core/facts"
	"splinter/core/intrinsic"
	"splinter/core/ir"
	"splinter/core/irbuild"
)

// foldTerminator simplifies a terminator that has a constant operand, or little to choose from.
func (p *Pass) foldTerminator(b ir.Block) bool {
	f := p.f
	branch := f.Last(b)
	operands := f.Operands(branch)
	switch op := f.Op(branch); {
	case p.edit.FoldConstant(b):
	case op == ir.OpBr && len(operands) == 3 && operands[1] == operands[2]:
		p.jumpTo(b, operands[1].Block())
	case op == ir.OpSwitch:
		return p.foldSwitch(b, branch)
	case op == ir.OpIndirectBr && p.m.ConstKind(operands[0]) == ir.ConstBlockAddress:
		if ref := p.m.BlockRefs[p.m.Const(operands[0]).Aux]; ref.Function == f.Global && slices.Contains(operands, ref.Block.Value()) {
			p.jumpTo(b, ref.Block)
		} else {
			p.edit.CutAt(branch)
		}
	default:
		return false
	}
	return true
}

func (p *Pass) isTrap(b ir.Block) bool { return p.f.Op(p.body(b)) == ir.OpUnreachable }

func (p *Pass) foldSwitch(b ir.Block, branch ir.Value) bool {
	f := p.f
	only := f.Operand(branch, 1)
	changed := p.edit.RemoveCases(branch, func(_, to ir.Value) bool { return to == only })
	operands := f.Operands(branch)
	if len(operands) > 2 && p.isTrap(only.Block()) {
		only = operands[3]
	}
	switch {
	case p.edit.FoldConstant(b):
	case !slices.ContainsFunc(operands[2:], func(v ir.Value) bool { return v.IsBlock() && v != only }):
		p.jumpTo(b, only.Block())
	case len(operands) == 4:
		builder := irbuild.At(f, branch)
		simpler := builder.CondBr(builder.ICmp(ir.IntEQ, operands[0], operands[2], "cond"), operands[3].Block(), operands[1].Block())
		irbuild.KeepMetadata(f, simpler, f.Instr(branch).Attach, ir.MDProf, ir.MDMakeImplicit)
		p.swapWeights(simpler)
		f.Erase(branch)
	default:
		return changed
	}
	return true
}

func (p *Pass) swapWeights(branch ir.Value) {
	if weights := slices.Clone(p.m.NodeOperands(p.metadata(branch, ir.MDProf))); len(weights) >= 3 {
		slices.Reverse(weights[len(weights)-2:])
		p.setMetadata(branch, ir.MDProf, p.m.Tuple(weights...))
	}
}

func (p *Pass) rewriteSwitch(b ir.Block) bool {
	branch := p.f.Last(b)
	return p.mergeTests(b) || p.dropImpossibleCases(b, branch) || p.switchToSelect(b, branch) ||
		p.packCases(b, branch) || p.hoistEqualArms(b) || p.mergeEqualArms(b, branch)
}

// switchOnSelect turns a switch on a choice of two numbers into a branch.
func (p *Pass) switchOnSelect(b ir.Block, branch ir.Value) bool {
	f := p.f
	choice := f.Operand(branch, 0)
	if f.Op(choice) != ir.OpSelect || p.m.ConstKind(f.Operand(choice, 1)) != ir.ConstInt || p.m.ConstKind(f.Operand(choice, 2)) != ir.ConstInt {
		return false
	}
	onTrue, onFalse := cfg.Taken(f, branch, f.Operand(choice, 1)), cfg.Taken(f, branch, f.Operand(choice, 2))
	if onTrue == onFalse {
		p.jumpTo(b, onTrue)
		return true
	}
	builder := irbuild.At(f, branch)
	builder.CondBr(f.Operand(choice, 0), onTrue, onFalse)
	keep := [...]ir.Block{onTrue, onFalse}
	for to := range f.Successors(b) {
		if i := slices.Index(keep[:], to); i >= 0 {
			keep[i] = ir.NoBlock
		} else {
			p.edit.DropEdge(b, to)
		}
	}
	p.retire(branch)
	return true
}

// dropImpossibleCases removes the cases that the known bits of the value rule out, and a default that they leave at most one number.
func (p *Pass) dropImpossibleCases(b ir.Block, branch ir.Value) bool {
	f, m := p.f, p.m
	v := f.Operand(branch, 0)
	known := facts.KnownBits(f, v)
	if known.Mask == 0 {
		return false
	}
	possible := facts.Interval{Mask: known.Mask}.Full()
	if f.Op(v) == ir.OpSExt {
		possible = facts.Interval{Mask: facts.MaskOf(m, f.TypeOf(f.Operand(v, 0)))}.Full().Cast(ir.OpSExt, 0, known.Mask)
	}
	missing := uint64(0)
	if p.edit.RemoveCases(branch, func(number, _ ir.Value) bool {
		n := m.Const(number).Bits
		missing ^= n
		return n&^known.Unknown != known.Ones || !possible.Has(n)
	}) {
		return true
	}
	fallback, free, cases := f.Operand(branch, 1).Block(), bits.OnesCount64(known.Unknown), len(f.Operands(branch))/2-1
	switch {
	case free > 30 || p.isTrap(fallback):
		return false
	case cases == 1<<free:
		p.edit.DropEdge(b, fallback)
	case cases == 1<<free-1 && free > 1:
		p.addCase(branch, arm{m.Int(f.TypeOf(v), missing), fallback})
	default:
		return false
	}
	f.SetOperand(branch, 1, p.newTrap(fallback, branch, f.Name(b.Value()), ".unreachabledefault").Value())
	return true
}

// resultOf returns the only phi that an edge of a switch leads to, directly or through an empty block, and
// the constant that it gets then. Number is the case, or NoValue for the default.
func (p *Pass) resultOf(b, to ir.Block, number ir.Value) (phi, result ir.Value) {
	f := p.f
	from := b
	if next := cfg.JumpTarget(f, to); next != ir.NoBlock && p.start(to) == f.Last(to) {
		from, to = to, next
	}
	if p.countPhis(to) != 1 {
		return ir.NoValue, ir.NoValue
	}
	if result = p.edit.Incoming(f.First(to), from); result == f.Operand(f.Last(b), 0) {
		result = number
	}
	if g := p.m.GlobalOf(result); !result.IsConst() || g != nil && g.Thread != ir.NotThreadLocal {
		return ir.NoValue, ir.NoValue
	}
	return f.First(to), result
}

// switchToSelect replaces a switch that only picks one of two or three constants.
func (p *Pass) switchToSelect(b ir.Block, branch ir.Value) bool {
	const maxCases = 16
	f := p.f
	if n := len(f.Operands(branch))/2 - 1; n < 2 || n > maxCases {
		return false
	}
	fallback := p.armsOf(b, &p.mine)
	phi, first := p.resultOf(b, p.mine[0].to, p.mine[0].number)
	last := first
	for _, a := range p.mine[1:] {
		var reached ir.Value
		if reached, last = p.resultOf(b, a.to, a.number); reached != phi || phi == ir.NoValue || last != first && len(p.mine) > 2 {
			return false
		}
	}
	reached, otherwise := p.resultOf(b, fallback, ir.NoValue)
	if reached != phi && (last == first || !p.isTrap(fallback)) {
		return false
	}
	builder, v := irbuild.At(f, branch), f.Operand(branch, 0)
	result := last
	if last != first {
		if reached == phi {
			result = builder.Select(builder.ICmp(ir.IntEQ, v, p.mine[1].number, "switch.selectcmp"), last, otherwise, "switch.select")
		}
		result = builder.Select(builder.ICmp(ir.IntEQ, v, p.mine[0].number, "switch.selectcmp"), first, result, "switch.select")
	} else if hit := p.isAnyCase(&builder, v); hit != ir.NoValue {
		result = builder.Select(hit, first, otherwise)
	} else {
		return false
	}
	end := f.BlockOf(phi)
	for to := range f.Successors(b) {
		if to == end {
			p.edit.RemoveIncoming(phi, b)
		}
	}
	p.edit.AddIncoming(phi, result, b)
	builder.Br(end)
	for to := range f.Successors(b) {
		if to != end {
			p.edit.DropEdge(b, to)
		}
	}
	f.Erase(branch)
	return true
}

// isAnyCase tests whether v is among p.mine, if those are two or fill a bit mask. Otherwise it returns NoValue.
func (p *Pass) isAnyCase(builder *irbuild.Builder, v ir.Value) ir.Value {
	m, t := p.m, p.f.TypeOf(v)
	if known := facts.KnownBits(p.f, v); known.Mask != 0 {
		least, common, spread := int64(known.Mask>>1), known.Mask, uint64(0)
		for _, a := range p.mine {
			n, _ := m.IntOf(a.number)
			least, common = min(least, n), common&uint64(n)
		}
		for _, a := range p.mine {
			spread |= (m.Const(a.number).Bits - uint64(least)) & known.Mask
		}
		if free := bits.OnesCount64(known.Max() &^ common); free < 8 && 1<<free == len(p.mine) {
			mask := m.Int(t, common)
			return builder.ICmp(ir.IntEQ, builder.Binary(ir.OpAnd, 0, v, mask), mask)
		}
		if free := bits.OnesCount64(spread); free < 8 && 1<<free == len(p.mine) {
			if least != 0 {
				v = builder.Binary(ir.OpSub, 0, v, m.SignedInt(t, least))
			}
			return builder.ICmp(ir.IntEQ, builder.Binary(ir.OpAnd, 0, v, m.Int(t, ^spread), "switch.and"), m.Zero(t), "switch.selectcmp")
		}
	}
	if len(p.mine) != 2 {
		return ir.NoValue
	}
	first := builder.ICmp(ir.IntEQ, v, p.mine[0].number, "switch.selectcmp.case1")
	return builder.Binary(ir.OpOr, 0, first, builder.ICmp(ir.IntEQ, v, p.mine[1].number, "switch.selectcmp.case2"), "switch.selectcmp")
}

// packCases brings evenly spaced cases together, so that a table can serve them. The rotation sends all numbers between them far away.
func (p *Pass) packCases(b ir.Block, branch ir.Value) bool {
	const minCases, minPercent = 4, 40
	f, m := p.f, p.m
	v, count := f.Operand(branch, 0), uint64(len(f.Operands(branch))/2-1)
	t := f.TypeOf(v)
	if count < minCases || !p.fitsRegister(t) {
		return false
	}
	p.armsOf(b, &p.mine)
	least, _ := m.IntOf(p.mine[0].number)
	greatest, differences := least, uint64(0)
	for _, a := range p.mine {
		n, _ := m.IntOf(a.number)
		differences |= uint64(n - least)
		least, greatest = min(least, n), max(greatest, n)
	}
	shift, span := bits.TrailingZeros64(differences), uint64(greatest-least)
	if limit := count * 100 / minPercent; span < limit || span>>shift >= limit {
		return false
	}
	builder := irbuild.At(f, branch)
	v = builder.Binary(ir.OpSub, 0, v, m.SignedInt(t, least))
	f.SetOperand(branch, 0, builder.Call(intrinsic.Declare(m, "llvm.fshl", t), []ir.Value{v, v, m.Int(t, m.BitSize(t)-uint64(shift))}))
	for i, a := range p.mine {
		n, _ := m.IntOf(a.number)
		f.SetOperand(branch, 2+2*i, m.Int(t, uint64(n-least)>>shift))
	}
	return true
}

// mergeEqualArms sends the edges of a switch whose empty blocks have the same effect to one of those.
func (p *Pass) mergeEqualArms(b ir.Block, branch ir.Value) (changed bool) {
	f := p.f
	p.marked.Clear()
	p.twins.Clear()
	p.keys, p.blocks = p.keys[:0], p.blocks[:0]
	for empty := range f.Successors(b) {
		to := cfg.JumpTarget(f, empty)
		if to == ir.NoBlock || p.start(empty) != f.Last(empty) || !p.marked.Add(empty) || !p.comesOnlyFrom(empty, b) {
			continue
		}
		hash := mix(0, to.Value())
		for phi := range p.phis(to) {
			hash = mix(hash>>15^hash, p.edit.Incoming(phi, empty))
		}
		p.keys, p.blocks = append(p.keys, uint64(hash)<<32|uint64(len(p.blocks))), append(p.blocks, empty)
	}
	eachTwin(p.keys, func(first, later uint32) {
		kept, gone := p.blocks[first], p.blocks[later]
		if to := cfg.JumpTarget(f, kept); to == cfg.JumpTarget(f, gone) && p.agree(to, kept, gone) {
			p.twins.Set(gone, kept)
			changed = true
		}
	})
	for i, operand := range f.Operands(branch) {
		if operand.IsBlock() && p.twins.Has(operand.Block()) {
			f.SetOperand(branch, i, p.twins.Get(operand.Block()).Value())
		}
	}
	return changed
}

func (p *Pass) comesOnlyFrom(b, only ir.Block) bool {
	for pred := range p.f.Predecessors(b) {
		if pred != only {
			return false
		}
	}
	return true
}
