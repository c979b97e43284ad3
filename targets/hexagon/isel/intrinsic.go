package isel

import (
	"strings"

	"splinter/core/intrinsic"
	"splinter/core/ir"
	"splinter/targets/hexagon/mir"
)

// intrinsic selects a call of a function that the language defines.
func (s *selector) intrinsic(call ir.Value, g *ir.Global) []reg {
	args, t := s.f.CallArgs(call), s.f.TypeOf(call)
	switch kind := g.Intrinsic; {
	case kind.IsTransfer() || kind.IsMemset():
		s.memoryIntrinsic(call, kind, args)
		return nil
	case kind == ir.LaunderInvariantGroup || kind == ir.StripInvariantGroup:
		return s.operand(args[0])
	case kind != ir.OtherIntrinsic:
		return nil
	}
	fullName := s.m.Str(g.Name)
	if !intrinsic.IsGeneric(fullName) {
		s.refuse("the intrinsic " + fullName)
	}
	name := strings.TrimPrefix(intrinsic.BaseName(fullName), intrinsic.Prefix)
	if result, ok := s.special(name, args, t); ok {
		return result
	}
	if len(args) > 0 && !args[0].IsMetadata() && s.bitsOf(s.f.TypeOf(args[0])) <= limbBits {
		if result, ok := s.arithmetic(name, args, t); ok {
			return result
		}
	}
	s.refuse("the intrinsic " + fullName)
	return nil
}

// special selects the intrinsics that do not work lane by lane.
func (s *selector) special(name string, args []ir.Value, t ir.Type) (result []reg, ok bool) {
	switch name {
	case "donothing", "sideeffect", "va_end", "prefetch", "var.annotation", "invariant.end", "codeview.annotation":
	case "expect", "expect.with.probability", "annotation", "ptr.annotation", "ssa.copy", "threadlocal.address", "arithmetic.fence":
		result = s.operand(args[0])
	case "is.constant", "invariant.start":
		result = s.operand(s.m.Zero(t))
	case "objectsize":
		result = s.operand(s.m.SignedInt(t, -int64(index(s.m.IsZero(args[1])))))
	case "trap", "ubsantrap":
		// A misaligned load from an address that nothing maps is how Hexagon programs crash on purpose.
		s.load(mir.LoadPair, s.word(0xbadc0fee), 0, mir.Volatile)
	case "debugtrap":
		s.emit(mir.Instr{Op: mir.Breakpoint})
	case "stacksave":
		result = s.one(s.snapshot(mir.SP))
	case "stackrestore":
		s.moveStack(s.scalar(args[0]))
	case "frameaddress", "returnaddress":
		result = s.one(s.walkFrames(args[0], name == "returnaddress"))
	case "va_start":
		s.startVariableArguments(s.scalar(args[0]))
	case "va_copy":
		list := func(i int) place { return place{pointer: s.scalar(args[i]), align: ir.AlignOf(4)} }
		s.transfer("memcpy", list(0), list(1), s.word(int64(4+8*index(s.isMusl()))), maxUnrolledAccesses)
	default:
		return nil, false
	}
	return result, true
}

// walkFrames returns the frame pointer, or the return address, some calls up.
func (s *selector) walkFrames(depth ir.Value, returnAddress bool) reg {
	levels, _ := s.m.UintOf(depth)
	if levels > maxParts {
		s.refuse("looking more than 1024 frames up")
	}
	s.out.NeedsFrame = true
	frame := s.snapshot(mir.FP)
	for range levels {
		frame = s.load(mir.LoadWord, frame, 0, 0)
	}
	if returnAddress {
		return s.load(mir.LoadWord, frame, 4, 0)
	}
	return frame
}

// arithmetic selects the intrinsics that compute on scalars, or on each lane.
func (s *selector) arithmetic(name string, args []ir.Value, t ir.Type) (result []reg, ok bool) {
	var operands [3][]reg
	for i := range operands {
		v := args[min(i, len(args)-1)]
		if v.IsMetadata() {
			return nil, false
		}
		if operands[i] = s.operand(v); len(operands[i]) == 0 {
			return nil, false
		}
	}
	n, lanes := s.bitsOf(s.f.TypeOf(args[0])), len(operands[0])
	if reduction, found := strings.CutPrefix(name, "vector.reduce."); found {
		return s.reduce(reduction, operands[0], n)
	}
	result = s.newParts(len(s.partsOf(t)))
	for lane := range lanes {
		x, y, z := operands[0][lane], laneOf(operands[1], lane), laneOf(operands[2], lane)
		if strings.HasSuffix(name, ".with.overflow") {
			result[lane], result[lanes+lane] = s.withOverflow(namedOp(name[1:4]), x, y, n, name[0] == 's')
			continue
		}
		value := s.integerIntrinsic(name, x, y, z, n)
		if value == mir.NoReg {
			value = s.floatIntrinsic(name, x, y, z)
		}
		if value == mir.NoReg {
			return nil, false
		}
		result[lane] = s.convert(value, s.partsOf(t)[lane].class, true)
	}
	return result, true
}

