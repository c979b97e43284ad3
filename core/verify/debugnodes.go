package verify

import (
	"slices"

	"splinter/core/ir"
)

// kinds is a set of what a field may hold: a bit for each kind of node, and a few more.
type kinds uint64

const (
	null   kinds = 1 << 60
	number kinds = 1 << 61
	// listOf makes the rest of the set apply to the elements of a tuple. The tuple itself may be null.
	listOf  kinds = 1 << 62
	anyItem kinds = 1 << 63

	types       kinds = 1<<(ir.DISubroutineType+1) - 1<<ir.DIBasicType
	scopes      kinds = 1<<ir.NumNodeKinds - 1<<ir.DIBasicType
	localScopes kinds = 1<<ir.NumNodeKinds - 1<<ir.DISubprogram
	debugNodes        = 1<<ir.NumNodeKinds - 1<<ir.GenericDINode
	variables   kinds = 1<<ir.DIGlobalVariable | 1<<ir.DILocalVariable
	bound             = null | number | variables | 1<<ir.DIExpression
	macros      kinds = 1<<ir.DIMacro | 1<<ir.DIMacroFile
	anyList           = listOf | anyItem
)

// fieldKinds says what fields may hold, by their name or, where kinds of nodes differ, by "Kind.name".
var fieldKinds = map[string]kinds{
	"file": null | 1<<ir.DIFile, "scope": null | scopes, "type": null | types, "baseType": null | types,
	"containingType": null | types, "vtableHolder": null | types, "inlinedAt": null | 1<<ir.DILocation,
	"count": bound, "lowerBound": bound, "upperBound": bound, "stride": bound, "bias": bound,
	"DISubrangeType.lowerBound": bound | 1<<ir.DIDerivedType, "DISubrangeType.upperBound": bound | 1<<ir.DIDerivedType,
	"size": bound, "unit": null | 1<<ir.DICompileUnit, "entity": null | debugNodes,
	"var": 1 << ir.DIGlobalVariable, "expr": null | 1<<ir.DIExpression, "discriminator": null | number | 1<<ir.DIDerivedType,
	"elements": anyList, "types": listOf | null | types, "thrownTypes": listOf | types, "nodes": listOf | macros, "macros": listOf | macros,
	"templateParams": listOf | 1<<ir.DITemplateTypeParameter | 1<<ir.DITemplateValueParameter,
	"retainedNodes":  listOf | 1<<ir.DILocalVariable | 1<<ir.DILabel | 1<<ir.DIImportedEntity,
	"enums":          listOf | 1<<ir.DICompositeType, "retainedTypes": listOf | types | 1<<ir.DISubprogram,
	"globals": listOf | 1<<ir.DIGlobalVariableExpression, "imports": listOf | 1<<ir.DIImportedEntity,
	"DIModule.scope": anyItem, "DIModule.file": anyItem, "DICompileUnit.file": 1 << ir.DIFile, "DISubprogram.type": null | 1<<ir.DISubroutineType,
	"DISubprogram.declaration": null | 1<<ir.DISubprogram, "DIGlobalVariable.declaration": null | 1<<ir.DIDerivedType,
	"DILocalVariable.type": null | types&^(1<<ir.DISubroutineType), "DILocalVariable.scope": localScopes, "DILabel.scope": localScopes,
	"DILocation.scope": localScopes, "DILexicalBlock.scope": localScopes, "DILexicalBlockFile.scope": localScopes,
}

// allowedTags lists the DWARF tags of the kinds of nodes whose first field is a tag; 0 is the kind's default.
var allowedTags = [ir.NumNodeKinds][]uint64{
	ir.DIBasicType:              {0, 0x3b, 0x12},
	ir.DIFixedPointType:         {0},
	ir.DIStringType:             {0},
	ir.DIDerivedType:            {0x16, 0x0f, 0x1f, 0x10, 0x42, 0x26, 0x4b, 0x35, 0x37, 0x47, 0x4300, 0x0d, 0x34, 0x1c, 0x2a, tagSet, 0x43},
	ir.DICompositeType:          {tagArray, 0x13, 0x17, tagEnumeration, 0x02, tagVariantPart, 0x19, 0x2b},
	ir.DITemplateValueParameter: {0, 0x4106, 0x4107},
	ir.DIImportedEntity:         {0x3a, 0x08},
}

