package fft

import (
	"fmt"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// A workload is a forward transform of noise, between slices that have been
// written before.
type workload struct {
	engine   *Engine[complex64]
	dst, src []complex64
	nfft     int
}

// newWorkload opens a device without a stream, as a program that uses only an
// engine would.
func newWorkload(b *testing.B, nfft, rows int, buffers bool) workload {
	engine := Keep(b, Must(NewEngine[complex64](Keep(b, Must(gpudsp.Open(Default))))))
	w := workload{engine, make([]complex64, nfft*rows), Noise[complex64](1, nfft*rows), nfft}
	if buffers {
		noise := w.src
		w.dst, w.src = Must(engine.Buffer(len(noise))), Must(engine.Buffer(len(noise)))
		copy(w.src, noise)
	}
	copy(w.dst, w.src)
	return w
}

func (w workload) run() error { return w.engine.Forward(w.dst, w.src, w.nfft) }

// check compares the first, middle and last rows with the DFT, and spoils them
// for the next check.
func (w workload) check(b *testing.B) {
	rows := len(w.src) / w.nfft
	for row := range map[int]bool{0: true, rows / 2: true, rows - 1: true} {
		got := w.dst[row*w.nfft:][:w.nfft]
		Matches(b, fmt.Sprint("row ", row), got, DFT(w.src[row*w.nfft:][:w.nfft], int(cufft.Forward)))
		clear(got)
	}
}

func BenchmarkEngine(b *testing.B) {
	const nfft = 4096
	for _, c := range []struct {
		memory     string
		rows, reps int
	}{{"slices", 1, Size(20, 2000)}, {"slices", Size(256, 4096), Size(1, 10)}, {"buffers", Size(256, 4096), Size(1, 10)}} {
		b.Run(fmt.Sprintf("%s/%dx%d", c.memory, nfft, c.rows), func(b *testing.B) {
			w := newWorkload(b, nfft, c.rows, c.memory == "buffers")
			Measure(b, c.reps, w.run)
			w.check(b)
		})
	}
}
