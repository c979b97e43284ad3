package tools

import (
	"errors"

	"splinter/core/engine"
)

// The kinds of condition, and what each makes of Condition.Text.
const (
	CheckFails     = "check"   // the before/after check finds a difference; no text
	MessageAppears = "message" // an error, warning or remark holds the text; without text, any error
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
	return Reduction{Text: request.Source}, errors.New("this build cannot reduce yet")
}
