package syntax

import (
	"strconv"

	"splinter/core/diag"
	"splinter/core/ir"
)

// bodyScope holds the names of the function being read.
type bodyScope struct {
	f              *ir.Function
	numberedLocals numbered[ir.Value]
	nextLocal      uint64
	forwardLocals  []forwardLocal
	// params are the names of the parameters of all definitions.
	params []localName

	blockRefs     []blockRef // parallel to Module.BlockRefs
	blockRefIndex map[blockRefKey]int
	// blockNumbers keeps the numbered blocks of bodies already read, once there is a blockaddress.
	blockNumbers map[blockRefKey]ir.Block
}

// localName is the name or number of a local or a block, as one token gave it.
type localName struct {
	text     string
	number   uint32
	numbered bool
	pos      diag.Pos
}

func (n localName) String() string {
	if n.numbered {
		return "%" + strconv.Itoa(int(n.number))
	}
	return "%" + string(ir.AppendName(nil, n.text))
}

// forwardLocal is a block, or a stand-in for a value, that was used before its definition.
type forwardLocal struct {
	v    ir.Value
	name localName
}

type blockRefKey struct {
	function *ir.Global
	text     string
	number   uint32
}

type blockRef struct {
	function *ir.Global
	name     localName
}

// takeLocalName takes the current token if it is of one of the two kinds; otherwise the name is empty.
func (r *Reader) takeLocalName(named, numbered token) localName {
	name := localName{pos: r.pos()}
	switch r.tok {
	case named:
		name.text = r.text()
	case numbered:
		name.number, name.numbered = uint32(r.number), true
	default:
		return name
	}
	r.next()
	return name
}

// readLocal reads a reference to a local of type t, or to a block.
func (r *Reader) readLocal(t ir.Type) ir.Value {
	f := r.f
	var v ir.Value
	if r.tok == tokLocalID {
		v = r.numberedLocals.get(r.number)
	} else {
		v = f.Owner(f.Slot(r.text()))
	}
	if v == ir.NoValue {
		return r.referForward(t)
	}
	if f.TypeOf(v) != t {
		r.fail("'%s' defined with type '%s' but expected '%s'", r.src[r.start:r.end], r.Module.TypeString(f.TypeOf(v)), r.Module.TypeString(t))
	}
	r.next()
	return v
}

func (r *Reader) referForward(t ir.Type) (v ir.Value) {
	name := r.takeLocalName(tokLocal, tokLocalID)
	if t == ir.Label {
		v = r.f.NewBlock().Value()
	} else {
		v = r.f.NewInstr(&ir.Instr{Op: ir.OpArgument, Type: t, Pos: name.pos})
	}
	if name.numbered {
		r.numberedLocals.set(uint64(name.number), v)
	} else {
		r.f.Claim(r.f.Slot(name.text), v)
	}
	r.forwardLocals = append(r.forwardLocals, forwardLocal{v, name})
	return v
}

// isPending reports whether v has been referred to but not defined.
func (r *Reader) isPending(v ir.Value) bool {
	if v.IsBlock() {
		return r.f.BlockPos(v.Block()) == diag.NoPos
	}
	return r.f.Op(v) == ir.OpArgument && v.Index() > r.f.NumArgs()
}

// define binds a name, or the next number if it is empty, to a local. Given NoValue, it defines and returns a block.
func (r *Reader) define(name *localName, v ir.Value) ir.Value {
	f := r.f
	var earlier ir.Value
	var slot ir.NameSlot
	if name.text != "" {
		slot = f.Slot(name.text)
		earlier = f.Owner(slot)
	} else {
		if name.numbered && uint64(name.number) < r.nextLocal {
			failAt(name.pos, "'%s' is expected to be numbered '%%%d' or greater", *name, r.nextLocal)
		}
		r.nextLocal = max(r.nextLocal, uint64(name.number)) + 1
		earlier = r.numberedLocals.get(r.nextLocal - 1)
	}
	if earlier != ir.NoValue {
		v = r.resolveForward(name, earlier, v)
	} else if v == ir.NoValue {
		v = f.NewBlock().Value()
	}
	if slot != 0 {
		f.Claim(slot, v)
	} else {
		r.numberedLocals.set(r.nextLocal-1, v)
	}
	return v
}

func (r *Reader) resolveForward(name *localName, earlier, v ir.Value) ir.Value {
	f, t := r.f, ir.Label
	if v != ir.NoValue {
		t = f.TypeOf(v)
	}
	if !r.isPending(earlier) {
		failAt(name.pos, "multiple definition of local value named '%s'", *name)
	}
	if f.TypeOf(earlier) != t {
		failAt(name.pos, "this is defined with type '%s', but an earlier line uses it as '%s'", r.Module.TypeString(t), r.Module.TypeString(f.TypeOf(earlier)))
	}
	if earlier.IsBlock() {
		return earlier
	}
	f.ReplaceAllUses(earlier, v)
	f.Erase(earlier)
	return v
}

