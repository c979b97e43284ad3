package posix

import (
	"slices"
	"strings"
)

// Besides the kinds of node that match without a choice, a program has these steps.
const (
	fork = repeat + 1 + iota // go on, and later try target
	jump
	save
)

// maxSteps bounds a program, which nested counts can make huge.
const maxSteps = 1 << 20

type step struct {
	kind   kind
	target int32 // of a fork or a jump; the slot of a save; the group of a back-reference
	row    int32 // numbers the forks
	text   string
	set    *byteSet
}

// program is a compiled expression.
type program struct {
	steps []step
	forks int
	// joints are the steps at which the expression's outermost items begin.
	joints []int32
	// referred lists the groups that back-references name.
	referred []int
	groups   int

	// needle is the longest text that every match holds, and lead the text that every match starts with.
	needle, lead string
	multiline    bool // a match may hold a newline
	// branching is set if the first way to match need not give each item, from the left, the most text.
	branching bool
	effort    int
}

func (p *program) compile(parts []*Node) {
	*p = program{steps: p.steps[:0], joints: p.joints[:0], referred: p.referred[:0]}
	for _, part := range parts {
		p.outermost(part)
	}
	p.joints = append(p.joints, p.here())
}

func (p *program) here() int32 { return int32(len(p.steps)) }

func (p *program) outermost(n *Node) {
	if n.kind == group || n.kind == sequence {
		p.enclose(n, p.outermost)
		return
	}
	if n.kind == literal && len(n.text) > len(p.needle) {
		p.needle = n.text
	}
	if n.kind == literal && len(p.joints) == 0 {
		p.lead = n.text
	}
	p.joints = append(p.joints, p.here())
	p.emit(n)
}

func (p *program) enclose(n *Node, emit func(*Node)) {
	if p.groups = max(p.groups, n.number); n.kind == group {
		p.steps = append(p.steps, step{kind: save, target: int32(2 * n.number)})
	}
	for _, part := range n.parts {
		emit(part)
	}
	if n.kind == group {
		p.steps = append(p.steps, step{kind: save, target: int32(2*n.number + 1)})
	}
}

func (p *program) emit(n *Node) {
	if p.effort++; p.effort > maxSteps {
		return
	}
	switch n.kind {
	case group, sequence:
		p.enclose(n, p.emit)
	case choice:
		p.emitChoice(n.parts)
	case repeat:
		p.emitRepeat(n.parts[0], n.min, n.max)
	default:
		if n.kind == backReference && !slices.Contains(p.referred, n.number) {
			p.referred = append(p.referred, n.number)
		}
		p.multiline = p.multiline || strings.Contains(n.text, "\n") || n.set != nil && n.set.has('\n')
		p.steps = append(p.steps, step{kind: n.kind, text: n.text, set: n.set, target: int32(n.number)})
	}
}

// open adds a fork or a jump whose target is still to come.
func (p *program) open(k kind) int32 {
	p.steps = append(p.steps, step{kind: k, row: int32(p.forks)})
	if k == fork {
		p.forks++
	}
	return p.here() - 1
}

func (p *program) land(from ...int32) {
	for _, at := range from {
		p.steps[at].target = p.here()
	}
}

func (p *program) emitChoice(branches []*Node) {
	p.branching = true
	var exits []int32
	for _, branch := range branches[:len(branches)-1] {
		next := p.open(fork)
		p.emit(branch)
		exits = append(exits, p.open(jump))
		p.land(next)
	}
	p.emit(branches[len(branches)-1])
	p.land(exits...)
}

func (p *program) emitRepeat(body *Node, least, most int) {
	p.branching = p.branching || body.kind == group
	for range least {
		p.emit(body)
	}
	if most == unbounded {
		loop := p.open(fork)
		p.emit(body)
		p.steps = append(p.steps, step{kind: jump, target: loop})
		p.land(loop)
		return
	}
	var exits []int32
	for range most - least {
		exits = append(exits, p.open(fork))
		p.emit(body)
	}
	p.land(exits...)
}
