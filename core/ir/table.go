package ir

// Table maps dense ids to values. It grows as needed, and clears in constant time, so one table can
// serve every alloca of every function. The zero Table is empty.
type Table[K ~uint32, V any] struct {
	slots []tableSlot[V]
	// A slot is filled if its stamp is one more than clears.
	clears uint32
}

type tableSlot[V any] struct {
	value V
	stamp uint32
}

// Clear empties the table.
func (t *Table[K, V]) Clear() { t.clears++ }

// Has reports whether an id has a value.
func (t *Table[K, V]) Has(id K) bool {
	return uint(id) < uint(len(t.slots)) && t.slots[id].stamp > t.clears
}

// Get returns the value of an id, or the zero V.
func (t *Table[K, V]) Get(id K) (value V) {
	if uint(id) < uint(len(t.slots)) && t.slots[id].stamp > t.clears {
		value = t.slots[id].value
	}
	return value
}

// Set gives an id a value. A Value serves as an id only if it is local; any Value may be looked up.
func (t *Table[K, V]) Set(id K, value V) {
	if int(id) >= len(t.slots) {
		t.slots = Extend(t.slots, int(id)+1)
	}
	t.slots[id] = tableSlot[V]{value, t.clears + 1}
}

// Delete removes the value of an id.
func (t *Table[K, V]) Delete(id K) {
	if int(id) < len(t.slots) {
		t.slots[id].stamp = 0
	}
}

// Set is a Table without values.
type Set[K ~uint32] struct{ Table[K, struct{}] }

// Add puts an id in the set, and reports whether it is new there.
func (s *Set[K]) Add(id K) bool {
	if s.Has(id) {
		return false
	}
	s.Set(id, struct{}{})
	return true
}
