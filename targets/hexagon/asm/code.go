package asm

import (
	"splinter/core/ir"
	"splinter/targets/hexagon/mir"
)

// functionAlign keeps a function's first packet within one fetch.
var functionAlign = ir.AlignOf(16)

// Function writes the finished machine code of a function, and its jump tables.
func (w *Writer) Function(source *ir.Function, f *mir.Function) {
	g, printer := source.Global, mir.Printer{Function: f, Number: w.functions}
	if w.pos = g.Pos; g.Prefix != ir.NoValue || g.Prologue != ir.NoValue {
		w.refuse("prefix or prologue data")
	}
	w.functions++
	w.define(g, ",@function", max(g.Align, functionAlign))
	w.findTargets(f)
	for _, b := range f.Order {
		if w.isTarget[b] {
			w.out = append(printer.AppendRef(w.out, mir.Label(b)), ':')
			if name := source.Name(f.Blocks[b].Source.Value()); name != "" {
				w.out = ir.AppendName(append(w.out, "\t// %"...), name)
			}
			w.out = append(w.out, '\n')
		}
		w.packets(printer, f.Code(b))
	}
	name := w.names.Of(g)
	w.line(".size\t", name, ", .-", name)
	w.jumpTables(g, printer)
}

func (w *Writer) findTargets(f *mir.Function) {
	w.isTarget = ir.Zeroed(w.isTarget, len(f.Blocks))
	for i := range f.Instrs {
		if ref := f.Instrs[i].Ref; ref.Kind() == mir.BlockRef {
			w.isTarget[ref.Block()] = true
		}
	}
	for _, b := range f.Targets {
		w.isTarget[b] = true
	}
}

func (w *Writer) packets(printer mir.Printer, code []mir.Instr) {
	out := w.out
	for i := range code {
		in := &code[i]
		if in.Op == mir.Unreachable {
			continue
		}
		if in.Flags&mir.Joined == 0 {
			out = append(out, "\t{\n"...)
		}
		out = append(printer.AppendInstr(append(out, "\t\t"...), in), '\n')
		if i+1 == len(code) || code[i+1].Flags&mir.Joined == 0 {
			out = append(out, "\t}\n"...)
		}
	}
	w.out = out
}

func (w *Writer) jumpTables(g *ir.Global, printer mir.Printer) {
	for i := range printer.Function.Tables {
		table := mir.NewRef(mir.TableRef, i)
		w.enterSectionOf(g, constantSection)
		w.line(".p2align\t2")
		w.out = append(printer.AppendRef(w.out, table), ":\n"...)
		for _, b := range printer.Function.TableTargets(table) {
			w.out = append(printer.AppendRef(append(w.out, "\t.word\t"...), mir.Label(b)), '\n')
		}
	}
}
