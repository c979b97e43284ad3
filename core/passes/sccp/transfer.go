package sccp

import (
	"math/bits"
	"slices"

	"splinter/core/eval"
	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/passes/simplify"
)

// A phi with more entries, or a struct with more fields, is taken to be anything.
const (
	maxPhiEntries = 64
	maxFields     = 32
)

func (p *Pass) visit(v ir.Value) {
	in := p.f.Instr(v)
	if in.Op.IsTerminator() {
		p.visitTerminator(v)
	}
	switch {
	case in.Type == ir.Void || in.Op.IsDebug() || p.values[v].level == anything:
	case in.Op == ir.OpPhi && !isSolvable(p.f, v):
		p.update(v, unknowable)
	case p.m.Kind(in.Type) == ir.KindStruct:
		p.visitStruct(v, in)
	case in.Op == ir.OpPhi:
		p.mergePhi(v, &p.values[v].cell, p.cell)
	default:
		p.update(v, p.compute(v, in))
	}
}

// mergePhi widens a cell by what arrives over the edges that can be taken. It may grow once for each, and once more.
func (p *Pass) mergePhi(phi ir.Value, into *cell, cellOf func(ir.Value) cell) {
	f := p.f
	p.sources.Clear()
	for u := range f.Uses(f.BlockOf(phi).Value()) {
		if p.feasible.Has(u) {
			p.sources.Add(f.BlockOf(f.User(u)))
		}
	}
	all, edges := *into, 0
	for entries := f.Operands(phi); len(entries) > 0 && all.level != anything; entries = entries[2:] {
		if p.sources.Has(entries[1].Block()) {
			all.merge(cellOf(entries[0]), 2*maxGrowth)
			edges++
		}
	}
	if into.merge(all, edges+1) {
		p.queueUsers(phi)
	}
	into.growth = max(into.growth, uint8(edges))
}

func (p *Pass) visitStruct(v ir.Value, in *ir.Instr) {
	members, path := p.m.Type(in.Type).Members, p.m.Items(in.List)
	if len(members) > maxFields || in.Op != ir.OpPhi && (in.Op != ir.OpInsertValue || len(path) != 1) {
		p.update(v, unknowable)
		return
	}
	if p.values[v].firstField == 0 {
		p.values[v].firstField = uint32(len(p.fields))
		for range members {
			p.fields = append(p.fields, cell{})
		}
	}
	for i, member := range members {
		into, c := &p.fields[int(p.values[v].firstField)+i], unknowable
		switch {
		case p.m.Kind(member) == ir.KindStruct:
		case in.Op == ir.OpPhi:
			p.mergePhi(v, into, func(source ir.Value) cell { return p.field(source, i) })
			continue
		case i == int(path[0]):
			c = p.cell(p.f.Operand(v, 1))
		default:
			c = p.field(p.f.Operand(v, 0), i)
		}
		if into.merge(c, maxGrowth) {
			p.queueUsers(v)
		}
	}
}

// compute returns what an instruction gives for what is known of its operands so far.
func (p *Pass) compute(v ir.Value, in *ir.Instr) cell {
	operands := p.f.Operands(v)
	switch op := in.Op; {
	case p.isStandIn(v):
		return p.narrow(operands[0], in.Predicate(), operands[1])
	case op == ir.OpAlloca && facts.NullIsInvalid(p.f, in.Type):
		return cell{level: nonNull}
	case op == ir.OpExtractValue:
		return p.extract(v, operands[0], p.m.Items(in.List))
	case op.IsCall():
		return p.call(v)
	case op == ir.OpSelect:
		return p.choose(operands)
	case op == ir.OpLoad && in.IsVolatile(),
		!op.IsBinary() && !op.IsCast() && op != ir.OpLoad && op != ir.OpGEP && (op < ir.OpFNeg || op > ir.OpFreeze):
		return unknowable
	}
	known, pending := p.substitute(operands)
	if pending {
		return cell{}
	}
	if c := cellOf(p.m, p.fold(v, in, known)); c.level != anything && (c.level != undefined || !in.Op.IsBinary()) {
		return c
	}
	return p.bound(v, in, operands)
}

// substitute fills p.operands, with constants where they are known, and counts those.
func (p *Pass) substitute(operands []ir.Value) (known int, pending bool) {
	p.operands = append(p.operands[:0], operands...)
	for i, operand := range operands {
		c := p.cell(operand)
		if c.isPending() {
			return 0, true
		}
		if c.level == constant || c.isNumber() {
			p.operands[i] = p.constantOf(operand)
			known++
		}
	}
	return known, false
}

func (p *Pass) fold(v ir.Value, in *ir.Instr, known int) ir.Value {
	switch {
	case known == 0 || known < len(p.operands) && (!in.Op.IsBinary() || !p.mayAbsorb(in.Op)):
		return ir.NoValue
	case in.Op.IsBinary() || in.Op == ir.OpICmp || in.Op == ir.OpFCmp || in.Op == ir.OpFPExt || in.Op == ir.OpFPTrunc:
		return simplify.Assuming(p.f, v, p.operands)
	case in.Op == ir.OpFreeze && facts.IsWellDefined(p.f, p.operands[0]):
		return p.operands[0]
	case in.Op == ir.OpLoad && p.m.IsZero(p.operands[0]) && facts.NullIsInvalid(p.f, p.f.TypeOf(p.operands[0])):
		return p.m.Undef(in.Type)
	}
	return eval.Instr(p.m, in, p.operands)
}

// mayAbsorb reports whether the one constant in p.operands might decide an operation that intervals do not.
func (p *Pass) mayAbsorb(op ir.Op) bool {
	return op >= ir.OpFAdd || op > ir.OpSub && slices.ContainsFunc(p.operands, func(v ir.Value) bool {
		return v.IsConst() && (p.m.IsZero(v) || eval.IsAllOnes(p.m, v))
	})
}

