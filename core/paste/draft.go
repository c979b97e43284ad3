package paste

import (
	"fmt"
	"slices"
	"sort"
	"strings"
)

// draft is the text on its way to being a module. Each stage collects edits and commits them; the
// draft remembers where every byte came from.
type draft struct {
	text   string
	edits  []edit
	stages [][]run
	notes  []note
	// tallies indexes notes by message, for repairs that recur on many lines.
	tallies map[string]int
}

// edit replaces text[from:to]. Errors in the new text are reported at blame.
type edit struct {
	from, to, blame int
	text            string
}

// run is a stretch of one stage's output that starts at an offset, and was copied from or is blamed on another.
type run struct {
	at, from int
	copied   bool
}

// note is a repair at an offset of the source, and how often it recurs.
type note struct {
	offset, repeats int
	message         string
}

func (d *draft) replace(from, to int, text string) {
	d.edits = append(d.edits, edit{from, to, from, text})
}

func (d *draft) insert(at int, text string, blame int) {
	d.edits = append(d.edits, edit{at, at, blame, text})
}

// addLine appends a line to the text.
func (d *draft) addLine(text string, blame int) {
	end := len(d.text)
	if n := len(d.edits); n == 0 || d.edits[n-1].from != end {
		text = "\n" + text
	}
	d.insert(end, text+"\n", blame)
}

// commit applies the edits. Insertions at one place keep their order; an edit inside replaced text is moot.
func (d *draft) commit() {
	if len(d.edits) == 0 {
		return
	}
	sortBy(d.edits, func(e edit) int { return 2*e.from + min(e.to-e.from, 1) })
	var out strings.Builder
	out.Grow(len(d.text))
	var runs []run
	write := func(text string, from int, copied bool) {
		if text != "" {
			runs = append(runs, run{out.Len(), from, copied})
			out.WriteString(text)
		}
	}
	done := 0
	for _, e := range d.edits {
		if e.from >= done {
			write(d.text[done:e.from], done, true)
			write(e.text, e.blame, false)
			done = e.to
		}
	}
	write(d.text[done:], done, true)
	d.text, d.edits, d.stages = out.String(), nil, append(d.stages, runs)
}

// origin returns the offset in the source that an offset in the text stands for.
func (d *draft) origin(offset int) int {
	for _, runs := range slices.Backward(d.stages) {
		i := sort.Search(len(runs), func(i int) bool { return runs[i].at > offset }) - 1
		switch {
		case i < 0:
			offset = 0
		case runs[i].copied:
			offset += runs[i].from - runs[i].at
		default:
			offset = runs[i].from
		}
	}
	return offset
}

// note lists a repair.
func (d *draft) note(offset int, format string, args ...any) {
	// Messages quote the text, whose control characters must not reach a terminal.
	message := strings.Map(func(r rune) rune { return max(r, ' ') }, fmt.Sprintf(format, args...))
	d.notes = append(d.notes, note{offset: d.origin(offset), message: message})
}

// tally lists a repair at its first place, and counts the others.
func (d *draft) tally(offset int, message string) {
	if i, seen := d.tallies[message]; seen {
		d.notes[i].repeats++
		return
	}
	d.tallies[message] = len(d.notes)
	d.note(offset, "%s", message)
}

// repairs gives the notes their lines in the source.
func (d *draft) repairs(source string) []Repair {
	sortBy(d.notes, func(n note) int { return n.offset })
	repairs := make([]Repair, len(d.notes))
	line, counted := 1, 0
	for i, n := range d.notes {
		offset := min(n.offset, len(source))
		line, counted = line+strings.Count(source[counted:offset], "\n"), offset
		if repairs[i] = (Repair{line, n.message}); n.repeats > 0 {
			repairs[i].Message += fmt.Sprintf(", here and in %s", count(n.repeats, "more place"))
		}
	}
	return repairs
}

// sortBy sorts stably. Unlike slices.SortStableFunc, it does not add a sort to the download for each type.
func sortBy[T any](items []T, key func(T) int) {
	sort.SliceStable(items, func(i, j int) bool { return key(items[i]) < key(items[j]) })
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
