package repro

import (
	"bytes"
	"compress/flate"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"splinter/internal/judge"
)

func encode(t testing.TB, state State) string {
	t.Helper()
	fragment, err := Encode(state)
	if err != nil {
		t.Fatal(err)
	}
	return fragment
}

func wantState(t *testing.T, link string, want State) {
	t.Helper()
	got, err := Decode(link)
	if err != nil || got.Source != want.Source || !maps.Equal(got.Fields, want.Fields) {
		t.Errorf("%.80q gave %.80q, %q, %v; want %.80q, %q", link, got.Source, got.Fields, err, want.Source, want.Fields)
	}
}

func randomBytes(random *rand.Rand, length, alphabet int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = byte(random.IntN(alphabet))
	}
	return string(text)
}

// sample is a state whose fragment has "--", a lone "-" and "_".
func sample(t *testing.T) (State, string) {
	t.Helper()
	state := State{Fields: map[string]string{FieldPasses: "sroa", FieldDigest: "0123abcd"}}
	for i := 0; ; i++ {
		state.Source += fmt.Sprintf("@g%d = global i32 %d\n", i, i*i*7919)
		if fragment := encode(t, state); i > 40 && strings.Contains(fragment, "--") && strings.Contains(fragment, "_") {
			return state, fragment
		}
	}
}

func TestDictionaryIsFrozen(t *testing.T) {
	const want = "e2d6dc929460301c7ce021f34eb170e40ec726de3178c2102bdf0fe08afebec6"
	if got := fmt.Sprintf("%x", sha256.Sum256(dictionary)); got != want {
		t.Errorf("the dictionary's SHA-256 is %s; stored links need %s", got, want)
	}
}

func TestAnyStateRoundTrips(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	sources := []string{"", "\n", "a\r\nb\rc\n", "\ufeff; é𝛑", "\x00\xff\xc3(\xed\xa0\x80", string(dictionary),
		randomBytes(random, 70_000, 256), randomBytes(random, bestLevelBytes+1, 256)}
	for range 200 {
		sources = append(sources, randomBytes(random, random.IntN(600), 1+random.IntN(256)))
	}
	for _, source := range sources {
		state := State{Source: source, Fields: map[string]string{}}
		for range random.IntN(4) {
			state.Fields[randomBytes(random, 1+random.IntN(5), 256)] = randomBytes(random, 1+random.IntN(20), 256)
		}
		fragment := encode(t, state)
		wantState(t, fragment, state)
		if strings.TrimRight(fragment, "-_") != fragment {
			t.Errorf("%q ends in punctuation", fragment)
		}
	}
}

func TestShortLinksRarelyHaveDoubleUnderscores(t *testing.T) {
	found := 0
	for i := range 100 {
		if strings.Contains(encode(t, State{Source: fmt.Sprint("ret i32 ", i)}), "__") {
			found++
		}
	}
	if found > 5 {
		t.Errorf("%d of 100 links have them", found)
	}
}

func TestRewrittenLinksOpen(t *testing.T) {
	state, fragment := sample(t)
	link := "https://example.org/a%20b/#" + fragment
	wrapped := func(separator string) string {
		return regexp.MustCompile(".{60}").ReplaceAllString(link, "${0}"+separator)
	}
	redirect := func(to string) string { return "https://example.net/?url=" + url.QueryEscape(to) + "&data=05" }
	for name, text := range map[string]string{
		"in prose":         "See #12 (" + link + "), thanks",
		"before words":     link + " is the link",
		"Markdown":         "[bug #3](" + link + ")",
		"Slack":            "<" + link + "|example.org>",
		"wrapped":          wrapped("\r\n"),
		"quoted":           wrapped("\n> > "),
		"quoted-printable": wrapped("=\r\n"),
		"soft breaks":      wrapped("\u200b\u00ad"),
		"tracked":          link + "?utm_source=chat",
		"padded":           link + "%3D%3D",
		"redirected":       redirect(link),
		"redirected twice": redirect(redirect(link)),
		"escaped":          strings.NewReplacer("_", `\_`, "-", "%2D").Replace(link),
		"em dashes":        strings.ReplaceAll(link, "--", "\u2014"),
		"en dashes":        strings.ReplaceAll(link, "--", "\u2013"),
		"hyphens":          strings.ReplaceAll(link, "-", "\u2011"),
	} {
		t.Run(name, func(t *testing.T) { wantState(t, text, state) })
	}
}

