package repro

import (
	"encoding/hex"
	"slices"
	"strings"
	"unicode"
)

const (
	// maxFragments bounds the work on a text with many a "#".
	maxFragments = 4
	// Redirecting services percent-encode the link, and one may wrap another.
	maxEncodings = 3
)

// readings returns what the fragment may have been before mail and chat programs handled the link, likeliest first.
// The checksum tells which is right.
func readings(link string) []string {
	for range maxEncodings {
		link = unescape(link)
	}
	parts := strings.Split(link, "#")
	if len(parts) > 1 {
		parts = parts[1:]
	}
	var found []string
	for _, part := range parts[max(0, len(parts)-maxFragments):] {
		// Smart punctuation makes an en dash of one hyphen or two, and an em dash of two or three.
		found = append(found, alphabetRun(part, "--", "--"), alphabetRun(part, "-", "--"), alphabetRun(part, "--", "---"))
	}
	return slices.Compact(found)
}

// unescape undoes percent-encoding. Unlike net/url it passes over a stray "%", such as a cut leaves.
func unescape(text string) string {
	var plain strings.Builder
	for {
		before, after, found := strings.Cut(text, "%")
		if plain.WriteString(before); !found {
			return plain.String()
		}
		if b, _ := hex.DecodeString(after[:min(2, len(after))]); len(b) == 1 {
			plain.Write(b)
			after = after[2:]
		} else {
			plain.WriteByte('%')
		}
		text = after
	}
}

// alphabetRun returns the base64url characters at the start of text, across what wrapping, quoting and escaping add.
func alphabetRun(text, enDash, emDash string) string {
	var run strings.Builder
	for _, r := range text {
		switch {
		case r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)), r == '-', r == '_':
			run.WriteRune(r)
		case r == '\u2010', r == '\u2011': // hyphens
			run.WriteByte('-')
		case r == '\u2013':
			run.WriteString(enDash)
		case r == '\u2014':
			run.WriteString(emDash)
		case unicode.IsSpace(r), unicode.Is(unicode.Cf, r), r == '\\', r == '>', r == '=':
		default:
			return run.String()
		}
	}
	return run.String()
}
