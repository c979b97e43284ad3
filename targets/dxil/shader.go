package dxil

import (
	"fmt"
	"iter"
	"slices"
	"strconv"

	"splinter/core/analysis"
	"splinter/core/diag"
	"splinter/core/intrinsic"
	"splinter/core/ir"
	"splinter/core/irbuild"
	"splinter/core/pass"
	"splinter/core/passes/cleanup"
	"splinter/core/passes/scalarize"
)

// shader is the state of one run of the back end.
type shader struct {
	c *pass.Context
	m *ir.Module
	f *ir.Function    // the function that a stage is working on
	b irbuild.Builder // stands before the instruction being lowered, which errors point at

	profile
	unoptimized bool
	roots       []*ir.Global // the entries, and the exports of a library
	members     map[ir.Value]cbufferMember
	resources   []*resource // in the order of the metadata
	bindings    map[binding]*resource
	flags       uint64

	rules      []*rule // by the Sym of a function's name
	lowering   string  // the intrinsic that is being lowered
	declared   map[declaration]*ir.Global
	structs    map[string]ir.Type
	refusals   map[string]bool
	places     []place
	nonUniform []bool
	handles    map[ir.Value]ir.Value // the dx.types.Handle for each handle of the input

	cleanup    cleanup.Pass
	scalarizer scalarize.Pass
	graph      analysis.Graph
	tree       analysis.DomTree
	snapshot   []ir.Value
}

// refuse reports that the current instruction cannot be lowered. It says each thing once.
func (s *shader) refuse(format string, args ...any) { s.refuseAt(s.b.Pos, format, args...) }

func (s *shader) refuseAt(pos diag.Pos, format string, args ...any) {
	if message := fmt.Sprintf(format, args...); !s.refusals[message] {
		s.refusals[message] = true
		s.c.Errorf(pos, "%s", message)
	}
}

// instrs yields the instructions that the function has now, definitions before their uses except
// in phis, with the builder before each. Walks do not nest.
func (s *shader) instrs() iter.Seq[ir.Value] {
	return func(yield func(ir.Value) bool) {
		s.graph.OfFunction(s.f)
		s.tree.Build(&s.graph)
		s.snapshot = s.snapshot[:0]
		for _, b := range slices.Backward(s.tree.Postorder()) {
			s.snapshot = slices.AppendSeq(s.snapshot, s.f.Instrs(b))
		}
		for _, v := range s.snapshot {
			if s.f.Op(v) == ir.OpNone {
				continue
			}
			if s.b.MoveTo(v); !yield(v) {
				return
			}
		}
	}
}

func (s *shader) tidy() {
	if !s.c.Failed() {
		s.cleanup.Run(s.c, s.f)
	}
}

// replace erases an instruction in favour of a value, which is NoValue if it has no result. Once
// something has been refused the function is left as it is.
func (s *shader) replace(old, v ir.Value) {
	if s.c.Failed() {
		return
	}
	if v.IsLocal() && s.f.Name(v) == "" && s.f.TypeOf(v) != ir.Void {
		s.f.TakeName(v, old)
	}
	if s.f.TypeOf(old) != ir.Void {
		s.f.ReplaceAllUses(old, v)
	}
	s.f.Erase(old)
}

func (s *shader) i32(n int64) ir.Value { return s.m.SignedInt(ir.I32, n) }

func (s *shader) i8(n uint64) ir.Value { return s.m.Int(ir.I8, n) }

// add makes no instruction if either side is zero.
func (s *shader) add(x, y ir.Value) ir.Value {
	switch {
	case s.m.IsZero(x):
		return y
	case s.m.IsZero(y):
		return x
	}
	return s.b.Binary(ir.OpAdd, 0, x, y)
}

// resize truncates an integer, or extends it with the given cast.
func (s *shader) resize(v ir.Value, to ir.Type, extend ir.Op) ir.Value {
	if s.m.BitSize(s.f.TypeOf(v)) > s.m.BitSize(to) {
		extend = ir.OpTrunc
	}
	return s.b.Cast(extend, v, to)
}

func (s *shader) bitCast(v ir.Value, to ir.Type) ir.Value { return s.b.Cast(ir.OpBitCast, v, to) }

