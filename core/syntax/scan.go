package syntax

import (
	"cmp"
	"iter"
	"strings"

	"splinter/core/diag"
	"splinter/core/ir"
)

// TokenKind is a kind of Token. Punctuation is its own byte.
type TokenKind = token

// The kinds of token that tools outside the reader tell apart.
const (
	TokenLabelID  = tokLabelID  // 12:
	TokenLocal    = tokLocal    // %name
	TokenLocalID  = tokLocalID  // %12
	TokenGlobal   = tokGlobal   // @name
	TokenGlobalID = tokGlobalID // @12
	TokenMeta     = tokMeta     // !name
	TokenMetaID   = tokMetaID   // !12
	TokenRecord   = tokRecord   // #dbg_value
	TokenEllipsis = tokEllipsis // ...
)

// Token is one token as it is written.
type Token struct {
	Kind       TokenKind
	Start, End int
	Text       string
}

// Tokens yields the tokens of source from an offset. It stops at the first text that is no token.
func Tokens(source string, from int) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		l := lexer{src: source, end: from}
		for l.tryNext() {
			if !yield(Token{l.tok, l.start, l.end, source[l.start:l.end]}) {
				return
			}
		}
	}
}

func (l *lexer) tryNext() (ok bool) {
	defer func() {
		if failure := recover(); failure != nil {
			if _, isSyntax := failure.(*diag.Diagnostic); !isSyntax {
				panic(failure)
			}
		}
	}()
	l.next()
	return l.tok != tokEOF
}

// WordClass says what a word can mean to the reader.
type WordClass uint8

// The classes of word. A word with several meanings has the last that applies.
const (
	UnknownWord  WordClass = iota
	ModifierWord           // an attribute, a flag or a linkage
	TypeWord
	OpcodeWord // what an instruction can start with
)

// LeadingWord returns the run of name characters that text starts with, and its class.
func LeadingWord(text string) (string, WordClass) {
	l := lexer{src: text}
	l.scanWord(0, tokWord)
	word, k := text[:l.to], &keywords[l.word]
	switch {
	case k.op != ir.OpNone && !k.op.IsDebug(), k.flags&(ir.FlagTail|ir.FlagMustTail|ir.FlagNoTail) != 0:
		return word, OpcodeWord
	case k.typ != ir.NoType, len(word) > 1 && word[0] == 'i' && strings.Trim(word[1:], "0123456789") == "":
		return word, TypeWord
	case l.word != 0:
		return word, ModifierWord
	}
	return word, UnknownWord
}

// CallConvText spells a calling convention.
func CallConvText(cc ir.CallConv) string {
	return cmp.Or(callConvs.name(uint64(cc)), string(appendUint([]byte("cc "), uint64(cc))))
}
