package decompose

import "splinter/core/ir"

// opFragment is DW_OP_LLVM_fragment, which takes an offset and a size in bits.
const opFragment = 0x1000

// splitDebugRecords describes each part that is one run of the variable's bytes as a fragment of
// it. A part gathered from the elements of an array cannot be described, and is left out.
func (d *Decomposer) splitDebugRecords() {
	f := d.f
	for use := f.FirstDebugUse(d.alloca); use != ir.NoUse; {
		record := f.User(use)
		for use != ir.NoUse && f.User(use) == record {
			use = f.NextUse(use)
		}
		if f.Op(record) != ir.OpDbgDeclare {
			continue
		}
		for _, id := range d.leaves {
			if expression := d.fragment(record, id); expression != 0 {
				declare := f.Clone(record)
				f.SetOperand(declare, ir.DbgExpression, expression.Value())
				f.SetOperand(declare, ir.OpDbgDeclare.FirstLocation(), d.nodes[id].part)
				f.InsertBefore(declare, record)
			}
		}
		f.Erase(record)
	}
}

// fragment returns the expression that places a leaf's part in a declared variable, or null.
func (d *Decomposer) fragment(record ir.Value, id nodeID) ir.MD {
	m, leaf := d.m, &d.nodes[id]
	if leaf.part == ir.NoValue || leaf.field == padding || d.f.Instr(leaf.part).ElemType != leaf.typ {
		return 0
	}
	offset, size := uint64(0), 8*uint64(leaf.size)
	for ; id != root; id = d.nodes[id].parent {
		offset += 8 * uint64(d.nodes[id].offset)
	}
	whole := variableBits(m, d.f.Operand(record, ir.DbgVariable).Metadata())
	base, limit := uint64(0), whole
	switch old := m.NodeOperands(d.f.Operand(record, ir.DbgExpression).Metadata()); {
	case len(old) == 3 && m.Number(old[0]) == opFragment:
		base, limit = m.Number(old[1]), m.Number(old[2])
	case len(old) != 0:
		return 0
	}
	switch {
	case offset+size > limit:
		return 0
	case size == whole:
		return m.NewNode(ir.DIExpression, nil)
	}
	return m.NewNode(ir.DIExpression, []ir.MD{m.NumberMD(opFragment), m.NumberMD(base + offset), m.NumberMD(size)})
}

// variableBits returns the size of a source variable, or 0 if it is not known.
func variableBits(m *ir.Module, variable ir.MD) uint64 {
	t := m.Field(variable, "type")
	for range maxDepth {
		if size := m.Number(m.Field(t, "size")); size != 0 || m.NodeKind(t) != ir.DIDerivedType {
			return size
		}
		t = m.Field(t, "baseType")
	}
	return 0
}
