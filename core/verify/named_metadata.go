package verify

import (
	"strings"

	"splinter/core/ir"
)

func (v *Verifier) checkNamedMetadata() {
	m := v.m
	for _, named := range m.NamedMetadata {
		if strings.HasPrefix(named.Name, "llvm.dbg.") && named.Name != "llvm.dbg.cu" {
			v.badDebugInfo(named.Pos, "unrecognized named metadata node in the llvm.dbg namespace")
		}
		for _, n := range named.Nodes {
			v.checkReachable(n)
			switch operands := m.NodeOperands(n); named.Name {
			case "llvm.ident", "llvm.commandline":
				if len(operands) != 1 || !operands[0].IsString() {
					v.errorf(m.Node(n).Pos, "an entry of !%s must hold one string", named.Name)
				}
			case "llvm.dbg.cu":
				if m.NodeKind(n) != ir.DICompileUnit {
					v.badDebugInfo(named.Pos, "invalid compile unit")
				}
			}
		}
		if named.Name == "llvm.module.flags" {
			v.checkModuleFlags(named.Nodes)
		}
	}
}

// The behaviours of module flags when modules are linked.
const (
	flagRequires = 3
	flagAppends  = 5
	flagTakesMax = 7
	flagTakesMin = 8
)

func (v *Verifier) checkModuleFlags(flags []ir.MD) {
	m, values := v.m, map[ir.MD]ir.MD{}
	var requirements []ir.MD
	for _, flag := range flags {
		operands, pos := m.NodeOperands(flag), m.Node(flag).Pos
		if m.NodeKind(flag) != ir.Tuple || len(operands) != 3 || !operands[1].IsString() {
			v.errorf(pos, "a module flag is a behaviour, a name and a value")
			continue
		}
		behaviour, _ := m.UintOf(operands[0].Const())
		name, value := operands[1], operands[2]
		switch n, isInt := m.IntOf(value.Const()); {
		case behaviour == 0 || behaviour > flagTakesMin:
			v.errorf(pos, "invalid behavior operand in module flag")
		case behaviour == flagRequires:
			requirements = append(requirements, flag)
			continue
		case behaviour >= flagTakesMax || isAmong(m.Str(name.Sym()), "wchar_size SemanticInterposition"):
			v.require(isInt && (n >= 0 || behaviour != flagTakesMin), pos, "this module flag needs a constant integer")
		case behaviour >= flagAppends:
			v.require(value.IsNode(), pos, "an appending module flag needs a metadata node")
		}
		_, repeated := values[name]
		v.require(!repeated, pos, "module flag identifiers must be unique (or of 'require' type)")
		values[name] = value
	}
	for _, flag := range requirements {
		pair := m.NodeOperands(m.NodeOperands(flag)[2])
		v.require(len(pair) == 2 && pair[1] != 0 && values[pair[0]] == pair[1], m.Node(flag).Pos, "the flag that this one requires is missing, or has another value")
	}
}

// checkGlobalAttachments checks the metadata of a variable or function.
func (v *Verifier) checkGlobalAttachments(g *ir.Global) {
	m, previous := v.m, ir.MDKind(0)
	for i := range m.NumAttached(g.Attach) {
		kind, n := m.AttachedAt(g.Attach, i)
		v.checkReachable(n)
		operands, ok, isFunction := m.NodeOperands(n), true, g.Kind == ir.GlobalFunction
		switch kind {
		case ir.MDDbg:
			fits := m.NodeKind(n) == ir.DIGlobalVariableExpression && !isFunction
			if isFunction {
				fits = m.NodeKind(n) == ir.DISubprogram && m.Node(n).Distinct == g.HasBody && kind != previous
			}
			if !fits {
				v.badDebugInfo(g.Pos, "this !dbg attachment is not what a variable, a definition or a declaration may have")
			}
		case ir.MDProf:
			ok = !isFunction || g.HasBody && kind != previous && len(operands) >= 2 && operands[0].IsString()
		case ir.MDKCFIType:
			ok = kind != previous && len(operands) == 1 && m.ConstKind(operands[0].Const()) == ir.ConstInt && m.Const(operands[0].Const()).Type == ir.I32
		case ir.MDAssociated:
			ok = len(operands) == 1 && operands[0].IsConst() && m.Kind(m.Const(operands[0].Const()).Type) == ir.KindPointer && operands[0].Const() != g.Address
		case ir.MDAbsoluteSymbol:
			ok = len(operands) == 2 && operands[0] == operands[1] || v.isRangeList(operands, m.IntPtrType(m.Const(g.Address).Type))
		}
		if previous = kind; !ok {
			v.errorf(g.Pos, "!%s is malformed or repeated, or does not apply to this global", m.KindName(kind))
		}
	}
}
