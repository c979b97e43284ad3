package cfg

import (
	"slices"

	"splinter/core/ir"
	"splinter/core/irbuild"
)

// JumpTarget returns where b goes if it ends in an unconditional branch, and otherwise NoBlock.
func JumpTarget(f *ir.Function, b ir.Block) ir.Block {
	if last := f.Last(b); f.Op(last) == ir.OpBr && f.Operand(last, 0).IsBlock() {
		return f.Operand(last, 0).Block()
	}
	return ir.NoBlock
}

// CountPreds counts the edges that enter b, up to a limit.
func CountPreds(f *ir.Function, b ir.Block, limit int) (n int) {
	for u := f.FirstUse(b.Value()); u != ir.NoUse && n < limit; u = f.NextUse(u) {
		n++
	}
	return n
}

// SinglePred returns the source of the edge that enters b if there is just one, and otherwise NoBlock.
func SinglePred(f *ir.Function, b ir.Block) ir.Block {
	if u := f.FirstUse(b.Value()); u != ir.NoUse && f.NextUse(u) == ir.NoUse {
		return f.BlockOf(f.User(u))
	}
	return ir.NoBlock
}

// Exists reports whether a block that was once complete is still in its function.
func Exists(f *ir.Function, b ir.Block) bool { return f.Last(b) != ir.NoValue }

// NewBlock makes an empty block before another, or last, and returns a builder at its end that has the place of origin.
func NewBlock(f *ir.Function, before ir.Block, origin ir.Value, name ...string) (ir.Block, irbuild.Builder) {
	b, builder := f.NewBlock(), irbuild.At(f, origin)
	f.PlaceBlock(b, before, builder.Pos)
	f.SetName(b.Value(), name...)
	builder.SetEnd(b)
	return b, builder
}

// Unreachable makes the instruction of that name.
func Unreachable(b *irbuild.Builder) { b.Emit(&ir.Instr{Op: ir.OpUnreachable, Type: ir.Void}) }

// Taken returns the destination of a conditional branch or a switch for a constant integer.
func Taken(f *ir.Function, branch, number ir.Value) ir.Block {
	operands := f.Operands(branch)
	switch {
	case f.Op(branch) == ir.OpSwitch:
		return operands[slices.Index(operands[1:], number)+2].Block()
	case f.Module.IsZero(number):
		return operands[2].Block()
	}
	return operands[1].Block()
}

// FoldConstant turns a branch or switch on a constant integer into a jump.
func (e *Editor) FoldConstant(b ir.Block) bool {
	f := e.F
	branch := f.Last(b)
	if op := f.Op(branch); op != ir.OpBr && op != ir.OpSwitch || f.Module.ConstKind(f.Operand(branch, 0)) != ir.ConstInt {
		return false
	}
	e.JumpTo(b, Taken(f, branch, f.Operand(branch, 0)))
	return true
}

// JumpTo replaces the terminator of b by a jump to one of its successors. It returns the old
// terminator's first operand, which may now be dead.
func (e *Editor) JumpTo(b, to ir.Block) (condition ir.Value) {
	f := e.F
	old, kept := f.Last(b), false
	for successor := range f.Successors(b) {
		if successor == to && !kept {
			kept = true
		} else {
			e.DropEdge(b, successor)
		}
	}
	builder := irbuild.At(f, old)
	irbuild.KeepMetadata(f, builder.Br(to), f.Instr(old).Attach, ir.MDLoop, ir.MDAnnotation)
	condition = f.Operand(old, 0)
	f.Erase(old)
	return condition
}

// RemoveCase puts the last case of a switch in the place of case n, and does the same with their weights.
func (e *Editor) RemoveCase(branch ir.Value, n int) {
	f, m := e.F, e.F.Module
	e.DropEdge(f.BlockOf(branch), f.Operand(branch, 2*n+3).Block())
	last := len(f.Operands(branch)) - 2
	if at := 2*n + 2; at != last {
		f.SetOperand(branch, at, f.Operand(branch, last))
		f.SetOperand(branch, at+1, f.Operand(branch, last+1))
	}
	f.TruncateOperands(branch, last)
	in := f.Instr(branch)
	var node ir.MD
	// Each list is interned, so those of a wide switch would take quadratic space.
	if weights := m.NodeOperands(m.Attached(in.Attach, ir.MDProf)); len(weights) > last/2+1 && len(weights) < widePhi {
		weights = slices.Clone(weights)
		end := len(weights) - 1
		weights[end-(last/2-1-n)] = weights[end]
		node = m.Tuple(weights[:end]...)
	}
	in.Attach = m.WithAttached(in.Attach, ir.MDProf, node)
}

// CutAt replaces v and the rest of its block by unreachable. It must not be a phi.
func (e *Editor) CutAt(v ir.Value) {
	f := e.F
	b, builder := f.BlockOf(v), irbuild.At(f, v)
	for successor := range f.Successors(b) {
		e.DropEdge(b, successor)
	}
	for v != ir.NoValue {
		next := f.Next(v)
		Discard(f, v)
		v = next
	}
	builder.SetEnd(b)
	Unreachable(&builder)
}

