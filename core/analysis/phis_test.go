package analysis

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// phisByDefinition returns the nodes of the iterated dominance frontier at which the variable is live.
func phisByDefinition(g *Graph, t *DomTree, defs, uses []Node) (phis []Node) {
	var frontier []Node
	for sites := slices.Clone(defs); len(sites) > 0; sites = sites[1:] {
		for n := range Node(g.Size()) {
			site := sites[0]
			reached := slices.ContainsFunc(g.Preds(n), func(pred Node) bool { return t.Reachable(pred) && t.Dominates(site, pred) })
			if reached && (site == n || !t.Dominates(site, n)) && !slices.Contains(frontier, n) {
				frontier, sites = append(frontier, n), append(sites, n)
			}
		}
	}
	live := slices.Clone(uses)
	for i := 0; i < len(live); i++ {
		for _, pred := range g.Preds(live[i]) {
			if !slices.Contains(defs, pred) && !slices.Contains(live, pred) {
				live = append(live, pred)
			}
		}
	}
	phis = slices.DeleteFunc(frontier, func(n Node) bool { return !slices.Contains(live, n) })
	slices.Sort(phis)
	return phis
}

func TestPhiPlacerAgreesWithTheDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var g Graph
	var tree DomTree
	var placer PhiPlacer
	placed := 0
	for range 500 {
		size := 3 + random.IntN(25)
		some := func(count int) (nodes []Node) {
			for range count {
				nodes = append(nodes, Node(2+random.IntN(size-2)))
			}
			return nodes
		}
		g.Reset(size, 1)
		for from := Node(1); int(from) < size; from++ {
			for _, to := range some(1 + random.IntN(2)) {
				g.AddEdge(from, to)
			}
		}
		g.Finish()
		tree.Build(&g)
		placer.Reset(&g, &tree)
		for range 4 {
			defs, uses := some(1+random.IntN(4)), some(1+random.IntN(3))
			got, want := placer.Place(defs, uses), phisByDefinition(&g, &tree, defs, uses)
			if !slices.Equal(got, want) {
				t.Fatalf("edges %v to %v, defs %v, uses %v: got %v, want %v", g.from, g.to, defs, uses, got, want)
			}
			placed += len(got)
		}
	}
	if placed < 1000 {
		t.Errorf("only %d phis were placed", placed)
	}
}
