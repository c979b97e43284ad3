package dxil

import (
	"math"
	"slices"
	"strings"

	"splinter/core/ir"
)

// newerFlags are the instruction flags that LLVM 3.7 cannot spell. Dropping one only promises less.
const newerFlags = ir.FlagDisjoint | ir.FlagNNeg | ir.FlagSameSign | ir.FlagTail | ir.FlagMustTail | ir.FlagNoTail

// legalize replaces what LLVM 3.7 did not have yet, or DXIL forbids, by what means no less.
func (s *shader) legalize() {
	f := s.f
	for v := range s.instrs() {
		switch f.Op(v) {
		case ir.OpFreeze:
			s.replace(v, f.Operand(v, 0))
		case ir.OpFNeg:
			x := f.Operand(v, 0)
			if isNumber(f.TypeOf(x)) {
				s.replace(v, s.b.Binary(ir.OpFSub, f.Instr(v).Flags, s.like(x, math.Copysign(0, -1)), x))
			}
		case ir.OpUnreachable:
			var result []ir.Value
			if t := s.m.Type(f.Global.ValueType).Elem; t != ir.Void {
				result = append(result, s.m.Zero(t))
			}
			s.replace(v, s.b.Emit(&ir.Instr{Op: ir.OpRet, Type: ir.Void}, result...))
		}
	}
	for v := range s.instrs() {
		in := f.Instr(v)
		if in.Flags &^= newerFlags; in.Op.IsCast() || in.Op == ir.OpPhi || in.Op == ir.OpSelect {
			in.Flags = 0
		}
		if in.Flags&ir.FlagsFast != ir.FlagsFast {
			in.Flags &^= ir.FlagReassoc | ir.FlagContract | ir.FlagAFn
		}
		s.defineOperands(v)
	}
}

// defineOperands puts zero for undef and poison, except where DXIL asks for undef: in the
// coordinates and values that a buffer operation does not use.
func (s *shader) defineOperands(v ir.Value) {
	f, m := s.f, s.m
	for i, operand := range f.Operands(v) {
		if t := f.TypeOf(operand); m.IsUndefOrPoison(operand) && (isNumber(t) || t == ir.I1) && !s.isUnusedArgument(v, i) {
			f.SetOperand(v, i, m.Zero(t))
		}
	}
}

func (s *shader) isUnusedArgument(call ir.Value, i int) bool {
	const firstValue, maskAt = 4, 8
	switch code, _ := s.opcodeOf(call); code {
	case opBufferStore, opRawBufferStore:
		mask, _ := s.m.UintOf(s.f.Operand(call, maskAt))
		return i == 3 && s.m.ConstKind(s.f.Operand(call, i)) == ir.ConstUndef || i >= firstValue && mask>>(i-firstValue)&1 == 0
	case opBufferLoad, opRawBufferLoad:
		return i == 3 && s.m.ConstKind(s.f.Operand(call, i)) == ir.ConstUndef
	case opGetDimensions:
		return true
	}
	return false
}

// opcodeOf returns the operation of a dx.op call that this run made.
func (s *shader) opcodeOf(v ir.Value) (opcode, bool) {
	g := s.f.CalledFunction(v)
	if g == nil || s.declared[declaration{s.m.Str(g.Name), g.ValueType}] != g || !strings.HasPrefix(s.m.Str(g.Name), "dx.op.") {
		return 0, false
	}
	code, _ := s.m.UintOf(s.f.Operand(v, 0))
	return opcode(code), true
}

// prepare leaves only the globals that are used, and the attributes that DXIL knows.
func (s *shader) prepare() {
	s.removeUnusedGlobals()
	for _, g := range s.m.Globals {
		if g.Kind == ir.GlobalFunction && !slices.Contains(s.roots, g) {
			g.Attrs = s.m.NewAttrList([]ir.AttrSet{s.m.WithoutAttr(s.m.AttrsAt(g.Attrs, ir.FnSlot), ir.AttrWillReturn)})
		}
	}
	for _, g := range s.roots {
		g.Linkage, g.Visibility, g.Flags = ir.External, ir.DefaultVisibility, 0
	}
}
