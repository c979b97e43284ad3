// Package facts answers questions about instructions and values: what they may do, where pointers
// lead, and what a value is sure not to be. Every answer errs on the safe side. The limits on search
// are LLVM's, since a pass that knows more or less than LLVM's gives other output.
package facts

import (
	"cmp"
	"math"

	"splinter/core/analysis"
	"splinter/core/ir"
)

// maxDepth is how many instructions deep a question about a value is followed.
const maxDepth = 6

// maxSteps bounds the values and uses that one question may visit, which wide phis would multiply.
const maxSteps = 2048

// Function answers the questions that depend on control flow. It builds what it needs on demand.
type Function struct {
	F *ir.Function

	graph              analysis.Graph
	tree               analysis.DomTree
	placer             analysis.PhiPlacer
	hasTree, hasPlacer bool
	order              ir.Table[ir.Value, uint32]
	stepsLeft          int
}

// Reset turns to a function. Instructions may then be added and erased, but not reordered.
func (q *Function) Reset(f *ir.Function) {
	q.F = f
	q.order.Clear()
	q.EdgesChanged()
}

// EdgesChanged drops what is known of the control-flow graph.
func (q *Function) EdgesChanged() { q.hasTree, q.hasPlacer = false, false }

// Tree returns the dominator tree.
func (q *Function) Tree() *analysis.DomTree {
	if !q.hasTree {
		q.graph.OfFunction(q.F)
		q.tree.Build(&q.graph)
		q.hasTree = true
	}
	return &q.tree
}

// PhiPlacer returns a placer for the control-flow graph.
func (q *Function) PhiPlacer() *analysis.PhiPlacer {
	if !q.hasPlacer {
		q.placer.Reset(&q.graph, q.Tree())
		q.hasPlacer = true
	}
	return &q.placer
}

// Rank returns a number that grows along a block. Ranking a new instruction may change the ranks of its block.
func (q *Function) Rank(v ir.Value) uint32 {
	if !q.order.Has(v) {
		q.rankAround(v)
	}
	return q.order.Get(v)
}

// rankAround spreads the run of unranked instructions that holds v between its neighbours or, if they
// leave no room, ranks the whole block anew.
func (q *Function) rankAround(v ir.Value) {
	f := q.F
	first := v
	for f.Prev(first) != ir.NoValue && !q.order.Has(f.Prev(first)) {
		first = f.Prev(first)
	}
	end, count := first, uint32(0)
	for ; end != ir.NoValue && !q.order.Has(end); end = f.Next(end) {
		count++
	}
	rank, limit := q.order.Get(f.Prev(first)), cmp.Or(q.order.Get(end), math.MaxUint32)
	step := (limit - rank) / (count + 1)
	if step == 0 {
		for at := range f.Instrs(f.BlockOf(v)) {
			q.order.Delete(at)
		}
		q.rankAround(v)
		return
	}
	for at := first; at != end; at = f.Next(at) {
		rank += step
		q.order.Set(at, rank)
	}
}

// Before reports whether a comes before b in the block that holds both.
func (q *Function) Before(a, b ir.Value) bool {
	q.Rank(b)
	return q.Rank(a) < q.order.Get(b)
}

// BlockDominates reports whether every path to b passes a.
func (q *Function) BlockDominates(a, b ir.Block) bool {
	return a == b || a == q.F.Entry() || q.Tree().Dominates(a, b)
}

// Dominates reports whether v is available on every path to the instruction at. To be available at a
// phi is to be so on entry to its block.
func (q *Function) Dominates(v, at ir.Value) bool {
	f := q.F
	op := f.Op(v)
	if op == ir.OpNone || op == ir.OpArgument {
		return true
	}
	from, to := f.BlockOf(v), f.BlockOf(at)
	switch {
	case op == ir.OpInvoke:
		return q.EdgeDominates(from, f.Operand(v, len(f.Operands(v))-3).Block(), to)
	case from == to:
		return f.Op(at) != ir.OpPhi && q.Before(v, at)
	}
	return q.BlockDominates(from, to)
}

// EdgeDominates reports whether there is just one edge between two blocks, and every path to b takes it.
func (q *Function) EdgeDominates(from, to, b ir.Block) bool {
	if !q.BlockDominates(to, b) {
		return false
	}
	edges := 0
	for pred := range q.F.Predecessors(to) {
		if pred == from {
			edges++
		} else if !q.BlockDominates(to, pred) {
			return false
		}
	}
	return edges == 1
}

// step counts one unit of the current question's work, and reports whether it may go on.
func (q *Function) step() bool {
	q.stepsLeft--
	return q.stepsLeft > 0
}

// FirstInsertionPoint returns what new code at the top of a block must go before: the first thing
// after its phis and its pad. It is NoValue if the block can hold no code.
func FirstInsertionPoint(f *ir.Function, b ir.Block) ir.Value {
	first := f.FirstNonPhi(b)
	if pad := f.SkipDebug(first); f.Op(pad).IsPad() {
		return f.Next(pad)
	}
	return first
}
