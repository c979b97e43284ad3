package check_test

import (
	"strings"
	"testing"

	"splinter/core/engine"
)

// LLVM 22 makes both of these less defined than they were.
func TestUndefNeverBecomesWorse(t *testing.T) {
	for passes, c := range map[string]struct{ source, want string }{
		"sroa": {`define void @f(ptr %p) {
  %slot = alloca i32
  %either = select i1 undef, ptr %slot, ptr %p
  store i32 1, ptr %either
  ret void
}`, "br i1 false"},
		"sccp": {`@g = global i8 0
define ptr @f(i1 %c) {
  %p = select i1 %c, ptr undef, ptr getelementptr inbounds (i8, ptr @g, i64 99)
  ret ptr %p
}`, "ret ptr %p"},
	} {
		if output := engine.New().Run(engine.Request{Source: c.source, Passes: passes}).Output; !strings.Contains(string(output), c.want) {
			t.Errorf("%s: no %q in\n%s", passes, c.want, output)
		}
	}
}
