package syntax

import "splinter/core/ir"

// attrs prints a set of attributes with a space before each.
func (p *Printer) attrs(set ir.AttrSet) {
	if start := len(p.out); set != 0 && !p.replay(p.setSpans, int(set)) {
		for _, a := range p.m.Attrs(set) {
			p.char(' ')
			p.attr(a)
		}
		p.remember(&p.setSpans, int(set), start)
	}
}

// attrsComment prints the line that lists a function's attributes, strings aside.
func (p *Printer) attrsComment(set ir.AttrSet) {
	start := len(p.out)
	if set == 0 || p.m.Attrs(set)[0].Kind == ir.AttrString || p.replay(p.commentSpans, int(set)) {
		return
	}
	p.str("; Function Attrs:")
	for _, a := range p.m.Attrs(set) {
		if a.Kind != ir.AttrString {
			p.char(' ')
			p.attr(a)
		}
	}
	p.char('\n')
	p.remember(&p.commentSpans, int(set), start)
}

// group prints a reference to the group of a list's function attributes, if it has any.
func (p *Printer) group(list ir.AttrList) {
	if set := p.m.AttrsAt(list, ir.FnSlot); set != 0 {
		p.out = append(p.out, ' ', '#')
		p.holes = append(p.holes, hole{len(p.out), set})
	}
}

func (p *Printer) printGroups(sets []ir.AttrSet) {
	if len(sets) > 0 {
		p.char('\n')
	}
	for i, set := range sets {
		p.str("attributes #")
		p.uint(uint64(i))
		p.str(" = {")
		for _, a := range p.m.Attrs(set) {
			if p.char(' '); a.Kind == ir.AttrAlign || a.Kind == ir.AttrAlignStack {
				p.str(a.Kind.String() + "=")
				p.uint(a.Value)
			} else {
				p.attr(a)
			}
		}
		p.str(" }\n")
	}
}

func (p *Printer) attr(a ir.Attr) {
	p.str(a.Kind.String())
	switch {
	case a.Kind == ir.AttrString:
		key, value := a.Halves()
		if p.quoted(ir.Sym(key)); value != 0 {
			p.char('=')
			p.quoted(ir.Sym(value))
		}
	case a.Kind == ir.AttrAlign:
		p.char(' ')
		p.uint(a.Value)
	case a.Kind < ir.AttrByRef || a.Kind == ir.AttrUWTable && a.Value == asyncTables:
	default:
		p.char('(')
		p.attrArguments(a)
		p.char(')')
	}
}

func (p *Printer) attrArguments(a ir.Attr) {
	switch first, second := a.Halves(); a.Kind {
	case ir.AttrAlignStack, ir.AttrDereferenceable, ir.AttrDereferenceableOrNull:
		p.uint(a.Value)
	case ir.AttrUWTable:
		p.str("sync")
	case ir.AttrAllocSize, ir.AttrVScaleRange:
		if p.uint(uint64(first)); a.Kind == ir.AttrVScaleRange || second != noAllocCount {
			p.char(',')
			p.uint(uint64(second))
		}
	case ir.AttrAllocKind:
		p.char('"')
		printSpelled(p, allocKindNames, a.Value, ",")
		p.char('"')
	case ir.AttrCaptures:
		p.captures(a.Value&15, a.Value>>4)
	case ir.AttrMemory:
		p.memoryEffects(ir.MemoryEffects(a.Value))
	case ir.AttrNoFPClass:
		printSpelled(p, floatClassNames, a.Value, " ")
	case ir.AttrRange:
		p.typ(p.m.Const(ir.Value(first)).Type)
		p.str(" " + p.m.SignedBitsOf(ir.Value(first)).String() + ", " + p.m.SignedBitsOf(ir.Value(second)).String())
	case ir.AttrInitializes:
		p.byteRanges(p.m.Items(ir.List(a.Value)))
	default:
		p.typ(ir.Type(a.Value))
	}
}

func (p *Printer) captures(other, result uint64) {
	parts := func(bits uint64) {
		if bits == 0 {
			p.str("none")
		}
		printSpelled(p, captureNames, bits, ", ")
	}
	if other != 0 || other == result {
		if parts(other); other == result {
			return
		}
		p.comma()
	}
	p.str("ret: ")
	parts(result)
}

func (p *Printer) memoryEffects(effects ir.MemoryEffects) {
	start, usual := len(p.out), effects.At(ir.OtherMem)
	if usual != ir.NoAccess || effects == 0 {
		p.str(ir.AccessNames[usual])
	}
	for place := range ir.NumMemoryPlaces {
		if access := effects.At(place); access != usual {
			if len(p.out) > start {
				p.comma()
			}
			p.str(ir.MemoryPlaceNames[place] + ": " + ir.AccessNames[access])
		}
	}
}

func (p *Printer) byteRanges(words []uint32) {
	for i := 0; i < len(words); i += 4 {
		if i > 0 {
			p.comma()
		}
		p.char('(')
		p.int(int64(words[i+1])<<32 | int64(words[i]))
		p.comma()
		p.int(int64(words[i+3])<<32 | int64(words[i+2]))
		p.char(')')
	}
}

// callConv prints a space and the convention, unless it is C's.
func (p *Printer) callConv(conv ir.CallConv) {
	if conv == ir.CallC {
		return
	}
	if name := callConvs.name(uint64(conv)); name != "" {
		p.char(' ')
		p.str(name)
	} else {
		p.str(" cc")
		p.uint(uint64(conv))
	}
}

func (p *Printer) addrSpace(space uint32) {
	p.str(" addrspace(")
	p.uint(uint64(space))
	p.char(')')
}
