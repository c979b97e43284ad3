package simplifycfg

import (
	"slices"

	"splinter/core/cfg"
	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/irbuild"
	"splinter/core/passes/simplify"
)

// maySpeculate reports whether an instruction may be moved above the branch that guards its block.
func (p *Pass) maySpeculate(v ir.Value) bool {
	f := p.f
	if f.Op(v) == ir.OpLoad {
		// What a neighbour promises of the address may hold only under the guard.
		if base, _ := facts.StripOffsets(f, f.Operand(v, 0)); base.IsLocal() && f.BlockOf(base) == f.BlockOf(v) {
			return false
		}
	}
	return facts.IsSafeToSpeculate(f, v) && (f.Op(v) != ir.OpCall || !p.has(v, ir.AttrConvergent))
}

// dropPromises strips what would make an instruction undefined on paths where it did not run before.
func (p *Pass) dropPromises(v ir.Value) {
	m, in := p.m, p.f.Instr(v)
	attached := in.Attach
	in.Attach, in.Loc = 0, 0
	irbuild.KeepMetadata(p.f, v, attached, ir.MDAnnotation, ir.MDRange, ir.MDNonNull, ir.MDAlign, ir.MDFPMath, ir.MDProf)
	if in.Op != ir.OpCall {
		return
	}
	for slot := ir.ResultSlot; slot < len(m.AttrSlots(in.Attrs)); slot++ {
		for _, kind := range [...]ir.AttrKind{ir.AttrNoUndef, ir.AttrDereferenceable, ir.AttrDereferenceableOrNull} {
			in.Attrs = m.WithAttrsAt(in.Attrs, slot, m.WithoutAttr(m.AttrsAt(in.Attrs, slot), kind))
		}
	}
}

// hoist moves the code of a block before a branch. Its debug records would claim too much there, and go.
func (p *Pass) hoist(b ir.Block, branch ir.Value) {
	f := p.f
	for v := f.First(b); v != f.Last(b); v = f.First(b) {
		if f.Op(v).IsDebug() {
			f.Erase(v)
			continue
		}
		p.dropPromises(v)
		f.Instr(v).Loc = f.Instr(branch).Loc
		f.Unplace(v)
		f.InsertBefore(v, branch)
	}
}

// isLikely reports whether branch weights say that one side is taken at least 99 times in 100.
func (p *Pass) isLikely(branch ir.Value, side int) bool {
	weights := p.m.NodeOperands(p.metadata(branch, ir.MDProf))
	if len(weights) < 3 || p.metadata(branch, ir.MDUnpredictable) != 0 {
		return false
	}
	taken, _ := p.m.UintOf(weights[len(weights)-2+side].Const())
	other, _ := p.m.UintOf(weights[len(weights)-1-side].Const())
	return taken > 0 && taken >= 99*other
}

// choose makes the select that stands for a conditional branch, before it.
func (p *Pass) choose(branch, onTrue, onFalse ir.Value, flags ir.Flags, name ...string) ir.Value {
	f := p.f
	builder, fresh := irbuild.At(f, branch), ir.Value(f.NumValues())
	v := builder.Select(f.Operand(branch, 0), onTrue, onFalse, name...)
	if v == fresh {
		f.Instr(v).Flags = flags
		irbuild.KeepMetadata(f, v, f.Instr(branch).Attach, ir.MDProf, ir.MDUnpredictable)
	}
	return v
}

// findIf matches an if, with or without an else, that ends in b. Its sources are the
// predecessors of b on the true and on the false side.
func (p *Pass) findIf(b ir.Block) (branch ir.Value, sources [2]ir.Block) {
	f := p.f
	entries := f.Operands(f.First(b))
	if !p.hasPhis(b) || len(entries) != 4 {
		return ir.NoValue, sources
	}
	sources = [2]ir.Block{entries[1].Block(), entries[3].Block()}
	heads := sources
	for i, source := range sources {
		if cfg.JumpTarget(f, source) == b {
			heads[i] = cfg.SinglePred(f, source)
		}
	}
	if heads[0] != heads[1] || heads[0] == b || sources[0] == sources[1] || p.branchOf(heads[0]) == ir.NoValue {
		return ir.NoValue, sources
	}
	branch = f.Last(heads[0])
	if first := p.target(branch, 0); first != sources[0] && (first != b || sources[0] != heads[0]) {
		sources[0], sources[1] = sources[1], sources[0]
	}
	return branch, sources
}

