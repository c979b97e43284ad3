package filecheck

import (
	"cmp"
	"math/big"
	"slices"
	"strings"
)

// maxOperands bounds an expression, and with it the depth of recursion.
const maxOperands = 1000

// expression is a number, a variable, or a function of two operands.
type expression struct {
	at       span
	number   *big.Int
	variable *variable
	function string
	operands []*expression
	format   format // what its variables imply
	conflict *Problem
}

var functions = []string{"add", "sub", "mul", "div", "min", "max"}

func (e *expression) evaluate() (*big.Int, []*Problem) {
	switch {
	case e.number != nil:
		return e.number, nil
	case e.variable != nil && e.variable.number == nil:
		return nil, []*Problem{e.at.errorf("undefined variable: %s", e.variable.name)}
	case e.variable != nil:
		return e.variable.number, nil
	}
	a, left := e.operands[0].evaluate()
	b, right := e.operands[1].evaluate()
	switch result := new(big.Int); {
	case a == nil || b == nil:
		return nil, append(left, right...)
	case e.function == "add":
		return result.Add(a, b), nil
	case e.function == "sub":
		return result.Sub(a, b), nil
	case e.function == "mul":
		return result.Mul(a, b), nil
	case e.function == "div" && b.Sign() == 0:
		return nil, []*Problem{e.at.errorf("division by zero")}
	case e.function == "div":
		return result.Quo(a, b), nil
	case e.function == "min" == (a.Cmp(b) < 0):
		return a, nil
	}
	return b, nil
}

func apply(function string, a, b *expression, at span) *expression {
	at.trimEnd()
	e := &expression{at: at, function: function, operands: []*expression{a, b}, format: cmp.Or(a.format, b.format), conflict: cmp.Or(a.conflict, b.conflict)}
	if e.conflict == nil && b.format.verb != 0 && b.format != e.format {
		e.conflict = at.errorf("implicit format conflict between '%s' (%s) and '%s' (%s), need an explicit format specifier", a.at, a.format, b.at, b.format)
	}
	return e
}

// numericReader reads one [[#...]] block.
type numericReader struct {
	*Checks
	span
	line     int  // 0 on the command line
	legacy   bool // [[@LINE+N]]
	operands int
}

// readNumeric reads "%FORMAT, NAME: == EXPRESSION", in which every part is optional.
func (c *Checks) readNumeric(body span, line int, legacy bool) (p piece, problem *Problem) {
	p.at = body
	if before, after, found := body.cut(","); found && !strings.Contains(before.String(), "(") {
		if p.format, problem = readFormat(before); problem != nil {
			return p, problem
		}
		body = after
	}
	name, after, defines := body.cut(":")
	if defines {
		body = after
	}
	r := numericReader{Checks: c, span: body, line: line, legacy: legacy}
	if p.expression, problem = r.constraint(); problem != nil {
		return p, problem
	}
	if p.format.verb == 0 {
		p.format.verb = 'u'
		if e := p.expression; e != nil {
			p.format, problem = cmp.Or(e.format, p.format), e.conflict
		}
	}
	if defines && problem == nil {
		p.defines, problem = r.declare(name, p.format)
	}
	return p, problem
}

func (r *numericReader) declare(rest span, f format) (*variable, *Problem) {
	rest.eatBlanks()
	at := rest
	name, problem := readName(&rest)
	if problem != nil {
		return nil, problem
	}
	v := r.variable(name)
	switch rest.eatBlanks(); {
	case name[0] == '@':
		return nil, at.errorf("definition of pseudo numeric variable unsupported")
	case v.isString:
		return nil, at.errorf("string variable with name '%s' already exists", name)
	case !rest.empty():
		return nil, rest.errorf("unexpected characters after numeric variable name")
	case !v.isNumber:
		v.isNumber, v.format, v.line = true, f, r.line
	case v.format != f:
		return nil, rest.errorf("format different from previous variable definition")
	}
	return v, nil
}

func (r *numericReader) constraint() (*expression, *Problem) {
	r.eatBlanks()
	constrained := r.eat("==")
	r.eatBlanks()
	switch r.trimEnd(); {
	case !r.empty():
	case constrained:
		return nil, r.errorf("empty numeric expression should not have a constraint")
	default:
		return nil, nil
	}
	return r.sum("")
}

