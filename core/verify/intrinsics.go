package verify

import (
	"slices"
	"strings"

	"splinter/core/intrinsic"
	"splinter/core/ir"
)

// intrinsicCall is what the rules of one intrinsic look at. Its types fit the intrinsic's signature.
type intrinsicCall struct {
	*Verifier
	in   *ir.Instr
	name string
	args []ir.Value
}

// intrinsicRule holds for the intrinsics with one of the names; a name that ends in a dot is a prefix.
type intrinsicRule struct {
	names   string
	holds   func(c intrinsicCall) bool
	message string
}

func (c intrinsicCall) argType(i int) ir.Type { return c.f.TypeOf(c.args[i]) }

func (c intrinsicCall) lanes(t ir.Type) [2]uint64 {
	if info := c.m.Type(t); info.Scalable {
		return [2]uint64{0, info.Len}
	} else if info.Kind == ir.KindVector {
		return [2]uint64{info.Len, 0}
	}
	return [2]uint64{}
}

func (c intrinsicCall) number(i int) int64 {
	n, _ := c.m.IntOf(c.args[i])
	return n
}

func (c intrinsicCall) text(i int) string {
	if i >= len(c.args) || !c.args[i].IsMetadata() || !c.args[i].Metadata().IsString() {
		return ""
	}
	return c.m.Str(c.args[i].Metadata().Sym())
}

func (c intrinsicCall) hasAttr(i int, kind ir.AttrKind) bool {
	return c.m.HasAttr(c.in.Attrs, ir.FirstParamSlot+i, kind)
}

func (c intrinsicCall) bundles(tag string) (count int) {
	for items := c.m.Items(c.in.List); len(items) > 0; items = items[2:] {
		if c.m.Str(ir.Sym(items[0])) == tag {
			count++
		}
	}
	return count
}

func isAmong(word, words string) bool { return slices.Contains(strings.Fields(words), word) }

const staticRoundings = "round.tonearest round.downward round.upward round.towardzero round.tonearestaway"

