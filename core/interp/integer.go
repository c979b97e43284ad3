package interp

import (
	"encoding/binary"
	"math/big"
	"slices"

	"splinter/core/eval"
	"splinter/core/ir"
)

func isDivision(op ir.Op) bool { return op >= ir.OpUDiv && op <= ir.OpSRem }

func isShift(op ir.Op) bool { return op >= ir.OpShl && op <= ir.OpAShr }

func failDivision(op ir.Op, byZero bool) {
	if byZero {
		halt(Undefined, "%v by zero", op)
	}
	halt(Undefined, "%v of the least integer by -1 overflows", op)
}

func binaryLane(op ir.Op, flags ir.Flags, width uint32, a, b *Lane) Lane {
	if !a.isDefined() || !b.isDefined() {
		result := flawedBinary(op, width, a, b)
		if flags != 0 && !result.Poison && mayBreakFlags(op, flags, width, a, b) {
			return poison
		}
		return result
	}
	result, defined := eval.WordBinary(op, width, a.Bits, b.Bits)
	if !defined && isDivision(op) {
		failDivision(op, b.Bits == 0)
	}
	if !defined || flags != 0 && !eval.WordKeeps(op, flags, width, a.Bits, b.Bits, result) {
		return poison
	}
	return Lane{Bits: result}
}

// mayBreakFlags tries some values of the undef bits against flags such as nsw and exact.
func mayBreakFlags(op ir.Op, flags ir.Flags, width uint32, a, b *Lane) bool {
	top := uint64(1) << (width - 1)
	for _, choice := range [...]uint64{0, ^uint64(0), top, top - 1} {
		x, y := a.Bits|a.Undef&choice, b.Bits|b.Undef&choice
		if result, defined := eval.WordBinary(op, width, x, y); defined && !eval.WordKeeps(op, flags, width, x, y, result) {
			return true
		}
	}
	return false
}

// flawedBinary marks as undef each bit of the result that may depend on an undef bit.
func flawedBinary(op ir.Op, width uint32, a, b *Lane) Lane {
	if isDivision(op) && b.Bits == 0 {
		decide(b, "the divisor")
		failDivision(op, true)
	}
	if a.Poison || b.Poison || isShift(op) && b.Bits|b.Undef >= uint64(width) {
		return poison
	}
	result, _ := eval.WordBinary(op, width, a.Bits, b.Bits)
	either, undef := a.Undef|b.Undef, mask(width)
	switch {
	case op == ir.OpAnd:
		undef = either & (a.Bits | a.Undef) & (b.Bits | b.Undef)
	case op == ir.OpOr:
		undef = either &^ result
	case op == ir.OpXor:
		undef = either
	case op == ir.OpAdd:
		undef &= either | (result ^ (result + a.Undef + b.Undef))
	case op == ir.OpSub:
		undef &= either | ((result + a.Undef) ^ (result - b.Undef))
	case a.Bits|a.Undef == 0 || op == ir.OpMul && b.Bits|b.Undef == 0:
		undef = 0
	case op == ir.OpMul:
		undef &= either | -either
	case isShift(op) && b.Undef == 0:
		undef, _ = eval.WordBinary(op, width, a.Undef, b.Bits)
	}
	return Lane{Bits: result &^ undef, Undef: undef}
}

func (vm *Machine) compareLane(pred ir.Predicate, flags ir.Flags, width uint32, a, b *Lane) Lane {
	either := a.Undef | b.Undef
	if a.Poison || b.Poison || flags&ir.FlagSameSign != 0 && (a.Bits^b.Bits)&^either>>(width-1) != 0 {
		return poison
	}
	if a.Object != b.Object && pred > ir.IntNE {
		vm.expose(a.Object)
		vm.expose(b.Object)
	}
	if either == 0 || pred <= ir.IntNE && (a.Bits^b.Bits)&^either != 0 {
		return boolLane(eval.WordCompare(pred, width, a.Bits, b.Bits))
	}
	// The answer is known if it is the same at both extremes.
	var sign uint64
	if pred >= ir.IntSGT {
		sign = 1 << (width - 1)
	}
	result := eval.WordCompare(pred, width, a.Bits|a.Undef&sign, b.Bits|b.Undef&^sign)
	if pred <= ir.IntNE || result != eval.WordCompare(pred, width, a.Bits|a.Undef&^sign, b.Bits|b.Undef&sign) {
		return Lane{Undef: 1}
	}
	return boolLane(result)
}

func resizeLane(op ir.Op, flags ir.Flags, from, to uint32, a *Lane) Lane {
	value, undef := a.Bits, a.Undef
	if op == ir.OpSExt {
		value, undef = uint64(eval.SignExtend(value, from)), uint64(eval.SignExtend(undef, from))
	}
	result := Lane{Bits: value & mask(to), Undef: undef & mask(to), Poison: a.Poison}
	if flags != 0 && undef == 0 && (flags&ir.FlagNNeg != 0 && value>>(from-1) != 0 || flags&ir.FlagNUW != 0 && result.Bits != value ||
		flags&ir.FlagNSW != 0 && eval.SignExtend(result.Bits, to) != eval.SignExtend(value, from)) {
		return poison
	}
	return result
}

