package filecheck

import (
	"fmt"
	"strings"
)

// printer builds messages in the form that LLVM's tools use.
type printer struct {
	strings.Builder
	color bool
}

const (
	red   = "1;31"
	green = "1;32"
	blue  = "1;34"
	bold  = "1"
)

func (p *printer) paint(color, text string) string {
	if !p.color {
		return text
	}
	return "\x1b[" + color + "m" + text + "\x1b[0m"
}

// excerptReach is how much of a long line is shown on each side of the caret.
const excerptReach = 500

func (p *printer) message(at span, severity, text string) {
	color := blue
	if severity == "error" {
		color = red
	}
	text = p.paint(color, severity+": ") + p.paint(bold, printable(text))
	if at.file == nil {
		fmt.Fprintln(p, text)
		return
	}
	number := at.lineOf(at.start)
	line := at.line(number)
	fmt.Fprintf(p, "%s:%d:%d: %s\n", at.name, number, at.start-line.start+1, text)
	line.start, line.end = max(line.start, at.start-excerptReach), min(line.end, at.start+excerptReach)
	excerpt := strings.TrimSuffix(line.String(), "\n")
	underline := "^" + strings.Repeat("~", max(min(at.end, line.start+len(excerpt))-at.start-1, 0))
	fmt.Fprintf(p, "%s\n%*s%s\n", printable(excerpt), at.start-line.start, "", p.paint(green, underline))
}

// printable keeps control characters from driving the terminal, and keeps every byte in its column.
func printable(text string) string {
	out := []byte(text)
	for i, c := range out {
		if c < ' ' || c == 0x7f {
			out[i] = ' '
		}
	}
	return string(out)
}

// Messages describes each failure for a terminal and, with trace, the other searches that were recorded.
func (r *Report) Messages(trace, color bool) string {
	p := printer{color: color}
	for _, f := range r.findings {
		if trace || f.verdict.failed() {
			p.finding(f)
		}
	}
	return p.String()
}

func (f *finding) summary() string {
	text := "expected string found in input"
	switch {
	case f.verdict == invalid:
		return f.problems[0].Message
	case f.verdict == absent:
		text = "excluded string not found in input"
	case f.verdict == missing:
		text = "expected string not found in input"
	case f.verdict == excluded:
		text = "excluded string found in input"
	case f.verdict != wrongLine:
	case f.kind == same:
		text = "is not on the same line as the previous match"
	case f.lineBreaks() == 0:
		text = "is on the same line as previous match"
	default:
		text = "is not on the line after the previous match"
	}
	if f.count > 1 {
		text += fmt.Sprintf(" (%d out of %d)", f.repetition, f.count)
	}
	return f.name() + ": " + text
}

func (f *finding) lineBreaks() int { return lineBreaks(f.match.text[f.searched.start:f.match.start]) }

// following returns the line after the previous match, or the last line.
func (f *finding) following() span {
	return f.searched.line(min(f.searched.lineOf(f.searched.start)+1, len(f.searched.lines())))
}

func (p *printer) finding(f *finding) {
	severity := "remark"
	if f.verdict.failed() {
		severity = "error"
	}
	for _, problem := range f.problems {
		p.message(problem.at.point(), severity, problem.Message)
	}
	if f.verdict != invalid {
		p.message(f.at.point(), severity, f.summary())
	}
	switch {
	case f.verdict == wrongLine:
		p.message(f.match.point(), "note", "'next' match was here")
		p.message(f.searched.point(), "note", "previous match ended here")
		if f.kind != same && f.lineBreaks() > 0 {
			p.message(f.following().point(), "note", "non-matching line after previous match is here")
		}
	case f.found():
		p.message(f.match, "note", "found here")
	case f.verdict != invalid:
		p.message(f.searched.point(), "note", "scanning from here")
	}
	for _, n := range f.notes {
		p.message(n.at, "note", n.text)
	}
	if f.verdict == discarded {
		p.message(f.overlapped, "note", "match discarded, overlaps earlier DAG match here")
	}
	if f.nearest.file != nil {
		p.message(f.nearest, "note", "possible intended match here")
	}
}
