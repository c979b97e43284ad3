package tools

import (
	"errors"
	"flag"
	"fmt"
	"strings"

	"splinter/core/lit"
	"splinter/core/tools/cmdline"
)

// Folders is what lit needs of a file system, beyond lit.Files, to be given a folder.
type Folders interface {
	// Tests returns the tests under a folder, or the name itself if it is a file's.
	Tests(name string) ([]string, error)
}

// Lit runs tests by their RUN lines, or writes fresh CHECK lines into them. The status is 1 if any fails.
func (t *Toolbox) Lit(p *lit.Process) int {
	flags := flag.NewFlagSet("splinter lit", flag.ContinueOnError)
	update := flags.Bool("update", false, "rewrite each test's CHECK lines for the current output")
	verbose := flags.Bool("v", false, "show all that a failing RUN line wrote to standard error")
	quiet := flags.Bool("q", false, "do not list the tests that pass")
	names, err := cmdline.Parse(flags, p.Args)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(p.Out, cmdline.Usage(flags, "FILE-OR-FOLDER...", "RUN lines run inside Splinter, never in a shell."))
		return 0
	}
	if err == nil {
		names, err = findTests(p.Files, names)
	}
	if err != nil {
		return fail(p, "lit", err)
	}
	failures := 0
	for _, name := range names {
		verdict, details := t.litTest(p.Files, name, *update, *verbose)
		if details != "" {
			failures++
		}
		if details != "" || !*quiet {
			fmt.Fprintf(p.Out, "%s: %s\n%s", verdict, name, details)
		}
	}
	fmt.Fprintf(p.Out, "%d passed, %d failed\n", len(names)-failures, failures)
	return min(failures, 1)
}

func findTests(files lit.Files, names []string) (tests []string, err error) {
	for _, name := range names {
		found := []string{name}
		if folders, ok := files.(Folders); ok {
			if found, err = folders.Tests(name); err != nil {
				return nil, err
			}
		}
		tests = append(tests, found...)
	}
	if len(tests) == 0 {
		return nil, errors.New("there are no tests; name files or folders")
	}
	return tests, nil
}

// litTest runs or updates one test. There are details only if it failed.
func (t *Toolbox) litTest(files lit.Files, name string, update, verbose bool) (verdict, details string) {
	source, err := files.ReadFile(name)
	script := lit.Parse(name, source)
	switch {
	case err != nil:
	case len(script.Lines) == 0:
		err = errors.New("there is no RUN line")
	case update:
		var updated string
		if updated, err = t.refreshChecks(name, source); err == nil && updated == source {
			return "UNCHANGED", ""
		} else if err == nil {
			err = files.WriteFile(name, []byte(updated))
		}
		verdict = "UPDATED"
	default:
		return describeTest(name, t.runTest(script), verbose)
	}
	if err != nil {
		return "UNRESOLVED", fmt.Sprintf("%s: error: %v\n", name, err)
	}
	return verdict, ""
}

func describeTest(name string, result TestResult, verbose bool) (verdict, details string) {
	switch {
	case result.Passed && result.ExpectFailure:
		return "XPASS", name + ": error: the test passes, but says XFAIL\n"
	case result.Passed:
		return "PASS", ""
	case result.ExpectFailure:
		return "XFAIL", ""
	}
	var text strings.Builder
	for _, mark := range append(result.Runs, result.Checks...) {
		if mark.Status != Fail {
			continue
		}
		fmt.Fprintf(&text, "%s:%d: error: %s\n", name, mark.Line, mark.Message)
		if mark.MissLine > 0 {
			fmt.Fprintf(&text, "  nearest miss, on line %d of the output: %q\n", mark.MissLine, strings.TrimSpace(mark.MissText))
		}
		if verbose {
			text.WriteString(mark.Details)
		}
	}
	return "FAIL", text.String()
}
