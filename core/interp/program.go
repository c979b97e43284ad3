package interp

import (
	"cmp"
	"slices"

	"splinter/core/ir"
)

// RunProgram is Run between the module's constructors and its destructors. It ends at the first
// of these that does not return; the destructors run after exit too, but not after abort.
func (vm *Machine) RunProgram(g *ir.Global, args []Value) Outcome {
	for _, constructor := range vm.listed("llvm.global_ctors") {
		if outcome := vm.Run(constructor, nil); outcome.Status != Returned {
			return outcome
		}
	}
	result := vm.Run(g, args)
	if result.Status > Exited || result.Aborted {
		return result
	}
	for _, destructor := range slices.Backward(vm.listed("llvm.global_dtors")) {
		if outcome := vm.Run(destructor, nil); outcome.Status != Returned {
			return outcome
		}
	}
	return result
}

// listed returns the functions in a list of constructors or destructors, by rising priority.
func (vm *Machine) listed(name string) (functions []*ir.Global) {
	m := vm.Module
	list := m.Lookup(m.Sym(name))
	if list == nil || list.Kind != ir.GlobalVariable || list.Init == ir.NoValue {
		return nil
	}
	entries := slices.Clone(m.ConstOperands(list.Init))
	priority := func(entry ir.Value) uint64 { return m.Const(m.Element(entry, 0)).Bits }
	slices.SortStableFunc(entries, func(a, b ir.Value) int { return cmp.Compare(priority(a), priority(b)) })
	for _, entry := range entries {
		if g := m.GlobalOf(m.Element(entry, 1)); g != nil {
			functions = append(functions, g)
		}
	}
	return functions
}
