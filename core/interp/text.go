package interp

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"splinter/core/eval"
	"splinter/core/ir"
)

// Parse reads a value as a user types it: 7, -0x10, 1.5, true, undef, poison, null, @g, <1, 2>, {1, [2, 3]}.
// For a pointer, "text", zeros(64), bytes(01 ?? ff) or i32 [1, 2, 3] makes a buffer.
func (vm *Machine) Parse(t ir.Type, text string) (Value, error) {
	p := parser{vm: vm, rest: text}
	var lanes []Lane
	if stopped := attempt(func() {
		if lanes = p.value(t); strings.TrimSpace(p.rest) != "" {
			p.fail("the end")
		}
	}); stopped != nil {
		return Value{}, errors.New(stopped.cause)
	}
	return Value{t, lanes}, nil
}

type parser struct {
	vm    *Machine
	rest  string
	depth int
}

func (p *parser) fail(expected string) {
	halt(Unsupported, "expected %s, but found %.30q", expected, strings.TrimSpace(p.rest))
}

func (p *parser) eat(token string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimSpace(p.rest), token)
	return found
}

func (p *parser) expect(token string) {
	if !p.eat(token) {
		p.fail(strconv.Quote(token))
	}
}

// word returns the next word without taking it.
func (p *parser) word() string {
	p.rest = strings.TrimSpace(p.rest)
	return p.rest[:strings.IndexAny(p.rest+" ", " \t\n,<>[]{}()")]
}

func (p *parser) value(t ir.Type) []Lane {
	m := p.vm.Module
	out := make([]Lane, len(p.vm.shapeOf(t).lanes))
	// A value may follow its type, as in LLVM's own text; but ptr [...] is a buffer of pointers.
	if name := m.TypeString(t); p.word() == name && !strings.HasPrefix(strings.TrimSpace(p.rest[len(name):]), "[") {
		p.eat(name)
	}
	switch {
	case p.eat("undef"):
		return p.vm.constant(m.Undef(t))
	case p.eat("poison"):
		return p.vm.constant(m.Poison(t))
	case p.eat("zeroinitializer"):
	case m.IsAggregate(t) || m.Kind(t) == ir.KindVector:
		brackets := bracketsOf(m.Kind(t))
		p.expect(brackets[:1])
		out = out[:0]
		for i := range m.NumElements(t) {
			if i > 0 {
				p.expect(",")
			}
			out = append(out, p.value(m.ElementType(t, i))...)
		}
		p.expect(brackets[1:])
	case m.Kind(t) == ir.KindPointer:
		out[0] = p.pointer(t)
	case isNarrowFloat(t):
		x, err := strconv.ParseFloat(p.word(), 64)
		if err != nil {
			p.fail("a number such as 1.5")
		}
		p.eat(p.word())
		out[0] = encode(t, x)
	default:
		setWide(out, p.vm.widthOf(t), p.integer(p.vm.widthOf(t)), nil)
	}
	return out
}

func bracketsOf(kind ir.TypeKind) string {
	switch kind {
	case ir.KindVector:
		return "<>"
	case ir.KindArray:
		return "[]"
	}
	return "{}"
}

func (p *parser) integer(width uint32) *big.Int {
	word, base := p.word(), 10
	if strings.ContainsAny(word, "xb") {
		base = 0
	}
	n, ok := new(big.Int).SetString(word, base)
	if word == "true" || word == "false" {
		n, ok = new(big.Int).SetUint64(boolLane(word == "true").Bits), true
	}
	if !ok || width == 0 || eval.Wrap(n, width, n.Sign() < 0).Cmp(n) != 0 {
		p.fail(fmt.Sprintf("an integer of %d bits", width))
	}
	p.eat(word)
	return n
}

func (p *parser) pointer(t ir.Type) Lane {
	const maxDepth = 32
	if p.depth++; p.depth > maxDepth {
		p.fail("fewer nested buffers")
	}
	defer func() { p.depth-- }()
	var o *Object
	switch word := p.word(); {
	case p.eat("null"):
		return Lane{}
	case strings.HasPrefix(word, "@"):
		g := p.vm.Module.Lookup(p.vm.Module.Sym(word[1:]))
		if g == nil {
			p.fail("a global of the module")
		}
		p.eat(word)
		return p.vm.constant(g.Address)[0]
	case p.eat("zeros("):
		o = p.buffer(p.integer(64).Uint64())
		p.expect(")")
	case p.eat("bytes("):
		o = p.bytes()
	case strings.HasPrefix(word, `"`):
		quoted, err := strconv.QuotedPrefix(p.rest)
		if err != nil {
			p.fail("a closed string")
		}
		p.eat(quoted)
		text, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it
		o = p.buffer(uint64(len(text)) + 1)
		copy(o.bits, text)
	default:
		o = p.array()
	}
	return p.vm.Pointer(t, o, 0)
}

