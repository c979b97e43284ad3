package ir

// MDKind is the name under which a node is attached, such as !tbaa.
type MDKind uint32

// The kinds that LLVM knows, in the order in which they print. Others follow in order of first mention.
const (
	MDDbg MDKind = iota + 1
	MDTBAA
	MDProf
	MDFPMath
	MDRange
	MDTBAAStruct
	MDInvariantLoad
	MDAliasScope
	MDNoAlias
	MDNonTemporal
	MDParallelLoopAccess
	MDNonNull
	MDDereferenceable
	MDDereferenceableOrNull
	MDMakeImplicit
	MDUnpredictable
	MDInvariantGroup
	MDAlign
	MDLoop
	MDType
	MDSectionPrefix
	MDAbsoluteSymbol
	MDAssociated
	MDCallees
	MDIrrLoop
	MDAccessGroup
	MDCallback
	MDPreserveAccessIndex
	MDVCallVisibility
	MDNoUndef
	MDAnnotation
	MDNoSanitize
	MDFuncSanitize
	MDExclude
	MDMemProf
	MDCallSite
	MDKCFIType
	MDPCSections
	MDAssignID
	MDCoroOutsideFrame
	MDMMRA
	MDNoAliasAddrSpace
	MDCalleeType
	MDNoFree
	MDCaptures
	MDAllocToken
	MDImplicitRef
)

var fixedKindNames = [MDImplicitRef]string{
	"dbg", "tbaa", "prof", "fpmath", "range", "tbaa.struct", "invariant.load", "alias.scope", "noalias", "nontemporal",
	"llvm.mem.parallel_loop_access", "nonnull", "dereferenceable", "dereferenceable_or_null", "make.implicit",
	"unpredictable", "invariant.group", "align", "llvm.loop", "type", "section_prefix", "absolute_symbol", "associated",
	"callees", "irr_loop", "llvm.access.group", "callback", "llvm.preserve.access.index", "vcall_visibility", "noundef",
	"annotation", "nosanitize", "func_sanitize", "exclude", "memprof", "callsite", "kcfi_type", "pcsections",
	"DIAssignID", "coro.outside.frame", "mmra", "noalias.addrspace", "callee_type", "nofree", "captures", "alloc_token",
	"implicit.ref",
}

// KindNamed returns the attachment kind with a name.
func (m *Module) KindNamed(name string) MDKind { return MDKind(m.kinds.intern(name)) }

// KindName returns the name of an attachment kind.
func (m *Module) KindName(kind MDKind) string { return m.kinds.texts[kind] }

// Attachments is an interned list of attached nodes, sorted by kind. The zero value is empty.
type Attachments uint32

// NumAttached counts the attached nodes.
func (m *Module) NumAttached(a Attachments) int { return len(m.attachments.at(uint32(a))) / 2 }

// AttachedAt returns attachment i.
func (m *Module) AttachedAt(a Attachments, i int) (MDKind, MD) {
	pairs := m.attachments.at(uint32(a))
	return MDKind(pairs[2*i]), pairs[2*i+1]
}

// Attached returns the first node of a kind, or the null MD.
func (m *Module) Attached(a Attachments, kind MDKind) MD {
	pairs := m.attachments.at(uint32(a))
	for i := 0; i < len(pairs); i += 2 {
		if MDKind(pairs[i]) == kind {
			return pairs[i+1]
		}
	}
	return 0
}

// WithAttached returns a with node as the only one of its kind. A null node removes the kind.
func (m *Module) WithAttached(a Attachments, kind MDKind, node MD) Attachments {
	return m.attach(a, kind, node, false)
}

// AddAttached returns a with node after any others of its kind. Only globals may repeat a kind.
func (m *Module) AddAttached(a Attachments, kind MDKind, node MD) Attachments {
	return m.attach(a, kind, node, true)
}

func (m *Module) attach(a Attachments, kind MDKind, node MD, keepSameKind bool) Attachments {
	var buffer [16]MD
	pairs, rest := buffer[:0], m.attachments.at(uint32(a))
	for ; len(rest) > 0 && MDKind(rest[0]) <= kind; rest = rest[2:] {
		if keepSameKind || MDKind(rest[0]) < kind {
			pairs = append(pairs, rest[0], rest[1])
		}
	}
	if node != 0 {
		pairs = append(pairs, MD(kind), node)
	}
	id, _ := m.attachments.intern(append(pairs, rest...))
	return Attachments(id)
}
