package fft_test

import (
	"fmt"
	"math/cmplx"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/fft"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func printMagnitudes(x []complex64) {
	magnitudes := make([]float64, len(x))
	for i, v := range x {
		magnitudes[i] = cmplx.Abs(complex128(v))
	}
	fmt.Printf("%.1f\n", magnitudes)
}

func Example() {
	dev := must(gpudsp.Open("auto"))
	defer dev.Close()
	engine := must(fft.NewEngine[complex64](dev))
	defer engine.Close()

	rows := []complex64{
		1, 1, 1, 1, // constant: bin 0
		1, 1i, -1, -1i, // one cycle: bin 1
	}
	spectra := make([]complex64, len(rows))
	if err := engine.Forward(spectra, rows, 4); err != nil {
		panic(err)
	}
	printMagnitudes(spectra[:4])
	printMagnitudes(spectra[4:])
	// Output:
	// [4.0 0.0 0.0 0.0]
	// [0.0 4.0 0.0 0.0]
}

func ExampleEngine_Buffer() {
	dev := must(gpudsp.Open("auto"))
	defer dev.Close()
	engine := must(fft.NewEngine[complex64](dev))
	defer engine.Close() // releases the buffer too

	buf := must(engine.Buffer(4))
	for _, block := range [][]complex64{{1, -1, 1, -1}, {1, -1i, -1, 1i}} {
		copy(buf, block) // a receiver would write straight to buf
		if err := engine.Forward(buf, buf, 4); err != nil {
			panic(err)
		}
		printMagnitudes(buf)
	}
	// Output:
	// [0.0 0.0 4.0 0.0]
	// [0.0 0.0 0.0 4.0]
}

func ExampleEngine_Timings() {
	dev := must(gpudsp.Open("auto"))
	defer dev.Close()
	engine := must(fft.NewEngine[complex64](dev, fft.WithTiming()))
	defer engine.Close()

	x := make([]complex64, 4096)
	for _, nfft := range []int{1024, 256, 1024} {
		if err := engine.Forward(x, x, nfft); err != nil {
			panic(err)
		}
	}
	for _, t := range engine.Timings() {
		fmt.Printf("nfft %d: calls %d, rows %d\n", t.NFFT, t.Calls, t.Rows)
	}
	// Output:
	// nfft 256: calls 1, rows 16
	// nfft 1024: calls 2, rows 8
}
