package facts

import (
	"slices"
	"strings"

	"splinter/core/eval"
	"splinter/core/intrinsic"
	"splinter/core/ir"
)

// IntrinsicName returns the name of the intrinsic that v calls, without "llvm." and the overloaded
// types; it is empty for any other value.
func IntrinsicName(f *ir.Function, v ir.Value) string {
	if g := f.CalledFunction(v); g != nil && g.Intrinsic != ir.NotIntrinsic {
		return intrinsic.BaseName(f.Module.Str(g.Name))[len(intrinsic.Prefix):]
	}
	return ""
}

// LibraryName returns the name of the function that v calls, if a function of the C or C++ library
// with that name may be taken to be the library's own; otherwise it is empty.
func LibraryName(f *ir.Function, v ir.Value) string {
	m, g := f.Module, f.CalledFunction(v)
	if g == nil || g.Intrinsic != ir.NotIntrinsic || g.Linkage.IsLocal() ||
		hasFnAttr(f, v, ir.AttrNoBuiltin) && !hasFnAttr(f, v, ir.AttrBuiltin) {
		return ""
	}
	name := m.Str(g.Name)
	for _, a := range m.Attrs(m.AttrsAt(f.Global.Attrs, ir.FnSlot)) {
		if key, _ := a.Halves(); a.Kind == ir.AttrString {
			if rest, ok := strings.CutPrefix(m.Str(ir.Sym(key)), "no-builtin"); ok && (rest == "s" || rest != "" && rest[1:] == name) {
				return ""
			}
		}
	}
	for _, bare := range [...]string{"dxil", "amdgcn", "nvptx", "r600"} {
		if strings.HasPrefix(m.Triple, bare) {
			return ""
		}
	}
	return name
}

// MayRead reports whether an instruction may read memory, or must be ordered as if it did.
func MayRead(f *ir.Function, v ir.Value) bool {
	switch op := f.Op(v); {
	case op.IsCall():
		return CallAccess(f, v)&ir.Reads != 0
	case op == ir.OpStore:
		return f.Instr(v).IsVolatile() || f.Instr(v).Ordering() > ir.Unordered
	default:
		return op == ir.OpLoad || MayWrite(f, v)
	}
}

// MayUnwind reports whether an exception may leave the function at an instruction.
func MayUnwind(f *ir.Function, v ir.Value) bool {
	switch f.Op(v) {
	case ir.OpCall:
		return !hasFnAttr(f, v, ir.AttrNoUnwind)
	case ir.OpCleanupRet:
		return len(f.Operands(v)) == 1
	case ir.OpCatchSwitch:
		return f.Instr(v).Flags&ir.FlagUnwinds == 0
	}
	return f.Op(v) == ir.OpResume
}

// IsTriviallyDead reports whether nothing uses v and it IsRemovable.
func IsTriviallyDead(f *ir.Function, v ir.Value) bool {
	return v.IsLocal() && !f.HasUses(v) && IsRemovable(f, v)
}

// IsRemovable reports whether v is an instruction that can go once nothing uses it. Unlike IsDead,
// it knows the intrinsics and library calls whose stated effects do not matter, such as an unused allocation.
func IsRemovable(f *ir.Function, v ir.Value) bool {
	switch op := f.Op(v); {
	case op == ir.OpNone || op >= ir.OpArgument || op.IsTerminator() || op.IsPad():
		return false
	case !HasSideEffects(f, v):
		return true
	case op == ir.OpLoad:
		g := f.Module.GlobalOf(StripCasts(f, f.Operand(v, 0)))
		return g != nil && g.Flags&ir.IsConstant != 0 && !f.Instr(v).IsVolatile()
	case op != ir.OpCall:
		return false
	case f.IntrinsicOf(v) != ir.NotIntrinsic:
		return isIdleIntrinsic(f, v)
	}
	return isIdleLibraryCall(f, v)
}

func isIdleIntrinsic(f *ir.Function, call ir.Value) bool {
	m, first := f.Module, f.Operand(call, 0)
	switch kind := f.IntrinsicOf(call); {
	case kind.IsLifetime():
		return m.IsUndefOrPoison(first) || first.IsLocal() && hasOnlyMarkers(f, first)
	case kind == ir.Assume:
		bundles := m.Items(f.Instr(call).List)
		for i := 0; i < len(bundles); i += 2 {
			if m.Str(ir.Sym(bundles[i])) != "ignore" {
				return false
			}
		}
		return first == m.Bool(true)
	case kind != ir.OtherIntrinsic:
		return kind == ir.LaunderInvariantGroup
	}
	switch name := IntrinsicName(f, call); name {
	case "experimental.guard":
		return first == m.Bool(true)
	case "stacksave", "allow.runtime.check", "allow.ubsan.check", "ptrauth.auth", "ptrauth.resign":
		return true
	default:
		return strings.HasPrefix(name, "experimental.constrained.") && !HasMode(f, call, "fpexcept.strict")
	}
}

