package ir

import (
	"iter"
	"slices"
)

// Use is one operand slot of one instruction.
//
// The uses of each local and block form a list, newest first. That is LLVM's order, on which the
// order of phi operands and of "preds" comments depends. Constants have no use lists, and the
// blocks that a phi names are not uses.
type Use uint32

// NoUse ends a list of uses.
const NoUse Use = 0

type useLink struct {
	user       Value
	prev, next Use
}

// FirstUse returns the newest use of a local or a block.
func (f *Function) FirstUse(v Value) Use {
	if v.IsBlock() {
		return f.blocks[v.Block()].firstUse
	}
	return f.instrs[v].firstUse
}

// FirstDebugUse starts the separate list of debug records that mention a local.
func (f *Function) FirstDebugUse(v Value) Use { return f.instrs[v].firstDebugUse }

// NextUse returns the next older use of the same value.
func (f *Function) NextUse(u Use) Use { return f.links[u].next }

// User returns the instruction that u is an operand of.
func (f *Function) User(u Use) Value { return f.links[u].user }

// Used returns the value in an operand slot.
func (f *Function) Used(u Use) Value { return f.operands[u] }

// OperandUse returns the slot of operand i of an instruction.
func (f *Function) OperandUse(v Value, i int) Use { return f.instrs[v].first + Use(i) }

// OperandIndex returns which operand of its user u is.
func (f *Function) OperandIndex(u Use) int { return int(u - f.instrs[f.links[u].user].first) }

// HasUses reports whether any instruction uses the local v.
func (f *Function) HasUses(v Value) bool { return f.instrs[v].firstUse != NoUse }

// HasOneUse reports whether exactly one operand is the local v.
func (f *Function) HasOneUse(v Value) bool {
	u := f.instrs[v].firstUse
	return u != NoUse && f.links[u].next == NoUse
}

// Uses yields the uses of a local or a block. The loop may change or drop the use that it is
// given, but no other use of v.
func (f *Function) Uses(v Value) iter.Seq[Use] {
	return func(yield func(Use) bool) {
		for u := f.FirstUse(v); u != NoUse; {
			next := f.links[u].next
			if !yield(u) {
				return
			}
			u = next
		}
	}
}

// listHead returns the head of the list in which an instruction of kind op records its use of v, or nil.
func (f *Function) listHead(op Op, v Value) *Use {
	switch {
	case v.IsLocal() && op.IsDebug():
		return &f.instrs[v].firstDebugUse
	case v.IsLocal():
		return &f.instrs[v].firstUse
	case v.IsBlock() && op != OpPhi:
		return &f.blocks[v&valueIndex].firstUse
	}
	return nil
}

func (f *Function) link(u Use, head *Use) {
	next := *head
	f.links[u].prev, f.links[u].next = NoUse, next
	f.links[next].prev = u // slot 0 absorbs this write
	*head = u
}

// SetUse puts v in an operand slot.
func (f *Function) SetUse(u Use, v Value) {
	old := f.links[u]
	op := f.instrs[old.user].Op
	if head := f.listHead(op, f.operands[u]); head != nil {
		if old.prev == NoUse {
			*head = old.next
		} else {
			f.links[old.prev].next = old.next
		}
		f.links[old.next].prev = old.prev
	}
	f.operands[u] = v
	if head := f.listHead(op, v); head != nil {
		f.link(u, head)
	}
}

// SetOperand makes v operand i of an instruction.
func (f *Function) SetOperand(user Value, i int, v Value) { f.SetUse(f.OperandUse(user, i), v) }

// ReplaceAllUses makes every user of the local old, and every debug record, refer to v.
func (f *Function) ReplaceAllUses(old, v Value) {
	if old == v {
		return
	}
	for f.instrs[old].firstUse != NoUse {
		f.SetUse(f.instrs[old].firstUse, v)
	}
	for f.instrs[old].firstDebugUse != NoUse {
		f.SetUse(f.instrs[old].firstDebugUse, v)
	}
}

// AppendOperand adds an operand to an instruction, in amortized constant time. It may move the
// instruction's other operands, which outdates their Use ids.
func (f *Function) AppendOperand(user, v Value) {
	in := &f.instrs[user]
	if end := in.first + in.count; int(end) == len(f.links) || f.links[end].user != user {
		f.moveOperands(user, 2*int(in.count)+4)
	}
	in.count++
	f.SetUse(in.first+in.count-1, v)
}

// TruncateOperands drops all operands of an instruction after the first n.
func (f *Function) TruncateOperands(user Value, n int) {
	in := &f.instrs[user]
	for ; int(in.count) > n; in.count-- {
		f.SetUse(in.first+in.count-1, NoValue)
	}
}

// moveOperands gives an instruction new slots, keeping each use's place in its list.
func (f *Function) moveOperands(user Value, capacity int) {
	in, first := &f.instrs[user], Use(len(f.links))
	for range capacity {
		f.operands = append(f.operands, NoValue)
		f.links = append(f.links, useLink{user: user})
	}
	for i := range in.count {
		from, to := in.first+i, first+i
		f.operands[to], f.links[to] = f.operands[from], f.links[from]
		f.operands[from], f.links[from] = NoValue, useLink{}
		f.relink(to)
	}
	in.first = first
}

// relink makes the neighbours of a use that has moved to slot u point there.
func (f *Function) relink(u Use) {
	link := f.links[u]
	if head := f.listHead(f.instrs[link.user].Op, f.operands[u]); head != nil {
		if link.prev == NoUse {
			*head = u
		} else {
			f.links[link.prev].next = u
		}
		f.links[link.next].prev = u
	}
}

// SwapOperands exchanges two operands of an instruction, which must be different values. Each use keeps its place in its list.
func (f *Function) SwapOperands(user Value, i, j int) {
	a, b := f.OperandUse(user, i), f.OperandUse(user, j)
	f.operands[a], f.operands[b] = f.operands[b], f.operands[a]
	f.links[a], f.links[b] = f.links[b], f.links[a]
	f.relink(a)
	f.relink(b)
}

// ReorderUses puts the uses of a local or a block, which must be all of them, in the given order.
func (f *Function) ReorderUses(v Value, uses []Use) {
	for _, u := range slices.Backward(uses) {
		f.SetUse(u, v)
	}
}
