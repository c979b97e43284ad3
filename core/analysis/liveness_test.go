package analysis

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func randomFlow(r *rand.Rand) *Graph {
	var g Graph
	size := 3 + r.IntN(12)
	g.Reset(size, 1)
	for range r.IntN(3 * size) {
		g.AddEdge(Node(1+r.IntN(size-1)), Node(2+r.IntN(size-2)))
	}
	g.Finish()
	return &g
}

// leadsTo reports whether a path from n meets a goal before it passes a barrier.
func leadsTo(g *Graph, n Node, isGoal, isBarrier func(Node) bool) bool {
	seen := []Node{n}
	for i := 0; i < len(seen); i++ {
		if isGoal(seen[i]) {
			return true
		}
		for _, next := range g.Succs(seen[i]) {
			if !isBarrier(seen[i]) && !slices.Contains(seen, next) {
				seen = append(seen, next)
			}
		}
	}
	return false
}

func TestLivenessMatchesItsDefinition(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var live Liveness
	for range 500 {
		g := randomFlow(r)
		live.Reset(g, 3)
		for range 3 {
			defs, uses := r.Uint32()&r.Uint32(), r.Uint32()&r.Uint32()
			defines, reads := func(n Node) bool { return defs>>n&1 == 1 }, func(n Node) bool { return uses>>n&1 == 1 }
			live.Next()
			for n := Node(1); int(n) < g.Size(); n++ {
				if defines(n) {
					live.Define(n)
				}
				if reads(n) {
					live.Use(n)
				}
			}
			liveIn, ok := live.Solve()
			isLive := func(n Node) bool { return leadsTo(g, n, reads, defines) }
			for n := Node(1); int(n) < g.Size(); n++ {
				if !ok || slices.Contains(liveIn, n) != isLive(n) || live.LiveOut(n) != slices.ContainsFunc(g.Succs(n), isLive) {
					t.Fatalf("node %d of %v to %v with defs %b and uses %b: live into %v", n, g.from, g.to, defs, uses, liveIn)
				}
			}
		}
	}
}

func TestLivenessGivesUpInACrowd(t *testing.T) {
	var live Liveness
	live.Reset(randomFlow(rand.New(rand.NewPCG(1, 2))), 2)
	for _, want := range []bool{true, true, false} {
		live.Next()
		live.Use(2)
		if _, ok := live.Solve(); ok != want {
			t.Fatalf("got %v, want %v", ok, want)
		}
	}
}

func TestLoopsMatchTheirDefinition(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	var tree DomTree
	var loops Loops
	for range 2000 {
		g := randomFlow(r)
		tree.Build(g)
		loops.Build(g, &tree)
		for _, n := range tree.Postorder() {
			depth := 0
			for header := n; header != 0; header = tree.Idom(header) {
				reenters := func(m Node) bool { return m == header && n != header }
				isLatch := func(m Node) bool {
					return !reenters(m) && tree.Dominates(header, m) && slices.Contains(g.Succs(m), header)
				}
				if leadsTo(g, n, isLatch, reenters) {
					depth++
				}
			}
			if loops.Depth(n) != depth {
				t.Fatalf("node %d of %v to %v: depth %d, want %d", n, g.from, g.to, loops.Depth(n), depth)
			}
		}
	}
}
