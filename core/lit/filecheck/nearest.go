package filecheck

import "strings"

// The search for a near miss looks at so much of a pattern and of the input.
const (
	maxSketch = 200
	maxReach  = 16 << 10
)

// anyText stands in a sketch for a regex. Patterns hold no newline.
const anyText = '\n'

// sketch returns the text of the pattern that was searched for last.
func (m *matcher) sketch(d *directive) string {
	var sketch []byte
	for i, p := range d.pieces {
		switch {
		case p.fixed:
			sketch = append(sketch, p.at.String()...)
		case m.values[i].known:
			sketch = append(sketch, m.values[i].text...)
		default:
			sketch = append(sketch, anyText)
		}
	}
	return strings.Trim(string(sketch[:min(len(sketch), maxSketch)]), string(anyText))
}

// alignment is the cheapest way to turn the start of a sketch into text that ends at the current byte.
type alignment struct{ edits, start int }

// nearest returns the first place, within one line, that takes the fewest edits to match sketch.
// A place that needs two thirds of it changed does not count.
func nearest(sketch string, in span) (place span) {
	in.end = min(in.end, in.start+maxReach)
	row := make([]alignment, len(sketch)+1)
	fewest := (2*(len(sketch)-strings.Count(sketch, string(anyText))) + 2) / 3
	for at := in.start; at < in.end; at++ {
		if at == in.start || in.text[at-1] == '\n' {
			row[0] = alignment{0, at}
			for i := range len(sketch) {
				row[i+1] = row[i].plus(sketch[i] != anyText)
			}
		}
		diagonal := row[0]
		row[0].start = at + 1
		for i := range len(sketch) {
			costs := sketch[i] != anyText
			best := diagonal.plus(costs && sketch[i] != in.text[at]).or(row[i+1].plus(costs)).or(row[i].plus(costs))
			diagonal, row[i+1] = row[i+1], best
		}
		if last := row[len(sketch)]; last.edits < fewest {
			fewest, place = last.edits, span{in.file, last.start, last.start}
		}
	}
	return place
}

func (a alignment) plus(edit bool) alignment {
	if edit {
		a.edits++
	}
	return a
}

func (a alignment) or(b alignment) alignment {
	if b.edits < a.edits {
		return b
	}
	return a
}
