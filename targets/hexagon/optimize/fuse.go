package optimize

import "splinter/targets/hexagon/mir"

// fusion is an instruction that does the work of outer, one of whose two sources is the result of
// inner. Its sources are outer's other one, then those of inner.
type fusion struct{ inner, fused mir.Op }

// fusions is indexed by the outer instruction. The first that can be encoded wins.
var fusions = [...][]fusion{
	mir.Add: {
		{mir.AslI, mir.AddScaled}, {mir.AslI, mir.AccAslI}, {mir.LsrI, mir.AccLsrI}, {mir.AsrI, mir.AccAsrI},
		{mir.Mul, mir.AccMul}, {mir.MulI, mir.AddMulI}, {mir.MulI, mir.AccMulI}, {mir.AddI, mir.AddAddI}, {mir.Add, mir.AccAdd},
	},
	mir.Sub: {
		{mir.AslI, mir.DecAslI}, {mir.LsrI, mir.DecLsrI}, {mir.AsrI, mir.DecAsrI}, {mir.MulI, mir.DecMulI}, {mir.Add, mir.DecAdd},
	},
	mir.And:     {{mir.AslI, mir.AndAslI}, {mir.LsrI, mir.AndLsrI}},
	mir.Or:      {{mir.AslI, mir.OrAslI}, {mir.LsrI, mir.OrLsrI}, {mir.And, mir.OrAnd}, {mir.AndI, mir.OrAndI}, {mir.Or, mir.OrOr}},
	mir.Xor:     {{mir.AslI, mir.XorAslI}, {mir.LsrI, mir.XorLsrI}, {mir.Xor, mir.XorXor}},
	mir.AddPair: {{mir.MulWide, mir.AccMulWide}, {mir.MulWideU, mir.AccMulWideU}},
	mir.OrPair:  {{mir.AslPairI, mir.OrAslPairI}, {mir.LsrPairI, mir.OrLsrPairI}},
}

// Fuse joins an instruction with the only user of its result, in the same block, where the machine
// has one instruction for both. It needs selected code.
//
//	%1 = asl(%0,#2)
//	%3 = add(%2,%1)   =>   %3 = addasl(%2,%0,#2)
func (o *Optimizer) Fuse(f *mir.Function) {
	o.markLive(f)
	for _, b := range f.Order {
		code := f.Code(b)
		for i := range code {
			if in := &code[i]; int(in.Op) < len(fusions) && fusions[in.Op] != nil {
				if !o.fuse(in, 1, f.Blocks[b]) && in.Op != mir.Sub {
					o.fuse(in, 0, f.Blocks[b])
				}
			}
		}
	}
	o.sweep()
}

// fuse tries to absorb the instruction that makes one source of outer.
func (o *Optimizer) fuse(outer *mir.Instr, source int, block mir.Block) bool {
	use, other := o.regs[outer.Src[source]], outer.Src[1-source]
	if use.uses != 1 || use.lastDef <= block.Start || use.lastDef > block.End {
		return false
	}
	inner := &o.f.Instrs[use.lastDef-1]
	for _, rule := range fusions[outer.Op] {
		if rule.inner != inner.Op {
			continue
		}
		fused := mir.Instr{
			Op: rule.fused, Dst: outer.Dst, Src: [3]mir.Reg{other, inner.Src[0], inner.Src[1]},
			Imm: inner.Imm, Ref: inner.Ref, Pos: outer.Pos,
		}
		// Accumulating into a value that is needed again would cost a copy.
		needsCopy := fused.Desc().Is(mir.Tied) && o.regs[other].uses > 1
		if fused.Encodable() && fused.Ref == 0 && (!fused.Extended() || inner.Extended()) && !needsCopy {
			*outer, o.live[use.lastDef-1] = fused, false
			return true
		}
	}
	return false
}
