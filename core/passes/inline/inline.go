// Package inline replaces calls by the bodies of their functions.
//
// ByCost is LLVM's inline: it goes up the call graph and takes the calls whose estimated cost is
// under a threshold. Always is always-inline. Both remove the functions that they leave unused, and
// give a remark for each call that they decline. All flattens one function for a target without calls.
//
// All three copy a body with a copier, which leaves out what the arguments make dead.
package inline

import (
	"slices"
	"strconv"

	"splinter/core/ir"
	"splinter/core/pass"
	"splinter/core/passes/globaldce"
)

// growthFloor and growthFactor bound the instructions that one run copies, since inlining can be
// exponential in the input: the floor, plus the factor times the size of the module.
const (
	growthFloor  = 1 << 21
	growthFactor = 8
)

// multiplierKey names the attribute of a call that makes each further round through a cycle dearer.
const multiplierKey = "function-inline-cost-multiplier"

// site is a direct call of a defined function.
type site struct {
	call           ir.Value
	caller, callee *function
	// heat is how often it runs for each entry of the caller.
	heat float32
	// parent is the call whose inlining brought this one, or nil.
	parent *site
}

// repeats reports whether the site came out of a copy of its own callee.
func (s *site) repeats() bool {
	above := s.parent
	for above != nil && above.callee != s.callee {
		above = above.parent
	}
	return above != nil
}

// inliner is the state of one run.
type inliner struct {
	copier
	c         *pass.Context
	functions []*function // by the index of their address
	budget    int
	// members counts the globals of each comdat, and unused lists those that wait for the others to die.
	members map[*ir.Comdat]int
	unused  []*function
	// pending holds the cycles that are still to be visited, the next one last; cycles counts all so far.
	pending [][]*function
	cycles  int
	sites   []site
	costs   estimator
	heat    thermometer
}

// ByCost is the pass inline.
type ByCost struct{}

// RunModule inlines the calls that are cheap enough, callees first.
func (ByCost) RunModule(c *pass.Context) {
	n := newInliner(c)
	n.pending = n.bottomUp()
	for slices.Reverse(n.pending); len(n.pending) > 0; {
		cycle := n.pending[len(n.pending)-1]
		n.pending = n.pending[:len(n.pending)-1]
		n.inlineInto(cycle)
		n.retireComdats()
	}
	for _, g := range c.Module.Globals {
		if fn := n.defined(g); fn != nil && fn.cycle == 0 {
			c.Remarkf(g.Pos, "nothing visible outside the module leads to @%s, so no call in it is inlined", c.Module.Str(g.Name))
		}
	}
	n.removeDead()
}

// inlineInto considers the calls that the functions of one cycle make, and those that inlining brings.
// If that breaks the cycle up, each part is pending anew.
func (n *inliner) inlineInto(cycle []*function) {
	sites, whole, changed := n.sites[:0], len(cycle), false
	for _, caller := range cycle {
		n.eachCall(caller, func(call ir.Value, callee *function) {
			sites = append(sites, site{call, caller, callee, n.heat.of(caller, caller.Body.BlockOf(call)), nil})
		})
	}
	for i := 0; i < len(sites); i++ {
		s := sites[i]
		if !s.caller.dead && s.caller.cycle == cycle[0].cycle && n.try(&s, n.objection(&s)) {
			sites, changed = n.appendBrought(sites, s), true
			n.retire(s.callee, s.callee.Linkage.IsLocal())
		}
		if changed && (i+1 == len(sites) || sites[i+1].caller != s.caller) {
			cycle, changed = n.refine(cycle, s.caller), false
		}
	}
	if n.sites = sites; len(cycle) < whole {
		n.pending = append(n.pending, cycle)
	}
}

// objection says why inline should leave a call alone; it is empty if it should not.
func (n *inliner) objection(s *site) string {
	f, m := s.caller.Body, n.c.Module
	_, forced := f.FnAttr(s.call, ir.AttrAlwaysInline)
	switch {
	case s.repeats():
		addFnAttr(m, &f.Instr(s.call).Attrs, ir.Attr{Kind: ir.AttrNoInline})
		return isRecursive
	case forced:
		return s.forcedObstacle()
	case n.c.Skips(f.Global):
		return "the caller is optnone"
	}
	if reason := s.conflict(); reason != "" {
		return reason
	}
	return n.costs.judge(s, n.c.WantRemarks)
}

// appendBrought appends the sites in the body that has just replaced s, last first.
func (n *inliner) appendBrought(sites []site, s site) []site {
	f, m := s.caller.Body, n.c.Module
	for _, copied := range slices.Backward(n.calls) {
		callee := n.defined(f.CalledFunction(copied.call))
		if callee == nil {
			continue
		}
		sites = append(sites, site{copied.call, s.caller, callee, s.heat * n.heat.of(s.callee, copied.from), &s})
		if callee.cycle == s.callee.cycle && callee.cycle != s.caller.cycle {
			addFnAttr(m, &f.Instr(copied.call).Attrs, stringAttr(m, multiplierKey, strconv.Itoa(2*multiplier(m, n.site.Attrs))))
		}
	}
	return sites
}

func multiplier(m *ir.Module, call ir.AttrList) int {
	text, _ := m.StringAttr(m.AttrsAt(call, ir.FnSlot), multiplierKey)
	times, _ := strconv.Atoi(text)
	return min(max(times, 1), 1<<16)
}

// Always is the pass always-inline.
type Always struct{}

