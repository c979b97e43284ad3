package scalarize

import (
	"strconv"

	"splinter/core/ir"
)

// splitBitCast splits a bitcast between vectors if the size of one's parts divides that of the other's.
func (p *Pass) splitBitCast(v ir.Value) bool {
	f, m, b, name := p.f, p.m, &p.b, p.f.Name(v)
	s, cut := p.shapeOf(f.TypeOf(v)), p.shapeOf(f.TypeOf(f.Operand(v, 0)))
	if s.count == 0 || cut.count == 0 || s.lanes%s.width != 0 || cut.lanes%cut.width != 0 || s.count%cut.count != 0 && cut.count%s.count != 0 {
		return false
	}
	// group is the shape of n parts of a vector.
	group := func(of shape, n int) shape {
		return shape{m.VectorType(uint64(n*of.width), m.Scalar(of.t), false), n * of.width, of.width, n}
	}
	from, parts := p.open(f.Operand(v, 0), cut, v), p.slots(s.count)
	if n := s.count / cut.count; n > 1 {
		for i := range cut.count {
			wide, narrow := p.part(&from, i), group(s, n)
			for f.Op(wide) == ir.OpBitCast {
				wide = f.Operand(wide, 0)
			}
			pieces := p.open(b.Cast(ir.OpBitCast, wide, narrow.t, f.Name(wide), ".cast"), narrow, v)
			for j := range n {
				parts[i*n+j] = p.part(&pieces, j)
			}
		}
		return p.define(v, s, parts)
	}
	for i, n := 0, cut.count/s.count; i < s.count; i++ {
		for j := range n {
			parts[i] = p.part(&from, i*n+j)
		}
		if n > 1 {
			parts[i] = p.join(group(cut, n), from.parts[i*n:], name+".i"+strconv.Itoa(i))
		}
		parts[i] = b.Cast(ir.OpBitCast, parts[i], p.partType(s, i), name, ".i", strconv.Itoa(i))
	}
	return p.define(v, s, parts)
}

// shiftBits does a bitcast between different numbers of lanes, or with a scalar, on integers.
func (p *Pass) shiftBits(v ir.Value) bool {
	f, m, b := p.f, p.m, &p.b
	operand, t := f.Operand(v, 0), f.TypeOf(v)
	s, cut := p.shapeOf(t), p.shapeOf(f.TypeOf(operand))
	fromBits, toBits := m.BitSize(m.Scalar(f.TypeOf(operand))), m.BitSize(m.Scalar(t))
	if p.isComposite(t) && s.count == 0 || p.isComposite(f.TypeOf(operand)) && cut.count == 0 || s.count == cut.count ||
		fromBits%toBits != 0 && toBits%fromBits != 0 || m.Layout().BigEndian {
		return false
	}
	from := source{parts: []ir.Value{operand}}
	if cut.count > 0 {
		from = p.open(operand, cut, v)
	}
	fromInt, toInt := m.IntType(uint32(fromBits)), m.IntType(uint32(toBits))
	laneAt := func(bit uint64) ir.Value { return b.Reinterpret(p.part(&from, int(bit/fromBits)), fromInt) }
	parts := p.slots(max(s.count, 1))
	for i := range parts {
		first := uint64(i) * toBits
		word := laneAt(first)
		if fromBits > toBits {
			word = b.Cast(ir.OpTrunc, b.Binary(ir.OpLShr, 0, word, m.Int(fromInt, first%fromBits)), toInt)
		} else {
			word = b.Cast(ir.OpZExt, word, toInt)
		}
		for bit := fromBits; bit < toBits; bit += fromBits {
			word = b.Binary(ir.OpOr, 0, word, b.Binary(ir.OpShl, 0, b.Cast(ir.OpZExt, laneAt(first+bit), toInt), m.Int(toInt, bit)))
		}
		parts[i] = b.Reinterpret(word, m.Scalar(t))
	}
	if s.count == 0 {
		return p.replace(v, parts[0])
	}
	return p.define(v, s, parts)
}