var intrinsicRules = []intrinsicRule{
	{"va_start", func(c intrinsicCall) bool { return c.m.Type(c.f.Global.ValueType).Variadic }, "it must be called in a varargs function"},
	{"gcroot gcread gcwrite experimental.gc.statepoint experimental.gc.result", func(c intrinsicCall) bool { return c.f.Global.GC != 0 },
		"the enclosing function does not use GC"},
	{"gcroot", func(c intrinsicCall) bool {
		return c.args[0].IsLocal() && c.f.Op(c.args[0]) != ir.OpArgument && c.args[1].IsConst()
	},
		"it takes an alloca and a constant"},
	{"experimental.gc.statepoint", func(c intrinsicCall) bool {
		return c.hasAttr(2, ir.AttrElementType) && c.number(1) >= 0 && c.number(3) >= 0
	},
		"its callee must have the elementtype attribute, and its counts must not be negative"},
	{"experimental.gc.relocate", func(c intrinsicCall) bool { return c.m.ScalarKind(c.in.Type) == ir.KindPointer }, "it must return pointers"},
	{"stackprotector", func(c intrinsicCall) bool { return c.args[1].IsLocal() && c.f.Op(c.args[1]) != ir.OpArgument }, "its slot must be an alloca"},
	{"prefetch", func(c intrinsicCall) bool {
		return uint64(c.number(1)) < 2 && uint64(c.number(2)) < 4 && uint64(c.number(3)) < 2
	},
		"an argument is out of range"},
	{"threadlocal.address", func(c intrinsicCall) bool {
		g := c.m.GlobalOf(c.args[0])
		return g != nil && g.Thread != ir.NotThreadLocal
	}, "its argument must be a thread-local global"},
	{"ptrmask", func(c intrinsicCall) bool {
		return c.m.ScalarKind(c.in.Type) == ir.KindPointer && c.argType(1) == c.m.WithScalar(c.in.Type, c.m.IndexType(c.in.Type))
	}, "it takes pointers, and masks of their index type"},
	{"bswap", func(c intrinsicCall) bool { return c.m.Type(c.m.Scalar(c.in.Type)).Bits%16 == 0 }, "it needs an even number of bytes"},
	{"scmp ucmp", func(c intrinsicCall) bool {
		return c.m.Scalar(c.in.Type) != ir.I1 && c.lanes(c.in.Type) == c.lanes(c.argType(0))
	},
		"its result must have at least 2 bits, and as many elements as its arguments"},
	{"lrint llrint lround llround fptosi.sat fptoui.sat vp.trunc vp.zext vp.sext vp.fptrunc vp.fpext vp.fptoui vp.fptosi vp.uitofp vp.sitofp " +
		"vp.ptrtoint vp.inttoptr vp.lrint vp.llrint", func(c intrinsicCall) bool { return c.lanes(c.in.Type) == c.lanes(c.argType(0)) },
		"its argument and its result must have the same number of elements"},
	{"smul.fix smul.fix.sat sdiv.fix sdiv.fix.sat umul.fix umul.fix.sat udiv.fix udiv.fix.sat", func(c intrinsicCall) bool {
		width, scale := int64(c.m.Type(c.m.Scalar(c.in.Type)).Bits), c.number(2)
		return scale >= 0 && (scale < width || scale == width && c.name[0] == 'u')
	}, "its scale is too large for its operands"},
	{"is.fpclass", func(c intrinsicCall) bool { return uint64(c.number(1)) < 1024 }, "its mask has unsupported bits"},
	{"fptrunc.round", func(c intrinsicCall) bool { return isAmong(c.text(1), staticRoundings) }, "unsupported rounding mode argument"},
	{"experimental.constrained.", func(c intrinsicCall) bool {
		last := len(c.args) - 1
		rounds := c.f.TypeOf(c.args[last-1]) == ir.Metadata && !strings.Contains(c.name, "fcmp")
		return isAmong(c.text(last), "fpexcept.ignore fpexcept.maytrap fpexcept.strict") && (!rounds || isAmong(c.text(last-1), staticRoundings+" round.dynamic"))
	}, "invalid rounding mode or exception behavior argument"},
	{"experimental.guard experimental.deoptimize", func(c intrinsicCall) bool { return c.bundles("deopt") == 1 && c.in.Op == ir.OpCall },
		`it must be a plain call with exactly one "deopt" operand bundle`},
	{"experimental.get.vector.length", func(c intrinsicCall) bool { return c.number(1) > 0 }, "its VF must be positive"},
	{"get.active.lane.mask", func(c intrinsicCall) bool { return c.m.Scalar(c.in.Type) == ir.I1 }, "it must return a vector of i1"},
	{"stepvector", func(c intrinsicCall) bool {
		return c.m.ScalarKind(c.in.Type) == ir.KindInt && c.m.Type(c.m.Scalar(c.in.Type)).Bits >= 8
	}, "it must return integers of at least 8 bits"},
	{"vector.extract", func(c intrinsicCall) bool { return c.isSubvector(c.in.Type, c.argType(0), c.number(1)) }, subvectorRule},
	{"vector.insert", func(c intrinsicCall) bool { return c.isSubvector(c.argType(1), c.in.Type, c.number(2)) }, subvectorRule},
	{"vector.splice.left vector.splice.right", func(c intrinsicCall) bool {
		return c.m.Type(c.in.Type).Scalable || uint64(c.number(2)) <= c.m.Type(c.in.Type).Len
	}, "its index exceeds the length of the vector"},
	{"vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or vector.reduce.xor vector.reduce.smax vector.reduce.smin " +
		"vector.reduce.umax vector.reduce.umin", func(c intrinsicCall) bool {
		return c.m.Kind(c.in.Type) == ir.KindInt && c.m.Scalar(c.argType(0)) == c.in.Type
	}, "it takes a vector of integers of its result type"},
	{"vector.reduce.fadd vector.reduce.fmul vector.reduce.fmax vector.reduce.fmin", func(c intrinsicCall) bool {
		return c.m.Kind(c.in.Type) == ir.KindFloat && c.m.Scalar(c.argType(len(c.args)-1)) == c.in.Type
	}, "it takes a vector of floats of its result type"},
	{"masked.load masked.gather masked.expandload masked.store masked.scatter masked.compressstore", func(c intrinsicCall) bool {
		if c.in.Type == ir.Void {
			return c.argType(2) == c.m.WithScalar(c.argType(0), ir.I1)
		}
		return c.argType(1) == c.m.WithScalar(c.in.Type, ir.I1)
	}, "its mask must have an i1 for each element"},
	{"memcpy.element.unordered.atomic memmove.element.unordered.atomic memset.element.unordered.atomic", func(c intrinsicCall) bool {
		size := uint64(c.number(3))
		align, _ := c.m.FindAttr(c.m.AttrsAt(c.in.Attrs, ir.FirstParamSlot), ir.AttrAlign)
		return size != 0 && size&(size-1) == 0 && align >= size
	}, "its element size must be a power of two, and its pointers aligned to it"},
	{"experimental.noalias.scope.decl", func(c intrinsicCall) bool {
		return c.args[0].IsMetadata() && len(c.m.NodeOperands(c.args[0].Metadata())) == 1 && c.isScopeList(c.args[0].Metadata())
	}, "it takes a list with a single scope"},
	{"preserve.array.access.index preserve.struct.access.index", func(c intrinsicCall) bool { return c.hasAttr(0, ir.AttrElementType) },
		"its first argument must have the elementtype attribute"},
	{"localescape", func(c intrinsicCall) bool {
		return !slices.ContainsFunc(c.args, func(arg ir.Value) bool { return c.f.Op(arg) != ir.OpAlloca && !c.m.IsZero(arg) })
	}, "it only accepts allocas"},
	{"assume", intrinsicCall.hasValidAssumptions, "an operand bundle is no attribute with the right arguments"},
}

