package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"splinter/core/diag"
)

// MaxSteps bounds the length of a pipeline.
const MaxSteps = 1000

var (
	// groups may hold passes in parentheses. Splinter knows each pass's level, so they change nothing.
	groups = []string{"module", "cgscc", "function"}
	// analysisRequests change no IR. Splinter computes an analysis when a pass needs it.
	analysisRequests = []string{"require", "invalidate"}
)

// Parse reads the text of -passes=: passes with commas between them, each with any options in
// angle brackets, and perhaps grouped as in function(...).
func Parse(text string) ([]Step, error) {
	var steps []Step
	rest, depth := strings.TrimSpace(text), 0
	for rest != "" && len(steps) <= MaxSteps {
		name, options, after, err := cutElement(rest)
		if err != nil {
			return nil, err
		}
		if rest = after; strings.HasPrefix(rest, "(") && slices.Contains(groups, name) {
			rest, depth = rest[1:], depth+1
			continue
		}
		if !slices.Contains(analysisRequests, name) || options == "" {
			step, err := newStep(name, options)
			if err != nil {
				return nil, err
			}
			steps = append(steps, step)
		}
		for ; depth > 0 && strings.HasPrefix(rest, ")"); depth-- {
			rest = strings.TrimSpace(rest[1:])
		}
		next, more := strings.CutPrefix(rest, ",")
		if rest != "" && (!more || strings.TrimSpace(next) == "") {
			return nil, fmt.Errorf("unexpected %q after %s in the pipeline", rest[:1], name)
		}
		rest = next
	}
	switch {
	case len(steps) > MaxSteps:
		return nil, fmt.Errorf("a pipeline may have at most %d passes", MaxSteps)
	case depth > 0:
		return nil, errors.New("the pipeline lacks a closing ')'")
	}
	return steps, nil
}

// cutElement splits "name<options>rest".
func cutElement(text string) (name, options, rest string, err error) {
	end := strings.IndexAny(text, ",()<")
	if end < 0 {
		end = len(text)
	}
	name, rest = strings.TrimSpace(text[:end]), text[end:]
	if inside, opened := strings.CutPrefix(rest, "<"); opened {
		var closed bool
		if options, rest, closed = strings.Cut(inside, ">"); !closed {
			err = fmt.Errorf("the options of %q lack their closing '>'", name)
		}
	}
	return name, options, strings.TrimSpace(rest), err
}

func newStep(name, options string) (Step, error) {
	step := Step{Pass: Find(name)}
	if step.Pass == nil {
		return step, Unknown(name)
	}
	if strings.TrimSpace(options) == "" {
		return step, nil
	}
	for option := range strings.SplitSeq(strings.TrimSuffix(options, ";"), ";") {
		if err := step.addOption(strings.TrimSpace(option)); err != nil {
			return step, err
		}
	}
	return step, nil
}

func (s *Step) addOption(written string) error {
	title, name := cmp.Or(s.Pass.Title, s.Pass.Name), written
	key, value, numbered := strings.Cut(written, "=")
	if numbered {
		name = key + "=N"
	}
	var names []string
	for _, o := range s.Pass.Options {
		names = append(names, o.Name)
	}
	i := slices.Index(names, name)
	if i < 0 {
		hint := cmp.Or(diag.Suggest(name, names), "; it takes "+cmp.Or(strings.Join(names, ", "), "none"))
		return fmt.Errorf("invalid %s pass parameter '%s'%s", title, written, hint)
	}
	if _, err := strconv.ParseUint(value, 10, 31); numbered && err != nil {
		return fmt.Errorf("invalid argument to %s pass %s parameter: '%s'", title, key, value)
	}
	if against := s.Pass.Options[i].Against; s.Options.Has(against) {
		return fmt.Errorf("the options %s and %s of %s contradict each other", against, name, s.Pass.Name)
	}
	s.Options = append(s.Options, written)
	return nil
}
