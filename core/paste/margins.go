package paste

import (
	"slices"
	"strconv"
	"strings"

	"splinter/core/syntax"
)

// line is one line of the draft.
type line struct {
	// text lacks the margin, the indentation and the end of the line. It starts at offset at.
	text string
	// The line runs from start to end, its newline included. What is kept of it starts at from.
	start, from, at, end int
	kind                 kind
	// trailer counts the bytes of margin that follow text.
	trailer int32
}

func (d *draft) splitLines() []line {
	lines := make([]line, 0, strings.Count(d.text, "\n")+1)
	start := 0
	for text := range strings.Lines(d.text) {
		l := line{text: trimEnd(text), start: start, at: start, end: start + len(text)}
		l.skip(0)
		lines, start = append(lines, l), l.end
	}
	return lines
}

func trimEnd(text string) string {
	for text != "" && text[len(text)-1] <= ' ' {
		text = text[:len(text)-1]
	}
	return text
}

// skip makes the first n bytes of the text part of the margin.
func (l *line) skip(n int) {
	if l.from = l.at + n; n > 0 && n < len(l.text) && l.text[n] == ' ' {
		l.from++
	}
	for n < len(l.text) && (l.text[n] == ' ' || l.text[n] == '\t') {
		n++
	}
	l.text, l.at = l.text[n:], l.at+n
}

// shorten makes the last n bytes of the text part of the margin.
func (l *line) shorten(n int) {
	kept := trimEnd(l.text[:len(l.text)-n])
	l.text, l.trailer = kept, l.trailer+int32(len(l.text)-len(kept))
}

func (l *line) startsWith(prefix string) bool { return strings.HasPrefix(l.text, prefix) }

// commitLines takes the margins and the dropped lines out of the text.
func (d *draft) commitLines(lines []line) {
	for i := range lines {
		l := &lines[i]
		if l.kind.isDropped() {
			d.replace(l.start, l.end, "")
			continue
		}
		if l.from > l.start {
			d.replace(l.start, l.from, "")
		}
		if end := l.at + len(l.text); l.trailer > 0 {
			d.replace(end, end+int(l.trailer), "")
		}
	}
	d.commit()
}

// stripMargins takes off what stands to the left of the code. No statement starts as a margin does.
func (d *draft) stripMargins(lines []line) {
	bars := 0
	for i := range lines {
		l := &lines[i]
		if l.text != "|" {
			bars = 0
		} else if bars++; bars != 3 {
			// A table's rows come with up to two bars between them, so only a third is an empty row.
			l.kind = hidden
		}
		d.stripMarks(l)
	}
	d.stripGutters(lines, d.keepFileCheckInput(lines))
}

func (d *draft) stripMarks(l *line) {
	for l.text != "" {
		length, message := markAt(l.text)
		if length == 0 {
			return
		}
		d.tally(l.at, message)
		inCell := l.text[0] == '|'
		if l.skip(length); inCell && strings.HasSuffix(l.text, "|") {
			l.shorten(1)
		}
	}
}

func markAt(text string) (length int, message string) {
	switch text[0] {
	case '>':
		if text == ">>>>>>" {
			return len(text), "removed the end of FileCheck's dump"
		}
		marks := text[:len(text)-len(strings.TrimLeft(text, "> "))]
		return len(trimEnd(marks)), "removed mail quoting"
	case '|':
		return 1, "removed a table's border"
	case '#':
		if strings.HasPrefix(text, "# |") {
			return len("# |"), "removed lit's margin"
		}
	case '$', 'j':
		for _, prompt := range []string{"$ ", "julia> "} {
			if rest, ok := strings.CutPrefix(text, prompt); ok && kindOf(strings.TrimSpace(rest), false).isStatement() {
				return len(prompt) - 1, "removed a prompt"
			}
		}
	}
	return 0, ""
}

var fileCheckDirectives = []string{"check", "next", "same", "not", "dag", "label", "empty", "count"}

