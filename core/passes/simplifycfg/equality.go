package simplifycfg

import (
	"cmp"
	"slices"

	"splinter/core/cfg"
	"splinter/core/ir"
	"splinter/core/irbuild"
)

// A test is a switch, or a branch on whether a value equals a constant. This file merges tests of one value.

// arm is a constant together with a block, as in a case of a switch.
type arm struct {
	number ir.Value
	to     ir.Block
}

// asNumber returns the integer that a constant, or a null pointer, stands for in a switch; or NoValue.
func (p *Pass) asNumber(v ir.Value) ir.Value {
	switch kind := p.m.ConstKind(v); {
	case kind == ir.ConstInt:
		return v
	case kind == ir.ConstZero && p.f.TypeOf(v) == ir.Ptr:
		return p.m.Zero(p.m.IntPtrType(ir.Ptr))
	}
	return ir.NoValue
}

// equality matches a condition that says whether a value equals, or differs from, a number.
func (p *Pass) equality(condition ir.Value) (tested, number ir.Value, equals bool) {
	f := p.f
	switch op := f.Op(condition); {
	case op == ir.OpICmp && f.Instr(condition).Predicate() <= ir.IntNE && p.asNumber(f.Operand(condition, 1)) != ir.NoValue:
		return f.Operand(condition, 0), p.asNumber(f.Operand(condition, 1)), f.Instr(condition).Predicate() == ir.IntEQ
	case op == ir.OpTrunc && f.Instr(condition).Flags&ir.FlagNUW != 0:
		return f.Operand(condition, 0), p.m.Zero(f.TypeOf(f.Operand(condition, 0))), false
	}
	return ir.NoValue, ir.NoValue, false
}

// tested returns the value that the terminator of b tests, or NoValue. A wide switch with many ways in is left alone.
func (p *Pass) tested(b ir.Block) (v ir.Value) {
	f := p.f
	if last := f.Last(b); f.Op(last) == ir.OpSwitch {
		if limit := maxScan / (len(f.Operands(last)) / 2); cfg.CountPreds(f, b, limit) < limit {
			v = f.Operand(last, 0)
		}
	} else if p.branchOf(b) != ir.NoValue && f.Operand(last, 0).IsLocal() && f.HasOneUse(f.Operand(last, 0)) {
		v, _, _ = p.equality(f.Operand(last, 0))
	}
	if f.Op(v) == ir.OpPtrToInt && f.TypeOf(f.Operand(v, 0)) == ir.Ptr && f.TypeOf(v) == p.m.IntPtrType(ir.Ptr) {
		return f.Operand(v, 0)
	}
	return v
}

// armsOf lists the cases of the test that ends b, and returns its default.
func (p *Pass) armsOf(b ir.Block, arms *[]arm) ir.Block {
	branch := p.f.Last(b)
	operands := p.f.Operands(branch)
	if *arms = (*arms)[:0]; p.f.Op(branch) == ir.OpSwitch {
		for cases := operands[2:]; len(cases) > 0; cases = cases[2:] {
			*arms = append(*arms, arm{cases[0], cases[1].Block()})
		}
		return operands[1].Block()
	}
	_, number, equals := p.equality(operands[0])
	hit, miss := operands[1].Block(), operands[2].Block()
	if !equals {
		hit, miss = miss, hit
	}
	*arms = append(*arms, arm{number, hit})
	return miss
}

func armFor(arms []arm, number ir.Value) int {
	return slices.IndexFunc(arms, func(a arm) bool { return a.number == number })
}

// mergeTests uses what the predecessors of b have found out about the value that it tests.
func (p *Pass) mergeTests(b ir.Block) bool {
	f := p.f
	v := p.tested(b)
	if v == ir.NoValue {
		return false
	}
	if pred := cfg.SinglePred(f, b); pred != ir.NoBlock && pred != b && p.tested(pred) == v && p.narrowTest(b, pred) {
		return true
	}
	last, first := f.Last(b), p.start(b)
	if f.Op(last) == ir.OpSwitch && p.switchOnSelect(b, last) {
		return true
	}
	if first != last && (f.Op(last) == ir.OpSwitch || first != f.Operand(last, 0) || p.next(first) != last) {
		return false
	}
	changed := false
	for _, pred := range slices.Backward(p.uniquePreds(b)) {
		if pred != b && p.tested(pred) == v && p.absorbInto(pred, b, v) {
			changed = true
		}
	}
	return changed
}

// narrowTest drops the cases that the test in the only predecessor rules out.
func (p *Pass) narrowTest(b, pred ir.Block) bool {
	before, fallback := p.armsOf(pred, &p.theirs), p.armsOf(b, &p.mine)
	if before != b {
		number := p.theirs[slices.IndexFunc(p.theirs, func(a arm) bool { return a.to == b })].number
		if i := armFor(p.mine, number); i >= 0 {
			fallback = p.mine[i].to
		}
		p.jumpTo(b, fallback)
		return true
	}
	changed, branch := false, p.f.Last(b)
	for n, a := range slices.Backward(p.mine) {
		if armFor(p.theirs, a.number) < 0 {
			continue
		}
		if changed = true; p.f.Op(branch) == ir.OpSwitch {
			p.edit.RemoveCase(branch, n)
		} else {
			p.jumpTo(b, fallback)
		}
	}
	return changed
}

