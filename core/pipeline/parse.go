package pipeline

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Step is one pass with its options.
type Step struct {
	Pass    *Pass
	Options []string
}

// Parse reads the text of -passes=: passes with commas between them, each with any options in
// angle brackets, and perhaps grouped in function(...) or module(...).
func Parse(text string) ([]Step, error) {
	var steps []Step
	rest, depth := strings.TrimSpace(text), 0
	for rest != "" {
		end := strings.IndexAny(rest+",", ",()<")
		name := strings.TrimSpace(rest[:end])
		rest = rest[end:]
		if strings.HasPrefix(rest, "(") && (name == "function" || name == "module") {
			rest, depth = rest[1:], depth+1
			continue
		}
		step := Step{Pass: Find(name)}
		if step.Pass == nil {
			return nil, unknownPass(name)
		}
		if inside, opened := strings.CutPrefix(rest, "<"); opened {
			options, after, closed := strings.Cut(inside, ">")
			if !closed {
				return nil, fmt.Errorf("the options of %s lack their closing '>'", name)
			}
			if err := step.setOptions(options); err != nil {
				return nil, err
			}
			rest = strings.TrimSpace(after)
		}
		steps = append(steps, step)
		for ; depth > 0 && strings.HasPrefix(rest, ")"); depth-- {
			rest = strings.TrimSpace(rest[1:])
		}
		next, more := strings.CutPrefix(rest, ",")
		if rest != "" && (!more || strings.TrimSpace(next) == "") {
			return nil, fmt.Errorf("unexpected %q after %s in the pipeline", rest[:1], name)
		}
		rest = next
	}
	if depth > 0 {
		return nil, errors.New("the pipeline lacks a closing ')'")
	}
	return steps, nil
}

func unknownPass(name string) error {
	var names []string
	for _, p := range Passes {
		names = append(names, p.Name)
	}
	return fmt.Errorf("unknown pass name %q; Splinter has %s", name, strings.Join(names, ", "))
}

func (s *Step) setOptions(text string) error {
	for name := range strings.SplitSeq(text, ";") {
		if name = strings.TrimSpace(name); name == "" {
			continue
		}
		i := slices.IndexFunc(s.Pass.Options, func(o Option) bool { return o.Name == name })
		if i < 0 {
			return s.unknownOption(name)
		}
		if against := s.Pass.Options[i].Against; slices.Contains(s.Options, against) {
			return fmt.Errorf("the options %s and %s of %s contradict each other", against, name, s.Pass.Name)
		}
		s.Options = append(s.Options, name)
	}
	return nil
}

func (s *Step) unknownOption(name string) error {
	if len(s.Pass.Options) == 0 {
		return fmt.Errorf("%s takes no options", s.Pass.Name)
	}
	var names []string
	for _, o := range s.Pass.Options {
		names = append(names, o.Name)
	}
	return fmt.Errorf("unknown option %q of %s; it takes %s, with ';' between them", name, s.Pass.Name, strings.Join(names, ", "))
}
