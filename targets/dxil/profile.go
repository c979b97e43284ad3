package dxil

import (
	"strconv"
	"strings"

	"splinter/core/diag"
	"splinter/core/ir"
)

const maxMinor = 8

// profile is what the triple, the module flags and the entries' attributes ask for.
type profile struct {
	minor        int // of the shader model 6.minor, and of DXIL 1.minor
	isLibrary    bool
	native16     bool
	mayAlias     bool
	validatorTag ir.MD
	entries      []entry
}

type entry struct {
	function *ir.Global
	threads  [3]int64
	waveSize [3]int64 // least, most and preferred; 0 where not stated
}

func (s *shader) readProfile() {
	s.refusals, s.declared, s.structs = map[string]bool{}, map[declaration]*ir.Global{}, map[string]ir.Type{}
	s.readTriple()
	s.native16, s.mayAlias = s.isFlagSet("dx.nativelowprec"), s.isFlagSet("dx.resmayalias")
	if version := s.m.Named("dx.valver"); version != nil && len(version.Nodes) > 0 {
		s.validatorTag = version.Nodes[0]
	}
	if layout := s.m.Layout(); layout.BigEndian || layout.AllocaSpace != 0 {
		s.refuse("the data layout is not DXIL's")
	}
	for _, g := range s.m.Globals {
		if !g.HasBody {
			continue
		}
		s.enter(g)
		s.stripFunction()
		if stage, ok := s.m.StringAttr(s.m.AttrsAt(g.Attrs, ir.FnSlot), "hlsl.shader"); ok {
			s.addEntry(g, stage)
		} else if s.isLibrary && g.Linkage == ir.External && g.Visibility != ir.Hidden {
			s.roots = append(s.roots, g)
		}
	}
	s.checkRoots()
}

func (s *shader) isFlagSet(name string) bool {
	n, _ := s.m.UintOf(s.m.Flag(name).Const())
	return n != 0
}

func (s *shader) readTriple() {
	_, model, _ := strings.Cut(s.m.Triple, "-shadermodel")
	model, stage, _ := strings.Cut(model, "-")
	minor, err := strconv.Atoi(strings.TrimPrefix(model, "6."))
	s.minor, s.isLibrary = minor, stage == "library" || stage == ""
	switch {
	case err != nil || !strings.HasPrefix(model, "6.") || minor < 0 || minor > maxMinor:
		s.refuse("the triple %q must name a shader model from 6.0 to 6.8, as in dxil-unknown-shadermodel6.5-compute", s.m.Triple)
	case !s.isLibrary && stage != "compute":
		s.refuse("%s shaders are not supported: only compute shaders and libraries are", stage)
	}
}

func (s *shader) checkRoots() {
	switch constructors := s.m.Lookup(s.m.Sym("llvm.global_ctors")); {
	case s.c.Failed():
	case len(s.roots) == 0:
		s.refuseAt(diag.NoPos, `there is no entry point: no function has the attribute "hlsl.shader"="compute"`)
	case !s.isLibrary && len(s.roots) > 1:
		s.refuseAt(s.roots[1].Pos, "a compute shader has one entry point, and this is a second")
	case constructors != nil && len(s.roots) > len(s.entries):
		s.refuseAt(constructors.Pos, "global constructors are not supported in a library that exports functions")
	}
}

func (s *shader) addEntry(g *ir.Global, stage string) {
	e, attrs := entry{function: g}, s.m.AttrsAt(g.Attrs, ir.FnSlot)
	threads, _ := s.m.StringAttr(attrs, "hlsl.numthreads")
	waveSize, hasWaveSize := s.m.StringAttr(attrs, "hlsl.wavesize")
	switch name := s.m.Str(g.Name); {
	case stage != "compute":
		s.refuseAt(g.Pos, "%s shaders are not supported: only compute shaders and libraries are", stage)
	case g.ValueType != s.m.FunctionType(ir.Void, nil, false):
		s.refuseAt(g.Pos, "the entry point @%s must take no arguments and return void", name)
	case !readTriplet(threads, &e.threads) || min(e.threads[0], e.threads[1], e.threads[2]) < 1:
		s.refuseAt(g.Pos, `the entry point @%s needs its group size, as in "hlsl.numthreads"="64,1,1"`, name)
	case e.threads[2] > 64 || e.threads[0]*e.threads[1]*e.threads[2] > 1024:
		s.refuseAt(g.Pos, "a thread group has at most 1024 threads, and at most 64 along z")
	case hasWaveSize && (!readTriplet(waveSize, &e.waveSize) || s.minor < 6 || e.waveSize[1] != 0 && s.minor < 8):
		s.refuseAt(g.Pos, "a wave size is three numbers; it needs shader model 6.6, and a range needs 6.8")
	}
	s.unoptimized = s.unoptimized || s.m.HasAttr(g.Attrs, ir.FnSlot, ir.AttrOptNone)
	s.entries, s.roots = append(s.entries, e), append(s.roots, g)
}

func readTriplet(text string, into *[3]int64) bool {
	fields := strings.Split(text, ",")
	for i := 0; i < len(fields) && len(fields) == len(into); i++ {
		n, err := strconv.ParseUint(fields[i], 10, 16)
		if err != nil {
			return false
		}
		into[i] = int64(n)
	}
	return len(fields) == len(into)
}

// stripFunction drops debug information and attached metadata, which DXIL spells differently or not
// at all, but for the hints on branches.
func (s *shader) stripFunction() {
	f, m := s.f, s.m
	hint, renamed := m.KindNamed("hlsl.controlflow.hint"), m.KindNamed("dx.controlflow.hints")
	f.Global.Attach = 0
	for b := range f.Blocks() {
		for v := range f.Instrs(b) {
			in := f.Instr(v)
			old := m.NodeOperands(m.Attached(in.Attach, hint))
			in.Loc, in.Attach = 0, 0
			if len(old) == 2 && old[1].IsConst() && in.Op.IsTerminator() {
				in.Attach = m.WithAttached(0, renamed, m.Tuple(ir.StringMD(m.Sym("dx.controlflow.hints")), old[1]))
			}
			if in.Op.IsDebug() {
				f.Erase(v)
			}
		}
	}
}
