package inline

import (
	"slices"
	"strconv"

	"splinter/core/ir"
	"splinter/core/irbuild"
)

func unwindTarget(f *ir.Function, invoke ir.Value) ir.Block {
	return f.Operand(invoke, len(f.Operands(invoke))-2).Block()
}

// redirectUnwinding sends every exception that would have left the callee to the invoke's landing pad.
func (p *copier) redirectUnwinding() {
	f, pad := p.f, p.f.FirstNonPhi(unwindTarget(p.f, p.call))
	var resumes []ir.Value
	for b := p.first; b != ir.NoBlock; b = f.NextBlock(b) {
		// The unwinder stops at an inner pad only for what that pad lists, so it must list the outer one's too.
		if inner := f.FirstNonPhi(b); f.Op(inner) == ir.OpLandingPad {
			f.Instr(inner).Flags |= f.Instr(pad).Flags & ir.FlagCleanup
			for i := range f.Operands(pad) {
				f.AppendOperand(inner, f.Operand(pad, i))
			}
		}
		if f.Op(f.Last(b)) == ir.OpResume {
			resumes = append(resumes, f.Last(b))
		}
	}
	p.seen.Clear()
	for i, copied := range p.calls {
		block, callee := f.BlockOf(copied.call), f.Callee(copied.call)
		isQuietAsm := p.m.ConstKind(callee) == ir.ConstAsm && p.m.Const(callee).Flags&ir.FlagUnwinds == 0
		throws := f.Op(copied.call) == ir.OpCall && !isQuietAsm && !hasAttr(f, copied.call, ir.AttrNoUnwind)
		// LLVM has no frequency for the blocks that are split off here, and so takes their calls for cold.
		if p.seen.Has(block) && (throws || len(p.returns) != 1 || f.BlockOf(p.returns[0]) != block) {
			p.calls[i].from = ir.NoBlock
		}
		if throws {
			p.seen.Add(p.makeInvoke(copied.call, f.BlockOf(pad)))
		}
	}
	if len(resumes) > 0 {
		p.forwardResumes(resumes, pad)
	}
	p.edges.DropEdge(f.BlockOf(p.call), f.BlockOf(pad))
}

// makeInvoke ends a block with a call, and returns the block that holds the rest.
func (p *copier) makeInvoke(call ir.Value, unwind ir.Block) ir.Block {
	f, callee := p.f, p.f.Callee(call)
	isFirst := f.BlockOf(call) == p.first
	head, tail := p.split(f.Next(call))
	if isFirst {
		p.first = head
	}
	f.SetName(tail.Value(), f.Name(call), ".noexc")
	if f.HasName(call) { // LLVM makes a new instruction, whose name clashes with the old one's
		f.SetName(call, f.Name(call), strconv.FormatUint(f.TakeSuffix(), 10))
	}
	in := f.Instr(call)
	in.Op, in.Flags, in.Attach = ir.OpInvoke, 0, 0
	f.SetOperand(call, len(f.Operands(call))-1, tail.Value())
	f.AppendOperand(call, unwind.Value())
	f.AppendOperand(call, callee)
	p.edges.CopyEdge(head, unwind, f.BlockOf(p.call))
	return tail
}

// forwardResumes turns each resume into a jump to the code after the outer landing pad.
func (p *copier) forwardResumes(resumes []ir.Value, pad ir.Value) {
	f := p.f
	head, handler := p.split(f.Next(pad))
	f.SetName(handler.Value(), f.Name(head.Value()), ".body")
	outer := slices.Collect(f.Instrs(head))
	b := irbuild.At(f, f.First(handler))
	jump := b
	jump.SetEnd(head)
	jump.Br(handler)
	b.Loc = 0
	for _, v := range outer {
		name := f.Name(v)
		if v == pad {
			name = "eh"
		}
		phi := b.Phi(f.TypeOf(v), name, ".lpad-body")
		f.ReplaceAllUses(v, phi)
		f.AddIncoming(phi, v, head)
	}
	for _, resume := range resumes {
		from, phi := f.BlockOf(resume), f.First(handler)
		for _, v := range outer {
			if v == pad {
				f.AddIncoming(phi, f.Operand(resume, 0), from)
			} else {
				f.AddIncoming(phi, p.edges.Incoming(v, f.BlockOf(p.call)), from)
			}
			phi = f.Next(phi)
		}
		jump.MoveTo(resume)
		jump.Br(handler)
		f.Erase(resume)
	}
}
