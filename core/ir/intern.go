package ir

import "slices"

// hashIndex is an open-addressed table from hashes to ids. Its owner compares the keys.
type hashIndex struct {
	slots []hashSlot
	used  int
}

type hashSlot struct{ hash, id uint32 }

const (
	minSlots       = 64
	hashMultiplier = 0x9e3779b97f4a7c15
)

// reset empties the table, at a cost in step with what it last held.
func (x *hashIndex) reset() {
	if x.slots == nil || len(x.slots) > max(minSlots, 32*x.used) {
		x.slots = make([]hashSlot, minSlots)
	} else if x.used > 0 {
		clear(x.slots)
	}
	x.used = 0
}

// fill takes the empty slot at which a search ended.
func (x *hashIndex) fill(slot, hash, id uint32) {
	x.slots[slot] = hashSlot{hash, id}
	x.used++
	if 2*x.used > len(x.slots) {
		x.resize(4 * len(x.slots))
	}
}

func (x *hashIndex) resize(size int) {
	old := x.slots
	x.slots = make([]hashSlot, size)
	mask := uint32(size - 1)
	for _, entry := range old {
		if entry.id == 0 {
			continue
		}
		i := entry.hash & mask
		for x.slots[i].id != 0 {
			i = (i + 1) & mask
		}
		x.slots[i] = entry
	}
}

func hashWords[T ~uint32](seed uint32, words []T) uint32 {
	h := (uint64(seed)<<32 | uint64(len(words))) * hashMultiplier
	for _, w := range words {
		h = (h ^ h>>32 ^ uint64(w)) * hashMultiplier
	}
	return uint32(h >> 32)
}

func hashString(s string) uint32 {
	h := uint64(len(s))
	for ; len(s) >= 8; s = s[8:] {
		word := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
			uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
		h = (h ^ word) * hashMultiplier
		h ^= h >> 32
	}
	var tail uint64
	for i := range len(s) {
		tail = tail<<8 | uint64(s[i])
	}
	h = (h ^ tail) * hashMultiplier
	return uint32((h ^ h>>32) * hashMultiplier >> 32)
}

// interner numbers distinct lists of words. Id 0 is the empty list.
type interner[T ~uint32] struct {
	words  []T
	starts []uint32
	index  hashIndex
}

func (t *interner[T]) init() {
	t.starts = []uint32{0, 0}
	t.index.reset()
}

func (t *interner[T]) at(id uint32) []T {
	end := t.starts[id+1]
	return t.words[t.starts[id]:end:end]
}

func (t *interner[T]) intern(key []T) (id uint32, fresh bool) {
	if len(key) == 0 {
		return 0, false
	}
	hash := hashWords(0, key)
	mask := uint32(len(t.index.slots) - 1)
	i := hash & mask
	for ; t.index.slots[i].id != 0; i = (i + 1) & mask {
		if slot := t.index.slots[i]; slot.hash == hash && slices.Equal(t.at(slot.id), key) {
			return slot.id, false
		}
	}
	id = t.add(key)
	t.index.fill(i, hash, id)
	return id, true
}

// add gives key a new id that intern will never find.
func (t *interner[T]) add(key []T) uint32 {
	t.words = append(room(t.words, len(key)), key...)
	t.starts = append(room(t.starts, 1), uint32(len(t.words)))
	return uint32(len(t.starts) - 2)
}

// stringTable numbers distinct strings. Id 0 is the empty string.
type stringTable struct {
	texts []string
	index hashIndex
}

func (t *stringTable) reset() {
	t.texts = append(t.texts[:0], "")
	t.index.reset()
}

func (t *stringTable) intern(text string) uint32 {
	if text == "" {
		return 0
	}
	hash := hashString(text)
	mask := uint32(len(t.index.slots) - 1)
	i := hash & mask
	for ; t.index.slots[i].id != 0; i = (i + 1) & mask {
		if slot := t.index.slots[i]; slot.hash == hash && t.texts[slot.id] == text {
			return slot.id
		}
	}
	id := uint32(len(t.texts))
	t.texts = append(room(t.texts, 1), text)
	t.index.fill(i, hash, id)
	return id
}

// room makes space for n more items by doubling. Append alone grows large slices by a quarter,
// which copies and faults in five times their final size.
func room[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return append(make([]T, 0, 2*len(s)+n+16), s...)
}

// Extend returns s with at least n items; new ones are zero. It serves tables indexed by ids that
// are still being handed out, and relies on nothing having been stored past the length of s.
func Extend[T any](s []T, n int) []T {
	if n <= len(s) {
		return s
	}
	s = room(s, n-len(s))
	return s[:cap(s)]
}

// Zeroed returns n zero items, in the storage of s if they fit. It serves scratch tables that are
// reused from function to function.
func Zeroed[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/2)
	}
	s = s[:n]
	clear(s)
	return s
}
