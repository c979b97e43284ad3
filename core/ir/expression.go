package ir

// Operations of a DIExpression, by their DWARF numbers.
const (
	ExprDeref      = 0x06
	ExprConstU     = 0x10
	ExprConstS     = 0x11
	ExprPlusUConst = 0x23
	ExprStackValue = 0x9f
	ExprFragment   = 0x1000
	ExprConvert    = 0x1001
)

const exprSwap, exprEntryValue = 0x16, 0x1003

// ExpressionArity returns how many arguments follow an operation in a DIExpression, or -1 if LLVM does not allow it there.
func ExpressionArity(op uint64) int {
	const (
		lit0, reg0, reg31, breg0, breg31                    = 0x30, 0x50, 0x6f, 0x70, 0x8f
		regx, bregx, derefSize, pushObjectAddress           = 0x90, 0x92, 0x94, 0x97
		tagOffset, implicitPointer, arg, sextBits, zextBits = 0x1002, 0x1004, 0x1005, 0x1006, 0x1007
	)
	switch op {
	case ExprFragment, ExprConvert, sextBits, zextBits, bregx:
		return 2
	case ExprConstU, ExprConstS, ExprPlusUConst, derefSize, regx, tagOffset, exprEntryValue, arg:
		return 1
	case ExprDeref, ExprStackValue, lit0, pushObjectAddress, implicitPointer, 0x12, 0x14: // the last are dup and over
		return 0
	}
	switch {
	case op >= breg0 && op <= breg31:
		return 1
	case op >= reg0 && op <= reg31, op >= 0x16 && op <= 0x2e && op != 0x28: // swap to ne, but for the branch
		return 0
	}
	return -1
}

// IsValidExpression reports whether the elements of a DIExpression are allowed operations with
// their arguments, and end in at most a stack value and then a fragment.
func (m *Module) IsValidExpression(elements []MD) bool {
	for whole := len(elements); len(elements) > 0; {
		op := m.Number(elements[0])
		arity := ExpressionArity(op)
		if arity < 0 || arity >= len(elements) {
			return false
		}
		// An entry value wraps the one location that the expression starts from; a swap needs two values.
		if op == exprEntryValue && (m.Number(elements[1]) != 1 || whole-len(elements) > 2) || op == exprSwap && whole == 1 {
			return false
		}
		elements = elements[arity+1:]
		if len(elements) > 0 && (op == ExprFragment || op == ExprStackValue && m.Number(elements[0]) != ExprFragment) {
			return false
		}
	}
	return true
}