// flatten turns the phis at the end of an if into selects, if all the code in its arms is cheap and feeds them.
func (p *Pass) flatten(b ir.Block) bool {
	f := p.f
	branch, sources := p.findIf(b)
	if branch == ir.NoValue || !p.mayFlatten(b, branch, sources) {
		return false
	}
	head, spent, changed := f.BlockOf(branch), 0, false
	p.values = p.values[:0]
	for phi := range p.phis(b) {
		if simpler := simplify.Simplify(f, phi); simpler != ir.NoValue {
			cfg.Replace(f, phi, simpler)
			changed = true
		} else if !p.afford(f.Operand(phi, 0), b, &spent, 0) || !p.afford(f.Operand(phi, 2), b, &spent, 0) {
			return changed
		}
	}
	if !p.hasPhis(b) || p.isLogic(f.First(b), f.Operand(branch, 0)) {
		return changed
	}
	moved := 0
	for _, source := range sources {
		if source != head {
			moved += p.size(source, maxScan) - 1
		}
	}
	if moved != len(p.values) {
		return changed
	}
	for _, label := range f.Operands(f.First(b)) {
		if label.IsBlock() && label.Block() != head {
			p.hoist(label.Block(), branch)
		}
	}
	for phi := range p.phis(b) {
		fresh := ir.Value(f.NumValues())
		v := p.choose(branch, p.edit.Incoming(phi, sources[0]), p.edit.Incoming(phi, sources[1]), f.Instr(phi).Flags)
		if v == fresh {
			f.TakeName(v, phi)
		}
		cfg.Replace(f, phi, v)
	}
	builder := irbuild.At(f, branch)
	builder.Br(b)
	f.Erase(branch)
	return true
}

func (p *Pass) mayFlatten(b ir.Block, branch ir.Value, sources [2]ir.Block) bool {
	f := p.f
	head, condition := f.BlockOf(branch), f.Operand(branch, 0)
	for side, source := range sources {
		if source != head && (p.edit.Pinned(source) || p.isLikely(branch, 1-side)) {
			return false
		}
	}
	return p.countPhis(b) <= maxSelects && condition.IsLocal() && f.BlockOf(condition) != b && p.speculates()
}

func (p *Pass) speculates() bool {
	return !p.m.HasAttr(p.f.Global.Attrs, ir.FnSlot, ir.AttrOptForFuzzing)
}

// afford reports whether v can be had before the if that ends in b. It lists in p.values what must move for that.
func (p *Pass) afford(v ir.Value, b ir.Block, spent *int, depth int) bool {
	const maxDepth = 10
	f := p.f
	switch {
	case depth == maxDepth || v.IsLocal() && f.BlockOf(v) == b:
		return false
	case !v.IsLocal() || cfg.JumpTarget(f, f.BlockOf(v)) != b || slices.Contains(p.values, v):
		return true
	case !p.maySpeculate(v) || len(p.values) >= maxScan/2:
		return false
	}
	// One expensive instruction may move if it is the only one.
	if *spent += p.cost(v); *spent > diamondBudget && (len(p.values) > 0 || depth > 0) {
		return false
	}
	for _, operand := range f.Operands(v) {
		if !p.afford(operand, b, spent, depth+1) {
			return false
		}
	}
	p.values = append(p.values, v)
	return true
}

// isLogic reports whether a phi continues a chain of boolean operations, which is better left to become a switch.
func (p *Pass) isLogic(phi, condition ir.Value) bool {
	f := p.f
	isChain := func(v ir.Value) bool {
		return f.Op(v).IsBinary() || f.Op(v) == ir.OpSelect && (f.Operand(v, 1).IsConst() || f.Operand(v, 2).IsConst())
	}
	isNot := func(v ir.Value) bool { return simplify.Negated(f, v) != ir.NoValue }
	x, y := f.Operand(phi, 0), f.Operand(phi, 2)
	return f.TypeOf(phi) == ir.I1 && (isChain(x) || isChain(y) || isChain(condition)) &&
		(!isNot(x) || !isNot(y) && !y.IsConst()) && (!isNot(y) || !x.IsConst())
}

