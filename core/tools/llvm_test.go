package tools_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"splinter/core/lit"
	"splinter/core/tools"
	"splinter/internal/judge"
)

// bothFileChecks stands in for FileCheck: it logs both statuses, and acts as Splinter's.
const bothFileChecks = `#!/bin/bash
input=$SCRATCH/input$$; cat >"$input"
"$LLVM" "$@" <"$input" >/dev/null 2>&1; llvm=$?
"$SPLINTER" FileCheck "$@" <"$input"; ours=$?
echo "$llvm $ours $*" >>"$SCRATCH/log"
exit $ours
`

var (
	runLine      = regexp.MustCompile(`(?m)RUN:(.*)$`)
	endLine      = regexp.MustCompile(`(?m)END\.\s*$`)
	continuation = regexp.MustCompile(`\\\s*\n`)
)

// bashScript returns a test's RUN lines for bash.
func bashScript(name, source, scratch string) string {
	var script strings.Builder
	for _, line := range runLine.FindAllStringSubmatch(endLine.Split(source, 2)[0], -1) {
		script.WriteString(strings.TrimSpace(line[1]) + "\n")
	}
	return strings.NewReplacer("%ProtectFileCheckOutput", "env -u FILECHECK_OPTS", "%%", "%", "%s", name, "%S", filepath.Dir(name),
		"%t", filepath.Join(scratch, "t")).Replace(continuation.ReplaceAllString(script.String(), " "))
}

// The suite's later calls check the messages of the earlier ones. Here those are Splinter's, so a
// RUN line passes only if they are worded as LLVM's are.
func TestFileCheckSuite(t *testing.T) {
	t.Parallel()
	suite, llvm, bash := judge.Shared(t, "suites/filecheck"), judge.Tool(t, "FileCheck-22"), judge.Tool(t, "bash")
	bin := t.TempDir()
	splinter := filepath.Join(bin, "splinter")
	if output, err := exec.Command("go", "build", "-o", splinter, "splinter/cmd/splinter").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	write(t, filepath.Join(bin, "FileCheck"), bothFileChecks)
	write(t, filepath.Join(bin, "not"), "#!/bin/sh\n! env \"$@\"\n")
	calls, lines, failedLines := 0, 0, 0
	for _, name := range glob(t, suite, "*.txt", "comment/*.txt", "dump-input/*.txt") {
		scratch := t.TempDir()
		script := "set -o pipefail\n"
		for line := range strings.Lines(bashScript(name, read(t, name), scratch)) {
			script += fmt.Sprintf("{ %s} >/dev/null 2>&1 || echo %q\n", line, strings.ReplaceAll(line, "`", ""))
			lines += min(strings.Count(line, "FileCheck"), 1)
		}
		command := exec.Command(bash, "-c", script)
		command.Dir, command.Env = scratch, append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"), "SCRATCH="+scratch, "LLVM="+llvm, "SPLINTER="+splinter)
		failed, err := command.Output()
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for line := range strings.Lines(string(failed)) {
			failedLines++
			t.Logf("messages differ: %s", strings.ReplaceAll(line, suite, ""))
		}
		for line := range strings.Lines(read(t, filepath.Join(scratch, "log"))) {
			if calls++; line[0] != line[2] {
				t.Errorf("LLVM's status, Splinter's, and the arguments: %s", line)
			}
		}
	}
	t.Logf("%d calls; %d of %d RUN lines pass", calls, lines-failedLines, lines)
	if failedLines*50 > lines {
		t.Errorf("%d of %d RUN lines fail on Splinter's messages", failedLines, lines)
	}
}

// damage drops, repeats, moves or alters a line.
func damage(random *rand.Rand, text string) string {
	lines := strings.SplitAfter(text, "\n")
	i, j := random.IntN(len(lines)-1), random.IntN(len(lines)-1)
	switch random.IntN(5) {
	case 0:
		lines[i] = ""
	case 1:
		lines[i] += lines[i]
	case 2:
		lines[i], lines[j] = lines[j], lines[i]
	case 3:
		lines[i] = strings.Replace(lines[i], "%", "%x", 1)
	default:
		at := random.IntN(len(lines[i]))
		lines[i] = lines[i][:at] + string("7 ,x"[random.IntN(4)]) + lines[i][at+1:]
	}
	return strings.Join(lines, "")
}

func TestFileCheckOnOptOutput(t *testing.T) {
	t.Parallel()
	const damages = 6
	suite, llvm, opt := judge.Shared(t, "suites/sroa"), judge.Tool(t, "FileCheck-22"), judge.Tool(t, "opt-22")
	random := rand.New(rand.NewPCG(3, 3))
	statuses := map[int]int{}
	for _, name := range glob(t, suite, "*.ll") {
		source := read(t, name)
		for _, line := range lit.Parse(name, source).Lines {
			if len(line.Commands) != 2 || line.Commands[0].Program != "opt" || line.Commands[1].Program != "FileCheck" {
				continue
			}
			_, intact := outside(t, opt, source, line.Commands[0].Args...)
			for round, args := 0, line.Commands[1].Args; round <= damages && intact != ""; round++ {
				output := intact
				if round > 0 {
					output = damage(random, intact)
				}
				want, _ := outside(t, llvm, output, args...)
				if got, printed := call((*tools.Toolbox).FileCheck, files{name: source}, output, args...); got != want {
					t.Errorf("%s:%d, round %d: status %d, want %d\n%s", name, line.First, round, got, want, printed)
				}
				statuses[want]++
			}
		}
	}
	if t.Logf("calls by status: %v", statuses); statuses[0] < 100 || statuses[1] < 100 {
		t.Error("too few calls pass, or too few fail")
	}
}

