//go:build gpu

package cufft_test

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// allocHuge returns n zeroes, unless a Vulkan driver allows less in one buffer. The error must then say so.
func allocHuge(e Env, n int) (_ gpudsp.MutView[complex64], ok bool) {
	b, err := gpudsp.Alloc[complex64](e.Stream, n)
	if e.OnVulkan() && err != nil {
		e.Log(err)
		Refused(e, err, gpudsp.ErrOutOfMemory, "in one buffer")
		return gpudsp.MutView[complex64]{}, false
	}
	return Keep(e, Must(b, err)).MutView(), true
}

func TestMoreThan2To31Elements(t *testing.T) {
	Alone(t)
	Each(t, func(e Env) {
		const elements = 1<<31 + 1<<17
		if testing.Short() || e.Device.Info().TotalMemory < 20<<30 {
			e.Skip("takes 16 GiB")
		}
		memory, ok := allocHuge(e, elements)
		if !ok {
			return
		}
		backends := []cufft.Backend{cufft.Generated, cufft.Generated, cufft.Generated, cufft.Vendor}
		if e.Imported() {
			backends = backends[:3]
		}
		for k, backend := range backends {
			n := []int{4096, 1 << 16, 1031, 4096}[k]
			batch := elements / n
			all, rows := Part(memory, 0, n*batch), []int{0, batch / 2, batch - 1}
			row := func(i int) gpudsp.MutView[complex64] { return Part(all, i*n, (i+1)*n) }
			for _, i := range rows {
				Check(e, gpudsp.CopyToDevice(e.Stream, row(i), Noise[complex64](uint64(i), n)))
			}
			plan := Keep(e, Must(cufft.NewC2CBatch(e.Stream, n, batch, cufft.WithScale(1, 1/float64(n)), cufft.WithBackend(backend))))
			Check(e, plan.Forward(all, all.View()))
			for _, i := range rows {
				Matches(e, fmt.Sprint("spectrum of row ", i), Download(e, row(i)), DFT(Noise[complex64](uint64(i), n), -1))
			}
			Check(e, plan.Inverse(all, all.View()))
			for _, i := range rows {
				Matches(e, fmt.Sprint("row ", i), Download(e, row(i)), Widen(Noise[complex64](uint64(i), n)))
			}
		}
	})
}

// cuFFT may refuse a length with large prime factors in a plan of so many elements.
func TestRoughLengthsPast2To32Elements(t *testing.T) {
	Alone(t)
	Each(t, func(e Env) {
		const elements = 1<<32 + 1<<20
		if testing.Short() || e.Device.Info().TotalMemory < 64<<30 {
			e.Skip("takes 35 GiB")
		}
		if e.OnOpenCL() && e.Device.Info().TotalMemory/4 < 8*elements {
			e.Skip("OpenCL may allow only a quarter of the memory in one buffer")
		}
		all, ok := allocHuge(e, elements)
		if !ok {
			return
		}
		backend := cufft.Vendor
		if e.Imported() {
			backend = cufft.Generated
		}
		for _, n := range []int{3 * 11 * 31, 8 * 131} {
			batch := elements / n
			rows, data := []int{0, batch / 2, batch - 1}, Part(all, 0, n*batch)
			row := func(i int) gpudsp.MutView[complex64] { return Part(all, i*n, (i+1)*n) }
			for _, i := range rows {
				Check(e, gpudsp.CopyToDevice(e.Stream, row(i), Noise[complex64](uint64(i), n)))
			}
			Check(e, Keep(e, Must(cufft.NewC2CBatch(e.Stream, n, batch, cufft.WithBackend(backend)))).Forward(data, data.View()))
			for _, i := range rows {
				Matches(e, fmt.Sprintf("row %d of length %d", i, n), Download(e, row(i)), DFT(Noise[complex64](uint64(i), n), -1))
			}
		}
	})
}

// A tone at a quarter of the rate, plus an impulse at sample 1, has a known value in
// every bin.
func TestOneTransformOfMoreThan2To31Elements(t *testing.T) {
	Alone(t)
	Each(t, func(e Env) {
		const n = 1<<31 + 1<<28
		if testing.Short() || e.Device.Info().TotalMemory < 64<<30 {
			e.Skip("takes 54 GiB")
		}
		all, ok := allocHuge(e, n)
		if !ok {
			return
		}
		const level = 1.0 / (1 << 20) // a power of two, so that it adds to the impulse exactly
		Check(e, gpudsp.CopyToDevice(e.Stream, Part(all, 0, 4), []complex64{level, level * 1i, -level, level * -1i}))
		for done := 4; done < n; done *= 2 {
			Check(e, gpudsp.Copy(e.Stream, Part(all, done, min(n, 2*done)), Part(all, 0, min(done, n-done)).View()))
		}
		Check(e, gpudsp.CopyToDevice(e.Stream, Part(all, 1, 2), []complex64{1 + level*1i}))
		Check(e, Keep(e, Must(cufft.New[complex64](e.Stream, cufft.Layout{Shape: []int{n}}, cufft.WithScale(2, 1)))).Forward(all, all.View()))
		for _, lo := range []int{0, n/4 - 500, n/7*3 + 1, 1<<31 - 500, n - 1000} {
			want := make([]complex128, 1000)
			for i := range want {
				if want[i] = cmplx.Rect(2, -2*math.Pi*float64(lo+i)/n); lo+i == n/4 {
					want[i] += 2 * level * n
				}
			}
			Matches(e, fmt.Sprint("bins from ", lo), Download(e, Part(all, lo, lo+1000)), want)
		}
	})
}

// Closing the last handle destroys the context, under cuFFT's feet.
func TestDeviceOpensAgain(t *testing.T) {
	if !InChild(t) {
		return
	}
	for range 3 {
		t.Run("", func(t *testing.T) {
			d, s := Open(t, "cuda")
			checkTone(Env{T: t, Device: d, Stream: s}, 1024)
			checkTone(Env{T: t, Device: d, Stream: s}, 10007)
		})
	}
}

func TestCallbackOnARealPlan(t *testing.T) {
	CUDA(t, func(e Env) {
		plan := newReal(e, 4, 1, cufft.WithLoad(cufft.Callback{Name: "ramp", Source: "__device__ float ramp(float x, size_t, size_t i, void*, void*) { return x * (i + 1); }"}))
		src, dst := Upload(e, []float32{1, 1, 1, 1}), Alloc[complex64](e, 3)
		Check(e, errors.Join(plan.Forward(dst, src.View()), plan.Inverse(src, dst.View())))
		Matches(e, "spectrum", Download(e, dst), []complex128{10, -2 + 2i, -2})
		if got := fmt.Sprintf("%.3f", Download(e, src)); got != "[4.000 8.000 12.000 16.000]" {
			e.Errorf("the inverse gives %s", got)
		}
	})
}
