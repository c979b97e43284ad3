package interp

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"splinter/core/eval"
	"splinter/core/ir"
)

const (
	standardOutput = 1
	standardError  = 2
	// maxField bounds a width or a precision.
	maxField = 1 << 20
)

// streamOf returns the stream that a variable of the C library holds, or zero. Such a variable points to itself.
func streamOf(name string) int {
	switch name {
	case "stdout", "__stdoutp":
		return standardOutput
	case "stderr", "__stderrp":
		return standardError
	}
	return 0
}

func (vm *Machine) stream(arg Value) (stream int) {
	if o := vm.liveObject(arg.Lanes[0].Object); o != nil && o.Kind == GlobalObject {
		stream = streamOf(vm.Module.Str(o.Global.Name))
	}
	if stream == 0 {
		halt(Unsupported, "there are no files but stdout and stderr")
	}
	return stream
}

func (vm *Machine) print(c *Call, stream int, text []byte) {
	vm.spend(int64(len(text)))
	out := vm.options.Output
	if stream == standardError {
		out = vm.options.ErrorOutput
	}
	if out != nil {
		if _, err := out.Write(text); err != nil {
			halt(OverLimit, "%v", err)
		}
	}
	c.Printed = text
	vm.give(c, int64(len(text)))
}

func (vm *Machine) printByte(c *Call, stream int) {
	vm.text = append(vm.text[:0], byte(c.number(0)))
	vm.print(c, stream, vm.text)
	vm.give(c, int64(vm.text[0]))
}

func writeItems(vm *Machine, c *Call) {
	if size := product(c.number(1), c.number(2)); size > 0 {
		o, at := vm.bytesOf(c.Args[0], size, reading)
		for i := range size {
			vm.byteOf(o, at+i)
		}
		vm.print(c, vm.stream(c.Args[3]), o.bits[at:at+size])
		vm.give(c, int64(c.number(2)))
	}
}

func (vm *Machine) printInto(c *Call, room uint64, text []byte) {
	if vm.give(c, int64(len(text))); room > 0 {
		vm.putString(c.Args[0], 0, text[:min(uint64(len(text)), room-1)])
	}
}

// formatter reads a format of printf, and its arguments from the call or from a va_list.
type formatter struct {
	vm   *Machine
	rest []byte
	args []Value
	list *Lane

	flags, length    string
	width, precision int // the precision is negative if there is none
}

func (vm *Machine) format(c *Call, at int) []byte {
	f := formatter{vm: vm, rest: vm.stringOf(c.Args[at], noLimit), args: c.Args[at+1:]}
	if c.Name[0] == 'v' {
		f.list = &f.args[0].Lanes[0]
	}
	vm.text = vm.text[:0]
	for {
		plain, rest, found := bytes.Cut(f.rest, []byte("%"))
		if vm.text, f.rest = append(vm.text, plain...), rest; !found {
			return vm.text
		}
		f.readField()
		vm.text = append(vm.text, f.convert()...)
		if int64(len(vm.text)) > vm.options.MaxMemory {
			halt(OverLimit, "the formatted text needs more than %d bytes of memory", vm.options.MaxMemory)
		}
	}
}

func (f *formatter) take(set string) string {
	taken := f.rest[:len(f.rest)-len(bytes.TrimLeft(f.rest, set))]
	f.rest = f.rest[len(taken):]
	return string(taken)
}

func (f *formatter) has(flag string) bool { return strings.Contains(f.flags, flag) }

func (f *formatter) readField() {
	f.flags, f.precision = f.take("-+ #0"), -1
	if f.width = f.count(); f.width < 0 {
		f.flags, f.width = f.flags+"-", -f.width
	}
	if f.take(".") != "" {
		f.precision = f.count()
	}
	if f.length = f.take("hlLzjtq"); len(f.rest) == 0 {
		halt(Undefined, "the format ends within a conversion")
	}
	if f.width > maxField || f.precision > maxField {
		halt(OverLimit, "a field of the format is wider than %d", maxField)
	}
}

func (f *formatter) count() int {
	if f.take("*") != "" {
		return int(int32(f.next(ir.I32).Lanes[0].Bits))
	}
	n, _ := strconv.Atoi(f.take("0123456789")) // without digits it is zero
	return n
}

