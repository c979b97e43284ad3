package interp

import (
	"slices"
	"strings"

	"splinter/core/ir"
)

// Front ends expand va_arg themselves, so a va_list has its target's layout. All the arguments lie
// in its memory area, and its counters say that the registers are used up.
type listLayout struct {
	area     uint64    // where the pointer to the memory area is
	counters uint64    // where the two counters are, if size is not zero
	spent    [2]uint64 // their values
	size     uint64
	maxAlign uint64
	indirect bool // a byval argument is passed as its address
}

func (vm *Machine) listLayout() listLayout {
	triple := vm.Module.Triple
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(triple, word) })
	}
	switch arch, _, _ := strings.Cut(triple, "-"); {
	case triple != "" && vm.bigEndian:
		halt(Unsupported, "the va_list of %s is not known", triple)
	case has("wasm"):
		return listLayout{maxAlign: 16, indirect: true}
	case arch == "x86_64" && has("windows"):
		return listLayout{maxAlign: 8}
	case arch == "x86_64":
		return listLayout{area: 8, spent: [2]uint64{48, 176}, size: 24, maxAlign: 64}
	case (arch == "aarch64" || arch == "arm64") && !has("apple", "windows"):
		return listLayout{counters: 24, size: 32, maxAlign: 16}
	case has("i386", "i686"):
		return listLayout{maxAlign: 4}
	case triple != "" && !has("arm", "aarch64", "riscv", "hexagon") || has("hexagon") && has("musl"):
		halt(Unsupported, "the va_list of %s is not known", triple)
	}
	return listLayout{maxAlign: 16}
}

// variadicSlot returns where an argument starts if the last ended at an offset, and where it ends.
func (vm *Machine) variadicSlot(at uint64, t ir.Type) (start, end uint64) {
	m := vm.Module
	word := ir.AlignOf(m.StoreSize(ir.Ptr))
	start = max(word, min(m.ABIAlign(t), ir.AlignOf(vm.listLayout().maxAlign))).RoundUp(at)
	return start, word.RoundUp(start + m.AllocSize(t))
}

func (vm *Machine) packVariadic(args []operand, regs []Lane) *Object {
	typeOf := func(arg operand) ir.Type {
		if arg.promise != nil && arg.promise.byValue != ir.NoType && !vm.listLayout().indirect {
			return arg.promise.byValue
		}
		return arg.t
	}
	var start, end uint64
	for _, arg := range args {
		_, end = vm.variadicSlot(end, typeOf(arg))
	}
	o := vm.allocate(StackObject, end, ir.AlignOf(64))
	end = 0
	for _, arg := range args {
		t := typeOf(arg)
		if start, end = vm.variadicSlot(end, t); t == arg.t {
			vm.Store(Value{t, arg.in(regs)}, o, start)
		} else {
			vm.copyIn(o, start, &regs[arg.at], arg.t, vm.Module.AllocSize(t))
		}
	}
	return o
}

func (vm *Machine) listSize() uint64 { return max(vm.listLayout().size, vm.Module.StoreSize(ir.Ptr)) }

func startVariadic(vm *Machine, c *Call) {
	layout, area := vm.listLayout(), vm.frames[len(vm.frames)-1].variadic
	if area == nil {
		area = vm.packVariadic(nil, nil)
	}
	o, at := vm.bytesOf(c.Args[0], vm.listSize(), writing)
	o.fill(at, vm.listSize(), 0, 0)
	vm.Store(Value{ir.Ptr, []Lane{vm.Pointer(ir.Ptr, area, 0)}}, o, at+layout.area)
	if layout.size > 0 {
		for i, spent := range layout.spent {
			o.write(at+layout.counters+4*uint64(i), 32, &Lane{Bits: spent}, vm.bigEndian)
		}
	}
}

func copyVariadic(vm *Machine, c *Call) {
	o, at := vm.bytesOf(c.Args[0], vm.listSize(), writing)
	vm.copyIn(o, at, &c.Args[1].Lanes[0], c.Args[1].Type, vm.listSize())
}

// nextVariadic is va_arg.
func (vm *Machine) nextVariadic(list *Lane, t ir.Type, out []Lane) {
	o, at := vm.reachArg(list, ir.Ptr, vm.listSize(), writing)
	at += vm.listLayout().area
	cursor := vm.Load(ir.Ptr, o, at)
	p := &cursor.Lanes[0]
	start, end := vm.variadicSlot(decide(p, "va_arg"), t)
	p.Bits = start
	area, offset := vm.reachArg(p, ir.Ptr, vm.Module.StoreSize(t), reading)
	vm.loadLanes(out, vm.shapeOf(t), area, offset)
	p.Bits = end
	vm.Store(cursor, o, at)
}
