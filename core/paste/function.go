package paste

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"splinter/core/ir"
	"splinter/core/syntax"
)

// completion writes what one partial function lacks.
type completion struct {
	*Result
	*flow
	inv      *inventory
	standIns *standIns

	renamed map[string]string
	params  []string
	// prologue holds the instructions that the entry block starts with.
	prologue []string
	// path is the parameter that picks among the targets of an added terminator.
	path string
	// result is the type returned, and returned the value that the last block gives, if any.
	result   ir.Type
	returned ir.Value
	throws   bool
}

// completeFunction makes free values parameters, and adds labels, blocks and terminators. It reports whether it chose an edge.
func (r *Result) completeFunction(inv *inventory, f looseFunction, s *standIns, link bool) (linked bool) {
	c := &completion{Result: r, flow: newFlow(f), inv: inv, standIns: s}
	if failure := c.nameBlocks(); failure != nil {
		r.refuse(failure.Pos, "%s", failure.Message)
		return false
	}
	c.readEdges()
	c.link(link)
	free := c.freeValues()
	c.renumber(free)
	c.defineFree(free)
	c.chooseResult()
	c.writeEntry()
	c.writePasted()
	c.writeAdded()
	c.writeHeader()
	return c.linked
}

func (w *flow) freshName(base string) string {
	name := base
	for n := len(w.names); w.names[name]; n++ {
		name = base + strconv.Itoa(n)
	}
	w.names[name] = true
	return name
}

// freeValues returns the values that the text uses but does not define, the numbered ones first and in order.
func (c *completion) freeValues() []syntax.LocalMention {
	free := slices.DeleteFunc(slices.Clone(c.Free), func(m syntax.LocalMention) bool { return m.Value.IsBlock() })
	hasUnnamed := false
	for b := range c.Blocks() {
		for v := range c.Instrs(b) {
			hasUnnamed = hasUnnamed || c.Names[v] == "" && c.TypeOf(v) != ir.Void
			c.throws = c.throws || c.Op(v).IsPad() || c.Op(v) == ir.OpResume
		}
	}
	for _, m := range free {
		if c.wholeness == truncated && !c.isUsedOnlyByPhis(m.Value) {
			c.refuse(m.Pos, "use of undefined value '%s'", m.Name)
		} else if hasUnnamed && numberOf(m.Name) >= 0 {
			c.refuse(m.Pos, "'%s' could be the result of an instruction that has no name; name that result", m.Name)
		}
	}
	sortBy(free, func(each syntax.LocalMention) int { return numberOf(each.Name) })
	return free
}

func (c *completion) isUsedOnlyByPhis(v ir.Value) bool {
	for u := range c.Uses(v) {
		if c.Op(c.User(u)) != ir.OpPhi {
			return false
		}
	}
	return true
}

// needsInstruction reports whether v cannot be a parameter: it is a token, or a lifetime marker names it.
func (c *completion) needsInstruction(v ir.Value) bool {
	for u := range c.Uses(v) {
		if calls(c.Function, c.User(u), "llvm.lifetime.") && c.OperandIndex(u) == 0 && c.Module.Kind(c.TypeOf(v)) == ir.KindPointer {
			return true
		}
	}
	return c.isToken(c.TypeOf(v))
}

// isToken includes DirectX's handles, which LLVM treats as tokens.
func (c *completion) isToken(t ir.Type) bool {
	info := c.Module.Type(t)
	return t == ir.Token || info.Kind == ir.KindTarget && strings.HasPrefix(c.Module.Str(info.Name), "dx.")
}

func (c *completion) defineFree(free []syntax.LocalMention) {
	for _, m := range free {
		switch name, t, at := c.spell(m.Name), c.TypeOf(m.Value), m.Pos.Offset(); {
		case !c.needsInstruction(m.Value):
			c.params = append(c.params, c.inv.TypeText(t)+" "+name)
			c.note(at, "made %s a parameter of type %s", m.Name, c.inv.TypeText(t))
		case c.isToken(t):
			result := c.inv.TypeText(t)
			c.prologue = append(c.prologue, name+" = call "+result+" "+c.standIns.use("token"+strconv.Itoa(int(t)), result, at)+"()")
			c.note(at, "made %s the result of an unknown call, since a token cannot be a parameter", m.Name)
		default:
			size := c.freshName("%size")
			alloca := name + " = alloca i8, i64 " + size + ", align 64"
			if space := c.Module.Type(t).AddrSpace; space != 0 {
				alloca += fmt.Sprintf(", addrspace(%d)", space)
			}
			c.params, c.prologue = append(c.params, "i64 "+size), append(c.prologue, alloca)
			c.note(at, "made %s an alloca of unknown size, since it has a lifetime marker", m.Name)
		}
	}
}

// chooseResult has bare instructions return their last value, which keeps it from being dead.
func (c *completion) chooseResult() {
	if c.result = c.Module.Type(c.Global.ValueType).Elem; c.wholeness != bare {
		return
	}
	for _, b := range c.pasted {
		last := c.Last(b.id)
		if c.Op(last) == ir.OpRet {
			if c.result, c.returned = ir.Void, ir.NoValue; len(c.Operands(last)) > 0 {
				c.result = c.TypeOf(c.Operand(last, 0))
			}
			return
		}
		if b.open && b.targets == nil && c.Names[last] != "" && !c.isToken(c.TypeOf(last)) {
			c.result, c.returned = c.TypeOf(last), last
		}
	}
}

