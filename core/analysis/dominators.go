package analysis

import "splinter/core/ir"

// DomTree is the dominator tree of a graph, built by Lengauer and Tarjan's method with path
// compression. Nothing in it recurses, so depth is no danger.
type DomTree struct {
	nodes     []domNode // by Node
	search    []searchNode
	postorder []Node
	stack     []searchFrame
	path      []uint32
}

type domNode struct {
	number      uint32 // in the depth-first search, from 1; 0 if unreachable
	idom        Node
	depth       uint32
	first, size uint32 // the subtree's range in a preorder of the tree
}

// searchNode is indexed by, and refers to others by, depth-first number.
type searchNode struct {
	node                                Node
	parent, semi, ancestor, best, idom  uint32
	firstWaiting, nextWaiting, nextSlot uint32
}

type searchFrame struct {
	node Node
	next int
}

// Build computes the tree of g.
func (t *DomTree) Build(g *Graph) {
	t.nodes = ir.Zeroed(t.nodes, g.Size())
	t.number(g)
	t.findDominators(g)
	t.layOut()
}

func (t *DomTree) number(g *Graph) {
	t.search, t.postorder = append(t.search[:0], searchNode{}), t.postorder[:0]
	visit := func(n Node, parent uint32) {
		number := uint32(len(t.search))
		t.nodes[n].number = number
		t.search = append(t.search, searchNode{node: n, parent: parent, semi: number, best: number})
		t.stack = append(t.stack, searchFrame{node: n})
	}
	for visit(g.Entry, 0); len(t.stack) > 0; {
		top := &t.stack[len(t.stack)-1]
		succs := g.Succs(top.node)
		if top.next == len(succs) {
			t.postorder = append(t.postorder, top.node)
			t.stack = t.stack[:len(t.stack)-1]
			continue
		}
		top.next++
		if next := succs[top.next-1]; t.nodes[next].number == 0 {
			visit(next, t.nodes[top.node].number)
		}
	}
}

func (t *DomTree) findDominators(g *Graph) {
	s := t.search
	for w := uint32(len(s) - 1); w > 1; w-- {
		for _, pred := range g.Preds(s[w].node) {
			if v := t.nodes[pred].number; v != 0 {
				s[w].semi = min(s[w].semi, s[t.lowestSemi(v)].semi)
			}
		}
		semi, parent := s[w].semi, s[w].parent
		s[w].nextWaiting, s[semi].firstWaiting = s[semi].firstWaiting, w
		s[w].ancestor = parent
		for v := s[parent].firstWaiting; v != 0; v = s[v].nextWaiting {
			s[v].idom = parent
			if u := t.lowestSemi(v); s[u].semi < s[v].semi {
				s[v].idom = u
			}
		}
		s[parent].firstWaiting = 0
	}
	for w := 2; w < len(s); w++ {
		if s[w].idom != s[w].semi {
			s[w].idom = s[s[w].idom].idom
		}
	}
}

// lowestSemi returns the node with the least semidominator on the linked path above v, and shortens that path.
func (t *DomTree) lowestSemi(v uint32) uint32 {
	s := t.search
	t.path = t.path[:0]
	for u := v; s[s[u].ancestor].ancestor != 0; u = s[u].ancestor {
		t.path = append(t.path, u)
	}
	for i := len(t.path) - 1; i >= 0; i-- {
		u := &s[t.path[i]]
		above := &s[u.ancestor]
		if s[above.best].semi < s[u.best].semi {
			u.best = above.best
		}
		u.ancestor = above.ancestor
	}
	return s[v].best
}

// layOut gives each subtree a range of preorder numbers. A dominator's search number is below its children's.
func (t *DomTree) layOut() {
	s := t.search
	for w := len(s) - 1; w > 0; w-- {
		n := &t.nodes[s[w].node]
		n.size++
		if n.idom = s[s[w].idom].node; n.idom != 0 {
			t.nodes[n.idom].size += n.size
		}
	}
	for w := 1; w < len(s); w++ {
		n, above := &t.nodes[s[w].node], &s[s[w].idom]
		n.first, n.depth = above.nextSlot, t.nodes[n.idom].depth+1
		above.nextSlot += n.size
		s[w].nextSlot = n.first + 1
	}
}

// Reachable reports whether a path leads from the entry to n.
func (t *DomTree) Reachable(n Node) bool { return t.nodes[n].number != 0 }

// Dominates reports whether every path from the entry to b passes a. So every node dominates an unreachable one.
func (t *DomTree) Dominates(a, b Node) bool {
	above, below := &t.nodes[a], &t.nodes[b]
	return below.number == 0 || below.first-above.first < above.size
}

// Idom returns the immediate dominator of n; 0 for the entry and for unreachable nodes.
func (t *DomTree) Idom(n Node) Node { return t.nodes[n].idom }

// Depth returns the level of n in the tree: 1 for the entry, 0 for unreachable nodes.
func (t *DomTree) Depth(n Node) int { return int(t.nodes[n].depth) }

// Subtree returns the range of preorder numbers, from 0, of the nodes that n dominates. The first is n's own.
func (t *DomTree) Subtree(n Node) (first, size int) {
	return int(t.nodes[n].first), int(t.nodes[n].size)
}

// Postorder lists the reachable nodes in the postorder of a depth-first search of the graph.
func (t *DomTree) Postorder() []Node { return t.postorder }
