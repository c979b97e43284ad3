// Package adce takes every instruction to be dead until something with an effect needs it. So it
// also erases dead cycles of phis, and turns a branch that decides nothing live into a jump. It
// keeps every loop, since that may not end, and deletes no block.
package adce

import (
	"slices"

	"splinter/core/analysis"
	"splinter/core/cfg"
	"splinter/core/debuginfo"
	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/pass"
)

// Pass is the pass, with its scratch space. The zero Pass is ready.
type Pass struct {
	f      *ir.Function
	edit   cfg.Editor
	tree   analysis.PostDomTree
	live   []bool // by Value
	blocks []blockState
	work   []ir.Value
	// deciding holds the blocks for which the branches that lead to them are still to be marked.
	deciding []ir.Block
	// needed holds the scopes and locations of live code, and the assign ids of live writes.
	needed ir.Set[ir.MD]
}

type blockState struct {
	live bool
	// matters is set if it is visible whether control passes the block.
	matters  bool
	livePhis bool
	returns  bool   // every path from the block ends in one and the same ret
	rank     uint32 // in a postorder of the reversed graph, so it grows towards the exits
}

// Run erases the dead code of a function.
func (p *Pass) Run(_ *pass.Context, f *ir.Function) {
	p.f, p.live, p.blocks = f, ir.Zeroed(p.live, f.NumValues()), ir.Zeroed(p.blocks, f.NumBlocks()+1)
	p.deciding = p.deciding[:0]
	p.edit.Reset(f)
	p.markEffects()
	p.markOperands()
	if p.hasDeadBranch() {
		p.markControl()
	}
	p.sweep()
}

func isChoice(f *ir.Function, v ir.Value) bool {
	return f.Op(v) == ir.OpSwitch || f.Op(v) == ir.OpBr && len(f.Operands(v)) > 1
}

func (p *Pass) markEffects() {
	f := p.f
	for b := range f.Blocks() {
		for v := range f.Instrs(b) {
			if op := f.Op(v); op != ir.OpBr && op != ir.OpSwitch && (op.IsTerminator() || op.IsPad() || facts.HasSideEffects(f, v)) {
				p.mark(v)
			}
		}
	}
	p.markBlock(f.Entry())
}

func (p *Pass) hasDeadBranch() bool {
	for b := range p.f.Blocks() {
		if last := p.f.Last(b); !p.live[last] && isChoice(p.f, last) {
			return true
		}
	}
	return false
}

// markControl marks the branches that close loops, those that choose between ways of not
// returning, and those that live code depends on.
func (p *Pass) markControl() {
	f := p.f
	p.edit.BackEdges(func(from, _ ir.Block) { p.mark(f.Last(from)) })
	p.tree.Build(f)
	for rank, b := range slices.Backward(p.tree.Postorder()) {
		if b == p.tree.Exit {
			continue
		}
		state := &p.blocks[b]
		state.rank, state.returns = uint32(rank), f.Op(f.Last(b)) == ir.OpRet || p.blocks[p.tree.Idom(b)].returns
		if !state.returns {
			p.mark(f.Last(b))
		}
	}
	for p.markOperands(); len(p.deciding) > 0; p.markOperands() {
		b := p.deciding[len(p.deciding)-1]
		p.deciding = p.deciding[:len(p.deciding)-1]
		for _, controller := range p.tree.TakeControllers(b) {
			p.mark(f.Last(controller))
		}
	}
}

func (p *Pass) mark(v ir.Value) {
	f := p.f
	if p.live[v] {
		return
	}
	p.live[v], p.work = true, append(p.work, v)
	b := f.BlockOf(v)
	if b == ir.NoBlock {
		return
	}
	if p.markBlock(b); v == f.Last(b) && cfg.JumpTarget(f, b) == ir.NoBlock {
		for successor := range f.Successors(b) {
			p.markBlock(successor)
		}
	}
	if f.Op(v) == ir.OpPhi && !p.blocks[b].livePhis {
		p.blocks[b].livePhis = true
		for pred := range f.Predecessors(b) {
			p.markMatters(pred)
		}
	}
}

func (p *Pass) markBlock(b ir.Block) {
	p.blocks[b].live = true
	p.markMatters(b)
}

func (p *Pass) markMatters(b ir.Block) {
	if !p.blocks[b].matters {
		p.blocks[b].matters, p.deciding = true, append(p.deciding, b)
	}
}

func (p *Pass) markOperands() {
	for len(p.work) > 0 {
		v := p.work[len(p.work)-1]
		p.work = p.work[:len(p.work)-1]
		for _, operand := range p.f.Operands(v) {
			if operand.IsLocal() && !p.f.Op(v).IsDebug() {
				p.mark(operand)
			}
		}
	}
}

// sweep erases the dead instructions, and the debug records of scopes in which no code is left.
func (p *Pass) sweep() {
	f := p.f
	p.needed.Clear()
	dead := p.work[:0]
	for b := range f.Blocks() {
		for v := range f.Instrs(b) {
			switch op := f.Op(v); {
			case p.live[v] || p.blocks[b].live && op == ir.OpBr && !isChoice(f, v):
				p.noteDebugInfo(v)
			case !op.IsTerminator():
				dead = append(dead, v)
			}
		}
	}
	for _, v := range slices.Backward(dead) {
		if !f.Op(v).IsDebug() {
			debuginfo.Salvage(f, v)
		}
	}
	for _, v := range dead {
		if !f.Op(v).IsDebug() || !p.describesLiveCode(v) {
			cfg.Discard(f, v)
		}
	}
	p.work = dead[:0]
	for b := range f.Blocks() {
		if last := f.Last(b); isChoice(f, last) && !p.live[last] {
			p.edit.JumpTo(b, p.towardsExit(b))
		}
	}
}

// towardsExit picks a successor such that following the picks cannot go round in a circle.
func (p *Pass) towardsExit(b ir.Block) (best ir.Block) {
	for successor := range p.f.Successors(b) {
		if best == ir.NoBlock || p.blocks[successor].rank > p.blocks[best].rank {
			best = successor
		}
	}
	return best
}

func (p *Pass) noteDebugInfo(v ir.Value) {
	m, in := p.f.Module, p.f.Instr(v)
	if in.Attach != 0 {
		p.needed.Add(debuginfo.AssignID(p.f, v))
	}
	for at := in.Loc; m.NodeKind(at) == ir.DILocation && p.needed.Add(at); at = m.NodeOperands(at)[ir.LocationInlinedAt] {
		scope := m.NodeOperands(at)[ir.LocationScope]
		for scope.IsNode() && p.needed.Add(scope) && m.NodeKind(scope) > ir.DISubprogram {
			scope = m.Field(scope, "scope")
		}
	}
}

func (p *Pass) describesLiveCode(record ir.Value) bool {
	f, m := p.f, p.f.Module
	if f.Op(record) == ir.OpDbgAssign && p.needed.Has(f.Operand(record, ir.DbgAssignID).Metadata()) {
		return true
	}
	at := f.Instr(record).Loc
	return m.NodeKind(at) == ir.DILocation && p.needed.Has(m.NodeOperands(at)[ir.LocationScope])
}
