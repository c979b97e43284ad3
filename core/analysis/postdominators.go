package analysis

import "splinter/core/ir"

// PostDomTree is the dominator tree of a function's reversed graph. Its root, Exit, is a node that
// follows every block without successors, and every block from which no path leads to such a one.
type PostDomTree struct {
	DomTree
	Exit Node

	reversed  Graph
	frontiers frontiers
}

// Build computes the tree of f.
func (t *PostDomTree) Build(f *ir.Function) {
	g := &t.reversed
	t.Exit = Node(f.NumBlocks())
	g.Reset(f.NumBlocks()+1, t.Exit)
	blocks := 0
	for b := range f.Blocks() {
		blocks++
		for pred := range f.Predecessors(b) {
			g.AddEdge(b, pred)
		}
		leaves := true
		for range f.Successors(b) {
			leaves = false
			break
		}
		if leaves {
			g.AddEdge(t.Exit, b)
		}
	}
	g.Finish()
	if t.DomTree.Build(g); len(t.postorder) <= blocks {
		for b := range f.Blocks() {
			if !t.Reachable(b) {
				g.AddEdge(t.Exit, b)
			}
		}
		g.Finish()
		t.DomTree.Build(g)
	}
	t.frontiers.restoreEdges()
	t.frontiers.build(g, &t.DomTree)
}

// TakeControllers returns the blocks whose branches decide whether n runs. It may leave out those
// that it has returned since Build, so all calls together take nearly linear time. The result is
// good until the next call.
func (t *PostDomTree) TakeControllers(n Node) []Node { return t.frontiers.takeFrontier(&t.nodes[n]) }
