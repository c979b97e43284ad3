//go:build js && wasm && full

package main

import (
	"strings"

	"splinter/core/tools"
)

func reduce(j *job) (any, error) {
	settings := j.settings()
	condition := tools.Condition{Kind: settings["condition"], Text: settings["text"]}
	best, err := j.toolbox().Reduce(j.request(), condition, func(best tools.Reduction) {
		must(j.host.Call("progress", reduction(best)))
	})
	return reduction(best), err
}

func reduction(r tools.Reduction) object {
	return object{
		"text": copyOut([]byte(r.Text)), "lines": strings.Count(r.Text, "\n"),
		"stage": r.Stage, "tries": r.Tries, "stopped": r.Stopped,
	}
}
