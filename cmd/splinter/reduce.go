package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"splinter/core/engine"
	"splinter/core/reduce"
	"splinter/core/tools"
	"splinter/core/tools/cmdline"
	"splinter/targets"
)

// interrupted is the status with which a shell reports SIGINT.
const interrupted = 130

// scriptSucceeds is the condition that only the command has, since it runs a program.
const scriptSucceeds = "test"

// reduceCall is one call of splinter reduce.
type reduceCall struct {
	request       engine.Request
	conditions    []tools.Condition
	scriptArgs    []string
	input, output string
	verbose       bool
}

func (c *reduceCall) flags() *flag.FlagSet {
	flags := flag.NewFlagSet("splinter reduce", flag.ContinueOnError)
	condition := func(kind string) func(string) error {
		return func(text string) error {
			c.conditions = append(c.conditions, tools.Condition{Kind: kind, Text: text})
			return nil
		}
	}
	bare := func(kind string) func(string) error {
		return func(text string) error {
			if text == "true" {
				text = ""
			} else if kind != tools.AllocaSurvives {
				return errors.New("it takes no value")
			}
			return condition(kind)(text)
		}
	}
	flags.BoolFunc("check", "condition: the before/after check of the passes finds a difference", bare(tools.CheckFails))
	flags.BoolFunc("error", "condition: the input's first error stays", bare(tools.MessageAppears))
	flags.Func("message", "condition: an error, warning or remark holds this `text`", condition(tools.MessageAppears))
	flags.Func("match", "condition: the output matches this `regex`", condition(tools.OutputMatches))
	flags.BoolFunc("alloca", "condition: the passes leave an alloca; with -alloca=NAME, that one", bare(tools.AllocaSurvives))
	flags.Func("test", "condition: this `program` exits with 0 when given the file", condition(scriptSucceeds))
	flags.Func("test-arg", "give the program this `argument` before the file; may be repeated", func(arg string) error {
		c.scriptArgs = append(c.scriptArgs, arg)
		return nil
	})
	flags.StringVar(&c.output, "o", "-", "write to this `file`, which may not be the input; - is standard output")
	flags.BoolVar(&c.verbose, "v", false, "report each step on standard error")
	flags.StringVar(&c.request.Passes, "passes", "", "the `pipeline`")
	flags.StringVar(&c.request.Target, "march", "", "lower to this `target` after the passes; auto takes it from the triple")
	flags.StringVar(&c.request.CPU, "mcpu", "", "the `processor`")
	flags.StringVar(&c.request.OptLevel, "O", "", "the target's optimization `level`, from 0 to 3")
	flags.StringVar(&c.request.Triple, "mtriple", "", "override the module's target `triple`")
	flags.BoolVar(&c.request.VerifyEach, "verify-each", false, "verify after every pass")
	flags.BoolVar(&c.request.IgnoreOptNone, "ignore-optnone", false, "run passes on optnone functions too")
	flags.BoolVar(&c.request.Repair, "repair", false, "make a module of pasted text that is not one")
	return flags
}

// reduceCommand shrinks a file. It is not among the tools of RUN lines, which may run no program.
func reduceCommand(args []string, s streams) int {
	var c reduceCall
	flags := c.flags()
	files, err := cmdline.Parse(flags, args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(s.out, cmdline.Usage(flags, "[FILE]", "Shrinks a file, or standard input, while one condition holds."))
		return 0
	case err != nil:
	case len(files) > 1:
		err = fmt.Errorf("there is more than one input: %q and %q", files[0], files[1])
	case len(c.conditions) != 1:
		err = errors.New("give one condition: -check, -error, -message, -match, -alloca or -test")
	default:
		c.input = append(files, "-")[0]
		err = c.read(s.in)
	}
	status := 1
	if err == nil {
		status, err = c.run(s)
	}
	if err != nil {
		fmt.Fprintf(s.err, "splinter reduce: error: %v\n", err)
		return 1
	}
	return status
}

// read loads the input, unless the output is the same file under any name.
func (c *reduceCall) read(stdin io.Reader) (err error) {
	var input fs.FileInfo
	if c.input != "-" {
		input, _ = os.Stat(c.input)
	} else if file, ok := stdin.(*os.File); ok {
		input, _ = file.Stat()
	}
	if output, err := os.Stat(c.output); c.output != "-" && err == nil && output.Mode().IsRegular() && os.SameFile(input, output) {
		return fmt.Errorf("-o %s is the input, which a reduction never overwrites", c.output)
	}
	if c.input == "-" {
		c.request.Source, err = tools.ReadAll(stdin, 0)
	} else {
		c.request.Source, err = disk{}.ReadFile(c.input)
	}
	return err
}

func (c *reduceCall) run(s streams) (status int, err error) {
	ctx, restore := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer restore()
	c.request.Yield = func() bool { return ctx.Err() == nil }
	shrank := false
	best, err := c.reduce(ctx, func(r tools.Reduction) {
		if shrank = true; c.verbose {
			fmt.Fprintf(s.err, "try %d, %s: %d lines\n", r.Tries, r.Stage, strings.Count(r.Text, "\n"))
		}
	})
	if err != nil && !shrank {
		return 1, err
	}
	outcome := "reduced"
	if best.Stopped {
		outcome, status = "interrupted; reduced so far", interrupted
	}
	fmt.Fprintf(s.err, "splinter reduce: %s from %d lines to %d in %d tries\n",
		outcome, strings.Count(c.request.Source, "\n"), strings.Count(best.Text, "\n"), best.Tries)
	return status, errors.Join(err, c.write(s.out, best.Text))
}

// write falls back on standard output, so that a mistake in -o does not cost the whole reduction.
func (c *reduceCall) write(stdout io.Writer, text string) (err error) {
	if c.output != "-" {
		if err = (disk{}).WriteFile(c.output, []byte(text)); err == nil {
			return nil
		}
	}
	_, printErr := io.WriteString(stdout, text)
	return errors.Join(err, printErr)
}

func (c *reduceCall) reduce(ctx context.Context, progress func(tools.Reduction)) (best tools.Reduction, err error) {
	toolbox, condition := &tools.Toolbox{Engine: engine.New(targets.All()...)}, c.conditions[0]
	if condition.Kind != scriptSucceeds {
		return toolbox.Reduce(c.request, condition, progress)
	}
	folder, err := os.MkdirTemp("", "splinter-reduce-")
	if err != nil {
		return best, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	best, err = toolbox.ReduceWhile(c.request, func(text string) (bool, error) {
		return runScript(ctx, condition.Text, c.scriptArgs, filepath.Join(folder, "candidate.ll"), text)
	}, progress)
	if errors.Is(err, reduce.ErrDoesNotHold) {
		err = fmt.Errorf("%w: %s does not exit with 0", err, condition.Text)
	}
	return best, err
}

// runScript gives a program a copy of text, as llvm-reduce does: no shell, and the file last.
func runScript(ctx context.Context, program string, args []string, file, text string) (bool, error) {
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		return false, err
	}
	// A bare name is a file in the working directory if there is one, as it is to llvm-reduce.
	if info, err := os.Stat(program); err == nil && !info.IsDir() && filepath.Base(program) == program {
		program = "." + string(filepath.Separator) + program
	}
	err := exec.CommandContext(ctx, program, append(args[:len(args):len(args)], file)...).Run()
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return false, reduce.ErrStopped
	case errors.As(err, &exit):
		return false, nil
	}
	return err == nil, err
}
