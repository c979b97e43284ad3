package filecheck

import (
	"math/big"
	"strconv"
	"strings"
)

// format is how a number is spelled, as in printf. The zero format is none.
type format struct {
	verb      byte // u, d, x or X
	prefixed  bool // with 0x
	precision int
}

func (f format) String() string { return "%" + string(f.verb) }

func (f format) base() int {
	if f.verb|0x20 == 'x' {
		return 16
	}
	return 10
}

func (f format) prefix() string {
	if f.prefixed {
		return "0x"
	}
	return ""
}

func readFormat(s span) (f format, problem *Problem) {
	s.eatBlanks()
	if s.trimEnd(); !s.eat("%") {
		return f, s.errorf("invalid matching format specification in expression")
	}
	flag := s
	if f.prefixed = s.eat("#"); s.eat(".") {
		precision, err := strconv.ParseUint(s.eatWhile(isDigit), 10, 16)
		if f.precision = int(precision); err != nil {
			return f, s.errorf("invalid precision in format specifier")
		}
	}
	if !s.empty() {
		if f.verb = s.text[s.start]; strings.IndexByte("udxX", f.verb) < 0 {
			return f, s.errorf("invalid format specifier in expression")
		}
		s.start++
	}
	switch s.eatBlanks(); {
	case f.prefixed && f.base() != 16:
		return f, flag.errorf("alternate form only supported for hex values")
	case !s.empty():
		return f, s.errorf("invalid matching format specification in expression")
	}
	return f, nil
}

// regex matches any number in the format.
func (f format) regex() string {
	start, letters := f.prefix(), ""
	switch f.verb {
	case 'd':
		start = "-?"
	case 'x':
		letters = "a-f"
	case 'X':
		letters = "A-F"
	}
	digit := "[0-9" + letters + "]"
	if f.precision == 0 {
		return start + digit + "+"
	}
	return start + "([1-9" + letters + "]" + digit + "*)?" + digit + "{" + strconv.Itoa(f.precision) + "}"
}

// spell reports false for a negative number in a format without a sign.
func (f format) spell(number *big.Int) (string, bool) {
	digits, negative := strings.CutPrefix(number.Text(f.base()), "-")
	if f.verb == 'X' {
		digits = strings.ToUpper(digits)
	}
	text := f.prefix() + strings.Repeat("0", max(f.precision-len(digits), 0)) + digits
	if negative {
		return "-" + text, f.verb == 'd'
	}
	return text, true
}

// read returns the value of text that matched the format.
func (f format) read(text string) *big.Int {
	number, _ := new(big.Int).SetString(text[len(f.prefix()):], f.base())
	return number
}
