package paste

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// damage is a way in which terminals, browsers and word processors change characters.
type damage uint8

const (
	colour damage = iota
	tag
	entity
	curlyQuote
	oddSpace
	invisible
	carriageReturn
	numDamages
)

var damageNotes = [numDamages]string{
	"removed a terminal colour code", "removed an HTML tag", "decoded an HTML entity", "straightened a curly quote",
	"replaced a no-break space", "removed a zero-width character", "ended a line that had only a carriage return",
}

// blemish is one damaged character, and what should stand there.
type blemish struct {
	kind   damage
	length int
	text   string
}

var startsBlemish = func() (table [256]bool) {
	for _, c := range []byte("\x1b\r&<\xc2\xe2\xe3\xef") {
		table[c] = true
	}
	return table
}()

// cleanCharacters undoes damage. Inside strings and comments it could be meant, so there it is
// undone only if the code around them shows the same kind.
func (d *draft) cleanCharacters() {
	if !hasBlemish(d.text) {
		return
	}
	var inCode [numDamages]bool
	walkBlemishes(d.text, func(at int, b blemish, quoted bool) {
		if !quoted && !inCode[b.kind] {
			inCode[b.kind] = b.kind == tag || nearCode(d.text, at)
		}
	})
	inCode[entity] = inCode[entity] || inCode[tag]
	inCode[colour], inCode[carriageReturn], inCode[curlyQuote] = true, true, false
	walkBlemishes(d.text, func(at int, b blemish, quoted bool) {
		if !quoted || inCode[b.kind] {
			d.replace(at, at+b.length, b.text)
			d.tally(at, damageNotes[b.kind])
		}
	})
	d.commit()
}

func hasBlemish(text string) bool {
	for i := range len(text) {
		if startsBlemish[text[i]] && blemishAt(text[i:]).length > 0 {
			return true
		}
	}
	return false
}

// nearCode reports whether the line around an offset has a name with a sigil, which prose seldom does.
func nearCode(text string, at int) bool {
	const reach = 80
	before := text[max(0, at-reach):at]
	after, _, _ := strings.Cut(text[at:min(at+reach, len(text))], "\n")
	return strings.ContainsAny(before[strings.LastIndexByte(before, '\n')+1:], "%@!=") || strings.ContainsAny(after, "%@=")
}

func walkBlemishes(text string, visit func(at int, b blemish, quoted bool)) {
	inString, inComment := false, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n':
			inString, inComment = false, false
		case c == '"':
			inString = !inString
		case c == ';' && !inString:
			inComment = true
		case startsBlemish[c]:
			if b := blemishAt(text[i:]); b.length > 0 {
				visit(i, b, inString || inComment)
				if i += b.length - 1; b.text == "\n" {
					inString, inComment = false, false
				}
			}
		}
	}
}

// blemishAt returns the blemish that text starts with. Its length is 0 if there is none.
func blemishAt(text string) blemish {
	switch r, size := utf8.DecodeRuneInString(text); {
	case r == '\x1b':
		return colourAt(text)
	case r == '&':
		return entityAt(text)
	case r == '<':
		return tagAt(text)
	case r == '\r' && !strings.HasPrefix(text, "\r\n"):
		return blemish{carriageReturn, 1, "\n"}
	case r == '“' || r == '”' || r == '„':
		return blemish{curlyQuote, size, `"`}
	case r >= '\u200b' && r <= '\u200f', r == '\u2060', r == '\ufeff', r == '\u00ad':
		return blemish{invisible, size, ""}
	case r > unicode.MaxASCII && unicode.IsSpace(r):
		return blemish{oddSpace, size, " "}
	}
	return blemish{}
}

func colourAt(text string) blemish {
	if rest, ok := strings.CutPrefix(text, "\x1b["); ok {
		if rest = strings.TrimLeft(rest, "0123456789;:?"); rest != "" && isLetter(rest[0]) {
			return blemish{colour, len(text) - len(rest) + 1, ""}
		}
	}
	return blemish{}
}

var namedEntities = map[string]string{"lt": "<", "gt": ">", "amp": "&", "quot": `"`, "apos": "'", "nbsp": " ", "ldquo": `"`, "rdquo": `"`, "hellip": "..."}

func entityAt(text string) blemish {
	const longest = 10
	name, _, closed := strings.Cut(text[1:min(longest, len(text))], ";")
	decoded := namedEntities[name]
	if digits, numeric := strings.CutPrefix(strings.ToLower(name), "#"); numeric {
		base := 10
		if hex, ok := strings.CutPrefix(digits, "x"); ok {
			digits, base = hex, 16
		}
		if code, err := strconv.ParseUint(digits, base, 21); err == nil && code != 0 {
			decoded = string(rune(code))
			if b := blemishAt(decoded); b.length > 0 {
				decoded = b.text
			}
		}
	}
	if !closed || decoded == "" {
		return blemish{}
	}
	return blemish{entity, len(name) + 2, decoded}
}

// inlineTags may share a line with code. Other tags make their line prose.
var inlineTags = []string{"pre", "code", "span", "br", "tt", "b"}

func tagAt(text string) blemish {
	const longest = 200
	rest := strings.TrimPrefix(text[1:min(longest, len(text))], "/")
	if rest == "" || !isLetter(rest[0]) {
		return blemish{}
	}
	nameEnd, end := strings.IndexAny(rest, " />"), strings.IndexAny(text[:min(longest, len(text))], ">\n")
	switch {
	case nameEnd < 0 || end < 0 || text[end] != '>' || !slices.Contains(inlineTags, rest[:nameEnd]):
		return blemish{}
	case rest[:nameEnd] == "br":
		return blemish{tag, end + 1, "\n"}
	}
	return blemish{tag, end + 1, ""}
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func isDigit(c byte) bool { return c-'0' < 10 }
