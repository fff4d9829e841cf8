package dsp_test

import (
	"fmt"
	"slices"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/dsp"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func ExampleCorrelator_Peaks() {
	dev := must(gpudsp.Open("auto"))
	defer dev.Close()
	stream := must(dev.NewStream())

	code := []complex64{1, 1, 1, -1, -1, 1, -1}
	delayed := must(gpudsp.Upload(stream, []complex64{1, -1, 1, 1, 1, -1, -1}))
	peaks := must(gpudsp.Alloc[dsp.Peak](stream, 1))
	correlator := must(dsp.NewCorrelator(stream, code, 1))
	must(0, correlator.Peaks(peaks.MutView(), delayed.View()))

	peak := must(gpudsp.Download(stream, peaks.View()))[0]
	fmt.Printf("lag %d, power %.0f\n", peak.Lag(), peak.Power())
	// Output: lag 2, power 49
}

func ExamplePSD() {
	dev := must(gpudsp.Open("auto"))
	defer dev.Close()
	stream := must(dev.NewStream())

	// A tone of amplitude 10 in bin 1, as two frames of four samples that overlap by half.
	samples := must(gpudsp.Upload(stream, [][2]int8{{10, 0}, {0, 10}, {-10, 0}, {0, -10}, {10, 0}, {0, 10}}))
	power := must(gpudsp.Alloc[float32](stream, 4))
	psd := must(dsp.NewPSD[[2]int8](stream, dsp.Hann(4), 2, 2))
	must(0, psd.Execute(power.MutView(), samples.View()))
	fmt.Printf("%.0f\n", must(gpudsp.Download(stream, power.View())))
	// Output: [100 400 100 0]
}

// A stream of any length goes in block by block.
func ExamplePSD_Accumulate() {
	dev := must(gpudsp.Open("auto"))
	defer dev.Close()
	stream := must(dev.NewStream())
	psd := must(dsp.NewPSD[float32](stream, dsp.Rectangular(2), 2, 1))
	block := must(gpudsp.Alloc[float32](stream, psd.InputLen()))
	power := must(gpudsp.Alloc[float32](stream, psd.OutputLen()))

	for _, samples := range [][]float32{{1, 1}, {2, -2}} { // powers of 4 in bin 0, and 16 in bin 1
		must(0, gpudsp.CopyToDevice(stream, block.MutView(), samples))
		must(0, psd.Accumulate(block.View()))
	}
	must(0, psd.Read(power.MutView()))
	fmt.Printf("%.0f\n", must(gpudsp.Download(stream, power.View())))
	// Output: [2 8]
}

func ExampleSpectrogram() {
	dev := must(gpudsp.Open("auto"))
	defer dev.Close()
	stream := must(dev.NewStream())
	spectrogram := must(dsp.NewSpectrogram[complex64](stream, dsp.Rectangular(4), 4, 2))
	samples := must(gpudsp.Upload(stream, []complex64{1, 1i, -1, -1i, 1, -1, 1, -1})) // bin 1, then bin 2
	power := must(gpudsp.Alloc[float32](stream, spectrogram.OutputLen()))

	must(0, spectrogram.Execute(power.MutView(), samples.View()))
	for row := range slices.Chunk(must(gpudsp.Download(stream, power.View())), 4) {
		fmt.Printf("%.0f\n", row)
	}
	// Output:
	// [0 16 0 0]
	// [0 0 16 0]
}

// Each output is a sample less the one before.
func ExampleFilter() {
	dev := must(gpudsp.Open("auto"))
	defer dev.Close()
	stream := must(dev.NewStream())
	filter := must(dsp.NewFilter(stream, []complex64{1, -1}, 4))
	squares := must(gpudsp.Upload(stream, []complex64{1, 4, 9, 16, 25}))
	steps := must(gpudsp.Alloc[complex64](stream, filter.OutputLen()))

	must(0, filter.Execute(steps.MutView(), squares.View()))
	for _, step := range must(gpudsp.Download(stream, steps.View())) {
		fmt.Printf("%.1f ", real(step))
	}
	// Output: 3.0 5.0 7.0 9.0
}
