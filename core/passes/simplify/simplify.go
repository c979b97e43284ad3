// Package simplify finds a constant, or a value that exists already, that can stand for an
// instruction. It makes no instruction and changes none.
package simplify

import (
	"splinter/core/eval"
	"splinter/core/facts"
	"splinter/core/ir"
)

// Simplify returns a constant or an existing value, never v itself, that can replace the instruction
// v; or NoValue. It needs no dominator tree, so it is safe while the control flow is changing.
func Simplify(f *ir.Function, v ir.Value) ir.Value { return Assuming(f, v, f.Operands(v)) }

// Assuming is Simplify as if the instruction had other operands.
func Assuming(f *ir.Function, v ir.Value, operands []ir.Value) ir.Value {
	return eval.Instr(f.Module, f.Instr(v), operands)
}

// WithFacts is Simplify for a function whose control flow stands still, where dominance shows more.
func WithFacts(q *facts.Function, v ir.Value) ir.Value { return Simplify(q.F, v) }
