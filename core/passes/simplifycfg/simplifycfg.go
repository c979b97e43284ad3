// Package simplifycfg tidies control flow, as LLVM's pass does with its default options. It deletes,
// joins and bypasses blocks, merges branches, and trades short conditional code for selects.
//
// It sweeps over the blocks until nothing changes. At each block it tries its rewrites in LLVM's
// order and within LLVM's limits, since the result depends on both. No rewrite needs dominators.
package simplifycfg

import (
	"slices"

	"splinter/core/cfg"
	"splinter/core/ir"
	"splinter/core/irbuild"
	"splinter/core/pass"
)

const (
	// After plainSweeps, a change is followed up among its neighbours at once. Otherwise each level of
	// a deep nest would cost a sweep.
	plainSweeps = 12
	maxSweeps   = 64
	// maxScan bounds the neighbours or instructions that one rewrite looks at.
	maxScan = 128
)

// Pass is the pass, with its scratch space. The zero Pass is ready.
type Pass struct {
	c    *pass.Context
	f    *ir.Function
	m    *ir.Module
	edit cfg.Editor

	headers ir.Set[ir.Block] // of loops, which keep the empty blocks that give them one entry and one latch
	sweeps  int
	// fuel bounds the rewrites, some of which can undo others in odd cycles.
	fuel int
	// edgeBudget bounds the edges that move in bulk, which could otherwise be passed on from block to block.
	edgeBudget int
	nearby     []ir.Block
	changed    bool

	marked        ir.Set[ir.Block]
	copies        ir.Table[ir.Value, ir.Value]
	twins         ir.Table[ir.Block, ir.Block]
	preds, blocks []ir.Block
	values        []ir.Value
	keys          []uint64
	mine, theirs  []arm
}

// Run simplifies the control flow of a function.
func (p *Pass) Run(c *pass.Context, f *ir.Function) {
	p.c, p.f, p.m = c, f, f.Module
	p.sweeps, p.fuel, p.edgeBudget = 0, 16*f.NumValues()+1024, 8*f.NumValues()
	p.edit.Reset(f)
	p.prune()
	p.mergeExits(ir.OpRet, "common.ret")
	p.mergeExits(ir.OpResume, "common.resume")
	for first := true; ; first = false {
		changed := p.settle()
		if first && !changed || !p.prune() && (first || !changed) {
			return
		}
	}
}

// settle sweeps until nothing changes, and reports whether anything did.
func (p *Pass) settle() bool {
	f, fuel := p.f, p.fuel
	p.headers.Clear()
	p.edit.BackEdges(func(_, to ir.Block) { p.headers.Add(to) })
	for before := -1; before != p.fuel && p.sweeps < maxSweeps; p.sweeps++ {
		p.c.Yield()
		before = p.fuel
		for b := f.Entry(); b != ir.NoBlock; {
			next := f.NextBlock(b)
			if p.sweeps < plainSweeps {
				p.visit(b)
			} else {
				p.chase(b)
			}
			for b = next; b != ir.NoBlock && !cfg.Exists(f, b); {
				b = f.NextBlock(b)
			}
		}
	}
	return fuel != p.fuel
}

// chase visits a block and, for as long as that changes something, the blocks around the change.
func (p *Pass) chase(b ir.Block) {
	for p.nearby = append(p.nearby[:0], b); len(p.nearby) > 0; {
		rest := len(p.nearby) - 1
		b, p.nearby = p.nearby[rest], p.nearby[:rest]
		if !cfg.Exists(p.f, b) || len(p.f.Operands(p.f.Last(b))) > maxScan || cfg.CountPreds(p.f, b, maxScan) == maxScan {
			if rest == 0 && cfg.Exists(p.f, b) {
				p.visit(b)
			}
			continue
		}
		p.nearby = slices.AppendSeq(slices.AppendSeq(p.nearby, p.f.Predecessors(b)), p.f.Successors(b))
		fuel := p.fuel
		if p.visit(b); fuel == p.fuel {
			p.nearby = p.nearby[:rest]
		}
	}
}

// visit rewrites a block until it is gone or nothing more applies.
func (p *Pass) visit(b ir.Block) {
	for again := true; again && p.fuel > 0 && cfg.Exists(p.f, b); {
		p.changed = false
		if again = p.rewrite(b); again || p.changed {
			p.fuel--
		}
	}
}

// rewrite reports whether the block should be looked at again at once. Other changes set p.changed.
func (p *Pass) rewrite(b ir.Block) bool {
	f := p.f
	if p.removeIfOrphan(b) {
		return false
	}
	p.changed = p.foldTerminator(b)
	if f.Op(f.First(b)) == ir.OpPhi {
		if p.mergeEqualPhis(b); p.dropUndefinedEdges(b) {
			return true
		}
	}
	if p.join(b) || p.flatten(b) {
		p.changed = true
		return false
	}
	switch last := f.Last(b); f.Op(last) {
	case ir.OpBr:
		if len(f.Operands(last)) > 1 {
			return p.rewriteBranch(b)
		}
		return p.rewriteJump(b)
	case ir.OpSwitch:
		return p.rewriteSwitch(b)
	case ir.OpResume:
		p.dropEmptyCleanups(b)
	case ir.OpUnreachable:
		p.spreadUnreachable(b)
	}
	return false
}

