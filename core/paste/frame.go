package paste

import (
	"slices"
	"strconv"
	"strings"

	"splinter/core/syntax"
)

// wholeness says how much of a function the text has, and so what may be added to it.
type wholeness uint8

const (
	whole     wholeness = iota // nothing may be added: what it lacks is a mistake
	truncated                  // its end is missing
	elided                     // anything may be missing
	bare                       // so is its header
)

// piece is a top-level statement, a function, or a run of instructions outside any.
type piece struct {
	from, to int // lines
	kind     kind
	// name is what a statement or a function defines.
	name string
	// apart is set if prose comes before the piece, and hunk if a cut or an elision does.
	apart, hunk    bool
	closed, elided bool
}

// cutPieces groups the lines of code.
func cutPieces(lines []line) (pieces []piece) {
	var open *piece
	depth, apart, hunk, fenced := 0, false, false, false
	for i := range lines {
		l := &lines[i]
		switch {
		case l.kind == cut:
			if hunk = true; open != nil {
				open.elided, open = true, nil
			}
		case l.kind == elision:
			if hunk = true; open != nil {
				open.elided = true
			}
		case l.kind == prose || l.kind == fence:
			apart, fenced = true, fenced || l.kind == fence
		case l.kind.isCode():
			if open == nil || !open.takes(l, depth, fenced) {
				pieces = append(pieces, piece{from: i, kind: l.kind, name: definedName(l), apart: apart, hunk: hunk})
				if open, depth = &pieces[len(pieces)-1], 0; l.kind == label {
					open.kind = instruction
				}
			}
			balance := braceBalance(l.text)
			open.to, depth, apart, hunk, fenced = i+1, depth+balance, false, false, false
			if open.kind == header && depth <= 0 && (balance < 0 || strings.HasSuffix(l.text, "}")) || open.kind == instruction && depth < 0 {
				open.closed, open = true, nil
			}
		}
	}
	return pieces
}

// takes reports whether a line belongs to a piece that has not been closed.
func (p *piece) takes(l *line, depth int, fenced bool) bool {
	switch {
	case l.kind == header || l.kind == statement:
		// Inside a function that goes on, a statement is a mistake; the reader names it either way.
		return false
	case p.kind == header || p.kind == instruction:
		return !fenced
	}
	return l.kind == continuation || l.kind == closer || depth > 0
}

func definedName(l *line) string {
	text := l.text
	if at := strings.IndexByte(text, '@'); at >= 0 && (l.kind == header || l.startsWith("declare")) {
		text = text[at:]
	} else if l.kind != statement || isLetter(text[0]) {
		return ""
	}
	return text[:1+nameLength(text[1:])]
}

// frame picks the snippet to keep, drops the prose, and makes every run of instructions a function
// with both its braces. It returns, by name, the functions that are not whole.
func (r *Result) frame(lines []line) map[string]wholeness {
	r.noteProse(lines)
	pieces := r.chooseSnippet(lines, cutPieces(lines))
	for i := range lines {
		if l := &lines[i]; l.kind == elision && l.text[0] != ';' {
			r.insert(l.at, "; ", l.at)
			r.note(l.at, "made the elision a comment; what it stands for is not in the module")
		}
	}
	partial := map[string]wholeness{}
	hasFunction := slices.ContainsFunc(pieces, func(p piece) bool { return p.kind == header })
	base := r.unusedGlobal("@fragment")
	for i, p := range pieces {
		first, last := &lines[p.from], &lines[p.to-1]
		switch {
		case p.kind == instruction && (!hasFunction || p.hunk || p.apart || p.closed && (i == 0 || pieces[i-1].kind != header)):
			if p.name = base; partial[base] == bare {
				p.name += "." + strconv.Itoa(i)
			}
			partial[p.name] = bare
			r.insert(first.start, "define void "+p.name+"() {\n", first.at)
			r.note(first.at, "put these instructions in a function, %s", p.name)
		case p.kind == header && p.elided:
			partial[p.name] = elided
		case p.kind == header && !p.closed && hasBody(lines[p.from:p.to]) && !goesOn(pieces[i+1:]):
			partial[p.name] = truncated
		default:
			continue
		}
		r.spellOutLabels(lines[p.from:p.to])
		if !p.closed {
			r.close(last, p.kind == header)
		}
	}
	return partial
}

