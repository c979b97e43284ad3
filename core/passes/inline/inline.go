// Package inline replaces calls by the bodies of their functions, for targets that have no calls.
//
// Inlined instructions keep their source positions but take the call's debug location. Debug
// records are dropped, and so are alias scopes, which hold only within one call.
package inline

import (
	"splinter/core/intrinsic"
	"splinter/core/ir"
	"splinter/core/irbuild"
	"splinter/core/pass"
)

// MaxValues bounds the size of a function after inlining, which can be exponential in the input.
const MaxValues = 1 << 21

// site is a call that is still to be inlined. Its parent is the site whose body it came from, or -1.
type site struct {
	call   ir.Value
	callee *ir.Global
	parent int
}

type inliner struct {
	f       *ir.Function
	sites   []site
	pending []int
	values  []ir.Value // the copy of each local of the callee
	blocks  []ir.Block
	blank   []ir.Value
}

// All inlines every direct call of a defined function into f, at any depth. It refuses recursion,
// and bodies that cannot move, with an error. All bodies must be in memory.
func All(c *pass.Context, f *ir.Function) {
	n := inliner{f: f}
	for b := range f.Blocks() {
		for v := range f.Instrs(b) {
			n.note(v, -1)
		}
	}
	// The last call of a block goes first, so that no instruction is moved by more than one split.
	for len(n.pending) > 0 {
		c.Yield()
		i := n.pending[len(n.pending)-1]
		n.pending = n.pending[:len(n.pending)-1]
		if s, reason := n.sites[i], n.obstacle(i); reason != "" {
			c.Errorf(f.Instr(s.call).Pos, "cannot inline @%s: %s", f.Module.Str(s.callee.Name), reason)
			return
		}
		n.expand(i)
	}
}

func (n *inliner) note(v ir.Value, parent int) {
	if callee := n.f.CalledFunction(v); callee != nil && callee.HasBody {
		n.pending = append(n.pending, len(n.sites))
		n.sites = append(n.sites, site{v, callee, parent})
	}
}

func (n *inliner) obstacle(i int) string {
	const maxDepth = 1024
	s, depth := n.sites[i], 0
	recursive := s.callee == n.f.Global
	for above := s.parent; above >= 0; above, depth = n.sites[above].parent, depth+1 {
		recursive = recursive || n.sites[above].callee == s.callee
	}
	body := s.callee.Body
	switch {
	case recursive:
		return "it is recursive"
	case depth > maxDepth:
		return "calls nest too deeply"
	case n.f.NumValues()+body.NumValues() > MaxValues:
		return "the caller would grow beyond two million instructions"
	case n.f.Module.Type(s.callee.ValueType).Variadic:
		return "it is variadic"
	case n.f.Op(s.call) != ir.OpCall || s.callee.Personality != ir.NoValue:
		return "it involves exceptions"
	}
	for v := range ir.Value(body.NumValues()) {
		if op := body.Op(v); op == ir.OpIndirectBr || op == ir.OpCallBr || op == ir.OpLocalMetadata {
			return "its " + op.String() + " cannot move to another function"
		}
	}
	return ""
}

func (n *inliner) expand(i int) {
	f, call, body := n.f, n.sites[i].call, n.sites[i].callee.Body
	n.values, n.blocks = ir.Zeroed(n.values, body.NumValues()), ir.Zeroed(n.blocks, body.NumBlocks())
	b := irbuild.At(f, call)
	for arg := range body.NumArgs() {
		n.values[body.Arg(arg)] = n.argument(&b, call, arg)
	}
	head, tail := b.Split()
	b.SetEnd(head)
	jump := b.Br(tail) // the entry block must not be empty when allocas move there
	n.copyBody(body, tail, i)
	f.SetOperand(jump, 0, n.blocks[body.Entry()].Value())

	b.SetBefore(call)
	result := ir.NoValue
	if f.TypeOf(call) != ir.Void {
		result = b.Phi(f.TypeOf(call))
	}
	returns := false
	for old := range body.Blocks() {
		if ret := f.Last(n.blocks[old]); f.Op(ret) == ir.OpRet {
			if returns = true; result != ir.NoValue {
				f.AddIncoming(result, f.Operand(ret, 0), n.blocks[old])
			}
			b.MoveTo(ret)
			b.Br(tail)
			f.Erase(ret)
		}
	}
	if result != ir.NoValue {
		f.ReplaceAllUses(call, result)
		if !returns {
			f.ReplaceAllUses(result, f.Module.Poison(f.TypeOf(call)))
			f.Erase(result)
		}
	}
	f.Erase(call)
}

