package simplifycfg

import (
	"slices"

	"splinter/core/cfg"
	"splinter/core/debuginfo"
	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/irbuild"
)

// mergeExits leads all blocks that end in ret, or in resume, to one new block that does.
func (p *Pass) mergeExits(op ir.Op, name string) {
	f := p.f
	exits := p.values[:0]
	for b := range f.Blocks() {
		if last := f.Last(b); f.Op(last) == op && p.mayMove(last) {
			exits = append(exits, last)
		}
	}
	if p.values = exits; len(exits) < 2 {
		return
	}
	common, builder := cfg.NewBlock(f, f.BlockOf(exits[0]), exits[0], name)
	merged, phi := f.Clone(exits[0]), ir.NoValue
	if len(f.Operands(merged)) > 0 {
		builder.Loc = 0
		phi = builder.Phi(f.TypeOf(f.Operand(merged, 0)), name, ".op")
		f.SetOperand(merged, 0, phi)
	}
	builder.Place(merged)
	for _, exit := range exits {
		if phi != ir.NoValue {
			f.AddIncoming(phi, f.Operand(exit, 0), f.BlockOf(exit))
		}
		builder.MoveTo(exit)
		builder.Br(common)
		f.Instr(merged).Loc = debuginfo.MergeLocations(p.m, f.Instr(merged).Loc, builder.Loc)
		f.Erase(exit)
	}
}

// mayMove reports whether an exit can be parted from the code before it.
func (p *Pass) mayMove(exit ir.Value) bool {
	f := p.f
	before := f.Prev(exit)
	for f.Op(before).IsDebug() || f.Op(before) == ir.OpBitCast {
		before = f.Prev(before)
	}
	return f.Instr(before).Flags&ir.FlagMustTail == 0 && facts.IntrinsicName(f, before) != "experimental.deoptimize" &&
		(len(f.Operands(exit)) == 0 || f.TypeOf(f.Operand(exit, 0)) != ir.Token)
}

func mix(hash uint32, v ir.Value) uint32 { return (hash ^ uint32(v)) * 0x9e3779b1 }

// eachTwin sorts keys, which hold a hash above a number, and offers each number together with the
// least one of the same hash.
func eachTwin(keys []uint64, offer func(first, later uint32)) {
	slices.Sort(keys)
	for first, i := 0, 1; i < len(keys); i++ {
		if keys[i]>>32 != keys[first]>>32 {
			first = i
		} else {
			offer(uint32(keys[first]), uint32(keys[i]))
		}
	}
}

func (p *Pass) mergeEqualPhis(b ir.Block) {
	f := p.f
	if f.Op(f.Next(f.First(b))) != ir.OpPhi {
		return
	}
	p.keys, p.values = p.keys[:0], p.values[:0]
	for phi := range p.phis(b) {
		hash := uint32(0)
		for _, operand := range f.Operands(phi) {
			hash = mix(hash>>15^hash, operand)
		}
		p.keys, p.values = append(p.keys, uint64(hash)<<32|uint64(len(p.values))), append(p.values, phi)
	}
	eachTwin(p.keys, func(first, later uint32) {
		if kept, gone := p.values[first], p.values[later]; p.isSame(kept, gone) {
			f.Instr(kept).Flags &= f.Instr(gone).Flags
			cfg.Replace(f, gone, kept)
			p.changed = true
		}
	})
}

// isSame reports whether two instructions do the same, but for flags that only make promises.
func (p *Pass) isSame(a, b ir.Value) bool {
	const meaningful = ir.FlagVolatile | ir.FlagWeak | ir.FlagCleanup | ir.FlagMustTail | ir.FlagNoTail | ir.FlagInAlloca | ir.FlagSwiftError
	x, y := p.f.Instr(a), p.f.Instr(b)
	return x.Op == y.Op && x.Type == y.Type && x.ElemType == y.ElemType && x.Mode == y.Mode && x.Align == y.Align &&
		x.Attrs == y.Attrs && x.List == y.List && (x.Flags^y.Flags)&meaningful == 0 && slices.Equal(p.f.Operands(a), p.f.Operands(b))
}

// rewriteJump serves a block that ends in an unconditional branch.
func (p *Pass) rewriteJump(b ir.Block) bool {
	f := p.f
	jump, to, first := f.Last(b), cfg.JumpTarget(f, b), p.body(b)
	switch {
	case to == b:
	case first == jump:
		p.bypassRun(b)
	case p.next(first) != jump:
	case f.Op(first) == ir.OpICmp:
		return p.absorbTest(b, first)
	case f.Op(first) == ir.OpLandingPad && !p.hasPhis(b) && !p.hasPhis(to):
		p.mergeLandingPad(b, to)
	}
	return false
}

