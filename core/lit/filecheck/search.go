package filecheck

import (
	"fmt"
	"strings"

	"splinter/core/lit/posix"
)

// verdict is what became of one search.
type verdict uint8

const (
	matched   verdict = iota
	absent            // as a NOT directive wants
	discarded         // a DAG match that overlaps an earlier one
	missing
	excluded
	wrongLine
	invalid // the pattern could not be completed or searched for
)

func (v verdict) failed() bool { return v >= missing }

// finding is the record of one search.
type finding struct {
	*directive
	verdict    verdict
	searched   span
	match      span
	repetition int
	problems   []*Problem
	notes      []note
	nearest    span // the likeliest place for a missing match; no file if there is none
	overlapped span
}

type note struct {
	at   span
	text string
}

func (f *finding) found() bool { return f.match.file != nil }

// search looks for a directive's pattern, and on a match defines its variables.
func (m *matcher) search(d *directive, in span) finding {
	f := finding{directive: d, verdict: missing, searched: in}
	if d.kind == endOfInput {
		f.verdict, f.match = matched, in.skip(in.end-in.start)
		return f
	}
	if f.problems = m.substitute(d); m.options.Yield != nil && !m.options.Yield() {
		f.problems, m.abandoned = append(f.problems, d.at.errorf("the run was abandoned")), true
	}
	if m.groups = nil; len(f.problems) == 0 && !m.isEmpty(d) {
		var err error
		m.regex.Compile(m.nodes...)
		if m.groups, err = m.regex.Find(in.String()); err != nil {
			f.problems = append(f.problems, d.at.errorf("%v", err))
		}
	}
	if len(f.problems) > 0 {
		f.verdict = invalid
	}
	if m.groups != nil {
		f.verdict, f.match = matched, m.group(0, in)
		m.capture(&f)
	}
	return f
}

// isEmpty reports whether a pattern is only variables without text. LLVM finds that nowhere.
func (m *matcher) isEmpty(d *directive) bool {
	for i := range d.pieces {
		if d.pieces[i].uses == nil || m.values[i].text != "" {
			return false
		}
	}
	return true
}

func (m *matcher) group(number int, in span) span {
	return span{in.file, in.start + m.groups[2*number], in.start + m.groups[2*number+1]}
}

// substitute fills in m.nodes and m.values for each piece of a pattern.
func (m *matcher) substitute(d *directive) (problems []*Problem) {
	m.nodes, m.values = m.nodes[:0], m.values[:0]
	for i := range d.pieces {
		p := &d.pieces[i]
		node, v := p.node, value{}
		if node == nil {
			text, faults := p.value()
			node, v, problems = posix.Literal(text), value{text, len(faults) == 0}, append(problems, faults...)
			if p.defines != nil {
				node = posix.Capture(p.group, node)
			}
		}
		m.nodes, m.values = append(m.nodes, node), append(m.values, v)
	}
	return problems
}

// value is the text that was put in the place of a piece.
type value struct {
	text  string
	known bool
}

func (p *piece) value() (string, []*Problem) {
	if p.uses != nil {
		if !p.uses.hasText {
			return "", []*Problem{p.at.errorf("undefined variable: %s", p.uses.name)}
		}
		return p.uses.text, nil
	}
	number, problems := p.expression.evaluate()
	if len(problems) > 0 {
		return "", problems
	}
	text, ok := p.format.spell(number)
	if !ok {
		return "", []*Problem{p.at.errorf("unable to substitute variable or numeric expression: %s is negative, but the format %s has no sign", text, p.format)}
	}
	return text, nil
}

func (m *matcher) capture(f *finding) {
	// The newline before an empty line is no part of it.
	if f.kind == empty {
		f.match.start++
	}
	for i := range f.pieces {
		p := &f.pieces[i]
		if p.defines == nil {
			continue
		}
		text := m.group(p.group, f.searched).String()
		if m.defined = append(m.defined, p.defines); p.format.verb == 0 {
			p.defines.text, p.defines.hasText = text, true
		} else {
			p.defines.number = p.format.read(text)
		}
	}
}

// explain adds to the finding of the latest search what its variables were.
func (m *matcher) explain(f *finding) {
	at := f.searched
	if f.found() {
		at = f.match
	}
	for i, p := range f.pieces {
		if v := m.values[i]; v.known {
			name, _ := escape(p.at.String())
			text, escaped := escape(v.text)
			if text = fmt.Sprintf(`with "%s" equal to "%s"`, name, text); escaped {
				text += " (escaped value)"
			}
			f.notes = append(f.notes, note{at.point(), text})
		}
	}
	for _, p := range f.pieces {
		if p.defines != nil && f.found() {
			f.notes = append(f.notes, note{m.group(p.group, f.searched), `captured var "` + p.defines.name + `"`})
		}
	}
	if !f.found() && f.kind != not {
		f.nearest = nearest(m.sketch(f.directive), f.searched)
	}
}

// escape spells text as in a C string, if it would otherwise be unclear between quotes.
func escape(text string) (string, bool) {
	unclear := func(r rune) bool { return r < ' ' || r > '~' || r == '"' }
	if !strings.ContainsFunc(text, unclear) {
		return text, false
	}
	var out []byte
	for _, c := range []byte(text) {
		if i := strings.IndexByte("\\\"\t\n", c); i >= 0 {
			out = append(out, '\\', `\"tn`[i])
		} else if unclear(rune(c)) {
			out = fmt.Appendf(out, `\%03o`, c)
		} else {
			out = append(out, c)
		}
	}
	return string(out), true
}
