package inline

import (
	"slices"

	"splinter/core/analysis"
	"splinter/core/ir"
	"splinter/core/pass"
)

// function is what a run knows of a defined function.
type function struct {
	*ir.Global
	summary
	// calls counts the direct calls. They are all of its uses unless addressTaken, which is never unset.
	calls                           int
	addressTaken, callsItself, dead bool
	// forces is set if it came with a call that is marked alwaysinline.
	forces bool
	// cycle numbers its strongly connected component of the call graph, from 1.
	cycle  int
	heat   []float32 // by block, once asked for
	forced []site    // its calls that are marked alwaysinline
}

func newInliner(c *pass.Context) *inliner {
	m := c.Module
	n := &inliner{c: c, budget: growthFloor, members: map[*ir.Comdat]int{}}
	mentioned := make([]bool, m.NumConsts())
	mention := func(values ...ir.Value) {
		for _, v := range values {
			if v.IsConst() {
				mentioned[v.Index()] = true
			}
		}
	}
	for _, g := range m.Globals {
		if mention(g.Init, g.Prefix, g.Prologue, g.Personality); g.Comdat != nil {
			n.members[g.Comdat]++
		}
		f := g.Body
		if f == nil {
			continue
		}
		caller := n.adopt(g)
		n.budget += growthFactor * f.NumValues()
		for v := range ir.Value(f.NumValues()) {
			operands := f.Operands(v)
			if len(operands) == 0 {
				continue
			}
			if callee := f.CalledFunction(v); callee != nil && callee.Body != nil {
				n.adopt(callee).calls++
				caller.callsItself = caller.callsItself || callee == g
				caller.forces = caller.forces || hasAttr(f, v, ir.AttrAlwaysInline)
				operands = operands[:len(operands)-1]
			}
			if !f.Op(v).IsDebug() {
				mention(operands...)
			}
		}
	}
	for _, ref := range m.BlockRefs {
		mention(ref.Function.Address)
	}
	// A constant is made after its operands, so one sweep from the end finds all that are mentioned.
	for i := len(mentioned) - 1; i > 0; i-- {
		if mentioned[i] {
			mention(m.ConstOperands(ir.ConstAt(i))...)
			if fn := n.defined(m.GlobalOf(ir.ConstAt(i))); fn != nil {
				fn.addressTaken = true
			}
		}
	}
	return n
}

// adopt returns the record of a defined function, and makes it if there is none.
func (n *inliner) adopt(g *ir.Global) *function {
	if i := g.Address.Index(); n.defined(g) == nil {
		n.functions = ir.Extend(n.functions, i+1)
		n.functions[i] = &function{Global: g}
	}
	return n.defined(g)
}

// defined returns the record of g; nil if g is nil or no defined function.
func (n *inliner) defined(g *ir.Global) *function {
	if g == nil || g.Address.Index() >= len(n.functions) {
		return nil
	}
	return n.functions[g.Address.Index()]
}

// eachCall visits the direct calls of defined functions, in the order of the text.
func (n *inliner) eachCall(caller *function, visit func(call ir.Value, callee *function)) {
	f := caller.Body
	if f == nil {
		return
	}
	for b := range f.Blocks() {
		for v := range f.Instrs(b) {
			if callee := n.defined(f.CalledFunction(v)); callee != nil {
				visit(v, callee)
			}
		}
	}
}

