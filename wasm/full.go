//go:build js && wasm && full

package main

import (
	"splinter/core/pipeline"
	"splinter/targets"
)

func linkedTargets() []*pipeline.Target { return targets.All() }
