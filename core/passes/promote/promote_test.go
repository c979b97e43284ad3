package promote_test

import (
	"strings"
	"testing"

	"splinter/core/engine"
)

func TestPromotion(t *testing.T) {
	const maybeStore = `
		%a = alloca i32
		br i1 %c, label %set, label %done
		set: store i32 VALUE, ptr %a
		br label %done
		done: %r = load i32, ptr %a
		ret i32 %r`
	tests := []struct{ name, body, want, not string }{
		{"a value that may be poison does not stand for undef", strings.ReplaceAll(maybeStore, "VALUE", "%v"),
			"phi i32 [ %v, %set ], [ undef, %entry ]", "ret i32 %v"},
		{"a noundef value does", strings.ReplaceAll(maybeStore, "VALUE", "%sure"), "ret i32 %sure", "phi"},
		{"a load before the only store sees it through a loop", `
			%a = alloca i32
			br label %loop
			loop: %old = load i32, ptr %a
			%new = add i32 %old, 1
			store i32 %new, ptr %a
			br i1 %c, label %loop, label %done
			done: ret i32 %new`, "phi i32 [ undef, %entry ], [ %new, %loop ]", "alloca"},
		{"no phi is made where no load can see it", `
			%a = alloca i32
			store i32 1, ptr %a
			br i1 %c, label %set, label %done
			set: store i32 2, ptr %a
			br label %done
			done: store i32 3, ptr %a
			%r = load i32, ptr %a
			ret i32 %r`, "ret i32 3", "phi"},
		{"an unreachable predecessor gives poison", `
			%a = alloca i32
			store i32 1, ptr %a
			br i1 %c, label %set, label %done
			set: store i32 2, ptr %a
			br label %done
			never: br label %done
			done: %r = load i32, ptr %a
			ret i32 %r`, "[ poison, %never ]", "alloca"},
		{"an alloca is freed when the one that held its address goes", `
			%a = alloca i32
			%holder = alloca ptr
			store ptr %a, ptr %holder
			%q = load ptr, ptr %holder
			store i32 %v, ptr %q
			%r = load i32, ptr %a
			ret i32 %r`, "ret i32 %v", "alloca"},
		{"nonnull becomes an assumption", `
			%a = alloca ptr
			store ptr %p, ptr %a
			%q = load ptr, ptr %a, !nonnull !{}, !noundef !{}
			ret i32 0`, "icmp ne ptr %p, null", "alloca"},
		{"nonnull alone promises too little for that", `
			%a = alloca ptr
			store ptr %p, ptr %a
			%q = load ptr, ptr %a, !nonnull !{}
			ret i32 0`, "ret i32 0", "assume"},
		{"a volatile access stays", `
			%a = alloca i32
			store volatile i32 1, ptr %a
			%r = load i32, ptr %a
			ret i32 %r`, "ret i32 %r", "ret i32 1"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			source := "define i32 @f(i1 %c, i32 %v, i32 noundef %sure, ptr %p) {\nentry:" + test.body + "\n}"
			result := engine.New().Run(engine.Request{Source: source, Passes: "mem2reg", VerifyEach: true})
			if got := string(result.Output); !strings.Contains(got, test.want) || strings.Contains(got, test.not) {
				t.Errorf("want %q and no %q in:\n%s%+v", test.want, test.not, got, result.Diagnostics)
			}
		})
	}
}
