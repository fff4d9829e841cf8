package cpufft

import (
	"math"

	"gonum.org/v1/gonum/dsp/fourier"
)

// A kernel computes the complex DFT of one length, for one goroutine at a time.
type kernel interface {
	// forward transforms x in place, with a negative exponent.
	forward(x []complex128)
	// fork returns a kernel with scratch of its own, sharing tables where it can.
	fork() kernel
}

// newKernel returns the fastest kernel for length n.
func newKernel(n int, p precision) kernel {
	if m, ok := bluesteinLength(n, p); ok {
		return newBluestein(n, m, p)
	}
	return newMixedRadix(n, p)
}

// kernelBytes bounds the memory of newKernel(n, p).
func kernelBytes(n int, p precision) float64 {
	if m, ok := bluesteinLength(n, p); ok {
		return complexBytes*(float64(n)+2*float64(m)) + mixedRadixBytes(m, p)
	}
	return mixedRadixBytes(n, p)
}

// mixedRadixBytes bounds the memory of newMixedRadix(n, p).
func mixedRadixBytes(n int, p precision) float64 {
	if p.recurs(n) && n <= maxRecurrence {
		return 0
	}
	return 3 * complexBytes * float64(n) // a split needs less
}

// newMixedRadix returns a kernel that makes one pass for each factor of n.
func newMixedRadix(n int, p precision) kernel {
	rs := radices(n)
	if p.recurs(n) {
		if n <= maxRecurrence {
			return recurrence{}
		}
	} else if len(rs) <= maxPasses {
		return gonumKernel{fourier.NewCmplxFFT(n)}
	}
	rows := 1
	for _, r := range rs[:len(rs)/2] {
		rows *= r
	}
	return newSplit(rows, n/rows, p)
}

type gonumKernel struct{ fft *fourier.CmplxFFT }

func (k gonumKernel) forward(x []complex128) { k.fft.Coefficients(x, x) }

func (k gonumKernel) fork() kernel { return gonumKernel{fourier.NewCmplxFFT(k.fft.Len())} }

// twiddle returns exp(-2πik/n), for k from 0 to n.
func twiddle(k, n int) complex128 {
	if k > n/2 {
		k -= n // a smaller angle has a smaller rounding error
	}
	sin, cos := math.Sincos(-2 * math.Pi * float64(k) / float64(n))
	return complex(cos, sin)
}
