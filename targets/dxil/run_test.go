package dxil_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"splinter/internal/judge"
)

// host writes the program around a lowered shader: its buffers, and a main that dispatches it.
type host struct {
	globals, byID, bySpace, main strings.Builder
	lowered                      string
	views                        int
}

var (
	target     = regexp.MustCompile(`(?m)^(target|source_filename) .*$`)
	entryPoint = regexp.MustCompile(`!\{ptr @(\w+), !"\w+", null, \S+, (!\d+)\}`)
)

// node returns the operands of a metadata node of the lowered text.
func (h *host) node(name string) []string {
	_, rest, _ := strings.Cut(h.lowered, "\n"+name+" = !{")
	rest, _, _ = strings.Cut(rest, "}\n")
	return strings.Split(strings.ReplaceAll(rest, "i32 ", ""), ", ")
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// idOf finds in dx.resources the range that holds a register, or returns -1.
func (h *host) idOf(class, space, register int) int {
	if list := h.node(h.node("!dx.resources")[0])[class]; list != "null" {
		for _, name := range h.node(list) {
			r := h.node(name)
			if number(r[3]) == space && register >= number(r[4]) && uint32(register-number(r[4])) < uint32(number(r[5])) {
				return number(r[0])
			}
		}
	}
	return -1
}

func (h *host) bind(d descriptor, b *buffer) {
	class, stride, limit := 0, b.Stride, -1
	if stride == 0 {
		stride = max(1, b.Channels) * b.width()
	}
	switch {
	case d.Kind == "ConstantBuffer":
		class, stride = 2, 16
	case strings.Contains(d.Kind, "ByteAddress"):
		stride = 1
	case !strings.Contains(d.Kind, "Structured"):
		limit = stride
	}
	if strings.HasPrefix(d.Kind, "RW") {
		class = 1
	}
	for i, data := range b.elements {
		n, register := h.views, d.Binding.Register+i
		h.views++
		fmt.Fprintf(&h.globals, "@data%d = global [%d x i8] c\"", n, len(data))
		for _, c := range data {
			fmt.Fprintf(&h.globals, `\%02X`, c)
		}
		fmt.Fprintf(&h.globals, "\"\n@view%d = global %%view { ptr @data%[1]d, i32 %d, i32 %d, i1 %t, i32 %d, i32 0 }\n",
			n, len(data), stride, strings.Contains(d.Kind, "Structured"), limit)
		const candidate = "  %%is%d = icmp eq i64 %%key, %d\n  %%found%d = select i1 %%is%[1]d, ptr @view%[1]d, ptr %%found%[1]d\n"
		fmt.Fprintf(&h.byID, candidate, n, class<<48|h.idOf(class, d.Binding.Space, register)<<32|register, n+1)
		fmt.Fprintf(&h.bySpace, candidate, n, class<<48|d.Binding.Space<<32|register, n+1)
		fmt.Fprintf(&h.main, "  call i64 @write(i32 1, ptr @data%d, i64 %d)\n", n, len(data))
		fmt.Fprintf(&h.main, "  call i64 @write(i32 1, ptr getelementptr (%%view, ptr @view%d, i32 0, i32 5), i64 4)\n", n)
	}
}

func (h *host) finder(name, candidates string) string {
	return fmt.Sprintf(`define ptr @%s(i8 %%class, i32 %%range, i32 %%register) {
  %%c = zext i8 %%class to i16
  %%r = trunc i32 %%range to i16
  %%low = insertelement <2 x i16> poison, i16 %%r, i32 0
  %%both = insertelement <2 x i16> %%low, i16 %%c, i32 1
  %%high = bitcast <2 x i16> %%both to i32
  %%first = insertelement <2 x i32> poison, i32 %%register, i32 0
  %%all = insertelement <2 x i32> %%first, i32 %%high, i32 1
  %%key = bitcast <2 x i32> %%all to i64
  %%found0 = freeze ptr @unbound
%s  ret ptr %%found%d
}
`, name, candidates, h.views)
}

// dispatch calls the entry once for each thread, in order.
func (h *host) dispatch(properties string, groups []int) string {
	var out strings.Builder
	var size [3]int
	for tags := h.node(properties); len(tags) > 0; tags = tags[2:] {
		for axis := 0; tags[0] == "4" && axis < 3; axis++ {
			size[axis] = number(h.node(tags[1])[axis])
		}
	}
	groups = append(groups, 1, 1, 1)
	split := func(n int, extent []int) [3]int {
		return [3]int{n % extent[0], n / extent[0] % extent[1], n / extent[0] / extent[1]}
	}
	spell := func(v [3]int) string { return fmt.Sprintf("[3 x i32] [i32 %d, i32 %d, i32 %d]", v[0], v[1], v[2]) }
	for g := range groups[0] * groups[1] * groups[2] {
		for n := range size[0] * size[1] * size[2] {
			group, local, global := split(g, groups), split(n, size[:]), [3]int{}
			for axis := range global {
				global[axis] = group[axis]*size[axis] + local[axis]
			}
			fmt.Fprintf(&out, "  store [4 x [3 x i32]] [%s, %s, %s, %s], ptr @ids\n  call void @shader()\n", spell(global), spell(group), spell(local), spell([3]int{n}))
		}
	}
	return out.String()
}

// execute runs a lowered shader under LLVM's lli, and leaves the results in the description's buffers.
func execute(t *testing.T, lowered string, d *description) {
	t.Helper()
	h, entry := &host{lowered: lowered}, entryPoint.FindStringSubmatch(lowered)
	var bound []descriptor
	for _, set := range d.Sets {
		bound = append(bound, set.Resources...)
	}
	for _, r := range bound {
		h.bind(r, d.buffer(r.Name))
	}
	shader := regexp.MustCompile(`@`+entry[1]+`\b`).ReplaceAllString(target.ReplaceAllString(lowered, ""), "@shader")
	out := pipe(t, standInTypes+withStandIns(shader)+h.globals.String()+h.finder("byID", h.byID.String())+h.finder("bySpace", h.bySpace.String())+
		"define i32 @main() {\n"+h.dispatch(entry[2], d.Dispatch.Groups)+h.main.String()+"  ret i32 0\n}\n", "lli-22", "-O0")
	for _, r := range bound {
		b := d.buffer(r.Name)
		for _, data := range b.elements {
			out = out[copy(data, out):]
			if r.HasCounter {
				b.counters = append(b.counters, binary.LittleEndian.Uint32(out))
			}
			out = out[4:]
		}
	}
}

func pipe(t *testing.T, input, tool string, args ...string) []byte {
	t.Helper()
	var messages bytes.Buffer
	command := exec.Command(judge.Tool(t, tool), args...)
	command.Stdin, command.Stderr = strings.NewReader(input), &messages
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%.2000s", tool, err, messages.String())
	}
	return out
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// checkBuffers runs a lowered shader, and compares its buffers with what a description expects.
func checkBuffers(t *testing.T, lowered, path string) {
	t.Helper()
	text := readFile(t, path)
	d := readDescription(t, text)
	execute(t, lowered, d)
	for _, r := range d.Results {
		r.check(t, d)
	}
	if len(d.Results) == 0 {
		pipe(t, d.dump(), "FileCheck-22", path)
	}
}

func TestParticlesGiveTheirBuffer(t *testing.T) {
	dir := judge.Shared(t, "cases/dxil")
	for _, form := range []string{"raw", "optimized"} {
		for _, model := range []string{"6.0", "6.5", "6.6"} {
			source := strings.Replace(readFile(t, filepath.Join(dir, "particles."+form+".ll")), "shadermodel6.5", "shadermodel"+model, 1)
			lowered := mustLower(t, source)
			expect(t, lowered, "alloca [4 x i32]", "alloca [8 x i32]", "no %struct", "no memcpy", "no i8, ptr", "no llvm.dx")
			checkBuffers(t, lowered, filepath.Join(dir, "particles.yaml"))
		}
	}
}

// unlikeAGPU names the shaders whose results depend on how a GPU's plain instructions differ from a CPU's.
var unlikeAGPU = map[string]string{
	"Basic-idiv-edges":           "a division by zero traps here",
	"Feature-HLSLLib-degrees.32": "fmul does not flush denormals here",
}

// TestShaderSuite lowers each shader as clang leaves it and as LLVM optimizes it. It runs those whose
// threads can go one after another.
func TestShaderSuite(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(judge.Shared(t, "suites/shaders"), "*.ll"))
	for i, path := range paths {
		name, yaml := strings.TrimSuffix(filepath.Base(path), ".ll"), strings.TrimSuffix(path, ".ll")+".yaml"
		check := func(t *testing.T, source string) {
			lowered := mustLower(t, source)
			switch {
			case strings.Contains(lowered, "@dx.op.wave") || strings.Contains(lowered, "@dx.op.barrier"):
				t.Skip("its threads work together")
			case unlikeAGPU[name] != "":
				t.Skip(unlikeAGPU[name])
			case strings.Contains(readFile(t, yaml), "RootParameters"):
				t.Skip("its root signature binds the buffers")
			}
			checkBuffers(t, lowered, yaml)
		}
		t.Run(name, func(t *testing.T) {
			if t.Parallel(); *everyShader || i%8 == 0 {
				check(t, readFile(t, path))
			} else {
				mustLower(t, readFile(t, path))
			}
		})
		if *everyShader && name != "Feature-ResourceControlFlow-divergent-dynamic" { // LLVM makes a phi there that its verifier refuses
			t.Run(name+"-O3", func(t *testing.T) {
				t.Parallel()
				check(t, string(pipe(t, readFile(t, path), "opt-22", "-S", "-O3")))
			})
		}
	}
}
