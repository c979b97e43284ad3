package inline

import (
	"slices"
	"strconv"
	"strings"

	"splinter/core/cfg"
	"splinter/core/facts"
	"splinter/core/ir"
)

// The units and thresholds are LLVM's.
const (
	instrCost     = 5
	callPenalty   = 25
	coldCCPenalty = 2000
	lastCallBonus = 15000

	usualThreshold   = 225
	hintThreshold    = 325
	optSizeThreshold = 50
	coldThreshold    = 45
	minSizeThreshold = 5

	coldHeat          = 0.02
	maxRecursiveStack = 1024
	maxFixedAlloca    = 65536
	maxSteps          = 6
)

// known is what the arguments of one call show of a value in the callee.
type known struct {
	constant ir.Value
	// The value is offset bytes from base, a pointer of the caller, if that is set.
	base   ir.Value
	offset int64
	// slot is the caller's alloca that it points into, or NoValue.
	slot ir.Value
}

// estimator walks the blocks of a callee that one call can reach, and adds up what would be left of them.
type estimator struct {
	m       *ir.Module
	f, body *ir.Function
	site    *site
	isX86   bool

	cost, threshold            int
	straightBonus, vectorBonus int
	count, vectors, returns    int
	stack                      uint64
	refusal                    string

	known ir.Table[ir.Value, known]
	// savings holds, for each of the caller's allocas that could still be split, the cost of its accesses.
	savings ir.Table[ir.Value, int]
	// reloads is the cost of the repeated loads, until something may write memory.
	reloads   int
	clobbered bool
	loaded    ir.Set[ir.Value]
	globals   []ir.Value

	// taken holds the one successor of each block whose branch is decided; a dead block has NoBlock.
	taken       ir.Table[ir.Block, ir.Block]
	deadEdges   ir.Table[ir.Block, int]
	queued      ir.Set[ir.Block]
	queue, dead []ir.Block
	operands    []ir.Value
}

// judge says why a call is not worth inlining; it is empty if it is. The figures are given only on request.
func (e *estimator) judge(s *site, explain bool) string {
	e.start(s)
	body := e.body
	e.queue = append(e.queue[:0], body.Entry())
	for i := 0; i < len(e.queue) && e.goesOn(); i++ {
		b := e.queue[i]
		for v := body.SkipDebug(body.First(b)); v != ir.NoValue && e.goesOn(); v = body.SkipDebug(body.Next(v)) {
			if s.callee.assumes && onlyAssumed(body, v) {
				continue
			}
			if e.count++; body.Op(v) == ir.OpExtractElement || e.m.Kind(body.TypeOf(v)) == ir.KindVector {
				e.vectors++
			}
			if !e.isFree(v) {
				e.cost += instrCost
			}
		}
		e.follow(b)
	}
	if e.vectors <= e.count/10 {
		e.threshold -= e.vectorBonus
	} else if e.vectors <= e.count/2 {
		e.threshold -= e.vectorBonus / 2
	}
	e.cost *= multiplier(e.m, e.f.Instr(s.call).Attrs)
	switch {
	case e.refusal != "" || e.cost < max(e.threshold, 1):
		return e.refusal
	case !explain:
		return "it costs too much"
	}
	return "it costs at least " + strconv.Itoa(e.cost) + ", and the threshold here is " + strconv.Itoa(e.threshold)
}

func (e *estimator) goesOn() bool { return e.refusal == "" && e.cost < e.threshold }

// isLast reports whether the callee goes away once this call is inlined.
func (s *site) isLast() bool {
	return s.callee.Linkage.IsLocal() && s.callee.calls == 1 && !s.callee.addressTaken
}

func (e *estimator) start(s *site) {
	f, m := s.caller.Body, s.caller.Body.Module
	e.m, e.f, e.body, e.site, e.isX86 = m, f, s.callee.Body, s, strings.HasPrefix(m.Triple, "x86")
	e.count, e.vectors, e.returns, e.stack, e.refusal, e.reloads, e.clobbered, e.globals = 0, 0, 0, 0, "", 0, false, e.globals[:0]
	e.known.Clear()
	e.savings.Clear()
	e.loaded.Clear()
	e.taken.Clear()
	e.deadEdges.Clear()
	e.queued.Clear()
	e.cost = -instrCost - callPenalty
	if s.callee.CallConv == ir.CallCold {
		e.cost += coldCCPenalty
	}
	e.setThreshold()
	for i, arg := range f.CallArgs(s.call) {
		if t, copied := f.ParamAttr(s.call, i, ir.AttrByVal); copied {
			word := m.BitSize(f.TypeOf(arg))
			e.cost -= 2 * instrCost * int(min((m.BitSize(ir.Type(t))+word-1)/word, 8))
		} else {
			e.cost -= instrCost
		}
		var k known
		if arg.IsConst() {
			k.constant = arg
		}
		if m.Kind(f.TypeOf(arg)) == ir.KindPointer {
			if k.base, k.offset = facts.StripOffsets(f, arg); f.Op(k.base) == ir.OpAlloca {
				k.slot = k.base
				e.savings.Set(k.slot, 0)
			}
		}
		if i < e.body.NumArgs() {
			e.known.Set(e.body.Arg(i), k)
		}
	}
}

