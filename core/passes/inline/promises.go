package inline

import (
	"splinter/core/facts"
	"splinter/core/ir"
)

// resultIndex stands for the result where the index of an argument is asked for.
const resultIndex = ir.ResultSlot - ir.FirstParamSlot

// passOnPromises moves what the call stated of its arguments and result to the calls in the copy
// that take or give those very values.
func (p *copier) passOnPromises() {
	body := p.body
	for b := range body.Blocks() {
		if !p.blocks.Has(b) {
			continue
		}
		for v := range body.Instrs(b) {
			if clone := p.values.Get(v); body.Op(v).IsCall() && p.f.Op(clone).IsCall() {
				p.passOnArguments(v, clone)
				p.passOnResult(v, clone)
			}
		}
	}
}

func (p *copier) passOnArguments(v, clone ir.Value) {
	f, body, m := p.f, p.body, p.m
	for i, arg := range body.CallArgs(v) {
		object := arg
		for steps := 0; steps < maxSteps && body.Op(object) == ir.OpGEP && m.Kind(body.TypeOf(arg)) == ir.KindPointer; steps++ {
			object = body.Operand(object, 0)
		}
		if body.Op(object) != ir.OpArgument {
			continue
		}
		if _, copied := body.ParamAttr(v, i, ir.AttrByVal); copied || f.Operand(clone, i).IsConst() && m.GlobalOf(f.Operand(clone, i)) == nil {
			continue
		}
		from, attrs := int(object-body.Arg(0)), f.Instr(clone).Attrs
		if object == arg {
			p.passOn(from, clone, i, ir.AttrDereferenceable, ir.AttrDereferenceableOrNull, ir.AttrNonNull, ir.AttrNoFPClass, ir.AttrAlign, ir.AttrRange)
		}
		has := func(kind ir.AttrKind) bool { return m.HasAttr(attrs, ir.FirstParamSlot+i, kind) }
		if _, copied := f.ParamAttr(p.call, from, ir.AttrByVal); !copied && !has(ir.AttrReadNone) && !has(ir.AttrWriteOnly) && !has(ir.AttrWritable) {
			p.passOn(from, clone, i, ir.AttrReadOnly)
		}
	}
}

func (p *copier) passOnResult(v, clone ir.Value) {
	const window = 4
	body, next := p.body, p.body.SkipDebug(p.body.Next(v))
	ret := body.Last(body.BlockOf(v))
	if body.Op(ret) != ir.OpRet || p.site.Type == ir.Void || body.Operand(ret, 0) != v {
		return
	}
	for steps := 0; next != ret; next, steps = body.SkipDebug(body.Next(next)), steps+1 {
		if steps == window || facts.MayStop(body, next) {
			return
		}
	}
	// A broken promise of the second kind gives poison, which must not reach other users or become undefined.
	_, defined := p.f.ParamAttr(p.call, resultIndex, ir.AttrNoUndef)
	_, wasDefined := body.ParamAttr(v, resultIndex, ir.AttrNoUndef)
	p.passOn(resultIndex, clone, resultIndex, ir.AttrDereferenceable, ir.AttrDereferenceableOrNull, ir.AttrNoAlias, ir.AttrNoUndef)
	if defined || body.HasOneUse(v) && !wasDefined {
		p.passOn(resultIndex, clone, resultIndex, ir.AttrNonNull, ir.AttrAlign, ir.AttrRange, ir.AttrNoFPClass)
	}
}

// passOn gives a position of a copied call the attributes of some kinds that the replaced call has at
// another. Of two sizes the greater wins; a range that is there already stays.
func (p *copier) passOn(from int, clone ir.Value, to int, kinds ...ir.AttrKind) {
	m, in := p.m, p.f.Instr(clone)
	old := m.AttrsAt(in.Attrs, ir.FirstParamSlot+to)
	set := old
	for _, kind := range kinds {
		if value, ok := p.f.ParamAttr(p.call, from, kind); ok {
			if had, has := m.FindAttr(old, kind); !has || had < value && kind != ir.AttrRange {
				set = m.WithAttr(set, ir.Attr{Kind: kind, Value: value})
			}
		}
	}
	if set != old {
		in.Attrs = m.WithAttrsAt(in.Attrs, ir.FirstParamSlot+to, set)
	}
}
