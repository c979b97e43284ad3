package syntax

import "splinter/core/ir"

// keyword says what a word can mean. One word may mean several things: which, depends on where it stands.
type keyword struct {
	text string
	tail uint64 // the last eight bytes, as the lexer packs them

	op         ir.Op
	attr       ir.AttrKind
	node       ir.NodeKind
	typ        ir.Type
	flags      ir.Flags
	global     ir.GlobalFlags
	linkage    ir.Linkage
	isLinkage  bool
	visibility ir.Visibility
}

var linkageNames = [...]string{
	"external", "private", "internal", "available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr", "common",
	"appending", "extern_weak",
}

var visibilityNames = [...]string{"default", "hidden", "protected"}

var threadModeNames = [...]string{ir.LocalDynamic: "localdynamic", ir.InitialExec: "initialexec", ir.LocalExec: "localexec"}

type spelled[T any] struct {
	text  string
	value T
}

// instrFlags are in printing order. A wider spelling comes before those that it includes.
var instrFlags = []spelled[ir.Flags]{
	{"inalloca", ir.FlagInAlloca}, {"swifterror", ir.FlagSwiftError}, {"weak", ir.FlagWeak}, {"volatile", ir.FlagVolatile},
	{"fast", ir.FlagsFast}, {"reassoc", ir.FlagReassoc}, {"nnan", ir.FlagNNaN}, {"ninf", ir.FlagNInf}, {"nsz", ir.FlagNSZ},
	{"arcp", ir.FlagARcp}, {"contract", ir.FlagContract}, {"afn", ir.FlagAFn},
	{"inbounds", ir.FlagsInBounds}, {"nusw", ir.FlagNUSW}, {"nuw", ir.FlagNUW}, {"nsw", ir.FlagNSW}, {"exact", ir.FlagExact},
	{"disjoint", ir.FlagDisjoint}, {"nneg", ir.FlagNNeg}, {"samesign", ir.FlagSameSign},
}

var tailFlags = []spelled[ir.Flags]{{"tail", ir.FlagTail}, {"musttail", ir.FlagMustTail}, {"notail", ir.FlagNoTail}}

var asmFlags = []spelled[ir.Flags]{
	{"sideeffect", ir.FlagSideEffect}, {"alignstack", ir.FlagAlignStack}, {"inteldialect", ir.FlagIntelDialect}, {"unwind", ir.FlagUnwinds},
}

var globalFlags = []spelled[ir.GlobalFlags]{
	{"dso_local", ir.DSOLocal}, {"dllimport", ir.DLLImport}, {"dllexport", ir.DLLExport}, {"unnamed_addr", ir.UnnamedAddr},
	{"local_unnamed_addr", ir.LocalUnnamedAddr}, {"externally_initialized", ir.ExternallyInitialized},
	{"no_sanitize_address", ir.NoSanitizeAddress}, {"no_sanitize_hwaddress", ir.NoSanitizeHWAddress},
	{"sanitize_memtag", ir.SanitizeMemtag}, {"sanitize_address_dyninit", ir.SanitizeAddressDynInit},
}

const (
	dllFlags       = ir.DLLImport | ir.DLLExport
	unnamedFlags   = ir.UnnamedAddr | ir.LocalUnnamedAddr
	sanitizerFlags = ir.NoSanitizeAddress | ir.NoSanitizeHWAddress | ir.SanitizeMemtag | ir.SanitizeAddressDynInit
)

var captureNames = []spelled[uint64]{
	{"address", uint64(ir.CapturesAddress)}, {"address_is_null", uint64(ir.CapturesAddressIsNull)},
	{"provenance", uint64(ir.CapturesProvenance)}, {"read_provenance", uint64(ir.CapturesReadProvenance)},
}

var allocKindNames = []spelled[uint64]{{"alloc", 1}, {"realloc", 2}, {"free", 4}, {"uninitialized", 8}, {"zeroed", 16}, {"aligned", 32}}

var floatClassNames = []spelled[uint64]{
	{"all", 1023}, {"nan", 3}, {"snan", 1}, {"qnan", 2}, {"inf", 516}, {"ninf", 4}, {"pinf", 512}, {"zero", 96}, {"nzero", 32},
	{"pzero", 64}, {"sub", 144}, {"nsub", 16}, {"psub", 128}, {"norm", 264}, {"nnorm", 8}, {"pnorm", 256},
}

