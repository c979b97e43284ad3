package debuginfo

import (
	"slices"

	"splinter/core/address"
	"splinter/core/ir"
)

// The DWARF operations that only salvaging writes.
const (
	opAnd = 0x1a
	opDiv = 0x1b
	opMod = 0x1d
	opMul = 0x1e
	opOr  = 0x21
	opXor = 0x27
	opEq  = 0x29
	opGe  = 0x2a
	opGt  = 0x2b
	opLe  = 0x2c
	opLt  = 0x2d
	opNe  = 0x2e
)

var (
	binaryCodes = [ir.OpFRem + 1]uint8{
		ir.OpAdd: opPlus, ir.OpSub: opMinus, ir.OpMul: opMul, ir.OpSDiv: opDiv, ir.OpSRem: opMod, ir.OpOr: opOr,
		ir.OpAnd: opAnd, ir.OpXor: opXor, ir.OpShl: opShl, ir.OpLShr: opShr, ir.OpAShr: opShra,
	}
	compareCodes = [...]uint8{opEq, opNe, opGt, opGe, opLt, opLe, opGt, opGe, opLt, opLe}
)

const (
	maxLocations       = 16
	maxExpressionWords = 128
	// maxSalvaged bounds the records that one instruction hands on, which a long dead chain would pile up.
	maxSalvaged = 64
)

// recipe computes an instruction from its first operand and from others, which opArg counts from 0.
type recipe struct {
	steps  expression
	others []ir.Value
}

// Salvage makes the records that mention an instruction compute it from its operands, so that it can
// be erased. A record for which DWARF has no way to say so calls the value unknown.
func Salvage(f *ir.Function, v ir.Value) {
	if f.FirstDebugUse(v) == ir.NoUse {
		return
	}
	e := Editor{f: f}
	how, ok := recipeOf(f, v)
	for n := 0; f.FirstDebugUse(v) != ir.NoUse; n++ {
		u := f.FirstDebugUse(v)
		record, fits := f.User(u), ok && n < maxSalvaged
		switch isAddress := f.OperandIndex(u) < f.Op(record).FirstLocation(); {
		case isAddress && fits && f.Op(record) == ir.OpDbgAssign && len(how.others) == 0:
			expr := slices.Concat(how.steps, expressionOf(f, record, ir.DbgAddressExpression))
			f.SetOperand(record, ir.DbgAddressExpression, expr.folded().encode(f.Module))
			f.SetUse(u, f.Operand(v, 0))
		case isAddress:
			f.SetUse(u, f.Module.Poison(f.TypeOf(v)))
		case !fits || !e.salvageLocations(record, v, &how):
			e.kill(record)
		}
	}
}

func (e *Editor) salvageLocations(record, v ir.Value, how *recipe) bool {
	f := e.f
	expr, count := expressionOf(f, record, ir.DbgExpression), len(e.locations(record))
	isValue, total := e.givesValue(record), count+len(how.others)
	if total > maxLocations || !isValue && total > count || slices.ContainsFunc(expr, func(o operation) bool { return o.code == opEntryValue }) {
		return false
	}
	listed := slices.ContainsFunc(expr, func(o operation) bool { return o.code == opArg })
	if !listed {
		expr = slices.Insert(expr, 0, operation{code: opArg})
	}
	expr = expr.expanded(e.locations(record), v, how.steps, isValue).folded()
	if !listed && total == count {
		expr = expr[1:]
	}
	encoded := expr.encode(f.Module)
	if len(f.Module.NodeOperands(encoded.Metadata())) > maxExpressionWords {
		return false
	}
	f.SetOperand(record, ir.DbgExpression, encoded)
	for i, location := range e.locations(record) {
		if location == v {
			f.SetOperand(record, f.Op(record).FirstLocation()+i, f.Operand(v, 0))
		}
	}
	for _, other := range how.others {
		f.AppendOperand(record, other)
		f.Instr(record).Flags |= ir.FlagArgList
	}
	return true
}

