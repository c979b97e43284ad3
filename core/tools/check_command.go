package tools

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"splinter/core/check"
	"splinter/core/engine"
	"splinter/core/lit"
	"splinter/core/tools/cmdline"
)

// The bounds of -runs and -steps.
const (
	maxCheckRuns  = 1_000_000
	maxCheckSteps = 1_000_000_000_000
)

func checkFlags(request *engine.Request, options *check.Options) *flag.FlagSet {
	flags := flag.NewFlagSet("splinter check", flag.ContinueOnError)
	flags.StringVar(&request.Passes, "passes", "", "check one file against what this `pipeline` makes of it")
	flags.StringVar(&request.Triple, "mtriple", "", "override the `triple` of both sides")
	flags.StringVar(&request.DataLayout, "data-layout", "", "override the data `layout` of both sides")
	flags.BoolVar(&request.Repair, "repair", false, "repair pasted text first")
	flags.BoolVar(&request.IgnoreOptNone, "ignore-optnone", false, "run passes on optnone functions too")
	flags.StringVar(&options.Function, "function", "", "check only the function with this `name`")
	flags.StringVar(&options.Replay, "replay", "", "run only this `counterexample`")
	flags.IntVar(&options.Runs, "runs", check.DefaultRuns, "compare this `number` of runs of each function")
	flags.Int64Var(&options.Steps, "steps", check.DefaultSteps, "give up a run after this `number` of instructions")
	flags.Uint64Var(&options.Seed, "seed", 0, "draw the inputs from this `number`")
	flags.BoolVar(&options.AssumeMembers, "assume-members", false, "do not count runs in which an index leaves its member, as for decompose-structs")
	return flags
}

// Check runs the functions of a file before and after a pipeline, or those of two files, and compares what they do.
func (t *Toolbox) Check(p *lit.Process) int {
	const tool = "check"
	var request engine.Request
	var options check.Options
	flags := checkFlags(&request, &options)
	files, err := cmdline.Parse(flags, p.Args)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(p.Out, cmdline.Usage(flags, "-passes=P [FILE] | BEFORE AFTER", "Runs each function on both sides with seeded inputs. Exits with 1 and a counterexample if one differs."))
		return 0
	}
	if err != nil {
		return fail(p, tool, err)
	}
	sides, err := readSides(p, request, files, &options)
	if err != nil {
		return fail(p, tool, err)
	}
	options.Function = strings.TrimPrefix(options.Function, "@")
	var result CheckResult
	if len(sides) == 1 {
		result = t.checkPasses(sides[0], options)
	} else {
		result = CheckTexts(t.Engine, sides[0], sides[1], options, t.Yield)
	}
	if result.ErrorsAfter {
		sides = sides[1:]
	}
	if report(p, tool, &sides[0], result.Errors); result.Errors != nil || result.Abandoned {
		return 1
	}
	if writeCheck(p.Out, &result.Report); result.Verdict == check.Differs {
		return 1
	}
	return 0
}

// readSides returns a request for each input: one with passes, or two without.
func readSides(p *lit.Process, request engine.Request, files []string, options *check.Options) (sides []engine.Request, err error) {
	switch {
	case options.Runs < 1 || options.Runs > maxCheckRuns:
		return nil, fmt.Errorf("-runs must be from 1 to %d", maxCheckRuns)
	case options.Steps < 1 || options.Steps > maxCheckSteps:
		return nil, fmt.Errorf("-steps must be from 1 to %d", int64(maxCheckSteps))
	case request.Passes == "" && len(files) != 2 || request.Passes != "" && len(files) > 1:
		return nil, errors.New("give -passes=P and one file, or two files, BEFORE and AFTER")
	case len(files) == 2 && files[0] == "-" && files[1] == "-":
		return nil, errors.New("only one side can be standard input")
	case len(files) == 0:
		files = []string{"-"}
	}
	for _, file := range files {
		if request.Source, request.FileName, err = readInput(p, file); err != nil {
			return nil, err
		}
		sides = append(sides, request)
	}
	return sides, nil
}

func writeCheck(w io.Writer, report *check.Report) {
	var text strings.Builder
	for _, f := range report.Functions {
		example := f.Counterexample
		if example == nil {
			fmt.Fprintf(&text, "@%s: %s\n", f.Name, f.Summary)
			continue
		}
		fmt.Fprintf(&text, "@%s: differs", f.Name)
		if f.Pass != "" {
			text.WriteString(" after " + f.Pass)
		}
		fmt.Fprintf(&text, " in %s\n", example.What)
		for _, input := range example.Inputs {
			fmt.Fprintf(&text, "  input:  %s\n", input)
		}
		fmt.Fprintf(&text, "  before: %s\n  after:  %s\n  replay: %s\n", example.Before, example.After, cmdline.Quote("-replay="+example.Replay))
	}
	if len(report.Functions) != 1 {
		text.WriteString(report.Summary + "\n")
	}
	fmt.Fprint(w, text.String())
}
