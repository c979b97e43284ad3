package ir

import (
	"slices"

	"splinter/core/diag"
)

// MD is a piece of metadata: a node, a string, a constant, or a plain number in a debug info node.
// The zero MD is null.
type MD uint32

const (
	mdTagShift     = 27
	mdIndex     MD = 1<<mdTagShift - 1
	mdString    MD = 1 << mdTagShift
	mdConst     MD = 2 << mdTagShift
	mdNumber    MD = 3 << mdTagShift
	mdBigNumber MD = 4 << mdTagShift // the index is that of an i64 constant
)

// StringMD returns a string as metadata.
func StringMD(s Sym) MD { return MD(s) | mdString }

// ConstMD returns a constant as metadata.
func ConstMD(v Value) MD { return MD(v&valueIndex) | mdConst }

// IsNode reports whether md is a node. A node is its own index, so it can index side tables directly.
func (md MD) IsNode() bool { return md-1 < mdIndex }

// IsString reports whether md is a string.
func (md MD) IsString() bool { return md&^mdIndex == mdString }

// IsConst reports whether md wraps a constant.
func (md MD) IsConst() bool { return md&^mdIndex == mdConst }

// IsNumber reports whether md is a plain number.
func (md MD) IsNumber() bool { return md >= mdNumber }

// Sym returns the text of a string.
func (md MD) Sym() Sym { return Sym(md & mdIndex) }

// Const returns the constant that md wraps, or NoValue if it wraps none.
func (md MD) Const() Value {
	if !md.IsConst() {
		return NoValue
	}
	return Value(md&mdIndex) | constTag
}

// Value returns md as an operand of a call or a debug record.
func (md MD) Value() Value { return Value(md) | metadataTag }

// NumberMD returns a plain number, as in a field of a debug info node or an element of a DIExpression.
func (m *Module) NumberMD(n uint64) MD {
	if n <= uint64(mdIndex) {
		return MD(n) | mdNumber
	}
	return MD(m.Int(I64, n)&valueIndex) | mdBigNumber
}

// Number undoes NumberMD. It is 0 for other metadata, as for a field that was left out.
func (m *Module) Number(md MD) uint64 {
	switch md &^ mdIndex {
	case mdNumber:
		return uint64(md & mdIndex)
	case mdBigNumber:
		return m.consts[md&mdIndex].Bits
	}
	return 0
}

// Node describes a metadata node. Its operands are in NodeOperands.
type Node struct {
	Kind     NodeKind
	Distinct bool
	Pos      diag.Pos

	first, count uint32
}

type metadataTable struct {
	nodes        []Node
	nodeOperands []MD
	uniqueNodes  hashIndex
	attachments  interner[MD]
	kinds        stringTable
}

func (m *Module) initMetadata() {
	m.nodes = make([]Node, 1, 64)
	m.uniqueNodes.reset()
	m.attachments.init()
	m.kinds.reset()
	for _, name := range fixedKindNames {
		m.kinds.intern(name)
	}
}

// NumNodes bounds the ids of nodes.
func (m *Module) NumNodes() int { return len(m.nodes) }

// Node describes a node. The pointer is good until the next node is made.
func (m *Module) Node(n MD) *Node { return &m.nodes[n] }

// NodeKind returns the kind of md, which is NotNode for metadata that is no node.
func (m *Module) NodeKind(md MD) NodeKind {
	if md > mdIndex {
		return NotNode
	}
	return m.nodes[md].Kind
}

// NodeOperands returns the elements of a tuple or a DIExpression, or the fields of a debug info
// node in the order of its schema. It is empty for other metadata. Only a distinct node's may be changed.
func (m *Module) NodeOperands(md MD) []MD {
	if md > mdIndex {
		return nil
	}
	n := &m.nodes[md]
	return m.nodeOperands[n.first : n.first+n.count : n.first+n.count]
}

// Tuple returns the node !{operands...}.
func (m *Module) Tuple(operands ...MD) MD { return m.NewNode(Tuple, operands) }

