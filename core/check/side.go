package check

import (
	"fmt"
	"slices"
	"strconv"

	"splinter/core/diag"
	"splinter/core/interp"
	"splinter/core/ir"
)

const (
	maxDepth  = 1000
	maxMemory = 32 << 20
)

// side is one module with its machine, and the record of its latest run.
type side struct {
	m        *ir.Module
	line     func(diag.Pos) int
	vm       *interp.Machine
	maxSteps int64
	named    map[string]*ir.Global
	numbers  map[*ir.Global]string
	// earlier is set on the later side, whose outside calls do what they did for the earlier one.
	earlier *side

	function *ir.Global
	facts    *survey

	scenario  scenario
	buffers   []buffer
	arguments []interp.Lane // the pointer arguments that a later one may alias
	pool      []interp.Lane // what pointers in memory point to
	events    []event
	queries   []event
	asked     bool // the run took something from the world's gene
	halted    bool // it ended in an outside call that did not return
	outcome   interp.Outcome
	final     snapshot
	arena     []interp.Byte // holds the bytes of the run's snapshots

	// narrates asks for the story: the run's inputs in words.
	narrates bool
	story    []string
}

func (c *checker) newSide(module Module, earlier *side) *side {
	s := &side{m: module.Module, line: module.Line, earlier: earlier, named: map[string]*ir.Global{}, numbers: map[*ir.Global]string{}}
	options := interp.Options{
		MaxSteps: c.Steps, MaxDepth: maxDepth, MaxMemory: maxMemory, Yield: c.proceed,
		Outside: s.outside, Observe: s.observe, ZeroExternals: true, WatchMembers: c.AssumeMembers,
	}
	if earlier != nil {
		options.MaxSteps, options.WatchMembers = laterFactor*c.Steps, false
	}
	s.vm, s.maxSteps = interp.New(s.m, options), options.MaxSteps
	for _, g := range s.m.Globals {
		if g.Name == 0 {
			s.numbers[g] = strconv.Itoa(len(s.numbers))
		}
		s.named[s.name(g)] = g
	}
	return s
}

func (s *side) name(g *ir.Global) string {
	if g.Name == 0 {
		return s.numbers[g]
	}
	return s.m.Str(g.Name)
}

func (s *side) aim(function *ir.Global, facts *survey) { s.function, s.facts = function, facts }

// model is the side whose declarations decide the inputs of both.
func (s *side) model() *side {
	if s.earlier != nil {
		return s.earlier
	}
	return s
}

// sameShape reports whether values of a type here and of one on another side have the same lanes.
func (s *side) sameShape(t ir.Type, other *side, u ir.Type) bool {
	a, _ := s.vm.Lanes(t)
	b, _ := other.vm.Lanes(u)
	return slices.EqualFunc(a, b, func(a, b interp.LaneInfo) bool {
		return a.Width == b.Width && s.m.Kind(a.Type) == other.m.Kind(b.Type)
	})
}

func (s *side) run(inputs scenario) {
	s.vm.Reset()
	s.vm.ClearCoverage(s.function)
	s.scenario, s.story, s.asked, s.halted = inputs, nil, false, false
	s.buffers, s.arguments, s.pool = s.buffers[:0], s.arguments[:0], s.pool[:0]
	s.events, s.queries, s.arena = s.events[:0], s.queries[:0], s.arena[:0]
	// The pool comes first, so that buffers have the same numbers and addresses on both sides.
	if s.facts.needsPool {
		s.pooled(0)
	}
	args := s.makeArguments()
	s.seedGlobals()
	s.outcome = s.vm.Run(s.function, args)
	if s.final = (snapshot{}); s.outcome.Status == interp.Returned {
		s.final = s.finalSnapshot()
	}
}

// hadInputs reports whether another scenario could have made the latest run go another way.
func (s *side) hadInputs() bool { return len(s.scenario) > 1 || s.asked }

func (s *side) work() int64 { return s.outcome.Steps + int64(len(s.arena))/16 }

func (s *side) finished() bool {
	return s.halted || s.outcome.Status == interp.Returned || s.outcome.Status == interp.Exited
}

// ending says how the latest run ended.
func (s *side) ending() string {
	o := &s.outcome
	text := o.Cause
	switch {
	case s.halted:
		return "a call that does not return"
	case o.Status == interp.Returned:
		return "a return"
	case o.Status == interp.Exited:
		return fmt.Sprintf("an exit with status %d", o.ExitCode)
	case o.Status == interp.Undefined:
		text = "undefined behaviour: " + text
	}
	if line := s.line(o.Pos); line > 0 {
		text += fmt.Sprintf(" (line %d)", line)
	}
	return text
}

func (s *side) tell(format string, args ...any) {
	const maxLines = 40
	if len(s.story) < maxLines {
		s.story = append(s.story, fmt.Sprintf(format, args...))
	}
}
