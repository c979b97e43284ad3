package debuginfo

import (
	"slices"

	"splinter/core/ir"
)

// Assignment tracking links each #dbg_assign to the store or alloca that carries the same !DIAssignID.

// TracksAssignments reports whether a module uses #dbg_assign.
func TracksAssignments(m *ir.Module) bool {
	on, _ := m.UintOf(m.Flag("debug-info-assignment-tracking").Const())
	return on != 0
}

// AssignID returns the id that links an instruction to #dbg_assign records, or the null MD.
func AssignID(f *ir.Function, v ir.Value) ir.MD {
	if attached := f.Instr(v).Attach; attached != 0 {
		return f.Module.Attached(attached, ir.MDAssignID)
	}
	return 0
}

// AppendAssigns appends the #dbg_assign records that are linked to an instruction, newest first.
func (e *Editor) AppendAssigns(records []ir.Value, v ir.Value) []ir.Value {
	id := AssignID(e.f, v)
	if id == 0 {
		return records
	}
	e.index()
	for record := e.linked.Get(id); record != ir.NoValue; record = e.older.Get(record) {
		if e.f.Op(record) == ir.OpDbgAssign {
			records = append(records, record)
		}
	}
	return records
}

func (e *Editor) index() {
	if e.indexed {
		return
	}
	e.indexed = true
	e.linked.Clear()
	for v := range ir.Value(e.f.NumValues()) {
		if e.f.Op(v) == ir.OpDbgAssign {
			e.link(v)
		}
	}
}

func (e *Editor) link(record ir.Value) {
	if id := e.f.Operand(record, ir.DbgAssignID).Metadata(); id.IsNode() {
		e.older.Set(record, e.linked.Get(id))
		e.linked.Set(id, record)
	}
}

// DeleteAssigns erases the #dbg_assign records that are linked to an instruction.
func (e *Editor) DeleteAssigns(v ir.Value) {
	e.found = e.AppendAssigns(e.found[:0], v)
	for _, record := range e.found {
		e.f.Erase(record)
	}
}

// newAssign makes an unplaced #dbg_assign for the variable of like, linked to an instruction.
func (e *Editor) newAssign(like, linkedTo, expression, address, addressExpression ir.Value, values ...ir.Value) ir.Value {
	f, m := e.f, e.f.Module
	id := AssignID(f, linkedTo)
	if id == 0 {
		id = m.NewDistinctNode(ir.DIAssignID, nil)
		f.Instr(linkedTo).Attach = m.WithAttached(f.Instr(linkedTo).Attach, ir.MDAssignID, id)
	}
	e.index()
	record := e.newRecord(ir.OpDbgAssign, like, append([]ir.Value{expression, id.Value(), addressExpression, address}, values...)...)
	e.link(record)
	return record
}

// AppendTracked appends one #dbg_assign for each variable, or fragment of one, that lives in an alloca.
func (e *Editor) AppendTracked(records []ir.Value, alloca ir.Value) []ir.Value {
	start := len(records)
	e.found = e.AppendAssigns(e.found[:0], alloca)
	for _, record := range e.found {
		key := e.partOf(record)
		if !slices.ContainsFunc(records[start:], func(other ir.Value) bool { return e.partOf(other) == key }) {
			records = append(records, record)
		}
	}
	return records
}

// DemoteStore describes a store that is about to go, in an alloca whose variables are tracked. The
// records linked to the store get a #dbg_value each, and are appended to spent for the caller to erase.
func (e *Editor) DemoteStore(spent, tracked []ir.Value, store ir.Value) []ir.Value {
	f, start := e.f, len(spent)
	spent = e.AppendAssigns(spent, store)
	for _, assign := range spent[start:] {
		operands := append([]ir.Value{f.Operand(assign, ir.DbgExpression)}, e.locations(assign)...)
		record := e.newRecord(ir.OpDbgValue, assign, operands...)
		f.Instr(record).Flags = f.Instr(assign).Flags
		f.InsertBefore(record, assign)
	}
	for _, record := range tracked {
		variable := e.instanceOf(record)
		if !slices.ContainsFunc(spent[start:], func(assign ir.Value) bool { return e.instanceOf(assign) == variable }) {
			e.DescribeStore(record, store)
		}
	}
	return spent
}

// Rewrite tells of a write to an alloca that takes over all or a part of an older one.
type Rewrite struct {
	Old, New ir.Value
	// Address is where New writes. Value is what it writes, or NoValue if that is what the records say already.
	Address, Value ir.Value
	// If IsPart, New writes only these Bits of Alloca.
	IsPart bool
	Alloca ir.Value
	Bits   Fragment
}

// MoveAssigns gives a new write its own #dbg_assign records, beside those of the old one.
func (e *Editor) MoveAssigns(r *Rewrite) {
	f, m := e.f, e.f.Module
	e.found = e.AppendAssigns(e.found[:0], r.Old)
	if len(e.found) == 0 {
		return
	}
	e.ofAlloca = e.AppendAssigns(e.ofAlloca[:0], r.Alloca)
	for _, old := range e.found {
		expr, addressExpr, known := expressionOf(f, old, ir.DbgExpression), f.Operand(old, ir.DbgAddressExpression), true
		if _, single := expr.single(); r.Value != ir.NoValue {
			known = single && f.Instr(old).Flags&ir.FlagArgList == 0
		}
		if r.IsPart {
			part, ok := e.writtenPart(old, expr.fragment(), r.Bits)
			if !ok {
				continue
			}
			addressExpr = expression{}.encode(m)
			if part != (Fragment{}) {
				if narrowed, ok := expr.narrowed(Fragment{part.Offset - expr.fragment().Offset, part.Size}); ok {
					expr = narrowed
				} else {
					expr, known = expression{{opFragment, part.Offset, part.Size}}, false
				}
			}
		}
		values := slices.Clone(e.locations(old))
		if r.Value != ir.NoValue && len(values) > 0 {
			values[0] = r.Value
		}
		record := e.newAssign(old, r.New, expr.encode(m), r.Address, addressExpr, values...)
		f.Instr(record).Flags = f.Instr(old).Flags
		f.InsertBefore(record, old)
		if !known {
			e.kill(record)
		}
	}
}

// writtenPart returns the fragment of a record's variable that lies in some bits of its alloca. It is
// zero if that is all that the record describes now, and fails if the bits are not within that.
func (e *Editor) writtenPart(record ir.Value, current, bits Fragment) (part Fragment, ok bool) {
	variable, home := e.instanceOf(record), ir.NoValue
	for _, other := range e.ofAlloca {
		if e.instanceOf(other) == variable {
			home = other
		}
	}
	if home == ir.NoValue {
		return Fragment{}, false
	}
	if stored := expressionOf(e.f, home, ir.DbgExpression).fragment(); stored != (Fragment{}) {
		bits = Fragment{bits.Offset + stored.Offset, min(bits.Size, stored.Size)}
	}
	if current == (Fragment{}) {
		current.Size = variableBits(e.f.Module, variable.variable)
	}
	if bits == current {
		return Fragment{}, true
	}
	return bits, current.Size == 0 || bits.Offset >= current.Offset && bits.end() <= current.end()
}

// RedirectAssigns makes the records linked to a write name another address in place of an old one.
func (e *Editor) RedirectAssigns(write, old, address ir.Value) {
	e.found = e.AppendAssigns(e.found[:0], write)
	for _, record := range e.found {
		for i, operand := range e.f.Operands(record) {
			if operand == old {
				e.f.SetOperand(record, i, address)
			}
		}
	}
}
