package check

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"splinter/core/interp"
	"splinter/core/ir"
)

const (
	// attemptsPerRun bounds the search for inputs on which the earlier side is defined, or reaches new blocks.
	attemptsPerRun = 8
	// budgetInRuns is the work that a function gets, in runs of the greatest length.
	budgetInRuns = 8
	// laterFactor is how much longer than the limit the later side may run before it is said not to end.
	laterFactor = 32
	// maxShrinks bounds the runs that simplify a counterexample.
	maxShrinks = 200
)

// trial is the check of one function.
type trial struct {
	*checker
	result *Function
	facts  survey

	work    int64
	cause   string     // why the first run that did not count did not
	defined []scenario // the runs that were compared
	failing scenario
	reached map[ir.Block]bool
}

func newTrial(c *checker, g, other *ir.Global, result *Function) *trial {
	t := &trial{checker: c, result: result, reached: map[ir.Block]bool{}}
	t.facts = surveyOf(c.before, g)
	t.facts.addGlobals(surveyOf(c.after, other).globals)
	c.before.aim(g, &t.facts)
	c.after.aim(other, &t.facts)
	for range g.Body.Blocks() {
		result.Blocks++
	}
	return t
}

// search draws scenarios until enough have been compared, and goes on for a while if blocks are left.
func (t *trial) search() {
	random := rand.New(rand.NewPCG(t.Seed, hashText(t.result.Name)))
	for n := 0; n < attemptsPerRun*t.Runs && t.work < budgetInRuns*t.Steps && t.proceed(); n++ {
		if t.attempt(t.draw(random, n)); t.failing != nil {
			t.shrink()
			return
		}
		enough := t.result.Runs >= t.Runs && (len(t.reached) == t.result.Blocks || t.result.Runs >= 2*t.Runs)
		if enough || !t.before.hadInputs() {
			return
		}
	}
}

// draw makes a fresh scenario, or varies one that was defined: that keeps indices in range while the rest changes.
func (t *trial) draw(random *rand.Rand, n int) scenario {
	s := make(scenario, 1+t.before.function.Body.NumArgs())
	if len(t.defined) > 0 && n%2 == 1 {
		copy(s, t.defined[random.IntN(len(t.defined))])
		for range 1 + random.IntN(2) {
			s[random.IntN(len(s))] = randomGene(random)
		}
		return s
	}
	for i := range s {
		switch {
		case n < plainGenes:
			s[i] = gene((n + 1) % plainGenes)
		case n%4 == 2 && n/4 <= edgeGenes-plainGenes+len(t.facts.constants):
			s[i] = gene(plainGenes + n/4 - 1)
		case n%8 == 0:
			s[i] = gene(random.IntN(plainGenes))
		default:
			s[i] = randomGene(random)
		}
	}
	return s
}

// standing is what one run amounts to.
type standing uint8

const (
	agrees standing = iota
	disagrees
	void
	outsideAssumption
)

// run tries a scenario on both sides. The difference of a void run holds only its cause, in Before.
func (t *trial) run(s scenario) (standing, difference) {
	before, after := t.before, t.after
	before.run(s)
	t.work += before.work()
	switch {
	case before.outcome.LeftMember:
		return outsideAssumption, difference{}
	case !before.finished():
		return void, difference{before: before.ending()}
	}
	after.run(s)
	t.work += after.work()
	status := after.outcome.Status
	if !after.finished() && status != interp.Undefined && (status != interp.OverLimit || after.outcome.Steps < after.maxSteps) {
		return void, difference{before: "on the later side, " + after.ending()}
	}
	d, found := compareRuns(before, after)
	switch {
	case !found:
		return agrees, d
	case before.outcome.Chose || after.outcome.Chose:
		return void, difference{before: "what it does rests on a frozen value or on an address"}
	case t.facts.invariant:
		return void, difference{before: "it may write to memory that llvm.invariant.start has frozen"}
	}
	return disagrees, d
}

func (t *trial) attempt(s scenario) {
	switch verdict, d := t.run(s); verdict {
	case outsideAssumption:
		t.result.Outside++
	case void:
		t.result.Undefined++
		t.cause = cmp.Or(t.cause, d.before)
	case disagrees:
		t.failing = s
		fallthrough
	case agrees:
		t.result.Runs++
		t.defined = append(t.defined, s)
		t.noteCoverage()
	}
}

func (t *trial) noteCoverage() {
	if len(t.reached) == t.result.Blocks {
		return
	}
	g := t.before.function
	for b := range g.Body.Blocks() {
		if t.before.vm.Covered(g, b) {
			t.reached[b] = true
		}
	}
}

// shrink makes each input as plain as it can be while the sides still differ.
func (t *trial) shrink() {
	t.work = 0
	for i, tries := 0, 0; i < len(t.failing); i++ {
		for plain := gene(0); plain < min(plainGenes, t.failing[i]) && tries < maxShrinks && t.work < budgetInRuns*t.Steps; plain++ {
			s := slices.Clone(t.failing)
			s[i], tries = plain, tries+1
			if verdict, _ := t.run(s); verdict == disagrees {
				t.failing = s
			}
		}
	}
}

func (t *trial) conclude() {
	r := t.result
	r.Covered = len(t.reached)
	switch {
	case t.failing != nil:
		t.before.narrates = true
		_, d := t.run(t.failing)
		t.before.narrates = false
		r.Counterexample = &Counterexample{Inputs: t.before.story, What: d.what, Before: d.before, After: d.after, Replay: t.failing.replay(r.Name)}
		r.Verdict, r.Summary = Differs, fmt.Sprintf("differs in %s: %s before, %s after", d.what, d.before, d.after)
	case r.Runs > 0:
		r.Verdict = NoDifference
		r.Summary = fmt.Sprintf("no difference in %s, %d of %s covered", counted(r.Runs, "run"), r.Covered, counted(r.Blocks, "block"))
		if r.Outside > 0 {
			r.Summary += fmt.Sprintf("; in %d more an index left its member, which decompose-structs assumes none does", r.Outside)
		}
	default:
		r.Summary = "unchecked: " + cmp.Or(t.cause, "in every run an index left its member, which decompose-structs assumes none does")
	}
}
