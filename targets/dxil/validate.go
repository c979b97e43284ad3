package dxil

import (
	"strings"

	"splinter/core/ir"
)

// validate refuses whatever is left that is not DXIL.
func (s *shader) validate() {
	f, signature := s.f, s.m.Type(s.f.Global.ValueType)
	for _, t := range append([]ir.Type{signature.Elem}, signature.Members...) {
		if t != ir.Void && t != ir.I1 && !isNumber(t) || signature.Variadic {
			s.refuseAt(f.Global.Pos, "a function that a DXIL library exports can take and return only scalars, not %s", s.m.TypeString(t))
			return
		}
	}
	for v := range s.instrs() {
		if s.validateInstr(v); s.c.Failed() {
			return // the rest would mostly be the users of this one
		}
	}
	s.validateLoops()
}

func (s *shader) validateInstr(v ir.Value) {
	f, m := s.f, s.m
	_, isOp := s.opcodeOf(v)
	switch op := f.Op(v); op {
	case ir.OpCall:
		if !isOp {
			s.refuse("this call of %s cannot be lowered to DXIL", s.calleeName(v))
		}
	case ir.OpExtractValue:
		if _, fromOp := s.opcodeOf(f.Operand(v, 0)); !fromOp && f.Op(f.Operand(v, 0)) != ir.OpCmpXchg {
			s.refuse("DXIL has no values of type %s", m.TypeString(f.TypeOf(f.Operand(v, 0))))
		}
	case ir.OpAlloca, ir.OpGEP:
		if t := f.Instr(v).ElemType; !isNumber(t) && (m.Kind(t) != ir.KindArray || !isNumber(m.Type(t).Elem)) || op == ir.OpGEP && !s.isVariable(f.Operand(v, 0)) {
			s.refuse("this pointer escapes, or leads back to no variable or buffer; DXIL has no other pointers")
		}
	case ir.OpLoad, ir.OpStore, ir.OpAtomicRMW, ir.OpCmpXchg:
		if pointer := f.Operand(v, s.pointerOperand(v)); f.Op(pointer) != ir.OpGEP && !s.isVariable(pointer) {
			s.refuse("this pointer leads back to no variable or buffer; DXIL has no other pointers")
		}
	case ir.OpRet, ir.OpBr, ir.OpSwitch, ir.OpICmp, ir.OpFCmp, ir.OpPhi, ir.OpSelect:
		s.validateScalars(v)
	default:
		if s.validateScalars(v); !op.IsBinary() && !op.IsCast() && !s.c.Failed() {
			s.refuse("DXIL has no %s instruction", op)
		}
		if op >= ir.OpUDiv && op <= ir.OpSRem && m.IsZero(f.Operand(v, 1)) {
			s.refuse("DXIL forbids a division by a constant zero")
		}
	}
	s.validate16Bits(v)
}

func (s *shader) isVariable(v ir.Value) bool { return s.variableAt(v).root != ir.NoValue }

func (s *shader) validateScalars(v ir.Value) {
	check := func(t ir.Type) {
		if t != ir.Void && t != ir.Label && t != ir.I1 && !isNumber(t) && !s.c.Failed() {
			s.refuse("DXIL's %s cannot work on values of type %s", s.f.Op(v), s.m.TypeString(t))
		}
	}
	check(s.f.TypeOf(v))
	for _, operand := range s.f.Operands(v) {
		if check(s.f.TypeOf(operand)); s.m.ConstKind(operand) == ir.ConstExpr {
			s.refuse("DXIL cannot compute with the address of a global")
		}
	}
}

// validate16Bits refuses 16-bit values without native support, where they would be minimum
// precision types, which take 32 bits in memory.
func (s *shader) validate16Bits(v ir.Value) {
	code, _ := s.opcodeOf(v)
	isAccess := code == opCBufferLoadLegacy || code == opBufferLoad || code == opBufferStore || code == opRawBufferLoad || code == opRawBufferStore
	if isAccess && strings.HasSuffix(s.calleeName(v), "16") && (!s.native16 || s.minor < 2) {
		s.refuse("16-bit values in buffers need shader model 6.2 and -enable-16bit-types")
	}
}

// validateLoops checks that each loop has one way in.
func (s *shader) validateLoops() {
	finished := make([]bool, s.f.NumBlocks())
	for _, b := range s.tree.Postorder() {
		for _, successor := range s.graph.Succs(b) {
			if !finished[successor] && !s.tree.Dominates(successor, b) {
				s.refuseAt(s.f.Instr(s.f.Last(b)).Pos, "this branch closes a loop that has two entries, which DXIL forbids")
			}
		}
		finished[b] = true
	}
}
