// Package scalarize computes vectors one lane at a time, with the behaviour of LLVM 22's scalarizer.
//
//	%s = fadd <2 x float> %a, %b     =>    %s.i0 = fadd float %a.i0, %b.i0
//	                                       %s.i1 = fadd float %a.i1, %b.i1
//
// It visits reachable blocks, each after its dominators. An operand that was not itself split is
// taken apart on demand, right after its definition. At the end, a result that something still
// needs whole is put together, and what is left unused is erased. Calls other than of lanewise
// intrinsics, and returns, keep their types. The control-flow graph does not change.
package scalarize

import (
	"slices"

	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/irbuild"
	"splinter/core/pass"
	"splinter/core/passes/dce"
)

// Options are the pass's parameters.
type Options struct {
	// LoadStore also splits loads and stores.
	LoadStore bool
	// KeepVariableIndices leaves insertelement and extractelement whole if their index is not constant.
	KeepVariableIndices bool
	// MinBits keeps narrow lanes together, in vectors of up to so many bits.
	MinBits int
	// ScalarsOnly is for a target that has nothing else. It also splits structs and arrays, makes
	// shifts of bitcasts, and leaves every call to the target.
	ScalarsOnly bool
}

// Pass is the scalarizer, with its scratch space.
type Pass struct {
	Options
	c     *pass.Context
	f     *ir.Function
	m     *ir.Module
	b     irbuild.Builder
	facts facts.Function

	// newest leads to the latest of a value's entries in known.
	newest ir.Table[ir.Value, int32]
	known  []knownParts
	pool   []ir.Value
	// replaced instructions have parts, and stale ones may have lost their last use.
	replaced []source
	stale    []ir.Value
	// heads holds the last phi, or the pad, of a block.
	heads ir.Table[ir.Block, ir.Value]
	// again says that parts were made which have parts themselves.
	again bool

	sources  []source
	operands []ir.Value
	variants ir.Table[ir.Sym, []variant]
	eraser   dce.Eraser
}

// Run scalarizes one function.
func (p *Pass) Run(c *pass.Context, f *ir.Function) {
	p.c, p.f, p.m, p.b = c, f, f.Module, irbuild.Builder{F: f}
	p.facts.Reset(f)
	p.variants.Clear()
	for p.again = p.hasWork(); p.again; c.Yield() {
		p.again = false
		p.newest.Clear()
		p.heads.Clear()
		p.known, p.pool, p.replaced, p.stale = append(p.known[:0], knownParts{}), p.pool[:0], p.replaced[:0], p.stale[:0]
		for _, b := range slices.Backward(p.facts.Tree().Postorder()) {
			for v := f.First(b); v != ir.NoValue; {
				done, was := p.visit(v), v
				if v = f.Next(v); done && f.Op(was) == ir.OpStore {
					f.Erase(was)
				}
			}
		}
		p.finish()
	}
}

// hasWork spares most functions their dominator tree.
func (p *Pass) hasWork() bool {
	for v := range ir.Value(p.f.NumValues()) {
		if p.concerns(v) {
			return true
		}
	}
	return false
}

// concerns reports whether an instruction gives or first takes something other than a scalar.
func (p *Pass) concerns(v ir.Value) bool {
	switch in := p.f.Instr(v); in.Op {
	case ir.OpNone:
		return false
	case ir.OpStore, ir.OpExtractElement, ir.OpExtractValue, ir.OpBitCast:
		return p.isComposite(p.f.TypeOf(p.f.Operand(v, 0))) || p.isComposite(in.Type)
	default:
		return p.isComposite(in.Type)
	}
}

func (p *Pass) isComposite(t ir.Type) bool {
	return t > ir.Ptr && (p.m.Kind(t) == ir.KindVector || p.m.IsAggregate(t))
}

// visit reports whether it split an instruction.
func (p *Pass) visit(v ir.Value) bool {
	if !p.concerns(v) {
		return false
	}
	p.b.MoveTo(v)
	switch op := p.f.Op(v); op {
	case ir.OpLoad, ir.OpStore:
		return p.LoadStore && p.splitAccess(v)
	case ir.OpPhi:
		return p.splitPhi(v)
	case ir.OpExtractElement, ir.OpInsertElement:
		return p.splitLaneAccess(v)
	case ir.OpExtractValue, ir.OpInsertValue:
		return p.splitMemberAccess(v)
	case ir.OpShuffleVector:
		return p.splitShuffle(v)
	case ir.OpBitCast:
		return p.ScalarsOnly && p.shiftBits(v) || p.splitBitCast(v)
	case ir.OpCall:
		return !p.ScalarsOnly && isLanewise(facts.IntrinsicName(p.f, v)) && p.splitLanewise(v)
	case ir.OpFNeg, ir.OpICmp, ir.OpFCmp, ir.OpSelect, ir.OpFreeze, ir.OpGEP:
		return p.splitLanewise(v)
	default:
		return (op.IsBinary() || op.IsCast()) && p.splitLanewise(v)
	}
}

// define makes parts stand for an instruction, also where a phi has had it taken apart already.
func (p *Pass) define(v ir.Value, s shape, parts []ir.Value) bool {
	f, whole := p.f, source{value: v, shape: s, parts: p.partsOf(v, s)}
	for i, part := range parts {
		if isInstr(f, part) && f.Instr(part).Loc == 0 {
			f.Instr(part).Loc = f.Instr(v).Loc
		}
		if early := whole.parts[i]; early != part && isInstr(f, early) && f.Op(early) >= ir.OpExtractElement && f.Op(early) <= ir.OpExtractValue {
			if isInstr(f, part) {
				f.TakeName(part, early)
			}
			p.replace(early, part)
		}
		whole.parts[i] = part
	}
	p.replaced = append(p.replaced, whole)
	return true
}

func isInstr(f *ir.Function, v ir.Value) bool { return v.IsLocal() && f.Op(v) != ir.OpArgument }

func (p *Pass) replace(old, v ir.Value) bool {
	if old != v {
		p.f.ReplaceAllUses(old, v)
		p.stale = append(p.stale, old)
	}
	return true
}

func (p *Pass) finish() {
	f := p.f
	for i := range p.replaced {
		r := &p.replaced[i]
		if v := r.value; f.HasUses(v) {
			if p.b.MoveTo(v); f.Op(v) == ir.OpPhi {
				p.b.MoveTo(p.afterPhis(f.BlockOf(v)))
			}
			f.ReplaceAllUses(v, p.rebuild(r))
		}
		p.stale = append(p.stale, r.value)
	}
	for _, v := range slices.Backward(p.stale) {
		p.eraser.EraseIfDead(f, v)
	}
}

// rebuild puts together the value of a replaced instruction.
func (p *Pass) rebuild(r *source) ir.Value {
	f, m, t, name := p.f, p.m, p.f.TypeOf(r.value), p.f.Name(r.value)
	if t == r.t {
		whole := p.join(r.shape, r.parts, name)
		if whole.IsLocal() {
			f.TakeName(whole, r.value)
		}
		return whole
	}
	// A call gave a struct of vectors, and each part is a struct.
	var members [2][]ir.Value
	for i := range members {
		members[i] = p.memberOfEach(r.parts, uint32(i), name)
	}
	whole := m.Poison(t)
	for i, parts := range members {
		s := r.shape
		s.t = m.ElementType(t, uint64(i))
		whole = p.b.InsertValue(whole, p.join(s, parts, name), []uint32{uint32(i)}, name, ".insert")
	}
	return whole
}