// DropUnwindEdge turns the invoke that ends b into a call and a jump, and returns the call.
func (e *Editor) DropUnwindEdge(b ir.Block) ir.Value {
	f := e.F
	invoke := f.Last(b)
	call := f.Clone(invoke)
	n := len(f.Operands(call))
	normal, unwind := f.Operand(call, n-3).Block(), f.Operand(call, n-2).Block()
	f.SetOperand(call, n-3, f.Callee(call))
	f.TruncateOperands(call, n-2)
	in := f.Instr(call)
	in.Op, in.Attach = ir.OpCall, f.Module.WithAttached(in.Attach, ir.MDProf, 0)
	f.InsertBefore(call, invoke)
	f.TakeName(call, invoke)
	builder := irbuild.At(f, invoke)
	builder.Br(normal)
	Replace(f, invoke, call)
	e.DropEdge(b, unwind)
	return call
}

// Remove deletes blocks that no other block leads to. One that is pinned is left with just an unreachable.
func (e *Editor) Remove(dead ...ir.Block) {
	f := e.F
	for _, b := range dead {
		for successor := range f.Successors(b) {
			e.DropEdge(b, successor)
		}
		builder := irbuild.At(f, f.Last(b))
		for v := range f.Instrs(b) {
			Discard(f, v)
		}
		if e.Pinned(b) {
			builder.SetEnd(b)
			Unreachable(&builder)
		}
	}
	for _, b := range dead {
		if !e.Pinned(b) {
			f.RemoveBlock(b)
		}
	}
}

// RemoveUnreachable deletes the blocks that no path from the entry reaches, and reports whether there
// were any. Visit, unless nil, sees each of the others before its edges are followed, and may change them.
func (e *Editor) RemoveUnreachable(visit func(ir.Block)) bool {
	f := e.F
	e.seen.Clear()
	e.seen.Add(f.Entry())
	work := e.blocks[:0]
	work = append(work, f.Entry())
	for len(work) > 0 {
		b := work[len(work)-1]
		if work = work[:len(work)-1]; visit != nil {
			visit(b)
		}
		for successor := range f.Successors(b) {
			if e.seen.Add(successor) {
				work = append(work, successor)
			}
		}
	}
	for b := range f.Blocks() {
		if !e.seen.Has(b) && (!e.Pinned(b) || f.Op(f.First(b)) != ir.OpUnreachable) {
			work = append(work, b)
		}
	}
	e.blocks = work
	e.Remove(work...)
	return len(work) > 0
}

// Joinable returns the block whose jump is the only way into b, if b can be appended to it; otherwise NoBlock.
func (e *Editor) Joinable(b ir.Block) ir.Block {
	pred := SinglePred(e.F, b)
	if pred == ir.NoBlock || pred == b || JumpTarget(e.F, pred) != b || e.Pinned(b) {
		return ir.NoBlock
	}
	return pred
}

// Join appends b to its predecessor, if it is Joinable.
func (e *Editor) Join(b ir.Block) bool {
	f, pred := e.F, e.Joinable(b)
	if pred == ir.NoBlock {
		return false
	}
	e.FoldPhis(b)
	for successor := range f.Successors(b) {
		e.MoveEdge(b, successor, pred)
	}
	f.Erase(f.Last(pred))
	for v := range f.Instrs(b) {
		f.Unplace(v)
		f.Append(pred, v)
	}
	if !f.HasName(pred.Value()) {
		f.TakeName(pred.Value(), b.Value())
	}
	f.RemoveBlock(b)
	return true
}

// JoinAfter appends to b the whole straight run of blocks that follows it.
func (e *Editor) JoinAfter(b ir.Block) {
	for next := JumpTarget(e.F, b); next != ir.NoBlock && e.Join(next); {
		next = JumpTarget(e.F, b)
	}
}

// frame is a block on the path of a depth-first search, with the next operand of its terminator.
type frame struct {
	block ir.Block
	next  int
}

// BackEdges visits the edges that close a cycle in a depth-first search from the entry.
func (e *Editor) BackEdges(visit func(from, to ir.Block)) {
	f := e.F
	e.seen.Clear()
	e.open.Clear()
	enter := func(b ir.Block) {
		if e.seen.Add(b) {
			e.open.Add(b)
			e.frames = append(e.frames, frame{block: b})
		}
	}
	for enter(f.Entry()); len(e.frames) > 0; {
		top := &e.frames[len(e.frames)-1]
		operands := f.Operands(f.Last(top.block))
		if top.next == len(operands) {
			e.open.Delete(top.block)
			e.frames = e.frames[:len(e.frames)-1]
			continue
		}
		top.next++
		if to := operands[top.next-1]; to.IsBlock() && e.open.Has(to.Block()) {
			visit(top.block, to.Block())
		} else if to.IsBlock() {
			enter(to.Block())
		}
	}
}

// RemoveCases removes the cases of a switch for which dead holds, and reports whether there were any.
func (e *Editor) RemoveCases(branch ir.Value, dead func(number, to ir.Value) bool) (changed bool) {
	for n := 0; 2*n+2 < len(e.F.Operands(branch)); {
		if dead(e.F.Operand(branch, 2*n+2), e.F.Operand(branch, 2*n+3)) {
			e.RemoveCase(branch, n)
			changed = true
		} else {
			n++
		}
	}
	return changed
}