func TestRandomChecksAgreeWithLLVM(t *testing.T) {
	t.Parallel()
	llvm, name := judge.Tool(t, "FileCheck-22"), filepath.Join(t.TempDir(), "checks")
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	several := func(most int, one func() string) (text string) {
		for range 1 + random.IntN(most) {
			text += one()
		}
		return text
	}
	regex := func() string {
		return several(3, func() string {
			return pick("a", "b", ".", ".", "[ab]", "[^a]", "(a|ab)", "(b*|a)", "[[:space:]]", "[0-9]", `\.`, "()") + pick("", "", "*", "*", "+", "?", "{1,2}a?", "|b", "$")
		})
	}
	piece := func() string {
		if random.IntN(30) == 0 {
			return pick("[[", "{{", "]]", "{{(}}", "{{a**}}", "[[#X]]", "[[N]]", "[[X:]]", "{{[b-a]}}", `{{(a)\1}}`, "[[#%x,N:]]", "[[#N-9]]", "[[#div(N,0)]]", "[[#010]]", "[[X:a]b]]")
		}
		return pick("a", "b", "a", " ", "1", "{{^}}", "{{"+regex()+"}}", "[[X:"+regex()+"]]", "[[Y:"+regex()+"]]", "[[X]]", "[[Y]]", "[[#N:]]", "[[#N+1]]", "[[#]]")
	}
	statuses := map[int]int{}
	for range 600 {
		checks := "CHECK: " + pick("a", "b", piece()) + "\n" + several(3, func() string {
			return pick("CHECK: ", "CHECK: ", "CHECK-DAG: ", "CHECK-DAG: ", "CHECK-NOT: ", "CHECK-NEXT: ", "CHECK-SAME: ", "CHECK-COUNT-2: ", "CHECK-LABEL: b\nCHECK:", "CHECK-EMPTY:\nCHECK:") + several(2, piece) + "\n"
		})
		input := several(80, func() string { return pick("a", "b", "ab", "ab", "B", "1", "2", " ", "\t", "\n", "\n") })
		args := slices.DeleteFunc([]string{name, "-DX=a", "-DY=b", "-D#N=1",
			pick("", "", "", "-ignore-case", "-match-full-lines", "-strict-whitespace", "-enable-var-scope", "-implicit-check-not=BB", "-allow-deprecated-dag-overlap")},
			func(arg string) bool { return arg == "" })
		write(t, name, checks)
		want, _ := outside(t, llvm, input, args...)
		if got, _ := call((*tools.Toolbox).FileCheck, files{name: checks}, input, args...); got != want {
			t.Errorf("status %d, want %d, with %v on %q for\n%s", got, want, args[1:], input, checks)
		}
		statuses[want]++
	}
	if t.Logf("calls by status: %v", statuses); statuses[0] < 50 || statuses[1] < 50 {
		t.Error("too few calls pass, or too few fail")
	}
}

func TestUpdatedChecksPassLLVM(t *testing.T) {
	t.Parallel()
	llvm, checks := judge.Tool(t, "FileCheck-22"), filepath.Join(t.TempDir(), "checks")
	updated := 0
	for _, name := range glob(t, judge.Shared(t, "suites"), "sroa/*.ll", "mem2reg/*.ll", "hexagon/[a-b]*.ll") {
		on := files{name: read(t, name)}
		if status, printed := call((*tools.Toolbox).Lit, on, "", "-update", name); status != 0 {
			if !strings.Contains(printed, "opt failed") && !strings.Contains(printed, "llc failed") && !strings.Contains(printed, "no RUN line pipes") {
				t.Error(printed)
			}
			continue
		}
		updated++
		if _, printed := call((*tools.Toolbox).Lit, on, "", "-update", name); !strings.HasPrefix(printed, "UNCHANGED") {
			t.Errorf("the second update: %s", printed)
		}
		write(t, checks, on[name])
		for _, line := range lit.Parse(checks, on[name]).Lines {
			if len(line.Commands) != 2 || line.Commands[1].Program != "FileCheck" {
				continue
			}
			tool := map[string]func(*tools.Toolbox, *lit.Process) int{"opt": (*tools.Toolbox).Opt, "llc": (*tools.Toolbox).Llc}[line.Commands[0].Program]
			if status, output := call(tool, files{checks: on[name]}, on[name], line.Commands[0].Args...); status == 0 {
				if status, _ := outside(t, llvm, output, line.Commands[1].Args...); status != 0 {
					t.Errorf("%s:%d fails under LLVM's FileCheck", name, line.First)
				}
			}
		}
	}
	if t.Logf("%d tests updated", updated); updated < 70 {
		t.Error("too few tests were updated")
	}
}
