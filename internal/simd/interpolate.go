package simd

import (
	"math"

	"github.com/gpudsp/gpudsp/internal/raw"
)

// The routines here mix pairs with a carrier, and resample them by any ratio. Only single precision has them in assembly.

// MostLanes is the number of singles in the widest vector.
const MostLanes = Alignment / 4

// Mix sets the pairs of dst to those of x, each times two factors. The first is a pair of coarse, which has one for
// every Lanes of them. The second is a lane of the element each.
func (s *Set[T]) Mix(dst, x, coarse, each []T) {
	v, n, done := s.Lanes, len(dst)/2, 0
	if r, whole := &s.routines[mixRoutine], s.count(n); r.call != nil && whole > 0 {
		done = whole * v
		r.call(first(dst), reach(x, 2*done), reach(coarse, 2*whole), reach(each, 2*v), nil, whole, 0)
	}
	for i := done; i < n; i++ {
		w, lane := coarse[2*s.count(i):][:2], i&(v-1)
		re, im := w[0]*each[lane]-w[1]*each[v+lane], w[0]*each[v+lane]+w[1]*each[lane]
		dst[2*i], dst[2*i+1] = x[2*i]*re-x[2*i+1]*im, x[2*i]*im+x[2*i+1]*re
	}
}

// tapsAtOnce is how many the routine takes. The generator has the same number.
const tapsAtOnce = 8

// An Interpolator is a filter that can start anywhere between two samples.
type Interpolator[T Float] struct {
	span, pitch int
	taps        []T // a row for each start, with each tap twice
}

// InterpolatorSpan returns how many samples an [Interpolator] reads for a filter that covers some.
func InterpolatorSpan(span int) int { return (span + tapsAtOnce - 1) &^ (tapsAtOnce - 1) }

// NewInterpolator takes a filter that covers span samples. It has pitch entries for each, and one more.
func NewInterpolator[T Float](filter []T, span, pitch int) Interpolator[T] {
	f := Interpolator[T]{span: InterpolatorSpan(positive(span)), pitch: positive(pitch)}
	f.taps = Aligned[T](2 * f.span * (pitch + 1))
	for entry := range pitch + 1 {
		for tap := range span {
			row := f.taps[2*(entry*f.span+tap):]
			row[0], row[1] = filter[entry+tap*pitch], filter[entry+tap*pitch]
		}
	}
	return f
}

// fixedPoint returns a start and a step in units of 2⁻³² sample. The whole part of start + i*step is then the first sample of result i.
func fixedPoint(n int, start, step float64) (_, _ uint64) {
	if !(start >= 0 && step >= 0 && start+float64(positive(n))*step < 1<<28) {
		panic("simd: a position is out of range")
	}
	return uint64(start*(1<<32)+0.5) + math.MaxUint32, uint64(step*(1<<32) + 0.5)
}

// Samples returns how many [Set.Interpolate] reads for n results.
func (f *Interpolator[T]) Samples(n int, start, step float64) int {
	at, by := fixedPoint(n, start, step)
	return int((at+uint64(n-1)*by)>>32) + f.span
}

// A Place is where the samples and the taps of a result start, in bytes.
type Place struct{ samples, taps int }

// locate is a function of its own, so that its variables stay in registers.
//
//go:noinline
func locate[T Float](places []Place, at, by, pitch uint64, rowBytes int) {
	for i := range places {
		places[i] = Place{int(at>>32) * 2 * raw.SizeOf[T](), int((uint64(^uint32(at))*pitch+1<<31)>>32) * rowBytes}
		at += by
	}
}

// Interpolate sets each pair i of dst to the sum of the pairs of x under a filter that starts at start + i*step.
// Each sample takes the filter's nearest entry. spare must have a place for each pair.
func (s *Set[T]) Interpolate(dst, x []T, f *Interpolator[T], start, step float64, spare []Place) {
	n, size := len(dst)/2, 2*raw.SizeOf[T]()
	reach(x, 2*f.Samples(n, start, step))
	at, by := fixedPoint(n, start, step)
	places := spare[:n]
	locate[T](places, at, by, uint64(f.pitch), f.span*size)
	clear(dst)
	done := 0
	if r, whole := &s.routines[interpolateRoutine], s.count(n); r.call != nil && whole > 0 {
		done = whole * s.Lanes
		for tap := 0; tap < f.span; tap += tapsAtOnce {
			r.call(first(dst), first(x[2*tap:]), first(f.taps[2*tap:]), first(places), nil, whole, 0)
		}
	}
	for i := done; i < n; i++ {
		var re, im T
		x, taps := x[places[i].samples/raw.SizeOf[T]():][:2*f.span], f.taps[places[i].taps/raw.SizeOf[T]():][:2*f.span]
		for j := 1; j < len(x); j += 2 {
			re, im = re+x[j-1]*taps[j], im+x[j]*taps[j]
		}
		dst[2*i], dst[2*i+1] = re, im
	}
}
