package check

import (
	"fmt"
	"strings"

	"splinter/core/interp"
	"splinter/core/ir"
)

// shownBytes is how much of a buffer a counterexample shows.
const shownBytes = 16

func calleeText(name string) string {
	if strings.Contains(name, " ") { // inline assembly, or a function pointer
		return name
	}
	return "@" + name
}

func (s *side) describeEvent(i int) string {
	switch {
	case i >= len(s.events):
		return "none"
	case s.events[i].printed != nil:
		return fmt.Sprintf("printing %.40q", s.events[i].printed)
	}
	return "a call of " + calleeText(s.events[i].name)
}

func printedDifference(a, b []byte) difference {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	from := max(same-20, 0)
	return difference{"what it prints", fmt.Sprintf("%.60q", a[from:]), fmt.Sprintf("%.60q", b[from:])}
}

// describe writes a value of a snapshot, with its type.
func (s *side) describe(shot *snapshot, v interp.Value) string {
	if s.m.Kind(v.Type) == ir.KindPointer {
		if r := shot.regions[v.Lanes[0].Object]; r != nil && !v.Lanes[0].Poison {
			return "a pointer to " + s.place(r, v.Lanes[0].Bits-r.address)
		}
	}
	const longest = 200
	text := s.m.TypeString(v.Type) + " " + s.vm.Format(v)
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return text
}

// describeInput writes a value that has just been made for an argument, or for -1, with what it points to.
func (s *side) describeInput(v interp.Value, argument int) string {
	if s.m.Kind(v.Type) != ir.KindPointer || v.Lanes[0].Object == 0 {
		return s.describe(&snapshot{}, v)
	}
	pointer := v.Lanes[0]
	o := s.vm.Object(pointer.Object)
	if owner := s.buffers[o.Index].argument; owner >= 0 && owner != argument {
		return s.argumentName(owner)
	}
	return fmt.Sprintf("a pointer, aligned to %d, to %s", pointer.Bits&-pointer.Bits, firstBytes(o, pointer.Bits-o.Address))
}

func (s *side) place(r *region, offset uint64) string {
	name := "an alloca"
	switch r.kind {
	case interp.GlobalObject:
		name = "@" + r.name
	case interp.HeapObject:
		name = "a heap object"
	case interp.BufferObject:
		if name = fmt.Sprintf("buffer %d", r.index+1); s.buffers[r.index].argument >= 0 {
			name = s.model().argumentName(s.buffers[r.index].argument)
		}
	}
	return fmt.Sprintf("byte %d of %s", int64(offset-r.start), name)
}

func firstBytes(o *interp.Object, from uint64) string {
	var shown []interp.Byte
	for at := from; at < min(o.Size, from+shownBytes); at++ {
		shown = append(shown, o.Byte(at))
	}
	text := counted(int(o.Size-from), "byte") + ": " + bytesText(shown)
	if from+shownBytes < o.Size {
		text += " ..."
	}
	return text
}

func bytesText(bytes []interp.Byte) string {
	words := make([]string, len(bytes))
	for i, b := range bytes {
		switch {
		case b.Poison:
			words[i] = "poison"
		case b.Undef == 0xFF:
			words[i] = "undef"
		case b.Undef != 0:
			words[i] = fmt.Sprintf("%02x(undef bits %02x)", b.Bits, b.Undef)
		default:
			words[i] = fmt.Sprintf("%02x", b.Bits)
		}
	}
	return strings.Join(words, " ")
}

// failAt records that memory differs from a byte on, and returns false.
func (c *comparison) failAt(p pairing, at uint64) bool {
	window := func(r *region, at uint64) string {
		if end := uint64(len(r.bytes)); at < end {
			return bytesText(r.bytes[at:min(at+4, end)])
		}
		return "out of bounds"
	}
	c.difference = difference{"memory from " + c.before.place(p.a, at), window(p.a, at), window(p.b, at+p.shift)}
	return false
}
