package scalarrepl

import (
	"splinter/core/address"
	"splinter/core/eval"
	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/passes/promote"
)

// The arguments of memory intrinsics.
const (
	argDest   = iota
	argSource // or the byte of a memset
	argLength
	argVolatile
)

// maxChoiceUses bounds the search for the accesses behind a phi or select.
const maxChoiceUses = 64

// survey is what is known of the uses of the alloca at hand.
type survey struct {
	pointers []pointer // each after the one that it is computed from; the first is the alloca
	accesses []access
	indexed  []indexedAccess
	// idle uses touch no bytes: markers, empty accesses and copies onto themselves.
	idle    []ir.Use
	choices []ir.Value
	terms   []address.Term
	seen    ir.Set[ir.Value]
}

// pointer is an address in the alloca.
type pointer struct {
	value  ir.Value
	offset int64
	// gep, if there is one, adds the variable term.
	gep  ir.Value
	term address.Term
}

// access is a load, a store, one end of a memory intrinsic, or all that goes through a phi or select.
type access struct {
	use          ir.Use
	offset, size int64
	t            ir.Type // of a load or store
	writes       bool
}

func (r *replacer) isWhole(a *access) bool { return a.offset == 0 && a.size == r.size }

// findAccesses reports whether it could account for every use of the alloca.
func (r *replacer) findAccesses() bool {
	f := r.f
	r.pointers = append(r.pointers[:0], pointer{value: r.alloca})
	r.accesses, r.indexed, r.idle = r.accesses[:0], r.indexed[:0], r.idle[:0]
	for i := 0; i < len(r.pointers); i++ { //nolint:intrange // the list grows
		p := r.pointers[i]
		for u := f.FirstUse(p.value); u != ir.NoUse; u = f.NextUse(u) {
			if !r.addUse(p, u) {
				return false
			}
		}
	}
	return true
}

func (r *replacer) addUse(p pointer, u ir.Use) bool {
	f, m, user := r.f, r.m, r.f.User(u)
	a := access{use: u, offset: p.offset}
	switch op, kind := f.Op(user), f.IntrinsicOf(user); {
	case op == ir.OpGEP:
		return r.addGEP(p, user)
	case op == ir.OpBitCast && f.TypeOf(user) == f.TypeOf(p.value):
		p.value = user
		r.pointers = append(r.pointers, p)
		return true
	case op == ir.OpCall && (kind.IsLifetime() || facts.IsDroppable(kind)):
	case r.plainAccess(u) != ir.NoType:
		a.t, a.writes = r.plainAccess(u), op == ir.OpStore
		a.size = int64(m.StoreSize(a.t))
	case op == ir.OpPhi || op == ir.OpSelect:
		if a.size = r.widestThrough(user); a.size == 0 {
			return false
		}
	case r.isPlainMemoryCall(u):
		length, known := m.UintOf(f.Operand(user, argLength))
		if !known {
			return r.decline(user, promote.HasVariableLength)
		}
		a.writes = f.OperandIndex(u) == argDest
		if !r.copiesOntoItself(user) {
			a.size = int64(min(length, ir.MaxTypeBytes))
		}
	case (op == ir.OpLoad || op == ir.OpStore) && f.Instr(user).Ordering() != ir.NotAtomic:
		return r.decline(user, "this "+op.String()+" is atomic")
	default:
		return r.c.WantRemarks && r.decline(user, promote.Reason(f, p.value, user))
	}
	switch {
	case a.size == 0:
		r.idle = append(r.idle, u)
	case p.gep != ir.NoValue:
		return r.addIndexed(p, a)
	default:
		r.accesses = append(r.accesses, a)
	}
	return true
}

// plainAccess returns the type of the simple load or store whose address a use is, or NoType.
func (r *replacer) plainAccess(u ir.Use) ir.Type {
	f, user := r.f, r.f.User(u)
	_, t := facts.Access(f, user)
	if t == ir.NoType || !f.Instr(user).IsSimple() || f.OperandIndex(u) != len(f.Operands(user))-1 || r.m.IsScalable(t) {
		return ir.NoType
	}
	return t
}

func (r *replacer) isPlainMemoryCall(u ir.Use) bool {
	f, call := r.f, r.f.User(u)
	kind := f.IntrinsicOf(call)
	return (kind.IsTransfer() || kind.IsMemset()) && f.Op(call) == ir.OpCall && f.OperandIndex(u) <= argSource &&
		r.m.IsZero(f.Operand(call, argVolatile))
}

func (r *replacer) copiesOntoItself(call ir.Value) bool {
	dest, to := facts.StripOffsets(r.f, r.f.Operand(call, argDest))
	source, from := facts.StripOffsets(r.f, r.f.Operand(call, argSource))
	return dest == source && to == from && r.f.IntrinsicOf(call).IsTransfer()
}

func (r *replacer) addGEP(p pointer, gep ir.Value) bool {
	offset := address.Offset{Constant: p.offset, Terms: r.terms[:0]}
	ok := offset.AddGEP(r.f, gep)
	r.terms = offset.Terms
	switch {
	case !ok:
		return r.decline(gep, "this getelementptr makes a vector of pointers, or an offset that is too large to follow")
	case len(r.terms) > 1 || len(r.terms) == 1 && p.gep != ir.NoValue:
		return r.decline(gep, "this address has more than one index that is not constant")
	case len(r.terms) == 1:
		p.gep, p.term = gep, r.terms[0]
	}
	width := r.m.Type(r.m.IndexType(r.f.TypeOf(gep))).Bits
	p.value, p.offset = gep, eval.SignExtend(uint64(offset.Constant), min(width, 64))
	r.pointers = append(r.pointers, p)
	return true
}

// widestThrough returns the most bytes that are loaded or stored at the address that a phi or
// select gives, and at least one. It returns 0 if the address has any other use.
func (r *replacer) widestThrough(choice ir.Value) int64 {
	f, widest, uses := r.f, uint64(1), 0
	r.seen.Clear()
	r.choices = append(r.choices[:0], choice)
	for i := 0; i < len(r.choices); i++ {
		for u := f.FirstUse(r.choices[i]); u != ir.NoUse; u = f.NextUse(u) {
			user, t := f.User(u), r.plainAccess(u)
			op := f.Op(user)
			isSame := op == ir.OpPhi || op == ir.OpSelect || op == ir.OpBitCast || op == ir.OpGEP && facts.AllZero(r.m, f.Operands(user)[1:])
			switch uses++; {
			case uses > maxChoiceUses || t == ir.NoType && !isSame:
				r.decline(user, "its address goes through a phi or select, and then has this use, which is not one of a few loads and stores")
				return 0
			case t != ir.NoType:
				widest = max(widest, r.m.StoreSize(t))
			case r.seen.Add(user):
				r.choices = append(r.choices, user)
			}
		}
	}
	return int64(widest)
}

// dropIdle removes the idle uses. If the pieces may stay in memory, each gets the lifetime markers.
func (r *replacer) dropIdle(mayStay bool) {
	f := r.f
	for _, u := range r.idle {
		user := f.User(u)
		switch kind := f.IntrinsicOf(user); {
		case facts.IsDroppable(kind):
			facts.DropUse(f, u)
			continue
		case kind.IsLifetime() && mayStay:
			for _, p := range r.pieces {
				marker := f.Clone(user)
				f.SetOperand(marker, 0, p.alloca)
				f.InsertBefore(marker, user)
			}
		case f.Op(user) == ir.OpLoad:
			f.ReplaceAllUses(user, r.m.Undef(f.TypeOf(user)))
		}
		r.erase(user)
	}
}
