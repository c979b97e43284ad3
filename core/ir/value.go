package ir

// Value is an operand: a local (argument or instruction), a block, a constant or metadata.
// A local is its own index into the function, so it can index side tables directly.
type Value uint32

// NoValue is the absence of a value.
const NoValue Value = 0

const (
	valueTagShift       = 30
	valueIndex    Value = 1<<valueTagShift - 1
	blockTag      Value = 1 << valueTagShift
	constTag      Value = 2 << valueTagShift
	metadataTag   Value = 3 << valueTagShift
)

// IsLocal reports whether v is an argument or an instruction.
func (v Value) IsLocal() bool { return v-1 < valueIndex }

// IsBlock reports whether v is a label.
func (v Value) IsBlock() bool { return v&^valueIndex == blockTag }

// IsConst reports whether v is a constant, which the address of a global is too.
func (v Value) IsConst() bool { return v&^valueIndex == constTag }

// IsMetadata reports whether v is metadata used as an operand.
func (v Value) IsMetadata() bool { return v >= metadataTag }

// Index returns the dense number of v among the values of its kind.
func (v Value) Index() int { return int(v & valueIndex) }

// Block returns the block that a label names.
func (v Value) Block() Block { return Block(v & valueIndex) }

// Metadata returns the metadata that an operand wraps.
func (v Value) Metadata() MD { return MD(v & valueIndex) }

// Block is a basic block of one function. Ids are dense but say nothing about order.
type Block uint32

// NoBlock is the absence of a block.
const NoBlock Block = 0

// Value returns the block as an operand.
func (b Block) Value() Value { return Value(b) | blockTag }