// keepFileCheckInput drops the annotations of an input dump, and the messages before it, which quote
// its lines. It reports whether there is a dump.
func (d *draft) keepFileCheckInput(lines []line) bool {
	first := slices.IndexFunc(lines, func(l line) bool { return l.text == "<<<<<<" })
	for i := range lines {
		l := &lines[i]
		switch {
		case i <= first:
			l.kind = hidden
		case first >= 0 && l.text == ".":
			// What FileCheck leaves out may hold the end of one function and the start of another.
			l.kind = cut
			d.tally(l.at, "left out a mark for lines that FileCheck did not dump")
		case l.text != "" && l.text[0] != '%' && isAnnotation(l.text):
			l.kind = hidden
			d.tally(l.at, "left out an annotation of FileCheck's")
		}
	}
	if first >= 0 {
		d.note(lines[first].at, "took the input that FileCheck dumped")
	}
	return first >= 0
}

func isAnnotation(text string) bool {
	word, _ := syntax.LeadingWord(text)
	rest, ok := strings.CutPrefix(text[len(word):], ":")
	return ok && rest != "" && (isDigit(rest[0]) || strings.HasPrefix(rest, "imp")) && slices.Contains(fileCheckDirectives, word)
}

// numbering is a number at the start of a line, with its separator.
type numbering struct {
	index, number, length int
	// colon marks a number that could as well be a label.
	colon bool
}

func numberingAt(text string) (n numbering, ok bool) {
	if text == "" || !isDigit(text[0]) {
		return n, false
	}
	rest := strings.TrimLeft(text, "0123456789")
	number, err := strconv.Atoi(text[:len(text)-len(rest)])
	n = numbering{number: number, length: len(text) - len(rest)}
	switch spaced := strings.TrimLeft(rest, " \t"); {
	case strings.HasPrefix(spaced, "|"):
		n.length = len(text) - len(spaced) + 1
	case strings.HasPrefix(rest, ":"):
		n.length, n.colon = n.length+1, true
	case rest == "." || strings.HasPrefix(rest, ". "):
		n.length++
	case rest != "" && spaced == rest:
		return n, false
	}
	return n, err == nil
}

// stripGutters takes off line numbers, which give themselves away by counting up.
func (d *draft) stripGutters(lines []line, inDump bool) {
	var run []numbering
	gap := 0
	flush := func() {
		if len(run) > 0 && (inDump && run[0].colon || isGutter(lines, run)) {
			d.stripGutter(lines, run)
		}
		run = run[:0]
	}
	for i := range lines {
		if lines[i].kind == hidden {
			continue
		}
		n, ok := numberingAt(lines[i].text)
		if !ok {
			gap++
			continue
		}
		if last := len(run) - 1; last >= 0 {
			// A number on a line of its own is followed by its code, which may be a numbered label.
			if alone := !run[last].colon && run[last].length == len(lines[run[last].index].text); alone && n.colon && gap == 0 {
				continue
			}
			if n.number != run[last].number+1 || n.colon != run[last].colon || n.colon && gap > 0 {
				flush()
			}
		}
		n.index, gap = i, 0
		run = append(run, n)
	}
	flush()
}

// isGutter tells line numbers from labels, which follow code that has no number, and from a stray number.
func isGutter(lines []line, run []numbering) bool {
	first := run[0]
	afterCode := first.index > 0 && lines[first.index-1].kind != hidden && kindOf(lines[first.index-1].text, true).isStatement()
	numbersCode := slices.ContainsFunc(run, func(n numbering) bool {
		return kindOf(strings.TrimSpace(lines[n.index].text[n.length:]), true).isStatement()
	})
	if first.colon {
		return len(run) > 1 && numbersCode && !afterCode
	}
	return len(run) > 1 || numbersCode || first.index == 0
}

func (d *draft) stripGutter(lines []line, run []numbering) {
	isColumn := !slices.ContainsFunc(run, func(n numbering) bool { return n.length < len(lines[n.index].text) })
	for _, n := range run {
		l := &lines[n.index]
		if d.tally(l.at, "removed a line number"); isColumn {
			l.kind = hidden
		}
		l.skip(n.length)
		d.stripMarks(l)
	}
}
