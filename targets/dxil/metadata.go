package dxil

import (
	"cmp"
	"slices"
	"strconv"

	"splinter/core/ir"
)

// The shader flags, which tell a driver what the shader needs.
const (
	flagUnoptimized      = 1 << 0
	flagDoubles          = 1 << 2
	flagRawBuffers       = 1 << 4
	flag16Bits           = 1 << 5
	flagDoubleExtensions = 1 << 6
	flagTypedLoads       = 1 << 13
	flagManyUAVs         = 1 << 15
	flagWaveOps          = 1 << 19
	flagInt64            = 1 << 20
	flagNative16Bits     = 1 << 23
	flagNoAliasing       = 1 << 33
)

// The tags of an entry point's properties, and the number of its stage.
const (
	tagFlags     = 0
	tagThreads   = 4
	tagStage     = 8
	tagWaveSize  = 11
	tagWaveRange = 23
	computeStage = 5
)

func (s *shader) number(n int64) ir.MD { return ir.ConstMD(s.i32(n)) }

func (s *shader) text(text string) ir.MD { return ir.StringMD(s.m.Sym(text)) }

// listOf returns a tuple, or null if there is nothing to put in it.
func (s *shader) listOf(items []ir.MD) ir.MD {
	if len(items) == 0 {
		return 0
	}
	return s.m.Tuple(items...)
}

func (s *shader) writeMetadata() {
	m, minor, stage := s.m, s.number(int64(s.minor)), "cs"
	name := func(name string, nodes ...ir.MD) {
		m.NamedMetadata = append(m.NamedMetadata, ir.NamedMetadata{Name: name, Nodes: nodes})
	}
	if s.isLibrary {
		stage = "lib"
	}
	s.eachFunction((*shader).addInstructionFlags)
	s.addResourceFlags()
	name("dx.valver", cmp.Or(s.validatorTag, m.Tuple(s.number(1), s.number(maxMinor))))
	name("dx.version", m.Tuple(s.number(1), minor))
	name("dx.shaderModel", m.Tuple(s.text(stage), s.number(6), minor))
	resources := s.resourceTable()
	if resources != 0 {
		name("dx.resources", resources)
	}
	name("dx.entryPoints", s.entryPoints(resources)...)
}

// entryPoints describes the entries. In a library, a first node without a function holds what they share.
func (s *shader) entryPoints(resources ir.MD) (nodes []ir.MD) {
	var shared []ir.MD
	if s.flags != 0 {
		shared = []ir.MD{s.number(tagFlags), ir.ConstMD(s.m.Int(ir.I64, s.flags))}
	}
	if s.isLibrary {
		nodes = append(nodes, s.m.Tuple(0, s.text(""), 0, resources, s.listOf(shared)))
		shared, resources = []ir.MD{s.number(tagStage), s.number(computeStage)}, 0
	}
	three := func(n [3]int64) ir.MD { return s.m.Tuple(s.number(n[0]), s.number(n[1]), s.number(n[2])) }
	for _, e := range s.entries {
		properties := slices.Concat(shared, []ir.MD{s.number(tagThreads), three(e.threads)})
		switch {
		case e.waveSize[0] == 0:
		case s.minor < 8:
			properties = append(properties, s.number(tagWaveSize), s.m.Tuple(s.number(e.waveSize[0])))
		default:
			properties = append(properties, s.number(tagWaveRange), three(e.waveSize))
		}
		g := e.function
		nodes = append(nodes, s.m.Tuple(ir.ConstMD(g.Address), ir.StringMD(g.Name), 0, resources, s.m.Tuple(properties...)))
	}
	return nodes
}

func (s *shader) resourceTable() ir.MD {
	if len(s.resources) == 0 {
		return 0
	}
	s.removeUnusedGlobals() // which frees their names for the resources' symbols
	var classes [numClasses][]ir.MD
	for _, r := range s.resources {
		classes[r.class] = append(classes[r.class], s.resourceRecord(r))
	}
	return s.m.Tuple(s.listOf(classes[0]), s.listOf(classes[1]), s.listOf(classes[2]), s.listOf(classes[3]))
}

