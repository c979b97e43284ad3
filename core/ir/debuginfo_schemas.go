package ir

var schemas = [NumNodeKinds]Schema{
	DIExpression: {Name: "DIExpression"},
	DILocation: {Name: "DILocation", Fields: []Field{
		{"line", FieldUint, Always, 0}, {"column", FieldUint, 0, 0}, {"scope", FieldRef, Required, 0},
		{"inlinedAt", FieldRef, 0, 0}, {"isImplicitCode", FieldBool, 0, 0}, {"atomGroup", FieldUint, 0, 0},
		{"atomRank", FieldUint, 0, 0},
	}},
	DIAssignID: {Name: "DIAssignID"},
	GenericDINode: {Name: "GenericDINode", Fields: []Field{
		{"tag", FieldTag, Required, 0}, {"header", FieldString, 0, 0}, {"operands", FieldOperands, 0, 0},
	}},
	DISubrange: {Name: "DISubrange", Fields: []Field{
		{"count", FieldBound, Optional, 0}, {"lowerBound", FieldBound, Optional, 0}, {"upperBound", FieldBound, Optional, 0},
		{"stride", FieldBound, Optional, 0},
	}},
	DIGenericSubrange: {Name: "DIGenericSubrange", Fields: []Field{
		{"count", FieldBound, Optional, 0}, {"lowerBound", FieldBound, Optional, 0}, {"upperBound", FieldBound, Optional, 0},
		{"stride", FieldBound, Optional, 0},
	}},
	DIEnumerator: {Name: "DIEnumerator", Fields: []Field{
		{"name", FieldString, Required, 0}, {"value", FieldWide, Required, 0}, {"isUnsigned", FieldBool, 0, 0},
	}},
	DIMacro: {Name: "DIMacro", Fields: []Field{
		{"type", FieldMacroType, Required, 0}, {"line", FieldUint, 0, 0}, {"name", FieldString, Required, 0},
		{"value", FieldString, 0, 0},
	}},
	DIMacroFile: {Name: "DIMacroFile", Fields: []Field{
		{"type", FieldMacroType, 0, 3}, {"line", FieldUint, 0, 0}, {"file", FieldRef, Required, 0},
		{"nodes", FieldRef, 0, 0},
	}},
	DITemplateTypeParameter: {Name: "DITemplateTypeParameter", Fields: []Field{
		{"name", FieldString, 0, 0}, {"type", FieldRef, Required, 0}, {"defaulted", FieldBool, 0, 0},
	}},
	DITemplateValueParameter: {Name: "DITemplateValueParameter", Fields: []Field{
		{"tag", FieldTag, 0, 0x30}, {"name", FieldString, 0, 0}, {"type", FieldRef, 0, 0},
		{"defaulted", FieldBool, 0, 0}, {"value", FieldRef, Required, 0},
	}},
	DIGlobalVariable: {Name: "DIGlobalVariable", Fields: []Field{
		{"name", FieldString, 0, 0}, {"linkageName", FieldString, 0, 0}, {"scope", FieldRef, Always, 0},
		{"file", FieldRef, 0, 0}, {"line", FieldUint, 0, 0}, {"type", FieldRef, 0, 0},
		{"isLocal", FieldBool, Always, 0}, {"isDefinition", FieldBool, Always, 1}, {"declaration", FieldRef, 0, 0},
		{"templateParams", FieldRef, 0, 0}, {"align", FieldUint, 0, 0}, {"annotations", FieldRef, 0, 0},
	}},
	DILocalVariable: {Name: "DILocalVariable", Fields: []Field{
		{"name", FieldString, 0, 0}, {"arg", FieldUint, 0, 0}, {"scope", FieldRef, Required, 0},
		{"file", FieldRef, 0, 0}, {"line", FieldUint, 0, 0}, {"type", FieldRef, 0, 0},
		{"flags", FieldFlags, 0, 0}, {"align", FieldUint, 0, 0}, {"annotations", FieldRef, 0, 0},
	}},
	DILabel: {Name: "DILabel", Fields: []Field{
		{"scope", FieldRef, Required, 0}, {"name", FieldString, Required, 0}, {"file", FieldRef, Required, 0},
		{"line", FieldUint, Required, 0}, {"column", FieldUint, 0, 0}, {"isArtificial", FieldBool, 0, 0},
		{"coroSuspendIdx", FieldUint, Optional, 0},
	}},
	DIGlobalVariableExpression: {Name: "DIGlobalVariableExpression", Fields: []Field{
		{"var", FieldRef, Required, 0}, {"expr", FieldRef, Required, 0},
	}},
	DIObjCProperty: {Name: "DIObjCProperty", Fields: []Field{
		{"name", FieldString, 0, 0}, {"file", FieldRef, 0, 0}, {"line", FieldUint, 0, 0},
		{"setter", FieldString, 0, 0}, {"getter", FieldString, 0, 0}, {"attributes", FieldUint, 0, 0},
		{"type", FieldRef, 0, 0},
	}},
	DIImportedEntity: {Name: "DIImportedEntity", Fields: []Field{
		{"tag", FieldTag, Required, 0}, {"name", FieldString, 0, 0}, {"scope", FieldRef, Required, 0},
		{"entity", FieldRef, 0, 0}, {"file", FieldRef, 0, 0}, {"line", FieldUint, 0, 0},
		{"elements", FieldRef, 0, 0},
	}},
	DIBasicType: {Name: "DIBasicType", Fields: []Field{
		{"tag", FieldTag, 0, 0x24}, {"name", FieldString, 0, 0}, {"size", FieldSize, 0, 0},
		{"align", FieldUint, 0, 0}, {"dataSize", FieldUint, 0, 0}, {"encoding", FieldEncoding, 0, 0},
		{"num_extra_inhabitants", FieldUint, 0, 0}, {"flags", FieldFlags, 0, 0},
	}},
	DIFixedPointType: {Name: "DIFixedPointType", Fields: []Field{
		{"tag", FieldTag, 0, 0x24}, {"name", FieldString, 0, 0}, {"size", FieldSize, 0, 0},
		{"align", FieldUint, 0, 0}, {"encoding", FieldEncoding, 0, 0}, {"flags", FieldFlags, 0, 0},
		{"kind", FieldFixedPointKind, Always, 0}, {"factor", FieldInt, 0, 0}, {"numerator", FieldWide, 0, 0},
		{"denominator", FieldWide, 0, 0},
	}},
	DIStringType: {Name: "DIStringType", VisitFirst: "size", Fields: []Field{
		{"tag", FieldTag, 0, 0x12}, {"name", FieldString, 0, 0}, {"stringLength", FieldRef, 0, 0},
		{"stringLengthExpression", FieldRef, 0, 0}, {"stringLocationExpression", FieldRef, 0, 0}, {"size", FieldSize, 0, 0},
		{"align", FieldUint, 0, 0}, {"encoding", FieldEncoding, 0, 0},
	}},
	DIDerivedType: {Name: "DIDerivedType", VisitFirst: "file scope size offset", Fields: []Field{
		{"tag", FieldTag, Required, 0}, {"name", FieldString, 0, 0}, {"scope", FieldRef, 0, 0},
		{"file", FieldRef, 0, 0}, {"line", FieldUint, 0, 0}, {"baseType", FieldRef, Required, 0},
		{"size", FieldSize, 0, 0}, {"align", FieldUint, 0, 0}, {"offset", FieldSize, 0, 0},
		{"flags", FieldFlags, 0, 0}, {"extraData", FieldRef, 0, 0}, {"dwarfAddressSpace", FieldUint, Optional, 0},
		{"annotations", FieldRef, 0, 0}, {"ptrAuthKey", FieldUint, 0, 0}, {"ptrAuthIsAddressDiscriminated", FieldBool, Optional, 0},
		{"ptrAuthExtraDiscriminator", FieldUint, 0, 0}, {"ptrAuthIsaPointer", FieldBool, Optional, 0}, {"ptrAuthAuthenticatesNullValues", FieldBool, Optional, 0},
	}},
	DISubrangeType: {Name: "DISubrangeType", VisitFirst: "file", Fields: []Field{
		{"name", FieldString, 0, 0}, {"scope", FieldRef, 0, 0}, {"file", FieldRef, 0, 0},
		{"line", FieldUint, 0, 0}, {"size", FieldSize, 0, 0}, {"align", FieldUint, 0, 0},
		{"flags", FieldFlags, 0, 0}, {"baseType", FieldRef, Always, 0}, {"lowerBound", FieldBound, Optional, 0},
		{"upperBound", FieldBound, Optional, 0}, {"stride", FieldBound, Optional, 0}, {"bias", FieldBound, Optional, 0},
	}},
	DICompositeType: {Name: "DICompositeType", VisitFirst: "file scope size offset", Fields: []Field{
		{"tag", FieldTag, Required, 0}, {"name", FieldString, 0, 0}, {"scope", FieldRef, 0, 0},
		{"file", FieldRef, 0, 0}, {"line", FieldUint, 0, 0}, {"baseType", FieldRef, 0, 0},
		{"size", FieldSize, 0, 0}, {"align", FieldUint, 0, 0}, {"offset", FieldSize, 0, 0},
		{"num_extra_inhabitants", FieldUint, 0, 0}, {"flags", FieldFlags, 0, 0}, {"elements", FieldRef, 0, 0},
		{"runtimeLang", FieldLanguage, 0, 0}, {"vtableHolder", FieldRef, 0, 0}, {"templateParams", FieldRef, 0, 0},
		{"identifier", FieldString, 0, 0}, {"discriminator", FieldRef, 0, 0}, {"dataLocation", FieldRef, 0, 0},
		{"associated", FieldRef, 0, 0}, {"allocated", FieldRef, 0, 0}, {"rank", FieldBound, Optional, 0},
		{"annotations", FieldRef, 0, 0}, {"specification", FieldRef, 0, 0}, {"enumKind", FieldEnumKind, Optional, 0},
		{"bitStride", FieldRef, 0, 0},
	}},
	DISubroutineType: {Name: "DISubroutineType", Fields: []Field{
		{"flags", FieldFlags, 0, 0}, {"cc", FieldCallConv, 0, 0}, {"types", FieldRef, Required, 0},
	}},
	DIFile: {Name: "DIFile", Fields: []Field{
		{"filename", FieldString, Required, 0}, {"directory", FieldString, Required, 0}, {"checksumkind", FieldChecksumKind, 0, 0},
		{"checksum", FieldString, 0, 0}, {"source", FieldString, Optional, 0},
	}},
	DICompileUnit: {Name: "DICompileUnit", Fields: []Field{
		{"language", FieldLanguage, Optional, 0}, {"sourceLanguageName", FieldLanguageName, Optional, 0}, {"sourceLanguageVersion", FieldUint, 0, 0},
		{"file", FieldRef, Required, 0}, {"producer", FieldString, 0, 0}, {"isOptimized", FieldBool, Always, 0},
		{"flags", FieldString, 0, 0}, {"runtimeVersion", FieldUint, Always, 0}, {"splitDebugFilename", FieldString, 0, 0},
		{"emissionKind", FieldEmissionKind, Always, 0}, {"enums", FieldRef, 0, 0}, {"retainedTypes", FieldRef, 0, 0},
		{"globals", FieldRef, 0, 0}, {"imports", FieldRef, 0, 0}, {"macros", FieldRef, 0, 0},
		{"dwoId", FieldUint, 0, 0}, {"splitDebugInlining", FieldBool, 0, 1}, {"debugInfoForProfiling", FieldBool, 0, 0},
		{"nameTableKind", FieldNameTableKind, 0, 0}, {"rangesBaseAddress", FieldBool, 0, 0}, {"sysroot", FieldString, 0, 0},
		{"sdk", FieldString, 0, 0},
	}},
	DINamespace: {Name: "DINamespace", Fields: []Field{
		{"name", FieldString, 0, 0}, {"scope", FieldRef, Required, 0}, {"exportSymbols", FieldBool, 0, 0},
	}},
	DICommonBlock: {Name: "DICommonBlock", Fields: []Field{
		{"scope", FieldRef, Required, 0}, {"declaration", FieldRef, Always, 0}, {"name", FieldString, 0, 0},
		{"file", FieldRef, 0, 0}, {"line", FieldUint, 0, 0},
	}},
	DIModule: {Name: "DIModule", VisitFirst: "file", Fields: []Field{
		{"scope", FieldRef, Required, 0}, {"name", FieldString, Required, 0}, {"configMacros", FieldString, 0, 0},
		{"includePath", FieldString, 0, 0}, {"apinotes", FieldString, 0, 0}, {"file", FieldRef, 0, 0},
		{"line", FieldUint, 0, 0}, {"isDecl", FieldBool, 0, 0},
	}},
	DISubprogram: {Name: "DISubprogram", VisitFirst: "file scope type unit declaration retainedNodes", Fields: []Field{
		{"name", FieldString, 0, 0}, {"linkageName", FieldString, 0, 0}, {"scope", FieldRef, Always, 0},
		{"file", FieldRef, 0, 0}, {"line", FieldUint, 0, 0}, {"type", FieldRef, 0, 0},
		{"scopeLine", FieldUint, 0, 0}, {"containingType", FieldRef, 0, 0}, {"virtualIndex", FieldUint, Optional, 0},
		{"thisAdjustment", FieldInt, 0, 0}, {"flags", FieldFlags, 0, 0}, {"spFlags", FieldSPFlags, Optional, 0},
		{"unit", FieldRef, 0, 0}, {"templateParams", FieldRef, 0, 0}, {"declaration", FieldRef, 0, 0},
		{"retainedNodes", FieldRef, 0, 0}, {"thrownTypes", FieldRef, 0, 0}, {"annotations", FieldRef, 0, 0},
		{"targetFuncName", FieldString, 0, 0}, {"keyInstructions", FieldBool, 0, 0}, {"isLocal", FieldBool, Legacy, 0},
		{"isDefinition", FieldBool, Legacy, 1}, {"isOptimized", FieldBool, Legacy, 0}, {"virtuality", FieldVirtuality, Legacy, 0},
	}},
	DILexicalBlock: {Name: "DILexicalBlock", VisitFirst: "file", Fields: []Field{
		{"scope", FieldRef, Required, 0}, {"file", FieldRef, 0, 0}, {"line", FieldUint, 0, 0},
		{"column", FieldUint, 0, 0},
	}},
	DILexicalBlockFile: {Name: "DILexicalBlockFile", VisitFirst: "file", Fields: []Field{
		{"scope", FieldRef, Required, 0}, {"file", FieldRef, 0, 0}, {"discriminator", FieldUint, Required, 0},
	}},
}
