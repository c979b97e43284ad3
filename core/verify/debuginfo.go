package verify

import (
	"splinter/core/diag"
	"splinter/core/ir"
)

// debugScopes remembers where chains of scopes lead.
type debugScopes struct {
	// subprogram is that of the function being checked.
	subprogram   ir.MD
	lastLocation ir.MD
	// roots holds, by node, the subprogram of a scope, or the outermost one of a location.
	roots []ir.MD
	chain []ir.MD
}

var (
	variableScopeField = ir.DILocalVariable.FieldIndex("scope")
	variableTypeField  = ir.DILocalVariable.FieldIndex("type")
	derivedBaseField   = ir.DIDerivedType.FieldIndex("baseType")
)

// nowhere stands in roots for a chain that is being followed, or that is broken.
const nowhere = ^ir.MD(0)

func (v *Verifier) badDebugInfo(pos diag.Pos, message string) {
	if v.BadDebugInfo == nil {
		v.BadDebugInfo = diag.Errorf(pos, "%s", message)
	}
}

// rootOf follows a location, local scope or derived type outwards, to a subprogram or another type. It returns nowhere
// if the chain is a cycle, or leaves the kinds that may be in it.
func (v *Verifier) rootOf(n ir.MD) ir.MD {
	m, root := v.m, nowhere
	v.roots, v.chain = ir.Extend(v.roots, m.NumNodes()), v.chain[:0]
	for n.IsNode() {
		if v.roots[n] != 0 {
			root = v.roots[n]
			break
		}
		v.roots[n], v.chain = nowhere, append(v.chain, n)
		next := v.outward(n)
		if next == n && m.NodeKind(n) == ir.DISubprogram || next == 0 && m.NodeKind(n).IsType() {
			root = n
			break
		}
		n = next
	}
	for _, link := range v.chain {
		v.roots[link] = root
	}
	return root
}

// outward returns the next link of a chain: n itself for a subprogram, and null at any other end.
func (v *Verifier) outward(n ir.MD) ir.MD {
	m := v.m
	fields := m.NodeOperands(n)
	switch kind := m.NodeKind(n); {
	case kind == ir.DISubprogram:
		return n
	case kind == ir.DIDerivedType && m.NodeKind(fields[derivedBaseField]).IsType():
		return fields[derivedBaseField]
	case kind == ir.DILocation && !m.NodeKind(fields[ir.LocationScope]).IsLocalScope():
	case kind == ir.DILocation && fields[ir.LocationInlinedAt] == 0:
		return fields[ir.LocationScope]
	case kind == ir.DILocation && m.NodeKind(fields[ir.LocationInlinedAt]) == ir.DILocation:
		return fields[ir.LocationInlinedAt]
	case kind.IsLocalScope() && m.NodeKind(fields[0]).IsLocalScope():
		return fields[0]
	}
	return 0
}

// checkDebugNodes checks what a walk of scopes or types relies on.
func (v *Verifier) checkDebugNodes() {
	m := v.m
	for n := ir.MD(1); int(n) < m.NumNodes(); n++ {
		switch node := m.Node(n); node.Kind {
		case ir.DILexicalBlock, ir.DILexicalBlockFile, ir.DIDerivedType:
			if v.rootOf(n) == nowhere {
				v.badDebugInfo(node.Pos, "this chain of scopes or base types is broken, or is a cycle")
			}
		case ir.DILocalVariable:
			fields := m.NodeOperands(n)
			if t := fields[variableTypeField]; !m.NodeKind(fields[variableScopeField]).IsLocalScope() || t != 0 && !m.NodeKind(t).IsType() {
				v.badDebugInfo(node.Pos, "a local variable requires a valid scope and type")
			}
		}
	}
}

func (v *Verifier) startDebugInfo() {
	g := v.f.Global
	v.subprogram, v.lastLocation = v.m.Attached(g.Attach, ir.MDDbg), 0
	if v.subprogram != 0 && (v.m.NodeKind(v.subprogram) != ir.DISubprogram || !v.m.Node(v.subprogram).Distinct) {
		v.badDebugInfo(g.Pos, "a function definition's !dbg attachment must be a distinct subprogram")
	}
}

func (v *Verifier) checkLocation(in *ir.Instr) {
	v.lastLocation = in.Loc
	if v.m.NodeKind(in.Loc) != ir.DILocation || v.rootOf(in.Loc) == nowhere {
		v.badDebugInfo(in.Pos, "!dbg must be a DILocation whose scopes lead to a subprogram")
	} else if v.subprogram != 0 && v.roots[in.Loc] != v.subprogram {
		v.badDebugInfo(in.Pos, "!dbg attachment points at wrong subprogram for function")
	}
}

func (v *Verifier) checkDebugRecord(in *ir.Instr, operands []ir.Value) {
	m := v.m
	is := func(operand int, kind ir.NodeKind) bool {
		md := operands[operand].Metadata()
		return operands[operand].IsMetadata() && m.NodeKind(md) == kind && (kind != ir.DIExpression || m.IsValidExpression(m.NodeOperands(md)))
	}
	v.checkLocation(in)
	var ok bool
	switch in.Op {
	case ir.OpDbgLabel:
		ok = is(0, ir.DILabel)
	case ir.OpDbgAssign:
		ok = is(ir.DbgAssignID, ir.DIAssignID) && is(ir.DbgAddressExpression, ir.DIExpression) && is(ir.DbgVariable, ir.DILocalVariable) && is(ir.DbgExpression, ir.DIExpression)
	default:
		ok = is(ir.DbgVariable, ir.DILocalVariable) && is(ir.DbgExpression, ir.DIExpression)
	}
	if !ok {
		v.badDebugInfo(in.Pos, "this debug record has an operand of the wrong kind, or an invalid expression")
	} else if v.BadDebugInfo == nil && in.Op != ir.OpDbgLabel {
		declared := m.NodeOperands(operands[ir.DbgVariable].Metadata())[variableScopeField]
		if v.rootOf(declared) != v.rootOf(m.NodeOperands(in.Loc)[ir.LocationScope]) {
			v.badDebugInfo(in.Pos, "mismatched subprogram between a debug record's variable and its location")
		}
	}
}
