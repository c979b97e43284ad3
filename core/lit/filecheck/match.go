package filecheck

import (
	"slices"
	"strings"

	"splinter/core/lit/posix"
)

// Report is the result of matching.
type Report struct {
	Passed bool

	*Checks
	input    *file
	original string
	findings []*finding // the failures, and what else the verbosity asks for
}

type matcher struct {
	*Report
	abandoned bool
	defined   []*variable // since the last label

	// These describe the latest search.
	regex  posix.Matcher
	nodes  []*posix.Node
	values []value
	groups []int
}

// Match checks an input. Labels divide it into blocks, and a failure ends only its own block.
func (c *Checks) Match(name, text string) *Report {
	m := matcher{Report: &Report{Passed: true, Checks: c, input: newFile(name, text, c.options.StrictWhitespace), original: text}}
	m.regex.Fold = c.options.IgnoreCase
	for _, v := range c.variables {
		m.defined = append(m.defined, v)
	}
	rest := m.input.whole()
	for checks := c.checks; len(checks) > 0 && !m.abandoned; {
		block, count := rest, len(checks)
		if i := slices.IndexFunc(checks, func(c check) bool { return c.kind == label }); i >= 0 {
			f := m.search(checks[i].directive, rest)
			if !m.record(f) {
				break
			}
			block.end, rest.start, count = f.match.end, f.match.end, i+1
		}
		if c.options.ScopeVariables && len(checks) < len(c.checks) {
			m.forgetLocals()
		}
		for _, check := range checks[:count] {
			if !m.check(check, &block) {
				break
			}
		}
		checks = checks[count:]
	}
	return m.Report
}

func (m *matcher) forgetLocals() {
	for _, v := range m.defined {
		if v.name[0] != '$' {
			v.hasText, v.number = false, nil
		}
	}
	m.defined = m.defined[:0]
}

// record notes the result of the latest search, and reports whether it is no failure.
func (m *matcher) record(f finding) bool {
	verbosity := 2
	switch {
	case f.verdict.failed():
		verbosity, m.Passed = 0, false
	case f.verdict == matched && f.kind != endOfInput:
		verbosity = 1
	}
	f.passed = !f.verdict.failed()
	if m.options.Verbosity >= verbosity {
		kept := f
		m.explain(&kept)
		if m.findings = append(m.findings, &kept); !f.passed {
			f.failure = &kept
		}
	}
	return f.passed
}

// check matches one directive and those before it, and consumes the input up to the end of the match.
func (m *matcher) check(c check, rest *span) bool {
	nots, ok := m.unordered(c.before, rest)
	skipped := *rest
	for i := 0; ok && i < c.count; i++ {
		f := m.search(c.directive, *rest)
		if f.repetition = i + 1; f.found() && i == 0 {
			skipped.end = f.match.start
			if !c.allows(skipped) {
				f.verdict = wrongLine
			}
		}
		// An empty match that does not move on would repeat for ever.
		if ok = m.record(f); !ok || f.match.end == rest.start {
			break
		}
		rest.start = f.match.end
	}
	return ok && m.exclude(nots, skipped)
}

// allows reports whether a match may lie that far after the one before.
func (d *directive) allows(skipped span) bool {
	switch d.kind {
	case next, empty:
		return lineBreaks(skipped.String()) == 1
	case same:
		return lineBreaks(skipped.String()) == 0
	}
	return true
}

// lineBreaks counts up to two.
func lineBreaks(text string) (count int) {
	for ; count < 2; count++ {
		i := strings.IndexAny(text, "\n\r")
		if i < 0 {
			break
		}
		if text = text[i:]; strings.HasPrefix(text, "\r\n") || strings.HasPrefix(text, "\n\r") {
			text = text[1:]
		}
		text = text[1:]
	}
	return count
}

// exclude searches for all the NOT directives, so that each failure is reported.
func (m *matcher) exclude(nots []*directive, in span) bool {
	ok := true
	for _, d := range nots {
		f := m.search(d, in)
		switch f.verdict {
		case matched:
			f.verdict = excluded
		case missing:
			f.verdict = absent
		}
		ok = m.record(f) && ok
	}
	return ok
}

// unordered matches groups of DAG directives with NOT directives between them. It returns the NOTs after the last group.
func (m *matcher) unordered(directives []*directive, rest *span) (nots []*directive, ok bool) {
	nots = slices.Clip(m.implicit)
	var taken []span
	for i, d := range directives {
		if d.kind == not {
			nots = append(nots, d)
			continue
		}
		if taken, ok = m.place(d, *rest, taken); !ok {
			return nil, false
		}
		if i+1 < len(directives) && directives[i+1].kind == dag {
			continue
		}
		if !m.exclude(nots, rest.first(taken[0].start-rest.start)) {
			return nil, false
		}
		rest.start, nots, taken = taken[len(taken)-1].end, nil, taken[:0]
	}
	return nots, true
}

// place adds to taken, which is sorted, the first match that overlaps none of it.
func (m *matcher) place(d *directive, in span, taken []span) ([]span, bool) {
	for i := 0; ; i++ {
		f := m.search(d, in)
		if !f.found() {
			return nil, m.record(f)
		}
		if m.options.AllowDAGOverlap && len(taken) > 0 {
			taken[0].start, taken[0].end = min(taken[0].start, f.match.start), max(taken[0].end, f.match.end)
			return taken, m.record(f)
		}
		ahead, _ := slices.BinarySearchFunc(taken[i:], f.match.start+1, func(s span, end int) int { return s.end - end })
		if i += ahead; i == len(taken) || f.match.end <= taken[i].start {
			return slices.Insert(taken, i, f.match), m.record(f)
		}
		f.verdict, f.overlapped, in.start = discarded, taken[i], taken[i].end
		m.record(f)
	}
}
