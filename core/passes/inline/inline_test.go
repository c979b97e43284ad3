package inline_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"splinter/core/engine"
	"splinter/internal/judge"
)

const declarations = `
declare void @use(ptr)
declare i32 @get()
declare i32 @personality(...)
declare i32 @other_personality(...)
declare i32 @setjmp(ptr) returns_twice
`

// run returns the output of a pipeline, and its remarks.
func run(t *testing.T, passes, source string) (output, remarks string) {
	t.Helper()
	result := engine.New().Run(engine.Request{Source: source, Passes: passes, VerifyEach: true, Remarks: true})
	if result.Failed() {
		t.Fatalf("%+v in:\n%.4000s", result.Diagnostics, source)
	}
	for _, d := range result.Diagnostics {
		remarks += d.Message + "\n"
	}
	return string(result.Output), remarks
}

// work is a run of instructions that costs 35 for each n.
func work(n int) string { return strings.Repeat("call void @use(ptr null)\n", n) }

func TestInlining(t *testing.T) {
	// Want lists pieces of @main in order, with "..." between them.
	tests := []struct{ name, source, want, not string }{
		{"names and a phi of the returns", `
			define i32 @f(i1 %c, i32 %x) { entry: br i1 %c, label %a, label %b
			a: %y = add i32 %x, 1
			ret i32 %y
			b: ret i32 0 }
			define i32 @main(i1 %c, i32 %x) { entry: %r = call i32 @f(i1 %c, i32 %x)
			ret i32 %r }`, "f.exit:...%r1 = phi i32 [ %y.i, %a.i ], [ 0, %b.i ]", "call"},
		{"a constant argument makes a large callee cheap", `
			define i32 @f(i32 %x) { %c = icmp eq i32 %x, 3
			br i1 %c, label %a, label %b
			a: ret i32 7
			b: ` + work(20) + `ret i32 0 }
			define i32 @main() { %r = call i32 @f(i32 3)
			ret i32 %r }`, "ret i32 7", "call"},
		{"so does an alloca that can be split", `
			define void @f(ptr %p) { ` + strings.Repeat("store i32 1, ptr %p\n", 90) + `ret void }
			define void @main(ptr %q) { %a = alloca i32
			call void @f(ptr %a)
			call void @f(ptr %q)
			ret void }`, "store i32 1, ptr %a...call void @f(ptr %q)", "@f(ptr %a)"},
		{"a hint raises the threshold", `
			define void @f() inlinehint { ` + work(12) + `ret void }
			define void @g() { ` + work(12) + `ret void }
			define void @main() { call void @f()
			call void @g()
			ret void }`, "call void @g()", "@f()"},
		{"byval is copied, and no tail call sees the copy", `
			define void @f(ptr byval(i64) %p) { tail call void @use(ptr %p)
			ret void }
			define void @main(ptr %q) { tail call void @f(ptr byval(i64) align 4 %q)
			ret void }`, "%q1 = alloca i64...lifetime.start...memcpy.p0.p0.i64(ptr align 8 %q1, ptr align 4 %q, i64 8...@use(ptr align 4 %q1)...lifetime.end", "tail"},
		{"a dynamic alloca is freed", `
			define void @f(i32 %n) alwaysinline { %a = alloca i8, i32 %n
			call void @use(ptr %a)
			ret void }
			define void @main(i32 %n) { call void @f(i32 %n)
			ret void }`, "stacksave...alloca i8, i32 %n...stackrestore.p0(ptr %savedstack)", "@f"},
		{"musttail stays under musttail", `
			define i32 @f() { %r = musttail call i32 @get()
			ret i32 %r }
			define i32 @main() { %r = musttail call i32 @f()
			ret i32 %r }`, "musttail call i32 @get()...ret i32 %r.i", "exit"},
		{"and goes under a plain call", `
			define i32 @f() { %r = musttail call i32 @get()
			ret i32 %r }
			define i32 @main() { %r = call i32 @f()
			ret i32 %r }`, "call i32 @get()", "tail"},
		{"exceptions go on to the outer pad", `
			define void @f() personality ptr @personality { call void @use(ptr null)
			invoke void @use(ptr null) to label %ok unwind label %pad
			ok: ret void
			pad: %e = landingpad {ptr, i32} cleanup
			resume {ptr, i32} %e }
			define i32 @main() personality ptr @personality { entry: invoke void @f() to label %ok unwind label %outer
			ok: ret i32 0
			outer: %e = landingpad {ptr, i32} catch ptr null
			ret i32 1 }`, "unwind label %outer...cleanup...catch ptr null...br label %outer.body...%eh.lpad-body = phi", "resume"},
		{"noalias becomes a scope, until the pointer escapes", `
			define void @f(ptr noalias %p, ptr %q) { store ptr %p, ptr %q
			%r = load ptr, ptr %q
			store i8 1, ptr %r
			store i8 2, ptr %p
			ret void }
			define void @main(ptr %p, ptr %q) { call void @f(ptr %p, ptr %q)
			ret void }`, "scope.decl...ptr %q, align 8, !noalias !0...ptr %r.i, align 1\n...ptr %p, align 1, !alias.scope !0", "@f"},
		{"each copy has scopes of its own", `
			define void @f(ptr %p) { store i8 1, ptr %p, !alias.scope !0
			ret void }
			define void @main(ptr %p) { call void @f(ptr %p)
			call void @f(ptr %p)
			ret void }
			!0 = !{!1}
			!1 = !{!"scope", !2}
			!2 = !{!"domain"}`, "!alias.scope !3...!alias.scope !6", "@f"},
		{"the caller loses what the callee does not promise", `
			define void @f() sspstrong { ret void }
			define void @main() mustprogress ssp "no-nans-fp-math"="true" { call void @f()
			ret void }`, `{ sspstrong "no-nans-fp-math"="false" }`, "mustprogress"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			output, _ := run(t, "inline", declarations+test.source)
			_, main, _ := strings.Cut(output, "@main")
			rest := main
			for piece := range strings.SplitSeq(test.want, "...") {
				var found bool
				if _, rest, found = strings.Cut(rest, piece); !found {
					t.Fatalf("want %q next in:\n%s", piece, output)
				}
			}
			if strings.Contains(main, test.not) {
				t.Errorf("want no %q in:\n%s", test.not, main)
			}
		})
	}
}

