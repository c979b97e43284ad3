package tools

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"splinter/core/check"
	"splinter/core/diag"
	"splinter/core/engine"
	"splinter/core/lit/posix"
	"splinter/core/reduce"
)

// The kinds of condition, and what each makes of Condition.Text.
const (
	CheckFails     = "check"   // the before/after check finds a difference; no text
	MessageAppears = "message" // an error, warning or remark holds the text; without text, the input's first error stays
	OutputMatches  = "output"  // the output matches the text, a POSIX extended regular expression
	AllocaSurvives = "alloca"  // the passes leave the alloca that the text names; without text, any
)

// Condition is what must stay true of a request while its source shrinks.
type Condition struct {
	Kind, Text string
}

// Reduction is the state of a reduction: its best text so far, for which the condition holds.
type Reduction struct {
	Text    string
	Stage   string // what is being dropped, such as "functions"
	Tries   int    // how many texts the condition was asked about
	Stopped bool   // Request.Yield ended the reduction early
}

// Reduce shrinks the request's source while the condition holds. progress, if set, gets each new
// best. If Request.Yield returns false, the best so far is returned with Stopped set. It is an
// error if the condition does not hold at the start.
func (t *Toolbox) Reduce(request engine.Request, condition Condition, progress func(Reduction)) (Reduction, error) {
	request = t.repaired(request)
	j := &judge{engine: t.Engine, request: request, text: condition.Text}
	holds, err := j.choose(condition.Kind)
	if err != nil {
		return Reduction{Text: request.Source}, err
	}
	reduction, err := t.ReduceWhile(request, holds, progress)
	if errors.Is(err, reduce.ErrDoesNotHold) {
		err = fmt.Errorf("%w: %s", err, j.whyNot)
	}
	return reduction, err
}

// ReduceWhile is Reduce for a condition of the caller's own, which returns reduce.ErrStopped if it is cut short.
func (t *Toolbox) ReduceWhile(request engine.Request, holds func(text string) (bool, error), progress func(Reduction)) (Reduction, error) {
	options := reduce.Options{Holds: holds, Yield: request.Yield}
	if progress != nil {
		options.Progress = func(s reduce.State) { progress(Reduction{Text: s.Text, Stage: s.Stage, Tries: s.Tries}) }
	}
	s, err := reduce.Run(t.repaired(request).Source, options)
	reduction := Reduction{Text: s.Text, Stage: s.Stage, Tries: s.Tries, Stopped: errors.Is(err, reduce.ErrStopped)}
	if reduction.Stopped {
		err = nil
	}
	return reduction, err
}

// repaired returns a strict request for the module in pasted text, if repair is wanted and finds one.
func (t *Toolbox) repaired(request engine.Request) engine.Request {
	if request.Repair {
		if result := t.Engine.Repair(request); result.Output != nil && result.Language == "llvm" {
			request.Source, request.Repair, request.Choice = string(result.Output), false, ""
		}
	}
	return request
}

// judge decides one condition for any source.
type judge struct {
	engine  *engine.Engine
	request engine.Request
	text    string
	whyNot  string // for the last source of which the condition was false
}

func (j *judge) choose(kind string) (func(string) (bool, error), error) {
	j.request.Remarks, j.request.PrintAfterAll, j.request.TimePasses = false, false, false
	if err := j.requestError(); err != nil {
		return nil, err
	}
	switch kind {
	case CheckFails:
		return j.checkFails, nil
	case MessageAppears:
		return j.messageAppears(), nil
	case OutputMatches:
		return j.outputMatches()
	case AllocaSurvives:
		return j.allocaSurvives()
	}
	return nil, fmt.Errorf("no condition is named %q", kind)
}

// requestError finds a mistake in the passes or the target. That error would hold of every text.
func (j *judge) requestError() error {
	request := j.request
	if request.Source, request.Yield = "", nil; request.Target == engine.TargetFromTriple {
		request.Target = ""
	}
	diagnostics := j.engine.Run(request).Diagnostics
	if i := slices.IndexFunc(diagnostics, isError); i >= 0 {
		return &diagnostics[i]
	}
	return nil
}

