package posix

import "strings"

// A search may take so many forks. Without back-references it meets each fork once at each byte.
const (
	baseBudget    = 1 << 26
	budgetPerByte = 256
	boundForkCost = 64 // a fork that needs seenBound is that much dearer
	maxSeenWords  = 1 << 24
	maxPending    = 1 << 24
	maxBound      = 1 << 19
)

// walk is the state of a depth-first search through a program, which visits no state twice.
type walk struct {
	text    string
	slots   []int
	pending []task
	budget  int64

	// seen has a bit for each fork at each position from origin to furthest.
	seen             []uint64
	origin, furthest int
	// seenBound stands in for seen once a group that is referred to has begun.
	seenBound map[boundState]struct{}
}

// task is a place to go on from or, if step is negative, the value to put back in slot ^step.
type task struct{ step, at int32 }

// MaxReference is the last group that a back-reference can name.
const MaxReference = 9

type boundState struct {
	task
	slots [2 * MaxReference]int32
}

func (w *walk) forget(origin int) { w.seen, w.origin, w.furthest = w.seen[:0], origin, origin }

// explore reports each position at which a path from one step reaches another, greedy paths first.
func (m *Matcher) explore(from, to int32, at int, reached func(at int)) {
	m.pending = append(m.pending[:0], task{from, int32(at)})
	for len(m.pending) > 0 {
		t := m.pending[len(m.pending)-1]
		if m.pending = m.pending[:len(m.pending)-1]; t.step < 0 {
			m.slots[^t.step] = int(t.at)
		} else if end := m.follow(t.step, to, int(t.at)); end >= 0 {
			reached(end)
		}
	}
}

// follow takes one path, and returns where it reaches the step to, or -1.
func (m *Matcher) follow(pc, to int32, at int) int {
	for pc != to && at >= 0 {
		s := &m.steps[pc]
		switch pc++; s.kind {
		case oneOf:
			if at == len(m.text) || !s.set.has(m.text[at]) {
				return -1
			}
			at++
		case fork:
			if !m.firstVisit(s.row, at) {
				return -1
			}
			m.pending = append(m.pending, task{s.target, int32(at)})
		case jump:
			pc = s.target
		case save:
			m.pending = append(m.pending, task{^s.target, int32(m.slots[s.target])})
			m.slots[s.target] = at
		default:
			at = m.pass(s, at)
		}
	}
	return at
}

// pass returns the position after a literal, a back-reference or an anchor, or -1.
func (m *Matcher) pass(s *step, at int) int {
	before, after := byte('\n'), byte('\n')
	if at > 0 {
		before = m.text[at-1]
	}
	if at < len(m.text) {
		after = m.text[at]
	}
	ok, length := false, len(s.text)
	switch s.kind {
	case literal:
		ok = m.startsWith(m.text[at:], s.text)
	case backReference:
		start, end := m.slots[2*s.target], m.slots[2*s.target+1]
		ok, length = 0 <= start && start <= end && strings.HasPrefix(m.text[at:], m.text[start:end]), end-start
	case lineStart:
		ok = before == '\n'
	case lineEnd:
		ok = after == '\n'
	case wordStart:
		ok = !isWord(before) && isWord(after)
	case wordEnd:
		ok = isWord(before) && !isWord(after)
	}
	if !ok {
		return -1
	}
	return at + length
}

func (m *Matcher) firstVisit(row int32, at int) bool {
	bit := (at-m.origin)*m.forks + int(row)
	if m.budget--; m.budget <= 0 || bit>>6 > maxSeenWords || len(m.pending) > maxPending || len(m.seenBound) > maxBound {
		m.budget = 0
		return false
	}
	for _, number := range m.referred {
		if m.slots[2*number] >= 0 {
			return m.firstBoundVisit(row, at)
		}
	}
	m.furthest = max(m.furthest, at)
	for bit>>6 >= len(m.seen) {
		m.seen = append(m.seen, 0)
	}
	word := m.seen[bit>>6]
	m.seen[bit>>6] |= 1 << (bit & 63)
	return m.seen[bit>>6] != word
}

func (m *Matcher) firstBoundVisit(row int32, at int) bool {
	state := boundState{task: task{row, int32(at)}}
	for i, number := range m.referred {
		state.slots[2*i], state.slots[2*i+1] = int32(m.slots[2*number]), int32(m.slots[2*number+1])
	}
	if m.seenBound == nil {
		m.seenBound = map[boundState]struct{}{}
	}
	known := len(m.seenBound)
	m.seenBound[state] = struct{}{}
	m.budget -= boundForkCost
	return len(m.seenBound) > known
}
