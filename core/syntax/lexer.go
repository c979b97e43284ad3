package syntax

import (
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"splinter/core/diag"
)

// token is a kind of token. Punctuation is its own byte.
type token uint8

const (
	tokEOF      token = iota
	tokWord           // a keyword, or what could be one
	tokLabel          // name: or "name":
	tokLabelID        // 12:
	tokInt            // digits, perhaps after a minus
	tokFloat          // a decimal fraction or 0x...
	tokString         // "text"
	tokLocal          // %name
	tokLocalID        // %12
	tokGlobal         // @name
	tokGlobalID       // @12
	tokMeta           // !name
	tokMetaID         // !12
	tokComdat         // $name
	tokGroupID        // #12
	tokRecord         // #dbg_value
	tokEllipsis       // ...
)

const (
	classSpace = 1 << iota
	classDigit
	className // may stand in a name or a label
	classPunctuation
	classNotable // to the search for the end of a function
)

var classes = func() (table [256]uint8) {
	mark := func(bytes string, class uint8) {
		for i := range len(bytes) {
			table[bytes[i]] |= class
		}
	}
	mark(" \t\r\n", classSpace)
	mark("0123456789", classDigit|className)
	mark("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ$._-", className)
	mark("=,*[]{}<>()|:^", classPunctuation)
	mark(`{}";/`, classNotable)
	return table
}()

// lexer holds the current token. It allocates only for text with escapes.
type lexer struct {
	src        string
	tok        token
	start, end int // of the whole token
	from, to   int // of its name, without sigil, quotes or colon
	escaped    bool
	// word indexes keywords; it is 0 for other words, and for tokens that cannot be keywords.
	word uint16
	// number is the magnitude of a tokInt or the number in an id. If it does not fit, huge is set.
	number uint64
	huge   bool
}

func (l *lexer) pos() diag.Pos { return diag.At(l.start) }

// failAt unwinds to the reader's entry point with an error.
func failAt(pos diag.Pos, format string, args ...any) {
	panic(diag.Errorf(pos, format, args...))
}

func (l *lexer) fail(format string, args ...any) { failAt(l.pos(), format, args...) }

func (l *lexer) seek(offset int) {
	l.end = offset
	l.next()
}

// next moves to the next token.
func (l *lexer) next() {
	src, i := l.src, l.end
	l.word = 0
	for ; i < len(src); i++ {
		c := src[i]
		class := classes[c]
		switch {
		case class&classSpace != 0:
			continue
		case class&classPunctuation != 0:
			l.tok, l.start, l.end = token(c), i, i+1
			return
		case c == ';' || c == '/' && strings.HasPrefix(src[i:], "/*"):
			i = l.skipComment(i) - 1
			continue
		}
		l.start, l.escaped = i, false
		switch {
		case class&classDigit != 0 || c == '-' || c == '+':
			l.scanNumber()
		case class&className != 0 && c != '$':
			l.scanWord(i, tokWord)
		default:
			l.scanSigil(c)
		}
		return
	}
	l.tok, l.start, l.end = tokEOF, len(src), len(src)
}

// skipComment returns the offset just past the comment at i.
func (l *lexer) skipComment(i int) int {
	src := l.src
	if src[i] == ';' {
		for i < len(src) && src[i] != '\n' && src[i] != '\r' {
			i++
		}
		return i
	}
	length := strings.Index(src[i+2:], "*/")
	if length < 0 {
		failAt(diag.At(i), "unterminated comment")
	}
	return i + length + 4
}

// scanWord reads a word from an offset, and looks it up.
func (l *lexer) scanWord(from int, tok token) {
	src, i, tail := l.src, from, uint64(0)
	for ; i < len(src) && classes[src[i]]&className != 0; i++ {
		tail = tail<<8 | uint64(src[i])
	}
	l.tok, l.from, l.to, l.end = tok, from, i, i
	if tok == tokWord && i < len(src) && src[i] == ':' {
		l.tok, l.end = tokLabel, i+1
		return
	}
	for slot := keywordSlot(tail); keywordSlots[slot] != 0; slot = (slot + 1) % uint64(len(keywordSlots)) {
		word := keywordSlots[slot] % uint16(len(keywords))
		if k := &keywords[word]; k.tail == tail && len(k.text) == i-from && (i-from <= 8 || k.text == src[from:i]) {
			l.word = word
			return
		}
	}
	if tail == '.'<<16|'.'<<8|'.' {
		l.tok = tokEllipsis
	}
}

// scanDigits reads a decimal number from an offset, and returns the offset past it.
func (l *lexer) scanDigits(from int) int {
	src, i, n := l.src, from, uint64(0)
	for ; i < len(src) && src[i]-'0' <= 9; i++ {
		n = n*10 + uint64(src[i]-'0')
	}
	const largest = "18446744073709551615"
	l.number, l.huge = n, false
	if i-from >= len(largest) {
		digits := strings.TrimLeft(src[from:i], "0")
		l.huge = len(digits) > len(largest) || len(digits) == len(largest) && digits > largest
	}
	return i
}

func (l *lexer) skipName(i int) int {
	src := l.src
	for i < len(src) && classes[src[i]]&className != 0 {
		i++
	}
	return i
}

func (l *lexer) byteAt(i int) byte {
	if i < len(l.src) {
		return l.src[i]
	}
	return 0
}