const (
	tagArray, tagEnumeration, tagSet, tagVariantPart = 0x01, 0x04, 0x20, 0x33
	spDefinition                                     = 8
)

type fieldRule struct {
	index   int
	allowed kinds
}

func buildFieldRules() (rules *[ir.NumNodeKinds][]fieldRule) {
	rules = new([ir.NumNodeKinds][]fieldRule)
	for kind := range ir.NumNodeKinds {
		schema := kind.Schema()
		for i, field := range schema.Fields {
			allowed, ok := fieldKinds[schema.Name+"."+field.Name]
			if !ok {
				allowed, ok = fieldKinds[field.Name]
			}
			if ok && field.Type < ir.FieldWide {
				rules[kind] = append(rules[kind], fieldRule{i, allowed})
			}
		}
	}
	return rules
}

func (v *Verifier) isOneOf(md ir.MD, allowed kinds) bool {
	switch {
	case md == 0:
		return allowed&(null|listOf|anyItem) != 0
	case allowed&listOf != 0:
		return v.m.NodeKind(md) == ir.Tuple &&
			!slices.ContainsFunc(v.m.NodeOperands(md), func(item ir.MD) bool { return !v.isOneOf(item, allowed&^listOf) })
	case md.IsNumber() || md.IsConst():
		return allowed&(number|anyItem) != 0
	}
	return allowed&(1<<v.m.NodeKind(md)|anyItem) != 0
}

// nodeFault says what is wrong with a debug info node itself, or returns "".
func (v *Verifier) nodeFault(n ir.MD, kind ir.NodeKind) string {
	m, fields := v.m, v.m.NodeOperands(n)
	if v.fieldRules == nil {
		v.fieldRules = buildFieldRules()
	}
	for _, rule := range v.fieldRules[kind] {
		if !v.isOneOf(fields[rule.index], rule.allowed) {
			return "invalid '" + kind.Schema().Fields[rule.index].Name + "' in this " + kind.Schema().Name
		}
	}
	if tags := allowedTags[kind]; tags != nil && !slices.Contains(tags, m.Number(fields[0])) {
		return "invalid tag for a " + kind.Schema().Name
	}
	switch kind {
	case ir.DIExpression:
		if !m.IsValidExpression(fields) {
			return "invalid expression"
		}
	case ir.DILexicalBlock, ir.DILexicalBlockFile:
		if v.rootOf(n) == nowhere {
			return "this chain of scopes does not lead to a subprogram"
		}
	case ir.DIDerivedType:
		return v.derivedTypeFault(n, m.Number(fields[0]))
	case ir.DICompositeType:
		return v.compositeTypeFault(n, m.Number(fields[0]))
	case ir.DISubprogram:
		return v.subprogramFault(n)
	case ir.DISubrange, ir.DIGenericSubrange:
		count, lower, upper, stride := fields[0], fields[1], fields[2], fields[3]
		if count != 0 && upper != 0 || kind == ir.DIGenericSubrange && (count|upper == 0 || lower == 0 || stride == 0) {
			return "a subrange has at most one of count and upperBound; a generic one has one, and lowerBound and stride"
		}
	case ir.DIGlobalVariableExpression:
		return v.fragmentFault(fields[0], fields[1])
	case ir.DISubroutineType:
		return v.flagsFault(n)
	}
	return ""
}

func (v *Verifier) flagsFault(n ir.MD) string {
	const bothReferences = 1<<13 | 1<<14
	if v.m.Number(v.m.Field(n, "flags"))&bothReferences == bothReferences {
		return "invalid reference flags"
	}
	return ""
}

