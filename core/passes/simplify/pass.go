package simplify

import (
	"slices"

	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/pass"
	"splinter/core/passes/dce"
)

// Pass is instsimplify. It replaces each instruction of a reachable block that simplifies, goes on
// to the users of those, and erases what is trivially dead. It leaves the control flow as it is.
type Pass struct {
	facts  facts.Function
	eraser dce.Eraser
	dead   []ir.Value
	// queue holds the users of replaced values that are to be looked at again, and queued the same as a set.
	queue  []ir.Value
	queued ir.Set[ir.Value]
	// crowded holds the values whose replacement was put off; see visit.
	crowded []ir.Value
}

// Run simplifies one function.
func (p *Pass) Run(_ *pass.Context, f *ir.Function) {
	p.facts.Reset(f)
	p.queued.Clear()
	for b := range f.Blocks() {
		if p.isReachable(b) {
			for v := range f.Instrs(b) {
				p.visit(v, true)
			}
			p.eraseDead()
		}
	}
	slices.SortStableFunc(p.crowded, func(a, b ir.Value) int {
		return p.facts.Tree().Depth(f.BlockOf(a)) - p.facts.Tree().Depth(f.BlockOf(b))
	})
	p.queue, p.crowded = slices.Insert(p.queue, 0, p.crowded...), p.crowded[:0]
	for i := 0; i != len(p.queue); i++ { // the list grows
		v := p.queue[i]
		if p.queued.Delete(v); f.Op(v) != ir.OpNone && p.isReachable(f.BlockOf(v)) {
			p.visit(v, false)
			p.eraseDead()
		}
	}
	p.queue = p.queue[:0]
}

func (p *Pass) isReachable(b ir.Block) bool {
	return b == p.facts.F.Entry() || p.facts.Tree().Reachable(b)
}

// visit replaces or condemns one instruction. In the order of the text a chain may be met from its
// end, and handing many uses up it link by link would be quadratic; so those wait for their dominators.
func (p *Pass) visit(v ir.Value, inTextOrder bool) {
	f := p.facts.F
	if f.HasUses(v) {
		simpler := WithFacts(&p.facts, v)
		if simpler == ir.NoValue {
			return
		}
		count := 0
		for u := range f.Uses(v) {
			if count++; count > maxFanOut && inTextOrder && simpler.IsLocal() && simpler > v {
				p.crowded = append(p.crowded, v)
				return
			}
			if p.queued.Add(f.User(u)) {
				p.queue = append(p.queue, f.User(u))
			}
		}
		f.ReplaceAllUses(v, simpler)
	}
	// As in LLVM, knowing the library is not reason enough for this pass to erase a call.
	if facts.IsRemovable(f, v) && (!facts.HasSideEffects(f, v) || facts.LibraryName(f, v) == "" || facts.IsAllocation(f, v)) {
		p.dead = append(p.dead, v)
	}
}

func (p *Pass) eraseDead() {
	for i := len(p.dead) - 1; i >= 0; i-- {
		p.eraser.EraseIfDead(p.facts.F, p.dead[i])
	}
	p.dead = p.dead[:0]
}
