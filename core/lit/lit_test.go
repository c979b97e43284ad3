package lit

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
)

// toys has programs that show what they are given.
type toys struct{ ran []string }

func (*toys) Programs() []string { return []string{"say", "copy", "fail"} }

func (r *toys) Run(program string, p *Process) int {
	r.ran = append(r.ran, program)
	switch program {
	case "say":
		fmt.Fprintf(p.Out, "%q", p.Args)
	case "copy":
		if _, err := io.Copy(p.Out, p.In); err != nil {
			return 2
		}
	default:
		fmt.Fprint(p.Err, "oops")
		return 1
	}
	return 0
}

// runAll returns the result of the last line.
func runAll(name, source string) (result Result, ran []string) {
	script, runner := Parse(name, source), &toys{}
	session := NewSession(script, runner)
	for i := range script.Lines {
		result = session.Run(&script.Lines[i])
	}
	return result, runner.ran
}

func TestLinesThatPass(t *testing.T) {
	for source, want := range map[string]string{
		`; RUN: say 'a b' "c\"\d" e\ f '' $(x) g'|'h`:              `["a b" "c\"\\d" "e f" "" "$(x)" "g|h"]`,
		"; RUN: say a \\\r\n; other\n// RUN:  b %(line) %(line-2)": `["a" "b" "3" "1"]`,
		"RUN: say %s %S/x %t.1 %%s %q":                             `["my dir/a;b.ll" "my dir/x" "my dir/Output/a;b.ll.tmp.1" "%s" "%q"]`,
		"RUN: say a >%t\nRUN: say b >> %t; copy <%t|copy":          `["a"]["b"]`,
		"RUN: copy < %s":                                                           "RUN: copy < %s",
		"RUN: not fail 2>&1 >/dev/null | copy":                                     "oops",
		"RUN: not fail >%t 2>&1 && copy < %t":                                      "oops",
		"RUN: fail && say a || not not say b":                                      `["b"]`,
		"RUN: say a > /etc/x; copy < /etc/x":                                       `["a"]`,
		"DEFINE: %{a} = 1\nDEFINE: %{b} = say %{a}\nREDEFINE: %{a} = 2\nRUN: %{b}": `["2"]`,
		"RUN: say a\n@s = constant c\"RUN: fail\"\n; END.\nRUN: fail":              `["a"]`,
	} {
		if got, _ := runAll("my dir/a;b.ll", source); !got.Passed || got.Output != want {
			t.Errorf("%q: got %+v, want %s", source, got, want)
		}
	}
}

func TestLinesThatFail(t *testing.T) {
	for _, source := range []string{"RUN: fail | copy", "RUN: not say", "RUN: say; fail", "RUN: copy < %t"} {
		if got, _ := runAll("a.ll", source); got.Passed || got.Refused || got.Message == "" {
			t.Errorf("%q: got %+v", source, got)
		}
	}
}

func TestRefusalsCannotBeHidden(t *testing.T) {
	for source, want := range map[string]string{
		"RUN: say | not rm x || say":         `the program "rm"`,
		"RUN: not copy < lit_test.go":        `the file "lit_test.go"`,
		"RUN: copy < %t/../../run.go || say": `run.go" is refused`,
		"RUN: say &":                         "'&'",
		"RUN: not --crash fail":              "--crash",
		"RUN: say 'a":                        "closing '",
		"RUN: say |":                         "missing after '|'",
		"RUN: say >":                         "missing after '>'",
		"RUN: | say":                         "lacks its program",
		`RUN: say \`:                         "nothing continues it",
		"RUN: say \\\nDEFINE: %{a} = 1":      "cannot continue",
	} {
		if got, ran := runAll("a.ll", source); !got.Refused || !strings.Contains(got.Message, want) || len(ran) > 0 {
			t.Errorf("%q: got %+v after running %v, want %q", source, got, ran, want)
		}
	}
}

func TestNestedDefinitionsAreBounded(t *testing.T) {
	source := "DEFINE: %{0} = a\n"
	for i := range 40 {
		source += fmt.Sprintf("DEFINE: %%{%d} = %%{%d}%%{%d}\n", i+1, i, i)
	}
	if got, _ := runAll("a.ll", source+"RUN: say %{40}"); !strings.Contains(got.Message, "limit") {
		t.Errorf("got %.100v", got)
	}
}

func FuzzScript(f *testing.F) {
	f.Add("DEFINE: %{a} = say 'x' \"y\"\nRUN: %{a} %(line+1) 2>&1 \\\nRUN: | not copy >> %t && fail < %s; say\nXFAIL: *")
	f.Fuzz(func(t *testing.T, source string) {
		result, ran := runAll("a.ll", source)
		if result.Passed && result.Refused || slices.ContainsFunc(ran, func(name string) bool { return !slices.Contains(new(toys).Programs(), name) }) {
			t.Errorf("got %+v after running %v", result, ran)
		}
	})
}
