package simplifycfg

import (
	"strings"

	"splinter/core/cfg"
	"splinter/core/facts"
	"splinter/core/intrinsic"
	"splinter/core/ir"
	"splinter/core/irbuild"
	"splinter/core/passes/simplify"
)

// prune ends each block where it cannot go on, and deletes the blocks that nothing reaches then.
func (p *Pass) prune() bool {
	p.changed = false
	return p.edit.RemoveUnreachable(func(b ir.Block) {
		p.cutDeadEnd(b)
		if p.f.Op(p.f.Last(b)) == ir.OpInvoke {
			p.pruneInvoke(b)
		}
		p.changed = p.foldTerminator(b) || p.changed
	}) || p.changed
}

func (p *Pass) isBadAddress(v ir.Value) bool {
	return v.IsConst() && (p.m.IsUndefOrPoison(v) || p.m.IsZero(v) && facts.NullIsInvalid(p.f, p.f.TypeOf(v)))
}

func (p *Pass) has(call ir.Value, kind ir.AttrKind) bool {
	_, ok := p.f.FnAttr(call, kind)
	return ok
}

func (p *Pass) cutDeadEnd(b ir.Block) {
	f := p.f
	for v := f.First(b); v != ir.NoValue; v = f.Next(v) {
		switch in := f.Instr(v); {
		case in.Op == ir.OpStore && !in.IsVolatile() && p.isBadAddress(f.Operand(v, 1)):
		case in.Op != ir.OpCall && in.Op != ir.OpInvoke:
			continue
		case p.isBadAddress(f.Callee(v)):
		case f.IntrinsicOf(v) == ir.Assume && (p.m.IsZero(f.Operand(v, 0)) || p.m.IsUndefOrPoison(f.Operand(v, 0))):
		case in.Op == ir.OpCall && in.Flags&ir.FlagMustTail == 0 && p.has(v, ir.AttrNoReturn) && f.Op(p.next(v)) != ir.OpUnreachable:
			v = p.next(v)
		default:
			continue
		}
		p.edit.CutAt(v)
		p.changed = true
		return
	}
}

func (p *Pass) pruneInvoke(b ir.Block) {
	f := p.f
	invoke := f.Last(b)
	at := len(f.Operands(invoke)) - 3
	normal := f.Operand(invoke, at).Block()
	if p.has(invoke, ir.AttrNoReturn) && f.Op(p.start(normal)) != ir.OpUnreachable {
		p.edit.DropEdge(b, normal)
		f.SetOperand(invoke, at, p.newTrap(normal, invoke, f.Name(normal.Value()), ".unreachable").Value())
		p.changed = true
	}
	if p.has(invoke, ir.AttrNoUnwind) && !p.catchesFaults() {
		if call := p.edit.DropUnwindEdge(b); facts.IsDead(f, call) {
			f.Erase(call)
		}
		p.changed = true
	}
}

// catchesFaults reports whether handlers also run for hardware faults, which nounwind does not rule out.
func (p *Pass) catchesFaults() bool {
	name := p.f.Name(p.f.Global.Personality)
	return strings.HasPrefix(name, "_except_handler") || name == "__C_specific_handler" || p.m.Flag("eh-asynch") != 0
}

// newTrap makes a block that is just unreachable.
func (p *Pass) newTrap(before ir.Block, origin ir.Value, name ...string) ir.Block {
	trap, builder := cfg.NewBlock(p.f, before, origin, name...)
	builder.Loc = 0
	cfg.Unreachable(&builder)
	return trap
}

// spreadUnreachable erases what is sure to run into an unreachable, and then the edges that do.
func (p *Pass) spreadUnreachable(b ir.Block) {
	f := p.f
	end := f.Last(b)
	for v := f.Prev(end); v != ir.NoValue; v = f.Prev(end) {
		if op := f.Op(v); facts.MayStop(f, v) || op.IsPad() && op != ir.OpLandingPad {
			return
		}
		cfg.Discard(f, v)
		p.changed = true
	}
	for _, pred := range p.uniquePreds(b) {
		switch last := f.Last(pred); f.Op(last) {
		case ir.OpBr:
			p.avoid(pred, b)
		case ir.OpSwitch:
			p.removeCasesTo(last, b)
		case ir.OpInvoke:
			if f.Operand(last, len(f.Operands(last))-2) == b.Value() {
				in := f.Instr(p.edit.DropUnwindEdge(pred))
				attrs := p.m.WithAttr(p.m.AttrsAt(in.Attrs, ir.FnSlot), ir.Attr{Kind: ir.AttrNoUnwind})
				in.Attrs, p.changed = p.m.WithAttrsAt(in.Attrs, ir.FnSlot, attrs), true
			}
		}
	}
	p.removeIfOrphan(b)
}

func (p *Pass) removeCasesTo(branch ir.Value, b ir.Block) {
	f := p.f
	if len(f.Operands(branch)) <= 2*maxScan {
		p.changed = p.edit.RemoveCases(branch, func(_, to ir.Value) bool { return to == b.Value() }) || p.changed
		return
	}
	// A wide switch loses the cases for all such blocks at once, so that it is not searched for each.
	if f.Operand(branch, 1) != b.Value() || cfg.CountPreds(f, b, 2) > 1 {
		p.changed = p.edit.RemoveCases(branch, func(_, to ir.Value) bool {
			return p.endsUndefined(to.Block())
		}) || p.changed
	}
}

