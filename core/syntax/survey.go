package syntax

import (
	"splinter/core/diag"
	"splinter/core/ir"
)

// Survey reads text that may lack definitions, and finds what is missing. Nothing is upgraded, and
// the module is good only for looking at.
type Survey struct {
	Module *ir.Module
	// Failure is the first syntax error. The survey ends there.
	Failure *diag.Diagnostic

	r         *Reader
	typeNames map[ir.Type]string
}

// Mention is the first use of a name, as written.
type Mention struct {
	Name string
	Pos  diag.Pos
}

// TypeMention is a named struct.
type TypeMention struct {
	Mention
	Type    ir.Type
	Missing bool
}

// GlobalMention is a global without a declaration.
type GlobalMention struct {
	Mention
	Global *ir.Global
}

// LocalMention is a value or a block without a definition.
type LocalMention struct {
	Mention
	Value ir.Value
}

// LooseBody is a body whose blocks may lack labels and terminators, and whose numbers may come in any order.
type LooseBody struct {
	*ir.Function
	// Start and End are the offsets of its braces.
	Start, End int
	// Names spells the values and blocks that have a name or a number, with their '%'.
	Names map[ir.Value]string
	Free  []LocalMention
}

// NewSurvey reads all of a text but its function bodies.
func NewSurvey(source string) *Survey {
	r := &Reader{Module: ir.NewModule(), diagnostics: &diag.List{}}
	r.src = source
	s := &Survey{Module: r.Module, r: r}
	s.guard(func() {
		for r.startModule(); r.tok != tokEOF; {
			r.readEntity()
		}
		undefined := r.undefinedTypes
		defer func() { r.undefinedTypes = undefined }()
		r.undefinedTypes = make([]bool, len(undefined))
		r.checkTypes()
	})
	return s
}

func (s *Survey) guard(read func()) bool {
	if s.Failure == nil && !s.r.guard(read) {
		items := s.r.diagnostics.Items
		s.Failure = &items[len(items)-1]
	}
	return s.Failure == nil
}

// Definitions lists the functions that have a body.
func (s *Survey) Definitions() []*ir.Global { return s.r.definitions }

// ReadBody reads into f a body that must define all its own values and blocks, and reports whether it could.
func (s *Survey) ReadBody(g *ir.Global, f *ir.Function) bool {
	f.Reset(s.Module, g)
	return s.guard(func() { s.r.readBody(f, s.r.bodyOf(g)) })
}

// ReadLooseBody reads a body that may be part of one. It returns nil after an error.
func (s *Survey) ReadLooseBody(g *ir.Global) *LooseBody {
	r, text := s.r, s.r.bodyOf(g)
	body := &LooseBody{Function: ir.NewFunction(s.Module, g), Start: text.start, End: text.end - 1, Names: map[ir.Value]string{}}
	r.f, r.nextLocal, r.forwardLocals = body.Function, 0, r.forwardLocals[:0]
	defer func() { r.f = nil }()
	r.numberedLocals.reset(text.end - text.start + body.NumArgs())
	if !s.guard(func() { r.readLooseBody(body, text) }) {
		return nil
	}
	for _, ref := range r.forwardLocals {
		if r.isPending(ref.v) {
			body.Names[ref.v] = ref.name.String()
			body.Free = append(body.Free, LocalMention{Mention{ref.name.String(), ref.name.pos}, ref.v})
		}
	}
	return body
}

func (r *Reader) readLooseBody(body *LooseBody, text bodyText) {
	f := r.f
	define := func(name localName, v ir.Value) ir.Value {
		r.nextLocal = 0
		v = r.define(&name, v)
		body.Names[v] = name.String()
		return v
	}
	for i := range f.NumArgs() {
		name := r.params[text.firstParam+i]
		if r.define(&name, f.Arg(i)); name.text == "" {
			name.numbered, name.number = true, uint32(r.nextLocal-1)
		}
		body.Names[f.Arg(i)] = name.String()
	}
	b := ir.NoBlock
	for r.seek(text.start + 1); r.tok != '}'; {
		if r.tok == tokLabel || r.tok == tokLabelID {
			label := r.takeLocalName(tokLabel, tokLabelID)
			b = define(label, ir.NoValue).Block()
			f.PlaceBlock(b, ir.NoBlock, label.pos)
			continue
		}
		if b == ir.NoBlock || f.Op(f.Last(b)).IsTerminator() {
			b = f.NewBlock()
			f.PlaceBlock(b, ir.NoBlock, r.pos())
		}
		if r.tok == tokRecord {
			r.readDebugRecord(b)
			continue
		}
		name := r.takeLocalName(tokLocal, tokLocalID)
		named := name.numbered || name.text != ""
		if named {
			r.expect('=')
		}
		v := r.readInstr(name.pos)
		if f.Op(v) == ir.OpPhi && f.Last(b) != ir.NoValue && f.Op(f.Last(b)) != ir.OpPhi {
			b = f.NewBlock()
			f.PlaceBlock(b, ir.NoBlock, name.pos)
		}
		if f.Append(b, v); named {
			define(name, v)
		}
	}
}

// Types lists the named structs, in order of first mention.
func (s *Survey) Types() (types []TypeMention) {
	for _, t := range s.r.structs {
		types = append(types, TypeMention{Mention{t.name, t.pos}, t.t, s.r.undefinedTypes[t.t]})
	}
	return types
}

// MissingGlobals lists the globals without a declaration, in order of first use.
func (s *Survey) MissingGlobals() (globals []GlobalMention) {
	for _, ref := range s.r.forwardGlobals {
		if ref.g.Kind == ir.Undefined {
			globals = append(globals, GlobalMention{Mention{ref.name, ref.g.Pos}, ref.g})
		}
	}
	return globals
}

// MissingComdats lists the comdats without a definition.
func (s *Survey) MissingComdats() (comdats []Mention) {
	for _, c := range s.r.comdatOrder {
		if c.Selection == "" {
			comdats = append(comdats, Mention{string(ir.AppendName([]byte{'$'}, s.Module.Str(c.Name))), c.Pos})
		}
	}
	return comdats
}

// LacksMetadata reports whether a numbered node is used but not defined.
func (s *Survey) LacksMetadata() bool { return s.r.undefinedNodes > 0 }

// TypeText spells a type as the text does.
func (s *Survey) TypeText(t ir.Type) string {
	return string(s.Module.AppendType(nil, t, func(out []byte, numbered ir.Type) []byte {
		if s.typeNames == nil {
			s.typeNames = map[ir.Type]string{}
		}
		for _, mention := range s.r.structs[len(s.typeNames):] {
			s.typeNames[mention.t] = mention.name
		}
		return append(out, s.typeNames[numbered]...)
	}))
}
