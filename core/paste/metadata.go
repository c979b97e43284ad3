package paste

import (
	"slices"
	"strings"

	"splinter/core/syntax"
)

// The attachments below are wrong with an empty node. All are hints, so leaving one out changes no result.
var (
	debugKinds = []string{"!dbg", "!DIAssignID", "!heapallocsite"}
	hintKinds  = strings.Fields(`!tbaa !tbaa.struct !range !prof !align !dereferenceable !dereferenceable_or_null !fpmath !callees !callback
		!type !srcloc !llvm.loop !annotation !memprof !callsite !noalias.addrspace !absolute_symbol !associated !section_prefix !kcfi_type
		!func_sanitize !pcsections !callee_type !captures !alloc_token !irr_loop !vcall_visibility !nofpclass`)
)

// nodeUse is a reference to a numbered node, and the text that would go if it could not be kept.
type nodeUse struct {
	node     syntax.Token
	from, to int
	// role is the kind of an attachment, the name of named metadata or a node, or the callee of an instruction.
	role string
	in   useSite
}

type useSite uint8

const (
	inOperand useSite = iota
	inAttachment
	inDebugRecord
	inNamed
	inNode
)

// nodeGraph is what a text says about its numbered nodes.
type nodeGraph struct {
	uses    []nodeUse
	defined map[string]bool
}

func scanNodes(text string) nodeGraph {
	g := nodeGraph{defined: map[string]bool{}}
	var before, previous syntax.Token
	// site is the statement being read. Its uses start at index first, and it ends when its brackets close.
	var site nodeUse
	first, depth, call := 0, 0, -1
	for t := range syntax.Tokens(text, 0) {
		switch {
		case t.Text == "declare":
			call = -1
		case t.Text == "tail" || t.Text == "notail" || t.Text == "call" && call != previous.Start:
			call = t.Start
		case t.Kind == '=' && previous.Kind == syntax.TokenMetaID:
			g.uses, g.defined[previous.Text] = g.uses[:len(g.uses)-1], true
			site, first, depth = nodeUse{role: previous.Text, in: inNode}, len(g.uses), 0
		case t.Kind == '=' && previous.Kind == syntax.TokenMeta:
			site, first, depth = nodeUse{from: previous.Start, role: previous.Text, in: inNamed}, len(g.uses), 0
		case t.Kind == syntax.TokenRecord:
			site, first, depth = nodeUse{from: t.Start, in: inDebugRecord}, len(g.uses), 0
		case t.Kind == syntax.TokenGlobal && strings.HasPrefix(t.Text, "@llvm.dbg.") && call >= 0 && previous.Text == "void":
			site, first, depth = nodeUse{from: call, in: inDebugRecord}, len(g.uses), 0
		case t.Kind == syntax.TokenGlobal && site.in == inOperand:
			site.role = t.Text
		case t.Kind == syntax.TokenMetaID && previous.Kind == syntax.TokenMeta && site.in == inOperand:
			use := nodeUse{node: t, from: before.End, to: t.End, role: previous.Text, in: inAttachment}
			if before.Kind == ',' {
				use.from = before.Start
			}
			g.uses = append(g.uses, use)
		case t.Kind == syntax.TokenMetaID:
			site.node = t
			g.uses = append(g.uses, site)
		case t.Kind == '(' || t.Kind == '{':
			depth++
		case t.Kind == ')' || t.Kind == '}':
			if depth--; depth == 0 && site.in != inOperand {
				for i := first; i < len(g.uses); i++ {
					g.uses[i].to = t.End
				}
				site = nodeUse{}
			}
		}
		before, previous = previous, t
	}
	return g
}

// incomplete returns the nodes that are missing, or that lead to one.
func (g *nodeGraph) incomplete() map[string]bool {
	users, found := map[string][]string{}, map[string]bool{}
	var work []string
	for _, use := range g.uses {
		if use.in == inNode {
			users[use.node.Text] = append(users[use.node.Text], use.role)
		}
		if !g.defined[use.node.Text] {
			work = append(work, use.node.Text)
		}
	}
	for len(work) > 0 {
		node := work[len(work)-1]
		if work = work[:len(work)-1]; !found[node] {
			found[node], work = true, append(work, users[node]...)
		}
	}
	return found
}

// mendMetadata drops the debug info and hints whose nodes are missing, and defines the other missing nodes.
func (d *draft) mendMetadata() {
	g := scanNodes(d.text)
	incomplete, scopes := g.incomplete(), map[string]bool{}
	var kept []syntax.Token
	dropped := 0 // the end of the last statement to go
	for _, use := range g.uses {
		switch at := use.node.Start; {
		case !incomplete[use.node.Text] || at < dropped:
		case use.in == inDebugRecord:
			dropped = d.dropLine(use.from, max(use.to, use.node.End))
			d.tally(at, "dropped debug info whose nodes are missing")
		case use.in == inNamed:
			dropped = d.dropLine(use.from, max(use.to, use.node.End))
			d.note(at, "dropped %s, whose nodes are missing", use.role)
		case use.in == inAttachment && slices.Contains(debugKinds, use.role):
			d.replace(use.from, use.to, "")
			d.tally(at, "dropped debug info whose nodes are missing")
		case use.in == inAttachment && slices.Contains(hintKinds, use.role):
			d.replace(use.from, use.to, "")
			d.tally(at, "dropped "+use.role+", whose node is missing and cannot be empty")
		default:
			kept = append(kept, use.node)
			scopes[use.node.Text] = scopes[use.node.Text] || use.role == "@llvm.experimental.noalias.scope.decl"
		}
	}
	for _, node := range kept {
		if g.defined[node.Text] {
			continue
		}
		if g.defined[node.Text] = true; scopes[node.Text] {
			d.addLine(node.Text+` = !{!{!"scope `+node.Text[1:]+`", !{!"pasted"}}}`, node.Start)
			d.note(node.Start, "defined %s as an alias scope of its own", node.Text)
		} else {
			d.addLine(node.Text+" = !{}", node.Start)
			d.note(node.Start, "defined %s as an empty node", node.Text)
		}
	}
	d.commit()
}

// dropLine removes a statement with its attachments, and returns the offset past it.
func (d *draft) dropLine(from, to int) int {
	// Whatever else shares the line stays.
	for t := range syntax.Tokens(d.text, to) {
		isTrailer := t.Kind == ',' || t.Kind == syntax.TokenMeta || t.Kind == syntax.TokenMetaID || t.Text[0] == '#' && t.Kind != syntax.TokenRecord
		if !isTrailer || strings.Contains(d.text[to:t.Start], "\n") {
			break
		}
		to = t.End
	}
	if start := len(strings.TrimRight(d.text[:from], " \t")); start > 0 && d.text[start-1] == '\n' && strings.HasPrefix(d.text[to:], "\n") {
		from, to = start, to+1
	}
	d.replace(from, to, "")
	return to
}
