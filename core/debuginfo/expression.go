// Package debuginfo keeps debug records true while passes move variables out of memory and split them.
package debuginfo

import (
	"slices"

	"splinter/core/ir"
)

// The DWARF operations that this package reads or writes.
const (
	opDeref           = 0x06
	opConstu          = 0x10
	opConsts          = 0x11
	opMinus           = 0x1c
	opPlus            = 0x22
	opPlusUconst      = 0x23
	opShl             = 0x24
	opShr             = 0x25
	opShra            = 0x26
	opBreg0           = 0x70
	opBreg31          = 0x8f
	opRegx            = 0x90
	opBregx           = 0x92
	opDerefSize       = 0x94
	opXDerefSize      = 0x95
	opXDeref          = 0x18
	opStackValue      = 0x9f
	opDerefType       = 0xa6
	opFragment        = 0x1000
	opConvert         = 0x1001
	opTagOffset       = 0x1002
	opEntryValue      = 0x1003
	opArg             = 0x1005
	opExtractBitsSExt = 0x1006
	opExtractBitsZExt = 0x1007
	bitsPerByte       = 8
)

// Fragment is a range of a variable's bits. The zero Fragment stands for none.
type Fragment struct{ Offset, Size uint64 }

func (f Fragment) end() uint64 { return f.Offset + f.Size }

// operation is one step of an expression.
type operation struct{ code, a, b uint64 }

func (o operation) length() int {
	switch o.code {
	case opFragment, opConvert, opExtractBitsSExt, opExtractBitsZExt, opBregx:
		return 3
	case opConstu, opConsts, opDerefSize, opPlusUconst, opTagOffset, opEntryValue, opArg, opRegx:
		return 2
	}
	if o.code >= opBreg0 && o.code <= opBreg31 {
		return 2
	}
	return 1
}

func (o operation) extractsBits() bool {
	return o.code == opExtractBitsSExt || o.code == opExtractBitsZExt
}

// expression is a decoded DIExpression.
type expression []operation

// expressionOf decodes an operand of a debug record. It allocates nothing for an empty expression.
func expressionOf(f *ir.Function, record ir.Value, operand int) (e expression) {
	m := f.Module
	for words := m.NodeOperands(f.Operand(record, operand).Metadata()); len(words) > 0; {
		var numbers [3]uint64
		n := min(operation{code: m.Number(words[0])}.length(), len(words))
		for i, word := range words[:n] {
			numbers[i] = m.Number(word)
		}
		e, words = append(e, operation{numbers[0], numbers[1], numbers[2]}), words[n:]
	}
	return e
}

// encode returns the expression as an operand of a debug record.
func (e expression) encode(m *ir.Module) ir.Value {
	var buffer [16]ir.MD
	words := buffer[:0]
	for _, o := range e {
		for _, number := range []uint64{o.code, o.a, o.b}[:o.length()] {
			words = append(words, m.NumberMD(number))
		}
	}
	return m.NewNode(ir.DIExpression, words).Value()
}

func (e expression) fragment() Fragment {
	if last := len(e) - 1; last >= 0 && e[last].code == opFragment {
		return Fragment{e[last].a, e[last].b}
	}
	return Fragment{}
}

// single returns the expression without the mention of its only location. It fails if there are others.
func (e expression) single() (rest expression, ok bool) {
	if len(e) > 0 && e[0] == (operation{code: opArg}) {
		e = e[1:]
	}
	return e, !slices.ContainsFunc(e, func(o operation) bool { return o.code == opArg })
}

func (e expression) startsWithDeref() bool {
	e, ok := e.single()
	return ok && len(e) > 0 && e[0].code == opDeref
}

// activeBits narrows a variable's size to the bits that the expression describes. Zero is an unknown size.
func (e expression) activeBits(m *ir.Module, variable ir.MD) uint64 {
	whole := variableBits(m, variable)
	active := whole
	for _, o := range e {
		switch signed, known := signedness(m, variable); {
		case o.code != opFragment && (!o.extractsBits() || !known || signed != (o.code == opExtractBitsSExt)):
			active = whole
		case active == 0:
			active = o.b
		default:
			active = min(active, o.b)
		}
	}
	return active
}

// leadingOffset splits an address expression into the bytes that it adds first, and the rest.
func (e expression) leadingOffset() (offset int64, rest expression, ok bool) {
	for e, ok = e.single(); ok && len(e) > 0; e = e[1:] {
		switch o := e[0]; {
		case o.code == opDeref || o.code == opDerefSize || o.code == opDerefType || o.code == opFragment || o.extractsBits():
			return offset, e, true
		case o.code == opPlusUconst:
			offset += int64(o.a)
		case o.code == opConstu && len(e) > 1 && e[1].code == opPlus:
			offset, e = offset+int64(o.a), e[1:]
		case o.code == opConstu && len(e) > 1 && e[1].code == opMinus:
			offset, e = offset-int64(o.a), e[1:]
		default:
			return 0, nil, false
		}
	}
	return offset, nil, ok
}

// withFragment makes the expression describe a fragment of the variable. One that extracts bits needs
// no fragment; those bits move by shift instead.
func (e expression) withFragment(part Fragment, shift int64) (result expression, ok bool) {
	extracts := false
	for _, o := range e {
		if o.extractsBits() {
			if extracts = true; part.Size < o.b || int64(o.a)+shift < 0 || e.fragment() != (Fragment{}) {
				return nil, false
			}
			o.a += uint64(shift)
		}
		if o.code != opFragment {
			result = append(result, o)
		}
	}
	if !extracts {
		result = append(result, operation{opFragment, part.Offset, part.Size})
	}
	return result, true
}

// narrowed makes the expression of a value describe a part of what it describes now. It fails if the
// value is computed with carries or shifts, which cross the bounds of parts.
func (e expression) narrowed(part Fragment) (result expression, ok bool) {
	splits, extracts := true, false
	for _, o := range e {
		switch o.code {
		case opShr, opShra, opShl, opPlus, opPlusUconst, opMinus:
			splits = false
		case opDeref, opDerefSize, opDerefType, opXDeref, opXDerefSize:
			splits = true
		case opStackValue:
			if !splits {
				return nil, false
			}
		case opExtractBitsSExt, opExtractBitsZExt:
			if extracts = true; o.a < part.Offset || o.a+o.b > part.end() || e.fragment() != (Fragment{}) {
				return nil, false
			}
			o.a -= part.Offset
		case opFragment:
			part.Offset += o.a
			continue
		}
		result = append(result, o)
	}
	if !extracts {
		result = append(result, operation{opFragment, part.Offset, part.Size})
	}
	return result, true
}

// variableBits returns the size of a variable, or zero if it is not known.
func variableBits(m *ir.Module, variable ir.MD) uint64 {
	const maxTypeChain = 64
	t := m.Field(variable, "type")
	for range maxTypeChain {
		size := m.Field(t, "size")
		if bits, ok := m.UintOf(size.Const()); ok && bits != 0 {
			return bits
		}
		if bits := m.Number(size); bits != 0 || m.NodeKind(t) != ir.DIDerivedType {
			return bits
		}
		t = m.Field(t, "baseType")
	}
	return 0
}

func signedness(m *ir.Module, variable ir.MD) (signed, known bool) {
	const encodingSigned, encodingSignedChar, encodingUnsignedChar = 5, 6, 8
	t := m.Field(variable, "type")
	encoding := m.Number(m.Field(t, "encoding"))
	return encoding <= encodingSignedChar,
		m.NodeKind(t) == ir.DIBasicType && encoding >= encodingSigned && encoding <= encodingUnsignedChar
}
