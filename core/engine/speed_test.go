package engine_test

import (
	"os"
	"path/filepath"
	"testing"

	"splinter/core/engine"
)

// BenchmarkFiles serves profiling: it reads, optimizes and prints each file that SPLINTER_INPUTS matches.
func BenchmarkFiles(b *testing.B) {
	paths, err := filepath.Glob(os.Getenv("SPLINTER_INPUTS"))
	if err != nil || len(paths) == 0 {
		b.Skip("needs SPLINTER_INPUTS, a pattern that matches .ll files")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			b.Fatal(err)
		}
		request := engine.Request{Source: string(text), Passes: "sroa"}
		b.Run(filepath.Base(path), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				if result := engine.New().Run(request); result.Failed() {
					b.Fatal(result.Diagnostics[0].Message)
				}
			}
		})
	}
}
