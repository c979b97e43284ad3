package ir

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// Align is an alignment, held as its logarithm plus one. Larger alignments compare greater.
type Align uint8

// NoAlign is an alignment that was not stated.
const NoAlign Align = 0

// MaxAlignBytes is the largest alignment that the language allows.
const MaxAlignBytes = 1 << 32

// AlignOf returns the largest alignment that divides a non-zero number of bytes.
func AlignOf(bytes uint64) Align { return Align(bits.TrailingZeros64(bytes) + 1) }

// Bytes returns the alignment in bytes; NoAlign promises one.
func (a Align) Bytes() uint64 { return 1 << (max(a, 1) - 1) }

// AtOffset returns what is known of the address that lies offset bytes from an aligned one.
func (a Align) AtOffset(offset uint64) Align { return AlignOf(a.Bytes() | offset) }

// RoundUp returns the first multiple of the alignment at or after size.
func (a Align) RoundUp(size uint64) uint64 { return (size + a.Bytes() - 1) &^ (a.Bytes() - 1) }

// Layout is a parsed data layout string.
type Layout struct {
	Text      string
	BigEndian bool

	AllocaSpace, ProgramSpace, GlobalSpace uint32

	// LegalInts are the widths that the machine's registers have.
	LegalInts []uint32

	ints, floats, vectors []alignRule // sorted by width
	aggregate             alignRule
	pointers              []PointerRule // address space 0 first
	nonIntegral           []uint32
}

type alignRule struct {
	bits      uint32
	abi, pref Align
}

// PointerRule says how the pointers of one address space are laid out.
type PointerRule struct {
	AddrSpace, Bits, IndexBits uint32
	ABI, Pref                  Align
}

func defaultLayout() *Layout {
	rule := func(width uint32, abi, pref uint64) alignRule { return alignRule{width, AlignOf(abi), AlignOf(pref)} }
	return &Layout{
		ints:      []alignRule{rule(1, 1, 1), rule(8, 1, 1), rule(16, 2, 2), rule(32, 4, 4), rule(64, 4, 8)},
		floats:    []alignRule{rule(16, 2, 2), rule(32, 4, 4), rule(64, 8, 8), rule(128, 16, 16)},
		vectors:   []alignRule{rule(64, 8, 8), rule(128, 16, 16)},
		aggregate: rule(0, 1, 8),
		pointers:  []PointerRule{{Bits: 64, IndexBits: 64, ABI: AlignOf(8), Pref: AlignOf(8)}},
	}
}

// Pointer returns the rule for an address space.
func (l *Layout) Pointer(addrSpace uint32) PointerRule {
	for _, rule := range l.pointers {
		if rule.AddrSpace == addrSpace {
			return rule
		}
	}
	return l.pointers[0]
}

// NonIntegral reports whether the pointers of an address space have no stable integer form.
func (l *Layout) NonIntegral(addrSpace uint32) bool { return slices.Contains(l.nonIntegral, addrSpace) }

// ParseLayout reads a data layout string.
func ParseLayout(text string) (*Layout, error) {
	l := defaultLayout()
	l.Text = text
	if text == "" {
		return l, nil
	}
	for spec := range strings.SplitSeq(text, "-") {
		if err := l.parseSpec(spec); err != nil {
			return nil, fmt.Errorf("invalid data layout part '%s': %w", spec, err)
		}
	}
	return l, nil
}

