package ir

// AttrKind names an attribute.
type AttrKind uint8

// The attributes, in the order in which LLVM prints them: plain keywords, then those with a type
// (from AttrByRef), then those with other arguments (from AttrAlign), then strings.
const (
	NoAttr AttrKind = iota
	AttrAllocAlign
	AttrAllocatedPointer
	AttrAlwaysInline
	AttrBuiltin
	AttrCold
	AttrConvergent
	AttrCoroDestroyOnlyWhenComplete
	AttrCoroElideSafe
	AttrDeadOnReturn
	AttrDeadOnUnwind
	AttrDisableSanitizerInstrumentation
	AttrFnRetThunkExtern
	AttrHot
	AttrHybridPatchable
	AttrImmArg
	AttrInReg
	AttrInlineHint
	AttrJumpTable
	AttrMinSize
	AttrMustProgress
	AttrNaked
	AttrNest
	AttrNoAlias
	AttrNoBuiltin
	AttrNoCallback
	AttrNoCfCheck
	AttrNoCreateUndefOrPoison
	AttrNoDivergenceSource
	AttrNoDuplicate
	AttrNoExt
	AttrNoFree
	AttrNoImplicitFloat
	AttrNoInline
	AttrNoMerge
	AttrNoProfile
	AttrNoRecurse
	AttrNoRedZone
	AttrNoReturn
	AttrNoSanitizeBounds
	AttrNoSanitizeCoverage
	AttrNoSync
	AttrNoUndef
	AttrNoUnwind
	AttrNonLazyBind
	AttrNonNull
	AttrNullPointerIsValid
	AttrOptForFuzzing
	AttrOptimizeForDebugging
	AttrOptSize
	AttrOptNone
	AttrPresplitCoroutine
	AttrReadNone
	AttrReadOnly
	AttrReturned
	AttrReturnsTwice
	AttrSignExt
	AttrSafeStack
	AttrSanitizeAddress
	AttrSanitizeAllocToken
	AttrSanitizeHWAddress
	AttrSanitizeMemTag
	AttrSanitizeMemory
	AttrSanitizeNumericalStability
	AttrSanitizeRealtime
	AttrSanitizeRealtimeBlocking
	AttrSanitizeThread
	AttrSanitizeType
	AttrShadowCallStack
	AttrSkipProfile
	AttrSpeculatable
	AttrSpeculativeLoadHardening
	AttrStackProtect
	AttrStackProtectReq
	AttrStackProtectStrong
	AttrStrictFP
	AttrSwiftAsync
	AttrSwiftError
	AttrSwiftSelf
	AttrWillReturn
	AttrWritable
	AttrWriteOnly
	AttrZeroExt
	AttrByRef
	AttrByVal
	AttrElementType
	AttrInAlloca
	AttrPreallocated
	AttrSRet
	AttrAlign
	AttrAllocKind
	AttrAllocSize
	AttrCaptures
	AttrDereferenceable
	AttrDereferenceableOrNull
	AttrMemory
	AttrNoFPClass
	AttrAlignStack
	AttrUWTable
	AttrVScaleRange
	AttrRange
	AttrInitializes
	AttrString
)

// AttrPlaces says where an attribute may stand.
type AttrPlaces uint8

// The places of attributes.
const (
	OnFunction AttrPlaces = 1 << iota
	OnParam
	OnResult
)

func (k AttrKind) String() string { return attrKinds[k].keyword }

// Places returns where the attribute may stand.
func (k AttrKind) Places() AttrPlaces { return attrKinds[k].places }

// TakesType reports whether the attribute's value is a Type.
func (k AttrKind) TakesType() bool { return k >= AttrByRef && k <= AttrSRet }

