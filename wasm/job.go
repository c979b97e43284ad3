//go:build js && wasm

package main

import (
	"unsafe"

	"github.com/hack-pad/safejs"

	"splinter/core/engine"
)

// runJob runs one job of the host's and hands the result to its callbacks.
func runJob(compiler *engine.Engine, pacer *pacer, job safejs.Value) {
	text := func(field string) string { return must(must(job.Get(field)).String()) }
	result := compiler.Run(engine.Request{
		Source:   copyIn(must(job.Get("source"))),
		FileName: text("fileName"),
		Passes:   text("passes"),
		Target:   text("target"),
		Remarks:  must(must(job.Get("remarks")).Bool()),
		Yield:    pacer.start(job),
	})
	for i := range result.Diagnostics {
		d := &result.Diagnostics[i]
		must(job.Call("report", string(d.Severity), d.Message, d.Pass, d.Line, d.Column, d.EndColumn))
	}
	must(job.Call("finish", copyOut(result.Output), result.Language))
}

// copyIn copies a Uint8Array, once, into a string.
func copyIn(array safejs.Value) string {
	bytes := make([]byte, must(array.Length()))
	must(safejs.CopyBytesToGo(bytes, array))
	return unsafe.String(unsafe.SliceData(bytes), len(bytes))
}

// copyOut copies bytes into a new Uint8Array.
func copyOut(bytes []byte) safejs.Value {
	array := must(must(safejs.Global().Get("Uint8Array")).New(len(bytes)))
	must(safejs.CopyBytesToJS(array, bytes))
	return array
}
