package regalloc

import (
	"splinter/core/ir"
	"splinter/targets/hexagon/mir"
)

// occupancy records which machine registers are taken at each point. It is a binary tree over
// the points, so that a stretch of any length is marked or looked up in logarithmic time.
type occupancy struct {
	size  point
	nodes []occupancyNode
}

type occupancyNode struct {
	somewhere, everywhere mir.Units // taken within the node's stretch, and throughout it
}

// reset starts with the machine registers that the code of f names, and those that its calls destroy.
func (o *occupancy) reset(f *mir.Function) {
	o.size = point(2 * len(f.Instrs))
	o.nodes = ir.Zeroed(o.nodes, 2*int(o.size))
	leaves := o.nodes[o.size:]
	// Only arguments and results are live in machine registers, and never from one block into another.
	var live mir.Units
	for i := len(f.Instrs) - 1; i >= 0; i-- {
		in := &f.Instrs[i]
		writes := in.Writes()
		leaves[2*i+1].somewhere = live | writes
		live = live&^writes | in.Reads() | in.Passes()
		leaves[2*i].somewhere = live
	}
	for n := o.size - 1; n > 0; n-- {
		o.nodes[n].somewhere = o.nodes[2*n].somewhere | o.nodes[2*n+1].somewhere
	}
}

// taken returns the registers that are in use at any point from start up to end.
func (o *occupancy) taken(start, end point) (units mir.Units) {
	low, high := start+o.size, end+o.size
	for l, h := low, high-1; h > 0; l, h = l/2, h/2 {
		units |= o.nodes[l].everywhere | o.nodes[h].everywhere
	}
	for ; low < high; low, high = (low+1)/2, high/2 {
		units |= o.nodes[low].somewhere&-mir.Units(low&1) | o.nodes[high-1].somewhere&-mir.Units(high&1)
	}
	return units
}

func (o *occupancy) take(start, end point, units mir.Units) {
	low, high := start+o.size, end+o.size
	for l, h := low, high-1; h > 0; l, h = l/2, h/2 {
		o.nodes[l].somewhere |= units
		o.nodes[h].somewhere |= units
	}
	cover := func(n point) { o.nodes[n] = occupancyNode{o.nodes[n].somewhere | units, o.nodes[n].everywhere | units} }
	for ; low < high; low, high = (low+1)/2, high/2 {
		if low&1 == 1 {
			cover(low)
		}
		if high&1 == 1 {
			cover(high - 1)
		}
	}
}