// endsUndefined reports whether a short block is sure to run into its unreachable.
func (p *Pass) endsUndefined(b ir.Block) bool {
	if p.f.Op(p.f.Last(b)) != ir.OpUnreachable {
		return false
	}
	v := p.start(b)
	for steps := 0; steps < maxScan && v != ir.NoValue && !facts.MayStop(p.f, v); steps++ {
		v = p.next(v)
	}
	return v == ir.NoValue
}

// avoid changes a branch so that it never goes to b. What its condition must then be is kept as an assumption.
func (p *Pass) avoid(pred, b ir.Block) {
	f := p.f
	p.changed = true
	branch := p.branchOf(pred)
	if branch == ir.NoValue || p.target(branch, 0) == p.target(branch, 1) {
		p.edit.CutAt(f.Last(pred))
		return
	}
	builder, condition, other := irbuild.At(f, branch), f.Operand(branch, 0), p.target(branch, 0)
	if other == b {
		condition, other = p.not(&builder, condition), p.target(branch, 1)
	}
	builder.Call(intrinsic.Declare(p.m, "llvm.assume"), []ir.Value{condition})
	p.jumpTo(pred, other)
}

// dropUndefinedEdges removes the edges over which a phi gets a null or undef that the block cannot survive.
func (p *Pass) dropUndefinedEdges(b ir.Block) bool {
	f := p.f
	for phi := range p.phis(b) {
		p.blocks = p.blocks[:0]
		p.marked.Clear()
		judged, fatal := ir.NoValue, false
		for entries := f.Operands(phi); len(entries) > 0; entries = entries[2:] {
			v, pred := entries[0], entries[1].Block()
			if op := f.Op(f.Last(pred)); !p.m.IsZero(v) && !p.m.IsUndefOrPoison(v) || op != ir.OpBr && op != ir.OpSwitch {
				continue
			}
			if v != judged {
				judged, fatal = v, facts.LeadsToUndefined(f, phi, v)
			}
			if fatal && p.marked.Add(pred) {
				p.blocks = append(p.blocks, pred)
			}
		}
		for _, pred := range p.blocks {
			if f.Op(f.Last(pred)) == ir.OpBr {
				p.avoid(pred, b)
				continue
			}
			for range p.redirect(pred, b, p.newTrap(b, f.Last(pred), "unreachable")) {
				p.edit.DropEdge(pred, b)
			}
		}
		if len(p.blocks) > 0 {
			return true
		}
	}
	return false
}

// dropEmptyCleanups turns invokes into calls where their landing pad does nothing but resume.
func (p *Pass) dropEmptyCleanups(b ir.Block) {
	f := p.f
	exception := f.Operand(f.Last(b), 0)
	dropEdges := func(pad ir.Block) {
		for _, pred := range p.uniquePreds(pad) {
			p.edit.DropUnwindEdge(pred)
		}
		p.changed = true
	}
	switch {
	case p.isEmptyPad(b, exception):
		dropEdges(b)
	case f.Op(exception) == ir.OpPhi && f.BlockOf(exception) == b && p.onlyEndsLifetimes(p.body(b)):
		p.blocks = p.blocks[:0]
		for entries := f.Operands(exception); len(entries) > 0; entries = entries[2:] {
			if pad := entries[1].Block(); cfg.JumpTarget(f, pad) == b && p.isEmptyPad(pad, entries[0]) {
				p.blocks = append(p.blocks, pad)
			}
		}
		for _, pad := range p.blocks {
			for phi := range p.phis(b) {
				p.edit.RemoveIncoming(phi, pad)
			}
			dropEdges(pad)
			builder := irbuild.At(f, f.Last(pad))
			cfg.Unreachable(&builder)
			f.Erase(f.Last(pad))
		}
	}
	p.removeIfOrphan(b)
}

func (p *Pass) isEmptyPad(b ir.Block, pad ir.Value) bool {
	return p.f.Op(pad) == ir.OpLandingPad && pad == p.body(b) && p.onlyEndsLifetimes(p.next(pad))
}

// onlyEndsLifetimes reports whether nothing else stands between v and the terminator.
func (p *Pass) onlyEndsLifetimes(v ir.Value) bool {
	for p.f.IntrinsicOf(v) == ir.LifetimeEnd {
		v = p.next(v)
	}
	return p.f.Op(v).IsTerminator()
}

// foldOnEntry decides a branch by the one that leads to it.
func (p *Pass) foldOnEntry(b ir.Block, branch ir.Value) bool {
	condition := p.f.Operand(branch, 0)
	result, known := simplify.OnEntry(p.f, b, condition)
	if known {
		p.f.SetOperand(branch, 0, p.m.Bool(result))
		p.edit.Dead.EraseIfDead(p.f, condition)
	}
	return known
}
