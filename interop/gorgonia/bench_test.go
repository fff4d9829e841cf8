//go:build gpu

package gorgonia_test

import (
	"testing"

	"gorgonia.org/cu"

	"github.com/gpudsp/gpudsp/interop/gorgonia"
)

// BenchmarkLaunch times gorgonia's Function.Launch at its cheapest: on a thread
// that is already locked and has the context current.
func BenchmarkLaunch(b *testing.B) {
	const (
		n         = 256
		a         = 0.5 // products are exact, so the host rounds as the GPU does
		syncEvery = 2000
	)
	f := newFixture(b)
	x, y := make([]float32, n), make([]float32, n)
	for i := range x {
		x[i], y[i] = float32(i+1), 1
	}
	kernel, stream, dx, dy := f.axpy(), f.ownStream(), upload(f, x), upload(f, y)
	f.check(f.ctx.Do(cu.Synchronize))

	b.ReportAllocs()
	f.check(gorgonia.Lend(f.stream, func(cu.Stream, []cu.DevicePtr) error {
		if err := kernel.launch(stream, dy, dx, 0, n); err != nil { // loads the kernel
			return err
		}
		b.ResetTimer()
		defer b.StopTimer()
		for i := 1; i <= b.N; i++ {
			if err := kernel.launch(stream, dy, dx, a, n); err != nil {
				return err
			}
			if i%syncEvery == 0 || i == b.N {
				if err := stream.Synchronize(); err != nil {
					return err
				}
			}
		}
		return nil
	}))

	got := make([]float32, n)
	f.check(f.ctx.Do(func() error { return toHost(got, dy) }))
	for range b.N {
		for i := range y {
			y[i] += a * x[i]
		}
	}
	for i := range y {
		if got[i] != y[i] {
			b.Fatalf("y[%d] is %v, want %v", i, got[i], y[i])
		}
	}
}
