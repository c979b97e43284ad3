//go:build js && wasm && full

package main

import (
	"slices"
	"strings"

	"splinter/core/diag"
	"splinter/core/engine"
	"splinter/core/paste"
	"splinter/core/tools"
)

func test(j *job) (any, error) {
	text, sourceLine := testText(j.engine, j.request())
	result := tools.RunTest(j.engine, text, j.yield)
	verdict := func(m tools.Mark) any {
		return object{
			"line": sourceLine(m.Line), "status": string(m.Status), "message": m.Message,
			"missLine": m.MissLine, "missText": m.MissText,
		}
	}
	return object{
		"passed": result.Passed, "expectsFailure": result.ExpectFailure,
		"runs": listOf(result.Runs, verdict), "checks": listOf(result.Checks, verdict),
	}, nil
}

// testText returns the test that a request's source holds, and where each of its lines is in that source.
func testText(compiler *engine.Engine, request engine.Request) (text string, sourceLine func(int) int) {
	source := request.Source
	if !request.Repair || compiler.Run(engine.Request{Source: source, Repair: true, Choice: request.Choice, Yield: request.Yield}).Repaired == "" {
		return source, func(line int) int { return line }
	}
	mended := paste.Mend(source, request.Choice)
	sourceEnds, textEnds := lineEnds(source), lineEnds(mended.Text)
	return mended.Text, func(line int) int {
		// Repair takes margins from the start of a line, so its last character is the surest.
		origin := mended.Origin(diag.At(max(textEnds[line-1]-1, 0)))
		index, _ := slices.BinarySearch(sourceEnds, origin.Offset())
		return index + 1
	}
}

// lineEnds returns the offset of each line's line feed, or of the end of the text.
func lineEnds(text string) (ends []int) {
	end := -1
	for line := range strings.SplitSeq(text, "\n") {
		end += len(line) + 1
		ends = append(ends, end)
	}
	return ends
}

func textOut(text string, err error) (any, error) { return copyOut([]byte(text)), err }
