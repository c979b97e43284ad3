// Package cleanup tidies a function after other passes: it folds constants and identities, drops
// branches that cannot be taken and blocks that cannot be reached, joins straight runs of blocks,
// and erases what nothing needs. It never moves or duplicates a call, so convergence is kept.
package cleanup

import (
	"slices"

	"splinter/core/analysis"
	"splinter/core/cfg"
	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/pass"
	"splinter/core/passes/simplify"
)

// maxRounds bounds the repeats; a round is linear, and few functions need a third.
const maxRounds = 8

// Pass is the cleanup, with its scratch space.
type Pass struct {
	f     *ir.Function
	edit  cfg.Editor
	graph analysis.Graph
	tree  analysis.DomTree
	live  []bool
	work  []ir.Value
}

// Run cleans up one function.
func (p *Pass) Run(c *pass.Context, f *ir.Function) {
	p.f = f
	p.edit.Reset(f)
	for round, again := 0, true; ; round++ {
		c.Yield()
		p.edit.RemoveUnreachable(nil)
		p.graph.OfFunction(f)
		p.tree.Build(&p.graph)
		if !again || round == maxRounds {
			break
		}
		again = false
		for _, b := range slices.Backward(p.tree.Postorder()) {
			again = p.simplifyBlock(b) || again
		}
	}
	for _, b := range slices.Backward(p.tree.Postorder()) {
		p.edit.JoinAfter(b)
	}
	p.eraseDead()
}

// simplifyBlock reports whether it changed something that an earlier block may gain from.
func (p *Pass) simplifyBlock(b ir.Block) (again bool) {
	f := p.f
	for v := range f.Instrs(b) {
		// A constant expression is no simpler than the instruction, and later passes see less in it.
		if simpler := simplified(f, v); simpler != ir.NoValue && f.Module.ConstKind(simpler) != ir.ConstExpr {
			for use := range f.Uses(v) {
				again = again || f.Op(f.User(use)) == ir.OpPhi
			}
			again = again || f.Op(v) == ir.OpPhi
			if f.ReplaceAllUses(v, simpler); facts.IsRemovable(f, v) {
				f.Erase(v)
			}
		}
	}
	return p.edit.FoldConstant(b) || again
}

// simplified also looks through inserts into a constant, so that no aggregate is kept for one of its members.
func simplified(f *ir.Function, v ir.Value) ir.Value {
	if f.Op(v) == ir.OpExtractValue {
		return simplify.Assuming(f, v, []ir.Value{simplify.SkipInserts(f, f.Operand(v, 0), f.Instr(v).List)})
	}
	return simplify.Simplify(f, v)
}

// eraseDead keeps what has an effect and all that it depends on, so dead cycles go too.
func (p *Pass) eraseDead() {
	f := p.f
	p.live, p.work = ir.Zeroed(p.live, f.NumValues()), p.work[:0]
	for v := range ir.Value(f.NumValues()) {
		if f.BlockOf(v) == ir.NoBlock || !facts.IsRemovable(f, v) {
			p.live[v], p.work = true, append(p.work, v)
		}
	}
	for i := 0; i < len(p.work); i++ {
		if f.Op(p.work[i]).IsDebug() {
			continue
		}
		for _, operand := range f.Operands(p.work[i]) {
			if operand.IsLocal() && !p.live[operand] {
				p.live[operand], p.work = true, append(p.work, operand)
			}
		}
	}
	p.work = p.work[:0]
	for v, live := range p.live {
		if !live {
			p.work = append(p.work, ir.Value(v))
		}
	}
	EraseAll(f, p.work)
}

// EraseAll erases instructions that only each other use.
func EraseAll(f *ir.Function, dead []ir.Value) {
	for _, v := range dead {
		f.TruncateOperands(v, 0)
	}
	for _, v := range dead {
		f.Erase(v)
	}
}
