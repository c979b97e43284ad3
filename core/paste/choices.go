package paste

import (
	"slices"
	"strconv"
	"strings"
)

// section is a stretch of lines with a name: one file of a diff, or one dump of a log.
type section struct {
	name     string
	from, to int
}

// sections cuts lines at the headings that title recognizes.
func sections(lines []line, title func(i int) (string, bool)) (found []section) {
	for i := range lines {
		if lines[i].kind == hidden {
			continue
		}
		if name, ok := title(i); ok {
			if len(found) > 0 {
				found[len(found)-1].to = i
			}
			found = append(found, section{name, i, len(lines)})
		}
	}
	return found
}

func hideOutside(lines []line, s section) {
	for i := range lines {
		if i < s.from || i >= s.to {
			lines[i].kind = hidden
		}
	}
}

// side is the old or the new text of one file of a diff.
type side struct {
	section
	// mark starts the lines that only this side has.
	mark byte
}

// markOf returns the '+' or '-' that starts a line of a diff, or 0, and the line without it.
func markOf(l *line) (byte, string) {
	if l.text == "" || l.text[0] != '+' && l.text[0] != '-' {
		return 0, l.text
	}
	return l.text[0], strings.TrimSpace(l.text[1:])
}

func isHunkHeader(l *line) bool { return l.startsWith("@@ ") || l.text == "@@" }

// isDiff wants more than one stray sign, since taking a side leaves lines out.
func isDiff(lines []line) bool {
	signs, changes := 0, 0
	for i := range lines {
		l := &lines[i]
		if mark, text := markOf(l); mark != 0 && (kindOf(text, false).isStatement() || isSILMarker(text)) {
			changes++
		} else if l.startsWith("@@ -") || l.text == "```diff" {
			signs = 2
		}
	}
	return signs+changes >= 2
}

// chooseSide keeps one side of one file, if the text is a diff.
func (r *Result) chooseSide(lines []line) {
	if !isDiff(lines) {
		return
	}
	files := sections(lines, func(i int) (string, bool) {
		if !lines[i].startsWith("--- ") || i+1 == len(lines) || !lines[i+1].startsWith("+++ ") {
			return "", false
		}
		name, _, _ := strings.Cut(strings.TrimPrefix(lines[i+1].text[len("+++ "):], "b/"), "\t")
		return name, true
	})
	if files == nil {
		files = []section{{to: len(lines)}}
	}
	var sides []side
	for _, file := range files {
		for _, mark := range []byte("+-") {
			if s := (side{file, mark}); s.hasCode(lines) {
				sides = append(sides, s)
			}
		}
	}
	if sides == nil {
		return
	}
	labels := make([]string, len(sides))
	for i, s := range sides {
		if labels[i] = "new"; s.mark == '-' {
			labels[i] = "old"
		}
		if sides[0].from != sides[len(sides)-1].from {
			labels[i] += " " + s.name
		}
	}
	chosen := r.offer(labels, 0)
	r.note(lines[sides[chosen].from].at, "took one side of the diff: %s", labels[chosen])
	sides[chosen].keep(lines)
}

func (s side) hasCode(lines []line) bool {
	return slices.ContainsFunc(lines[s.from:s.to], func(l line) bool {
		mark, text := markOf(&l)
		return (mark == 0 || mark == s.mark) && (kindOf(text, false).isStatement() || isSILMarker(text))
	})
}

func (s side) keep(lines []line) {
	hideOutside(lines, s.section)
	for i := s.from; i < s.to; i++ {
		l := &lines[i]
		switch mark, _ := markOf(l); {
		case l.kind == hidden:
		case isHunkHeader(l):
			l.kind = cut
		case l.startsWith("+++ ") || l.startsWith("--- ") || l.startsWith(`\ No newline`) || mark != 0 && mark != s.mark:
			l.kind = hidden
		case mark != 0:
			from := l.at + 1
			l.skip(1)
			l.from = from
		}
	}
}

// chooseDump keeps one dump, if the text is a log of -print-after or the like. The last is nearest to a crash.
func (r *Result) chooseDump(lines []line) {
	dumps := sections(lines, func(i int) (string, bool) {
		text := lines[i].text
		if text == "" || text[0] == '%' {
			return "", false
		}
		title, ok := strings.CutPrefix(strings.TrimLeft(text, ";#/ "), "*** IR Dump ")
		return strings.TrimRight(title, "*: "), ok
	})
	dumps = slices.DeleteFunc(dumps, func(s section) bool {
		isMachineCode := lines[s.from].startsWith("#")
		return isMachineCode || !(side{section: s}).hasCode(lines)
	})
	if len(dumps) == 0 || len(dumps) == 1 && dumps[0].to == len(lines) && lines[dumps[0].from].startsWith(";") {
		return
	}
	labels := make([]string, len(dumps))
	for i, dump := range dumps {
		labels[i] = strconv.Itoa(i+1) + ": " + dump.name
	}
	dump := dumps[r.offer(labels, len(dumps)-1)]
	r.note(lines[dump.from].at, "took one dump of %d: %s", len(dumps), dump.name)
	dump.from++
	hideOutside(lines, dump)
}
