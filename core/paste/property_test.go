package paste_test

import (
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"splinter/core/engine"
	"splinter/internal/judge"
)

var (
	moreModules = flag.String("modules", "", "cut from the files that this pattern matches, in place of the shared suites")
	rounds      = flag.Int("rounds", 3, "cuts of each shape in each wrapping")
)

var (
	functionText = regexp.MustCompile(`(?ms)^define [^\n]*\{\n.*?^\}\n`)
	typeLine     = regexp.MustCompile(`(?m)^(%(?:"[^"]*"|[-\w$.]+)) = type .*\n`)
	localName    = regexp.MustCompile(`%(?:"[^"]*"|[-\w$.]+)`)
	labelLine    = regexp.MustCompile(`^(?:"[^"]*"|[-\w$.]+):`)
	// continued matches the later lines of a switch, an invoke or a landingpad, and comments.
	continued  = regexp.MustCompile(`^\s*(;|\]|i\d+ |to label|cleanup\b|catch |filter |$)`)
	attachment = regexp.MustCompile(`,? ![-\w.]+ !\d+`)
	renamed    = regexp.MustCompile(`%v(\d+)\b`)
	debugLine  = regexp.MustCompile(`#dbg_|@llvm\.dbg\.`)
)

// specimen is a function of a real module, cut into lines that belong together.
type specimen struct {
	text       string
	statements []string
	types      map[string]string
}

func specimens(t *testing.T) (byGroup [][]specimen) {
	var groups [][]string
	if *moreModules != "" {
		files, _ := filepath.Glob(*moreModules)
		groups = slices.Collect(slices.Chunk(files, 1))
	} else {
		for _, suite := range []string{"sroa", "hexagon", "shaders", "enzyme", "julia"} {
			var files []string
			for _, pattern := range []string{"*.ll", "*/*.ll"} {
				found, _ := filepath.Glob(filepath.Join(judge.Shared(t, "suites/"+suite), pattern))
				files = append(files, found...)
			}
			groups = append(groups, files)
		}
	}
	for _, files := range groups {
		var group []specimen
		for _, file := range files {
			group = append(group, functionsOf(read(t, file))...)
		}
		if len(group) == 0 {
			t.Fatalf("no functions in %v", files)
		}
		byGroup = append(byGroup, group)
	}
	return byGroup
}

func functionsOf(module string) (found []specimen) {
	if result := engine.New().Run(engine.Request{Source: module}); result.Failed() {
		return nil
	}
	types := map[string]string{}
	for _, match := range typeLine.FindAllStringSubmatch(module, -1) {
		types[match[1]] = match[0]
	}
	for _, text := range functionText.FindAllString(module, -1) {
		s, lines := specimen{text: text, types: types}, slices.Collect(strings.Lines(text))
		for _, line := range lines[1 : len(lines)-1] {
			if !continued.MatchString(line) {
				s.statements = append(s.statements, line)
			} else if len(s.statements) > 0 {
				s.statements[len(s.statements)-1] += line
			}
		}
		found = append(found, s)
	}
	return found
}

var shapes = []struct {
	name string
	cut  func(*rand.Rand, specimen) string
}{
	{"function", func(_ *rand.Rand, s specimen) string { return s.text }},
	{"blocks", func(random *rand.Rand, s specimen) string {
		starts := []int{0}
		for i, statement := range s.statements {
			if i > 0 && labelLine.MatchString(statement) {
				starts = append(starts, i)
			}
		}
		first := random.IntN(len(starts))
		starts = append(starts, len(s.statements))
		return strings.Join(s.statements[starts[first]:starts[min(first+1+random.IntN(5), len(starts)-1)]], "")
	}},
	{"instructions", func(random *rand.Rand, s specimen) string {
		first := random.IntN(len(s.statements))
		return strings.Join(s.statements[first:min(first+1+random.IntN(15), len(s.statements))], "")
	}},
	{"elision", func(random *rand.Rand, s specimen) string {
		first := random.IntN(len(s.statements))
		last := first
		for last < min(first+5, len(s.statements)-1) && !labelLine.MatchString(s.statements[last]) && !labelLine.MatchString(s.statements[last+1]) {
			last++
		}
		header, _, _ := strings.Cut(s.text, "\n")
		return header + "\n" + strings.Join(s.statements[:first], "") + "  ...\n" + strings.Join(s.statements[last:], "") + "}\n"
	}},
}

// definitionsFor returns the lines of the types that code names, and of those that they do.
func (s specimen) definitionsFor(code string, done map[string]bool) (lines string) {
	for _, name := range localName.FindAllString(code, -1) {
		if line := s.types[name]; line != "" && !done[name] {
			done[name] = true
			lines += s.definitionsFor(line, done) + line
		}
	}
	return lines
}