// expanded puts steps after each mention of v. A value that is now computed is no longer a place.
func (e expression) expanded(locations []ir.Value, v ir.Value, steps expression, isValue bool) (result expression) {
	unmarked := isValue && len(steps) > 0
	for _, o := range e {
		if o.code == opFragment && unmarked {
			result = append(result, operation{code: opStackValue})
		}
		unmarked = unmarked && o.code != opFragment && o.code != opStackValue
		result = append(result, o)
		if o.code != opArg || o.a >= uint64(len(locations)) || locations[o.a] != v {
			continue
		}
		for _, step := range steps {
			if step.code == opArg {
				step.a += uint64(len(locations))
			}
			result = append(result, step)
		}
	}
	if unmarked {
		result = append(result, operation{code: opStackValue})
	}
	return result
}

// folded joins additions of constants that follow each other.
func (e expression) folded() expression {
	result := e[:0]
	for _, o := range e {
		if last := len(result) - 1; last >= 0 && o.code == opPlusUconst && result[last].code == opPlusUconst && result[last].a+o.a >= o.a {
			result[last].a += o.a
		} else {
			result = append(result, o)
		}
	}
	return result
}

func recipeOf(f *ir.Function, v ir.Value) (r recipe, ok bool) {
	m, in, operands := f.Module, f.Instr(v), f.Operands(v)
	if len(operands) == 0 || slices.Contains(operands, v) || slices.Contains(operands, ir.NoValue) ||
		m.Kind(in.Type) == ir.KindVector && in.Op != ir.OpBitCast {
		return r, false
	}
	switch in.Op {
	case ir.OpBitCast:
		return r, true
	case ir.OpTrunc, ir.OpZExt, ir.OpSExt, ir.OpPtrToInt, ir.OpIntToPtr:
		const encodingSigned, encodingUnsigned = 5, 7
		encoding := uint64(encodingUnsigned)
		if in.Op == ir.OpSExt {
			encoding = encodingSigned
		}
		if from, to := m.BitSize(f.TypeOf(operands[0])), m.BitSize(in.Type); from != to {
			r.steps = expression{{opConvert, from, encoding}, {opConvert, to, encoding}}
		}
		return r, true
	case ir.OpGEP:
		var offset address.Offset
		ok = offset.AddGEP(f, v)
		for _, term := range offset.Terms {
			r.push(term.Index)
			if term.Stride != 1 {
				r.steps = append(r.steps, operation{code: opConstu, a: uint64(term.Stride)}, operation{code: opMul})
			}
			r.steps = append(r.steps, operation{code: opPlus})
		}
		r.add(offset.Constant)
		return r, ok
	case ir.OpICmp:
		return r, r.combine(f, compareCodes[in.Predicate()-ir.IntEQ], operands[1], in.Predicate() >= ir.IntSGT)
	}
	return r, in.Op.IsBinary() && r.combine(f, binaryCodes[in.Op], operands[1], false)
}

func (r *recipe) combine(f *ir.Function, code uint8, operand ir.Value, signed bool) bool {
	n, isNumber := f.Module.IntOf(operand)
	switch {
	case code == 0 || f.Module.BitSize(f.TypeOf(operand)) > 64:
		return false
	case !isNumber:
		r.push(operand)
	case code == opPlus:
		r.add(n)
		return true
	case code == opMinus:
		r.add(-n)
		return true
	case signed:
		r.steps = append(r.steps, operation{code: opConsts, a: uint64(n)})
	default:
		r.steps = append(r.steps, operation{code: opConstu, a: uint64(n)})
	}
	r.steps = append(r.steps, operation{code: uint64(code)})
	return true
}

func (r *recipe) push(v ir.Value) {
	r.steps = append(r.steps, operation{code: opArg, a: uint64(len(r.others))})
	r.others = append(r.others, v)
}

func (r *recipe) add(n int64) {
	if n > 0 {
		r.steps = append(r.steps, operation{code: opPlusUconst, a: uint64(n)})
	} else if n < 0 {
		r.steps = append(r.steps, operation{code: opConstu, a: uint64(-n)}, operation{code: opMinus})
	}
}
