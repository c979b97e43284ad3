package check

import (
	"slices"

	"splinter/core/interp"
	"splinter/core/ir"
)

// maxSnapshot bounds the bytes of one object that are filled or compared.
const maxSnapshot = 1 << 16

// snapshot is what the world can see at one moment: some values, and the memory that they lead to.
type snapshot struct {
	values  []seenValue
	regions map[interp.ObjectID]*region
	// roots are memory that can be seen without a pointer. The later side may lack some.
	roots []*region
}

type seenValue struct {
	interp.Value
	reach uint64 // the bytes behind a pointer that can be read; wholeObject if it can go anywhere
}

const wholeObject = 1 << 63

// region is a copy of an object.
type region struct {
	kind                 interp.ObjectKind
	name                 string // of a global
	index                int    // of a buffer
	address, size, start uint64
	bytes                []interp.Byte // empty if they cannot be read or cannot change
}

func (s *side) finalSnapshot() snapshot {
	var shot snapshot
	s.see(&shot, s.outcome.Result, wholeObject)
	for _, b := range s.buffers {
		if !b.private {
			shot.roots = append(shot.roots, s.capture(&shot, b.ID, true))
		}
	}
	for _, name := range s.facts.globals {
		if g := s.named[name]; g != nil && s.vm.Global(g) != nil {
			shot.roots = append(shot.roots, s.capture(&shot, s.vm.Global(g).ID, true))
		}
	}
	return shot
}

func (s *side) callSnapshot(c site, args []interp.Value) (shot snapshot) {
	for i, arg := range args {
		reach, isCopy := c.slot(ir.FirstParamSlot + i).pointee(ir.AttrByVal)
		if !isCopy && c.access(i)&ir.Reads != 0 {
			reach = wholeObject
		}
		s.see(&shot, interp.Value{Type: arg.Type, Lanes: slices.Clone(arg.Lanes)}, reach)
	}
	return shot
}

func (s *side) see(shot *snapshot, v interp.Value, reach uint64) {
	shot.values = append(shot.values, seenValue{v, reach})
	for _, lane := range v.Lanes {
		s.capture(shot, lane.Object, reach > 0)
	}
}

// capture adds an object to a snapshot and, if it is readable, all that it leads to. It returns nil for a dead one.
func (s *side) capture(shot *snapshot, root interp.ObjectID, readable bool) *region {
	if root == 0 {
		return nil
	}
	for stack := []interp.ObjectID{root}; len(stack) > 0; {
		o := s.vm.Object(stack[len(stack)-1])
		if stack = stack[:len(stack)-1]; o == nil {
			continue
		}
		r := s.regionOf(shot, o)
		if !readable || r.bytes != nil || len(s.arena) > maxMemory/8 || o.Global != nil && o.Global.Kind != ir.GlobalVariable {
			continue
		}
		first, last := len(s.arena), interp.ObjectID(0)
		for at := range min(o.Size, maxSnapshot) {
			b := o.Byte(at)
			if s.arena = append(s.arena, b); b.Object != 0 && b.Object != last {
				stack, last = append(stack, b.Object), b.Object
			}
		}
		r.bytes = s.arena[first:]
	}
	return shot.regions[root]
}

func (s *side) regionOf(shot *snapshot, o *interp.Object) *region {
	if r := shot.regions[o.ID]; r != nil {
		return r
	}
	r := &region{kind: o.Kind, address: o.Address, size: o.Size}
	switch o.Kind {
	case interp.GlobalObject:
		r.name = s.name(o.Global)
	case interp.BufferObject:
		if r.index = o.Index; o.Index < len(s.buffers) {
			r.start = s.buffers[o.Index].start
		}
	}
	if shot.regions == nil {
		shot.regions = map[interp.ObjectID]*region{}
	}
	shot.regions[o.ID] = r
	return r
}