// instructions lists the lines of code, less what repair may drop or rename.
func instructions(code string) (lines []string) {
	for line := range strings.Lines(code) {
		line, _, _ = strings.Cut(line, ";")
		line = strings.TrimSpace(renamed.ReplaceAllString(attachment.ReplaceAllString(line, ""), "%$1"))
		if line != "" && line != "..." && !labelLine.MatchString(line) && !debugLine.MatchString(line) && !strings.HasPrefix(line, "define ") {
			lines = append(lines, line)
		}
	}
	return lines
}

func firstLost(code, repaired string) string {
	kept := instructions(repaired)
	for _, line := range instructions(code) {
		at := slices.Index(kept, line)
		if at < 0 {
			return line
		}
		kept = kept[at+1:]
	}
	return ""
}

func read(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// optSays returns what LLVM has against a module, or "".
func optSays(t *testing.T, module []byte) string {
	t.Helper()
	opt := exec.Command(judge.Tool(t, "opt-22"), "-passes=verify", "-disable-output")
	opt.Stdin = strings.NewReader(string(module))
	if out, err := opt.CombinedOutput(); err != nil {
		return string(out) + err.Error()
	}
	return ""
}

func repair(source, choice string) engine.Result {
	return engine.New().Repair(engine.Request{Source: source, Choice: choice})
}

func firstError(result engine.Result) string {
	for _, d := range result.Diagnostics {
		if d.Severity == "error" {
			return d.Message
		}
	}
	return ""
}

// A struct's layout is never guessed, so a cut that needs one is refused. It is then pasted again
// with the type's line, as the refusal asks.
func TestCutsComeBackValid(t *testing.T) {
	groups, random := specimens(t), rand.New(rand.NewPCG(1, 2))
	tried, valid, neededTypes := map[string]int{}, map[string]int{}, map[string]int{}
	for round := range *rounds * len(shapes) * len(wrappings) {
		shape, form := shapes[round%len(shapes)], wrappings[round/len(shapes)%len(wrappings)]
		group := groups[random.IntN(len(groups))]
		s := group[random.IntN(len(group))]
		code := shape.cut(random, s)
		if len(instructions(code)) == 0 {
			continue
		}
		result := repair(form.wrap(code), "")
		if strings.Contains(firstError(result), "needs the layout of") {
			result = repair(form.wrap(s.definitionsFor(code, map[string]bool{})+code), "")
			neededTypes[shape.name]++
		}
		tried[shape.name]++
		failure := firstError(result)
		if failure == "" {
			failure = optSays(t, result.Output)
			if lost := firstLost(code, string(result.Output)); lost != "" {
				t.Errorf("%s in %s: changed or lost %q of\n%s\ngot\n%s", shape.name, form.name, lost, form.wrap(code), result.Output)
			}
		}
		if failure == "" {
			valid[shape.name]++
		} else {
			t.Logf("NOT VALID: %s in %s: %.300s\n%.1500s", shape.name, form.name, failure, form.wrap(code))
		}
	}
	all, allValid := 0, 0
	for _, shape := range slices.Sorted(maps.Keys(tried)) {
		t.Logf("%s: %d of %d valid; %d needed a struct's definition", shape, valid[shape], tried[shape], neededTypes[shape])
		all, allValid = all+tried[shape], allValid+valid[shape]
	}
	if allValid*100 < all*95 || all == 0 {
		t.Errorf("only %d of %d cuts came back valid", allValid, all)
	}
}

// A slip in a whole module must stay an error.
func TestSlipsStayErrors(t *testing.T) {
	groups, random := specimens(t), rand.New(rand.NewPCG(3, 4))
	checked := 0
	for range *rounds * 500 {
		group := groups[random.IntN(len(groups))]
		s := group[random.IntN(len(group))]
		whole := repair(s.definitionsFor(s.text, map[string]bool{})+s.text, "")
		if whole.Failed() {
			continue
		}
		module := string(whole.Output)
		start := strings.Index(module, "define ")
		at := start + random.IntN(strings.Index(module[start:], "\n}")+1)
		line, _, _ := strings.Cut(module[strings.LastIndexByte(module[:at], '\n')+1:], "\n")
		// Without its header a function is a fragment, and without its ';' a comment is prose.
		if at == start || strings.HasPrefix(strings.TrimSpace(line), ";") {
			continue
		}
		slipped := module[:at] + module[at+1:]
		if random.IntN(2) == 0 {
			slipped = module[:at] + module[at+strings.IndexByte(module[at:], '\n'):]
		}
		if strict := engine.New().Run(engine.Request{Source: slipped}); !strict.Failed() {
			continue
		}
		checked++
		if result := repair(slipped, ""); !result.Failed() && !onlyDeclares(result) {
			t.Errorf("a slip in %q was repaired: %v", line, result.Repairs)
		}
	}
	if checked == 0 {
		t.Fatal("no slip was an error")
	}
}

var declares = regexp.MustCompile(`^(added, from its use|declared |defined !|dropped !|dropped debug info)`)

// onlyDeclares allows for slips that name a new global, type or node: a fragment does just the same.
func onlyDeclares(result engine.Result) bool {
	return !slices.ContainsFunc(result.Repairs, func(r engine.Repair) bool { return !declares.MatchString(r.Message) })
}