func (p *Pass) mayMoveEdges(n int) bool {
	const few = 16
	if n > few {
		p.edgeBudget -= n
	}
	return n <= few || p.edgeBudget >= 0
}

func (p *Pass) removeIfOrphan(b ir.Block) bool {
	f := p.f
	if b == f.Entry() || p.edit.Pinned(b) || f.FirstUse(b.Value()) != ir.NoUse && cfg.SinglePred(f, b) != b {
		return false
	}
	p.edit.Remove(b)
	p.changed = true
	return true
}

// join appends b to its predecessor. A long block joins from the top of its run, so that it moves only once.
func (p *Pass) join(b ir.Block) bool {
	if first := p.f.FirstUse(b.Value()); first != ir.NoUse {
		if branch := p.f.User(first); p.branchOf(p.f.BlockOf(branch)) == branch && p.target(branch, 0) == p.target(branch, 1) && cfg.CountPreds(p.f, b, 3) == 2 {
			p.edit.JumpTo(p.f.BlockOf(branch), b)
			p.changed = true
		}
	}
	if p.edit.Joinable(b) == ir.NoBlock || p.size(b, maxScan) < maxScan {
		return p.edit.Join(b)
	}
	p.marked.Clear()
	for p.edit.Joinable(b) != ir.NoBlock && p.marked.Add(b) {
		b = p.edit.Joinable(b)
	}
	p.edit.JoinAfter(b)
	return true
}

// size counts the instructions of a block, up to a limit.
func (p *Pass) size(b ir.Block, limit int) (n int) {
	for v := p.start(b); v != ir.NoValue && n < limit; v = p.next(v) {
		n++
	}
	return n
}

func (p *Pass) start(b ir.Block) ir.Value { return p.f.SkipDebug(p.f.First(b)) }

func (p *Pass) next(v ir.Value) ir.Value { return p.f.SkipDebug(p.f.Next(v)) }

// body returns the first instruction of a block that is no phi.
func (p *Pass) body(b ir.Block) ir.Value { return p.f.SkipDebug(p.f.FirstNonPhi(b)) }

func (p *Pass) hasPhis(b ir.Block) bool { return p.f.Op(p.f.First(b)) == ir.OpPhi }

// phis yields the phis of a block. The loop may erase the one that it is given.
func (p *Pass) phis(b ir.Block) func(func(ir.Value) bool) {
	return func(yield func(ir.Value) bool) {
		for v := range p.f.Instrs(b) {
			if p.f.Op(v) != ir.OpPhi || !yield(v) {
				return
			}
		}
	}
}

// branchOf returns the conditional branch that ends a block, or NoValue.
func (p *Pass) branchOf(b ir.Block) ir.Value {
	if last := p.f.Last(b); p.f.Op(last) == ir.OpBr && len(p.f.Operands(last)) == 3 {
		return last
	}
	return ir.NoValue
}

// target returns where a conditional branch goes: side 0 if its condition holds, and side 1 if not.
func (p *Pass) target(branch ir.Value, side int) ir.Block { return p.f.Operand(branch, 1+side).Block() }

// uniquePreds lists each predecessor once, in p.preds.
func (p *Pass) uniquePreds(b ir.Block) []ir.Block {
	p.marked.Clear()
	p.preds = p.preds[:0]
	for pred := range p.f.Predecessors(b) {
		if p.marked.Add(pred) {
			p.preds = append(p.preds, pred)
		}
	}
	return p.preds
}

// retire erases a terminator that has been replaced, and the code that only computed its condition.
func (p *Pass) retire(branch ir.Value) {
	condition := p.f.Operand(branch, 0)
	p.f.Erase(branch)
	p.edit.Dead.EraseIfDead(p.f, condition)
}

func (p *Pass) jumpTo(b, to ir.Block) { p.edit.Dead.EraseIfDead(p.f, p.edit.JumpTo(b, to)) }

func (p *Pass) setMetadata(v ir.Value, kind ir.MDKind, node ir.MD) {
	in := p.f.Instr(v)
	in.Attach = p.m.WithAttached(in.Attach, kind, node)
}

func (p *Pass) metadata(v ir.Value, kind ir.MDKind) ir.MD {
	return p.m.Attached(p.f.Instr(v).Attach, kind)
}

func (p *Pass) not(b *irbuild.Builder, v ir.Value, name ...string) ir.Value {
	return b.Binary(ir.OpXor, 0, v, p.m.Bool(true), name...)
}
