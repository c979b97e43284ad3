package regalloc

import (
	"slices"

	"splinter/targets/hexagon/mir"
)

// maxMergedSegments bounds the work of one merge. Hints still remove most moves that it leaves.
const maxMergedSegments = 256

// coalesce merges the two sides of each move where it can, innermost loops first, and reports whether it did.
func (a *Allocator) coalesce() (changed bool) {
	f := a.f
	a.queue = a.queue[:0]
	for i := range f.Instrs {
		if in := &f.Instrs[i]; in.IsMove() && in.Dst.IsVirtual() && in.Src[0].IsVirtual() {
			a.queue = append(a.queue, uint64(^uint32(a.loops.Depth(a.blockAt[i])))<<32|uint64(i))
		}
	}
	slices.Sort(a.queue)
	for _, key := range a.queue {
		in := &f.Instrs[uint32(key)]
		into, other := a.leader(in.Dst), a.leader(in.Src[0])
		if cap(a.regs[into].segments) < cap(a.regs[other].segments) {
			into, other = other, into
		}
		if into != other && a.merge(&a.regs[into], &a.regs[other]) {
			a.regs[other].leader, changed = into, true
		}
	}
	return changed
}

// leader returns the register that stands for all that were merged with r.
func (a *Allocator) leader(r mir.Reg) mir.Reg {
	for a.regs[r].leader != mir.NoReg {
		next := a.regs[r].leader
		if above := a.regs[next].leader; above != mir.NoReg {
			a.regs[r].leader = above
		}
		r = next
	}
	return r
}

// merge adds one interval to another, unless they hold different values at some point.
func (a *Allocator) merge(into, other *interval) bool {
	x, y := into.segments, other.segments
	if into.crowded || other.crowded || len(x)+len(y) > maxMergedSegments {
		return false
	}
	a.segments = a.segments[:0]
	var last segment
	for len(x)+len(y) > 0 {
		if len(x) == 0 || len(y) > 0 && y[0].start < x[0].start {
			x, y = y, x
		}
		next := x[0]
		if next.start < last.end && next.value != last.value {
			return false
		}
		if next.end > last.end {
			last = next
		}
		a.segments, x = append(a.segments, next), x[1:]
	}
	fused := fuseSegments(a.segments)
	if len(fused) > cap(into.segments) {
		into.segments = a.storage.Take(2 * len(fused))
	}
	into.segments = append(into.segments[:0], fused...)
	return true
}
