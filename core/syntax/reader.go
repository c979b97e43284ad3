// Package syntax reads LLVM's text format, upgrading older spellings, and prints LLVM 22's.
//
// Reading has two phases. NewReader reads everything but function bodies, which it only skips.
// ReadBody then reads one body, with every name in the module already known. So a caller can
// read, change, print and drop one function at a time.
//
// The reader checks what it needs in order to build the IR. The rules of the language, such as
// which operands an instruction takes, are core/verify's.
package syntax

import (
	"strings"

	"splinter/core/diag"
	"splinter/core/ir"
)

// MaxNesting bounds how deeply types, constants and inline metadata may nest.
const MaxNesting = 256

// Options adjust reading.
type Options struct {
	// FileName names the module.
	FileName string
	// Triple overrides the module's own.
	Triple string
	// Layout, if set, has the last word on the data layout, given the triple and the layout in the text.
	Layout func(triple, layout string) string
	// DropDebugInfo leaves out all debug info.
	DropDebugInfo bool
	// Yield, if set, is called now and then.
	Yield func()
}

// Reader reads one module.
type Reader struct {
	lexer
	Module *ir.Module

	options     Options
	diagnostics *diag.List
	depth       int
	steps       uint

	moduleScope
	typeScope
	metadataScope
	bodyScope
	upgrades

	// Stacks for the elements of the lists being read, which nest.
	types  []ir.Type
	values []ir.Value
	nodes  []ir.MD
	// Scratch for one attribute set, and one attribute list.
	attrs []ir.Attr
	slots []ir.AttrSet
}

// NewReader reads all of a module but its function bodies. It returns nil after an error.
func NewReader(source string, options Options, diagnostics *diag.List) *Reader {
	r := &Reader{Module: ir.NewModule(), options: options, diagnostics: diagnostics}
	r.src = source
	r.Module.ID, r.Module.SourceName, r.Module.Triple = options.FileName, options.FileName, options.Triple
	if !r.guard(r.readModule) {
		return nil
	}
	return r
}

// ReadBody reads the body of a function definition. It reuses the storage of spare, unless that is
// nil. It returns nil after an error; other bodies can still be read.
func (r *Reader) ReadBody(g *ir.Global, spare *ir.Function) *ir.Function {
	if spare == nil {
		spare = &ir.Function{}
	}
	spare.Reset(r.Module, g)
	if !r.guard(func() { r.readBody(spare, r.bodyOf(g)) }) {
		g.Body = nil
		return nil
	}
	return spare
}

// ReadBodies reads every body into memory, and reports whether all went well.
func (r *Reader) ReadBodies() bool {
	ok := true
	for _, g := range r.definitions {
		ok = r.ReadBody(g, nil) != nil && ok
	}
	return ok && r.guard(r.resolveBlockRefs)
}

// Parse reads a whole module, and does not verify it. The module is nil after an error.
func Parse(source string) (*ir.Module, []diag.Diagnostic) {
	var diagnostics diag.List
	r := NewReader(source, Options{FileName: "<stdin>"}, &diagnostics)
	ok := r != nil && r.ReadBodies()
	diag.Locate(source, diagnostics.Items)
	if !ok {
		return nil, diagnostics.Items
	}
	return r.Module, diagnostics.Items
}

// guard runs read, and turns the panic with which a syntax error unwinds into a diagnostic.
func (r *Reader) guard(read func()) (ok bool) {
	r.depth, r.types, r.values, r.nodes = 0, r.types[:0], r.values[:0], r.nodes[:0]
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case *diag.Diagnostic:
			r.diagnostics.Add(failure)
		default:
			panic(failure)
		}
	}()
	read()
	return true
}

func (r *Reader) enter() {
	if r.depth++; r.depth > MaxNesting {
		r.fail("this is nested more than %d deep", MaxNesting)
	}
}

// step counts one instruction or top-level entity, and yields after many.
func (r *Reader) step() {
	if r.steps++; r.steps%4096 == 0 && r.options.Yield != nil {
		r.options.Yield()
	}
}

const byteOrderMark = "\ufeff"

// startModule moves to the first token.
func (r *Reader) startModule() {
	if strings.HasPrefix(r.src, "BC\xc0\xde") || strings.HasPrefix(r.src, "\xde\xc0\x17\x0b") {
		r.fail("this is bitcode; turn it into text with llvm-dis")
	}
	r.numberedGlobals.reset(len(r.src))
	r.numberedTypes.reset(len(r.src))
	r.numberedNodes.reset(len(r.src))
	r.groups.reset(len(r.src))
	r.applyLayout(diag.NoPos)
	r.seek(len(r.src) - len(strings.TrimPrefix(r.src, byteOrderMark)))
}

func (r *Reader) readModule() {
	for r.startModule(); r.tok != tokEOF; r.step() {
		r.readEntity()
	}
	r.checkTypes()
	r.finishGlobals()
	r.finishMetadata()
	r.upgradeModule()
	r.complete = true
}

func (r *Reader) readEntity() {
	m := r.Module
	switch {
	case r.tok == tokMetaID:
		r.readNodeDefinition()
	case r.tok == tokMeta:
		r.readNamedMetadata()
	case r.tok == tokGlobal || r.tok == tokGlobalID:
		r.readGlobal()
	case r.tok == tokLocal || r.tok == tokLocalID:
		r.readTypeDefinition()
	case r.tok == tokComdat:
		r.readComdat()
	case r.is("define") || r.is("declare"):
		r.readFunction()
	case r.acceptWord("attributes"):
		r.readAttrGroup()
	case r.acceptWord("target"):
		r.readTarget()
	case r.acceptWord("source_filename"):
		r.expect('=')
		m.SourceName = r.string()
	case r.acceptWord("module"):
		m.AsmPos = r.pos()
		r.expectWord("asm")
		if r.asm.WriteString(r.string()); r.asm.Len() > 0 && !strings.HasSuffix(r.asm.String(), "\n") {
			r.asm.WriteByte('\n')
		}
		m.Asm = r.asm.String()
	case r.is("uselistorder") || r.is("uselistorder_bb"):
		r.readUseListOrder()
	case r.accept('^'):
		r.skipSummary()
	default:
		r.expectedAmong("a top-level entity such as 'define'", []string{"define", "declare", "attributes", "target", "source_filename"})
	}
}

func (r *Reader) readTarget() {
	isTriple := r.oneOf([]string{"datalayout", "triple"}, "'datalayout' or 'triple'") == 1
	r.expect('=')
	pos, text := r.pos(), r.string()
	if !isTriple {
		r.writtenLayout, r.LayoutPos = text, pos
	} else if r.options.Triple == "" {
		r.Module.Triple, r.TriplePos = text, pos
	}
	r.applyLayout(pos)
}

func (r *Reader) applyLayout(pos diag.Pos) {
	text := r.writtenLayout
	if r.options.Layout != nil {
		text = r.options.Layout(r.Module.Triple, text)
	}
	layout, err := ir.ParseLayout(layoutFor(r.Module.Triple, text))
	if err != nil {
		failAt(pos, "%v", err)
	}
	r.Module.SetLayout(layout)
}

// skipSummary passes over an entry of a ThinLTO summary, which opt drops too.
func (r *Reader) skipSummary() {
	r.uint32()
	r.expect('=')
	if !r.accept(tokLabel) {
		r.expected("a summary entry such as 'module:'")
	}
	if r.accept(tokInt) {
		return
	}
	r.expect('(')
	for depth := 1; depth > 0; r.next() {
		switch r.tok {
		case '(':
			depth++
		case ')':
			depth--
		case tokEOF:
			r.expected("')'")
		}
	}
}
