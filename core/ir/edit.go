package ir

import "splinter/core/diag"

// NewInstr makes an unnamed instruction that is in no block yet. It copies the exported fields of
// template, which may be another instruction.
func (f *Function) NewInstr(template *Instr, operands ...Value) Value {
	v, first := Value(len(f.instrs)), Use(len(f.operands))
	f.instrs = append(room(f.instrs, 1), *template)
	in := &f.instrs[v]
	in.name, in.block, in.prev, in.next = 0, NoBlock, NoValue, NoValue
	in.first, in.count, in.firstUse, in.firstDebugUse = first, Use(len(operands)), NoUse, NoUse
	for i, operand := range operands {
		f.operands = append(f.operands, operand)
		f.links = append(f.links, useLink{user: v})
		if head := f.listHead(in.Op, operand); head != nil {
			f.link(first+Use(i), head)
		}
	}
	return v
}

// Clone makes an unnamed copy of an instruction, in no block yet.
func (f *Function) Clone(v Value) Value { return f.NewInstr(&f.instrs[v], f.Operands(v)...) }

// Append puts an unplaced instruction at the end of a block.
func (f *Function) Append(b Block, v Value) { f.place(v, b, f.blocks[b].last, NoValue) }

// InsertBefore puts an unplaced instruction right before another, after any debug records there.
func (f *Function) InsertBefore(v, before Value) {
	at := &f.instrs[before]
	f.place(v, at.block, at.prev, before)
}

// InsertAfter puts an unplaced instruction right after another, before any debug records there.
func (f *Function) InsertAfter(v, after Value) {
	at := &f.instrs[after]
	f.place(v, at.block, after, at.next)
}

func (f *Function) place(v Value, b Block, prev, next Value) {
	in := &f.instrs[v]
	in.block, in.prev, in.next = b, prev, next
	if prev == NoValue {
		f.blocks[b].first = v
	} else {
		f.instrs[prev].next = v
	}
	if next == NoValue {
		f.blocks[b].last = v
	} else {
		f.instrs[next].prev = v
	}
}

// Unplace takes an instruction out of its block, so that it can be put elsewhere.
func (f *Function) Unplace(v Value) {
	in := &f.instrs[v]
	if in.prev == NoValue {
		f.blocks[in.block].first = in.next
	} else {
		f.instrs[in.prev].next = in.next
	}
	if in.next == NoValue {
		f.blocks[in.block].last = in.prev
	} else {
		f.instrs[in.next].prev = in.prev
	}
	in.block, in.prev, in.next = NoBlock, NoValue, NoValue
}

// Erase deletes an instruction that nothing else uses, and frees its name. Debug records that
// mention it get poison. Its Op becomes OpNone; erasing it again does nothing.
func (f *Function) Erase(v Value) {
	in := &f.instrs[v]
	if in.block != NoBlock {
		f.Unplace(v)
	}
	f.TruncateOperands(v, 0)
	if in.firstUse != NoUse {
		panic("erased an instruction that is still used: " + in.Op.String())
	}
	if in.firstDebugUse != NoUse {
		f.ReplaceAllUses(v, f.Module.Poison(in.Type))
	}
	f.owners[in.name] = NoValue
	in.Op, in.name = OpNone, 0
}

// AddIncoming gives a phi the value that arrives over one edge.
func (f *Function) AddIncoming(phi, v Value, from Block) {
	f.AppendOperand(phi, v)
	f.AppendOperand(phi, from.Value())
}

// NewBlock makes an empty, unnamed block that is not placed in the function yet.
func (f *Function) NewBlock() Block {
	f.blocks = append(f.blocks, blockInfo{})
	return Block(len(f.blocks) - 1)
}

// PlaceBlock puts a new block before another in the text, or last if before is NoBlock.
func (f *Function) PlaceBlock(b, before Block, pos diag.Pos) {
	prev := f.blocks[before].prev
	info := &f.blocks[b]
	info.prev, info.next, info.pos = prev, before, pos
	f.blocks[prev].next, f.blocks[before].prev = b, b
}

// RemoveBlock deletes a block that no edge enters, with its instructions. Their remaining users
// get poison. The phis of its successors are the caller's to mend.
func (f *Function) RemoveBlock(b Block) {
	for v := range f.Instrs(b) {
		if f.HasUses(v) {
			f.ReplaceAllUses(v, f.Module.Poison(f.instrs[v].Type))
		}
		f.Erase(v)
	}
	info := &f.blocks[b]
	f.blocks[info.prev].next, f.blocks[info.next].prev = info.next, info.prev
	f.owners[info.name], info.name = NoValue, 0
}

// SplitBlock moves at and all after it to a new, unnamed block that follows its old one, and mends
// the phis of the successors. The old block is left without a terminator, for the caller to add.
func (f *Function) SplitBlock(at Value) Block {
	head, tail := f.instrs[at].block, f.NewBlock()
	f.PlaceBlock(tail, f.blocks[head].next, f.instrs[at].Pos)
	for at != NoValue {
		next := f.instrs[at].next
		f.Unplace(at)
		f.Append(tail, at)
		at = next
	}
	for successor := range f.Successors(tail) {
		f.RetargetPhis(successor, head, tail)
	}
	return tail
}

// RetargetPhis makes the phis of b name the predecessor to where they named from.
func (f *Function) RetargetPhis(b, from, to Block) {
	for phi := f.blocks[b].first; f.instrs[phi].Op == OpPhi; phi = f.instrs[phi].next {
		operands := f.Operands(phi)
		for i := 1; i < len(operands); i += 2 {
			if operands[i] == from.Value() {
				operands[i] = to.Value()
			}
		}
	}
}
