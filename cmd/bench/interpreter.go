//go:build unix

package main

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// printInterpreter times the programs in cmd/bench/programs, as clang leaves them without optimizing.
func printInterpreter() error {
	programs, err := filepath.Glob("cmd/bench/programs/*.c")
	if err != nil {
		return err
	}
	printHeading("Interpreter", "Program", "lli-22 -force-interpreter", "splinter lli", "Speed")
	for _, program := range programs {
		// LLVM's interpreter has no llvm.fmuladd.
		module, _, err := timeRun(nil, "clang-22", "-S", "-emit-llvm", "-ffp-contract=off", "-o", "-", program)
		if err != nil {
			return err
		}
		ours, theirs, err := raceInterpreters(module)
		if err != nil {
			return fmt.Errorf("%s: %w", program, err)
		}
		printRow(filepath.Base(program), milliseconds(theirs), milliseconds(ours), fmt.Sprintf("%.1fx", theirs/ours))
	}
	return nil
}

func raceInterpreters(module []byte) (ours, theirs float64, err error) {
	ours, theirs = math.Inf(1), math.Inf(1)
	for range *rounds {
		want, their, err := timeRun(module, "lli-22", "-force-interpreter")
		if err != nil {
			return 0, 0, err
		}
		got, our, err := timeRun(module, "bin/splinter", "lli")
		if err != nil {
			return 0, 0, err
		}
		if !bytes.Equal(got, want) {
			return 0, 0, fmt.Errorf("splinter lli printed %q, and lli-22 %q", got, want)
		}
		ours, theirs = min(ours, our), min(theirs, their)
	}
	return ours, theirs, nil
}

// timeRun returns what a process prints, and the milliseconds from its start to its exit.
func timeRun(input []byte, program string, args ...string) (printed []byte, ms float64, err error) {
	command := exec.Command(program, args...)
	command.Env, command.Stdin, command.Stderr = append(os.Environ(), "GOMAXPROCS=1"), bytes.NewReader(input), os.Stderr
	start := time.Now()
	if printed, err = command.Output(); err != nil {
		return nil, 0, fmt.Errorf("%s: %w", command, err)
	}
	return printed, time.Since(start).Seconds() * 1000, nil
}
