package syntax

import (
	"strings"

	"splinter/core/diag"
	"splinter/core/ir"
)

// bodyText says where to find a body that has been skipped.
type bodyText struct {
	start, end int
	// firstParam indexes bodyScope.params.
	firstParam int
}

func (r *Reader) bodyOf(g *ir.Global) bodyText { return r.bodies[g.Address.Index()] }

// readFunction reads a declaration, or the header of a definition.
func (r *Reader) readFunction() {
	m := r.Module
	header := ir.Global{Kind: ir.GlobalFunction, HasBody: r.is("define")}
	for r.next(); !header.HasBody && r.tok == tokMeta; {
		r.readGlobalAttachment(&header)
	}
	r.readLinkage(&header)
	header.CallConv = r.readCallConv()
	r.slots = append(r.slots[:0], 0, r.readAttrs(ir.OnResult))
	resultPos, result := r.pos(), r.readResultType()
	r.checkResultType(result, resultPos)
	name := r.takeGlobalName()
	firstParam := len(r.params)
	header.ValueType = r.readParamList(result, func() {
		r.slots = append(r.slots, r.readAttrs(ir.OnParam))
		r.params = append(r.params, r.takeLocalName(tokLocal, tokLocalID))
	})
	r.readGlobalFlag(&header, unnamedFlags)
	g := r.defineGlobal(name, r.readAddrSpace(m.Layout().ProgramSpace), &header)

	refs := len(r.groupRefs)
	r.slots[ir.FnSlot] = r.readFnAttrs()
	g.Attrs = m.NewAttrList(r.slots)
	r.noteGroups(g, refs)
	r.readFunctionProperties(g)
	if !g.HasBody {
		r.params = r.params[:firstParam]
		return
	}
	for r.tok == tokMeta {
		r.readGlobalAttachment(g)
	}
	r.skipBody(g, firstParam)
}

func (r *Reader) readFunctionProperties(g *ir.Global) {
	for r.tok == tokWord {
		switch {
		case r.readPlacement(g):
		case r.acceptWord("gc"):
			g.GC = r.Module.Sym(r.string())
		case r.acceptWord("prefix"):
			g.Prefix = r.readTypedConstant()
		case r.acceptWord("prologue"):
			g.Prologue = r.readTypedConstant()
		case r.acceptWord("personality"):
			g.Personality = r.readTypedConstant()
		default:
			return
		}
	}
}

func (r *Reader) skipBody(g *ir.Global, firstParam int) {
	if r.tok != '{' {
		r.expectedOneOf("'{' to start the function's body", func(k *keyword) bool { return k.attr != ir.NoAttr })
	}
	body := bodyText{start: r.start, end: r.endOfBody(), firstParam: firstParam}
	r.bodies = ir.Extend(r.bodies, g.Address.Index()+1)
	r.bodies[g.Address.Index()] = body
	r.definitions = append(r.definitions, g)
	if body.end < 0 || !r.endsLine(body.end) {
		r.findEndByReading(g, body)
		return
	}
	r.seek(body.end)
}

// endsLine reports whether only a comment or blanks follow an offset on its line.
func (r *Reader) endsLine(offset int) bool {
	rest := strings.TrimLeft(r.src[offset:], " \t")
	return rest == "" || rest[0] == '\n' || rest[0] == '\r' || rest[0] == ';'
}

// findEndByReading handles braces that look wrong. Reading the body finds the fault itself, where
// going on from a false end would report only its echo.
func (r *Reader) findEndByReading(g *ir.Global, body bodyText) {
	if body.end >= 0 {
		if r.seek(body.end); r.tok != ',' && r.tok != ')' && r.tok != '>' && r.tok != tokLocal && r.tok != tokLocalID {
			return // several entities share the line
		}
	}
	body.end = len(r.src)
	r.readBody(ir.NewFunction(r.Module, g), body)
	failAt(diag.At(body.start), "this function's braces do not match")
}
