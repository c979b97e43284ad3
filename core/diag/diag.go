// Package diag holds errors, warnings and remarks as data. The shells render them last.
package diag

import "fmt"

// Pos is a byte offset into the source, plus one. The zero Pos is no place.
type Pos uint32

// NoPos marks a message about the request as a whole, such as a bad pipeline.
const NoPos Pos = 0

// At returns the position of a byte offset.
func At(offset int) Pos { return Pos(offset + 1) }

// Offset returns the byte offset of a known position.
func (p Pos) Offset() int { return int(p) - 1 }

// Severity says how a diagnostic bears on the result.
type Severity string

// Only an Error withholds the output. A Remark says why a pass declined to do something.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Remark  Severity = "remark"
)

// Diagnostic is one message about one place.
type Diagnostic struct {
	Severity Severity
	Message  string
	Pass     string // the pass or target that speaks; empty for the reader and the verifier
	Pos      Pos

	// Locate fills these in from Pos. They count from 1, columns in bytes as LLVM's do, and are 0 for NoPos.
	// EndColumn is one past the word at Pos, on the same line.
	Line, Column, EndColumn int
}

// Errorf returns an error at a place.
func Errorf(pos Pos, format string, args ...any) *Diagnostic {
	return &Diagnostic{Severity: Error, Message: fmt.Sprintf(format, args...), Pos: pos}
}

func (d *Diagnostic) Error() string { return d.Message }

// MaxKept bounds the errors, and apart from them the other messages, that a List keeps.
const MaxKept = 1000

// List collects the diagnostics of one run.
type List struct {
	Items  []Diagnostic
	errors int
}

// Add records a diagnostic.
func (l *List) Add(d *Diagnostic) {
	kept := len(l.Items) - l.errors
	if d.Severity == Error {
		kept = l.errors
	}
	if kept >= MaxKept {
		return
	}
	if d.Severity == Error {
		l.errors++
	}
	l.Items = append(l.Items, *d)
}

// Errorf records an error at a place.
func (l *List) Errorf(pos Pos, format string, args ...any) { l.Add(Errorf(pos, format, args...)) }

// Errors returns the number of errors recorded.
func (l *List) Errors() int { return l.errors }
