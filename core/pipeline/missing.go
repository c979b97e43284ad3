package pipeline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"splinter/core/diag"
)

// missing lists passes of LLVM that people reach for and Splinter lacks, with the nearest pipeline
// that it has. That is only ever suggested: nothing else runs under LLVM's name.
var missing = []struct{ names, nearest string }{
	{"default lto lto-pre-link thinlto thinlto-pre-link O0 O1 O2 O3 Os Oz", "sroa,early-cse,simplifycfg,inline,sroa,sccp,instsimplify,adce,simplifycfg"},
	{"instcombine aggressive-instcombine reassociate vector-combine constprop", "instsimplify"},
	{"gvn newgvn gvn-hoist dse memcpyopt", "early-cse"},
	{"ipsccp correlated-propagation constraint-elimination", "sccp"},
	{"jump-threading lower-switch mergereturn", "simplifycfg"},
	{"bdce", "adce"},
	{"globalopt strip-dead-prototypes deadargelim", "globaldce"},
	{"module-inline inliner-wrapper partial-inliner", "inline"},
	{"argpromotion", "sroa"},
}

// Unknown explains a name that is not in the table of passes.
func Unknown(name string) error {
	if err := Lacking(name); err != nil {
		return err
	}
	var names []string
	for _, p := range Passes {
		names = append(names, p.Name)
	}
	return fmt.Errorf("unknown pass name %q%s", name, cmp.Or(diag.Suggest(name, names), "; Splinter has "+strings.Join(names, ", ")))
}

// Lacking returns the refusal of a well-known pass or level of LLVM that Splinter lacks, or nil for any other name.
func Lacking(name string) error {
	for _, row := range missing {
		if slices.Contains(strings.Fields(row.names), name) {
			return fmt.Errorf("LLVM's %q is not in Splinter; the nearest that it has is -passes=%s", name, row.nearest)
		}
	}
	return nil
}
