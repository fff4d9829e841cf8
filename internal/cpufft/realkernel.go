package cpufft

import (
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
)

// maxRealRadix is the largest factor given to gonum's real transform, whose
// error grows with the factor: it is 1e-13 at 127 and 1e-11 at 1009.
const maxRealRadix = 61

// A realKernel transforms between n samples and n/2+1 bins, for one goroutine
// at a time.
type realKernel interface {
	forward(bins []complex128, samples []float64)
	// inverse ignores the imaginary parts at DC and Nyquist.
	inverse(samples []float64, bins []complex128)
	// fork returns a kernel with scratch of its own, sharing tables where it can.
	fork() realKernel
}

func newRealKernel(n int, p precision) realKernel {
	rs := radices(n)
	unfit := len(rs) > maxPasses || slices.ContainsFunc(rs, func(r int) bool { return r > maxRealRadix })
	if unfit || kernelCost(n, p) < realShare*mixedRadixCost(n, double) {
		return &widened{newKernel(n, p), make([]complex128, n)}
	}
	return gonumRealKernel{fourier.NewFFT(n)}
}

type gonumRealKernel struct{ fft *fourier.FFT }

func (k gonumRealKernel) forward(bins []complex128, samples []float64) {
	k.fft.Coefficients(bins, samples)
}

func (k gonumRealKernel) inverse(samples []float64, bins []complex128) {
	k.fft.Sequence(samples, bins)
}

func (k gonumRealKernel) fork() realKernel { return gonumRealKernel{fourier.NewFFT(k.fft.Len())} }

// widened computes a real transform as a complex one of the same length.
type widened struct {
	inner kernel
	line  []complex128
}

func (w *widened) forward(bins []complex128, samples []float64) {
	for i, v := range samples {
		w.line[i] = complex(v, 0)
	}
	w.inner.forward(w.line)
	copy(bins, w.line)
	dropImaginaryEnds(bins, len(samples))
}

func (w *widened) inverse(samples []float64, bins []complex128) {
	// A real inverse is the forward transform of the conjugate spectrum.
	n := len(samples)
	for k, v := range bins {
		w.line[k] = cmplx.Conj(v)
	}
	for k := len(bins); k < n; k++ {
		w.line[k] = bins[n-k]
	}
	dropImaginaryEnds(w.line, n)
	w.inner.forward(w.line)
	for i, v := range w.line {
		samples[i] = real(v)
	}
}

func (w *widened) fork() realKernel {
	return &widened{w.inner.fork(), make([]complex128, len(w.line))}
}

// dropImaginaryEnds makes the bins at DC and Nyquist of a length-n DFT real.
func dropImaginaryEnds(bins []complex128, n int) {
	bins[0] = complex(real(bins[0]), 0)
	if n%2 == 0 {
		bins[n/2] = complex(real(bins[n/2]), 0)
	}
}