func TestCutLinkGivesTheStartOfItsText(t *testing.T) {
	state, fragment := sample(t)
	fragment, longest := strings.TrimSuffix(fragment, "A"), 0
	for length := 2; length < len(fragment)-1; length++ {
		got, err := Decode("#" + fragment[:length] + "…")
		if !errors.Is(err, ErrCut) && (!errors.Is(err, ErrUnchecked) || got.Source != state.Source) {
			t.Fatalf("%d characters: %v", length, err)
		}
		if !strings.HasPrefix(state.Source, got.Source) || len(got.Source) < longest {
			t.Fatalf("%d characters gave %q", length, got.Source)
		}
		if longest = len(got.Source); longest > 0 && !maps.Equal(got.Fields, map[string]string{FieldPasses: "sroa"}) {
			t.Fatalf("%d characters gave the fields %q", length, got.Fields)
		}
	}
	if longest != len(state.Source) {
		t.Errorf("at best %d of %d bytes came back", longest, len(state.Source))
	}
}

func TestChangedLinkNeverPassesForWhole(t *testing.T) {
	state, fragment := sample(t)
	for i := range len(fragment) {
		for _, replacement := range []string{"", "x", "Q" + fragment[i:i+1]} {
			got, err := Decode(fragment[:i] + replacement + fragment[i+1:])
			if err == nil && (got.Source != state.Source || !maps.Equal(got.Fields, state.Fields)) {
				t.Fatalf("%q at %d went unnoticed", replacement, i)
			}
		}
	}
	late := len(fragment) * 9 / 10
	if got, _ := Decode(fragment[:late] + fragment[late+1:]); !strings.HasPrefix(got.Source, state.Source[:len(state.Source)/2]) {
		t.Errorf("the text before the damage was lost: %q", got.Source)
	}
}

func TestRefusals(t *testing.T) {
	inflating := func(payload string) string {
		fragment, err := pack([]byte(payload))
		if err != nil {
			t.Fatal(err)
		}
		return fragment
	}
	largest := State{Source: strings.Repeat(";", MaxSourceBytes)}
	wantState(t, encode(t, largest), largest)
	for link, want := range map[string]error{
		"": ErrNotALink, "https://example.org/": ErrNotALink, "#usage": ErrNotALink, "#AgAA": ErrNewer,
		inflating("\n;" + largest.Source):                        ErrTooLarge,
		inflating(strings.Repeat("a=b&", maxHeaderBytes) + "\n"): ErrTooLarge,
	} {
		if got, err := Decode(link); !errors.Is(err, want) || got.Source != "" {
			t.Errorf("%.40q gave %d bytes and %v; want %v", link, len(got.Source), err, want)
		}
	}
	for _, state := range []State{{Source: largest.Source + ";"}, {Fields: map[string]string{"a": strings.Repeat("b", maxHeaderBytes)}}} {
		if _, err := Encode(state); !errors.Is(err, ErrTooLarge) {
			t.Errorf("a link that would not open gave %v", err)
		}
	}
}

func TestDictionaryShortensLinks(t *testing.T) {
	function := regexp.MustCompile(`(?ms)^define .*?^}\n`)
	comment := regexp.MustCompile(`(?m)^\s*;.*\n`)
	var functions []string
	for _, suite := range []string{"suites/sroa", "suites/mem2reg"} {
		files, _ := filepath.Glob(filepath.Join(judge.Shared(t, suite), "*.ll"))
		for _, file := range files {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			functions = append(functions, function.FindAllString(string(text), -1)...)
		}
	}
	for _, keepComments := range []bool{true, false} {
		var ratios []float64
		for _, source := range functions {
			if !keepComments {
				source = comment.ReplaceAllString(source, "")
			}
			fragment := encode(t, State{source, map[string]string{FieldPasses: "sroa", FieldDigest: Digest([]byte(source))}})
			ratios = append(ratios, float64(len(fragment))/float64(plainLength(t, source)))
		}
		slices.Sort(ratios)
		saved := 100 * (1 - ratios[len(ratios)/2])
		t.Logf("%d functions, comments kept: %t: the median link is %.1f%% shorter", len(ratios), keepComments, saved)
		if keepComments && saved < 25 {
			t.Error("want at least 25%")
		}
	}
}

// plainLength is the length of the source alone, deflated without a dictionary, in base64url.
func plainLength(t *testing.T, source string) int {
	t.Helper()
	var packed bytes.Buffer
	deflater, _ := flate.NewWriter(&packed, flate.BestCompression)
	if _, err := deflater.Write([]byte(source)); errors.Join(err, deflater.Close()) != nil {
		t.Fatal("deflate failed")
	}
	return base64.RawURLEncoding.EncodedLen(packed.Len())
}

func FuzzDecode(f *testing.F) {
	f.Add("https://example.org/%23" + encode(f, State{"ret void\n", map[string]string{FieldPasses: "sroa"}}))
	f.Fuzz(func(t *testing.T, text string) {
		if state, err := Decode(text); err == nil {
			wantState(t, encode(t, State{Source: state.Source}), State{Source: state.Source})
		}
		wantState(t, encode(t, State{Source: text}), State{Source: text})
	})
}
