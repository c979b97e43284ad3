package simplifycfg

import (
	"splinter/core/cfg"
	"splinter/core/eval"
	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/irbuild"
)

// rewriteBranch serves a block that ends in a conditional branch.
func (p *Pass) rewriteBranch(b ir.Block) bool {
	f := p.f
	branch := f.Last(b)
	if p.target(branch, 0) == p.target(branch, 1) || !p.speculates() {
		return false
	}
	if p.mergeTests(b) {
		return true
	}
	if p.chainToSwitch(b, branch) {
		p.changed = true
		return false
	}
	if p.foldOnEntry(b, branch) || p.mergeConditions(b, branch) {
		return true
	}
	switch first, second := cfg.SinglePred(f, p.target(branch, 0)) == b, cfg.SinglePred(f, p.target(branch, 1)) == b; {
	case first && second && p.hoistEqualArms(b), first && !second && p.speculate(branch, 0), second && !first && p.speculate(branch, 1):
		return true
	}
	return p.thread(b, branch) || p.mergeBareBranch(b, branch) || p.mergeCrossedBranches(branch)
}

// logic joins two conditions by and or or, such that poison in the second counts only if the first does not decide.
func (p *Pass) logic(builder *irbuild.Builder, op ir.Op, first, second ir.Value, name string) ir.Value {
	switch {
	case facts.ImpliesPoison(p.f, second, first):
		return builder.Binary(op, 0, first, second, name)
	case op == ir.OpAnd:
		return builder.Select(first, second, p.m.Bool(false), name)
	}
	return builder.Select(first, p.m.Bool(true), second, name)
}

// sharedSides returns the sides on which two conditional branches go to the same block, or -1.
func (p *Pass) sharedSides(earlier, later ir.Value, order [4][2]int) (int, int) {
	for _, sides := range order {
		if p.target(earlier, sides[0]) == p.target(later, sides[1]) {
			return sides[0], sides[1]
		}
	}
	return -1, -1
}

// mergeConditions moves the test of a short block into a predecessor that shares a destination with it.
func (p *Pass) mergeConditions(b ir.Block, branch ir.Value) bool {
	f := p.f
	condition := f.Operand(branch, 0)
	switch op := f.Op(condition); {
	case op != ir.OpICmp && op != ir.OpFCmp && op != ir.OpSelect && op != ir.OpTrunc && !op.IsBinary(),
		f.BlockOf(condition) != b, !f.HasOneUse(condition), p.target(branch, 0) == b, p.target(branch, 1) == b:
		return false
	}
	extra, allowed := p.extraCost(b, condition)
	if extra > allowed {
		return false
	}
	chosen, chosenSides, count := ir.NoValue, [2]int{}, 0
	for pred := range f.Predecessors(b) {
		earlier := p.branchOf(pred)
		if earlier == ir.NoValue {
			continue
		}
		from, side := p.sharedSides(earlier, branch, [4][2]int{{0, 0}, {1, 1}, {0, 1}, {1, 0}})
		if from < 0 || p.isLikely(earlier, from) || !p.agree(p.target(branch, side), b, pred) {
			continue
		}
		if count++; count == 1 {
			chosen, chosenSides = earlier, [2]int{from, side}
		}
		if extra == 0 {
			break
		}
	}
	if count == 0 || count*extra > allowed {
		return false
	}
	if chosenSides[0] != chosenSides[1] {
		p.invert(chosen)
	}
	p.copyTest(b, branch, chosen, chosenSides[1])
	return true
}

// extraCost counts the instructions besides the condition that would be copied with it, and says how many may be.
func (p *Pass) extraCost(b ir.Block, condition ir.Value) (extra, allowed int) {
	f := p.f
	allowed = 1
	for v, steps := p.start(b), 0; v != f.Last(b); v, steps = p.next(v), steps+1 {
		if steps == maxScan || extra > 2 || !p.maySpeculate(v) {
			return 1, 0
		}
		if v == condition {
			continue
		}
		if p.m.Kind(f.TypeOf(v)) == ir.KindVector || p.m.Kind(f.TypeOf(f.Operand(v, 0))) == ir.KindVector {
			allowed = 2
		}
		extra += min(p.cost(v), 1)
		for u := range f.Uses(v) {
			if user := f.User(u); f.Op(user) == ir.OpPhi && f.Used(u+1) != b.Value() || f.Op(user) != ir.OpPhi && f.BlockOf(user) != b {
				return 1, 0
			}
		}
	}
	return extra, allowed
}

// invert negates the condition of a branch and swaps its destinations.
func (p *Pass) invert(branch ir.Value) {
	f := p.f
	condition := f.Operand(branch, 0)
	if op := f.Op(condition); (op == ir.OpICmp || op == ir.OpFCmp) && f.HasOneUse(condition) {
		in := f.Instr(condition)
		in.Mode = uint16(eval.Inverse(in.Predicate()))
	} else {
		builder := irbuild.At(f, branch)
		f.SetOperand(branch, 0, p.not(&builder, condition, f.Name(condition), ".not"))
	}
	f.SwapOperands(branch, 1, 2)
	p.swapWeights(branch)
}

