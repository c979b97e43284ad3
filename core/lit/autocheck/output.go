// Package autocheck writes the CHECK lines that pin a compiler's output, function by function, and
// puts them in a test in place of the old ones.
package autocheck

import (
	"strings"
)

// block is the directives for one function, each without its prefix: ": text" or "-NEXT: text".
type block struct {
	function string
	lines    []string
}

const (
	anywhere = ":       "
	onNext   = "-NEXT:  "
	onSame   = "-SAME: "
	asLabel  = "-LABEL: "
)

// describe returns the blocks for LLVM IR or for assembly, in order. Output without functions is one nameless block.
func describe(output string) (blocks []block) {
	lines := strings.Split(output, "\n")
	types := map[string]bool{}
	for i := 0; i < len(lines); i++ {
		line, length := lines[i], 0
		if name, _, isType := strings.Cut(line, " = type "); isType {
			types[name] = true
		}
		if strings.HasPrefix(line, "define ") {
			length = lengthUntil(lines[i:], func(line string) bool { return line == "}" })
			blocks = append(blocks, describeFunction(lines[i:i+length], types))
		} else if name, ok := strings.CutSuffix(strings.TrimPrefix(line, "\t.type\t"), ",@function"); ok {
			length = lengthUntil(lines[i:], func(line string) bool { return strings.HasPrefix(line, "\t.size\t") })
			blocks = append(blocks, describeAssembly(name, lines[i+1:i+length]))
		}
		i += length
	}
	if len(blocks) == 0 {
		return []block{describeModule(lines)}
	}
	return blocks
}

func lengthUntil(lines []string, ends func(string) bool) (length int) {
	for length < len(lines) && !ends(lines[length]) {
		length++
	}
	return length
}

func describeAssembly(name string, lines []string) block {
	b := block{function: name}
	directive := asLabel + "{{^}}"
	for _, line := range lines {
		text := squeeze(line)
		if text == "" {
			if len(b.lines) > 0 {
				directive = anywhere
			}
			continue
		}
		indent := strings.Repeat("  ", len(line)-len(strings.TrimLeft(line, "\t")))
		b.lines, directive = append(b.lines, directive+indent+escape(text)), onNext
	}
	return b
}

// describeModule leaves out what names the input file.
func describeModule(lines []string) (b block) {
	for _, line := range lines {
		text := squeeze(line)
		if text != "" && text[0] != ';' && !strings.HasPrefix(text, "source_filename") && !strings.HasPrefix(text, ".file") {
			b.lines = append(b.lines, anywhere+escape(text))
		}
	}
	if len(b.lines) == 0 {
		b.lines = []string{"-NOT: {{^define}}"}
	}
	return b
}

func squeeze(line string) string { return strings.ReplaceAll(strings.Trim(line, " \t"), "\t", " ") }

// escape makes a regex of each run of brackets that FileCheck would take for the start of one, or of a variable.
func escape(text string) string {
	var out strings.Builder
	for text != "" {
		start := strings.IndexAny(text, "[{")
		if start < 0 {
			start = len(text)
		}
		rest := strings.TrimLeft(text[start:], "[{")
		run := text[start : len(text)-len(rest)]
		if strings.Contains(run, "[[") || strings.Contains(run, "{{") {
			run = "{{" + strings.NewReplacer("[", `\[`, "{", `\{`).Replace(run) + "}}"
		}
		out.WriteString(text[:start] + run)
		text = rest
	}
	return out.String()
}
