package check_test

import (
	"reflect"
	"strings"
	"testing"

	"splinter/core/check"
	"splinter/core/engine"
	"splinter/core/tools"
)

var compiler = engine.New()

func checkTexts(t *testing.T, before, after string, options check.Options) check.Report {
	t.Helper()
	result := tools.CheckTexts(compiler, engine.Request{Source: before}, engine.Request{Source: after}, options, nil)
	if result.Errors != nil {
		t.Fatal(result.Errors)
	}
	return result.Report
}

const declarations = `@g = global i32 0
@h = global i32 0
@text = constant [3 x i8] c"%d\00"
declare void @use(ptr)
declare void @look(ptr readonly)
declare void @take(i32)
declare i32 @get()
declare i32 @pure(i32) memory(none)
declare i32 @peek(ptr) memory(read)
declare void @stop() noreturn
declare i32 @printf(ptr, ...)
declare ptr @malloc(i64)
`

func module(header, body string) string {
	return declarations + "define " + header + " {\n" + strings.ReplaceAll(body, ";", "\n") + "\n}\n"
}

const (
	same    = "no difference"
	number  = "i32 @f(i32 %x)"
	pointer = "i32 @f(ptr %p, ptr %q)"
)

var pairs = []struct{ name, header, before, after, want string }{
	{"equal", number, "%y = mul i32 %x, 2; ret i32 %y", "%y = shl i32 %x, 1; ret i32 %y", "no difference in 64 runs, 1 of 1 block covered"},
	{"result", number, "ret i32 %x", "ret i32 0", "differs in the result: i32 1 before, i32 0 after"},
	{"constant from the code", number, "%c = icmp eq i32 %x, 123456; %y = zext i1 %c to i32; ret i32 %y", "ret i32 0", "differs"},
	{"edge value", number, "%y = add i32 %x, 1; ret i32 %y", "%y = add nsw i32 %x, 1; ret i32 %y", "differs"},
	{"undef refined", number, "ret i32 undef", "ret i32 7", same},
	{"poison refined", number, "ret i32 poison", "ret i32 undef", same},
	{"undef to poison", number, "ret i32 undef", "ret i32 poison", "differs"},
	{"value to undef", number, "ret i32 0", "ret i32 undef", "differs"},
	{"undefined runs do not count", number, "%y = udiv i32 %x, %x; ret i32 %y", "ret i32 1", same},
	{"new undefined behaviour", number, "ret i32 1", "%y = udiv i32 %x, %x; ret i32 %y", "differs in how it ends"},
	{"always undefined", number, "unreachable", "ret i32 1", "unchecked: undefined behaviour"},
	{"endless before", number, "br label %l; l: br label %l", "ret i32 1", "unchecked"},
	{"endless after", "void @f()", "ret void", "br label %l; l: br label %l", "differs in how it ends"},
	{"endless around a call", number, "br label %l; l: call void @take(i32 %x); br label %l", "br label %l; l: call void @take(i32 0); br label %l", "differs in argument 1"},
	{"frozen value", number, "%y = freeze i32 poison; ret i32 %y", "ret i32 5", "unchecked: what it does rests on"},
	{"range", "i32 @f(i32 range(i32 5, 6) %x)", "ret i32 %x", "ret i32 5", same},
	{"buffer", pointer, "store i32 1, ptr %p; ret i32 0", "store i16 1, ptr %p; ret i32 0", "differs in memory from byte 2 of %p"},
	{"aliasing", pointer, "store i32 1, ptr %p; store i32 2, ptr %q; %y = load i32, ptr %p; ret i32 %y", "store i32 1, ptr %p; store i32 2, ptr %q; ret i32 1", "differs"},
	{"noalias", "i32 @f(ptr noalias %p, ptr %q)", "store i32 1, ptr %p; store i32 2, ptr %q; %y = load i32, ptr %p; ret i32 %y", "store i32 1, ptr %p; store i32 2, ptr %q; ret i32 1", same},
	{"speculated load", pointer, "ret i32 0", "%y = load i8, ptr %p; ret i32 0", "differs in how it ends"},
	{"raised alignment", pointer, "%y = load i32, ptr %p; ret i32 %y", "%y = load i32, ptr %p, align 16; ret i32 %y", "differs in how it ends"},
	{"byval is private", "void @f(ptr byval(i32) align 4 %p)", "store i32 1, ptr %p; ret void", "ret void", same},
	{"pointer in a buffer", pointer, "%r = load ptr, ptr %p; store i32 1, ptr %r; ret i32 0", "ret i32 0", "differs in memory"},
	{"global", number, "store i32 %x, ptr @g; ret i32 0", "store i32 %x, ptr @h; ret i32 0", "differs in memory from byte 0 of @g"},
	{"global may have changed", "i32 @f()", "%y = load i32, ptr @g; ret i32 %y", "ret i32 0", "differs"},
	{"stored pointer", pointer, "store ptr @g, ptr %p; ret i32 0", "store ptr @h, ptr %p; ret i32 0", "differs"},
	{"heap", "ptr @f()", "%m = call ptr @malloc(i64 4); store i32 1, ptr %m; ret ptr %m", "%m = call ptr @malloc(i64 4); ret ptr %m", "differs in memory from byte 0 of a heap object"},
	{"dropped call", number, "call void @take(i32 1); ret i32 0", "ret i32 0", "differs in outside call 1: a call of @take before, none after"},
	{"order of calls", number, "call void @take(i32 1); %y = call i32 @get(); ret i32 0", "%y = call i32 @get(); call void @take(i32 1); ret i32 0", "differs"},
	{"call that does not return", number, "call void @take(i32 1); call void @stop(); unreachable", "call void @stop(); unreachable", "differs"},
	{"what a callee sees", number, "%a = alloca i32; store i32 %x, ptr %a; call void @look(ptr %a); ret i32 0", "%a = alloca i32; call void @look(ptr %a); ret i32 0", "differs in memory from byte 0 of an alloca"},
	{"allocas may move", number, "%b = alloca i64; %a = alloca i32; store i32 %x, ptr %a; call void @look(ptr %a); %y = load i32, ptr %a; ret i32 %y", "%a = alloca i32; store i32 %x, ptr %a; call void @look(ptr %a); ret i32 %x", same},
	{"what a callee writes", number, "%a = alloca i32; store i32 %x, ptr %a; call void @use(ptr %a); %y = load i32, ptr %a; ret i32 %y", "%a = alloca i32; store i32 %x, ptr %a; call void @use(ptr %a); ret i32 %x", "differs in the result"},
	{"pointer rebuilt from bits", pointer, "call void @use(ptr %p); ret i32 0", "%a = ptrtoint ptr %p to i64; %b = bitcast i64 %a to <8 x i8>; %c = call <8 x i8> @llvm.bitreverse(<8 x i8> %b); %d = call <8 x i8> @llvm.bitreverse(<8 x i8> %c); %e = bitcast <8 x i8> %d to i64; %r = inttoptr i64 %e to ptr; call void @use(ptr %r); ret i32 0", same},
	{"merged pure calls", number, "%a = call i32 @pure(i32 %x); %b = call i32 @pure(i32 %x); ret i32 %b", "%a = call i32 @pure(i32 %x); ret i32 %a", same},
	{"merged writing calls", pointer, "call void @use(ptr %p) memory(write); call void @use(ptr %p) memory(write); ret i32 0", "call void @use(ptr %p) memory(write); ret i32 0", same},
	{"range of a call", number, "%y = call i32 @get(), !range !{i32 4, i32 5}; ret i32 %y", "call i32 @get(); ret i32 4", same},
	{"undef may break a flag", number, "%y = shl nuw i32 undef, 1; ret i32 %y", "ret i32 undef", same},
	{"undef may be a NaN", "float @f(float %x)", "%y = fadd nnan float undef, %x; ret float %y", "ret float poison", same},
	{"reading call moved", pointer, "store i32 9, ptr %p; %a = call i32 @peek(ptr %p); ret i32 %a", "%a = call i32 @peek(ptr %p); store i32 9, ptr %p; ret i32 %a", "differs"},
	{"printing", number, "call i32 (ptr, ...) @printf(ptr @text, i32 %x); ret i32 0", "call i32 (ptr, ...) @printf(ptr @text, i32 0); ret i32 0", "differs in what it prints"},
	{"signed zero", "float @f(float %x)", "%y = fadd float %x, 0.0; ret float %y", "ret float %x", "differs"},
	{"fast math", "float @f(float %x)", "%y = fdiv fast float %x, 3.0; ret float %y", "%y = fmul fast float %x, 0x3FD5555560000000; ret float %y", same},
}

