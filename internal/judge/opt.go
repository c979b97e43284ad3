package judge

import (
	"os/exec"
	"strings"
	"testing"

	"splinter/core/engine"
)

// SameAsOpt requires Splinter to make of a module, byte for byte, the log and the output that opt-22 makes.
func SameAsOpt(t testing.TB, passes, source string) {
	t.Helper()
	command := exec.Command(Tool(t, "opt-22"), "-S", "-passes="+passes)
	command.Stdin = strings.NewReader(source)
	want, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("opt-22: %v\n%s", err, want)
	}
	result := engine.New().Run(engine.Request{Source: source, Passes: passes, VerifyEach: true})
	if result.Failed() {
		t.Fatalf("%s: %+v", passes, result.Diagnostics)
	}
	SameLines(t, string(result.Log)+string(result.Output), string(want))
}

// SameLines requires two texts to be equal, and shows the first line at which they are not.
func SameLines(t testing.TB, got, want string) {
	t.Helper()
	ours, theirs := strings.Split(got+"\n<end>", "\n"), strings.Split(want+"\n<end>", "\n")
	for i := range min(len(ours), len(theirs)) {
		if ours[i] != theirs[i] {
			t.Fatalf("line %d:\n got %s\nwant %s", i+1, ours[i], theirs[i])
		}
	}
}
