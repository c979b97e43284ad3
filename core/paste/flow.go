package paste

import (
	"slices"

	"splinter/core/diag"
	"splinter/core/ir"
)

// block is a block of the text, or one to be added.
type block struct {
	id   ir.Block // NoBlock unless it is in the text
	name string   // with its '%'
	at   int      // where it starts, or is first mentioned
	// unlabelled is set if the text has the block but not its label, and open if it has not its terminator.
	unlabelled, open bool
	// pad is set if only an exception may lead to it.
	pad     bool
	targets []*block
	reached bool
	// entered is set if a terminator in the text leads to it.
	entered bool
}

// flow is the control flow of a partial function, made whole.
type flow struct {
	looseFunction
	entry         *block
	pasted, added []*block
	byID          map[ir.Block]*block
	names         map[string]bool
	// linked is set once an edge has been chosen, rather than read from the text.
	linked bool
}

func newFlow(f looseFunction) *flow {
	w := &flow{looseFunction: f, byID: map[ir.Block]*block{}, names: map[string]bool{}, entry: &block{at: f.Start, open: true}}
	for _, name := range f.Names {
		w.names[name] = true
	}
	for id := range f.Blocks() {
		name := f.Names[id.Value()]
		b := &block{id: id, name: name, at: f.BlockPos(id).Offset(), unlabelled: name == "", open: !f.Op(f.Last(id)).IsTerminator()}
		b.pad = f.Op(f.FirstNonPhi(id)).IsPad()
		w.pasted, w.byID[id] = append(w.pasted, b), b
	}
	for _, free := range f.Free {
		if free.Value.IsBlock() {
			b := &block{name: free.Name, at: free.Pos.Offset(), open: true}
			w.added, w.byID[free.Value.Block()] = append(w.added, b), b
		}
	}
	return w
}

// successors lists the blocks that the terminator of b names.
func (w *flow) successors(b *block) (found []*block) {
	if !b.open {
		for _, operand := range w.Operands(w.Last(b.id)) {
			if operand.IsBlock() {
				found = append(found, w.byID[operand.Block()])
			}
		}
	}
	return found
}

// phis lists the operands of each phi of b: values and blocks in turn.
func (w *flow) phis(b *block) (found [][]ir.Value) {
	if b.id != ir.NoBlock {
		for v := w.First(b.id); w.Op(v) == ir.OpPhi; v = w.Next(v) {
			found = append(found, w.Operands(v))
		}
	}
	return found
}

func (w *flow) hasPhi(b *block) bool { return b.id != ir.NoBlock && w.Op(w.First(b.id)) == ir.OpPhi }

// nameBlocks finds the labels that the text lacks in the phis that mention them.
func (w *flow) nameBlocks() *diag.Diagnostic {
	const mostInferred = 64
	inferred := 0
	for i, b := range w.pasted {
		if !b.unlabelled {
			continue
		}
		if !slices.ContainsFunc(w.successors(b), w.hasPhi) {
			if b.name = w.freshName("%block"); i == 0 && !w.hasPhi(b) {
				b.name = w.freshName("%start")
			}
			continue
		}
		var candidates []ir.Block
		if inferred++; inferred <= mostInferred {
			candidates = w.possibleLabels(b)
		}
		if len(candidates) != 1 {
			return diag.Errorf(diag.At(b.at), "this block has no label, so it is not known which entry of a later phi comes from it; add its label")
		}
		missing := w.byID[candidates[0]]
		b.name, w.byID[candidates[0]] = missing.name, b
		w.added = slices.DeleteFunc(w.added, func(other *block) bool { return other == missing })
	}
	return nil
}

// possibleLabels lists the missing blocks that every phi after b names, with a value that b could give.
func (w *flow) possibleLabels(b *block) (candidates []ir.Block) {
	votes, voters, seen := map[ir.Block]int{}, 0, map[*block]bool{}
	for _, next := range w.successors(b) {
		if seen[next] {
			continue
		}
		seen[next] = true
		for _, phi := range w.phis(next) {
			for i := 0; i < len(phi); i += 2 {
				from, home := phi[i+1].Block(), w.homeOf(phi[i])
				if w.byID[from].id == ir.NoBlock && votes[from] == voters && (home == nil || home.at <= b.at) {
					if votes[from]++; voters == 0 {
						candidates = append(candidates, from)
					}
				}
			}
			voters++
		}
	}
	candidates = slices.DeleteFunc(candidates, func(id ir.Block) bool { return votes[id] < voters })
	return w.narrowByNumber(b, candidates)
}

