package cpufft

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/gpudsp/gpudsp/internal/layout"
)

func TestKernelsAndTheirForks(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 8))
	for _, tc := range []struct {
		n int
		k kernel
	}{
		{1, newBluestein(1, 1)}, {13, newBluestein(13, 25)}, {13, newBluestein(13, 64)},
		{84, newSplit(7, 12)}, {84, newSplit(12, 7)}, {64, newSplit(8, 8)},
	} {
		var wg sync.WaitGroup
		for _, k := range []kernel{tc.k, tc.k.fork()} {
			x := noise[complex128](rng, tc.n)
			want := directDFT(x, layout.Axis{N: tc.n, Stride: 1}, -1)
			wg.Go(func() {
				k.forward(x)
				if e := relErr(x, want); !(e <= doubleTolerance) {
					t.Errorf("%T of length %d: relative error %.2g", k, tc.n, e)
				}
			})
		}
		wg.Wait()
	}
}

func TestLongPrimeKeepsItsPhase(t *testing.T) {
	const n, bin = 30011, 12345
	x, want := make([]complex128, n), make([]complex128, n)
	for i := range x {
		x[i] = cmplx.Rect(1, 2*math.Pi*float64(i*bin%n)/n)
	}
	want[bin] = n
	newKernel(n).forward(x)
	if e := relErr(x, want); !(e <= 1e-14) {
		t.Errorf("relative error %.2g", e)
	}
}

func TestLengthWithTooManyFactorsIsSplit(t *testing.T) {
	const n = 2 * 1594323 // 2·3¹³
	w, ok := newRealKernel(n).(*widened)
	if !ok {
		t.Fatal("the real kernel is gonum's")
	}
	if s, ok := w.inner.(*split); !ok || s.rows*s.cols != n {
		t.Errorf("the complex kernel, a %T, is not a split of length %d", w.inner, n)
	}
}

func TestRadices(t *testing.T) {
	for n, want := range map[int][]int{1: nil, 32: {4, 4, 2}, 1023: {3, 11, 31}, 49: {7, 7}, 12 * 10007: {4, 3, 10007}} {
		if got := radices(n); !slices.Equal(got, want) {
			t.Errorf("%d: got %v, want %v", n, got, want)
		}
	}
}

func TestBluesteinIsForLargeFactors(t *testing.T) {
	for n, want := range map[int]bool{
		1: false, 31: false, 1023: false, 1 << 20: false, 61 << 10: false,
		251: true, 10007: true, 1009 * 1009: true, 1009 << 10: true,
	} {
		if m, got := bluesteinLength(n); got != want || m < 2*n-1 {
			t.Errorf("%d: got %t with length %d, want %t", n, got, m, want)
		}
	}
}
