package hexagon_test

import (
	"fmt"
	"strings"
)

func (g *generator) arithmetic() {
	k := g.anyKind()
	g.keep(k, "%s %s %s, %s", pick(g, "add", "add", "sub", "mul", "and", "or", "xor"), k, g.operand(k), g.operand(k))
}

func (g *generator) shift() {
	k := g.anyKind()
	count := splat(k, g.IntN(k.bits))
	if k.bits > 2 && g.IntN(2) == 0 {
		small := k.with(min(k.bits, 32))
		count = g.convert(value{g.let("urem %s %s, %s", small, g.operand(small), splat(small, k.bits)), small}, k)
	}
	g.keep(k, "%s %s %s, %s", pick(g, "shl", "lshr", "ashr"), k, g.operand(k), count)
}

func (g *generator) division() {
	k := kind{bits: max(g.scalarKind().bits, 3)}
	divisor := g.let("or %s %s, 2", k, g.let("and %s %s, -2", k, g.operand(k)))
	if n := g.number(k.bits); g.IntN(3) > 0 && n.Sign() != 0 && strings.Count(n.Text(2), "1") < k.bits {
		divisor = n.String()
	}
	g.keep(k, "%s %s %s, %s", pick(g, "udiv", "sdiv", "urem", "srem"), k, g.operand(k), divisor)
}

func (g *generator) comparison() {
	k := g.anyKind()
	x, y := g.operand(k), g.operand(k)
	g.keep(k.with(1), "icmp %s %s %s, %s", pick(g, "eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"), k, x, y)
	condition := g.pool[len(g.pool)-1]
	if g.IntN(3) > 0 {
		k = kind{g.scalarKind().bits, k.lanes}
		if k.lanes != 0 {
			k.bits = 16
		}
		x, y = g.operand(k), g.operand(k)
	}
	g.keep(k, "select %s %s, %s %s, %[3]s %[5]s", condition.kind, condition.name, k, x, y)
}

func (g *generator) intrinsic() {
	k := g.narrowKind()
	suffix := fmt.Sprintf("i%d", k.bits)
	if k.lanes != 0 {
		suffix = fmt.Sprint("v", k.lanes, suffix)
	}
	arg := func() string { return fmt.Sprint(k, " ", g.operand(k)) }
	call := func(result any, name string, args ...string) string {
		return fmt.Sprintf("call %s @llvm.%s.%s(%s)", result, name, suffix, strings.Join(args, ", "))
	}
	switch g.IntN(6) {
	case 0:
		g.keep(k, "%s", call(k, pick(g, "abs", "ctlz", "cttz"), arg(), "i1 false"))
	case 1:
		name := pick(g, "ctpop", "bitreverse")
		if k.bits%16 == 0 && g.IntN(2) == 0 {
			name = "bswap"
		}
		g.keep(k, "%s", call(k, name, arg()))
	case 2:
		x := arg()
		g.keep(k, "%s", call(k, pick(g, "fshl", "fshr"), x, pick(g, x, arg()), arg()))
	case 3:
		pair := fmt.Sprintf("{ %s, %s }", k, k.with(1))
		both := g.let("%s", call(pair, pick(g, "s", "u")+pick(g, "add", "sub", "mul")+".with.overflow", arg(), arg()))
		g.keep(k, "extractvalue %s %s, 0", pair, both)
		g.keep(k.with(1), "extractvalue %s %s, 1", pair, both)
	default:
		g.keep(k, "%s", call(k, pick(g, "s", "u")+pick(g, "min", "max", "add.sat", "sub.sat"), arg(), arg()))
	}
}

// address returns a pointer with some alignment to at least 64 bytes.
func (g *generator) address(align int) string {
	pointer, stride := pick(g, "@bytes", "%local"), fmt.Sprintf("[%d x i8]", align)
	if g.IntN(2) == 0 {
		pointer = g.let("getelementptr %s, ptr %s, i32 %s", stride, pointer, g.let("and i32 %s, 7", g.operand(kind{bits: 32})))
	}
	return g.let("getelementptr %s, ptr %s, i32 %d", stride, pointer, pick(g, 0, g.IntN(12)))
}

