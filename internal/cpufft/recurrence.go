package cpufft

import (
	"math/bits"

	"gonum.org/v1/gonum/dsp/fourier"
)

// precision is that of the results. The arithmetic is float64 for both, but
// single precision can afford to lose a few digits of it for speed.
type precision int

const (
	double precision = iota
	single
)

func precisionOf[C Complex]() precision {
	if _, ok := any(C(0)).(complex64); ok {
		return single
	}
	return double
}

// maxRecurrence is the longest transform whose twiddles are made by recurrence.
// The relative error is about 1e-17 times the length, so here it is 5e-11,
// where rounding to float32 gives 2.5e-8.
const maxRecurrence = 1 << 22

// recurs reports whether length n goes to a recurrence kernel: whole, or split
// if it is above maxRecurrence.
func (p precision) recurs(n int) bool { return p == single && isPowerOfTwo(n) }

func isPowerOfTwo(n int) bool { return bits.OnesCount(uint(n)) == 1 }

func log2(n int) int { return bits.Len(uint(n)) - 1 }

// recurrence is a kernel for any power of two. It has no tables and no scratch,
// and is four to five times as fast as gonum's general transform.
type recurrence struct{}

func (recurrence) forward(x []complex128) {
	if log2(len(x))%2 == 0 {
		fourier.CoefficientsRadix4(x)
	} else {
		fourier.CoefficientsRadix2(x)
	}
}

func (k recurrence) fork() kernel { return k }
