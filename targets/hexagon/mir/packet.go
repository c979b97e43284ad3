package mir

// PacketWords is the most words, instructions and extenders together, that a packet holds.
const PacketWords = 4

// Packet tracks the resources that the instructions of one packet take. The zero Packet is empty.
type Packet struct {
	// taken has bit s set if the instructions can be placed in exactly the set s of slots.
	taken                uint16
	words, stores, exits uint8
	solo                 bool
	soleStore            bool // it has a store that tolerates no other
	soleBranch           bool // it has a branch that tolerates no other
}

// With returns the packet with one more instruction, and whether the machine allows that. If far,
// a word is kept for the extender with which the assembler lengthens a conditional jump.
func (p Packet) With(in *Instr, far bool) (Packet, bool) {
	d := in.Desc()
	slots, first := d.Slots, p.words == 0
	if p.words++; in.Extended() || far && in.Op == Jump && in.Guard != NoReg {
		p.words++
	}
	if d.Is(Stores) {
		p.stores++
		if in.Flags&ValueNew != 0 || in.Op == AllocFrame {
			slots, p.soleStore = slotZero.slots, true
		}
	}
	if d.Is(Exits | Calls) {
		p.exits++
		p.soleBranch = p.soleBranch || in.Op != Jump
	}
	p.soleStore = p.soleStore || in.Op == DeallocReturn
	p.solo = p.solo || d.Is(Solo)
	if first {
		p.taken = 1
	}
	p.taken = takeSlot(p.taken, slots)
	return p, p.taken != 0 && p.words <= PacketWords && (first || !p.solo) &&
		(!p.soleStore || p.stores <= 1) && (!p.soleBranch || p.exits == 1)
}

// takeSlot extends each way of placing some instructions by one of the given slots.
func takeSlot(taken uint16, slots uint8) (next uint16) {
	for slot, lacking := range [...]uint16{0x5555, 0x3333, 0x0f0f, 0x00ff} {
		if slots>>slot&1 != 0 {
			next |= taken & lacking << (1 << slot)
		}
	}
	return next
}

// Forwards reports whether others in its packet can use the instruction's result, as a guard or as a value to store.
func (in *Instr) Forwards() bool {
	d := in.Desc()
	return in.Guard == NoReg && !d.Is(Late|Solo) && (d.Dst == Word || d.Dst == Pred)
}

// StoredValue returns the register that a store could take from its own packet, or NoReg.
func (in *Instr) StoredValue() Reg {
	d := in.Desc()
	if !d.Is(TakesNewValue) {
		return NoReg
	}
	value := in.Src[d.NumSrcs-1]
	for _, address := range in.Src[:d.NumSrcs-1] {
		if address == value {
			return NoReg
		}
	}
	return value
}
