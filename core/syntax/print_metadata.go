package syntax

import (
	"slices"
	"strings"

	"splinter/core/ir"
)

// nodeOrder numbers metadata nodes in a preorder from their first uses.
type nodeOrder struct {
	nodeNumbers []uint32 // by node, plus one
	nodes       []ir.MD
	nodeStack   []ir.MD
	// nodeConsts are constants in the nodes just numbered whose types may need a definition.
	// Those that the module's own metadata holds wait in lateConsts until the functions are done.
	nodeConsts, lateConsts []ir.Value
}

// visitOrders lists, for each kind of node, the fields that can hold nodes, last to be numbered first.
var visitOrders = func() (orders [ir.NumNodeKinds][]uint8) {
	for kind := range ir.NumNodeKinds {
		var order []uint8
		for name := range strings.FieldsSeq(kind.Schema().VisitFirst) {
			order = append(order, uint8(kind.FieldIndex(name)))
		}
		for i, field := range kind.Schema().Fields {
			if field.Type < ir.FieldWide && field.Type != ir.FieldString && !slices.Contains(order, uint8(i)) {
				order = append(order, uint8(i))
			}
		}
		slices.Reverse(order)
		orders[kind] = order
	}
	return orders
}()

// numberNode numbers root and all that it reaches. It keeps its own stack, as chains can be very long.
func (p *Printer) numberNode(root ir.MD) {
	m := p.m
	p.nodeNumbers = ir.Extend(p.nodeNumbers, m.NumNodes())
	stack := p.nodeStack[:0]
	stack = append(stack, root)
	for len(stack) > 0 {
		n := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if !n.IsNode() {
			if c := n.Const(); c != ir.NoValue && m.ConstKind(c) > ir.ConstFloat {
				p.nodeConsts = append(p.nodeConsts, c)
			}
			continue
		}
		kind := m.NodeKind(n)
		if p.nodeNumbers[n] != 0 || kind == ir.DIExpression {
			continue
		}
		p.nodes = append(p.nodes, n)
		p.nodeNumbers[n] = uint32(len(p.nodes))
		operands := m.NodeOperands(n)
		if kind == ir.GenericDINode {
			kind, operands = ir.Tuple, m.NodeOperands(m.Field(n, "operands"))
		}
		for i := len(operands) - 1; i >= 0 && kind == ir.Tuple; i-- {
			stack = append(stack, operands[i])
		}
		for _, i := range visitOrders[kind] {
			if operand := operands[i]; operand.IsNode() && p.nodeNumbers[operand] == 0 || operand.IsConst() {
				stack = append(stack, operand)
			}
		}
	}
	p.nodeStack = stack
}

// metadata prints a reference to any metadata.
func (p *Printer) metadata(md ir.MD) {
	switch {
	case md.IsNode() && int(md) < len(p.nodeNumbers) && p.nodeNumbers[md] != 0:
		p.out = appendUint(append(p.out, '!'), uint64(p.nodeNumbers[md]-1))
	case md == 0:
		p.str("null")
	case md.IsString():
		p.char('!')
		p.quoted(md.Sym())
	case md.IsConst():
		p.noteConst(md.Const())
		p.typedConstant(md.Const())
	case p.m.NodeKind(md) == ir.DIExpression:
		p.diExpression(p.m.NodeOperands(md))
	default:
		p.numberNode(md)
		for _, c := range p.nodeConsts {
			p.noteConst(c)
		}
		p.nodeConsts = p.nodeConsts[:0]
		p.metadata(md)
	}
}

func (p *Printer) metadataList(list []ir.MD) {
	p.char('{')
	for i, md := range list {
		if i > 0 {
			p.comma()
		}
		p.metadata(md)
	}
	p.char('}')
}

// attachments prints attached nodes, each after a separator.
func (p *Printer) attachments(a ir.Attachments, separator string) {
	for i := range p.m.NumAttached(a) {
		kind, n := p.m.AttachedAt(a, i)
		p.str(separator)
		if kind <= ir.MDImplicitRef {
			p.char('!')
			p.str(p.m.KindName(kind))
		} else {
			p.metadataName(p.m.KindName(kind))
		}
		p.char(' ')
		p.metadata(n)
	}
}

func (p *Printer) metadataName(name string) {
	p.char('!')
	for i := range len(name) {
		if class := classes[name[i]]; class&className != 0 && (i > 0 || class&classDigit == 0) {
			p.char(name[i])
		} else {
			p.out = ir.AppendEscape(p.out, name[i])
		}
	}
}

func (p *Printer) printAllMetadata() {
	m := p.m
	if len(m.NamedMetadata) > 0 {
		p.char('\n')
	}
	for _, named := range m.NamedMetadata {
		p.metadataName(named.Name)
		p.str(" = !")
		p.metadataList(named.Nodes)
		p.char('\n')
	}
	if len(p.nodes) > 0 {
		p.char('\n')
	}
	for i, n := range p.nodes {
		p.out = append(appendUint(append(p.out, '!'), uint64(i)), ' ', '=', ' ')
		node := m.Node(n)
		if node.Distinct {
			p.str("distinct ")
		}
		if p.char('!'); node.Kind == ir.Tuple {
			p.metadataList(m.NodeOperands(n))
		} else {
			p.debugInfoNode(node.Kind, m.NodeOperands(n))
		}
		p.char('\n')
	}
}
