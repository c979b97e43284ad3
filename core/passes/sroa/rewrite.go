package sroa

import (
	"strconv"
	"strings"

	"splinter/core/debuginfo"
	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/irbuild"
)

// rewriter moves the slices of one partition to its alloca, home. Each of its rewrite methods
// reports whether the result lets home be promoted.
type rewriter struct {
	*splitter
	*partition
	form
	home ir.Value

	// The slice at hand, its user as it was, and the pointer that it uses.
	slice   slice
	user    ir.Value
	old     ir.Instr
	pointer ir.Value
	// The slice has length bytes in the partition. They start offset bytes into home, and skipped bytes into the slice.
	offset, length, skipped uint64
	prefixBegin             uint64
}

func (r *rewriter) rewriteAll() (promotable bool) {
	r.chosen.clear()
	r.alignedTo.Clear()
	r.b.Prefix = ""
	if r.mergeStores() {
		return true
	}
	promotable = true
	for _, group := range [...][]slice{r.tails, r.own} {
		for _, each := range group {
			if !r.rewrite(each) && promotable {
				promotable = false
				r.blameSlice(r.home, each)
			}
		}
	}
	return promotable
}

func (r *rewriter) rewrite(each slice) bool {
	f := r.f
	r.slice, r.user, r.pointer = each, f.User(each.use), f.Used(each.use)
	r.old = *f.Instr(r.user)
	begin := max(each.begin, r.begin)
	r.offset, r.length, r.skipped = begin-r.begin, min(each.end, r.end)-begin, begin-each.begin
	r.b.MoveTo(r.user)
	kind := f.IntrinsicOf(r.user)
	if kind.IsLifetime() {
		r.dead = append(r.dead, r.user)
		r.b.Call(f.CalledFunction(r.user), []ir.Value{r.home})
		return true
	}
	if r.b.Prefix == "" || r.prefixBegin != each.begin {
		r.b.Prefix, r.prefixBegin = f.Name(r.home)+"."+strconv.FormatUint(each.begin, 10)+".", each.begin
	}
	switch {
	case r.old.Op == ir.OpLoad:
		return r.rewriteLoad()
	case r.old.Op == ir.OpStore:
		return r.rewriteStore()
	case kind.IsMemset():
		return r.rewriteFill()
	case kind.IsTransfer():
		return r.rewriteCopy()
	}
	r.rewriteChoice()
	return true
}

// isCut reports whether the slice has bytes outside the partition.
func (r *rewriter) isCut() bool { return r.length < r.slice.end-r.slice.begin }

// isWhole reports whether the slice has all bytes of the partition.
func (r *rewriter) isWhole() bool { return r.length == r.end-r.begin }

func (r *rewriter) homeAlign() ir.Align   { return r.f.Instr(r.home).Align }
func (r *rewriter) sliceAlign() ir.Align  { return r.homeAlign().AtOffset(r.offset) }
func (r *rewriter) sliceInteger() ir.Type { return r.m.IntType(uint32(8 * r.length)) }
func (r *rewriter) homeInteger() ir.Type  { return r.m.IntType(uint32(r.m.BitSize(r.t))) }

// lanes returns the lanes of home that the slice has.
func (r *rewriter) lanes() (first, count uint64) {
	size := r.m.StoreSize(r.m.Scalar(r.t))
	return r.offset / size, r.length / size
}

func (r *rewriter) loadHome(name string) ir.Value { return r.b.Load(r.t, r.home, r.homeAlign(), name) }

// homeFor returns the address of home for an access of all of it. A volatile one keeps its address space.
func (r *rewriter) homeFor(volatile bool) ir.Value {
	if volatile {
		return r.b.Cast(ir.OpAddrSpaceCast, r.home, r.f.TypeOf(r.pointer))
	}
	return r.home
}

// slicePointer returns a pointer to the slice's bytes in home, of the old pointer's type.
func (r *rewriter) slicePointer() ir.Value {
	t, pointer, stem := r.f.TypeOf(r.pointer), r.home, nameStem(r.f.Name(r.pointer))
	if r.offset != 0 {
		index := r.m.Int(r.m.IndexType(t), r.offset)
		if n, _ := r.m.IntOf(index); uint64(n) != r.offset {
			index = r.m.Int(r.m.IndexType(r.f.TypeOf(r.home)), r.offset)
		}
		pointer = r.b.GEP(ir.FlagsInBounds, ir.I8, []ir.Value{pointer, index}, stem, ".sroa_idx")
	}
	return r.b.Cast(ir.OpAddrSpaceCast, pointer, t, stem, ".sroa_cast")
}

