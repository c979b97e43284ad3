//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// reduceCap bounds one run of a reducer.
const reduceCap = 4 * time.Minute

// reduction is one condition, said once as flags of splinter reduce and once as a script for
// llvm-reduce. Without flags both run the script.
type reduction struct {
	name, file string
	flags      []string
	script     string
}

var reductions = []reduction{
	{"an alloca survives `sroa`", "words.ll", []string{"-passes=sroa", "-alloca"},
		`bin/splinter opt -S -passes=sroa "$1" | grep -q ' = alloca '`},
	{"a remark on a phi", "image.ll", []string{"-passes=sroa", "-message=its address goes through a phi"},
		`bin/splinter opt -disable-output -passes=sroa -remarks "$1" 2>&1 | grep -q 'remark: .*its address goes through a phi'`},
	{"`sroa` gives `phi float`", "image-typed.ll", []string{"-passes=sroa", "-match=phi float"},
		`bin/splinter opt -S -passes=sroa "$1" | grep -q 'phi float'`},
	{"Hexagon code has `extractu`", "image-hexagon.ll", []string{"-march=auto", "-match=extractu"},
		`bin/splinter llc -o - "$1" | grep -q extractu`},
	{"`sroa` gives a debug fragment", "image-debug.ll", []string{"-passes=sroa", "-match=DW_OP_LLVM_fragment"},
		`bin/splinter opt -S -passes=sroa "$1" | grep -q DW_OP_LLVM_fragment`},
	{"a script on `opt-22`, for both", "words.ll", nil, `opt-22 -S -passes=sroa "$1" | grep -q 'phi i64'`},
}

func printReduce() (err error) {
	if _, err := inputFiles(); err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "bench-reduce-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	printHeading("Reducing, in CPU time", "Condition", "File", "llvm-reduce-22", "Splinter", "Speed", "Lines, theirs", "Lines, ours", "Bytes, ours over theirs")
	for _, r := range reductions {
		if err := r.print(folder); err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
	}
	return nil
}

func (r reduction) print(folder string) error {
	script, output := filepath.Join(folder, "test.sh"), filepath.Join(folder, "reduced.ll")
	if err := os.WriteFile(script, []byte("#!/bin/sh\n"+r.script+"\n"), 0o700); err != nil {
		return err
	}
	if r.flags == nil {
		r.flags = []string{"-test=" + script}
	}
	input := filepath.Join(*inputs, r.file)
	theirs, err := timeReducer(script, output, "llvm-reduce-22", "--test="+script, input)
	if err != nil {
		return err
	}
	ours, err := timeReducer(script, output, "bin/splinter", append([]string{"reduce", input}, r.flags...)...)
	if err != nil {
		return err
	}
	printRow(r.name, r.file, milliseconds(theirs.ms), milliseconds(ours.ms), fmt.Sprintf("%.1fx", theirs.ms/ours.ms),
		strconv.Itoa(theirs.lines), strconv.Itoa(ours.lines), fmt.Sprintf("%.2f", float64(ours.bytes)/float64(theirs.bytes)))
	return nil
}

// reduced is the CPU time of a reducer and its children, and the size of its result without comments and blank lines.
type reduced struct {
	ms           float64
	lines, bytes int
}

// timeReducer also has the script confirm the result.
func timeReducer(script, output, program string, args ...string) (r reduced, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), reduceCap)
	defer cancel()
	command := exec.CommandContext(ctx, program, append(args, "-o", output)...)
	if err := command.Run(); err != nil {
		return r, fmt.Errorf("%s: %w", command, errors.Join(err, ctx.Err()))
	}
	r.ms = (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds() * 1000
	if err := exec.Command(script, output).Run(); err != nil {
		return r, fmt.Errorf("the condition does not hold for the result of %s: %w", program, err)
	}
	text, err := os.ReadFile(output)
	for line := range strings.Lines(string(text)) {
		code, _, _ := strings.Cut(line, "; ")
		if code = strings.TrimSpace(code); code != "" {
			r.lines, r.bytes = r.lines+1, r.bytes+len(code)
		}
	}
	return r, err
}
