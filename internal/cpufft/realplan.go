package cpufft

import (
	"slices"

	"github.com/gpudsp/gpudsp/internal/layout"
)

// Real is the type of a real sample.
type Real interface{ float32 | float64 }

// RealPlan is a batch of transforms between real samples and the half of their
// spectrum that determines the rest.
type RealPlan[R Real, C Complex] struct {
	engine                       *engine
	sampleLayout, spectrumLayout layout.Array

	// The call in progress.
	samples  []R
	spectrum []C
	inverse  bool
}

// NewReal returns a plan between the two layouts. They have the same lengths,
// the first of which is the batch, except that the last axis of spectrum has
// n/2+1 elements where that of samples has n.
func NewReal[R Real, C Complex](samples, spectrum layout.Array) *RealPlan[R, C] {
	p := &RealPlan[R, C]{sampleLayout: slices.Clone(samples), spectrumLayout: slices.Clone(spectrum)}
	p.engine = newEngine(p, samples, realDomain, precisionOf[C]())
	return p
}

// Forward transforms the first rows of the batch from src to dst, with a
// negative exponent.
func (p *RealPlan[R, C]) Forward(dst []C, src []R, rows int) {
	p.run(src, dst, rows, false)
}

// Inverse transforms the first rows of the batch from src to dst, with a
// positive exponent. Like NumPy's irfftn, it transforms the leading axes first
// and then ignores the imaginary parts at DC and Nyquist of the last.
func (p *RealPlan[R, C]) Inverse(dst []R, src []C, rows int) {
	p.run(dst, src, rows, true)
}

func (p *RealPlan[R, C]) run(samples []R, spectrum []C, rows int, inverse bool) {
	p.samples, p.spectrum, p.inverse = samples, spectrum, inverse
	p.engine.run(rows)
	p.samples, p.spectrum = nil, nil
}

func (p *RealPlan[R, C]) load(w *worker, line []complex128, row, index int) {
	if p.inverse {
		gather(line, p.spectrum, locate(p.spectrumLayout, row, index))
		swapParts(line)
		return
	}
	gatherReal(w.samples, p.samples, locate(p.sampleLayout, row, index))
	w.lastReal.forward(line, w.samples)
}

func (p *RealPlan[R, C]) store(w *worker, line []complex128, row, index int) {
	if !p.inverse {
		scatter(p.spectrum, line, locate(p.spectrumLayout, row, index))
		return
	}
	swapParts(line)
	w.lastReal.inverse(w.samples, line)
	scatterReal(p.samples, w.samples, locate(p.sampleLayout, row, index))
}
