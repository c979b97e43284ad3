package paste

import (
	"math"
	"slices"

	"splinter/core/syntax"
)

// definition is a numbered value or block, in the order of the completed function.
type definition struct {
	name string
	// added is set if the text does not define it, so that it gives way to those that the text does.
	added, keep bool
}

// renumber gives a name to each numbered value or block whose number cannot stand where it is defined.
func (c *completion) renumber(free []syntax.LocalMention) {
	c.renamed = map[string]string{}
	sortBy(c.added, func(each *block) int { return numberOf(each.name) })
	order := c.numberedDefinitions(free)
	last := -1
	for i := range order {
		if d := &order[i]; !d.added && numberOf(d.name) > last {
			d.keep, last = true, numberOf(d.name)
		}
	}
	limits, limit := make([]int, len(order)), math.MaxInt
	for i, d := range slices.Backward(order) {
		if limits[i] = limit; d.keep {
			limit = numberOf(d.name)
		}
	}
	last = -1
	for i, d := range order {
		if number := numberOf(d.name); d.keep || d.added && number > last && number < limits[i] {
			last = number
		} else {
			c.renamed[d.name] = c.freshName("%v" + d.name[1:])
		}
	}
	if len(c.renamed) > 0 {
		c.rename()
	}
}

func (c *completion) numberedDefinitions(free []syntax.LocalMention) (order []definition) {
	add := func(name string, added bool) {
		if numberOf(name) >= 0 {
			order = append(order, definition{name: name, added: added})
		}
	}
	for i := range c.NumArgs() {
		add(c.Names[c.Arg(i)], false)
	}
	for _, inPrologue := range []bool{false, true} {
		for _, m := range free {
			if c.needsInstruction(m.Value) == inPrologue {
				add(m.Name, true)
			}
		}
	}
	for _, b := range c.pasted {
		add(b.name, b.unlabelled)
		for v := range c.Instrs(b.id) {
			add(c.Names[v], false)
		}
	}
	for _, b := range c.added {
		add(b.name, true)
	}
	return order
}

func (c *completion) rename() {
	listed := map[string]bool{}
	for t := range syntax.Tokens(c.text[:c.End], c.Start) {
		old := t.Text
		if t.Kind == syntax.TokenLabelID {
			old = "%" + old[:len(old)-1]
		}
		name, ok := c.renamed[old]
		switch {
		case !ok:
			continue
		case t.Kind == syntax.TokenLabelID:
			c.replace(t.Start, t.End-1, name[1:])
		default:
			c.replace(t.Start, t.End, name)
		}
		if !listed[old] {
			listed[old] = true
			c.note(t.Start, "renamed %s to %s, since numbers must count up", old, name)
		}
	}
}

// spell returns the name that a value or block has in the completed function.
func (c *completion) spell(name string) string {
	if renamed, ok := c.renamed[name]; ok {
		return renamed
	}
	return name
}
