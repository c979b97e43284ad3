package ir

// Op is an instruction's operation.
type Op uint8

// The operations, each with the order of its operands.
const (
	OpNone Op = iota // an erased instruction

	OpRet         // [value]
	OpBr          // dest, or condition, true dest, false dest
	OpSwitch      // value, default dest, (case, dest)...
	OpIndirectBr  // address, dest...
	OpResume      // value
	OpUnreachable // none
	OpCleanupRet  // pad, [unwind dest]
	OpCatchRet    // pad, dest
	OpCatchSwitch // parent pad, [unwind dest, if FlagUnwinds], handler...
	OpInvoke      // argument..., bundle operand..., normal dest, unwind dest, callee
	OpCallBr      // argument..., bundle operand..., default dest, indirect dest..., callee
	OpCall        // argument..., bundle operand..., callee

	OpAdd
	OpSub
	OpMul
	OpUDiv
	OpSDiv
	OpURem
	OpSRem
	OpShl
	OpLShr
	OpAShr
	OpAnd
	OpOr
	OpXor
	OpFAdd
	OpFSub
	OpFMul
	OpFDiv
	OpFRem

	OpTrunc
	OpZExt
	OpSExt
	OpFPToUI
	OpFPToSI
	OpUIToFP
	OpSIToFP
	OpFPTrunc
	OpFPExt
	OpPtrToInt
	OpPtrToAddr
	OpIntToPtr
	OpBitCast
	OpAddrSpaceCast

	OpAlloca    // count
	OpLoad      // pointer
	OpStore     // value, pointer
	OpGEP       // pointer, index...
	OpFence     // none
	OpCmpXchg   // pointer, expected, new
	OpAtomicRMW // pointer, value

	OpFNeg
	OpICmp
	OpFCmp
	OpPhi    // (value, block)...
	OpSelect // condition, true value, false value
	OpFreeze
	OpVAArg
	OpExtractElement // vector, index
	OpInsertElement  // vector, element, index
	OpShuffleVector  // vector, vector, constant mask
	OpExtractValue   // aggregate; the indices are in List
	OpInsertValue    // aggregate, element; the indices are in List
	OpLandingPad     // clause...; an array is a filter, anything else a catch
	OpCatchPad       // catchswitch, argument...
	OpCleanupPad     // parent pad, argument...

	OpArgument // a parameter of the function; in no block

	// Debug records stand in a block like instructions, but their operands are not uses: see FirstDebugUse.
	OpDbgValue        // variable, expression, location...
	OpDbgDeclare      // variable, expression, location...
	OpDbgDeclareValue // variable, expression, location...
	OpDbgAssign       // variable, expression, assign id, address expression, address, location...
	OpDbgLabel        // label
	OpLocalMetadata   // local; stands for the call operand "metadata T %local", and is in no block

	NumOps
)

var opNames = [NumOps]string{
	"<erased>", "ret", "br", "switch", "indirectbr", "resume", "unreachable", "cleanupret", "catchret", "catchswitch",
	"invoke", "callbr", "call",
	"add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor",
	"fadd", "fsub", "fmul", "fdiv", "frem",
	"trunc", "zext", "sext", "fptoui", "fptosi", "uitofp", "sitofp", "fptrunc", "fpext",
	"ptrtoint", "ptrtoaddr", "inttoptr", "bitcast", "addrspacecast",
	"alloca", "load", "store", "getelementptr", "fence", "cmpxchg", "atomicrmw",
	"fneg", "icmp", "fcmp", "phi", "select", "freeze", "va_arg", "extractelement", "insertelement", "shufflevector",
	"extractvalue", "insertvalue", "landingpad", "catchpad", "cleanuppad",
	"argument", "#dbg_value", "#dbg_declare", "#dbg_declare_value", "#dbg_assign", "#dbg_label", "metadata",
}

func (op Op) String() string { return opNames[op] }

// IsTerminator reports whether op ends a block.
func (op Op) IsTerminator() bool { return op >= OpRet && op <= OpCallBr }

