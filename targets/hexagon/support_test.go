package hexagon_test

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"splinter/core/engine"
	"splinter/internal/judge"
	"splinter/targets/hexagon"
)

// emulatedCPU is the newest core that qemu runs.
const emulatedCPU = "hexagonv67"

var optLevels = []string{"0", "2"}

// lower runs the back end with its verifier on.
func lower(request engine.Request) engine.Result {
	request.Target, request.VerifyEach = hexagon.Target.Name, true
	return engine.New(hexagon.Target).Run(request)
}

func compile(t *testing.T, source, cpu, level string) string {
	t.Helper()
	result := lower(engine.Request{Source: source, CPU: cpu, OptLevel: level})
	if result.Failed() {
		t.Fatalf("refused: %+v", result.Diagnostics)
	}
	return string(result.Output)
}

// run feeds input to an outside tool, and returns what it prints.
func run(t *testing.T, input, tool string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, judge.Tool(t, tool), args...)
	command.Stdin, command.Stderr = strings.NewReader(input), &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%.2000s", tool, err, &stderr)
	}
	return string(output)
}

func assemble(t *testing.T, code, cpu string) (object string) {
	t.Helper()
	object = filepath.Join(t.TempDir(), "code.o")
	run(t, code, "llvm-mc-22", "-triple=hexagon", "-mcpu="+cpu, "-filetype=obj", "-o", object)
	return object
}

func clang(t *testing.T, source, triple string, args ...string) string {
	t.Helper()
	return run(t, source, "clang-22", append(args, "--target="+triple, "-mv67", "-fno-pic", "-G0", "-ffreestanding", "-w", "-xc", "-")...)
}

func clangObject(t *testing.T, source, triple string) (object string) {
	t.Helper()
	object = filepath.Join(t.TempDir(), "clang.o")
	// qemu 7 can misread a packet of clang's that stores and then loads one address.
	clang(t, source, triple, "-O1", "-mno-packets", "-c", "-o", object)
	return object
}

// runtimeObject compiles the start-up code and the helpers that a program needs.
func runtimeObject(t *testing.T) string {
	t.Helper()
	return clangObject(t, readFile(t, judge.Shared(t, "tools/runtime/hexagon.c")), "hexagon-unknown-linux-musl")
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// execute links objects and returns what the program prints. It must exit with status 0.
func execute(t *testing.T, objects ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	run(t, "", "ld.lld-22", append(objects, "-o", program)...)
	return run(t, "", "qemu-hexagon", program)
}

// sameLines reports the lines, numbered from 0, in which two outputs differ.
func sameLines(t *testing.T, what, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	if len(gotLines) != len(wantLines) || want == "" {
		t.Fatalf("%s: got %q, want %q", what, got, want)
	}
	for i := range wantLines {
		if gotLines[i] != wantLines[i] {
			t.Errorf("%s, line %d: got %s, want %s", what, i, gotLines[i], wantLines[i])
		}
	}
}
