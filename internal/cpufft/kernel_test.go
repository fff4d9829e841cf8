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
		{1, newBluestein(1, 1, double)}, {13, newBluestein(13, 25, double)}, {13, newBluestein(13, 64, double)},
		{13, newBluestein(13, 32, single)}, {128, newSplit(16, 8, single)},
		{84, newSplit(7, 12, double)}, {84, newSplit(12, 7, double)}, {64, newSplit(8, 8, double)},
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

// toneError transforms a tone, whose phases are exact, and returns the relative error.
func toneError(n int, p precision) float64 {
	bin := n/3 | 1
	x, want := make([]complex128, n), make([]complex128, n)
	for i := range x {
		x[i] = cmplx.Rect(1, 2*math.Pi*float64(int64(i)*int64(bin)%int64(n))/float64(n))
	}
	want[bin] = complex(float64(n), 0)
	newKernel(n, p).forward(x)
	return relErr(x, want)
}

func TestLongKernelsKeepTheirPhase(t *testing.T) {
	for _, n := range []int{30011, 1 << 15, 1 << 16} {
		if e := toneError(n, double); !(e <= 1e-14) {
			t.Errorf("length %d: relative error %.2g", n, e)
		}
	}
}

func TestSinglePrecisionKernelsErrFarBelowRounding(t *testing.T) {
	lengths := []int{30011, 1 << 15, 1 << 16}
	if !testing.Short() {
		lengths = append(lengths, maxRecurrence, 2*maxRecurrence)
	}
	for _, n := range lengths {
		if e := toneError(n, single); !(e <= singleTolerance/500) {
			t.Errorf("length %d: relative error %.2g", n, e)
		}
	}
}

func TestRecurrenceIsForSinglePrecision(t *testing.T) {
	a := layout.Pack(1, 4096)
	for _, tc := range []struct {
		e    *engine
		want bool
	}{
		{New[complex64](a, a).engine, true}, {NewReal[float32, complex64](a, a).engine, true},
		{New[complex128](a, a).engine, false}, {NewReal[float64, complex128](a, a).engine, false},
	} {
		tc.e.prepare()
		k := tc.e.workers[0].last
		if w, ok := tc.e.workers[0].lastReal.(*widened); ok {
			k = w.inner
		}
		if _, got := k.(recurrence); got != tc.want {
			t.Errorf("domain %d, precision %d: the kernel is a %T", tc.e.domain, tc.e.precision, k)
		}
	}
	if b, ok := newKernel(10007, single).(*bluestein); !ok || b.inner != (recurrence{}) {
		t.Error("a prime length does not convolve by a recurrence")
	}
}

func TestLengthWithTooManyFactorsIsSplit(t *testing.T) {
	const n = 2 * 1594323 // 2·3¹³
	w, ok := newRealKernel(n, double).(*widened)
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
		if m, got := bluesteinLength(n, double); got != want || m < 2*n-1 {
			t.Errorf("%d: got %t with length %d, want %t", n, got, m, want)
		}
	}
}
