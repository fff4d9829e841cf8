package dsp

import (
	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	"github.com/gpudsp/gpudsp/internal/op"
)

// A PSD computes a power spectrum by Welch's method:
//
//	dst[k] = the mean over frames of |DFT(window * frame)[k]|²
//
// It has a bin for each point of the window, in FFT order, for real samples too.
// Nothing is normalised: divide by the squared sum of the window to read a tone's
// power, or by its sum of squares and the sample rate for a density. Sums are kept in
// double precision, so any number of frames keeps its accuracy.
//
// A sample that is NaN or infinite spoils every bin, even where the window is zero. In the
// running spectrum that lasts until [PSD.Reset].
type PSD[T Sample] struct {
	stream *gpudsp.Stream
	w      *welch
}

// NewPSD returns a PSD that takes the given number of frames in a call. Each frame is as long as the
// window, and they start hop samples apart, so a call takes (frames-1)*hop + len(window) samples.
func NewPSD[T Sample](s *gpudsp.Stream, window []float32, hop, frames int, opts ...Option) (*PSD[T], error) {
	w, err := newWelch(s, false, op.FormatOf[T](), window, hop, count{"frames", frames}, opts)
	if err != nil {
		return nil, failed("new PSD", err)
	}
	return &PSD[T]{s, w}, nil
}

func (p *PSD[T]) state() (*gpudsp.Stream, *welch) {
	if p == nil || p.w == nil {
		return nil, new(welch)
	}
	return p.stream, p.w
}

func (p *PSD[T]) welch() *welch {
	_, w := p.state()
	return w
}

// InputLen returns the length that src must have.
func (p *PSD[T]) InputLen() int { return p.welch().inputLen(p.welch().rows) }

// OutputLen returns the length that dst must have, which is the window's.
func (p *PSD[T]) OutputLen() int { return p.welch().n }

// Execute queues the spectrum of src alone. It leaves the accumulated one as it is.
func (p *PSD[T]) Execute(dst gpudsp.MutView[float32], src gpudsp.View[T]) error {
	return p.ExecuteRows(dst, src, p.welch().rows)
}

// ExecuteRows is [PSD.Execute] for fewer frames. The lengths are as for [PSD.AccumulateRows].
func (p *PSD[T]) ExecuteRows(dst gpudsp.MutView[float32], src gpudsp.View[T], frames int) error {
	s, w := p.state()
	return failed("PSD", w.mean(s, dst.Use(), src.Use(), frames, w.rows))
}

// Accumulate queues the adding of the frames of src to a running spectrum. It keeps no samples
// between calls. To space the frames evenly, start each src hop*frames samples after the previous one.
func (p *PSD[T]) Accumulate(src gpudsp.View[T]) error { return p.AccumulateRows(src, p.welch().rows) }

// AccumulateRows is [PSD.Accumulate] for fewer frames: from 1 to the number given to [NewPSD].
// src must have exactly (frames-1)*hop + len(window) samples.
func (p *PSD[T]) AccumulateRows(src gpudsp.View[T], frames int) error {
	s, w := p.state()
	return failed("accumulate", w.run(s, psdCall{sums: w.running, add: true, src: src.Use(), frames: frames}, w.rows))
}

// Read queues a copy of the running spectrum: the mean over all frames accumulated
// since the last Reset, or zeroes if there are none.
func (p *PSD[T]) Read(dst gpudsp.MutView[float32]) error {
	s, w := p.state()
	return failed("read", w.run(s, psdCall{sums: w.running, read: true, dst: dst.Use()}, 0))
}

// Reset queues the emptying of the running spectrum.
func (p *PSD[T]) Reset() error {
	s, w := p.state()
	return failed("reset", w.run(s, psdCall{sums: w.running, clear: true}, 0))
}

// Backend is [Correlator.Backend].
func (p *PSD[T]) Backend() cufft.Backend { return p.welch().backend() }

// On is [Correlator.On].
func (p *PSD[T]) On(s *gpudsp.Stream) *PSD[T] { return &PSD[T]{s, p.welch()} }

// Close waits for the queued work, and releases the PSD.
func (p *PSD[T]) Close() error { return failed("close", p.welch().plan.Close()) }
