package dsp_test

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/dsp"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

func checkPSD[T dsp.Sample](e Env, n, hop, frames int, centre complex128, scale float64, opts ...dsp.Option) {
	e.Helper()
	window, _ := Samples[float32](1, n)
	psd := Keep(e, Must(dsp.NewPSD[T](e.Stream, window, hop, frames, opts...)))
	in, x := Samples[T](2, psd.InputLen())
	for i := range x {
		x[i] = (x[i] - centre) * complex(scale, 0)
	}
	src := Upload(e, in)
	for _, rows := range []int{frames, (frames + 1) / 2} {
		got := produce(e, psd.OutputLen(), func(dst gpudsp.MutView[float32]) error {
			return psd.ExecuteRows(dst, Part(src, 0, (rows-1)*hop+n).View(), rows)
		})
		near(e, fmt.Sprintf("%T, n = %d, %d frames", in, n, rows), got, welch(x, window, hop, rows), 2e-6)
	}
}

func TestPSD(t *testing.T) {
	eachBackend(t, func(e Env, backend dsp.Option) {
		defer dsp.SetScratchLen(5000)()
		checkPSD[complex64](e, 1, 1, 3, 0, 1, backend)
		checkPSD[complex64](e, 1023, 512, 21, 0, 1, backend)
		checkPSD[[2]int8](e, 60, 61, 333, 0, 1, backend)
		checkPSD[[2]uint8](e, 128, 1, 70, 127.5+127.5i, 1, backend)
		checkPSD[[2]uint8](e, 37, 37, 200, 128+128i, 0.25, backend, dsp.WithCentre(128), dsp.WithScale(0.25))
		checkPSD[[2]int16](e, 4096, 2048, 5, 0, 1.0/32768, backend, dsp.WithScale(1.0/32768))
		checkPSD[float32](e, 31, 9, 40, 0, 1, backend)
		checkPSD[int8](e, 100, 50, 9, 2, 1, backend, dsp.WithCentre(2))
		checkPSD[int16](e, Size(250, 65536), 100, 4, 0, 1, backend)
	})
}

func TestAccumulateReadReset(t *testing.T) {
	eachBackend(t, func(e Env, backend dsp.Option) {
		const n, hop, frames = 64, 32, 10
		window := dsp.Hann(n)
		psd := Keep(e, Must(dsp.NewPSD[[2]int8](e.Stream, window, hop, frames, backend)))
		in, x := Samples[[2]int8](1, 22*hop+n)
		src := Upload(e, in)
		block := func(first, frames int) gpudsp.View[[2]int8] {
			return Part(src, first*hop, (first+frames-1)*hop+n).View()
		}
		near(e, "at first", produce(e, n, psd.Read), make([]complex128, n), 0)
		Check(e, errors.Join(psd.Accumulate(block(0, frames)), psd.On(e.NewStream()).Accumulate(block(10, frames))))
		near(e, "20 frames", produce(e, n, psd.Read), welch(x, window, hop, 20), 2e-6)
		Check(e, errors.Join(psd.Execute(Alloc[float32](e, n), block(5, frames)), psd.AccumulateRows(block(20, 3), 3)))
		near(e, "23 frames", produce(e, n, psd.Read), welch(x, window, hop, 23), 2e-6)
		Check(e, errors.Join(psd.Reset(), psd.AccumulateRows(block(0, 1), 1)))
		Refused(e, psd.AccumulateRows(block(0, 1), 0), gpudsp.ErrLength, "frames is 0")
		near(e, "after Reset", produce(e, n, psd.Read), welch(x, window, hop, 1), 2e-6)

		dst, all := Alloc[float32](e, n), block(0, frames)
		if allocs := Allocs(5, func() { Check(e.T, psd.Execute(dst, all)) }); allocs != 0 && !Race {
			e.Errorf("%v allocations", allocs)
		}
		Check(e, psd.Close())
		Refused(e, psd.Reset(), gpudsp.ErrClosed)
	})
}

// Every frame is the same, which is the worst case for a sum: its rounding errors
// all go one way. In single precision this one would be wrong by a percent.
func TestAMillionFramesKeepTheirAccuracy(t *testing.T) {
	eachBackend(t, func(e Env, backend dsp.Option) {
		n, frames := Size(8, 256), 1<<20+3
		if testing.Short() {
			frames /= 64
		}
		frame, x := Samples[[2]int8](1, n)
		window := dsp.Hamming(n)
		psd, src := Keep(e, Must(dsp.NewPSD[[2]int8](e.Stream, window, n, frames, backend))), Upload(e, slices.Repeat(frame, frames)).View()
		for range Size(1, 50) {
			Check(e, psd.Accumulate(src))
		}
		near(e, "mean", produce(e, n, psd.Read), welch(x, window, n, 1), 3e-6)
	})
}

