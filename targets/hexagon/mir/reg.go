package mir

// Reg is a register: one of the machine's or, from FirstVirtual on, one that awaits allocation.
type Reg uint32

// The machine's registers.
const (
	NoReg        Reg = 0
	R0           Reg = 1
	SP               = R0 + 29
	FP               = R0 + 30
	LR               = R0 + 31
	P0               = R0 + 32
	D0               = P0 + 4 // the pair r1:0
	FirstVirtual     = D0 + 16
)

// Class is a kind of register.
type Class uint8

// The classes. A Pair is an even register and the next one.
const (
	NoClass Class = iota
	Word
	Pair
	Pred
)

// Bytes returns the size of a word or a pair.
func (c Class) Bytes() int32 { return 4 * int32(c) }

// Units is a set of the machine's storage: bits 0 to 31 are r0 to r31, and bits 32 to 35 are p0 to p3.
type Units uint64

// NumUnits bounds the bits of Units.
const NumUnits = 36

// The roles that the ABI gives to registers.
const (
	ArgumentUnits Units = 0x3f
	PredUnits     Units = 0xf << 32
	CallerSaved         = 0xffff | 1<<28 | PredUnits
	CalleeSaved   Units = 0xfff << 16
	FrameUnits    Units = 7 << 29
)

// IsVirtual reports whether r awaits allocation.
func (r Reg) IsVirtual() bool { return r >= FirstVirtual }

// Units returns the storage of a machine register; it is empty for any other.
func (r Reg) Units() Units {
	switch {
	case r == NoReg || r >= FirstVirtual:
		return 0
	case r < D0:
		return 1 << (r - R0)
	}
	return 3 << (2 * (r - D0))
}

// Low returns the even half of a machine pair.
func (r Reg) Low() Reg { return R0 + 2*(r-D0) }

// High returns the odd half of a machine pair.
func (r Reg) High() Reg { return r.Low() + 1 }

// RegAt returns the machine register of a class whose lowest unit is the given one.
func RegAt(class Class, unit int) Reg {
	if class == Pair {
		return D0 + Reg(unit/2)
	}
	return R0 + Reg(unit)
}

func machineClass(r Reg) Class {
	switch {
	case r == NoReg:
		return NoClass
	case r < P0:
		return Word
	case r < D0:
		return Pred
	}
	return Pair
}
