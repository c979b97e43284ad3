package simplify

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"splinter/core/eval"
	"splinter/core/facts"
	"splinter/core/ir"
)

//go:embed rules.txt
var ruleText string

// literal is a constant that a rule can name, at any type that has it.
type literal uint8

const (
	notLiteral literal = iota
	zero
	one
	allOnes
	signedMin
	signedMax
	floatZero
	floatMinusZero
	floatOne
	undef
)

var (
	literalNames = []string{"", "0", "1", "-1", "min", "max", "0.0", "-0.0", "1.0", "undef"}
	flagNames    = []string{"nuw", "nsw", "exact", "disjoint", "nneg", "samesign", "reassoc", "nnan", "ninf", "nsz"} // from ir.FlagNUW on
	unaryNames   = strings.Fields("bswap bitreverse exp exp2 log log2 vector.reverse")
)

// term is one word of a pattern: an operation, a literal or a variable.
type term struct {
	name     string // of an intrinsic or a variable
	op       ir.Op
	pred     ir.Predicate
	flags    ir.Flags
	literal  literal
	commutes bool
	first    uint8   // the first term that stands for the same value
	operands []uint8 // the terms of the operands
}

const maxTerms = 16

type rule struct {
	terms []term // in prefix order
	// result is a literal, or the value of the term that its first names. A comparison that always holds has none.
	result term
	isFact bool
	// needs has the kindBit of each operand that is no variable, so that most rules fail at a glance.
	needs uint64
}

// kindBit gives bit 0 to constants, and one of its own to each operation that rules name.
func kindBit(op ir.Op) uint64 { return 1 << op }

var rules = sync.OnceValue(func() *[ir.NumOps][]rule {
	var byOp [ir.NumOps][]rule
	spaced := strings.NewReplacer("(", " ", ")", " ", "~", " ~ ", ":", ": ").Replace(ruleText)
	for line := range strings.SplitSeq(spaced, "\n") {
		if line != "" && line[0] != '#' {
			r := parseRule(strings.Fields(line))
			byOp[r.terms[0].op] = append(byOp[r.terms[0].op], r)
		}
	}
	return &byOp
})

type ruleParser struct {
	rule
	words   []string
	labeled uint8
}

func parseRule(words []string) rule {
	p := ruleParser{words: words}
	p.parse()
	for _, i := range p.terms[0].operands {
		if t := &p.terms[i]; t.op != ir.OpNone || t.literal != notLiteral {
			p.needs |= kindBit(t.op)
		}
	}
	if p.isFact = len(p.words) == 0; !p.isFact {
		if p.result, _ = p.termOf(p.words[1]); p.words[1] == "r" {
			p.result.first = p.labeled
		}
	}
	return p.rule
}

// parse reads one term with its operands, and returns its index.
func (p *ruleParser) parse() uint8 {
	at, word := uint8(len(p.terms)), p.words[0]
	switch p.words = p.words[1:]; word {
	case "r:":
		p.labeled = at
		return p.parse()
	case "~":
		word, p.words = "xor", slices.Insert(p.words, 0, "-1")
	}
	t, arity := p.termOf(word)
	p.terms = append(p.terms, t)
	for range arity {
		t.operands = append(t.operands, p.parse())
	}
	p.terms[at] = t
	return at
}

func (p *ruleParser) termOf(word string) (t term, arity int) {
	t.first = uint8(len(p.terms))
	if i := slices.Index(literalNames, word); i >= 0 {
		t.literal = literal(i)
		return t, 0
	}
	if t.name = word; len(word) == 1 {
		if i := slices.IndexFunc(p.terms, func(other term) bool { return other.name == word }); i >= 0 {
			t.first = uint8(i)
		}
		return t, 0
	}
	for i, flag := range slices.Backward(flagNames) {
		if before, after, has := strings.Cut(t.name, "."+flag); has {
			t.name, t.flags = before+after, t.flags|ir.FlagNUW<<i
		}
	}
	t.op = ir.OpCall
	for op := ir.OpAdd; op <= ir.OpSelect; op++ {
		if op.String() == t.name {
			t.op, t.name = op, ""
		}
	}
	for pred := ir.IntEQ; pred < ir.NumPredicates; pred++ {
		if pred.String() == t.name {
			t.op, t.pred, t.name = ir.OpICmp, pred, ""
		}
	}
	t.commutes = eval.Commutes(t.op) || facts.IsCommutativeIntrinsic(t.name)
	switch {
	case t.op.IsCast() || t.op == ir.OpFNeg || slices.Contains(unaryNames, t.name):
		return t, 1
	case t.op == ir.OpSelect || strings.HasPrefix(t.name, "fsh"):
		return t, 3
	}
	return t, 2
}
