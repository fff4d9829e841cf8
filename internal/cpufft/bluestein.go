package cpufft

import "math/cmplx"

// bluestein computes a DFT of any length n as a convolution with a chirp, using
// jk = (j² + k² - (k-j)²)/2. The convolution is circular, of a convenient
// length m of at least 2n-1.
type bluestein struct {
	chirp  []complex128 // exp(-πik²/n)
	filter []complex128 // the DFT of the conjugate chirp, over m

	inner  kernel
	padded []complex128
}

func newBluestein(n, m int, p precision) *bluestein {
	b := &bluestein{
		chirp:  make([]complex128, n),
		filter: make([]complex128, m),
		inner:  newMixedRadix(m, p),
		padded: make([]complex128, m),
	}
	scale := complex(1/float64(m), 0)
	square := 0 // k² mod 2n, so that the phase is exact however large k is
	for k := range n {
		b.chirp[k] = twiddle(square, 2*n)
		b.filter[k] = cmplx.Conj(b.chirp[k]) * scale
		b.filter[(m-k)%m] = b.filter[k]
		square = (square + 2*k + 1) % (2 * n)
	}
	b.inner.forward(b.filter)
	return b
}

func (b *bluestein) forward(x []complex128) {
	for k, c := range b.chirp {
		b.padded[k] = x[k] * c
	}
	clear(b.padded[len(x):])
	b.inner.forward(b.padded)
	// Conjugating before and after makes the second transform an inverse.
	for k, f := range b.filter {
		b.padded[k] = cmplx.Conj(b.padded[k] * f)
	}
	b.inner.forward(b.padded)
	for k, c := range b.chirp {
		x[k] = cmplx.Conj(b.padded[k]) * c
	}
}

func (b *bluestein) fork() kernel {
	f := *b
	f.inner, f.padded = b.inner.fork(), make([]complex128, len(b.padded))
	return &f
}