// bypassRun bypasses an empty block. If many edges enter it, the empty blocks after it go first, so that those edges move only once.
func (p *Pass) bypassRun(b ir.Block) {
	f := p.f
	p.blocks = append(p.blocks[:0], b)
	if cfg.CountPreds(f, b, maxScan) == maxScan {
		p.marked.Clear()
		p.marked.Add(b)
		for next := cfg.JumpTarget(f, b); cfg.JumpTarget(f, next) != ir.NoBlock && p.body(next) == f.Last(next) && p.marked.Add(next); next = cfg.JumpTarget(f, next) {
			p.blocks = append(p.blocks, next)
		}
	}
	for _, empty := range slices.Backward(p.blocks) {
		to := cfg.JumpTarget(f, empty)
		shapesLoop := (p.headers.Has(empty) || p.headers.Has(to)) && cfg.CountPreds(f, empty, 2) == 2
		p.changed = empty != to && empty != f.Entry() && !shapesLoop && p.bypass(empty, to) || p.changed
	}
}

// passedOn returns the value that a phi gets from a predecessor of b by way of b, where it takes v from b.
func (p *Pass) passedOn(v ir.Value, b, pred ir.Block) ir.Value {
	if p.f.Op(v) == ir.OpPhi && p.f.BlockOf(v) == b {
		return p.edit.Incoming(v, pred)
	}
	return v
}

// findClash looks at the predecessors that an empty block shares with its successor. It reports
// whether the phis there need the block to tell them apart and, if so, the only one that is shared.
func (p *Pass) findClash(b, to ir.Block) (clash bool, shared ir.Block) {
	count := 0
	for phi := range p.phis(to) {
		v := p.edit.Incoming(phi, b)
		count = 0
		for _, pred := range p.preds {
			if direct := p.edit.Incoming(phi, pred); direct != ir.NoValue {
				passed := p.passedOn(v, b, pred)
				clash = clash || passed != direct && !p.m.IsUndefOrPoison(passed) && !p.m.IsUndefOrPoison(direct)
				shared, count = pred, count+1
			}
		}
	}
	if !clash || count > 1 {
		return clash, ir.NoBlock
	}
	return clash, shared
}

// mayBypass reports whether the phis and the jump of an empty block can do without it.
func (p *Pass) mayBypass(b, to ir.Block) bool {
	f := p.f
	for phi := range p.phis(b) {
		for u := f.FirstUse(phi); u != ir.NoUse && cfg.SinglePred(f, to) != b; u = f.NextUse(u) {
			if f.Op(f.User(u)) != ir.OpPhi || f.Used(u+1) != b.Value() {
				return false
			}
		}
	}
	return !p.edit.Pinned(b) && !slices.ContainsFunc(p.preds, func(pred ir.Block) bool {
		return f.Op(f.Last(pred)) == ir.OpCallBr || p.hasLoopHints(f.Last(b)) && p.hasLoopHints(f.Last(pred))
	})
}

func (p *Pass) hasLoopHints(branch ir.Value) bool {
	hints := p.m.NodeOperands(p.metadata(branch, ir.MDLoop))
	return len(hints) > 1 && slices.ContainsFunc(hints[1:], func(hint ir.MD) bool { return p.m.NodeKind(hint) != ir.DILocation })
}

// bypass sends the edges into a block that holds only phis and a jump straight on to its successor.
// If just one predecessor needs the block, it stays for that one.
func (p *Pass) bypass(b, to ir.Block) bool {
	f := p.f
	p.uniquePreds(b)
	clash, stays := p.findClash(b, to)
	if clash && (stays == ir.NoBlock || !p.hasPhis(b) || len(p.preds) < 2) || !p.mayBypass(b, to) || !p.mayMoveEdges(len(p.preds)) {
		return false
	}
	alone := cfg.SinglePred(f, to) == b
	for phi := range p.phis(to) {
		p.spreadEntry(phi, b, stays)
	}
	if jump := f.Last(b); p.hasLoopHints(jump) {
		for _, pred := range p.preds {
			p.setMetadata(f.Last(pred), ir.MDLoop, p.metadata(jump, ir.MDLoop))
		}
	}
	for u := range f.Uses(b.Value()) {
		if f.BlockOf(f.User(u)) != stays {
			f.SetUse(u, to.Value())
		}
	}
	if clash {
		for phi := range p.phis(b) {
			cfg.Replace(f, phi, p.edit.Incoming(phi, stays))
		}
		return true
	}
	if alone {
		before := f.FirstNonPhi(to)
		for v := f.First(b); v != f.Last(b); v = f.First(b) {
			f.Unplace(v)
			f.InsertBefore(v, before)
		}
	}
	if !f.HasName(to.Value()) {
		f.TakeName(to.Value(), b.Value())
	}
	f.RemoveBlock(b)
	return true
}

