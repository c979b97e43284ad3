package tools

import (
	"slices"
	"strings"

	"splinter/core/check"
	"splinter/core/diag"
	"splinter/core/engine"
	"splinter/core/pipeline"
)

// CheckResult is the result of a before/after check. If a side does not compile, or the options
// are wrong, Errors says why, and the verdict is check.Unchecked.
type CheckResult struct {
	check.Report
	Errors      []diag.Diagnostic
	ErrorsAfter bool // Errors are of the later of two texts
}

// CheckPasses checks the source of a request against what its passes make of it, and names the
// first pass that differs. The request's target and Yield are not used. Yield may be nil.
func CheckPasses(compiler *engine.Engine, request engine.Request, options check.Options, yield func() bool) CheckResult {
	return (&Toolbox{compiler, yield}).checkPasses(request, options)
}

// CheckTexts checks the source of one request against that of another, each read as its request
// says (Repair, Choice, FileName), and after its Passes, if any. Yield may be nil.
func CheckTexts(compiler *engine.Engine, before, after engine.Request, options check.Options, yield func() bool) CheckResult {
	t := &Toolbox{compiler, yield}
	earlier, failure := t.load(before)
	if failure != nil {
		return *failure
	}
	later, failure := t.load(after)
	if failure != nil {
		failure.ErrorsAfter = true
		return *failure
	}
	return t.checkModules(earlier, later, options)
}

func (t *Toolbox) checkPasses(request engine.Request, options check.Options) CheckResult {
	later, failure := t.load(request)
	if failure != nil {
		return *failure
	}
	steps, _ := pipeline.Parse(request.Passes) // the engine has accepted it
	request.Passes = ""
	earlier, failure := t.load(request)
	if failure != nil {
		return *failure
	}
	options.AssumeMembers = options.AssumeMembers || slices.ContainsFunc(steps, func(s pipeline.Step) bool { return s.Decomposes(earlier.Module) })
	result := t.checkModules(earlier, later, options)
	if result.Verdict == check.Differs {
		t.blame(&result, earlier, request, steps, options)
	}
	return result
}

// blame replays each counterexample after each pass in turn, to find the first that it tells from the source.
func (t *Toolbox) blame(result *CheckResult, earlier check.Module, request engine.Request, steps []pipeline.Step, options check.Options) {
	var names []string
	isOpen := func(f check.Function) bool { return f.Verdict == check.Differs && f.Pass == "" }
	for len(names) < len(steps) && slices.ContainsFunc(result.Functions, isOpen) {
		names = append(names, steps[len(names)].String())
		request.Passes = strings.Join(names, ",")
		later, failure := t.load(request)
		if failure != nil {
			*result = *failure
			return
		}
		for i := range result.Functions {
			f := &result.Functions[i]
			if !isOpen(*f) {
				continue
			}
			options.Replay = f.Counterexample.Replay
			if again := t.checkModules(earlier, later, options); again.Abandoned {
				*result = again
				return
			} else if again.Verdict == check.Differs {
				f.Counterexample, f.Summary = again.Functions[0].Counterexample, again.Functions[0].Summary
				f.Blame(names[len(names)-1])
			}
		}
	}
	result.Summarize()
}

func (t *Toolbox) checkModules(earlier, later check.Module, options check.Options) CheckResult {
	report, err := check.Modules(earlier, later, options, t.Yield)
	if err != nil {
		return *uncheckable([]diag.Diagnostic{*diag.Errorf(diag.NoPos, "%v", err)})
	}
	return CheckResult{Report: report}
}

// load returns the module of a request, or else the result of a check that lacks it.
func (t *Toolbox) load(request engine.Request) (check.Module, *CheckResult) {
	request.Yield, request.Remarks, request.PrintAfterAll, request.TimePasses = t.Yield, false, false, false
	module, result := t.Engine.Module(request)
	switch {
	case result.Abandoned:
		return check.Module{}, &CheckResult{Report: check.Report{Abandoned: true}}
	case module == nil:
		return check.Module{}, uncheckable(slices.DeleteFunc(result.Diagnostics, func(d diag.Diagnostic) bool { return d.Severity != diag.Error }))
	}
	var starts []diag.Pos // of the lines
	offset := 0
	for line := range strings.Lines(request.Source) {
		starts, offset = append(starts, diag.At(offset)), offset+len(line)
	}
	return check.Module{Module: module, Line: func(pos diag.Pos) int {
		line, _ := slices.BinarySearch(starts, result.SourcePos(pos)+1)
		return line
	}}, nil
}

func uncheckable(errors []diag.Diagnostic) *CheckResult {
	return &CheckResult{Report: check.Report{Verdict: check.Unchecked, Summary: "unchecked: " + errors[0].Message}, Errors: errors}
}
