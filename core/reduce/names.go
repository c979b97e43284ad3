package reduce

import (
	"strconv"
	"strings"

	"splinter/core/ir"
)

// isReserved reports whether a global's name has a meaning to LLVM.
func isReserved(m *ir.Module, g *ir.Global) bool { return strings.HasPrefix(m.Str(g.Name), "llvm.") }

// tidyNames offers a short name for each thing, by its kind and its place. Each is an edit of its
// own, since the condition may depend on some.
func tidyNames(e *editor) {
	e.nameStructs()
	e.nameGlobals()
	for f := range e.bodies() {
		e.nameLocals(f)
	}
}

// namer hands out numbered names, and passes over those in use.
type namer struct {
	last  map[string]int
	inUse func(name string) bool
}

// offer returns the name for the next thing with a stem, and whether to give it that.
func (n *namer) offer(e *editor, stem, current string) (name string, taken bool) {
	for name == "" || name != current && n.inUse(name) {
		name = stem + strconv.Itoa(n.last[stem])
		n.last[stem]++
	}
	return name, name != current && e.take()
}

func (e *editor) nameStructs() {
	m := e.m
	inUse := map[string]bool{}
	for t := range ir.Type(m.NumTypes()) {
		inUse[m.Str(m.Type(t).Name)] = true
	}
	n := namer{map[string]int{}, func(name string) bool { return inUse[name] }}
	for t := range ir.Type(m.NumTypes()) {
		if info := m.Type(t); info.Identified {
			if name, taken := n.offer(e, "T", m.Str(info.Name)); taken {
				m.RenameStruct(t, m.Sym(name))
			}
		}
	}
}

func (e *editor) nameGlobals() {
	m := e.m
	n := namer{map[string]int{}, func(name string) bool { return m.Lookup(m.Sym(name)) != nil }}
	for _, g := range m.Globals {
		stem := "g"
		if g.Kind == ir.GlobalFunction {
			stem = "f"
		}
		if current := m.Str(g.Name); current != "main" && !isReserved(m, g) {
			if name, taken := n.offer(e, stem, current); taken {
				m.Rename(g, m.Sym(name))
			}
		}
	}
}

func (e *editor) nameLocals(f *ir.Function) {
	n := namer{map[string]int{}, func(name string) bool { return f.Owner(f.Slot(name)) != ir.NoValue }}
	rename := func(v ir.Value, stem string) {
		if name, taken := n.offer(e, stem, f.Name(v)); taken {
			f.SetName(v, name)
		}
	}
	for _, v := range argumentsOf(f) {
		rename(v, "a")
	}
	for b := range f.Blocks() {
		if b != f.Entry() || f.NextBlock(b) != ir.NoBlock {
			rename(b.Value(), "bb")
		} else if f.HasName(b.Value()) && e.take() {
			f.SetName(b.Value())
		}
		for v := range f.Instrs(b) {
			if !f.Op(v).IsDebug() && f.TypeOf(v) != ir.Void {
				rename(v, "v")
			}
		}
	}
}
