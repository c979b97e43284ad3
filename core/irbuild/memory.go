package irbuild

import (
	"splinter/core/intrinsic"
	"splinter/core/ir"
)

var memoryIntrinsics = [...]string{
	ir.Memcpy: "llvm.memcpy", ir.MemcpyInline: "llvm.memcpy.inline", ir.Memmove: "llvm.memmove",
}

// MemSet fills memory with a byte. NoAlign states no alignment.
func (b *Builder) MemSet(dest ir.Value, align ir.Align, fill, length ir.Value, volatile bool) ir.Value {
	f := b.F
	callee := intrinsic.Declare(f.Module, "llvm.memset", f.TypeOf(dest), f.TypeOf(length))
	call := b.Call(callee, []ir.Value{dest, fill, length, f.Module.Bool(volatile)})
	f.SetParamAlign(call, 0, align)
	return call
}

// MemTransfer copies memory with ir.Memcpy, ir.MemcpyInline or ir.Memmove. NoAlign states no alignment.
func (b *Builder) MemTransfer(kind ir.Intrinsic, dest ir.Value, destAlign ir.Align, source ir.Value, sourceAlign ir.Align, length ir.Value, volatile bool) ir.Value {
	f := b.F
	callee := intrinsic.Declare(f.Module, memoryIntrinsics[kind], f.TypeOf(dest), f.TypeOf(source), f.TypeOf(length))
	call := b.Call(callee, []ir.Value{dest, source, length, f.Module.Bool(volatile)})
	f.SetParamAlign(call, 0, destAlign)
	f.SetParamAlign(call, 1, sourceAlign)
	return call
}
