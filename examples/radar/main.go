// Radar makes a range-Doppler map from simulated pulse-Doppler echoes, and finds its targets
// with CFAR. It draws the map with range to the right, Doppler upwards, and the hits in red.
package main

import (
	"errors"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"log"
	"math"
	"os"
	"slices"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	"github.com/gpudsp/gpudsp/dsp"
	"github.com/gpudsp/gpudsp/vec"
)

const pulses, ranges, chirpLen, cells = 64, 256, 64, pulses * ranges

func main() {
	device, path := flag.String("device", "auto", "cpu, cuda, cuda:N or auto"), flag.String("o", "radar.png", "the picture")
	flag.Parse()
	run(os.Stdout, *device, *path)
}

func run(out io.Writer, device, path string) {
	chirp, echoes := simulate()
	dev := must(gpudsp.Open(device))
	defer dev.Close() // and with it everything below
	s := must(dev.NewStream())
	src, power := must(gpudsp.Upload(s, echoes)), must(gpudsp.Alloc[float32](s, cells))
	byPulse, byRange := must(gpudsp.Alloc[complex64](s, cells)), must(gpudsp.Alloc[complex64](s, cells))
	compress := must(dsp.NewLinearCorrelator(s, chirp, dsp.Valid, len(echoes)))
	transpose := must(cufft.NewConverter[complex64, complex64](s, cufft.Layout{Shape: []int{pulses}, Batch: ranges, In: cufft.Strides{Stride: ranges, Dist: 1}}))
	doppler := must(dsp.NewSpectrogram[complex64](s, dsp.Hann(pulses), pulses, ranges))
	cfar := must(dsp.NewCFAR2D(s, dsp.CFARAxis{Len: ranges, Guard: 2, Train: 8}, dsp.CFARAxis{Len: pulses, Guard: 3, Train: 8, Wrap: true}, 1e-8))
	buffer, hits := must(vec.NewHitBuffer(s, 1000)), vec.Hits{}
	must(0, errors.Join(
		compress.Execute(byPulse.MutView(), src.View()),      // each echo becomes a peak at its range
		transpose.Execute(byRange.MutView(), byPulse.View()), // a row for each range
		doppler.Execute(power.MutView(), byRange.View()),     // the power spectrum of each row
		vec.FFTShift(s, power.MutView(), power.View(), pulses),
		cfar.Detect(buffer, power.View()),
		buffer.Read(s, &hits),
		vec.Decibels(s, power.MutView(), power.View()),
	))

	picture, file := image.NewRGBA(image.Rect(0, 0, 4*ranges, 4*pulses)), must(os.Create(path))
	for i, level := range must(gpudsp.Download(s, power.View())) {
		draw.Draw(picture, square(i), image.NewUniform(color.Gray{uint8(min(max(8*(level-30), 0), 255))}), image.Point{}, draw.Src)
	}
	for _, hit := range hits.List {
		draw.Draw(picture, square(hit.Index), image.NewUniform(color.RGBA{255, 0, 0, 255}), image.Point{}, draw.Src)
		if !slices.ContainsFunc(hits.List, func(h vec.Hit) bool { return h.Value > hit.Value && near(h.Index, hit.Index) }) {
			fmt.Fprintf(out, "range bin %d, Doppler bin %d, %.0f dB\n", hit.Index/pulses, hit.Index%pulses-pulses/2, 10*math.Log10(float64(hit.Value)))
		}
	}
	must(0, errors.Join(png.Encode(file, picture), file.Close()))
}

// square returns a cell's place in the picture.
func square(cell int) image.Rectangle {
	return image.Rect(0, 0, 4, 4).Add(image.Pt(cell/pulses, pulses-1-cell%pulses).Mul(4))
}

// near reports whether two cells are close enough to be one target. Doppler wraps round.
func near(a, b int) bool {
	return max(a/pulses-b/pulses, b/pulses-a/pulses) <= 2 && (a-b+cells+2)%pulses <= 4
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}
