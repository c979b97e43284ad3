package reduce

import (
	"slices"

	"splinter/core/cfg"
	"splinter/core/diag"
	"splinter/core/ir"
	"splinter/core/pass"
	"splinter/core/passes/promote"
)

// isOptional reports whether a block is still well formed without an instruction.
func isOptional(f *ir.Function, v ir.Value) bool {
	op := f.Op(v)
	return !op.IsTerminator() && !op.IsPad() && (f.TypeOf(v) != ir.Token || !f.HasUses(v))
}

func dropInstructions(e *editor) {
	for f, v := range e.instrs() {
		if isOptional(f, v) && e.take() {
			discard(f, v)
		}
	}
}

func forwardFirstOperands(e *editor) { e.forwardOperands(false) }

func forwardLastOperands(e *editor) { e.forwardOperands(true) }

// forwardOperands offers to replace an instruction by its first or last operand of the same type.
func (e *editor) forwardOperands(last bool) {
	for f, v := range e.instrs() {
		if !isOptional(f, v) || !f.HasUses(v) {
			continue
		}
		operands, chosen := f.Operands(v), ir.NoValue
		if f.Op(v).IsCall() {
			operands = f.CallArgs(v)
		}
		for _, operand := range operands {
			if operand != v && f.TypeOf(operand) == f.TypeOf(v) && (last || chosen == ir.NoValue) {
				chosen = operand
			}
		}
		if chosen != ir.NoValue && e.take() {
			cfg.Replace(f, v, chosen)
		}
	}
}

// promoteAllocas offers mem2reg: in unoptimized code, no single edit takes a value's detour through memory away.
func promoteAllocas(e *editor) {
	c := &pass.Context{Module: e.m, Diagnostics: &diag.List{}}
	promoter := promote.New()
	for f := range e.bodies() {
		isAlloca := func(v ir.Value) bool { return f.Op(v) == ir.OpAlloca }
		if slices.ContainsFunc(slices.Collect(f.Instrs(f.Entry())), isAlloca) && e.take() {
			promoter.Run(c, f)
		}
	}
}

// zeroOperands offers zero for each operand that is neither a plain number nor part of an instruction's form.
func zeroOperands(e *editor) {
	m := e.m
	for f, v := range e.instrs() {
		op, operands := f.Op(v), f.Operands(v)
		switch {
		case op.IsDebug():
			continue
		case op.IsCall():
			operands = f.CallArgs(v)
		}
		for i, operand := range operands {
			if operand.IsBlock() || operand.IsMetadata() || m.Kind(f.TypeOf(operand)) == ir.KindSpecial {
				continue
			}
			zero := plainest(m, f.TypeOf(operand))
			if kind := m.ConstKind(operand); operand != zero && kind != ir.ConstInt && kind != ir.ConstFloat && e.take() {
				f.SetOperand(v, i, zero)
			}
		}
	}
	for _, g := range m.Globals {
		if g.Kind == ir.GlobalVariable && g.Init != ir.NoValue && g.Init != plainest(m, g.ValueType) && e.take() {
			g.Init = plainest(m, g.ValueType)
		}
	}
}
