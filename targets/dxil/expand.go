package dxil

import (
	"math"

	"splinter/core/eval"
	"splinter/core/intrinsic"
	"splinter/core/ir"
)

// expansionRules are for the intrinsics that DXIL has no operation for. They expand to
// instructions, and to intrinsics that have one.
func expansionRules() []rule {
	expand := func(name, shapes string, expansion func(s *shader, x []ir.Value) ir.Value) rule {
		return rule{name: "llvm." + name, shapes: shapes, expand: func(s *shader, _ ir.Value, x []ir.Value) ir.Value { return expansion(s, x) }}
	}
	clamp := func(name, shapes, atLeast, atMost string) rule {
		return expand(name, shapes, func(s *shader, x []ir.Value) ir.Value { return s.generic(atMost, s.generic(atLeast, x[0], x[1]), x[2]) })
	}
	dot := func(name, mad string) rule {
		return expand(name, "E:NN", func(s *shader, x []ir.Value) ir.Value { return s.integerDot(mad, x[0], x[1]) })
	}
	return []rule{
		expand("abs", "N:Nb", func(s *shader, x []ir.Value) ir.Value {
			return s.generic("llvm.smax", x[0], s.b.Binary(ir.OpSub, 0, s.like(x[0], 0), x[0]))
		}),
		expand("usub.sat", "N:NN", func(s *shader, x []ir.Value) ir.Value {
			return s.b.Binary(ir.OpSub, 0, s.generic("llvm.umax", x[0], x[1]), x[1])
		}),
		expand("exp", "F:F", func(s *shader, x []ir.Value) ir.Value { return s.generic("llvm.exp2", s.scale(x[0], math.Log2E)) }),
		expand("log", "F:F", func(s *shader, x []ir.Value) ir.Value { return s.scale(s.generic("llvm.log2", x[0]), math.Ln2) }),
		expand("log10", "F:F", func(s *shader, x []ir.Value) ir.Value {
			return s.scale(s.generic("llvm.log2", x[0]), math.Ln2/math.Ln10)
		}),
		expand("pow", "F:FF", func(s *shader, x []ir.Value) ir.Value {
			return s.generic("llvm.exp2", s.float(ir.OpFMul, s.generic("llvm.log2", x[0]), x[1]))
		}),
		expand("dx.degrees", "F:F", func(s *shader, x []ir.Value) ir.Value { return s.scale(x[0], 180/math.Pi) }),
		expand("dx.radians", "F:F", func(s *shader, x []ir.Value) ir.Value { return s.scale(x[0], math.Pi/180) }),
		expand("dx.lerp", "F:FFF", func(s *shader, x []ir.Value) ir.Value {
			return s.float(ir.OpFAdd, x[0], s.float(ir.OpFMul, x[2], s.float(ir.OpFSub, x[1], x[0])))
		}),
		expand("dx.step", "F:FF", func(s *shader, x []ir.Value) ir.Value {
			return s.b.Select(s.compare(ir.FloatOLT, x[1], x[0]), s.like(x[0], 0), s.like(x[0], 1))
		}),
		clamp("dx.nclamp", "F:FFF", "llvm.maxnum", "llvm.minnum"),
		clamp("dx.sclamp", "N:NNN", "llvm.smax", "llvm.smin"),
		clamp("dx.uclamp", "N:NNN", "llvm.umax", "llvm.umin"),
		dot("dx.sdot", "llvm.dx.imad"), dot("dx.udot", "llvm.dx.umad"),
		expand("dx.fdot", "E:FF", func(s *shader, x []ir.Value) ir.Value { return s.floatDot(x[0], x[1]) }),
		expand("dx.any", "b:T", func(s *shader, x []ir.Value) ir.Value { return s.reduce(ir.OpOr, s.isNonZero(x[0])) }),
		expand("dx.all", "b:T", func(s *shader, x []ir.Value) ir.Value { return s.reduce(ir.OpAnd, s.isNonZero(x[0])) }),
		expand("vector.reduce.add", "E:N", func(s *shader, x []ir.Value) ir.Value { return s.reduce(ir.OpAdd, x[0]) }),
		expand("vector.reduce.and", "E:N", func(s *shader, x []ir.Value) ir.Value { return s.reduce(ir.OpAnd, x[0]) }),
		expand("vector.reduce.or", "E:N", func(s *shader, x []ir.Value) ir.Value { return s.reduce(ir.OpOr, x[0]) }),
		expand("atan2", "F:FF", (*shader).atan2),
		expand("dx.cross", "F:FF", (*shader).cross),
		expand("dx.normalize", "F:F", (*shader).normalize),
		expand("dx.sign", "I:T", (*shader).sign),
	}
}

// generic calls a target-independent intrinsic that is overloaded on its first argument.
func (s *shader) generic(name string, args ...ir.Value) ir.Value {
	return s.b.Call(intrinsic.Declare(s.m, name, s.f.TypeOf(args[0])), args)
}

func (s *shader) pure(name string, args ...ir.Value) ir.Value {
	return s.callDX(name, s.effects(ir.NoAccess), s.f.TypeOf(args[0]), args...)
}

