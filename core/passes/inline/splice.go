package inline

import (
	"slices"

	"splinter/core/cfg"
	"splinter/core/facts"
	"splinter/core/intrinsic"
	"splinter/core/ir"
	"splinter/core/irbuild"
)

// argument returns what the body sees of an argument: for byval, a slot for its copy.
func (p *copier) argument(i int) ir.Value {
	f, arg := p.f, p.f.Operand(p.call, i)
	pointee, byValue := f.ParamAttr(p.call, i, ir.AttrByVal)
	if !byValue {
		return arg
	}
	stated, _ := p.m.FindAttr(p.m.AttrsAt(p.body.Global.Attrs, ir.FirstParamSlot+i), ir.AttrAlign)
	b := irbuild.Builder{F: f, Pos: p.site.Pos}
	b.SetBefore(f.First(f.Entry()))
	align := max(p.m.PrefAlign(ir.Type(pointee)), ir.AlignOf(max(stated, 1)), f.ParamAlign(p.call, i))
	slot := b.AllocaIn(f.TypeOf(arg), ir.Type(pointee), align)
	if arg.IsLocal() {
		f.SetName(slot, f.Name(arg))
	}
	p.slots, p.copiesArguments = append(p.slots, slot), true
	return slot
}

// atStart returns a builder at the start of the copy.
func (p *copier) atStart() irbuild.Builder { return irbuild.At(p.f, p.f.First(p.first)) }

func (p *copier) fillCopiedArguments() {
	f := p.f
	for i := range p.body.NumArgs() {
		if arg, slot := f.Operand(p.call, i), p.values.Get(p.body.Arg(i)); arg != slot {
			b, in := p.atStart(), f.Instr(slot)
			b.SetOrigin(p.call)
			b.MemTransfer(ir.Memcpy, slot, in.Align, arg, f.ParamAlign(p.call, i), p.m.Int(ir.I64, p.m.StoreSize(in.ElemType)), false)
		}
	}
}

func isStatic(f *ir.Function, v ir.Value, entry ir.Block) bool {
	return f.Op(v) == ir.OpAlloca && f.BlockOf(v) == entry && f.Operand(v, 0).IsConst() && f.Instr(v).Flags&ir.FlagInAlloca == 0
}

// hoistAllocas moves the allocas of fixed size from a block that runs once to the top of the caller.
func (p *copier) hoistAllocas(from ir.Block) {
	f, last := p.f, ir.NoValue
	for v := range f.Instrs(from) {
		switch {
		case f.Op(v) == ir.OpAlloca && !f.HasUses(v):
			f.Erase(v)
		case isStatic(f, v, from):
			if f.Unplace(v); last == ir.NoValue {
				f.InsertBefore(v, f.First(f.Entry()))
			} else {
				f.InsertAfter(v, last)
			}
			last, p.slots = v, append(p.slots, v)
		}
	}
}

// adjustCalls lets no copied call be more of a tail call than the one replaced, or throw if that could not.
func (p *copier) adjustCalls() {
	const anyTail = ir.FlagTail | ir.FlagMustTail
	f, quiet := p.f, hasAttr(p.f, p.call, ir.AttrNoUnwind) && !p.bare
	for _, copied := range p.calls {
		in := f.Instr(copied.call)
		if tail := in.Flags & anyTail; tail != 0 && tail&p.site.Flags != ir.FlagMustTail {
			if in.Flags &^= tail; p.site.Flags&anyTail != 0 && !p.copiesArguments {
				in.Flags |= ir.FlagTail
			}
		}
		if quiet && in.Op == ir.OpCall && !hasAttr(f, copied.call, ir.AttrNoUnwind) {
			addFnAttr(p.m, &in.Attrs, ir.Attr{Kind: ir.AttrNoUnwind})
		}
	}
	// The return after a musttail call stays one, and leaves the caller.
	p.returns = slices.DeleteFunc(p.returns, func(v ir.Value) bool {
		for v = f.Prev(v); f.Op(v).IsDebug() || f.Op(v) == ir.OpBitCast; {
			v = f.Prev(v)
		}
		return f.Instr(v).Flags&ir.FlagMustTail != 0
	})
}

// delimitStack frees the callee's stack where it would have returned.
func (p *copier) delimitStack() {
	f, m := p.f, p.m
	start := p.atStart()
	atReturns := func(name string, operand ir.Value) {
		for _, ret := range p.returns {
			b := irbuild.At(f, ret)
			b.Call(intrinsic.Declare(m, name, f.TypeOf(operand)), []ir.Value{operand})
		}
	}
	// Markers are optional, and there could be as many as slots times returns.
	const maxMarkers = 1 << 12
	for _, slot := range p.slots {
		if !p.bare && (len(p.returns) == 1 || len(p.slots)*len(p.returns) <= maxMarkers) && needsMarkers(f, slot) {
			start.Call(intrinsic.Declare(m, "llvm.lifetime.start", f.TypeOf(slot)), []ir.Value{slot})
			atReturns("llvm.lifetime.end", slot)
		}
	}
	if p.growsStack && !p.bare {
		start = p.atStart()
		save := intrinsic.Declare(m, "llvm.stacksave", m.PointerType(m.Layout().AllocaSpace))
		atReturns("llvm.stackrestore", start.Call(save, nil, "savedstack"))
	}
}

