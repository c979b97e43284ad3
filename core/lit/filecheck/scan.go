package filecheck

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

type kind uint8

const (
	plain kind = iota
	next
	same
	empty
	not
	dag
	label
	endOfInput // stands after the last DAG and NOT directives
)

var suffixes = [...]string{next: "NEXT", same: "SAME", empty: "EMPTY", not: "NOT", dag: "DAG", label: "LABEL"}

// directive is one line of checking.
type directive struct {
	kind     kind
	prefix   string
	count    int
	literal  bool
	line     int
	implicit int  // counts the -implicit-check-not flags from 1
	head     span // from the prefix to the colon
	at       span // the pattern
	fault    *Problem
	pieces   []piece

	passed  bool
	failure *finding
}

func (d *directive) name() string {
	name := d.prefix
	switch {
	case d.kind == endOfInput:
		return "implicit EOF"
	case d.count > 1:
		name += "-COUNT"
	case d.kind != plain:
		name += "-" + suffixes[d.kind]
	}
	if d.literal {
		name += "{LITERAL}"
	}
	return name
}

// Offsets yields the offset in text of each directive, well-formed or not.
func Offsets(text string, options Options) iter.Seq[int] {
	return func(yield func(int) bool) {
		for d := range scan(&file{text: text}, &options) {
			if !yield(d.head.start) {
				return
			}
		}
	}
}

// scan yields the directives of a file with their patterns unread. A prefix counts at the start of a word only.
func scan(source *file, options *Options) iter.Seq[*directive] {
	prefixes := slices.Concat(options.CheckPrefixes(), options.commentPrefixes())
	slices.SortFunc(prefixes, func(a, b string) int { return len(b) - len(a) })
	return func(yield func(*directive) bool) {
		for rest := source.whole(); !rest.empty(); {
			head := rest
			word := rest.eatWhile(isWordByte)
			if word == "" {
				rest.start++
				continue
			}
			i := slices.IndexFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
			if i < 0 {
				continue
			}
			d := &directive{prefix: prefixes[i], count: 1, at: head.skip(len(prefixes[i]))}
			comment := slices.Contains(options.commentPrefixes(), d.prefix)
			if comment && !d.at.eat(":") || !comment && !d.readSuffix(head) {
				continue
			}
			d.head, d.line, rest = span{source, head.start, d.at.start}, source.lineOf(head.start), d.at
			rest.eatWhile(func(c byte) bool { return c != '\n' && c != '\r' })
			if d.at.end = rest.start; !options.StrictWhitespace || !options.MatchFullLines {
				d.at.eatBlanks()
			}
			if !comment && !yield(d) {
				return
			}
		}
	}
}

// readSuffix reads from the prefix to the colon, and reports whether this is a directive.
func (d *directive) readSuffix(head span) bool {
	misspelled := d.at.eat("_")
	if !misspelled && !d.at.eat("-") {
		return d.readModifiers()
	}
	found := d.readKind()
	if found && misspelled {
		d.fault = head.errorf("misspelled directive '%s'", head.first(d.at.start-head.start))
	}
	return found
}

func (d *directive) readKind() bool {
	if d.at.eat("COUNT-") {
		count, err := strconv.ParseInt(d.at.eatWhile(isDigit), 10, 32)
		if d.count = int(count); err != nil || count == 0 || !d.at.has(":") && !d.at.has("{") {
			d.fault = d.at.errorf("invalid count in -COUNT specification on prefix '%s'", d.prefix)
			return true
		}
		return d.readModifiers()
	}
	for _, other := range suffixes[next : dag+1] {
		if other != "NOT" && (d.at.has(other+"-NOT:") || d.at.has("NOT-"+other+":")) {
			d.fault = d.at.errorf("unsupported -NOT combo on prefix '%s'", d.prefix)
			return true
		}
	}
	for d.kind = next; d.kind <= label; d.kind++ {
		if d.at.eat(suffixes[d.kind]) {
			return d.readModifiers()
		}
	}
	return false
}

func (d *directive) readModifiers() bool {
	if !d.at.eat("{") {
		return d.at.eat(":")
	}
	for more := true; more; more = d.at.eat(",") {
		if d.at.eatBlanks(); !d.at.eat("LITERAL") {
			return false
		}
		d.at.eatBlanks()
	}
	d.literal = true
	return d.at.eat("}:")
}
