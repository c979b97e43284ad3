package inline

import (
	"slices"

	"splinter/core/cfg"
	"splinter/core/eval"
	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/irbuild"
	"splinter/core/passes/simplify"
)

// copier puts the body of one function in the place of a call in another.
type copier struct {
	// bare asks for the code alone: no debug records, scopes, lifetime markers or suffixes on names.
	bare bool
	// calls lists the calls of the last copy, in the order of the text. Some may have been erased.
	calls []copiedCall

	m       *ir.Module
	f, body *ir.Function
	call    ir.Value
	site    ir.Instr // the call as it was
	edges   cfg.Editor

	values ir.Table[ir.Value, ir.Value]
	blocks ir.Table[ir.Block, ir.Block]
	// first starts the copy, which lies at the end of the caller until it is spliced in.
	first   ir.Block
	returns []ir.Value
	// slots are the allocas that the copy adds to the entry block; growsStack is set if it has others.
	slots      []ir.Value
	growsStack bool
	// copiesArguments is set if a slot stands for a byval argument, which no tail call may then see.
	copiesArguments bool
	renewer
	scoper

	seen     ir.Set[ir.Block]
	work     []ir.Block
	operands []ir.Value
	uses     []ir.Use
}

// copiedCall is a call in the copy, with the block of the callee that it came from.
type copiedCall struct {
	call ir.Value
	from ir.Block
}

// expand replaces a call in f by a copy of another function's body.
func (p *copier) expand(f *ir.Function, call ir.Value, body *ir.Function) {
	if p.edges.F != f {
		p.edges.Reset(f)
	}
	p.m, p.f, p.body, p.call, p.site = f.Module, f, body, call, *f.Instr(call)
	p.calls, p.returns, p.slots, p.growsStack, p.copiesArguments = p.calls[:0], p.returns[:0], p.slots[:0], false, false
	p.values.Clear()
	p.blocks.Clear()
	p.startRenewing()
	for i := range body.NumArgs() {
		p.values.Set(body.Arg(i), p.argument(i))
	}
	p.copyReachable()
	p.complete()
	p.prune()
	if !p.bare {
		p.passOnPromises()
		p.scopeArguments()
	}
	p.fillCopiedArguments()
	p.hoistAllocas(p.first)
	p.adjustCalls()
	p.delimitStack()
	if p.site.Op == ir.OpInvoke {
		p.redirectUnwinding()
	}
	p.splice()
}

func (p *copier) name(v, old ir.Value) {
	if p.bare {
		p.f.SetName(v, p.body.Name(old))
	} else if p.body.HasName(old) {
		p.f.SetName(v, p.body.Name(old), ".i")
	}
}

// mapped returns what stands in the copy for an operand. It asks for a block to be copied.
func (p *copier) mapped(v ir.Value) ir.Value {
	switch {
	case v.IsBlock():
		if !p.blocks.Has(v.Block()) {
			p.blocks.Set(v.Block(), p.f.NewBlock())
		}
		p.work = append(p.work, v.Block())
		return p.blocks.Get(v.Block()).Value()
	case v.IsMetadata() && p.m.NodeKind(v.Metadata()) == ir.DIAssignID:
		return p.renewedNode(v.Metadata()).Value()
	case !v.IsLocal():
		return v
	case p.values.Has(v):
		return p.values.Get(v)
	}
	return p.m.Poison(p.body.TypeOf(v))
}

// copyReachable copies the blocks that branches still lead to once constants are folded. A block
// comes after its dominators, so only the operands of phis and records have to wait.
func (p *copier) copyReachable() {
	p.seen.Clear()
	p.first = p.mapped(p.body.Entry().Value()).Block()
	for len(p.work) > 0 {
		old := p.work[len(p.work)-1]
		if p.work = p.work[:len(p.work)-1]; !p.seen.Add(old) {
			continue
		}
		block := p.blocks.Get(old)
		p.name(block.Value(), old.Value())
		for v := range p.body.Instrs(old) {
			if !p.dropsLocations || !p.body.Op(v).IsDebug() {
				p.copyInstr(v, block)
			}
		}
	}
}

