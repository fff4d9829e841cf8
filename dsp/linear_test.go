package dsp_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/dsp"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// linearLags sums the definition of the mode "full", and keeps the middle of it as SciPy does.
func linearLags(x, reference []complex128, mode dsp.Mode) (lags []complex128, first int) {
	n, m := len(x), len(reference)
	full := make([]complex128, n+m-1)
	for j, z := range x {
		for i, r := range reference {
			full[j-i+m-1] += z * cmplx.Conj(r)
		}
	}
	kept := map[dsp.Mode]int{dsp.Full: len(full), dsp.Same: n, dsp.Valid: max(n, m) - min(n, m) + 1}[mode]
	start := (len(full) - kept) / 2
	return full[start:][:kept], start - (m - 1)
}

func checkLinear[T float32 | complex64](e Env, referenceLen int, mode dsp.Mode, lengths []int, opts ...dsp.Option) {
	e.Helper()
	reference, wide := Samples[T](1, referenceLen)
	c := Keep(e, Must(dsp.NewLinearCorrelator(e.Stream, reference, mode, lengths[0], opts...)))
	for _, n := range lengths {
		x, values := Samples[T](2, n)
		want, first := linearLags(values, wide, mode)
		name, src := fmt.Sprintf("%T, mode %d, %d by %d", x, mode, n, referenceLen), Upload(e, x).View()
		near(e, name, produce(e, c.OutputLen(n), func(dst gpudsp.MutView[T]) error { return c.Execute(dst, src) }), want, 1e-5)
		if got := c.FirstLag(n); got != first {
			e.Errorf("%s: the first lag is %d, want %d", name, got, first)
		}
	}
}

func TestLinearCorrelationMatchesItsSum(t *testing.T) {
	eachBackend(t, func(e Env, backend dsp.Option) {
		for _, mode := range []dsp.Mode{dsp.Full, dsp.Same, dsp.Valid} {
			checkLinear[complex64](e, 100, mode, []int{2800, 925, 926, 100, 99, 1}, backend)
			checkLinear[float32](e, 33, mode, []int{2800, 992, 5}, backend)
		}
	})
	ComputingNatively(t, func(e Env) {
		rng := Rand(3)
		for i := range Size(90, 9) {
			n := 1 + rng.IntN(40)
			checkLinear[complex64](e, 1+rng.IntN(40), dsp.Mode(i%3), []int{n, 1 + rng.IntN(n)})
		}
	})
}

// Here a block takes several kernels.
func TestLinearCorrelationWithALongReference(t *testing.T) {
	Imports(t, func(e Env) {
		Shrink(e, 1)
		checkLinear[complex64](e, 200, dsp.Full, []int{900})
	})
}

// The answers are those of scipy.signal.correlate(x, reference, mode), in SciPy 1.10.1.
func TestLinearCorrelationMatchesSciPy(t *testing.T) {
	ComputingNatively(t, func(e Env) {
		for _, c := range []struct {
			x, reference []float32
			want         [3][]complex128
		}{
			{[]float32{1, 2, 3, 4, 5}, []float32{1, 10}, [3][]complex128{{10, 21, 32, 43, 54, 5}, {10, 21, 32, 43, 54}, {21, 32, 43, 54}}},
			{[]float32{1, 2, 3, 4, 5}, []float32{1, 10, 100}, [3][]complex128{{100, 210, 321, 432, 543, 54, 5}, {210, 321, 432, 543, 54}, {321, 432, 543}}},
			{[]float32{1, 2}, []float32{1, 10, 100, 1000}, [3][]complex128{{1000, 2100, 210, 21, 2}, {2100, 210}, {2100, 210, 21}}},
		} {
			for i, mode := range []dsp.Mode{dsp.Full, dsp.Same, dsp.Valid} {
				correlator := Keep(e, Must(dsp.NewLinearCorrelator(e.Stream, c.reference, mode, len(c.x))))
				lags := Alloc[float32](e, correlator.OutputLen(len(c.x)))
				Check(e, correlator.Execute(lags, Upload(e, c.x).View()))
				near(e, fmt.Sprint(c.x, c.reference, mode), Values(Download(e, lags)), c.want[i], 1e-6)
			}
		}
	})
}

func TestLinearCorrelatorRefusesMisuse(t *testing.T) {
	CallUnset(t, new(dsp.LinearCorrelator[float32]))
	ComputingNatively(t, func(e Env) {
		reference := []float32{1, 2}
		Refused(e, Err(dsp.NewLinearCorrelator[float32](e.Stream, nil, dsp.Full, 8)), gpudsp.ErrLength, "reference")
		Refused(e, Err(dsp.NewLinearCorrelator(e.Stream, reference, dsp.Full, 0)), gpudsp.ErrLength, "maxInput")
		Refused(e, Err(dsp.NewLinearCorrelator(e.Stream, reference, dsp.Full, math.MaxInt)), gpudsp.ErrLength, "too large")
		Refused(e, Err(dsp.NewLinearCorrelator(e.Stream, reference, 3, 8)), gpudsp.ErrInvalid, "mode 3")
		Refused(e, Err(dsp.NewLinearCorrelator(e.Stream, reference, dsp.Full, 8, dsp.WithHop(2))), gpudsp.ErrInvalid, "WithHop")
		Refused(e, Err(dsp.NewLinearCorrelator(nil, reference, dsp.Full, 8)), gpudsp.ErrInvalid)

		c, dst, src := Must(dsp.NewLinearCorrelator(e.Stream, reference, dsp.Same, 8)), Alloc[float32](e, 9), Upload(e, dsp.Rectangular(9))
		Refused(e, c.Execute(dst, src.View()), gpudsp.ErrLength, "may have 8")
		Refused(e, c.Execute(dst, Part(src, 0, 8).View()), gpudsp.ErrLength, "got 9 need 8")
		Refused(e, c.Execute(Part(src, 1, 9), Part(src, 0, 8).View()), gpudsp.ErrOverlap)
		Check(e, c.Execute(Part(dst, 0, 0), Part(src, 0, 0).View()))
		near(e, "after refusals", Values(Download(e, dst)), make([]complex128, 9), 0)
		dst, src = Part(dst, 0, 8), Part(src, 0, 8)
		if allocs := Allocs(5, func() { Check(e.T, c.Execute(dst, src.View())) }); allocs > 0 && !Race {
			e.Errorf("a call allocates %v times", allocs)
		}
		Check(e, c.Close())
		Refused(e, c.Execute(dst, src.View()), gpudsp.ErrClosed)
	})
}

func TestLinearCorrelationKeepsANaNToItsBlocks(t *testing.T) {
	ComputingNatively(t, func(e Env) {
		const n, bad, reach = 6000, 3000, 1024 + 33
		reference, wide := Samples[float32](1, 33)
		x, values := Samples[float32](2, n)
		x[bad] = float32(math.NaN())
		lags := Alloc[float32](e, n)
		Check(e, Keep(e, Must(dsp.NewLinearCorrelator(e.Stream, reference, dsp.Same, n))).Execute(lags, Upload(e, x).View()))
		got := Values(Download(e, lags))
		want, _ := linearLags(values, wide, dsp.Same)
		near(e, "before", got[:bad-reach], want[:bad-reach], 1e-5)
		near(e, "after", got[bad+reach:], want[bad+reach:], 1e-5)
		if !cmplx.IsNaN(got[bad]) {
			e.Errorf("the lag at the NaN is %v", got[bad])
		}
	})
}