// writeEntry starts the function with a new block, unless the first of the text can serve.
func (c *completion) writeEntry() {
	if len(c.pasted) > 0 && c.prologue == nil && slices.Equal(c.entry.targets, c.pasted[:1]) && !c.pasted[0].entered {
		return
	}
	c.insert(c.Start+1, "\n"+c.freshName("%enter")[1:]+":\n  "+strings.Join(append(c.prologue, c.terminator(c.entry)), "\n  "), c.Start)
	c.note(c.Start, "added an entry block")
}

func (c *completion) writePasted() {
	for i, b := range c.pasted {
		if b.unlabelled {
			c.insert(len(strings.TrimRight(c.text[:b.at], " \t")), c.spell(b.name)[1:]+":\n", b.at)
			if i > 0 || len(c.pasted) > 1 {
				c.note(b.at, "labelled this block %s", b.name)
			}
		}
		if !b.reached {
			c.note(b.at, "nothing in the text leads to %s, so passes may remove it", b.name)
		}
		if !b.open {
			continue
		}
		end, blame := c.End, b.at
		if i+1 < len(c.pasted) {
			end = c.pasted[i+1].at
		}
		if last := c.Last(b.id); last != ir.NoValue {
			blame = c.Instr(last).Pos.Offset()
		}
		terminator := c.terminator(b)
		c.insert(len(trimEnd(c.text[:end])), "\n  "+terminator, blame)
		c.note(blame, "ended the block with: %s", terminator)
	}
}

func (c *completion) writeAdded() {
	end := len(trimEnd(c.text[:c.End]))
	// Writing a terminator can add a block.
	for len(c.added) > 0 {
		b := c.added[0]
		c.added = c.added[1:]
		text, terminator := "\n"+c.spell(b.name)[1:]+":\n  ", c.terminator(b)
		if b.pad {
			text, c.throws = text+c.freshName("%exception")+" = landingpad { ptr, i32 } cleanup\n  ", true
		}
		c.insert(end, text+terminator, b.at)
		c.note(b.at, "added the block %s, with: %s", b.name, terminator)
	}
}

// terminator spells the end of an open block. It is never 'unreachable', which would let passes delete what leads there.
func (c *completion) terminator(b *block) string {
	label := func(target *block) string { return "label " + c.spell(target.name) }
	pad := slices.IndexFunc(b.targets, func(t *block) bool { return t.pad })
	switch {
	case pad >= 0:
		if len(b.targets) == 1 {
			b.targets = append(b.targets, c.addBlock("%exit", b.at))
		}
		return "invoke void " + c.standIns.use("call", "void", b.at) + "() to " + label(b.targets[1-min(pad, 1)]) + " unwind " + label(b.targets[pad])
	case len(b.targets) == 1:
		return "br " + label(b.targets[0])
	case len(b.targets) > 1:
		if c.path == "" {
			c.path = c.freshName("%path")
			c.params = append(c.params, "i32 "+c.path)
		}
		cases := make([]string, len(b.targets)-1)
		for i, target := range b.targets[1:] {
			cases[i] = "i32 " + strconv.Itoa(i+1) + ", " + label(target)
		}
		return "switch i32 " + c.path + ", " + label(b.targets[0]) + " [ " + strings.Join(cases, " ") + " ]"
	case c.result == ir.Void:
		return "ret void"
	case c.returned != ir.NoValue && c.BlockOf(c.returned) == b.id:
		return "ret " + c.inv.TypeText(c.result) + " " + c.spell(c.Names[c.returned])
	}
	return "ret " + c.inv.TypeText(c.result) + " poison"
}

func (c *completion) writeHeader() {
	name := c.Global.Pos.Offset()
	if c.wholeness == bare && c.result != ir.Void {
		c.replace(name-len("void "), name, c.inv.TypeText(c.result)+" ")
	}
	paramsEnd, propertiesEnd := c.headerPlaces()
	if params := strings.Join(c.params, ", "); params != "" {
		switch {
		case c.text[paramsEnd] == '.':
			params += ", "
		case c.NumArgs() > 0:
			params = ", " + params
		}
		c.insert(paramsEnd, params, name)
	}
	if c.throws && c.Global.Personality == ir.NoValue {
		c.insert(propertiesEnd, "personality ptr "+c.standIns.use("personality", "void", name)+" ", name)
		c.note(name, "gave the function a personality, which its exception handling needs")
	}
}

// headerPlaces returns where more parameters go, and where a personality does.
func (c *completion) headerPlaces() (paramsEnd, propertiesEnd int) {
	depth := 0
	for t := range syntax.Tokens(c.text[:c.Start], c.Global.Pos.Offset()) {
		switch {
		case paramsEnd > 0 && t.Kind == syntax.TokenMeta:
			return paramsEnd, t.Start
		case paramsEnd > 0:
		case t.Kind == '(':
			depth++
		case depth == 1 && (t.Kind == ')' || t.Kind == syntax.TokenEllipsis):
			paramsEnd = t.Start
		case t.Kind == ')':
			depth--
		}
	}
	return paramsEnd, c.Start
}
