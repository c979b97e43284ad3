package dce_test

import (
	_ "embed"
	"testing"

	"splinter/internal/judge"
)

//go:embed testdata/dead.ll
var dead string

func TestErasesAndSalvagesAsLLVM(t *testing.T) { judge.SameAsOpt(t, "dce", dead) }