// bound describes the result of an instruction that does not fold.
func (p *Pass) bound(v ir.Value, in *ir.Instr, operands []ir.Value) cell {
	switch op := in.Op; {
	case op == ir.OpLoad:
		return p.stated(v)
	case op == ir.OpICmp:
		return p.compare(in.Predicate(), operands[0], operands[1])
	case op == ir.OpGEP && p.cell(operands[0]).level == nonNull && in.Type == p.f.TypeOf(operands[0]) &&
		(in.Flags&ir.FlagNUW != 0 || in.Flags&ir.FlagInBounds != 0 && facts.NullIsInvalid(p.f, in.Type)):
		return p.cell(operands[0])
	case op == ir.OpTrunc || op == ir.OpZExt || op == ir.OpSExt:
		if r, mask := p.interval(operands[0]), facts.MaskOf(p.m, in.Type); r.Mask != 0 && mask != 0 {
			return inInterval(r.Cast(op, in.Flags, mask))
		}
	case op.IsBinary() && (p.cell(operands[0]).level != anything || p.cell(operands[1]).level != anything):
		if r := p.interval(operands[0]); r.Mask != 0 {
			return inInterval(r.Binary(op, in.Flags, p.interval(operands[1])))
		}
	}
	return unknowable
}

func truth(holds bool) cell {
	if holds {
		return inInterval(facts.Interval{Low: 1, Mask: 1})
	}
	return inInterval(facts.Interval{Mask: 1})
}

func (p *Pass) compare(pred ir.Predicate, x, y ir.Value) cell {
	a, b := p.cell(x), p.cell(y)
	switch {
	case a.level == ranged && b.level == ranged:
		if holds, known := simplify.CompareIntervals(pred, a.interval, b.interval); known {
			return truth(holds)
		}
	case pred <= ir.IntNE && (a.level == nonNull && p.m.IsZero(b.constant) || b.level == nonNull && p.m.IsZero(a.constant)):
		return truth(pred == ir.IntNE)
	}
	return unknowable
}

func (p *Pass) choose(operands []ir.Value) cell {
	switch condition := p.cell(operands[0]); {
	case condition.isPending():
		return cell{}
	case condition.isNumber():
		return p.cell(operands[2-condition.interval.Low])
	}
	both := p.cell(operands[1])
	both.merge(p.cell(operands[2]), 2*maxGrowth)
	return both
}

func (p *Pass) extract(v, aggregate ir.Value, path []uint32) cell {
	f := p.f
	if len(path) != 1 || p.m.Kind(f.TypeOf(aggregate)) != ir.KindStruct {
		return unknowable
	}
	name := facts.IntrinsicName(f, aggregate)
	if name == "" || name[1:] != "add.with.overflow" && name[1:] != "sub.with.overflow" && name[1:] != "mul.with.overflow" {
		return p.field(aggregate, int(path[0]))
	}
	op, flag := ir.OpAdd+ir.Op(slices.Index([]byte("asm"), name[1])), ir.FlagNUW
	if name[0] == 's' {
		flag = ir.FlagNSW
	}
	x, y := f.Operand(aggregate, 0), f.Operand(aggregate, 1)
	if _, pending := p.substitute(f.Operands(aggregate)[:2]); pending {
		return cell{}
	}
	switch a, b := p.interval(x), p.interval(y); {
	case a.Mask == 0:
	case path[0] == 0:
		return inInterval(a.Binary(op, 0, b))
	case a.NoWrap(op, b)&flag != 0:
		return truth(false)
	}
	return p.stated(v)
}

func (p *Pass) call(v ir.Value) cell {
	f := p.f
	callee, args := f.CalledFunction(v), f.CallArgs(v)
	if callee == nil || callee.HasBody || len(args) == 0 || f.Op(v) != ir.OpCall ||
		slices.ContainsFunc(args, func(arg ir.Value) bool { return p.m.Kind(f.TypeOf(arg)) == ir.KindStruct }) {
		return p.stated(v)
	}
	known, pending := p.substitute(args)
	if pending && callee.Intrinsic != ir.NotIntrinsic {
		return cell{}
	}
	if known == len(args) {
		p.operands = append(p.operands, f.Operands(v)[len(args):]...)
		if folded := simplify.Assuming(f, v, p.operands); folded.IsConst() {
			return cellOf(p.m, folded)
		}
	}
	if callee.Intrinsic == ir.OtherIntrinsic && p.interval(args[0]).Mask != 0 {
		r := p.interval(args[0])
		least, greatest := r.Bounds(0)
		switch name, width := facts.IntrinsicName(f, v), bits.Len64(r.Mask); {
		case name == "umin" || name == "umax" || name == "smin" || name == "smax":
			return inInterval(r.Pick(name, p.interval(args[1])))
		case name == "abs" && r.IsNonNegative():
			return inInterval(r)
		case name == "ctlz" && !r.IsFull():
			return inInterval(r.To(uint64(width-bits.Len64(greatest)), uint64(width-bits.Len64(least))))
		}
	}
	return p.stated(v)
}

// stated returns what attributes and metadata promise of an argument, a load or a call.
func (p *Pass) stated(v ir.Value) cell {
	f, m := p.f, p.m
	switch t := f.TypeOf(v); {
	case m.ScalarKind(t) == ir.KindInt:
		return inInterval(facts.IntervalOf(f, v))
	case m.Kind(t) == ir.KindPointer && facts.IsStatedNonNull(f, v):
		return cell{level: nonNull}
	}
	return unknowable
}
