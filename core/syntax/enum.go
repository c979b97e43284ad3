package syntax

import (
	"strconv"
	"strings"
	"sync"
)

// enum names numbers. In names, a word without =value has the value after that of the word before.
// It is indexed on first use, so that a run without debug info does not pay for DWARF's names.
type enum struct {
	prefix, names string

	once    sync.Once
	byName  map[string]uint64
	byValue map[uint64]string
	// small repeats byValue for the values that nearly all lookups have.
	small [256]string
}

func (e *enum) index() {
	e.byName, e.byValue = map[string]uint64{}, map[uint64]string{}
	value := uint64(0)
	for word := range strings.FieldsSeq(e.names) {
		name, number, numbered := strings.Cut(word, "=")
		if numbered {
			value, _ = strconv.ParseUint(number, 0, 64)
		}
		name = e.prefix + name
		e.byName[name], e.byValue[value] = value, name
		if value < uint64(len(e.small)) {
			e.small[value] = name
		}
		value++
	}
}

func (e *enum) value(name string) (uint64, bool) {
	e.once.Do(e.index)
	value, ok := e.byName[name]
	return value, ok
}

// name returns the name of a value, or "" if it has none.
func (e *enum) name(value uint64) string {
	e.once.Do(e.index)
	if value < uint64(len(e.small)) {
		return e.small[value]
	}
	return e.byValue[value]
}