var attrKinds = [...]struct {
	keyword string
	places  AttrPlaces
}{
	AttrAllocAlign:                      {"allocalign", OnParam},
	AttrAllocatedPointer:                {"allocptr", OnParam},
	AttrAlwaysInline:                    {"alwaysinline", OnFunction},
	AttrBuiltin:                         {"builtin", OnFunction},
	AttrCold:                            {"cold", OnFunction},
	AttrConvergent:                      {"convergent", OnFunction},
	AttrCoroDestroyOnlyWhenComplete:     {"coro_only_destroy_when_complete", OnFunction},
	AttrCoroElideSafe:                   {"coro_elide_safe", OnFunction},
	AttrDeadOnReturn:                    {"dead_on_return", OnParam},
	AttrDeadOnUnwind:                    {"dead_on_unwind", OnParam},
	AttrDisableSanitizerInstrumentation: {"disable_sanitizer_instrumentation", OnFunction},
	AttrFnRetThunkExtern:                {"fn_ret_thunk_extern", OnFunction},
	AttrHot:                             {"hot", OnFunction},
	AttrHybridPatchable:                 {"hybrid_patchable", OnFunction},
	AttrImmArg:                          {"immarg", OnParam},
	AttrInReg:                           {"inreg", OnParam | OnResult},
	AttrInlineHint:                      {"inlinehint", OnFunction},
	AttrJumpTable:                       {"jumptable", OnFunction},
	AttrMinSize:                         {"minsize", OnFunction},
	AttrMustProgress:                    {"mustprogress", OnFunction},
	AttrNaked:                           {"naked", OnFunction},
	AttrNest:                            {"nest", OnParam},
	AttrNoAlias:                         {"noalias", OnParam | OnResult},
	AttrNoBuiltin:                       {"nobuiltin", OnFunction},
	AttrNoCallback:                      {"nocallback", OnFunction},
	AttrNoCfCheck:                       {"nocf_check", OnFunction},
	AttrNoCreateUndefOrPoison:           {"nocreateundeforpoison", OnFunction},
	AttrNoDivergenceSource:              {"nodivergencesource", OnFunction},
	AttrNoDuplicate:                     {"noduplicate", OnFunction},
	AttrNoExt:                           {"noext", OnParam | OnResult},
	AttrNoFree:                          {"nofree", OnFunction | OnParam},
	AttrNoImplicitFloat:                 {"noimplicitfloat", OnFunction},
	AttrNoInline:                        {"noinline", OnFunction},
	AttrNoMerge:                         {"nomerge", OnFunction},
	AttrNoProfile:                       {"noprofile", OnFunction},
	AttrNoRecurse:                       {"norecurse", OnFunction},
	AttrNoRedZone:                       {"noredzone", OnFunction},
	AttrNoReturn:                        {"noreturn", OnFunction},
	AttrNoSanitizeBounds:                {"nosanitize_bounds", OnFunction},
	AttrNoSanitizeCoverage:              {"nosanitize_coverage", OnFunction},
	AttrNoSync:                          {"nosync", OnFunction},
	AttrNoUndef:                         {"noundef", OnParam | OnResult},
	AttrNoUnwind:                        {"nounwind", OnFunction},
	AttrNonLazyBind:                     {"nonlazybind", OnFunction},
	AttrNonNull:                         {"nonnull", OnParam | OnResult},
	AttrNullPointerIsValid:              {"null_pointer_is_valid", OnFunction},
	AttrOptForFuzzing:                   {"optforfuzzing", OnFunction},
	AttrOptimizeForDebugging:            {"optdebug", OnFunction},
	AttrOptSize:                         {"optsize", OnFunction},
	AttrOptNone:                         {"optnone", OnFunction},
	AttrPresplitCoroutine:               {"presplitcoroutine", OnFunction},
	AttrReadNone:                        {"readnone", OnParam},
	AttrReadOnly:                        {"readonly", OnParam},
	AttrReturned:                        {"returned", OnParam},
	AttrReturnsTwice:                    {"returns_twice", OnFunction},
	AttrSignExt:                         {"signext", OnParam | OnResult},
	AttrSafeStack:                       {"safestack", OnFunction},
	AttrSanitizeAddress:                 {"sanitize_address", OnFunction},
	AttrSanitizeAllocToken:              {"sanitize_alloc_token", OnFunction},
	AttrSanitizeHWAddress:               {"sanitize_hwaddress", OnFunction},
	AttrSanitizeMemTag:                  {"sanitize_memtag", OnFunction},
	AttrSanitizeMemory:                  {"sanitize_memory", OnFunction},
	AttrSanitizeNumericalStability:      {"sanitize_numerical_stability", OnFunction},
	AttrSanitizeRealtime:                {"sanitize_realtime", OnFunction},
	AttrSanitizeRealtimeBlocking:        {"sanitize_realtime_blocking", OnFunction},
	AttrSanitizeThread:                  {"sanitize_thread", OnFunction},
	AttrSanitizeType:                    {"sanitize_type", OnFunction},
	AttrShadowCallStack:                 {"shadowcallstack", OnFunction},
	AttrSkipProfile:                     {"skipprofile", OnFunction},
	AttrSpeculatable:                    {"speculatable", OnFunction},
	AttrSpeculativeLoadHardening:        {"speculative_load_hardening", OnFunction},
	AttrStackProtect:                    {"ssp", OnFunction},
	AttrStackProtectReq:                 {"sspreq", OnFunction},
	AttrStackProtectStrong:              {"sspstrong", OnFunction},
	AttrStrictFP:                        {"strictfp", OnFunction},
	AttrSwiftAsync:                      {"swiftasync", OnParam},
	AttrSwiftError:                      {"swifterror", OnParam},
	AttrSwiftSelf:                       {"swiftself", OnParam},
	AttrWillReturn:                      {"willreturn", OnFunction},
	AttrWritable:                        {"writable", OnParam},
	AttrWriteOnly:                       {"writeonly", OnParam},
	AttrZeroExt:                         {"zeroext", OnParam | OnResult},
	AttrByRef:                           {"byref", OnParam},
	AttrByVal:                           {"byval", OnParam},
	AttrElementType:                     {"elementtype", OnParam},
	AttrInAlloca:                        {"inalloca", OnParam},
	AttrPreallocated:                    {"preallocated", OnFunction | OnParam},
	AttrSRet:                            {"sret", OnParam},
	AttrAlign:                           {"align", OnParam | OnResult},
	AttrAllocKind:                       {"allockind", OnFunction},
	AttrAllocSize:                       {"allocsize", OnFunction},
	AttrCaptures:                        {"captures", OnParam},
	AttrDereferenceable:                 {"dereferenceable", OnParam | OnResult},
	AttrDereferenceableOrNull:           {"dereferenceable_or_null", OnParam | OnResult},
	AttrMemory:                          {"memory", OnFunction},
	AttrNoFPClass:                       {"nofpclass", OnParam | OnResult},
	AttrAlignStack:                      {"alignstack", OnFunction | OnParam | OnResult},
	AttrUWTable:                         {"uwtable", OnFunction},
	AttrVScaleRange:                     {"vscale_range", OnFunction},
	AttrRange:                           {"range", OnParam | OnResult},
	AttrInitializes:                     {"initializes", OnParam},
	AttrString:                          {"", OnFunction | OnParam | OnResult},
}
