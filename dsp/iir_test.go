package dsp_test

import (
	"fmt"
	"math"
	"runtime"
	"testing"

	"github.com/gpudsp/gpudsp/dsp"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// sosfilt is the definition of an IIR filter.
func sosfilt(sections []dsp.Section, x []complex128) []complex128 {
	for _, s := range sections {
		y, times := make([]complex128, len(x)), func(f float64, all []complex128, i int) complex128 {
			if i < 0 {
				return 0
			}
			return complex(f, 0) * all[i]
		}
		for i := range y {
			y[i] = times(s.B0, x, i) + times(s.B1, x, i-1) + times(s.B2, x, i-2) - times(s.A1, y, i-1) - times(s.A2, y, i-2)
		}
		x = y
	}
	return x
}

func checkIIR[T float32 | complex64](e Env, sections []dsp.Section, maxInput int) {
	e.Helper()
	x, values := Samples[T](1, 3*maxInput+50)
	checkBlock(e, fmt.Sprint(sections, maxInput), Must(dsp.NewIIR[T](e.Stream, sections, maxInput)), x, maxInput, sosfilt(sections, values))
}

func TestIIR(t *testing.T) {
	Computing(t, func(e Env) {
		for _, maxInput := range []int{1, 32, 33, 1025, 40000} { // round the numbers of levels
			checkIIR[complex64](e, Must(dsp.DCBlocker(1e-5)), maxInput)
		}
		checkIIR[float32](e, Must(dsp.ButterworthLowpass(6, 1e-4)), 40000)
		checkIIR[float32](e, Must(dsp.ButterworthHighpass(5, 0.3)), 2000)
	})
}

func TestRandomIIRs(t *testing.T) {
	Computing(t, func(e Env) {
		if e.OnVulkan() && !OnGPU {
			e.Skip("lavapipe is slow to compile so many sections, and OpenCL runs the same scan")
		}
		rng, skip := Rand(7), Thinned(e, 6)
		for i := range 16 {
			sections := make([]dsp.Section, i+1)
			for j := range sections {
				radius := 1 - math.Pow(1e-4, rng.Float64())
				sections[j] = dsp.Section{B0: rng.Float64(), B1: rng.Float64() - 0.5, B2: rng.Float64() - 0.5, A1: 2 * radius * math.Cos(math.Pi*rng.Float64()), A2: radius * radius}
			}
			if maxInput := 1 + rng.IntN(3000); !skip() {
				[]func(Env, []dsp.Section, int){checkIIR[float32], checkIIR[complex64]}[i%2](e, sections, maxInput)
			}
		}
		checkIIR[float32](e, Must(dsp.ButterworthLowpass(32, 1e-3)), 40000)
		checkIIR[float32](e, Must(dsp.ButterworthHighpass(16, 1e-4)), 40000)
	})
}

func TestMakingAnIIRForLongCallsIsCheap(t *testing.T) {
	_, s := Open(t, "cpu")
	sections := Must(dsp.ButterworthLowpass(7, 0.25)) // whose poles decay at very different rates
	allocated := func(maxInput int) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		Check(t, Must(dsp.NewIIR[float32](s, sections, maxInput)).Close())
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	const long = 1<<25 + 99
	if extra := allocated(long) - allocated(1<<10); extra > long/4 { // the scan's states would take two bytes for each sample
		t.Errorf("it allocates %d bytes more than for short calls", extra)
	}
}