// copyTest copies the code of b before an earlier branch, and makes that one decide for both. They share a side.
func (p *Pass) copyTest(b ir.Block, branch, earlier ir.Value, side int) {
	f := p.f
	pred, other := f.BlockOf(earlier), p.target(branch, 1-side)
	p.copies.Clear()
	for v := p.start(b); v != branch; v = p.next(v) {
		twin := p.copyBefore(v, earlier)
		loc := f.Instr(twin).Loc
		if p.dropPromises(twin); loc == f.Instr(earlier).Loc {
			f.Instr(twin).Loc = loc
		}
		if f.HasName(v) {
			f.TakeName(twin, v)
			f.SetName(v, f.Name(twin), ".old")
		}
	}
	for phi := range p.phis(other) {
		p.edit.AddIncoming(phi, p.copyOf(p.edit.Incoming(phi, b)), pred)
	}
	f.SetOperand(earlier, 2-side, other.Value())
	builder := irbuild.At(f, earlier)
	op := [...]ir.Op{ir.OpOr, ir.OpAnd}[side]
	f.SetOperand(earlier, 0, p.logic(&builder, op, f.Operand(earlier, 0), p.copyOf(f.Operand(branch, 0)), "or.cond"))
	p.setMetadata(earlier, ir.MDProf, 0)
	irbuild.KeepMetadata(f, earlier, f.Instr(branch).Attach, ir.MDLoop)
}

func (p *Pass) copyOf(v ir.Value) ir.Value {
	if p.copies.Has(v) {
		return p.copies.Get(v)
	}
	return v
}

// copyBefore makes a copy of v that uses the copies of its operands.
func (p *Pass) copyBefore(v, before ir.Value) ir.Value {
	f := p.f
	twin := f.Clone(v)
	for i, operand := range f.Operands(twin) {
		if p.copies.Has(operand) {
			f.SetOperand(twin, i, p.copies.Get(operand))
		}
	}
	f.InsertBefore(twin, before)
	p.copies.Set(v, twin)
	return twin
}

// mergeBareBranch merges a block that is only a branch into a predecessor's branch that shares a destination.
func (p *Pass) mergeBareBranch(b ir.Block, branch ir.Value) bool {
	f := p.f
	if p.start(b) != branch {
		return false
	}
	for pred := range f.Predecessors(b) {
		earlier := p.branchOf(pred)
		if earlier == ir.NoValue || pred == b {
			continue
		}
		from, side := p.sharedSides(earlier, branch, [4][2]int{{0, 0}, {0, 1}, {1, 0}, {1, 1}})
		if from < 0 || p.target(branch, 0) == b || p.target(branch, 1) == b || p.isLikely(earlier, from) {
			continue
		}
		common, other := p.target(branch, side), p.target(branch, 1-side)
		if p.countPhis(common) > maxSelects {
			continue
		}
		builder := irbuild.At(f, earlier)
		conditions := [...]ir.Value{f.Operand(earlier, 0), f.Operand(branch, 0)}
		for i, negate := range [...]int{from, side} {
			if negate == 1 {
				conditions[i] = p.not(&builder, conditions[i], f.Name(conditions[i]), ".not")
			}
		}
		f.SetOperand(earlier, 0, p.logic(&builder, ir.OpOr, conditions[0], conditions[1], "brmerge"))
		f.SetOperand(earlier, 1, common.Value())
		f.SetOperand(earlier, 2, other.Value())
		p.setMetadata(earlier, ir.MDProf, 0)
		p.edit.CopyEdge(pred, other, b)
		for phi := range p.phis(common) {
			if direct, passed := p.edit.Incoming(phi, pred), p.edit.Incoming(phi, b); direct != passed {
				p.edit.SetIncoming(phi, pred, builder.Select(conditions[0], direct, passed, f.Name(direct), ".mux"))
			}
		}
		return true
	}
	return false
}

// countPhis counts the phis of a block, up to one more than may become selects.
func (p *Pass) countPhis(b ir.Block) (n int) {
	for v := p.f.First(b); p.f.Op(v) == ir.OpPhi && n <= maxSelects; v = p.f.Next(v) {
		n++
	}
	return n
}

// mergeCrossedBranches makes an xor of a branch to two bare branches that take one condition in opposite ways.
func (p *Pass) mergeCrossedBranches(branch ir.Value) bool {
	f := p.f
	x, y := p.branchOf(p.target(branch, 0)), p.branchOf(p.target(branch, 1))
	if x == ir.NoValue || y == ir.NoValue || p.start(f.BlockOf(x)) != x || p.start(f.BlockOf(y)) != y || f.Operand(x, 0) != f.Operand(y, 0) {
		return false
	}
	for side := range 2 {
		if to := p.target(x, side); to != p.target(y, 1-side) || p.hasPhis(to) || to == f.BlockOf(branch) || to == f.BlockOf(x) || to == f.BlockOf(y) {
			return false
		}
	}
	builder := irbuild.At(f, branch)
	f.SetOperand(branch, 0, builder.Binary(ir.OpXor, 0, f.Operand(branch, 0), f.Operand(x, 0)))
	f.SetOperand(branch, 1, f.Operand(x, 2))
	f.SetOperand(branch, 2, f.Operand(x, 1))
	p.setMetadata(branch, ir.MDProf, 0)
	return true
}
