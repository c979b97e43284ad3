package simplifycfg

import (
	"slices"

	"splinter/core/cfg"
	"splinter/core/debuginfo"
	"splinter/core/ir"
)

// hoistEqualArms replaces a branch or switch whose destinations all hold the same code by that code.
func (p *Pass) hoistEqualArms(b ir.Block) bool {
	f := p.f
	branch := f.Last(b)
	model := f.Operand(branch, 1).Block()
	for other := range f.Successors(b) {
		if cfg.SinglePred(f, other) != b || p.edit.Pinned(other) || other == b || other != model && !p.holdSameCode(model, other, branch) {
			return false
		}
	}
	p.blocks = slices.AppendSeq(p.blocks[:0], f.Successors(b))
	for _, other := range p.blocks[1:] {
		for kept, gone := p.start(model), p.start(other); gone != f.Last(other); kept, gone = p.next(kept), p.start(other) {
			x, y := f.Instr(kept), f.Instr(gone)
			x.Flags, x.Loc = x.Flags&y.Flags, debuginfo.MergeLocations(p.m, x.Loc, y.Loc)
			for attached, i := x.Attach, 0; i < p.m.NumAttached(attached); i++ {
				if kind, node := p.m.AttachedAt(attached, i); node != p.metadata(gone, kind) {
					p.setMetadata(kept, kind, 0)
				}
			}
			cfg.Replace(f, gone, kept)
		}
	}
	for v := p.start(model); v != f.Last(model); v = p.start(model) {
		f.Unplace(v)
		f.InsertBefore(v, branch)
	}
	for to := range f.Successors(model) {
		for phi := range p.phis(to) {
			v := p.edit.Incoming(phi, model)
			if other := p.edit.Incoming(phi, p.blocks[1]); other != v {
				v = p.choose(branch, v, other, f.Instr(phi).Flags, f.Name(v), ".", f.Name(other))
				p.edit.SetIncoming(phi, model, v)
				p.edit.SetIncoming(phi, p.blocks[1], v)
			}
			p.edit.AddIncoming(phi, v, b)
		}
	}
	f.InsertBefore(f.Clone(f.Last(model)), branch)
	p.retire(branch)
	return true
}

func (p *Pass) holdSameCode(model, other ir.Block, branch ir.Value) bool {
	f := p.f
	if !p.isSame(f.Last(model), f.Last(other)) || f.Op(f.Last(model)).IsCall() || p.hasPhis(model) {
		return false
	}
	for x, y := p.start(model), p.start(other); x != ir.NoValue; x, y = p.next(x), p.next(y) {
		if !p.isSame(x, y) || f.Op(x) == ir.OpAlloca ||
			f.Op(x) == ir.OpCall && (p.has(x, ir.AttrConvergent) || p.has(x, ir.AttrNoMerge)) {
			return false
		}
	}
	for to := range f.Successors(model) {
		if n := p.selectsFor(to, model, other); n < 0 || n > 0 && f.Op(branch) == ir.OpSwitch {
			return false
		}
	}
	return true
}

// agree reports whether the phis of b take the same values from one predecessor as from another, if that is one.
func (p *Pass) agree(b, pred, other ir.Block) bool {
	for phi := range p.phis(b) {
		if v := p.edit.Incoming(phi, other); v != ir.NoValue && v != p.edit.Incoming(phi, pred) {
			return false
		}
	}
	return true
}
