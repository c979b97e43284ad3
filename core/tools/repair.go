package tools

import (
	"errors"
	"flag"
	"fmt"
	"strings"

	"splinter/core/engine"
	"splinter/core/lit"
	"splinter/core/tools/cmdline"
)

// Repair prints the module that pasted text holds, and lists the repairs on standard error.
func (t *Toolbox) Repair(p *lit.Process) int {
	const tool = "repair"
	request := engine.Request{Yield: t.Yield}
	flags := flag.NewFlagSet("splinter "+tool, flag.ContinueOnError)
	flags.StringVar(&request.Choice, "choice", "", cmdline.ChoiceUsage)
	files, err := cmdline.Parse(flags, p.Args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(p.Out, cmdline.Usage(flags, "[FILE]", "Prints the module in a file, or in standard input, and lists the repairs on standard error."))
		return 0
	case len(files) > 1:
		err = fmt.Errorf("there is more than one input: %q and %q", files[0], files[1])
	case err == nil:
		request.Source, request.FileName, err = readInput(p, append(files, "")[0])
	}
	if err != nil {
		return fail(p, tool, err)
	}
	result := t.Engine.Repair(request)
	if err := reportRepairs(p, &request, &result); err != nil {
		return fail(p, tool, err)
	}
	if report(p, tool, &request, result.Diagnostics); result.Failed() || result.Abandoned {
		return 1
	}
	if _, err := p.Out.Write(result.Output); err != nil {
		return fail(p, tool, err)
	}
	return 0
}

// reportRepairs lists the repairs and the choices. The engine passes over a choice that the text
// does not offer, as an editor needs; on a command line that is an error.
func reportRepairs(p *lit.Process, request *engine.Request, result *engine.Result) error {
	var text strings.Builder
	for _, repair := range result.Repairs {
		fmt.Fprintf(&text, "%s:%d: repair: %s\n", request.FileName, repair.Line, repair.Message)
	}
	if len(result.Choices) > 0 {
		fmt.Fprintf(&text, "%s: note: took %q; -choice takes any of:\n", request.FileName, result.Choice)
		for _, choice := range result.Choices {
			fmt.Fprintf(&text, "  %q\n", choice)
		}
	}
	if text.Len() > 0 {
		fmt.Fprint(p.Err, text.String())
	}
	if wanted := request.Choice; wanted != "" && wanted != result.Choice && !strings.HasPrefix(result.Choice, wanted+":") {
		return fmt.Errorf("the input offers no choice %q", wanted)
	}
	return nil
}
