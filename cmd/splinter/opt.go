package main

import (
	"errors"
	"strings"

	"splinter/core/engine"
)

// opt runs `splinter opt`.
func opt(args []string, s streams) int {
	c := newCompilation("opt", s)
	c.flags.StringVar(&c.request.Passes, "passes", "", "the `pipeline`, such as 'sroa<preserve-cfg>,verify'")
	c.flags.StringVar(&c.request.Passes, "p", "", "short for -passes=`pipeline`")
	c.flags.Bool("S", false, "write text, as Splinter always does")
	c.flags.BoolVar(&c.discard, "disable-output", false, "write nothing")
	c.flags.BoolVar(&c.request.VerifyEach, "verify-each", false, "verify after every pass")
	var named []string
	for _, pass := range c.engine.Catalog().Passes {
		c.flags.BoolFunc(pass.Name, "add this pass to the pipeline", func(string) error {
			named = append(named, pass.Name)
			return nil
		})
	}
	if status, ok := c.parse(args, "Passes", func(catalog engine.Catalog) []engine.Choice { return catalog.Passes }); !ok {
		return status
	}
	if len(named) > 0 {
		if c.request.Passes != "" {
			return c.fail(errors.New("name the passes either in -passes= or as flags, not both"))
		}
		c.request.Passes = strings.Join(named, ",")
	}
	return c.run()
}
