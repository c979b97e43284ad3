package simplify_test

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"splinter/core/passes/simplify"
	"splinter/internal/judge"
)

//go:embed testdata/folds.ll
var folds string

func TestFolds(t *testing.T) { judge.SameAsOpt(t, "instsimplify", folds) }

func TestLLVMFollowsEachRule(t *testing.T) {
	judge.SameAsOpt(t, "instsimplify", strings.Join(simplify.RuleInstances(), ""))
}

func TestIntrinsicsOnConstants(t *testing.T) {
	shapes := map[string]string{
		"T @llvm.N(T X)":               "ctpop bitreverse bswap",
		"T @llvm.N(T X, i1 false)":     "abs ctlz cttz",
		"T @llvm.N(T X, T X)":          "smax smin umax umin sadd.sat uadd.sat ssub.sat usub.sat",
		"i8 @llvm.N(T X, T X)":         "scmp ucmp",
		"{T, i1} @llvm.N(T X, T X)":    "sadd.with.overflow usub.with.overflow smul.with.overflow umul.with.overflow",
		"T @llvm.N(T X, T X, T X)":     "fshl fshr",
		"float @llvm.N(float Y)":       "fabs floor ceil trunc round roundeven rint",
		"half @llvm.N(half Y, half Y)": "copysign minnum maxnum minimum maximum",
	}
	var source strings.Builder
	for shape, names := range shapes {
		rng := rand.New(rand.NewPCG(3, 4))
		for name := range strings.FieldsSeq(names) {
			for i := range 30 {
				call := strings.NewReplacer("T", []string{"i16", "i64", "i80"}[i%3], "N", name).Replace(shape)
				for range 3 {
					call = strings.Replace(call, "X", fmt.Sprint(int64(rng.Uint64())>>rng.IntN(64)), 1)
					call = strings.Replace(call, "Y", fmt.Sprintf("%.2f", float64(rng.IntN(41)-20)/4), 1)
				}
				result, _, _ := strings.Cut(call, " @")
				fmt.Fprintf(&source, "define %s @%s%d() {\n  %%r = call %s\n  ret %[1]s %%r\n}\n", result, name, i, call)
			}
		}
	}
	judge.SameAsOpt(t, "instsimplify", source.String())
}

func TestLoadsAtEveryOffset(t *testing.T) {
	for _, order := range []string{"e", "E"} {
		var source strings.Builder
		fmt.Fprintf(&source, "target datalayout = %q\n", order)
		source.WriteString(`@g = constant { i8, i32, [3 x i16], <2 x float>, [3 x i8] }
  { i8 7, i32 16909060, [3 x i16] [i16 258, i16 -2, i16 9], <2 x float> <float 1.5, float -2.0>, [3 x i8] c"abc" }
`)
		for i, loaded := range []string{"i8", "i16", "i64", "float", "<2 x i16>"} {
			for offset := range 34 {
				fmt.Fprintf(&source, "define %s @f%d.%d() {\n  %%p = getelementptr i8, ptr @g, i64 %[3]d\n"+
					"  %%r = load %[1]s, ptr %%p, align 1\n  ret %[1]s %%r\n}\n", loaded, i, offset)
			}
		}
		judge.SameAsOpt(t, "instsimplify", source.String())
	}
}

// Taking the and into the xor uses %s twice, so neither use may pick a value for its undef.
func TestUndefBehindASharedOperand(t *testing.T) {
	output := judge.Optimize(t, "instsimplify", `define i1 @f(i32 %x, i32 %y) {
		%same = icmp eq i32 %x, %y
		%less = icmp slt i32 %x, %y
		%s = select i1 %same, i1 undef, i1 %less
		%other = xor i1 %same, true
		%r = and i1 %s, %other
		ret i1 %r
	}`).Output
	if strings.Contains(string(output), "ret i1 %s") {
		t.Errorf("false became undef:\n%s", output)
	}
}