func TestDeclinedCallsSayWhy(t *testing.T) {
	tests := []struct{ callee, why string }{
		{"void @f() noinline {", "noinline"},
		{"weak void @f() {", "linker"},
		{"void @f() {" + work(20), "threshold"},
		{"void @f() { call void @f()", "recursive"},
		{"void @f() { call i32 @setjmp(ptr null)", "returns twice"},
		{"void @f() { call void @use(ptr null) noduplicate", "noduplicate"},
		{"void @f() { call void @use(ptr blockaddress(@f, %b))\nbr label %b\nb:", "blocks"},
		{"void @f() { %n = call i32 @get()\n%a = alloca i8, i32 %n", "dynamic"},
		{"void @f() { call void @llvm.va_start.p0(ptr null)", "va_start"},
		{"void @f() sanitize_address {", "sanitize_address"},
		{"void @f() strictfp {", "strictfp"},
		{`void @f() "target-features"="+avx" {`, "target-features"},
		{"void @f() personality ptr @other_personality {", "personalities"},
		{"void @f() personality ptr @personality { invoke i32 @get() to label %ok unwind label %pad\n" +
			"pad: %c = cleanuppad within none []\ncleanupret from %c unwind to caller\nok:", "cleanuppad"},
	}
	for _, test := range tests {
		callee, call := test.callee, "call void @f()"
		if test.why == "va_start" {
			callee, call = strings.Replace(callee, "@f()", "@f(...)", 1), "call void (...) @f()"
		}
		output, remarks := run(t, "inline", declarations+"define "+callee+"\nret void }\n"+
			"define void @main() personality ptr @personality {"+call+"\nret void }")
		if _, main, _ := strings.Cut(output, "@main"); !strings.Contains(main, call) || !strings.Contains(remarks, test.why) {
			t.Errorf("want the call kept because of %q; got %q and:\n%s", test.why, remarks, output)
		}
	}
}

func TestDeadCalleesGo(t *testing.T) {
	source := `
		$alone = comdat any
		$pair = comdat any
		@partner = linkonce_odr global i8 0, comdat($pair)
		@table = global ptr @listed
		define internal void @local() alwaysinline { ret void }
		define internal void @listed() alwaysinline { ret void }
		define linkonce_odr void @alone() alwaysinline comdat { ret void }
		define linkonce_odr void @pair() alwaysinline comdat { ret void }
		define void @exported() alwaysinline { ret void }
		define void @main() noinline optnone {`
	stays := map[string]bool{"local": false, "listed": true, "alone": false, "pair": true, "exported": true}
	for name := range stays {
		source += "call void @" + name + "()\n"
	}
	for _, passes := range []string{"inline", "always-inline"} {
		output, _ := run(t, passes, source+"ret void }")
		for name, want := range stays {
			if strings.Contains(output, "void @"+name) != want || strings.Contains(output, "call") {
				t.Errorf("%s: want no call, and @%s kept: %v\n%s", passes, name, want, output)
			}
		}
	}
}

func TestLocationsChain(t *testing.T) {
	output, _ := run(t, "debugify,inline", `
		define internal i32 @inner(i32 %x) { %y = mul i32 %x, %x
		ret i32 %y }
		define internal i32 @outer(i32 %x) { %y = call i32 @inner(i32 %x)
		ret i32 %y }
		define i32 @main(i32 %x) { %y = call i32 @outer(i32 %x)
		ret i32 %y }`)
	if strings.Count(output, "#dbg_value(i32 %y.i.i") != 3 || strings.Count(output, "distinct !DILocation") != 2 {
		t.Errorf("want the variables of three functions, and two frames, in:\n%s", output)
	}
}