// absorbInto makes one switch of the test in pred and that in b, which holds nothing else.
func (p *Pass) absorbInto(pred, b ir.Block, v ir.Value) bool {
	f := p.f
	if slices.Contains(f.Operands(f.Last(b)), b.Value()) {
		return false
	}
	for i := 1; i < len(f.Operands(f.Last(b))); i++ {
		if to := f.Operand(f.Last(b), i); to.IsBlock() && !p.agree(to.Block(), b, pred) {
			p.splitEdges(to.Block(), []ir.Block{b}, to.Block(), f.Name(to), ".fold.split")
		}
	}
	fallback, innerFallback := p.armsOf(pred, &p.theirs), p.armsOf(b, &p.mine)
	arms, led := p.theirs, p.values[:0] // led holds the numbers that lead to b
	for i := 0; i < len(arms); {
		if arms[i].to != b {
			i++
			continue
		}
		led, arms[i], arms = append(led, arms[i].number), arms[len(arms)-1], arms[:len(arms)-1]
	}
	kept := len(arms)
	for _, a := range p.mine {
		if i := slices.Index(led, a.number); fallback != b && i >= 0 {
			arms, led = append(arms, a), slices.Delete(led, i, i+1)
		} else if fallback == b && a.to != innerFallback && armFor(arms[:kept], a.number) < 0 {
			arms = append(arms, a)
		}
	}
	if fallback == b {
		fallback = innerFallback
		p.edit.CopyEdge(pred, fallback, b)
	} else {
		slices.SortFunc(led, p.compareNumbers)
		for _, number := range led {
			arms = append(arms, arm{number, innerFallback})
		}
	}
	for _, a := range arms[kept:] {
		p.edit.CopyEdge(pred, a.to, b)
	}
	old := f.Last(pred)
	builder := irbuild.At(f, old)
	p.newSwitch(&builder, v, fallback, arms)
	p.retire(old)
	p.theirs, p.values = arms, led
	return true
}

func (p *Pass) compareNumbers(a, b ir.Value) int {
	if x := p.m.Const(a); p.m.Type(x.Type).Bits <= 64 {
		return cmp.Compare(x.Bits, p.m.Const(b).Bits)
	}
	return p.m.BitsOf(a).Cmp(p.m.BitsOf(b))
}

func (p *Pass) asInteger(builder *irbuild.Builder, v ir.Value) ir.Value {
	if p.f.TypeOf(v) == ir.Ptr {
		return builder.Cast(ir.OpPtrToInt, v, p.m.IntPtrType(ir.Ptr), "magicptr")
	}
	return v
}

func (p *Pass) newSwitch(builder *irbuild.Builder, v ir.Value, fallback ir.Block, arms []arm) {
	branch := builder.Emit(&ir.Instr{Op: ir.OpSwitch, Type: ir.Void}, p.asInteger(builder, v), fallback.Value())
	for _, a := range arms {
		p.addCase(branch, a)
	}
}

func (p *Pass) addCase(branch ir.Value, a arm) {
	p.f.AppendOperand(branch, a.number)
	p.f.AppendOperand(branch, a.to.Value())
	p.setMetadata(branch, ir.MDProf, 0)
}

// absorbTest moves a comparison, all that a block behind a switch on the same value holds, into that switch.
func (p *Pass) absorbTest(b ir.Block, compare ir.Value) bool {
	f := p.f
	pred, to := cfg.SinglePred(f, b), cfg.JumpTarget(f, b)
	v, number, equals := p.equality(compare)
	branch := f.Last(pred)
	if f.Op(branch) != ir.OpSwitch || f.Operand(branch, 0) != v || p.hasPhis(b) || !f.HasOneUse(compare) {
		return false
	}
	if at := f.OperandIndex(f.FirstUse(b.Value())); at != 1 || slices.Contains(f.Operands(branch)[2:], number) {
		cfg.Replace(f, compare, p.m.Bool((at != 1 && f.Operand(branch, at-1) == number) == equals))
		return true
	}
	phi := f.User(f.FirstUse(compare))
	if phi != f.First(to) || p.countPhis(to) != 1 || p.edit.Incoming(phi, b) != compare {
		return false
	}
	edge, builder := cfg.NewBlock(f, b, branch, "switch.edge")
	cfg.Replace(f, compare, p.m.Bool(!equals))
	p.addCase(branch, arm{number, edge})
	builder.Br(to)
	p.edit.AddIncoming(phi, p.m.Bool(equals), edge)
	p.changed = true
	return false
}