// nameStem strips what earlier rounds added to a name: ".sroa.3.8." and all before it, and ".sroa_idx" or the like after.
func nameStem(name string) string {
	if at := strings.LastIndex(name, ".sroa."); at >= 0 {
		name = name[at+len(".sroa."):]
		for range 2 {
			rest, found := strings.CutPrefix(strings.TrimLeft(name, "0123456789"), ".")
			if !found {
				break
			}
			name = rest
		}
	}
	name, _, _ = strings.Cut(name, ".sroa_")
	return name
}

// readPart returns the slice's lanes or bits of home.
func (r *rewriter) readPart() ir.Value {
	v := r.loadHome("load")
	if r.asLanes {
		first, count := r.lanes()
		return r.b.ExtractLanes(v, first, count, "vec")
	}
	if v = r.b.Reinterpret(v, r.homeInteger()); r.isWhole() {
		return v
	}
	return r.b.ExtractInteger(v, r.sliceInteger(), r.offset, "extract")
}

// withPart returns the value of home with the slice's lanes or bits replaced.
func (r *rewriter) withPart(part ir.Value, loadName string) ir.Value {
	v := r.loadHome(loadName)
	if r.asLanes {
		first, _ := r.lanes()
		return r.b.InsertLanes(v, part, first, "vec")
	}
	v = r.b.InsertInteger(r.b.Reinterpret(v, r.homeInteger()), part, r.offset, "insert")
	return r.b.Reinterpret(v, r.t)
}

// inherit gives a new load or store the volatility and the metadata of the slice's user.
func (r *rewriter) inherit(access ir.Value, volatile bool) {
	if in := r.f.Instr(access); volatile {
		in.Flags |= ir.FlagVolatile
		if r.old.Op != ir.OpCall && r.old.Ordering() != ir.NotAtomic {
			in.Mode, in.List, in.Align = r.old.Mode, r.old.List, r.old.Align
		}
	}
	if r.old.Attach != 0 {
		_, t := facts.Access(r.f, access)
		irbuild.KeepLoopMetadata(r.f, access, r.old.Attach)
		irbuild.KeepAliasMetadata(r.f, access, r.old.Attach, r.skipped, irbuild.AccessSize(r.m, t))
	}
}

// moveAssigns links the debug records of the slice's user to a new write into home.
func (r *rewriter) moveAssigns(write, value ir.Value) {
	if debuginfo.AssignID(r.f, r.user) != 0 {
		r.promoter.Debug.MoveAssigns(&debuginfo.Rewrite{
			Old: r.user, New: write, Address: writtenAddress(r.f, write), Value: value,
			IsPart: r.isCut(), Alloca: r.alloca, Bits: debuginfo.Fragment{Offset: 8 * (r.begin + r.offset), Size: 8 * r.length},
		})
	}
}

func (r *rewriter) rewriteLoad() bool {
	m, t, volatile := r.m, r.old.Type, r.old.IsVolatile()
	if r.isCut() {
		t = r.sliceInteger()
	}
	isInteger, promotable := m.Kind(t) == ir.KindInt, !volatile
	var v ir.Value
	switch {
	case r.asLanes:
		v = r.readPart()
	case r.asBits && isInteger:
		v = r.widen(r.readPart(), t)
	case r.isWhole() && (irbuild.CanReinterpret(m, r.t, t, 0) || isInteger && m.Kind(r.t) == ir.KindInt && m.StoreSize(t) > r.length && !volatile):
		v = r.b.Load(r.t, r.homeFor(volatile), r.homeAlign(), r.name(r.user))
		irbuild.KeepLoadMetadata(r.f, v, r.old.Attach, r.old.Type)
		r.inherit(v, volatile)
		if isInteger && m.Kind(r.t) == ir.KindInt {
			v = r.widen(v, t, "load.ext")
		}
	default:
		v, promotable = r.b.Load(t, r.slicePointer(), r.sliceAlign(), r.name(r.user)), false
		r.inherit(v, volatile)
		r.f.Instr(v).Align = r.sliceAlign()
	}
	if v = r.b.Reinterpret(v, t); r.isCut() {
		r.spliceIntoLoad(v)
	} else {
		r.f.ReplaceAllUses(r.user, v)
	}
	r.dead = append(r.dead, r.user)
	return promotable
}

