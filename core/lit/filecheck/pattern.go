package filecheck

import (
	"math/big"
	"slices"
	"strings"

	"splinter/core/lit/posix"
)

// variable holds what one name stands for, as text or as a number.
type variable struct {
	name               string
	isString, isNumber bool

	text    string
	hasText bool

	number *big.Int // nil until it is defined
	format format
	line   int // of the first definition
}

func (c *Checks) variable(name string) *variable {
	if c.variables[name] == nil {
		c.variables[name] = &variable{name: name}
	}
	return c.variables[name]
}

func (c *Checks) declareString(name string, at span) (*variable, *Problem) {
	v := c.variable(name)
	if v.isNumber {
		return nil, at.errorf("numeric variable with name '%s' already exists", name)
	}
	v.isString = true
	return v, nil
}

// piece is a part of a pattern.
type piece struct {
	at span
	// node is nil if the piece is the value of uses or of expression, which is known only when matching.
	node       *posix.Node
	fixed      bool // node is the text at at
	uses       *variable
	expression *expression
	format     format

	defines *variable
	group   int
}

func (d *directive) usesVariables() bool {
	return slices.ContainsFunc(d.pieces, func(p piece) bool { return p.node == nil || p.defines != nil && p.defines.isString })
}

// patternReader reads the pattern of one directive.
type patternReader struct {
	*Checks
	d     *directive
	rest  span
	regex posix.Parser
	// groups holds the string variables that the pattern has defined so far.
	groups map[*variable]int
}

func (c *Checks) readPattern(d *directive) *Problem {
	r := patternReader{Checks: c, d: d, rest: d.at, regex: posix.Parser{Fold: c.options.IgnoreCase}}
	if !c.options.StrictWhitespace || !c.options.MatchFullLines {
		r.rest.trimEnd()
	}
	switch {
	case d.kind == empty && !r.rest.empty():
		return d.at.errorf("found non-empty check string for empty check with prefix '%s:'", d.prefix)
	case d.kind == empty:
		return r.addRegex("\n$", d.at)
	case r.rest.empty():
		return d.at.errorf("found empty check string with prefix '%s:'", d.prefix)
	case d.literal:
		r.addText(len(r.rest.String()))
		return nil
	case !c.options.MatchFullLines || d.kind == not:
		return r.readPieces()
	}
	margin := " *"
	if c.options.StrictWhitespace {
		margin = ""
	}
	if problem := r.addRegex("^"+margin, d.at); problem != nil {
		return problem
	}
	if problem := r.readPieces(); problem != nil {
		return problem
	}
	return r.addRegex(margin+"$", d.at)
}

func (r *patternReader) readPieces() (problem *Problem) {
	for !r.rest.empty() && problem == nil {
		switch {
		case r.rest.has("{{"):
			problem = r.readRegex()
		case r.rest.has("[[") && !r.rest.has("[[["):
			problem = r.readBlock()
		default:
			text, length := r.rest.String(), 1
			for length < len(text) && !strings.HasPrefix(text[length:], "{{") && !strings.HasPrefix(text[length:], "[[") {
				length++
			}
			r.addText(length)
		}
	}
	return problem
}

func (r *patternReader) add(p piece) { r.d.pieces = append(r.d.pieces, p) }

func (r *patternReader) addText(length int) {
	text := r.rest.first(length)
	r.add(piece{at: text, node: posix.Literal(text.String()), fixed: true})
	r.rest.start += length
}

func (r *patternReader) addRegex(text string, at span) *Problem {
	node, err := r.regex.Parse(text)
	return r.addParsed(piece{at: at, node: node}, err)
}

func (r *patternReader) addGroup(text string, p piece) *Problem {
	var err error
	p.node, p.group, err = r.regex.Group(text)
	return r.addParsed(p, err)
}

func (r *patternReader) addParsed(p piece, err error) *Problem {
	if err != nil {
		return p.at.errorf("invalid regex: %v", err)
	}
	r.add(p)
	return nil
}

