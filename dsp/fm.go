package dsp

import (
	"math"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/internal/core"
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/plan"
)

// An FMDemodulator gives the frequency of a stream of samples, as a fraction of a deviation:
//
//	y[i] = angle(x[i] * conj(x[i-1])) / (2π * deviation)
//
// The angle of 0 is 0, so that is the stream's first output. The product is in single precision, which
// holds it for magnitudes from about 1e-18 to 1e18. A sample that is NaN or infinite spoils its own output and the next.
type FMDemodulator struct{ b *block }

// NewFMDemodulator returns a demodulator for calls of up to maxInput samples. deviation is the
// frequency that gives an output of 1, in cycles a sample.
func NewFMDemodulator(s *gpudsp.Stream, deviation float64, maxInput int) (*FMDemodulator, error) {
	b, err := newFMDemodulator(s, deviation, maxInput)
	if err != nil {
		return nil, failed("new FM demodulator", err)
	}
	return &FMDemodulator{b}, nil
}

func newFMDemodulator(s *gpudsp.Stream, deviation float64, maxInput int) (*block, error) {
	if !(deviation >= 1e-30 && deviation <= 1) {
		return nil, core.Invalidf("the deviation is %v, and must be above 0 and at most 1, in cycles a sample", deviation)
	}
	if err := checkCounts(count{"maxInput", maxInput}); err != nil {
		return nil, err
	}
	b, p := newBlock(s, maxInput), new(op.Program)
	b.dst = p.Output("dst", op.FormatOf[float32]())
	b.readFrom(p.Signal(op.FormatOf[complex64](), 0, 1))
	b.next, b.arguments = p.Output("next", op.FormatOf[complex64]()), func(*plan.Call, position, int) {}
	gain := expr.FloatSetting("gain", expr.Float32, 1/(2*math.Pi*deviation))
	demodulate := func(i, before expr.Expr) op.Effect {
		z := b.src.At(i).Parts().MulConj(before.Parts())
		return op.Store(b.dst, i, expr.Atan2(z.Im, z.Re).Mul(gain))
	}
	l := p.Each("demodulate_first", expr.Index(expr.Int(1)))
	last := b.src.At(b.samples.Plus(-1)).Parts()
	l.Do(demodulate(l.Column, b.history.At(l.Column)), op.Store(b.next, l.Column, last.Re, last.Im))
	l = p.Each("demodulate", b.samples.Plus(-1))
	l.Do(demodulate(l.Column.Plus(1), b.src.At(l.Column)))
	return b, b.finish(plan.Start(s, "FM demodulator", nil), p, 1)
}

func (d *FMDemodulator) block() *block {
	if d == nil {
		return nil
	}
	return d.b
}

// NextLen returns the length that dst must have, which is inputLen. It is 0 for a length that Process refuses.
func (d *FMDemodulator) NextLen(inputLen int) int { return d.block().nextLen(inputLen) }

// MaxLen returns the most that NextLen can be, which is the size of buffer to allocate for dst.
func (d *FMDemodulator) MaxLen() int { return d.block().maxOutput() }

// Process queues the demodulation of the next 0 to maxInput samples. Its rules are those of [Resampler.Process].
func (d *FMDemodulator) Process(dst gpudsp.MutView[float32], src gpudsp.View[complex64]) error {
	return failed("demodulate", d.block().process(dst.Use(), src.Use(), src.Len()))
}

// Reset goes back to the start of a stream, before which all samples are zero.
func (d *FMDemodulator) Reset() error { return failed("reset", d.block().reset()) }

// Close waits for the queued work, and releases the demodulator.
func (d *FMDemodulator) Close() error { return failed("close", d.block().close()) }