func needsMarkers(f *ir.Function, slot ir.Value) bool {
	for u := range f.Uses(slot) {
		if f.IntrinsicOf(f.User(u)).IsLifetime() {
			return false
		}
	}
	size, known := facts.AllocaSize(f, slot)
	return (size > 0 || !known) && f.Instr(slot).Flags&ir.FlagSwiftError == 0
}

// splice moves the copy to the place of the call, and erases that.
func (p *copier) splice() {
	f, call := p.f, p.call
	if p.site.Op == ir.OpInvoke {
		b := irbuild.At(f, call)
		b.SetAfter(call)
		b.Br(f.Operand(call, len(f.Operands(call))-3).Block())
	}
	if f.NextBlock(p.first) == ir.NoBlock && len(p.returns) == 1 {
		p.absorb(p.returns[0], call)
		return
	}
	head, tail := p.split(call)
	if !p.bare {
		f.SetName(tail.Value(), p.m.Str(p.body.Global.Name), ".exit")
	}
	p.moveBefore(tail)
	b := irbuild.At(f, call)
	b.SetEnd(head)
	b.Br(p.first)
	if len(p.returns) == 1 {
		p.redirect(f.BlockOf(p.returns[0]), tail)
		p.absorb(p.returns[0], call)
	} else {
		p.mergeReturns(tail)
	}
	p.join(cfg.JumpTarget(f, head))
}

// moveBefore takes the blocks of the copy from the end of the caller to before one of its own.
func (p *copier) moveBefore(tail ir.Block) {
	f := p.f
	for b := p.first; b != ir.NoBlock; {
		next, name := f.NextBlock(b), f.Slot(f.Name(b.Value()))
		p.operands = p.operands[:0]
		for v := range f.Instrs(b) {
			f.Unplace(v)
			p.operands = append(p.operands, v)
		}
		f.RemoveBlock(b)
		f.PlaceBlock(b, tail, f.BlockPos(b))
		f.Claim(name, b.Value())
		for _, v := range p.operands {
			f.Append(b, v)
		}
		b = next
	}
}

// absorb replaces the call by the block of the only return.
func (p *copier) absorb(ret, call ir.Value) {
	f, block := p.f, p.f.BlockOf(ret)
	if p.site.Type != ir.Void {
		p.giveResult(f.Operand(ret, 0))
	}
	f.Erase(ret)
	for v := range f.Instrs(block) {
		f.Unplace(v)
		f.InsertBefore(v, call)
	}
	f.RemoveBlock(block)
	f.Erase(call)
}

func (p *copier) giveResult(v ir.Value) {
	if v == p.call { // unreachable code may pass a call its own result
		v = p.m.Poison(p.site.Type)
	}
	p.f.ReplaceAllUses(p.call, v)
}

// mergeReturns makes each return a jump to the block that starts with the call.
func (p *copier) mergeReturns(tail ir.Block) {
	f, phi := p.f, ir.NoValue
	b := irbuild.At(f, p.call)
	if f.HasUses(p.call) && len(p.returns) > 0 {
		b.Loc = 0
		phi = b.Phi(p.site.Type, f.Name(p.call))
		f.ReplaceAllUses(p.call, phi)
	}
	for _, ret := range p.returns {
		if phi != ir.NoValue {
			f.AddIncoming(phi, f.Operand(ret, 0), f.BlockOf(ret))
		}
		b.MoveTo(ret)
		b.Br(tail)
		f.Erase(ret)
	}
	cfg.Discard(f, p.call)
	if phi != ir.NoValue {
		p.simplify(phi)
	}
	if len(p.returns) == 0 && p.site.Flags&ir.FlagMustTail != 0 {
		p.edges.Remove(tail)
	}
}

// redirect makes the edges that enter one block enter another, and keeps their order.
func (p *copier) redirect(from, to ir.Block) {
	p.uses = slices.AppendSeq(p.uses[:0], p.f.Uses(from.Value()))
	p.f.ReorderUses(to.Value(), p.uses)
}

// split cuts a block before an instruction, and leaves head without a terminator. It moves the
// shorter part, so that a block of many calls is not moved once for each.
func (p *copier) split(at ir.Value) (head, tail ir.Block) {
	f, old := p.f, p.f.BlockOf(at)
	before, after := f.Prev(at), at
	for before != ir.NoValue && after != ir.NoValue {
		before, after = f.Prev(before), f.Next(after)
	}
	fresh, end := f.NewBlock(), ir.NoValue
	if after == ir.NoValue || p.edges.Pinned(old) {
		f.PlaceBlock(fresh, f.NextBlock(old), f.Instr(at).Pos)
		for successor := range f.Successors(old) {
			p.edges.MoveEdge(old, successor, fresh)
		}
		head, tail = old, fresh
	} else {
		f.PlaceBlock(fresh, old, f.BlockPos(old))
		f.TakeName(fresh.Value(), old.Value())
		p.redirect(old, fresh)
		head, tail, at, end = fresh, old, f.First(old), at
	}
	for at != end {
		next := f.Next(at)
		f.Unplace(at)
		f.Append(fresh, at)
		at = next
	}
	return head, tail
}
