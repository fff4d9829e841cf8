package dsp

import (
	"math"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/internal/core"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/plan"
)

const mostSections = 16

// An IIR takes a stream of samples through some sections in turn, as SciPy's sosfilt does. It computes
// in double precision, so narrow filters keep their accuracy, and a GPU without that gives errors.ErrUnsupported.
//
// A sample that is NaN or infinite spoils its own output and all later ones, until [IIR.Reset].
type IIR[T float32 | complex64] struct{ b *block }

// NewIIR returns a filter of 1 to 16 sections, for calls of up to maxInput samples. No pole may lie outside the unit circle.
func NewIIR[T float32 | complex64](s *gpudsp.Stream, sections []Section, maxInput int) (*IIR[T], error) {
	b, err := newIIR(s, op.FormatOf[T](), sections, maxInput)
	if err != nil {
		return nil, failed("new IIR filter", err)
	}
	return &IIR[T]{b}, nil
}

func newIIR(s *gpudsp.Stream, format op.Format, sections []Section, maxInput int) (*block, error) {
	if err := errs.First(checkSections(sections), checkCounts(count{"maxInput", maxInput})); err != nil {
		return nil, err
	}
	b, p, m := newBlock(s, maxInput), new(op.Program), plan.Start(s, "IIR filter", nil)
	r := defineRecursion(p, b, format, len(sections))
	items := r.items
	if m.Caps().OwnCascade {
		items = 0
	}
	factors, states := plan.Upload(m, r.factorsOf(sections)).View().Use(), plan.Alloc[float64](m, r.stateLen()*items).Use()
	b.arguments = func(c *plan.Call, _ position, _ int) {
		c.Bind(r.factors, factors)
		c.Bind(r.states, states)
	}
	return b, b.finish(m, p, r.stateLen())
}

func checkSections(sections []Section) error {
	if len(sections) < 1 || len(sections) > mostSections {
		return errs.Errorf(gpudsp.ErrLength, "there are %d sections, and there must be 1 to %d", len(sections), mostSections)
	}
	const rounding = 1e-15 // of a pole on the circle
	for i, s := range sections {
		switch {
		case math.IsNaN(0*s.B0 + 0*s.B1 + 0*s.B2 + 0*s.A1 + 0*s.A2):
			return core.Invalidf("section %d is %+v, and must be finite", i, s)
		case math.Abs(s.A2) > 1+rounding || math.Abs(s.A1) > 1+s.A2+rounding:
			return core.Invalidf("section %d is %+v, which is unstable: it has a pole outside the unit circle", i, s)
		}
	}
	return nil
}

func (f *IIR[T]) block() *block {
	if f == nil {
		return nil
	}
	return f.b
}

// NextLen returns the length that dst must have, which is inputLen. It is 0 for a length that Process refuses.
func (f *IIR[T]) NextLen(inputLen int) int { return f.block().nextLen(inputLen) }

// MaxLen returns the most that NextLen can be, which is the size of buffer to allocate for dst.
func (f *IIR[T]) MaxLen() int { return f.block().maxOutput() }

// Process queues the filtering of the next 0 to maxInput samples. Its rules are those of [Resampler.Process].
func (f *IIR[T]) Process(dst gpudsp.MutView[T], src gpudsp.View[T]) error {
	return failed("IIR filter", f.block().process(dst.Use(), src.Use(), src.Len()))
}

// Reset goes back to the start of a stream, before which all samples are zero.
func (f *IIR[T]) Reset() error { return failed("reset", f.block().reset()) }

// Close waits for the queued work, and releases the filter.
func (f *IIR[T]) Close() error { return failed("close", f.block().close()) }
