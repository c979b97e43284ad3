package interp

import "splinter/core/ir"

// Machine runs the functions of one module. It may add types and constants to the module, so the two belong to one goroutine.
type Machine struct{ Module *ir.Module }

// Object is a block of memory. A pointer to one is good until it is freed or the machine is reset.
type Object struct {
	ID      ObjectID
	Kind    ObjectKind
	Global  *ir.Global // of a GlobalObject
	Index   int        // of a BufferObject or HeapObject: how many of its kind were made before it since the reset
	Address uint64     // the same in every machine for buffers that are made in the same order and sizes
	Size    uint64
}

// New returns a machine for a verified module with all its bodies.
func New(m *ir.Module, _ Options) *Machine { return &Machine{m} }

// Reset frees all buffers, heap and stack, and gives globals their initial values. Coverage stays.
func (vm *Machine) Reset() {}

// Run calls a defined function. Memory stays as the run left it, but for the stack.
func (vm *Machine) Run(_ *ir.Global, _ []Value) Outcome { return Outcome{Status: Unsupported} }

// Covered reports whether any run has entered a block.
func (vm *Machine) Covered(_ *ir.Global, _ ir.Block) bool { return false }

// Lanes describes the lanes of a type. It reports false for a type whose values the machine cannot hold.
func (vm *Machine) Lanes(_ ir.Type) ([]LaneInfo, bool) { return nil, false }

// NewBuffer returns zeroed memory that lives until the reset, or nil if that is over the limit.
func (vm *Machine) NewBuffer(_ uint64) *Object { return nil }

// Object returns the object with an id, or nil if there is none or it was freed.
func (vm *Machine) Object(_ ObjectID) *Object { return nil }

// Global returns the object of a variable or function, or nil if it can have none.
func (vm *Machine) Global(_ *ir.Global) *Object { return nil }

// Pointer returns a pointer of type t to a byte of an object.
func (vm *Machine) Pointer(_ ir.Type, _ *Object, _ uint64) Lane { return Lane{} }

// Load reads a value that lies within an object.
func (vm *Machine) Load(_ ir.Type, _ *Object, _ uint64) Value { return Value{} }

// Store writes a value that lies within an object.
func (vm *Machine) Store(_ Value, _ *Object, _ uint64) {}

// Byte returns one byte.
func (o *Object) Byte(_ uint64) Byte { return Byte{} }

// SetByte changes one byte.
func (o *Object) SetByte(_ uint64, _ Byte) {}

// Parse reads a value as a user types it: 7, -0x10, 1.5, true, undef, poison, null, @g, <1, 2>, {1, [2, 3]}.
// For a pointer, "text", zeros(64) or i32 [1, 2, 3] makes a buffer.
func (vm *Machine) Parse(_ ir.Type, _ string) (Value, error) { return Value{}, nil }

// Format writes a value, without its type.
func (vm *Machine) Format(_ Value) string { return "" }

// FormatBytes writes an object's bytes in hexadecimal, with ?? for undef and !! for poison.
func (o *Object) FormatBytes() string { return "" }
