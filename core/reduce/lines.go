package reduce

import (
	"slices"
	"strings"
)

// textStages shrink text that the other stages cannot.
var textStages = []stage{
	{"functions", dropEntities},
	{"lines", dropLines},
}

// dropEntities offers each line that starts in the first column, with the body that it opens.
func dropEntities(e *editor) {
	var entities []string
	start, end, inBody := 0, 0, false
	for line := range strings.Lines(e.text) {
		end += len(line)
		if inBody = strings.HasPrefix(line, "define ") || inBody && line[0] != '}'; !inBody || end == len(e.text) {
			entities, start = append(entities, e.text[start:end]), end
		}
	}
	e.text = strings.Join(kept(e, entities), "")
}

func dropLines(e *editor) {
	e.text = strings.Join(kept(e, slices.Collect(strings.Lines(e.text))), "")
}

// withoutComments drops the lines of comment from printed text, and the blank lines before its start.
func withoutComments(text string) string {
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(text)), func(line string) bool { return line[0] == ';' })
	return strings.TrimLeft(strings.Join(lines, ""), "\n")
}
