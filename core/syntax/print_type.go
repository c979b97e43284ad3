package syntax

import (
	"slices"

	"splinter/core/ir"
)

// typeOrder finds the identified structs that a module uses, in the order in which LLVM does.
type typeOrder struct {
	typeSeen, constSeen, attrsSeen []bool
	typeStack                      []ir.Type
	named, unnamed                 []ir.Type
	unnamedNumbers                 []uint32 // by Type
	numberedType                   func([]byte, ir.Type) []byte
}

// firstSight marks an id in a set, and reports whether it was new.
func firstSight(seen *[]bool, id int) bool {
	if id >= len(*seen) {
		*seen = ir.Extend(*seen, id+1)
	}
	fresh := !(*seen)[id]
	(*seen)[id] = true
	return fresh
}

func (p *Printer) noteType(t ir.Type) {
	if t > ir.Ptr && (int(t) >= len(p.typeSeen) || !p.typeSeen[t]) {
		p.noteNewType(t)
	}
}

func (p *Printer) noteNewType(t ir.Type) {
	push := func(t ir.Type) {
		if t > ir.Ptr && firstSight(&p.typeSeen, int(t)) {
			p.typeStack = append(p.typeStack, t)
		}
	}
	for push(t); len(p.typeStack) > 0; {
		t, p.typeStack = p.typeStack[len(p.typeStack)-1], p.typeStack[:len(p.typeStack)-1]
		info := p.m.Type(t)
		if info.Identified && info.Name != 0 {
			p.named = append(p.named, t)
		} else if info.Identified {
			p.unnamedNumbers = ir.Extend(p.unnamedNumbers, int(t)+1)
			p.unnamedNumbers[t], p.unnamed = uint32(len(p.unnamed)), append(p.unnamed, t)
		}
		for _, member := range slices.Backward(info.Members) {
			push(member)
		}
		push(info.Elem)
	}
}

func (p *Printer) noteConst(v ir.Value) {
	if !v.IsConst() || !firstSight(&p.constSeen, v.Index()) {
		return
	}
	c := p.m.Const(v)
	p.noteType(c.Type)
	if c.Op == ir.OpGEP {
		p.noteType(ir.Type(c.Aux))
	}
	for _, operand := range p.m.ConstOperands(v) {
		p.noteConst(operand)
	}
}

func (p *Printer) noteAttrs(list ir.AttrList) {
	if list == 0 || !firstSight(&p.attrsSeen, int(list)) {
		return
	}
	for _, set := range p.m.AttrSlots(list) {
		for _, a := range p.m.Attrs(set) {
			if a.Kind.TakesType() {
				p.noteType(ir.Type(a.Value))
			}
		}
	}
}

func (p *Printer) appendNumberedType(out []byte, t ir.Type) []byte {
	p.noteType(t)
	return appendUint(append(out, '%'), uint64(p.unnamedNumbers[t]))
}

func (p *Printer) typ(t ir.Type) {
	switch t {
	case ir.Ptr:
		p.out = append(p.out, 'p', 't', 'r')
	case ir.I32:
		p.out = append(p.out, 'i', '3', '2')
	case ir.I64:
		p.out = append(p.out, 'i', '6', '4')
	default:
		if start := len(p.out); !p.replay(p.typeSpans, int(t)) {
			p.out = p.m.AppendType(p.out, t, p.numberedType)
			p.remember(&p.typeSpans, int(t), start)
		}
	}
}

func (p *Printer) printTypeDefinitions() {
	if len(p.named)+len(p.unnamed) > 0 {
		p.char('\n')
	}
	for _, t := range slices.Concat(p.unnamed, p.named) {
		p.typ(t)
		p.str(" = type ")
		p.out = append(p.m.AppendStructBody(p.out, t, p.numberedType), '\n')
	}
}
