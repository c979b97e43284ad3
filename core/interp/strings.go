package interp

import (
	"slices"
	"strconv"
	"strings"
)

// byteOf reads a byte that a library function depends on.
func (vm *Machine) byteOf(o *Object, at uint64) byte {
	if at >= o.Size {
		halt(Undefined, "a library function reads past the end of %s", vm.describe(o))
	}
	if vm.fuel--; o.marks[at] != 0 || o.dormant {
		halt(Undefined, "a library function depends on byte %d of %s, which is undef or poison", at, vm.describe(o))
	}
	return o.bits[at]
}

// stringOf returns the bytes before the terminator, in place.
func (vm *Machine) stringOf(arg Value, limit uint64) []byte {
	if limit == 0 {
		return nil
	}
	o, start := vm.bytesOf(arg, 1, reading)
	end := start
	for end-start < limit && vm.byteOf(o, end) != 0 {
		end++
	}
	return o.bits[start:end:end]
}

// putString writes text and a terminator some bytes after a pointer.
func (vm *Machine) putString(arg Value, skip int, text []byte) {
	size := uint64(len(text))
	o, at := vm.bytesOf(arg, uint64(skip)+size+1, writing)
	at += uint64(skip)
	copy(o.bits[at:], text)
	clear(o.marks[at : at+size])
	o.setTarget(at, size, 0)
	o.fill(at+size, 1, 0, 0)
}

func (vm *Machine) compareBytes(c *Call, limit uint64, terminated bool) {
	if limit == 0 {
		return
	}
	a, i := vm.bytesOf(c.Args[0], 1, reading)
	b, j := vm.bytesOf(c.Args[1], 1, reading)
	for n := range limit {
		if x, y := vm.byteOf(a, i+n), vm.byteOf(b, j+n); x != y || terminated && x == 0 {
			vm.give(c, int64(x)-int64(y))
			return
		}
	}
}

func (vm *Machine) copyString(c *Call, skip int, limit uint64) {
	vm.putString(c.Args[0], skip, vm.stringOf(c.Args[1], limit))
	passOn(vm, c)
}

func copyPadded(vm *Machine, c *Call) {
	if passOn(vm, c); c.number(2) > 0 {
		vm.text = append(vm.text[:0], vm.stringOf(c.Args[1], c.number(2))...)
		o, at := vm.bytesOf(c.Args[0], c.number(2), writing)
		o.fill(at, c.number(2), 0, 0)
		copy(o.bits[at:], vm.text)
	}
}

func duplicate(vm *Machine, c *Call) {
	text := vm.stringOf(c.Args[0], noLimit)
	vm.allocateHeap(c, uint64(len(text))+1, 1)
	vm.putString(c.Result, 0, text)
}

// pointInto returns the first argument plus an offset, or null if that is negative.
func pointInto(c *Call, offset int) {
	if offset >= 0 {
		c.Result.Lanes[0] = c.Args[0].Lanes[0]
		c.Result.Lanes[0].Bits += uint64(offset)
	}
}

func (vm *Machine) findCharacter(c *Call, find func([]byte, byte) int) {
	if text, wanted := vm.stringOf(c.Args[0], noLimit), byte(c.number(1)); wanted == 0 {
		pointInto(c, len(text))
	} else {
		pointInto(c, find(text, wanted))
	}
}

func findByte(vm *Machine, c *Call) {
	for n := range c.number(2) {
		if o, at := vm.bytesOf(c.Args[0], 1, reading); vm.byteOf(o, at+n) == byte(c.number(1)) {
			pointInto(c, int(n))
			return
		}
	}
}

// readInteger is strtol, strtoul or atoi. A number out of range gives the nearest that fits.
func (vm *Machine) readInteger(c *Call, base uint64, signed bool) {
	const digits = "0123456789abcdefghijklmnopqrstuvwxyz"
	if base == 1 || base > uint64(len(digits)) {
		return
	}
	text := slices.Clone(vm.stringOf(c.Args[0], noLimit))
	for i, b := range text {
		if b >= 'A' && b <= 'Z' {
			text[i] |= ' '
		}
	}
	rest, sign := strings.TrimLeft(string(text), " \t\n\v\f\r"), ""
	if strings.HasPrefix(rest, "-") || strings.HasPrefix(rest, "+") {
		sign, rest = rest[:1], rest[1:]
	}
	switch hex, prefixed := strings.CutPrefix(rest, "0x"); {
	case prefixed && base%16 == 0 && base < 32 && strings.IndexAny(hex, digits[:16]) == 0:
		base, rest = 16, hex
	case base == 0 && strings.HasPrefix(rest, "0"):
		base = 8
	case base == 0:
		base = 10
	}
	after := strings.TrimLeft(rest, digits[:base])
	number := strings.TrimSuffix(rest, after)
	vm.give(c, parseInteger(sign, number, int(base), int(vm.widthOf(c.Result.Type)), signed))
	if len(c.Args) > 1 && c.number(1) != 0 {
		end := Value{c.Args[0].Type, []Lane{c.Args[0].Lanes[0]}}
		if number != "" {
			end.Lanes[0].Bits += uint64(len(text) - len(after))
		}
		o, at := vm.bytesOf(c.Args[1], vm.Module.StoreSize(end.Type), writing)
		vm.Store(end, o, at)
	}
}

// parseInteger relies on strconv, which gives zero for no digits and the limit for too many, as C does.
func parseInteger(sign, number string, base, width int, signed bool) int64 {
	if signed {
		n, _ := strconv.ParseInt(sign+number, base, width)
		return n
	}
	n, err := strconv.ParseUint(number, base, width)
	if sign == "-" && err == nil {
		n = -n
	}
	return int64(n)
}
