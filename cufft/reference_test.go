package cufft_test

import (
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

func product(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

func half(shape []int) []int {
	shape = slices.Clone(shape)
	shape[len(shape)-1] = shape[len(shape)-1]/2 + 1
	return shape
}

// places lists the index of every element of a batch, from Layout's documentation.
func places(s cufft.Strides, shape []int, batch int) (all []int) {
	stride, embed, dist := max(s.Stride, 1), s.Embed, s.Dist
	if embed == nil {
		embed = shape
	}
	if dist == 0 {
		dist = stride * product(embed)
	}
	for b := range batch {
		for e := range product(shape) {
			index := 0
			for axis := range shape {
				index = index*embed[axis] + e/product(shape[axis+1:])%shape[axis]
			}
			all = append(all, b*dist+index*stride)
		}
	}
	return all
}

func distinct(places []int) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(places)))) == len(places)
}

func randomShape(rng *rand.Rand) []int {
	if rng.IntN(5) == 0 { // long enough for cuFFT to take several passes
		return [][]int{{1031}, {8192}, {16384}, {20000}, {1 << 16}, {32805}, {96, 256}, {131, 18}, {20, 32, 34}}[rng.IntN(Size(2, 9))]
	}
	shape := make([]int, 1+rng.IntN(3))
	for i := range shape {
		shape[i] = 1 + rng.IntN([]int{70, 14, 7}[len(shape)-1])
	}
	return shape
}

// randomStrides are packed, gapped, interleaved or, unless writable, overlapping.
func randomStrides(rng *rand.Rand, shape []int, batch int, writable bool) cufft.Strides {
	for {
		var s cufft.Strides
		if rng.IntN(2) == 0 {
			s.Stride = 1 + rng.IntN(4)
		}
		if rng.IntN(2) == 0 {
			for _, n := range shape {
				s.Embed = append(s.Embed, n+rng.IntN(3))
			}
		}
		switch span := slices.Max(places(s, shape, 1)) + 1; rng.IntN(4) {
		case 0:
			s.Dist = span + rng.IntN(4)
		case 1:
			s.Dist = 1 + rng.IntN(span)
		case 2:
			s.Stride, s.Dist = batch, 1
		}
		if !writable || distinct(places(s, shape, batch)) {
			return s
		}
	}
}

// dftN transforms each packed array of x along the given number of leading axes.
func dftN(x []complex128, shape []int, axes, sign int) []complex128 {
	x = slices.Clone(x)
	for axis, n := range shape[:axes] {
		stride, line := product(shape[axis+1:]), make([]complex128, n)
		for start := range len(x) / n {
			first := start/stride*stride*n + start%stride
			for i := range line {
				line[i] = x[first+i*stride]
			}
			for i, z := range DFT(line, sign) {
				x[first+i*stride] = z
			}
		}
	}
	return x
}

// firstHalves keeps bins 0 to n/2 of each line.
func firstHalves(x []complex128, n int) (halves []complex128) {
	for line := range slices.Chunk(x, n) {
		halves = append(halves, line[:n/2+1]...)
	}
	return halves
}

// inverseReal is NumPy's irfftn without its scale, for any input.
func inverseReal(x []complex128, shape []int) (out []complex128) {
	n := shape[len(shape)-1]
	for line := range slices.Chunk(dftN(x, half(shape), len(shape)-1, +1), n/2+1) {
		full := make([]complex128, n)
		for k, z := range line {
			full[(n-k)%n], full[k] = cmplx.Conj(z), z
		}
		for _, z := range DFT(full, +1) {
			out = append(out, complex(real(z), 0))
		}
	}
	return out
}

func times(x []complex128, factor float64) []complex128 {
	scaled := make([]complex128, len(x))
	for i, z := range x {
		scaled[i] = z * complex(factor, 0)
	}
	return scaled
}

// A guarded is one side of a call, in a buffer that is full of noise: before it, after
// it and in its gaps.
type guarded[T gpudsp.Element] struct {
	Env
	buffer *gpudsp.DeviceSlice[T]
	view   gpudsp.MutView[T]
	start  int
	places []int
	before []complex128
}

func newGuarded[T gpudsp.Element](e Env, rng *rand.Rand, places []int, length int) guarded[T] {
	g := guarded[T]{Env: e, start: rng.IntN(4), places: places}
	if want := slices.Max(places) + 1; length != want {
		e.Fatalf("the plan's length is %d, want %d", length, want)
	}
	var noise []T
	noise, g.before = Samples[T](rng.Uint64(), g.start+length+3)
	g.buffer = Keep(e, Must(gpudsp.Upload(e.Stream, noise)))
	g.view = Part(g.buffer.MutView(), g.start, g.start+length)
	return g
}

// values returns the elements that it had at first, packed.
func (g guarded[T]) values() (packed []complex128) {
	for _, at := range g.places {
		packed = append(packed, g.before[g.start+at])
	}
	return packed
}

// holds checks its first elements, and that nothing else has changed.
func (g guarded[T]) holds(what string, want []complex128, tolerance float64) {
	g.Helper()
	now := Values(Download(g.Env, g.buffer.MutView()))
	got := make([]complex128, len(want))
	for i, at := range g.places[:len(want)] {
		got[i], now[g.start+at] = now[g.start+at], g.before[g.start+at]
	}
	if e := RelErr(got, want); !(e <= tolerance) {
		g.Errorf("%s: relative error %.2g", what, e)
	}
	if !slices.Equal(now, g.before) {
		g.Errorf("%s: something else in the buffer has changed", what)
	}
}

func (g guarded[T]) unchanged(what string) {
	g.Helper()
	g.holds(what+": src", nil, 0)
}

// rows returns the view of the first rows of the batch.
func (g guarded[T]) rows(rows, batch int) gpudsp.MutView[T] {
	return Part(g.view, 0, slices.Max(g.places[:len(g.places)/batch*rows])+1)
}
