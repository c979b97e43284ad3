package scalarize

import "splinter/core/ir"

// compute makes the scalars of an instruction's result. It returns nil to leave the instruction whole.
func (p *Pass) compute(v ir.Value) []ir.Value {
	in := *p.f.Instr(v)
	operand := func(i int) []ir.Value { return p.scalars(p.f.Operand(v, i)) }
	out := p.alloc(p.count(in.Type))
	switch in.Op {
	case ir.OpPhi:
		for i, poison := range p.scalars(p.m.Poison(in.Type)) {
			out[i] = p.b.Phi(p.f.TypeOf(poison))
		}
	case ir.OpExtractValue:
		copy(out, operand(0)[p.position(v):])
	case ir.OpInsertValue:
		copy(out, operand(0))
		copy(out[p.position(v):], operand(1))
	case ir.OpExtractElement:
		out[0] = p.pick(operand(0), operand(1)[0])
	case ir.OpInsertElement:
		element, index := operand(1)[0], operand(2)[0]
		for i, old := range operand(0) {
			out[i] = p.ifLane(index, i, element, old)
		}
	case ir.OpShuffleVector:
		p.shuffle(out, operand(0), operand(1), operand(2))
	case ir.OpBitCast:
		return p.bitCast(out, operand(0), p.m.Scalar(in.Type))
	default:
		p.lanewise(out, v, in)
	}
	return out
}

// position returns the number of the first scalar that an extractvalue or insertvalue names.
func (p *Pass) position(v ir.Value) (n int) {
	t := p.f.TypeOf(p.f.Operand(v, 0))
	for _, index := range p.m.Items(p.f.Instr(v).List) {
		for before := range uint64(index) {
			n += p.count(p.m.ElementType(t, before))
		}
		t = p.m.ElementType(t, uint64(index))
	}
	return n
}

func (p *Pass) pick(lanes []ir.Value, index ir.Value) ir.Value {
	picked := lanes[0]
	for i := 1; i < len(lanes); i++ {
		picked = p.ifLane(index, i, lanes[i], picked)
	}
	return picked
}

// ifLane returns x if index is lane, and y otherwise.
func (p *Pass) ifLane(index ir.Value, lane int, x, y ir.Value) ir.Value {
	number := p.m.Int(p.f.TypeOf(index), uint64(lane))
	switch n, _ := p.m.UintOf(number); {
	case n != uint64(lane): // the index type is too narrow to name it
		return y
	case index == number:
		return x
	case p.m.ConstKind(index) == ir.ConstInt:
		return y
	}
	return p.b.Select(p.b.ICmp(ir.IntEQ, index, number), x, y)
}

func (p *Pass) shuffle(out, x, y, mask []ir.Value) {
	for i := range out {
		switch lane, defined := p.m.UintOf(mask[i]); {
		case !defined:
			out[i] = p.m.Poison(p.f.TypeOf(x[0]))
		case lane < uint64(len(x)):
			out[i] = x[lane]
		default:
			out[i] = y[lane-uint64(len(x))]
		}
	}
}

func (p *Pass) lanewise(out []ir.Value, v ir.Value, in ir.Instr) {
	var sources [3][]ir.Value
	var operands [3]ir.Value
	n, element := len(p.f.Operands(v)), p.m.Scalar(in.Type)
	for i := range n {
		sources[i] = p.scalars(p.f.Operand(v, i))
	}
	for lane := range out {
		for i := range n {
			operands[i] = sources[i][lane%len(sources[i])] // a select may have one condition for all
		}
		scalar := in
		if scalar.Type = element; p.m.IsAggregate(element) {
			scalar.Type, scalar.Flags = p.f.TypeOf(operands[n-1]), 0
		}
		out[lane] = p.b.Emit(&scalar, operands[:n]...)
	}
}

// bitCast regroups bits into lanes of type to, if one number of lanes divides the other.
func (p *Pass) bitCast(out, lanes []ir.Value, to ir.Type) []ir.Value {
	b, m := &p.b, p.m
	if len(out) == len(lanes) {
		for i, lane := range lanes {
			out[i] = b.Cast(ir.OpBitCast, lane, to)
		}
		return out
	}
	if len(out)%len(lanes) != 0 && len(lanes)%len(out) != 0 || m.Layout().BigEndian {
		return nil
	}
	fromBits, toBits := m.BitSize(p.f.TypeOf(lanes[0])), m.BitSize(to)
	fromInt, toInt := m.IntType(uint32(fromBits)), m.IntType(uint32(toBits))
	for i := range out {
		first := uint64(i) * toBits
		word := b.Cast(ir.OpBitCast, lanes[first/fromBits], fromInt)
		if fromBits > toBits {
			word = b.Cast(ir.OpTrunc, b.Binary(ir.OpLShr, 0, word, m.Int(fromInt, first%fromBits)), toInt)
		} else {
			word = b.Cast(ir.OpZExt, word, toInt)
		}
		for bit := fromBits; bit < toBits; bit += fromBits {
			next := b.Cast(ir.OpZExt, b.Cast(ir.OpBitCast, lanes[(first+bit)/fromBits], fromInt), toInt)
			word = b.Binary(ir.OpOr, 0, word, b.Binary(ir.OpShl, 0, next, m.Int(toInt, bit)))
		}
		out[i] = b.Cast(ir.OpBitCast, word, to)
	}
	return out
}
