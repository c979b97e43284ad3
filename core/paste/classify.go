package paste

import (
	"slices"
	"strings"

	"splinter/core/ir"
	"splinter/core/syntax"
)

// kind is what a line is.
type kind uint8

const (
	blank kind = iota // or a comment
	elision
	// Code:
	header // of a function definition
	statement
	instruction
	label
	closer
	continuation // of a statement, or a mistyped one
	// These are settled by their neighbours:
	mistyped // starts almost as a statement does
	codeLike // has a type or a name in it
	unsure
	// Dropped:
	prose
	fence  // of Markdown
	cut    // between the hunks of a diff
	hidden // by an earlier stage, which has listed it
)

func (k kind) isStatement() bool { return k >= header && k <= instruction }
func (k kind) isCode() bool      { return k >= elision && k <= continuation }
func (k kind) isDropped() bool   { return k >= prose }

// classify gives every line its kind, and reports whether there is any IR.
func classify(lines []line) (found bool) {
	previous := prose
	for i := range lines {
		l := &lines[i]
		if l.kind == blank {
			l.kind = kindOf(l.text, previous.isCode())
		}
		if l.kind != blank && l.kind != hidden {
			previous = l.kind
		}
		found = found || l.kind.isStatement()
	}
	if found {
		settleCode(lines)
		settleProse(lines)
	}
	return found
}

// kindOf judges a line by itself. In the midst of code, one that starts with an opcode is never prose.
func kindOf(text string, afterCode bool) kind {
	switch {
	case text == "":
		return blank
	case text[0] == ';':
		if isElision(strings.TrimLeft(text, "; ")) {
			return elision
		}
		return blank
	case text[0] == '%' || text[0] == '@' || text[0] == '!' || text[0] == '$':
		return kindOfNamed(text)
	case text[0] == '}':
		return closer
	case strings.HasPrefix(text, "#dbg_"):
		return instruction
	}
	word, class := syntax.LeadingWord(text)
	if text[0] == '"' {
		word = text[:nameLength(text)]
	}
	rest := text[len(word):]
	if after, ok := strings.CutPrefix(rest, ":"); ok && word != "" {
		if after = strings.TrimSpace(after); after == "" || after[0] == ';' || startsInstruction(after) {
			return label
		}
	}
	switch {
	case class == syntax.OpcodeWord && afterCode && startsInstruction(text):
		return instruction
	case isElision(text):
		return elision
	case isFence(text):
		return fence
	case isPrompt(word, rest):
		return prose
	}
	return kindOfWords(text, word, rest)
}

func kindOfWords(text, word, rest string) kind {
	w := weigh(text)
	switch {
	case word == "define" && hasElidedBody(text):
		return elision
	case word == "define" && w.names > 0 && (!w.sentence || strings.HasSuffix(text, "{")):
		return header
	case word == "declare" && w.names > 0 && !w.sentence, slices.ContainsFunc(statementStarts, func(s string) bool { return strings.HasPrefix(text, s) }):
		return statement
	case w.sentence:
		return prose
	case startsInstruction(text):
		return instruction
	case resemblesKeyword(word) && (w.types+w.names > 0 || !w.foreign && (len(rest) < 2 || strings.ContainsAny(rest, "=#"))):
		return mistyped
	case w.foreign && (strings.ContainsAny(text, " /") || text[0] == '<'):
		return prose
	case w.types+w.names > 0 || strings.IndexByte("[]{(),", text[0]) >= 0 || slices.Contains(grammarWords, word):
		return codeLike
	}
	return unsure
}

var statementStarts = []string{"attributes #", "target triple", "target datalayout", "source_filename", "module asm \"", "uselistorder"}

// kindOfNamed judges a line that starts with a sigil.
func kindOfNamed(text string) kind {
	length := 1 + nameLength(text[1:])
	rest := strings.TrimLeft(text[length:], " \t")
	if value, ok := strings.CutPrefix(rest, "="); ok {
		if word, _ := syntax.LeadingWord(strings.TrimLeft(value, " \t")); text[0] == '%' && word != "type" {
			return instruction
		}
		return statement
	}
	switch w := weigh(rest); {
	case w.sentence || length == 1 && rest != "" && text[0] != '!' && text[1] == ' ':
		return prose
	case rest == "" || text[0] != '@' || w.types > 0:
		return mistyped
	}
	return prose // addressed to someone
}

// nameLength measures the name, quoted or not, that text starts with.
func nameLength(text string) int {
	if strings.HasPrefix(text, `"`) {
		return min(strings.IndexByte(text[1:], '"')+2, len(text))
	}
	word, _ := syntax.LeadingWord(text)
	return len(word)
}