func (r *patternReader) readRegex() *Problem {
	body, rest, closed := r.rest.skip(len("{{")).cut("}}")
	if !closed {
		return r.rest.errorf("found start of regex string with no end '}}'")
	}
	// Groups are numbered as LLVM numbers them, which shows in back-references.
	if r.rest = rest; strings.Contains(body.String(), "|") {
		return r.addGroup(body.String(), piece{at: body})
	}
	return r.addRegex(body.String(), body)
}

// readBlock reads [[...]], in which the brackets of a regex may nest.
func (r *patternReader) readBlock() *Problem {
	body := r.rest.skip(len("[["))
	rest := body
	for depth := 0; depth > 0 || !rest.has("]]"); rest.start++ {
		switch {
		case rest.empty() || rest.String() == `\`:
			return r.rest.errorf("Invalid substitution block, no ]] found")
		case rest.has(`\`):
			rest.start++
		case rest.has("["):
			depth++
		case rest.has("]") && depth == 0:
			problem := rest.errorf(`missing closing "]" for regex variable`)
			problem.Status = 1
			return problem
		case rest.has("]"):
			depth--
		}
	}
	body.end, r.rest = rest.start, rest.skip(len("]]"))
	if body.eat("#") {
		return r.addNumeric(body, false)
	}
	return r.readStringBlock(body)
}

func (r *patternReader) readStringBlock(body span) *Problem {
	head, regex, defines := body.cut(":")
	if i := strings.IndexAny(head.String(), " \t"); i >= 0 {
		return head.skip(i).errorf("unexpected whitespace")
	}
	rest := body
	name, problem := readName(&rest)
	switch {
	case problem != nil:
		return problem
	case defines && (name[0] == '@' || !rest.has(":")):
		return body.errorf("invalid name in string variable definition")
	case defines:
		return r.addStringDefinition(name, body, regex)
	case name[0] == '@':
		return r.addNumeric(body, true)
	case !rest.empty():
		return body.errorf("invalid name in string variable use")
	}
	v := r.variable(name)
	switch group := r.groups[v]; {
	case group == 0:
		r.add(piece{at: body, uses: v})
	case group > posix.MaxReference:
		return body.errorf("Can't back-reference more than %d variables", posix.MaxReference)
	default:
		r.add(piece{at: body, node: posix.BackReference(group)})
	}
	return nil
}

func (r *patternReader) addStringDefinition(name string, at, regex span) *Problem {
	v, problem := r.declareString(name, at)
	if problem != nil {
		return problem
	}
	if r.groups == nil {
		r.groups = map[*variable]int{}
	}
	r.groups[v] = r.regex.Groups + 1
	return r.addGroup(regex.String(), piece{at: regex, defines: v})
}

func (r *patternReader) addNumeric(body span, legacy bool) *Problem {
	p, problem := r.readNumeric(body, r.d.line, legacy)
	switch {
	case problem != nil:
		return problem
	case p.expression == nil && p.defines == nil:
		return r.addRegex(p.format.regex(), body)
	case p.expression == nil:
		return r.addGroup(p.format.regex(), p)
	case p.defines != nil:
		r.regex.Groups++
		p.group = r.regex.Groups
	}
	r.add(p)
	return nil
}

// readName reads a variable's name: with '$' it is global, and with '@' built in.
func readName(s *span) (string, *Problem) {
	rest, sort := *s, ""
	if rest.eat("$") {
		sort = "global "
	} else if rest.eat("@") {
		sort = "pseudo "
	}
	if rest.empty() {
		return "", rest.errorf("empty %svariable name", sort)
	}
	if word := rest.eatWhile(isNameByte); word == "" || isDigit(word[0]) {
		return "", s.errorf("invalid variable name")
	}
	name := s.text[s.start:rest.start]
	*s = rest
	return name, nil
}
