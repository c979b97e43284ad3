package ir

// NodeKind tells tuples and the kinds of debug info nodes apart.
type NodeKind uint8

// The kinds of nodes. A node that was reserved but not defined is NotNode.
const (
	NotNode NodeKind = iota
	Tuple
	DIExpression // its operands are numbers
	DILocation
	DIAssignID
	GenericDINode
	DISubrange
	DIGenericSubrange
	DIEnumerator
	DIMacro
	DIMacroFile
	DITemplateTypeParameter
	DITemplateValueParameter
	DIGlobalVariable
	DILocalVariable
	DILabel
	DIGlobalVariableExpression
	DIObjCProperty
	DIImportedEntity
	DIBasicType
	DIFixedPointType
	DIStringType
	DIDerivedType
	DISubrangeType
	DICompositeType
	DISubroutineType
	DIFile
	DICompileUnit
	DINamespace
	DICommonBlock
	DIModule
	DISubprogram
	DILexicalBlock
	DILexicalBlockFile
	NumNodeKinds
)

// IsType reports whether nodes of this kind describe a type.
func (k NodeKind) IsType() bool { return k >= DIBasicType && k <= DISubroutineType }

// IsScope reports whether nodes of this kind can be the scope of others.
func (k NodeKind) IsScope() bool { return k >= DIBasicType }

// IsLocalScope reports whether nodes of this kind are a function or a part of one.
func (k NodeKind) IsLocalScope() bool { return k >= DISubprogram }

// FieldType says how a field of a debug info node is spelled.
type FieldType uint8

// The types of fields. Those from FieldBool on hold a number.
const (
	FieldRef      FieldType = iota // any metadata
	FieldString                    // a string
	FieldSize                      // an unsigned number or a node
	FieldBound                     // a signed number or a node
	FieldWide                      // an integer of any width, held as the string of its digits
	FieldOperands                  // a list in braces, held as a tuple
	FieldBool
	FieldUint
	FieldInt
	FieldFlags
	FieldSPFlags
	FieldTag
	FieldEncoding
	FieldLanguage
	FieldLanguageName
	FieldCallConv
	FieldVirtuality
	FieldEnumKind
	FieldMacroType
	FieldChecksumKind
	FieldEmissionKind
	FieldNameTableKind
	FieldFixedPointKind
	NumFieldTypes
)

// FieldRules say when a field is read and printed.
type FieldRules uint8

// The rules of fields.
const (
	Always   FieldRules = 1 << iota // prints even at its default
	Required                        // must be in the text, and so always prints
	Optional                        // has no default: 0 or "" differs from absence
	Legacy                          // is folded into another field on reading
)

// Field describes one field of a debug info node. A node holds null for a field at its default.
type Field struct {
	Name    string
	Type    FieldType
	Rules   FieldRules
	Default uint8
}

// Schema describes a kind of node.
type Schema struct {
	Name string
	// Fields are in printing order.
	Fields []Field
	// VisitFirst names the fields that LLVM numbers before the rest, which follow in printing order.
	VisitFirst string
}

// Schema returns the description of a kind.
func (k NodeKind) Schema() *Schema { return &schemas[k] }

// FieldIndex returns the place of a field among the operands of a kind of node, or -1.
func (k NodeKind) FieldIndex(name string) int {
	fields := schemas[k].Fields
	for i := range fields {
		if fields[i].Name == name {
			return i
		}
	}
	return -1
}

// Field returns a field of a debug info node. It is null if md has none of that name, or has its default there.
func (m *Module) Field(md MD, name string) MD {
	if i := m.NodeKind(md).FieldIndex(name); i >= 0 {
		return m.NodeOperands(md)[i]
	}
	return 0
}

// The operands of a DILocation, of which it has NumLocationFields.
const (
	LocationLine = iota
	LocationColumn
	LocationScope
	LocationInlinedAt
	NumLocationFields = 7
)
