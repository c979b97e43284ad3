package inline

import (
	"math"
	"slices"
	"strings"

	"splinter/core/eval"
	"splinter/core/facts"
	"splinter/core/ir"
	"splinter/core/passes/simplify"
)

var (
	freeIntrinsics = strings.Fields(`annotation assume sideeffect pseudoprobe arithmetic.fence invariant.start invariant.end
		launder.invariant.group strip.invariant.group is.constant lifetime.start lifetime.end objectsize ptr.annotation
		var.annotation experimental.noalias.scope.decl threadlocal.address`)
	// inlineLibrary lists the library functions that become an instruction or a few.
	inlineLibrary = strings.Fields(`copysign copysignf fabs fabsf fmin fminf fmax fmaxf sin sinf cos cosf tan tanf sqrt sqrtf
		pow powf exp2 exp2f floor floorf ceil round ffs ffsl abs labs llabs`)
)

// isFree reports whether an instruction would leave no code. It adds any cost beyond that of one instruction itself.
func (e *estimator) isFree(v ir.Value) bool {
	body, in := e.body, e.body.Instr(v)
	operands := body.Operands(v)
	switch op := in.Op; {
	case op == ir.OpPhi:
		e.mergeEntries(v)
		return true
	case op == ir.OpAlloca:
		e.allocate(v)
		return false
	case op == ir.OpLoad:
		return e.splits(operands[0], in.IsSimple()) || e.isReload(operands[0])
	case op == ir.OpStore:
		if e.splits(operands[1], in.IsSimple()) {
			return true
		}
		e.clobber()
		return false
	case op == ir.OpRet:
		e.returns++
		return e.returns == 1
	case op == ir.OpBr:
		return operands[0].IsBlock() || e.m.ConstKind(e.constant(operands[0])) == ir.ConstInt
	case op == ir.OpSwitch:
		return e.m.ConstKind(e.constant(operands[0])) == ir.ConstInt || e.addSwitch(operands)
	case op == ir.OpUnreachable || e.folds(v):
		return true
	case op.IsCall():
		return e.isFreeCall(v)
	case op == ir.OpGEP:
		return e.isFreeAddress(v)
	case op == ir.OpICmp:
		return e.isFreeComparison(v)
	case op == ir.OpBitCast || op == ir.OpPtrToInt || op == ir.OpIntToPtr:
		k := e.known.Get(operands[0])
		e.known.Set(v, known{base: k.base, offset: k.offset, slot: k.slot})
		return op == ir.OpBitCast || e.m.BitSize(in.Type) == e.m.BitSize(body.TypeOf(operands[0]))
	case op == ir.OpSub:
		if x, y := e.known.Get(operands[0]), e.known.Get(operands[1]); x.base != ir.NoValue && x.base == y.base {
			e.known.Set(v, known{constant: e.m.SignedInt(in.Type, x.offset-y.offset)})
			return true
		}
	case op == ir.OpExtractValue || op == ir.OpFreeze:
		return true
	}
	e.escape(v)
	return in.Op.IsCast() && e.isFreeCast(in, operands[0])
}

// folds reports whether an instruction becomes a constant or another value, given the constants known.
func (e *estimator) folds(v ir.Value) bool {
	in, all := e.body.Instr(v), true
	e.operands = e.operands[:0]
	for _, operand := range e.body.Operands(v) {
		if constant := e.constant(operand); constant != ir.NoValue {
			operand = constant
		}
		e.operands, all = append(e.operands, operand), all && operand.IsConst()
	}
	if !all && !in.Op.IsBinary() && (in.Op != ir.OpSelect || !e.operands[0].IsConst() && e.operands[1] != e.operands[2]) {
		return false
	}
	simpler := simplify.Assuming(e.body, v, e.operands)
	if simpler.IsConst() {
		e.known.Set(v, known{constant: simpler})
	} else if in.Op == ir.OpSelect {
		e.known.Set(v, e.known.Get(simpler))
	}
	return simpler != ir.NoValue
}

// mergeEntries gives a phi what is known of all its entries over live edges.
func (e *estimator) mergeEntries(phi ir.Value) {
	var common known
	for entries := e.body.Operands(phi); len(entries) > 0; entries = entries[2:] {
		if from := entries[1].Block(); entries[0] == phi || e.taken.Has(from) && e.taken.Get(from) != e.body.BlockOf(phi) {
			continue
		}
		k := e.known.Get(entries[0])
		if constant := e.constant(entries[0]); constant != ir.NoValue {
			k = known{constant: constant}
		}
		if k.constant == ir.NoValue && k.base == ir.NoValue || common != (known{}) && k != common {
			return
		}
		common = k
	}
	e.known.Set(phi, common)
}

func (e *estimator) allocate(v ir.Value) {
	count, fixed := e.m.UintOf(e.constant(e.body.Operand(v, 0)))
	e.stack += min(count, math.MaxInt32) * min(e.m.AllocSize(e.body.Instr(v).ElemType), math.MaxInt32)
	switch isArray := count != 1 || !e.body.Operand(v, 0).IsConst(); {
	case !fixed || isArray && e.stack > maxFixedAlloca || !isArray && !isStatic(e.body, v, e.body.Entry()):
		e.refusal = "it has a dynamic alloca"
	case e.site.caller.callsItself && e.stack > maxRecursiveStack:
		e.refusal = "it needs too much stack for a recursive caller"
	}
}

