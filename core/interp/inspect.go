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
