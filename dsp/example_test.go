package dsp_test

import (
	"fmt"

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
