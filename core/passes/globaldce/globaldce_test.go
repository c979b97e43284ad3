package globaldce_test

import (
	"testing"

	"splinter/internal/judge"
)

func TestAsLLVM(t *testing.T) {
	judge.SameAsOpt(t, "globaldce", `$kept = comdat any
$lost = comdat any
@in_metadata = internal global i8 0
@kept = linkonce_odr global i8 1, comdat
@sibling = linkonce_odr global i8 2, comdat($kept)
@lost = linkonce_odr global ptr @lost_too, comdat
@lost_too = linkonce_odr global ptr @lost, comdat($lost)
@weak = weak global ptr getelementptr (i8, ptr @through_expression, i32 1)
@through_expression = private constant [2 x i8] zeroinitializer
declare void @never_called()
declare i32 @personality(...)
define i8 @root() personality ptr @personality {
  %v = load i8, ptr @kept
  ret i8 %v
}
!list = !{!0}
!0 = !{ptr @in_metadata, ptr @kept}
`)
}
