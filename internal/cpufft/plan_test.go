package cpufft

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpudsp/gpudsp/internal/layout"
)

// checkPlan runs the first rows out of place and, if the layouts match, in place.
func checkPlan[C Complex](t *testing.T, rng *rand.Rand, in, out layout.Array, rows, sign int, tol float64) {
	t.Helper()
	p, from, to := New[C](in, out), places(in, rows), places(out, rows)
	src := noise[C](rng, extent(from))
	want := directDFTOver(pick(src, from, widen), layout.Pack(lengths(in)...)[1:], sign)

	check := func(mode string, dst, src []C) {
		t.Helper()
		before := slices.Clone(dst)
		p.Execute(dst, src, rows, sign)
		if e := relErr(pick(dst, to, widen), want); !(e <= tol) {
			t.Fatalf("%v to %v %s, %d rows, sign %d: relative error %.2g, want at most %g", in, out, mode, rows, sign, e, tol)
		}
		if !sameOutside(dst, before, to) {
			t.Fatalf("%v to %v %s, %d rows: wrote outside the output", in, out, mode, rows)
		}
	}
	original := slices.Clone(src)
	check("out of place", slices.Repeat([]C{guard}, extent(places(out, out[0].N))), src)
	if !slices.Equal(src, original) {
		t.Fatalf("%v to %v: wrote to the source", in, out)
	}
	if in.SameAs(out) {
		check("in place", src, src)
	}
}

func TestKnownAnswer(t *testing.T) {
	a := layout.Pack(1, 4)
	p, got := New[complex64](a, a), make([]complex64, 4)
	for sign, want := range map[int][]complex64{-1: {0, 4, 0, 0}, +1: {0, 0, 0, 4}} {
		if p.Execute(got, []complex64{1, 1i, -1, -1i}, 1, sign); !slices.Equal(got, want) {
			t.Errorf("sign %d: got %v, want %v", sign, got, want)
		}
	}
}

// testLengths is every small length, then some for each kind of kernel.
func testLengths() []int {
	var ns []int
	for n := 1; n <= 160; n++ {
		ns = append(ns, n)
	}
	return append(ns, 251, 256, 257, 343, 2*251, 512, 1009, 1023, 1024)
}

func TestLengths(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, n := range testLengths() {
		a := layout.Pack(1, n)
		checkPlan[complex128](t, rng, a, a, 1, -1, doubleTolerance)
		checkPlan[complex128](t, rng, a, a, 1, +1, doubleTolerance)
		checkPlan[complex64](t, rng, a, a, 1, 2*rng.IntN(2)-1, singleTolerance)
	}
}

func TestLayouts(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 200 {
		ns := randomLengths(rng)
		out, rows, sign := scattered(rng, ns), 1+rng.IntN(ns[0]), 2*rng.IntN(2)-1
		checkPlan[complex128](t, rng, scattered(rng, ns), out, rows, sign, doubleTolerance)
		checkPlan[complex128](t, rng, overlapping(rng, ns), out, rows, sign, doubleTolerance)
		checkPlan[complex64](t, rng, out, out, rows, sign, singleTolerance)
	}
}

func TestParallel(t *testing.T) {
	setProcs(t, 4)
	rng := rand.New(rand.NewPCG(3, 3))
	for _, ns := range parallelCases {
		a := scattered(rng, ns)
		checkPlan[complex128](t, rng, a, a, ns[0], 2*rng.IntN(2)-1, doubleTolerance)
	}
}

func TestNoRows(t *testing.T) {
	a, dst := layout.Pack(2, 2), []complex64{guard, guard, guard, guard}
	New[complex64](a, a).Execute(dst, make([]complex64, 4), 0, -1)
	if slices.Contains(dst, 0) {
		t.Errorf("wrote %v", dst)
	}
}
