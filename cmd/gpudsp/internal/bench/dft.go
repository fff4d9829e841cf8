package bench

import (
	"math"
	"math/bits"
	"math/cmplx"
)

// newDFT returns the forward transform of length n in float64, which may overwrite
// its argument. It shares no code with any device, the CPU included.
func newDFT(n int) func([]complex128) []complex128 {
	if n&(n-1) == 0 {
		return newRadix2(n)
	}
	// Bluestein's algorithm: a convolution with a chirp, at a power of two.
	m := 1 << bits.Len(uint(2*n-2))
	fft := newRadix2(m)
	chirp, filter := make([]complex128, n), make([]complex128, m)
	for k := range chirp {
		chirp[k] = cmplx.Rect(1, -math.Pi*float64(int64(k)*int64(k)%int64(2*n))/float64(n))
		filter[k] = cmplx.Conj(chirp[k])
		filter[(m-k)%m] = filter[k]
	}
	filter = fft(filter)
	return func(x []complex128) []complex128 {
		padded := make([]complex128, m)
		copy(padded, multiply(x, chirp))
		copy(x, invert(fft, multiply(fft(padded), filter)))
		return multiply(x, chirp)
	}
}

func newRadix2(n int) func([]complex128) []complex128 {
	roots := make([]complex128, n/2)
	for k := range roots {
		roots[k] = cmplx.Rect(1, -2*math.Pi*float64(k)/float64(n))
	}
	return func(x []complex128) []complex128 {
		y := make([]complex128, n)
		for span := n / 2; span >= 1; span /= 2 {
			for k := 0; k < n/2; k += span {
				for i := range span {
					a, b := x[2*k+i], x[2*k+i+span]*roots[k]
					y[k+i], y[k+i+n/2] = a+b, a-b
				}
			}
			x, y = y, x
		}
		return x
	}
}

// invert returns the inverse of forward, scaled by 1/n. It overwrites x.
func invert(forward func([]complex128) []complex128, x []complex128) []complex128 {
	x = conjugate(forward(conjugate(x)))
	for i := range x {
		x[i] *= complex(1/float64(len(x)), 0)
	}
	return x
}

func conjugate(x []complex128) []complex128 {
	for i := range x {
		x[i] = cmplx.Conj(x[i])
	}
	return x
}

func multiply(x, by []complex128) []complex128 {
	for i := range x {
		x[i] *= by[i]
	}
	return x
}
