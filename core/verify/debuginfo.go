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

	fieldRules *[ir.NumNodeKinds][]fieldRule
	faults     map[ir.MD]string
	visited    []bool
}

var (
	variableScopeField = ir.DILocalVariable.FieldIndex("scope")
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

// findFaultyNodes checks each node by itself. A fault counts only once checkReachable comes upon it.
func (v *Verifier) findFaultyNodes() {
	m := v.m
	for n := ir.MD(1); int(n) < m.NumNodes(); n++ {
		if kind := m.NodeKind(n); kind > ir.Tuple {
			if fault := v.nodeFault(n, kind); fault != "" {
				v.faults[n] = fault
			}
		}
	}
}

// checkReachable reports any faulty node that root leads to. Where there are none at all it costs nothing.
func (v *Verifier) checkReachable(root ir.MD) {
	if len(v.faults) == 0 {
		return
	}
	m := v.m
	v.visited = ir.Extend(v.visited, m.NumNodes())
	for stack := []ir.MD{root}; len(stack) > 0; {
		n := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; n.IsNode() && !v.visited[n] {
			v.visited[n] = true
			if fault := v.faults[n]; fault != "" {
				v.badDebugInfo(m.Node(n).Pos, fault)
			}
			stack = append(stack, m.NodeOperands(n)...)
		}
	}
}

func (v *Verifier) startDebugInfo() {
	v.subprogram, v.lastLocation = v.m.Attached(v.f.Global.Attach, ir.MDDbg), 0
}

func (v *Verifier) checkLocation(in *ir.Instr) {
	v.lastLocation = in.Loc
	v.checkReachable(in.Loc)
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
		v.checkReachable(md)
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
		if fault := v.fragmentFault(operands[ir.DbgVariable].Metadata(), operands[ir.DbgExpression].Metadata()); fault != "" && !v.isArtificial(operands[ir.DbgVariable]) {
			v.badDebugInfo(in.Pos, fault)
		}
		if location := operands[len(operands)-1]; in.Flags&ir.FlagArgList == 0 && location.IsMetadata() && m.NodeKind(location.Metadata()) != ir.Tuple {
			v.badDebugInfo(in.Pos, "invalid location in a debug record")
		}
	}
}

func (v *Verifier) isArtificial(variable ir.Value) bool {
	const artificial = 1 << 6
	return v.m.Number(v.m.Field(variable.Metadata(), "flags"))&artificial != 0
}
