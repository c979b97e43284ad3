package simplifycfg

import (
	"slices"
	"strings"

	"splinter/core/cfg"
	"splinter/core/debuginfo"
	"splinter/core/eval"
	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/irbuild"
	"splinter/core/passes/simplify"
)

// What may run in vain for the sake of one branch less, in units of a simple instruction.
const (
	diamondBudget  = 4
	triangleBudget = 2
	expensive      = 4
	maxSelects     = 3
)

// cost estimates an instruction as LLVM does for size and latency.
func (p *Pass) cost(v ir.Value) int {
	f, m := p.f, p.m
	in, free := f.Instr(v), false
	switch in.Op {
	case ir.OpUDiv, ir.OpURem:
		if n, ok := facts.Number(m, f.Operand(v, 1)); !ok || n&(n-1) != 0 || !p.isX86() {
			return expensive
		}
	case ir.OpSDiv, ir.OpSRem, ir.OpFDiv, ir.OpFRem:
		return expensive
	case ir.OpCall:
		if strings.HasPrefix(facts.IntrinsicName(f, v), "ct") && p.isX86() {
			return 2 // counting bits
		}
	case ir.OpBitCast:
		free = in.Type == f.TypeOf(f.Operand(v, 0))
	case ir.OpFreeze, ir.OpExtractValue:
		free = true
	case ir.OpPtrToInt, ir.OpIntToPtr:
		free = m.BitSize(in.Type) == m.BitSize(f.TypeOf(f.Operand(v, 0))) && p.fitsRegister(in.Type)
	case ir.OpTrunc:
		free = m.Kind(in.Type) == ir.KindInt && (p.isX86() || p.fitsRegister(in.Type))
	case ir.OpZExt, ir.OpSExt:
		from := f.Operand(v, 0)
		free = p.isX86() && (f.Op(from) == ir.OpLoad && f.HasOneUse(from) || in.Op == ir.OpZExt && in.Type == ir.I64 && f.TypeOf(from) == ir.I32)
	case ir.OpGEP:
		free = p.fitsAddressMode(v)
	}
	if free {
		return 0
	}
	return 1
}

// fitsRegister reports whether the data layout names a register that is wide enough for a type.
func (p *Pass) fitsRegister(t ir.Type) bool {
	widths := p.m.Layout().LegalInts
	return len(widths) > 0 && p.m.BitSize(t) <= min(64, uint64(slices.Max(widths)))
}

func (p *Pass) isX86() bool { return strings.HasPrefix(p.m.Triple, "x86_64") }

// fitsAddressMode reports whether a memory access could compute an address by itself.
func (p *Pass) fitsAddressMode(gep ir.Value) bool {
	operands, t := p.f.Operands(gep), p.f.Instr(gep).ElemType
	scale, offset := uint64(0), false
	for i, index := range operands[1:] {
		if i > 0 {
			t = eval.StepInto(p.m, t, index)
		}
		if index.IsConst() {
			offset = offset || !p.m.IsZero(index)
		} else if scale != 0 {
			return false
		} else {
			scale = p.m.AllocSize(t)
		}
	}
	if p.m.Triple == "" {
		return !operands[0].IsConst() && !offset && scale <= 1
	}
	return scale == 0 || p.isX86() && scale <= 8 && scale&(scale-1) == 0
}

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
	for _, source := range sources {
		if source != head {
			p.hoist(source, branch)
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
	if overwritten == ir.NoValue && !p.isWorthSelects(b, then, end) {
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

func (p *Pass) isWorthSelects(b, then, end ir.Block) bool {
	isFatal := func(phi, v ir.Value) bool {
		return (p.m.IsZero(v) || p.m.IsUndefOrPoison(v)) && facts.LeadsToUndefined(p.f, phi, v)
	}
	selects := 0
	for phi := range p.phis(end) {
		if taken, skipped := p.edit.Incoming(phi, then), p.edit.Incoming(phi, b); taken != skipped {
			if selects++; selects > triangleBudget || isFatal(phi, taken) || isFatal(phi, skipped) {
				return false
			}
		}
	}
	return selects > 0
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

// hoistEqualArms replaces a branch or switch whose destinations all hold the same code by that code.
func (p *Pass) hoistEqualArms(b ir.Block) bool {
	f := p.f
	branch := f.Last(b)
	model := f.Operand(branch, 1).Block()
	for other := range f.Successors(b) {
		if cfg.SinglePred(f, other) != b || p.edit.Pinned(other) || other == b || other != model && !p.holdSameCode(model, other, branch) {
			return false
		}
	}
	p.blocks = slices.AppendSeq(p.blocks[:0], f.Successors(b))
	for _, other := range p.blocks[1:] {
		for kept, gone := p.start(model), p.start(other); gone != f.Last(other); kept, gone = p.next(kept), p.start(other) {
			x, y := f.Instr(kept), f.Instr(gone)
			x.Flags, x.Loc = x.Flags&y.Flags, debuginfo.MergeLocations(p.m, x.Loc, y.Loc)
			for attached, i := x.Attach, 0; i < p.m.NumAttached(attached); i++ {
				if kind, node := p.m.AttachedAt(attached, i); node != p.metadata(gone, kind) {
					p.setMetadata(kept, kind, 0)
				}
			}
			cfg.Replace(f, gone, kept)
		}
	}
	for v := p.start(model); v != f.Last(model); v = p.start(model) {
		f.Unplace(v)
		f.InsertBefore(v, branch)
	}
	for to := range f.Successors(model) {
		for phi := range p.phis(to) {
			v := p.edit.Incoming(phi, model)
			if other := p.edit.Incoming(phi, p.blocks[1]); other != v {
				v = p.choose(branch, v, other, f.Instr(phi).Flags, f.Name(v), ".", f.Name(other))
				p.edit.SetIncoming(phi, model, v)
				p.edit.SetIncoming(phi, p.blocks[1], v)
			}
			p.edit.AddIncoming(phi, v, b)
		}
	}
	f.InsertBefore(f.Clone(f.Last(model)), branch)
	p.retire(branch)
	return true
}

func (p *Pass) holdSameCode(model, other ir.Block, branch ir.Value) bool {
	f := p.f
	if !p.isSame(f.Last(model), f.Last(other)) || f.Op(f.Last(model)).IsCall() || p.hasPhis(model) {
		return false
	}
	for x, y := p.start(model), p.start(other); x != ir.NoValue; x, y = p.next(x), p.next(y) {
		if !p.isSame(x, y) || f.Op(x) == ir.OpAlloca ||
			f.Op(x) == ir.OpCall && (p.has(x, ir.AttrConvergent) || p.has(x, ir.AttrNoMerge)) {
			return false
		}
	}
	for to := range f.Successors(model) {
		if f.Op(branch) == ir.OpSwitch && !p.agree(to, model, other) {
			return false
		}
	}
	return true
}

// agree reports whether the phis of b take the same values from one predecessor as from another, if that is one.
func (p *Pass) agree(b, pred, other ir.Block) bool {
	for phi := range p.phis(b) {
		if v := p.edit.Incoming(phi, other); v != ir.NoValue && v != p.edit.Incoming(phi, pred) {
			return false
		}
	}
	return true
}