// like returns a number in the type of v.
func (s *shader) like(v ir.Value, n float64) ir.Value {
	t := s.f.TypeOf(v)
	scalar := s.m.Scalar(t)
	if s.m.Kind(scalar) == ir.KindInt {
		return eval.Broadcast(s.m, t, s.m.SignedInt(scalar, int64(n)))
	}
	return eval.Broadcast(s.m, t, s.m.FloatBits(scalar, eval.EncodeFloat(scalar, n)))
}

func (s *shader) float(op ir.Op, x, y ir.Value) ir.Value { return s.b.Binary(op, 0, x, y) }

func (s *shader) scale(x ir.Value, factor float64) ir.Value {
	return s.float(ir.OpFMul, x, s.like(x, factor))
}

func (s *shader) compare(predicate ir.Predicate, x, y ir.Value) ir.Value {
	if predicate >= ir.IntEQ {
		return s.b.ICmp(predicate, x, y)
	}
	return s.b.Emit(&ir.Instr{Op: ir.OpFCmp, Mode: uint16(predicate), Type: s.m.WithScalar(s.f.TypeOf(x), ir.I1)}, x, y)
}

// compareWithZero uses the predicate for the kind of x.
func (s *shader) compareWithZero(x ir.Value, forInts, forFloats ir.Predicate) ir.Value {
	if s.m.ScalarKind(s.f.TypeOf(x)) == ir.KindFloat {
		forInts = forFloats
	}
	return s.compare(forInts, x, s.like(x, 0))
}

func (s *shader) isNonZero(x ir.Value) ir.Value { return s.compareWithZero(x, ir.IntNE, ir.FloatUNE) }

func (s *shader) reduce(op ir.Op, x ir.Value) ir.Value {
	result := s.lane(x, 0)
	for i := 1; i < s.lanes(s.f.TypeOf(x)); i++ {
		result = s.b.Binary(op, 0, result, s.lane(x, i))
	}
	return result
}

func (s *shader) integerDot(mad string, x, y ir.Value) ir.Value {
	sum := s.b.Binary(ir.OpMul, 0, s.lane(x, 0), s.lane(y, 0))
	for i := 1; i < s.lanes(s.f.TypeOf(x)); i++ {
		sum = s.pure(mad, s.lane(x, i), s.lane(y, i), sum)
	}
	return sum
}

func (s *shader) floatDot(x, y ir.Value) ir.Value {
	t := s.f.TypeOf(x)
	n := s.lanes(t)
	if n < 2 || n > 4 || s.m.Scalar(t) == ir.Double {
		return s.reduce(ir.OpFAdd, s.float(ir.OpFMul, x, y))
	}
	args := make([]ir.Value, 2*n)
	for i := range n {
		args[i], args[n+i] = s.lane(x, i), s.lane(y, i)
	}
	return s.pure([]string{"llvm.dx.dot2", "llvm.dx.dot3", "llvm.dx.dot4"}[n-2], args...)
}

func (s *shader) normalize(args []ir.Value) ir.Value {
	x := args[0]
	if !s.isVector(s.f.TypeOf(x)) {
		return s.float(ir.OpFDiv, x, s.generic("llvm.fabs", x))
	}
	factor := s.pure("llvm.dx.rsqrt", s.floatDot(x, x))
	return s.fromLanes(s.f.TypeOf(x), func(i int) ir.Value { return s.float(ir.OpFMul, s.lane(x, i), factor) })
}

func (s *shader) cross(args []ir.Value) ir.Value {
	t := s.f.TypeOf(args[0])
	if s.lanes(t) != 3 {
		s.refuse("a cross product takes vectors of three")
		return args[0]
	}
	product := func(i, j int) ir.Value { return s.float(ir.OpFMul, s.lane(args[0], i%3), s.lane(args[1], j%3)) }
	return s.fromLanes(t, func(i int) ir.Value { return s.float(ir.OpFSub, product(i+1, i+2), product(i+2, i+1)) })
}

func (s *shader) sign(args []ir.Value) ir.Value {
	t := s.m.WithScalar(s.f.TypeOf(args[0]), ir.I32)
	above := s.b.Cast(ir.OpZExt, s.compareWithZero(args[0], ir.IntSGT, ir.FloatOGT), t)
	below := s.b.Cast(ir.OpZExt, s.compareWithZero(args[0], ir.IntSLT, ir.FloatOLT), t)
	return s.b.Binary(ir.OpSub, 0, above, below)
}

// atan2 moves atan(y/x) into the right quadrant.
func (s *shader) atan2(args []ir.Value) ir.Value {
	y, x := args[0], args[1]
	zero := s.like(x, 0)
	angle := s.generic("llvm.atan", s.float(ir.OpFDiv, y, x))
	halfTurn := s.b.Select(s.compare(ir.FloatOLT, y, zero), s.like(x, -math.Pi), s.like(x, math.Pi))
	angle = s.b.Select(s.compare(ir.FloatOLT, x, zero), s.float(ir.OpFAdd, angle, halfTurn), angle)
	return s.b.Select(s.compare(ir.FloatOEQ, x, zero), s.scale(halfTurn, 0.5), angle)
}
