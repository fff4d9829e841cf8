package main

import (
	"errors"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	"github.com/gpudsp/gpudsp/dsp"
	"github.com/gpudsp/gpudsp/internal/raw"
)

// A work is an operation on rows of a length.
type work struct {
	Kind string
	N    int
}

// A place is a device's stream, with buffers of noise and one for results.
type place struct {
	stream                *gpudsp.Stream
	backend               cufft.Backend
	singles, doubles, dst gpudsp.MutView[uint8]
}

// An operation is a planned work.
type operation struct {
	io.Closer
	rows, samples int // that fill the buffers, and in each of those
	double        bool
	// run takes the first rows, and returns the bytes of their results.
	run func(rows int) (int, error)
}

var kinds = map[string]func(p place, n int) (operation, error){
	"transform": transform[complex64], "double": transform[complex128], "real": realTransform,
	"correlate":  func(p place, n int) (operation, error) { return correlation(p, n, 1) },
	"references": func(p place, n int) (operation, error) { return correlation(p, n, 32) },
	"spectrum":   spectrum, "channelize": channelizer,
}

// on calls a function with the start of the results' buffer and of a source, and returns the bytes of the first.
func on[D, S gpudsp.Element](p place, src gpudsp.MutView[uint8], results, samples int, call func(gpudsp.MutView[D], gpudsp.View[S]) error) (int, error) {
	to, toErr := p.dst.Slice(0, results*raw.SizeOf[D]())
	from, fromErr := src.View().Slice(0, samples*raw.SizeOf[S]())
	dst, dstErr := gpudsp.ReinterpretMut[D](to)
	in, inErr := gpudsp.Reinterpret[S](from)
	if err := errors.Join(toErr, fromErr, dstErr, inErr); err != nil {
		return 0, err
	}
	return to.Len(), call(dst, in)
}

func transform[C cufft.Complex](p place, n int) (operation, error) {
	o, src := operation{rows: p.dst.Len() / raw.SizeOf[C]() / n, samples: n, double: raw.SizeOf[C]() > 8}, p.singles
	if o.double {
		src = p.doubles
	}
	plan, err := cufft.New[C](p.stream, cufft.Layout{Shape: []int{n}, Batch: o.rows}, cufft.WithBackend(p.backend))
	o.Closer, o.run = plan, func(rows int) (int, error) {
		return on(p, src, rows*n, rows*n, func(dst gpudsp.MutView[C], src gpudsp.View[C]) error {
			return plan.ExecuteRows(dst, src, cufft.Forward, rows)
		})
	}
	return o, err
}

func realTransform(p place, n int) (operation, error) {
	most := p.dst.Len() / 8 / n
	plan, err := cufft.NewReal[float32, complex64](p.stream, cufft.Layout{Shape: []int{n}, Batch: most}, cufft.WithBackend(p.backend))
	return operation{Closer: plan, rows: most, samples: n, run: func(rows int) (int, error) {
		return on(p, p.singles, rows*(n/2+1), rows*n, func(dst gpudsp.MutView[complex64], src gpudsp.View[float32]) error {
			return plan.ForwardRows(dst, src, rows)
		})
	}}, err
}

func correlation(p place, n, references int) (operation, error) {
	all, most := slices.Collect(slices.Chunk(raw.Elements[complex64](raw.Bytes(noise[float32](2*n*references))), n)), p.dst.Len()/8/n/references
	c, err := dsp.NewCorrelatorBank(p.stream, all, most, dsp.WithBackend(p.backend))
	return operation{Closer: c, rows: most, samples: n * references, run: func(rows int) (int, error) {
		return on(p, p.singles, rows*n*references, rows*n, func(dst gpudsp.MutView[complex64], src gpudsp.View[complex64]) error {
			return c.ExecuteRows(dst, src, rows)
		})
	}}, err
}

func spectrum(p place, n int) (operation, error) {
	most := p.dst.Len() / 8 / n
	psd, err := dsp.NewPSD[[2]int8](p.stream, dsp.Hann(n), n, most, dsp.WithBackend(p.backend))
	return operation{Closer: psd, rows: most, samples: n, run: func(rows int) (int, error) {
		return on(p, p.singles, n, rows*n, func(dst gpudsp.MutView[float32], src gpudsp.View[[2]int8]) error {
			return psd.ExecuteRows(dst, src, rows)
		})
	}}, err
}

// channelizer counts many frames as a row, so that a few rows get past the first, which are summed in another way.
func channelizer(p place, n int) (operation, error) {
	const tapsEach, frames = 16, 50
	most := p.dst.Len() / 8 / (frames * n)
	c, err := dsp.NewChannelizer[complex64](p.stream, noise[float32](tapsEach*n), n, n, most*frames*n, dsp.WithBackend(p.backend))
	return operation{Closer: c, rows: most, samples: frames * n, run: func(rows int) (int, error) {
		return on(p, p.singles, rows*frames*n, rows*frames*n, c.Process)
	}}, err
}

func noise[T float32 | float64](n int) []T {
	values, rng := make([]T, n), rand.New(rand.NewPCG(uint64(n), 1))
	for i := range values {
		values[i] = T(2*rng.Float64() - 1)
	}
	return values
}