// argument returns what the body sees of an argument: for byval, a copy.
func (n *inliner) argument(b *irbuild.Builder, call ir.Value, i int) ir.Value {
	f, m := n.f, n.f.Module
	arg := f.Operand(call, i)
	pointee, byValue := f.ParamAttr(call, i, ir.AttrByVal)
	if !byValue {
		return arg
	}
	t, pointer := ir.Type(pointee), f.TypeOf(arg)
	align := m.PrefAlign(t)
	if bytes, ok := f.ParamAttr(call, i, ir.AttrAlign); ok {
		align = max(align, ir.AlignOf(bytes))
	}
	entry := *b
	entry.SetBefore(f.First(f.Entry()))
	slot := entry.AllocaIn(pointer, t, align)
	memcpy := intrinsic.Declare(m, "llvm.memcpy", pointer, pointer, ir.I64)
	b.Call(memcpy, []ir.Value{slot, arg, m.Int(ir.I64, m.AllocSize(t)), m.Bool(false)})
	return slot
}

// copyBody copies all blocks to before tail. Operands are filled in afterwards, as they may refer forward.
func (n *inliner) copyBody(body *ir.Function, tail ir.Block, parent int) {
	f := n.f
	for old := range body.Blocks() {
		block := f.NewBlock()
		n.blocks[old] = block
		f.PlaceBlock(block, tail, body.BlockPos(old))
		f.SetName(block.Value(), body.Name(old.Value()))
		for v := range body.Instrs(old) {
			if !body.Op(v).IsDebug() {
				n.values[v] = n.copyInstr(body, v, block, f.Instr(n.sites[parent].call).Loc)
			}
		}
	}
	for old := range body.Blocks() {
		for v := range body.Instrs(old) {
			if n.values[v] != ir.NoValue {
				n.fillOperands(n.values[v], body.Operands(v))
				n.note(n.values[v], parent)
			}
		}
	}
}

func (n *inliner) copyInstr(body *ir.Function, v ir.Value, block ir.Block, loc ir.MD) ir.Value {
	f, in := n.f, *body.Instr(v)
	in.Loc, in.Flags = loc, in.Flags&^(ir.FlagTail|ir.FlagMustTail)
	for _, kind := range []ir.MDKind{ir.MDAliasScope, ir.MDNoAlias, ir.MDAssignID} {
		if in.Attach != 0 {
			in.Attach = f.Module.WithAttached(in.Attach, kind, 0)
		}
	}
	n.blank = ir.Zeroed(n.blank, len(body.Operands(v)))
	clone := f.NewInstr(&in, n.blank...)
	f.SetName(clone, body.Name(v))
	if in.Op == ir.OpAlloca && body.BlockOf(v) == body.Entry() && body.Operand(v, 0).IsConst() {
		f.InsertBefore(clone, f.First(f.Entry()))
	} else {
		f.Append(block, clone)
	}
	return clone
}

func (n *inliner) fillOperands(clone ir.Value, operands []ir.Value) {
	for i, operand := range operands {
		switch {
		case operand.IsLocal():
			operand = n.values[operand]
		case operand.IsBlock():
			operand = n.blocks[operand.Block()].Value()
		}
		n.f.SetOperand(clone, i, operand)
	}
}