// ofResult makes a condition of a test on what the engine answers. The test's failure means otherwise.
func (j *judge) ofResult(otherwise string, test func(*engine.Result) (bool, error)) func(string) (bool, error) {
	return func(source string) (bool, error) {
		request := j.request
		request.Source = source
		result := j.engine.Run(request)
		if result.Abandoned {
			return false, reduce.ErrStopped
		}
		j.explain(otherwise, result.Diagnostics)
		return test(&result)
	}
}

func (j *judge) explain(reason string, diagnostics []diag.Diagnostic) {
	if i := slices.IndexFunc(diagnostics, isError); i >= 0 {
		reason = "it ends in the error: " + diagnostics[i].Message
	}
	j.whyNot = reason
}

func isError(d diag.Diagnostic) bool { return d.Severity == diag.Error }

func (j *judge) checkFails(source string) (bool, error) {
	request, stopped := j.request, false
	request.Source = source
	result := CheckPasses(j.engine, request, check.Options{StopAtFirst: true}, func() bool {
		stopped = stopped || request.Yield != nil && !request.Yield()
		return !stopped
	})
	if stopped {
		return false, reduce.ErrStopped
	}
	j.explain("the check says: "+result.Summary, result.Errors)
	return result.Verdict == check.Differs, nil
}

func (j *judge) messageAppears() func(string) (bool, error) {
	if j.text != "" {
		j.request.Remarks = true
		return j.ofResult(fmt.Sprintf("no message holds %q", j.text), func(result *engine.Result) (bool, error) {
			return slices.ContainsFunc(result.Diagnostics, func(d diag.Diagnostic) bool { return strings.Contains(d.Message, j.text) }), nil
		})
	}
	// Just any error would soon be one that the reduction itself has made.
	var first []string
	return j.ofResult("there is no error", func(result *engine.Result) (bool, error) {
		return slices.ContainsFunc(result.Diagnostics, func(d diag.Diagnostic) bool {
			if isError(d) && first == nil {
				first = wording(d)
			}
			return isError(d) && slices.Equal(first, wording(d))
		}), nil
	})
}

// wording returns who gives a message, and its words apart from names, numbers and quotations.
func wording(d diag.Diagnostic) []string {
	return append(slices.DeleteFunc(strings.Fields(d.Message), func(word string) bool {
		return strings.ContainsAny(word, `%@!'"0123456789`)
	}), d.Pass)
}

func (j *judge) outputMatches() (func(string) (bool, error), error) {
	if j.text == "" {
		return nil, errors.New("the pattern for the output is empty")
	}
	expression, err := new(posix.Parser).Parse(j.text)
	if err != nil {
		return nil, fmt.Errorf("invalid regex %q: %w", j.text, err)
	}
	var pattern posix.Matcher
	pattern.Compile(expression)
	return j.ofResult(fmt.Sprintf("the output does not match %q", j.text), func(result *engine.Result) (bool, error) {
		match, err := pattern.Find(string(result.Output))
		return match != nil && !result.Failed(), err
	}), nil
}

func (j *judge) allocaSurvives() (func(string) (bool, error), error) {
	name, otherwise := strings.Trim(j.text, `%"`), "the passes leave no alloca"
	if name != "" {
		if strings.Trim(name, "0123456789") == "" {
			return nil, fmt.Errorf("%%%s is a number, which changes as the function shrinks; give the alloca a name, or reduce by its remark", name)
		}
		otherwise += " named %" + name
	}
	j.request.Target = ""
	return j.ofResult(otherwise, func(result *engine.Result) (bool, error) {
		for line := range strings.Lines(string(result.Output)) {
			local, _, isAlloca := strings.Cut(line, " = alloca ")
			local, isLocal := strings.CutPrefix(local, "  %")
			// The parts of a split alloca are named after it.
			if isAlloca && isLocal && (name == "" || strings.HasPrefix(strings.Trim(local, `"`)+".sroa.", name+".sroa.")) {
				return true, nil
			}
		}
		return false, nil
	}), nil
}