// widen extends an integer for a load that runs past the end of the alloca. The bytes that exist come first.
func (r *rewriter) widen(v ir.Value, t ir.Type, name ...string) ir.Value {
	missing := r.m.BitSize(t) - r.m.BitSize(r.f.TypeOf(v))
	if v = r.b.Cast(ir.OpZExt, v, t, name...); missing > 0 && r.m.Layout().BigEndian {
		v = r.b.Binary(ir.OpShl, 0, v, r.m.Int(t, missing), "endian_shift")
	}
	return v
}

// spliceIntoLoad makes the users of a load that is cut see one part in it. Once every part is in, the
// load itself supplies no bit, and becomes undef.
func (r *rewriter) spliceIntoLoad(part ir.Value) {
	f := r.f
	standIn := f.NewInstr(&ir.Instr{Op: ir.OpFreeze, Type: r.old.Type})
	r.b.MoveTo(f.Next(r.user))
	f.ReplaceAllUses(r.user, r.b.InsertInteger(standIn, part, r.skipped, "insert"))
	f.ReplaceAllUses(standIn, r.user)
	f.Erase(standIn)
}

func (r *rewriter) rewriteStore() bool {
	f, m, volatile := r.f, r.m, r.old.IsVolatile()
	v := f.Operand(r.user, 0)
	r.retryIfStored(v)
	if r.isCut() {
		v = r.b.ExtractInteger(v, r.sliceInteger(), r.skipped, "extract")
	}
	t, assigned, pointer, align := f.TypeOf(v), ir.NoValue, r.home, r.homeAlign()
	switch {
	case r.asLanes:
		if _, count := r.lanes(); t != r.t {
			assigned, v = v, r.withPart(r.b.Reinterpret(v, lanesType(m, r.t, count)), "load")
			v = r.b.Reinterpret(v, r.t)
		}
	case r.asBits && m.Kind(t) == ir.KindInt && m.BitSize(t) != m.BitSize(r.t):
		v = r.withPart(v, "oldload")
	case r.asBits || r.isWhole() && irbuild.CanReinterpret(m, t, r.t, 0):
		v = r.b.Reinterpret(v, r.t)
		pointer = r.homeFor(volatile)
	default:
		pointer, align = r.slicePointer(), r.sliceAlign()
	}
	store := r.b.Store(v, pointer, align)
	r.inherit(store, volatile)
	if assigned == ir.NoValue {
		assigned = v
	}
	r.moveAssigns(store, assigned)
	r.dead = append(r.dead, r.user)
	return pointer == r.home && f.TypeOf(v) == r.t && !volatile
}

// rewriteChoice makes a phi or select choose the new pointer. Whether its loads can be moved is decided later.
func (r *rewriter) rewriteChoice() {
	const widePhi = 32
	f := r.f
	wide := len(f.Operands(r.user)) > 2*widePhi
	if r.old.Op == ir.OpPhi {
		// The old pointer is available on the edge, so its place will do for the new one.
		at := r.pointer
		if f.Op(at) == ir.OpPhi {
			at = facts.FirstInsertionPoint(f, f.BlockOf(at))
		}
		r.b.SetBefore(at)
		r.b.SetOrigin(r.pointer)
	}
	if !wide {
		pointer := r.slicePointer()
		for i, operand := range f.Operands(r.user) {
			if operand == r.pointer {
				f.SetOperand(r.user, i, pointer)
			}
		}
	} else if r.pointer < r.home || r.home == r.alloca {
		r.replaceInWidePhi()
	}
	r.discardIfDead(r.pointer)
	r.limitAlignment()
	r.chosen.add(r.user)
}

// replaceInWidePhi finds the entries to replace from the old pointer's uses, since a scan of the phi for each would be quadratic.
func (r *rewriter) replaceInWidePhi() {
	pointer := r.slicePointer()
	for u := r.f.FirstUse(r.pointer); u != ir.NoUse && pointer != r.pointer; {
		next := r.f.NextUse(u)
		if r.f.User(u) == r.user {
			r.f.SetUse(u, pointer)
		}
		u = next
	}
}

// limitAlignment makes the accesses through a phi or select claim no more than the slice's alignment.
func (r *rewriter) limitAlignment() {
	align := r.sliceAlign()
	if r.alignedTo.Has(r.user) && r.alignedTo.Get(r.user) <= align {
		return
	}
	r.alignedTo.Set(r.user, align)
	for r.startWalk(r.user); len(r.stack) > 0; {
		v := r.popUser().user
		if in := r.f.Instr(v); in.Op == ir.OpLoad || in.Op == ir.OpStore {
			in.Align = min(in.Align, align)
		} else {
			r.pushUsers(v)
		}
	}
}
