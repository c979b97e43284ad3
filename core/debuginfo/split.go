package debuginfo

import (
	"slices"

	"splinter/core/ir"
)

// Piece is a new alloca that holds some bits of an old one.
type Piece struct {
	Alloca ir.Value
	Bits   Fragment
}

// SplitAlloca describes, for each variable in an alloca, the fragment that each piece holds. The old
// records are left as they are.
func (e *Editor) SplitAlloca(alloca ir.Value, pieces []Piece) {
	f := e.f
	records := AppendRecords(e.ofAlloca[:0], f, alloca)
	slices.SortStableFunc(records, func(a, b ir.Value) int { return int(f.Op(b)) - int(f.Op(a)) })
	e.ofAlloca = e.AppendAssigns(records, alloca)
	for _, record := range e.ofAlloca {
		address, operand := f.Op(record).FirstLocation(), ir.DbgExpression
		if f.Op(record) == ir.OpDbgAssign {
			address, operand = ir.DbgAddress, ir.DbgAddressExpression
		} else if f.Op(record) == ir.OpDbgDeclareValue || len(e.locations(record)) != 1 {
			continue
		}
		if offset, rest, ok := expressionOf(f, record, operand).leadingOffset(); ok && f.Operand(record, address) == alloca {
			for _, piece := range pieces {
				e.describePiece(record, alloca, piece, bitsPerByte*offset, rest)
			}
		}
	}
}

// describePiece takes a record whose variable is found by adding start bits to the alloca, then doing the rest.
func (e *Editor) describePiece(record, alloca ir.Value, piece Piece, start int64, rest expression) {
	f, m := e.f, e.f.Module
	own := expressionOf(f, record, ir.DbgExpression)
	whole := own.fragment()
	if whole == (Fragment{}) {
		whole.Size = variableBits(m, e.variableOf(record))
	}
	inPiece := start - int64(piece.Bits.Offset)
	if i := slices.IndexFunc(rest, operation.extractsBits); i >= 0 {
		start += int64(rest[i].a)
	}
	low := int64(piece.Bits.Offset) - start
	low, high := max(low, 0), min(low+int64(piece.Bits.Size), int64(whole.Size))
	if low >= high {
		return
	}
	part := Fragment{whole.Offset + uint64(low), uint64(high - low)}
	if part == whole {
		part = own.fragment()
	}
	address := rest
	if inPiece > 0 {
		address = append(expression{{code: opPlusUconst, a: uint64(inPiece+bitsPerByte-1) / bitsPerByte}}, rest...)
	}
	e.forget(piece.Alloca, e.instanceOf(record))
	expr := address
	if f.Op(record) == ir.OpDbgAssign {
		expr = own
	}
	if part != (Fragment{}) {
		var ok bool
		if expr, ok = expr.withFragment(part, min(inPiece, 0)); !ok {
			return
		}
	}
	if op := f.Op(record); op == ir.OpDbgAssign {
		assign := e.newAssign(record, piece.Alloca, expr.encode(m), piece.Alloca, address.encode(m), e.locations(record)...)
		f.Instr(assign).Flags = f.Instr(record).Flags
		f.InsertAfter(assign, piece.Alloca)
	} else {
		f.InsertBefore(e.newRecord(op, record, expr.encode(m), piece.Alloca), alloca)
	}
}

// forget erases the records that place a variable in an alloca.
func (e *Editor) forget(alloca ir.Value, variable instance) {
	e.found = AppendRecords(e.found[:0], e.f, alloca)
	for _, record := range e.found {
		if e.instanceOf(record) == variable {
			e.f.Erase(record)
		}
	}
}

// DeleteDeclares erases the #dbg_declare records of an alloca.
func (e *Editor) DeleteDeclares(alloca ir.Value) {
	e.found = AppendRecords(e.found[:0], e.f, alloca)
	for _, record := range e.found {
		if e.f.Op(record) == ir.OpDbgDeclare {
			e.f.Erase(record)
		}
	}
}
