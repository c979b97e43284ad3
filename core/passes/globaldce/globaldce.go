// Package globaldce removes the globals that nothing needs.
//
// A definition that another module may rely on is live, and so is all that a live global refers
// to, and all that shares a comdat with one. Metadata keeps nothing alive.
package globaldce

import (
	"splinter/core/ir"
	"splinter/core/pass"
)

// Pass is globaldce.
type Pass struct{}

// IsDiscardable reports whether a global may go when nothing in its module uses it.
func IsDiscardable(g *ir.Global) bool {
	return g.IsDeclaration() || g.Linkage.IsLocal() || g.Linkage == ir.LinkOnce || g.Linkage == ir.LinkOnceODR || g.Linkage == ir.AvailableExternally
}

// RunModule removes the dead globals of the module.
func (Pass) RunModule(c *pass.Context) {
	m := c.Module
	live := make([]bool, m.NumConsts())
	// The members of each comdat form a chain, by their places in m.Globals plus one, from the Sym of its name.
	var firstMember []int32
	nextMember := make([]int32, len(m.Globals))
	var work []ir.Value
	mark := func(values ...ir.Value) {
		for _, v := range values {
			if v.IsConst() && !live[v.Index()] {
				live[v.Index()], work = true, append(work, v)
			}
		}
	}
	for i, g := range m.Globals {
		if comdat := comdatOf(m, g); comdat != nil {
			firstMember = ir.Extend(firstMember, int(comdat.Name)+1)
			nextMember[i], firstMember[comdat.Name] = firstMember[comdat.Name], int32(i+1)
		}
		if !IsDiscardable(g) {
			mark(g.Address)
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		mark(m.ConstOperands(v)...)
		if constant := m.Const(v); constant.Kind == ir.ConstBlockAddress {
			mark(m.BlockRefs[constant.Aux].Function.Address)
		}
		g := m.GlobalOf(v)
		if g == nil {
			continue
		}
		mark(g.Init, g.Prefix, g.Prologue, g.Personality)
		if comdat := comdatOf(m, g); comdat != nil {
			for member := firstMember[comdat.Name]; member != 0; member = nextMember[member-1] {
				mark(m.Globals[member-1].Address)
			}
			firstMember[comdat.Name] = 0
		}
		if f := g.Body; f != nil {
			c.Yield()
			for id := range ir.Value(f.NumValues()) {
				if op := f.Op(id); op != ir.OpNone && !op.IsDebug() {
					mark(f.Operands(id)...)
				}
			}
		}
	}
	Remove(m, func(g *ir.Global) bool { return !live[g.Address.Index()] })
}

// comdatOf returns the comdat of a global; an alias has that of what it names.
func comdatOf(m *ir.Module, g *ir.Global) *ir.Comdat {
	for g != nil && g.Kind == ir.GlobalAlias {
		target := g.Init
		for m.ConstKind(target) == ir.ConstExpr {
			target = m.ConstOperands(target)[0]
		}
		g = m.GlobalOf(target)
	}
	if g == nil {
		return nil
	}
	return g.Comdat
}
