// Package filecheck is LLVM's FileCheck: Parse reads the directives of a check file, and Match
// looks for them in an input. Verdicts and the wording of messages are LLVM's, since tests pin both.
package filecheck

import (
	"slices"
	"strconv"
	"strings"
)

// Options are FileCheck's flags that bear on matching.
type Options struct {
	Prefixes        []string // CHECK if empty
	CommentPrefixes []string // COM and RUN if empty
	ImplicitNots    []string
	Defines         []string // NAME=TEXT or #FORMAT,NAME=EXPRESSION

	AllowUnusedPrefixes, AllowDAGOverlap bool
	StrictWhitespace, MatchFullLines     bool
	IgnoreCase, ScopeVariables           bool
	Verbosity                            int // 1 records matches; 2 also what was sought in vain or discarded

	// Yield, if set, is called before each search. Returning false fails the checks.
	Yield func() bool
}

// CheckPrefixes returns the prefixes in force.
func (o *Options) CheckPrefixes() []string {
	if len(o.Prefixes) == 0 {
		return []string{"CHECK"}
	}
	return o.Prefixes
}

func (o *Options) commentPrefixes() []string {
	if len(o.CommentPrefixes) == 0 {
		return []string{"COM", "RUN"}
	}
	return o.CommentPrefixes
}

// check is a directive that moves on through the input, with the DAG and NOT directives before it.
type check struct {
	*directive
	before []*directive
}

// Checks is a parsed check file. It holds the variables, so it can be matched only once.
type Checks struct {
	options    Options
	checks     []check
	directives []*directive // those of the file
	implicit   []*directive
	variables  map[string]*variable
}

// Parse reads the directives in text.
func Parse(name, text string, options Options) (*Checks, *Problem) {
	c := &Checks{options: options, variables: map[string]*variable{}}
	source := newFile(name, text, options.StrictWhitespace)
	for _, stage := range []func() *Problem{c.validatePrefixes, c.define, c.readImplicitNots, func() *Problem { return c.read(source) }, c.requirePrefixes} {
		if problem := stage(); problem != nil {
			return nil, problem
		}
	}
	return c, nil
}

func (c *Checks) validatePrefixes() *Problem {
	seen := map[string]bool{"CHECK": len(c.options.Prefixes) == 0, "COM": len(c.options.CommentPrefixes) == 0, "RUN": len(c.options.CommentPrefixes) == 0}
	for i, prefix := range slices.Concat(c.options.Prefixes, c.options.CommentPrefixes) {
		role, rest := "check", (&file{text: prefix}).whole()
		if i >= len(c.options.Prefixes) {
			role = "comment"
		}
		switch {
		case prefix == "":
			return span{}.errorf("supplied %s prefix must not be the empty string", role)
		case rest.eatWhile(isWordByte) != prefix:
			return span{}.errorf("supplied %s prefix must start with a letter and contain only alphanumeric characters, hyphens, and underscores: '%s'", role, prefix)
		case seen[prefix]:
			return span{}.errorf("supplied %s prefix must be unique among check and comment prefixes: '%s'", role, prefix)
		}
		seen[prefix] = true
	}
	return nil
}

func (c *Checks) readImplicitNots() *Problem {
	const flag = "-implicit-check-not='"
	for i, text := range c.options.ImplicitNots {
		source := &file{name: "command line", text: flag + text + "'"}
		d := &directive{kind: not, prefix: "IMPLICIT-CHECK", count: 1, implicit: i + 1, at: source.whole().skip(len(flag)).first(len(text))}
		if problem := c.readPattern(d); problem != nil {
			return problem
		}
		c.implicit = append(c.implicit, d)
	}
	return nil
}

func (c *Checks) read(source *file) *Problem {
	var before []*directive
	for d := range scan(source, &c.options) {
		if problem := c.readDirective(d); problem != nil {
			return problem
		}
		if c.directives = append(c.directives, d); d.kind == dag || d.kind == not {
			before = append(before, d)
			continue
		}
		c.checks, before = append(c.checks, check{d, before}), nil
	}
	if len(before)+len(c.implicit) > 0 {
		end := &directive{kind: endOfInput, count: 1, at: source.whole().skip(len(source.text))}
		if len(c.directives) > 0 {
			last := c.directives[len(c.directives)-1]
			end.at, end.line = last.at.skip(len(last.at.String())), last.line
		}
		c.checks = append(c.checks, check{end, before})
	}
	return nil
}

func (c *Checks) readDirective(d *directive) *Problem {
	if d.fault != nil {
		return d.fault
	}
	if problem := c.readPattern(d); problem != nil {
		return problem
	}
	switch {
	case d.kind == label && d.usesVariables():
		return d.head.errorf("found '%s:' with variable definition or use", d.name())
	case len(c.checks) == 0 && (d.kind == next || d.kind == same || d.kind == empty):
		return d.head.errorf("found '%s' without previous '%s: line", d.name(), d.prefix)
	}
	return nil
}

func (c *Checks) requirePrefixes() *Problem {
	var unused []string
	for _, prefix := range slices.Sorted(slices.Values(c.options.CheckPrefixes())) {
		if !slices.ContainsFunc(c.directives, func(d *directive) bool { return d.prefix == prefix }) {
			unused = append(unused, "'"+prefix+":'")
		}
	}
	switch {
	case len(unused) == 0, c.options.AllowUnusedPrefixes && len(c.directives) > 0, len(c.options.Prefixes) == 0 && len(c.implicit) > 0:
		return nil
	case len(unused) == 1:
		return span{}.errorf("no check strings found with prefix %s", unused[0])
	}
	return span{}.errorf("no check strings found with prefixes %s", strings.Join(unused, ", "))
}

// define reads the -D flags. Messages point into a listing of them.
func (c *Checks) define() *Problem {
	listing := &file{name: "Global defines"}
	for i, text := range c.options.Defines {
		listing.text += "Global define #" + strconv.Itoa(i+1) + ": "
		name, value, _ := strings.Cut(text, "=")
		read, end := c.defineString, "\n"
		if strings.HasPrefix(name, "#") {
			listing.text += text + " (parsed as: [["
			text, read, end = name+":"+value, c.defineNumber, "]])\n"
		}
		at := span{listing, len(listing.text), len(listing.text) + len(text)}
		listing.text += text + end
		if problem := read(at); problem != nil {
			return problem
		}
	}
	return nil
}

func (c *Checks) defineString(text span) *Problem {
	at, value, _ := text.cut("=")
	rest := at
	name, problem := readName(&rest)
	switch {
	case problem != nil:
		return problem
	case name[0] == '@' || !rest.empty():
		return at.errorf("invalid name in string variable definition '%s'", at)
	}
	v, problem := c.declareString(name, at)
	if problem == nil {
		v.text, v.hasText = value.String(), true
	}
	return problem
}

func (c *Checks) defineNumber(text span) *Problem {
	p, problem := c.readNumeric(text.skip(1), 0, false)
	if problem != nil {
		return problem
	}
	if p.expression == nil || p.defines == nil {
		return text.errorf("a numeric definition needs a name and a value")
	}
	value, problems := p.expression.evaluate()
	if len(problems) > 0 {
		return problems[0]
	}
	p.defines.number = value
	return nil
}
