package irbuild

import "splinter/core/ir"

// Repeat makes a loop that runs body for each counter from 0 up to count, which must be positive.
// The builder must stand before an instruction, and stands there again afterwards.
func (b *Builder) Repeat(count ir.Value, name string, body func(counter ir.Value)) {
	f, t, resume := b.F, b.F.TypeOf(count), b.before
	head, exit := b.Split()
	loop := f.NewBlock()
	f.PlaceBlock(loop, exit, b.Pos)
	f.SetName(loop.Value(), name, ".loop")
	f.SetName(exit.Value(), name, ".done")
	b.SetEnd(head)
	b.Br(loop)

	b.SetEnd(loop)
	counter := b.Phi(t, name, ".index")
	next := b.Binary(ir.OpAdd, ir.FlagNUW, counter, f.Module.Int(t, 1), name, ".next")
	b.CondBr(b.ICmp(ir.IntULT, next, count, name, ".more"), loop, exit)
	f.AddIncoming(counter, f.Module.Zero(t), head)
	f.AddIncoming(counter, next, loop)
	b.SetBefore(next)
	body(counter)
	b.SetBefore(resume)
}

// Split cuts the block at the instruction that the builder stands before, and leaves head without a
// terminator. Allocas of constant size stay in the entry block, since elsewhere they would be dynamic.
func (b *Builder) Split() (head, tail ir.Block) {
	f := b.F
	head, tail = b.Block(), f.SplitBlock(b.before)
	if head == f.Entry() {
		for v := range f.Instrs(tail) {
			if f.Op(v) == ir.OpAlloca && f.Operand(v, 0).IsConst() && f.Instr(v).Flags&ir.FlagInAlloca == 0 {
				f.Unplace(v)
				f.Append(head, v)
			}
		}
	}
	return head, tail
}