func (l *lexer) scanNumber() {
	digits := l.start
	if l.src[digits]-'0' > 9 {
		digits++
	}
	end := l.scanDigits(digits)
	l.tok, l.from, l.to, l.end = tokInt, l.start, end, end
	next := l.byteAt(end)
	if classes[next]&className == 0 && next != ':' && end > digits {
		return
	}
	switch nameEnd := l.skipName(end); {
	case l.byteAt(nameEnd) == ':':
		l.tok, l.to, l.end = tokLabel, nameEnd, nameEnd+1
		if nameEnd == end && digits == l.start {
			l.tok = tokLabelID
		}
	case end == digits:
		l.fail("expected a number after '%c'", l.src[l.start])
	case next == 'x' && l.src[l.start:end] == "0":
		l.tok, l.to, l.end = tokFloat, nameEnd, nameEnd
	case next == '.':
		end = l.scanDigits(end + 1)
		if l.byteAt(end)|0x20 == 'e' {
			if end++; l.byteAt(end) == '+' || l.byteAt(end) == '-' {
				end++
			}
			end = l.scanDigits(end)
		}
		l.tok, l.to, l.end = tokFloat, end, end
	}
}

// scanSigil reads a token that starts with neither a letter nor a digit.
func (l *lexer) scanSigil(c byte) {
	i := l.start + 1
	next := l.byteAt(i)
	var named, numbered token
	switch c {
	case '%':
		named, numbered = tokLocal, tokLocalID
	case '@':
		named, numbered = tokGlobal, tokGlobalID
	case '!':
		named, numbered = tokMeta, tokMetaID
	case '#':
		named, numbered = tokRecord, tokGroupID
	case '$':
		if l.byteAt(l.skipName(i)) == ':' {
			l.scanWord(l.start, tokWord)
			return
		}
		named = tokComdat
	case '"':
		if l.scanQuoted(i, tokString); l.byteAt(l.end) == ':' {
			l.tok, l.end = tokLabel, l.end+1
		}
		return
	default:
		l.strayByte()
	}
	switch {
	case next-'0' <= 9 && numbered != 0:
		l.tok, l.end = numbered, l.scanDigits(i)
		if l.huge || l.number >= 1<<32-1 {
			l.fail("this number is too large for an id")
		}
	case c == '!':
		l.scanMetadataName(i)
	case c == '#':
		l.scanWord(i, tokRecord)
	case next == '"':
		if l.scanQuoted(i+1, named); l.from == l.to || l.escaped && strings.Contains(l.text(), "\x00") {
			l.fail("a name cannot be empty or hold a NUL character")
		}
	case classes[next]&className != 0:
		l.tok, l.from, l.end = named, i, l.skipName(i)
		l.to = l.end
	default:
		l.fail("expected a name after '%c'", c)
	}
}

func (l *lexer) scanMetadataName(from int) {
	l.scanWord(from, tokMeta)
	for l.byteAt(l.end) == '\\' {
		l.end = l.skipName(l.end + 1)
		l.to, l.escaped, l.word = l.end, true, 0
	}
	if l.end == from {
		l.tok = '!'
	}
}

func (l *lexer) scanQuoted(from int, tok token) {
	length := strings.IndexByte(l.src[from:], '"')
	if length < 0 {
		l.fail("this string has no closing quote")
	}
	l.tok, l.from, l.to, l.end = tok, from, from+length, from+length+1
	l.escaped = strings.IndexByte(l.src[from:l.to], '\\') >= 0
}

// strayByte explains a byte that starts no token.
func (l *lexer) strayByte() {
	switch r, size := utf8.DecodeRuneInString(l.src[l.start:]); {
	case r == 0 || strings.HasPrefix(l.src, "\xff\xfe") || strings.HasPrefix(l.src, "\xfe\xff"):
		l.fail("this input is UTF-16 or binary; save it as UTF-8 text")
	case r == utf8.RuneError && size == 1:
		l.fail("unexpected byte 0x%02X, which is not UTF-8", l.src[l.start])
	default:
		l.fail("unexpected character %#U", r)
	}
}

// text returns the name or the contents of the current token.
func (l *lexer) text() string {
	if l.escaped {
		return unescape(l.src[l.from:l.to])
	}
	return l.src[l.from:l.to]
}

func unescape(text string) string {
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '\\' && strings.HasPrefix(text[i+1:], `\`) {
			i++
		} else if c == '\\' && i+2 < len(text) {
			if decoded, err := hex.AppendDecode(out, []byte{text[i+1], text[i+2]}); err == nil {
				out, i = decoded, i+2
				continue
			}
		}
		out = append(out, c)
	}
	return string(out)
}

// endOfBody returns the offset past the brace that closes the current one, or -1. It is much quicker than reading.
func (l *lexer) endOfBody() int {
	src, depth := l.src, 1
	for i := l.end; i < len(src); i++ {
		for i+8 < len(src) {
			s := src[i : i+8]
			if (classes[s[0]]|classes[s[1]]|classes[s[2]]|classes[s[3]]|classes[s[4]]|classes[s[5]]|classes[s[6]]|classes[s[7]])&classNotable != 0 {
				break
			}
			i += 8
		}
		for i < len(src)-1 && classes[src[i]]&classNotable == 0 {
			i++
		}
		switch c := src[i]; {
		case c == '{':
			depth++
		case c == '}':
			if depth--; depth == 0 {
				return i + 1
			}
		case c == '"':
			length := strings.IndexByte(src[i+1:], '"')
			if length < 0 {
				return -1
			}
			i += length + 1
		case c == ';' || strings.HasPrefix(src[i:], "/*"):
			i = l.skipComment(i) - 1
		}
	}
	return -1
}
