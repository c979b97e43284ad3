package interp_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"splinter/core/engine"
	"splinter/core/lit"
	"splinter/core/tools"
	"splinter/internal/judge"
)

func lli(source string, args ...string) (printed, complaints string, status int) {
	var out, errs strings.Builder
	box := tools.Toolbox{Engine: engine.New()}
	status = box.Lli(&lit.Process{Args: args, In: strings.NewReader(source), Out: &out, Err: &errs})
	return out.String(), errs.String(), status
}

func sameAsLLVM(t *testing.T, source string) {
	t.Helper()
	got, complaints, status := lli(source)
	if status != 0 || complaints != "" {
		t.Fatalf("status %d: %s", status, complaints)
	}
	judge.SameLines(t, got, judge.Output(t, source, "lli-22", "-O0"))
}

func TestCProgram(t *testing.T) {
	for _, level := range []string{"-O0", "-O2"} {
		sameAsLLVM(t, judge.Output(t, "", "clang-22", level, "-w", "-S", "-emit-llvm", "-o", "-", "testdata/library.c"))
	}
}

func TestVariadicCallsOfEachTarget(t *testing.T) {
	const program = `struct big { int a[5]; };
int sum(int n, ...) {
  __builtin_va_list l;
  __builtin_va_start(l, n);
  n += __builtin_va_arg(l, int), n += __builtin_va_arg(l, double), n += __builtin_va_arg(l, long long);
  return n + __builtin_va_arg(l, struct big).a[4];
}
int main(void) { return sum(1, 2, 4.0, 8LL, (struct big){{0, 0, 0, 0, 16}}); }`
	for _, triple := range strings.Fields("hexagon-unknown-elf i686-linux aarch64-linux arm64-apple-macos armv7-linux riscv64 wasm32 x86_64-linux x86_64-windows-msvc") {
		source := judge.Output(t, program, "clang-22", "--target="+triple, "-w", "-S", "-emit-llvm", "-o", "-", "-xc", "-")
		if _, complaints, status := lli(source); status != 31 {
			t.Errorf("%s: status %d: %s", triple, status, complaints)
		}
	}
}

func TestRandomArithmetic(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	ops := strings.Fields("add sub mul udiv sdiv urem srem shl lshr ashr and or xor @smin @umax @sadd.sat @usub.sat")
	var text strings.Builder
	text.WriteString("@format = constant [6 x i8] c\"%llx\\0A\\00\"\ndeclare i32 @printf(ptr, ...)\ndefine i32 @main() {\n")
	for i := range 600 {
		width, op := []int{7, 32, 63, 65, 100, 128}[random.IntN(6)], ops[random.IntN(len(ops))]
		a, b := int64(random.Uint64())>>(64-min(width, 64)), 1+random.IntN(width-1)
		fmt.Fprintf(&text, "%%a%d = mul i%d %d, %[3]d\n", i, width, a)
		if op[0] == '@' {
			fmt.Fprintf(&text, "%%b%d = call i%d @llvm.%s.i%[2]d(i%[2]d %%a%[1]d, i%[2]d %[4]d)\n", i, width, op[1:], a)
		} else {
			fmt.Fprintf(&text, "%%b%d = %s i%d %%a%[1]d, %[4]d\n", i, op, width, b)
		}
		fmt.Fprintf(&text, "%%c%d = sext i%d %%b%[1]d to i192\n%%d%[1]d = bitcast i192 %%c%[1]d to <3 x i64>\n", i, width)
		fmt.Fprintf(&text, "%%e%d = call i64 @llvm.vector.reduce.xor.v3i64(<3 x i64> %%d%[1]d)\n", i)
		fmt.Fprintf(&text, "call i32 (ptr, ...) @printf(ptr @format, i64 %%e%d)\n", i)
	}
	sameAsLLVM(t, text.String()+"ret i32 0\n}\n")
}

func TestCommand(t *testing.T) {
	const source = `define i32 @main(i32 %count, ptr %args) {
  %a = alloca i64
  %p = getelementptr i8, ptr %a, i64 1
  store i32 %count, ptr %p
  %r = call i32 @share(i32 %count)
  ret i32 %r
}
define i32 @share(i32 %n) {
  %others = sub i32 %n, 1
  %r = udiv i32 12, %others
  ret i32 %r
}`
	for _, c := range []struct {
		args, printed, complaint string
		status                   int
	}{
		{"- a -b", "", "<stdin>:4:3: warning: undefined behaviour", 6},
		{"-strict-alignment - a", "", "<stdin>:4:3: error: undefined behaviour", 1},
		{"-", "", "  in @share, at <stdin>:10:3\n  in @main, at <stdin>:5:3\n", 1},
		{"-entry-function=share - 5", "i32 3\n", "", 0},
		{"-entry-function=share -", "", "takes 1 arguments", 1},
		{"-entry-function=absent", "", "no function @absent", 1},
		{"-max-steps=2", "", "limit reached", 1},
	} {
		printed, complaints, status := lli(source, strings.Fields(c.args)...)
		if printed != c.printed || !strings.Contains(complaints, c.complaint) || status != c.status {
			t.Errorf("%s: printed %q and %q, with status %d", c.args, printed, complaints, status)
		}
	}
}
