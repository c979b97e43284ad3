package filecheck

import (
	"slices"
	"strings"
	"testing"
)

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		checks, passes, fails string
		options               Options
	}{
		{checks: "CHECK: a  b\nCHECK: c", passes: "a\tb c", fails: "c a b"},
		{checks: "CHECK: a\nCHECK-NEXT: b", passes: "a\r\nb", fails: "a b\nb"},
		{checks: "CHECK: a\nCHECK-SAME: b", passes: "a b", fails: "a\nb"},
		{checks: "CHECK: a\nCHECK-EMPTY:\nCHECK-NEXT: b", passes: "a\n\nb", fails: "a\n \nb"},
		{checks: "CHECK: a\nCHECK-NOT: x\nCHECK: b", passes: "x a b x", fails: "a x b"},
		{checks: "CHECK-DAG: ab\nCHECK-DAG: b", passes: "b ab", fails: "ab"},
		{checks: "CHECK-DAG: a\nCHECK-NOT: x\nCHECK-DAG: b", passes: "a b", fails: "b a"},
		{checks: "CHECK-LABEL: f:\nCHECK: a\nCHECK-LABEL: g:", passes: "f: a g:", fails: "f: g: a"},
		{checks: "CHECK-COUNT-3: a", passes: "a a\na", fails: "a a"},
		{checks: "CHECK-COUNT-2000000000: {{^}}\nCHECK: a", passes: "a", fails: "b"},
		{checks: "COM: CHECK: x\nMY-CHECK: y\nCHECK{LITERAL}: [[a]]", passes: "[[a]]", fails: "a"},
		{checks: "CHECK: [[R:r[0-9]+]] = [[R]]\nCHECK: use [[R]]", passes: "r1 = r2, r2 = r2\nuse r2", fails: "r1 = r1\nuse r2"},
		{checks: "CHECK: [[A:a|ab]][[B:c|bc]]\nCHECK: <[[A]]>", passes: "abc <ab>", fails: "abc <a>"},
		{checks: "CHECK: [[#%#.4x,N:]]\nCHECK: [[#N+1]] [[#%d,sub(@LINE,mul(N,2))]]", passes: "0x00ff 0x0100 -508", fails: "0x00ff 0x100 -508"},
		{checks: "CHECK: [[#N:]]\nCHECK: <[[#N+1]]>", passes: "18446744073709551615 <18446744073709551616>", fails: "18446744073709551615 <0>"},
		{"CHECK: [[X]] [[#N]]", "a.c 1F", "abc 1F", Options{Defines: []string{"X=a.c", "#%X,N=31"}}},
		{"CHECK: A{{[B]}}", "ab", "ac", Options{IgnoreCase: true}},
		{"CHECK: a", " a ", "a b", Options{MatchFullLines: true}},
		{"CHECK: a  b", "a  b", "a b", Options{StrictWhitespace: true}},
		{"CHECK: a x", "a x", "a x x", Options{ImplicitNots: []string{"x"}}},
		{"A: a\nB: b\nCHECK: c", "a b", "a c", Options{Prefixes: []string{"A", "B"}}},
		{"CHECK: [[$G:.]]\nCHECK-LABEL: f\nCHECK: [[$G]]", "a f a", "a f b", Options{ScopeVariables: true}},
	} {
		for input, want := range map[string]bool{c.passes: true, c.fails: false} {
			checks, problem := Parse("checks", c.checks, c.options)
			if problem != nil {
				t.Fatal(problem.Render(false))
			}
			if report := checks.Match("input", input); report.Passed != want {
				t.Errorf("%q on %q: passed is %v\n%s", c.checks, input, !want, report.Messages(true, false))
			}
		}
	}
}

func TestProblems(t *testing.T) {
	for checks, want := range map[string]string{
		"x":                        "error: no check strings found with prefix 'CHECK:'",
		"\nCHECK:":                 "checks:2:7: error: found empty check string",
		"CHECK-NEXT: a":            "checks:1:1: error: found 'CHECK-NEXT' without previous",
		"CHECK_DAG: a":             "misspelled directive 'CHECK_DAG:'",
		"CHECK-COUNT-0: a":         "invalid count",
		"CHECK-LABEL: [[A:a]]":     "with variable definition or use",
		"CHECK: {{a(}}":            "checks:1:10: error: invalid regex: parentheses not balanced",
		"CHECK: [[A":               "no ]] found",
		"CHECK: [[#N:]] [[#N]]":    "defined earlier in the same CHECK directive",
		"CHECK: [[#1*2]]":          "checks:1:12: error: unsupported operation '*'",
		"CHECK: [[#" + deep + "]]": "more than 1000 operands",
	} {
		if _, problem := Parse("checks", checks, Options{}); problem == nil || !strings.Contains(problem.Render(false), want) {
			t.Errorf("%.30q: got %v, want %q", checks, problem, want)
		}
	}
}

var deep = strings.Repeat("(", 100000)

func TestOutcomesNameTheNearestMiss(t *testing.T) {
	checks, _ := Parse("checks", `CHECK-LABEL: f:
CHECK: [[V:%.*]] = add i32 {{.*}}, 2
CHECK: ret
CHECK-LABEL: g:
CHECK-NEXT: ret`, Options{})
	got := checks.Match("input", "f:\n  %a = load i32, ptr %p\n  %b = add i32 %a, 3\n  ret\ng:\n  br\n  ret\n").Outcomes()
	want := []Outcome{
		{Line: 1, Passed: true},
		{Line: 2, Failed: true, Message: "CHECK: expected string not found in input", MissLine: 3, MissText: "  %b = add i32 %a, 3"},
		{Line: 3},
		{Line: 4, Passed: true},
		{Line: 5, Failed: true, Message: "CHECK-NEXT: is not on the line after the previous match", MissLine: 6, MissText: "  br"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func FuzzChecks(f *testing.F) {
	f.Add("CHECK-LABEL: f\nCHECK-DAG: [[A:a+]]{{b|c}}[[A]]\nCHECK-NOT: [[@LINE+1]]\nCHECK-EMPTY:\nCHECK-COUNT-2{LITERAL}: x", "f aba\n\nxx", "X=1", uint8(0))
	f.Add("CHECK: [[#%#.2x,N:]]\nCHECK-SAME: [[#%d,M: == div(N,(2-0x1))]]", "0x0a 10", "#%x,K=1+2", uint8(255))
	f.Fuzz(func(t *testing.T, text, input, define string, flags uint8) {
		checks, problem := Parse("checks", text, Options{
			Defines: []string{define}, Verbosity: 2, StrictWhitespace: flags&1 != 0, MatchFullLines: flags&2 != 0,
			IgnoreCase: flags&4 != 0, ScopeVariables: flags&8 != 0, AllowDAGOverlap: flags&16 != 0,
		})
		if problem != nil {
			problem.Render(false)
			return
		}
		report := checks.Match("input", input)
		shown := report.Messages(true, false) + report.Dump(Filter(flags>>6), 1, false)
		if failed := slices.ContainsFunc(report.Outcomes(), func(o Outcome) bool { return o.Failed }); failed == report.Passed || strings.Contains(shown, "\x1b") {
			t.Errorf("passed is %v, with\n%s", report.Passed, shown)
		}
	})
}
