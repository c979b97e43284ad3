package syntax

import (
	"slices"
	"strings"

	"splinter/core/diag"
	"splinter/core/ir"
)

// moduleScope holds what the top level of the text has named so far.
type moduleScope struct {
	// TriplePos and LayoutPos are where the text states them, if it does.
	TriplePos, LayoutPos diag.Pos
	writtenLayout        string
	asm                  strings.Builder
	// complete is set once the top level has been read, and no name can be a forward reference.
	complete bool

	// namedGlobals, by Sym, differs from the module's own table in that it holds the names as written.
	namedGlobals    []*ir.Global
	numberedGlobals numbered[*ir.Global]
	nextGlobal      uint64
	forwardGlobals  []forwardGlobal

	comdats     []*ir.Comdat // by Sym
	comdatOrder []*ir.Comdat

	groups       numbered[ir.AttrSet]
	groupRefs    []uint64
	groupedAttrs []groupedAttrs

	definitions []*ir.Global
	bodies      []bodyText // by the Index of a function's address
}

type forwardGlobal struct {
	g    *ir.Global
	name string // as written
}

// groupedAttrs is a global that refers to groupRefs[from:to], which may be defined after it.
type groupedAttrs struct {
	g        *ir.Global
	from, to int
}

// globalName is the name or number of a global, as one token gave it.
type globalName struct {
	sym        ir.Sym
	number     uint64
	start, end int
}

func (r *Reader) takeGlobalName() globalName {
	name := globalName{number: r.number, start: r.start, end: r.end}
	if r.tok == tokGlobal {
		name.sym = r.Module.Sym(r.text())
	} else if r.tok != tokGlobalID {
		r.expected("a global name such as @main")
	}
	r.next()
	return name
}

func (r *Reader) lookUpGlobal(name globalName) *ir.Global {
	if name.sym == 0 {
		return r.numberedGlobals.get(name.number)
	} else if int(name.sym) < len(r.namedGlobals) {
		return r.namedGlobals[name.sym]
	}
	return nil
}

func (r *Reader) bindGlobal(name globalName, g *ir.Global) {
	if name.sym == 0 {
		r.numberedGlobals.set(name.number, g)
		return
	}
	r.namedGlobals = ir.Extend(r.namedGlobals, int(name.sym)+1)
	r.namedGlobals[name.sym] = g
}

// referToGlobal returns the global with a name. If it is still to come, it is taken to live in addrSpace.
func (r *Reader) referToGlobal(name globalName, addrSpace uint32) *ir.Global {
	g := r.lookUpGlobal(name)
	if g != nil {
		return g
	}
	if r.complete {
		failAt(diag.At(name.start), "use of undefined value '%s'%s", r.src[name.start:name.end], r.similarGlobal(name.sym))
	}
	g = r.Module.NewGlobal(name.sym, addrSpace)
	g.Pos = diag.At(name.start)
	r.bindGlobal(name, g)
	r.forwardGlobals = append(r.forwardGlobals, forwardGlobal{g, r.src[name.start:name.end]})
	return g
}

// defineGlobal gives a name the contents of a header that has been read.
func (r *Reader) defineGlobal(name globalName, addrSpace uint32, header *ir.Global) *ir.Global {
	m, pos, written := r.Module, diag.At(name.start), r.src[name.start:name.end]
	g := r.lookUpGlobal(name)
	switch {
	case g == nil:
		g = m.NewGlobal(name.sym, addrSpace)
		r.bindGlobal(name, g)
	case g.Kind != ir.Undefined:
		failAt(pos, "redefinition of global '%s'", written)
	case m.AddrSpaceOf(g) != addrSpace:
		failAt(g.Pos, "'%s' is defined in address space %d, but used here in %d", written, addrSpace, m.AddrSpaceOf(g))
	}
	if name.sym == 0 {
		if name.number < r.nextGlobal {
			failAt(pos, "global expected to be numbered '@%d' or greater", r.nextGlobal)
		}
		r.nextGlobal = name.number + 1
	}
	header.Name, header.Address, header.Pos = g.Name, g.Address, pos
	*g = *header
	m.Globals = append(m.Globals, g)
	return g
}

