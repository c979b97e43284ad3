package syntax

import (
	"fmt"
	"strings"

	"splinter/core/diag"
	"splinter/core/ir"
)

// expected fails with what should have stood at the current token, and what does.
func (l *lexer) expected(what string) { l.expectedAmong(what, nil) }

// expectedAmong is expected, with a suggestion if the token is nearly one of some words.
func (l *lexer) expectedAmong(what string, words []string) {
	const longest = 40
	if l.tok == tokEOF {
		l.fail("expected %s, but the input ends here", what)
	}
	found, hint := l.src[l.start:min(l.end, l.start+longest)], ""
	if l.tok == tokWord {
		hint = diag.Suggest(found, words)
	}
	quoted := fmt.Sprintf("%q", found)
	l.fail("expected %s, found '%s'%s", what, strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`), hint)
}

// expectedOneOf is expectedAmong for the keywords that fit.
func (l *lexer) expectedOneOf(what string, fits func(*keyword) bool) {
	var words []string
	for i := range keywords {
		if k := &keywords[i]; l.word == 0 && fits(k) {
			words = append(words, k.text)
		}
	}
	l.expectedAmong(what, words)
}

// maxHints bounds the searches for similar names, each of which reads all names.
const maxHints = 20

func (r *Reader) suggest(word string, candidates func(add func(string))) string {
	if r.diagnostics.Errors() >= maxHints {
		return ""
	}
	var words []string
	candidates(func(candidate string) { words = append(words, candidate) })
	return diag.Suggest(word, words)
}

func (r *Reader) similarLocal(name localName) string {
	if name.numbered {
		return ""
	}
	return r.suggest(name.String(), func(add func(string)) {
		consider := func(v ir.Value) {
			if r.f.HasName(v) && !r.isPending(v) {
				add(localName{text: r.f.Name(v)}.String())
			}
		}
		for v := range r.f.NumValues() {
			consider(ir.Value(v))
		}
		for b := range r.f.Blocks() {
			consider(b.Value())
		}
	})
}

func (r *Reader) similarGlobal(name ir.Sym) string {
	spell := func(name ir.Sym) string { return string(ir.AppendName([]byte{'@'}, r.Module.Str(name))) }
	return r.suggest(spell(name), func(add func(string)) {
		for _, g := range r.Module.Globals {
			if g.Name != 0 && name != 0 {
				add(spell(g.Name))
			}
		}
	})
}

func (r *Reader) similarType(written string) string {
	return r.suggest(written, func(add func(string)) {
		for _, s := range r.structs {
			if !r.undefinedTypes[s.t] && r.Module.Type(s.t).Name != 0 {
				add(s.name)
			}
		}
	})
}

func similarField(name string, fields []ir.Field) string {
	var names []string
	for _, field := range fields {
		names = append(names, field.Name)
	}
	return diag.Suggest(name, names)
}