// namedOp returns the integer operation with a name, or OpNone.
func namedOp(name string) ir.Op {
	for op := ir.OpAdd; op <= ir.OpXor; op++ {
		if op.String() == name {
			return op
		}
	}
	return ir.OpNone
}

func (s *selector) reduce(name string, x []reg, n int) (result []reg, ok bool) {
	total, op := x[0], namedOp(name)
	if name[0] == 'f' {
		return nil, false
	}
	for _, lane := range x[1:] {
		if op != ir.OpNone {
			total = s.binary(op, total, lane, n)
		} else {
			total = s.convert(s.integerIntrinsic(name, total, lane, lane, n), classOf(n), false)
		}
	}
	return s.one(total), true
}

// integerIntrinsic returns the result, in any class that holds it, or NoReg for an unknown name.
func (s *selector) integerIntrinsic(name string, x, y, z reg, n int) reg {
	signed := strings.HasPrefix(name, "s")
	switch name {
	case "smin", "smax", "umin", "umax":
		x, y = s.extend(x, n, signed), s.extend(y, n, signed)
		return s.rr(s.sized(x, mir.Min, mir.MinPair)+mir.Op(2*index(!signed)+index(name[1:] == "max")), x, y)
	case "scmp", "ucmp":
		x, y = s.extend(x, n, signed), s.extend(y, n, signed)
		return s.mux(s.greater(y, x, signed), s.word(-1), s.extend(s.greater(x, y, signed), 1, false))
	case "abs":
		return s.r(s.sized(x, mir.Abs, mir.AbsPair), s.extend(x, n, true))
	case "fshl", "fshr":
		return s.funnelShift(x, y, z, n, name == "fshl")
	case "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat":
		return s.saturating(namedOp(name[1:4]), x, y, n, signed)
	case "ptrmask":
		return s.and(x, s.convert(y, mir.Word, false))
	case "ctpop", "ctlz", "cttz", "bswap", "bitreverse":
		return s.bitIntrinsic(name, s.extend(x, n, false), n)
	}
	return mir.NoReg
}

// bitIntrinsic counts or reorders the bits of a zero-extended value.
func (b *builder) bitIntrinsic(name string, x reg, n int) reg {
	spare := b.width(x) - n
	switch {
	case name == "ctpop":
		return b.r(mir.CountOnes, b.convert(x, mir.Pair, false))
	case name == "ctlz":
		return b.addImm(b.r(b.sized(x, mir.LeadingZeros, mir.LeadingZerosPair), x), int64(-spare))
	case name == "cttz":
		return b.r(b.sized(x, mir.TrailingZeros, mir.TrailingZerosPair), b.or(x, b.like(x, 1<<n)))
	case name == "bitreverse":
		x = b.r(b.sized(x, mir.ReverseBits, mir.ReverseBitsPair), x)
	case b.isPair(x):
		x = b.combine(b.r(mir.ReverseBytes, b.low(x)), b.r(mir.ReverseBytes, b.high(x)))
	default:
		x = b.r(mir.ReverseBytes, x)
	}
	return b.shiftRight(x, spare, false)
}

// floatIntrinsic returns the result, or NoReg for an unknown name.
func (s *selector) floatIntrinsic(name string, x, y, z reg) reg {
	suffix := [...]string{"f", ""}[index(s.isPair(x))]
	switch name {
	case "fabs":
		return s.mapSignWord(x, mir.ClearBit)
	case "copysign":
		return s.copySign(x, y)
	case "fmuladd":
		return s.multiplyAdd(x, y, z)
	case "fma":
		if s.isPair(x) {
			return s.callHelper(name, mir.Pair, x, y, z)
		}
		return s.multiplyAdd(x, y, z)
	case "sqrt", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "exp", "exp2", "exp10", "log", "log2", "log10",
		"floor", "ceil", "trunc", "rint", "nearbyint", "round", "roundeven":
		return s.callHelper(name+suffix, s.class(x), x)
	case "pow", "atan2":
		return s.callHelper(name+suffix, s.class(x), x, y)
	case "minnum", "maxnum":
		return s.callHelper("f"+name[:3]+suffix, s.class(x), x, y)
	}
	return mir.NoReg
}
