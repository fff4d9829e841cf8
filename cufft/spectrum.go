package cufft

import (
	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/internal/core"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/vec/fuse"
)

// A SpectrumPlan runs a batch of forward transforms, and stores a real number for each bin, such
// as its power in decibels. Lengths and errors are as for [Plan.Forward], and dst must not overlap src.
type SpectrumPlan[S complex64 | IQ] handle[spectrumKind, S, float32]

// NewSpectrum plans the transforms that l describes, and writes store(bin) in place of each bin. See
// [WithLoadFunc] for the limits on that expression. Integer input is converted as in an [IQPlan].
func NewSpectrum[S complex64 | IQ](s *gpudsp.Stream, l Layout, store func(bin fuse.Expr[complex64]) fuse.Expr[float32], opts ...Option) (*SpectrumPlan[S], error) {
	t, err := newSpectrum(s, l, op.FormatOf[S](), newStep(store), opts)
	if err != nil {
		return nil, notPlanned(err)
	}
	return &SpectrumPlan[S]{stream: s, t: t}, nil
}

func newSpectrum(s *gpudsp.Stream, l Layout, from op.Format, store *step, opts []Option) (*transform, error) {
	c, err := configure(opts, from, false)
	if err != nil {
		return nil, err
	}
	if c.store != nil || c.storeStep != nil {
		return nil, core.Invalidf("the plan has a store step already")
	}
	in, out, err := l.sides(from, op.FormatOf[float32](), l.Shape, l.Shape)
	if err != nil {
		return nil, err
	}
	c.storeStep = store
	return newTransform(s, c, 1, &job{in: in, out: out, middle: fourier(op.ComplexToComplex)})
}

type spectrumKind struct{}

func (p *SpectrumPlan[S]) h() *handle[spectrumKind, S, float32] {
	return (*handle[spectrumKind, S, float32])(p)
}

// InputLen returns the length that src must have.
func (p *SpectrumPlan[S]) InputLen() int { return p.h().transform().inputLen() }

// OutputLen returns the length that dst must have.
func (p *SpectrumPlan[S]) OutputLen() int { return p.h().transform().outputLen() }

// Forward queues the transforms of src, and writes what the store step makes of each bin to dst.
func (p *SpectrumPlan[S]) Forward(dst gpudsp.MutView[float32], src gpudsp.View[S]) error {
	return p.ForwardRows(dst, src, p.h().transform().batch())
}

// ForwardRows transforms only the first rows of the batch. See [Plan.ExecuteRows].
func (p *SpectrumPlan[S]) ForwardRows(dst gpudsp.MutView[float32], src gpudsp.View[S], rows int) error {
	return p.h().run("forward", 0, simpleCall(dst.Use(), src.Use(), Forward, rows))
}

// WorkSize returns the bytes of work area that the plan needs. See [Plan.WorkSize].
func (p *SpectrumPlan[S]) WorkSize() int { return p.h().transform().workSize() }

// Backend returns the implementation that the plan uses: [Vendor] or [Generated].
func (p *SpectrumPlan[S]) Backend() Backend { return p.h().transform().chosen() }

// On returns the same plan, queuing its work on another stream. See [Plan.On].
func (p *SpectrumPlan[S]) On(s *gpudsp.Stream) *SpectrumPlan[S] {
	return &SpectrumPlan[S]{stream: s, t: p.h().transform()}
}

// Close waits for the plan's queued transforms, and releases it.
func (p *SpectrumPlan[S]) Close() error { return p.h().transform().close() }
