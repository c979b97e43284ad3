package inline

import (
	"strconv"

	"splinter/core/facts"
	"splinter/core/intrinsic"
	"splinter/core/ir"
	"splinter/core/irbuild"
)

// sources is what a pointer in the callee may be based on: a bit for each noalias argument, and these.
type sources uint64

const (
	fromOther   sources = 1 << (63 - iota) // some other object or argument
	fromMemory                             // any pointer that has escaped
	fromUnknown                            // anything at all
	maxScopes   = 61
)

// maxScopeList bounds a list of scopes, which would grow with every level of calls. A shorter one only says less.
const maxScopeList = 256

// scoper keeps the meaning of noalias arguments, which end with the call, as alias scopes.
type scoper struct {
	scopes  []ir.MD // by bit of sources
	sources ir.Table[ir.Value, sources]
	// escaped holds the arguments that may have been captured on entry to each block.
	escaped ir.Table[ir.Block, sources]
	changed []ir.Value
	list    []ir.MD
}

// scopeArguments marks each access of the copy with the arguments that it may, and may not, be
// based on, and with the scopes that the call itself had.
func (p *copier) scopeArguments() {
	m, body := p.m, p.body
	within, outside := m.Attached(p.site.Attach, ir.MDAliasScope), m.Attached(p.site.Attach, ir.MDNoAlias)
	if p.declareScopes(); len(p.scopes) > 0 {
		p.traceSources()
		p.traceEscapes()
	} else if within == 0 && outside == 0 {
		return
	}
	for b := range body.Blocks() {
		escaped := p.escaped.Get(b)
		for v := range body.Instrs(b) {
			clone := p.values.Get(v)
			if len(p.scopes) > 0 {
				escaped |= p.captured(v)
			}
			if p.f.Op(clone) == ir.OpNone || !facts.MayRead(body, v) && !facts.MayWrite(body, v) {
				continue
			}
			var inside, apart sources
			if len(p.scopes) > 0 {
				inside, apart = p.classify(v, escaped)
			}
			p.addScopes(clone, ir.MDAliasScope, inside, within)
			p.addScopes(clone, ir.MDNoAlias, apart, outside)
		}
	}
}

func (p *copier) declareScopes() {
	m, body, domain := p.m, p.body, ir.MD(0)
	p.scopes, p.changed = p.scopes[:0], p.changed[:0]
	p.sources.Clear()
	for i := range body.NumArgs() {
		arg := body.Arg(i)
		if _, ok := p.f.ParamAttr(p.call, i, ir.AttrNoAlias); !ok || !body.HasUses(arg) || len(p.scopes) == maxScopes {
			continue
		}
		if domain == 0 {
			domain = selfNamed(m, []ir.MD{0, ir.StringMD(body.Global.Name)})
		}
		name := ": %" + body.Name(arg)
		if !body.HasName(arg) {
			name = ": argument " + strconv.Itoa(i)
		}
		scope := selfNamed(m, []ir.MD{0, domain, ir.StringMD(m.Sym(m.Str(body.Global.Name) + name))})
		p.sources.Set(arg, 1<<len(p.scopes))
		p.scopes = append(p.scopes, scope)
		b := irbuild.At(p.f, p.call)
		b.Call(intrinsic.Declare(m, "llvm.experimental.noalias.scope.decl"), []ir.Value{m.Tuple(scope).Value()})
	}
}

// carried returns the operands whose sources an instruction passes on, if that is all that it does with them.
func carried(f *ir.Function, v ir.Value) []ir.Value {
	if op := f.Op(v); f.Module.Kind(f.TypeOf(v)) == ir.KindPointer {
		switch op {
		case ir.OpGEP, ir.OpBitCast, ir.OpAddrSpaceCast:
			return f.Operands(v)[:1]
		case ir.OpSelect:
			return f.Operands(v)[1:]
		case ir.OpPhi:
			return f.Operands(v)
		}
	}
	return nil
}

func (p *copier) sourcesOf(v ir.Value) sources {
	switch op, kind := p.body.Op(v), p.m.ConstKind(v); {
	case p.sources.Has(v) || carried(p.body, v) != nil:
		return p.sources.Get(v)
	case v.IsBlock() || kind != ir.NotConst && kind < ir.ConstGlobal:
		return 0
	case op == ir.OpArgument || op == ir.OpAlloca || v.IsConst():
		return fromOther
	case op == ir.OpLoad || op == ir.OpIntToPtr || op == ir.OpExtractValue || op.IsCall() && p.body.IntrinsicOf(v) == ir.NotIntrinsic:
		return fromOther | fromMemory
	}
	return fromOther | fromUnknown
}

