package ir

import (
	"iter"

	"splinter/core/diag"
)

// Instr is an instruction, a debug record or an argument. Its operands are in Function.Operands.
type Instr struct {
	Op    Op
	Align Align // of an alloca or a memory access
	// Mode holds a Predicate, a CallConv, or an atomic's orderings and operation; see the accessors.
	Mode  uint16
	Flags Flags
	Type  Type // of the result; Void if there is none
	// ElemType is what an alloca allocates, what a GEP indexes, or the function type of a call.
	ElemType Type
	Attrs    AttrList // of a call
	// List holds the indices of extractvalue and insertvalue, a call's operand bundles as (tag Sym,
	// operand count) pairs, or the Sym of an atomic's synchronization scope.
	List   List
	Loc    MD          // the !dbg location
	Attach Attachments // all other attached metadata
	Pos    diag.Pos    // where in the source it came from

	name                    uint32
	block                   Block
	prev, next              Value
	first, count            Use
	firstUse, firstDebugUse Use
}

// Predicate returns the condition of icmp or fcmp.
func (in *Instr) Predicate() Predicate { return Predicate(in.Mode) }

// CallConv returns the convention of a call.
func (in *Instr) CallConv() CallConv { return CallConv(in.Mode) }

// AtomicMode packs the Mode of a load, store, fence, cmpxchg or atomicrmw.
func AtomicMode(ordering, onFailure Ordering, op RMWOp) uint16 {
	return uint16(ordering) | uint16(onFailure)<<4 | uint16(op)<<8
}

// Ordering returns the ordering of a load, store, fence, cmpxchg or atomicrmw.
func (in *Instr) Ordering() Ordering { return Ordering(in.Mode & 15) }

// FailureOrdering returns the ordering of a cmpxchg that finds another value.
func (in *Instr) FailureOrdering() Ordering { return Ordering(in.Mode >> 4 & 15) }

// RMWOp returns the operation of an atomicrmw.
func (in *Instr) RMWOp() RMWOp { return RMWOp(in.Mode >> 8) }

// IsVolatile reports whether a memory access is volatile.
func (in *Instr) IsVolatile() bool { return in.Flags&FlagVolatile != 0 }

// IsSimple reports whether a load or store is neither volatile nor atomic.
func (in *Instr) IsSimple() bool { return in.Mode == 0 && !in.IsVolatile() }

type blockInfo struct {
	name        uint32
	pos         diag.Pos
	first, last Value
	prev, next  Block
	firstUse    Use
}

// Function is the body of a function: arguments, blocks and instructions.
type Function struct {
	Module *Module
	Global *Global

	instrs   []Instr
	operands []Value
	links    []useLink // parallel to operands
	// blocks[0] is the head of the circular list of placed blocks.
	blocks  []blockInfo
	numArgs int
	nameTable
}

// NewFunction returns an empty body for g, with unnamed arguments, and makes it g's body.
func NewFunction(m *Module, g *Global) *Function {
	f := &Function{}
	f.Reset(m, g)
	return f
}

// Reset is NewFunction in the storage of a body that is no longer needed.
func (f *Function) Reset(m *Module, g *Global) {
	if f.Global != nil && f.Global.Body == f {
		f.Global.Body = nil
	}
	f.Module, f.Global = m, g
	g.Body, g.HasBody = f, true
	f.instrs = append(f.instrs[:0], Instr{})
	f.operands = append(f.operands[:0], NoValue)
	f.links = append(f.links[:0], useLink{})
	f.blocks = append(f.blocks[:0], blockInfo{})
	f.resetNames()
	params := m.types[g.ValueType].Members
	f.numArgs = len(params)
	for _, t := range params {
		f.instrs = append(f.instrs, Instr{Op: OpArgument, Type: t, Pos: g.Pos})
	}
}

// NumArgs counts the arguments.
func (f *Function) NumArgs() int { return f.numArgs }

// Arg returns argument i, counted from 0.
func (f *Function) Arg(i int) Value { return Value(i + 1) }

// NumValues bounds the ids of locals, erased ones included. Ids are never reused.
func (f *Function) NumValues() int { return len(f.instrs) }

