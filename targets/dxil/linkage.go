package dxil

import (
	"slices"

	"splinter/core/ir"
	"splinter/core/passes/inline"
)

func (s *shader) inlineCalls() {
	inline.All(s.c, s.f)
	s.tidy()
}

// finalizeLinkage leaves the roots, and what they use.
func (s *shader) finalizeLinkage() {
	s.m.NamedMetadata = slices.DeleteFunc(s.m.NamedMetadata, func(n ir.NamedMetadata) bool { return n.Name != "llvm.ident" })
	if s.m.Asm != "" {
		s.refuseAt(s.roots[0].Pos, "DXIL has no module-level assembly")
	}
	for _, g := range s.m.Globals {
		g.Attach, g.Comdat = 0, nil
	}
	for _, g := range s.roots {
		g.Attrs = s.m.NewAttrList([]ir.AttrSet{s.effects(ir.ReadsAndWrites)})
		g.CallConv, g.Section, g.Align = ir.CallC, 0, ir.NoAlign
		if g.Personality != ir.NoValue || g.Prefix != ir.NoValue || g.Prologue != ir.NoValue || g.GC != 0 {
			s.refuseAt(g.Pos, "DXIL has no exceptions, garbage collection or data in front of a function")
		}
	}
	s.removeUnusedGlobals()
}

func (s *shader) removeUnusedGlobals() {
	m := s.m
	used := make([]bool, m.NumConsts())
	var work []ir.Value
	mark := func(values ...ir.Value) {
		for _, v := range values {
			if v.IsConst() && !used[v.Index()] {
				used[v.Index()], work = true, append(work, v)
			}
		}
	}
	for _, g := range s.roots {
		mark(g.Address)
	}
	for _, r := range s.resources {
		mark(r.symbol)
	}
	for ; len(work) > 0; work = work[1:] {
		mark(m.ConstOperands(work[0])...)
		if g := m.GlobalOf(work[0]); g != nil {
			mark(g.Init, g.Personality, g.Prefix, g.Prologue)
			for v := 0; g.HasBody && v < g.Body.NumValues(); v++ {
				mark(g.Body.Operands(ir.Value(v))...)
			}
		}
	}
	m.RemoveGlobals(func(g *ir.Global) bool { return !used[g.Address.Index()] })
}

// replaceConstants gives each constant operand the value that change returns, with the builder
// where that value is needed.
func (s *shader) replaceConstants(change func(ir.Value) ir.Value) {
	f := s.f
	for v := range s.instrs() {
		for i := range f.Operands(v) {
			if !f.Operand(v, i).IsConst() {
				continue
			}
			if f.Op(v) == ir.OpPhi {
				// Two edges from one block must bring one value.
				from := f.Operand(v, i+1)
				if len(s.graph.Succs(from.Block())) > 1 {
					if first := slices.Index(f.Operands(v), from) - 1; first < i {
						f.SetOperand(v, i, f.Operand(v, first))
						continue
					}
				}
				s.b.SetBefore(f.Last(from.Block()))
			}
			f.SetOperand(v, i, change(f.Operand(v, i)))
		}
	}
}

// unfold turns a constant expression into instructions, and passes what it is made of to leaf.
func (s *shader) unfold(v ir.Value, leaf func(ir.Value) ir.Value) ir.Value {
	if s.m.ConstKind(v) != ir.ConstExpr {
		return leaf(v)
	}
	c, operands := *s.m.Const(v), slices.Clone(s.m.ConstOperands(v))
	for i, operand := range operands {
		operands[i] = s.unfold(operand, leaf)
	}
	in := ir.Instr{Op: c.Op, Flags: c.Flags, Type: c.Type}
	if c.Op == ir.OpGEP {
		in.ElemType = ir.Type(c.Aux)
	}
	return s.b.Emit(&in, operands...)
}

// substitute unfolds all constant expressions, and replaces the constants that they are made of.
func (s *shader) substitute(leaf func(ir.Value) ir.Value) {
	s.replaceConstants(func(v ir.Value) ir.Value { return s.unfold(v, leaf) })
}

func (s *shader) unfoldConstants() { s.substitute(func(v ir.Value) ir.Value { return v }) }

// localizeHandles moves the globals that hold resource handles into allocas. An entry point runs
// their constructors first, so promoting the allocas takes each handle to its uses.
func (s *shader) localizeHandles() {
	slots := map[ir.Value]ir.Value{}
	s.substitute(func(v ir.Value) ir.Value {
		g := s.m.GlobalOf(v)
		if g == nil || g.Kind != ir.GlobalVariable {
			return v
		}
		if slots[v] == ir.NoValue {
			slots[v] = s.localize(g)
		}
		return slots[v]
	})
}

func (s *shader) localize(g *ir.Global) ir.Value {
	hasHandles, hasData := s.contents(g.ValueType)
	isEntry := slices.ContainsFunc(s.entries, func(e entry) bool { return e.function == s.f.Global })
	switch {
	case !hasHandles:
		return g.Address
	case s.m.AddrSpaceOf(g) != 0 || hasData && !isEntry: // others would see what this function leaves in it
		s.refuse("@%s holds a resource, so it cannot be shared between threads or calls", s.m.Str(g.Name))
		return g.Address
	}
	b := s.b
	b.SetBefore(s.f.First(s.f.Entry()))
	b.Pos = g.Pos
	slot := b.Alloca(g.ValueType, g.Align, s.m.Str(g.Name))
	if g.Init != ir.NoValue && !s.m.IsUndefOrPoison(g.Init) {
		b.Store(g.Init, slot, s.f.Instr(slot).Align)
	}
	return slot
}

func (s *shader) contents(t ir.Type) (hasHandles, hasData bool) {
	seen := map[ir.Type]bool{t: true}
	for work := []ir.Type{t}; len(work) > 0; work = work[1:] {
		info := s.m.Type(work[0])
		if !s.m.IsAggregate(work[0]) {
			hasHandles = hasHandles || info.Kind == ir.KindTarget && !s.isPadding(work[0])
			hasData = hasData || info.Kind != ir.KindTarget
			continue
		}
		for _, inner := range append(slices.Clip(info.Members), info.Elem) {
			if inner != ir.NoType && !seen[inner] {
				seen[inner], work = true, append(work, inner)
			}
		}
	}
	return hasHandles, hasData
}
