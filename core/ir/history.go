package ir

// LLVM's names and orders depend on the instructions that a pass made on its way. These methods let
// a pass that takes a shorter way leave the same traces.

// TakeSuffix uses up, and returns, the number that the next clash of names would get.
func (f *Function) TakeSuffix() uint64 {
	f.lastSuffix++
	return f.lastSuffix
}

// ReverseUses orders the uses of a local as ReplaceAllUses would order them on its replacement.
func (f *Function) ReverseUses(v Value) {
	head := &f.instrs[v].firstUse
	for u := *head; u != NoUse; {
		link := &f.links[u]
		link.prev, link.next = link.next, link.prev
		*head, u = u, link.prev
	}
}