// NumBlocks bounds the ids of blocks, removed ones included.
func (f *Function) NumBlocks() int { return len(f.blocks) }

// Instr returns the local v. The pointer is good only until the next instruction is made.
func (f *Function) Instr(v Value) *Instr { return &f.instrs[v] }

// Op returns the operation of v, which is OpNone for erased instructions and for values that are not local.
func (f *Function) Op(v Value) Op {
	if v > valueIndex {
		return OpNone
	}
	return f.instrs[v].Op
}

// TypeOf returns the type of any value.
func (f *Function) TypeOf(v Value) Type {
	switch v &^ valueIndex {
	case 0:
		return f.instrs[v].Type
	case constTag:
		return f.Module.consts[v&valueIndex].Type
	case blockTag:
		return Label
	}
	return Metadata
}

// Operands returns the operands of an instruction. Change them only with SetOperand or SetUse.
// The slice stops following changes when the next instruction is made.
func (f *Function) Operands(v Value) []Value {
	in := &f.instrs[v]
	return f.operands[in.first : in.first+in.count]
}

// Operand returns operand i of an instruction.
func (f *Function) Operand(v Value, i int) Value { return f.operands[int(f.instrs[v].first)+i] }

// BlockOf returns the block that holds an instruction, or NoBlock.
func (f *Function) BlockOf(v Value) Block { return f.instrs[v].block }

// Next returns the instruction or debug record after v in its block, or NoValue.
func (f *Function) Next(v Value) Value { return f.instrs[v].next }

// Prev returns the instruction or debug record before v in its block, or NoValue.
func (f *Function) Prev(v Value) Value { return f.instrs[v].prev }

// Entry returns the first block.
func (f *Function) Entry() Block { return f.blocks[0].next }

// NextBlock returns the block that follows b in the text, or NoBlock.
func (f *Function) NextBlock(b Block) Block { return f.blocks[b].next }

// PrevBlock returns the block that precedes b in the text, or NoBlock.
func (f *Function) PrevBlock(b Block) Block { return f.blocks[b].prev }

// BlockPos returns where in the source a block came from.
func (f *Function) BlockPos(b Block) diag.Pos { return f.blocks[b].pos }

// First returns the first instruction or debug record of a block, or NoValue.
func (f *Function) First(b Block) Value { return f.blocks[b].first }

// Last returns the last instruction of a block: its terminator, once it is complete.
func (f *Function) Last(b Block) Value { return f.blocks[b].last }

// FirstNonPhi returns the first instruction or debug record of a block that is no phi.
func (f *Function) FirstNonPhi(b Block) Value {
	v := f.blocks[b].first
	for f.instrs[v].Op == OpPhi {
		v = f.instrs[v].next
	}
	return v
}

// SkipDebug returns v, or the first instruction after it if it is a debug record.
func (f *Function) SkipDebug(v Value) Value {
	for f.instrs[v].Op.IsDebug() {
		v = f.instrs[v].next
	}
	return v
}

// Blocks yields the blocks in the order of the text.
func (f *Function) Blocks() iter.Seq[Block] {
	return func(yield func(Block) bool) {
		for b := f.Entry(); b != NoBlock && yield(b); {
			b = f.blocks[b].next
		}
	}
}

// Instrs yields the instructions and debug records of a block. The loop may erase the one that it
// is given; what it inserts right after that one is not visited.
func (f *Function) Instrs(b Block) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for v := f.blocks[b].first; v != NoValue; {
			next := f.instrs[v].next
			if !yield(v) {
				return
			}
			v = next
		}
	}
}

// Successors yields the destination of each edge that leaves b, repeats included.
func (f *Function) Successors(b Block) iter.Seq[Block] {
	return func(yield func(Block) bool) {
		for _, op := range f.Operands(f.blocks[b].last) {
			if op.IsBlock() && !yield(op.Block()) {
				return
			}
		}
	}
}

// Predecessors yields the source of each edge that enters b, repeats included, newest edge first as in LLVM.
func (f *Function) Predecessors(b Block) iter.Seq[Block] {
	return func(yield func(Block) bool) {
		for u := f.blocks[b].firstUse; u != NoUse && yield(f.instrs[f.links[u].user].block); {
			u = f.links[u].next
		}
	}
}
