package dxil_test

import (
	"fmt"
	"regexp"
	"strings"
)

// standInTypes defines a view: a buffer's bytes, their number, the stride, whether it is structured,
// where an element ends if it is typed, and its counter.
const standInTypes = "%view = type { ptr, i32, i32, i1, i32, i32 }\n"

const standInRuntime = `
@unbound = global %view zeroinitializer
@zeros = global i64 0
@sink = global i64 0
@ids = global [4 x [3 x i32]] zeroinitializer
declare i64 @write(i32, ptr, i64)

define ptr @at(ptr %v, i32 %index, i32 %offset, i32 %start, i32 %end, i1 %wanted, ptr %otherwise) {
  %all = load %view, ptr %v
  %data = extractvalue %view %all, 0
  %size = extractvalue %view %all, 1
  %stride = extractvalue %view %all, 2
  %structured = extractvalue %view %all, 3
  %limit = extractvalue %view %all, 4
  %within = select i1 %structured, i32 %offset, i32 0
  %row = mul i32 %index, %stride
  %base = add i32 %row, %within
  %first = add i32 %base, %start
  %last = add i32 %base, %end
  %inside = icmp ule i32 %last, %size
  %exists = icmp ule i32 %end, %limit
  %valid = and i1 %inside, %exists
  %used = and i1 %valid, %wanted
  %p = getelementptr i8, ptr %data, i32 %first
  %result = select i1 %used, ptr %p, ptr %otherwise
  ret ptr %result
}
`

var declaration = regexp.MustCompile(`(?m)^declare (\S+) @dx\.op\.(\w+)\.?(\w*)\((.*)\).*$`)

var overloadTypes = map[string]string{"f16": "half", "f32": "float", "f64": "double", "i16": "i16", "i32": "i32", "i64": "i64"}

// standIn writes the definition of one dx.op function, whose arguments are %a0, %a1 and so on.
type standIn struct {
	strings.Builder
	t, result string // the overload, and the type of the result
	bytes     int
	next      int
}

// withStandIns defines each dx.op function that a module declares, for one thread at a time.
func withStandIns(module string) string {
	return declaration.ReplaceAllStringFunc(module, func(line string) string {
		parts := declaration.FindStringSubmatch(line)
		s := standIn{t: overloadTypes[parts[3]], result: parts[1], bytes: map[string]int{"16": 2, "32": 4, "64": 8}[strings.TrimLeft(parts[3], "fi")]}
		params := strings.Split(parts[4], ", ")
		for i := range params {
			params[i] += fmt.Sprintf(" %%a%d", i)
		}
		name, _, _ := strings.Cut(strings.TrimPrefix(line, "declare "), "(")
		result := s.body(parts[2])
		return fmt.Sprintf("define %s(%s) {\n%s  ret %s %s\n}", name, strings.Join(params, ", "), s.String(), s.result, result)
	}) + standInRuntime
}

// do adds an instruction, in which $T is the overload.
func (s *standIn) do(format string, args ...any) string {
	s.next++
	fmt.Fprintf(s, "  %%v%d = %s\n", s.next, strings.ReplaceAll(fmt.Sprintf(format, args...), "$T", s.t))
	return fmt.Sprintf("%%v%d", s.next)
}

func (s *standIn) call(name string, args ...string) string {
	return s.do("call $T @llvm.%s($T %s)", name, strings.Join(args, ", $T "))
}

// choose returns the value for the opcode; values are for consecutive opcodes.
func (s *standIn) choose(first int, values ...string) string {
	result := values[0]
	for i, v := range values[1:] {
		result = s.do("select i1 %s, %s %s, %[2]s %[4]s", s.do("icmp eq i32 %%a0, %d", first+1+i), s.result, v, result)
	}
	return result
}

func (s *standIn) build(fields ...string) string {
	result := "zeroinitializer"
	for i, field := range fields {
		result = s.do("insertvalue %s %s, %s, %d", s.result, result, field, i)
	}
	return result
}