// spreadEntry replaces a phi's entry for b by one for each edge into b, but for those from stays.
func (p *Pass) spreadEntry(phi ir.Value, b, stays ir.Block) {
	f := p.f
	v := p.edit.RemoveIncoming(phi, b)
	add := func(passed ir.Value, pred ir.Block) {
		if pred == stays {
			return
		}
		// Of two values for one predecessor, at least one is undefined, and the other refines it.
		if direct := p.edit.Incoming(phi, pred); direct != ir.NoValue && direct != passed {
			if p.m.ConstKind(passed) == ir.ConstPoison || p.m.IsUndefOrPoison(passed) && !p.m.IsUndefOrPoison(direct) {
				passed = direct
			} else {
				p.edit.SetIncoming(phi, pred, passed)
			}
		}
		p.edit.AddIncoming(phi, passed, pred)
	}
	if f.Op(v) == ir.OpPhi && f.BlockOf(v) == b {
		for i := 0; i < len(f.Operands(v)); i += 2 {
			add(f.Operand(v, i), f.Operand(v, i+1).Block())
		}
	} else {
		for pred := range f.Predecessors(b) {
			add(v, pred)
		}
	}
	if stays != ir.NoBlock {
		p.edit.AddIncoming(phi, p.passedOn(v, b, stays), b)
	}
}

// mergeLandingPad sends the invokes that unwind to b to an equal pad that goes on to the same block.
func (p *Pass) mergeLandingPad(b, to ir.Block) {
	f, steps := p.f, 0
	for other := range f.Predecessors(to) {
		if steps++; steps > maxScan {
			return
		}
		if pad := p.start(other); other != b && p.isSame(pad, p.start(b)) && p.next(pad) == f.Last(other) && cfg.JumpTarget(f, other) == to {
			for u := range f.Uses(b.Value()) {
				f.SetUse(u, other.Value())
			}
			p.edit.CutAt(f.Last(b))
			p.changed = true
			return
		}
	}
}

// redirect makes the edges from pred to one block go to another, and counts them. Phis are left to the caller.
func (p *Pass) redirect(pred, from, to ir.Block) (edges int) {
	f := p.f
	branch := f.Last(pred)
	move := func(u ir.Use) {
		if f.User(u) == branch && f.Used(u) == from.Value() {
			f.SetUse(u, to.Value())
			edges++
		}
	}
	if n := len(f.Operands(branch)); n <= maxScan {
		for i := range n {
			move(f.OperandUse(branch, i))
		}
		return edges
	}
	for u := range f.Uses(from.Value()) {
		move(u)
	}
	return edges
}

// splitEdges leads the edges from some predecessors of b through a new block, which it puts before another.
func (p *Pass) splitEdges(b ir.Block, preds []ir.Block, before ir.Block, name ...string) ir.Block {
	f := p.f
	middle, builder := cfg.NewBlock(f, before, p.body(b), name...)
	builder = irbuild.At(f, builder.Br(b))
	builder.Loc = 0
	p.marked.Clear()
	for _, pred := range preds {
		p.marked.Add(pred)
		p.redirect(pred, b, middle)
	}
	for phi := range p.phis(b) {
		v := p.edit.Incoming(phi, preds[0])
		differs := slices.ContainsFunc(preds, func(pred ir.Block) bool { return p.edit.Incoming(phi, pred) != v })
		if differs {
			v = builder.Phi(f.TypeOf(phi), f.Name(phi), ".ph")
		}
		move := func(old ir.Value, pred ir.Block) {
			if differs {
				f.AddIncoming(v, old, pred)
			}
		}
		if n := len(f.Operands(phi)) / 2; n > maxScan {
			for pred := range f.Predecessors(middle) {
				move(p.edit.RemoveIncoming(phi, pred), pred)
			}
		} else {
			for n--; n >= 0; n-- {
				if pred := f.Operand(phi, 2*n+1).Block(); p.marked.Has(pred) {
					move(p.edit.RemoveEntry(phi, n), pred)
				}
			}
		}
		p.edit.AddIncoming(phi, v, middle)
	}
	return middle
}
