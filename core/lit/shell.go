package lit

import (
	"errors"
	"fmt"
	"strings"
)

// Command is one call of a program.
type Command struct {
	Program   string
	Args      []string
	Nots      int // how many times `not` stands before it
	Redirects []Redirect
	// Then is the operator that follows: "|", "&&", "||", ";", or empty at the end of the line.
	Then string
	// End is the offset of that operator in the line's text.
	End int
}

// Redirect is an operator such as "<", "2>>" or "2>&1", with its file if it takes one.
type Redirect struct{ Operator, File string }

// operators has the longer ones first.
var operators = []string{"2>&1", "1>&2", ">&2", "2>>", "1>>", "&>", ">&", "2>", "1>", ">>", "&&", "||", "|&", "<", ">", "|", ";"}

// shell reads a RUN line. As in lit's own shell, '$', '`', '#' and parentheses are ordinary characters.
type shell struct {
	rest       string
	substitute *strings.Replacer
}

func parseCommands(text string, substitute *strings.Replacer) (commands []Command, err error) {
	s := shell{text, substitute}
	for s.skipBlanks(); s.rest != ""; s.skipBlanks() {
		c, err := s.command()
		if err != nil {
			return nil, err
		}
		if c.End = len(text) - len(s.rest) - len(c.Then); c.Then == "|&" {
			c.Then, c.Redirects = "|", append(c.Redirects, Redirect{Operator: "2>&1"})
		}
		commands = append(commands, c)
	}
	if n := len(commands); n > 0 && commands[n-1].Then != "" && commands[n-1].Then != ";" {
		return nil, fmt.Errorf("a command is missing after '%s'", commands[n-1].Then)
	}
	return commands, nil
}

func (s *shell) skipBlanks() { s.rest = strings.TrimLeft(s.rest, " \t") }

func (s *shell) operator() string {
	for _, operator := range operators {
		if rest, found := strings.CutPrefix(s.rest, operator); found {
			s.rest = rest
			return operator
		}
	}
	return ""
}

func (s *shell) command() (c Command, err error) {
	var words []string
	for ; s.rest != "" && c.Then == "" && err == nil; s.skipBlanks() {
		var word string
		switch operator := s.operator(); operator {
		case "":
			word, err = s.word()
			words = append(words, word)
		case "|", "|&", "&&", "||", ";":
			c.Then = operator
			return c, c.setWords(words)
		case "2>&1", "1>&2", ">&2":
			c.Redirects = append(c.Redirects, Redirect{Operator: operator})
		default:
			if s.skipBlanks(); s.rest == "" || endsWord(s.rest[0]) {
				return c, fmt.Errorf("a file name is missing after '%s'", operator)
			}
			word, err = s.word()
			c.Redirects = append(c.Redirects, Redirect{operator, word})
		}
	}
	if err != nil {
		return c, err
	}
	return c, c.setWords(words)
}

func (c *Command) setWords(words []string) error {
	for ; len(words) > 0 && words[0] == "not"; words = words[1:] {
		c.Nots++
	}
	switch {
	case len(words) == 0:
		return errors.New("a command lacks its program")
	case words[0] == "--crash":
		return errors.New("'not --crash' is refused: Splinter's tools report errors, and do not crash")
	}
	c.Program, c.Args = words[0], words[1:]
	return nil
}

func endsWord(c byte) bool { return strings.IndexByte(" \t<>|;&", c) >= 0 }

func (s *shell) word() (string, error) {
	if s.rest[0] == '&' {
		return "", errors.New("'&' is refused: nothing runs in the background")
	}
	var word []byte
	var quote byte
	text, i := s.rest, 0
	for ; i < len(text) && (quote != 0 || !endsWord(text[i])); i++ {
		switch c := text[i]; {
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case c == '\\' && i+1 < len(text) && (quote == 0 || quote == '"' && strings.IndexByte("\"\\$`", text[i+1]) >= 0):
			i++
			word = append(word, text[i])
		default:
			word = append(word, c)
		}
	}
	if s.rest = text[i:]; quote != 0 {
		return "", fmt.Errorf("a closing %c is missing", quote)
	}
	return s.substitute.Replace(string(word)), nil
}
