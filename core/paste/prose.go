package paste

import "strings"

// neighbour returns the kind of the nearest line in a direction that is not blank, and whether it is adjacent.
func neighbour(lines []line, i, step int) (k kind, adjacent bool) {
	adjacent = true
	for i += step; i >= 0 && i < len(lines); i += step {
		if k = lines[i].kind; k != blank && k != hidden {
			return k, adjacent
		}
		adjacent = adjacent && k == hidden
	}
	return blank, false
}

// settleCode decides which doubtful lines are code: those that touch it.
func settleCode(lines []line) {
	depth := 0
	for i := range lines {
		l := &lines[i]
		if l.kind >= label && l.kind <= codeLike {
			l.kind = settleLine(lines, i, depth > 0)
		}
		if l.kind == header || l.kind == cut {
			depth = 0
		}
		if l.kind.isCode() {
			depth = max(0, depth+braceBalance(l.text))
		}
	}
}

func settleLine(lines []line, i int, inBraces bool) kind {
	l := &lines[i]
	before, touches := neighbour(lines, i, -1)
	after, _ := neighbour(lines, i, 1)
	var keep bool
	switch l.kind {
	case label:
		isHeading := startsWithCapital(l.text) && strings.HasSuffix(l.text, ":")
		keep = after == instruction || !strings.HasSuffix(l.text, ":") || inBraces && !after.isDropped() || before.isCode() && before != closer && !isHeading
	case closer:
		keep = inBraces || before.isCode()
	case mistyped:
		if strings.HasSuffix(l.text, "{") {
			return header
		}
		if before.isCode() || after.isCode() || inBraces {
			return continuation
		}
	case codeLike:
		if before.isCode() && (touches || after.isCode()) || inBraces && after.isCode() || before == blank && after.isCode() {
			return continuation
		}
	}
	if keep {
		return l.kind
	}
	return unsure
}

func startsWithCapital(text string) bool { return text[0]-'A' < 26 }

// settleProse drops a stretch of doubtful lines if something in it is surely prose. A stray word
// amid code stays, for the reader to report.
func settleProse(lines []line) {
	for from := 0; from < len(lines); from++ {
		if lines[from].kind < unsure {
			continue
		}
		to, sure, capital, doubtful := from, false, false, 0
		for ; to < len(lines) && !lines[to].kind.isCode(); to++ {
			l := &lines[to]
			sure = sure || l.kind.isDropped() && l.kind != hidden
			if l.kind == unsure {
				doubtful, capital = doubtful+1, capital || startsWithCapital(l.text) || strings.HasSuffix(l.text, ":")
			}
		}
		before, _ := neighbour(lines, from, -1)
		inBody := before.isCode() && to < len(lines) && lines[to].kind >= instruction
		settled := continuation
		if sure || !inBody && (capital || doubtful > 1) {
			settled = prose
		}
		for ; from < to; from++ {
			if lines[from].kind == unsure {
				lines[from].kind = settled
			}
		}
	}
}

// noteProse lists each stretch of prose.
func (d *draft) noteProse(lines []line) {
	for from := 0; from < len(lines); from++ {
		if lines[from].kind != prose && lines[from].kind != fence {
			continue
		}
		first, dropped := lines[from], 0
		for ; from < len(lines) && !lines[from].kind.isCode(); from++ {
			if k := lines[from].kind; k == prose || k == fence {
				dropped++
			}
		}
		d.note(first.at, "left out %s that cannot be IR, from %q", count(dropped, "line"), excerpt(first.text))
	}
}

func excerpt(text string) string {
	const longest = 40
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "..."
}