func TestGrowthIsBounded(t *testing.T) {
	source := declarations + "define internal void @f0() alwaysinline {" + work(1) + "ret void }\n"
	for i := range 40 {
		source += fmt.Sprintf("define internal void @f%d() alwaysinline {call void @f%d()\ncall void @f%[2]d()\nret void }\n", i+1, i)
	}
	if _, remarks := run(t, "always-inline", source); !strings.Contains(remarks, "grown") {
		t.Errorf("want a remark on growth; got %q", remarks)
	}
}

// randomProgram makes functions that branch, call, throw, clean up and catch. Each step leaves a trace in a hash.
func randomProgram(r *rand.Rand) string {
	var text strings.Builder
	text.WriteString(`
		@hash = global i32 0
		@format = constant [4 x i8] c"%u\0A\00"
		@_ZTIi = external constant ptr
		declare i32 @printf(ptr, ...)
		declare i32 @__gxx_personality_v0(...)
		declare ptr @__cxa_allocate_exception(i64) nounwind
		declare void @__cxa_throw(ptr, ptr, ptr)
		define void @trace(i32 %x) nounwind { %h = load i32, ptr @hash
		%m = mul i32 %h, 31
		%n = add i32 %m, %x
		store i32 %n, ptr @hash
		ret void }
		define internal i32 @f0(i32 %x, ptr byval(i32) %p) { %low = and i32 %x, 7
		switch i32 %low, label %ok [i32 3, label %bad]
		ok: ret i32 %low
		bad: %e = call ptr @__cxa_allocate_exception(i64 4)
		call void @__cxa_throw(ptr %e, ptr @_ZTIi, ptr null)
		unreachable }`)
	const functions = 12
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	for i := 1; i <= functions; i++ {
		call := func(arg string) string {
			return fmt.Sprintf("i32 @f%d(i32 %s, ptr byval(i32) %%p)", max(0, i-1-r.IntN(4)), pick(arg, arg, fmt.Sprint(r.IntN(8))))
		}
		handler, first := pick("cleanup", "catch ptr null"), "call "+call("%x")
		leave := "ret i32 %which"
		if handler == "cleanup" {
			leave = "resume {ptr, i32} %e"
		}
		if i == functions {
			handler, first, leave = "catch ptr null", "add i32 %x, 0", "ret i32 %which"
		}
		fmt.Fprintf(&text, `
			define internal i32 @f%d(i32 %%x, ptr byval(i32) %%p) %s personality ptr @__gxx_personality_v0 {
			entry: %%a = %s
			%%old = load i32, ptr %%p
			%%sum = add i32 %%old, %%a
			store i32 %%sum, ptr %%p
			%%bit = and i32 %%x, %d
			%%c = icmp eq i32 %%bit, 0
			br i1 %%c, label %%left, label %%right
			left: %%l = invoke %s to label %%right unwind label %%pad
			right: %%v = phi i32 [%%l, %%left], [%%sum, %%entry]
			%%w = invoke %s to label %%done unwind label %%pad
			done: call void @trace(i32 %%v)
			ret i32 %%w
			pad: %%which = phi i32 [%%a, %%left], [%%v, %%right]
			%%e = landingpad {ptr, i32} %s
			call void @trace(i32 %%which)
			%s }`, i, pick("", "", "alwaysinline"), first, 1<<r.IntN(3), call("%sum"), call("%v"), handler, leave)
	}
	text.WriteString("\ndefine i32 @main() { %p = alloca i32\nstore i32 5, ptr %p\n")
	for x := range 4 {
		fmt.Fprintf(&text, "%%r%d = call i32 @f%d(i32 %d, ptr byval(i32) %%p)\ncall void @trace(i32 %%r%[1]d)\n", x, functions, r.IntN(99))
	}
	return text.String() + "%h = load i32, ptr @hash\ncall i32 (ptr, ...) @printf(ptr @format, i32 %h)\nret i32 0 }"
}

func TestRandomProgramsKeepTheirMeaning(t *testing.T) {
	lli := judge.Tool(t, "lli-22")
	execute := func(source string) string {
		command := exec.Command(lli, "-O0")
		command.Stdin = strings.NewReader(source)
		printed, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, printed)
		}
		return string(printed)
	}
	for seed := range uint64(12) {
		source := randomProgram(rand.New(rand.NewPCG(seed, 0)))
		want := execute(source)
		for _, passes := range []string{"inline", "always-inline"} {
			if output, _ := run(t, passes, source); execute(output) != want {
				t.Errorf("seed %d: %s changes what is printed", seed, passes)
			}
		}
	}
}
