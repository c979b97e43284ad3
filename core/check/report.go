// Package check runs each function before and after a change, on seeded inputs, and compares what
// a caller could see: the result, memory, and the calls that leave the module. The later side may
// be more defined than the earlier, never less. It finds faults; it proves nothing.
package check

// Options narrow or widen a check. The zero value is the default.
type Options struct {
	Seed        uint64
	Runs        int    // to compare for each function; up to twice as many while blocks are left. 0 means DefaultRuns
	Steps       int64  // after which a run of the earlier side is given up; 0 means DefaultSteps
	Function    string // if set, the only function to check, without its @
	Replay      string // a Counterexample.Replay: run that alone
	StopAtFirst bool   // leave out the functions after the first that differs
	// AssumeMembers sets aside runs in which a variable index leaves its member, as decompose-structs does.
	AssumeMembers bool
}

// Verdict is what a check found.
type Verdict string

// NoDifference speaks only of the runs that were made.
const (
	NoDifference Verdict = "no difference"
	Differs      Verdict = "differs"
	Unchecked    Verdict = "unchecked"
)

// Report is the result for a module.
type Report struct {
	// Verdict is Differs if any function does, and Unchecked if none was exercised.
	Verdict   Verdict
	Summary   string // one line
	Functions []Function
	Abandoned bool // yield stopped the check; there is nothing else
}

// Function is the result for one function that the earlier side defines.
type Function struct {
	Name    string // without its @
	Line    int    // of its definition on the earlier side, from 1
	Verdict Verdict
	Summary string // one line, without the name: the runs and blocks, the difference, or why it is unchecked

	Runs      int // that were compared
	Undefined int // runs that do not count, since the earlier side was undefined or did not finish
	Outside   int // runs in which an index left its member, which decompose-structs assumes away
	Blocks    int // of the earlier side
	Covered   int // the blocks that the compared runs reached

	Pass           string          // the first pass that differs; empty for two texts
	Counterexample *Counterexample // set if Verdict is Differs
}

// Counterexample is one run on which the sides differ.
type Counterexample struct {
	Inputs        []string // one a line, such as "%n = i32 1"
	What          string   // what differs, such as "the result"
	Before, After string   // what each side gave for it
	Replay        string   // for Options.Replay
}
