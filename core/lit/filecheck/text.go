package filecheck

import (
	"fmt"
	"slices"
	"strings"
)

// file is a named text as it is matched: with plain newlines and, by default, one space for each run of blanks.
type file struct {
	name, text string
	lineStarts []int
}

func newFile(name, text string, strict bool) *file {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if strict {
		return &file{name: name, text: text}
	}
	squeezed, wasBlank := make([]byte, 0, len(text)), false
	for i := range len(text) {
		c := text[i]
		if c == '\t' {
			c = ' '
		}
		if c != ' ' || !wasBlank {
			squeezed = append(squeezed, c)
		}
		wasBlank = c == ' '
	}
	return &file{name: name, text: string(squeezed)}
}

func (f *file) whole() span { return span{f, 0, len(f.text)} }

func (f *file) lines() []int {
	if f.lineStarts == nil {
		f.lineStarts = []int{0}
		for line := range strings.Lines(f.text) {
			if strings.HasSuffix(line, "\n") {
				f.lineStarts = append(f.lineStarts, f.lineStarts[len(f.lineStarts)-1]+len(line))
			}
		}
	}
	return f.lineStarts
}

// lineOf counts from 1.
func (f *file) lineOf(offset int) int {
	line, _ := slices.BinarySearch(f.lines(), offset+1)
	return line
}

// line returns a line with its newline.
func (f *file) line(number int) span {
	s := span{f, f.lines()[number-1], len(f.text)}
	if number < len(f.lines()) {
		s.end = f.lines()[number]
	}
	return s
}

// span is a part of a file. Parsers consume it from the front.
type span struct {
	*file
	start, end int
}

func (s span) String() string         { return s.text[s.start:s.end] }
func (s span) empty() bool            { return s.start == s.end }
func (s span) point() span            { return s.first(0) }
func (s span) first(n int) span       { return span{s.file, s.start, s.start + n} }
func (s span) skip(n int) span        { return span{s.file, s.start + n, s.end} }
func (s span) has(prefix string) bool { return strings.HasPrefix(s.String(), prefix) }

func (s *span) eat(prefix string) bool {
	found := s.has(prefix)
	if found {
		s.start += len(prefix)
	}
	return found
}

func (s *span) eatWhile(test func(byte) bool) string {
	start := s.start
	for s.start < s.end && test(s.text[s.start]) {
		s.start++
	}
	return s.text[start:s.start]
}

func (s *span) eatBlanks() { s.eatWhile(isBlank) }

func (s *span) trimEnd() {
	for s.end > s.start && isBlank(s.text[s.end-1]) {
		s.end--
	}
}

// cut splits s around the first separator. Without one, before is all of s.
func (s span) cut(separator string) (before, after span, found bool) {
	i := strings.Index(s.String(), separator)
	if i < 0 {
		return s, s.skip(s.end - s.start), false
	}
	return s.first(i), s.skip(i + len(separator)), true
}

func isBlank(c byte) bool    { return c == ' ' || c == '\t' }
func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isNameByte(c byte) bool { return isDigit(c) || c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }
func isWordByte(c byte) bool { return isNameByte(c) || c == '-' }

// Problem is a fault in the checks or the options.
type Problem struct {
	Message string
	Status  int // FileCheck's exit status, if the problem ends the run
	at      span
}

const statusBadChecks = 2

func (s span) errorf(format string, args ...any) *Problem {
	return &Problem{Message: fmt.Sprintf(format, args...), Status: statusBadChecks, at: s}
}

// Line returns the problem's line in the named file, or 0 if it lies elsewhere.
func (p *Problem) Line(fileName string) int {
	if p.at.file == nil || p.at.name != fileName {
		return 0
	}
	return p.at.lineOf(p.at.start)
}

// Render formats the problem for a terminal.
func (p *Problem) Render(color bool) string {
	out := printer{color: color}
	out.message(p.at.point(), "error", p.Message)
	return out.String()
}
