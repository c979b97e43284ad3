package verify

import (
	"math/bits"
	"strconv"
	"strings"

	"splinter/core/diag"
	"splinter/core/ir"
)

const denormalModes = "ieee preserve-sign positive-zero dynamic"

// stringAttrValues lists what the string attributes with a fixed set of values may be.
var stringAttrValues = map[string]string{
	"frame-pointer": "all non-leaf none reserved non-leaf-no-reserve", "sign-return-address": "none all non-leaf",
	"sign-return-address-key": "a_key b_key",
}

const (
	booleanAttrs = "less-precise-fpmad no-infs-fp-math no-nans-fp-math no-signed-zeros-fp-math no-jump-tables no-inline-line-tables " +
		"profile-sample-accurate use-sample-profile branch-target-enforcement branch-protection-pauth-lr guarded-control-stack"
	numericAttrs = "patchable-function-prefix patchable-function-entry warn-stack-size"
)

func isValidStringAttr(key, value string) bool {
	if allowed, fixed := stringAttrValues[key]; fixed {
		return isAmong(value, allowed)
	}
	switch {
	case key == "denormal-fp-math" || key == "denormal-fp-math-f32":
		output, input, _ := strings.Cut(value, ",")
		return (output == "" || isAmong(output, denormalModes)) && (input == "" || isAmong(input, denormalModes))
	case strings.Contains(numericAttrs, key) && isAmong(key, numericAttrs):
		_, err := strconv.ParseUint(value, 10, 32)
		return err == nil
	}
	return value == "" || value == "true" || value == "false" || !strings.Contains(booleanAttrs, key) || !isAmong(key, booleanAttrs)
}

// checkAttrValue checks an attribute's own arguments.
func (v *Verifier) checkAttrValue(a ir.Attr, pos diag.Pos) {
	const alloc, realloc, free, uninitialized, zeroed = 1, 2, 4, 8, 16
	m := v.m
	switch first, second := a.Halves(); a.Kind {
	case ir.AttrString:
		if key, value := m.Str(ir.Sym(first)), m.Str(ir.Sym(second)); !isValidStringAttr(key, value) {
			v.errorf(pos, "invalid value for '%s' attribute: %q", key, value)
		}
	case ir.AttrAllocKind:
		v.require(bits.OnesCount64(a.Value&(alloc|realloc|free)) == 1, pos, "'allockind()' requires exactly one of alloc, realloc, and free")
		v.require(a.Value&free == 0 || a.Value == free, pos, `'allockind("free")' takes no modifiers`)
		v.require(a.Value&(uninitialized|zeroed) != uninitialized|zeroed, pos, "'allockind()' can't be both zeroed and uninitialized")
	case ir.AttrAllocSize:
		v.require(first != second, pos, "'allocsize' indices can't refer to the same parameter")
	case ir.AttrVScaleRange:
		v.require(bits.OnesCount32(first) == 1 && (second == 0 || bits.OnesCount32(second) == 1 && first <= second), pos,
			"'vscale_range' takes powers of two, the smaller first")
	case ir.AttrByVal, ir.AttrByRef, ir.AttrInAlloca, ir.AttrPreallocated:
		v.require(m.AllocSize(ir.Type(a.Value)) < 1<<32, pos, "huge arguments in memory are unsupported")
	}
}

// checkAllocSize checks that the parameters that allocsize names exist, and are integers.
func (v *Verifier) checkAllocSize(list ir.AttrList, params []ir.Type, pos diag.Pos) {
	value, ok := v.m.FindAttr(v.m.AttrsAt(list, ir.FnSlot), ir.AttrAllocSize)
	isSize := func(index uint32) bool { return int(index) < len(params) && v.m.Kind(params[index]) == ir.KindInt }
	size, count := ir.Attr{Value: value}.Halves()
	v.require(!ok || isSize(size) && (count == ^uint32(0) || isSize(count)), pos, "'allocsize' must refer to integer parameters")
}
