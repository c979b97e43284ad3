package simplify

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"splinter/core/ir"
)

// writer spells rules and random expressions as instructions on one type.
type writer struct {
	strings.Builder
	t      string
	count  int
	rng    *rand.Rand // nil to spell a rule just as it is
	values []string
}

func (w *writer) emit(format string, args ...any) string {
	w.count++
	fmt.Fprintf(w, "  %%v%d = %s\n", w.count, fmt.Sprintf(format, args...))
	return fmt.Sprintf("%%v%d", w.count)
}

func pick[T any](rng *rand.Rand, from ...T) T { return from[rng.IntN(len(from))] }

// operation emits one term. It returns the result, which for a comparison is an i1.
func (w *writer) operation(t *term, x []string) string {
	flags := ""
	for i, name := range flagNames {
		if t.flags&(ir.FlagNUW<<i) != 0 {
			flags += " " + name
		}
	}
	switch t.op {
	case ir.OpICmp:
		return w.emit("icmp%s %s %s %s, %s", flags, t.pred, w.t, x[0], x[1])
	case ir.OpSelect:
		return w.emit("select i1 %s, %s %s, %[2]s %[4]s", x[0], w.t, x[1], x[2])
	case ir.OpCall:
		return w.emit("call%s %s @llvm.%s(%[2]s %[4]s)", flags, w.t, t.name, strings.Join(x, ", "+w.t+" "))
	}
	return w.emit("%s%s %s %s", t.op, flags, w.t, strings.Join(x, ", "))
}

func (w *writer) instance(r *rule) string {
	names := make([]string, len(r.terms))
	for i, t := range r.terms {
		switch {
		case t.literal != notLiteral:
			names[i] = strings.NewReplacer("min", "-8", "max", "7").Replace(literalNames[t.literal])
		case int(t.first) != i:
			names[i] = names[t.first]
		case t.op != ir.OpNone:
		case t.name == "n":
			names[i] = w.emit("or %s %%c, 1", w.t)
		case t.name == "p":
			names[i] = w.emit("shl %s 1, %%c", w.t)
		case w.rng != nil && w.rng.IntN(3) == 0:
			names[i] = w.operand()
		default:
			names[i] = "%" + t.name
		}
	}
	for i, t := range slices.Backward(r.terms) {
		if t.op != ir.OpNone {
			var operands []string
			for _, at := range t.operands {
				operands = append(operands, names[at])
			}
			if w.rng != nil && t.op.IsBinary() && w.rng.IntN(4) == 0 {
				t.flags = w.flags(t.op)
			}
			names[i] = w.operation(&t, operands)
		}
	}
	return names[0]
}

// typeFor returns the type on which a rule can be spelled, or "" if it needs several.
func typeFor(r *rule) string {
	several := regexp.MustCompile(`overflow|^(abs|cttz|powi|bswap|vector)`)
	switch root := r.terms[0]; {
	case slices.ContainsFunc(r.terms, func(t term) bool { return t.op.IsCast() || several.MatchString(t.name) }):
		return ""
	case root.op == ir.OpSelect || root.op == ir.OpICmp && !r.isFact:
		return "i1"
	case root.op >= ir.OpFAdd && root.op != ir.OpICmp || regexp.MustCompile(`^(copy|m|exp|log)`).MatchString(root.name):
		return "double"
	}
	return "i4"
}

func allRules() (all []*rule) {
	for _, group := range rules() {
		for i := range group {
			all = append(all, &group[i])
		}
	}
	return all
}

func (w *writer) define(name int, t, result string) string {
	return fmt.Sprintf("define %s @f%d(%s %%a, %[3]s %%b, %[3]s %%c) {\n%s  ret %[1]s %[5]s\n}\n", t, name, w.t, w.String(), result)
}

// RuleInstances returns a function for each rule that can be spelled on one type.
func RuleInstances() (functions []string) {
	for i, r := range allRules() {
		if w := (writer{t: typeFor(r)}); w.t != "" {
			resultType := w.t
			if r.terms[0].op == ir.OpICmp {
				resultType = "i1"
			}
			functions = append(functions, w.define(i, resultType, w.instance(r)))
		}
	}
	return functions
}

func (w *writer) operand() string {
	if w.rng.IntN(3) == 0 {
		return fmt.Sprint(pick(w.rng, 0, 1, -1, w.rng.IntN(16)-8))
	}
	return w.values[max(w.rng.IntN(len(w.values)), w.rng.IntN(len(w.values)))]
}

func (w *writer) flags(op ir.Op) ir.Flags {
	switch op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl:
		return pick(w.rng, 0, 0, ir.FlagNUW, ir.FlagNSW)
	case ir.OpUDiv, ir.OpSDiv, ir.OpLShr, ir.OpAShr:
		return pick(w.rng, 0, 0, ir.FlagExact)
	}
	return 0
}

func (w *writer) comparison() string {
	return w.operation(&term{op: ir.OpICmp, pred: ir.IntEQ + ir.Predicate(w.rng.IntN(10))}, []string{w.operand(), w.operand()})
}

func (w *writer) condition() string {
	if w.rng.IntN(2) == 0 {
		return w.comparison()
	}
	return w.emit(pick(w.rng, "and i1 %s, %s", "or i1 %s, %s", "select i1 %s, i1 %s, i1 0", "select i1 %s, i1 1, i1 %s"), w.comparison(), w.comparison())
}

func (w *writer) random() string {
	x := []string{w.operand(), w.operand()}
	switch w.rng.IntN(8) {
	case 0:
		return w.operation(&term{op: ir.OpSelect}, []string{w.condition(), x[0], x[1]})
	case 1:
		return w.emit("%s i1 %s to i4", pick(w.rng, "zext", "sext"), w.condition())
	case 2:
		return w.emit("%s i2 %s to i4", pick(w.rng, "zext", "sext"), w.emit("trunc i4 %s to i2", x[0]))
	case 3:
		return w.operation(&term{op: ir.OpCall, name: pick(w.rng, "smax", "smin", "umax", "umin", "uadd.sat", "usub.sat")}, x)
	}
	op := ir.OpAdd + ir.Op(w.rng.IntN(int(ir.OpXor-ir.OpAdd)+1))
	return w.operation(&term{op: op, flags: w.flags(op)}, x)
}
