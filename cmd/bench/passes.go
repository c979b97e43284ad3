//go:build unix

package main

import (
	"fmt"
	"math"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
)

// timedPasses gives each pass that LLVM has too, with what runs before it and its name in LLVM's report.
var timedPasses = []struct{ before, pass, reported string }{
	{"", "mem2reg", "PromotePass"},
	{"", "sroa", "SROAPass"},
	{"function(sroa),", "dce", "DCEPass"},
	{"function(sroa),", "adce", "ADCEPass"},
	{"function(sroa),", "instsimplify", "InstSimplifyPass"},
	{"function(sroa),", "early-cse", "EarlyCSEPass"},
	{"function(sroa),", "sccp", "SCCPPass"},
	{"function(sroa),", "simplifycfg", "SimplifyCFGPass"},
	{"function(sroa),", "scalarizer", "ScalarizerPass"},
	{"function(sroa),", "inline", "InlinerPass"},
	{"", "always-inline", "AlwaysInlinerPass"},
	{"function(sroa),", "globaldce", "GlobalDCEPass"},
	{"", "debugify", "NewPMDebugifyPass"},
	{"debugify,", "check-debugify", "NewPMCheckDebugifyPass"},
}

// printPasses compares the passes alone, by -time-passes. Splinter's times include the analyses that a pass asks for; LLVM's do not.
func printPasses() error {
	files, err := inputFiles()
	if err != nil {
		return err
	}
	printHeading("Each pass alone, summed over the files", "Pass", "opt-22", "Splinter", "Speed")
	for _, p := range timedPasses {
		var ours, theirs float64
		for _, file := range files {
			our, their := math.Inf(1), math.Inf(1)
			for range min(*rounds, 3) {
				our = min(our, timePass(p.pass, "bin/splinter", "opt", "-passes="+p.before+p.pass, file))
				their = min(their, timePass(p.reported, "opt-22", "-passes="+p.before+p.pass, file))
			}
			ours, theirs = ours+our, theirs+their
		}
		if math.IsInf(ours+theirs, 1) {
			return fmt.Errorf("a run of %s failed, or did not report its time", p.pass)
		}
		printRow(p.pass, milliseconds(theirs), milliseconds(ours), fmt.Sprintf("%.2fx", theirs/ours))
	}
	return nil
}

// timePass returns the wall time in milliseconds that a run reports for a pass, or infinity if it reports none.
func timePass(name, program string, args ...string) float64 {
	report, err := exec.Command(program, append(args, "-time-passes", "-disable-output")...).CombinedOutput()
	// The wall time is the last column before the name; LLVM follows it with a percentage.
	found := regexp.MustCompile(`(?m)([0-9.]+)(?: \([ 0-9.]+%\))?  ` + name + `$`).FindSubmatch(report)
	if err != nil || found == nil {
		return math.Inf(1)
	}
	seconds, _ := strconv.ParseFloat(strings.TrimSpace(string(found[1])), 64)
	return 1000 * seconds
}
