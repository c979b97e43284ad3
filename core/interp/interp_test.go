package interp_test

import (
	"fmt"
	"strings"
	"testing"

	"splinter/core/engine"
	"splinter/core/interp"
	"splinter/core/ir"
	"splinter/core/tools"
)

const declarations = `
@constant = constant i32 7
@variable = global [2 x ptr] [ptr @constant, ptr getelementptr (i8, ptr @variable, i64 8)]
@elsewhere = external global i32
declare ptr @malloc(i64)
declare void @free(ptr)
declare void @exit(i32)
declare i32 @puts(ptr)
declare i32 @unknown(ptr)
define ptr @local() {
  %a = alloca i8
  ret ptr %a
}
define void @endless() {
  call void @endless()
  ret void
}
define i8 @strict(i8 noundef %x) {
  ret i8 %x
}
`

// function makes @f of instructions that semicolons part. The last gives the result.
func function(t, body string) string {
	lines := strings.Split(body, "; ")
	lines[len(lines)-1] = "%result = " + lines[len(lines)-1]
	return fmt.Sprintf("define %s @f() {\n%s\nret %[1]s %%result\n}\n", t, strings.Join(lines, "\n"))
}

func run(source string, args ...string) tools.RunResult {
	box := tools.Toolbox{Engine: engine.New()}
	return box.RunFunction(engine.Request{Source: source}, "f", args, 1e6)
}

func TestValues(t *testing.T) {
	for _, c := range []struct{ t, body, want string }{
		{"i8", "add nsw i8 127, 1", "poison"},
		{"i8", "add nuw i8 127, 1", "-128"},
		{"i8", "and i8 undef, 15", "0x0 (undef bits 0xf)"},
		{"i8", "%a = or i8 undef, 15; and i8 %a, 7", "7"},
		{"i8", "%a = and i8 undef, 1; add i8 %a, 17", "0x10 (undef bits 0x3)"},
		{"i1", "%a = zext i8 undef to i16; icmp ult i16 %a, 256", "true"},
		{"i1", "%a = zext i8 undef to i16; icmp ult i16 %a, 255", "undef"},
		{"i8", "select i1 true, i8 1, i8 poison", "1"},
		{"i8", "%a = zext i8 5 to i128; %b = shl i128 %a, 100; %c = and i128 undef, 255; %d = or i128 %b, %c; %e = lshr i128 %d, 100; trunc i128 %e to i8", "5"},
		{"i8", "fptoui float -1.0 to i8", "poison"},
		{"half", "fadd half 0xH3C00, 0xH3800", "1.5"},
		{"float", "fdiv ninf float 1.0, 0.0", "poison"},
		{"i8", "call i8 @llvm.fptosi.sat.i8.f32(float -1000.0)", "-128"},
		{"i8", "call i8 @llvm.ctlz.i8(i8 0, i1 true)", "poison"},
		{"{ i8, i1 }", "call {i8, i1} @llvm.uadd.with.overflow.i8(i8 200, i8 57)", "{1, true}"},
		{"<2 x i8>", "shufflevector <2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 4>, <2 x i32> <i32 3, i32 poison>", "<4, poison>"},
		{"i4", "bitcast <4 x i1> <i1 1, i1 1, i1 0, i1 0> to i4", "3"},
		{"i16", "%a = alloca i16; store i8 1, ptr %a; load i16, ptr %a", "0x1 (undef bits 0xff00)"},
		{"i16", "%a = alloca i16; store i8 poison, ptr %a; load i16, ptr %a", "poison"},
		{"i8", "%a = alloca i8; call void @llvm.lifetime.start.p0(ptr %a); store i8 1, ptr %a; call void @llvm.lifetime.end.p0(ptr %a); load i8, ptr %a", "poison"},
		{"ptr", "getelementptr inbounds i8, ptr @constant, i64 4", "@constant+4"},
		{"ptr", "getelementptr inbounds i8, ptr @constant, i64 5", "poison"},
		{"[2 x ptr]", "load [2 x ptr], ptr @variable", "[@constant, @variable+8]"},
		{"i32", "%a = ptrtoint ptr @constant to i64; %b = xor i64 %a, 0; %p = inttoptr i64 %b to ptr; load i32, ptr %p", "7"},
	} {
		if got := run(function(c.t, c.body) + declarations); got.Value != c.t+" "+c.want {
			t.Errorf("%s: got %+v, want %s", c.body, got, c.want)
		}
	}
}

func TestBigEndian(t *testing.T) {
	for body, want := range map[string]string{
		"%a = alloca i32; store i32 258, ptr %a; %p = getelementptr i8, ptr %a, i64 2; load i16, ptr %p": "258",
		"%a = alloca i80; store i80 u0x01020000000000000003, ptr %a; load i16, ptr %a":                   "258",
		"bitcast <2 x i8> <i8 1, i8 2> to i16":                                                           "258",
		"bitcast <4 x i4> <i4 0, i4 1, i4 0, i4 2> to i16":                                               "258",
	} {
		if got := run("target datalayout = \"E\"\n" + function("i16", body)); got.Value != "i16 "+want {
			t.Errorf("%s: got %+v, want %s", body, got, want)
		}
	}
}

