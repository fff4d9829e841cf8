package gnss

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/gpudsp/gpudsp/internal/devtest"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/plan"
)

// The widest filter is too long for the CPU's own code, which leaves it to the definition.
func TestResamplerMatchesADirectSum(t *testing.T) {
	devtest.Computing(t, func(e devtest.Env) {
		for _, c := range []struct {
			step          float64
			columns, wrap int
		}{{1, 700, 700}, {0.9765625, 1300, 1111}, {0.0421, 1025, 513}, {1.4648, 1030, 2000}, {3.662, 900, 450}, {61.3, 70, 37}, {150.5, 9, 7}} {
			steps, cycles := []float64{c.step, c.step * 1.007, c.step * 0.9999}, []float64{0.0013, -0.37, 0}
			x, width := devtest.Noise[complex64](1, int(c.step*float64(min(c.columns, c.wrap)))), lanczos(max(1, c.step))
			got := resampleOn(e, width, x, steps, cycles, c.columns, c.wrap)
			for i, z := range got {
				row, want, slack := i/c.columns, 0i, 0.0
				centre := float64(i%c.columns%c.wrap) * steps[row]
				for j := max(0, int(centre-lobes*float64(width))); j < min(len(x), int(centre+lobes*float64(width))+1); j++ {
					if at := (float64(j) - centre) / float64(width); math.Abs(at) < lobes {
						want += complex128(x[j]) * cmplx.Rect(sinc(at)*sinc(at/lobes)/float64(width), 2*math.Pi*cycles[row]*float64(j))
						slack += cmplx.Abs(complex128(x[j])) / float64(width) / perLobe // the filter's slope is under 2, over half an entry
					}
				}
				if !(cmplx.Abs(complex128(z)-want) <= slack) {
					e.Fatalf("%+v: element %d of row %d is %v, want %v within %.2g", c, i%c.columns, row, z, want, slack)
				}
			}
		}
	})
}

// resampleOn returns a row for each step, mixed by some cycles a sample.
func resampleOn(e devtest.Env, width lanczos, x []complex64, steps, cycles []float64, columns, wrap int) []complex64 {
	m := plan.Start(e.Stream, "test", nil)
	r, dst := newResampler(m, width), devtest.Upload(e, devtest.Noise[complex64](2, len(steps)*columns))
	devtest.Keep(e, devtest.Must(m.Finish()))
	turns, phasors := make([]uint64, len(steps)), make([]complex64, len(steps))
	for i := range turns {
		turns[i] = phaseOf(cycles[i])
		phasors[i] = complex64(op.Phasor(turns[i]))
	}
	var call plan.Call
	call.Bind(r.Dst, dst.Use())
	call.Bind(r.Samples, devtest.Upload(e, x).Use())
	call.Bind(r.Turns, devtest.Upload(e, turns).Use())
	call.Bind(r.Phasors, devtest.Upload(e, phasors).Use())
	call.Bind(r.Steps, devtest.Upload(e, steps).Use())
	call.Bind(r.Filter, devtest.Upload(e, r.Weights).Use())
	call.Set(r.Len, len(x))
	call.Set(r.Rows, len(steps))
	call.Set(r.Columns, columns)
	call.Set(r.Wrap, wrap)
	devtest.Check(e, r.Run(e.Stream, &call))
	return devtest.Download(e, dst)
}
