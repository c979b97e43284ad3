package sroa_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// generator writes random functions that use allocas in all the ways that SROA tells apart. Each
// reads from %in, and writes what it loads to %out.
type generator struct {
	*rand.Rand
	strings.Builder
	// defined programs never read undef, so they can be run and compared.
	defined bool
	named   bool

	slots   []sized // the allocas; text is the name
	palette []sized // the types that the function at hand prefers
	values  int
	written int
	block   string
}

type sized struct {
	text string
	size int
}

const bufferBytes = 4096

var (
	accessTypes = []sized{
		{"i8", 1}, {"i16", 2}, {"i32", 4}, {"i64", 8}, {"i128", 16}, {"i24", 3}, {"float", 4}, {"double", 8}, {"ptr", 8},
		{"<2 x i32>", 8}, {"<4 x i8>", 4}, {"<2 x float>", 8}, {"<4 x float>", 16}, {"<4 x i32>", 16}, {"<2 x i64>", 16},
		{"<2 x ptr>", 16}, {"<8 x i16>", 16}, {"<1 x double>", 8}, {"{ i32, float }", 8}, {"[2 x i16]", 4},
	}
	paddedTypes = []sized{{"i1", 1}, {"i20", 3}, {"{ i8, i32 }", 8}, {"x86_fp80", 10}, {"<3 x i32>", 12}, {"<4 x i1>", 1}}
	slotTypes   = []sized{
		{"i32", 4}, {"i64", 8}, {"ptr", 8}, {"double", 8}, {"<4 x float>", 16}, {"<2 x i32>", 8}, {"[16 x i8]", 16}, {"[4 x i32]", 16},
		{"{ i32, i32 }", 8}, {"{ i8, double }", 16}, {"{ double, i1 }", 16}, {"{ float, [3 x float] }", 16}, {"{ ptr, i16, i16, i32 }", 16},
		{"[3 x { i16, i8, float }]", 24}, {"<{ i8, i32, i8 }>", 6}, {"{ <2 x i64>, <4 x float> }", 32}, {"x86_fp80", 16}, {"[300 x i32]", 1200},
	}
)

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) line(format string, args ...any) { fmt.Fprintf(g, format+"\n", args...) }

func (g *generator) define(format string, args ...any) string {
	g.values++
	name := fmt.Sprintf("%%%d", g.values)
	if g.named {
		name = fmt.Sprintf("%%v%d", g.values)
	}
	g.line("  "+strings.ReplaceAll(name, "%", "%%")+" = "+format, args...)
	return name
}

// generate returns a module whose main prints a hash of what each function writes.
func generate(seed uint64, functions int, defined bool) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), defined: defined}
	layouts := []string{"e-n8:16:32:64", "e-n32", "e", "E-n8:16:32:64"}
	if defined {
		layouts = layouts[:3]
	}
	g.line("target datalayout = %q", layouts[seed%uint64(len(layouts))])
	for i := range functions {
		g.function(i)
	}
	g.line("define i32 @main() {")
	for i := range functions {
		g.line("  call void @try(ptr @f%d)", i)
	}
	g.line("  ret i32 0\n}\n%s", harness)
	return g.String()
}

func (g *generator) function(number int) {
	g.slots, g.palette, g.values, g.written, g.block, g.named = nil, nil, 0, 0, "entry", g.oneIn(2)
	g.line("define void @f%d(ptr %%in, ptr %%out, i1 %%c0, i1 %%c1, i64 %%n) {\nentry:", number)
	for range 1 + g.IntN(3) {
		t := pick(g, slotTypes...)
		g.slots = append(g.slots, sized{g.define("alloca %s, align %d", t.text, pick(g, 1, 4, 8, 16)), t.size})
		if t.size <= 8 && !strings.Contains(t.text, "{") {
			g.palette = append(g.palette, t)
		}
	}
	for range 1 + g.IntN(3) {
		if g.palette = append(g.palette, pick(g, accessTypes...)); !g.defined && g.oneIn(8) {
			g.palette = append(g.palette, pick(g, paddedTypes...))
		}
	}
	for _, slot := range g.slots {
		if g.oneIn(3) {
			g.line("  call void @llvm.lifetime.start.p0(ptr %s)", slot.text)
		}
		if g.defined || g.oneIn(3) {
			g.line("  call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %%in, i64 %d, i1 false)%s", slot.text, slot.size, g.copyTag())
		}
	}
	g.statements(2+g.IntN(8), 2)
	g.line("  ret void\n}\n")
}

