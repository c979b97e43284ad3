package posix

import (
	"errors"
	"strings"
)

type byteSet [4]uint64

var anyButNewline = byteSet{^uint64(1 << '\n'), ^uint64(0), ^uint64(0), ^uint64(0)}

func (s *byteSet) has(c byte) bool { return s[c>>6]>>(c&63)&1 != 0 }

func (s *byteSet) add(first, last byte) {
	for c := int(first); c <= int(last); c++ {
		s[c>>6] |= 1 << (c & 63)
	}
}

// classes gives each named class as pairs of first and last bytes.
var classes = [...]struct{ name, ranges string }{
	{"alnum", "09AZaz"}, {"alpha", "AZaz"}, {"blank", "  \t\t"}, {"cntrl", "\x01\x1f\x7f\x7f"},
	{"digit", "09"}, {"graph", "!~"}, {"lower", "az"}, {"print", " ~"},
	{"punct", "!/:@[`{~"}, {"space", "\t\r  "}, {"upper", "AZ"}, {"xdigit", "09AFaf"},
}

var (
	errBrackets = errors.New("brackets ([ ]) not balanced")
	errRange    = errors.New("invalid character range")
	errClass    = errors.New("invalid character class")
	errCollate  = errors.New("invalid collating element")
)

// bracket reads what follows a '['. A backslash is an ordinary member.
func (p *Parser) bracket() *Node {
	if p.eat("[:<:]]") {
		return &Node{kind: wordStart}
	}
	if p.eat("[:>:]]") {
		return &Node{kind: wordEnd}
	}
	set, negated := new(byteSet), p.eat("^")
	if p.eat("]") {
		set.add(']', ']')
	} else if p.eat("-") {
		set.add('-', '-')
	}
	for p.rest != "" && p.rest[0] != ']' {
		p.member(set)
	}
	if !p.eat("]") {
		p.fail(errBrackets)
	}
	for c := byte('a'); p.Fold && c <= 'z'; c++ {
		if upper := c - 'a' + 'A'; set.has(c) || set.has(upper) {
			set.add(c, c)
			set.add(upper, upper)
		}
	}
	for i := 0; negated && i < len(set); i++ {
		set[i] = anyButNewline[i] &^ set[i]
	}
	return &Node{kind: oneOf, set: set}
}

func (p *Parser) member(set *byteSet) {
	switch {
	case p.eat("[:"):
		p.class(set)
	case p.rest[0] == '-' && !strings.HasPrefix(p.rest, "-]"):
		p.fail(errRange)
	default:
		first := p.element()
		last := first
		if len(p.rest) > 1 && p.rest[1] != ']' && p.eat("-") {
			last = p.element()
		}
		if last < first {
			p.fail(errRange)
		}
		set.add(first, last)
	}
}

func (p *Parser) class(set *byteSet) {
	for _, class := range classes {
		if strings.HasPrefix(p.rest, class.name) && p.eat(class.name+":]") {
			for i := 0; i < len(class.ranges); i += 2 {
				set.add(class.ranges[i], class.ranges[i+1])
			}
			return
		}
	}
	p.fail(errClass)
}

// element reads one byte, which may be spelled [.c.] or [=c=].
func (p *Parser) element() byte {
	text := p.rest
	if !p.eat("[.") && !p.eat("[=") {
		p.rest = text[1:]
		return text[0]
	}
	if len(text) < len("[.c.]") || text[3] != text[1] || text[4] != ']' {
		p.fail(errCollate)
		return 0
	}
	p.rest = text[len("[.c.]"):]
	return text[2]
}

func isWord(c byte) bool { return isDigit(c) || c == '_' || 'a' <= lower(c) && lower(c) <= 'z' }

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c - 'A' + 'a'
	}
	return c
}
