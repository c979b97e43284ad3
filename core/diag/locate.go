package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Locate sorts diagnostics by place and gives each its line and columns, in one walk over the source.
func Locate(source string, items []Diagnostic) {
	slices.SortStableFunc(items, func(a, b Diagnostic) int { return cmp.Compare(a.Pos, b.Pos) })
	line, lineStart, counted := 1, 0, 0
	for i := range items {
		d := &items[i]
		if d.Pos == NoPos {
			continue
		}
		offset := min(d.Pos.Offset(), len(source))
		passed := source[counted:offset]
		if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
			line += strings.Count(passed, "\n")
			lineStart = counted + last + 1
		}
		counted = offset
		d.Line, d.Column = line, offset-lineStart+1
		d.EndColumn = d.Column + wordLength(source[offset:])
	}
}

func wordLength(text string) int {
	_, first := utf8.DecodeRuneInString(text)
	if first == 0 || text[0] == '\n' || text[0] == '\r' {
		return 0
	}
	if length := strings.IndexAny(text[first:], " \t\r\n,()[]{}<>"); length >= 0 {
		return first + length
	}
	return len(text)
}

// excerptReach is how much of a long line is shown on each side of the caret.
const excerptReach = 200

// Render formats a located diagnostic for a terminal, with the source line and a caret.
func (d *Diagnostic) Render(fileName, source string) string {
	if d.Line == 0 {
		return fmt.Sprintf("%s: %s\n", d.Severity, d.Message)
	}
	offset := min(d.Pos.Offset(), len(source))
	before := source[offset-min(d.Column-1, excerptReach) : offset]
	after, _, _ := strings.Cut(source[offset:min(offset+excerptReach, len(source))], "\n")
	return fmt.Sprintf("%s:%d:%d: %s: %s\n%s\n%s^\n", fileName, d.Line, d.Column, d.Severity, d.Message,
		strings.Map(printable, before+strings.TrimRight(after, "\r")), strings.Repeat(" ", utf8.RuneCountInString(before)))
}

// printable keeps control characters in the user's text from driving the terminal.
func printable(r rune) rune {
	if r < ' ' || r == 0x7f {
		return ' '
	}
	return r
}