func hasBody(lines []line) bool {
	return slices.ContainsFunc(lines, func(l line) bool { return l.kind == instruction || l.kind == label })
}

// goesOn reports whether the rest of a function follows, after a statement that does not belong in it.
func goesOn(rest []piece) bool {
	return len(rest) > 1 && rest[0].kind == statement && rest[1].kind == instruction
}

func (d *draft) close(last *line, listed bool) {
	brace := "}\n"
	if d.text[last.end-1] != '\n' {
		brace = "\n" + brace
	}
	if d.insert(last.end, brace, last.at+len(last.text)); listed {
		d.note(last.at, "added the '}' that ends the function")
	}
}

// spellOutLabels turns the comments with which LLVM once marked numbered blocks into labels.
func (d *draft) spellOutLabels(lines []line) {
	for i := range lines {
		if rest, ok := strings.CutPrefix(lines[i].text, "; <label>:"); ok {
			if number, _ := syntax.LeadingWord(rest); number != "" {
				d.insert(lines[i].at, number+": ", lines[i].at)
				d.tally(lines[i].at, "made a label of a '<label>' comment")
			}
		}
	}
}

func (d *draft) unusedGlobal(name string) string {
	if strings.Contains(d.text, name) {
		return name + strconv.Itoa(len(d.text))
	}
	return name
}

// chooseSnippet keeps one of the snippets of a report. They are all one module, except where prose
// is followed by a second definition of something, or by instructions outside any function.
func (r *Result) chooseSnippet(lines []line, pieces []piece) []piece {
	if !slices.ContainsFunc(pieces, func(p piece) bool { return p.apart }) {
		return pieces
	}
	snippets := groupSnippets(pieces)
	likeliest := max(0, slices.IndexFunc(snippets, func(s []piece) bool {
		return slices.ContainsFunc(s, func(p piece) bool { return p.kind == header })
	}))
	labels := make([]string, len(snippets))
	for i, snippet := range snippets {
		main := snippet[max(0, slices.IndexFunc(snippet, func(p piece) bool { return p.kind == header }))]
		labels[i] = strconv.Itoa(i+1) + ": " + excerpt(lines[main.from].text)
	}
	chosen := r.offer(labels, likeliest)
	for i, snippet := range snippets {
		if i == chosen {
			continue
		}
		r.note(lines[snippet[0].from].at, "left out a separate snippet, %q", labels[i])
		for _, p := range snippet {
			hide(lines[p.from:p.to])
		}
	}
	return snippets[chosen]
}

func hide(lines []line) {
	for i := range lines {
		lines[i].kind = hidden
	}
}

func groupSnippets(pieces []piece) (snippets [][]piece) {
	hasFunction := slices.ContainsFunc(pieces, func(p piece) bool { return p.kind == header })
	module, defined := -1, map[string]bool{}
	for from, to := 0, 1; from < len(pieces); from, to = to, to+1 {
		for to < len(pieces) && !pieces[to].apart {
			to++
		}
		group := pieces[from:to]
		isLoose := !slices.ContainsFunc(group, func(p piece) bool { return p.kind == header || p.kind == statement || p.hunk })
		if isLoose && (hasFunction || defined["instructions"]) {
			snippets = append(snippets, group)
			continue
		}
		if module < 0 || slices.ContainsFunc(group, func(p piece) bool { return p.name != "" && defined[p.name] }) {
			module, snippets, defined = len(snippets), append(snippets, nil), map[string]bool{}
		}
		snippets[module] = append(snippets[module], group...)
		for _, p := range group {
			if defined[p.name] = true; p.kind == instruction {
				defined["instructions"] = true
			}
		}
	}
	return snippets
}
