package main

import (
	"fmt"
	"strings"

	"splinter/core/engine"
)

// llc runs `splinter llc`.
func llc(args []string, s streams) int {
	c := newCompilation("llc", s)
	c.flags.StringVar(&c.request.Target, "march", engine.TargetFromTriple, "the `target`; auto takes it from the triple")
	c.flags.StringVar(&c.request.CPU, "mcpu", "", "the `processor`, such as hexagonv68")
	c.flags.StringVar(&c.request.Passes, "passes", "", "run this `pipeline` first")
	c.flags.StringVar(&c.request.OptLevel, "O", "", "the optimization `level`, from 0 to 3 (default 2)")
	for _, level := range []string{"0", "1", "2", "3"} {
		c.flags.BoolFunc("O"+level, "the same as -O="+level, func(string) error { return c.flags.Set("O", level) })
	}
	c.flags.BoolVar(&c.request.VerifyEach, "verify-machineinstrs", false, "verify after every stage")
	fileType := c.flags.String("filetype", "asm", "the `kind` of output: asm, or null for none")
	if status, ok := c.parse(args, "Targets", func(catalog engine.Catalog) []engine.Choice { return catalog.Targets }); !ok {
		return status
	}
	if c.discard = *fileType == "null"; !c.discard && *fileType != "asm" {
		return c.fail(fmt.Errorf("-filetype=%s is not supported; Splinter writes text (asm)", *fileType))
	}
	// As LLVM's llc does, name the output after the input.
	if c.output == "" && c.readsFile() {
		c.output = strings.TrimSuffix(c.input, ".ll") + ".s"
	}
	return c.run()
}
