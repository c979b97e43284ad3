package interp

import (
	"slices"

	"splinter/core/ir"
)

// The operations of atomicrmw that are an instruction, and those that are an intrinsic.
var (
	atomicOps = [ir.NumRMWOps]ir.Op{
		ir.RMWAdd: ir.OpAdd, ir.RMWSub: ir.OpSub, ir.RMWAnd: ir.OpAnd, ir.RMWNand: ir.OpAnd, ir.RMWOr: ir.OpOr, ir.RMWXor: ir.OpXor,
		ir.RMWFAdd: ir.OpFAdd, ir.RMWFSub: ir.OpFSub,
	}
	atomicIntrinsics = [ir.NumRMWOps]string{
		ir.RMWMax: "smax", ir.RMWMin: "smin", ir.RMWUMax: "umax", ir.RMWUMin: "umin", ir.RMWUSubSat: "usub.sat",
		ir.RMWFMax: "maxnum", ir.RMWFMin: "minnum", ir.RMWFMaximum: "maximum", ir.RMWFMinimum: "minimum",
	}
)

// atomic runs cmpxchg or atomicrmw. There is one thread, and a weak cmpxchg never fails without cause.
func (vm *Machine) atomic(s *step, out []Lane, in [3][]Lane) {
	t := s.args[1].t
	shape, old := vm.shapeOf(t), out[:len(in[1])]
	o, at := vm.reach(&in[0][0], s.addressMask, shape.size, s.align, writing)
	vm.loadLanes(old, shape, o, at)
	if s.op == ir.OpCmpXchg {
		same := vm.compare(ir.IntEQ, 0, vm.widthOf(t), old, in[1])
		if out[len(old)] = same; decide(&same, "cmpxchg") != 0 {
			vm.storeLanes(in[2], shape, o, at)
		}
		return
	}
	vm.moved = append(vm.moved[:0], in[1]...)
	n := int(max(1, vm.Module.NumElements(t)))
	for i := range n {
		vm.modify(s.rmw, vm.Module.Scalar(t), element(vm.moved, i, n), element(old, i, n), element(in[1], i, n))
	}
	vm.storeLanes(vm.moved, shape, o, at)
}

// modify computes what an atomicrmw writes. The result starts as the operand.
func (vm *Machine) modify(rmw ir.RMWOp, t ir.Type, out, old, operand []Lane) {
	width := vm.widthOf(t)
	switch op, name := atomicOps[rmw], atomicIntrinsics[rmw]; {
	case rmw == ir.RMWXchg:
	case op >= ir.OpFAdd:
		out[0] = floatLane(op, 0, t, &old[0], &operand[0])
	case op != ir.OpNone:
		if vm.binary(op, 0, width, out, old, operand); rmw == ir.RMWNand {
			for i, info := range vm.shapeOf(t).lanes {
				out[i] = binaryLane(ir.OpXor, 0, info.Width, &out[i], &Lane{Bits: mask(info.Width)})
			}
		}
	case name != "":
		findScalarIntrinsic(name)(vm, Value{t, out}, []Value{{t, old}, {t, operand}})
	case !inherit(out, width, old, operand):
		vm.modifyWrapping(rmw, width, out, old, operand)
	}
}

func (vm *Machine) modifyWrapping(rmw ir.RMWOp, width uint32, out, old, operand []Lane) {
	holds := func(pred ir.Predicate) bool { return vm.compare(pred, 0, width, old, operand).Bits != 0 }
	one := make([]Lane, len(out))
	switch one[0].Bits = 1; {
	case rmw == ir.RMWUIncWrap && holds(ir.IntUGE):
		clear(out)
	case rmw == ir.RMWUIncWrap:
		vm.binary(ir.OpAdd, 0, width, out, old, one)
	case rmw == ir.RMWUSubCond && holds(ir.IntUGE):
		vm.binary(ir.OpSub, 0, width, out, old, operand)
	case rmw == ir.RMWUSubCond:
		copy(out, old)
	case holds(ir.IntULE) && slices.ContainsFunc(old, func(l Lane) bool { return l.Bits != 0 }):
		vm.binary(ir.OpSub, 0, width, out, old, one)
	}
}
