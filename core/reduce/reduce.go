// Package reduce shrinks a module while a condition holds.
//
// A stage walks the module and offers edits of one kind. The search takes all of them, then each
// half, each quarter and so on, and keeps every result for which the condition still holds. The
// stages repeat until none has any effect; then the names are tidied.
//
// The state is text. Each try reads it anew, edits it, prints it and reads that back, so an edit
// need not be undone or even be valid, and the condition sees only texts that verify. Text that is
// no module to begin with, or whose condition does not survive printing, shrinks by lines instead.
package reduce

import (
	"errors"
	"fmt"
	"hash/maphash"

	"splinter/core/diag"
	"splinter/core/ir"
	"splinter/core/syntax"
	"splinter/core/verify"
)

// ErrDoesNotHold says that the condition is false of the input itself.
var ErrDoesNotHold = errors.New("the condition does not hold for the input")

// ErrStopped says that Options.Yield ended the reduction.
var ErrStopped = errors.New("the reduction was stopped")

// Options say what to keep true, and whom to tell.
type Options struct {
	// Holds is the condition. It is never asked twice about one text. An error ends the reduction.
	Holds func(text string) (bool, error)
	// Progress, if set, gets each new best.
	Progress func(State)
	// Yield, if set, is called before each try. Returning false ends the reduction.
	Yield func() bool
}

// State is the best text so far.
type State struct {
	Text  string
	Stage string // what was being dropped when it was found
	Tries int    // how many texts the condition has been asked about
}

type reducer struct {
	Options
	State
	stage    string
	err      error
	seed     maphash.Seed
	seen     map[uint64]bool
	byLines  bool
	anyText  bool       // the input is no module, so its parts need not be
	unedited *ir.Module // Text as it was last read, if nothing has changed that since
	accepted int
}

// Run shrinks source. Even with an error it returns the best so far, which at worst is source.
func Run(source string, options Options) (state State, err error) {
	r := &reducer{Options: options, State: State{Text: source, Tries: 1}, seed: maphash.MakeSeed(), seen: map[uint64]bool{}}
	defer func() {
		if failure := recover(); failure != nil {
			state, err = r.State, fmt.Errorf("internal error in reducing %s: %v; this is a bug in Splinter, not in your input", r.stage, failure)
		}
	}()
	holds, err := r.Holds(source)
	if err == nil && !holds {
		err = ErrDoesNotHold
	}
	if err != nil {
		return r.State, err
	}
	r.seen[maphash.String(r.seed, source)] = true
	if r.start() {
		r.untilStable(stages)
		r.runStage(stage{"names", tidyNames})
		r.try(withoutComments(r.Text))
	} else {
		m, _ := read(source, false)
		r.byLines, r.anyText = true, m == nil
		r.untilStable(textStages)
	}
	return r.State, r.err
}

// start moves to the printer's spelling, without debug info if it can, and reports whether the condition survives that.
func (r *reducer) start() bool {
	r.stage = "debug info"
	for _, dropDebugInfo := range []bool{true, false} {
		if m, _ := read(r.Text, dropDebugInfo); m != nil {
			if text := string(syntax.Print(m)); text == r.Text || r.try(text) {
				return true
			}
		}
	}
	return false
}

// untilStable runs the stages in a ring until each has had its turn on the same text.
func (r *reducer) untilStable(ring []stage) {
	for i, idle := 0, 0; idle < len(ring) && r.err == nil; i++ {
		before := r.accepted
		if r.runStage(ring[i%len(ring)]); r.accepted == before {
			idle++
		} else {
			idle = 0
		}
	}
}

// runStage tries ever smaller runs of a stage's edits. It goes from the back, so that a success
// leaves the numbers of the edits still to try as they were, and users go before what they use.
func (r *reducer) runStage(s stage) {
	r.stage = s.name
	count := r.count(s)
	for size := count; size > 0 && count > 0; size = min(size/2+size%2, size-1, (count+1)/2) {
		before := r.accepted
		for end := count; end > 0 && r.proceeds(); end -= size {
			r.try(r.edited(s, end-size, end))
		}
		if r.err != nil {
			return
		}
		if r.accepted != before {
			count = r.count(s)
		}
	}
}

func (r *reducer) proceeds() bool {
	if r.err == nil && r.Yield != nil && !r.Yield() {
		r.err = ErrStopped
	}
	return r.err == nil
}

// count returns how many edits a stage offers.
func (r *reducer) count(s stage) int {
	if !r.proceeds() {
		return 0
	}
	e := r.newEditor(0, 0)
	s.edit(e)
	return e.offered
}

// edited returns the text after the edits of a stage with numbers in a range.
func (r *reducer) edited(s stage, from, to int) string {
	e := r.newEditor(from, to)
	if s.edit(e); e.m == nil {
		return e.text
	}
	r.unedited = nil
	return string(syntax.Print(e.m))
}

func (r *reducer) newEditor(from, to int) *editor {
	e := &editor{text: r.Text, from: from, to: to}
	if !r.byLines {
		if r.unedited == nil {
			reader := syntax.NewReader(r.Text, syntax.Options{}, &diag.List{})
			reader.ReadBodies()
			r.unedited = reader.Module
		}
		e.m = r.unedited
	}
	return e
}

// try makes text the best if it is new and valid, and the condition holds.
func (r *reducer) try(text string) bool {
	hash := maphash.String(r.seed, text)
	if r.err != nil || r.seen[hash] {
		return false
	}
	r.seen[hash] = true
	var m *ir.Module
	if !r.anyText {
		var warned bool
		// Debug info without its version would stay in the text, though no reader keeps it.
		if m, warned = read(text, false); m == nil || warned && m.DebugInfoDropped && !r.byLines {
			return false
		}
	}
	r.Tries++
	holds, err := r.Holds(text)
	if r.err = err; err != nil || !holds {
		return false
	}
	r.Text, r.Stage, r.unedited = text, r.stage, m
	if r.accepted++; r.Progress != nil {
		r.Progress(r.State)
	}
	return true
}

// read returns the module in text if it is valid, and otherwise nil; and whether there were warnings.
func read(text string, dropDebugInfo bool) (m *ir.Module, warned bool) {
	var diagnostics diag.List
	reader := syntax.NewReader(text, syntax.Options{DropDebugInfo: dropDebugInfo}, &diagnostics)
	if reader == nil || !reader.ReadBodies() {
		return nil, false
	}
	if verify.Module(reader.Module, &diagnostics); diagnostics.Errors() > 0 {
		return nil, false
	}
	return reader.Module, len(diagnostics.Items) > 0
}
