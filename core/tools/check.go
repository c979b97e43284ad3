package tools

import (
	"splinter/core/check"
	"splinter/core/diag"
	"splinter/core/engine"
)

// CheckResult is the result of a before/after check. If a side does not compile, Errors says why,
// and the verdict is check.Unchecked.
type CheckResult struct {
	check.Report
	Errors      []diag.Diagnostic
	ErrorsAfter bool // Errors are of the later of two texts
}

// CheckPasses checks the source of a request against what its passes make of it, and names the
// first pass that differs. The request's target and Yield are not used. Yield may be nil.
func CheckPasses(compiler *engine.Engine, request engine.Request, options check.Options, yield func() bool) CheckResult {
	return CheckResult{Report: check.Report{Verdict: check.Unchecked, Summary: "unchecked: there is no interpreter"}}
}

// CheckTexts checks the source of one request against that of another, each read as its request
// says (Repair, Choice, FileName), and after its Passes, if any. Yield may be nil.
func CheckTexts(compiler *engine.Engine, before, after engine.Request, options check.Options, yield func() bool) CheckResult {
	return CheckResult{Report: check.Report{Verdict: check.Unchecked, Summary: "unchecked: there is no interpreter"}}
}
