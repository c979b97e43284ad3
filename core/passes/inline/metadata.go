package inline

import (
	"slices"

	"splinter/core/ir"
)

// renewer holds the metadata that belongs to one copy of a body alone.
type renewer struct {
	// dropsLocations is set if the copy cannot keep its debug locations and records.
	dropsLocations bool
	// origin is the location of the call, as a node of its own, once one is needed.
	origin ir.MD
	// renewed holds the new form of each node, and frames that of each location that is an inlinedAt.
	renewed, frames ir.Table[ir.MD, ir.MD]
	chain           []ir.MD
}

func (p *copier) startRenewing() {
	p.origin = 0
	p.dropsLocations = p.bare || p.site.Loc == 0 && p.m.Attached(p.f.Global.Attach, ir.MDDbg) != 0
	p.renewed.Clear()
	p.frames.Clear()
}

// renew gives an instruction that is about to be copied the location and attachments of its copy.
func (p *copier) renew(in *ir.Instr, needsLocation bool) {
	m := p.m
	if in.Loc != 0 {
		in.Loc = p.location(in.Loc)
	} else if p.site.Loc != 0 && in.Op != ir.OpAlloca && (needsLocation || m.Attached(p.body.Global.Attach, ir.MDDbg) == 0) {
		in.Loc = p.site.Loc
	}
	for old, i := in.Attach, 0; i < m.NumAttached(old); i++ {
		kind, node := m.AttachedAt(old, i)
		switch {
		case kind == ir.MDLoop && (p.site.Loc != 0 || p.dropsLocations):
			node = p.loop(node)
		case kind == ir.MDAssignID && p.dropsLocations, kind == ir.MDMemProf, kind == ir.MDCallSite:
			node = 0
		case kind != ir.MDAssignID && kind != ir.MDAliasScope && kind != ir.MDNoAlias:
			continue
		case p.bare:
			node = 0
		default:
			node = p.renewedNode(node)
		}
		in.Attach = m.WithAttached(in.Attach, kind, node)
	}
}

// location returns a location of the callee as seen from the caller.
func (p *copier) location(loc ir.MD) ir.MD {
	switch {
	case p.dropsLocations:
		return p.site.Loc
	case p.site.Loc == 0:
		return loc
	case p.renewed.Has(loc):
		return p.renewed.Get(loc)
	case p.origin == 0:
		p.origin = p.m.NewDistinctNode(ir.DILocation, p.m.NodeOperands(p.site.Loc))
	}
	m, chain, at := p.m, p.chain[:0], p.origin
	for frame := m.NodeOperands(loc)[ir.LocationInlinedAt]; frame != 0; frame = m.NodeOperands(frame)[ir.LocationInlinedAt] {
		if p.frames.Has(frame) {
			at = p.frames.Get(frame)
			break
		}
		p.frames.Set(frame, at) // so that a chain in a circle ends
		chain = append(chain, frame)
	}
	var fields [ir.NumLocationFields]ir.MD
	inlinedAt := func(old, at ir.MD) []ir.MD {
		copy(fields[:], m.NodeOperands(old))
		fields[ir.LocationInlinedAt] = at
		return fields[:]
	}
	for _, frame := range slices.Backward(chain) {
		at = m.NewDistinctNode(ir.DILocation, inlinedAt(frame, at))
		p.frames.Set(frame, at)
	}
	p.chain = chain
	p.renewed.Set(loc, m.NewNode(ir.DILocation, inlinedAt(loc, at)))
	return p.renewed.Get(loc)
}

// anew returns this copy's version of a node that names itself first, with its other operands changed.
func (p *copier) anew(node ir.MD, change func(ir.MD) ir.MD) ir.MD {
	if len(p.m.NodeOperands(node)) == 0 {
		return node
	}
	if !p.renewed.Has(node) {
		fresh := selfNamed(p.m, p.m.NodeOperands(node))
		p.renewed.Set(node, fresh)
		for i, operand := range p.m.NodeOperands(node)[1:] {
			operand = change(operand)
			p.m.NodeOperands(fresh)[i+1] = operand
		}
	}
	return p.renewed.Get(node)
}

// selfNamed makes a distinct tuple that has itself in the place of the first operand.
func selfNamed(m *ir.Module, operands []ir.MD) ir.MD {
	node := m.NewDistinctNode(ir.Tuple, operands)
	m.NodeOperands(node)[0] = node
	return node
}

func (p *copier) loop(node ir.MD) ir.MD {
	return p.anew(node, func(operand ir.MD) ir.MD {
		if p.m.NodeKind(operand) != ir.DILocation {
			return operand
		}
		if loc := p.location(operand); loc != 0 {
			return loc
		}
		return p.m.Tuple()
	})
}

// renewedNode returns a new assignment id, or a list of new alias scopes: what a scope says holds
// within one call only. Other metadata stays as it is.
func (p *copier) renewedNode(node ir.MD) ir.MD {
	m := p.m
	switch kind := m.NodeKind(node); {
	case p.renewed.Has(node):
	case kind == ir.DIAssignID:
		p.renewed.Set(node, m.NewDistinctNode(kind, nil))
	case kind == ir.Tuple:
		same := func(operand ir.MD) ir.MD { return operand }
		scopes := slices.Clone(m.NodeOperands(node))
		for i, scope := range scopes {
			scopes[i] = p.anew(scope, func(domain ir.MD) ir.MD { return p.anew(domain, same) })
		}
		p.renewed.Set(node, m.Tuple(scopes...))
	default:
		return node
	}
	return p.renewed.Get(node)
}
