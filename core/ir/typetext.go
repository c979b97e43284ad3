package ir

import "strconv"

// FixedTypeNames spells the types that every module has.
var FixedTypeNames = [...]string{
	"<no type>", "void", "label", "metadata", "token", "x86_amx", "half", "bfloat", "float", "double", "x86_fp80", "fp128",
	"ppc_fp128", "i1", "i8", "i16", "i32", "i64", "ptr",
}

// TypeString spells a type for a message.
func (m *Module) TypeString(t Type) string {
	return string(m.AppendType(nil, t, func(out []byte, _ Type) []byte { return append(out, "%<unnamed>"...) }))
}

// AppendType spells a type. Only a printer knows the number of an unnamed struct, so numbered spells those.
func (m *Module) AppendType(out []byte, t Type, numbered func([]byte, Type) []byte) []byte {
	if int(t) < len(FixedTypeNames) {
		return append(out, FixedTypeNames[t]...)
	}
	switch info := &m.types[t]; {
	case info.Kind == KindInt:
		return strconv.AppendUint(append(out, 'i'), uint64(info.Bits), 10)
	case info.Kind == KindPointer:
		return append(strconv.AppendUint(append(out, "ptr addrspace("...), uint64(info.AddrSpace), 10), ')')
	case info.Kind == KindArray:
		out = append(strconv.AppendUint(append(out, '['), info.Len, 10), " x "...)
		return append(m.AppendType(out, info.Elem, numbered), ']')
	case info.Kind == KindVector:
		if out = append(out, '<'); info.Scalable {
			out = append(out, "vscale x "...)
		}
		out = append(strconv.AppendUint(out, info.Len, 10), " x "...)
		return append(m.AppendType(out, info.Elem, numbered), '>')
	case info.Kind == KindFunction:
		out = m.appendTypes(append(m.AppendType(out, info.Elem, numbered), " ("...), info.Members, numbered)
		if info.Variadic && len(info.Members) > 0 {
			out = append(out, ", "...)
		}
		if info.Variadic {
			out = append(out, "..."...)
		}
		return append(out, ')')
	case info.Kind == KindTarget:
		out = AppendQuoted(append(out, "target("...), m.Str(info.Name))
		for _, param := range info.Members {
			out = m.AppendType(append(out, ", "...), param, numbered)
		}
		for _, n := range m.Items(info.Ints) {
			out = strconv.AppendUint(append(out, ", "...), uint64(n), 10)
		}
		return append(out, ')')
	case !info.Identified:
		return m.AppendStructBody(out, t, numbered)
	case info.Name == 0:
		return numbered(out, t)
	default:
		return AppendName(append(out, '%'), m.Str(info.Name))
	}
}

// AppendStructBody spells the fields of a struct.
func (m *Module) AppendStructBody(out []byte, t Type, numbered func([]byte, Type) []byte) []byte {
	info := &m.types[t]
	if info.Opaque {
		return append(out, "opaque"...)
	}
	if info.Packed {
		out = append(out, '<')
	}
	if len(info.Members) == 0 {
		out = append(out, "{}"...)
	} else {
		out = append(m.appendTypes(append(out, "{ "...), info.Members, numbered), " }"...)
	}
	if info.Packed {
		out = append(out, '>')
	}
	return out
}

func (m *Module) appendTypes(out []byte, types []Type, numbered func([]byte, Type) []byte) []byte {
	for i, t := range types {
		if i > 0 {
			out = append(out, ", "...)
		}
		out = m.AppendType(out, t, numbered)
	}
	return out
}

const (
	bareInName = 1 << iota
	bareInQuotes
)

var spelling = func() (table [256]uint8) {
	for c := ' '; c <= '~'; c++ {
		if c != '"' && c != '\\' {
			table[c] = bareInQuotes
		}
		if c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '-' || c == '.' || c == '_' {
			table[c] |= bareInName
		}
	}
	return table
}()

// commonSpelling returns the ways in which every byte of text can stand bare.
func commonSpelling(text string) uint8 {
	all := uint8(bareInName | bareInQuotes)
	for ; len(text) >= 4; text = text[4:] {
		all &= spelling[text[0]] & spelling[text[1]] & spelling[text[2]] & spelling[text[3]]
	}
	for i := range len(text) {
		all &= spelling[text[i]]
	}
	return all
}

// AppendName spells a name that follows a sigil, in quotes if it needs them.
func AppendName(out []byte, name string) []byte {
	if name != "" && name[0]-'0' > 9 && commonSpelling(name)&bareInName != 0 {
		return append(out, name...)
	}
	return AppendQuoted(out, name)
}

// AppendQuoted spells text in double quotes, with LLVM's escapes.
func AppendQuoted(out []byte, text string) []byte {
	out = append(out, '"')
	if commonSpelling(text)&bareInQuotes != 0 {
		return append(append(out, text...), '"')
	}
	for i := range len(text) {
		switch c := text[i]; {
		case spelling[c]&bareInQuotes != 0:
			out = append(out, c)
		case c == '\\':
			out = append(out, c, c)
		default:
			out = AppendEscape(out, c)
		}
	}
	return append(out, '"')
}

// AppendEscape spells one byte as a backslash and two hexadecimal digits.
func AppendEscape(out []byte, c byte) []byte {
	const digits = "0123456789ABCDEF"
	return append(out, '\\', digits[c>>4], digits[c&15])
}