func selectLane(condition, a, b *Lane) Lane {
	switch {
	case condition.Bits != 0:
		return *a
	case condition.isDefined():
		return *b
	case condition.Poison || a.Poison || b.Poison:
		return poison
	case *a == *b:
		return *a
	}
	undef := a.Undef | b.Undef | (a.Bits ^ b.Bits)
	return Lane{Bits: a.Bits &^ undef, Undef: undef}
}

// wide returns the bits and the undef bits of a scalar of any width.
func wide(scalar []Lane) (value, undef *big.Int) {
	var values, marks []byte
	for _, lane := range slices.Backward(scalar) {
		values, marks = binary.BigEndian.AppendUint64(values, lane.Bits), binary.BigEndian.AppendUint64(marks, lane.Undef)
	}
	return new(big.Int).SetBytes(values), new(big.Int).SetBytes(marks)
}

// setWide is the reverse of wide. It cuts both numbers to the width; undef may be nil.
func setWide(out []Lane, width uint32, value, undef *big.Int) {
	values, marks := eval.Wrap(value, width, false).FillBytes(make([]byte, wordBytes*len(out))), make([]byte, wordBytes*len(out))
	if undef != nil {
		eval.Wrap(undef, width, false).FillBytes(marks)
	}
	for i := range out {
		at := wordBytes * (len(out) - 1 - i)
		undef := binary.BigEndian.Uint64(marks[at:])
		out[i] = Lane{Bits: binary.BigEndian.Uint64(values[at:]) &^ undef, Undef: undef}
	}
}

// wideCost is the steps that an operation on big numbers counts for.
const wideCost = 32

// binary is binaryLane for any width.
func (vm *Machine) binary(op ir.Op, flags ir.Flags, width uint32, out, a, b []Lane) {
	poisoned, undefined := flaws(a, b)
	if len(out) == 1 || op >= ir.OpAnd && !poisoned && (flags == 0 || undefined) {
		for i := range out {
			out[i] = binaryLane(op, flags, min(64, width-64*uint32(i)), &a[i], &b[i])
		}
		return
	}
	vm.spend(wideCost + int64(len(out))*int64(len(out))/16)
	x, undef := wide(a)
	y, amountUndef := wide(b)
	if isDivision(op) && y.Sign() == 0 {
		decide(&b[0], "the divisor")
		failDivision(op, true)
	}
	if poisoned || undefined && (!isShift(op) || amountUndef.Sign() != 0) {
		spoil(out, width, poisoned)
		return
	}
	result := eval.WideBinary(op, width, new(big.Int).Set(x), y)
	switch {
	case result == nil && isDivision(op):
		failDivision(op, false)
	case result == nil || !undefined && !eval.WideKeeps(op, flags, width, x, y):
		spoil(out, width, true)
	case undefined:
		setWide(out, width, result, eval.WideBinary(op, width, undef, y))
	default:
		setWide(out, width, result, nil)
	}
}

// compare is compareLane for any width.
func (vm *Machine) compare(pred ir.Predicate, flags ir.Flags, width uint32, a, b []Lane) Lane {
	if len(a) == 1 {
		return vm.compareLane(pred, flags, width, &a[0], &b[0])
	}
	vm.spend(wideCost + int64(len(a)))
	var out [1]Lane
	if inherit(out[:], 1, a, b) {
		return out[0]
	}
	x, _ := wide(a)
	y, _ := wide(b)
	if flags&ir.FlagSameSign != 0 && x.Bit(int(width)-1) != y.Bit(int(width)-1) {
		return poison
	}
	return boolLane(eval.WideCompare(pred, width, x, y))
}

// convertInt computes a conversion among integers and pointers.
func (vm *Machine) convertInt(s *step, out, a []Lane) {
	if len(out) == 1 && len(a) == 1 {
		out[0] = resizeLane(s.op, s.flags, s.from, s.width, &a[0])
	} else {
		vm.spend(wideCost + int64(len(a)))
		resizeWide(s, out, a)
	}
	if s.op < ir.OpPtrToInt || out[0].Poison {
		return
	}
	out[0].Object = a[0].Object
	if s.op == ir.OpPtrToInt || s.op == ir.OpPtrToAddr {
		vm.expose(a[0].Object)
		return
	}
	o := vm.liveObject(a[0].Object)
	if o != nil && s.op == ir.OpAddrSpaceCast { // a narrow pointer has lost the top of its address
		offset := signedOffset((a[0].Bits-o.Address)&s.addressMask, s.addressMask)
		out[0].Bits = vm.Pointer(s.result.t, o, uint64(offset)).Bits &^ out[0].Undef
	}
}

func resizeWide(s *step, out, a []Lane) {
	value, undef := wide(a)
	changes := func(signed bool) bool {
		return eval.Wrap(value, s.width, signed).Cmp(eval.Wrap(value, s.from, signed)) != 0
	}
	poisoned, undefined := flaws(a)
	if poisoned || !undefined && (s.flags&ir.FlagNNeg != 0 && value.Bit(int(s.from)-1) != 0 ||
		s.flags&ir.FlagNUW != 0 && changes(false) || s.flags&ir.FlagNSW != 0 && changes(true)) {
		spoil(out, s.width, true)
		return
	}
	if s.op == ir.OpSExt {
		value, undef = eval.Signed(value, s.from), eval.Signed(undef, s.from)
	}
	setWide(out, s.width, value, undef)
}
