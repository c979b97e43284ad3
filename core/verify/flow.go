package verify

import (
	"slices"

	"splinter/core/ir"
)

// checkBlocks ranks the instructions, and reports whether the blocks are sound enough to form a graph.
func (v *Verifier) checkBlocks() bool {
	f, before := v.f, v.diagnostics.Errors()
	v.rank = ir.Zeroed(v.rank, f.NumValues())
	rank := uint32(0)
	for b := f.Entry(); b != ir.NoBlock; b = f.NextBlock(b) {
		last, pastPhis := f.Last(b), false
		v.require(f.Op(last).IsTerminator(), f.BlockPos(b), "this block does not end in a terminator")
		for id := f.First(b); id != ir.NoValue; id = f.Next(id) {
			rank++
			v.rank[id] = rank
			if in := f.Instr(id); in.Op == ir.OpPhi {
				v.require(!pastPhis, in.Pos, "PHI nodes not grouped at top of basic block")
			} else if pastPhis = true; in.Op.IsTerminator() {
				v.require(id == last, in.Pos, "terminator found in the middle of a basic block")
			}
		}
	}
	if u := f.FirstUse(f.Entry().Value()); u != ir.NoUse {
		v.errorf(f.Instr(f.User(u)).Pos, "entry block to function must not have predecessors")
	}
	return v.diagnostics.Errors() == before
}

func (v *Verifier) reachable(b ir.Block) bool { return b == v.f.Entry() || v.tree.Reachable(b) }

func (v *Verifier) checkDominance(user ir.Value, in *ir.Instr, operands []ir.Value) {
	f, at := v.f, v.f.BlockOf(user)
	for i, def := range operands {
		if !def.IsLocal() || def.Index() <= f.NumArgs() {
			continue
		}
		home := f.BlockOf(def)
		switch {
		case in.Op == ir.OpPhi:
			if v.reachesEdge(def, operands[i+1].Block(), at) {
				continue
			}
		case home == at && v.rank[def] < v.rank[user], f.Op(def) == ir.OpLocalMetadata, !v.reachable(at):
			continue
		case home != at && home != ir.NoBlock && v.reachesBlock(def, at):
			continue
		}
		v.errorf(in.Pos, "instruction does not dominate all uses: operand %d is not defined on every path to here", i)
	}
}

// reachesBlock reports whether a value from another block is defined on every path to the start of b.
func (v *Verifier) reachesBlock(def ir.Value, b ir.Block) bool {
	f, home := v.f, v.f.BlockOf(def)
	if f.Op(def) != ir.OpInvoke {
		return v.tree.Dominates(home, b)
	}
	// An invoke's result exists only along its normal edge.
	normal, entries := normalDest(f, def), 0
	for _, pred := range v.graph.Preds(normal) {
		if pred == home || !v.tree.Dominates(normal, pred) {
			entries++
		}
	}
	return entries == 1 && v.tree.Dominates(normal, b)
}

func (v *Verifier) reachesEdge(def ir.Value, from, to ir.Block) bool {
	f, home := v.f, v.f.BlockOf(def)
	switch {
	case home == ir.NoBlock:
		return false
	case f.NextBlock(f.Entry()) == ir.NoBlock || !v.reachable(from):
		return true
	case home == from:
		return f.Op(def) != ir.OpInvoke || normalDest(f, def) == to
	}
	return v.reachesBlock(def, from)
}

func normalDest(f *ir.Function, invoke ir.Value) ir.Block {
	operands := f.Operands(invoke)
	return operands[len(operands)-3].Block()
}

func (v *Verifier) checkPhi(phi ir.Value, in *ir.Instr, operands []ir.Value) {
	f, b := v.f, v.f.BlockOf(phi)
	v.require(in.Type != ir.Token && in.Type != ir.Label, in.Pos, "PHI nodes cannot have token or label type")
	v.edges, v.incoming = ir.Extend(v.edges, f.NumBlocks()), ir.Extend(v.incoming, f.NumBlocks())
	// Stopping one past the entries keeps the work in step with the phi's own size.
	v.preds = v.preds[:0]
	for pred := range f.Predecessors(b) {
		v.edges[pred]++
		if v.preds = append(v.preds, pred); len(v.preds) > len(operands)/2 {
			break
		}
	}
	matches, agree := len(v.preds) == len(operands)/2, true
	for i := 0; i < len(operands); i += 2 {
		value, from := operands[i], operands[i+1].Block()
		v.edges[from]--
		matches = matches && v.edges[from] >= 0
		agree = agree && (v.incoming[from] == ir.NoValue || v.incoming[from] == value)
		v.incoming[from] = value
		v.require(f.TypeOf(value) == in.Type, in.Pos, "PHI node operands are not the same type as the result")
	}
	for _, pred := range v.preds {
		v.edges[pred] = 0
	}
	for i := 1; i < len(operands); i += 2 {
		v.edges[operands[i].Block()], v.incoming[operands[i].Block()] = 0, ir.NoValue
	}
	v.require(matches, in.Pos, "PHINode should have one entry for each predecessor of its parent basic block")
	v.require(agree, in.Pos, "PHI node has multiple entries for the same basic block with different incoming values")
}

