package regalloc

import (
	"slices"

	"splinter/core/ir"
	"splinter/targets/hexagon/mir"
)

// point is a moment in the code: instruction i reads at 2i, and writes at 2i+1.
type point = int32

// segment is a stretch of an interval, from start up to but not including end.
type segment struct {
	start, end point
	// value is the same for two registers where one is known to be a copy of the other.
	value mir.Reg
}

// interval is what is known of one virtual register.
type interval struct {
	first, count int32 // its mentions
	defs         int32
	weight       float32 // its mentions, weighted by how often they run
	segments     []segment
	accumulates  bool // its last assignment works in place
	// crowded marks one that lives where too many others do. It has no segments, and is spilled.
	crowded  bool
	leader   mir.Reg // the register that it was merged into
	assigned mir.Reg
}

// isSteady reports whether a register of selected code keeps one value wherever it can be copied from.
func (iv *interval) isSteady() bool { return iv.defs == 1 || iv.defs == 2 && iv.accumulates }

// mention is the point at which an instruction reads or writes a register.
type mention = point

const (
	// maxLiveIn is far more registers than can be kept at the start of a block. Giving up on the
	// rest keeps the work linear in the size of the function.
	maxLiveIn    = 64
	maxLoopDepth = 8
)

func (a *Allocator) frequency(b mir.BlockID) float32 {
	return float32(int(1) << (3 * min(a.loops.Depth(b), maxLoopDepth)))
}

func (a *Allocator) mentionsOf(r mir.Reg) []mention {
	return a.mentions[a.regs[r].first:][:a.regs[r].count]
}

func (a *Allocator) buildIntervals() {
	a.collectMentions()
	a.liveness.Reset(&a.graph, maxLiveIn)
	a.storage.Reset()
	for r := mir.FirstVirtual; int(r) < len(a.regs); r++ {
		if a.regs[r].count > 0 {
			a.buildInterval(r)
		}
	}
}

// collectMentions lists the mentions of each register in order.
func (a *Allocator) collectMentions() {
	f := a.f
	a.regs, a.blockAt = ir.Zeroed(a.regs, f.NumRegs()), ir.Zeroed(a.blockAt, len(f.Instrs))
	for i := range f.Instrs {
		for _, r := range operands(&f.Instrs[i]) {
			if r.IsVirtual() {
				a.regs[*r].count++
			}
		}
	}
	total := int32(0)
	for r := range a.regs {
		iv := &a.regs[r]
		iv.first, iv.count, total = total, 0, total+iv.count
	}
	a.mentions = ir.Zeroed(a.mentions, int(total))
	for _, b := range f.Order {
		frequency := a.frequency(b)
		for i := f.Blocks[b].Start; i < f.Blocks[b].End; i++ {
			in := &f.Instrs[i]
			a.blockAt[i], a.regs[in.Dst].accumulates = b, in.Dst == in.Src[0]
			for k, r := range operands(in) {
				if r.IsVirtual() {
					iv, isDef := &a.regs[*r], int32(k/4)
					a.mentions[iv.first+iv.count] = 2*i + isDef
					iv.count, iv.defs, iv.weight = iv.count+1, iv.defs+isDef, iv.weight+frequency
				}
			}
		}
	}
}

func (a *Allocator) buildInterval(r mir.Reg) {
	mentions, live := a.mentionsOf(r), &a.liveness
	live.Next()
	for _, at := range mentions {
		if b := a.blockAt[at/2]; at%2 == 1 {
			live.Define(b)
		} else if !live.Defines(b) {
			live.Use(b)
		}
	}
	liveIn, ok := live.Solve()
	if a.regs[r].crowded = !ok; !ok {
		return
	}
	a.segments = a.segments[:0]
	for len(mentions) > 0 {
		mentions = a.addLocalSegments(r, mentions)
	}
	for _, b := range liveIn {
		if block := &a.f.Blocks[b]; live.LiveOut(b) && !live.Defines(b) {
			a.segments = append(a.segments, segment{2 * block.Start, 2 * block.End, r})
		}
	}
	segments := a.segments
	if len(liveIn) > 0 {
		slices.SortFunc(segments, func(x, y segment) int { return int(x.start - y.start) })
		segments = fuseSegments(segments)
	}
	a.regs[r].segments = a.storage.Take(len(segments))
	copy(a.regs[r].segments, segments)
}

// addLocalSegments covers the mentions in the block of the first, and returns the rest.
func (a *Allocator) addLocalSegments(r mir.Reg, mentions []mention) []mention {
	b := a.blockAt[mentions[0]/2]
	block := &a.f.Blocks[b]
	current := segment{2 * block.Start, 2 * block.Start, r}
	for ; len(mentions) > 0 && mentions[0] < 2*block.End; mentions = mentions[1:] {
		at := mentions[0]
		if at%2 == 1 {
			if current.end > current.start {
				a.segments = append(a.segments, current)
			}
			current = segment{start: at, value: r}
			if in := &a.f.Instrs[at/2]; in.IsMove() && a.regs[in.Src[0]].isSteady() {
				current.value = in.Src[0]
			}
		}
		current.end = at + 1
	}
	if a.liveness.LiveOut(b) {
		current.end = 2 * block.End
	}
	a.segments = append(a.segments, current)
	return mentions
}

// fuseSegments joins, in place, sorted segments that touch and hold one value.
func fuseSegments(segments []segment) []segment {
	fused := segments[:1]
	for _, s := range segments[1:] {
		if last := &fused[len(fused)-1]; s.start <= last.end && s.value == last.value {
			last.end = max(last.end, s.end)
		} else {
			fused = append(fused, s)
		}
	}
	return fused
}
