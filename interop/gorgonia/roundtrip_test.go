//go:build gpu

package gorgonia_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"gorgonia.org/cu"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	"github.com/gpudsp/gpudsp/interop/gorgonia"
)

const nfft = 1023

func noise() []complex64 {
	random := rand.New(rand.NewPCG(1, 2))
	x := make([]complex64, nfft)
	for i := range x {
		x[i] = complex(random.Float32()-0.5, random.Float32()-0.5)
	}
	return x
}

// wantDFT compares got with the direct transform of x.
func wantDFT(t *testing.T, got, x []complex64) {
	t.Helper()
	var diff, norm float64
	for k := range x {
		var want complex128
		for j := range x {
			want += complex128(x[j]) * cmplx.Rect(1, -2*math.Pi*float64(j*k%len(x))/float64(len(x)))
		}
		diff, norm = math.Hypot(diff, cmplx.Abs(complex128(got[k])-want)), math.Hypot(norm, cmplx.Abs(want))
	}
	if e := diff / norm; !(e <= 1e-5) {
		t.Errorf("relative error %.2g", e)
	}
}

func (f *fixture) forward(buf *gpudsp.DeviceSlice[complex64]) {
	f.Helper()
	plan, err := cufft.NewC2CBatch(f.stream, nfft, 1)
	f.check(err)
	f.later(plan.Close)
	f.check(plan.Forward(buf.MutView(), buf.View()))
}

func TestTransformInGorgoniasMemory(t *testing.T) {
	f := newFixture(t)
	x := noise()
	ptr := upload(f, x)
	buf, err := gorgonia.Wrap[complex64](f.stream, ptr, nfft)
	f.check(err)
	f.forward(buf)
	f.check(buf.Close())

	got := make([]complex64, nfft)
	f.check(f.ctx.Do(func() error { return toHost(got, ptr) }))
	wantDFT(t, got, x)
}

func TestGorgoniaFillsAndReadsASlice(t *testing.T) {
	f := newFixture(t)
	x := noise()
	buf, err := gpudsp.Alloc[complex64](f.stream, nfft)
	f.check(err)
	const split = 100 // two views show that each address is its own
	head, tail := must(buf.MutView().Slice(0, split)), must(buf.MutView().Slice(split, nfft))
	f.check(gorgonia.Lend(f.stream, func(_ cu.Stream, ptrs []cu.DevicePtr) error {
		if err := toDevice(ptrs[0], x[split:]); err != nil {
			return err
		}
		return toDevice(ptrs[1], x[:split])
	}, tail.Use(), head.Use()))
	f.forward(buf)

	got := make([]complex64, nfft)
	f.check(gorgonia.Lend(f.stream, func(_ cu.Stream, ptrs []cu.DevicePtr) error {
		return f.ctx.Do(func() error { return toHost(got, ptrs[0]) })
	}, buf.View().Use()))
	wantDFT(t, got, x)
}