func (s *shader) field(v ir.Value, i int) ir.Value { return s.b.ExtractValue(v, []uint32{uint32(i)}) }

func (s *shader) isVector(t ir.Type) bool { return s.m.Kind(t) == ir.KindVector }

// lanes counts the scalars of a vector or a scalar.
func (s *shader) lanes(t ir.Type) int {
	if s.isVector(t) {
		return int(s.m.Type(t).Len)
	}
	return 1
}

// lane reads a lane of a vector; a scalar stands for all lanes.
func (s *shader) lane(v ir.Value, i int) ir.Value {
	if !s.isVector(s.f.TypeOf(v)) {
		return v
	}
	return s.b.ExtractElement(v, s.i32(int64(i)))
}

// fromLanes builds a vector, or a scalar, of type t.
func (s *shader) fromLanes(t ir.Type, lane func(i int) ir.Value) ir.Value {
	if !s.isVector(t) {
		return lane(0)
	}
	v := s.m.Poison(t)
	for i := range s.lanes(t) {
		v = s.b.InsertElement(v, lane(i), s.i32(int64(i)))
	}
	return v
}

type declaration struct {
	name string
	typ  ir.Type
}

// callDX calls a dx.op function, or an llvm.dx.* intrinsic that a later stage lowers. A number
// tells the overloads of such an intrinsic apart.
func (s *shader) callDX(name string, effects ir.AttrSet, result ir.Type, args ...ir.Value) ir.Value {
	var buffer [12]ir.Type
	params := buffer[:0]
	for _, arg := range args {
		params = append(params, s.f.TypeOf(arg))
	}
	key := declaration{name, s.m.FunctionType(result, params, false)}
	g := s.declared[key]
	if g == nil || g.Name == 0 {
		if taken := s.m.Lookup(s.m.Sym(name)); taken != nil && !intrinsic.IsTarget(name) {
			s.refuseAt(taken.Pos, "@%s is a name that DXIL reserves", name)
		}
		g = s.m.DeclareFunction(s.freeName(name), key.typ, s.m.NewAttrList([]ir.AttrSet{effects}))
		if intrinsic.IsTarget(name) {
			intrinsic.Adopt(s.m, g)
		}
		s.declared[key] = g
	}
	return s.b.Call(g, args)
}

func (s *shader) freeName(name string) string {
	free := name
	for n := 1; s.m.Lookup(s.m.Sym(free)) != nil; n++ {
		free = name + "." + strconv.Itoa(n)
	}
	return free
}

// effects returns the attributes of a function that accesses memory so.
func (s *shader) effects(access ir.Access) ir.AttrSet {
	attrs := []ir.Attr{{Kind: ir.AttrNoUnwind}, {Kind: ir.AttrWillReturn}, {Kind: ir.AttrMemory, Value: uint64(ir.Everywhere(access))}}
	if access&ir.Writes != 0 {
		attrs = attrs[:1]
	}
	return s.m.NewAttrSet(attrs)
}

// namedStruct returns the struct type with a name, and makes it if this run has not.
func (s *shader) namedStruct(name string, fields ...ir.Type) ir.Type {
	if t := s.structs[name]; t != ir.NoType {
		return t
	}
	t := s.newStruct(name, fields...)
	s.structs[name] = t
	return t
}

// newStruct makes a struct type. One of the input that has the name loses it.
func (s *shader) newStruct(name string, fields ...ir.Type) ir.Type {
	sym := s.m.Sym(name)
	for t := range ir.Type(s.m.NumTypes()) {
		if info := s.m.Type(t); info.Identified && info.Name == sym {
			info.Name = 0
		}
	}
	t := s.m.NewStruct(sym)
	s.m.SetBody(t, fields, false)
	return t
}

// newGlobal adds a variable.
func (s *shader) newGlobal(name string, t ir.Type, space uint32) *ir.Global {
	g := s.m.NewGlobal(s.m.Sym(s.freeName(name)), space)
	g.Kind, g.ValueType = ir.GlobalVariable, t
	s.m.Globals = append(s.m.Globals, g)
	return g
}

func (s *shader) scalarize() {
	s.unfoldConstants()
	s.scalarizer.ScalarsOnly = true
	s.scalarizer.Run(s.c, s.f)
	s.tidy()
}
