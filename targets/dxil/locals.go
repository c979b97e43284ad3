package dxil

import (
	"splinter/core/ir"
	"splinter/core/pass"
	"splinter/core/passes/promote"
	"splinter/core/passes/sroa"
)

// maxPromotionRounds bounds the repeats of a step of promoteLocals. Each round can free the allocas
// whose addresses the last one's held.
const maxPromotionRounds = 8

// promoteLocals takes what it can out of memory, and splits the structs that must stay there.
func (s *shader) promoteLocals() {
	s.untilSettled(promote.New())
	// Left to SROA, small copies would come out as integers of any width.
	s.expandCopies(smallCopy)
	s.untilSettled(sroa.New(sroa.Options{}))
	s.untilSettled(sroa.New(sroa.Options{DecomposeStructs: true}))
}

func (s *shader) untilSettled(step pass.Function) {
	quiet := *s.c
	quiet.WantRemarks = false // each round would repeat them, and flattening takes what these decline
	for range maxPromotionRounds {
		if s.c.Failed() {
			return
		}
		before := s.allocaCensus()
		step.Run(&quiet, s.f)
		if s.tidy(); s.allocaCensus() == before {
			return
		}
	}
}

// allocaCensus changes when an alloca comes or goes: new ids are larger than all before them.
func (s *shader) allocaCensus() (sum [2]int) {
	for v := range s.f.Instrs(s.f.Entry()) {
		if s.f.Op(v) == ir.OpAlloca {
			sum = [2]int{sum[0] + 1, max(sum[1], int(v))}
		}
	}
	return sum
}
