package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"splinter/core/diag"
	"splinter/core/engine"
	"splinter/targets"
)

// compilation is what opt and llc share: flags that fill in a request, one input and one output.
type compilation struct {
	streams
	flags   *flag.FlagSet
	engine  *engine.Engine
	request engine.Request
	input   string
	output  string
	discard bool
}

func newCompilation(name string, s streams) *compilation {
	c := &compilation{streams: s, flags: flag.NewFlagSet("splinter "+name, flag.ContinueOnError), engine: engine.New(targets.All()...)}
	c.flags.SetOutput(io.Discard)
	c.flags.StringVar(&c.output, "o", "", "write to this `file`; - is standard output")
	c.flags.StringVar(&c.request.Triple, "mtriple", "", "override the module's target `triple`")
	c.flags.BoolVar(&c.request.Remarks, "remarks", false, "say why passes declined to do something")
	return c
}

// parse reads the flags, which may stand on both sides of the file. If it does not return ok, the command ends with status.
func (c *compilation) parse(args []string, title string, choices func(engine.Catalog) []engine.Choice) (status int, ok bool) {
	for {
		if err := c.flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			c.help(title, choices(c.engine.Catalog()))
			return 0, false
		} else if err != nil {
			return c.fail(fmt.Errorf("%w; try -help", err)), false
		}
		if c.flags.NArg() == 0 {
			return 0, true
		}
		if c.input != "" {
			return c.fail(fmt.Errorf("there is more than one input: %q and %q", c.input, c.flags.Arg(0))), false
		}
		c.input, args = c.flags.Arg(0), c.flags.Args()[1:]
	}
}

func (c *compilation) help(title string, choices []engine.Choice) {
	fmt.Fprintf(c.out, "usage: %s [FLAGS] [FILE]\n\nWithout a file it reads standard input. Flags take one or two dashes.\n\n", c.flags.Name())
	c.flags.SetOutput(c.out)
	c.flags.PrintDefaults()
	fmt.Fprintf(c.out, "\n%s:\n", title)
	for _, choice := range choices {
		fmt.Fprintf(c.out, "  %-28s%s\n", choice.Name, choice.Summary)
		for _, option := range choice.Options {
			fmt.Fprintf(c.out, "    %-26s%s\n", "<"+option.Name+">", option.Summary)
		}
	}
}

func (c *compilation) fail(err error) int {
	fmt.Fprintf(c.err, "%s: error: %v\n", c.flags.Name(), err)
	return 1
}

func (c *compilation) readsFile() bool { return c.input != "" && c.input != "-" }

func (c *compilation) run() int {
	var err error
	if c.readsFile() {
		c.request.FileName = c.input
		c.request.Source, err = readFile(c.input)
	} else {
		c.request.FileName = "<stdin>"
		c.request.Source, err = readAll(c.in, 0)
	}
	if err != nil {
		return c.fail(err)
	}
	result := c.engine.Run(c.request)
	c.report(result.Diagnostics)
	switch {
	case result.Failed():
		return 1
	case c.discard:
	case c.output == "" || c.output == "-":
		_, err = c.out.Write(result.Output)
	default:
		err = writeFile(c.output, result.Output)
	}
	if err != nil {
		return c.fail(err)
	}
	return 0
}

func (c *compilation) report(diagnostics []diag.Diagnostic) {
	var text strings.Builder
	for _, d := range diagnostics {
		if d.Line == 0 {
			text.WriteString(c.flags.Name() + ": ")
		}
		text.WriteString(d.Render(c.request.FileName, c.request.Source))
	}
	if text.Len() > 0 {
		fmt.Fprint(c.err, text.String())
	}
}
