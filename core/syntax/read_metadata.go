package syntax

import (
	"slices"

	"splinter/core/diag"
	"splinter/core/ir"
)

// metadataScope holds the numbered nodes.
type metadataScope struct {
	numberedNodes numbered[ir.MD]
	// undefinedNodes counts those that have been referred to only.
	undefinedNodes int
	// needsMerge is set when two nodes have turned out to be the same.
	needsMerge bool
	// identified holds, by Sym, the composite type with each identifier. Those in sameType stand for another.
	identified []ir.MD
	sameType   [][2]ir.MD
	lastKind   struct {
		name string
		kind ir.MDKind
	}
}

// nodeByNumber returns the node that the current token names.
func (r *Reader) nodeByNumber() ir.MD {
	n := r.numberedNodes.get(r.number)
	if n == 0 {
		if r.complete {
			r.fail("use of undefined metadata '!%d'", r.number)
		}
		n = r.Module.ReserveNode(r.pos())
		r.numberedNodes.set(r.number, n)
		r.undefinedNodes++
	}
	return n
}

func (r *Reader) readNodeDefinition() {
	m, n := r.Module, r.nodeByNumber()
	if m.NodeKind(n) != ir.NotNode {
		r.fail("redefinition of metadata '!%d'", r.number)
	}
	m.Node(n).Pos = r.pos()
	r.undefinedNodes--
	r.next()
	r.expect('=')
	distinct := r.acceptWord("distinct")
	if !distinct && r.tok == tokWord {
		r.acceptWord("metadata") // as before LLVM 3.6
	}
	kind, operands := r.readNodeContents(distinct)
	if kind == ir.DICompositeType {
		distinct = r.noteIdentifiedType(n, operands) || distinct
	}
	if !m.DefineNode(n, kind, distinct || slices.Contains(operands, n), operands) {
		r.needsMerge = true
	}
}

var identifierField, compositeFlagsField = ir.DICompositeType.FieldIndex("identifier"), ir.DICompositeType.FieldIndex("flags")

// noteIdentifiedType follows opt in making all composite types with one identifier one distinct
// node, in which a definition wins over a declaration.
func (r *Reader) noteIdentifiedType(n ir.MD, fields []ir.MD) (identified bool) {
	const forwardDeclaration = 4
	m, identifier := r.Module, fields[identifierField]
	if identifier == 0 {
		return false
	}
	r.identified = ir.Extend(r.identified, int(identifier.Sym())+1)
	first := r.identified[identifier.Sym()]
	if first == 0 {
		r.identified[identifier.Sym()] = n
		return true
	}
	earlier := m.NodeOperands(first)
	if earlier[0] != fields[0] { // their tags differ
		return false
	}
	if m.Number(earlier[compositeFlagsField])&^m.Number(fields[compositeFlagsField])&forwardDeclaration != 0 {
		copy(earlier, fields)
	}
	r.sameType, r.needsMerge = append(r.sameType, [2]ir.MD{n, first}), true
	return true
}

// readNodeContents reads !{...} or !DIKind(...). The operands are good until the next node is read.
func (r *Reader) readNodeContents(distinct bool) (ir.NodeKind, []ir.MD) {
	base, kind := len(r.nodes), ir.Tuple
	r.enter()
	if r.accept('!') {
		r.readTupleOperands()
	} else {
		if kind = keywords[r.word].node; r.tok != tokMeta || kind == ir.NotNode {
			r.expected("a metadata node")
		}
		r.readDebugInfoNode(kind, distinct)
	}
	r.depth--
	operands := r.nodes[base:]
	r.nodes = r.nodes[:base]
	return kind, operands
}

func (r *Reader) readTupleOperands() {
	r.expect('{')
	for first := true; r.more('}', first); first = false {
		md := r.readMetadataOrNull()
		r.nodes = append(r.nodes, md)
	}
}

// readNode reads a reference to a node, or a node that is written in place.
func (r *Reader) readNode() ir.MD {
	m := r.Module
	if r.tok == tokMetaID {
		n := r.nodeByNumber()
		r.next()
		return n
	}
	pos, n := r.pos(), m.NewNode(r.readNodeContents(false))
	if m.Node(n).Pos == diag.NoPos {
		m.Node(n).Pos = pos
	}
	return n
}

func (r *Reader) readMetadata() ir.MD {
	switch {
	case r.tok == '!' && r.byteAt(r.end) != '{':
		bang := r.start
		if r.next(); r.tok == tokString {
			return ir.StringMD(r.Module.Sym(r.string()))
		}
		r.seek(bang)
		return r.readNode()
	case r.tok == tokMetaID || r.tok == tokMeta || r.tok == '!':
		return r.readNode()
	}
	if r.acceptWord("metadata") { // until LLVM 3.6 it was a type like any other
		r.enter()
		defer func() { r.depth-- }()
		return r.readMetadata()
	}
	pos, v := r.pos(), r.readTypedConstant()
	if r.holdsRetired(v) {
		failAt(pos, "LLVM 22 no longer has this constant expression")
	}
	return ir.ConstMD(v)
}

func (r *Reader) readMetadataOrNull() ir.MD {
	if r.acceptWord("null") {
		return 0
	}
	return r.readMetadata()
}

func (r *Reader) readNamedMetadata() {
	m, name, pos := r.Module, r.text(), r.pos()
	r.next()
	r.expect('=')
	r.expect('!')
	r.expect('{')
	var nodes []ir.MD
	for r.more('}', nodes == nil) {
		nodes = append(nodes, r.readNode())
	}
	m.AppendNamed(name, nodes...).Pos = pos
}

func (r *Reader) readAttachment(in *ir.Instr) {
	m, name, kind := r.Module, r.text(), ir.MDDbg
	if name != "dbg" {
		if name != r.lastKind.name {
			r.lastKind.name, r.lastKind.kind = name, m.KindNamed(name)
		}
		kind = r.lastKind.kind
	}
	r.next()
	n := r.readNode()
	switch {
	case kind == ir.MDDbg && !r.discardDebugInfo():
		in.Loc = n
	case kind != ir.MDDbg && !r.droppingAttachments:
		in.Attach = m.WithAttached(in.Attach, kind, r.upgradeAttachment(kind, n))
	}
}

// finishMetadata checks that every node is defined, and makes equal nodes one.
func (r *Reader) finishMetadata() {
	m := r.Module
	for n := ir.MD(1); r.undefinedNodes > 0; n++ {
		if m.NodeKind(n) == ir.NotNode {
			r.seek(m.Node(n).Pos.Offset())
			r.fail("use of undefined metadata '!%d'", r.number)
		}
	}
	if !r.needsMerge {
		return
	}
	merged := make([]ir.MD, m.NumNodes())
	for _, pair := range r.sameType {
		merged[pair[0]] = pair[1]
	}
	m.MergeNodes(merged)
	for i, n := range r.numberedNodes.dense {
		r.numberedNodes.dense[i] = merged[n]
	}
	for number, n := range r.numberedNodes.sparse {
		r.numberedNodes.sparse[number] = merged[n]
	}
	for _, named := range m.NamedMetadata {
		for i, n := range named.Nodes {
			named.Nodes[i] = merged[n]
		}
	}
	for _, g := range m.Globals {
		old := g.Attach
		g.Attach = 0
		for i := range m.NumAttached(old) {
			kind, n := m.AttachedAt(old, i)
			g.Attach = m.AddAttached(g.Attach, kind, merged[n])
		}
	}
}