func (l *Layout) parseSpec(spec string) error {
	switch {
	case spec == "":
		return errors.New("it is empty")
	case spec == "e" || spec == "E":
		l.BigEndian = spec == "E"
		return nil
	case spec[0] == 's': // a stack rule that lost its meaning
		return nil
	case len(spec) == 3 && spec[:2] == "m:" && strings.ContainsAny(spec[2:], "elmoxwa"):
		return nil
	}
	letters := spec[:len(spec)-len(strings.TrimLeft(spec, "abcdefghijklmnopqrstuvwxyzAFGPS"))]
	numbers, err := layoutNumbers(spec[len(letters):])
	if err != nil {
		return err
	}
	switch letters {
	case "i":
		return setRule(&l.ints, numbers)
	case "f":
		return setRule(&l.floats, numbers)
	case "v":
		return setRule(&l.vectors, numbers)
	case "a":
		return l.setAggregate(numbers)
	case "p", "pu", "pe", "pue", "peu":
		return l.setPointer(numbers, letters != "p")
	case "n":
		l.LegalInts = numbers
	case "ni":
		if len(numbers) < 2 || slices.Contains(numbers[1:], 0) {
			return errors.New("address space 0 cannot be non-integral")
		}
		l.nonIntegral = append(l.nonIntegral, numbers[1:]...)
	case "A":
		l.AllocaSpace = numbers[0]
	case "P":
		l.ProgramSpace = numbers[0]
	case "G":
		l.GlobalSpace = numbers[0]
	case "S", "Fi", "Fn":
		_, err = layoutAlign(numbers[0])
	default:
		return errors.New("unknown specifier")
	}
	return err
}

// layoutNumbers reads numbers separated by colons. The first may be left out, and is then 0.
func layoutNumbers(text string) ([]uint32, error) {
	var numbers []uint32
	for i, field := range strings.Split(text, ":") {
		n, err := strconv.ParseUint(field, 10, 24)
		if err != nil && (i > 0 || field != "") {
			return nil, fmt.Errorf("'%s' is not a 24-bit number", field)
		}
		numbers = append(numbers, uint32(n))
	}
	return numbers, nil
}

func layoutAlign(width uint32) (Align, error) {
	if width < 8 || width >= 1<<16 || width&(width-1) != 0 {
		return NoAlign, errors.New("an alignment must be a power of two from 8 to 32768 bits")
	}
	return AlignOf(uint64(width / 8)), nil
}

// parseRule reads width:abi[:preferred].
func parseRule(numbers []uint32) (alignRule, error) {
	if len(numbers) < 2 || len(numbers) > 3 || numbers[0] == 0 {
		return alignRule{}, errors.New("expected a size, an alignment and at most a preferred alignment")
	}
	abi, abiErr := layoutAlign(numbers[1])
	pref, prefErr := layoutAlign(numbers[len(numbers)-1])
	err := cmp.Or(abiErr, prefErr)
	if err == nil && pref < abi {
		err = errors.New("the preferred alignment is less than the ABI alignment")
	}
	return alignRule{numbers[0], abi, pref}, err
}

func findRule(rules []alignRule, width uint64) (int, bool) {
	return slices.BinarySearchFunc(rules, width, func(r alignRule, w uint64) int { return cmp.Compare(uint64(r.bits), w) })
}

func setRule(rules *[]alignRule, numbers []uint32) error {
	rule, err := parseRule(numbers)
	if i, found := findRule(*rules, uint64(rule.bits)); found {
		(*rules)[i] = rule
	} else {
		*rules = slices.Insert(*rules, i, rule)
	}
	return err
}

func (l *Layout) setAggregate(numbers []uint32) (err error) {
	for i := range numbers {
		numbers[i] = max(numbers[i], 8) // here alone, 0 stands for one byte
	}
	l.aggregate, err = parseRule(numbers)
	return err
}

func (l *Layout) setPointer(numbers []uint32, nonIntegral bool) error {
	rule, err := parseRule(numbers[1:min(len(numbers), 4)])
	pointer := PointerRule{AddrSpace: numbers[0], Bits: rule.bits, IndexBits: rule.bits, ABI: rule.abi, Pref: rule.pref}
	if len(numbers) > 4 {
		pointer.IndexBits = numbers[4]
	}
	if err == nil && (len(numbers) > 5 || pointer.IndexBits == 0 || pointer.IndexBits > pointer.Bits) {
		err = errors.New("the index size comes last, and is at most the pointer's size")
	}
	if i := slices.IndexFunc(l.pointers, func(r PointerRule) bool { return r.AddrSpace == pointer.AddrSpace }); i >= 0 {
		l.pointers[i] = pointer
	} else {
		l.pointers = append(l.pointers, pointer)
	}
	if nonIntegral {
		l.nonIntegral = append(l.nonIntegral, pointer.AddrSpace)
	}
	return err
}
