package dsp

import (
	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/internal/core"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/hostmem"
	"github.com/gpudsp/gpudsp/internal/layout"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/plan"
)

// mostTaps also bounds the factors of a rate.
const mostTaps = 1 << 22

// A Resampler shifts a stream of samples in frequency, filters it, and changes its rate by up/down:
//
//	y[m] = sum over i of taps[m*down - i*up] * x[i] * exp(2πj * shift * i)
//
// That is SciPy's upfirdn. With up and down both 1 it is a FIR filter, with up 1 a decimator, and
// with [WithShift] as well a down-converter. After N samples in all it has given ceil(N*up/down)
// outputs. For a gain of 1, taps whose sum is 1 need WithScale(up).
//
// A sample that is NaN or infinite can spoil the outputs whose sums hold it, and up to 8 + 4*up/down
// more on each side. Past 100*up*down taps, with up and down in lowest terms, the filter may go by FFT. The
// sample then also spoils the outputs within 1,024 + 8*len(taps)/up samples of those. Later outputs are right.
type Resampler[In Sample, Out float32 | complex64] struct{ b *block }

// NewResampler returns a resampler for calls of up to maxInput samples. The number of taps, up and
// down are each at most 2²². A real Out needs a real In and no shift.
// Its options are [WithShift], [WithScale], [WithCentre] and [WithBackend].
func NewResampler[In Sample, Out float32 | complex64](s *gpudsp.Stream, taps []float32, up, down, maxInput int, opts ...Option) (*Resampler[In, Out], error) {
	b, err := newResampler(s, op.FormatOf[In](), op.FormatOf[Out](), taps, up, down, maxInput, opts)
	if err != nil {
		return nil, failed("new resampler", err)
	}
	return &Resampler[In, Out]{b}, nil
}

func newResampler(s *gpudsp.Stream, in, out op.Format, taps []float32, up, down, maxInput int, opts []Option) (*block, error) {
	cfg, err := configureFor(in, opts, "WithShift")
	if err := errs.First(err, checkTaps(taps, mostTaps, cfg.scale), checkCounts(count{"down", down}), checkCounts(count{"up", up}, count{"maxInput", maxInput})); err != nil {
		return nil, err
	}
	switch {
	case max(up, down) > mostTaps:
		return nil, errs.Errorf(gpudsp.ErrLength, "up is %d and down is %d, and each must be at most %d", up, down, mostTaps)
	case out.Form == op.Real && (in.Form != op.Real || cfg.shift != 0):
		return nil, core.Invalidf("a real output needs a real input and no shift")
	}
	// A common factor only makes the sum skip taps.
	common := layout.GCD(up, down)
	used, err := hostmem.Make[float32](layout.CeilDiv(len(taps), common))
	if err != nil {
		return nil, err
	}
	for j := range used {
		used[j] = float32(float64(taps[j*common]) * cfg.scale)
	}
	b, p := newBlock(s, maxInput), cfg.program()
	b.up, b.down, b.shift, b.dst = up/common, down/common, phaseOf(cfg.shift), p.Output("dst", out)
	f := &op.Polyphase{
		Signal: p.Signal(in, cfg.centre, layout.CeilDiv(len(used), b.up)-1), Dst: b.dst, Taps: used, Up: b.up, Down: b.down, Most: maxInput,
		Skipped: p.Scalar("skipped", expr.Int64), Shift: b.shift.high,
	}
	if b.readFrom(f.Signal); b.shift != (phase{}) {
		f.Phase = p.Scalar("phase", expr.Uint64)
	}

	m, method := plan.Start(s, "resampler", nil), b.directly
	if fftIsFaster(f) {
		method = b.byFFT
	}
	itsArguments := method(m, p, f)
	b.arguments = func(c *plan.Call, at position, n int) {
		if c.Set(f.Skipped, b.skipped(at)); f.Phase != nil {
			c.SetWord(f.Phase, at.phase.high)
		}
		itsArguments(c, n)
	}
	return b, b.finish(m, p, f.Kept)
}

// directly adds the passes that work out each output's sum, and returns what sets their own arguments.
func (b *block) directly(m *plan.Maker, p *op.Program, f *op.Polyphase) func(c *plan.Call, n int) {
	var weights gpudsp.Use
	if f.Phase == nil {
		f.Weights, weights = uploadWeights(m, p, f, func(w complex128) float32 { return float32(real(w)) })
	} else {
		f.Weights, weights = uploadWeights(m, p, f, func(w complex128) complex64 { return complex64(w) })
	}
	p.Passes = append(p.Passes, f)
	b.next = p.Keep(f.Signal)
	return func(c *plan.Call, _ int) { c.Bind(f.Weights, weights) }
}

func uploadWeights[T float32 | complex64](m *plan.Maker, p *op.Program, f *op.Polyphase, convert func(complex128) T) (*expr.Buffer, gpudsp.Use) {
	var weights []T
	m.Try(func() (err error) { weights, err = hostmem.Make[T](f.Up * (f.Kept + 1)); return err })
	for j := range weights {
		weights[j] = convert(f.Weight(j))
	}
	return p.Input("weights", op.FormatOf[T]()), plan.Upload(m, weights).View().Use()
}

func (r *Resampler[In, Out]) block() *block {
	if r == nil {
		return nil
	}
	return r.b
}

// NextLen returns the length that dst must have in the next call, if src has inputLen samples.
// It is 0 for a length that Process refuses.
func (r *Resampler[In, Out]) NextLen(inputLen int) int { return r.block().nextLen(inputLen) }

// MaxLen returns the most that NextLen can be, which is the size of buffer to allocate for dst.
func (r *Resampler[In, Out]) MaxLen() int { return r.block().maxOutput() }

// Process queues the work on the next samples of the stream, of which there may be 0 to maxInput. dst must
// not overlap them. After an error, the block is where it was in the stream.
func (r *Resampler[In, Out]) Process(dst gpudsp.MutView[Out], src gpudsp.View[In]) error {
	return failed("resample", r.block().process(dst.Use(), src.Use(), src.Len()))
}

// Reset goes back to the start of a stream, before which all samples are zero.
func (r *Resampler[In, Out]) Reset() error { return failed("reset", r.block().reset()) }

// Close waits for the queued work, and releases the block.
func (r *Resampler[In, Out]) Close() error { return failed("close", r.block().close()) }