func (g *generator) statements(count, depth int) {
	for range count {
		t := pick(g, g.palette...)
		switch choice := g.IntN(40); {
		case choice < 11:
			g.store(t, g.load(t, g.input()), g.place(t.size))
		case choice < 22:
			g.store(t, g.load(t, g.place(t.size)), g.output(t.size))
		case choice < 26:
			g.store(t, g.load(t, g.place(t.size)), g.place(t.size))
		case choice < 28:
			g.store(t, "zeroinitializer", g.place(t.size))
		case choice < 34:
			g.memoryCall(pick(g, t.size, pick(g, g.slots...).size))
		case choice < 35:
			g.call()
		case depth > 0:
			g.branch(t, depth-1)
		}
	}
}

func (g *generator) input() string {
	return g.define("getelementptr i8, ptr %%in, i64 %d", g.IntN(64))
}

func (g *generator) output(size int) string {
	start := g.written % (bufferBytes / 2)
	g.written += size
	return g.define("getelementptr i8, ptr %%out, i64 %d", start)
}

// place returns the address of size bytes, nearly always in an alloca.
func (g *generator) place(size int) string {
	slot := pick(g, g.slots...)
	if slot.size < size && (g.defined || !g.oneIn(8)) {
		return g.output(size)
	}
	step := pick(g, size, size, size, 4, 1)
	offset := g.IntN(max(min(slot.size, 40)-size, 0)/step+1) * step
	pointer := slot.text
	if offset > 0 || g.oneIn(6) {
		pointer = g.define("getelementptr %si8, ptr %s, i64 %d", pick(g, "inbounds ", "inbounds ", ""), pointer, offset)
	}
	switch g.IntN(40) {
	case 0, 1:
		return g.define("select i1 %%c%d, ptr %s, ptr %s", g.IntN(2), pointer, g.place(size))
	case 2:
		if slot.size >= offset+2*size {
			return g.define("getelementptr [%d x i8], ptr %s, i64 %s", size, pointer, g.define("select i1 %%c0, i64 1, i64 0"))
		}
	case 3:
		cell := g.define("alloca ptr")
		g.line("  store ptr %s, ptr %s", pointer, cell)
		return g.define("load ptr, ptr %s", cell)
	}
	return pointer
}

func (g *generator) volatile() string {
	if g.oneIn(40) {
		return "volatile "
	}
	return ""
}

func (g *generator) load(t sized, pointer string) string {
	notes := ""
	if !g.defined {
		notes = pick(g, "", "", ", !tbaa !2", ", !noundef !4", ", !tbaa.struct !3")
		if t.text == "ptr" && g.oneIn(2) {
			notes += ", !nonnull !4"
		}
	}
	return g.define("load %s%s, ptr %s, align 1%s", g.volatile(), t.text, pointer, notes)
}

func (g *generator) store(t sized, v, pointer string) {
	g.line("  store %s%s %s, ptr %s, align 1%s", g.volatile(), t.text, v, pointer, g.copyTag())
}

func (g *generator) copyTag() string {
	if g.defined {
		return ""
	}
	return pick(g, "", "", ", !tbaa !2", ", !tbaa.struct !3")
}

func (g *generator) memoryCall(size int) {
	length, volatile := fmt.Sprint(size), g.oneIn(30)
	if g.oneIn(30) {
		length = "%n"
	}
	dest, source := g.place(size), g.input()
	switch g.IntN(4) {
	case 0:
		fill := pick(g, "0", "-86", g.load(sized{"i8", 1}, source))
		g.line("  call void @llvm.memset.p0.i64(ptr %s, i8 %s, i64 %s, i1 %t)%s", dest, fill, length, volatile, g.copyTag())
		return
	case 1:
		source = g.place(size)
	case 2:
		dest, source = g.output(size), dest
	}
	g.line("  call void @llvm.memmove.p0.p0.i64(ptr %s, ptr %s, i64 %s, i1 %t)%s", dest, source, length, volatile, g.copyTag())
}

