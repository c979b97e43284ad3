// Package posix matches POSIX extended regular expressions as LLVM's tools do: on bytes, leftmost
// and then longest, with back-references, and with no newline in `.` or in a negated set. Go's
// regexp has no back-references, reads UTF-8, and picks other submatches.
package posix

import (
	"errors"
	"strings"
)

type kind uint8

const (
	literal kind = iota
	oneOf
	lineStart
	lineEnd
	wordStart
	wordEnd
	backReference
	group
	sequence
	choice
	repeat
)

const (
	unbounded = -1
	maxCount  = 255 // POSIX's RE_DUP_MAX
	maxDepth  = 200
)

// Node is a part of an expression.
type Node struct {
	kind     kind
	text     string
	set      *byteSet
	parts    []*Node
	number   int // of a group, or of the one referred to
	min, max int
}

// Literal matches text as it stands.
func Literal(text string) *Node { return &Node{text: text} }

// Capture makes a part the group with the given number.
func Capture(number int, part *Node) *Node {
	return &Node{kind: group, number: number, parts: []*Node{part}}
}

// BackReference matches what a group matched.
func BackReference(number int) *Node { return &Node{kind: backReference, number: number} }

// Parser reads the parts of one expression, and numbers their groups from 1.
type Parser struct {
	Fold   bool // ignore the case of ASCII letters in sets
	Groups int

	rest   string
	depth  int
	before int   // the groups of earlier parts
	closed []int // the groups of this part that have ended, from 1
	err    error
}

// The messages are those of regerror(3), which tests look for.
var (
	errRepeat  = errors.New("repetition-operator operand invalid")
	errParens  = errors.New("parentheses not balanced")
	errEmpty   = errors.New("empty (sub)expression")
	errBraces  = errors.New("braces not balanced")
	errCount   = errors.New("invalid repetition count(s)")
	errEscape  = errors.New(`trailing backslash (\)`)
	errBackRef = errors.New("invalid backreference number")
	errDepth   = errors.New("groups are nested too deeply")
)

// Parse reads one part.
func (p *Parser) Parse(text string) (*Node, error) {
	p.rest, p.err, p.before, p.closed = text, nil, p.Groups, p.closed[:0]
	n := p.choice()
	if p.rest != "" {
		p.fail(errParens)
	}
	return n, p.err
}

// Group reads one part, which may be empty, as a group. It also returns the group's number.
func (p *Parser) Group(text string) (n *Node, number int, err error) {
	p.Groups++
	n = &Node{kind: group, number: p.Groups}
	if text != "" {
		n.parts = make([]*Node, 1)
		n.parts[0], err = p.Parse(text)
	}
	return n, n.number, err
}

func (p *Parser) fail(err error) {
	if p.rest = ""; p.err == nil {
		p.err = err
	}
}

func (p *Parser) eat(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *Parser) choice() *Node {
	branches := []*Node{p.sequence()}
	for p.eat("|") {
		branches = append(branches, p.sequence())
	}
	if len(branches) == 1 {
		return branches[0]
	}
	return &Node{kind: choice, parts: branches}
}

func (p *Parser) sequence() *Node {
	var parts []*Node
	for p.rest != "" && p.rest[0] != '|' && p.rest[0] != ')' {
		parts = append(parts, p.repetition(p.atom()))
	}
	switch {
	case len(parts) == 1:
		return parts[0]
	case len(parts) > 1:
	case p.depth == 0 && strings.HasPrefix(p.rest, ")"):
		p.fail(errParens)
	default:
		p.fail(errEmpty)
	}
	return &Node{kind: sequence, parts: parts}
}

func (p *Parser) atom() *Node {
	if p.atRepetition() {
		p.fail(errRepeat)
		return Literal("")
	}
	first := p.rest[:1]
	switch p.rest = p.rest[1:]; first {
	case "(":
		return p.group()
	case "^":
		return &Node{kind: lineStart}
	case "$":
		return &Node{kind: lineEnd}
	case ".":
		return &Node{kind: oneOf, set: &anyButNewline}
	case "[":
		return p.bracket()
	case `\`:
		return p.escape()
	}
	return Literal(first)
}

func (p *Parser) group() *Node {
	p.Groups++
	n := &Node{kind: group, number: p.Groups}
	switch p.depth++; {
	case p.depth > maxDepth:
		p.fail(errDepth)
	case p.rest != "" && p.rest[0] != ')':
		n.parts = []*Node{p.choice()}
	}
	if p.depth--; !p.eat(")") {
		p.fail(errParens)
	}
	p.closed = append(p.closed, n.number-p.before)
	return n
}

func (p *Parser) escape() *Node {
	if p.rest == "" {
		p.fail(errEscape)
		return Literal("")
	}
	escaped := p.rest[:1]
	if p.rest = p.rest[1:]; escaped == "0" || !isDigit(escaped[0]) {
		return Literal(escaped)
	}
	// As in LLVM, a reference must be valid within its part, yet counts the groups of the whole.
	for _, number := range p.closed {
		if number == int(escaped[0]-'0') {
			return BackReference(number)
		}
	}
	p.fail(errBackRef)
	return Literal("")
}

func (p *Parser) atRepetition() bool {
	return p.rest != "" && (strings.IndexByte("*+?", p.rest[0]) >= 0 || p.rest[0] == '{' && len(p.rest) > 1 && isDigit(p.rest[1]))
}

func (p *Parser) repetition(operand *Node) *Node {
	if !p.atRepetition() {
		return operand
	}
	n := &Node{kind: repeat, parts: []*Node{operand}, max: unbounded}
	switch {
	case operand.kind == lineStart:
		p.fail(errRepeat)
	case p.eat("+"):
		n.min = 1
	case p.eat("?"):
		n.max = 1
	case p.eat("{"):
		p.bounds(n)
	default:
		p.eat("*")
	}
	return n
}

func (p *Parser) bounds(n *Node) {
	n.min = p.count()
	if n.max = n.min; p.eat(",") {
		n.max = p.count()
	}
	switch {
	case !strings.Contains(p.rest, "}"):
		p.fail(errBraces)
	case !p.eat("}") || max(n.min, n.max) > maxCount || n.max != unbounded && n.max < n.min:
		p.fail(errCount)
	}
}

func (p *Parser) count() int {
	count := unbounded
	for ; p.rest != "" && isDigit(p.rest[0]); p.rest = p.rest[1:] {
		count = min(max(count, 0)*10+int(p.rest[0]-'0'), maxCount+1)
	}
	return count
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
