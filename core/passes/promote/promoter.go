package promote

import (
	"slices"

	"splinter/core/debuginfo"
	"splinter/core/facts"
	"splinter/core/intrinsic"
	"splinter/core/ir"
	"splinter/core/irbuild"
	"splinter/core/pass"
)

// yieldEvery is how many allocas are promoted between two chances for the host to run.
const yieldEvery = 1024

// Promoter promotes the allocas of one function at a time. Passes that split allocas share its
// knowledge of the function, and must tell Facts when they change an edge.
type Promoter struct {
	Facts facts.Function
	Debug debuginfo.Editor

	f *ir.Function
	// loads and stores are the accesses of the alloca at hand, newest first.
	loads, stores []ir.Value
	ranked        []uint64
	defs, uses    []ir.Block
	firstStore    ir.Table[ir.Block, ir.Value]
	// records backs the lists of each variable; spent are #dbg_assign records to erase at the end.
	records, spent []ir.Value
	// released are the pointers that erased stores wrote.
	released []ir.Value
	renamer
	forwarder
}

// variable is an alloca with the debug records that describe its contents.
type variable struct {
	alloca           ir.Value
	records, tracked []ir.Value
}

// Reset turns to a function.
func (p *Promoter) Reset(f *ir.Function) {
	p.f = f
	p.Facts.Reset(f)
	p.Debug.Reset(f)
}

// Promote replaces allocas that have no Obstacle. It reorders the list.
func (p *Promoter) Promote(c *pass.Context, allocas []ir.Value) {
	p.records, p.spent, p.released = p.records[:0], p.spent[:0], p.released[:0]
	p.variables, p.phis = p.variables[:0], p.phis[:0]
	p.variableOf.Clear()
	// The last alloca takes the place of each finished one, which gives phis LLVM's order and names.
	for i, done := 0, 1; i < len(allocas); done++ {
		if p.promoteOrPlacePhis(allocas[i]) {
			allocas[i] = allocas[len(allocas)-1]
			allocas = allocas[:len(allocas)-1]
		} else {
			i++
		}
		if done%yieldEvery == 0 {
			c.Yield()
		}
	}
	if len(p.variables) > 0 {
		p.rename()
		for i := range p.variables {
			p.eraseAlloca(&p.variables[i])
		}
		p.simplifyPhis()
		p.completePhis()
	}
	for _, record := range p.spent {
		p.f.Erase(record)
	}
}

// promoteOrPlacePhis erases an alloca or makes it ready for renaming. It reports whether it could do without phis.
func (p *Promoter) promoteOrPlacePhis(alloca ir.Value) bool {
	f := p.f
	inOneBlock := p.collect(alloca)
	if !f.HasUses(alloca) {
		f.Erase(alloca)
		return true
	}
	v := variable{alloca: alloca}
	if f.FirstDebugUse(alloca) != ir.NoUse || f.Instr(alloca).Attach != 0 {
		start := len(p.records)
		p.records = debuginfo.AppendRecords(p.records, f, alloca)
		middle := len(p.records)
		p.records = p.Debug.AppendTracked(p.records, alloca)
		v.records, v.tracked = p.records[start:middle], p.records[middle:]
	}
	if len(p.stores) == 1 && p.isLinkInLongChain() {
		p.placePhis(&v)
		return true
	}
	if len(p.stores) == 1 && p.forwardOnlyStore(&v) || inOneBlock && p.forwardInBlock(&v) {
		p.eraseAlloca(&v)
		return true
	}
	p.placePhis(&v)
	return false
}

// isLinkInLongChain reports whether the only store copies another alloca to loads that it dominates, and
// those have many users. Handing them down a chain of copies link by link would be quadratic; renaming
// moves each once.
func (p *Promoter) isLinkInLongChain() bool {
	const manyUsers = 128
	f, store, users := p.f, p.stores[0], 0
	if v := f.Operand(store, 0); f.Op(v) != ir.OpLoad || f.Op(f.Operand(v, 0)) != ir.OpAlloca {
		return false
	}
	for _, load := range p.loads {
		for _, u := range [...]ir.Use{f.FirstUse(load), f.FirstDebugUse(load)} {
			for ; u != ir.NoUse && users < manyUsers; u = f.NextUse(u) {
				users++
			}
		}
	}
	return users == manyUsers && !slices.ContainsFunc(p.loads, func(load ir.Value) bool { return !p.Facts.Dominates(store, load) })
}

// collect lists the loads and stores of an alloca, and removes its other users.
func (p *Promoter) collect(alloca ir.Value) (inOneBlock bool) {
	f, block := p.f, ir.NoBlock
	p.loads, p.stores, inOneBlock = p.loads[:0], p.stores[:0], true
	var buffer [8]ir.Use
	markers := buffer[:0]
	for u := f.FirstUse(alloca); u != ir.NoUse; u = f.NextUse(u) {
		user := f.User(u)
		switch f.Op(user) {
		case ir.OpLoad:
			p.loads = append(p.loads, user)
		case ir.OpStore:
			p.stores = append(p.stores, user)
		default:
			markers = append(markers, u)
			continue
		}
		inOneBlock = inOneBlock && (block == ir.NoBlock || block == f.BlockOf(user))
		block = f.BlockOf(user)
	}
	for _, u := range markers {
		p.removeMarker(u)
	}
	return inOneBlock
}

