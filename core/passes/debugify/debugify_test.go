package debugify_test

import (
	"fmt"
	"strings"
	"testing"

	"splinter/internal/judge"
)

func TestAsLLVM(t *testing.T) {
	source := `define linkonce_odr void @skipped() {
  ret void
}
define void @no_values() {
  ret void
}
`
	// Enough functions that the module's tables grow while they are described.
	for i := range 40 {
		source += strings.ReplaceAll(`define internal i32 @NAME(i1 %c) {
entry:
  %slot = alloca <3 x i8>
  store <3 x i8> zeroinitializer, ptr %slot
  br i1 %c, label %join, label %join
join:
  %a = phi i32 [ 1, %entry ], [ 1, %entry ]
  %v = load <3 x i8>, ptr %slot
  %r = musttail call i32 @NAME(i1 %c)
  ret i32 %r
}
`, "NAME", fmt.Sprint("f", i))
	}
	for _, passes := range []string{"debugify", "debugify,debugify", "check-debugify", "debugify,mem2reg,check-debugify"} {
		judge.SameAsOpt(t, passes, source)
	}
}
