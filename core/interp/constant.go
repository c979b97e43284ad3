package interp

import (
	"splinter/core/eval"
	"splinter/core/ir"
)

// constant evaluates a constant.
func (vm *Machine) constant(v ir.Value) []Lane {
	m := vm.Module
	c := *m.Const(v)
	s := vm.shapeOf(c.Type)
	out := make([]Lane, len(s.lanes))
	switch c.Kind {
	case ir.ConstZero:
	case ir.ConstInt, ir.ConstFloat:
		if out[0].Bits = c.Bits; len(out) > 1 {
			setWide(out, vm.widthOf(c.Type), m.BitsOf(v), nil)
		}
	case ir.ConstUndef, ir.ConstPoison:
		for i, info := range s.lanes {
			spoil(out[i:i+1], info.Width, c.Kind == ir.ConstPoison)
		}
	case ir.ConstGlobal:
		return vm.addressOf(m.GlobalOf(v), out)
	case ir.ConstAggregate, ir.ConstString, ir.ConstSplat:
		out = out[:0]
		for i := range m.NumElements(c.Type) {
			out = append(out, vm.constant(m.Element(v, i))...)
		}
	case ir.ConstDSOLocal, ir.ConstNoCFI:
		return vm.constant(m.ConstOperands(v)[0])
	case ir.ConstBlockAddress:
		out[0].Bits = (blockBase + uint64(c.Aux)) & mask(s.lanes[0].Width)
	case ir.ConstExpr:
		return vm.expression(v)
	default:
		halt(Unsupported, "signed pointers cannot be run")
	}
	return out
}

func (vm *Machine) addressOf(g *ir.Global, out []Lane) []Lane {
	switch {
	case g.Kind == ir.GlobalAlias:
		return vm.constant(g.Init)
	case g.Kind == ir.GlobalIFunc:
		halt(Unsupported, "the ifunc @%s cannot be resolved", NameOf(vm.Module, g))
	case g.Linkage != ir.ExternWeak || vm.options.ZeroExternals:
		out[0] = vm.Pointer(vm.Module.Const(g.Address).Type, vm.globalObject(g), 0)
	}
	return out
}

// expression runs a constant expression as the instruction that it stands for.
func (vm *Machine) expression(v ir.Value) []Lane {
	m := vm.Module
	e := *m.Const(v)
	c := compiler{vm: vm, m: m, fn: &function{}, constants: map[ir.Value]operand{}}
	s := c.operation(&ir.Instr{Op: e.Op, Flags: e.Flags, Type: e.Type, ElemType: ir.Type(e.Aux)}, m.ConstOperands(v), c.reserve(e.Type))
	vm.compute(&s, c.fn.template)
	return s.result.in(c.fn.template)
}

// storeConstant writes an initializer to zeroed memory.
func (vm *Machine) storeConstant(o *Object, at uint64, v ir.Value) {
	m := vm.Module
	switch c := *m.Const(v); {
	case c.Kind == ir.ConstZero:
	case c.Kind == ir.ConstUndef:
		o.fill(at, m.StoreSize(c.Type), 0, 0xff)
	case c.Kind == ir.ConstPoison:
		o.fill(at, m.StoreSize(c.Type), 0xff, 0xff)
	case c.Kind == ir.ConstString:
		copy(o.bits[at:], m.Str(ir.Sym(c.Aux)))
	case c.Kind == ir.ConstInt && vm.widthOf(c.Type) <= 64:
		o.write(at, vm.widthOf(c.Type), &Lane{Bits: c.Bits}, vm.bigEndian)
	case m.IsAggregate(c.Type):
		for i, element := range m.ConstOperands(v) {
			vm.storeConstant(o, at+vm.offsetOf(c.Type, uint64(i)), element)
		}
	default:
		vm.storeLanes(vm.constant(v), vm.shapeOf(c.Type), o, at)
	}
}

// smallIndex returns a constant index, if every lane has the same and it is too small to overflow an offset.
func smallIndex(m *ir.Module, v ir.Value) (int64, bool) {
	n, ok := m.IntOf(eval.SplatValue(m, v))
	return n, ok && n >= 0 && n < 1<<15
}
