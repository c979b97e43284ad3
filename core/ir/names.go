package ir

import (
	"strconv"
	"unsafe"
)

// maxNameBytes is where LLVM cuts the names of locals.
const maxNameBytes = 1024

// nameTable holds the names of one function's locals and blocks.
type nameTable struct {
	names  stringTable
	owners []Value // by name id; NoValue if the name is free
	// lastSuffix counts up across all clashes in the function, as LLVM's does.
	lastSuffix uint64
	// newText backs the names that passes make. Bytes once handed out never change.
	newText []byte
}

func (t *nameTable) resetNames() {
	t.names.reset()
	t.owners = append(t.owners[:0], NoValue)
	t.lastSuffix = 0
}

// NameSlot is a name's entry in its function's table, owned or not.
type NameSlot uint32

// Slot returns the entry for a name. It keeps name itself, not a copy.
func (f *Function) Slot(name string) NameSlot {
	id := f.names.intern(name)
	if int(id) == len(f.owners) {
		f.owners = append(f.owners, NoValue)
	}
	return NameSlot(id)
}

// Owner returns the local or block that has a name, or NoValue.
func (f *Function) Owner(slot NameSlot) Value { return f.owners[slot] }

// Claim gives a name that is free to a local or a block.
func (f *Function) Claim(slot NameSlot, v Value) {
	field := f.nameField(v)
	f.owners[*field] = NoValue
	*field = uint32(slot)
	if slot != 0 {
		f.owners[slot] = v
	}
}

func (f *Function) nameField(v Value) *uint32 {
	if v.IsBlock() {
		return &f.blocks[v&valueIndex].name
	}
	return &f.instrs[v].name
}

// Name returns the name of a local, block or global, without its sigil; it is empty if v has none.
func (f *Function) Name(v Value) string {
	if v < constTag {
		return f.names.texts[*f.nameField(v)]
	}
	if g := f.Module.GlobalOf(v); g != nil {
		return f.Module.Str(g.Name)
	}
	return ""
}

// SetName names a local or a block with the joined parts, and adds a number if that name is taken.
// No parts, or empty ones, remove the name.
func (f *Function) SetName(v Value, parts ...string) {
	if cap(f.newText)-len(f.newText) < 2*maxNameBytes {
		f.newText = make([]byte, 0, 16*maxNameBytes)
	}
	text := f.newText[len(f.newText):]
	for _, part := range parts {
		text = append(text, part[:min(len(part), maxNameBytes-len(text))]...)
	}
	if string(text) == f.Name(v) {
		return
	}
	f.Claim(0, v)
	for stem := len(text); ; {
		known := len(f.owners)
		slot := f.Slot(unsafe.String(unsafe.SliceData(text), len(text)))
		if f.owners[slot] == NoValue {
			if len(f.owners) > known {
				f.newText = f.newText[:len(f.newText)+len(text)]
			}
			f.Claim(slot, v)
			return
		}
		f.lastSuffix++
		if text = strconv.AppendUint(text[:stem], f.lastSuffix, 10); len(text) > maxNameBytes {
			stem -= len(text) - maxNameBytes
			text = strconv.AppendUint(text[:stem], f.lastSuffix, 10)
		}
	}
}

// TakeName moves the name of from to v.
func (f *Function) TakeName(v, from Value) {
	slot := NameSlot(*f.nameField(from))
	f.Claim(0, from)
	f.Claim(slot, v)
}

// HasName reports whether a local or a block has a name.
func (f *Function) HasName(v Value) bool { return *f.nameField(v) != 0 }
