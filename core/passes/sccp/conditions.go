package sccp

import (
	"slices"

	"splinter/core/cfg"
	"splinter/core/eval"
	"splinter/core/ir"
	"splinter/core/passes/simplify"
)

// Behind a branch or an assumption, more is known of the values in its condition. So that a value
// still has one cell, the uses there get a stand-in for the time of the pass: a bitcast with a
// second operand and a predicate, which says "operand 0, known to stand in this relation to operand 1".

// relation is what one condition shows of one value.
type relation struct {
	value, other ir.Value
	pred         ir.Predicate
	before       ir.Value // where the stand-in goes
	standIn      ir.Value // made when first needed
	outer        uint32   // the relation that held of the value before, or 0
}

// scope is a block on the path down the dominator tree.
type scope struct{ end, relations int }

func (p *Pass) isStandIn(v ir.Value) bool { return v >= p.firstStandIn && v.IsLocal() }

func (p *Pass) addStandIns() {
	f := p.f
	p.firstStandIn = ir.Value(f.NumValues())
	p.relations, p.scopes = append(p.relations[:0], relation{}), p.scopes[:0]
	p.innermost.Clear()
	p.facts.Reset(f)
	tree := p.facts.Tree()
	p.order = ir.Zeroed(p.order, len(tree.Postorder()))
	for _, b := range tree.Postorder() {
		first, _ := tree.Subtree(b)
		p.order[first] = b
	}
	for first, b := range p.order {
		for top := len(p.scopes) - 1; top >= 0 && p.scopes[top].end <= first; top-- {
			p.forget(p.scopes[top].relations)
			p.scopes = p.scopes[:top]
		}
		_, size := tree.Subtree(b)
		p.scopes = append(p.scopes, scope{first + size, len(p.relations)})
		if cfg.SinglePred(f, b) != ir.NoBlock {
			p.learnEdge(f.FirstUse(b.Value()))
		}
		p.renameIn(b)
	}
}

func (p *Pass) renameIn(b ir.Block) {
	f := p.f
	for v := f.FirstNonPhi(b); v != ir.NoValue; v = f.Next(v) {
		if f.Op(v).IsDebug() {
			continue
		}
		for i := 0; len(p.relations) > 1 && i < len(f.Operands(v)); i++ {
			p.rename(f.OperandUse(v, i))
		}
		if f.IntrinsicOf(v) == ir.Assume {
			p.learn(p.original(f.Operand(v, 0)), true, f.Next(v))
		}
	}
	branch := f.Last(b)
	p.sources.Clear()
	for i, n := 0, len(f.Operands(branch)); i < n; i++ {
		to := f.Operand(branch, i)
		if !to.IsBlock() || !isSolvable(f, f.First(to.Block())) || !p.sources.Add(to.Block()) {
			continue
		}
		known, entries := len(p.relations), f.Operands(f.First(to.Block()))
		if at := slices.Index(entries, b.Value()); !slices.Contains(entries[at+1:], b.Value()) {
			p.learnEdge(f.OperandUse(branch, i))
		}
		for phi := f.First(to.Block()); len(p.relations) > 1 && f.Op(phi) == ir.OpPhi; phi = f.Next(phi) {
			for at := 1; at < len(f.Operands(phi)); at += 2 {
				if f.Operand(phi, at) == b.Value() {
					p.rename(f.OperandUse(phi, at-1))
				}
			}
		}
		p.forget(known)
	}
}

// isSolvable reports whether v is a phi whose entries are looked at.
func isSolvable(f *ir.Function, v ir.Value) bool {
	return f.Op(v) == ir.OpPhi && len(f.Operands(v)) <= 2*maxPhiEntries
}

// learnEdge notes what holds when a terminator takes the edge in one of its operands, the only one to that block.
func (p *Pass) learnEdge(edge ir.Use) {
	f := p.f
	branch, i := f.User(edge), f.OperandIndex(edge)
	switch op := f.Op(branch); {
	case op == ir.OpBr && i > 0 && f.Used(edge) != f.BlockOf(branch).Value():
		p.learn(p.original(f.Operand(branch, 0)), i == 1, branch)
	case op == ir.OpSwitch && i > 1:
		p.relate(f.Operand(branch, 0), ir.IntEQ, f.Operand(branch, i-1), branch)
	}
}

func (p *Pass) learn(condition ir.Value, truth bool, before ir.Value) {
	const maxParts = 8
	f := p.f
	var buffer [maxParts + 2]ir.Value
	parts := append(buffer[:0], condition)
	for n := 0; n < maxParts && len(parts) > 0; n++ {
		v := parts[len(parts)-1]
		parts = parts[:len(parts)-1]
		if first, second := simplify.Conjuncts(f, v, truth); first != ir.NoValue {
			parts = append(parts, p.original(second), p.original(first))
		}
		p.relate(v, ir.IntEQ, p.m.Bool(truth), before)
		x, y, pred := ir.NoValue, ir.NoValue, ir.IntNE
		switch op := f.Op(v); {
		case op == ir.OpICmp:
			x, y, pred = f.Operand(v, 0), f.Operand(v, 1), f.Instr(v).Predicate()
		case op == ir.OpTrunc && f.Instr(v).Flags&ir.FlagNUW != 0:
			x, y = f.Operand(v, 0), p.m.Zero(f.TypeOf(f.Operand(v, 0)))
		}
		if !truth {
			pred = eval.Inverse(pred)
		}
		if x != y {
			p.relate(x, pred, y, before)
			p.relate(y, eval.Swapped(pred), x, before)
		}
	}
}

