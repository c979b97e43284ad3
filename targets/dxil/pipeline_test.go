package dxil_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"splinter/core/eval"
	"splinter/core/ir"
)

// description is a shader's inputs and expected results, in the offload test suite's format.
type description struct {
	Dispatch struct {
		Groups []int `yaml:"DispatchGroupCount"`
	} `yaml:"DispatchParameters"`
	Buffers []*buffer `yaml:"Buffers"`
	Sets    []struct {
		Resources []descriptor `yaml:"Resources"`
	} `yaml:"DescriptorSets"`
	Results []result `yaml:"Results"`
}

type descriptor struct {
	Name       string `yaml:"Name"`
	Kind       string `yaml:"Kind"`
	HasCounter bool   `yaml:"HasCounter"`
	Binding    struct {
		Register int `yaml:"Register"`
		Space    int `yaml:"Space"`
	} `yaml:"DirectXBinding"`
}

type result struct {
	Actual   string  `yaml:"Actual"`
	Expected string  `yaml:"Expected"`
	Rule     string  `yaml:"Rule"`
	ULPs     uint64  `yaml:"ULPT"`
	Epsilon  float64 `yaml:"Epsilon"`
}

type buffer struct {
	Name      string    `yaml:"Name"`
	Format    string    `yaml:"Format"`
	Channels  int       `yaml:"Channels"`
	Stride    int       `yaml:"Stride"`
	ArraySize int       `yaml:"ArraySize"`
	FillSize  int       `yaml:"FillSize"`
	FillValue string    `yaml:"FillValue"`
	Data      yaml.Node `yaml:"Data"`

	elements [][]byte // one for each register
	counters []uint32
}

func readDescription(t *testing.T, text string) *description {
	t.Helper()
	var d description
	if err := yaml.Unmarshal([]byte(text), &d); err != nil {
		t.Fatal(err)
	}
	for _, b := range d.Buffers {
		for i := range max(1, b.ArraySize) {
			var bytes []byte
			for len(bytes) < b.FillSize {
				bytes = b.appendValue(bytes, b.FillValue)
			}
			values := b.Data.Content
			if len(values) > 0 && values[0].Kind == yaml.SequenceNode {
				values = values[i].Content
			}
			for _, v := range values {
				bytes = b.appendValue(bytes, v.Value)
			}
			b.elements = append(b.elements, bytes)
		}
	}
	return &d
}

func (d *description) buffer(name string) *buffer {
	for _, b := range d.Buffers {
		if b.Name == name {
			return b
		}
	}
	return nil
}

// width returns the bytes of one value.
func (b *buffer) width() int {
	switch {
	case strings.HasSuffix(b.Format, "16"):
		return 2
	case strings.HasSuffix(b.Format, "64"):
		return 8
	}
	return 4
}

func (b *buffer) floatType() ir.Type {
	return map[int]ir.Type{2: ir.Half, 4: ir.Float, 8: ir.Double}[b.width()]
}

func (b *buffer) appendValue(bytes []byte, text string) []byte {
	word, err := strconv.ParseUint(text, 0, 64)
	if err != nil {
		signed, _ := strconv.ParseInt(text, 0, 64)
		word = uint64(signed)
	}
	if b.Format == "Float32" || b.Format == "Float64" {
		if strings.Contains(text, "0x") && !strings.ContainsAny(text, "pP") {
			text += "p0"
		}
		value, _ := strconv.ParseFloat(strings.Replace(text, "-nan", "nan", 1), 64)
		word = eval.EncodeFloat(b.floatType(), value)
	}
	return binary.LittleEndian.AppendUint64(bytes, word)[:len(bytes)+b.width()]
}

func (b *buffer) words(element int) (words []uint64) {
	for bytes := b.elements[element]; len(bytes) >= b.width(); bytes = bytes[b.width():] {
		var word [8]byte
		copy(word[:], bytes[:b.width()])
		words = append(words, binary.LittleEndian.Uint64(word[:]))
	}
	return words
}

func (r result) check(t *testing.T, d *description) {
	t.Helper()
	actual, expected := d.buffer(r.Actual), d.buffer(r.Expected)
	for element := range expected.elements {
		view := *expected
		view.elements = actual.elements
		got, want := view.words(element), expected.words(element)
		for i := range max(len(got), len(want)) {
			if len(got) != len(want) || !r.accepts(expected.floatType(), got[i], want[i]) {
				t.Fatalf("%s differs at %d:\n got %x\nwant %x", r.Actual, i, got, want)
			}
		}
	}
}

func (r result) accepts(t ir.Type, got, want uint64) bool {
	x, y := eval.DecodeFloat(t, got), eval.DecodeFloat(t, want)
	switch {
	case r.Rule == "BufferExact":
		return got == want
	case x == y || math.IsNaN(x) && math.IsNaN(y):
		return true
	case t == ir.Float && x == 0 && math.Abs(y) < 0x1p-126: // a GPU may flush denormals
		return true
	case r.Rule == "BufferFloatULP":
		sign := eval.EncodeFloat(t, math.Copysign(0, -1))
		if (got^want)&sign != 0 {
			return got&^sign+want&^sign <= r.ULPs
		}
		return max(got, want)-min(got, want) <= r.ULPs
	}
	return math.Abs(x-y) < r.Epsilon
}

// dump prints the buffers as the suite's CHECK lines expect them.
func (d *description) dump() string {
	var out strings.Builder
	for _, b := range d.Buffers {
		fmt.Fprintf(&out, "- Name: %s\n  Format: %s\n", b.Name, b.Format)
		for i, n := range []int{b.Channels, b.Stride, b.ArraySize} {
			if n != 0 {
				fmt.Fprintf(&out, "  %s: %d\n", []string{"Channels", "Stride", "ArraySize"}[i], n)
			}
		}
		prefix := "Data: "
		if b.ArraySize > 1 {
			if prefix = "- "; b.counters != nil {
				fmt.Fprintf(&out, "  Counters: [ %s ]\n", strings.ReplaceAll(strings.Trim(fmt.Sprint(b.counters), "[]"), " ", ", "))
			}
			out.WriteString("  Data:\n")
		} else if b.counters != nil {
			fmt.Fprintf(&out, "  Counter: %d\n", b.counters[0])
		}
		for element := range b.elements {
			var values []string
			for _, word := range b.words(element) {
				values = append(values, b.spell(word))
			}
			fmt.Fprintf(&out, "  %s[ %s ]\n", prefix, strings.Join(values, ", "))
		}
	}
	return out.String()
}

func (b *buffer) spell(word uint64) string {
	switch {
	case strings.HasPrefix(b.Format, "Hex") || b.Format == "Float16":
		return fmt.Sprintf("0x%X", word)
	case strings.HasPrefix(b.Format, "Float"):
		return fmt.Sprintf("%.6g", eval.DecodeFloat(b.floatType(), word))
	case strings.HasPrefix(b.Format, "Int"):
		return strconv.FormatInt(eval.SignExtend(word, uint32(8*b.width())), 10)
	}
	return strconv.FormatUint(word, 10)
}
