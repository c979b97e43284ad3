// Package scalarize computes vectors, structs and arrays one scalar at a time.
//
//	%s = fadd <2 x float> %a, %b     =>    %s.i0 = fadd float %a.i0, %b.i0
//	                                       %s.i1 = fadd float %a.i1, %b.i1
//
// Calls, loads, stores and returns keep their types: their operands are put together before them,
// and their results taken apart after. It needs a function without unreachable blocks, and leaves
// unused scalars for a cleanup to erase.
package scalarize

import (
	"slices"
	"strconv"

	"splinter/core/analysis"
	"splinter/core/ir"
	"splinter/core/irbuild"
	"splinter/core/pass"
	"splinter/core/passes/cleanup"
)

// MaxScalars bounds the values that are split; larger ones stay whole.
const MaxScalars = 1024

// Pass is the scalarizer, with its scratch space.
type Pass struct {
	f     *ir.Function
	m     *ir.Module
	b     irbuild.Builder
	graph analysis.Graph
	tree  analysis.DomTree

	known [][]ir.Value // the scalars of each local
	split []ir.Value
	pool  []ir.Value
}

// Run scalarizes one function.
func (p *Pass) Run(_ *pass.Context, f *ir.Function) {
	p.f, p.m, p.b = f, f.Module, irbuild.Builder{F: f}
	p.known = ir.Zeroed(p.known, f.NumValues())
	p.split, p.pool = p.split[:0], p.pool[:0]
	p.graph.OfFunction(f)
	p.tree.Build(&p.graph)
	for _, b := range slices.Backward(p.tree.Postorder()) {
		for v := range f.Instrs(b) {
			if int(v) < len(p.known) && p.canSplit(v) {
				p.b.MoveTo(v)
				p.record(v, p.compute(v))
			}
		}
	}
	for _, v := range p.split {
		if f.Op(v) == ir.OpPhi {
			p.fillPhis(v)
		}
	}
	for _, v := range p.split {
		f.TruncateOperands(v, 0)
	}
	for _, v := range p.split {
		if f.HasUses(v) {
			p.moveAfter(v)
			rest := p.known[v]
			f.ReplaceAllUses(v, p.gather(f.TypeOf(v), &rest))
		}
	}
	cleanup.EraseAll(f, p.split)
}

func (p *Pass) record(v ir.Value, scalars []ir.Value) {
	if scalars == nil {
		return
	}
	p.known[v], p.split = scalars, append(p.split, v)
	name := p.f.Name(v)
	for i, scalar := range scalars {
		if name != "" && scalar.IsLocal() && int(scalar) >= len(p.known) && p.f.Name(scalar) == "" {
			p.f.SetName(scalar, name, ".i", strconv.Itoa(i))
		}
	}
}

func (p *Pass) isComposite(t ir.Type) bool { return p.m.IsAggregate(t) || p.m.Kind(t) == ir.KindVector }

// count returns the number of scalars in a type, or more than MaxScalars.
func (p *Pass) count(t ir.Type) int {
	const tooMany = MaxScalars + 1
	info := p.m.Type(t)
	switch {
	case !p.isComposite(t):
		return 1
	case info.Scalable || p.m.BitSize(t) == 0 || p.m.AllocSize(t) > 16*MaxScalars:
		return tooMany
	case info.Kind != ir.KindStruct:
		return min(int(info.Len)*p.count(info.Elem), tooMany)
	}
	n := 0
	for _, member := range info.Members {
		if n += p.count(member); n > MaxScalars {
			break
		}
	}
	return n
}

func (p *Pass) canSplit(v ir.Value) bool {
	op, composite := p.f.Op(v), p.isComposite(p.f.TypeOf(v))
	if !op.IsBinary() && !op.IsCast() && (op < ir.OpFNeg || op > ir.OpInsertValue || op == ir.OpVAArg) {
		return false
	}
	for _, operand := range p.f.Operands(v) {
		t := p.f.TypeOf(operand)
		if p.count(t) > MaxScalars || p.f.Op(operand).IsTerminator() || p.isComposite(t) && p.m.ConstKind(operand) == ir.ConstExpr {
			return false
		}
		composite = composite || p.isComposite(t)
	}
	return composite && p.count(p.f.TypeOf(v)) <= MaxScalars
}

func (p *Pass) alloc(n int) []ir.Value {
	if cap(p.pool)-len(p.pool) < n {
		p.pool = make([]ir.Value, 0, 4*MaxScalars)
	}
	p.pool = p.pool[:len(p.pool)+n]
	return p.pool[len(p.pool)-n : len(p.pool) : len(p.pool)]
}

// scalars returns the scalars of a value, taking it apart right after its definition if need be.
func (p *Pass) scalars(v ir.Value) []ir.Value {
	if v.IsLocal() && p.known[v] != nil {
		return p.known[v]
	}
	saved, t := p.b, p.f.TypeOf(v)
	if v.IsLocal() {
		p.moveAfter(v)
	}
	scalars := p.scatter(v, t, p.alloc(p.count(t))[:0])
	if p.b = saved; v.IsLocal() {
		p.known[v] = scalars
	}
	return scalars
}

func (p *Pass) moveAfter(v ir.Value) {
	switch p.b.SetOrigin(v); p.f.Op(v) {
	case ir.OpArgument:
		p.b.SetBefore(p.f.First(p.f.Entry()))
	case ir.OpPhi:
		p.b.SetBefore(p.f.FirstNonPhi(p.f.BlockOf(v)))
	default:
		p.b.SetAfter(v)
	}
}

func (p *Pass) scatter(v ir.Value, t ir.Type, out []ir.Value) []ir.Value {
	if !p.isComposite(t) {
		return append(out, v)
	}
	for i := range p.m.NumElements(t) {
		if p.m.Kind(t) == ir.KindVector {
			out = append(out, p.b.ExtractElement(v, p.m.Int(ir.I32, i)))
		} else {
			out = p.scatter(p.b.ExtractValue(v, []uint32{uint32(i)}), p.m.ElementType(t, i), out)
		}
	}
	return out
}

// gather builds a value of type t from the front of scalars, and drops those.
func (p *Pass) gather(t ir.Type, scalars *[]ir.Value) ir.Value {
	if !p.isComposite(t) {
		v := (*scalars)[0]
		*scalars = (*scalars)[1:]
		return v
	}
	whole := p.m.Poison(t)
	for i := range p.m.NumElements(t) {
		if element := p.gather(p.m.ElementType(t, i), scalars); p.m.Kind(t) == ir.KindVector {
			whole = p.b.InsertElement(whole, element, p.m.Int(ir.I32, i))
		} else {
			whole = p.b.InsertValue(whole, element, []uint32{uint32(i)})
		}
	}
	return whole
}

func (p *Pass) fillPhis(phi ir.Value) {
	for i := 0; i < len(p.f.Operands(phi)); i += 2 {
		for lane, incoming := range p.scalars(p.f.Operand(phi, i)) {
			p.f.AddIncoming(p.known[phi][lane], incoming, p.f.Operand(phi, i+1).Block())
		}
	}
}
