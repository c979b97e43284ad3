package syntax

import "splinter/core/ir"

// named stands in the tables of numbers for a value that has a name instead.
const named = ^uint32(0)

func (p *Printer) numberLocals() {
	f, next := p.f, uint32(0)
	p.localNumbers, p.blockNumbers = ir.Zeroed(p.localNumbers, f.NumValues()), ir.Zeroed(p.blockNumbers, f.NumBlocks())
	number := func(v ir.Value) uint32 {
		if f.HasName(v) {
			return named
		}
		next++
		return next - 1
	}
	for i := range f.NumArgs() {
		p.localNumbers[f.Arg(i)] = number(f.Arg(i))
	}
	for b := f.Entry(); b != ir.NoBlock; b = f.NextBlock(b) {
		p.blockNumbers[b] = number(b.Value())
		for v := f.First(b); v != ir.NoValue; v = f.Next(v) {
			if f.Instr(v).Type != ir.Void {
				p.localNumbers[v] = number(v)
			}
		}
	}
}

// value prints an operand without its type.
func (p *Printer) value(v ir.Value) {
	var number uint32
	switch {
	case v.IsLocal():
		number = p.localNumbers[v]
	case v.IsConst():
		p.constant(v)
		return
	case v.IsBlock():
		number = p.blockNumbers[v.Block()]
	default:
		p.metadata(v.Metadata())
		return
	}
	if number != named {
		p.out = appendUint(append(p.out, '%'), uint64(number))
	} else {
		p.out = ir.AppendName(append(p.out, '%'), p.f.Name(v))
	}
}

func (p *Printer) typedValue(v ir.Value) {
	p.typ(p.f.TypeOf(v))
	p.char(' ')
	p.value(v)
}

func (p *Printer) typedValues(values []ir.Value) {
	for i, v := range values {
		if i > 0 {
			p.comma()
		}
		p.typedValue(v)
	}
}

func (p *Printer) body() {
	f := p.f
	p.str(" {")
	for b := f.Entry(); b != ir.NoBlock; b = f.NextBlock(b) {
		p.label(b)
		for v := f.First(b); v != ir.NoValue; v = f.Next(v) {
			p.instr(v)
		}
	}
	p.char('}')
}

// label prints the line that opens a block; an unnamed entry block has none.
func (p *Printer) label(b ir.Block) {
	const padding = "                                                  " // up to the column of the comment
	f, number := p.f, p.blockNumbers[b]
	if p.char('\n'); b == f.Entry() && number != named {
		return
	}
	start := len(p.out)
	if number != named {
		p.uint(uint64(number))
	} else {
		p.out = ir.AppendName(p.out, f.Name(b.Value()))
	}
	if p.char(':'); b != f.Entry() {
		p.str(padding[min(len(p.out)-start, len(padding)-1):])
		p.predecessors(b)
	}
	p.char('\n')
}

func (p *Printer) predecessors(b ir.Block) {
	if p.f.FirstUse(b.Value()) == ir.NoUse {
		p.str("; No predecessors!")
		return
	}
	p.str("; preds = ")
	for pred := range p.f.Predecessors(b) {
		p.value(pred.Value())
		p.comma()
	}
	p.out = p.out[:len(p.out)-len(", ")]
}

func (p *Printer) debugRecord(in *ir.Instr, operands []ir.Value) {
	p.str("    ")
	p.str(in.Op.String())
	p.char('(')
	if in.Op != ir.OpDbgLabel {
		p.locations(in, operands[in.Op.FirstLocation():])
		p.comma()
		p.value(operands[ir.DbgVariable])
		p.comma()
		p.value(operands[ir.DbgExpression])
	} else {
		p.value(operands[0])
	}
	if in.Op == ir.OpDbgAssign {
		for _, i := range [...]int{ir.DbgAssignID, ir.DbgAddress, ir.DbgAddressExpression} {
			p.comma()
			p.location(operands[i])
		}
	}
	p.comma()
	p.metadata(in.Loc)
	p.str(")\n")
}

func (p *Printer) locations(in *ir.Instr, locations []ir.Value) {
	if in.Flags&ir.FlagArgList == 0 {
		p.location(locations[0])
		return
	}
	p.str("!DIArgList(")
	p.typedValues(locations)
	p.char(')')
}

func (p *Printer) location(v ir.Value) {
	if v.IsMetadata() {
		p.value(v)
	} else {
		p.typedValue(v)
	}
}
