package debuginfo

import (
	"slices"

	"splinter/core/ir"
)

// part is a fragment of an instance, or all of it.
type part struct {
	instance
	bits Fragment
}

func (e *Editor) partOf(record ir.Value) part {
	return part{e.instanceOf(record), expressionOf(e.f, record, ir.DbgExpression).fragment()}
}

// redundancy is the scratch space of RemoveRedundant.
type redundancy struct {
	inUse  ir.Set[ir.MD] // the assign ids that instructions carry
	later  map[part]bool
	latest map[instance]ir.Value
}

// RemoveRedundant erases the records that tell a debugger nothing. A #dbg_assign that is linked to an
// instruction always stays.
func (e *Editor) RemoveRedundant() {
	f := e.f
	if e.later == nil {
		e.later, e.latest = map[part]bool{}, map[instance]ir.Value{}
	}
	e.inUse.Clear()
	for b := range f.Blocks() {
		for v := range f.Instrs(b) {
			e.inUse.Add(AssignID(f, v))
		}
	}
	for b := range f.Blocks() {
		e.removeOverridden(b)
		if b == f.Entry() {
			e.removeLeadingKills(b)
		}
		e.removeRepeats(b)
	}
}

func (e *Editor) givesValue(v ir.Value) bool {
	return e.f.Op(v) == ir.OpDbgValue || e.f.Op(v) == ir.OpDbgAssign
}

func (e *Editor) isLinked(record ir.Value) bool {
	return e.f.Op(record) == ir.OpDbgAssign && e.inUse.Has(e.f.Operand(record, ir.DbgAssignID).Metadata())
}

// removeOverridden erases a record if another for the same part follows before any instruction.
func (e *Editor) removeOverridden(b ir.Block) {
	f := e.f
	for v := f.Last(b); v != ir.NoValue; {
		prev := f.Prev(v)
		if !f.Op(v).IsDebug() {
			clear(e.later)
		} else if e.givesValue(v) {
			key := e.partOf(v)
			if e.later[key] && !e.isLinked(v) {
				f.Erase(v)
			}
			e.later[key] = true
		}
		v = prev
	}
}

// removeLeadingKills erases a #dbg_assign that calls a value unknown before anything has made it known.
func (e *Editor) removeLeadingKills(entry ir.Block) {
	clear(e.latest)
	for v := range e.f.Instrs(entry) {
		if !e.givesValue(v) || e.latest[e.instanceOf(v)] != ir.NoValue {
			continue
		}
		if !e.isKilled(v) || e.isLinked(v) {
			e.latest[e.instanceOf(v)] = v
		} else if e.f.Op(v) == ir.OpDbgAssign {
			e.f.Erase(v)
		}
	}
}

// removeRepeats erases a record that says what the previous one for its variable said.
func (e *Editor) removeRepeats(b ir.Block) {
	f := e.f
	clear(e.latest)
	for v := range f.Instrs(b) {
		if !e.givesValue(v) {
			continue
		}
		variable := e.instanceOf(v)
		previous := e.latest[variable]
		if previous != ir.NoValue && !e.isLinked(previous) && !e.isLinked(v) &&
			f.Operand(previous, ir.DbgExpression) == f.Operand(v, ir.DbgExpression) && slices.Equal(e.locations(previous), e.locations(v)) {
			f.Erase(v)
		} else {
			e.latest[variable] = v
		}
	}
}
