package analysis_test

import (
	"math/rand"
	"testing"

	"splinter/core/analysis"
)

// reachedWithout marks the nodes that the entry reaches when one node is taken out.
func reachedWithout(g *analysis.Graph, removed analysis.Node) []bool {
	reached := make([]bool, g.Size())
	for work := []analysis.Node{g.Entry}; len(work) > 0; work = work[1:] {
		if n := work[0]; n != removed && !reached[n] {
			reached[n], work = true, append(work, g.Succs(n)...)
		}
	}
	return reached
}

func TestDominatorsMatchTheirDefinition(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	var g analysis.Graph
	var tree analysis.DomTree
	for range 2000 {
		size := 2 + random.Intn(14)
		node := func() analysis.Node { return analysis.Node(1 + random.Intn(size-1)) }
		g.Reset(size, node())
		for range random.Intn(2 * size) {
			g.AddEdge(node(), node())
		}
		g.Finish()
		tree.Build(&g)
		for a := analysis.Node(1); int(a) < size; a++ {
			for b, reached := range reachedWithout(&g, a)[1:] {
				if tree.Dominates(a, analysis.Node(b+1)) == reached {
					t.Fatalf("Dominates(%d, %d) is %v in %+v", a, b+1, reached, g)
				}
			}
		}
	}
}