func TestPairs(t *testing.T) {
	for _, p := range pairs {
		t.Run(p.name, func(t *testing.T) {
			before, after := module(p.header, p.before), module(p.header, p.after)
			f := checkTexts(t, before, after, check.Options{}).Functions[0]
			if !strings.HasPrefix(f.Summary, p.want) || !strings.HasPrefix(f.Summary, string(f.Verdict)) {
				t.Fatalf("got %s, %q; want %q", f.Verdict, f.Summary, p.want)
			}
			if f.Verdict != check.Differs {
				return
			}
			again := checkTexts(t, before, after, check.Options{Replay: f.Counterexample.Replay}).Functions[0]
			if again.Runs != 1 || !reflect.DeepEqual(again.Counterexample, f.Counterexample) {
				t.Errorf("the replay gave %+v, not %+v", again.Counterexample, f.Counterexample)
			}
			if itself := checkTexts(t, before, before, check.Options{}); itself.Verdict != check.NoDifference {
				t.Errorf("against itself: %s", itself.Summary)
			}
		})
	}
}

func TestSidesThatDoNotMatch(t *testing.T) {
	for after, want := range map[string]string{
		module("i32 @other(i32 %x)", "ret i32 0"):                   "does not define it",
		module("i32 @f(i64 %x)", "ret i32 0"):                       "its type has changed",
		"target datalayout = \"E\"\n" + module(number, "ret i32 0"): "byte order",
	} {
		if report := checkTexts(t, module(number, "ret i32 0"), after, check.Options{}); report.Verdict != check.Unchecked || !strings.Contains(report.Summary, want) {
			t.Errorf("got %q, want %q", report.Summary, want)
		}
	}
}