func (r *Reader) readBody(f *ir.Function, body bodyText) {
	r.f, r.nextLocal, r.forwardLocals = f, 0, r.forwardLocals[:0]
	defer func() { r.f = nil }()
	r.numberedLocals.reset(body.end - body.start + f.NumArgs())
	for i := range f.NumArgs() {
		name := &r.params[body.firstParam+i]
		f.Instr(f.Arg(i)).Pos = name.pos
		r.define(name, f.Arg(i))
	}
	r.seek(body.start + 1)
	if r.tok == '}' {
		r.fail("function body requires at least one basic block")
	}
	for r.tok != '}' && !r.is("uselistorder") {
		r.readBlock()
	}
	for r.tok != '}' {
		r.readUseListOrder()
	}
	for _, ref := range r.forwardLocals {
		if r.isPending(ref.v) {
			failAt(ref.name.pos, "use of undefined value '%s'%s", ref.name, r.similarLocal(ref.name))
		}
	}
	if r.sawRetired {
		r.expandRetired()
	}
	r.rememberBlockNumbers()
}

func (r *Reader) readBlock() {
	f := r.f
	if r.tok == tokEOF || r.is("define") || r.is("declare") || r.is("attributes") || r.tok == tokMeta || r.tok == tokMetaID {
		r.expected("'}' to end the function")
	}
	label := r.takeLocalName(tokLabel, tokLabelID)
	b := r.define(&label, ir.NoValue).Block()
	f.PlaceBlock(b, ir.NoBlock, label.pos)
	for {
		r.step()
		if r.tok == tokRecord {
			r.readDebugRecord(b)
			continue
		}
		name := r.takeLocalName(tokLocal, tokLocalID)
		named := name.numbered || name.text != ""
		if named {
			r.expect('=')
		} else if r.tok == tokLabel || r.tok == tokLabelID || r.tok == '}' {
			r.expected("an instruction: a block must end in a terminator such as 'br' or 'ret'")
		}
		v := r.readInstr(name.pos)
		if v == ir.NoValue {
			continue
		}
		f.Append(b, v)
		in := f.Instr(v)
		op := in.Op
		if in.Type != ir.Void {
			r.define(&name, v)
		} else if named {
			failAt(name.pos, "instructions returning void cannot have a name")
		}
		if op.IsTerminator() {
			return
		}
	}
}

// readBlockAddress reads what follows the word blockaddress. The block is found when all bodies have been read.
func (r *Reader) readBlockAddress(t ir.Type) ir.Value {
	m := r.Module
	r.expect('(')
	g := r.referToGlobal(r.takeGlobalName(), m.Type(t).AddrSpace)
	r.expect(',')
	if r.tok != tokLocal && r.tok != tokLocalID {
		r.expected("the name of a block")
	}
	name := r.takeLocalName(tokLocal, tokLocalID)
	r.expect(')')
	key := blockRefKey{g, name.text, name.number}
	index, known := r.blockRefIndex[key]
	if !known {
		if r.blockRefIndex == nil {
			r.blockRefIndex = map[blockRefKey]int{}
		}
		index, r.blockRefIndex[key] = len(r.blockRefs), len(r.blockRefs)
		r.blockRefs = append(r.blockRefs, blockRef{g, name})
		m.BlockRefs = append(m.BlockRefs, ir.BlockRef{Function: g})
	}
	return m.NewConst(ir.Constant{Kind: ir.ConstBlockAddress, Type: m.Const(g.Address).Type, Aux: uint32(index)})
}

// rememberBlockNumbers keeps what a blockaddress needs of the body just read.
func (r *Reader) rememberBlockNumbers() {
	if len(r.blockRefs) == 0 {
		return
	}
	if r.blockNumbers == nil {
		r.blockNumbers = map[blockRefKey]ir.Block{}
	}
	remember := func(number uint64, v ir.Value) {
		if v.IsBlock() {
			r.blockNumbers[blockRefKey{function: r.f.Global, number: uint32(number)}] = v.Block()
		}
	}
	for number, v := range r.numberedLocals.dense {
		remember(uint64(number), v)
	}
	for number, v := range r.numberedLocals.sparse {
		remember(number, v)
	}
}

func (r *Reader) resolveBlockRefs() {
	for i, ref := range r.blockRefs {
		f := ref.function.Body
		if f == nil {
			failAt(ref.name.pos, "blockaddress needs a function that is defined in this module")
		}
		v := r.blockNumbers[blockRefKey{function: ref.function, number: ref.name.number}].Value()
		if !ref.name.numbered {
			v = f.Owner(f.Slot(ref.name.text))
		}
		if !v.IsBlock() || v.Block() == ir.NoBlock || v.Block() == f.Entry() {
			failAt(ref.name.pos, "'%s' is not a block whose address can be taken here", ref.name)
		}
		r.Module.BlockRefs[i].Block = v.Block()
	}
}
