package sroa

import (
	"splinter/core/ir"
	"splinter/core/passes/promote"
)

// reason says why an alloca stays in memory.
type reason = string

const (
	byUser           reason = "" // the instruction to blame says it all
	isStored         reason = "its address is stored to memory"
	hasUnknownSize   reason = "the size of this access depends on vscale"
	hasVariableIndex reason = "this getelementptr has an index that is not constant"
	isCopiedWithin   reason = "this call copies from one part of it to another"
	isCopiedAsBytes  reason = "this call covers bytes that are never loaded or stored as one register value"
	followsChoice    reason = "its address goes through a phi or select, and is then used here for more than a load or store"
	followsSelect    reason = "its address goes through a select, and this is not a plain load or store"
	needsBranch      reason = "this access through a select needs a branch, which preserve-cfg forbids"
)

func (s *splitter) blame(alloca, culprit ir.Value, why reason) {
	s.blames.Set(s.c, s.f, alloca, culprit, why)
}

// blameSlice explains a slice that could not become a plain load or store of its partition.
func (s *splitter) blameSlice(alloca ir.Value, each slice) {
	user, why := s.f.User(each.use), byUser
	switch {
	case s.f.Op(user) != ir.OpCall || s.isVolatileCall(user):
	case each.splittable:
		why = isCopiedAsBytes
	case s.f.Operand(user, argLength).IsConst():
		why = isCopiedWithin
	default:
		why = promote.HasVariableLength
	}
	s.blame(alloca, user, why)
}