// readLinkage reads the words that start any global, and reports whether they included a linkage.
func (r *Reader) readLinkage(g *ir.Global) (stated bool) {
	pos := r.pos()
	if stated = r.keyword().isLinkage; stated {
		g.Linkage = r.keyword().linkage
		r.next()
	}
	if !r.acceptWord("dso_preemptable") {
		r.readGlobalFlag(g, ir.DSOLocal)
	}
	if g.Visibility = r.keyword().visibility; g.Visibility != ir.DefaultVisibility || r.is("default") {
		r.next()
	}
	r.readGlobalFlag(g, dllFlags)
	if g.Linkage.IsLocal() && (g.Visibility != ir.DefaultVisibility || g.Flags&dllFlags != 0) {
		failAt(pos, "symbol with local linkage must have default visibility and no DLL storage class")
	}
	if impliesDSOLocal(g) {
		g.Flags |= ir.DSOLocal
	}
	return stated
}

func impliesDSOLocal(g *ir.Global) bool {
	return g.Linkage.IsLocal() || g.Visibility != ir.DefaultVisibility && g.Linkage != ir.ExternWeak
}

// readGlobalFlag takes the current word if it is one of the allowed flags.
func (r *Reader) readGlobalFlag(g *ir.Global, allowed ir.GlobalFlags) bool {
	flag := r.keyword().global & allowed
	if flag != 0 {
		g.Flags |= flag
		r.next()
	}
	return flag != 0
}

// readGlobal reads a variable, an alias or an ifunc.
func (r *Reader) readGlobal() {
	name := r.takeGlobalName()
	r.expect('=')
	var header ir.Global
	statedLinkage := r.readLinkage(&header)
	if r.acceptWord("thread_local") {
		header.Thread = ir.GeneralDynamic
		if r.accept('(') {
			header.Thread = ir.ThreadMode(r.oneOf(threadModeNames[:], "'localdynamic', 'initialexec' or 'localexec'"))
			r.expect(')')
		}
	}
	r.readGlobalFlag(&header, unnamedFlags)
	addrSpace := r.readAddrSpace(0)
	r.readGlobalFlag(&header, ir.ExternallyInitialized)
	switch r.oneOf([]string{"global", "constant", "alias", "ifunc"}, "'global' or 'constant'") {
	case 0:
		header.Kind = ir.GlobalVariable
	case 1:
		header.Kind, header.Flags = ir.GlobalVariable, header.Flags|ir.IsConstant
	case 2:
		header.Kind = ir.GlobalAlias
	default:
		header.Kind = ir.GlobalIFunc
	}
	if header.Kind == ir.GlobalAlias && r.keyword().isLinkage { // where it stood until LLVM 3.6
		r.readLinkage(&header)
	}
	header.ValueType = r.readType()
	if header.Kind != ir.GlobalVariable {
		header.Init = r.readAliasee(&header)
		addrSpace = r.Module.Type(r.Module.Const(header.Init).Type).AddrSpace
	} else if !statedLinkage || header.Linkage != ir.External && header.Linkage != ir.ExternWeak {
		header.Init = r.readConstant(header.ValueType)
	}
	g := r.defineGlobal(name, addrSpace, &header)
	for r.accept(',') {
		if !r.readPlacement(g) && !r.readGlobalFlag(g, sanitizerFlags) && !r.readGlobalAttachment(g) {
			r.expected("a property such as 'align' or 'section'")
		}
	}
	if g.Kind == ir.GlobalVariable {
		refs := len(r.groupRefs)
		g.Attrs = r.Module.NewAttrList([]ir.AttrSet{r.readFnAttrs()})
		r.noteGroups(g, refs)
	}
}

