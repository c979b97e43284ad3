package filecheck

import (
	"slices"
	"strings"
)

// Outcome is what became of one directive. If it neither passed nor failed, it was not reached.
type Outcome struct {
	Line           int // in the check file; 0 for -implicit-check-not
	Passed, Failed bool
	Message        string // of a failure
	// MissLine is the line of the input that best explains a failure, or 0.
	MissLine int
	MissText string
}

// Outcomes lists the directives, all as not reached until the checks are matched.
func (c *Checks) Outcomes() []Outcome {
	outcomes := make([]Outcome, len(c.directives))
	for i, d := range c.directives {
		outcomes[i] = Outcome{Line: d.line, Passed: d.passed && d.failure == nil}
	}
	return outcomes
}

// Outcomes lists the directives of the file, and then the implicit ones that failed.
func (r *Report) Outcomes() []Outcome {
	outcomes := r.Checks.Outcomes()
	var lines []string
	for i, d := range slices.Concat(r.directives, r.implicit) {
		if d.failure == nil {
			continue
		}
		if lines == nil {
			lines = strings.Split(r.original, "\n")
		}
		miss := r.input.lineOf(d.failure.miss().start)
		o := Outcome{Line: d.line, Failed: true, Message: d.failure.summary(), MissLine: miss, MissText: strings.TrimSuffix(lines[miss-1], "\r")}
		for _, n := range d.failure.notes {
			o.Message += "; " + n.text
		}
		if d.implicit > 0 {
			outcomes = append(outcomes, o)
		} else {
			outcomes[i] = o
		}
	}
	return outcomes
}

// miss returns where a failed directive had to match, or else came nearest to it.
func (f *finding) miss() span {
	switch {
	case f.kind == same:
	case f.kind == next || f.kind == empty:
		return f.following()
	case f.found():
		return f.match
	case f.nearest.file != nil:
		return f.nearest
	}
	return f.searched
}
