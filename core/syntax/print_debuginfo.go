package syntax

import (
	"math/bits"

	"splinter/core/ir"
)

func (p *Printer) debugInfoNode(kind ir.NodeKind, values []ir.MD) {
	schema := kind.Schema()
	p.str(schema.Name)
	p.char('(')
	start := len(p.out)
	for i, value := range values {
		field := &schema.Fields[i]
		if value == 0 && field.Rules&(ir.Always|ir.Required) == 0 {
			continue
		}
		if len(p.out) > start {
			p.comma()
		}
		p.out = append(append(p.out, field.Name...), ':', ' ')
		p.field(field, value)
	}
	p.char(')')
}

func (p *Printer) field(field *ir.Field, value ir.MD) {
	n := p.m.Number(value)
	if value == 0 {
		n = uint64(field.Default)
	}
	switch t := field.Type; {
	case t == ir.FieldString:
		p.quoted(value.Sym())
	case t < ir.FieldWide && !value.IsNumber():
		p.metadata(value)
	case t == ir.FieldUint || t == ir.FieldSize:
		p.uint(n)
	case t == ir.FieldInt || t == ir.FieldBound:
		p.int(int64(n))
	case t == ir.FieldWide:
		p.str(p.m.Str(value.Sym()))
	case t == ir.FieldOperands:
		p.metadataList(p.m.NodeOperands(value))
	case t == ir.FieldBool:
		p.str(boolNames[n])
	case t == ir.FieldFlags || t == ir.FieldSPFlags:
		p.debugFlags(t, n)
	default:
		p.enum(fieldEnums[t], n)
	}
}

func (p *Printer) enum(names *enum, n uint64) {
	if name := names.name(n); name != "" {
		p.str(name)
	} else {
		p.uint(n)
	}
}

// The parts of DIFlags that are wider than a bit.
const (
	accessMask          = 3
	inheritanceMask     = 3 << 16
	indirectVirtualBase = 36
)

func (p *Printer) debugFlags(t ir.FieldType, flags uint64) {
	names, start := fieldEnums[t], len(p.out)
	take := func(part uint64) {
		if name := names.name(part); part != 0 && name != "" {
			p.out = append(append(p.out, name...), ' ', '|', ' ')
			flags &^= part
		}
	}
	if t == ir.FieldFlags {
		take(flags & accessMask)
		take(flags & inheritanceMask)
		if flags&indirectVirtualBase == indirectVirtualBase {
			take(indirectVirtualBase)
		}
	}
	for rest := flags; rest != 0; rest &= rest - 1 {
		take(1 << bits.TrailingZeros64(rest))
	}
	if flags != 0 || len(p.out) == start {
		p.uint(flags)
	} else {
		p.out = p.out[:len(p.out)-len(" | ")]
	}
}

func (p *Printer) diExpression(elements []ir.MD) {
	p.str("!DIExpression(")
	valid, arguments, op := p.m.IsValidExpression(elements), 0, uint64(0)
	for i, element := range elements {
		if i > 0 {
			p.comma()
		}
		switch n := p.m.Number(element); {
		case !valid:
			p.uint(n)
		case arguments == 0:
			op, arguments = n, ir.ExpressionArity(n)+1
			p.enum(expressionOps, n)
		case op == ir.ExprConvert && arguments == 1:
			p.enum(fieldEnums[ir.FieldEncoding], n)
		default:
			p.uint(n)
		}
		arguments--
	}
	p.char(')')
}
