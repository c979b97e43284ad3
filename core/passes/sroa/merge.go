package sroa

import (
	"slices"

	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/irbuild"
)

// mergeStores serves a vector that is stored piece by piece in one block, and loaded once. It joins the
// pieces pairwise, in a tree of shuffles, where inserting each in turn would make a chain.
func (r *rewriter) mergeStores() bool {
	f := r.f
	if !r.asLanes || len(r.tails) > 0 {
		return false
	}
	load, last, pieces := r.findPieces()
	if len(pieces) < 2 {
		return false
	}
	r.b.MoveTo(last)
	for len(pieces) > 1 {
		joined := pieces[:0]
		for ; len(pieces) > 1; pieces = pieces[2:] {
			joined = append(joined, r.concatenate(pieces[0], pieces[1]))
		}
		pieces = append(joined, pieces...)
	}
	r.b.Store(r.b.Reinterpret(pieces[0], r.t), r.home, r.homeAlign())
	r.b.MoveTo(load)
	f.ReplaceAllUses(load, r.b.Reinterpret(r.b.Load(r.t, r.home, r.homeAlign(), f.Name(load), ".sroa.new.load"), f.TypeOf(load)))
	for _, each := range r.own {
		r.dead = append(r.dead, f.User(each.use))
	}
	return true
}

// findPieces returns the one load, the last store, and the stored values in the order of their bytes.
// There are no pieces unless the stores tile the partition, and no store can come between them and the load.
func (r *rewriter) findPieces() (load, last ir.Value, pieces []ir.Value) {
	f, m, q := r.f, r.m, &r.promoter.Facts
	if slices.ContainsFunc(r.own, func(each slice) bool {
		_, t := facts.Access(f, f.User(each.use))
		return !isFixedVector(m, t) || m.ScalarKind(t) == ir.KindPointer || !irbuild.FillsBytes(m, m.Scalar(t))
	}) {
		return ir.NoValue, ir.NoValue, nil
	}
	next := r.begin
	for _, each := range r.own {
		switch user := f.User(each.use); {
		case f.Op(user) == ir.OpLoad && load == ir.NoValue && r.covers(each):
			load = user
		case f.Op(user) == ir.OpStore && each.begin == next && (last == ir.NoValue || f.BlockOf(user) == f.BlockOf(last)):
			if last == ir.NoValue || q.Before(last, user) {
				last = user
			}
			next, pieces = each.end, append(pieces, f.Operand(user, 0))
		default:
			return ir.NoValue, ir.NoValue, nil
		}
	}
	if load == ir.NoValue || next != r.end || f.BlockOf(load) == f.BlockOf(last) && q.Before(load, last) {
		return ir.NoValue, ir.NoValue, nil
	}
	return load, last, pieces
}

// concatenate joins two vectors into one with the elements of home.
func (r *rewriter) concatenate(x, y ir.Value) ir.Value {
	m, element := r.m, r.m.Scalar(r.t)
	countX, countY := int(m.BitSize(r.f.TypeOf(x))/m.BitSize(element)), int(m.BitSize(r.f.TypeOf(y))/m.BitSize(element))
	x = r.b.Reinterpret(x, m.VectorType(uint64(countX), element, false))
	y = r.b.Reinterpret(y, m.VectorType(uint64(countY), element, false))
	longer := max(countX, countY)
	if countX < longer {
		x = r.b.Lanes(x, 0, longer)
	} else if countY < longer {
		y = r.b.Lanes(y, 0, longer)
	}
	return r.b.ShuffleVector(x, y, irbuild.Mask(m, countX+countY, func(lane int) int {
		if lane < countX {
			return lane
		}
		return lane - countX + longer
	}))
}