// startsInstruction reports whether text starts with a result, or with an opcode and what can follow one.
func startsInstruction(text string) bool {
	if text[0] == '%' {
		return kindOfNamed(text) == instruction
	}
	word, class := syntax.LeadingWord(text)
	rest := strings.TrimLeft(text[len(word):], " \t")
	if class != syntax.OpcodeWord || word == "unreachable" {
		return word == "unreachable" && (rest == "" || rest[0] == ',' || rest[0] == ';')
	}
	next, nextClass := syntax.LeadingWord(rest)
	return nextClass != syntax.UnknownWord || rest != "" && strings.IndexByte("%[{<", rest[0]) >= 0 || strings.HasSuffix(next, "cc") ||
		next != "to" && slices.Contains(grammarWords, next)
}

// grammarWords are those of the language that the reader knows only in their places.
var grammarWords = strings.Fields(`to x unwind caller within from none cleanup catch filter personality atomic syncscope unordered monotonic
	acquire release acq_rel seq_cst asm sideeffect inteldialect addrspace global constant null undef poison zeroinitializer true false
	comdat section gc vscale fastcc target`)

func isFence(text string) bool {
	return strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")
}

// isPrompt recognizes julia> and its like, and user@host:~$.
func isPrompt(word, rest string) bool {
	isREPL := word != "" && isLetter(word[0]) && (rest == ">" || strings.HasPrefix(rest, "> "))
	return isREPL || word != "" && strings.HasPrefix(rest, "@") && strings.Contains(rest, "$ ")
}

func hasElidedBody(header string) bool {
	open := strings.LastIndexByte(header, '{')
	return open > 0 && strings.HasSuffix(header, "}") && isElision(strings.Trim(header[open:], "{} "))
}

func isElision(text string) bool {
	if text == "" || strings.IndexByte(".[(</\xe2", text[0]) < 0 {
		return false
	}
	if inner := strings.Trim(text, "[]()<>/* "); inner != "" && (strings.Trim(inner, ".…⋮ ") == "" || inner == "snip") {
		return text != "...)"
	}
	return (strings.HasPrefix(text, "... ") || strings.HasPrefix(text, "… ")) && !strings.ContainsAny(text, "%@{")
}

// weight is the evidence in a line, outside its strings and comment.
type weight struct {
	types, names int
	// sentence is set by three words in a row that mean nothing in IR, and foreign by a character that does not.
	sentence, foreign bool
}

func weigh(text string) (w weight) {
	const sentenceLength = 3
	plain := 0
	for i := 0; i < len(text) && text[i] != ';'; {
		c := text[i]
		word, class := syntax.LeadingWord(text[i:])
		length := max(1, len(word))
		switch {
		case c == '"':
			length, plain = nameLength(text[i:]), 0
		case c == '%' || c == '@':
			if length, plain = 1+nameLength(text[i+1:]), 0; length > 1 {
				w.names++
			}
		case class == syntax.TypeWord:
			w.types, plain = w.types+1, 0
		case isLetter(c):
			if class == syntax.UnknownWord && !slices.Contains(grammarWords, word) {
				plain++
			}
			w.sentence = w.sentence || plain >= sentenceLength
			w.foreign = w.foreign || strings.HasSuffix(word, ".") || strings.HasPrefix(text[i+length:], "!") || strings.HasPrefix(text[i+length:], "::")
		case c != ' ':
			isOption := c == '-' && len(word) > 1 && !isDigit(word[1])
			isMarkup := i == 0 && (c == '#' || c == '*' || c == '<' && len(text) > 1 && isLetter(text[1]) && !strings.HasPrefix(text, "<vscale"))
			w.foreign, plain = w.foreign || isOption || isMarkup || c > '~' || strings.IndexByte("/`'?&~\\^", c) >= 0, 0
		}
		i += length
	}
	return w
}

var statementWords = func() []string {
	words := strings.Fields("define declare attributes target source_filename module tail")
	for op := ir.OpRet; op < ir.OpArgument; op++ {
		words = append(words, op.String())
	}
	return words
}()

// resemblesKeyword reports whether word is the start of one that a statement starts with, or one slip away from it.
func resemblesKeyword(word string) bool {
	return word != "" && slices.ContainsFunc(statementWords, func(keyword string) bool {
		return strings.HasPrefix(keyword, word) || len(word) > 2 && oneSlipApart(word, keyword)
	})
}

// oneSlipApart reports whether adding, removing or changing one letter, or swapping two, makes a into b.
func oneSlipApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return (swapped || max(len(a), len(b)) == 1) && !strings.ContainsAny(a+b, "0123456789")
}

// braceBalance counts the braces that a line opens, less those that it closes.
func braceBalance(text string) (balance int) {
	if strings.IndexByte(text, '{') < 0 && strings.IndexByte(text, '}') < 0 {
		return 0
	}
	for i := 0; i < len(text) && text[i] != ';'; i++ {
		switch text[i] {
		case '{':
			balance++
		case '}':
			balance--
		case '"':
			i += nameLength(text[i:]) - 1
		}
	}
	return balance
}