func (s *standIn) body(class string) string {
	switch class {
	case "createHandle":
		return s.build("ptr " + s.do("call ptr @byID(i8 %%a1, i32 %%a2, i32 %%a3)"))
	case "createHandleFromBinding":
		space, class := s.do("extractvalue %%dx.types.ResBind %%a1, 2"), s.do("extractvalue %%dx.types.ResBind %%a1, 3")
		return s.build("ptr " + s.do("call ptr @bySpace(i8 %s, i32 %s, i32 %%a2)", class, space))
	case "annotateHandle":
		return "%a1"
	case "threadId", "groupId", "threadIdInGroup", "flattenedThreadIdInGroup":
		axis := map[bool]string{false: "%a1", true: "0"}[class[0] == 'f']
		return s.do("load i32, ptr %s", s.do("getelementptr [3 x i32], ptr @ids, i32 %s, i32 %s", s.do("sub i32 %%a0, 93"), axis))
	case "bufferLoad", "rawBufferLoad", "cbufferLoadLegacy", "bufferStore", "rawBufferStore", "bufferUpdateCounter", "getDimensions":
		return s.buffer(class, s.do("extractvalue %%dx.types.Handle %%a1, 0"))
	case "makeDouble":
		return s.do("bitcast <2 x i32> %s to double", s.do("insertelement <2 x i32> %s, i32 %%a2, i32 1", s.do("insertelement <2 x i32> poison, i32 %%a1, i32 0")))
	case "splitDouble":
		words := s.do("bitcast double %%a1 to <2 x i32>")
		return s.build("i32 "+s.do("extractelement <2 x i32> %s, i32 0", words), "i32 "+s.do("extractelement <2 x i32> %s, i32 1", words))
	}
	if s.t != "" && s.t[0] == 'i' {
		return s.integer(class)
	}
	return s.float(class)
}

func (s *standIn) buffer(class, view string) string {
	field := func(i int) string { return s.do("getelementptr %%view, ptr %s, i32 0, i32 %d", view, i) }
	at := func(i int, offset, mask, otherwise string) string {
		wanted := s.do("trunc i8 %s to i1", s.do("lshr i8 %s, %d", mask, i))
		return s.do("call ptr @at(ptr %s, i32 %%a2, i32 %s, i32 %d, i32 %d, i1 %s, ptr %s)", view, offset, i*s.bytes, (i+1)*s.bytes, wanted, otherwise)
	}
	count, offset, mask := 4, "%a3", "-1"
	switch class {
	case "getDimensions":
		return s.build("i32 " + s.do("udiv i32 %s, %s", s.do("load i32, ptr %s", field(1)), s.do("load i32, ptr %s", field(2))))
	case "bufferUpdateCounter":
		step := s.do("sext i8 %%a2 to i32")
		before := s.do("atomicrmw add ptr %s, i32 %s monotonic", field(5), step)
		return s.do("add i32 %s, %s", before, s.do("ashr i32 %s, 1", step))
	case "bufferStore", "rawBufferStore":
		for i := range 4 {
			fmt.Fprintf(s, "  store %s %%a%d, ptr %s, align 1\n", s.t, 4+i, at(i, offset, "%a8", "@sink"))
		}
		return ""
	case "rawBufferLoad":
		mask = "%a4"
	case "cbufferLoadLegacy":
		count, offset = 16/s.bytes, "0"
	}
	fields := make([]string, count)
	for i := range fields {
		fields[i] = s.t + " " + s.do("load $T, ptr %s, align 1", at(i, offset, mask, "@zeros"))
	}
	return s.build(fields...)
}

