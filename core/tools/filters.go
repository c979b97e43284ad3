package tools

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"splinter/core/lit"
	"splinter/core/lit/posix"
)

// count succeeds if its input has the given number of lines.
func count(_ *Toolbox, p *lit.Process) int {
	want, err := strconv.ParseUint(strings.Join(p.Args, " "), 10, 63)
	if err != nil {
		fmt.Fprintln(p.Err, "usage: count LINES")
		return statusTrouble
	}
	text, _, err := readInput(p, "")
	if err != nil {
		return fail(p, "count", err)
	}
	if got := strings.Count(text, "\n"); got != int(want) {
		fmt.Fprintf(p.Err, "Expected %d lines, got %d.\n", want, got)
		return 1
	}
	return 0
}

const grepSwitches = "EFGcinoqvwx"

// grepCall is one call of grep.
type grepCall struct {
	switches string
	patterns []string
	files    []string
	matcher  posix.Matcher
}

// grep prints the lines that match. The status is 1 if there are none.
func grep(_ *Toolbox, p *lit.Process) int {
	var g grepCall
	err := g.parse(p.Args)
	if err == nil {
		err = g.compile()
	}
	status := 1
	for i := 0; i < len(g.files) && err == nil; i++ {
		var selected int
		if selected, err = g.search(p, g.files[i]); selected > 0 {
			status = 0
		}
	}
	if err != nil {
		fail(p, "grep", err)
		return statusTrouble
	}
	return status
}

func (g *grepCall) has(letter string) bool { return strings.Contains(g.switches, letter) }

func (g *grepCall) parse(args []string) error {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			g.files, i = append(g.files, args[i+1:]...), len(args)
		case arg == "-e" && i+1 < len(args):
			i++
			g.patterns = append(g.patterns, args[i])
		case len(arg) < 2 || arg[0] != '-':
			g.files = append(g.files, arg)
		case strings.Trim(arg[1:], grepSwitches) != "":
			return fmt.Errorf("unknown flag %q; there are -e PATTERN and -%s", arg, grepSwitches)
		default:
			g.switches += arg[1:]
		}
	}
	if len(g.patterns) == 0 {
		if len(g.files) == 0 {
			return errors.New("there is no pattern")
		}
		g.patterns, g.files = g.files[:1], g.files[1:]
	}
	if len(g.files) == 0 {
		g.files = []string{"-"}
	}
	return nil
}

func (g *grepCall) compile() error {
	branches := make([]string, len(g.patterns))
	for i, pattern := range g.patterns {
		if branches[i] = g.extended(pattern); pattern == "" {
			branches[i] = "^"
		}
	}
	g.matcher.Fold = g.has("i")
	parser := posix.Parser{Fold: g.has("i")}
	before, after := "()", "()"
	if g.has("x") {
		before, after = "^", "$"
	} else if g.has("w") {
		before, after = "[[:<:]]", "[[:>:]]"
	}
	// The pattern is read first, so that its groups keep their numbers.
	var parts [3]*posix.Node
	for i, text := range []string{strings.Join(branches, "|"), before, after} {
		var err error
		if parts[i], err = parser.Parse(text); err != nil {
			return err
		}
	}
	g.matcher.Compile(parts[1], parts[0], parts[2])
	return nil
}

// grepEscapes are GNU's, as pairs of the byte after the backslash and its meaning.
var grepEscapes = [...][2]string{
	{"s", "[[:space:]]"}, {"S", "[^[:space:]]"}, {"w", "[[:alnum:]_]"}, {"W", "[^[:alnum:]_]"}, {"<", "[[:<:]]"}, {">", "[[:>:]]"},
}

// extended respells a fixed or a basic pattern as an extended one.
func (g *grepCall) extended(pattern string) string {
	const swapped = "(){}|+?" // special in a basic pattern only after a backslash
	var out strings.Builder
	basic := !g.has("E")
	for i := 0; i < len(pattern); i++ {
		c, before, rest := pattern[i:i+1], pattern[:i], pattern[i+1:]
		atStart := before == "" || strings.HasSuffix(before, `\(`) || strings.HasSuffix(before, `\|`)
		atEnd := rest == "" || strings.HasPrefix(rest, `\)`) || strings.HasPrefix(rest, `\|`)
		switch {
		case g.has("F") && !strings.ContainsAny(c, swapped+`.*[^$\`):
		case g.has("F"), basic && (strings.Contains(swapped, c) || c == "*" && (atStart || before == "^") || c == "^" && !atStart || c == "$" && !atEnd):
			c = `\` + c
		case c == "[":
			c = pattern[i : i+bracketLength(pattern[i:])]
			i += len(c) - 1
		case c == `\` && rest != "":
			if i++; basic && strings.Contains(swapped, rest[:1]) {
				c = ""
			}
			c += rest[:1]
			for _, escape := range grepEscapes {
				if rest[:1] == escape[0] {
					c = escape[1]
				}
			}
		}
		out.WriteString(c)
	}
	return out.String()
}

func bracketLength(text string) int {
	rest := strings.TrimPrefix(strings.TrimPrefix(text[1:], "^"), "]")
	for rest != "" && rest[0] != ']' {
		if strings.HasPrefix(rest, "[:") {
			_, rest, _ = strings.Cut(rest, ":]")
		} else {
			rest = rest[1:]
		}
	}
	return min(len(text)-len(rest)+1, len(text))
}

func (g *grepCall) search(p *lit.Process, file string) (selected int, err error) {
	text, name, err := readInput(p, file)
	if err != nil {
		return 0, err
	}
	if name += ":"; len(g.files) == 1 {
		name = ""
	}
	number := 0
	for line := range strings.Lines(text) {
		number++
		parts, ok, err := g.pick(strings.TrimSuffix(line, "\n"))
		if err != nil {
			return 0, err
		}
		if !ok {
			continue
		}
		selected++
		label := name
		if g.has("n") {
			label += strconv.Itoa(number) + ":"
		}
		for i := 0; i < len(parts) && !g.has("q") && !g.has("c"); i++ {
			fmt.Fprintln(p.Out, label+parts[i])
		}
	}
	if g.has("c") && !g.has("q") {
		fmt.Fprintf(p.Out, "%s%d\n", name, selected)
	}
	return selected, nil
}

// pick reports whether a line is selected, and what to print of it.
func (g *grepCall) pick(line string) (parts []string, ok bool, err error) {
	match, err := g.matcher.Find(line)
	if ok = (match != nil) != g.has("v"); !g.has("o") {
		return []string{line}, ok, err
	}
	for match != nil {
		if match[1] > match[0] {
			parts = append(parts, line[match[0]:match[1]])
		}
		match, err = g.matcher.FindFrom(line, max(match[1], match[0]+1))
	}
	return parts, ok, err
}
