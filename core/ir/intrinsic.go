package ir

// Intrinsic identifies a function that the language defines. See core/intrinsic for declaring one.
type Intrinsic uint8

// The intrinsics that passes single out. The rest are OtherIntrinsic, and go by intrinsic.BaseName.
// Memory intrinsics take (destination, source or byte, length, is volatile); lifetime markers take the pointer alone.
const (
	NotIntrinsic Intrinsic = iota
	OtherIntrinsic
	MisfitIntrinsic // declared with a type that does not fit its name; valid only if never called
	Memcpy
	MemcpyInline
	Memmove
	Memset
	MemsetInline
	LifetimeStart
	LifetimeEnd
	Assume
	PseudoProbe
	FakeUse
	LaunderInvariantGroup
	StripInvariantGroup
	NoAliasScopeDecl
)

// IsTransfer reports whether the intrinsic copies memory.
func (i Intrinsic) IsTransfer() bool { return i >= Memcpy && i <= Memmove }

// IsMemset reports whether the intrinsic fills memory with a byte.
func (i Intrinsic) IsMemset() bool { return i == Memset || i == MemsetInline }

// IsLifetime reports whether the intrinsic starts or ends the life of an alloca.
func (i Intrinsic) IsLifetime() bool { return i == LifetimeStart || i == LifetimeEnd }