// narrowByNumber uses that LLVM numbers in order: a block's number is the last before those of its values.
func (w *flow) narrowByNumber(b *block, candidates []ir.Block) []ir.Block {
	limit := -1
	for id := b.id; id != ir.NoBlock && limit < 0; id = w.NextBlock(id) {
		limit = numberOf(w.Names[id.Value()])
		for v := w.First(id); v != ir.NoValue && limit < 0; v = w.Next(v) {
			limit = numberOf(w.Names[v])
		}
	}
	best, bestNumber := ir.NoBlock, -1
	for _, id := range candidates {
		number := numberOf(w.byID[id].name)
		if number < 0 {
			return candidates
		}
		if number < limit && number > bestNumber {
			best, bestNumber = id, number
		}
	}
	if best == ir.NoBlock {
		return candidates
	}
	return []ir.Block{best}
}

// homeOf returns the block of the text that defines v, or nil.
func (w *flow) homeOf(v ir.Value) *block {
	if !v.IsLocal() {
		return nil
	}
	return w.byID[w.BlockOf(v)]
}

// readEdges takes the edges that terminators and phis state.
func (w *flow) readEdges() {
	for _, b := range w.pasted {
		for _, next := range w.successors(b) {
			b.targets, next.entered = append(b.targets, next), true
		}
		if w.Op(w.Last(b.id)) == ir.OpInvoke {
			b.targets[len(b.targets)-1].pad = true
		}
		if w.hasPhi(b) {
			for i, operand := range w.Operands(w.First(b.id)) {
				if i%2 == 1 && w.byID[operand.Block()].open {
					from := w.byID[operand.Block()]
					from.targets = append(from.targets, b)
				}
			}
		}
	}
}

// link leads to each block that nothing does, so that no pass takes it for dead. The way starts at
// the latest place where the text leaves off, since that has seen most of the text's values. Unless
// everywhere is set, only the first block is led to.
func (w *flow) link(everywhere bool) {
	w.entry.reached = true
	source, waiting := w.entry, w.missingPredecessors()
	for i, b := range w.pasted {
		if i > 0 && !everywhere {
			return
		}
		for _, from := range waiting[2*b.at] {
			w.lead(source, from)
		}
		if !w.hasPhi(b) && (i == 0 || !b.entered) {
			w.lead(source, b)
		}
		for _, end := range append([]*block{b}, w.successors(b)...) {
			if end.open && end.reached && !slices.ContainsFunc(end.targets, func(t *block) bool { return t.pad }) {
				source = end
			}
		}
		for _, from := range waiting[2*b.at+1] {
			if everywhere {
				w.lead(source, from)
			}
		}
	}
	for _, b := range w.pasted {
		if everywhere && !w.hasPhi(b) {
			w.lead(source, b)
		}
	}
}

// missingPredecessors lists the missing blocks that phis name, by when to lead to each: key 2*at is
// just before the block at that offset, and 2*at+1 just after it, for one that passes on its values.
func (w *flow) missingPredecessors() map[int][]*block {
	when := map[*block]int{}
	for _, b := range w.pasted {
		for _, phi := range w.phis(b) {
			for i := 0; i < len(phi); i += 2 {
				from := w.byID[phi[i+1].Block()]
				if when[from] == 0 {
					when[from] = 2 * b.at
				}
				if home := w.homeOf(phi[i]); home != nil {
					when[from] = max(when[from], 2*home.at+1)
				}
			}
		}
	}
	waiting := map[int][]*block{}
	for _, b := range w.added {
		if !b.entered {
			waiting[when[b]] = append(waiting[when[b]], b)
		}
	}
	return waiting
}

// lead adds an edge, unless its target can be reached already.
func (w *flow) lead(from, to *block) {
	if to.reached {
		return
	}
	if to.pad {
		to = w.addBlock("%throw", to.at, to)
	}
	w.linked = w.linked || from != w.entry || len(from.targets) > 0
	from.targets = append(from.targets, to)
	for work := []*block{to}; len(work) > 0; {
		b := work[len(work)-1]
		if work = work[:len(work)-1]; !b.reached {
			b.reached, work = true, append(work, b.targets...)
		}
	}
}

func (w *flow) addBlock(name string, at int, targets ...*block) *block {
	b := &block{name: w.freshName(name), at: at, open: true, targets: targets}
	w.added = append(w.added, b)
	return b
}
