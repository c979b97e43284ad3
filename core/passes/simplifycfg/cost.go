package simplifycfg

import (
	"slices"
	"strings"

	"splinter/core/eval"
	"splinter/core/facts"
	"splinter/core/ir"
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
		switch {
		case index.IsConst():
			offset = offset || !p.m.IsZero(index)
		case scale != 0:
			return false
		default:
			scale = p.m.AllocSize(t)
		}
	}
	if p.m.Triple == "" {
		return !operands[0].IsConst() && !offset && scale <= 1
	}
	return scale == 0 || p.isX86() && scale <= 8 && scale&(scale-1) == 0
}