func (v *Verifier) checkTerminator(in *ir.Instr, operands []ir.Value) {
	m, f := v.m, v.f
	first := ir.Void
	if len(operands) > 0 {
		first = f.TypeOf(operands[0])
	}
	switch in.Op {
	case ir.OpRet:
		if result := m.Type(f.Global.ValueType).Elem; first != result {
			v.errorf(in.Pos, "value doesn't match function result type '%s'", v.spell(result))
		}
	case ir.OpBr:
		v.require(first == ir.I1 || len(operands) == 1 && operands[0].IsBlock(), in.Pos, "branch condition must have 'i1' type")
	case ir.OpSwitch:
		v.checkSwitch(in, first, operands)
	case ir.OpIndirectBr:
		v.require(m.Kind(first) == ir.KindPointer, in.Pos, "indirectbr address must have pointer type")
	case ir.OpResume:
		v.requirePersonality(in)
	case ir.OpCleanupRet:
		v.require(f.Op(operands[0]) == ir.OpCleanupPad, in.Pos, "cleanupret needs to be provided a cleanuppad")
		v.require(len(operands) == 1 || v.startsFunclet(operands[1]), in.Pos, "cleanupret must unwind to an EH block which is not a landingpad")
	case ir.OpCatchRet:
		v.require(f.Op(operands[0]) == ir.OpCatchPad, in.Pos, "catchret needs to be provided a catchpad")
	}
}

func (v *Verifier) checkSwitch(in *ir.Instr, t ir.Type, operands []ir.Value) {
	v.require(v.m.Kind(t) == ir.KindInt, in.Pos, "switch condition must have integer type")
	v.cases = v.cases[:0]
	for i := 2; i < len(operands); i += 2 {
		v.require(v.m.ConstKind(operands[i]) == ir.ConstInt && v.f.TypeOf(operands[i]) == t, in.Pos, "case value is not a constant of the condition's type")
		v.cases = append(v.cases, operands[i])
	}
	slices.Sort(v.cases)
	v.require(len(v.cases) == len(slices.Compact(v.cases)), in.Pos, "duplicate case value in switch")
}

func (v *Verifier) requirePersonality(in *ir.Instr) {
	if v.f.Global.Personality == ir.NoValue {
		v.errorf(in.Pos, "%s needs to be in a function with a personality", in.Op)
	}
}

// leadingOp returns the operation of the first instruction of a block that is no phi.
func (v *Verifier) leadingOp(label ir.Value) ir.Op {
	return v.f.Op(v.f.SkipDebug(v.f.FirstNonPhi(label.Block())))
}

func (v *Verifier) startsFunclet(label ir.Value) bool {
	op := v.leadingOp(label)
	return op.IsPad() && op != ir.OpLandingPad
}

func (v *Verifier) checkPad(pad ir.Value, in *ir.Instr, operands []ir.Value) {
	f, b := v.f, v.f.BlockOf(pad)
	v.requirePersonality(in)
	if f.SkipDebug(f.FirstNonPhi(b)) != pad || b == f.Entry() {
		v.errorf(in.Pos, "%s must be the first non-PHI instruction of a block other than the entry", in.Op)
	}
	for u := range f.Uses(b.Value()) {
		if user := f.User(u); !v.isUnwindEdge(u, in.Op) {
			v.errorf(f.Instr(user).Pos, "a block that starts with %s must be jumped to only by an unwind edge", in.Op)
		}
	}
	switch in.Op {
	case ir.OpLandingPad:
		v.require(len(operands) > 0 || in.Flags&ir.FlagCleanup != 0, in.Pos, "landingpad needs at least one clause or to be a cleanup")
	case ir.OpCatchPad:
		v.require(f.Op(operands[0]) == ir.OpCatchSwitch, in.Pos, "catchpad needs to be directly nested in a catchswitch")
	default:
		parent := f.Op(operands[0])
		v.require(parent == ir.OpCatchPad || parent == ir.OpCleanupPad || v.m.IsZero(operands[0]), in.Pos, "this pad has an invalid parent")
	}
	if in.Op == ir.OpCatchSwitch {
		handlers := operands[1:]
		if in.Flags&ir.FlagUnwinds != 0 {
			v.require(v.startsFunclet(handlers[0]), in.Pos, "catchswitch must unwind to an EH block which is not a landingpad")
			handlers = handlers[1:]
		}
		isNoCatch := func(handler ir.Value) bool { return v.leadingOp(handler) != ir.OpCatchPad }
		v.require(len(handlers) > 0 && !slices.ContainsFunc(handlers, isNoCatch), in.Pos, "catchswitch needs handlers, and each must be a catchpad")
	}
}

func (v *Verifier) isUnwindEdge(u ir.Use, pad ir.Op) bool {
	user := v.f.User(u)
	switch v.f.Op(user) {
	case ir.OpInvoke:
		return pad != ir.OpCatchPad && v.f.OperandIndex(u) == len(v.f.Operands(user))-2
	case ir.OpCleanupRet:
		return pad != ir.OpCatchPad
	}
	return v.f.Op(user) == ir.OpCatchSwitch
}
