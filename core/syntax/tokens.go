package syntax

import (
	"slices"

	"splinter/core/ir"
)

var noKeyword keyword

// keyword returns what the current token can mean, if it is a word.
func (l *lexer) keyword() *keyword {
	if l.tok != tokWord {
		return &noKeyword
	}
	return &keywords[l.word%uint16(len(keywords))]
}

// is reports whether the current token is a given word.
func (l *lexer) is(word string) bool {
	return l.tok == tokWord && l.src[l.from:l.to] == word
}

func (l *lexer) accept(tok token) bool {
	if l.tok != tok {
		return false
	}
	l.next()
	return true
}

func (l *lexer) acceptWord(word string) bool {
	if !l.is(word) {
		return false
	}
	l.next()
	return true
}

// expect takes one piece of punctuation.
func (l *lexer) expect(tok token) {
	if l.tok != tok {
		l.expected("'" + string(rune(tok)) + "'")
	}
	l.next()
}

func (l *lexer) expectWord(word string) {
	if !l.acceptWord(word) {
		l.expected("'" + word + "'")
	}
}

// more drives a loop over a list with commas, whose opening bracket has been taken. It takes the
// comma before each item but the first, and the closing bracket at the end.
func (l *lexer) more(closing token, first bool) bool {
	switch {
	case l.tok == closing:
		l.next()
		return false
	case first:
		return true
	case l.tok != ',':
		l.expected("',' or '" + string(rune(closing)) + "'")
	}
	l.next()
	return true
}

// oneOf takes a word from a list, and returns its index.
func (l *lexer) oneOf(words []string, what string) int {
	i := -1
	if l.tok == tokWord {
		i = slices.Index(words, l.text())
	}
	if i < 0 {
		l.expectedAmong(what, words)
	}
	l.next()
	return i
}

// acceptSpelled takes a word from a table, and returns its value.
func acceptSpelled[T any](l *lexer, table []spelled[T]) (value T, ok bool) {
	for _, entry := range table {
		if l.acceptWord(entry.text) {
			return entry.value, true
		}
	}
	return value, false
}

// unsigned takes a number that is at most limit.
func (l *lexer) unsigned(limit uint64) uint64 {
	if l.tok != tokInt || l.src[l.start] == '-' {
		l.expected("an unsigned integer")
	}
	if l.huge || l.number > limit {
		l.fail("this number is too large; the limit is %d", limit)
	}
	n := l.number
	l.next()
	return n
}

func (l *lexer) uint32() uint32 { return uint32(l.unsigned(1<<32 - 1)) }

func (l *lexer) uint64() uint64 { return l.unsigned(1<<64 - 1) }

func (l *lexer) signed() int64 {
	if l.tok != tokInt {
		l.expected("an integer")
	}
	if l.src[l.start] != '-' {
		return int64(l.unsigned(1<<63 - 1))
	}
	if l.huge || l.number > 1<<63 {
		l.fail("this number does not fit in 64 bits")
	}
	n := -int64(l.number)
	l.next()
	return n
}

func (l *lexer) string() string {
	if l.tok != tokString {
		l.expected("a string")
	}
	text := l.text()
	l.next()
	return text
}

func (l *lexer) alignment() ir.Align {
	pos, bytes := l.pos(), l.unsigned(ir.MaxAlignBytes)
	if bytes == 0 || bytes&(bytes-1) != 0 {
		failAt(pos, "alignment is not a power of two")
	}
	return ir.AlignOf(bytes)
}

// numbered maps the numbers in ids such as %12 and !12 to what they name. Numbers may have any
// gaps, so only those below a limit in step with the size of the text are kept in an array.
type numbered[T any] struct {
	dense  []T
	sparse map[uint64]T
	limit  uint64
}

func (t *numbered[T]) reset(limit int) {
	t.dense, t.sparse, t.limit = t.dense[:0], nil, uint64(limit)
}

func (t *numbered[T]) get(n uint64) (value T) {
	if n < uint64(len(t.dense)) {
		return t.dense[n]
	}
	if t.sparse != nil {
		return t.sparse[n]
	}
	return value
}

func (t *numbered[T]) set(n uint64, value T) {
	if n >= t.limit {
		if t.sparse == nil {
			t.sparse = map[uint64]T{}
		}
		t.sparse[n] = value
		return
	}
	for uint64(len(t.dense)) <= n {
		var none T
		t.dense = append(t.dense, none)
	}
	t.dense[n] = value
}

// readNamed takes the name of one of the values from first up to end.
func readNamed[T interface {
	~uint8
	String() string
}](l *lexer, first, end T, what string) T {
	for value := first; value < end; value++ {
		if l.acceptWord(value.String()) {
			return value
		}
	}
	var names []string
	for value := first; value < end; value++ {
		names = append(names, value.String())
	}
	l.expectedAmong(what, names)
	return first
}
