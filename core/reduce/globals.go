package reduce

import (
	"slices"

	"splinter/core/ir"
	"splinter/core/passes/globaldce"
)

// isAddressed reports whether a blockaddress points into a function, so that its blocks must stay as they are.
func isAddressed(m *ir.Module, g *ir.Global) bool {
	return slices.ContainsFunc(m.BlockRefs, func(ref ir.BlockRef) bool { return ref.Function == g })
}

// declare makes a declaration of a definition.
func declare(g *ir.Global) {
	g.Body, g.HasBody, g.Init = nil, false, ir.NoValue
	g.Linkage, g.Comdat, g.Attach = ir.External, nil, 0
	g.Personality, g.Prefix, g.Prologue = ir.NoValue, ir.NoValue, ir.NoValue
}

// dropBodies offers each definition. An alias or an ifunc needs one, so it goes with its target.
func dropBodies(e *editor) {
	for _, g := range e.m.Globals {
		if g.Body != nil && !isAddressed(e.m, g) && e.take() {
			declare(g)
		}
	}
	e.declareOrphans()
}

func dropInitializers(e *editor) {
	for _, g := range e.m.Globals {
		switch {
		case g.Init == ir.NoValue || g.Linkage == ir.Appending || !e.take():
		case g.Kind == ir.GlobalVariable:
			declare(g)
		default:
			e.declareAlias(g)
		}
	}
	e.declareOrphans()
}

// declareOrphans makes declarations of the aliases and ifuncs whose targets are no longer defined.
func (e *editor) declareOrphans() {
	for _, g := range e.m.Globals {
		if g.Kind != ir.GlobalAlias && g.Kind != ir.GlobalIFunc {
			continue
		}
		target := g.Init
		for e.m.ConstKind(target) == ir.ConstExpr {
			target = e.m.ConstOperands(target)[0]
		}
		if named := e.m.GlobalOf(target); named != nil && named.IsDeclaration() {
			e.declareAlias(g)
		}
	}
}

func (e *editor) declareAlias(g *ir.Global) {
	declare(g)
	if g.Kind = ir.GlobalVariable; e.m.Kind(g.ValueType) == ir.KindFunction {
		g.Kind = ir.GlobalFunction
	}
}

// dropUnusedGlobals leaves definitions of functions to dropBodies, which has just found them needed.
func dropUnusedGlobals(e *editor) {
	used := e.usedConstants()
	globaldce.Remove(e.m, func(g *ir.Global) bool { return !used[g.Address.Index()] && !g.HasBody && e.take() })
}

// usedConstants marks, by index, the constants that code or other globals mention.
func (e *editor) usedConstants() []bool {
	m := e.m
	used := make([]bool, m.NumConsts())
	mark := func(values ...ir.Value) {
		for _, v := range values {
			if v.IsConst() {
				used[v.Index()] = true
			}
		}
	}
	for _, g := range m.Globals {
		mark(g.Init, g.Prefix, g.Prologue, g.Personality)
	}
	for _, ref := range m.BlockRefs {
		mark(ref.Function.Address)
	}
	for f, v := range e.instrs() {
		if !f.Op(v).IsDebug() {
			mark(f.Operands(v)...)
		}
	}
	// A constant is made after its operands, so one sweep from the back finds them all.
	for i := len(used) - 1; i > 0; i-- {
		if used[i] {
			mark(m.ConstOperands(ir.ConstAt(i))...)
		}
	}
	return used
}