// removeMarker removes a use by a marker, or by a cast that only markers use.
func (p *Promoter) removeMarker(u ir.Use) {
	f := p.f
	user := f.User(u)
	if facts.IsDroppable(f.IntrinsicOf(user)) {
		facts.DropUse(f, u)
		return
	}
	for f.HasUses(user) {
		p.removeMarker(f.FirstUse(user))
	}
	f.Erase(user)
}

// forwardOnlyStore gives the one stored value to the loads that may take it, and reports whether all
// could. A load that the store does not dominate may read undef, for which the value can stand only
// if it is available there and is not poison.
func (p *Promoter) forwardOnlyStore(v *variable) bool {
	f, store := p.f, p.stores[0]
	op := f.Op(f.Operand(store, 0))
	// Poison is asked about last: the answer takes a search, and most stores dominate their loads.
	anywhere := !slices.ContainsFunc(p.loads, func(load ir.Value) bool { return !p.Facts.Dominates(store, load) }) ||
		(op == ir.OpNone || op == ir.OpArgument) && p.Facts.NeverPoison(f.Operand(store, 0), ir.NoBlock)
	left := p.loads[:0]
	for _, load := range p.loads {
		if anywhere || p.Facts.Dominates(store, load) {
			p.replaceLoad(load, f.Operand(store, 0))
		} else {
			left = append(left, load)
		}
	}
	if p.loads = left; len(left) > 0 {
		return false
	}
	for _, record := range v.records {
		if f.Op(record) == ir.OpDbgValue {
			p.Debug.DescribeOnlyStore(record, store)
		}
	}
	p.eraseStore(v, store)
	return true
}

// forwardInBlock gives each load the value of the last store before it, and reports whether all had
// one. A load before the first store may see a later one through a loop.
func (p *Promoter) forwardInBlock(v *variable) bool {
	f := p.f
	if len(p.loads) > 0 && len(p.stores) > 0 {
		p.rankAccesses()
	}
	for i, load := range p.loads {
		if len(p.stores) == 0 {
			p.replaceLoad(load, f.Module.Undef(f.TypeOf(load)))
			continue
		}
		after, _ := slices.BinarySearch(p.ranked[len(p.loads):], p.ranked[i])
		if after == 0 {
			p.loads = p.loads[i:]
			return false
		}
		p.replaceLoad(load, f.Operand(ir.Value(p.ranked[len(p.loads)+after-1]), 0))
	}
	for _, store := range p.stores {
		p.eraseStore(v, store)
	}
	return true
}

// rankAccesses pairs each load, and then each store, with its rank in the block. The stores are sorted.
func (p *Promoter) rankAccesses() {
	p.ranked = p.ranked[:0]
	for _, accesses := range [...][]ir.Value{p.loads, p.stores} {
		for _, access := range accesses {
			p.Facts.Rank(access)
			p.ranked = append(p.ranked, uint64(access))
		}
	}
	for i, access := range p.ranked {
		p.ranked[i] |= uint64(p.Facts.Rank(ir.Value(access))) << 32
	}
	slices.Sort(p.ranked[len(p.loads):])
}

// replaceLoad erases a load, and keeps what its metadata promised.
func (p *Promoter) replaceLoad(load, v ir.Value) {
	f := p.f
	if v == load { // only in unreachable code
		v = f.Module.Poison(f.TypeOf(load))
	}
	if attached := f.Instr(load).Attach; attached != 0 && f.Module.Attached(attached, ir.MDNoUndef) != 0 {
		p.keepPromises(load, v)
	}
	f.ReplaceAllUses(load, v)
	f.Erase(load)
}

// keepPromises restates a load's !noundef and !nonnull as code, unless they are plain from its value.
func (p *Promoter) keepPromises(load, v ir.Value) {
	f, m := p.f, p.f.Module
	b := irbuild.Builder{F: f, Pos: f.Instr(load).Pos}
	switch {
	case m.IsUndefOrPoison(v):
		// This store is how IR says "unreachable" in the middle of a block.
		b.SetBefore(load)
		b.Store(m.Bool(true), m.Poison(ir.Ptr), ir.AlignOf(1))
	case m.Attached(f.Instr(load).Attach, ir.MDNonNull) != 0 && !p.Facts.NeverNull(v, load):
		b.SetAfter(load)
		b.Call(intrinsic.Declare(m, "llvm.assume"), []ir.Value{b.ICmp(ir.IntNE, load, m.Zero(f.TypeOf(load)))})
	}
}

func (p *Promoter) eraseStore(v *variable, store ir.Value) {
	f := p.f
	if len(v.tracked) > 0 {
		p.spent = p.Debug.DemoteStore(p.spent, v.tracked, store)
	}
	for _, record := range v.records {
		if f.Op(record) == ir.OpDbgDeclare {
			p.Debug.DescribeStore(record, store)
		}
	}
	if op := f.Op(f.Operand(store, 0)); op == ir.OpAlloca || op == ir.OpGEP || op == ir.OpBitCast || op == ir.OpAddrSpaceCast {
		p.released = append(p.released, f.Operand(store, 0))
	}
	f.Erase(store)
}

// eraseAlloca erases an alloca that only unreachable code still uses, with the records of its memory.
func (p *Promoter) eraseAlloca(v *variable) {
	f := p.f
	if len(v.tracked) > 0 {
		p.Debug.DeleteAssigns(v.alloca)
	}
	for _, record := range v.records {
		if f.Op(record) != ir.OpNone && p.Debug.DescribesMemory(record) {
			f.Erase(record)
		}
	}
	if f.HasUses(v.alloca) {
		f.ReplaceAllUses(v.alloca, f.Module.Poison(f.TypeOf(v.alloca)))
	}
	f.Erase(v.alloca)
}
