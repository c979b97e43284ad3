package earlycse

import (
	"math/bits"
	"slices"

	"splinter/core/ir"
)

// known is what the table holds for a key.
type known struct {
	value ir.Value
	// generation is the state of memory in which value was found.
	generation uint32
}

// table is a hash table whose newest entries can be taken back. A new entry hides older ones of its key.
type table struct {
	buckets []uint32 // the first entry of each chain
	entries []entry  // entry 0 ends a chain
	keys    []ir.Value
}

type entry struct {
	known
	hash       uint32
	next       uint32 // in the chain
	hidden     uint32 // the entry that this one replaced
	start, end uint32 // of the key in keys
}

// reset empties the table, and sizes it for about n entries.
func (t *table) reset(n int) {
	t.buckets = ir.Zeroed(t.buckets, 1<<bits.Len(uint(n)))
	t.entries, t.keys = append(t.entries[:0], entry{}), t.keys[:0]
}

func hashOf(key []ir.Value) uint32 {
	const multiplier = 0x9e3779b97f4a7c15
	hash := uint64(0)
	for _, word := range key {
		hash = (bits.RotateLeft64(hash, 26) ^ uint64(word)) * multiplier
	}
	return uint32(hash >> 32)
}

func (t *table) bucket(hash uint32) *uint32 { return &t.buckets[hash&uint32(len(t.buckets)-1)] }

// find returns the link that leads to the entry of a key, or to none.
func (t *table) find(key []ir.Value, hash uint32) *uint32 {
	link := t.bucket(hash)
	for ; *link != 0; link = &t.entries[*link].next {
		if e := &t.entries[*link]; e.hash == hash && slices.Equal(t.keys[e.start:e.end], key) {
			break
		}
	}
	return link
}

func (t *table) get(key []ir.Value) known { return t.entries[*t.find(key, hashOf(key))].known }

// set puts the new entry in the place of the one that it hides, so that no chain grows with repeats of one key.
func (t *table) set(key []ir.Value, k known) {
	hash := hashOf(key)
	link := t.find(key, hash)
	e := entry{known: k, hash: hash, hidden: *link, next: t.entries[*link].next, start: uint32(len(t.keys))}
	t.keys = append(t.keys, key...)
	e.end, *link = uint32(len(t.keys)), uint32(len(t.entries))
	t.entries = append(t.entries, e)
}

func (t *table) size() int { return len(t.entries) }

// shrink takes back entries until the table has an earlier size.
func (t *table) shrink(size int) {
	for i := len(t.entries) - 1; i >= size; i-- {
		e := &t.entries[i]
		*t.find(t.keys[e.start:e.end], e.hash) = e.hidden
		t.keys = t.keys[:e.start]
	}
	t.entries = t.entries[:size]
}
