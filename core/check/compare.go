package check

import (
	"bytes"
	"fmt"
	"math"

	"splinter/core/interp"
	"splinter/core/ir"
)

// difference is something that the later side does and the earlier one could not have done.
type difference struct{ what, before, after string }

// compareRuns compares the latest runs of two sides, of which the earlier has finished.
func compareRuns(before, after *side) (difference, bool) {
	if !after.finished() {
		return difference{"how it ends", before.ending(), after.ending()}, true
	}
	for i := range max(len(before.events), len(after.events)) {
		if d, found := compareEvents(before, after, i); found {
			return d, true
		}
	}
	if a, b := &before.outcome, &after.outcome; a.Status != b.Status || a.ExitCode != b.ExitCode {
		return difference{"how it ends", before.ending(), after.ending()}, true
	}
	return compareSnapshots(before, after, &before.final, &after.final)
}

func compareEvents(before, after *side, i int) (d difference, found bool) {
	if i < len(before.events) && i < len(after.events) {
		a, b := &before.events[i], &after.events[i]
		if a.name == b.name && len(a.seen.values) == len(b.seen.values) && bytes.Equal(a.printed, b.printed) {
			c := comparison{before: before, after: after, a: &a.seen, b: &b.seen, inCall: true}
			if found = !c.agrees(); found {
				c.what += fmt.Sprintf(" at outside call %d, of %s", i+1, calleeText(a.name))
			}
			return c.difference, found
		}
		if a.printed != nil && b.printed != nil {
			return printedDifference(a.printed, b.printed), true
		}
	}
	return difference{fmt.Sprintf("outside call %d", i+1), before.describeEvent(i), after.describeEvent(i)}, true
}

func compareSnapshots(before, after *side, a, b *snapshot) (difference, bool) {
	c := comparison{before: before, after: after, a: a, b: b}
	found := !c.agrees()
	return c.difference, found
}

// comparison walks two snapshots in step. Objects are paired by the pointers that lead to them,
// since the addresses of allocas, and their number, mean nothing.
type comparison struct {
	before, after *side
	a, b          *snapshot
	inCall        bool
	pending       []pairing
	paired        map[pairing]bool
	difference
}

// pairing asks that the bytes of a, from one offset up to another, be refined by those of b at shift bytes further on.
type pairing struct {
	a, b            *region
	from, to, shift uint64
}

func (c *comparison) agrees() bool {
	if len(c.a.values) != len(c.b.values) {
		return false
	}
	for i, a := range c.a.values {
		if b := c.b.values[i]; !c.value(a, b.Value) {
			c.difference = difference{"the result", c.before.describe(c.a, a.Value), c.after.describe(c.b, b.Value)}
			if c.inCall {
				c.what = fmt.Sprintf("argument %d", i+1)
			}
			return false
		}
	}
	c.pairRoots()
	for i := 0; i < len(c.pending); i++ { //nolint:intrange // pointers in memory add pairings
		if !c.memory(c.pending[i]) {
			return false
		}
	}
	return true
}

func (c *comparison) pairRoots() {
	type identity struct {
		name  string
		index int
	}
	later := make(map[identity]*region, len(c.b.roots))
	for _, r := range c.b.roots {
		later[identity{r.name, r.index}] = r
	}
	for _, r := range c.a.roots {
		if other := later[identity{r.name, r.index}]; other != nil && other.size == r.size {
			c.pending = append(c.pending, pairing{a: r, b: other, to: r.size})
		}
	}
}

func (c *comparison) value(a seenValue, b interp.Value) bool {
	if len(a.Lanes) != len(b.Lanes) {
		return false
	}
	infos, _ := c.before.vm.Lanes(a.Type)
	for i, x := range a.Lanes {
		y := b.Lanes[i]
		switch t := infos[i].Type; {
		case x.Poison:
		case y.Poison || y.Undef&^x.Undef != 0:
			return false
		case x.Object != 0 && x.Undef == 0 && (c.before.m.Kind(t) == ir.KindPointer || c.a.regions[x.Object].holds(x.Bits)):
			if !c.pointer(x, y, maskOf(infos[i].Width), a.reach) {
				return false
			}
		case (x.Bits^y.Bits)&^x.Undef != 0 && !c.closeFloats(t, x.Bits, y.Bits):
			return false
		}
	}
	return true
}

func (r *region) holds(address uint64) bool { return r != nil && address-r.address <= r.size }

// pointer compares two defined pointers, and asks for the memory behind them to be compared.
func (c *comparison) pointer(x, y interp.Lane, mask, reach uint64) bool {
	a, b := c.a.regions[x.Object], c.b.regions[y.Object]
	switch {
	case a == nil:
		return true // nothing can be done with a dangling pointer
	case b == nil:
		return x.Bits == y.Bits && (a.kind == interp.BufferObject || a.kind == interp.GlobalObject)
	}
	from, to := (x.Bits-a.address)&mask, (y.Bits-b.address)&mask
	p := pairing{a: a, b: b, to: a.size, shift: to - from}
	if reach > 0 && reach != wholeObject {
		p.from, p.to = from, min(from+reach, a.size)
	} else if !c.sameObject(a, b, from == to) {
		return false
	}
	if reach > 0 && !c.paired[p] && (a.kind != interp.BufferObject || c.a.roots == nil) {
		if c.paired == nil {
			c.paired = map[pairing]bool{}
		}
		c.paired[p], c.pending = true, append(c.pending, p)
	}
	return true
}

