package dxil

import (
	"slices"
	"strings"

	"splinter/core/intrinsic"
	"splinter/core/ir"
)

const (
	counterHandle = "llvm.dx.resource.counterhandlefromimplicitbinding"
	updateCounter = "llvm.dx.resource.updatecounter"
)

// lowering makes the value of a call from its arguments.
type lowering func(s *shader, call ir.Value, args []ir.Value) ir.Value

// rule says how an intrinsic is lowered: by expansion into others, or to dx.op calls.
type rule struct {
	name string
	// shapes lists the types that the intrinsic may have, which no one else checks for llvm.dx.*.
	// Each is a result, a colon and arguments, in scalarLetters and these:
	//
	//	F  N  T   the overloaded scalar or vector: of floats, of integers, of either
	//	E         its scalar;  B  I  D  its lanes as i1, i32, double;  P  two of I in a struct
	//	H  p      a handle, a pointer;  L  a struct of T and i1;  R  a cbuffer row;  4  four i32
	shapes string
	expand lowering
	lower  lowering
}

var rules []rule

// The table is filled in here because the lowerings themselves look rules up.
func init() { rules = slices.Concat(directRules(), expansionRules(), resourceRules()) }

var noRule = &rule{}

// ruleOf returns the rule for the intrinsic that v calls, or nil.
func (s *shader) ruleOf(v ir.Value) *rule {
	g := s.f.CalledFunction(v)
	if g == nil || s.f.Op(v) != ir.OpCall {
		return nil
	}
	if s.rules = ir.Extend(s.rules, int(g.Name)+1); s.rules[g.Name] == nil {
		s.rules[g.Name] = findRule(s.m.Str(g.Name))
	}
	if s.rules[g.Name] == noRule {
		return nil
	}
	return s.rules[g.Name]
}

// findRule matches a name with any overloaded types after it. Those start with a digit, or with a
// letter and a digit, or name a struct or a target type; so thread.id does not match thread.id.in.group.
func findRule(name string) *rule {
	for i := range rules {
		suffix, found := strings.CutPrefix(name, rules[i].name)
		if found && (suffix == "" || suffix[0] == '.' && isOverloadSuffix(suffix[1:])) {
			return &rules[i]
		}
	}
	return noRule
}

func isOverloadSuffix(suffix string) bool {
	digit := strings.IndexAny(suffix, "0123456789")
	return digit == 0 || digit == 1 || strings.HasPrefix(suffix, "tdx.") || strings.HasPrefix(suffix, "s_") || strings.HasPrefix(suffix, "sl_")
}

func (s *shader) calleeName(call ir.Value) string {
	return intrinsic.BaseName(s.f.Name(s.f.Callee(call)))
}

// checkCalls refuses the calls that no rule lowers, before their arguments could be blamed instead.
func (s *shader) checkCalls() {
	for v := range s.instrs() {
		switch r := s.ruleOf(v); {
		case r != nil:
			s.checkShape(v, r)
		case !s.f.Op(v).IsCall():
		case s.f.CalledFunction(v) == nil:
			s.refuse("DXIL has no indirect calls or inline assembly")
		case strings.HasPrefix(s.calleeName(v), intrinsic.Prefix):
			s.refuse("the intrinsic %s cannot be lowered to DXIL", s.calleeName(v))
		default:
			s.refuse("@%s is not defined, and a shader is not linked with anything", s.calleeName(v))
		}
	}
}

func (s *shader) checkShape(call ir.Value, r *rule) {
	if s.fits(call, r) {
		return
	}
	for _, v := range append(slices.Clip(s.f.CallArgs(call)), call) {
		if _, ok := s.bufferOf(s.f.TypeOf(v)); !ok && s.m.Kind(s.f.TypeOf(v)) == ir.KindTarget {
			s.refuse("resources of type %s are not supported: only buffers and cbuffers are", s.m.TypeString(s.f.TypeOf(v)))
			return
		}
	}
	s.refuse("%s cannot be lowered with the type %s", r.name, s.m.TypeString(s.f.Instr(call).ElemType))
}

func (s *shader) fits(call ir.Value, r *rule) bool {
	signature := s.m.Type(s.f.Instr(call).ElemType)
	for shape := range strings.FieldsSeq(r.shapes) {
		if len(shape)-2 != len(signature.Members) || signature.Variadic {
			continue
		}
		// The arguments go first, as they more often fix the overloaded type.
		overload, ok := ir.NoType, true
		for i, t := range signature.Members {
			ok = ok && s.matches(shape[2+i], t, &overload)
		}
		if ok && s.matches(shape[0], signature.Elem, &overload) {
			return true
		}
	}
	return false
}

func (s *shader) matches(letter byte, t ir.Type, overload *ir.Type) bool {
	m, info := s.m, s.m.Type(t)
	if strings.IndexByte("FNTBID", letter) >= 0 && *overload == ir.NoType && (s.isData(t) || m.Scalar(t) == ir.I1 && !info.Scalable) {
		*overload = t
	}
	isStruct := func(fields ...ir.Type) bool { return info.Kind == ir.KindStruct && slices.Equal(info.Members, fields) }
	switch letter {
	case 'F', 'N', 'T':
		return t == *overload && (letter == 'T' || (letter == 'F') == (m.ScalarKind(t) == ir.KindFloat))
	case 'E':
		return t == m.Scalar(*overload)
	case 'B', 'I', 'D':
		return t == m.WithScalar(*overload, scalarNamed(letter-'A'+'a'))
	case 'P':
		return isStruct(m.WithScalar(*overload, ir.I32), m.WithScalar(*overload, ir.I32))
	case 'H':
		_, ok := s.bufferOf(t)
		return ok
	case 'p':
		return info.Kind == ir.KindPointer
	case 'L':
		return isStruct(m.ElementType(t, 0), ir.I1) && s.isData(info.Members[0])
	case 'R':
		first := m.ElementType(t, 0)
		return isNumber(first) && isStruct(slices.Repeat([]ir.Type{first}, rowBytes/int(m.AllocSize(first)))...)
	case '4':
		return t == m.VectorType(4, ir.I32, false) || isStruct(ir.I32, ir.I32, ir.I32, ir.I32)
	}
	return t == scalarNamed(letter)
}

// expandIntrinsics open-codes the intrinsics that DXIL has no operation for.
func (s *shader) expandIntrinsics() {
	for v := range s.instrs() {
		if r := s.ruleOf(v); r != nil && r.expand != nil {
			s.replace(v, r.expand(s, v, slices.Clone(s.f.CallArgs(v))))
		}
	}
}

// lowerOps turns the remaining intrinsics into dx.op calls. The old handles stay until nothing uses
// them, since their types and arguments say which resource an access is to.
func (s *shader) lowerOps() {
	s.markNonUniform()
	s.findCounters()
	s.handles = map[ir.Value]ir.Value{}
	var old []ir.Value
	for v := range s.instrs() {
		r := s.ruleOf(v)
		if r == nil || r.lower == nil {
			continue
		}
		s.lowering = r.name
		if result := r.lower(s, v, slices.Clone(s.f.CallArgs(v))); s.m.Kind(s.f.TypeOf(v)) == ir.KindTarget {
			s.handles[v], old = result, append(old, v)
		} else {
			s.replace(v, result)
		}
	}
	for _, v := range old {
		if !s.f.HasUses(v) {
			s.f.TakeName(s.handles[v], v)
			s.f.Erase(v)
		}
	}
	if !s.c.Failed() {
		s.scalarize()
	}
}
