package syntax

import (
	"math/bits"
	"slices"

	"splinter/core/diag"
	"splinter/core/ir"
)

// requiredFields holds, for each kind of node, a bit for every field that is required.
var requiredFields = func() (masks [ir.NumNodeKinds]uint32) {
	for kind := range ir.NumNodeKinds {
		for i, field := range kind.Schema().Fields {
			if field.Rules&ir.Required != 0 {
				masks[kind] |= 1 << i
			}
		}
	}
	return masks
}()

// readDebugInfoNode reads !DIKind(...) onto the node stack.
func (r *Reader) readDebugInfoNode(kind ir.NodeKind, distinct bool) {
	pos := r.pos()
	r.next()
	r.expect('(')
	if kind == ir.DIExpression {
		r.readExpression()
		return
	}
	fields, base := kind.Schema().Fields, len(r.nodes)
	r.nodes = append(r.nodes, make([]ir.MD, len(fields))...)
	seen := uint32(0)
	for i := -1; r.more(')', seen == 0); seen |= 1 << i {
		if i = r.findField(kind, fields, i+1); seen&(1<<i) != 0 {
			r.fail("field '%s' cannot be specified more than once", fields[i].Name)
		}
		r.next()
		value := r.readField(kind, &fields[i])
		r.nodes[base+i] = value
	}
	if missing := requiredFields[kind] &^ seen; missing != 0 {
		failAt(pos, "missing required field '%s'", fields[bits.TrailingZeros32(missing)].Name)
	}
	r.normalizeNode(kind, r.nodes[base:], distinct, pos)
}

// findField returns the field that the current label names. Fields mostly come in order, so it starts at next.
func (r *Reader) findField(kind ir.NodeKind, fields []ir.Field, next int) int {
	if r.tok != tokLabel {
		r.expected("a field such as 'name:'")
	}
	name := r.src[r.from:r.to]
	for i := next; i < len(fields); i++ {
		if candidate := fields[i].Name; len(candidate) == len(name) && candidate[0] == name[0] && candidate == name {
			return i
		}
	}
	if name == "variables" {
		name = "retainedNodes"
	}
	i := kind.FieldIndex(name)
	if i < 0 {
		r.fail("%s has no field '%s'%s", kind.Schema().Name, ir.AppendName(nil, name), similarField(name, fields))
	}
	return i
}

func (r *Reader) readField(kind ir.NodeKind, field *ir.Field) ir.MD {
	m := r.Module
	var n uint64
	switch field.Type {
	case ir.FieldRef:
		if r.is("null") && (field.Name == "scope" && slices.Contains(scopedKinds, kind) || field.Name == "file" && kind == ir.DICompileUnit) {
			r.fail("'%s' cannot be null", field.Name)
		}
		return r.readMetadataOrNull()
	case ir.FieldString:
		if text := m.Sym(r.string()); text != 0 || field.Rules&ir.Optional != 0 {
			return ir.StringMD(text)
		}
		return 0
	case ir.FieldWide:
		return r.readWideField()
	case ir.FieldOperands:
		base := len(r.nodes)
		r.readTupleOperands()
		operands := r.nodes[base:]
		if r.nodes = r.nodes[:base]; len(operands) == 0 {
			return 0
		}
		return m.Tuple(operands...)
	case ir.FieldSize, ir.FieldBound:
		if field.Name == "count" && (r.is("null") && kind == ir.DISubrange || r.tok == tokInt && r.src[r.start] == '-' && r.number > 1) {
			r.fail("'count' cannot be null, or less than -1")
		}
		if r.tok != tokInt {
			return r.readBoundNode(kind)
		}
		if field.Type == ir.FieldBound {
			return m.NumberMD(uint64(r.signed()))
		}
		n = r.uint64()
	case ir.FieldUint:
		n = r.readUintField(field.Name)
	case ir.FieldInt:
		n = uint64(r.signed())
	case ir.FieldBool:
		n = uint64(r.oneOf(boolNames, "'true' or 'false'"))
	default:
		if limit := enumLimits[field.Type]; limit != 0 && r.tok == tokInt {
			n = r.unsigned(limit)
			break
		}
		n = r.readEnum(fieldEnums[field.Type])
		for field.Type <= ir.FieldSPFlags && r.accept('|') {
			n |= r.readEnum(fieldEnums[field.Type])
		}
	}
	if n == uint64(field.Default) && field.Rules&ir.Optional == 0 {
		return 0
	}
	return m.NumberMD(n)
}

var scopedKinds = []ir.NodeKind{ir.DILocation, ir.DILocalVariable, ir.DILabel, ir.DILexicalBlock, ir.DILexicalBlockFile}

