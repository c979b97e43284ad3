package verify

import (
	"strings"

	"splinter/core/ir"
)

// singleBundles may each stand once at a call, with this many operands; -1 is any number.
var singleBundles = map[string]int{
	"deopt": -1, "gc-transition": -1, "gc-live": -1, "clang.arc.attachedcall": -1,
	"funclet": 1, "cfguardtarget": 1, "kcfi": 1, "preallocated": 1, "convergencectrl": 1, "ptrauth": 2,
}

func (v *Verifier) checkBundles(call ir.Value, in *ir.Instr) {
	m, f := v.m, v.f
	operands, seen := f.Operands(call)[len(f.CallArgs(call)):], map[string]bool{}
	for items := m.Items(in.List); len(items) > 0; items = items[2:] {
		tag, own := m.Str(ir.Sym(items[0])), operands[:items[1]]
		operands = operands[len(own):]
		count, single := singleBundles[tag]
		ok := !single || !seen[tag] && (count < 0 || count == len(own))
		seen[tag] = true
		switch {
		case !ok:
		case tag == "funclet":
			ok = f.Op(own[0]) == ir.OpCatchPad || f.Op(own[0]) == ir.OpCleanupPad
		case tag == "kcfi":
			ok = m.ConstKind(own[0]) == ir.ConstInt && f.TypeOf(own[0]) == ir.I32
		case tag == "ptrauth":
			ok = m.ConstKind(own[0]) == ir.ConstInt && f.TypeOf(own[0]) == ir.I32 && f.TypeOf(own[1]) == ir.I64 && f.CalledFunction(call) == nil
		case tag == "preallocated" || tag == "convergencectrl":
			ok = f.IntrinsicOf(own[0]) != ir.NotIntrinsic
		}
		if !ok {
			v.errorf(in.Pos, "the operand bundle %q is repeated, or has the wrong operands", tag)
		}
	}
}

// checkInlineAsm checks that the constraints agree with the call's result, arguments and labels.
func (v *Verifier) checkInlineAsm(call ir.Value, in *ir.Instr, constraints string) {
	m, args := v.m, v.f.CallArgs(call)
	var results, used, labels int
	for constraint := range strings.SplitSeq(constraints, ",") {
		code, output := strings.CutPrefix(constraint, "=")
		indirect := strings.HasPrefix(code, "*")
		switch {
		case constraint == "" || constraint[0] == '~':
		case constraint[0] == '!':
			labels++
		case output && !indirect:
			results++
		default:
			if used < len(args) {
				v.require(!indirect || m.Kind(v.f.TypeOf(args[used])) == ir.KindPointer, in.Pos, "operand for indirect constraint must have pointer type")
				v.require(indirect == m.HasAttr(in.Attrs, ir.FirstParamSlot+used, ir.AttrElementType), in.Pos,
					"operands for indirect constraints, and they alone, must have the elementtype attribute")
			}
			used++
		}
	}
	returned := 1
	if info := m.Type(in.Type); in.Type == ir.Void || info.Kind == ir.KindStruct {
		returned = len(info.Members)
	}
	destinations := 0
	for _, operand := range v.f.Operands(call) {
		if operand.IsBlock() && in.Op == ir.OpCallBr {
			destinations++
		}
	}
	v.require(results == returned && used == len(args) && labels == max(0, destinations-1) && !m.Type(in.ElemType).Variadic, in.Pos,
		"the constraints of this inline assembly do not match its results, arguments and labels")
}
