//go:build js && wasm && full

package main

import (
	"splinter/core/check"
	"splinter/core/engine"
	"splinter/core/tools"
)

func checkSides(j *job) (any, error) {
	request, settings := j.request(), j.settings()
	options := check.Options{
		Function: settings["function"], Replay: settings["replay"],
		Seed: uint64(number(settings["seed"])), Runs: int(number(settings["runs"])),
	}
	var result tools.CheckResult
	if settings["hasAfter"] == "" {
		result = tools.CheckPasses(j.engine, request, options, j.yield)
	} else {
		request.Passes, request.Target = "", ""
		after := engine.Request{
			Source: settings["after"], Repair: request.Repair, Triple: request.Triple, DataLayout: request.DataLayout,
		}
		result = tools.CheckTexts(j.engine, request, after, options, j.yield)
	}
	j.report(result.Errors)
	return object{
		"verdict": string(result.Verdict), "summary": result.Summary, "diagnosticsOfAfter": result.ErrorsAfter,
		"functions": listOf(result.Functions, checkedFunction),
	}, nil
}

func checkedFunction(f check.Function) any {
	var counterexample any
	if c := f.Counterexample; c != nil {
		counterexample = object{
			"inputs": listOf(c.Inputs, asIs), "what": c.What, "before": c.Before, "after": c.After, "replay": c.Replay,
		}
	}
	return object{
		"name": f.Name, "line": f.Line, "verdict": string(f.Verdict), "summary": f.Summary,
		"runs": f.Runs, "undefinedRuns": f.Undefined, "outsideRuns": f.Outside, "blocks": f.Blocks, "coveredBlocks": f.Covered,
		"pass": f.Pass, "counterexample": counterexample,
	}
}