// bottomUp lists the cycles of the call graph that can be reached from outside the module. Each
// comes after those that it calls and, where that is possible, after those that it mentions.
func (n *inliner) bottomUp() [][]*function {
	m := n.c.Module
	var calls, mentions analysis.Graph // their nodes are constants
	calls.Reset(m.NumConsts(), 0)
	mentions.Reset(m.NumConsts(), 0)
	var exported, tables []analysis.Node
	node := func(v ir.Value) analysis.Node { return analysis.Node(v.Index()) }
	mention := func(from ir.Value, values ...ir.Value) {
		for _, v := range values {
			if m.ConstKind(v) >= ir.ConstGlobal {
				mentions.AddEdge(node(from), node(v))
			}
		}
	}
	for i := 1; i < m.NumConsts(); i++ {
		mention(ir.ConstAt(i), m.ConstOperands(ir.ConstAt(i))...)
	}
	for _, g := range m.Globals {
		fn := n.defined(g)
		if fn == nil {
			mention(g.Address, g.Init)
			tables = append(tables, node(g.Address))
			continue
		}
		if !g.Linkage.IsLocal() {
			exported = append(exported, node(g.Address))
		}
		n.eachCall(fn, func(_ ir.Value, callee *function) {
			calls.AddEdge(node(g.Address), node(callee.Address))
			mention(g.Address, callee.Address)
		})
		for v := ir.Value(g.Body.NumValues() - 1); v > 0; v-- {
			mention(g.Address, g.Body.Operands(v)...)
		}
		mention(g.Address, g.Personality)
	}
	calls.Finish()
	mentions.Finish()
	order := slices.Concat(components(&mentions, append(exported, tables...))...)
	order = slices.DeleteFunc(order, func(v analysis.Node) bool { return n.defined(m.GlobalOf(ir.ConstAt(int(v)))) == nil })
	return n.number(components(&calls, order), n.functions)
}

// number turns components into cycles of the functions that their nodes index.
func (n *inliner) number(found [][]analysis.Node, functions []*function) (cycles [][]*function) {
	for _, members := range found {
		n.cycles++
		cycle := make([]*function, len(members))
		for i, member := range members {
			cycle[i] = functions[member]
			cycle[i].cycle = n.cycles
		}
		cycles = append(cycles, cycle)
	}
	return cycles
}

// refine returns what is left of a cycle around a function whose calls have changed, and makes the other parts pending.
func (n *inliner) refine(cycle []*function, changed *function) (left []*function) {
	const maxMembers = 64 // each look takes as long as the whole cycle
	if len(cycle) == 1 || len(cycle) > maxMembers {
		return cycle
	}
	var calls analysis.Graph
	var roots []analysis.Node
	calls.Reset(len(cycle), 0)
	for i, caller := range cycle {
		roots = append(roots, analysis.Node(i))
		n.eachCall(caller, func(_ ir.Value, callee *function) {
			if callee.cycle == caller.cycle {
				calls.AddEdge(analysis.Node(i), analysis.Node(slices.Index(cycle, callee)))
			}
		})
	}
	calls.Finish()
	for _, part := range slices.Backward(n.number(components(&calls, roots), cycle)) {
		if part[0].cycle == changed.cycle {
			left = part
		} else {
			n.pending = append(n.pending, part)
		}
	}
	return left
}

// components lists the strongly connected components that some roots lead to, each after its
// successors and in reverse postorder itself. This is Tarjan's method.
func components(g *analysis.Graph, roots []analysis.Node) (found [][]analysis.Node) {
	type frame struct {
		node                   analysis.Node
		number, next, finished int
	}
	var (
		path              []frame
		finished, grouped []analysis.Node
	)
	low, count := make([]int, g.Size()), 0
	enter := func(v analysis.Node) {
		if low[v] == 0 {
			count++
			low[v], path = count, append(path, frame{v, count, 0, len(finished)})
		}
	}
	for _, root := range roots {
		for enter(root); len(path) > 0; {
			top := &path[len(path)-1]
			v, successors := top.node, g.Succs(top.node)
			if top.next < len(successors) {
				if to := successors[top.next]; low[to] == 0 {
					enter(to)
				} else {
					low[v] = min(low[v], low[to])
					top.next++
				}
				continue
			}
			if finished, path = append(finished, v), path[:len(path)-1]; low[v] == top.number {
				start := len(grouped)
				for _, member := range slices.Backward(finished[top.finished:]) {
					low[member], grouped = g.Size()+1, append(grouped, member)
				}
				finished, found = finished[:top.finished], append(found, grouped[start:])
			}
		}
	}
	return found
}
