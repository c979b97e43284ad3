package debuginfo

import (
	"slices"

	"splinter/core/ir"
)

// maxNesting bounds walks up chains of scopes, which bad input can tie in a circle.
const maxNesting = 1024

// The operands of a DILocation after those that package ir names.
const (
	locationImplicit = ir.LocationInlinedAt + 1 + iota
	locationAtomGroup
	locationAtomRank
)

type locationFields [ir.NumLocationFields]ir.MD

func inScope(m *ir.Module, scope, inlinedAt ir.MD) ir.MD {
	fields := locationFields{ir.LocationScope: scope, ir.LocationInlinedAt: inlinedAt}
	return m.NewNode(ir.DILocation, fields[:])
}

func locationField(m *ir.Module, location ir.MD, field int) ir.MD {
	if m.NodeKind(location) != ir.DILocation {
		return 0
	}
	return m.NodeOperands(location)[field]
}

func scopeOf(m *ir.Module, location ir.MD) ir.MD { return locationField(m, location, ir.LocationScope) }

func inlinedAt(m *ir.Module, location ir.MD) ir.MD {
	return locationField(m, location, ir.LocationInlinedAt)
}

// withoutLine returns a location in the same scope that names no line.
func withoutLine(m *ir.Module, location ir.MD) ir.MD {
	if location == 0 {
		return 0
	}
	return inScope(m, scopeOf(m, location), inlinedAt(m, location))
}

// scopeChain appends a scope and those around it, up to their function.
func scopeChain(m *ir.Module, chain []ir.MD, scope ir.MD) []ir.MD {
	for m.NodeKind(scope) > ir.DISubprogram && len(chain) < maxNesting {
		chain, scope = append(chain, scope), m.Field(scope, "scope")
	}
	return append(chain, scope)
}

func subprogramOf(m *ir.Module, location ir.MD) ir.MD {
	var buffer [16]ir.MD
	chain := scopeChain(m, buffer[:0], scopeOf(m, location))
	return chain[len(chain)-1]
}

// callChain appends a location and the calls through which it was inlined.
func callChain(m *ir.Module, chain []ir.MD, location ir.MD) []ir.MD {
	for ; m.NodeKind(location) == ir.DILocation && len(chain) < maxNesting; location = inlinedAt(m, location) {
		chain = append(chain, location)
	}
	return chain
}

// MergeLocations returns a location for code that stands for two places. It keeps what they share:
// the scope around both, and the line and column if equal.
func MergeLocations(m *ir.Module, a, b ir.MD) ir.MD {
	if a == b {
		return a
	}
	if m.NodeKind(a) != ir.DILocation || m.NodeKind(b) != ir.DILocation {
		return 0
	}
	var bufferA, bufferB [8]ir.MD
	callsA, callsB := callChain(m, bufferA[:0], a), callChain(m, bufferB[:0], b)
	// Start from the innermost inlined body that holds both, and go inward while the calls agree.
	i, j := -1, 0
	for ; j < len(callsB) && i < 0; j++ {
		body, call := subprogramOf(m, callsB[j]), inlinedAt(m, callsB[j])
		i = slices.IndexFunc(callsA, func(l ir.MD) bool { return inlinedAt(m, l) == call && subprogramOf(m, l) == body })
	}
	if i < 0 {
		return inScope(m, scopeOf(m, callsA[len(callsA)-1]), 0)
	}
	merged := inlinedAt(m, callsA[i])
	for j--; i >= 0 && j >= 0 && subprogramOf(m, callsA[i]) == subprogramOf(m, callsB[j]); i, j = i-1, j-1 {
		merged = mergeInBody(m, callsA[i], callsB[j], merged)
	}
	return merged
}

func mergeInBody(m *ir.Module, a, b, call ir.MD) ir.MD {
	x, y := locationFields(m.NodeOperands(a)), locationFields(m.NodeOperands(b))
	var bufferX, bufferY [16]ir.MD
	aroundX, aroundY := scopeChain(m, bufferX[:0], scopeOf(m, a)), scopeChain(m, bufferY[:0], scopeOf(m, b))
	scope := aroundY[slices.IndexFunc(aroundY, func(s ir.MD) bool { return slices.Contains(aroundX, s) })]
	merged := locationFields{ir.LocationScope: scope, ir.LocationInlinedAt: call}
	keep := func(field int) bool {
		if x[field] == y[field] {
			merged[field] = x[field]
		}
		return x[field] == y[field]
	}
	keep(locationImplicit)
	// A line means nothing in another file than its own.
	file := m.Field(scope, "file")
	if m.Field(aroundX[0], "file") == file && m.Field(aroundY[0], "file") == file && keep(ir.LocationLine) {
		keep(ir.LocationColumn)
		if y.outranks(m, &x) {
			x = y
		}
		if x[ir.LocationInlinedAt] == call {
			merged[locationAtomGroup], merged[locationAtomRank] = x[locationAtomGroup], x[locationAtomRank]
		}
	}
	return m.NewNode(ir.DILocation, merged[:])
}

// outranks reports whether a location is the better place to stop at: lower ranks and groups win, and zero is none.
func (l *locationFields) outranks(m *ir.Module, other *locationFields) bool {
	field := locationAtomRank
	if l[field] == other[field] {
		field = locationAtomGroup
	}
	return m.Number(l[field])-1 < m.Number(other[field])-1
}
