package tools

import (
	"splinter/core/diag"
	"splinter/core/engine"
)

// Signature describes a function that can be run.
type Signature struct {
	Name   string // without the @; a number for an unnamed function
	Result string // a type
	Params []Parameter
}

// Parameter describes a parameter.
type Parameter struct {
	Name, Type string
	Example    string // an argument that is valid for it
}

// StackEntry is one call of a stack.
type StackEntry struct {
	Function     string
	Line, Column int // in the request's source, from 1; 0 if unknown
}

// RunResult is the end of a run, as text.
type RunResult struct {
	// Status is returned, exited, undefined, limit, unsupported, abandoned, or invalid if the run could not start.
	Status      string
	Value       string       // the result with its type, if returned
	ExitCode    int          // if exited
	Printed     string       // standard output and standard error
	Buffers     []string     // for each argument, the bytes behind it afterwards; empty if it is no buffer
	Cause       string       // unless returned
	Stack       []StackEntry // innermost first; the first entry is the place of the stop
	Steps       int64
	Diagnostics []diag.Diagnostic // of reading and of the passes
}

// Functions lists the defined functions of a request's module, after its passes.
func (t *Toolbox) Functions(request engine.Request) ([]Signature, engine.Result) {
	_, result := t.Engine.Module(request)
	return nil, result
}

// RunFunction runs a function of a request's module, after its passes. A maxSteps of zero is the default limit.
func (t *Toolbox) RunFunction(_ engine.Request, _ string, _ []string, _ int64) RunResult {
	return RunResult{Status: "invalid"}
}