// enumLimits bounds the numbers that may stand for a name, where that is less than 32 bits.
var enumLimits = [ir.NumFieldTypes]uint64{
	ir.FieldTag: 0xffff, ir.FieldLanguage: 0xffff, ir.FieldLanguageName: 0xffff, ir.FieldEncoding: 0xff, ir.FieldCallConv: 0xff, ir.FieldMacroType: 0xff,
	ir.FieldVirtuality: 2, ir.FieldEmissionKind: 3, ir.FieldNameTableKind: 3, ir.FieldFixedPointKind: 2, ir.FieldChecksumKind: 3,
}

var boolNames = []string{"false", "true"}

func (r *Reader) readUintField(name string) uint64 {
	switch name {
	case "dwoId", "atomGroup":
		return r.uint64()
	case "column", "arg":
		return r.unsigned(1<<16 - 1)
	}
	return uint64(r.uint32())
}

func (r *Reader) readWideField() ir.MD {
	if r.tok != tokInt {
		r.expected("an integer")
	}
	digits := r.src[r.start:r.end]
	if r.huge || r.number == 0 || digits[0] < '1' {
		digits = r.bigNumber().String()
	}
	r.next()
	return ir.StringMD(r.Module.Sym(digits))
}

// readBoundNode reads a size or bound that is not a plain number, but may be one in disguise.
func (r *Reader) readBoundNode(kind ir.NodeKind) ir.MD {
	const signedConstant = 0x11
	m, md := r.Module, r.readMetadataOrNull()
	if n, ok := m.IntOf(md.Const()); ok {
		return m.NumberMD(uint64(n))
	}
	if elements := m.NodeOperands(md); kind == ir.DIGenericSubrange && len(elements) == 2 && m.Number(elements[0]) == signedConstant {
		return elements[1]
	}
	return md
}

func (r *Reader) readEnum(names *enum) uint64 {
	if r.tok == tokInt {
		return uint64(r.uint32())
	}
	value, ok := uint64(0), false
	if r.tok == tokWord {
		value, ok = names.value(r.text())
	}
	if !ok {
		r.expected("a known " + names.prefix + "... name or a number")
	}
	r.next()
	return value
}

func (r *Reader) readExpression() {
	for first := true; r.more(')', first); first = false {
		var n uint64
		if r.tok == tokInt {
			n = r.uint64()
		} else if encoding, ok := fieldEnums[ir.FieldEncoding].value(r.src[r.start:r.end]); ok {
			n = encoding
			r.next()
		} else {
			n = r.readEnum(expressionOps)
		}
		r.nodes = append(r.nodes, r.Module.NumberMD(n))
	}
}

// The bits of a subprogram's spFlags.
const (
	spVirtuality = 3
	spLocal      = 4
	spDefinition = 8
	spOptimized  = 16
)

var (
	spFlagsField, virtualIndexField = ir.DISubprogram.FieldIndex("spFlags"), ir.DISubprogram.FieldIndex("virtualIndex")
	firstLegacyField                = ir.DISubprogram.FieldIndex("isLocal")
	ptrAuthKeyField                 = ir.DIDerivedType.FieldIndex("ptrAuthKey")
)

// normalizeNode applies the rules that tie one field of a node to another.
func (r *Reader) normalizeNode(kind ir.NodeKind, fields []ir.MD, distinct bool, pos diag.Pos) {
	m := r.Module
	switch kind {
	case ir.DISubprogram:
		r.normalizeSubprogram(fields)
		if !distinct && m.Number(fields[spFlagsField])&spDefinition != 0 {
			failAt(pos, "missing 'distinct', required for a !DISubprogram that is a definition")
		}
	case ir.DICompileUnit:
		if (fields[0] == 0) == (fields[1] == 0) {
			failAt(pos, "a compile unit needs either 'language' or 'sourceLanguageName'")
		}
		fallthrough
	case ir.DIAssignID:
		if !distinct {
			failAt(pos, "missing 'distinct', required for !%s", kind.Schema().Name)
		}
	case ir.DIDerivedType:
		signing := fields[ptrAuthKeyField:]
		if signing[0] == 0 {
			clear(signing)
			return
		}
		for _, flag := range []int{1, 3, 4} {
			signing[flag] = m.NumberMD(m.Number(signing[flag]))
		}
	}
}

func (r *Reader) normalizeSubprogram(fields []ir.MD) {
	m, legacy := r.Module, fields[firstLegacyField:]
	if fields[spFlagsField] == 0 {
		flags := m.Number(legacy[0])*spLocal | m.Number(legacy[2])*spOptimized | m.Number(legacy[3])&spVirtuality
		if legacy[1] == 0 {
			flags |= spDefinition
		}
		fields[spFlagsField] = m.NumberMD(flags)
	}
	clear(legacy)
	index := m.Number(fields[virtualIndexField])
	if fields[virtualIndexField] = 0; index != 0 || m.Number(fields[spFlagsField])&spVirtuality != 0 {
		fields[virtualIndexField] = m.NumberMD(index)
	}
}
