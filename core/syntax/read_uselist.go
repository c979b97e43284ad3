package syntax

import (
	"slices"

	"splinter/core/ir"
)

// readUseListOrder reads a directive that reorders the uses of a value. Only locals and blocks
// have use lists here, so only a directive in a body has an effect.
func (r *Reader) readUseListOrder() {
	pos, v := r.pos(), ir.NoValue
	switch {
	case r.f == nil && r.acceptWord("uselistorder_bb"):
		name := r.takeGlobalName()
		if g := r.lookUpGlobal(name); g == nil || !g.HasBody {
			failAt(pos, "uselistorder_bb needs a function that is defined above it")
		}
		if r.expect(','); !r.accept(tokLocal) {
			r.expected("the name of a block")
		}
	case !r.acceptWord("uselistorder"):
		r.expected("'uselistorder' or '}'")
	case r.f == nil:
		r.readTypedConstant()
	default:
		r.values = r.values[:0]
		r.operand()
		v = r.values[0]
	}
	r.expect(',')
	order := r.readPermutation()
	if !v.IsLocal() && !v.IsBlock() {
		return
	}
	uses := slices.Collect(r.f.Uses(v))
	// The uses of a block also include its addresses, which are not counted here.
	if len(uses) != len(order) && (!v.IsBlock() || len(r.blockRefs) == 0) {
		failAt(pos, "wrong number of indexes: the value has %d uses", len(uses))
	}
	if len(uses) == len(order) {
		ordered := make([]ir.Use, len(uses))
		for i, u := range uses {
			ordered[order[i]] = u
		}
		r.f.ReorderUses(v, ordered)
	}
}

func (r *Reader) readPermutation() (order []uint32) {
	pos := r.pos()
	for r.expect('{'); r.more('}', order == nil); {
		order = append(order, r.uint32())
	}
	sorted := slices.Compact(slices.Sorted(slices.Values(order)))
	if slices.IsSorted(order) || len(sorted) != len(order) || int(sorted[len(sorted)-1]) >= len(order) {
		failAt(pos, "expected distinct indexes, counted from 0, that change the order")
	}
	return order
}
