package cpufft

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpudsp/gpudsp/internal/layout"
)

func checkRealForward[R Real, C Complex](t *testing.T, rng *rand.Rand, in, out layout.Array, rows int, tol float64) {
	t.Helper()
	from, to := places(in, rows), places(out, rows)
	src, dst := realNoise[R](rng, extent(from)), slices.Repeat([]C{guard}, extent(places(out, out[0].N)))
	original, before := slices.Clone(src), slices.Clone(dst)

	var want []complex128
	n := in[len(in)-1].N
	for line := range slices.Chunk(directDFTOver(pick(src, from, widenReal), layout.Pack(lengths(in)...)[1:], -1), n) {
		want = append(want, line[:n/2+1]...)
	}

	NewReal[R, C](in, out).Forward(dst, src, rows)
	if e := relErr(pick(dst, to, widen), want); !(e <= tol) {
		t.Fatalf("forward %v to %v, %d rows: relative error %.2g, want at most %g", in, out, rows, e, tol)
	}
	if !sameOutside(dst, before, to) || !slices.Equal(src, original) {
		t.Fatalf("forward %v to %v, %d rows: wrote outside the output", in, out, rows)
	}
}

// checkRealInverse uses a spectrum with no symmetry, so that the order of the
// axes and the parts that are ignored both show in the result.
func checkRealInverse[R Real, C Complex](t *testing.T, rng *rand.Rand, in, out layout.Array, rows int, tol float64) {
	t.Helper()
	from, to := places(in, rows), places(out, rows)
	src, dst := noise[C](rng, extent(from)), slices.Repeat([]R{guard}, extent(places(out, out[0].N)))
	original, before := slices.Clone(src), slices.Clone(dst)

	var full []complex128
	last := len(in) - 1
	n := out[last].N
	for line := range slices.Chunk(directDFTOver(pick(src, from, widen), layout.Pack(lengths(in)...)[1:last], +1), n/2+1) {
		full = append(full, line...)
		for k := len(line); k < n; k++ {
			full = append(full, cmplx.Conj(line[n-k]))
		}
	}
	want := directDFT(full, layout.Axis{N: n, Stride: 1}, +1)
	for i, v := range want {
		want[i] = complex(real(v), 0)
	}

	NewReal[R, C](out, in).Inverse(dst, src, rows)
	if e := relErr(pick(dst, to, widenReal), want); !(e <= tol) {
		t.Fatalf("inverse %v to %v, %d rows: relative error %.2g, want at most %g", in, out, rows, e, tol)
	}
	if !sameOutside(dst, before, to) || !slices.Equal(src, original) {
		t.Fatalf("inverse %v to %v, %d rows: wrote outside the output", in, out, rows)
	}
}

func TestRealLengths(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for _, n := range testLengths() {
		samples, spectrum := layout.Pack(1, n), layout.Pack(1, n/2+1)
		checkRealForward[float64, complex128](t, rng, samples, spectrum, 1, doubleTolerance)
		checkRealInverse[float64, complex128](t, rng, spectrum, samples, 1, doubleTolerance)
		checkRealForward[float32, complex64](t, rng, samples, spectrum, 1, singleTolerance)
		checkRealInverse[float32, complex64](t, rng, spectrum, samples, 1, singleTolerance)
	}
}

func TestRealLayouts(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for range 200 {
		ns := randomLengths(rng)
		samples, spectrum, rows := scattered(rng, ns), scattered(rng, halved(ns)), 1+rng.IntN(ns[0])
		checkRealForward[float32, complex64](t, rng, samples, spectrum, rows, singleTolerance)
		checkRealInverse[float32, complex64](t, rng, spectrum, samples, rows, singleTolerance)
		checkRealForward[float64, complex128](t, rng, overlapping(rng, ns), spectrum, rows, doubleTolerance)
		checkRealInverse[float64, complex128](t, rng, overlapping(rng, halved(ns)), samples, rows, doubleTolerance)
	}
}

func TestRealParallel(t *testing.T) {
	setProcs(t, 4)
	rng := rand.New(rand.NewPCG(6, 6))
	for _, ns := range parallelCases {
		samples, spectrum := scattered(rng, ns), scattered(rng, halved(ns))
		checkRealForward[float64, complex128](t, rng, samples, spectrum, ns[0], doubleTolerance)
		checkRealInverse[float64, complex128](t, rng, spectrum, samples, ns[0], doubleTolerance)
	}
}

func TestRealEnds(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	for _, n := range []int{2, 16, 2 * 67, 2 * 1009} {
		p := NewReal[float64, complex128](layout.Pack(1, n), layout.Pack(1, n/2+1))
		bins, want, got := make([]complex128, n/2+1), make([]float64, n), make([]float64, n)
		p.Forward(bins, realNoise[float64](rng, n), 1)
		p.Inverse(want, bins, 1)
		for _, k := range []int{0, n / 2} {
			if imag(bins[k]) != 0 {
				t.Errorf("length %d: bin %d is %v, want it real", n, k, bins[k])
			}
			bins[k] = complex(real(bins[k]), math.NaN())
		}
		if p.Inverse(got, bins, 1); !slices.Equal(got, want) {
			t.Errorf("length %d: the inverse used an imaginary part at DC or Nyquist", n)
		}
	}
}
