package analysis

import "splinter/core/ir"

// Liveness finds where one variable at a time is live, by walking back from its uses to its
// definitions. The work is the size of the answer, and the variable need not be in SSA form.
//
// For each variable call Next, then Define and Use in any order, then Solve.
type Liveness struct {
	graph    *Graph
	nodes    []liveNode // by Node
	variable uint32
	limit    uint32
	liveIn   []Node
}

// liveNode holds, for each fact, the last variable of which it was true.
type liveNode struct {
	defined, in, out uint32
	crowd            uint32 // counts the variables that are live on entry
}

// Reset starts on a graph. Solve gives up on a variable that is live into a node at which limit
// others already are, which bounds the work for all variables by limit times the graph's size.
func (l *Liveness) Reset(g *Graph, limit uint32) {
	l.graph, l.limit, l.variable = g, limit, 0
	l.nodes = ir.Zeroed(l.nodes, g.Size())
}

// Next starts on another variable.
func (l *Liveness) Next() {
	l.variable++
	l.liveIn = l.liveIn[:0]
}

// Define records that n assigns the variable.
func (l *Liveness) Define(n Node) { l.nodes[n].defined = l.variable }

// Use records that n reads the variable before any assignment in n.
func (l *Liveness) Use(n Node) {
	if node := &l.nodes[n]; node.in != l.variable {
		node.in = l.variable
		l.liveIn = append(l.liveIn, n)
	}
}

// Solve returns the nodes on entry to which the variable is live, in no order. The result is good until Next.
func (l *Liveness) Solve() (liveIn []Node, ok bool) {
	for done := 0; done != len(l.liveIn); done++ {
		n := l.liveIn[done]
		if l.nodes[n].crowd == l.limit {
			return nil, false
		}
		l.nodes[n].crowd++
		for _, pred := range l.graph.Preds(n) {
			l.nodes[pred].out = l.variable
			if l.nodes[pred].defined != l.variable {
				l.Use(pred)
			}
		}
	}
	return l.liveIn, true
}

// LiveOut reports, after Solve, whether the variable is live at the end of n.
func (l *Liveness) LiveOut(n Node) bool { return l.nodes[n].out == l.variable }

// Defines reports whether n assigns the variable.
func (l *Liveness) Defines(n Node) bool { return l.nodes[n].defined == l.variable }