func (p *copier) copyInstr(v ir.Value, block ir.Block) {
	body, in, operands := p.body, *p.body.Instr(v), p.operands[:0]
	switch op := in.Op; {
	case op == ir.OpPhi || op.IsDebug():
	case (op == ir.OpBr || op == ir.OpSwitch) && body.Operand(v, 0).IsLocal() && p.m.ConstKind(p.mapped(body.Operand(v, 0))) == ir.ConstInt:
		operands = append(operands, p.mapped(cfg.Taken(body, v, p.mapped(body.Operand(v, 0))).Value()))
		in = ir.Instr{Op: ir.OpBr, Type: ir.Void, Loc: in.Loc, Pos: in.Pos}
	default:
		for _, operand := range body.Operands(v) {
			operands = append(operands, p.mapped(operand))
		}
		if op == ir.OpCall && body.IntrinsicOf(v) == ir.NoAliasScopeDecl && operands[0].IsMetadata() {
			operands[0] = p.renewedNode(operands[0].Metadata()).Value()
		}
		// What a float operation gives depends on the function's modes, which Simplify knows.
		if op > ir.OpCall && op != ir.OpFCmp && p.m.ScalarKind(in.Type) != ir.KindFloat && (op != ir.OpLoad || in.IsSimple()) {
			if folded := eval.Instr(p.m, &in, operands); folded != ir.NoValue {
				p.values.Set(v, folded)
				return
			}
		}
		p.growsStack = p.growsStack || op == ir.OpAlloca && !isStatic(body, v, body.Entry())
	}
	p.renew(&in, in.Op.IsCall() && body.IntrinsicOf(v) == ir.NotIntrinsic)
	clone := p.f.NewInstr(&in, operands...)
	p.f.Append(block, clone)
	p.name(clone, v)
	p.values.Set(v, clone)
	p.operands = operands
}

// complete places the copied blocks in the callee's order, and fills in phis and records.
func (p *copier) complete() {
	f, body := p.f, p.body
	for old := range body.Blocks() {
		block := p.blocks.Get(old)
		if block == ir.NoBlock {
			continue
		}
		f.PlaceBlock(block, ir.NoBlock, body.BlockPos(old))
		for v := range body.Instrs(old) {
			switch clone, op := p.values.Get(v), body.Op(v); {
			case op == ir.OpPhi:
				p.fillPhi(clone, body.Operands(v))
			case op.IsCall():
				p.calls = append(p.calls, copiedCall{clone, old})
			case op.IsDebug() && clone != ir.NoValue:
				for _, operand := range body.Operands(v) {
					f.AppendOperand(clone, p.mapped(operand))
				}
			}
		}
	}
}

// fillPhi gives a phi one entry for each edge that was copied. As in LLVM, the last entry takes the
// place of one that goes: first for the blocks that were not copied, then for the branches that were folded.
func (p *copier) fillPhi(phi ir.Value, entries []ir.Value) {
	f := p.f
	entries = append(p.operands[:0], entries...)
	keep := func(holds func(from ir.Block) bool) {
		for i := 0; i < len(entries); {
			if last := len(entries) - 2; holds(p.blocks.Get(entries[i+1].Block())) {
				i += 2
			} else {
				entries[i], entries[i+1], entries = entries[last], entries[last+1], entries[:last]
			}
		}
	}
	p.seen.Clear()
	keep(func(from ir.Block) bool { return from != ir.NoBlock })
	keep(func(from ir.Block) bool {
		only := cfg.JumpTarget(f, from)
		return only == ir.NoBlock || only == f.BlockOf(phi) && p.seen.Add(from)
	})
	for p.operands = entries; len(entries) > 0; entries = entries[2:] {
		f.AddIncoming(phi, p.mapped(entries[0]), p.blocks.Get(entries[1].Block()))
	}
}

// prune simplifies the copy, removes the blocks that this cuts off, and joins straight runs.
func (p *copier) prune() {
	f, folded := p.f, false
	for b := p.first; b != ir.NoBlock; b = f.NextBlock(b) {
		for v := range f.Instrs(b) {
			if in := f.Instr(v); in.Type != ir.Void && !in.Op.IsDebug() && in.Flags&ir.FlagMustTail == 0 {
				p.simplify(v)
			}
		}
	}
	for b := p.first; b != ir.NoBlock; b = f.NextBlock(b) {
		folded = p.foldBranch(b) || folded
	}
	if folded {
		p.removeUnreachable()
	}
	for b := p.first; b != ir.NoBlock; b = f.NextBlock(b) {
		for next := cfg.JumpTarget(f, b); next != ir.NoBlock && cfg.SinglePred(f, next) == b; next = cfg.JumpTarget(f, b) {
			p.join(next)
		}
	}
	for b := p.first; b != ir.NoBlock; b = f.NextBlock(b) {
		if f.Op(f.Last(b)) == ir.OpRet {
			p.returns = append(p.returns, f.Last(b))
		}
	}
	p.calls = slices.DeleteFunc(p.calls, func(c copiedCall) bool { return f.Op(c.call) == ir.OpNone })
}

