// Package analysis holds graph algorithms. They work on a Graph of numbered nodes, so that they
// serve LLVM IR and machine code alike. Each result keeps its storage for the next function.
package analysis

import "splinter/core/ir"

// Node is a vertex of a Graph. Nodes count from 1; 0 is none. In the graph of a function, a node is an ir.Block.
type Node = ir.Block

// Graph is a control-flow graph. Build it with Reset, AddEdge and Finish, or with OfFunction.
type Graph struct {
	Entry Node

	size         int
	from, to     []Node
	succs, preds adjacency
}

// adjacency lists each node's neighbours, all in one array.
type adjacency struct {
	starts []uint32
	nodes  []Node
}

func (a *adjacency) build(size int, keys, values []Node) {
	a.starts = ir.Zeroed(a.starts, size+2)
	a.nodes = ir.Zeroed(a.nodes, len(keys))
	for _, key := range keys {
		a.starts[key+2]++
	}
	for i := 2; i < len(a.starts); i++ {
		a.starts[i] += a.starts[i-1]
	}
	for i, key := range keys {
		a.nodes[a.starts[key+1]] = values[i]
		a.starts[key+1]++
	}
}

func (a *adjacency) of(n Node) []Node { return a.nodes[a.starts[n]:a.starts[n+1]] }

// Reset starts a graph without edges whose nodes are all below size.
func (g *Graph) Reset(size int, entry Node) {
	g.size, g.Entry, g.from, g.to = size, entry, g.from[:0], g.to[:0]
}

// AddEdge adds an edge. Neighbours are listed in the order in which their edges were added.
func (g *Graph) AddEdge(from, to Node) { g.from, g.to = append(g.from, from), append(g.to, to) }

// Finish makes the graph ready for queries.
func (g *Graph) Finish() {
	g.succs.build(g.size, g.from, g.to)
	g.preds.build(g.size, g.to, g.from)
}

// OfFunction makes g the control-flow graph of f.
func (g *Graph) OfFunction(f *ir.Function) {
	g.Reset(f.NumBlocks(), f.Entry())
	for b := range f.Blocks() {
		for successor := range f.Successors(b) {
			g.AddEdge(b, successor)
		}
	}
	g.Finish()
}

// Size bounds the nodes.
func (g *Graph) Size() int { return g.size }

// Succs returns the end of each edge that leaves n.
func (g *Graph) Succs(n Node) []Node { return g.succs.of(n) }

// Preds returns the start of each edge that enters n.
func (g *Graph) Preds(n Node) []Node { return g.preds.of(n) }