// IsCall reports whether op is call, invoke or callbr.
func (op Op) IsCall() bool { return op >= OpInvoke && op <= OpCall }

// IsBinary reports whether op is arithmetic or logic on two operands.
func (op Op) IsBinary() bool { return op >= OpAdd && op <= OpFRem }

// IsCast reports whether op is a conversion.
func (op Op) IsCast() bool { return op >= OpTrunc && op <= OpAddrSpaceCast }

// IsPad reports whether op receives an exception.
func (op Op) IsPad() bool { return op >= OpLandingPad && op <= OpCleanupPad || op == OpCatchSwitch }

// IsDebug reports whether op is a debug record, or otherwise refers to values without using them.
func (op Op) IsDebug() bool { return op >= OpDbgValue }

// Flags are the keywords that qualify an instruction or a constant expression.
type Flags uint32

// The flags. FlagInBounds always comes with FlagNUSW.
const (
	FlagInBounds Flags = 1 << iota
	FlagNUSW
	FlagNUW
	FlagNSW
	FlagExact
	FlagDisjoint
	FlagNNeg
	FlagSameSign
	FlagReassoc
	FlagNNaN
	FlagNInf
	FlagNSZ
	FlagARcp
	FlagContract
	FlagAFn
	FlagVolatile
	FlagWeak
	FlagInAlloca
	FlagSwiftError
	FlagCleanup // of a landingpad
	FlagUnwinds // a catchswitch has an unwind destination; inline assembly may throw
	FlagTail
	FlagMustTail
	FlagNoTail
	FlagArgList // a debug record's locations are a DIArgList
	FlagSideEffect
	FlagAlignStack
	FlagIntelDialect

	// FlagsInBounds is what the keyword inbounds sets.
	FlagsInBounds = FlagInBounds | FlagNUSW
	// FlagsFast is what the keyword fast sets.
	FlagsFast = FlagReassoc | FlagNNaN | FlagNInf | FlagNSZ | FlagARcp | FlagContract | FlagAFn
)

// Predicate is the condition of a comparison.
type Predicate uint8

// The predicates. The bits of a float predicate mean equal, greater, less and unordered.
const (
	FloatFalse Predicate = iota
	FloatOEQ
	FloatOGT
	FloatOGE
	FloatOLT
	FloatOLE
	FloatONE
	FloatORD
	FloatUNO
	FloatUEQ
	FloatUGT
	FloatUGE
	FloatULT
	FloatULE
	FloatUNE
	FloatTrue
	IntEQ
	IntNE
	IntUGT
	IntUGE
	IntULT
	IntULE
	IntSGT
	IntSGE
	IntSLT
	IntSLE
	NumPredicates
)

var predicateNames = [NumPredicates]string{
	"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true",
	"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle",
}

func (p Predicate) String() string { return predicateNames[p] }

// Ordering is the memory ordering of an atomic operation.
type Ordering uint8

// The orderings.
const (
	NotAtomic Ordering = iota
	Unordered
	Monotonic
	Acquire
	Release
	AcqRel
	SeqCst
	NumOrderings
)

var orderingNames = [NumOrderings]string{"", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"}

func (o Ordering) String() string { return orderingNames[o] }

// RMWOp is the operation of an atomicrmw.
type RMWOp uint8

// The operations of atomicrmw.
const (
	RMWXchg RMWOp = iota
	RMWAdd
	RMWSub
	RMWAnd
	RMWNand
	RMWOr
	RMWXor
	RMWMax
	RMWMin
	RMWUMax
	RMWUMin
	RMWUIncWrap
	RMWUDecWrap
	RMWUSubCond
	RMWUSubSat
	RMWFAdd
	RMWFSub
	RMWFMax
	RMWFMin
	RMWFMaximum
	RMWFMinimum
	NumRMWOps
)

var rmwNames = [NumRMWOps]string{
	"xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin",
	"uinc_wrap", "udec_wrap", "usub_cond", "usub_sat", "fadd", "fsub", "fmax", "fmin", "fmaximum", "fminimum",
}

func (op RMWOp) String() string { return rmwNames[op] }