func (p *Pass) original(v ir.Value) ir.Value {
	if p.isStandIn(v) {
		return p.origins[v-p.firstStandIn]
	}
	return v
}

func (p *Pass) relate(v ir.Value, pred ir.Predicate, other, before ir.Value) {
	if v = p.original(v); v.IsLocal() && p.f.Op(v) != ir.OpAlloca && (p.innermost.Has(v) || !p.f.HasOneUse(v)) {
		p.relations = append(p.relations, relation{value: v, other: other, pred: pred, before: before, outer: p.innermost.Get(v)})
		p.innermost.Set(v, uint32(len(p.relations)-1))
	}
}

// forget drops all but the first n relations.
func (p *Pass) forget(n int) {
	for _, r := range slices.Backward(p.relations[n:]) {
		p.innermost.Set(r.value, r.outer)
	}
	p.relations = p.relations[:n]
}

// rename makes an operand the stand-in that has all the relations which hold of it.
func (p *Pass) rename(u ir.Use) {
	f, v := p.f, p.f.Used(u)
	at := p.innermost.Get(v)
	if at == 0 {
		return
	}
	p.missing = p.missing[:0]
	for ; at != 0 && p.relations[at].standIn == ir.NoValue; at = p.relations[at].outer {
		p.missing = append(p.missing, at)
	}
	if at != 0 {
		v = p.relations[at].standIn
	}
	for _, at := range slices.Backward(p.missing) {
		r := &p.relations[at]
		v = f.NewInstr(&ir.Instr{Op: ir.OpBitCast, Type: f.TypeOf(v), Mode: uint16(r.pred)}, v, r.other)
		f.InsertBefore(v, r.before)
		r.standIn, p.origins = v, append(p.origins, r.value)
	}
	f.SetUse(u, v)
}

func (p *Pass) removeStandIns() {
	// The oldest goes first, so that no use is moved twice.
	for i := range p.origins {
		if v := p.firstStandIn + ir.Value(i); p.f.Op(v) != ir.OpNone {
			cfg.Replace(p.f, v, p.f.Operand(v, 0))
		}
	}
	p.origins = p.origins[:0]
}

// narrow returns what is known of v where it stands in a relation to another value.
func (p *Pass) narrow(v ir.Value, pred ir.Predicate, other ir.Value) cell {
	c, bound := p.cell(v), p.cell(other)
	switch isPointer := p.m.Kind(p.f.TypeOf(v)) == ir.KindPointer; {
	case bound.level == unseen:
		return cell{}
	case bound.level == ranged && !bound.orUndef || bound.isNumber():
		allowed := simplify.Satisfying(pred, bound.interval)
		if allowed.IsFull() {
			return c
		}
		if c.level != ranged {
			return inInterval(allowed)
		}
		if _, known := simplify.CompareIntervals(ir.IntEQ, allowed, c.interval); known && allowed != c.interval {
			return cell{}
		}
		// To know the one number that a value is not tends to be worth more than a looser bound.
		both := allowed.Meet(c.interval)
		if !c.interval.Covers(both) && c.interval.Span == both.Mask-1 {
			both = c.interval
		}
		return inInterval(both)
	case pred == ir.IntNE && isPointer && p.m.IsZero(bound.constant):
		return cell{level: nonNull}
	// Equal pointers may still lead into different objects, so only null replaces one.
	case pred == ir.IntEQ && (bound.level == nonNull || bound.level == constant && (!isPointer || p.m.IsZero(bound.constant))):
		return bound
	}
	return c
}

// promiseResult states what is known of the function's result as an attribute, for its callers to use.
func (p *Pass) promiseResult() {
	f, m, g := p.f, p.m, p.f.Global
	t := m.Type(g.ValueType).Elem
	if g.Linkage != ir.External && !g.Linkage.IsLocal() || t == ir.Void || m.HasAttr(g.Attrs, ir.FnSlot, ir.AttrNaked) {
		return
	}
	var result cell
	for b := range f.Blocks() {
		if last := f.Last(b); f.Op(last) == ir.OpRet && p.runs.Has(b) {
			result.merge(p.cell(f.Operand(last, 0)), 2*maxGrowth)
		}
	}
	attrs := m.AttrsAt(g.Attrs, ir.ResultSlot)
	switch r := result.interval; {
	case result.orUndef:
		return
	case result.level == nonNull:
		attrs = m.WithAttr(attrs, ir.Attr{Kind: ir.AttrNonNull})
	case result.level == ranged && r.Span > 0:
		if pair, ok := m.FindAttr(attrs, ir.AttrRange); ok {
			r = r.Meet(r.To(m.Const(ir.Value(pair>>32)).Bits, m.Const(ir.Value(pair)).Bits-1))
		}
		attrs = m.WithAttr(attrs, ir.Attr{Kind: ir.AttrRange, Value: ir.Pair(m.Int(m.Scalar(t), r.Low), m.Int(m.Scalar(t), r.Low+r.Span+1))})
	}
	g.Attrs = m.WithAttrsAt(g.Attrs, ir.ResultSlot, attrs)
}