func (s *shader) resourceRecord(r *resource) ir.MD {
	m := s.m
	symbol := s.newGlobal(cmp.Or(r.name, "resource"), s.symbolType(r), 0)
	symbol.Flags, r.symbol = ir.IsConstant, symbol.Address
	record := []ir.MD{
		s.number(int64(r.id)), ir.ConstMD(r.symbol), s.text(r.name),
		s.number(int64(r.space)), s.number(int64(r.lower)), s.number(int64(r.count)),
	}
	var tags ir.MD
	switch r.kind {
	case typedBuffer:
		tags = m.Tuple(s.number(0), s.number(s.componentType(r)))
	case structuredBuffer:
		tags = m.Tuple(s.number(1), s.number(int64(r.size)))
	}
	truth := func(b bool) ir.MD { return ir.ConstMD(m.Bool(b)) }
	switch r.class {
	case classSRV:
		record = append(record, s.number(int64(r.kind)), s.number(0))
	case classUAV:
		record = append(record, s.number(int64(r.kind)), truth(false), truth(r.counter != 0), truth(r.ordered))
	default:
		record = append(record, s.number(int64(r.size)))
	}
	return m.Tuple(append(record, tags)...)
}

// symbolType returns the type of the global that stands for a resource, named as in HLSL.
func (s *shader) symbolType(r *resource) ir.Type {
	var name string
	element := r.element
	switch r.kind {
	case typedBuffer:
		name = "Buffer<" + s.hlslName(element, r.isSigned) + ">"
	case structuredBuffer:
		name = "StructuredBuffer<" + s.hlslName(element, true) + ">"
	case byteBuffer:
		name, element = "ByteAddressBuffer", ir.I32
	default:
		// Its layout has target types in it, which DXIL does not know.
		name, element = "CBuffer."+strconv.Itoa(r.id), s.m.ArrayType((r.size+3)/4, ir.I32)
	}
	switch {
	case r.ordered:
		name = "RasterizerOrdered" + name
	case r.class == classUAV:
		name = "RW" + name
	}
	t := s.namedStruct(name, element)
	if r.count != 1 && r.count != unbounded {
		t = s.m.ArrayType(uint64(r.count), t)
	}
	return t
}

func (s *shader) hlslName(t ir.Type, isSigned bool) string {
	info := s.m.Type(t)
	switch {
	case info.Kind == ir.KindVector:
		return s.hlslName(info.Elem, isSigned) + strconv.FormatUint(info.Len, 10)
	case info.Kind == ir.KindInt && isSigned:
		return "int" + strconv.Itoa(int(info.Bits)) + "_t"
	case info.Kind == ir.KindInt:
		return "uint" + strconv.Itoa(int(info.Bits)) + "_t"
	case info.Identified && info.Name != 0:
		return s.m.Str(info.Name)
	}
	return s.m.TypeString(t)
}

func (s *shader) addInstructionFlags() {
	f := s.f
	for v := range s.instrs() {
		used := s.typeFlags(f.TypeOf(v))
		for _, operand := range f.Operands(v) {
			used |= s.typeFlags(f.TypeOf(operand))
		}
		if op := f.Op(v); used&flagDoubles != 0 && (op == ir.OpFDiv || op >= ir.OpFPToUI && op <= ir.OpSIToFP) {
			used |= flagDoubleExtensions
		}
		s.flags |= used
	}
}

func (s *shader) typeFlags(t ir.Type) uint64 {
	switch {
	case t == ir.Double:
		return flagDoubles
	case t == ir.I64:
		return flagInt64
	case t != ir.Half && t != ir.I16:
		return 0
	case s.native16:
		return flag16Bits | flagNative16Bits
	}
	return flag16Bits
}

func (s *shader) addResourceFlags() {
	uavs := uint64(0)
	for _, r := range s.resources {
		if r.kind == byteBuffer || r.kind == structuredBuffer {
			s.flags |= flagRawBuffers
		}
		if r.class == classUAV {
			uavs += uint64(r.count)
		}
	}
	if uavs > 8 {
		s.flags |= flagManyUAVs
	}
	if uavs > 0 && s.minor >= 7 && !s.mayAlias {
		s.flags |= flagNoAliasing
	}
	if s.unoptimized {
		s.flags |= flagUnoptimized
	}
}
