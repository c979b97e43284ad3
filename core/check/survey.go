package check

import (
	"slices"

	"splinter/core/address"
	"splinter/core/intrinsic"
	"splinter/core/ir"
)

const (
	// maxSurveyed bounds the instructions of callees that a survey reads.
	maxSurveyed = 5000
	// maxBuffer bounds the bytes behind a pointer that has no stated size.
	maxBuffer = 1 << 14
	maxAlign  = 1 << 12
	// looseFlags let a compiler change the value of a float.
	looseFlags = ir.FlagsFast &^ (ir.FlagNNaN | ir.FlagNInf)
)

// survey is what a function and its callees show of the inputs that suit them.
type survey struct {
	constants []uint64
	globals   []string // the variables that they name and that can change
	// low and high bound the offsets at which memory is accessed through a pointer from outside.
	low, high int64
	align     uint64
	// pointerAt and numberAt hold the offsets at which pointers, and other things, are loaded.
	pointerAt, numberAt map[int64]bool
	looseFloats         bool
	// apart says that metadata rules out some aliasing, and invariant that a call rules out some writes.
	// The interpreter enforces neither.
	apart, invariant bool
	// needsPool says that pointers come from memory, or from functions without effects.
	needsPool bool
}

type surveyor struct {
	survey
	side    *side
	queue   []*ir.Function
	seen    map[ir.Value]bool
	offsets []int64 // of each local of the function at hand, from the pointer that it is based on
}

func surveyOf(s *side, g *ir.Global) survey {
	v := surveyor{side: s, queue: []*ir.Function{g.Body}, seen: map[ir.Value]bool{g.Address: true}}
	v.align, v.pointerAt, v.numberAt = 1, map[int64]bool{}, map[int64]bool{}
	for i, left := 0, maxSurveyed; i < len(v.queue); i++ {
		f := v.queue[i]
		if i > 0 {
			if f.NumValues() > left {
				continue
			}
			left -= f.NumValues()
		}
		v.offsets = make([]int64, f.NumValues())
		for b := range f.Blocks() {
			for in := range f.Instrs(b) {
				if !f.Op(in).IsDebug() {
					v.instruction(f, in)
				}
			}
		}
	}
	return v.survey
}

func (s *survey) addGlobals(names []string) {
	s.globals = append(s.globals, names...)
	slices.Sort(s.globals)
	s.globals = slices.Compact(s.globals)
}

// inFrame is the offset of pointers into allocas, which say nothing about inputs.
const inFrame = 1 << 62

func (v *surveyor) offsetOf(pointer ir.Value) int64 {
	if pointer.IsLocal() {
		return v.offsets[pointer]
	}
	return 0
}

func (v *surveyor) instruction(f *ir.Function, at ir.Value) {
	m, in, operands := f.Module, f.Instr(at), f.Operands(at)
	for _, operand := range operands {
		v.constant(operand)
	}
	v.looseFloats = v.looseFloats || in.Flags&looseFlags != 0
	for _, kind := range [...]ir.MDKind{ir.MDTBAA, ir.MDNoAlias, ir.MDInvariantLoad} {
		v.apart = v.apart || in.Attach != 0 && m.Attached(in.Attach, kind) != 0
	}
	switch in.Op {
	case ir.OpAlloca:
		v.offsets[at] = inFrame
	case ir.OpGEP:
		var offset address.Offset
		if v.offsets[at] = v.offsetOf(operands[0]); v.offsets[at] != inFrame && offset.AddGEP(f, at) {
			v.offsets[at] += offset.Constant
		}
	case ir.OpLoad:
		v.access(operands[0], m.StoreSize(in.Type), in.Align)
		if offset := v.offsetOf(operands[0]); offset != inFrame && m.Kind(in.Type) == ir.KindPointer {
			v.pointerAt[offset], v.needsPool = true, true
		} else if offset != inFrame {
			v.numberAt[offset] = true
		}
	case ir.OpStore:
		v.access(operands[1], m.StoreSize(f.TypeOf(operands[0])), in.Align)
	case ir.OpCall:
		v.call(f, at, operands)
	}
}

func (v *surveyor) call(f *ir.Function, at ir.Value, operands []ir.Value) {
	switch kind := f.IntrinsicOf(at); {
	case kind.IsTransfer() || kind.IsMemset():
		length, _ := f.Module.UintOf(operands[2])
		v.access(operands[0], length, f.ParamAlign(at, 0))
		if kind.IsTransfer() {
			v.access(operands[1], length, f.ParamAlign(at, 1))
		}
	case kind == ir.OtherIntrinsic:
		name := intrinsic.BaseName(f.Module.Str(f.CalledFunction(at).Name))
		v.looseFloats, v.invariant = v.looseFloats || name == "llvm.fmuladd", v.invariant || name == "llvm.invariant.start"
	}
	v.needsPool = v.needsPool || f.Module.Kind(f.TypeOf(at)) == ir.KindPointer && site{f, at}.isQuery()
}

func (v *surveyor) access(pointer ir.Value, size uint64, align ir.Align) {
	offset := v.offsetOf(pointer)
	if offset < -maxBuffer || offset > maxBuffer || size > maxBuffer {
		return
	}
	v.low, v.high = min(v.low, offset), max(v.high, offset+int64(size))
	v.align = max(v.align, min(align.Bytes(), maxAlign))
}

func (v *surveyor) constant(root ir.Value) {
	m := v.side.m
	for stack := []ir.Value{root}; len(stack) > 0; {
		c := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; !c.IsConst() || v.seen[c] {
			continue
		}
		v.seen[c] = true
		if n, ok := m.IntOf(c); ok {
			v.constants = append(v.constants, uint64(n))
		}
		switch g := m.GlobalOf(c); {
		case g == nil:
			stack = append(stack, m.ConstOperands(c)...)
		case g.Body != nil:
			v.queue = append(v.queue, g.Body)
		case g.Kind == ir.GlobalAlias:
			stack = append(stack, g.Init)
		case g.Kind == ir.GlobalVariable && (g.Flags&ir.IsConstant == 0 || g.IsDeclaration()):
			v.globals = append(v.globals, v.side.name(g))
		}
	}
}