// NewNode returns the one node, not distinct, with this kind and these operands.
func (m *Module) NewNode(kind NodeKind, operands []MD) MD {
	n, slot, hash := m.findNode(kind, operands)
	if n == 0 {
		n = m.ReserveNode(diag.NoPos)
		m.fillNode(n, kind, false, operands)
		m.uniqueNodes.fill(slot, hash, uint32(n))
	}
	return n
}

// NewDistinctNode returns a node that is equal to no other.
func (m *Module) NewDistinctNode(kind NodeKind, operands []MD) MD {
	n := m.ReserveNode(diag.NoPos)
	m.fillNode(n, kind, true, operands)
	return n
}

// ReserveNode returns a node that can be referred to before DefineNode fills it in.
func (m *Module) ReserveNode(pos diag.Pos) MD {
	m.nodes = append(room(m.nodes, 1), Node{Pos: pos})
	return MD(len(m.nodes) - 1)
}

// DefineNode fills in a reserved node. If an equal node exists it reports false, and MergeNodes is due.
func (m *Module) DefineNode(n MD, kind NodeKind, distinct bool, operands []MD) (unique bool) {
	m.fillNode(n, kind, distinct, operands)
	return distinct || m.registerNode(n) == n
}

func (m *Module) fillNode(n MD, kind NodeKind, distinct bool, operands []MD) {
	node := &m.nodes[n]
	node.Kind, node.Distinct, node.first, node.count = kind, distinct, uint32(len(m.nodeOperands)), uint32(len(operands))
	m.nodeOperands = append(room(m.nodeOperands, len(operands)), operands...)
}

// registerNode returns the node that stands for n's contents, which is n if it is the first with them.
func (m *Module) registerNode(n MD) MD {
	equal, slot, hash := m.findNode(m.nodes[n].Kind, m.NodeOperands(n))
	if equal != 0 {
		return equal
	}
	m.uniqueNodes.fill(slot, hash, uint32(n))
	return n
}

func (m *Module) findNode(kind NodeKind, operands []MD) (n MD, slot, hash uint32) {
	hash = hashWords(uint32(kind), operands)
	slots := m.uniqueNodes.slots
	mask := uint32(len(slots) - 1)
	for slot = hash & mask; slots[slot].id != 0; slot = (slot + 1) & mask {
		if n = MD(slots[slot].id); slots[slot].hash == hash && m.nodes[n].Kind == kind && slices.Equal(m.NodeOperands(n), operands) {
			return n, slot, hash
		}
	}
	return 0, slot, hash
}

// MergeNodes makes equal nodes one, from the leaves up. Entries of merged that are already set
// name further nodes to treat as equal. It fills in the survivor of every node, and rewrites the
// operands of nodes; other references are the caller's to rewrite.
func (m *Module) MergeNodes(merged []MD) {
	m.uniqueNodes.reset()
	type frame struct {
		node MD
		next int
	}
	var stack []frame
	enter := func(n MD) {
		if n.IsNode() && merged[n] == 0 {
			merged[n] = n
			stack = append(stack, frame{node: n})
		}
	}
	for root := range m.nodes {
		for enter(MD(root)); len(stack) > 0; {
			top := &stack[len(stack)-1]
			n, operands := top.node, m.NodeOperands(top.node)
			// A distinct node's operands cannot change what it equals, and skipping them cuts most cycles.
			if top.next < len(operands) && !m.nodes[n].Distinct {
				top.next++
				enter(operands[top.next-1])
				continue
			}
			stack = stack[:len(stack)-1]
			if !m.nodes[n].Distinct {
				redirect(operands, merged)
				merged[n] = m.registerNode(n)
			}
		}
	}
	redirect(m.nodeOperands, merged)
}

func redirect(operands, merged []MD) {
	for i, operand := range operands {
		if operand.IsNode() && merged[operand] != 0 {
			operands[i] = merged[operand]
		}
	}
}