func (s *standIn) integer(class string) string {
	switch class {
	case "unary":
		return s.call("bitreverse", "%a1")
	case "binary":
		return s.choose(37, s.call("smax", "%a1", "%a2"), s.call("smin", "%a1", "%a2"), s.call("umax", "%a1", "%a2"), s.call("umin", "%a1", "%a2"))
	case "tertiary":
		return s.do("add $T %s, %%a3", s.do("mul $T %%a1, %%a2"))
	case "unaryBits":
		word := func(v string) string {
			return s.do("%s $T %s to i32", map[int]string{2: "sext", 4: "bitcast", 8: "trunc"}[s.bytes], v)
		}
		find := func(name, v string) string {
			return word(s.do("select i1 %s, $T -1, $T %s", s.do("icmp eq $T %s, 0", v), s.do("call $T @llvm.%s($T %s, i1 false)", name, v)))
		}
		positive := s.do("xor $T %%a1, %s", s.do("ashr $T %%a1, %d", 8*s.bytes-1))
		return s.choose(31, word(s.call("ctpop", "%a1")), find("cttz", "%a1"), find("ctlz", "%a1"), find("ctlz", positive))
	case "dot4AddPacked":
		dot := func(extend string) string {
			wide := func(v string) string {
				return s.do("%s <4 x i8> %s to <4 x i32>", extend, s.do("bitcast i32 %s to <4 x i8>", v))
			}
			products := s.do("mul <4 x i32> %s, %s", wide("%a2"), wide("%a3"))
			return s.do("add i32 %%a1, %s", s.do("call i32 @llvm.vector.reduce.add(<4 x i32> %s)", products))
		}
		return s.choose(163, dot("sext"), dot("zext"))
	}
	panic("no stand-in for " + class)
}

func (s *standIn) float(class string) string {
	switch class {
	case "unary":
		return s.unary()
	case "isSpecialFloat":
		return s.choose(8, s.do("fcmp uno $T %%a1, %%a1"), s.do("call i1 @llvm.is.fpclass($T %%a1, i32 516)"))
	case "binary":
		return s.choose(35, s.call("maxnum", "%a1", "%a2"), s.call("minnum", "%a1", "%a2"))
	case "tertiary":
		return s.call("fma", s.flushed("%a1"), s.flushed("%a2"), s.flushed("%a3"))
	case "dot2AddHalf":
		product := func(i int) string { return s.do("fpext half %s to float", s.do("fmul half %%a%d, %%a%d", i, i+2)) }
		return s.do("fadd float %%a1, %s", s.do("fadd float %s, %s", product(2), product(3)))
	case "dot2", "dot3", "dot4":
		n, sum := int(class[3]-'0'), "0.0"
		for i := 1; i <= n; i++ {
			sum = s.do("call double @llvm.fma(double %s, double %s, double %s)", s.do("fpext $T %%a%d to double", i), s.do("fpext $T %%a%d to double", n+i), sum)
		}
		return s.do("fptrunc double %s to $T", sum)
	}
	panic("no stand-in for " + class)
}

// flushed returns what a GPU makes of an input: zero for a 32-bit denormal.
func (s *standIn) flushed(x string) string {
	if s.t != "float" {
		return x
	}
	return s.do("select i1 %s, float %s, float %s", s.do("call i1 @llvm.is.fpclass(float %s, i32 144)", x), s.call("copysign", "0.0", x), x)
}

func (s *standIn) unary() string {
	x := s.flushed("%a1")
	values := []string{s.call("fabs", "%a1"), s.call("minnum", s.call("maxnum", x, "0.0"), "1.0"), x, x, x, x}
	for name := range strings.FieldsSeq("cos sin tan acos asin atan cosh sinh tanh exp2 frac log2 sqrt rsqrt roundeven floor ceil trunc") {
		switch name {
		case "frac":
			values = append(values, s.do("fsub $T %s, %s", x, s.call("floor", x)))
		case "rsqrt":
			values = append(values, s.do("fdiv $T 1.0, %s", s.call("sqrt", x)))
		default:
			values = append(values, s.call(name, x))
		}
	}
	return s.choose(6, values...)
}
