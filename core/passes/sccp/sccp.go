// Package sccp is sparse conditional constant propagation (Wegman and Zadeck) with intervals. It
// assumes that no block runs and no value varies until it is shown otherwise. Then it puts in the
// constants, drops the edges and blocks that cannot run, and adds the flags that the intervals prove.
package sccp

import (
	"splinter/core/cfg"
	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/pass"
)

// Pass is the pass, with its scratch space. The zero Pass is ready.
type Pass struct {
	f    *ir.Function
	m    *ir.Module
	edit cfg.Editor

	values   []valueState
	fields   []cell
	runs     ir.Set[ir.Block]
	feasible ir.Set[ir.Use] // the operands of terminators whose edges can be taken
	sources  ir.Set[ir.Block]

	work, waiting, operands []ir.Value
	blocks, order           []ir.Block

	facts        facts.Function
	relations    []relation
	innermost    ir.Table[ir.Value, uint32] // the newest relation of each value
	scopes       []scope
	missing      []uint32
	firstStandIn ir.Value
	origins      []ir.Value // what each stand-in stands for
}

type valueState struct {
	cell
	firstField      uint32 // where the cells of a struct start, or 0
	visited, queued bool
}

// RunModule takes the functions in order. They are not independent, since each may use what has
// been found out about the results of those before it.
func (p *Pass) RunModule(c *pass.Context) {
	c.EachBody(func(f *ir.Function) {
		if !c.Skips(f.Global) {
			p.run(c, f)
		}
	})
}

func (p *Pass) run(c *pass.Context, f *ir.Function) {
	p.f, p.m = f, f.Module
	p.addStandIns()
	p.values, p.fields = ir.Zeroed(p.values, f.NumValues()), append(p.fields[:0], cell{})
	p.runs.Clear()
	p.feasible.Clear()
	for i := range f.NumArgs() {
		p.values[f.Arg(i)].cell = p.stated(f.Arg(i))
	}
	p.enter(f.Entry())
	for len(p.work)+len(p.blocks) > 0 {
		c.Yield()
		p.solve()
		p.giveUpWaiting()
	}
	p.promiseResult()
	p.rewrite()
}

func (p *Pass) solve() {
	for len(p.work)+len(p.blocks) > 0 {
		for len(p.work) > 0 {
			v := p.work[len(p.work)-1]
			p.work, p.values[v].queued = p.work[:len(p.work)-1], false
			p.visit(v)
		}
		for len(p.blocks) > 0 {
			b := p.blocks[len(p.blocks)-1]
			p.blocks = p.blocks[:len(p.blocks)-1]
			for v := range p.f.Instrs(b) {
				p.visit(v)
				if p.values[v].visited = true; p.isWaiting(v) {
					p.waiting = append(p.waiting, v)
				}
			}
		}
	}
}

func (p *Pass) isWaiting(v ir.Value) bool {
	return p.values[v].level == unseen && p.f.TypeOf(v) != ir.Void && p.values[v].firstField == 0 && !p.f.Op(v).IsDebug()
}

// giveUpWaiting takes the instructions that still wait for an undefined operand to be anything.
func (p *Pass) giveUpWaiting() {
	for _, v := range p.waiting {
		// A load waits only for an address that it may not read.
		if p.isWaiting(v) && p.f.Op(v) != ir.OpLoad {
			p.update(v, unknowable)
		}
	}
	p.waiting = p.waiting[:0]
}

func (p *Pass) enter(b ir.Block) bool {
	fresh := p.runs.Add(b)
	if fresh {
		p.blocks = append(p.blocks, b)
	}
	return fresh
}

func (p *Pass) queue(v ir.Value) {
	if state := &p.values[v]; state.visited && !state.queued && (state.level != anything || p.f.Op(v).IsTerminator()) {
		state.queued, p.work = true, append(p.work, v)
	}
}

func (p *Pass) queueUsers(v ir.Value) {
	for u := p.f.FirstUse(v); u != ir.NoUse; u = p.f.NextUse(u) {
		user := p.f.User(u)
		p.queue(user)
		// The parts of arithmetic with overflow are worked out where they are extracted.
		if p.f.IntrinsicOf(user) == ir.OtherIntrinsic && p.m.Kind(p.f.TypeOf(user)) == ir.KindStruct {
			for part := range p.f.Uses(user) {
				p.queue(p.f.User(part))
			}
		}
	}
}

func (p *Pass) update(v ir.Value, c cell) {
	if p.values[v].merge(c, maxGrowth) {
		p.queueUsers(v)
	}
}

// follow notes that the edge in operand i of a terminator can be taken.
func (p *Pass) follow(branch ir.Value, i int) {
	f := p.f
	if to := f.Operand(branch, i); to.IsBlock() && p.feasible.Add(f.OperandUse(branch, i)) && !p.enter(to.Block()) {
		for phi := f.First(to.Block()); f.Op(phi) == ir.OpPhi; phi = f.Next(phi) {
			p.queue(phi)
		}
	}
}

// visitTerminator follows the edges that can be taken. To branch on undef is undefined, so that takes none.
func (p *Pass) visitTerminator(branch ir.Value) {
	operands, op := p.f.Operands(branch), p.f.Op(branch)
	c := unknowable
	if op == ir.OpSwitch || op == ir.OpIndirectBr || op == ir.OpBr && len(operands) > 1 {
		c = p.cell(operands[0])
	}
	switch kind := p.m.ConstKind(c.constant); {
	case c.isPending():
	case op == ir.OpBr && c.isNumber():
		p.follow(branch, 2-int(c.interval.Low))
	case op == ir.OpSwitch && (c.level == ranged && (!c.orUndef || c.isNumber()) || kind == ir.ConstInt):
		matches := uint64(0)
		for i := 2; i < len(operands); i += 2 {
			if operands[i] == c.constant || c.level == ranged && c.interval.Has(p.m.Const(operands[i]).Bits) {
				matches++
				p.follow(branch, i+1)
			}
		}
		if matches <= c.interval.Span {
			p.follow(branch, 1)
		}
	default:
		for i, operand := range operands {
			if kind != ir.ConstBlockAddress || operand == p.m.BlockRefs[p.m.Const(c.constant).Aux].Block.Value() {
				p.follow(branch, i)
			}
		}
	}
}
