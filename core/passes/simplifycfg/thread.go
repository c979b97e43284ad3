package simplifycfg

import (
	"slices"

	"splinter/core/cfg"
	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/passes/simplify"
)

// thread gives the predecessors that decide the branch of a short block their own copy of it, which jumps.
func (p *Pass) thread(b ir.Block, branch ir.Value) bool {
	f := p.f
	condition := f.Operand(branch, 0)
	isPhi := f.Op(condition) == ir.OpPhi && f.BlockOf(condition) == b
	switch {
	case isPhi && len(f.Operands(condition)) == 2:
		p.edit.FoldPhis(b)
		return true
	case !isPhi && (!condition.IsLocal() || f.BlockOf(condition) == b):
		return false
	}
	known := p.theirs[:0]
	if isPhi {
		for entries := f.Operands(condition); len(entries) > 0; entries = entries[2:] {
			if p.m.ConstKind(entries[0]) == ir.ConstInt {
				known = append(known, arm{entries[0], entries[1].Block()})
			}
		}
	} else {
		for pred := range f.Predecessors(b) {
			if earlier := p.branchOf(pred); earlier != ir.NoValue && f.Operand(earlier, 0) == condition && p.target(earlier, 0) != p.target(earlier, 1) {
				known = append(known, arm{p.m.Bool(p.target(earlier, 0) == b), pred})
			}
		}
	}
	if p.theirs = known; len(known) == 0 || !p.mayCopy(b) {
		return false
	}
	first := known[0].number
	for _, truth := range [...]ir.Value{first, p.m.Bool(p.m.IsZero(first))} {
		to := cfg.Taken(f, branch, truth)
		p.marked.Clear()
		p.preds = p.preds[:0]
		for _, edge := range known {
			if edge.number == truth && p.marked.Add(edge.to) {
				p.preds = append(p.preds, edge.to)
			}
		}
		isFixed := func(pred ir.Block) bool {
			return f.Op(f.Last(pred)) == ir.OpIndirectBr || f.Op(f.Last(pred)) == ir.OpCallBr
		}
		if len(p.preds) > 0 && to != b && !slices.Contains(p.blocks, to) && !slices.ContainsFunc(p.preds, isFixed) && p.mayMoveEdges(len(p.preds)) {
			p.copyForEdges(b, to, truth)
			return true
		}
	}
	return false
}

// mayCopy reports whether a block is short and plain enough to be threaded. It lists in p.blocks
// those from which a use of its values can be reached, where a copy must not lead.
func (p *Pass) mayCopy(b ir.Block) bool {
	const maxSize, maxReaching = 11, 24
	f, size := p.f, 0
	p.blocks = p.blocks[:0]
	add := func(user ir.Block) bool {
		if user != b && !slices.Contains(p.blocks, user) {
			p.blocks = append(p.blocks, user)
		}
		return len(p.blocks) <= maxReaching
	}
	for v := p.start(b); v != ir.NoValue; v = p.next(v) {
		op := f.Op(v)
		if op != ir.OpPhi {
			size++
		}
		if size > maxSize || op.IsPad() || op == ir.OpCall && (p.has(v, ir.AttrConvergent) || p.has(v, ir.AttrNoDuplicate) || f.IntrinsicOf(v) == ir.NoAliasScopeDecl) {
			return false
		}
		for u := range f.Uses(v) {
			if user := f.User(u); f.BlockOf(user) == b && f.Op(user) == ir.OpPhi || !add(f.BlockOf(user)) {
				return false
			}
		}
	}
	for i := 0; i != len(p.blocks); i++ { // the list grows
		for pred := range f.Predecessors(p.blocks[i]) {
			if !add(pred) {
				return false
			}
		}
	}
	return true
}

// copyForEdges leads the edges from p.preds, on which the condition of b has a truth value, through a copy of b.
func (p *Pass) copyForEdges(b, to ir.Block, truth ir.Value) {
	f := p.f
	branch := f.Last(b)
	edge := p.splitEdges(b, p.preds, to, f.Name(to.Value()), ".critedge")
	jump := f.Last(edge)
	p.edit.CopyEdge(edge, to, b)
	p.copies.Clear()
	p.copies.Set(f.Operand(branch, 0), truth)
	for v := range f.Instrs(b) {
		switch {
		case v == branch:
		case f.Op(v) == ir.OpPhi:
			p.copies.Set(v, p.edit.Incoming(v, edge))
		default:
			twin := p.copyBefore(v, jump)
			if f.HasName(v) {
				f.SetName(twin, f.Name(v), ".c")
			}
			if simpler := simplify.Simplify(f, twin); simpler != ir.NoValue {
				if p.copies.Set(v, simpler); !facts.HasSideEffects(f, twin) {
					f.Erase(twin)
				}
			}
		}
	}
	p.edit.DropEdge(edge, b)
	f.SetOperand(jump, 0, to.Value())
	f.Instr(jump).Loc = f.Instr(branch).Loc
	p.edit.Join(edge)
}
