package simplify

import (
	"slices"

	"splinter/core/eval"
	"splinter/core/facts"
	"splinter/core/ir"
)

var roundings = []string{"floor", "ceil", "trunc", "round", "roundeven", "rint", "nearbyint"}

func (s *simplifier) call(call ir.Value, operands []ir.Value) ir.Value {
	f, m, in := s.f, s.m, s.f.Instr(call)
	callee := operands[len(operands)-1]
	switch {
	case in.Flags&ir.FlagMustTail != 0 || in.Type == ir.Token:
		return ir.NoValue
	case m.IsUndefOrPoison(callee):
		return m.Poison(in.Type)
	case callee != f.Callee(call):
		return ir.NoValue
	}
	args, name := operands[:len(f.CallArgs(call))], facts.IntrinsicName(f, call)
	if name == "" && (len(args) == 0 || m.ConstKind(args[0]) != ir.ConstFloat) {
		return ir.NoValue
	}
	if _, strict := f.FnAttr(call, ir.AttrStrictFP); strict && m.ScalarKind(in.Type) == ir.KindFloat {
		return ir.NoValue
	}
	v := eval.Intrinsic(m, name, in.Type, args)
	if name == "" {
		v = eval.LibraryCall(m, facts.LibraryName(f, call), in.Type, args)
	}
	if v != ir.NoValue || name == "" {
		return when(!s.mayFlush(in, args), v)
	}
	if facts.IsStrictIntrinsic(name) && slices.ContainsFunc(args, s.isPoison) {
		return m.Poison(in.Type)
	}
	if v = s.rewrite(&term{op: ir.OpCall, name: name, flags: in.Flags}, in.Type, args...); v != ir.NoValue {
		return v
	}
	return s.intrinsic(name, in.Type, args)
}

// picksFirst gives the comparison under which a minimum or maximum is its first argument.
func picksFirst(name string) ir.Predicate {
	return ir.IntUGE + 2*ir.Predicate(slices.Index([]string{"umax", "umin", "smax", "smin"}, name))
}

func (s *simplifier) intrinsic(name string, t ir.Type, args []ir.Value) ir.Value {
	f := s.f
	switch name {
	case "umax", "umin", "smax", "smin":
		for i, arg := range args {
			if s.holds(picksFirst(name), arg, args[1-i], maxNesting-1) {
				return arg
			}
		}
	case "scmp", "ucmp":
		order := [...]ir.Predicate{ir.IntULT, ir.IntEQ, ir.IntUGT}
		if name == "scmp" {
			order[0], order[2] = ir.IntSLT, ir.IntSGT
		}
		for i, pred := range order {
			if s.holds(pred, args[0], args[1], maxNesting-1) {
				return eval.Broadcast(s.m, t, s.m.SignedInt(s.m.Scalar(t), int64(i-1)))
			}
		}
	case "fshl", "fshr":
		if by, ok := facts.Number(s.m, args[2]); ok && by%s.width(args[0]) == 0 || s.is(args[2], undef) {
			return args[slices.Index([]string{"fshl", "fshr"}, name)]
		}
	case "ctpop":
		return when(facts.KnownBits(f, args[0]).Max() == 1, args[0])
	case "fabs":
		return when(facts.IntrinsicName(f, args[0]) == name || s.classesOf(args[0], 0)&^positive == 0, args[0])
	case "canonicalize":
		return when(facts.IntrinsicName(f, args[0]) == name || s.m.IsZero(args[0]), args[0])
	}
	if slices.Contains(roundings, name) {
		op := f.Op(args[0])
		return when(op == ir.OpSIToFP || op == ir.OpUIToFP || slices.Contains(roundings, facts.IntrinsicName(f, args[0])), args[0])
	}
	return ir.NoValue
}
