package tools

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"splinter/core/lit"
	"splinter/core/lit/filecheck"
	"splinter/core/tools/cmdline"
)

// The values of -dump-input and -dump-input-filter. Of several, the one that is later here counts.
var (
	dumpModes   = []string{"never", "fail", "always", "help"}
	dumpFilters = []string{filecheck.Errors: "error", filecheck.AnnotationStarts: "annotation", filecheck.Annotations: "annotation-full", filecheck.AllLines: "all"}
)

const (
	dumpNever = iota
	dumpOnFailure
	dumpAlways
	dumpHelp

	unset              = -1
	defaultDumpContext = 5
	statusTrouble      = 2
)

// checkCall is one call of FileCheck.
type checkCall struct {
	filecheck.Options
	checkFile, inputFile  string
	allowEmpty, color     bool
	dump, filter, context int
	help                  string
	valueError            error

	// Running it fills these in, as far as it gets.
	problem *filecheck.Problem
	checks  *filecheck.Checks
	report  *filecheck.Report
}

func (c *checkCall) flags() *flag.FlagSet {
	flags := flag.NewFlagSet("splinter FileCheck", flag.ContinueOnError)
	list := func(name, usage, separator string, into *[]string) {
		flags.Func(name, usage, func(value string) error {
			*into = append(*into, strings.Split(value, separator)...)
			return nil
		})
	}
	const whole = "\x00"
	list("check-prefix", "check the directives with this `prefix` (default CHECK)", whole, &c.Prefixes)
	list("check-prefixes", "the same for several `prefixes`, with commas between them", ",", &c.Prefixes)
	list("comment-prefixes", "the `prefixes` that hide the rest of their line (default COM,RUN)", ",", &c.CommentPrefixes)
	list("implicit-check-not", "exclude this `pattern` around every match", whole, &c.ImplicitNots)
	list("D", "define a variable: -D`NAME=TEXT` or -D#%FORMAT,NAME=EXPRESSION", whole, &c.Defines)
	flags.StringVar(&c.inputFile, "input-file", "", "check this `file`, not standard input")
	flags.BoolVar(&c.allowEmpty, "allow-empty", false, "accept an empty input")
	flags.BoolVar(&c.AllowUnusedPrefixes, "allow-unused-prefixes", false, "accept a prefix that no directive has")
	flags.BoolVar(&c.AllowDAGOverlap, "allow-deprecated-dag-overlap", false, "let the matches of DAG directives overlap")
	flags.BoolVar(&c.ScopeVariables, "enable-var-scope", false, "forget variables without a '$' at each label")
	flags.BoolVar(&c.IgnoreCase, "ignore-case", false, "match letters of either case")
	flags.BoolVar(&c.MatchFullLines, "match-full-lines", false, "make every positive match cover a whole line")
	flags.BoolVar(&c.StrictWhitespace, "strict-whitespace", false, "tell spaces from tabs, and one from many")
	flags.BoolVar(&c.color, "color", false, "write messages in colour")
	flags.Bool("v", false, "also show matches")
	flags.Bool("vv", false, "also show discarded matches and NOT searches")
	c.choice(flags, "dump-input", "`when` to show the annotated input (default fail)", dumpModes, &c.dump)
	c.choice(flags, "dump-input-filter", "which `lines` to show", dumpFilters, &c.filter)
	flags.Func("dump-input-context", "show so many `lines` around those (default 5)", func(value string) error {
		lines, err := strconv.ParseUint(value, 10, 32)
		if c.context = max(c.context, int(lines)); err != nil {
			c.badValue("--dump-input-context", "'"+value+"' value invalid for uint argument")
		}
		return nil
	})
	return flags
}

func (c *checkCall) choice(flags *flag.FlagSet, name, usage string, values []string, into *int) {
	flags.Func(name, usage+": "+strings.Join(values, ", "), func(value string) error {
		i := slices.Index(values, value)
		if *into = max(*into, i); i < 0 {
			c.badValue("--"+name, "Cannot find option named '"+value+"'")
		}
		return nil
	})
}

// badValue words a fault in a flag's value as LLVM does.
func (c *checkCall) badValue(flag, fault string) {
	c.valueError = errors.New("for the " + flag + " option: " + fault + "!")
}

