package dsp_test

import (
	"errors"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	"github.com/gpudsp/gpudsp/dsp"
	. "github.com/gpudsp/gpudsp/internal/devtest"
	"github.com/gpudsp/gpudsp/internal/kir"
	"github.com/gpudsp/gpudsp/internal/lower"
)

// inParts has short lines pass through shared memory in parts, as long ones do, with several rounds in some stages.
func inParts(e Env, variant string) {
	v := Must(lower.ParseVariant(variant))
	lower.Choose = func(lower.FFT, kir.Target, lower.Variant) lower.Variant { return v }
	e.Cleanup(func() { lower.Choose = nil })
}

func TestLinesThatPassInParts(t *testing.T) {
	Generating(t, func(e Env) {
		const n, rows = 180, 3
		x, reference, window := Noise[complex64](1, rows*n), Noise[complex64](2, n), dsp.Hamming(n)
		src, skip := Upload(e, x).View(), Thinned(e, 2)
		for _, variant := range []string{"5x4x9 1 32 1 +a", "9x5x4 2 32 1 +h"} {
			if inParts(e, variant); skip() {
				continue
			}
			correlator, psd := Keep(e, Must(dsp.NewCorrelator(e.Stream, reference, rows, generated))), Keep(e, Must(dsp.NewPSD[complex64](e.Stream, window, n, rows, generated)))
			lags := produce(e, len(x), func(dst gpudsp.MutView[complex64]) error { return correlator.Execute(dst, src) })
			near(e, variant+": correlation", lags[(rows-1)*n:], correlation(x[(rows-1)*n:], reference), 2e-6)
			near(e, variant+": power", produce(e, n, func(dst gpudsp.MutView[float32]) error { return psd.Execute(dst, src) }), welch(Widen(x), window, n, rows), 2e-6)
		}
	})
}

func TestPartsHaveNoRacesAndStayInBounds(t *testing.T) {
	Oclgrind(t, func(e Env) {
		const n = 180
		inParts(e, "5x4x9 2 32 1 +ah")
		x, values := Samples[float64](1, 3*n)
		plan := Keep(e, Must(cufft.NewReal[float64, complex128](e.Stream, cufft.Layout{Shape: []int{n}, Batch: 3}, cufft.WithScale(1, 1.0/n))))
		samples, bins := Upload(e, x), Alloc[complex128](e, plan.ComplexLen())
		Check(e, errors.Join(plan.Forward(bins, samples.View()), plan.Inverse(samples, bins.View())))
		Matches(e, "the last bins", Download(e, bins)[2*(n/2+1):], DFT(values[2*n:], -1)[:n/2+1])
		Matches(e, "the samples", Values(Download(e, samples)), values)
	})
}
