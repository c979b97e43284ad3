package simplifycfg

import (
	"cmp"
	"slices"

	"splinter/core/cfg"
	"splinter/core/eval"
	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/irbuild"
	"splinter/core/passes/simplify"
)

// chain is a tree of ors, or of ands, whose leaves but one compare the same value with numbers.
type chain struct {
	tested, extra ir.Value
	anyOf         bool // an or: the numbers are those for which it holds, and otherwise those for which it fails
	leaves        int
}

// gather lists the numbers of a chain in p.values. If tested is set already, that is the value to look for.
func (p *Pass) gather(c *chain, root ir.Value) (rival ir.Value, ok bool) {
	var buffer [32]ir.Value
	stack := append(buffer[:0], root)
	p.values, c.leaves, c.extra = p.values[:0], 0, ir.NoValue
	p.copies.Clear()
	for steps := 0; len(stack) > 0; steps++ {
		v := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; steps == 4*maxScan {
			return ir.NoValue, false
		}
		if first, second := simplify.Conjuncts(p.f, v, !c.anyOf); first != ir.NoValue {
			for _, part := range [...]ir.Value{second, first} {
				if !p.copies.Has(part) {
					if stack = append(stack, part); part.IsLocal() {
						p.copies.Set(part, part)
					}
				}
			}
			continue
		}
		before := len(p.values)
		if tested := p.appendNumbers(v, c.anyOf); tested != ir.NoValue && cmp.Or(c.tested, tested) == tested {
			c.tested = tested
			c.leaves++
			continue
		} else if tested != ir.NoValue {
			rival = tested
		}
		if p.values = p.values[:before]; c.extra != ir.NoValue {
			return rival, false
		}
		c.extra = v
	}
	return rival, c.leaves > 1
}

// appendNumbers adds to p.values the few numbers for which a comparison has a truth value, and returns what it compares.
func (p *Pass) appendNumbers(compare ir.Value, truth bool) ir.Value {
	const maxNumbers = 8
	f := p.f
	if inner := simplify.Negated(f, compare); inner != ir.NoValue {
		compare, truth = inner, !truth
	}
	if v, number, equals := p.equality(compare); v != ir.NoValue && equals == truth {
		p.values = append(p.values, number)
		return v
	}
	if f.Op(compare) != ir.OpICmp {
		return ir.NoValue
	}
	v, pred := f.Operand(compare, 0), f.Instr(compare).Predicate()
	if _, ok := facts.Number(p.m, f.Operand(compare, 1)); !ok {
		return ir.NoValue
	}
	if !truth {
		pred = eval.Inverse(pred)
	}
	r := simplify.Satisfying(pred, facts.IntervalOf(f, f.Operand(compare, 1)))
	if r.Span >= maxNumbers || r.IsFull() {
		return ir.NoValue
	}
	if f.Op(v) == ir.OpAdd {
		if offset, ok := facts.Number(p.m, f.Operand(v, 1)); ok {
			v, r.Low = f.Operand(v, 0), r.Low-offset
		}
	}
	for i := range r.Span + 1 {
		p.values = append(p.values, p.m.Int(f.TypeOf(v), r.Low+i))
	}
	return v
}

// chainToSwitch turns a branch on a chain into a switch, or into one comparison if its numbers leave no gap.
func (p *Pass) chainToSwitch(b ir.Block, branch ir.Value) bool {
	f := p.f
	root := f.Operand(branch, 0)
	either, _ := simplify.Conjuncts(f, root, false)
	c := chain{anyOf: either != ir.NoValue}
	if op := f.Op(root); op != ir.OpAnd && op != ir.OpOr && op != ir.OpSelect {
		return false
	}
	rival, ok := p.gather(&c, root)
	if !ok && rival != ir.NoValue {
		c.tested = rival
		_, ok = p.gather(&c, root)
	}
	if !ok {
		return false
	}
	slices.SortFunc(p.values, func(a, b ir.Value) int { return p.compareNumbers(b, a) })
	numbers := slices.Compact(p.values)
	hit, miss := p.target(branch, 0), p.target(branch, 1)
	if !c.anyOf {
		hit, miss = miss, hit
	}
	if c.extra != ir.NoValue {
		if len(numbers) < 2 || p.m.HasAttr(f.Global.Attrs, ir.FnSlot, ir.AttrSanitizeMemory) {
			return false
		}
		b = p.testFirst(b, &c, hit)
	}
	builder := irbuild.At(f, branch)
	t, span := f.TypeOf(numbers[0]), uint64(len(numbers)-1)
	greatest, fits := facts.Number(p.m, numbers[0])
	if least, _ := facts.Number(p.m, numbers[span]); fits && greatest-least == span && span < facts.MaskOf(p.m, t) {
		builder.CondBr(p.isBetween(&builder, p.asInteger(&builder, c.tested), least, greatest), hit, miss)
	} else {
		p.mine = p.mine[:0]
		for i, number := range numbers {
			if p.mine = append(p.mine, arm{number, hit}); i > 0 {
				p.edit.CopyEdge(b, hit, b)
			}
		}
		p.newSwitch(&builder, c.tested, miss, p.mine)
	}
	p.retire(branch)
	return true
}

// testFirst branches on the odd leaf of a chain before the rest, whose new block it returns.
func (p *Pass) testFirst(b ir.Block, c *chain, hit ir.Block) ir.Block {
	f := p.f
	branch := f.Last(b)
	rest, builder := cfg.NewBlock(f, f.NextBlock(b), branch, "switch.early.test")
	for to := range f.Successors(b) {
		p.edit.MoveEdge(b, to, rest)
	}
	f.Unplace(branch)
	builder.Place(branch)
	builder.SetEnd(b)
	// The chain may have decided before it came to this leaf, and so have ignored poison in it.
	if !facts.IsWellDefined(f, c.extra) {
		c.extra = builder.Emit(&ir.Instr{Op: ir.OpFreeze, Type: ir.I1}, c.extra)
	}
	if c.anyOf {
		builder.CondBr(c.extra, hit, rest)
	} else {
		builder.CondBr(c.extra, rest, hit)
	}
	p.edit.CopyEdge(b, hit, rest)
	return rest
}

func (p *Pass) isBetween(builder *irbuild.Builder, v ir.Value, least, greatest uint64) ir.Value {
	t := p.f.TypeOf(v)
	mask := facts.MaskOf(p.m, t)
	switch sign := mask ^ mask>>1; {
	case least == greatest:
		return builder.ICmp(ir.IntEQ, v, p.m.Int(t, least))
	case least == 0:
	case least == sign && greatest != mask:
		return builder.ICmp(ir.IntSLT, v, p.m.Int(t, greatest+1))
	case greatest == mask:
		return builder.ICmp(ir.IntUGE, v, p.m.Int(t, least))
	default:
		v = builder.Binary(ir.OpAdd, 0, v, p.m.Int(t, -least))
	}
	return builder.ICmp(ir.IntULT, v, p.m.Int(t, greatest-least+1))
}