func (e *estimator) isFreeCall(v ir.Value) bool {
	body, name := e.body, facts.IntrinsicName(e.body, v)
	callee := e.m.GlobalOf(e.constant(body.Callee(v)))
	switch kind := body.IntrinsicOf(v); {
	case hasAttr(body, v, ir.AttrNoDuplicate) && !e.site.isLast():
		e.refusal = "it makes a call that is noduplicate"
	case callee == body.Global:
		e.refusal = isRecursive
	case kind.IsTransfer() || kind.IsMemset():
		e.clobber()
		return false
	case name == "is.constant":
		e.known.Set(v, known{constant: e.m.Bool(false)})
		return true
	case name != "" && slices.Contains(freeIntrinsics, name):
		return true
	case callee == nil:
		e.cost += instrCost * len(body.CallArgs(v))
	case name == "" && (callee.HasBody || !slices.Contains(inlineLibrary, e.m.Str(callee.Name))):
		e.cost += instrCost*len(body.CallArgs(v)) + callPenalty
	}
	if facts.MayWrite(body, v) {
		e.clobber()
	}
	e.escape(v)
	return false
}

// isFreeAddress reports whether a getelementptr adds a constant, or else fits an addressing mode. Folds has set operands.
func (e *estimator) isFreeAddress(v ir.Value) bool {
	m, in, indices := e.m, e.body.Instr(v), e.operands[1:]
	if offset, ok := eval.GEPOffset(m, in.ElemType, indices); ok {
		k := e.known.Get(e.body.Operand(v, 0))
		if in.Flags&ir.FlagInBounds == 0 {
			k.base = ir.NoValue
		}
		e.known.Set(v, known{base: k.base, offset: k.offset + offset, slot: k.slot})
		return true
	}
	e.escape(v)
	t, scale := in.ElemType, uint64(0)
	for i, index := range indices {
		if i > 0 {
			t = eval.StepInto(m, t, index)
		}
		if !index.IsConst() {
			if scale != 0 {
				return false
			}
			scale = m.AllocSize(t)
		} else if !e.isX86 && !m.IsZero(index) {
			return false
		}
	}
	return scale == 1 || e.isX86 && scale <= 8 && scale&(scale-1) == 0
}

func (e *estimator) isFreeComparison(v ir.Value) bool {
	m, pred, left, right := e.m, e.body.Instr(v).Predicate(), e.body.Operand(v, 0), e.body.Operand(v, 1)
	x, y, withNull := e.known.Get(left), e.known.Get(right), m.ConstKind(right) == ir.ConstZero && m.Kind(e.body.TypeOf(right)) == ir.KindPointer
	notNull := x.slot != ir.NoValue
	if withNull && e.body.Op(left) == ir.OpArgument && !notNull {
		_, notNull = e.f.ParamAttr(e.site.call, int(left-e.body.Arg(0)), ir.AttrNonNull)
	}
	switch {
	case x.base != ir.NoValue && x.base == y.base:
		e.known.Set(v, known{constant: eval.Compare(m, pred, m.SignedInt(ir.I64, x.offset), m.SignedInt(ir.I64, y.offset))})
	case withNull && notNull && pred <= ir.IntNE:
		e.known.Set(v, known{constant: m.Bool(pred == ir.IntNE)})
	default:
		return e.splits(left, withNull)
	}
	return true
}

func (e *estimator) isFreeCast(in *ir.Instr, from ir.Value) bool {
	switch m := e.m; {
	case m.Kind(in.Type) != ir.KindInt:
		return false
	case in.Op == ir.OpTrunc:
		return e.isX86 || slices.Contains(m.Layout().LegalInts, m.Type(in.Type).Bits)
	case in.Op == ir.OpZExt && e.body.TypeOf(from) == ir.I32 && in.Type == ir.I64:
		return e.isX86
	}
	return e.isX86 && (in.Op == ir.OpZExt || in.Op == ir.OpSExt) && e.body.Op(from) == ir.OpLoad
}

// addSwitch adds the cost of bit tests, a jump table or a tree of comparisons. No switch is free.
func (e *estimator) addSwitch(operands []ir.Value) bool {
	cases, low, high := len(operands)/2-1, int64(math.MaxInt64), int64(math.MinInt64)
	targets := make([]ir.Value, 0, 4)
	for i := 2; i < len(operands); i += 2 {
		n, _ := e.m.IntOf(operands[i])
		if low, high = min(low, n), max(high, n); len(targets) < cap(targets) && !slices.Contains(targets, operands[i+1]) {
			targets = append(targets, operands[i+1])
		}
	}
	span, steps := uint64(high-low), 1
	if e.body.Op(e.body.SkipDebug(e.body.FirstNonPhi(operands[1].Block()))) == ir.OpUnreachable {
		steps = 0
	}
	switch {
	case cases == 0:
	case e.isX86 && span < 64 && cases >= [...]int{0, 3, 5, 6, math.MaxInt}[len(targets)]:
		e.cost += 2 * instrCost * steps
	case e.isX86 && cases >= 4 && span < uint64(10*cases):
		e.cost += instrCost * (int(span) + 3 + 2*steps)
	case cases <= 3:
		e.cost += 2 * instrCost * (cases - 1 + steps)
	default:
		e.cost += 2 * instrCost * (3*cases/2 - 1)
	}
	return false
}
