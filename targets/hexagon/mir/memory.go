package mir

import (
	"strconv"
	"strings"
)

// Access is what a load or store moves.
type Access uint8

// The accesses. A narrow load fills its register with the sign or, if it ends in U, with zeros.
const (
	LoadByteU Access = iota
	LoadHalfU
	LoadWord
	LoadPair
	LoadByte
	LoadHalf
	StoreByte
	StoreHalf
	StoreWord
	StorePair
	numAccesses
)

// Mode is a way to form an address.
type Mode uint8

// The modes. The value of a store is its last operand.
const (
	Offset   Mode = iota // a register plus a constant
	Indexed              // a register plus a shifted register
	Absolute             // a symbol
	Element              // a shifted register plus a symbol
	// OffsetImm is Offset with a short reach, for a store of a constant no wider than a word.
	OffsetImm
	numModes
)

// MemoryOp returns the load or store with an addressing mode.
func MemoryOp(access Access, mode Mode) Op { return firstMemoryOp + Op(access)*Op(numModes) + Op(mode) }

func memoryRow(access Access, mode Mode) row {
	name := [...]string{"ub", "uh", "w", "d", "b", "h", "b", "h", "w", "d"}[access]
	scale := strconv.Itoa(strings.IndexByte("bhwd", name[len(name)-1]))
	address := [...]string{"Rs+#s11:" + scale + "^?u6:" + scale, "Rs+Rt<<#u2", "#u0^", "Rs<<#u2+#u0^", "Rs+#u6:" + scale}[mode]
	memory, result, value := "mem"+name+"("+address+")", "Rd", "Ru"
	if name == "d" {
		result, value = "Rdd", "Ruu"
	}
	traits := Guardable
	switch mode {
	case Element:
		traits = 0
	case OffsetImm:
		value = "#s8^?s6"
	}
	if access < StoreByte {
		return row{result + " = " + memory, load, Loads | traits}
	}
	if name != "d" && mode != OffsetImm {
		traits |= TakesNewValue
	}
	return row{memory + " = " + value, store, Stores | traits}
}

// Mode returns the addressing mode of a load or store; it means nothing for other instructions.
func (op Op) Mode() Mode { return Mode((op - firstMemoryOp) % Op(numModes)) }

// LoadSlot returns the load of a word or a pair from a slot, without its result.
func LoadSlot(class Class, slot Ref) Instr {
	return Instr{Op: MemoryOp(LoadWord+Access(class-Word), Offset), Src: [3]Reg{SP}, Ref: slot}
}

// StoreSlot returns the store of a word or a pair to a slot.
func StoreSlot(class Class, slot Ref, value Reg) Instr {
	return Instr{Op: MemoryOp(StoreWord+Access(class-Word), Offset), Src: [3]Reg{SP, value}, Ref: slot}
}
