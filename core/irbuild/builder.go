// Package irbuild makes instructions at a chosen place, and folds those whose operands are constants.
//
// A method's last arguments are the parts of the new value's name. With none, it stays unnamed.
package irbuild

import (
	"splinter/core/diag"
	"splinter/core/ir"
)

// Builder inserts instructions into one function. It is small, and may be copied to save its state.
type Builder struct {
	F *ir.Function
	// Loc and Pos go on every new instruction.
	Loc ir.MD
	Pos diag.Pos
	// Prefix goes before every name.
	Prefix string

	block  ir.Block
	before ir.Value // NoValue at the end of the block
}

// At returns a builder that inserts before an instruction, and takes its debug location and position.
func At(f *ir.Function, before ir.Value) Builder {
	b := Builder{F: f}
	b.MoveTo(before)
	return b
}

// MoveTo is At for a builder that exists.
func (b *Builder) MoveTo(before ir.Value) {
	b.SetBefore(before)
	b.SetOrigin(b.F.SkipDebug(before))
}

// SetOrigin takes the debug location and source position from an instruction.
func (b *Builder) SetOrigin(v ir.Value) {
	in := b.F.Instr(v)
	b.Loc, b.Pos = in.Loc, in.Pos
}

// SetBefore moves the insertion point to just before an instruction or debug record, which must
// stay in its block while the builder is there. The location does not change.
func (b *Builder) SetBefore(v ir.Value) { b.block, b.before = ir.NoBlock, v }

// SetAfter moves the insertion point to just after an instruction. The location does not change.
func (b *Builder) SetAfter(v ir.Value) { b.block, b.before = b.F.BlockOf(v), b.F.Next(v) }

// SetEnd moves the insertion point to the end of a block. The location does not change.
func (b *Builder) SetEnd(block ir.Block) { b.block, b.before = block, ir.NoValue }

// Block returns the block of the insertion point.
func (b *Builder) Block() ir.Block {
	if b.before != ir.NoValue {
		return b.F.BlockOf(b.before)
	}
	return b.block
}

// Emit makes and inserts any instruction, without folding. It sets the template's Loc and Pos.
func (b *Builder) Emit(template *ir.Instr, operands ...ir.Value) ir.Value {
	template.Loc, template.Pos = b.Loc, b.Pos
	v := b.F.NewInstr(template, operands...)
	b.Place(v)
	return v
}

// Place inserts an instruction that is in no block, as it is.
func (b *Builder) Place(v ir.Value) {
	if b.before == ir.NoValue {
		b.F.Append(b.block, v)
	} else {
		b.F.InsertBefore(v, b.before)
	}
}

// Named gives v the prefix and the parts as its name, if there are parts, and returns v.
func (b *Builder) Named(v ir.Value, name ...string) ir.Value {
	if len(name) > 0 {
		var buffer [8]string
		b.F.SetName(v, append(append(buffer[:0], b.Prefix), name...)...)
	}
	return v
}

// Alloca makes a stack slot for one value, in the data layout's address space for them.
func (b *Builder) Alloca(t ir.Type, align ir.Align, name ...string) ir.Value {
	m := b.F.Module
	return b.AllocaIn(m.PointerType(m.Layout().AllocaSpace), t, align, name...)
}

// AllocaIn is Alloca with a given type of pointer. NoAlign means the type's preferred alignment.
func (b *Builder) AllocaIn(pointer, t ir.Type, align ir.Align, name ...string) ir.Value {
	m := b.F.Module
	if align == ir.NoAlign {
		align = m.PrefAlign(t)
	}
	return b.Named(b.Emit(&ir.Instr{Op: ir.OpAlloca, Type: pointer, ElemType: t, Align: align}, m.Int(ir.I32, 1)), name...)
}

// Load reads memory. NoAlign means the type's ABI alignment.
func (b *Builder) Load(t ir.Type, pointer ir.Value, align ir.Align, name ...string) ir.Value {
	if align == ir.NoAlign {
		align = b.F.Module.ABIAlign(t)
	}
	return b.Named(b.Emit(&ir.Instr{Op: ir.OpLoad, Type: t, Align: align}, pointer), name...)
}

// Store writes memory. NoAlign means the type's ABI alignment.
func (b *Builder) Store(v, pointer ir.Value, align ir.Align) ir.Value {
	if align == ir.NoAlign {
		align = b.F.Module.ABIAlign(b.F.TypeOf(v))
	}
	return b.Emit(&ir.Instr{Op: ir.OpStore, Type: ir.Void, Align: align}, v, pointer)
}

// Phi makes a phi without entries; see ir.Function.AddIncoming.
func (b *Builder) Phi(t ir.Type, name ...string) ir.Value {
	return b.Named(b.Emit(&ir.Instr{Op: ir.OpPhi, Type: t}), name...)
}

// Br makes a jump.
func (b *Builder) Br(to ir.Block) ir.Value {
	return b.Emit(&ir.Instr{Op: ir.OpBr, Type: ir.Void}, to.Value())
}

// CondBr makes a conditional branch.
func (b *Builder) CondBr(condition ir.Value, onTrue, onFalse ir.Block) ir.Value {
	return b.Emit(&ir.Instr{Op: ir.OpBr, Type: ir.Void}, condition, onTrue.Value(), onFalse.Value())
}

// Call calls a function, with its calling convention.
func (b *Builder) Call(callee *ir.Global, args []ir.Value, name ...string) ir.Value {
	var buffer [8]ir.Value
	t := callee.ValueType
	call := ir.Instr{Op: ir.OpCall, Type: b.F.Module.Type(t).Elem, ElemType: t, Mode: uint16(callee.CallConv)}
	return b.Named(b.Emit(&call, append(append(buffer[:0], args...), callee.Address)...), name...)
}
