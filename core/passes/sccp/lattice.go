package sccp

import (
	"slices"

	"splinter/core/facts"
	"splinter/core/ir"
)

// level says how much a cell may hold. A cell only ever moves to a later one.
type level uint8

const (
	unseen    level = iota // nothing has computed the value yet
	undefined              // only undef or poison
	constant               // one constant, other than an integer of up to 64 bits
	nonNull
	ranged // the integers of an interval, in every lane
	anything
)

// maxGrowth bounds how often any interval is widened, and so the work of the solver.
const maxGrowth = 96

// cell is what is known of a value, or of one field of a struct.
type cell struct {
	interval facts.Interval
	constant ir.Value
	level    level
	// orUndef is set if the value may also be undef, which lies outside any interval as soon as it is used twice.
	orUndef bool
	// mayBePoison is set for a constant that cannot stand in for undef.
	mayBePoison bool
	growth      uint8
}

var unknowable = cell{level: anything}

func inInterval(r facts.Interval) cell {
	if r.IsFull() {
		return unknowable
	}
	return cell{level: ranged, interval: r}
}

func (c *cell) isPending() bool { return c.level <= undefined }

func (c *cell) isLoose() bool { return c.level == ranged || c.level == nonNull }

func (c *cell) isNumber() bool { return c.level == ranged && c.interval.Span == 0 }

// cellOf describes a constant, which may be NoValue.
func cellOf(m *ir.Module, v ir.Value) cell {
	if !v.IsConst() {
		return unknowable
	}
	switch c := m.Const(v); {
	case c.Kind == ir.ConstUndef || c.Kind == ir.ConstPoison:
		return cell{level: undefined}
	case c.Kind == ir.ConstInt && m.Type(c.Type).Bits <= 64:
		return cell{level: ranged, interval: facts.Interval{Low: c.Bits, Mask: facts.MaskOf(m, c.Type)}}
	}
	return cell{level: constant, constant: v, mayBePoison: mayBePoison(m, v)}
}

func mayBePoison(m *ir.Module, v ir.Value) bool {
	c := m.Const(v)
	return c.Kind == ir.ConstPoison || c.Kind == ir.ConstExpr && c.Flags != 0 ||
		slices.ContainsFunc(m.ConstOperands(v), func(operand ir.Value) bool { return mayBePoison(m, operand) })
}

// merge makes c hold what other does too, and reports whether it changed. An interval that grows more than limit times is given up.
func (c *cell) merge(other cell, limit int) bool {
	old := *c
	switch {
	case other.level == unseen || c.level == anything || other.level == undefined && c.level == undefined:
	case c.level == undefined && other.mayBePoison, other.level == undefined && c.mayBePoison:
		*c = unknowable
	case c.isPending():
		*c = other
		c.growth, c.orUndef = 0, other.isLoose() && (other.orUndef || old.level == undefined)
	case other.level == undefined:
		c.orUndef = c.isLoose()
	case c.level != other.level || c.constant != other.constant:
		*c = unknowable
	default:
		c.orUndef = c.orUndef || other.orUndef
		if !c.interval.Covers(other.interval) {
			c.interval = c.interval.Union(other.interval)
			if c.growth++; c.interval.IsFull() || int(c.growth) > limit {
				*c = unknowable
			}
		}
	}
	return *c != old
}

// cell returns what is known of a value that is no struct.
func (p *Pass) cell(v ir.Value) cell {
	if !v.IsLocal() {
		return cellOf(p.m, v)
	}
	return p.values[v].cell
}

// field returns what is known of field i of a struct.
func (p *Pass) field(v ir.Value, i int) cell {
	switch {
	case v.IsConst():
		return cellOf(p.m, p.m.Element(v, uint64(i)))
	case p.values[v].level == anything:
		return unknowable
	case p.values[v].firstField == 0:
		return cell{}
	}
	return p.fields[int(p.values[v].firstField)+i]
}

// constantOf returns the one constant that v can be, or NoValue.
func (p *Pass) constantOf(v ir.Value) ir.Value {
	if !v.IsLocal() {
		return v
	}
	return p.materialize(p.cell(v), p.f.TypeOf(v))
}

func (p *Pass) materialize(c cell, t ir.Type) ir.Value {
	switch {
	case !c.isNumber():
		return c.constant
	case p.m.Kind(t) == ir.KindVector:
		return p.m.Splat(t, p.m.Int(p.m.Scalar(t), c.interval.Low))
	}
	return p.m.Int(t, c.interval.Low)
}

// interval returns an interval that every use of an integer, or of a vector of them, stays in. Its
// mask is 0 for other types, and for those of more than 64 bits.
func (p *Pass) interval(v ir.Value) facts.Interval {
	c := p.cell(v)
	if c.level == ranged && (!c.orUndef || c.isNumber()) {
		return c.interval
	}
	t := p.f.TypeOf(v)
	if p.m.ScalarKind(t) != ir.KindInt {
		return facts.Interval{}
	}
	r := facts.Interval{Mask: facts.MaskOf(p.m, t)}
	if c.level != constant || r.Mask == 0 {
		return r.Full()
	}
	lanes := p.m.ConstOperands(c.constant)
	if p.m.ConstKind(c.constant) == ir.ConstExpr || slices.ContainsFunc(lanes, func(lane ir.Value) bool { return p.m.ConstKind(lane) != ir.ConstInt }) {
		return r.Full()
	}
	for i, lane := range lanes {
		if one := cellOf(p.m, lane).interval; i == 0 {
			r = one
		} else {
			r = r.Union(one)
		}
	}
	return r
}
