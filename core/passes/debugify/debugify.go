// Package debugify gives a module made-up debug info, and later checks how much of it passes have kept.
//
// Each instruction gets a line of its own, and each value a variable named by a number. The
// named metadata !llvm.debugify holds the two counts.
package debugify

import (
	"strconv"

	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/pass"
)

const countsName = "llvm.debugify"

// Apply is the pass debugify.
type Apply struct{}

// maker holds what all functions of a module share.
type maker struct {
	m                *ir.Module
	file, unit       ir.MD
	lines, variables uint64
}

// isExact reports whether a body is the one that will run: only those are given debug info.
func isExact(g *ir.Global) bool { return g.Linkage == ir.External || g.Linkage.IsLocal() }

// RunModule adds debug info to a module that has none.
func (Apply) RunModule(c *pass.Context) {
	const languageC, fullDebug, warnOnMismatch, version = 2, 1, 2, 3
	m := c.Module
	if hasDebugInfo(m) {
		c.Log = append(c.Log, "ModuleDebugify: Skipping module with debug info\n"...)
		return
	}
	k := maker{m: m}
	k.file = m.NewNode(ir.DIFile, fields(ir.DIFile, byName{"filename": k.text(m.ID), "directory": k.text("/")}))
	k.unit = m.NewDistinctNode(ir.DICompileUnit, fields(ir.DICompileUnit, byName{
		"language": m.NumberMD(languageC), "file": k.file, "producer": k.text("debugify"),
		"isOptimized": m.NumberMD(1), "emissionKind": m.NumberMD(fullDebug),
	}))
	c.EachBody(func(f *ir.Function) {
		if isExact(f.Global) {
			k.describe(f)
		}
	})
	word := func(n uint64) ir.MD { return ir.ConstMD(m.Int(ir.I32, n)) }
	m.AppendNamed("llvm.dbg.cu", k.unit)
	m.AppendNamed(countsName, m.Tuple(word(k.lines)), m.Tuple(word(k.variables)))
	if m.Flag("Debug Info Version") == 0 {
		m.AppendNamed("llvm.module.flags", m.Tuple(word(warnOnMismatch), k.text("Debug Info Version"), word(version)))
	}
}

// hasDebugInfo also counts a subprogram whose compile unit is not listed, which opt lets pass.
func hasDebugInfo(m *ir.Module) bool {
	for n := ir.MD(1); int(n) < m.NumNodes() && !m.DebugInfoDropped; n++ {
		if m.NodeKind(n) == ir.DISubprogram {
			return true
		}
	}
	return m.Named("llvm.dbg.cu") != nil
}

type byName map[string]ir.MD

func fields(kind ir.NodeKind, values byName) []ir.MD {
	operands := make([]ir.MD, len(kind.Schema().Fields))
	for name, value := range values {
		operands[kind.FieldIndex(name)] = value
	}
	return operands
}

func (k *maker) text(s string) ir.MD {
	if s == "" {
		return 0
	}
	return ir.StringMD(k.m.Sym(s))
}

func (k *maker) describe(f *ir.Function) {
	const local, definedAndOptimized = 4, 8 | 16
	m, g, flags := k.m, f.Global, uint64(definedAndOptimized)
	if g.Linkage.IsLocal() {
		flags |= local
	}
	name, line := k.text(m.Str(g.Name)), m.NumberMD(k.lines+1)
	subprogram := m.NewDistinctNode(ir.DISubprogram, fields(ir.DISubprogram, byName{
		"name": name, "linkageName": name, "file": k.file, "line": line, "scopeLine": line, "spFlags": m.NumberMD(flags), "unit": k.unit,
		"type": m.NewNode(ir.DISubroutineType, fields(ir.DISubroutineType, byName{"types": m.Tuple()})),
	}))
	g.Attach = m.WithAttached(g.Attach, ir.MDDbg, subprogram)

	var variables []ir.MD
	for b := range f.Blocks() {
		for v := range f.Instrs(b) {
			k.lines++
			location := [ir.NumLocationFields]ir.MD{m.NumberMD(k.lines), m.NumberMD(1), subprogram}
			f.Instr(v).Loc = m.NewNode(ir.DILocation, location[:])
		}
		variables = k.describeValues(f, b, variables)
	}
	if end := terminating(f, f.Entry()); variables == nil {
		variables = append(variables, k.addVariable(f, m.Int(ir.I32, 0), end, end))
	}
	retained := m.Tuple(variables...) // first, since a new node may move the operands of all others
	m.NodeOperands(subprogram)[ir.DISubprogram.FieldIndex("retainedNodes")] = retained
}

// terminating returns the first instruction of a block that nothing may come after but its terminator.
func terminating(f *ir.Function, b ir.Block) ir.Value {
	last := f.Last(b)
	call := f.Prev(last)
	if f.Op(call) == ir.OpBitCast {
		call = f.Prev(call)
	}
	if f.Instr(call).Flags&ir.FlagMustTail != 0 || facts.IntrinsicName(f, call) == "experimental.deoptimize" {
		return call
	}
	return last
}

func (k *maker) describeValues(f *ir.Function, b ir.Block, variables []ir.MD) []ir.MD {
	before, end := f.FirstNonPhi(b), terminating(f, b)
	if f.Op(before).IsPad() {
		return variables
	}
	for v := f.First(b); v != end; v = f.Next(v) {
		if f.TypeOf(v) == ir.Void {
			continue
		}
		if f.Op(v) != ir.OpPhi {
			before = f.Next(v)
		}
		variables = append(variables, k.addVariable(f, v, v, before))
	}
	return variables
}

var (
	typeName, typeSize, typeEncoding = ir.DIBasicType.FieldIndex("name"), ir.DIBasicType.FieldIndex("size"), ir.DIBasicType.FieldIndex("encoding")
	variableName, variableScope      = ir.DILocalVariable.FieldIndex("name"), ir.DILocalVariable.FieldIndex("scope")
	variableFile, variableLine       = ir.DILocalVariable.FieldIndex("file"), ir.DILocalVariable.FieldIndex("line")
	variableType                     = ir.DILocalVariable.FieldIndex("type")
)

// addVariable makes a variable on the line of the instruction origin, and a record that gives it a value.
func (k *maker) addVariable(f *ir.Function, value, origin, before ir.Value) ir.MD {
	const unsigned = 7
	m, in, bits := k.m, *f.Instr(origin), 8*k.m.AllocSize(f.TypeOf(value))
	var storage [16]ir.MD
	t := storage[:len(ir.DIBasicType.Schema().Fields)]
	t[typeName], t[typeEncoding] = k.text("ty"+strconv.FormatUint(bits, 10)), m.NumberMD(unsigned)
	if bits != 0 {
		t[typeSize] = m.NumberMD(bits)
	}
	basic, location := m.NewNode(ir.DIBasicType, t), m.NodeOperands(in.Loc)

	k.variables++
	clear(storage[:])
	v := storage[:len(ir.DILocalVariable.Schema().Fields)]
	v[variableName], v[variableFile], v[variableType] = k.text(strconv.FormatUint(k.variables, 10)), k.file, basic
	v[variableScope], v[variableLine] = location[ir.LocationScope], location[ir.LocationLine]
	variable := m.NewNode(ir.DILocalVariable, v)
	record := ir.Instr{Op: ir.OpDbgValue, Type: ir.Void, Loc: in.Loc, Pos: in.Pos}
	f.InsertBefore(f.NewInstr(&record, variable.Value(), m.NewNode(ir.DIExpression, nil).Value(), value), before)
	return variable
}