var addressSpaceField = ir.DIDerivedType.FieldIndex("dwarfAddressSpace")

func (v *Verifier) derivedTypeFault(n ir.MD, tag uint64) string {
	const pointer, reference, rvalueReference, boolean, unsignedChar = 0x0f, 0x10, 0x42, 2, 8
	m, fields := v.m, v.m.NodeOperands(n)
	switch base := fields[derivedBaseField]; {
	case fields[addressSpaceField] != 0 && tag != pointer && tag != reference && tag != rvalueReference:
		return "DWARF address space only applies to pointer or reference types"
	case v.rootOf(n) == nowhere:
		return "this chain of base types is a cycle"
	case tag == tagSet && base != 0:
		encoding := m.Number(m.Field(base, "encoding"))
		if m.NodeKind(base) != ir.DISubrangeType && m.Number(m.Field(base, "tag")) != tagEnumeration && encoding != boolean && (encoding < 5 || encoding > unsignedChar) {
			return "invalid set base type"
		}
	}
	return ""
}

var firstArrayField = ir.DICompositeType.FieldIndex("dataLocation")

func (v *Verifier) compositeTypeFault(n ir.MD, tag uint64) string {
	const blockByRef, byValueAndReference = 1 << 4, 1<<22 | 1<<23
	m, fields := v.m, v.m.NodeOperands(n)
	forArrays := fields[firstArrayField : firstArrayField+4]
	switch flags := m.Number(m.Field(n, "flags")); {
	case tag != tagArray && forArrays[0]|forArrays[1]|forArrays[2]|forArrays[3] != 0:
		return "dataLocation, associated, allocated and rank can only appear in an array type"
	case tag == tagArray && m.Field(n, "baseType") == 0:
		return "array types must have a base type"
	case tag != tagVariantPart && fields[firstArrayField-1] != 0:
		return "discriminator can only appear on variant part"
	case flags&blockByRef != 0 || flags&byValueAndReference == byValueAndReference:
		return "invalid flags for a composite type"
	case slices.Contains(m.NodeOperands(m.Field(n, "elements")), 0):
		return "'elements' contains a null entry"
	}
	return v.flagsFault(n)
}

func (v *Verifier) subprogramFault(n ir.MD) string {
	m := v.m
	isDefinition := func(n ir.MD) bool { return m.Number(m.Field(n, "spFlags"))&spDefinition != 0 }
	switch declaration, defines := m.Field(n, "declaration"), isDefinition(n); {
	case m.Field(n, "file") == 0 && m.Field(n, "line") != 0:
		return "line specified with no file"
	case defines != (m.Field(n, "unit") != 0):
		return "subprogram definitions, and they alone, must have a compile unit"
	case declaration != 0 && (!defines || isDefinition(declaration)):
		return "invalid subprogram declaration"
	case defines && declaration == 0 && m.Field(m.Field(n, "scope"), "identifier") != 0:
		return "a subprogram that is defined inside an identified type needs a declaration"
	}
	return v.flagsFault(n)
}

// fragmentFault checks that an expression's fragment, if it has one, is a proper part of its variable.
func (v *Verifier) fragmentFault(variable, expression ir.MD) string {
	m, elements := v.m, v.m.NodeOperands(expression)
	if len(elements) < 3 || m.Number(elements[len(elements)-3]) != ir.ExprFragment {
		return ""
	}
	offset, bits := m.Number(elements[len(elements)-2]), m.Number(elements[len(elements)-1])
	t := m.Field(variable, "type")
	for v.rootOf(t) != nowhere && m.Field(t, "size") == 0 && m.NodeKind(t) == ir.DIDerivedType {
		t = m.Field(t, "baseType")
	}
	if size := m.Number(m.Field(t, "size")); size != 0 && (offset+bits > size || bits == size) {
		return "a fragment must lie inside its variable, and not cover all of it"
	}
	return ""
}
