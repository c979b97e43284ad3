package dxil

import (
	"slices"
	"strings"

	"splinter/core/ir"
)

// opcode is the number of a DXIL operation: the first argument of its dx.op call.
type opcode uint8

// The operations that the back end makes other than one for one from an intrinsic.
const (
	opCreateHandle            opcode = 57
	opCBufferLoadLegacy       opcode = 59
	opBufferLoad              opcode = 68
	opBufferStore             opcode = 69
	opBufferUpdateCounter     opcode = 70
	opCheckAccessFullyMapped  opcode = 71
	opGetDimensions           opcode = 72
	opBarrier                 opcode = 80
	opMakeDouble              opcode = 101
	opSplitDouble             opcode = 102
	opWaveActiveBallot        opcode = 116
	opRawBufferLoad           opcode = 139
	opRawBufferStore          opcode = 140
	opAnnotateHandle          opcode = 216
	opCreateHandleFromBinding opcode = 217
	opDot2                    opcode = 54 // and the next two, for three and four lanes
)

// operation describes the opcodes from first to last. All opcodes of a class share one function
// for each overload, named dx.op.CLASS.OVERLOAD.
type operation struct {
	first, last opcode
	class       string
	result      byte   // see resultType
	overloads   string // letters of scalarLetters; empty if the name has no suffix
	access      ir.Access
	minor       int // the least shader model
}

const (
	reads  = ir.Reads
	writes = ir.ReadsAndWrites // also for what must not move or vanish, such as wave operations
)

var operations = []operation{
	{6, 7, "unary", 'T', "hfd", 0, 0},
	{8, 11, "isSpecialFloat", 'b', "hf", 0, 0},
	{12, 29, "unary", 'T', "hf", 0, 0},
	{30, 30, "unary", 'T', "wil", 0, 0},
	{31, 34, "unaryBits", 'i', "wil", 0, 0},
	{35, 36, "binary", 'T', "hfd", 0, 0},
	{37, 40, "binary", 'T', "wil", 0, 0},
	{46, 46, "tertiary", 'T', "hfd", 0, 0},
	{48, 49, "tertiary", 'T', "wil", 0, 0},
	{54, 54, "dot2", 'T', "hf", 0, 0},
	{55, 55, "dot3", 'T', "hf", 0, 0},
	{56, 56, "dot4", 'T', "hf", 0, 0},
	{57, 57, "createHandle", 'H', "", reads, 0},
	{59, 59, "cbufferLoadLegacy", 'C', "hfdwil", reads, 0},
	{68, 68, "bufferLoad", 'R', "hfwi", reads, 0},
	{69, 69, "bufferStore", 'v', "hfwi", writes, 0},
	{70, 70, "bufferUpdateCounter", 'i', "", writes, 0},
	{71, 71, "checkAccessFullyMapped", 'b', "i", reads, 0},
	{72, 72, "getDimensions", 'D', "", reads, 0},
	{80, 80, "barrier", 'v', "", writes, 0},
	{93, 93, "threadId", 'i', "i", 0, 0},
	{94, 94, "groupId", 'i', "i", 0, 0},
	{95, 95, "threadIdInGroup", 'i', "i", 0, 0},
	{96, 96, "flattenedThreadIdInGroup", 'i', "i", 0, 0},
	{101, 101, "makeDouble", 'T', "d", 0, 0},
	{102, 102, "splitDouble", 'S', "d", 0, 0},
	{110, 110, "waveIsFirstLane", 'b', "", writes, 0},
	{111, 111, "waveGetLaneIndex", 'i', "", reads, 0},
	{112, 112, "waveGetLaneCount", 'i', "", 0, 0},
	{113, 113, "waveAnyTrue", 'b', "", writes, 0},
	{114, 114, "waveAllTrue", 'b', "", writes, 0},
	{116, 116, "waveActiveBallot", 'F', "", writes, 0},
	{117, 117, "waveReadLaneAt", 'T', "hfdbwil", writes, 0},
	{119, 119, "waveActiveOp", 'T', "hfdwil", writes, 0},
	{135, 135, "waveAllOp", 'i', "", writes, 0},
	{139, 139, "rawBufferLoad", 'R', "hfdwil", reads, 2},
	{140, 140, "rawBufferStore", 'v', "hfdwil", writes, 2},
	{162, 162, "dot2AddHalf", 'T', "f", 0, 4},
	{163, 164, "dot4AddPacked", 'T', "i", 0, 4},
	{216, 216, "annotateHandle", 'H', "", 0, 6},
	{217, 217, "createHandleFromBinding", 'H', "", 0, 6},
}

// scalarLetters spells scalarTypes in the tables, and scalarSuffixes in the names of overloads.
const scalarLetters = "hfdbwilcv"

var (
	scalarTypes    = []ir.Type{ir.Half, ir.Float, ir.Double, ir.I1, ir.I16, ir.I32, ir.I64, ir.I8, ir.Void}
	scalarSuffixes = []string{".f16", ".f32", ".f64", ".i1", ".i16", ".i32", ".i64"}
)

func scalarNamed(letter byte) ir.Type { return scalarTypes[strings.IndexByte(scalarLetters, letter)] }

func operationOf(code opcode) *operation {
	i, _ := slices.BinarySearchFunc(operations, code, func(o operation, code opcode) int { return int(o.last) - int(code) })
	return &operations[i]
}

// op calls a DXIL operation. The overload is ignored where there is none, or only one.
func (s *shader) op(code opcode, overload ir.Type, args ...ir.Value) ir.Value {
	o, suffix := operationOf(code), ""
	if len(o.overloads) == 1 {
		overload = scalarNamed(o.overloads[0])
	}
	if o.overloads != "" {
		i := slices.Index(scalarTypes, overload)
		if i < 0 || strings.IndexByte(o.overloads, scalarLetters[i]) < 0 {
			s.refuse("this needs DXIL's operation for %s, which has no form for %s", s.lowering, s.m.TypeString(overload))
			i = 0
		}
		suffix = scalarSuffixes[i]
	}
	if s.minor < o.minor {
		s.refuse("%s needs shader model 6.%d", s.lowering, o.minor)
	}
	if strings.HasPrefix(o.class, "wave") {
		s.flags |= flagWaveOps
	}
	effects := s.effects(o.access)
	if code == opBarrier {
		effects = s.m.WithAttr(effects, ir.Attr{Kind: ir.AttrNoDuplicate})
	}
	var buffer [12]ir.Value
	all := append(append(buffer[:0], s.i32(int64(code))), args...)
	return s.callDX("dx.op."+o.class+suffix, effects, s.resultType(o.result, overload, suffix), all...)
}

func (s *shader) resultType(letter byte, t ir.Type, suffix string) ir.Type {
	switch letter {
	case 'T':
		return t
	case 'H':
		return s.handleType()
	case 'R':
		return s.namedStruct("dx.types.ResRet"+suffix, t, t, t, t, ir.I32)
	case 'C':
		row := slices.Repeat([]ir.Type{t}, rowBytes/int(s.m.AllocSize(t)))
		if len(row) == 8 {
			suffix += ".8"
		}
		return s.namedStruct("dx.types.CBufRet"+suffix, row...)
	case 'D':
		return s.namedStruct("dx.types.Dimensions", ir.I32, ir.I32, ir.I32, ir.I32)
	case 'F':
		return s.namedStruct("dx.types.fouri32", ir.I32, ir.I32, ir.I32, ir.I32)
	case 'S':
		return s.namedStruct("dx.types.splitdouble", ir.I32, ir.I32)
	}
	return scalarNamed(letter)
}