func TestOnlyComparedRunsCover(t *testing.T) {
	source := module(number, "%c = icmp eq i32 %x, 1; br i1 %c, label %bad, label %good; bad: unreachable; good: ret i32 0")
	if f := checkTexts(t, source, source, check.Options{}).Functions[0]; f.Covered != 2 || f.Blocks != 3 || f.Undefined == 0 {
		t.Errorf("got %+v", f)
	}
}

func TestIndexThatLeavesItsMember(t *testing.T) {
	for _, index := range []string{"[2 x i32], ptr %b, i32 0, i32 %x", "i32, ptr %b, i32 %x", "{ [2 x i32], [2 x i32] }, ptr %a, i32 0, i32 0, i32 %x"} {
		source := module(number, `%a = alloca { [2 x i32], [2 x i32] }; %b = getelementptr { [2 x i32], [2 x i32] }, ptr %a, i32 0, i32 0
			%c = getelementptr i8, ptr %a, i32 8; store i32 5, ptr %c; %p = getelementptr `+index+`; store i32 9, ptr %p; %y = load i32, ptr %c; ret i32 %y`)
		request := engine.Request{Source: source, Passes: "sroa<decompose-structs>"}
		if f := tools.CheckPasses(compiler, request, check.Options{}, nil).Functions[0]; f.Verdict != check.NoDifference || f.Outside == 0 {
			t.Errorf("%s, under the assumption: %s", index, f.Summary)
		}
		if report := checkTexts(t, source, string(compiler.Run(request).Output), check.Options{}); report.Verdict != check.Differs {
			t.Errorf("%s, without the assumption: %s", index, report.Summary)
		}
	}
}

func TestYieldAbandons(t *testing.T) {
	request := engine.Request{Source: module(number, "br label %l; l: br label %l"), Passes: "sroa"}
	for limit := range 12 {
		calls := 0
		if result := tools.CheckPasses(compiler, request, check.Options{}, func() bool { calls++; return calls <= limit }); !result.Abandoned || result.Functions != nil {
			t.Errorf("stopped at yield %d: %+v", limit, result)
		}
	}
}
