package interp

import (
	"bytes"
	"math"
	"strings"

	"splinter/core/eval"
	"splinter/core/ir"
)

// libraryFunction is a function of the C library. Its signature has a letter for the result and for
// each parameter: void, integer, pointer; and a dot if it is variadic.
type libraryFunction struct {
	names, signature string
	run              builtin
}

func libraryFunctions() []libraryFunction {
	return []libraryFunction{
		{"malloc _Znwm _Znam _Znwj _Znaj", "pi", func(vm *Machine, c *Call) { vm.allocateHeap(c, c.number(0), 1) }},
		{"aligned_alloc", "pii", func(vm *Machine, c *Call) { vm.allocateHeap(c, c.number(1), c.number(0)) }},
		{"calloc", "pii", allocateZeros},
		{"realloc", "ppi", reallocate},
		{"free _ZdlPv _ZdaPv", "vp", free},
		{"_ZdlPvm _ZdaPvm", "vpi", free},
		{"memcpy", "pppi", copyApart},
		{"memmove", "pppi", moveBytes},
		{"memset", "ppii", setBytes},
		{"memcmp bcmp", "ippi", func(vm *Machine, c *Call) { vm.compareBytes(c, c.number(2), false) }},
		{"strncmp", "ippi", func(vm *Machine, c *Call) { vm.compareBytes(c, c.number(2), true) }},
		{"strcmp", "ipp", func(vm *Machine, c *Call) { vm.compareBytes(c, noLimit, true) }},
		{"strlen", "ip", func(vm *Machine, c *Call) { vm.give(c, int64(len(vm.stringOf(c.Args[0], noLimit)))) }},
		{"strnlen", "ipi", func(vm *Machine, c *Call) { vm.give(c, int64(len(vm.stringOf(c.Args[0], c.number(1))))) }},
		{"strcpy", "ppp", func(vm *Machine, c *Call) { vm.copyString(c, 0, noLimit) }},
		{"strcat", "ppp", func(vm *Machine, c *Call) { vm.copyString(c, len(vm.stringOf(c.Args[0], noLimit)), noLimit) }},
		{"strncat", "pppi", func(vm *Machine, c *Call) { vm.copyString(c, len(vm.stringOf(c.Args[0], noLimit)), c.number(2)) }},
		{"strncpy", "pppi", copyPadded},
		{"strdup", "pp", duplicate},
		{"strchr", "ppi", func(vm *Machine, c *Call) { vm.findCharacter(c, bytes.IndexByte) }},
		{"strrchr", "ppi", func(vm *Machine, c *Call) { vm.findCharacter(c, bytes.LastIndexByte) }},
		{"strstr", "ppp", func(vm *Machine, c *Call) {
			pointInto(c, bytes.Index(vm.stringOf(c.Args[0], noLimit), vm.stringOf(c.Args[1], noLimit)))
		}},
		{"memchr", "ppii", findByte},
		{"atoi atol atoll", "ip", func(vm *Machine, c *Call) { vm.readInteger(c, 10, true) }},
		{"strtol strtoll", "ippi", func(vm *Machine, c *Call) { vm.readInteger(c, c.number(2), true) }},
		{"strtoul strtoull", "ippi", func(vm *Machine, c *Call) { vm.readInteger(c, c.number(2), false) }},
		{"abs labs llabs", "ii", func(vm *Machine, c *Call) { n := vm.signed(c, 0); vm.give(c, max(n, -n)) }},
		{"exit", "vi", func(vm *Machine, c *Call) {
			vm.outcome.ExitCode = int(vm.signed(c, 0))
			halt(Exited, "@%s was called", c.Name)
		}},
		{"abort", "v", abortWith(abortCode)},
		{"__assert_fail", "vppip", func(vm *Machine, c *Call) {
			vm.outcome.ExitCode, vm.outcome.Aborted = abortCode, true
			halt(Exited, "the assertion %q failed", vm.stringOf(c.Args[0], noLimit))
		}},
		{"fflush", "ip", doNothing},
		{"puts", "ip", func(vm *Machine, c *Call) {
			vm.print(c, standardOutput, append(append(vm.text[:0], vm.stringOf(c.Args[0], noLimit)...), '\n'))
		}},
		{"fputs", "ipp", func(vm *Machine, c *Call) { vm.print(c, vm.stream(c.Args[1]), vm.stringOf(c.Args[0], noLimit)) }},
		{"putchar", "ii", func(vm *Machine, c *Call) { vm.printByte(c, standardOutput) }},
		{"putc fputc", "iip", func(vm *Machine, c *Call) { vm.printByte(c, vm.stream(c.Args[1])) }},
		{"fwrite", "ipiip", writeItems},
		{"printf", "ip.", func(vm *Machine, c *Call) { vm.print(c, standardOutput, vm.format(c, 0)) }},
		{"vprintf", "ipp", func(vm *Machine, c *Call) { vm.print(c, standardOutput, vm.format(c, 0)) }},
		{"fprintf", "ipp.", func(vm *Machine, c *Call) { vm.print(c, vm.stream(c.Args[0]), vm.format(c, 1)) }},
		{"vfprintf", "ippp", func(vm *Machine, c *Call) { vm.print(c, vm.stream(c.Args[0]), vm.format(c, 1)) }},
		{"sprintf", "ipp.", func(vm *Machine, c *Call) { vm.printInto(c, noLimit, vm.format(c, 1)) }},
		{"vsprintf", "ippp", func(vm *Machine, c *Call) { vm.printInto(c, noLimit, vm.format(c, 1)) }},
		{"snprintf", "ipip.", func(vm *Machine, c *Call) { vm.printInto(c, c.number(1), vm.format(c, 2)) }},
		{"vsnprintf", "ipipp", func(vm *Machine, c *Call) { vm.printInto(c, c.number(1), vm.format(c, 2)) }},
	}
}

