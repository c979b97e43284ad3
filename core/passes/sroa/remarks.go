package sroa

import (
	"splinter/core/diag"
	"splinter/core/ir"
	"splinter/core/passes/promote"
)

// reason says why an alloca stays in memory.
type reason uint8

const (
	byUser reason = iota // the instruction to blame says it all
	isStored
	hasCount
	hasNoSize
	hasUnknownSize
	hasVariableIndex
	hasVariableLength
	isCopiedWithin
	isCopiedAsBytes
	followsChoice
	followsPhi
	followsSelect
	writesBeforeLoad
	mayTrap
	needsBranch
)

var reasons = [...]string{
	isStored:          "its address is stored to memory",
	hasCount:          "it has an element count, and only an alloca of one value is split",
	hasNoSize:         "it has no bytes to split",
	hasUnknownSize:    "the size of this access depends on vscale",
	hasVariableIndex:  "this getelementptr has an index that is not constant",
	hasVariableLength: "the length of this call is not constant",
	isCopiedWithin:    "this call copies from one part of it to another",
	isCopiedAsBytes:   "this call covers bytes that are never loaded or stored as one register value",
	followsChoice:     "its address goes through a phi or select, and is then used here for more than a load or store",
	followsPhi:        "its address goes through a phi, and this is not a plain load in the phi's block",
	followsSelect:     "its address goes through a select, and this is not a plain load or store",
	writesBeforeLoad:  "its address goes through a phi, and this may write memory before the load",
	mayTrap:           "its address goes through this phi, and the load cannot safely be moved into every predecessor",
	needsBranch:       "this access through a select needs a branch, which preserve-cfg forbids",
}

// blame is the latest finding against an alloca. It outlives the instruction at fault, which may be rewritten.
type blame struct {
	pos    diag.Pos
	reason string
}

func (s *splitter) blame(alloca, culprit ir.Value, why reason) {
	if !s.c.WantRemarks || culprit == ir.NoValue {
		return
	}
	text := reasons[why]
	if why == byUser {
		text = promote.Reason(s.f, alloca, culprit)
	}
	s.blames.Set(alloca, blame{s.f.Instr(culprit).Pos, text})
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
		why = hasVariableLength
	}
	s.blame(alloca, user, why)
}

func (s *splitter) explain() {
	f := s.f
	for b := range f.Blocks() {
		for v := range f.Instrs(b) {
			if f.Op(v) != ir.OpAlloca {
				continue
			}
			if found := s.blames.Get(v); found.reason != "" {
				promote.Remark(s.c, f, v, found.pos, found.reason)
			} else if b != f.Entry() {
				promote.Remark(s.c, f, v, f.Instr(v).Pos, promote.OutsideEntry)
			} else if user := promote.Obstacle(f, v); user != ir.NoValue {
				promote.Remark(s.c, f, v, f.Instr(user).Pos, promote.Reason(f, v, user))
			}
		}
	}
}
