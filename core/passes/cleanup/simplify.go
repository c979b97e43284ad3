package cleanup

import (
	"splinter/core/eval"
	"splinter/core/ir"
)

// maxChain bounds the search through a chain of inserts.
const maxChain = 64

// simplify returns a constant or an existing value that an instruction equals, or NoValue.
func simplify(f *ir.Function, v ir.Value) ir.Value {
	m, in, operands := f.Module, f.Instr(v), f.Operands(v)
	switch op := in.Op; {
	case op.IsBinary():
		return simplifyBinary(m, in, operands[0], operands[1])
	case op.IsCast():
		return simplifyCast(f, in, operands[0])
	case op == ir.OpICmp || op == ir.OpFCmp:
		return eval.Compare(m, in.Predicate(), operands[0], operands[1])
	case op == ir.OpFNeg:
		return eval.Negate(m, operands[0])
	case op == ir.OpPhi:
		return onlyIncoming(v, operands)
	case op == ir.OpSelect && (operands[0] == m.Bool(true) || operands[1] == operands[2]):
		return operands[1]
	case op == ir.OpSelect && m.IsZero(operands[0]):
		return operands[2]
	case op == ir.OpExtractElement:
		return insertedElement(f, operands[0], operands[1])
	case op == ir.OpExtractValue:
		return insertedValue(f, operands[0], in.List)
	}
	return ir.NoValue
}

func simplifyBinary(m *ir.Module, in *ir.Instr, x, y ir.Value) ir.Value {
	if folded := eval.Binary(m, in.Op, in.Flags, x, y); folded != ir.NoValue {
		return folded
	}
	switch in.Op {
	case ir.OpAdd, ir.OpOr, ir.OpXor:
		if m.IsZero(x) {
			return y
		}
		fallthrough
	case ir.OpSub, ir.OpShl, ir.OpLShr, ir.OpAShr:
		if m.IsZero(y) {
			return x
		}
	case ir.OpMul:
		if n, ok := m.UintOf(y); ok && n == 1 {
			return x
		}
	}
	return ir.NoValue
}

func simplifyCast(f *ir.Function, in *ir.Instr, x ir.Value) ir.Value {
	if f.TypeOf(x) == in.Type {
		return x
	}
	inner := f.Op(x)
	undoes := in.Op == ir.OpBitCast && inner == ir.OpBitCast || in.Op == ir.OpTrunc && (inner == ir.OpZExt || inner == ir.OpSExt)
	if undoes && f.TypeOf(f.Operand(x, 0)) == in.Type {
		return f.Operand(x, 0)
	}
	return eval.Cast(f.Module, in.Op, x, in.Type)
}

func onlyIncoming(phi ir.Value, operands []ir.Value) (only ir.Value) {
	for i := 0; i < len(operands); i += 2 {
		if v := operands[i]; v != phi && v != only {
			if only != ir.NoValue {
				return ir.NoValue
			}
			only = v
		}
	}
	return only
}

func insertedElement(f *ir.Function, vector, index ir.Value) ir.Value {
	lane, known := f.Module.UintOf(index)
	for i := 0; known && i < maxChain && f.Op(vector) == ir.OpInsertElement; i++ {
		var written uint64
		if written, known = f.Module.UintOf(f.Operand(vector, 2)); known && written == lane {
			return f.Operand(vector, 1)
		}
		if known {
			vector = f.Operand(vector, 0)
		}
	}
	return eval.ExtractElement(f.Module, vector, index)
}

func insertedValue(f *ir.Function, aggregate ir.Value, path ir.List) ir.Value {
	m := f.Module
	for i := 0; i < maxChain && f.Op(aggregate) == ir.OpInsertValue; i++ {
		written := f.Instr(aggregate).List
		if written == path {
			return f.Operand(aggregate, 1)
		}
		if m.Items(written)[0] == m.Items(path)[0] {
			break
		}
		aggregate = f.Operand(aggregate, 0)
	}
	return eval.ExtractValue(m, aggregate, m.Items(path))
}