// allowedFlags gives the flags that may follow each opcode.
var allowedFlags = [ir.NumOps]ir.Flags{
	ir.OpAdd: wrapFlags, ir.OpSub: wrapFlags, ir.OpMul: wrapFlags, ir.OpShl: wrapFlags, ir.OpTrunc: wrapFlags,
	ir.OpUDiv: ir.FlagExact, ir.OpSDiv: ir.FlagExact, ir.OpLShr: ir.FlagExact, ir.OpAShr: ir.FlagExact,
	ir.OpOr: ir.FlagDisjoint, ir.OpZExt: ir.FlagNNeg, ir.OpUIToFP: ir.FlagNNeg, ir.OpICmp: ir.FlagSameSign,
	ir.OpFAdd: ir.FlagsFast, ir.OpFSub: ir.FlagsFast, ir.OpFMul: ir.FlagsFast, ir.OpFDiv: ir.FlagsFast, ir.OpFRem: ir.FlagsFast,
	ir.OpFNeg: ir.FlagsFast, ir.OpFCmp: ir.FlagsFast, ir.OpFPTrunc: ir.FlagsFast, ir.OpFPExt: ir.FlagsFast,
	ir.OpPhi: ir.FlagsFast, ir.OpSelect: ir.FlagsFast, ir.OpCall: ir.FlagsFast,
	ir.OpGEP: ir.FlagsInBounds | ir.FlagNUW, ir.OpAlloca: ir.FlagInAlloca | ir.FlagSwiftError,
	ir.OpLoad: ir.FlagVolatile, ir.OpStore: ir.FlagVolatile, ir.OpAtomicRMW: ir.FlagVolatile, ir.OpCmpXchg: ir.FlagWeak | ir.FlagVolatile,
}

const wrapFlags = ir.FlagNUW | ir.FlagNSW

// keywords is an array of meanings with an open-addressed index. Entry 0 means nothing.
var (
	keywords     [512]keyword
	keywordSlots [1 << keywordSlotBits]uint16
)

const keywordSlotBits = 11

func keywordSlot(tail uint64) uint64 { return tail * 0x9e3779b97f4a7c15 >> (64 - keywordSlotBits) }

func init() {
	count := uint16(0)
	word := func(text string) *keyword {
		var tail uint64
		for i := range len(text) {
			tail = tail<<8 | uint64(text[i])
		}
		slot := keywordSlot(tail)
		for keywordSlots[slot] != 0 && keywords[keywordSlots[slot]].text != text {
			slot = (slot + 1) % uint64(len(keywordSlots))
		}
		if keywordSlots[slot] == 0 {
			count++
			keywordSlots[slot], keywords[count] = count, keyword{text: text, tail: tail}
		}
		return &keywords[keywordSlots[slot]]
	}
	for op := ir.OpRet; op < ir.OpArgument; op++ {
		word(op.String()).op = op
	}
	for op := ir.OpDbgValue; op <= ir.OpDbgLabel; op++ {
		word(op.String()[1:]).op = op
	}
	for kind := ir.NoAttr + 1; kind < ir.AttrString; kind++ {
		word(kind.String()).attr = kind
	}
	for _, old := range oldMemoryAttrs {
		if k := word(old.text); k.attr == ir.NoAttr {
			k.attr = ir.AttrMemory
		}
	}
	word("nocapture").attr = ir.AttrCaptures
	for kind := ir.DIExpression; kind < ir.NumNodeKinds; kind++ {
		word(kind.Schema().Name).node = kind
	}
	for t := ir.Void; t <= ir.Ptr; t++ {
		word(ir.FixedTypeNames[t]).typ = t
	}
	for _, flag := range append(tailFlags, instrFlags...) {
		word(flag.text).flags = flag.value
	}
	for _, flag := range globalFlags {
		word(flag.text).global = flag.value
	}
	for linkage, name := range linkageNames {
		word(name).linkage, word(name).isLinkage = ir.Linkage(linkage), true
	}
	for old, linkage := range map[string]ir.Linkage{"linker_private": ir.Private, "linker_private_weak": ir.Private, "linkonce_odr_auto_hide": ir.LinkOnceODR} {
		word(old).linkage, word(old).isLinkage = linkage, true
	}
	for visibility, name := range visibilityNames {
		word(name).visibility = ir.Visibility(visibility)
	}
}
