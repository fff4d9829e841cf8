package main

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	"github.com/gpudsp/gpudsp/internal/kir"
	"github.com/gpudsp/gpudsp/internal/lower"
	"github.com/gpudsp/gpudsp/internal/raw"
)

const (
	batchBytes = 1 << 29 // many times a GPU's cache
	checkBytes = 1 << 25 // of the CPU's buffers
	checkRows  = 2
	longest    = checkBytes / checkRows / 16
)

// A bench tries work on a GPU, and checks it on the CPU.
type bench struct {
	gpu, cpu place
	expected map[work][]byte
}

func newBench(device string, bytes int) (*bench, error) {
	gpu, gpuErr := newPlace(device, cufft.Generated, bytes)
	cpu, cpuErr := newPlace("cpu", cufft.Auto, min(bytes, checkBytes))
	return &bench{gpu, cpu, map[work][]byte{}}, errors.Join(gpuErr, cpuErr)
}

// newPlace makes buffers of a power of two of bytes, which last as long as the process.
func newPlace(device string, backend cufft.Backend, bytes int) (p place, _ error) {
	d, err := gpudsp.Open(device)
	if err != nil {
		return p, err
	}
	p.backend = backend
	if p.stream, err = d.NewStream(); err != nil {
		return p, err
	}
	const period = 1 << 16
	for view, start := range map[*gpudsp.MutView[uint8]][]byte{&p.singles: raw.Bytes(noise[float32](period / 4)), &p.doubles: raw.Bytes(noise[float64](period / 8)), &p.dst: nil} {
		buffer, err := gpudsp.Alloc[uint8](p.stream, bytes)
		if err != nil {
			return p, err
		}
		if *view = buffer.MutView(); start != nil {
			if err := repeat(p.stream, *view, start); err != nil {
				return p, err
			}
		}
	}
	return p, nil
}

// repeat fills a buffer with some bytes, again and again.
func repeat(s *gpudsp.Stream, all gpudsp.MutView[uint8], start []byte) error {
	first, err := all.Slice(0, len(start))
	err = errors.Join(err, gpudsp.CopyToDevice(s, first, start))
	for done := len(start); done < all.Len() && err == nil; done *= 2 {
		from, fromErr := all.View().Slice(0, done)
		to, toErr := all.Slice(done, 2*done)
		err = errors.Join(fromErr, toErr, gpudsp.Copy(s, to, from))
	}
	return err
}

// results returns those of an operation's first rows.
func (p place) results(o operation) ([]byte, error) {
	bytes, err := o.run(checkRows)
	view, sliceErr := p.dst.View().Slice(0, bytes)
	if err := errors.Join(err, sliceErr); err != nil {
		return nil, err
	}
	results, err := gpudsp.Download(p.stream, view)
	return results, err
}

func (b *bench) expect(w work) error {
	if b.expected[w] != nil {
		return nil
	}
	o, err := kinds[w.Kind](b.cpu, w.N)
	if err != nil {
		return err
	}
	b.expected[w], err = b.cpu.results(o)
	return errors.Join(err, o.Close())
}

// try compiles a trial, waits for its turn on the GPU, and then checks and times it.
func (b *bench) try(t trial, waitForTurn func() error) (r reply, err error) {
	if err := b.expect(t.Work); err != nil {
		return r, err
	}
	lower.Choose = func(f lower.FFT, target kir.Target, planned lower.Variant) lower.Variant {
		if r.Target, r.Kernels = target, append(r.Kernels, f); f == t.FFT && t.Variant.Radices != nil {
			return t.Variant
		}
		return planned
	}
	defer func() { lower.Choose = nil }()
	o, err := kinds[t.Work.Kind](b.gpu, t.Work.N)
	if err := waitForTurn(); err != nil {
		return r, err
	}
	if err == nil {
		r.Speed, err = b.measure(o, b.expected[t.Work])
		err = errors.Join(err, o.Close())
	}
	if errors.Is(err, errors.ErrUnsupported) && t.Variant.Radices != nil {
		return r, nil
	}
	return r, err
}

// measure checks an operation and returns its speed. It takes the fastest round, since the other workers' compiling touches the GPU too.
func (b *bench) measure(o operation, want []byte) (float64, error) {
	const rounds, calls = 3, 2
	s := b.gpu.stream
	old, err := b.gpu.dst.Slice(0, len(want))
	if err := errors.Join(err, gpudsp.Clear(s, old)); err != nil {
		return 0, err
	}
	got, err := b.gpu.results(o)
	if err == nil && o.double {
		err = compare[float64](got, want, 1e-14)
	} else if err == nil {
		err = compare[float32](got, want, 4e-6)
	}
	fastest := time.Hour
	for round := 0; round < rounds && err == nil; round++ {
		_, err = o.run(o.rows) // which keeps the GPU busy while the others are queued
		start, startErr := s.Record()
		for range calls {
			_, runErr := o.run(o.rows)
			err = errors.Join(err, runErr)
		}
		end, endErr := s.Record()
		elapsed, sinceErr := end.Since(start)
		fastest, err = min(fastest, elapsed/calls), errors.Join(err, startErr, endErr, sinceErr, start.Close(), end.Close())
	}
	return float64(o.rows*o.samples) / float64(fastest), err
}

func compare[T float32 | float64](gotBytes, wantBytes []byte, limit float64) error {
	var wrong, total float64
	got := raw.Elements[T](gotBytes)
	for i, want := range raw.Elements[T](wantBytes) {
		wrong, total = wrong+float64(got[i]-want)*float64(got[i]-want), total+float64(want)*float64(want)
	}
	if e := math.Sqrt(wrong / total); !(e <= limit) {
		return fmt.Errorf("relative error %.2g", e)
	}
	return nil
}
