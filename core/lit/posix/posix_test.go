package posix

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func find(pattern, text string) ([]int, error) {
	node, err := new(Parser).Parse(pattern)
	if err != nil {
		return nil, err
	}
	var m Matcher
	m.Compile(node)
	return m.Find(text)
}

func TestMatches(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		want          []int
	}{
		{"a|ab", "xab", []int{1, 3}},
		{"(a|ab)(c|bcd)(d*)", "abcd", []int{0, 4, 0, 2, 2, 3, 3, 4}},
		{`(a*)b\1$`, "aabaaa\naba", []int{7, 10, 7, 8}},
		{`[\n]+`, "a\n\\n", []int{2, 4}},
		{"[^a]b", "\nb", nil},
		{"a[[:space:]]+b", "a a \n b", []int{2, 7}},
		{"^..$", "é", []int{0, 2}},
		{`\d{`, "1{d{", []int{2, 4}},
		{"[]a-]{2,3}", "x]-aa", []int{1, 4}},
		{"[[:<:]]a[[:>:]]", "ba ab a", []int{6, 7}},
		{"(a*)*b", strings.Repeat("a", 5000), nil},
	} {
		if got, err := find(c.pattern, c.text); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s in %q: got %v, %v; want %v", c.pattern, c.text, got, err, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for pattern, want := range map[string]error{
		"": errEmpty, "a|": errEmpty, "*": errRepeat, "a+?": errRepeat, "^*": errRepeat, "(a": errParens, "a)": errParens,
		"a{1": errBraces, "a{2,1}": errCount, "a{256}": errCount, `a\`: errEscape, `(a\1)`: errBackRef, "[a": errBrackets,
		"[b-a]": errRange, "[[:x:]]": errClass, "[[.ab.]]": errCollate, strings.Repeat("(", 999): errDepth,
		"(((a{255}){255}){255}){255}": ErrTooCostly, `(a*)(a*)(a*)(a*)\1\2\3\4[bc]`: ErrTooCostly,
	} {
		if _, err := find(pattern, strings.Repeat("a", 500)); !errors.Is(err, want) {
			t.Errorf("%.20s: got %v, want %v", pattern, err, want)
		}
	}
}

func TestWholeMatchesAgreeWithGo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 20000 {
		var pattern, text string
		for range 1 + random.IntN(5) {
			pattern += pick("a", "b", "c", ".", "[^a]", "(a|ab)", "(b*|c)", "(a?b)", "(^a|b$)", "[[:space:]]") + pick("", "", "", "*", "+", "?", "{2}", "{0,2}", "|b")
		}
		for range random.IntN(20) {
			text += pick("a", "a", "b", "b", "c", "\n")
		}
		got, err := find(pattern, text)
		if want := regexp.MustCompilePOSIX(pattern).FindStringIndex(text); err != nil || !slices.Equal(got[:min(2, len(got))], want) {
			t.Fatalf("%s in %q: got %v, %v; want %v", pattern, text, got, err, want)
		}
	}
}

func FuzzFind(f *testing.F) {
	f.Add(`(a|[^b-d[:digit:]]{1,2})*\1$`, "aa\nxx")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		if got, _ := find(pattern, text); got != nil && (got[0] < 0 || got[0] > got[1] || got[1] > len(text)) {
			t.Errorf("the match %v is not in the text", got)
		}
	})
}