// RunModule inlines the calls that are marked alwaysinline, callee by callee in the order of the text.
func (Always) RunModule(c *pass.Context) {
	if !c.Module.MayHaveAttr(ir.AttrAlwaysInline) {
		return
	}
	n, m := newInliner(c), c.Module
	note := func(caller *function, call ir.Value, callee *function) {
		if _, forced := caller.Body.FnAttr(call, ir.AttrAlwaysInline); forced && callee != nil {
			callee.forced = append(callee.forced, site{call: call, caller: caller, callee: callee})
		}
	}
	for _, g := range m.Globals {
		if caller := n.defined(g); caller != nil && caller.forces {
			n.eachCall(caller, func(call ir.Value, callee *function) { note(caller, call, callee) })
		}
	}
	for _, g := range m.Globals {
		callee := n.defined(g)
		if callee == nil {
			continue
		}
		for i := len(callee.forced) - 1; i >= 0; i-- {
			if s := &callee.forced[i]; !s.caller.dead && n.try(s, s.forcedObstacle()) {
				for _, copied := range n.calls {
					note(s.caller, copied.call, n.defined(n.f.CalledFunction(copied.call)))
				}
			}
		}
		if m.HasAttr(g.Attrs, ir.FnSlot, ir.AttrAlwaysInline) && callee.survey().obstacle == "" {
			n.retire(callee, false)
		}
	}
	n.retireComdats()
	n.removeDead()
}

// All inlines every direct call of a defined function into f, at any depth. It refuses recursion,
// and bodies that cannot move, with an error. All bodies must be in memory.
//
// The copies keep their source positions but take the call's debug location, and have no debug
// records, alias scopes or new lifetime markers.
func All(c *pass.Context, f *ir.Function) {
	const maxDepth = 1024
	n, caller := inliner{copier: copier{bare: true}, c: c, budget: growthFloor}, &function{Global: f.Global}
	var pending []*site
	note := func(call ir.Value, parent *site) {
		if g := f.CalledFunction(call); g != nil && g.HasBody {
			pending = append(pending, &site{call: call, caller: caller, callee: n.adopt(g), parent: parent})
		}
	}
	n.f = f
	n.hoistAllocas(f.Entry())
	for b := range f.Blocks() {
		for v := range f.Instrs(b) {
			note(v, nil)
		}
	}
	for len(pending) > 0 {
		c.Yield()
		s, depth := pending[len(pending)-1], 0
		pending = pending[:len(pending)-1]
		for above := s; above != nil; above = above.parent {
			depth++
		}
		reason := s.callee.survey().obstacle
		switch n.budget -= s.callee.size; {
		case s.callee.Global == f.Global || s.repeats():
			reason = isRecursive
		case depth > maxDepth:
			reason = "calls nest too deeply"
		case n.budget < 0:
			reason = "the caller would grow beyond two million instructions"
		case f.Op(s.call) != ir.OpCall || s.callee.Personality != ir.NoValue:
			reason = "it involves exceptions"
		}
		if reason != "" {
			c.Errorf(f.Instr(s.call).Pos, "cannot inline @%s: %s", f.Module.Str(s.callee.Name), reason)
			return
		}
		n.expand(f, s.call, s.callee.Body)
		for _, copied := range n.calls {
			note(copied.call, s)
		}
	}
}

// try inlines a call unless there is a reason against it, which then becomes a remark.
func (n *inliner) try(s *site, reason string) bool {
	f, m := s.caller.Body, n.c.Module
	n.c.Current = f.Global
	n.c.Yield()
	if reason == "" && n.budget < s.callee.size {
		reason = "the module has grown as much as one run allows"
	}
	if reason != "" {
		if n.c.WantRemarks {
			n.c.Remarkf(f.Instr(s.call).Pos, "@%s is not inlined into @%s: %s", m.Str(s.callee.Name), m.Str(s.caller.Name), reason)
		}
		return false
	}
	n.budget -= s.callee.size
	mergeAttributes(m, s.caller.Global, s.callee.Global)
	n.expand(f, s.call, s.callee.Body)
	s.caller.summary, s.caller.heat = summary{}, nil
	s.callee.calls--
	for _, copied := range n.calls {
		if callee := n.defined(f.CalledFunction(copied.call)); callee != nil {
			callee.calls++
			s.caller.callsItself = s.caller.callsItself || callee == s.caller
		}
	}
	return true
}

// retire drops a function if nothing needs it. One in a comdat waits for the other members, unless it may go alone.
func (n *inliner) retire(fn *function, alone bool) {
	switch {
	case fn.calls > 0 || fn.addressTaken || !globaldce.IsDiscardable(fn.Global):
	case fn.Comdat != nil && !alone:
		n.unused = append(n.unused, fn)
	default:
		n.drop(fn)
	}
}

func (n *inliner) drop(fn *function) {
	n.eachCall(fn, func(_ ir.Value, callee *function) { callee.calls-- })
	fn.dead, fn.Body = true, nil
}

// retireComdats drops the waiting functions whose comdats have no other member.
func (n *inliner) retireComdats() {
	for _, fn := range n.unused {
		n.members[fn.Comdat]--
	}
	for _, fn := range n.unused {
		if n.members[fn.Comdat] == 0 {
			n.drop(fn)
		}
	}
	for _, fn := range n.unused {
		n.members[fn.Comdat]++
	}
	n.unused = n.unused[:0]
}

func (n *inliner) removeDead() {
	n.c.Current = nil
	globaldce.Remove(n.c.Module, func(g *ir.Global) bool {
		fn := n.defined(g)
		return fn != nil && fn.dead
	})
}