func (g *generator) memory() {
	k, align := g.anyKind(), pick(g, 1, 2, 4, 8, 8)
	k.bits = (k.bits + 7) &^ 7
	switch g.IntN(7) {
	case 0:
		g.line("call void @llvm.memset.p0.i32(ptr align %d %s, i8 %s, i32 %d, i1 false)", align, g.address(align), g.operand(kind{bits: 8}), g.IntN(64))
	case 1:
		g.line("call void @llvm.memmove.p0.p0.i32(ptr align %d %s, ptr align %[1]d %[3]s, i32 %d, i1 false)", align, g.address(align), g.address(align), g.IntN(64))
	case 2, 3:
		g.line("store %s %s, ptr %s, align %d", k, g.operand(k), g.address(align), align)
	default:
		g.keep(k, "load %s, ptr %s, align %d", k, g.address(align), align)
	}
}

func (g *generator) atomic() {
	k := kind{bits: pick(g, 8, 16, 32, 64)}
	pointer := g.address(k.bits / 8)
	if g.IntN(3) > 0 {
		op := pick(g, strings.Fields("xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat")...)
		g.keep(k, "atomicrmw %s ptr %s, %s %s seq_cst", op, pointer, k, g.operand(k))
	} else {
		expected := pick(g, g.operand(k), g.let("load %s, ptr %s", k, pointer))
		both := g.let("cmpxchg ptr %s, %s %s, %[2]s %[4]s seq_cst seq_cst", pointer, k, expected, g.operand(k))
		g.keep(kind{bits: 1}, "extractvalue { %s, i1 } %s, 1", k, both)
	}
	g.keep(k, "load %s, ptr %s", k, pointer)
}

// float makes no NaN, whose bits differ from machine to machine, but compares some.
func (g *generator) float() {
	name, other, bits := "float", "double", kind{bits: 32}
	if g.IntN(2) == 0 {
		name, other, bits = other, name, kind{bits: 64}
	}
	from := func(k kind) string {
		return g.let("%s %s %s to %s", pick(g, "sitofp", "uitofp"), k, g.operand(k), name)
	}
	anyBits := func() string { return g.let("bitcast %s %s to %s", bits, g.operand(bits), name) }
	var result string
	switch x := from(g.scalarKind()); g.IntN(6) {
	case 0:
		predicate := pick(g, strings.Fields("false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true")...)
		g.keep(kind{bits: 1}, "fcmp %s %s %s, %s", predicate, name, pick(g, x, anyBits()), pick(g, x, anyBits()))
		return
	case 1:
		k, sign := kind{bits: pick(g, 17, 32, 64)}, pick(g, "s", "u")
		small := g.let("%sitofp i16 %s to %s", sign, g.operand(kind{bits: 16}), name)
		g.keep(k, "fpto%si %s %s to %s", sign, name, g.let("fadd %s %s, 0.75", name, small), k)
		return
	case 2:
		casts := map[string]string{"float": "fpext", "double": "fptrunc"}
		result = g.let("%s %s %s to %s", casts[other], other, g.let("%s %s %s to %s", casts[name], name, x, other), name)
	case 3:
		result = g.let("call %s @llvm.copysign.f%d(%[1]s %[3]s, %[1]s %[4]s)", name, bits.bits, x, g.let("fneg %s %s", name, anyBits()))
	default:
		operations := []string{"fadd", "fsub", "fmul"}[:4-bits.bits/32]
		result = g.let("%s %s %s, %s", pick(g, operations...), name, x, from(g.scalarKind()))
	}
	g.keep(bits, "bitcast %s %s to %s", name, result, bits)
}

func (g *generator) lanes() {
	k := kind{pick(g, 8, 16, 32), pick(g, 2, 4)}
	x, lane := g.operand(k), kind{bits: k.bits}
	index := pick(g, "1", g.let("and i32 %s, %d", g.operand(kind{bits: 32}), k.lanes-1))
	switch g.IntN(4) {
	case 0:
		g.keep(lane, "extractelement %s %s, i32 %s", k, x, index)
	case 1:
		g.keep(k, "insertelement %s %s, %s %s, i32 %s", k, x, lane, g.operand(lane), index)
	case 2:
		g.keep(lane, "call %s @llvm.vector.reduce.%s.v%d%[1]s(%[4]s %[5]s)", lane, pick(g, "add", "mul", "xor", "smax", "umin"), k.lanes, k, x)
	default:
		g.keep(kind{k.bits, 2}, "shufflevector %s %s, %[1]s %[3]s, <2 x i32> <i32 %d, i32 %d>", k, x, g.operand(k), g.IntN(2*k.lanes), g.IntN(2*k.lanes))
	}
}
