package interp

// extractVector takes (vector, first element).
func extractVector(vm *Machine, c *Call) {
	copy(c.Result.Lanes, vm.subvector(c.Args[0], c.number(1), len(c.Result.Lanes)))
}

// insertVector takes (vector, part, first element).
func insertVector(vm *Machine, c *Call) {
	copy(c.Result.Lanes, c.Args[0].Lanes)
	copy(vm.subvector(c.Result, c.number(2), len(c.Args[1].Lanes)), c.Args[1].Lanes)
}

// subvector returns some lanes of a vector, from an element on.
func (vm *Machine) subvector(v Value, first uint64, lanes int) []Lane {
	n := vm.Module.NumElements(v.Type)
	rest := v.Lanes[min(first, n)*uint64(len(v.Lanes))/n:]
	if len(rest) < lanes {
		halt(Unsupported, "this part of a scalable vector needs a vscale above 1")
	}
	return rest[:lanes]
}
