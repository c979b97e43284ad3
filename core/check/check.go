package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"splinter/core/diag"
	"splinter/core/ir"
)

// The limits that a zero in Options stands for.
const (
	DefaultRuns  = 64
	DefaultSteps = 250_000
)

// Module is one side of a check: a verified module with all its bodies.
type Module struct {
	*ir.Module
	// Line gives the line of the user's text for a place in the module, or 0.
	Line func(diag.Pos) int
}

// checker compares the functions of two modules, one at a time.
type checker struct {
	Options
	before, after *side
	yield         func() bool
	abandoned     bool
}

// Modules checks each function that before defines against its namesake in after. Yield may be nil.
// The error is about the options.
func Modules(before, after Module, options Options, yield func() bool) (Report, error) {
	c := &checker{Options: options, yield: yield}
	c.Runs, c.Steps = cmp.Or(c.Runs, DefaultRuns), cmp.Or(c.Steps, DefaultSteps)
	c.before = c.newSide(before, nil)
	c.after = c.newSide(after, c.before)
	var replay scenario
	if c.Replay != "" {
		var err error
		if c.Function, replay, err = parseReplay(c.Replay); err != nil {
			return Report{}, err
		}
	}
	if g := c.before.named[c.Function]; c.Function != "" && (g == nil || g.Body == nil) {
		return Report{}, fmt.Errorf("the earlier side defines no function @%s", c.Function)
	}
	var report Report
	for _, g := range before.Globals {
		if g.Body == nil || c.Function != "" && c.before.name(g) != c.Function {
			continue
		}
		if replay != nil && len(replay) != 1+g.Body.NumArgs() {
			return Report{}, fmt.Errorf("the replay %q does not fit the arguments of its function", c.Replay)
		}
		result := c.function(g, replay)
		if !c.proceed() {
			return Report{Abandoned: true}, nil
		}
		if report.Functions = append(report.Functions, result); c.StopAtFirst && result.Verdict == Differs {
			break
		}
	}
	report.Summarize()
	return report, nil
}

func (c *checker) proceed() bool {
	c.abandoned = c.abandoned || c.yield != nil && !c.yield()
	return !c.abandoned
}

func (c *checker) function(g *ir.Global, replay scenario) (result Function) {
	result = Function{Name: c.before.name(g), Line: c.before.line(g.Pos), Verdict: Unchecked}
	defer func() {
		if failure := recover(); failure != nil {
			result.Verdict = Unchecked
			result.Summary = fmt.Sprintf("unchecked: internal error: %v; this is a bug in Splinter, not in your input", failure)
		}
	}()
	other := c.after.named[result.Name]
	if cause := c.obstacle(g, other); cause != "" {
		result.Summary = "unchecked: " + cause
		return result
	}
	t := newTrial(c, g, other, &result)
	if replay != nil {
		t.attempt(replay)
	} else {
		t.search()
	}
	t.conclude()
	return result
}

// obstacle says why two functions cannot be given the same inputs.
func (c *checker) obstacle(g, other *ir.Global) string {
	a, b := c.before.m.Layout(), c.after.m.Layout()
	switch {
	case other == nil || other.Body == nil:
		return "the later side does not define it"
	case a.BigEndian != b.BigEndian || a.Pointer(0).Bits != b.Pointer(0).Bits:
		return "the sides differ in byte order or pointer size"
	case g.Linkage.IsLocal() && g.CallConv != other.CallConv:
		return "it was fitted to its callers"
	case needsWiderVectors(g.Body):
		return "its vscale_range leaves out 1, which the interpreter takes"
	}
	types, others := signature(c.before.m, g), signature(c.after.m, other)
	if len(types) != len(others) {
		return "its type has changed"
	}
	for i, t := range types {
		if _, ok := c.before.vm.Lanes(t); !ok && t != ir.Void {
			return "the interpreter cannot hold a value of type " + c.before.m.TypeString(t)
		}
		if !c.before.sameShape(t, c.after, others[i]) {
			return "its type has changed"
		}
	}
	return ""
}

func needsWiderVectors(f *ir.Function) bool {
	bounds, _ := f.Module.FindAttr(f.Module.AttrsAt(f.Global.Attrs, ir.FnSlot), ir.AttrVScaleRange)
	if least, _ := (ir.Attr{Value: bounds}).Halves(); least > 1 {
		for v := ir.Value(1); int(v) < f.NumValues(); v++ {
			if f.Op(v) != ir.OpNone && f.Module.IsScalable(f.TypeOf(v)) {
				return true
			}
		}
	}
	return false
}

// signature lists the type of a function's result, then those of its parameters.
func signature(m *ir.Module, g *ir.Global) []ir.Type {
	info := m.Type(g.ValueType)
	return slices.Concat([]ir.Type{info.Elem}, info.Members)
}

// Summarize sets the verdict and the summary from the functions.
func (r *Report) Summarize() {
	var runs, blocks, covered int
	count := map[Verdict]int{}
	for i := range r.Functions {
		f := &r.Functions[i]
		if count[f.Verdict]++; f.Verdict == NoDifference {
			runs, blocks, covered = runs+f.Runs, blocks+f.Blocks, covered+f.Covered
		}
	}
	switch {
	case count[Differs] > 0:
		first := r.Functions[slices.IndexFunc(r.Functions, func(f Function) bool { return f.Verdict == Differs })]
		r.Verdict, r.Summary = Differs, "@"+first.Name+" "+first.Summary
		if count[Differs] > 1 {
			r.Summary += fmt.Sprintf("; %d functions differ in all", count[Differs])
		}
	case count[NoDifference] > 0:
		r.Verdict = NoDifference
		r.Summary = fmt.Sprintf("no difference in %s of %s, %d of %s covered",
			counted(runs, "run"), counted(count[NoDifference], "function"), covered, counted(blocks, "block"))
		if count[Unchecked] > 0 {
			r.Summary += "; " + counted(count[Unchecked], "function") + " unchecked"
		}
	case len(r.Functions) == 0:
		r.Verdict, r.Summary = Unchecked, "unchecked: no function is defined"
	default:
		first := r.Functions[0]
		r.Verdict, r.Summary = Unchecked, "unchecked: @"+first.Name+strings.TrimPrefix(first.Summary, "unchecked")
		if len(r.Functions) > 1 {
			r.Summary += fmt.Sprintf("; none of the %d functions was exercised", len(r.Functions))
		}
	}
}

// Blame names the pass after which the function differs.
func (f *Function) Blame(pass string) {
	f.Pass, f.Summary = pass, "differs after "+pass+strings.TrimPrefix(f.Summary, "differs")
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