func (f *formatter) next(t ir.Type) (arg Value) {
	switch {
	case f.list != nil:
		arg = Value{t, make([]Lane, 1)}
		f.vm.nextVariadic(f.list, t, arg.Lanes)
	case len(f.args) == 0:
		halt(Undefined, "the format needs more arguments than it has")
	default:
		arg, f.args = f.args[0], f.args[1:]
	}
	if len(arg.Lanes) > 1 {
		halt(Unsupported, "a value of type %s cannot be printed", f.vm.Module.TypeString(arg.Type))
	}
	if len(arg.Lanes) == 0 || (arg.Type == ir.Double) != (t == ir.Double) {
		halt(Undefined, "the format does not fit an argument of type %s", f.vm.Module.TypeString(arg.Type))
	}
	decide(&arg.Lanes[0], "printed text")
	return arg
}

func (f *formatter) convert() string {
	verb := f.rest[0]
	f.rest = f.rest[1:]
	switch {
	case verb == '%':
		return "%"
	case strings.IndexByte("diuoxX", verb) >= 0:
		return f.integer(verb)
	case strings.IndexByte("feEgGF", verb) >= 0:
		return f.float(verb)
	case verb == 'c' && f.length == "":
		return f.pad("", string([]byte{byte(f.next(ir.I32).Lanes[0].Bits)}), false)
	case verb == 's' && f.length == "":
		return f.pad("", string(f.vm.stringOf(f.next(ir.Ptr), uint64(f.precision))), false)
	case verb != 'p':
		halt(Unsupported, "the conversion %%%s%c is not supported", f.length, verb)
	}
	p := f.next(ir.Ptr).Lanes[0]
	if f.vm.expose(p.Object); p.Bits == 0 {
		return f.pad("", "(nil)", false)
	}
	return f.pad("0x", strconv.FormatUint(p.Bits, 16), true)
}

func (f *formatter) pad(prefix, body string, mayUseZeros bool) string {
	gap := max(0, f.width-len(prefix)-len(body))
	f.vm.spend(int64(gap + len(body)))
	switch {
	case f.has("-"):
		return prefix + body + strings.Repeat(" ", gap)
	case f.has("0") && mayUseZeros:
		return prefix + strings.Repeat("0", gap) + body
	}
	return strings.Repeat(" ", gap) + prefix + body
}

func (f *formatter) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case f.has("+"):
		return "+"
	case f.has(" "):
		return " "
	}
	return ""
}

func (f *formatter) integer(verb byte) string {
	t, width := ir.I32, uint32(32)>>strings.Count(f.length, "h")
	switch f.length {
	case "l", "z", "t":
		t, width = f.vm.Module.IntPtrType(ir.Ptr), 64
	case "ll", "j", "q", "L":
		t, width = ir.I64, 64
	}
	arg := f.next(t)
	width = max(1, min(width, f.vm.widthOf(arg.Type)))
	n, base, prefix := arg.Lanes[0].Bits&mask(width), 10, ""
	switch verb {
	case 'd', 'i':
		signed := eval.SignExtend(n, width)
		n, prefix = uint64(max(signed, -signed)), f.sign(signed < 0)
	case 'o':
		base = 8
	case 'x', 'X':
		if base = 16; f.has("#") && n != 0 {
			prefix = "0" + string(verb)
		}
	}
	digits := strconv.FormatUint(n, base)
	if n == 0 && f.precision == 0 {
		digits = ""
	}
	digits = strings.Repeat("0", max(0, f.precision-len(digits))) + digits
	if verb == 'o' && f.has("#") && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	}
	return f.pad(prefix, inCaseOf(verb, digits), f.precision < 0)
}

func inCaseOf(verb byte, text string) string {
	if verb < 'a' {
		return strings.ToUpper(text)
	}
	return text
}

func (f *formatter) float(verb byte) string {
	x := math.Float64frombits(f.next(ir.Double).Lanes[0].Bits)
	prefix, style, precision := f.sign(math.Signbit(x)), verb|' ', f.precision
	switch x = math.Abs(x); {
	case math.IsNaN(x):
		return f.pad(prefix, inCaseOf(verb, "nan"), false)
	case math.IsInf(x, 0):
		return f.pad(prefix, inCaseOf(verb, "inf"), false)
	case precision < 0:
		precision = 6
	}
	if style == 'g' {
		style, precision = 'e', max(precision, 1)-1
		_, text, _ := strings.Cut(strconv.FormatFloat(x, 'e', precision, 64), "e")
		if exponent, _ := strconv.Atoi(text); exponent >= -4 && exponent <= precision {
			style, precision = 'f', precision-exponent
		}
	}
	digits, exponent, scientific := strings.Cut(strconv.FormatFloat(x, style, precision, 64), "e")
	if f.has("#") && precision == 0 {
		digits += "."
	} else if verb|' ' == 'g' && !f.has("#") && precision > 0 {
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	if scientific {
		digits += "e" + exponent
	}
	return f.pad(prefix, inCaseOf(verb, digits), true)
}
