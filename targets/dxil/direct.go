package dxil

import "splinter/core/ir"

// The arguments of waveActiveOp after the value: the reduction, and whether it is unsigned.
const (
	waveSum = iota
	waveProduct
	waveMin
	waveMax
)

// The bits of a barrier's mode.
const (
	syncGroup   = 1
	fenceDevice = 2
	fenceGroup  = 8
)

// directRules are for the intrinsics that are one operation, or one for each lane.
func directRules() []rule {
	direct := func(name, shapes string, code opcode, immediates ...uint64) rule {
		return rule{name: "llvm." + name, shapes: shapes, lower: lanewise(code, immediates)}
	}
	barrier := func(name string, mode int64) rule {
		return rule{name: "llvm.dx." + name, shapes: "v:", lower: func(s *shader, _ ir.Value, _ []ir.Value) ir.Value {
			return s.op(opBarrier, ir.Void, s.i32(mode))
		}}
	}
	return []rule{
		direct("fabs", "F:F", 6), direct("dx.saturate", "F:F", 7),
		direct("dx.isnan", "B:F", 8), direct("dx.isinf", "B:F", 9),
		direct("cos", "F:F", 12), direct("sin", "F:F", 13), direct("tan", "F:F", 14),
		direct("acos", "F:F", 15), direct("asin", "F:F", 16), direct("atan", "F:F", 17),
		direct("cosh", "F:F", 18), direct("sinh", "F:F", 19), direct("tanh", "F:F", 20),
		direct("exp2", "F:F", 21), direct("dx.frac", "F:F", 22), direct("log2", "F:F", 23),
		direct("sqrt", "F:F", 24), direct("dx.rsqrt", "F:F", 25),
		direct("roundeven", "F:F", 26), direct("floor", "F:F", 27), direct("ceil", "F:F", 28), direct("trunc", "F:F", 29),
		direct("bitreverse", "N:N", 30), direct("ctpop", "N:N", 31), direct("dx.firstbitlow", "I:N", 32),
		direct("dx.firstbituhigh", "I:N", 33), direct("dx.firstbitshigh", "I:N", 34),
		direct("maxnum", "F:FF", 35), direct("minnum", "F:FF", 36),
		direct("smax", "N:NN", 37), direct("smin", "N:NN", 38), direct("umax", "N:NN", 39), direct("umin", "N:NN", 40),
		direct("fmuladd", "F:FFF", 46), direct("dx.imad", "N:NNN", 48), direct("dx.umad", "N:NNN", 49),
		direct("dx.dot2", "f:ffff h:hhhh", opDot2), direct("dx.dot3", "f:ffffff h:hhhhhh", opDot2+1),
		direct("dx.dot4", "f:ffffffff h:hhhhhhhh", opDot2+2),
		direct("dx.thread.id", "i:i", 93), direct("dx.group.id", "i:i", 94), direct("dx.thread.id.in.group", "i:i", 95),
		direct("dx.flattened.thread.id.in.group", "i:", 96), direct("dx.asdouble", "D:II", opMakeDouble),
		direct("dx.wave.is.first.lane", "b:", 110), direct("dx.wave.getlaneindex", "i:", 111),
		direct("dx.wave.get.lane.count", "i:", 112), direct("dx.wave.any", "b:b", 113), direct("dx.wave.all", "b:b", 114),
		direct("dx.wave.readlane", "T:Ti", 117), direct("dx.wave.active.countbits", "i:b", 135),
		direct("dx.wave.reduce.sum", "T:T", 119, waveSum, 0), direct("dx.wave.reduce.usum", "N:N", 119, waveSum, 1),
		direct("dx.wave.product", "T:T", 119, waveProduct, 0), direct("dx.wave.uproduct", "N:N", 119, waveProduct, 1),
		direct("dx.wave.reduce.min", "T:T", 119, waveMin, 0), direct("dx.wave.reduce.umin", "N:N", 119, waveMin, 1),
		direct("dx.wave.reduce.max", "T:T", 119, waveMax, 0), direct("dx.wave.reduce.umax", "N:N", 119, waveMax, 1),
		direct("dx.dot2add", "f:fhhhh", 162), direct("dx.dot4add.i8packed", "i:iii", 163), direct("dx.dot4add.u8packed", "i:iii", 164),
		barrier("group.memory.barrier", fenceGroup), barrier("group.memory.barrier.with.group.sync", fenceGroup|syncGroup),
		barrier("device.memory.barrier", fenceDevice), barrier("device.memory.barrier.with.group.sync", fenceDevice|syncGroup),
		barrier("all.memory.barrier", fenceDevice|fenceGroup),
		barrier("all.memory.barrier.with.group.sync", fenceDevice|fenceGroup|syncGroup),
		{name: "llvm.dx.splitdouble", shapes: "P:D", lower: (*shader).splitDouble},
		{name: "llvm.dx.wave.ballot", shapes: "4:b", lower: (*shader).ballot},
	}
}

// lanewise lowers to one operation for each lane, overloaded on the first argument.
func lanewise(code opcode, immediates []uint64) lowering {
	return func(s *shader, call ir.Value, args []ir.Value) ir.Value {
		t, overload := s.f.TypeOf(call), ir.Void
		if len(args) > 0 {
			overload = s.m.Scalar(s.f.TypeOf(args[0]))
		}
		return s.fromLanes(t, func(lane int) ir.Value {
			var buffer [8]ir.Value
			scalars := buffer[:0]
			for _, arg := range args {
				scalars = append(scalars, s.lane(arg, lane))
			}
			for _, n := range immediates {
				scalars = append(scalars, s.i8(n))
			}
			// Bit counts come as i32 whatever they count.
			return s.resize(s.op(code, overload, scalars...), s.m.Scalar(t), ir.OpZExt)
		})
	}
}

func (s *shader) splitDouble(call ir.Value, args []ir.Value) ir.Value {
	t := s.f.TypeOf(call)
	pairs := make([]ir.Value, s.lanes(s.f.TypeOf(args[0])))
	for i := range pairs {
		pairs[i] = s.op(opSplitDouble, ir.Double, s.lane(args[0], i))
	}
	return s.fromFields(t, func(half int) ir.Value {
		return s.fromLanes(s.m.ElementType(t, 0), func(i int) ir.Value { return s.field(pairs[i], half) })
	})
}

func (s *shader) ballot(call ir.Value, args []ir.Value) ir.Value {
	words := s.op(opWaveActiveBallot, ir.Void, args[0])
	return s.fromFields(s.f.TypeOf(call), func(i int) ir.Value { return s.field(words, i) })
}

// fromFields builds a struct or a vector of type t.
func (s *shader) fromFields(t ir.Type, field func(i int) ir.Value) ir.Value {
	if s.isVector(t) {
		return s.fromLanes(t, field)
	}
	v := s.m.Poison(t)
	for i := range s.m.Type(t).Members {
		v = s.b.InsertValue(v, field(i), []uint32{uint32(i)})
	}
	return v
}
