//go:build gpu

package cufft_test

import (
	"fmt"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

func TestMoreThan2To31Elements(t *testing.T) {
	Each(t, func(e Env) {
		const n, batch = 4096, 524_289
		if testing.Short() || e.Device.Info().TotalMemory < 20<<30 {
			e.Skip("takes 16 GiB")
		}
		all := alloc[complex64](e, n*batch)
		rows := []int{0, batch / 2, batch - 1}
		row := func(i int) gpudsp.MutView[complex64] { return part(all, i*n, (i+1)*n) }
		for _, i := range rows {
			Check(e, gpudsp.CopyToDevice(e.Stream, row(i), Noise[complex64](uint64(i), n)))
		}
		plan := Keep(e, Must(cufft.NewC2CBatch(e.Stream, n, batch)))
		Check(e, plan.Forward(all, all.View()))
		for _, i := range rows {
			Matches(e, fmt.Sprint("spectrum of row ", i), download(e, row(i)), DFT(Noise[complex64](uint64(i), n), -1))
		}
		Check(e, plan.Inverse(all, all.View()))
		for _, i := range rows {
			want := Widen(Noise[complex64](uint64(i), n))
			for j := range want {
				want[j] *= n
			}
			Matches(e, fmt.Sprint("row ", i), download(e, row(i)), want)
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