// sum reads operands with + and - between them, up to the end or one of the given bytes.
func (r *numericReader) sum(until string) (*expression, *Problem) {
	start := r.start
	e, problem := r.operand()
	for problem == nil {
		function := "add"
		switch r.eatBlanks(); {
		case r.empty() || strings.IndexByte(until, r.text[r.start]) >= 0:
			return e, nil
		case r.legacy && r.operands == 2:
			return nil, r.errorf("unexpected characters at end of expression '%s'", r.span)
		case r.eat("-"):
			function = "sub"
		case !r.eat("+"):
			return nil, r.errorf("unsupported operation '%s'", r.first(1))
		}
		var right *expression
		if right, problem = r.operand(); problem == nil {
			e = apply(function, e, right, span{r.file, start, r.start})
		}
	}
	return nil, problem
}

func (r *numericReader) operand() (*expression, *Problem) {
	r.eatBlanks()
	at := r.span
	switch r.operands++; {
	case r.empty():
		return nil, r.errorf("missing operand in expression")
	case r.operands > maxOperands:
		return nil, r.errorf("the expression has more than %d operands", maxOperands)
	case r.legacy && r.operands > 1:
		return r.number()
	case r.eat("("):
		e, problem := r.sum(")")
		if problem == nil && !r.eat(")") {
			problem = r.errorf("missing ')' at end of nested expression")
		}
		return e, problem
	}
	name, problem := readName(&r.span)
	if problem != nil {
		return r.number()
	}
	at = at.first(len(name))
	if r.eatBlanks(); r.eat("(") {
		return r.call(at)
	}
	return r.use(at)
}

func (r *numericReader) use(at span) (*expression, *Problem) {
	name, unsigned := at.String(), format{verb: 'u'}
	switch {
	case name == "@LINE" && r.line == 0:
		return &expression{at: at, variable: &variable{name: name}, format: unsigned}, nil
	case name == "@LINE":
		return &expression{at: at, number: big.NewInt(int64(r.line)), format: unsigned}, nil
	case name[0] == '@':
		return nil, at.errorf("invalid pseudo numeric variable '%s'", name)
	}
	v := r.variable(name)
	if !v.isNumber {
		v.isNumber, v.format = true, unsigned
	}
	if v.line == r.line && r.line > 0 {
		return nil, at.errorf("numeric variable '%s' defined earlier in the same CHECK directive", name)
	}
	return &expression{at: at, variable: v, format: v.format}, nil
}

func (r *numericReader) call(name span) (*expression, *Problem) {
	if !slices.Contains(functions, name.String()) {
		return nil, name.errorf("call to undefined function '%s'", name)
	}
	var arguments []*expression
	r.eatBlanks()
	for more := !r.empty() && !r.has(")"); more; more = r.eat(",") {
		if r.eatBlanks(); r.has(",") || r.has(")") {
			return nil, r.errorf("missing argument")
		}
		argument, problem := r.sum(",)")
		if problem != nil {
			return nil, problem
		}
		arguments = append(arguments, argument)
	}
	switch {
	case !r.eat(")"):
		return nil, r.errorf("missing ')' at end of call expression")
	case len(arguments) != 2:
		return nil, name.errorf("function '%s' takes 2 arguments but %d given", name, len(arguments))
	}
	return apply(name.String(), arguments[0], arguments[1], span{r.file, name.start, r.start}), nil
}

func (r *numericReader) number() (*expression, *Problem) {
	at := r.span
	negative, base := r.eat("-"), 10
	switch {
	case r.legacy:
	case r.eat("0x") || r.eat("0X"):
		base = 16
	case r.eat("0b") || r.eat("0B"):
		base = 2
	case r.eat("0o") || r.has("0") && r.start+1 < r.end && isDigit(r.text[r.start+1]):
		base = 8
	}
	digits := r.eatWhile(func(c byte) bool { return c >= '0' && strings.IndexByte("0123456789abcdef"[:base], c|0x20) >= 0 })
	number, ok := new(big.Int).SetString(digits, base)
	if !ok {
		return nil, at.errorf("invalid operand format")
	}
	if negative {
		number.Neg(number)
	}
	return &expression{at: at.first(r.start - at.start), number: number}, nil
}
