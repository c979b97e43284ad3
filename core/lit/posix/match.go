package posix

import (
	"errors"
	"slices"
	"strings"
)

// ErrTooCostly refuses a search that would take too much time or memory.
var ErrTooCostly = errors.New("the regular expression is too costly to match on this input")

// Matcher searches for one expression at a time, and keeps its storage from one to the next.
type Matcher struct {
	Fold bool // ignore the case of ASCII letters in literals

	program
	walk
	found []int
}

// Compile makes the concatenation of parts the expression to search for.
func (m *Matcher) Compile(parts ...*Node) { m.compile(parts) }

// Find returns nil, or the start and end of the first match and then of each group, -1 for one that
// took no part. The next call overwrites them. Both ends of text count as ends of lines.
func (m *Matcher) Find(text string) ([]int, error) { return m.FindFrom(text, 0) }

// FindFrom is Find for a match that starts at from or later.
func (m *Matcher) FindFrom(text string, from int) ([]int, error) {
	if m.effort > maxSteps {
		return nil, ErrTooCostly
	}
	m.text, m.found = text, m.found[:0]
	m.slots = slices.Grow(m.slots[:0], 2*m.groups+2)[:2*m.groups+2]
	for i := range m.slots {
		m.slots[i] = -1
	}
	m.budget = baseBudget + budgetPerByte*int64(len(text))
	m.forget(from)
	for from <= len(text) && m.budget > 0 {
		first, last := m.candidates(from)
		if first < 0 {
			break
		}
		for at := first; at <= last && m.budget > 0; at++ {
			if m.matchAt(at) && m.budget > 0 {
				return m.found, nil
			}
		}
		from = last + 1
	}
	if m.budget <= 0 {
		return nil, ErrTooCostly
	}
	return nil, nil
}

// candidates returns the next run of places at which a match could start, or -1.
func (m *Matcher) candidates(from int) (first, last int) {
	hit := m.index(m.text[from:], m.needle)
	switch {
	case hit < 0:
		return -1, -1
	case m.needle == "":
		return from, len(m.text)
	case m.needle == m.lead:
		return from + hit, from + hit
	case m.multiline:
		return from, from + hit
	}
	return from + strings.LastIndexByte(m.text[from:from+hit], '\n') + 1, from + hit
}

func (m *Matcher) index(text, needle string) int {
	if !m.Fold {
		return strings.Index(text, needle)
	}
	for i := 0; i+len(needle) <= len(text); i++ {
		if m.startsWith(text[i:], needle) {
			return i
		}
	}
	return -1
}

func (m *Matcher) startsWith(text, prefix string) bool {
	if !m.Fold || len(text) < len(prefix) {
		return strings.HasPrefix(text, prefix)
	}
	for i := range len(prefix) {
		if lower(text[i]) != lower(prefix[i]) {
			return false
		}
	}
	return true
}

// matchAt finds the longest match that starts at start.
func (m *Matcher) matchAt(start int) bool {
	if m.lead != "" && !m.startsWith(m.text[start:], m.lead) {
		return false
	}
	// What failed from an earlier start fails from this one too, so it is kept while it can be met again.
	if start > m.furthest {
		m.forget(start)
	}
	m.seenBound = nil
	m.explore(0, m.here(), start, func(end int) {
		if len(m.found) == 0 || end > m.found[1] {
			m.found = append(m.found[:0], m.slots...)
			m.found[0], m.found[1] = start, end
		}
	})
	if len(m.found) > 2 && m.branching && len(m.referred) == 0 {
		m.favourLeft()
	}
	return len(m.found) > 0
}

// favourLeft divides the match again, giving each outermost item in turn the most text that it can take.
func (m *Matcher) favourLeft() {
	at, end := m.found[0], m.found[1]
	var ends []int
	from := int32(0)
	for _, to := range m.joints {
		m.forget(at)
		ends = ends[:0]
		m.explore(from, to, at, func(end int) { ends = append(ends, end) })
		slices.Sort(ends)
		m.forget(at)
		next, fits := at, false
		for i := len(ends) - 1; i >= 0 && !fits; i-- {
			next = ends[i]
			m.explore(to, m.here(), next, func(last int) { fits = fits || last == end })
		}
		m.forget(at)
		m.explore(from, to, at, func(last int) {
			for slot := 2; last == next && slot < len(m.slots); slot++ {
				if m.slots[slot] >= 0 {
					m.found[slot] = m.slots[slot]
				}
			}
		})
		from, at = to, next
	}
}
