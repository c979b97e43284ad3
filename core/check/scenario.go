package check

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
)

// gene stands for one input, which is made from it and from the function alone. Below plainGenes it
// stands for that small number, or for a buffer with a plain pattern. The next ones stand for
// each edge case in turn, then for each constant in the code. Any other is a seed.
type gene uint32

const (
	plainGenes    = 4
	edgeGenes     = plainGenes + 9
	constantGenes = edgeGenes + 256
)

// scenario is the inputs of one run: a gene for each argument, then one for globals and outside calls.
type scenario []gene

func randomGene(random *rand.Rand) gene {
	if random.IntN(5) == 0 {
		return gene(random.IntN(plainGenes))
	}
	return gene(random.IntN(1 << 20))
}

func (s scenario) world() gene { return s[len(s)-1] }

// replay writes a scenario as "1.0.k3f@function".
func (s scenario) replay(function string) string {
	words := make([]string, len(s))
	for i, g := range s {
		words[i] = strconv.FormatUint(uint64(g), 36)
	}
	return strings.Join(words, ".") + "@" + function
}

func parseReplay(text string) (function string, s scenario, err error) {
	genes, function, _ := strings.Cut(text, "@")
	for word := range strings.SplitSeq(genes, ".") {
		n, err := strconv.ParseUint(word, 36, 32)
		if err != nil || function == "" {
			return "", nil, fmt.Errorf("%q is no replay; one looks like 1.0.k3f@function", text)
		}
		s = append(s, gene(n))
	}
	return function, s, nil
}

// dice is a stream of numbers that a gene and a purpose decide. It is a plain value, since a run makes many.
type dice struct {
	rand.PCG
	gene gene
}

func newDice(g gene, purpose uint64) dice {
	d := dice{gene: g}
	d.Seed(uint64(g), purpose)
	return d
}

func (d *dice) below(n int) int { return int(d.Uint64() >> 1 % uint64(n)) }

func (d *dice) isPlain() bool { return d.gene < plainGenes }

// edge returns the number of the edge case that the gene stands for, if it does.
func (d *dice) edge() (n int, ok bool) {
	return int(d.gene) - plainGenes, !d.isPlain() && d.gene < edgeGenes
}

func hashText(text string) (hash uint64) {
	for i := range len(text) {
		hash = hash*131 + uint64(text[i])
	}
	return hash
}
