// Package pipeline holds the table of passes, reads -passes= text, and runs the result.
package pipeline

import (
	"slices"
	"strings"

	"splinter/core/ir"
	"splinter/core/pass"
	"splinter/core/passes/promote"
	"splinter/core/passes/sroa"
)

// Pass is one row of the table of passes. Help texts and menus come from it.
type Pass struct {
	Name    string
	Summary string
	Options []Option
	// New makes the pass for one run, given the names of the chosen options. It is nil for verify.
	New func(m *ir.Module, options []string) pass.Function
}

// Option is a word that may stand between a pass's angle brackets.
type Option struct {
	Name    string
	Summary string
	// Against names the option that this one contradicts.
	Against string
}

// Passes is the table of passes.
var Passes = []Pass{
	{
		Name:    "mem2reg",
		Summary: "promote allocas that are only loaded and stored to registers",
		New:     func(*ir.Module, []string) pass.Function { return promote.New() },
	},
	{
		Name:    "sroa",
		Summary: "split allocas by how they are accessed, then promote the parts",
		Options: []Option{
			{"modify-cfg", "may add blocks (the default)", "preserve-cfg"},
			{"preserve-cfg", "never add blocks", "modify-cfg"},
			{"decompose-structs", "also split structs by member under variable indices (the default for DXIL)", "no-decompose-structs"},
			{"no-decompose-structs", "do not split by member", "decompose-structs"},
		},
		New: func(m *ir.Module, options []string) pass.Function {
			shader := strings.HasPrefix(m.Triple, "dxil") && !slices.Contains(options, "no-decompose-structs")
			return sroa.New(sroa.Options{
				PreserveCFG:      slices.Contains(options, "preserve-cfg"),
				DecomposeStructs: shader || slices.Contains(options, "decompose-structs"),
			})
		},
	},
	{Name: "verify", Summary: "check the rules of the language"},
}

// Preset is a pipeline that is worth a place in a menu.
type Preset struct{ Passes, Summary string }

// Presets are the pipelines that the page offers.
var Presets = []Preset{
	{"", "No passes"},
	{"mem2reg", "Promote to registers"},
	{"sroa", "SROA"},
	{"sroa<preserve-cfg>", "SROA, keeping the CFG"},
	{"sroa<decompose-structs>", "SROA and struct decomposition"},
}

// Find returns the pass with a name, or nil.
func Find(name string) *Pass {
	if i := slices.IndexFunc(Passes, func(p Pass) bool { return p.Name == name }); i >= 0 {
		return &Passes[i]
	}
	return nil
}