func parseCheckCall(args []string) (*checkCall, error) {
	c := &checkCall{dump: unset, filter: unset, context: unset}
	flags := c.flags()
	args = slices.Clone(args)
	for i, arg := range args {
		// A definition is joined to its flag.
		if strings.HasPrefix(arg, "-D") || strings.HasPrefix(arg, "--D") {
			_, definition, _ := strings.Cut(arg, "D")
			if args[i] = "-D=" + definition; definition == "" {
				c.badValue("-D", "requires a value")
			}
		}
	}
	files, err := cmdline.Parse(flags, args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		c.help = cmdline.Usage(flags, "CHECK-FILE", "It also reads flags from FILECHECK_OPTS.")
	case err != nil || c.valueError != nil:
		return nil, errors.Join(err, c.valueError)
	case c.dump == dumpHelp:
		c.help = filecheck.DumpHelp
	case len(files) > 1:
		return nil, fmt.Errorf("there is more than one check file: %q and %q", files[0], files[1])
	case len(files) == 1:
		c.checkFile = files[0]
	}
	for level, name := range []string{"v", "vv"} {
		if flags.Lookup(name).Value.String() == "true" {
			c.Verbosity = level + 1
		}
	}
	c.setDefaults()
	return c, nil
}

func (c *checkCall) setDefaults() {
	if c.dump == unset {
		c.dump = dumpOnFailure
	}
	if c.filter == unset && c.dump == dumpAlways {
		c.filter = int(filecheck.AllLines)
	}
	if c.filter = max(c.filter, int(filecheck.Errors)); c.context == unset {
		c.context = defaultDumpContext
	}
}

// FileCheck matches an input against the directives of a check file. The status is 1 if it does
// not match, and 2 if the checks or the files are at fault.
func (t *Toolbox) FileCheck(p *lit.Process) int {
	_, status := t.fileCheck(p)
	return status
}

func (t *Toolbox) fileCheck(p *lit.Process) (c *checkCall, status int) {
	c, err := parseCheckCall(append(strings.Fields(p.Getenv("FILECHECK_OPTS")), p.Args...))
	if err != nil {
		fmt.Fprintf(p.Err, "FileCheck: %v\n", err)
		return nil, 1
	}
	if c.help != "" {
		fmt.Fprint(p.Out, c.help)
		return nil, 0
	}
	c.Yield = t.Yield
	return c, c.run(p)
}

func (c *checkCall) run(p *lit.Process) int {
	trouble := func(format string, args ...any) int {
		fmt.Fprintf(p.Err, format+"\n", args...)
		return statusTrouble
	}
	if c.checkFile == "" {
		return trouble("<check-file> not specified")
	}
	for _, definition := range c.Defines {
		if i := strings.IndexByte(definition, '='); i < 0 {
			return trouble("Missing equal sign in command-line definition '-D%s'", definition)
		} else if i == 0 {
			return trouble("Missing variable name in command-line definition '-D%s'", definition)
		}
	}
	text, checkName, err := readInput(p, c.checkFile)
	if err != nil {
		return trouble("Could not open check file '%s': %v", checkName, err)
	}
	if c.checks, c.problem = filecheck.Parse(checkName, text, c.Options); c.problem != nil {
		fmt.Fprint(p.Err, c.problem.Render(c.color))
		return c.problem.Status
	}
	input, inputName, err := readInput(p, c.inputFile)
	if err != nil {
		return trouble("Could not open input file '%s': %v", inputName, err)
	}
	if input == "" && !c.allowEmpty {
		return trouble("FileCheck error: '%s' is empty.\nFileCheck command line:  FileCheck %s", inputName, strings.Join(p.Args, " "))
	}
	c.report = c.checks.Match(inputName, input)
	fmt.Fprint(p.Err, c.report.Messages(c.dump == dumpNever, c.color))
	if c.dump == dumpAlways || c.dump == dumpOnFailure && !c.report.Passed {
		fmt.Fprintf(p.Err, "\nInput file: %s\nCheck file: %s\n\n-dump-input=help explains the following input dump.\n\n%s",
			inputName, checkName, c.report.Dump(filecheck.Filter(c.filter), c.context, c.color))
	}
	if c.report.Passed {
		return 0
	}
	return 1
}
