package sccp

import (
	"slices"

	"splinter/core/cfg"
	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/passes/dce"
)

func (p *Pass) rewrite() {
	f := p.f
	p.edit.Reset(f)
	for b := range f.Blocks() {
		if !p.runs.Has(b) {
			p.blocks = append(p.blocks, b)
			continue
		}
		for v := range f.Instrs(b) {
			if f.TypeOf(v) != ir.Void && !f.Op(v).IsDebug() && !p.replace(v) {
				p.refine(v)
			}
		}
	}
	p.removeStandIns()
	for _, b := range p.blocks {
		p.edit.CutAt(f.FirstNonPhi(b))
	}
	var trap ir.Block
	for b := range f.Blocks() {
		if p.runs.Has(b) {
			p.pruneEdges(b, &trap)
		}
	}
	p.edit.Remove(p.blocks...)
	p.blocks = p.blocks[:0]
}

// replace puts a constant in the place of an instruction that has only one value.
func (p *Pass) replace(v ir.Value) bool {
	f, t := p.f, p.f.TypeOf(v)
	settled := func(c cell, t ir.Type) ir.Value {
		if c.isPending() {
			return p.m.Undef(t)
		}
		return p.materialize(c, t)
	}
	value := ir.NoValue
	if p.values[v].firstField == 0 {
		value = settled(p.cell(v), t)
	} else {
		p.operands = p.operands[:0]
		for i, member := range p.m.Type(t).Members {
			p.operands = append(p.operands, settled(p.field(v, i), member))
		}
		if !slices.Contains(p.operands, ir.NoValue) {
			value = p.m.Aggregate(t, p.operands)
		}
	}
	// The result of a musttail call, or of one with a bundle, may be needed where it is.
	if in := f.Instr(v); value == ir.NoValue || in.Op.IsCall() && (in.Flags&ir.FlagMustTail != 0 || in.List != 0) {
		return false
	}
	if f.ReplaceAllUses(v, value); !p.isStandIn(v) && facts.IsRemovable(f, v) {
		dce.Erase(f, v)
	}
	return true
}

func (p *Pass) isNonNegative(v ir.Value) bool {
	if r := p.interval(v); r.Mask != 0 {
		return r.IsNonNegative()
	}
	n, ok := p.m.IntOf(v)
	return ok && n >= 0
}

// refine makes a signed operation unsigned, and adds flags, as far as the intervals of the operands allow.
func (p *Pass) refine(v ir.Value) {
	in, operands := p.f.Instr(v), p.f.Operands(v)
	unsigned := func(op ir.Op, flags ir.Flags, signs []ir.Value) {
		if !slices.ContainsFunc(signs, func(operand ir.Value) bool { return !p.isNonNegative(operand) }) {
			if in.Op != op {
				p.values[v].cell = unknowable // LLVM makes a new instruction, of which it knows nothing
			}
			in.Op, in.Flags = op, in.Flags|flags
		}
	}
	switch in.Op {
	case ir.OpSExt, ir.OpZExt:
		unsigned(ir.OpZExt, ir.FlagNNeg, operands)
	case ir.OpSIToFP, ir.OpUIToFP:
		unsigned(ir.OpUIToFP, ir.FlagNNeg, operands)
	case ir.OpAShr:
		unsigned(ir.OpLShr, 0, operands[:1])
	case ir.OpSDiv, ir.OpSRem:
		unsigned(in.Op-1, 0, operands)
	case ir.OpGEP:
		if in.Flags&(ir.FlagNUSW|ir.FlagNUW) == ir.FlagNUSW {
			unsigned(ir.OpGEP, ir.FlagNUW, operands[1:])
		}
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl:
		if r := p.interval(operands[0]); r.Mask != 0 {
			in.Flags |= r.NoWrap(in.Op, p.interval(operands[1]))
		}
	case ir.OpTrunc:
		r, mask := p.interval(operands[0]), facts.MaskOf(p.m, in.Type)
		if r.Mask != 0 && r.To(0, mask).Covers(r) {
			in.Flags |= ir.FlagNUW
		}
		if r.Mask != 0 && r.To(^(mask>>1), mask>>1).Covers(r) {
			in.Flags |= ir.FlagNSW
		}
	case ir.OpAnd:
		if mask, ok := facts.Number(p.m, operands[1]); ok && mask&(mask+1) == 0 {
			if r := p.interval(operands[0]); r.To(0, mask).Covers(r) {
				cfg.Replace(p.f, v, operands[0])
			}
		}
	}
}

// pruneEdges drops the edges of b that cannot be taken. Trap is the block, made on demand, for defaults that cannot.
func (p *Pass) pruneEdges(b ir.Block, trap *ir.Block) {
	f := p.f
	branch := f.Last(b)
	p.sources.Clear()
	only, count := ir.NoBlock, 0
	for i, operand := range f.Operands(branch) {
		if operand.IsBlock() && p.feasible.Has(f.OperandUse(branch, i)) && p.sources.Add(operand.Block()) {
			only, count = operand.Block(), count+1
		}
	}
	isDead := func(operand ir.Value) bool { return operand.IsBlock() && !p.sources.Has(operand.Block()) }
	switch {
	case !slices.ContainsFunc(f.Operands(branch), isDead):
	case count == 0:
		p.edit.CutAt(branch)
	case count == 1:
		p.edit.JumpTo(b, only)
	default:
		if fallback := f.Operand(branch, 1); isDead(fallback) {
			if *trap == ir.NoBlock {
				block, builder := cfg.NewBlock(f, fallback.Block(), branch, "default.unreachable")
				*trap, builder.Loc = block, 0
				cfg.Unreachable(&builder)
			}
			p.edit.DropEdge(b, fallback.Block())
			f.SetOperand(branch, 1, trap.Value())
		}
		p.edit.RemoveCases(branch, func(_, to ir.Value) bool { return isDead(to) })
	}
}
