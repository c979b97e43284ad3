package hexagon_test

import (
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

var seeds = flag.Uint64("seeds", 4, "how many random programs each seeded test runs")

func TestRandomProgramsAgreeWithLLI(t *testing.T) {
	runtime := runtimeObject(t)
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			source := generate(seed, 20)
			want := run(t, source, "lli-22", "-O0")
			for _, level := range optLevels {
				sameLines(t, "-O"+level, execute(t, assemble(t, compile(t, source, emulatedCPU, level), emulatedCPU), runtime), want)
			}
		})
	}
}

// Each program checks its own results, and exits with the number of the first that is wrong.
func TestProgramsRun(t *testing.T) {
	runtime := runtimeObject(t)
	paths, err := filepath.Glob("testdata/*.ll")
	if err != nil || len(paths) == 0 {
		t.Fatal("no programs", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			for _, level := range optLevels {
				execute(t, assemble(t, compile(t, readFile(t, path), emulatedCPU, level), emulatedCPU), runtime)
			}
		})
	}
}

// A function this long has jumps that need extenders, and more live values than liveness follows.
func TestHugeFunctionRuns(t *testing.T) {
	const steps = 3000
	var text strings.Builder
	text.WriteString(prelude + "define i32 @main() {\n  br label %b0\n")
	for i := range steps {
		fmt.Fprintf(&text, `b%d:
  %%v%[1]d = load volatile i64, ptr @hash
  %%odd%[1]d = trunc i64 %%v%[1]d to i1
  call void @mix(i64 %[1]d)
  %%never%[1]d = icmp eq i64 %%v%[1]d, 1
  br i1 %%never%[1]d, label %%wrong, label %%b%d
`, i, i+1)
	}
	fmt.Fprintf(&text, "b%d:\n", steps)
	for i := range steps {
		fmt.Fprintf(&text, "  %%w%d = select i1 %%odd%[1]d, i64 %%v%[1]d, i64 7\n  call void @mix(i64 %%w%[1]d)\n", i)
	}
	text.WriteString("  call void @report()\n  ret i32 0\nwrong:\n  ret i32 1\n}\n")
	got := execute(t, assemble(t, compile(t, text.String(), emulatedCPU, "2"), emulatedCPU), runtimeObject(t))
	sameLines(t, "hash", got, run(t, text.String(), "lli-22", "-O0"))
}

func TestThreadLocalsAreWhereClangLooks(t *testing.T) {
	const ours = `@own = thread_local global i32 0
@theirs = external thread_local global i32
define void @copy() {
  %from = call ptr @llvm.threadlocal.address.p0(ptr @theirs)
  %x = load i32, ptr %from
  store i32 %x, ptr @own
  ret void
}`
	const theirs = `__thread int theirs; extern __thread int own; void copy(void);
static long long block[8];
__attribute__((noinline)) static int check(void) { theirs = 42; copy(); return own != 42; }
int main(void) { __asm__ volatile("ugp = %0" :: "r"(block + 8) : "memory"); return check(); }`
	execute(t, assemble(t, compile(t, ours, emulatedCPU, "2"), emulatedCPU), clangObject(t, theirs, "hexagon-unknown-linux-musl"), runtimeObject(t))
}
