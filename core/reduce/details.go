package reduce

import (
	"slices"

	"splinter/core/ir"
)

// dropMetadata offers named metadata, each of its nodes, and each attachment. Nodes print only if something still reaches them.
func dropMetadata(e *editor) {
	m := e.m
	m.NamedMetadata = kept(e, m.NamedMetadata)
	for i := range m.NamedMetadata {
		m.NamedMetadata[i].Nodes = kept(e, m.NamedMetadata[i].Nodes)
	}
	for _, g := range m.Globals {
		e.dropAttachments(&g.Attach)
	}
	for f, v := range e.instrs() {
		in := f.Instr(v)
		if e.dropAttachments(&in.Attach); !in.Op.IsDebug() {
			drop(e, &in.Loc)
		}
	}
}

func (e *editor) dropAttachments(attached *ir.Attachments) {
	all := *attached
	for i := range e.m.NumAttached(all) {
		if kind, _ := e.m.AttachedAt(all, i); e.take() {
			*attached = e.m.WithAttached(*attached, kind, 0)
		}
	}
}

// dropAttributes leaves intrinsics alone: reading gives them their attributes back.
func dropAttributes(e *editor) {
	for _, g := range e.m.Globals {
		if g.Intrinsic == ir.NotIntrinsic {
			e.dropAttrs(&g.Attrs)
		}
	}
	for f, v := range e.instrs() {
		e.dropAttrs(&f.Instr(v).Attrs)
	}
}

func (e *editor) dropAttrs(list *ir.AttrList) {
	sets := slices.Clone(e.m.AttrSlots(*list))
	for i, set := range sets {
		sets[i] = e.m.NewAttrSet(kept(e, e.m.Attrs(set)))
	}
	*list = e.m.NewAttrList(sets)
}

// dropProperties offers what qualifies the module, a global or an instruction.
func dropProperties(e *editor) {
	m := e.m
	drop(e, &m.SourceName)
	drop(e, &m.Asm)
	drop(e, &m.Triple)
	if m.Layout().Text != "" && e.take() {
		m.SetLayout(ir.NewModule().Layout())
	}
	for _, g := range m.Globals {
		e.dropGlobalProperties(g)
	}
	for f, v := range e.instrs() {
		in := f.Instr(v)
		if !in.Op.IsDebug() && !in.Op.IsPad() {
			drop(e, &in.Flags)
		}
		if in.Op.IsCall() || in.Op == ir.OpLoad || in.Op == ir.OpStore {
			drop(e, &in.Mode)
		}
	}
}

func (e *editor) dropGlobalProperties(g *ir.Global) {
	drop(e, &g.Linkage)
	drop(e, &g.Visibility)
	drop(e, &g.Flags)
	drop(e, &g.Thread)
	drop(e, &g.CallConv)
	drop(e, &g.Align)
	drop(e, &g.Comdat)
	for _, text := range []*ir.Sym{&g.Section, &g.Partition, &g.CodeModel, &g.GC} {
		drop(e, text)
	}
	for _, constant := range []*ir.Value{&g.Prefix, &g.Prologue, &g.Personality} {
		drop(e, constant)
	}
}
