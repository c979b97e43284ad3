package reduce

import (
	"slices"

	"splinter/core/cfg"
	"splinter/core/ir"
)

// editBlocks offers each block that suits an edit, and then removes what the edits have cut off.
// It chooses before it edits, since one edit can change which blocks suit the next.
func (e *editor) editBlocks(suits func(*ir.Function, ir.Block) bool, edit func(*ir.Function, ir.Block)) {
	var chosen []ir.Block
	for f := range e.bodies() {
		chosen = chosen[:0]
		for b := range f.Blocks() {
			if suits(f, b) && e.take() {
				chosen = append(chosen, b)
			}
		}
		for _, b := range chosen {
			if cfg.Exists(f, b) && suits(f, b) {
				edit(f, b)
			}
		}
		if len(chosen) > 0 {
			e.cfg.RemoveUnreachable(nil)
		}
	}
}

// returnEarly offers to end a block with a return, which drops all that only it leads to.
func returnEarly(e *editor) {
	e.editBlocks(func(f *ir.Function, b ir.Block) bool {
		op := f.Op(f.Last(b))
		isDead := b != f.Entry() && cfg.CountPreds(f, b, 1) == 0 && !e.cfg.Pinned(b)
		return isDead || op != ir.OpRet && op != ir.OpUnreachable && op != ir.OpCatchSwitch
	}, func(f *ir.Function, b ir.Block) {
		e.cfg.CutAt(f.Last(b))
		last := f.Last(b)
		f.Instr(last).Op = ir.OpRet
		if t := e.m.Type(f.Global.ValueType).Elem; t != ir.Void {
			f.AppendOperand(last, plainest(e.m, t))
		}
	})
}

// hasChoice reports whether a block ends in a branch that names its destinations and is more than a jump.
func hasChoice(f *ir.Function, b ir.Block) bool {
	last := f.Last(b)
	op := f.Op(last)
	return op == ir.OpSwitch || (op == ir.OpBr || op == ir.OpIndirectBr) && len(f.Operands(last)) > 1
}

func takeFirstEdge(e *editor) {
	e.editBlocks(func(f *ir.Function, b ir.Block) bool {
		return hasChoice(f, b) || f.Op(f.Last(b)) == ir.OpInvoke
	}, func(f *ir.Function, b ir.Block) {
		if last := f.Last(b); f.Op(last) == ir.OpInvoke {
			e.cfg.DropUnwindEdge(b)
		} else {
			e.cfg.JumpTo(b, f.Operand(last, 1).Block())
		}
	})
}

func takeLastEdge(e *editor) {
	e.editBlocks(hasChoice, func(f *ir.Function, b ir.Block) {
		operands := f.Operands(f.Last(b))
		e.cfg.JumpTo(b, operands[len(operands)-1].Block())
	})
}

func dropCases(e *editor) {
	for f := range e.bodies() {
		changed := false
		for b := range f.Blocks() {
			if last := f.Last(b); f.Op(last) == ir.OpSwitch {
				changed = e.cfg.RemoveCases(last, func(_, _ ir.Value) bool { return e.take() }) || changed
			}
		}
		if changed {
			e.cfg.RemoveUnreachable(nil)
		}
	}
}

func joinBlocks(e *editor) {
	e.editBlocks(func(_ *ir.Function, b ir.Block) bool { return e.cfg.Joinable(b) != ir.NoBlock },
		func(_ *ir.Function, b ir.Block) { e.cfg.Join(b) })
}

// bypassBlocks offers to send the edges into a block that only jumps straight to where it goes.
func bypassBlocks(e *editor) {
	e.editBlocks(func(f *ir.Function, b ir.Block) bool {
		to := cfg.JumpTarget(f, b)
		return to != ir.NoBlock && to != b && b != f.Entry() && f.First(b) == f.Last(b) && !e.cfg.Pinned(b)
	}, func(f *ir.Function, b ir.Block) {
		to := cfg.JumpTarget(f, b)
		for _, u := range slices.Collect(f.Uses(b.Value())) {
			from := f.BlockOf(f.User(u))
			// Two edges from one block must bring a phi the same value.
			like := b
			if slices.Contains(f.Operands(f.User(u)), to.Value()) {
				like = from
			}
			e.cfg.CopyEdge(from, to, like)
			f.SetUse(u, to.Value())
		}
	})
}

// shareReturns offers to send the edges into a block that only leaves the function to the last such block.
func shareReturns(e *editor) {
	onlyLeaves := func(f *ir.Function, b ir.Block) bool {
		op := f.Op(f.First(b))
		return op == ir.OpRet || op == ir.OpUnreachable
	}
	e.editBlocks(func(f *ir.Function, b ir.Block) bool {
		last := f.PrevBlock(ir.NoBlock)
		return b != last && b != f.Entry() && onlyLeaves(f, b) && onlyLeaves(f, last)
	}, func(f *ir.Function, b ir.Block) {
		for u := range f.Uses(b.Value()) {
			f.SetUse(u, f.PrevBlock(ir.NoBlock).Value())
		}
	})
}
