package pipeline_test

import (
	"strings"
	"testing"

	"splinter/core/pipeline"
)

func spell(steps []pipeline.Step) string {
	var words []string
	for _, step := range steps {
		words = append(words, step.Pass.Name+"<"+strings.Join(step.Options, ";")+">")
	}
	return strings.Join(words, ",")
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"":                                       "",
		"sroa , mem2reg":                         "sroa<>,mem2reg<>",
		"sroa<preserve-cfg;decompose-structs>":   "sroa<preserve-cfg;decompose-structs>",
		"module(function(sroa),require<aa>),dce": "sroa<>,dce<>",
		"function<eager-inv>(mem2reg,verify)":    "mem2reg<>,verify<>",
	} {
		if steps, err := pipeline.Parse(text); err != nil || spell(steps) != want {
			t.Errorf("%q: got %q, %v", text, spell(steps), err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"sora":                          "did you mean 'sroa'?",
		"sroa<preserve-cgf>":            "did you mean 'preserve-cfg'?",
		"sroa<preserve-cfg;modify-cfg>": "contradict",
		"mem2reg<x>":                    "it takes none",
		"sroa,instcombine":              `"instcombine" is not in Splinter; the nearest that it has is -passes=instsimplify`,
		"default<O2>":                   `"default" is not in Splinter`,
		"function(sroa":                 "closing ')'",
		"sroa<":                         "closing '>'",
		"sroa)":                         `unexpected ")"`,
		"sroa,":                         `unexpected ","`,
		strings.Repeat("sroa,", 5000):   "at most 1000 passes",
	} {
		if _, err := pipeline.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestEveryPipelineThatIsOfferedExists(t *testing.T) {
	offered := []string{}
	for _, preset := range pipeline.Presets {
		offered = append(offered, preset.Passes)
	}
	for _, lacking := range []string{"O2", "instcombine", "gvn", "ipsccp", "jump-threading", "bdce", "globalopt", "module-inline", "argpromotion"} {
		_, nearest, _ := strings.Cut(pipeline.Lacking(lacking).Error(), "-passes=")
		offered = append(offered, nearest)
	}
	for _, text := range offered {
		if _, err := pipeline.Parse(text); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("module(function(sroa<preserve-cfg;>),require<aa>),scalarizer<min-bits=16>")
	f.Fuzz(func(t *testing.T, text string) {
		if steps, err := pipeline.Parse(text); err == nil {
			if again, err := pipeline.Parse(spell(steps)); err != nil || spell(again) != spell(steps) {
				t.Fatalf("%q reads back as %q, %v", spell(steps), spell(again), err)
			}
		}
	})
}
