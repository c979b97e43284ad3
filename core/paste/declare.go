package paste

import (
	"slices"
	"strconv"
	"strings"

	"splinter/core/intrinsic"
	"splinter/core/ir"
	"splinter/core/syntax"
)

// usage is what instructions say about a global without a declaration.
type usage struct {
	call        ir.Instr // the first, if Op is set
	accessed    ir.Type  // by the first load, store or getelementptr
	threadLocal bool
}

func (inv *inventory) noteUsage(f *ir.Function) {
	for b := range f.Blocks() {
		for v := range f.Instrs(b) {
			switch in := f.Instr(v); {
			case in.Op.IsCall():
				inv.noteCall(f, v)
			case in.Op == ir.OpLoad:
				inv.noteAccess(f.Operand(v, 0), in.Type)
			case in.Op == ir.OpStore:
				inv.noteAccess(f.Operand(v, 1), f.TypeOf(f.Operand(v, 0)))
			case in.Op == ir.OpGEP:
				inv.noteAccess(f.Operand(v, 0), in.ElemType)
			}
		}
	}
}

// usageOf returns nil unless v is a global without a declaration.
func (inv *inventory) usageOf(v ir.Value) *usage {
	g := inv.Module.GlobalOf(v)
	if g == nil || g.Kind != ir.Undefined {
		return nil
	}
	if inv.usage[g] == nil {
		inv.usage[g] = &usage{}
	}
	return inv.usage[g]
}

func (inv *inventory) noteCall(f *ir.Function, call ir.Value) {
	if u := inv.usageOf(f.Callee(call)); u != nil && u.call.Op == ir.OpNone {
		u.call = *f.Instr(call)
	}
	if calls(f, call, "llvm.threadlocal.address") {
		if u := inv.usageOf(f.Operand(call, 0)); u != nil {
			u.threadLocal = true
		}
	}
}

// calls reports whether v calls a function whose name has a prefix.
func calls(f *ir.Function, v ir.Value, prefix string) bool {
	if !f.Op(v).IsCall() {
		return false
	}
	g := f.Module.GlobalOf(f.Callee(v))
	return g != nil && strings.HasPrefix(f.Module.Str(g.Name), prefix)
}

func (inv *inventory) noteAccess(pointer ir.Value, t ir.Type) {
	if u := inv.usageOf(pointer); u != nil && u.accessed == ir.NoType && !inv.Module.IsScalable(t) {
		u.accessed = t
	}
}

// numberOf returns the number in a name such as %12 or @12, or -1.
func numberOf(name string) int {
	if len(name) > 1 && isDigit(name[1]) {
		if n, err := strconv.Atoi(name[1:]); err == nil {
			return n
		}
	}
	return -1
}

func (r *Result) declareGlobals(inv *inventory) {
	for _, comdat := range inv.MissingComdats() {
		r.addLine(comdat.Name+" = comdat any", comdat.Pos.Offset())
		r.note(comdat.Pos.Offset(), "declared the comdat %s", comdat.Name)
	}
	missing := slices.DeleteFunc(inv.MissingGlobals(), func(g syntax.GlobalMention) bool {
		name := inv.Module.Str(g.Global.Name)
		return intrinsic.IsGeneric(name) || intrinsic.IsTarget(name) || strings.HasPrefix(name, "llvm.dbg.")
	})
	r.refuseMisspellings(inv, missing)
	sortBy(missing, func(each syntax.GlobalMention) int { return numberOf(each.Name) })
	for _, g := range missing {
		declaration := inv.declaration(g)
		r.addLine(declaration, g.Pos.Offset())
		r.note(g.Pos.Offset(), "added, from its use: %s", declaration)
	}
}

// refuseMisspellings keeps a slip in a name from declaring something new. An edit leaves few names
// undefined, where a fragment may leave many; short or numbered names are too often alike.
func (r *Result) refuseMisspellings(inv *inventory, missing []syntax.GlobalMention) {
	const mostSlips, shortest = 3, 3
	m := inv.Module
	if len(missing) > mostSlips {
		return
	}
	for _, g := range missing {
		name := m.Str(g.Global.Name)
		for _, known := range m.Globals {
			other := m.Str(known.Name)
			// Mangled names are alike by nature, and so are @square and its derivative @dsquare.
			isKin := known.HasBody && (strings.HasPrefix(name, "_Z") || strings.TrimPrefix(name, "d") == strings.TrimPrefix(other, "d"))
			if max(len(name), len(other)) > shortest && oneSlipApart(name, other) && !isKin {
				r.refuse(g.Pos, "use of undefined value '%s'; if that is not a slip for '@%s', declare it: %s", g.Name, ir.AppendName(nil, other), inv.declaration(g))
			}
		}
	}
}

func (inv *inventory) declaration(g syntax.GlobalMention) string {
	u, space := inv.usageOf(g.Global.Address), ""
	if n := inv.Module.AddrSpaceOf(g.Global); n != 0 {
		space = " addrspace(" + strconv.Itoa(int(n)) + ")"
	}
	if u.call.Op != ir.OpNone {
		return inv.prototype(g.Name, &u.call) + space
	}
	if u.threadLocal {
		space = " thread_local" + space
	}
	if u.accessed == ir.NoType {
		u.accessed = ir.I8
	}
	return g.Name + " = external" + space + " global " + inv.TypeText(u.accessed)
}

func (inv *inventory) prototype(name string, call *ir.Instr) string {
	info := inv.Module.Type(call.ElemType)
	var params []string
	for i, t := range info.Members {
		params = append(params, inv.TypeText(t)+inv.passingAttrs(call.Attrs, ir.FirstParamSlot+i))
	}
	if info.Variadic {
		params = append(params, "...")
	}
	text := "declare"
	if call.CallConv() != ir.CallC {
		text += " " + syntax.CallConvText(call.CallConv())
	}
	return text + inv.passingAttrs(call.Attrs, ir.ResultSlot) + " " + inv.TypeText(info.Elem) + " " + name + "(" + strings.Join(params, ", ") + ")"
}

// passing lists the attributes on which a call and its callee must agree. The others hold for one call only.
var passing = strings.Fields("zeroext signext inreg sret byval byref inalloca preallocated nest swiftself swiftasync swifterror")

func (inv *inventory) passingAttrs(list ir.AttrList, slot int) (text string) {
	for _, a := range inv.Module.Attrs(inv.Module.AttrsAt(list, slot)) {
		if a.Kind == ir.AttrString || !slices.Contains(passing, a.Kind.String()) {
			continue
		}
		if text += " " + a.Kind.String(); a.Kind.TakesType() {
			text += "(" + inv.TypeText(ir.Type(a.Value)) + ")"
		}
	}
	return text
}

// standIns are the functions that stand for missing code which no parameter can: what throws, and what makes a token.
type standIns struct {
	prefix string
	list   []standIn
	known  map[string]bool
}

type standIn struct {
	declaration string
	blame       int
}

// use returns the name of the function for a role.
func (s *standIns) use(role, result string, blame int) string {
	name := s.prefix + "." + role
	if result != "void" { // only an intrinsic may return a token
		name = "@" + intrinsic.Prefix + name[1:]
	}
	if !s.known[name] {
		s.known[name], s.list = true, append(s.list, standIn{"declare " + result + " " + name + "()", blame})
	}
	return name
}

func (s *standIns) declare(d *draft) {
	for _, f := range s.list {
		d.addLine(f.declaration, f.blame)
	}
}
