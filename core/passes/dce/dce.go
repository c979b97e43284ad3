// Package dce erases instructions that nothing uses and that have no effect, and then those that
// only they used. It keeps dead cycles and every block. Debug records that mention an erased
// instruction are rewritten to compute it, where DWARF can.
package dce

import (
	"splinter/core/debuginfo"
	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/pass"
)

// Erase deletes one instruction that nothing uses, and salvages the debug records that mention it.
func Erase(f *ir.Function, v ir.Value) {
	debuginfo.Salvage(f, v)
	f.Erase(v)
}

// Eraser is the pass, and serves other passes that leave dead code behind. The zero Eraser is ready.
type Eraser struct{ work []ir.Value }

// Run erases the dead instructions of a function.
func (e *Eraser) Run(_ *pass.Context, f *ir.Function) {
	for b := range f.Blocks() {
		for v := range f.Instrs(b) {
			if facts.IsTriviallyDead(f, v) {
				e.erase(f, v)
			}
		}
	}
	e.drain(f)
}

// EraseIfDead erases v, which may be any value, if it is trivially dead, and then all that dies
// with it. That may be anywhere in the function: even after v, if v is a phi or is unreachable.
func (e *Eraser) EraseIfDead(f *ir.Function, v ir.Value) bool {
	if !facts.IsTriviallyDead(f, v) {
		return false
	}
	e.erase(f, v)
	e.drain(f)
	return true
}

// erase deletes v and queues the operands that it was the last to use.
func (e *Eraser) erase(f *ir.Function, v ir.Value) {
	debuginfo.Salvage(f, v)
	for i, operand := range f.Operands(v) {
		if operand.IsLocal() {
			if f.SetOperand(v, i, ir.NoValue); !f.HasUses(operand) {
				e.work = append(e.work, operand)
			}
		}
	}
	f.Erase(v)
}

func (e *Eraser) drain(f *ir.Function) {
	for len(e.work) > 0 {
		v := e.work[len(e.work)-1]
		if e.work = e.work[:len(e.work)-1]; facts.IsRemovable(f, v) {
			e.erase(f, v)
		}
	}
}
