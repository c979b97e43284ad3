// Package eval says what each operation computes on constants.
//
// The folding functions follow LLVM's target-independent folder. Each takes operands of valid
// types and returns a constant, or ir.NoValue if an operand is no constant or the result has no
// constant form. Where the language still has a constant expression for the operation, that is the
// result of last resort. As in LLVM, a broken nuw, nsw or exact promise does not fold to poison.
package eval

import "splinter/core/ir"

// Binary folds arithmetic or logic on two operands.
func Binary(m *ir.Module, op ir.Op, flags ir.Flags, a, b ir.Value) ir.Value {
	if !a.IsConst() || !b.IsConst() {
		return ir.NoValue
	}
	if v := foldBinary(m, op, a, b); v != ir.NoValue {
		return v
	}
	if op == ir.OpAdd || op == ir.OpSub || op == ir.OpXor {
		return m.NewConst(ir.Constant{Kind: ir.ConstExpr, Op: op, Flags: flags, Type: typeOf(m, a)}, a, b)
	}
	return ir.NoValue
}

func foldBinary(m *ir.Module, op ir.Op, a, b ir.Value) ir.Value {
	t, kindA, kindB := typeOf(m, a), m.ConstKind(a), m.ConstKind(b)
	switch {
	case kindA == ir.ConstInt && kindB == ir.ConstInt:
		return intBinary(m, op, a, b)
	case kindA == ir.ConstFloat && kindB == ir.ConstFloat:
		return floatBinary(m, op, a, b)
	case isIdentity(m, op, b):
		return a
	case commutes(op) && isIdentity(m, op, a):
		return b
	case kindA == ir.ConstPoison || kindB == ir.ConstPoison:
		return m.Poison(t)
	case !isFixedVector(m, t) && (kindA == ir.ConstUndef || kindB == ir.ConstUndef):
		return undefBinary(m, op, a, b)
	case m.Kind(t) == ir.KindVector:
		if divides(op) && m.IsZero(b) {
			return m.Poison(t)
		}
		return zipLanes(m, t, a, b, func(x, y ir.Value) ir.Value { return Binary(m, op, 0, x, y) })
	case kindB == ir.ConstInt:
		return symbolicBinary(m, op, a, b)
	case kindA == ir.ConstInt && commutes(op):
		return Binary(m, op, 0, b, a)
	case t == ir.I1 && (op == ir.OpAdd || op == ir.OpSub):
		return Binary(m, ir.OpXor, 0, a, b)
	}
	return ir.NoValue
}

func commutes(op ir.Op) bool {
	return op == ir.OpAdd || op == ir.OpMul || op >= ir.OpAnd && op <= ir.OpXor
}

func divides(op ir.Op) bool { return op >= ir.OpUDiv && op <= ir.OpSRem }

// isIdentity reports whether v, as the right operand, leaves the left one as it is.
func isIdentity(m *ir.Module, op ir.Op, v ir.Value) bool {
	switch op {
	case ir.OpAdd, ir.OpSub, ir.OpOr, ir.OpXor, ir.OpShl, ir.OpLShr, ir.OpAShr:
		return m.IsZero(v)
	case ir.OpMul, ir.OpUDiv, ir.OpSDiv:
		n, ok := m.UintOf(SplatValue(m, v))
		return ok && n == 1
	case ir.OpAnd:
		return IsAllOnes(m, v)
	}
	return false
}

// undefBinary picks, for an undef operand, the value that gives the simplest result.
func undefBinary(m *ir.Module, op ir.Op, a, b ir.Value) ir.Value {
	t, rightUndef := typeOf(m, a), m.IsUndefOrPoison(b)
	switch {
	case op >= ir.OpUDiv && op <= ir.OpAShr:
		if rightUndef || divides(op) && m.IsZero(b) {
			return m.Poison(t)
		}
		return m.Zero(t)
	case a == b && op == ir.OpXor:
		return m.Zero(t)
	case a == b || op == ir.OpAdd || op == ir.OpSub || op == ir.OpXor:
		return m.Undef(t)
	case op == ir.OpOr:
		return AllOnes(m, t)
	case op == ir.OpMul && (isOdd(m, a) || isOdd(m, b)):
		return m.Undef(t)
	case op == ir.OpMul || op == ir.OpAnd:
		return m.Zero(t)
	case op == ir.OpFSub && isNegativeZero(m, a):
		return b
	}
	return quietNaN(m, t)
}

func isOdd(m *ir.Module, v ir.Value) bool {
	v = SplatValue(m, v)
	return m.ConstKind(v) == ir.ConstInt && m.Const(v).Bits&1 == 1
}

// symbolicBinary folds an expression with a number that decides the result alone.
func symbolicBinary(m *ir.Module, op ir.Op, a, number ir.Value) ir.Value {
	t := typeOf(m, a)
	n, small := m.UintOf(number)
	switch {
	case m.IsZero(number) && (op == ir.OpMul || op == ir.OpAnd), op == ir.OpOr && IsAllOnes(m, number):
		return number
	case m.IsZero(number) && divides(op):
		return m.Poison(t)
	case small && n == 1 && (op == ir.OpURem || op == ir.OpSRem):
		return m.Zero(t)
	}
	return ir.NoValue
}
