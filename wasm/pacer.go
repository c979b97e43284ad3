//go:build js && wasm

package main

import (
	"time"

	"github.com/hack-pad/safejs"
)

// timeSlice is how long a job may keep the host's event loop waiting: half a frame.
const timeSlice = 8 * time.Millisecond

// pacer lets the host's event loop turn during a job. Nothing can interrupt a wasm call, so this is the only way
// for the host to learn that the job is no longer wanted.
type pacer struct {
	resume  safejs.Func // the host calls it with whether to go on
	resumed chan bool
}

func newPacer() *pacer {
	p := &pacer{resumed: make(chan bool, 1)}
	p.resume = must(safejs.FuncOf(func(_ safejs.Value, args []safejs.Value) any {
		p.resumed <- must(args[0].Bool())
		return nil
	}))
	return p
}

// start returns the engine's Yield function for one job.
func (p *pacer) start(job safejs.Value) func() bool {
	sliceStart, wanted := time.Now(), true
	return func() bool {
		if wanted && time.Since(sliceStart) >= timeSlice {
			must(job.Call("pause", p.resume.Value()))
			wanted = <-p.resumed
			sliceStart = time.Now()
		}
		return wanted
	}
}
