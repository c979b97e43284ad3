package reduce

import (
	"iter"

	"splinter/core/ir"
)

// These stages change nodes in place. That spoils the module's table of equal nodes, but it is only printed from here on.

// fields yields each field of a debug info node that is set.
func (e *editor) fields() iter.Seq2[*ir.Field, *ir.MD] {
	return func(yield func(*ir.Field, *ir.MD) bool) {
		for n := range ir.MD(e.m.NumNodes()) {
			fields, operands := e.m.NodeKind(n).Schema().Fields, e.m.NodeOperands(n)
			for i := range min(len(fields), len(operands)) {
				if operands[i] != 0 && !yield(&fields[i], &operands[i]) {
					return
				}
			}
		}
	}
}

// dropLists offers the lists in debug info, such as a unit's globals, through which most nodes are reached.
func dropLists(e *editor) {
	for field, value := range e.fields() {
		if e.m.NodeKind(*value) == ir.Tuple && field.Rules&ir.Required == 0 {
			drop(e, value)
		}
	}
}

// dropElements offers each element of a tuple.
func dropElements(e *editor) {
	m := e.m
	for n := range ir.MD(m.NumNodes()) {
		if m.NodeKind(n) != ir.Tuple {
			continue
		}
		if rest := kept(e, m.NodeOperands(n)); len(rest) < len(m.NodeOperands(n)) {
			m.DefineNode(n, ir.Tuple, m.Node(n).Distinct, rest)
		}
	}
}

func dropFields(e *editor) {
	for field, value := range e.fields() {
		if field.Rules&ir.Required == 0 {
			drop(e, value)
		}
	}
}

// leaveBlockScopes offers, in place of a lexical block, the scope around it.
func leaveBlockScopes(e *editor) {
	for _, value := range e.fields() {
		if kind := e.m.NodeKind(*value); kind.IsLocalScope() && kind != ir.DISubprogram && e.take() {
			*value = e.m.Field(*value, "scope")
		}
	}
}