// sameObject reports whether a pointer into b can stand for one into a. What the module makes for
// itself may be renamed, or replaced by other memory with the same contents.
func (c *comparison) sameObject(a, b *region, sameOffset bool) bool {
	switch a.kind {
	case interp.BufferObject:
		return b.kind == a.kind && a.index == b.index && sameOffset
	case interp.GlobalObject:
		g := c.before.named[a.name]
		return b.kind == a.kind && (a.name == b.name && sameOffset || g != nil && g.Linkage.IsLocal() && g.Flags&ir.IsConstant != 0)
	}
	return b.kind != a.kind || a.size != b.size || sameOffset
}

func (c *comparison) memory(p pairing) bool {
	for at := p.from; at < min(p.to, uint64(len(p.a.bytes))); at++ {
		x, there := p.a.bytes[at], at+p.shift
		y := interp.Byte{Undef: 0xFF}
		switch {
		case there < uint64(len(p.b.bytes)):
			y = p.b.bytes[there]
		case there < p.b.size:
			continue
		}
		switch {
		case x == y && x.Object == 0 || x.Poison:
		case y.Poison || y.Undef&^x.Undef != 0:
			return c.failAt(p, at)
		case x.Object != 0:
			size, ok := c.storedPointer(p, at)
			if !ok {
				return c.failAt(p, at)
			}
			at += size - 1
		case (x.Bits^y.Bits)&^x.Undef != 0 && !c.closeInMemory(p, at):
			return c.failAt(p, at)
		}
	}
	return true
}

// storedPointer compares the pointer that starts at a byte, and returns its size. Of a mere piece
// of one, only a buffer's address is the same on both sides.
func (c *comparison) storedPointer(p pairing, at uint64) (size uint64, ok bool) {
	size = c.before.m.StoreSize(ir.Ptr)
	x, whole := c.read(p.a, at, size)
	target := c.a.regions[x.Object]
	if !whole || !target.holds(x.Bits) {
		piece, there := p.a.bytes[at], at+p.shift
		if target = c.a.regions[piece.Object]; target == nil || target.kind != interp.BufferObject {
			return 1, true
		}
		return 1, there < uint64(len(p.b.bytes)) && (piece.Bits^p.b.bytes[there].Bits)&^piece.Undef == 0
	}
	y, whole := c.read(p.b, at+p.shift, size)
	return size, whole && c.pointer(x, y, maskOf(uint32(8*size)), wholeObject)
}

// read joins bytes into a lane, if they are all there and defined. It has an object if they all have the same.
func (c *comparison) read(r *region, at, size uint64) (lane interp.Lane, ok bool) {
	if size > 8 || at > uint64(len(r.bytes)) || at+size > uint64(len(r.bytes)) {
		return lane, false
	}
	lane.Object = r.bytes[at].Object
	for i, b := range r.bytes[at : at+size] {
		if b.Poison || b.Undef != 0 {
			return lane, false
		}
		if b.Object != lane.Object {
			lane.Object = 0
		}
		if c.before.m.Layout().BigEndian {
			i = int(size) - 1 - i
		}
		lane.Bits |= uint64(b.Bits) << (8 * i)
	}
	return lane, true
}

// closeInMemory is closeFloats for the float or double that may hold a byte.
func (c *comparison) closeInMemory(p pairing, at uint64) bool {
	for _, t := range []ir.Type{ir.Float, ir.Double} {
		size := c.before.m.StoreSize(t)
		start := at - (p.a.address+at)%size
		x, okX := c.read(p.a, start, size)
		y, okY := c.read(p.b, start+p.shift, size)
		if okX && okY && c.before.facts.looseFloats && c.closeFloats(t, x.Bits, y.Bits) {
			return true
		}
	}
	return false
}

// closeFloats reports whether two encodings are both NaN or, under fast-math flags, differ by no more than rounding.
func (c *comparison) closeFloats(t ir.Type, a, b uint64) bool {
	var x, y float64
	smallestNormal := 0x1p-126
	switch t {
	case ir.Half:
		return a&0x7FFF > 0x7C00 && b&0x7FFF > 0x7C00
	case ir.BFloat:
		return c.closeFloats(ir.Float, a<<16, b<<16)
	case ir.Float:
		x, y = float64(math.Float32frombits(uint32(a))), float64(math.Float32frombits(uint32(b)))
	case ir.Double:
		x, y, smallestNormal = math.Float64frombits(a), math.Float64frombits(b), 0x1p-1022
	default:
		return false
	}
	const tolerance = 1e-5
	near := x == y || math.Abs(x) >= smallestNormal && math.Abs(x-y) <= tolerance*math.Abs(x)
	return math.IsNaN(x) && math.IsNaN(y) || c.before.facts.looseFloats && near
}
