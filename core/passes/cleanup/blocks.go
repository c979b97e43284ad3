package cleanup

import (
	"slices"

	"splinter/core/ir"
	"splinter/core/irbuild"
)

// foldBranch turns a branch or switch on a constant into a jump.
func (p *Pass) foldBranch(b ir.Block) bool {
	f := p.f
	branch := f.Last(b)
	operands := f.Operands(branch)
	if op := f.Op(branch); op != ir.OpBr && op != ir.OpSwitch || f.Module.ConstKind(operands[0]) != ir.ConstInt {
		return false
	}
	taken := 1
	if f.Op(branch) == ir.OpSwitch {
		taken = slices.Index(operands[1:], operands[0]) + 2
	} else if f.Module.IsZero(operands[0]) {
		taken = 2
	}
	for i, operand := range operands {
		if operand.IsBlock() && i != taken {
			p.dropEdge(b, operand.Block())
		}
	}
	builder := irbuild.At(f, branch)
	builder.Br(operands[taken].Block())
	f.Erase(branch)
	return true
}

// dropEdge removes one entry for from from each phi of to.
func (p *Pass) dropEdge(from, to ir.Block) {
	f := p.f
	for phi := f.First(to); f.Op(phi) == ir.OpPhi; phi = f.Next(phi) {
		operands := f.Operands(phi)
		i, last := slices.Index(operands, from.Value()), len(operands)-1
		f.SetOperand(phi, i-1, operands[last-1])
		f.SetOperand(phi, i, operands[last])
		f.TruncateOperands(phi, last-1)
	}
}

// removeUnreachable also leaves p.tree describing the function.
func (p *Pass) removeUnreachable() {
	f := p.f
	p.graph.OfFunction(f)
	p.tree.Build(&p.graph)
	for b := range f.Blocks() {
		if !p.tree.Reachable(b) {
			for successor := range f.Successors(b) {
				p.dropEdge(b, successor)
			}
			f.TruncateOperands(f.Last(b), 0)
		}
	}
	for b := range f.Blocks() {
		if !p.tree.Reachable(b) {
			f.RemoveBlock(b)
		}
	}
}

// joinBlocks appends to each block the ones that only its jump leads to.
func (p *Pass) joinBlocks() {
	f := p.f
	for _, b := range slices.Backward(p.tree.Postorder()) {
		for jump := f.Last(b); f.Op(jump) == ir.OpBr && len(f.Operands(jump)) == 1; jump = f.Last(b) {
			next := f.Operand(jump, 0).Block()
			if len(p.graph.Preds(next)) != 1 {
				break
			}
			f.Erase(jump)
			for v := range f.Instrs(next) {
				if f.Op(v) == ir.OpPhi {
					f.ReplaceAllUses(v, f.Operand(v, 0))
					f.Erase(v)
				} else {
					f.Unplace(v)
					f.Append(b, v)
				}
			}
			f.RemoveBlock(next)
			for successor := range f.Successors(b) {
				f.RetargetPhis(successor, next, b)
			}
		}
	}
}
