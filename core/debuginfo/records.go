package debuginfo

import (
	"slices"

	"splinter/core/facts"
	"splinter/core/ir"
)

// Editor rewrites the debug records of one function.
type Editor struct {
	f *ir.Function
	// linked holds the newest #dbg_assign of each DIAssignID, and older the next one of the same id.
	linked  ir.Table[ir.MD, ir.Value]
	older   ir.Table[ir.Value, ir.Value]
	indexed bool

	found, ofAlloca []ir.Value
	redundancy
}

// Reset turns to a function.
func (e *Editor) Reset(f *ir.Function) { e.f, e.indexed = f, false }

// AppendRecords appends the records, other than #dbg_assign, that mention a local, newest first.
func AppendRecords(records []ir.Value, f *ir.Function, v ir.Value) []ir.Value {
	for u := f.FirstDebugUse(v); u != ir.NoUse; u = f.NextUse(u) {
		record := f.User(u)
		if op := f.Op(record); op < ir.OpDbgAssign && (f.Instr(record).Flags&ir.FlagArgList == 0 || !slices.Contains(records, record)) {
			records = append(records, record)
		}
	}
	return records
}

// instance is a variable in one inlined copy of its function.
type instance struct{ variable, inlinedAt ir.MD }

func (e *Editor) instanceOf(record ir.Value) instance {
	return instance{e.variableOf(record), inlinedAt(e.f.Module, e.f.Instr(record).Loc)}
}

func (e *Editor) variableOf(record ir.Value) ir.MD {
	return e.f.Operand(record, ir.DbgVariable).Metadata()
}

func (e *Editor) locations(record ir.Value) []ir.Value {
	return e.f.Operands(record)[e.f.Op(record).FirstLocation():]
}

// newRecord makes an unplaced record with the variable, debug location and position of another.
func (e *Editor) newRecord(op ir.Op, like ir.Value, operands ...ir.Value) ir.Value {
	var buffer [8]ir.Value
	in := e.f.Instr(like)
	all := append(append(buffer[:0], e.f.Operand(like, ir.DbgVariable)), operands...)
	return e.f.NewInstr(&ir.Instr{Op: op, Type: in.Type, Loc: in.Loc, Pos: in.Pos}, all...)
}

// insertValue says, before an instruction, that the variable of a record has a value from there on.
func (e *Editor) insertValue(like, expression, v, before ir.Value) {
	record := e.newRecord(ir.OpDbgValue, like, expression, v)
	in := e.f.Instr(record)
	in.Loc = withoutLine(e.f.Module, in.Loc)
	e.f.InsertBefore(record, before)
}

// covers reports whether a value of type t is as large as what a record describes.
func (e *Editor) covers(record ir.Value, expr expression, t ir.Type) bool {
	f, m := e.f, e.f.Module
	bits := expr.activeBits(m, e.variableOf(record))
	if address := e.locations(record); bits == 0 && f.Op(record) == ir.OpDbgDeclare && f.Op(address[0]) == ir.OpAlloca {
		size, _ := facts.AllocaSize(f, address[0])
		if bits = bitsPerByte * size; f.Instr(address[0]).ElemType == t && m.IsScalable(t) {
			return true
		}
	}
	return bits != 0 && bitsPerByte*m.AllocSize(t) >= bits
}

// DescribeStore puts a #dbg_value before a store to the variable whose address a record gives. If the
// store sets only a part of the variable, its value is no longer known.
func (e *Editor) DescribeStore(record, store ir.Value) {
	f := e.f
	expr, v := expressionOf(f, record, ir.DbgExpression), f.Operand(store, 0)
	holdsAddress := len(expr) == 1 && expr.startsWithDeref()
	if t := f.TypeOf(v); !holdsAddress && (expr.startsWithDeref() || !e.covers(record, expr, t)) {
		v = f.Module.Poison(t)
	}
	e.insertValue(record, f.Operand(record, ir.DbgExpression), v, store)
}

// DescribeOnlyStore is DescribeStore for a #dbg_value that reads memory which only this store writes.
func (e *Editor) DescribeOnlyStore(record, store ir.Value) {
	if expr := expressionOf(e.f, record, ir.DbgExpression); len(expr) > 0 && expr[0].code == opDeref {
		e.insertValue(record, expr[1:].encode(e.f.Module), e.f.Operand(store, 0), store)
	}
}

// DescribePhi puts a #dbg_value after a phi that stands for the variable whose address a record gives.
func (e *Editor) DescribePhi(record, phi ir.Value) {
	f := e.f
	for u := f.FirstDebugUse(phi); u != ir.NoUse; u = f.NextUse(u) {
		if slices.Equal(f.Operands(f.User(u))[:ir.DbgExpression+1], f.Operands(record)[:ir.DbgExpression+1]) {
			return
		}
	}
	before := facts.FirstInsertionPoint(f, f.BlockOf(phi))
	if before != ir.NoValue && e.covers(record, expressionOf(f, record, ir.DbgExpression), f.TypeOf(phi)) {
		e.insertValue(record, f.Operand(record, ir.DbgExpression), phi, before)
	}
}

// DescribesMemory reports whether a record speaks of the memory at its location, not of the address.
func (e *Editor) DescribesMemory(record ir.Value) bool {
	return e.f.Op(record) == ir.OpDbgDeclare || expressionOf(e.f, record, ir.DbgExpression).startsWithDeref()
}

// kill makes a record say that its variable's value is unknown.
func (e *Editor) kill(record ir.Value) {
	first := e.f.Op(record).FirstLocation()
	for i, v := range e.locations(record) {
		if !v.IsMetadata() {
			e.f.SetOperand(record, first+i, e.f.Module.Poison(e.f.TypeOf(v)))
		}
	}
}

func (e *Editor) isUnknown(v ir.Value) bool { return v.IsMetadata() || e.f.Module.IsUndefOrPoison(v) }

func (e *Editor) isKilled(record ir.Value) bool {
	return slices.ContainsFunc(e.locations(record), e.isUnknown)
}