// HasMode reports whether a constrained float intrinsic names a mode of rounding or of exceptions.
func HasMode(f *ir.Function, call ir.Value, mode string) bool {
	return slices.Contains(f.CallArgs(call), ir.StringMD(f.Module.Sym(mode)).Value())
}

func hasOnlyMarkers(f *ir.Function, alloca ir.Value) bool {
	u := f.FirstUse(alloca)
	for steps := 0; u != ir.NoUse && steps < maxSteps && f.IntrinsicOf(f.User(u)).IsLifetime(); steps++ {
		u = f.NextUse(u)
	}
	return u == ir.NoUse
}

// The bits of allockind.
const (
	allocates = 1
	frees     = 4
)

// IsAllocation reports whether a call is stated to do no more than allocate memory.
func IsAllocation(f *ir.Function, call ir.Value) bool {
	kind, _ := f.FnAttr(call, ir.AttrAllocKind)
	return kind&allocates != 0
}

// isIdleLibraryCall knows allocation, freeing null, and mathematics that is sure to leave errno alone.
func isIdleLibraryCall(f *ir.Function, call ir.Value) bool {
	m, args, t := f.Module, f.CallArgs(call), f.TypeOf(call)
	if IsAllocation(f, call) || t == ir.Ptr && isLibraryAllocation(f, call) {
		return true
	}
	if !slices.ContainsFunc(args, ir.Value.IsConst) || !hasFnAttr(f, call, ir.AttrWillReturn) {
		return false
	}
	kind, _ := f.FnAttr(call, ir.AttrAllocKind)
	for i, arg := range args {
		if kind&frees != 0 && hasParamAttr(f, call, i, ir.AttrAllocatedPointer) {
			return m.IsZero(arg) || m.IsUndefOrPoison(arg)
		}
	}
	return !hasFnAttr(f, call, ir.AttrStrictFP) && eval.IsQuietMathCall(m, LibraryName(f, call), t, args)
}

// isLibraryAllocation knows strdup and the replaceable forms of C++'s operator new.
func isLibraryAllocation(f *ir.Function, call ir.Value) bool {
	name := LibraryName(f, call)
	if len(name) < len("_Znwm") || !slices.Contains([]string{"_Znwm", "_Znam", "_Znwj", "_Znaj"}, name[:len("_Znwm")]) {
		return name == "strdup"
	}
	return strings.TrimSuffix(strings.TrimPrefix(name[len("_Znwm"):], "St11align_val_t"), "RKSt9nothrow_t") == ""
}

// IsSafeToSpeculate reports whether an instruction may run on paths where it did not: it has no
// effect, and no operands that it can have there make it undefined. Whoever moves it must still
// drop the attributes and metadata that make a broken promise undefined, such as !noundef.
func IsSafeToSpeculate(f *ir.Function, v ir.Value) bool {
	m := f.Module
	switch in := f.Instr(v); in.Op {
	case ir.OpUDiv, ir.OpURem, ir.OpSDiv, ir.OpSRem:
		divisor := eval.SplatValue(m, f.Operand(v, 1))
		return m.ConstKind(divisor) == ir.ConstInt && !m.IsZero(divisor) &&
			(in.Op == ir.OpUDiv || in.Op == ir.OpURem || !eval.IsAllOnes(m, divisor))
	case ir.OpLoad:
		always := readable{f: f, align: in.Align}
		return !MayWrite(f, v) && !m.IsScalable(in.Type) && !isSanitized(f) && always.at(f.Operand(v, 0), m.StoreSize(in.Type))
	case ir.OpCall:
		g := f.CalledFunction(v)
		return g != nil && m.HasAttr(g.Attrs, ir.FnSlot, ir.AttrSpeculatable)
	default:
		return in.Op.IsBinary() || in.Op.IsCast() || in.Op == ir.OpGEP ||
			in.Op >= ir.OpFNeg && in.Op <= ir.OpInsertValue && in.Op != ir.OpPhi && in.Op != ir.OpVAArg
	}
}