// traceSources finds the sources of every pointer that is computed from others.
func (p *copier) traceSources() {
	body := p.body
	add := func(v ir.Value, more sources) {
		if had := p.sources.Get(v); more&^had != 0 {
			p.sources.Set(v, had|more)
			p.changed = append(p.changed, v)
		}
	}
	for v := range ir.Value(body.NumValues()) {
		for _, operand := range carried(body, v) {
			add(v, p.sourcesOf(operand))
		}
	}
	for len(p.changed) > 0 {
		v := p.changed[len(p.changed)-1]
		p.changed = p.changed[:len(p.changed)-1]
		for u := range body.Uses(v) {
			if carried(body, body.User(u)) != nil {
				add(body.User(u), p.sources.Get(v))
			}
		}
	}
}

// captured returns the sources of the pointers that an instruction may let escape.
func (p *copier) captured(v ir.Value) (escaping sources) {
	body, op := p.body, p.body.Op(v)
	operands := body.Operands(v)
	switch {
	case op.IsDebug() || op == ir.OpICmp || op == ir.OpRet || op == ir.OpLoad && !body.Instr(v).IsVolatile() || carried(body, v) != nil:
		return 0
	case op == ir.OpStore && !body.Instr(v).IsVolatile():
		operands = operands[:1]
	}
	for i, operand := range operands {
		if from := p.sources.Get(operand); from != 0 {
			if op.IsCall() && i < len(body.CallArgs(v)) {
				if parts, stated := body.ParamAttr(v, i, ir.AttrCaptures); stated && ir.Captures(parts|parts>>4)&ir.CapturesProvenance == 0 {
					continue
				}
			}
			escaping |= from
		}
	}
	return escaping
}

// traceEscapes fills in escaped.
func (p *copier) traceEscapes() {
	body, work := p.body, p.work
	p.escaped.Clear()
	spread := func(b ir.Block, escaping sources) {
		for successor := range body.Successors(b) {
			if had := p.escaped.Get(successor); escaping&^had != 0 {
				p.escaped.Set(successor, had|escaping)
				work = append(work, successor)
			}
		}
	}
	for b := range body.Blocks() {
		var escaping sources
		for v := range body.Instrs(b) {
			escaping |= p.captured(v)
		}
		spread(b, escaping)
	}
	for len(work) > 0 {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		spread(b, p.escaped.Get(b))
	}
	p.work = work
}

// classify returns the arguments that hold all that an access touches, and those that it cannot touch.
func (p *copier) classify(v ir.Value, escaped sources) (inside, apart sources) {
	body, op := p.body, p.body.Op(v)
	pointers := body.Operands(v)
	switch {
	case op == ir.OpFence:
		return 0, 0
	case op == ir.OpStore:
		pointers = pointers[1:]
	case !op.IsCall():
		pointers = pointers[:1]
	default:
		pointers = pointers[:len(pointers)-1]
		stated, ok := body.FnAttr(v, ir.AttrMemory)
		if effects := ir.MemoryEffects(stated); ok && effects.With(ir.InaccessibleMem, ir.NoAccess) == 0 {
			return 0, 0
		} else if !ok || effects.With(ir.ArgMem, ir.NoAccess) != 0 || body.Instr(v).List != 0 {
			inside = fromOther | fromMemory
		}
	}
	for _, pointer := range pointers {
		if t := body.TypeOf(pointer); p.m.ScalarKind(t) == ir.KindPointer {
			inside |= p.sourcesOf(pointer)
		} else if p.m.IsAggregate(t) {
			inside |= fromOther | fromMemory
		}
	}
	if apart = ^inside; inside&fromUnknown != 0 {
		apart = 0
	} else if inside&fromMemory != 0 {
		apart &^= escaped
	}
	if inside&fromOther != 0 {
		inside = 0
	}
	return inside, apart
}

// addScopes adds the scopes of some arguments, and those of another list, to an attachment.
func (p *copier) addScopes(v ir.Value, kind ir.MDKind, arguments sources, more ir.MD) {
	m, in := p.m, p.f.Instr(v)
	had := m.NodeOperands(m.Attached(in.Attach, kind))
	if len(had) > maxScopeList {
		return
	}
	p.list = append(append(p.list[:0], had...), m.NodeOperands(more)...)
	for i, scope := range p.scopes {
		if arguments>>i&1 != 0 {
			p.list = append(p.list, scope)
		}
	}
	if len(p.list) > len(had) {
		in.Attach = m.WithAttached(in.Attach, kind, m.Tuple(p.list...))
	}
}
