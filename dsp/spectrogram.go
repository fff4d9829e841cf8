package dsp

import (
	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	"github.com/gpudsp/gpudsp/internal/core"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/plan"
)

// A Spectrogram computes a row of power for each frame, or with [WithAverage] for each
// run of frames. A row is what a [PSD] of those frames would give.
//
// A sample that is NaN or infinite spoils every bin of the rows whose frames hold it, and no
// others.
type Spectrogram[T Sample] struct {
	stream *gpudsp.Stream
	rows   *welch
}

// NewSpectrogram returns a spectrogram of some rows, whose frames start hop samples apart.
func NewSpectrogram[T Sample](s *gpudsp.Stream, window []float32, hop, rows int, opts ...Option) (*Spectrogram[T], error) {
	w, err := newWelch(s, true, op.FormatOf[T](), window, hop, count{"rows", rows}, opts)
	if err != nil {
		return nil, failed("new spectrogram", err)
	}
	return &Spectrogram[T]{s, w}, nil
}

func (g *Spectrogram[T]) state() (*gpudsp.Stream, *welch) {
	if g == nil || g.rows == nil {
		return nil, new(welch)
	}
	return g.stream, g.rows
}

func (g *Spectrogram[T]) welch() *welch {
	_, w := g.state()
	return w
}

// InputLen returns the length that src must have.
func (g *Spectrogram[T]) InputLen() int {
	return g.welch().inputLen(g.welch().rows * g.welch().average)
}

// OutputLen returns the length that dst must have: the window's, for each row.
func (g *Spectrogram[T]) OutputLen() int { return g.welch().rows * g.welch().n }

// Execute queues the rows of src.
func (g *Spectrogram[T]) Execute(dst gpudsp.MutView[float32], src gpudsp.View[T]) error {
	return g.ExecuteRows(dst, src, g.welch().rows)
}

// ExecuteRows is Execute for the first rows alone. The views have just their lengths.
func (g *Spectrogram[T]) ExecuteRows(dst gpudsp.MutView[float32], src gpudsp.View[T], rows int) error {
	return failed("spectrogram", g.run(dst, src, rows))
}

func (g *Spectrogram[T]) run(dst gpudsp.MutView[float32], src gpudsp.View[T], rows int) error {
	s, w := g.state()
	if w.plan == nil {
		return core.Unset("the operation")
	}
	var c plan.Call
	c.Refuse(checkRows("rows", rows, w.rows))
	c.BindExactly(w.args.dst, dst.Use(), "dst", rows*w.n)
	w.bindFrames(&c, src.Use(), rows*w.average)
	c.RefuseOverlap(dst.Use(), src.Use(), false)
	if w.args.sums == nil {
		return w.routine.Run(s, &c)
	}
	err := w.routine.Check(s, &c)
	for row := 0; row < rows && err == nil; row++ {
		first := row * w.average * w.hop
		to, toErr := dst.Slice(row*w.n, (row+1)*w.n)
		from, fromErr := src.Slice(first, first+w.inputLen(w.average))
		if err = errs.First(toErr, fromErr); err == nil {
			err = w.mean(s, to.Use(), from.Use(), w.average, w.average)
		}
	}
	return err
}

// Backend is [Correlator.Backend].
func (g *Spectrogram[T]) Backend() cufft.Backend { return g.welch().backend() }

// On is [Correlator.On].
func (g *Spectrogram[T]) On(s *gpudsp.Stream) *Spectrogram[T] { return &Spectrogram[T]{s, g.welch()} }

// Close waits for the queued work, and releases the spectrogram.
func (g *Spectrogram[T]) Close() error { return failed("close", g.welch().plan.Close()) }
