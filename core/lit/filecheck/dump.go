package filecheck

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Filter says which lines a dump shows. A later one shows more.
type Filter int

// The values of -dump-input-filter.
const (
	Errors Filter = iota
	AnnotationStarts
	Annotations
	AllLines
)

// DumpHelp explains a dump.
const DumpHelp = `The following description was requested by -dump-input=help.
A dump is the input, with a line of markers under it for each search:

  - L:     input line L
  - T:L    the directive of type T on line L of the check file; T:impN is the Nth -implicit-check-not
  - T:L'N  the Nth annotation of that directive, from 0
  - ^~~    a good match (with -v)
  - !~~    a match on the wrong line, an excluded one, or a discarded one (with -vv)
  - X~~    the range searched in vain (for a NOT directive, with -vv)
  - ?      the nearest miss
  - ...    lines left out; see -dump-input-filter and -dump-input-context
  - colors red for a failure and green otherwise (with -color)
`

// annotation is one run of markers under the input.
type annotation struct {
	of      *directive
	label   string
	at      span
	lead    string
	text    string
	failure bool
}

var markers = [...]struct{ lead, text string }{
	matched:   {"^", ""},
	absent:    {"X", ""},
	discarded: {"!", "discard: overlaps earlier match"},
	missing:   {"X", "error: no match found"},
	excluded:  {"!", "error: no match expected"},
	wrongLine: {"!", "error: match on wrong line"},
	invalid:   {"X", "error: match failed for invalid pattern"},
}

func (f *finding) annotations() []annotation {
	marker := markers[f.verdict]
	main := annotation{of: f.directive, at: f.searched, lead: marker.lead, text: marker.text, failure: f.verdict.failed()}
	if f.found() {
		main.at = f.match
	}
	list := []annotation{main}
	add := func(at span, lead, text string) {
		list = append(list, annotation{of: f.directive, at: at, lead: lead, text: text, failure: main.failure})
	}
	for _, problem := range f.problems {
		add(main.at.point(), " ", problem.Message)
	}
	for _, n := range f.notes {
		if n.at.empty() {
			add(n.at, " ", n.text)
		} else {
			add(n.at, marker.lead, n.text)
		}
	}
	if f.nearest.file != nil {
		add(f.nearest, "?", "possible intended match")
	}
	return list
}

func (d *directive) label() string {
	switch {
	case d.implicit > 0:
		return "not:imp" + strconv.Itoa(d.implicit)
	case d.kind == endOfInput:
		return "eof:" + strconv.Itoa(d.line)
	case d.count > 1:
		return "count:" + strconv.Itoa(d.line)
	}
	return cmp.Or(strings.ToLower(suffixes[d.kind]), "check") + ":" + strconv.Itoa(d.line)
}

func (r *Report) annotations() (list []annotation, labelWidth int) {
	for _, f := range r.findings {
		list = append(list, f.annotations()...)
	}
	total, seen := map[*directive]int{}, map[*directive]int{}
	for _, a := range list {
		total[a.of]++
	}
	for i := range list {
		a := &list[i]
		if a.label = a.of.label(); total[a.of] > 1 {
			a.label += "'" + strconv.Itoa(seen[a.of])
		}
		seen[a.of]++
		labelWidth = max(labelWidth, len(a.label))
	}
	return list, labelWidth
}

// dump lays out the annotated input.
type dump struct {
	printer
	input *file
	width int
	under [][]*annotation // by line, from 1
	shown []bool
}

// Dump returns the input with the recorded searches marked: the lines that the filter picks, and context lines around each.
func (r *Report) Dump(filter Filter, context int, color bool) string {
	annotations, labelWidth := r.annotations()
	lines := len(r.input.lines())
	d := dump{input: r.input, under: make([][]*annotation, lines+1), shown: make([]bool, lines+1)}
	d.color, d.width = color, max(labelWidth, len(strconv.Itoa(lines)))+3
	for i := range annotations {
		a := &annotations[i]
		first := r.input.lineOf(a.at.start)
		for line, last := first, r.input.lineOf(max(a.at.start, a.at.end-1)); line <= last; line++ {
			d.under[line] = append(d.under[line], a)
			d.shown[line] = d.shown[line] || filter == Annotations || line == first && (a.failure || filter == AnnotationStarts)
		}
	}
	if r.input.line(lines).empty() && len(d.under[lines]) == 0 {
		d.shown = d.shown[:lines]
	}
	if filter == AllLines {
		d.shown[0], context = true, lines
	}
	d.widen(context)
	d.WriteString("Input was:\n<<<<<<\n")
	d.writeLines()
	d.WriteString(">>>>>>\n")
	return d.String()
}

func (d *dump) widen(context int) {
	picked, reach := slices.Clone(d.shown), -1
	for line := range picked {
		if picked[line] {
			for near := max(line-context, reach+1); near <= min(line+context, len(picked)-1); near++ {
				d.shown[near], reach = true, near
			}
		}
	}
}

// writeLines puts an ellipsis for a gap, unless the gap is as short.
func (d *dump) writeLines() {
	const ellipsisLines = 3
	for line := 1; line < len(d.shown); {
		end, rows := line, 0
		for ; end < len(d.shown) && !d.shown[end]; end++ {
			rows += 1 + len(d.under[end])
		}
		if rows > ellipsisLines {
			d.WriteString(strings.Repeat(fmt.Sprintf("%*s\n", d.width, "."), ellipsisLines))
			line = end
			continue
		}
		for end = max(end, line+1); line < end; line++ {
			d.writeLine(line)
		}
	}
}

func (d *dump) writeLine(number int) {
	line := d.input.line(number)
	fmt.Fprintf(d, "%*d: %s\n", d.width, number, printable(line.String()))
	for _, a := range d.under[number] {
		start, lead, text := a.at.start, a.lead, a.text
		if start < line.start {
			start, lead, text = line.start, "~", ""
		}
		marks := strings.Repeat(" ", start-line.start) + lead + strings.Repeat("~", max(min(a.at.end, line.end)-start-1, 0))
		if text != "" {
			marks += strings.Repeat(" ", max(line.end-line.start-len(marks), 0)+1) + printable(text)
		}
		color := green
		if a.failure {
			color = red
		}
		fmt.Fprintln(d, d.paint(color, fmt.Sprintf("%-*s  %s", d.width, a.label, marks)))
	}
}
