package inline

import (
	"slices"

	"splinter/core/analysis"
	"splinter/core/ir"
)

// The weights of branches where there is no profile, and the rounds that a loop is taken to run.
const (
	rareWeight   = 1
	coldWeight   = 0xffff
	usualWeight  = 0xfffff
	likelyOdds   = 20.0 / 12
	roundsInLoop = 31
	maxRounds    = 4096
)

// thermometer estimates how often each block runs for one entry of its function, by the method of
// Wu and Larus.
type thermometer struct {
	f     *ir.Function
	graph analysis.Graph
	tree  analysis.DomTree
	loops analysis.Loops
	// These go by block. A weight of 0 is unknown; rounds is set for the headers of loops.
	weights, rounds, flow []float32
	places                []int // in the postorder
	odds                  []float32
}

func (t *thermometer) of(fn *function, b ir.Block) float32 {
	if b == fn.Body.Entry() {
		return 1
	}
	if fn.heat == nil {
		fn.heat = t.measure(fn.Body)
	}
	return fn.heat[b]
}

func (t *thermometer) measure(f *ir.Function) []float32 {
	t.f = f
	t.graph.OfFunction(f)
	t.tree.Build(&t.graph)
	t.loops.Build(&t.graph, &t.tree)
	n, order := f.NumBlocks(), t.tree.Postorder()
	t.weights, t.rounds, t.flow, t.places = ir.Zeroed(t.weights, n), ir.Zeroed(t.rounds, n), ir.Zeroed(t.flow, n), ir.Zeroed(t.places, n)
	for i, b := range order {
		t.places[b], t.weights[b] = i, t.weigh(b)
	}
	// A loop lies between its header and its last latch in the postorder, but so may much else.
	effort := 16*n + 1<<16
	for i, header := range order {
		last := len(order)
		for _, pred := range t.graph.Preds(header) {
			if t.tree.Reachable(pred) && t.tree.Dominates(header, pred) {
				last = min(last, t.places[pred])
			}
		}
		if last <= i {
			rounds := float32(roundsInLoop + 1)
			if effort -= i - last; effort > 0 {
				rounds = 1 / max(1-t.pour(order[last:i+1]), 1.0/maxRounds)
			}
			t.rounds[header] = rounds
		}
	}
	t.pour(order)
	return slices.Clone(t.flow)
}

// pour lets one unit flow from the last of some blocks through the others, and returns what comes back to it.
func (t *thermometer) pour(blocks []ir.Block) (back float32) {
	header := blocks[len(blocks)-1]
	for _, b := range blocks {
		t.flow[b] = 0
	}
	t.flow[header] = 1
	for _, b := range slices.Backward(blocks) {
		if t.loops.Depth(b) < t.loops.Depth(header) {
			continue
		}
		t.flow[b] *= max(t.rounds[b], 1)
		total := t.setOdds(b)
		for i, to := range t.graph.Succs(b) {
			if share := float32(t.flow[b] * t.odds[i] / total); to == header {
				back += share
			} else if t.places[to] < t.places[b] {
				t.flow[to] += share
			}
		}
	}
	return back
}

// weigh returns the weight of a block that fails, handles an exception or is cold, or that leads only to such.
func (t *thermometer) weigh(b ir.Block) (weight float32) {
	f := t.f
	if f.Op(f.Last(b)) == ir.OpUnreachable || f.Op(f.FirstNonPhi(b)).IsPad() {
		return rareWeight
	}
	for v := range f.Instrs(b) {
		if f.Op(v) == ir.OpCall && hasAttr(f, v, ir.AttrCold) {
			return coldWeight
		}
	}
	for _, to := range t.graph.Succs(b) {
		if t.weights[to] == 0 {
			return 0
		}
		weight = max(weight, t.weights[to])
	}
	return weight
}

// setOdds weighs the edges that leave a block, and returns the sum.
func (t *thermometer) setOdds(b ir.Block) (total float32) {
	f, m, successors := t.f, t.f.Module, t.graph.Succs(b)
	profile := m.NodeOperands(m.Attached(f.Instr(f.Last(b)).Attach, ir.MDProf))
	t.odds = t.odds[:0]
	for i, to := range successors {
		weight := t.weights[to]
		if weight == 0 {
			weight = usualWeight
		}
		if len(profile) > len(successors) {
			stated, _ := m.UintOf(profile[len(profile)-len(successors)+i].Const())
			weight = max(float32(stated), 1.0/usualWeight)
		} else if t.loops.Depth(to) < t.loops.Depth(b) {
			weight = max(weight/roundsInLoop, rareWeight)
		}
		t.odds, total = append(t.odds, weight), total+weight
	}
	if total == 2*usualWeight && f.Op(f.Last(b)) == ir.OpBr {
		t.odds[0], t.odds[1] = oddsOf(f, f.Operand(f.Last(b), 0)), 1
		return t.odds[0] + 1
	}
	return total
}

// oddsOf guesses at a condition: pointers tend to differ, and numbers to be above zero.
func oddsOf(f *ir.Function, condition ir.Value) float32 {
	if f.Op(condition) != ir.OpICmp {
		return 1
	}
	m, pred, left := f.Module, f.Instr(condition).Predicate(), f.Operand(condition, 0)
	n, isNumber := m.IntOf(f.Operand(condition, 1))
	if f.Op(left) == ir.OpAnd {
		if mask, _ := m.UintOf(f.Operand(left, 1)); mask != 0 && mask&(mask-1) == 0 {
			return 1
		}
	}
	isSentinel := isNumber && (n == 0 || n == -1)
	switch isRare := isSentinel || m.Kind(f.TypeOf(left)) == ir.KindPointer; {
	case pred == ir.IntNE && isRare, pred == ir.IntSGT && isSentinel:
		return likelyOdds
	case pred == ir.IntEQ && isRare, pred == ir.IntSLT && isNumber && (n == 0 || n == 1):
		return 1 / likelyOdds
	}
	return 1
}
