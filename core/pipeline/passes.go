package pipeline

import (
	"slices"
	"strings"

	"splinter/core/ir"
	"splinter/core/pass"
	"splinter/core/passes/adce"
	"splinter/core/passes/dce"
	"splinter/core/passes/debugify"
	"splinter/core/passes/earlycse"
	"splinter/core/passes/globaldce"
	"splinter/core/passes/inline"
	"splinter/core/passes/promote"
	"splinter/core/passes/scalarize"
	"splinter/core/passes/scalarrepl"
	"splinter/core/passes/sccp"
	"splinter/core/passes/simplify"
	"splinter/core/passes/simplifycfg"
	"splinter/core/passes/sroa"
)

// Passes is the table of passes.
var Passes = []Pass{
	{
		Name:    "mem2reg",
		Summary: "promote allocas that are only loaded and stored to registers",
		New:     func(*ir.Module, Options) pass.Function { return promote.New() },
	},
	{
		Name:    "sroa",
		Title:   "SROA",
		Summary: "split allocas by how they are accessed, then promote the parts",
		Options: []Option{
			{Name: "modify-cfg", Summary: "may add blocks (the default)", Against: "preserve-cfg"},
			{Name: "preserve-cfg", Summary: "never add blocks", Against: "modify-cfg"},
			{Name: "decompose-structs", Summary: "also split structs by member under variable indices (the default for DXIL)", Against: "no-decompose-structs"},
			{Name: "no-decompose-structs", Summary: "do not split by member", Against: "decompose-structs"},
		},
		New: func(m *ir.Module, options Options) pass.Function {
			shader := strings.HasPrefix(m.Triple, "dxil") && !options.Has("no-decompose-structs")
			return sroa.New(sroa.Options{
				PreserveCFG:      options.Has("preserve-cfg"),
				DecomposeStructs: shader || options.Has("decompose-structs"),
			})
		},
	},
	{
		Name:    "scalarrepl",
		Summary: "LLVM's earlier SROA: split allocas by their type, and turn unions into integers",
		Options: scalarreplOptions,
		New:     func(_ *ir.Module, options Options) pass.Function { return newScalarrepl(options, false) },
	},
	{
		Name:    "scalarrepl-ssa",
		Summary: "scalarrepl, reusing the phis that are there",
		Options: scalarreplOptions,
		New:     func(_ *ir.Module, options Options) pass.Function { return newScalarrepl(options, true) },
	},
	{
		Name:    "scalarizer",
		Title:   "Scalarizer",
		Summary: "compute vectors one lane at a time",
		Options: []Option{
			{Name: "load-store", Summary: "also split loads and stores", Against: "no-load-store"},
			{Name: "no-load-store", Summary: "leave loads and stores whole (the default)", Against: "load-store"},
			{Name: "variable-insert-extract", Summary: "make selects of a variable index into a vector (the default)", Against: "no-variable-insert-extract"},
			{Name: "no-variable-insert-extract", Summary: "leave a variable index into a vector", Against: "variable-insert-extract"},
			{Name: "min-bits=N", Summary: "keep narrow lanes together in vectors of up to N bits"},
		},
		New: func(_ *ir.Module, options Options) pass.Function {
			return &scalarize.Pass{Options: scalarize.Options{
				LoadStore:           options.Has("load-store"),
				KeepVariableIndices: options.Has("no-variable-insert-extract"),
				MinBits:             options.Number("min-bits", 0),
			}}
		},
	},
	{
		Name:    "dce",
		Summary: "erase unused instructions that have no effect",
		New:     func(*ir.Module, Options) pass.Function { return &dce.Eraser{} },
	},
	{
		Name:    "adce",
		Summary: "erase all code and branches that no effect depends on",
		New:     func(*ir.Module, Options) pass.Function { return &adce.Pass{} },
	},
	{
		Name:      "sccp",
		Summary:   "propagate constants and ranges along the edges that can be taken",
		NewModule: func(*ir.Module, Options) pass.Module { return &sccp.Pass{} },
	},
	{
		Name:    "simplifycfg",
		Title:   "SimplifyCFG",
		Summary: "merge and remove blocks, and turn short branches into selects",
		New:     func(*ir.Module, Options) pass.Function { return &simplifycfg.Pass{} },
	},
	{
		Name:    "instsimplify",
		Summary: "replace instructions by constants or by values that exist already",
		New:     func(*ir.Module, Options) pass.Function { return &simplify.Pass{} },
	},
	{
		Name:    "early-cse",
		Title:   "EarlyCSE",
		Summary: "reuse equal computations and loads, and forward stores",
		New:     func(*ir.Module, Options) pass.Function { return &earlycse.Pass{} },
	},
	{
		Name:      "inline",
		Summary:   "replace calls that are cheap enough by the bodies of their functions",
		NewModule: func(*ir.Module, Options) pass.Module { return inline.ByCost{} },
	},
	{
		Name:      "always-inline",
		Summary:   "inline the calls that are marked alwaysinline",
		NewModule: func(*ir.Module, Options) pass.Module { return inline.Always{} },
	},
	{
		Name:      "globaldce",
		Summary:   "remove functions and variables that nothing needs",
		NewModule: func(*ir.Module, Options) pass.Module { return globaldce.Pass{} },
	},
	{
		Name:      "debugify",
		Summary:   "give every instruction a line, and every value a variable",
		NewModule: func(*ir.Module, Options) pass.Module { return debugify.Apply{} },
	},
	{
		Name:      "check-debugify",
		Summary:   "list the lines and variables from debugify that are gone",
		NewModule: func(*ir.Module, Options) pass.Module { return debugify.Check{} },
	},
	{Name: "verify", Summary: "check the rules of the language"},
}

var scalarreplOptions = []Option{
	{Name: "max-bytes=N", Summary: "split no larger alloca (128 by default)"},
	{Name: "max-elements=N", Summary: "split no struct or array of more elements (32 by default)"},
}

func newScalarrepl(options Options, reusePhis bool) pass.Function {
	return scalarrepl.New(scalarrepl.Options{
		MaxBytes:    options.Number("max-bytes", scalarrepl.DefaultMaxBytes),
		MaxElements: options.Number("max-elements", scalarrepl.DefaultMaxElements),
		ReusePhis:   reusePhis,
	})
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
	{"scalarrepl", "The earlier SROA"},
}

// Find returns the pass with a name, or nil.
func Find(name string) *Pass {
	if i := slices.IndexFunc(Passes, func(p Pass) bool { return p.Name == name }); i >= 0 {
		return &Passes[i]
	}
	return nil
}