const subvectorRule = "its vectors must have one element type, and its index must be a multiple of the part's length that stays inside the whole"

func (c intrinsicCall) isSubvector(part, whole ir.Type, index int64) bool {
	p, w := c.m.Type(part), c.m.Type(whole)
	return p.Elem == w.Elem && uint64(index)%p.Len == 0 && (p.Scalable != w.Scalable || uint64(index) < w.Len && uint64(index)+p.Len <= w.Len)
}

func (c intrinsicCall) hasValidAssumptions() bool {
	for items := c.m.Items(c.in.List); len(items) > 0; items = items[2:] {
		tag, count := c.m.Str(ir.Sym(items[0])), items[1]
		kind := ir.AttrString - 1
		for kind > ir.NoAttr && kind.String() != tag {
			kind--
		}
		switch {
		case tag == "ignore":
		case tag == "separate_storage" || kind == ir.AttrDereferenceable || kind == ir.AttrDereferenceableOrNull:
			if count != 2 {
				return false
			}
		case kind == ir.NoAttr || count > 3 || kind == ir.AttrAlign && count < 2 || kind < ir.AttrByRef && count > 1:
			return false
		}
	}
	return true
}

// rulesOf returns the base name of an intrinsic, without its prefix, and the rules for it.
func (v *Verifier) rulesOf(g *ir.Global) *calleeRules {
	if rules := v.calleeRules[g]; rules != nil {
		return rules
	}
	rules := &calleeRules{name: strings.TrimPrefix(intrinsic.BaseName(v.m.Str(g.Name)), intrinsic.Prefix)}
	for i := range intrinsicRules {
		names := intrinsicRules[i].names
		if intrinsic.IsGeneric(v.m.Str(g.Name)) && (isAmong(rules.name, names) || strings.HasSuffix(names, ".") && strings.HasPrefix(rules.name, names)) {
			rules.list = append(rules.list, &intrinsicRules[i])
		}
	}
	v.calleeRules[g] = rules
	return rules
}

type calleeRules struct {
	name string
	list []*intrinsicRule
}