func (p *parser) buffer(size uint64) *Object {
	o := p.vm.NewBuffer(size)
	if o == nil {
		halt(OverLimit, "a buffer of %d bytes is over the memory limit", size)
	}
	return o
}

func (p *parser) bytes() *Object {
	var list []Byte
	for !p.eat(")") {
		n, err := strconv.ParseUint(p.word(), 16, 8)
		switch {
		case p.eat("??"):
			list = append(list, Byte{Undef: 0xff})
		case p.eat("!!"):
			list = append(list, Byte{Poison: true})
		case err == nil && p.eat(p.word()):
			list = append(list, Byte{Bits: byte(n)})
		default:
			p.fail("a byte such as 7f")
		}
	}
	o := p.buffer(uint64(len(list)))
	for i, b := range list {
		o.SetByte(uint64(i), b)
	}
	return o
}

func (p *parser) array() *Object {
	m, t := p.vm.Module, ir.Half
	for t <= ir.Ptr && m.TypeString(t) != p.word() {
		t++
	}
	if t > ir.Ptr {
		p.fail(`a pointer: null, @global, "text", zeros(64) or i32 [1, 2]`)
	}
	p.eat(p.word())
	p.expect("[")
	elements := [][]Lane{p.value(t)}
	for p.eat(",") {
		elements = append(elements, p.value(t))
	}
	p.expect("]")
	o := p.buffer(uint64(len(elements)) * m.AllocSize(t))
	for i, lanes := range elements {
		p.vm.Store(Value{t, lanes}, o, uint64(i)*m.AllocSize(t))
	}
	return o
}

// Format writes a value, without its type.
func (vm *Machine) Format(v Value) string {
	m := vm.Module
	if len(v.Lanes) == 0 {
		return ""
	}
	if !m.IsAggregate(v.Type) && m.Kind(v.Type) != ir.KindVector {
		return vm.formatScalar(v)
	}
	parts := make([]string, m.NumElements(v.Type))
	for i := range parts {
		t := m.ElementType(v.Type, uint64(i))
		n := len(vm.measure(t).lanes)
		parts[i], v.Lanes = vm.Format(Value{t, v.Lanes[:n]}), v.Lanes[n:]
	}
	brackets := bracketsOf(m.Kind(v.Type))
	return brackets[:1] + strings.Join(parts, ", ") + brackets[1:]
}

func (vm *Machine) formatScalar(v Value) string {
	value, undef := wide(v.Lanes)
	width, lane := vm.widthOf(v.Type), v.Lanes[0]
	switch poisoned, undefined := flaws(v.Lanes); {
	case poisoned:
		return "poison"
	case eval.Signed(undef, width).Cmp(big.NewInt(-1)) == 0:
		return "undef"
	case undefined:
		return fmt.Sprintf("%#x (undef bits %#x)", value, undef)
	case v.Type == ir.I1:
		return strconv.FormatBool(lane.Bits != 0)
	case vm.Module.Kind(v.Type) == ir.KindInt:
		return eval.Signed(value, width).String()
	case vm.Module.Kind(v.Type) == ir.KindPointer:
		return vm.formatPointer(lane, mask(min(64, width)))
	case !isNarrowFloat(v.Type):
		return fmt.Sprintf("%#x", value)
	}
	x := decode(v.Type, lane)
	text := strconv.FormatFloat(x, 'g', -1, int(max(32, width)))
	if !strings.ContainsAny(text, ".e") && !math.IsNaN(x) && !math.IsInf(x, 0) {
		text += ".0"
	}
	return strings.ToLower(text)
}

func (vm *Machine) formatPointer(p Lane, addressMask uint64) string {
	switch {
	case p.Object == 0 && p.Bits == 0:
		return "null"
	case p.Object == 0:
		return fmt.Sprintf("address %#x", p.Bits)
	case int(p.Object&slotMask) >= vm.numSlots || vm.liveObject(p.Object) == nil:
		return "a dangling pointer"
	}
	o := vm.liveObject(p.Object)
	if offset := signedOffset((p.Bits-o.Address)&addressMask, addressMask); offset != 0 {
		return fmt.Sprintf("%s%+d", vm.describe(o), offset)
	}
	return vm.describe(o)
}

// FormatBytes writes an object's bytes in hexadecimal, with ?? for undef and !! for poison. It stops after a kilobyte.
func (o *Object) FormatBytes() string {
	const maxShown = 1024
	var parts []string
	for i := range min(o.Size, maxShown) {
		switch b := o.Byte(i); {
		case b.Poison:
			parts = append(parts, "!!")
		case b.Undef != 0:
			parts = append(parts, "??")
		default:
			parts = append(parts, fmt.Sprintf("%02x", b.Bits))
		}
	}
	if o.Size > maxShown {
		parts = append(parts, "...")
	}
	return strings.Join(parts, " ")
}
