package lower

import (
	"fmt"
	"strconv"
	"strings"
)

// A Variant is one way to lay a transform out on a GPU.
type Variant struct {
	Radices []int
	Rows    int // the lines that a block takes at once
	Threads int // in a block
	Blocks  int // that a multiprocessor should hold, which bounds their registers and memory
	Tricks  Tricks
}

// Tricks are choices that help some kernels and hurt others.
type Tricks uint

const (
	// FirstTable reads each twiddle factor of the first stage from a table.
	// Otherwise most are products of two entries of a much smaller one.
	FirstTable Tricks = 1 << iota
	// LaterTables is FirstTable for the other stages.
	LaterTables
	// Nested trades a third of the arithmetic of radix 19 and 31 for registers.
	Nested
	// Prefetch asks for the rows of a later block to be brought to the L2 cache.
	Prefetch
	// Streaming tells the caches that the samples will not be used again.
	Streaming
	// Late puts off the Prefetch by a stage, so that the rows wait less in the cache.
	Late
	// Apart passes the real numbers through shared memory, and then the imaginary ones.
	Apart
	// Halves passes one half of each line through it, and then the other.
	Halves

	// AllTricks has each of them.
	AllTricks Tricks = 1<<iota - 1
)

const trickLetters = "flnpstah"

// String returns a form such as "33x31 4 128 3 +ln", which [ParseVariant] reads.
func (v Variant) String() string {
	var radices []string
	for _, r := range v.Radices {
		radices = append(radices, strconv.Itoa(r))
	}
	tricks := "+"
	for i, letter := range trickLetters {
		if v.Tricks>>i&1 != 0 {
			tricks += string(letter)
		}
	}
	return fmt.Sprint(strings.Join(radices, "x"), " ", v.Rows, " ", v.Threads, " ", v.Blocks, " ", tricks)
}

// ParseVariant reads what [Variant.String] writes.
func ParseVariant(text string) (v Variant, err error) {
	var radices, tricks string
	if _, err := fmt.Sscan(text, &radices, &v.Rows, &v.Threads, &v.Blocks, &tricks); err != nil {
		return v, fmt.Errorf("variant %q: %w", text, err)
	}
	for field := range strings.SplitSeq(radices, "x") {
		r, err := strconv.Atoi(field)
		if err != nil {
			return v, fmt.Errorf("variant %q: %w", text, err)
		}
		v.Radices = append(v.Radices, r)
	}
	for i, letter := range trickLetters {
		if strings.ContainsRune(tricks, letter) {
			v.Tricks |= 1 << i
		}
	}
	return v, nil
}
