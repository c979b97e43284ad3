package reduce

import (
	"slices"

	"splinter/core/ir"
)

// makeArguments offers to turn an instruction into a new argument. Unlike a constant, that leaves
// nothing to fold. Only functions that nothing mentions can take more arguments.
func makeArguments(e *editor) {
	used := e.usedConstants()
	for f := range e.bodies() {
		if used[f.Global.Address.Index()] {
			continue
		}
		params := argumentsOf(f)
		for v := range instrsOf(f) {
			if isOptional(f, v) && f.HasUses(v) && e.take() {
				params = append(params, v)
			}
		}
		if len(params) > f.NumArgs() {
			rebuild(f, params)
		}
	}
}

func argumentsOf(f *ir.Function) []ir.Value {
	args := make([]ir.Value, f.NumArgs())
	for i := range args {
		args[i] = f.Arg(i)
	}
	return args
}

// hasOwnSignature reports whether g is a function whose type is the module's to choose.
func hasOwnSignature(m *ir.Module, g *ir.Global) bool {
	return g.Kind == ir.GlobalFunction && !isReserved(m, g) && !isAddressed(m, g)
}

// dropArguments offers each parameter, together with what the direct calls pass for it.
func dropArguments(e *editor) {
	m := e.m
	dropped := map[*ir.Global][]bool{}
	for _, g := range m.Globals {
		if !hasOwnSignature(m, g) {
			continue
		}
		gone := make([]bool, len(m.Type(g.ValueType).Members))
		for i := range gone {
			if gone[i] = e.take(); gone[i] {
				dropped[g] = gone
			}
		}
	}
	for f, v := range e.instrs() {
		if gone := dropped[f.CalledFunction(v)]; gone != nil {
			operands, in := without(f.Operands(v), gone), f.Instr(v)
			in.ElemType, in.Attrs = withoutParams(m, in.ElemType, in.Attrs, gone)
			for i, operand := range operands {
				f.SetOperand(v, i, operand)
			}
			f.TruncateOperands(v, len(operands))
		}
	}
	for _, g := range m.Globals {
		if gone := dropped[g]; gone != nil {
			if g.ValueType, g.Attrs = withoutParams(m, g.ValueType, g.Attrs, gone); g.Body != nil {
				rebuild(g.Body, without(argumentsOf(g.Body), gone))
			}
		}
	}
}

// without returns a copy of items that lacks those marked as gone.
func without[T any](items []T, gone []bool) (rest []T) {
	for i, item := range items {
		if i >= len(gone) || !gone[i] {
			rest = append(rest, item)
		}
	}
	return rest
}

func withoutParams(m *ir.Module, t ir.Type, attrs ir.AttrList, gone []bool) (ir.Type, ir.AttrList) {
	info := *m.Type(t)
	slots := without(m.AttrSlots(attrs), slices.Concat(make([]bool, ir.FirstParamSlot), gone))
	return m.FunctionType(info.Elem, without(info.Members, gone), info.Variadic), m.NewAttrList(slots)
}

// dropResults offers to make a function return nothing.
func dropResults(e *editor) {
	m := e.m
	types := map[*ir.Global]ir.Type{}
	for _, g := range m.Globals {
		if info := *m.Type(g.ValueType); hasOwnSignature(m, g) && info.Elem != ir.Void && e.take() {
			types[g] = m.FunctionType(ir.Void, info.Members, info.Variadic)
		}
	}
	for f, v := range e.instrs() {
		in := f.Instr(v)
		if t, ok := types[f.CalledFunction(v)]; ok {
			f.ReplaceAllUses(v, plainest(m, in.Type))
			f.SetName(v)
			in.Type, in.ElemType, in.Flags, in.Attrs = ir.Void, t, in.Flags&^ir.FlagsFast, m.WithAttrsAt(in.Attrs, ir.ResultSlot, 0)
		} else if _, ok := types[f.Global]; ok && in.Op == ir.OpRet {
			f.TruncateOperands(v, 0)
		}
	}
	for g, t := range types {
		g.ValueType, g.Attrs = t, m.WithAttrsAt(g.Attrs, ir.ResultSlot, 0)
	}
}

// returnStoredValues offers to return what a store at the end only keeps alive.
func returnStoredValues(e *editor) {
	used := e.usedConstants()
	for f := range e.bodies() {
		g, ret := f.Global, f.Last(f.PrevBlock(ir.NoBlock))
		store, info := f.Prev(ret), *e.m.Type(g.ValueType)
		if used[g.Address.Index()] || info.Elem != ir.Void || f.Op(ret) != ir.OpRet || f.Op(store) != ir.OpStore || !e.take() {
			continue
		}
		result := f.Operand(store, 0)
		g.ValueType = e.m.FunctionType(f.TypeOf(result), info.Members, info.Variadic)
		for b := range f.Blocks() {
			if last := f.Last(b); last == ret {
				f.AppendOperand(last, result)
			} else if f.Op(last) == ir.OpRet {
				f.AppendOperand(last, plainest(e.m, f.TypeOf(result)))
			}
		}
		f.Erase(store)
	}
}

// rebuild copies a body into one whose arguments stand for the given locals. Arguments that are not among them become constants.
func rebuild(old *ir.Function, params []ir.Value) {
	m, g := old.Module, old.Global
	types := make([]ir.Type, len(params))
	for i, v := range params {
		types[i] = old.TypeOf(v)
	}
	info := *m.Type(g.ValueType)
	g.ValueType = m.FunctionType(info.Elem, types, info.Variadic)
	c := copier{old, ir.NewFunction(m, g), make([]ir.Value, old.NumValues()), make([]ir.Block, old.NumBlocks())}
	for i, v := range params {
		c.locals[v] = c.f.Arg(i)
		c.f.SetName(c.f.Arg(i), old.Name(v))
	}
	c.copyBlocks()
}

type copier struct {
	old, f *ir.Function
	locals []ir.Value
	blocks []ir.Block
}

// copyBlocks makes all instructions before it gives any its operands, which may come later in the text.
func (c *copier) copyBlocks() {
	old, f := c.old, c.f
	var copied []ir.Value
	for b := range old.Blocks() {
		c.blocks[b] = f.NewBlock()
		f.PlaceBlock(c.blocks[b], ir.NoBlock, old.BlockPos(b))
		f.SetName(c.blocks[b].Value(), old.Name(b.Value()))
		for v := range old.Instrs(b) {
			if c.locals[v] == ir.NoValue {
				c.locals[v], copied = f.NewInstr(old.Instr(v)), append(copied, v)
				f.Append(c.blocks[b], c.locals[v])
				f.SetName(c.locals[v], old.Name(v))
			}
		}
	}
	for _, v := range copied {
		for _, operand := range old.Operands(v) {
			f.AppendOperand(c.locals[v], c.value(operand))
		}
	}
}

func (c *copier) value(v ir.Value) ir.Value {
	switch {
	case v.IsBlock():
		return c.blocks[v.Block()].Value()
	case !v.IsLocal():
		return v
	case c.old.Op(v) == ir.OpLocalMetadata:
		return c.f.NewInstr(c.old.Instr(v), c.value(c.old.Operand(v, 0)))
	case c.locals[v] == ir.NoValue:
		return plainest(c.f.Module, c.old.TypeOf(v))
	}
	return c.locals[v]
}
