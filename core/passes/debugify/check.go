package debugify

import (
	"fmt"
	"strconv"

	"splinter/core/ir"
	"splinter/core/pass"
)

// Check is the pass check-debugify. It changes nothing, and writes its findings to the log.
type Check struct{}

// maxCount bounds the counts that a module's text can claim, and with them the length of the report.
const maxCount = 1 << 24

// RunModule lists the lines and variables that are gone. It fails only for a value whose size contradicts its variable's.
func (Check) RunModule(c *pass.Context) {
	m := c.Module
	counts := m.Named(countsName)
	if counts == nil {
		c.Log = append(c.Log, "CheckModuleDebugify: Skipping module without debugify metadata\n"...)
		return
	}
	var seen [2][]bool // lines, variables
	for i := range seen {
		count, ok := uint64(0), len(counts.Nodes) == len(seen) && len(m.NodeOperands(counts.Nodes[i])) == 1
		if ok {
			count, ok = m.UintOf(m.NodeOperands(counts.Nodes[i])[0].Const())
		}
		if !ok || count > maxCount {
			c.Errorf(counts.Pos, "!%s must hold a count of lines and a count of variables, each at most %d", countsName, maxCount)
			return
		}
		seen[i] = make([]bool, count+1)
	}
	verdict := "PASS"
	c.EachBody(func(f *ir.Function) {
		if isExact(f.Global) && !checkFunction(c, f, seen[0], seen[1]) {
			verdict = "FAIL"
		}
	})
	for i, what := range []string{"line", "variable"} {
		for n := 1; n < len(seen[i]); n++ {
			if !seen[i][n] {
				c.Log = append(strconv.AppendInt(append(c.Log, "WARNING: Missing "+what+" "...), int64(n), 10), '\n')
			}
		}
	}
	c.Log = append(c.Log, "CheckModuleDebugify: "+verdict+"\n"...)
}

func checkFunction(c *pass.Context, f *ir.Function, lines, variables []bool) (ok bool) {
	m, ok := c.Module, true
	mark := func(seen []bool, n uint64) {
		if n < uint64(len(seen)) {
			seen[n] = true
		}
	}
	for b := range f.Blocks() {
		for v := range f.Instrs(b) {
			switch in := f.Instr(v); {
			case in.Op == ir.OpDbgValue || in.Op == ir.OpDbgAssign:
				variable := m.NodeOperands(f.Operand(v, ir.DbgVariable).Metadata())
				number, _ := strconv.Atoi(m.Str(variable[variableName].Sym()))
				if have, want := sizes(f, v, variable[variableType]); have == want {
					mark(variables, uint64(number))
				} else {
					c.Log, ok = fmt.Appendf(c.Log, "ERROR: dbg.value operand has size %d, but its variable has size %d\n", have, want), false
				}
			case in.Op.IsDebug():
			case in.Loc != 0:
				mark(lines, m.Number(m.NodeOperands(in.Loc)[ir.LocationLine]))
			case in.Op != ir.OpPhi:
				c.Log = fmt.Appendf(c.Log, "WARNING: Instruction with empty DebugLoc in function %s --  %s %s\n", m.Str(f.Global.Name), in.Op, f.Name(v))
			}
		}
	}
	return ok
}

// sizes returns the bits of a record's value and of its variable, or two zeros where they need not agree.
func sizes(f *ir.Function, record ir.Value, declared ir.MD) (have, want uint64) {
	m, operands := f.Module, f.Operands(record)
	t := f.TypeOf(operands[len(operands)-1])
	// The variables are unsigned, so an integer of another width still tells their value.
	if m.Kind(t) == ir.KindInt || m.NodeKind(declared) != ir.DIBasicType || len(m.NodeOperands(operands[ir.DbgExpression].Metadata())) > 0 {
		return 0, 0
	}
	if have, want = 8*m.AllocSize(t), m.Number(m.NodeOperands(declared)[typeSize]); have == 0 || want == 0 {
		return 0, 0
	}
	return have, want
}
