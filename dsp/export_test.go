package dsp

import "github.com/gpudsp/gpudsp/internal/route"

// SetScratchLen changes how many samples a chunk holds, until restore is called.
func SetScratchLen(n int) (restore func()) {
	old := route.RelaySize
	route.RelaySize = 8 * n
	return func() { route.RelaySize = old }
}

// UsesFFT reports which way the resampler chose.
func UsesFFT[In Sample, Out float32 | complex64](r *Resampler[In, Out]) bool { return r.b.usesFFT }

// Skip moves the resampler on as a call of n samples does, and leaves its history as it is.
func Skip(r *Resampler[complex64, complex64], n int) { r.b.advance(n) }