func (p *copier) simplify(v ir.Value) {
	f, simpler := p.f, simplify.Simplify(p.f, v)
	if in := f.Instr(v); in.Op == ir.OpICmp && in.Predicate() <= ir.IntNE && p.m.IsZero(f.Operand(v, 1)) && isStatedNonNull(f, f.Operand(v, 0), true) {
		simpler = p.m.Bool(in.Predicate() == ir.IntNE)
	}
	if simpler != ir.NoValue {
		if f.ReplaceAllUses(v, simpler); facts.IsTriviallyDead(f, v) {
			f.Erase(v)
		}
	}
}

// isStatedNonNull needs no dominator tree, which would take as long as the whole caller for each call.
func isStatedNonNull(f *ir.Function, v ir.Value, throughPhi bool) (stated bool) {
	m := f.Module
	if f.TypeOf(v) != ir.Ptr || !facts.NullIsInvalid(f, ir.Ptr) {
		return false
	}
	for steps := 0; steps < maxSteps && f.Op(v) == ir.OpGEP && f.Instr(v).Flags&(ir.FlagInBounds|ir.FlagNUW) != 0; steps++ {
		v = f.Operand(v, 0)
	}
	switch op := f.Op(v); {
	case op == ir.OpArgument:
		stated = m.HasAttr(f.Global.Attrs, ir.FirstParamSlot+int(v-f.Arg(0)), ir.AttrNonNull)
	case m.ConstKind(v) == ir.ConstExpr && m.Const(v).Op == ir.OpIntToPtr:
		n, _ := m.UintOf(m.ConstOperands(v)[0])
		stated = uint16(n) != 0 // true at any width of pointers
	case op == ir.OpLoad:
		stated = m.Attached(f.Instr(v).Attach, ir.MDNonNull) != 0
	case op == ir.OpPhi && throughPhi:
		stated = len(f.Operands(v)) <= 2*maxSteps && !slices.ContainsFunc(f.Operands(v), func(entry ir.Value) bool {
			return !entry.IsBlock() && !isStatedNonNull(f, entry, false)
		})
	case op.IsCall():
		_, stated = f.ParamAttr(v, resultIndex, ir.AttrNonNull)
	}
	return stated
}

// foldBranch gives a block the simplest terminator that does the same, and reports whether it lost a successor.
func (p *copier) foldBranch(b ir.Block) bool {
	f, branch := p.f, p.f.Last(b)
	if op := f.Op(branch); op != ir.OpSwitch && (op != ir.OpBr || f.Operand(branch, 0).IsBlock()) {
		return false
	} else if p.edges.FoldConstant(b) {
		return true
	}
	only := f.Operand(branch, 1)
	if f.Op(branch) == ir.OpSwitch {
		p.edges.RemoveCases(branch, func(_, to ir.Value) bool { return to == only })
		if len(f.Operands(branch)) > 2 && f.Op(f.SkipDebug(f.FirstNonPhi(only.Block()))) == ir.OpUnreachable {
			only = f.Operand(branch, 3)
		}
	}
	operands := f.Operands(branch)
	if !slices.ContainsFunc(operands[2:], func(v ir.Value) bool { return v.IsBlock() && v != only }) {
		p.edges.JumpTo(b, only.Block())
		return true
	}
	if len(operands) == 4 && f.Instr(branch).Attach == 0 {
		builder := irbuild.At(f, branch)
		builder.CondBr(builder.ICmp(ir.IntEQ, operands[0], operands[2], "cond"), operands[3].Block(), operands[1].Block())
		f.Erase(branch)
	}
	return false
}

// join appends a block to its only predecessor, which keeps its own name even if it has none.
func (p *copier) join(b ir.Block) {
	p.f.Claim(0, b.Value())
	p.edges.Join(b)
}

func (p *copier) removeUnreachable() {
	f := p.f
	p.seen.Clear()
	p.seen.Add(p.first)
	p.work = append(p.work, p.first)
	live := p.work
	for i := 0; i < len(live); i++ {
		for successor := range f.Successors(live[i]) {
			if p.seen.Add(successor) {
				live = append(live, successor)
			}
		}
	}
	dead := live[:0]
	for b := p.first; b != ir.NoBlock; b = f.NextBlock(b) {
		if !p.seen.Has(b) {
			dead = append(dead, b)
		}
	}
	p.edges.Remove(dead...)
	p.work = dead[:0]
}
