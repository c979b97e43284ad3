package engine

import (
	"splinter/core/diag"
	"splinter/core/ir"
)

// Module is Run that returns the verified module, with all its bodies and after the passes, in place of
// output. It ignores the target. The module is nil if the run failed or was abandoned.
func (e *Engine) Module(r Request) (*ir.Module, Result) {
	r.Target, r.keepModule = "", true
	result := e.Run(r)
	if result.Failed() || result.Abandoned {
		return nil, result
	}
	return result.module, result
}

// SourcePos maps a place in the module, which repair may have moved, to the request's source.
func (r *Result) SourcePos(pos diag.Pos) diag.Pos {
	if r.mended == nil || pos == diag.NoPos {
		return pos
	}
	return r.mended.Origin(pos)
}
