//go:build js && wasm && full

package main

import (
	"strconv"

	"splinter/core/tools"
)

func (j *job) toolbox() *tools.Toolbox { return &tools.Toolbox{Engine: j.engine, Yield: j.yield} }

// number reads a setting that the host has checked. One that it left out is 0, which stands for the default.
func number(setting string) int64 {
	value, _ := strconv.ParseInt(setting, 10, 64)
	return value
}

func functions(j *job) (any, error) {
	request := j.request()
	request.Target = ""
	signatures, result := j.toolbox().Functions(request)
	j.report(result.Diagnostics)
	parameter := func(p tools.Parameter) any { return object{"name": p.Name, "type": p.Type, "example": p.Example} }
	return listOf(signatures, func(s tools.Signature) any {
		return object{"name": s.Name, "result": s.Result, "parameters": listOf(s.Params, parameter)}
	}), nil
}

func execute(j *job) (any, error) {
	request, settings := j.request(), j.settings()
	request.Target = ""
	arguments := make([]string, number(settings["arguments"]))
	for i := range arguments {
		arguments[i] = settings["argument"+strconv.Itoa(i)]
	}
	result := j.toolbox().RunFunction(request, settings["function"], arguments, number(settings["maxSteps"]))
	j.report(result.Diagnostics)
	call := func(e tools.StackEntry) any {
		return object{"function": e.Function, "line": e.Line, "column": e.Column}
	}
	return object{
		"status": result.Status, "value": result.Value, "exitCode": result.ExitCode, "cause": result.Cause,
		"printed": copyOut([]byte(result.Printed)), "buffers": listOf(result.Buffers, asIs),
		"stack": listOf(result.Stack, call), "steps": result.Steps,
	}, nil
}
