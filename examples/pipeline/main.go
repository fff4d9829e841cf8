// Pipeline records a mixer kernel, an FFT and a magnitude kernel as one graph, and
// replays it for each block of a signal. It needs a GPU, cuFFT and NVRTC.
package main

import (
	_ "embed"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"os"
	"slices"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cuda"
	"github.com/gpudsp/gpudsp/cufft"
)

//go:embed kernels.cu
var source string

const (
	n       = 4000 // samples in a block
	rateHz  = 4e6
	mixerHz = 250e3
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "pipeline:", err)
		os.Exit(1)
	}
}

func run() error {
	dev, err := gpudsp.Open("cuda")
	if err != nil {
		return err
	}
	defer dev.Close()
	stream, err := dev.NewStream()
	if err != nil {
		return err
	}
	in, inErr := gpudsp.Alloc[complex64](stream, n)
	out, outErr := gpudsp.Alloc[float32](stream, n)
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	graph, err := record(stream, out.MutView(), in.View())
	if err != nil {
		return err
	}

	samples, levels := make([]complex64, n), make([]float32, n)
	for _, toneHz := range []float64{260e3, 300e3, 750e3} {
		for i := range samples {
			samples[i] = complex64(cmplx.Rect(1, 2*math.Pi*toneHz*float64(i)/rateHz))
		}
		err := errors.Join(
			gpudsp.CopyToDevice(stream, in.MutView(), samples),
			graph.Replay(stream),
			gpudsp.CopyToHost(stream, levels, out.View()),
		)
		if err != nil {
			return err
		}
		bin := slices.Index(levels, slices.Max(levels))
		fmt.Printf("%.0f kHz comes out at %.0f kHz, with magnitude %.0f\n", toneHz/1e3, float64(bin)*rateHz/n/1e3, levels[bin])
	}
	return nil
}

// record makes everything first, since a graph holds only work. The graph then
// keeps it all alive.
func record(stream *gpudsp.Stream, out gpudsp.MutView[float32], in gpudsp.View[complex64]) (*cuda.Graph, error) {
	module, err := cuda.Compile(stream.Device(), source, cuda.WithNames("mix", "magnitude"))
	if err != nil {
		return nil, err
	}
	defer module.Close()
	mix, mixErr := module.Kernel("mix")
	magnitude, magnitudeErr := module.Kernel("magnitude")
	plan, planErr := cufft.NewC2CBatch(stream, n, 1)
	defer plan.Close()
	work, workErr := gpudsp.Alloc[complex64](stream, n)
	defer work.Close()
	if err := errors.Join(mixErr, magnitudeErr, planErr, workErr); err != nil {
		return nil, err
	}
	return cuda.Capture(stream.Device(), func(s *gpudsp.Stream) error {
		return errors.Join(
			mix.Launch(s, cuda.Cover(n), work.MutView(), in, mixerHz/rateHz, int32(n)),
			plan.On(s).Forward(work.MutView(), work.View()),
			magnitude.Launch(s, cuda.Cover(n), out, work.View(), int32(n)),
		)
	})
}