func (g *generator) call() {
	g.line("  call void @%s(ptr %s, ptr %s)", pick(g, "peek", "peek", "poke"), g.place(1), g.output(1))
}

func (g *generator) label(name string) {
	g.line("%s:", name)
	g.block = name
}

// branch writes an if, an if with an else, or a loop that runs twice. An if may end in a phi of pointers.
func (g *generator) branch(t sized, depth int) {
	id, before := g.Len(), g.block
	then, otherwise, join := fmt.Sprint("then", id), fmt.Sprint("else", id), fmt.Sprint("join", id)
	if g.oneIn(3) {
		g.line("  br label %%%s", then)
		g.label(then)
		again := g.define("phi i1 [ true, %%%s ], [ false, %%%s ]", before, otherwise)
		g.statements(1+g.IntN(3), depth)
		g.line("  br i1 %s, label %%%s, label %%%s\n%[2]s:\n  br label %%%[4]s", again, otherwise, join, then)
		g.label(join)
		return
	}
	first := g.place(t.size)
	hasElse := g.oneIn(2)
	if !hasElse {
		otherwise = join
	}
	g.line("  br i1 %%c%d, label %%%s, label %%%s", g.IntN(2), then, otherwise)
	g.label(then)
	g.statements(1+g.IntN(3), depth)
	second, fromThen := g.place(t.size), g.block
	g.line("  br label %%%s", join)
	if hasElse {
		g.label(otherwise)
		g.statements(1+g.IntN(3), depth)
		g.line("  br label %%%s", join)
		before = g.block
	}
	g.label(join)
	if g.oneIn(2) {
		pointer := g.define("phi ptr [ %s, %%%s ], [ %s, %%%s ]", first, before, second, fromThen)
		g.store(t, g.load(t, pointer), g.output(t.size))
	}
}

const harness = `
@in = global [4096 x i8] zeroinitializer
@out = global [4096 x i8] zeroinitializer
@format = constant [4 x i8] c"%x\0A\00"

declare i32 @printf(ptr, ...)

define void @peek(ptr readonly captures(none) %from, ptr %to) {
  %byte = load i8, ptr %from
  store i8 %byte, ptr %to
  ret void
}

define void @poke(ptr %from, ptr %to) {
  call void @peek(ptr %from, ptr %to)
  store i8 77, ptr %from
  ret void
}

define i32 @stir(i32 %seed) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %old = phi i32 [ %seed, %entry ], [ %hash, %loop ]
  %from = getelementptr i8, ptr @out, i64 %i
  %byte = load i8, ptr %from
  %wide = zext i8 %byte to i32
  %mixed = add i32 %old, %wide
  %hash = mul i32 %mixed, 16777619
  %high = lshr i32 %hash, 24
  %fresh = trunc i32 %high to i8
  %to = getelementptr i8, ptr @in, i64 %i
  store i8 %fresh, ptr %to
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 4096
  br i1 %more, label %loop, label %done
done:
  ret i32 %hash
}

define void @try(ptr %f) {
  %h0 = call i32 @stir(i32 1)
  call void %f(ptr @in, ptr @out, i1 false, i1 false, i64 1)
  %h1 = call i32 @stir(i32 %h0)
  call void %f(ptr @in, ptr @out, i1 true, i1 false, i64 0)
  %h2 = call i32 @stir(i32 %h1)
  call void %f(ptr @in, ptr @out, i1 false, i1 true, i64 1)
  %h3 = call i32 @stir(i32 %h2)
  call void %f(ptr @in, ptr @out, i1 true, i1 true, i64 1)
  %h4 = call i32 @stir(i32 %h3)
  call i32 (ptr, ...) @printf(ptr @format, i32 %h4)
  ret void
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!1, !1, i64 0}
!3 = !{i64 0, i64 4, !2, i64 4, i64 4, !2, i64 8, i64 8, !2}
!4 = !{}
`
