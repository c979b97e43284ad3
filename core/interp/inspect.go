package interp

import "splinter/core/ir"

// Site returns the instruction whose call Options.Outside or Options.Observe is being given.
func (vm *Machine) Site() (*ir.Function, ir.Value) {
	return vm.frames[len(vm.frames)-1].fn.global.Body, vm.current().source
}

// ClearCoverage forgets which blocks of a function have been entered.
func (vm *Machine) ClearCoverage(g *ir.Global) {
	if fn := vm.functions[vm.slotOf[g]]; fn != nil {
		clear(fn.covered)
	}
}

// Locate gives a pointer that has lost its origin the object at its address, as an access through it would.
func (vm *Machine) Locate(t ir.Type, pointer *Lane) {
	if pointer.Object == 0 && pointer.isDefined() {
		if o := vm.objectAt(pointer.Bits, mask(min(64, vm.widthOf(t)))); o != nil {
			pointer.Object = o.ID
		}
	}
}
