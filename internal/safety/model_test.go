package safety

import (
	"fmt"
	"math"
	"sync/atomic"

	"github.com/gpudsp/gpudsp/internal/devtest"
)

// A stage is how far the closing of a thing has come.
type stage int32

const (
	open    stage = iota
	closing       // a call may find it either way
	closed
)

// A life names a thing, and follows its closing.
type life struct {
	name   string
	parent *life // whose Close closes it too
	own    atomic.Int32
}

func (l *life) stage() stage {
	if l == nil {
		return open
	}
	return max(stage(l.own.Load()), l.parent.stage())
}

func (l *life) beginClose() { l.own.CompareAndSwap(int32(open), int32(closing)) }
func (l *life) endClose()   { l.own.Store(int32(closed)) }

// A word is one float32 of memory. Copies are exact, and each calculation adds to the
// slack, which bounds how far the device's number can be from the value.
type word struct{ value, slack float32 }

// unknown is a word that a failed call may have written, or that has overflowed.
var unknown = word{slack: float32(math.Inf(1))}

func (w word) allows(got float32) bool {
	return w == unknown || math.Abs(float64(got)-float64(w.value)) <= float64(w.slack)
}

// telling reports whether w would expose a stale or stray number.
func (w word) telling() bool {
	return w.value != 0 && w != miss && float64(w.slack) < 0.01*math.Abs(float64(w.value))
}

// memory is what a buffer should hold. It outlasts Close, as it does in a graph.
type memory struct {
	*life
	words  []word
	defect error // what any use of it on the device under test gives
}

// A span is words lo up to hi of a memory. Its zero value is none.
type span struct {
	*memory
	lo, hi int
}

func (s span) String() string { return fmt.Sprintf("%s[%d:%d]", s.name, s.lo, s.hi) }

func (s span) size() int { return s.hi - s.lo }

func (s span) contents() []word {
	if s.memory == nil {
		return nil
	}
	return s.words[s.lo:s.hi]
}

func (s span) overlaps(o span) bool {
	return s.memory == o.memory && s.lo < o.hi && o.lo < s.hi && s.size() > 0 && o.size() > 0
}

// An effect is what a call does to memory.
type effect struct {
	dst, src span
	apply    func(dst, src []word)
}

// conflict reports whether the order of two lists of effects matters.
func conflict(these, those []effect) bool {
	for _, a := range these {
		for _, b := range those {
			if a.dst.overlaps(b.dst) || a.dst.overlaps(b.src) || a.src.overlaps(b.dst) {
				return true
			}
		}
	}
	return false
}

func copyWords(dst, src []word) { copy(dst, src) }
func keepWords(_, _ []word)     {}
func clearWords(dst, _ []word)  { clear(dst) }

func fill(dst []word, with word) {
	for i := range dst {
		dst[i] = with
	}
}

func setWords(dst []word, values []float32) {
	for i, v := range values {
		dst[i] = word{value: v}
	}
}

// A shape is the layout of a plan, in complex numbers.
type shape struct{ n, batch, idist, odist int }

func (s shape) inputLen(rows int) int  { return (rows-1)*s.idist + s.n }
func (s shape) outputLen(rows int) int { return (rows-1)*s.odist + s.n }
func (s shape) runsInPlace() bool      { return s.batch == 1 || s.idist == s.odist }

// transform returns the effect of transforming some rows.
func (s shape) transform(rows, sign int) func(dst, src []word) {
	return func(dst, src []word) {
		for row := range rows {
			transformRow(dst[2*row*s.odist:][:2*s.n], src[2*row*s.idist:][:2*s.n], sign)
		}
	}
}

func transformRow(dst, src []word, sign int) {
	const (
		rounding = 1e-5 // of the sum of the magnitudes; cuFFT stays some tens of times below it
		overflow = 1e20
	)
	var magnitude, slack float64
	x := make([]complex128, len(src)/2)
	for i := range x {
		re, im := src[2*i], src[2*i+1]
		x[i] = complex(float64(re.value), float64(im.value))
		magnitude += math.Abs(real(x[i])) + math.Abs(imag(x[i]))
		slack += float64(re.slack) + float64(im.slack)
	}
	if magnitude+slack > overflow {
		fill(dst, unknown)
		return
	}
	slack += rounding * (magnitude + slack)
	for i, z := range devtest.DFT(x, sign) {
		dst[2*i], dst[2*i+1] = word{float32(real(z)), float32(slack)}, word{float32(imag(z)), float32(slack)}
	}
}
