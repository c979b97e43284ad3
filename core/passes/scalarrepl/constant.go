package scalarrepl

import (
	"splinter/core/facts"
	"splinter/core/ir"
)

// useConstant replaces an alloca whose one write is a copy of a constant global by that global.
func (r *replacer) useConstant() bool {
	f, m, copied := r.f, r.m, r.onlyWrite()
	if !f.IntrinsicOf(copied).IsTransfer() {
		return false
	}
	source := f.Operand(copied, argSource)
	base, _ := facts.StripOffsets(f, source)
	g := m.GlobalOf(base)
	if !source.IsConst() || g == nil || g.Flags&ir.IsConstant == 0 || g.Thread != ir.NotThreadLocal || f.TypeOf(source) != f.TypeOf(r.alloca) ||
		facts.StripCasts(f, f.Operand(copied, argDest)) != r.alloca ||
		!facts.CanLoadBefore(f, r.alloca, source, r.t, f.Instr(r.alloca).Align) {
		return false
	}
	r.dropIdle(false)
	r.erase(copied)
	r.promoter.Debug.DeleteAssigns(r.alloca)
	r.erasePointers()
	f.ReplaceAllUses(r.alloca, source)
	f.Erase(r.alloca)
	return true
}

// onlyWrite returns the memory intrinsic that writes the alloca if all else only reads it, or NoValue.
func (r *replacer) onlyWrite() (write ir.Value) {
	f := r.f
	r.pointers, r.idle = append(r.pointers[:0], pointer{value: r.alloca}), r.idle[:0]
	for i := 0; i < len(r.pointers); i++ {
		for u := f.FirstUse(r.pointers[i].value); u != ir.NoUse; u = f.NextUse(u) {
			user, arg := f.User(u), f.OperandIndex(u)
			switch op, kind := f.Op(user), f.IntrinsicOf(user); {
			case op == ir.OpGEP || op == ir.OpBitCast:
				r.pointers = append(r.pointers, pointer{value: user})
			case kind.IsLifetime() && op == ir.OpCall:
				r.idle = append(r.idle, u)
			case r.isPlainMemoryCall(u) && arg == argDest && write == ir.NoValue:
				write = user
			case op == ir.OpLoad && f.Instr(user).IsSimple(), r.isPlainMemoryCall(u) && arg == argSource:
			case !op.IsCall() || kind != ir.NotIntrinsic || arg >= len(f.CallArgs(user)) || !facts.OnlyReadsThrough(f, user, arg):
				return ir.NoValue
			}
		}
	}
	return write
}
