package debuginfo

import (
	"slices"

	"splinter/core/ir"
)

// maxNesting bounds walks up chains of scopes, which bad input can tie in a circle.
const maxNesting = 1024

func newLocation(m *ir.Module, line, column uint64, scope, inlinedAt ir.MD) ir.MD {
	fields := [ir.NumLocationFields]ir.MD{ir.LocationScope: scope, ir.LocationInlinedAt: inlinedAt}
	if line != 0 {
		fields[ir.LocationLine] = m.NumberMD(line)
	}
	if column != 0 {
		fields[ir.LocationColumn] = m.NumberMD(column)
	}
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
	return newLocation(m, 0, 0, scopeOf(m, location), inlinedAt(m, location))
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
	for ; location != 0 && len(chain) < maxNesting; location = inlinedAt(m, location) {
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
	if a == 0 || b == 0 {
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
		return newLocation(m, 0, 0, scopeOf(m, callsA[len(callsA)-1]), 0)
	}
	merged := inlinedAt(m, callsA[i])
	for j--; i >= 0 && j >= 0 && subprogramOf(m, callsA[i]) == subprogramOf(m, callsB[j]); i, j = i-1, j-1 {
		merged = mergeInBody(m, callsA[i], callsB[j], merged)
	}
	return merged
}

// place is a line and a column in a scope.
type place struct {
	scope        ir.MD
	line, column uint64
}

func placeOf(m *ir.Module, location ir.MD) place {
	fields := m.NodeOperands(location)
	return place{fields[ir.LocationScope], m.Number(fields[ir.LocationLine]), m.Number(fields[ir.LocationColumn])}
}

func mergeInBody(m *ir.Module, a, b, call ir.MD) ir.MD {
	x, y := placeOf(m, a), placeOf(m, b)
	var bufferX, bufferY [16]ir.MD
	aroundX, aroundY := scopeChain(m, bufferX[:0], x.scope), scopeChain(m, bufferY[:0], y.scope)
	merged := place{scope: aroundY[slices.IndexFunc(aroundY, func(s ir.MD) bool { return slices.Contains(aroundX, s) })]}
	// A line means nothing in another file than its own.
	file := m.Field(merged.scope, "file")
	if x.line == y.line && (a == b || m.Field(x.scope, "file") == file && m.Field(y.scope, "file") == file) {
		if merged.line = x.line; x.column == y.column {
			merged.column = x.column
		}
	}
	return newLocation(m, merged.line, merged.column, merged.scope, call)
}