type spectrogramCase struct{ n, hop, rows, average int }

func checkSpectrogram(e Env, c spectrogramCase, backend dsp.Option) {
	e.Helper()
	window := dsp.Blackman(c.n)
	g := Keep(e, Must(dsp.NewSpectrogram[[2]int16](e.Stream, window, c.hop, c.rows, backend, dsp.WithAverage(c.average))))
	in, x := Samples[[2]int16](1, g.InputLen())
	var want []complex128
	for row := range c.rows {
		want = append(want, welch(x[row*c.average*c.hop:], window, c.hop, c.average)...)
	}
	src := Upload(e, in)
	near(e, fmt.Sprintf("%+v", c), produce(e, g.OutputLen(), func(dst gpudsp.MutView[float32]) error { return g.Execute(dst, src.View()) }), want, 2e-6)
	near(e, fmt.Sprintf("%+v, first row", c), produce(e, c.n, func(dst gpudsp.MutView[float32]) error {
		return g.ExecuteRows(dst, Part(src, 0, (c.average-1)*c.hop+c.n).View(), 1)
	}), want[:c.n], 2e-6)
}

func TestSpectrogram(t *testing.T) {
	eachBackend(t, func(e Env, backend dsp.Option) {
		defer dsp.SetScratchLen(5000)()
		for _, c := range []spectrogramCase{{64, 32, 101, 1}, {1023, 1023, 9, 2}, {37, 10, 50, 7}, {16, 16, 3, 300}, {2000, 100, 2, 3}} {
			checkSpectrogram(e, c, backend)
		}
	})
}

// The figures are the usual published ones: the highest sidelobe, and the noise
// bandwidth in bins.
func TestWindows(t *testing.T) {
	const n, oversample = 256, 16
	for name, c := range map[string]struct {
		window              []float32
		sidelobe, bandwidth float64
	}{
		"rectangular": {dsp.Rectangular(n), -13.3, 1}, "Kaiser 0": {dsp.Kaiser(n, 0), -13.3, 1},
		"Hann": {dsp.Hann(n), -31.5, 1.5}, "Hamming": {dsp.Hamming(n), -42.7, 1.363}, "Blackman": {dsp.Blackman(n), -58.1, 1.727},
		"Blackman-Harris": {dsp.BlackmanHarris(n), -92, 2.004}, "flat top": {dsp.FlatTop(n), -93, 3.77}, "Kaiser 3π": {dsp.Kaiser(n, 3*math.Pi), -69.6, 1.795},
	} {
		var sum, squares, sidelobe float64
		for _, w := range c.window {
			sum, squares = sum+float64(w), squares+float64(w*w)
		}
		response := DFT(append(Values(c.window), make([]complex128, n*(oversample-1))...), -1)[:n*oversample/2]
		past := false // the main lobe
		for k := 1; k < len(response); k++ {
			level := cmplx.Abs(response[k]) / sum
			if past = past || level < 0.5 && level > cmplx.Abs(response[k-1])/sum; past {
				sidelobe = max(sidelobe, level)
			}
		}
		if dB, bins := 20*math.Log10(sidelobe), n*squares/sum/sum; math.Abs(dB-c.sidelobe) > 0.4 || math.Abs(bins-c.bandwidth) > 0.002 {
			t.Errorf("%s: sidelobe %.1f dB and bandwidth %.3f, want %v and %v", name, dB, bins, c.sidelobe, c.bandwidth)
		}
	}
	if got := fmt.Sprint(dsp.Hann(4), dsp.Hann(1), dsp.Hann(-1), dsp.Kaiser(2, 720)); got != "[0 0.5 1 0.5] [1] [] [0 1]" {
		t.Errorf("got %s", got)
	}
	for _, n := range []int{math.MinInt, math.MaxInt, math.MaxInt / 2, max(math.MaxInt>>18, math.MaxInt32)} {
		if len(dsp.Hann(n))+len(dsp.Kaiser(n, 8)) > 0 {
			t.Errorf("a window of %d points is not empty", n)
		}
	}
}