func (r *Reader) readAliasee(header *ir.Global) ir.Value {
	if r.pointee != ir.NoType && r.tok != ',' { // the old form, without a value type
		pointer := header.ValueType
		header.ValueType = r.pointee
		return r.readConstant(pointer)
	}
	r.expect(',')
	if r.keyword().op != ir.OpNone {
		return r.readConstantExpr()
	}
	return r.readTypedConstant()
}

// readPlacement reads one property that variables and functions share, if it stands here.
func (r *Reader) readPlacement(g *ir.Global) bool {
	m := r.Module
	switch pos := r.pos(); {
	case r.tok != tokWord:
		return false
	case r.acceptWord("align"):
		g.Align = r.alignment()
	case r.acceptWord("section"):
		g.Section = m.Sym(r.string())
	case r.acceptWord("partition"):
		g.Partition = m.Sym(r.string())
	case r.acceptWord("code_model"):
		if g.CodeModel = m.Sym(r.string()); !slices.Contains([]string{"tiny", "small", "kernel", "medium", "large"}, m.Str(g.CodeModel)) {
			failAt(pos, "unknown code model")
		}
	case r.acceptWord("comdat"):
		name := g.Name
		if r.accept('(') {
			if r.tok != tokComdat {
				r.expected("a comdat such as $name")
			}
			name = m.Sym(r.text())
			r.next()
			r.expect(')')
		}
		g.Comdat = r.comdat(name, pos)
	default:
		return false
	}
	return true
}

func (r *Reader) readGlobalAttachment(g *ir.Global) bool {
	if r.tok != tokMeta {
		return false
	}
	kind := r.Module.KindNamed(r.text())
	r.next()
	g.Attach = r.Module.AddAttached(g.Attach, kind, r.readNode())
	return true
}

func (r *Reader) comdat(name ir.Sym, pos diag.Pos) *ir.Comdat {
	r.comdats = ir.Extend(r.comdats, int(name)+1)
	if r.comdats[name] == nil {
		r.comdats[name] = &ir.Comdat{Name: name, Pos: pos}
		r.comdatOrder = append(r.comdatOrder, r.comdats[name])
	}
	return r.comdats[name]
}

var comdatSelections = []string{"any", "exactmatch", "largest", "nodeduplicate", "samesize"}

func (r *Reader) readComdat() {
	c := r.comdat(r.Module.Sym(r.text()), r.pos())
	if c.Selection != "" {
		r.fail("redefinition of comdat '%s'", r.src[r.start:r.end])
	}
	r.next()
	r.expect('=')
	r.expectWord("comdat")
	if r.acceptWord("noduplicates") {
		c.Selection = "nodeduplicate"
	} else {
		c.Selection = comdatSelections[r.oneOf(comdatSelections, "a selection kind such as 'any'")]
	}
}

func (r *Reader) noteGroups(g *ir.Global, from int) {
	r.groupedAttrs = append(r.groupedAttrs, groupedAttrs{g, from, len(r.groupRefs)})
}

// finishGlobals checks that all that was referred to is defined, and fills in attribute groups.
func (r *Reader) finishGlobals() {
	m := r.Module
	for _, ref := range r.forwardGlobals {
		if ref.g.Kind == ir.Undefined {
			failAt(ref.g.Pos, "use of undefined value '%s'%s", ref.name, r.similarGlobal(ref.g.Name))
		}
	}
	for _, c := range r.comdatOrder {
		if c.Selection == "" {
			failAt(c.Pos, "use of undefined comdat '$%s'", ir.AppendName(nil, m.Str(c.Name)))
		}
	}
	for _, entry := range r.groupedAttrs {
		g := entry.g
		set := r.withGroups(m.AttrsAt(g.Attrs, ir.FnSlot), r.groupRefs[entry.from:entry.to])
		if bytes, ok := m.FindAttr(set, ir.AttrAlign); ok {
			g.Align, set = ir.AlignOf(bytes), m.WithoutAttr(set, ir.AttrAlign)
		}
		g.Attrs = m.WithAttrsAt(g.Attrs, ir.FnSlot, set)
	}
}