func TestStops(t *testing.T) {
	for _, c := range []struct {
		body, status, cause string
		line                int
	}{
		{"udiv i8 1, 0", "undefined", "by zero", 2},
		{"udiv i8 1, undef", "undefined", "divisor", 2},
		{"sdiv i8 -128, -1", "undefined", "overflows", 2},
		{"load i8, ptr null", "undefined", "null", 2},
		{"%a = alloca i8; store i16 1, ptr %a, align 1; load i8, ptr %a", "undefined", "out-of-bounds write", 3},
		{"%a = alloca i64; %p = getelementptr i8, ptr %a, i64 1; load i8, ptr %p, align 2", "undefined", "not aligned", 4},
		{"%p = call ptr @local(); %q = alloca i8; load i8, ptr %p", "undefined", "has returned", 4},
		{"%p = call ptr @malloc(i64 1); call void @free(ptr %p); load i8, ptr %p", "undefined", "freed", 4},
		{"%p = call ptr @malloc(i64 1); call void @free(ptr %p); call void @free(ptr %p); freeze i8 0", "undefined", "already freed", 4},
		{"store i8 1, ptr @constant; freeze i8 0", "undefined", "constant @constant", 2},
		{"br i1 undef, label %a, label %a; a:; freeze i8 0", "undefined", "branch depends on undef", 2},
		{"%a = alloca i8; %n = call i32 @puts(ptr %a); freeze i8 0", "undefined", "undef", 3},
		{"call i8 @strict(i8 poison)", "undefined", "noundef", 22},
		{"br label %a; a:; br label %a; b:; freeze i8 0", "limit", "steps", 4},
		{"call void @endless(); freeze i8 0", "limit", "nested", 20},
		{"%a = alloca i64, i64 -1; freeze i8 0", "limit", "memory", 2},
		{"call void @exit(i32 3); freeze i8 0", "exited", "exit", 2},
		{"%n = call i32 @unknown(ptr null); freeze i8 0", "unsupported", "@unknown", 2},
		{"load i8, ptr @elsewhere", "unsupported", "@elsewhere", 2},
		{"fptosi fp128 0xL0 to i8", "unsupported", "wider than double", 2},
	} {
		got := run(function("i8", strings.ReplaceAll(c.body, "0xL0", "0xL"+strings.Repeat("0", 32))) + declarations)
		if got.Status != c.status || !strings.Contains(got.Cause, c.cause) || got.Stack[0].Line != c.line || got.Stack[0].Function == "" {
			t.Errorf("%s: got %.400s, want %+v", c.body, fmt.Sprintf("%+v", got), c)
		}
	}
}

func TestArguments(t *testing.T) {
	for _, c := range []struct{ t, text, value, buffer string }{
		{"i8", "0xff", "-1", ""},
		{"i128", "i128 -18446744073709551617", "-18446744073709551617", ""},
		{"{ float, <2 x i1> }", "{0.1, <true, undef>}", "{0.1, <true, undef>}", ""},
		{"ptr", `"a\n"`, "buffer 1", "61 0a 00"},
		{"ptr", "i16 [1, poison]", "buffer 1", "01 00 !! !!"},
		{"ptr", "bytes(7f ??)", "buffer 1", "7f ??"},
		{"i8", "256", "", ""},
		{"<2 x i8>", "<1>", "", ""},
		{"ptr", "zeros(99999999999)", "", ""},
	} {
		got := run(fmt.Sprintf("define %s @f(%[1]s %%x) { ret %[1]s %%x }", c.t), c.text)
		if c.value == "" && got.Status != "invalid" || c.value != "" && (got.Value != c.t+" "+c.value || got.Buffers[0] != c.buffer) {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func machine(t testing.TB, source string, options interp.Options) (*interp.Machine, *ir.Global) {
	m, result := engine.New().Module(engine.Request{Source: source})
	if m == nil {
		t.Fatal(result.Diagnostics)
	}
	return interp.New(m, options), m.Lookup(m.Sym("f"))
}

func TestHooksAndReset(t *testing.T) {
	var seen []string
	vm, f := machine(t, `@n = global i32 1
declare i32 @next(i32)
define i32 @f(i64 %i) {
  %a = alloca {[2 x i32], i32}
  %p = getelementptr i32, ptr %a, i64 %i
  %old = load i32, ptr @n
  %new = call i32 @next(i32 %old)
  store i32 %new, ptr @n
  ret i32 %new
}`, interp.Options{
		WatchMembers: true,
		Outside:      func(c *interp.Call) bool { c.Result.Lanes[0].Bits = c.Args[0].Lanes[0].Bits + 1; return true },
		Observe:      func(c *interp.Call) { seen = append(seen, c.Name) },
	})
	for i, want := range []string{"2 false", "3 false", "2 true"} {
		if i == 2 {
			vm.Reset()
		}
		out := vm.Run(f, []interp.Value{{Type: ir.I64, Lanes: []interp.Lane{{Bits: uint64(i)}}}})
		if got := fmt.Sprint(vm.Format(out.Result), " ", out.LeftMember); got != want {
			t.Errorf("run %d: got %s, want %s", i, got, want)
		}
	}
	if len(seen) != 3 || !vm.Covered(f, f.Body.Entry()) {
		t.Errorf("saw the calls %v, or did not cover the entry", seen)
	}
}

func TestYieldAbandons(t *testing.T) {
	vm, f := machine(t, function("i8", "br label %a; a:; br label %a; b:; freeze i8 0"), interp.Options{Yield: func() bool { return false }})
	if out := vm.Run(f, nil); out.Status != interp.Abandoned {
		t.Errorf("got %+v", out)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{-7, <1.5, nan>, ptr ["a", zeros(3), bytes(01 ??), @f]}`)
	f.Fuzz(func(t *testing.T, text string) {
		vm, g := machine(t, "declare void @f({i70, <2 x half>, ptr})", interp.Options{MaxMemory: 1 << 16})
		if v, err := vm.Parse(vm.Module.Type(g.ValueType).Members[0], text); err == nil && (len(v.Lanes) != 5 || vm.Format(v) == "") {
			t.Errorf("%q gave %v", text, v)
		}
	})
}
