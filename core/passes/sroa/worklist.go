package sroa

import "splinter/core/ir"

// worklist is a stack of distinct values.
type worklist struct {
	items []ir.Value // NoValue where one was removed
	place ir.Table[ir.Value, uint32]
}

func (w *worklist) clear() {
	w.items = w.items[:0]
	w.place.Clear()
}

func (w *worklist) isEmpty() bool { return len(w.items) == 0 }

func (w *worklist) has(v ir.Value) bool { return w.place.Has(v) }

// add pushes v, unless it is NoValue or is there already.
func (w *worklist) add(v ir.Value) {
	if v != ir.NoValue && !w.place.Has(v) {
		w.place.Set(v, uint32(len(w.items)))
		w.items = append(w.items, v)
	}
}

func (w *worklist) remove(v ir.Value) {
	if w.place.Has(v) {
		w.items[w.place.Get(v)] = ir.NoValue
		w.place.Delete(v)
	}
}

// pop returns the newest value, or NoValue if there is none.
func (w *worklist) pop() (v ir.Value) {
	for v == ir.NoValue && len(w.items) > 0 {
		v, w.items = w.items[len(w.items)-1], w.items[:len(w.items)-1]
	}
	w.place.Delete(v)
	return v
}

// drain moves the values to the end of a list, oldest first.
func (w *worklist) drain(list []ir.Value) []ir.Value {
	for _, v := range w.items {
		if v != ir.NoValue {
			list = append(list, v)
		}
	}
	w.clear()
	return list
}
