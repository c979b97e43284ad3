package pipeline

import (
	"splinter/core/ir"
	"splinter/core/pass"
	"splinter/core/verify"
)

// Runner takes the functions of one module through a pipeline, one at a time.
type Runner struct {
	c        *pass.Context
	steps    []Step
	passes   []pass.Function
	verifier *verify.Verifier
}

// NewRunner makes the passes for the module of c.
func NewRunner(c *pass.Context, steps []Step) *Runner {
	r := &Runner{c: c, steps: steps, passes: make([]pass.Function, len(steps)), verifier: verify.New(c.Module, c.Diagnostics)}
	for i, step := range steps {
		if step.Pass.New != nil {
			r.passes[i] = step.Pass.New(c.Module, step.Options)
		}
	}
	return r
}

// Run takes one verified function through every step.
func (r *Runner) Run(f *ir.Function) {
	c := r.c
	skipped, changed := c.Module.HasAttr(f.Global.Attrs, ir.FnSlot, ir.AttrOptNone), false
	for i, p := range r.passes {
		if p != nil && skipped {
			c.Pass = r.steps[i].Pass.Name
			c.Remarkf(f.Global.Pos, "this function is optnone, so the passes leave it alone; "+
				"remove that attribute, or compile with clang -Xclang -disable-O0-optnone")
			return
		}
		if p != nil {
			c.Pass, changed = r.steps[i].Pass.Name, true
			p.Run(c, f)
		}
		if changed && (p == nil || c.VerifyEach) {
			r.check(f)
			changed = false
		}
		if c.Failed() {
			return
		}
	}
}

// check verifies what a pass has made. A fault is Splinter's own, since the input was sound.
func (r *Runner) check(f *ir.Function) {
	r.verifier.Function(f)
	if fault := r.verifier.BadDebugInfo; fault != nil {
		r.c.Diagnostics.Add(fault)
	}
	if r.c.Failed() {
		r.c.Errorf(f.Global.Pos, "internal error: %s made this function invalid", r.c.Pass)
	}
}