// setThreshold grants the bonuses for straight and for vector code in advance; the walk takes them back.
func (e *estimator) setThreshold() {
	s, f := e.site, e.f
	e.threshold, e.straightBonus, e.vectorBonus = 0, 0, 0
	next := f.BlockOf(s.call)
	if f.Op(s.call) == ir.OpInvoke {
		next = f.Operand(s.call, len(f.Operands(s.call))-3).Block()
	}
	if f.Op(f.Last(next)) == ir.OpUnreachable {
		return
	}
	threshold, smallest := usualThreshold, e.m.HasAttr(s.caller.Attrs, ir.FnSlot, ir.AttrMinSize)
	switch {
	case smallest:
		threshold = minSizeThreshold
	case s.heat < coldHeat:
		e.threshold = coldThreshold
		return
	case e.m.HasAttr(s.callee.Attrs, ir.FnSlot, ir.AttrInlineHint):
		threshold = hintThreshold
	case e.m.HasAttr(s.caller.Attrs, ir.FnSlot, ir.AttrOptSize):
		threshold = optSizeThreshold
	}
	if !smallest {
		e.straightBonus, e.vectorBonus = threshold/2, threshold*3/2
	}
	if e.threshold = threshold + e.straightBonus + e.vectorBonus; s.isLast() {
		e.cost -= lastCallBonus
	}
}

// onlyAssumed reports whether an instruction serves nothing but an assumption.
func onlyAssumed(f *ir.Function, v ir.Value) bool {
	for steps := 0; steps < maxSteps && f.HasOneUse(v) && !facts.HasSideEffects(f, v); steps++ {
		v = f.User(f.FirstUse(v))
	}
	return f.IntrinsicOf(v) == ir.Assume
}

// follow queues the successors that a block can go to. As in LLVM, a condition that is a constant as written decides nothing.
func (e *estimator) follow(b ir.Block) {
	body, branch, only := e.body, e.body.Last(b), ir.NoBlock
	if op := body.Op(branch); op == ir.OpBr || op == ir.OpSwitch {
		if condition := e.known.Get(body.Operand(branch, 0)).constant; e.m.ConstKind(condition) == ir.ConstInt {
			only = cfg.Taken(body, branch, condition)
			e.cutOff(b, only)
		}
	}
	edges := 0
	for to := range body.Successors(b) {
		if edges++; (only == ir.NoBlock || to == only) && e.queued.Add(to) {
			e.queue = append(e.queue, to)
		}
	}
	if edges > 1 && only == ir.NoBlock {
		e.threshold, e.straightBonus = e.threshold-e.straightBonus, 0
	}
}

// cutOff records that b goes to one block only, and finds those that no edge enters then.
func (e *estimator) cutOff(b, only ir.Block) {
	for e.dead = append(e.dead[:0], b); len(e.dead) > 0; only = ir.NoBlock {
		b, e.dead = e.dead[len(e.dead)-1], e.dead[:len(e.dead)-1]
		e.taken.Set(b, only)
		for to := range e.body.Successors(b) {
			if to == only {
				continue
			}
			if !e.deadEdges.Has(to) {
				e.deadEdges.Set(to, -cfg.CountPreds(e.body, to, e.site.callee.size))
			}
			if e.deadEdges.Set(to, e.deadEdges.Get(to)+1); e.deadEdges.Get(to) == 0 {
				e.dead = append(e.dead, to)
			}
		}
	}
}

// constant returns the constant that a value is in this call, or NoValue.
func (e *estimator) constant(v ir.Value) ir.Value {
	if v.IsConst() {
		return v
	}
	return e.known.Get(v).constant
}

// splits reports whether a pointer leads into an alloca that could still be split. If the access allows
// that, its cost is put off; otherwise all that was put off is due.
func (e *estimator) splits(pointer ir.Value, allows bool) bool {
	slot := e.known.Get(pointer).slot
	switch {
	case !e.savings.Has(slot):
		return false
	case allows:
		e.savings.Set(slot, e.savings.Get(slot)+instrCost)
	default:
		e.cost += e.savings.Get(slot)
		e.savings.Delete(slot)
		e.clobber()
	}
	return allows
}

// escape gives up on splitting the allocas that an instruction's operands point into.
func (e *estimator) escape(v ir.Value) {
	for _, operand := range e.body.Operands(v) {
		e.splits(operand, false)
	}
}

func (e *estimator) clobber() { e.cost, e.reloads, e.clobbered = e.cost+e.reloads, 0, true }

// isReload reports whether a load repeats one with no write before it.
func (e *estimator) isReload(pointer ir.Value) (again bool) {
	switch {
	case e.clobbered:
	case pointer.IsLocal():
		again = !e.loaded.Add(pointer)
	default:
		if again = slices.Contains(e.globals, pointer); !again {
			e.globals = append(e.globals, pointer)
		}
	}
	if again {
		e.reloads += instrCost
	}
	return again
}