const noLimit = math.MaxUint64

// findLibrary returns the library function with a name, if the type fits it.
func (vm *Machine) findLibrary(name string, t ir.Type) builtin {
	signature := vm.signatureOf(t)
	for _, f := range libraryFunctions() {
		if strings.Contains(" "+f.names+" ", " "+name+" ") && (signature == f.signature || signature == "v"+f.signature[1:] && f.signature[0] == 'i') {
			return f.run
		}
	}
	letter := "d"
	if signature[0] == 'f' {
		letter, name = "f", strings.TrimSuffix(name, "f")
	}
	function, count := findFloatFunction(name)
	want := strings.Repeat(letter, count+1)
	if name == "ldexp" {
		want = letter + letter + "i"
	}
	if function == nil || signature != want {
		return nil
	}
	return elementwise(floatIntrinsic(function))
}

func (vm *Machine) signatureOf(t ir.Type) string {
	m := vm.Module
	info, signature := m.Type(t), ""
	for _, part := range append([]ir.Type{info.Elem}, info.Members...) {
		letter := map[ir.Type]string{ir.Void: "v", ir.Float: "f", ir.Double: "d", ir.I16: "i", ir.I32: "i", ir.I64: "i"}[part]
		if m.Kind(part) == ir.KindPointer {
			letter = "p"
		} else if letter == "" {
			letter = "?"
		}
		signature += letter
	}
	if info.Variadic {
		signature += "."
	}
	return signature
}

func (vm *Machine) signed(c *Call, i int) int64 {
	return eval.SignExtend(c.number(i), vm.widthOf(c.Args[i].Type))
}

func (vm *Machine) allocateHeap(c *Call, size, align uint64) *Object {
	o := vm.allocate(HeapObject, size, ir.AlignOf(align|1<<20))
	c.Result.Lanes[0] = vm.Pointer(c.Result.Type, o, 0)
	return o
}

func allocateZeros(vm *Machine, c *Call) {
	o := vm.allocateHeap(c, product(c.number(0), c.number(1)), 1)
	o.fill(0, o.Size, 0, 0)
}

// heapBlock returns the block that the first argument starts, or nil for null.
func (vm *Machine) heapBlock(c *Call) *Object {
	if c.number(0) == 0 {
		return nil
	}
	p := &c.Args[0].Lanes[0]
	if p.Object != 0 && vm.liveObject(p.Object) == nil {
		halt(Undefined, "@%s is given memory that is already freed", c.Name)
	}
	o, at := vm.locate(p, mask(min(64, vm.widthOf(c.Args[0].Type))), writing)
	if o.Kind == BufferObject {
		halt(Unsupported, "@%s is given a buffer that the program did not allocate", c.Name)
	}
	if o.Kind != HeapObject || at != 0 {
		halt(Undefined, "@%s is given a pointer that no allocation returned", c.Name)
	}
	return o
}

func free(vm *Machine, c *Call) {
	if o := vm.heapBlock(c); o != nil {
		vm.release(o)
	}
}

func reallocate(vm *Machine, c *Call) {
	old := vm.heapBlock(c)
	if o := vm.allocateHeap(c, c.number(1), 1); old != nil {
		o.copyFrom(0, old, 0, min(o.Size, old.Size))
		vm.release(old)
	}
}
