package reduce

import (
	"iter"

	"splinter/core/cfg"
	"splinter/core/ir"
)

// stage is one kind of edit. It must offer the same edits in the same order for the same text, and
// change nothing unless one is taken. No stage undoes another, which is why a reduction ends.
type stage struct {
	name string
	edit func(*editor)
}

// stages has the coarse edits first, since every later try costs what the text still measures.
var stages = []stage{
	{"functions", dropBodies},
	{"metadata", dropLists},
	{"initializers", dropInitializers},
	{"globals", dropUnusedGlobals},
	{"blocks", returnEarly},
	{"branches", takeFirstEdge},
	{"branches", takeLastEdge},
	{"instructions", dropInstructions},
	{"blocks", joinBlocks},
	{"blocks", bypassBlocks},
	{"blocks", shareReturns},
	{"globals", dropUnusedGlobals},
	{"metadata", dropMetadata},
	{"attributes", dropAttributes},
	{"instructions", forwardFirstOperands},
	{"instructions", forwardLastOperands},
	{"allocas", promoteAllocas},
	{"instructions", makeArguments},
	{"operands", zeroOperands},
	{"cases", dropCases},
	{"arguments", dropArguments},
	{"results", dropResults},
	{"results", returnStoredValues},
	{"members", narrowAllocas},
	{"members", dropMembers},
	{"properties", dropProperties},
	{"metadata", leaveBlockScopes},
	{"metadata", dropFields},
	{"metadata", dropElements},
}

// editor is one walk of a stage. It numbers the edits on offer, and takes those in a range.
type editor struct {
	m        *ir.Module // nil when reducing by lines
	text     string
	cfg      cfg.Editor
	offered  int
	from, to int
}

// take offers one edit, and reports whether to make it.
func (e *editor) take() bool {
	e.offered++
	return e.offered > e.from && e.offered <= e.to
}

// drop offers to clear a field that is set.
func drop[T comparable](e *editor, field *T) {
	if zero := *new(T); *field != zero && e.take() {
		*field = zero
	}
}

// kept offers to drop each item, and returns the others.
func kept[T any](e *editor, items []T) (rest []T) {
	for _, item := range items {
		if !e.take() {
			rest = append(rest, item)
		}
	}
	return rest
}

// bodies yields the functions that have one, with e.cfg turned to each.
func (e *editor) bodies() iter.Seq[*ir.Function] {
	return func(yield func(*ir.Function) bool) {
		for _, g := range e.m.Globals {
			if g.Body == nil {
				continue
			}
			if e.cfg.Reset(g.Body); !yield(g.Body) {
				return
			}
		}
	}
}

// instrs yields every instruction and debug record of the module. The loop may erase the one that it is given.
func (e *editor) instrs() iter.Seq2[*ir.Function, ir.Value] {
	return func(yield func(*ir.Function, ir.Value) bool) {
		for f := range e.bodies() {
			for v := range instrsOf(f) {
				if !yield(f, v) {
					return
				}
			}
		}
	}
}

func instrsOf(f *ir.Function) iter.Seq[ir.Value] {
	return func(yield func(ir.Value) bool) {
		for b := range f.Blocks() {
			for v := range f.Instrs(b) {
				if !yield(v) {
					return
				}
			}
		}
	}
}

// plainest returns the constant that stands in for a value of a type. Zero is better than poison:
// it gives the condition no undefined behaviour to hold by.
func plainest(m *ir.Module, t ir.Type) ir.Value {
	if m.Kind(t) == ir.KindTarget || t == ir.X86AMX {
		return m.Poison(t)
	}
	return m.Zero(t)
}

// discard erases an instruction, and gives its users a constant.
func discard(f *ir.Function, v ir.Value) {
	if f.HasUses(v) {
		f.ReplaceAllUses(v, plainest(f.Module, f.TypeOf(v)))
	}
	f.Erase(v)
}