// speculate runs the one instruction, if any, on one side of a branch in any case, where that side
// only rejoins the other. The phis there then get a select from both.
func (p *Pass) speculate(branch ir.Value, side int) bool {
	f := p.f
	b, then, end := f.BlockOf(branch), p.target(branch, side), p.target(branch, 1-side)
	if cfg.JumpTarget(f, then) != end || f.Op(f.Operand(branch, 0)) == ir.OpFCmp || p.isLikely(branch, 1-side) {
		return false
	}
	v, ok := p.loneInstr(then)
	if !ok {
		return false
	}
	overwritten := ir.NoValue
	if v != ir.NoValue {
		overwritten = p.heldBefore(branch, v)
		if overwritten == ir.NoValue && (!p.maySpeculate(v) || p.cost(v) > triangleBudget) || p.couldSink(v, b) {
			return false
		}
	}
	if n := p.selectsFor(end, b, then); overwritten == ir.NoValue && (n < 1 || n > triangleBudget) {
		return false
	}
	choose := func(taken, skipped ir.Value, name string) ir.Value {
		if side == 1 {
			taken, skipped = skipped, taken
		}
		return p.choose(branch, taken, skipped, 0, name)
	}
	if overwritten != ir.NoValue {
		f.SetOperand(v, 0, choose(f.Operand(v, 0), overwritten, "spec.store.select"))
	}
	for _, assumption := range p.values {
		f.Erase(assumption)
	}
	p.hoist(then, branch)
	for phi := range p.phis(end) {
		if taken, skipped := p.edit.Incoming(phi, then), p.edit.Incoming(phi, b); taken != skipped {
			both := choose(taken, skipped, "spec.select")
			p.edit.SetIncoming(phi, b, both)
			p.edit.SetIncoming(phi, then, both)
		}
	}
	return true
}

// loneInstr returns the instruction, if any, that a block holds besides its terminator and its
// assumptions, and false if there are more. It lists in p.values, last first, what only serves assumptions.
func (p *Pass) loneInstr(b ir.Block) (lone ir.Value, ok bool) {
	f := p.f
	p.values = p.values[:0]
	for v := f.Prev(f.Last(b)); v != ir.NoValue; v = f.Prev(v) {
		if f.Op(v).IsDebug() {
			continue
		}
		assumes := f.IntrinsicOf(v) == ir.Assume || !facts.HasSideEffects(f, v)
		for u := f.FirstUse(v); u != ir.NoUse && assumes; u = f.NextUse(u) {
			assumes = slices.Contains(p.values, f.User(u))
		}
		switch {
		case assumes && len(p.values) < maxScan:
			p.values = append(p.values, v)
		case lone != ir.NoValue:
			return ir.NoValue, false
		default:
			lone = v
		}
	}
	return lone, true
}

// couldSink reports whether v alone uses something computed in b, which might rather move down to it.
func (p *Pass) couldSink(v ir.Value, b ir.Block) bool {
	f := p.f
	return slices.ContainsFunc(f.Operands(v), func(operand ir.Value) bool {
		if !operand.IsLocal() || f.BlockOf(operand) != b || facts.HasSideEffects(f, operand) {
			return false
		}
		for u := range f.Uses(operand) {
			if f.User(u) != v {
				return false
			}
		}
		return true
	})
}

// selectsFor counts the phis of end that tell two predecessors apart. It returns -1 if one of them
// shows an edge to be undefined, which a select would hide.
func (p *Pass) selectsFor(end, first, second ir.Block) (selects int) {
	isFatal := func(phi, v ir.Value) bool {
		return (p.m.IsZero(v) || p.m.IsUndefOrPoison(v)) && facts.LeadsToUndefined(p.f, phi, v)
	}
	for phi := range p.phis(end) {
		if x, y := p.edit.Incoming(phi, first), p.edit.Incoming(phi, second); x != y {
			if selects++; isFatal(phi, x) || isFatal(phi, y) {
				return -1
			}
		}
	}
	return selects
}

// heldBefore returns what a store just before a branch has put where a later store writes, or NoValue.
// Writing that again on the other path adds neither a fault nor a race.
func (p *Pass) heldBefore(branch, store ir.Value) ir.Value {
	const window = 9
	f := p.f
	if f.Op(store) != ir.OpStore || !f.Instr(store).IsSimple() {
		return ir.NoValue
	}
	pointer, t := facts.Access(f, store)
	for v, steps := f.Prev(branch), 0; v != ir.NoValue && steps < window; v = f.Prev(v) {
		if in := f.Instr(v); facts.MayWrite(f, v) {
			if at, as := facts.Access(f, v); in.Op == ir.OpStore && at == pointer && as == t && in.IsSimple() && in.Align >= f.Instr(store).Align {
				return f.Operand(v, 0)
			}
			break
		} else if !in.Op.IsDebug() {
			steps++
		}
	}
	return ir.NoValue
}
