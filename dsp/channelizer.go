package dsp

import (
	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/hostmem"
	"github.com/gpudsp/gpudsp/internal/layout"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/plan"
)

const mostChannels = 1 << 20

// A Channelizer splits a stream of samples into evenly spaced channels, with a polyphase filter bank.
// Its output is rows of one value for each channel. Channel k is a [Resampler] with the same taps, up 1,
// down hop and a shift of -k/channels. So it is centred on k/channels cycles a sample, and the
// negative frequencies are in the second half. A hop of channels is critical sampling, and a shorter one oversamples.
//
// A sample that is NaN or infinite spoils every channel of the rows whose sums hold it, as if the
// taps were padded with zeroes to a multiple of channels. Later rows are right.
type Channelizer[In Sample] struct{ b *block }

// NewChannelizer returns a channelizer for calls of up to maxInput samples. It takes up to 2²⁰ channels,
// and up to 32,768 taps or 512 for each channel, whichever is more.
// Its options are [WithScale], [WithCentre] and [WithBackend].
func NewChannelizer[In Sample](s *gpudsp.Stream, taps []float32, channels, hop, maxInput int, opts ...Option) (*Channelizer[In], error) {
	b, err := newChannelizer(s, op.FormatOf[In](), taps, channels, hop, maxInput, opts)
	if err != nil {
		return nil, failed("new channelizer", err)
	}
	return &Channelizer[In]{b}, nil
}

func newChannelizer(s *gpudsp.Stream, in op.Format, taps []float32, channels, hop, maxInput int, opts []Option) (*block, error) {
	cfg, err := configureFor(in, opts)
	if err := errs.First(err, checkCounts(count{"hop", hop}), checkCounts(count{"channels", channels}, count{"maxInput", maxInput})); err != nil {
		return nil, err
	}
	if channels > mostChannels {
		return nil, errs.Errorf(gpudsp.ErrLength, "channels is %d, and must be at most %d", channels, mostChannels)
	}
	if err := checkTaps(taps, max(1<<15, 512*channels), cfg.scale); err != nil {
		return nil, err
	}
	window, err := hostmem.Make[float32](layout.CeilDiv(len(taps), channels) * channels)
	if err != nil {
		return nil, err
	}
	for j, tap := range taps {
		window[len(window)-1-j] = float32(float64(tap) * cfg.scale)
	}
	b, p := newBlock(s, maxInput), cfg.program()
	b.down, b.width, b.dst = hop, channels, p.Output("dst", op.FormatOf[complex64]())
	f := &op.FilterBank{
		Signal: p.Signal(in, cfg.centre, len(window)-1), Dst: b.dst, Window: p.Input("window", op.FormatOf[float32]()), Weights: window,
		Channels: channels, Hop: hop, Rows: p.Count("rows", expr.Int64), Early: p.Count("early", expr.Int64), Most: layout.CeilDiv(maxInput, hop),
		Start: p.Scalar("start", expr.Int64), Turn: p.Scalar("turn", expr.Int64),
	}
	p.Passes = append(p.Passes, f)
	b.readFrom(f.Signal)
	b.next = p.Keep(f.Signal)

	m := plan.Start(s, "channelizer", nil)
	uploaded := plan.Upload(m, window).View().Use()
	b.arguments = func(c *plan.Call, at position, n int) {
		newest := (hop - b.skipped(at)) % hop // of the first row
		c.Bind(f.Window, uploaded)
		c.Set(f.Rows, b.rows(at, n))
		c.Set(f.Early, b.rows(at, min(n, f.Kept)))
		c.Set(f.Start, newest-f.Kept)
		c.Set(f.Turn, int((at.samples+uint64(newest)+1)%uint64(channels)))
	}
	return b, b.finish(m, p, f.Kept)
}

func (c *Channelizer[In]) block() *block {
	if c == nil {
		return nil
	}
	return c.b
}

// NextLen returns the length that dst must have in the next call, if src has inputLen samples. It counts
// values, and not rows. It is 0 for a length that Process refuses.
func (c *Channelizer[In]) NextLen(inputLen int) int { return c.block().nextLen(inputLen) }

// MaxLen returns the most that NextLen can be, which is the size of buffer to allocate for dst.
func (c *Channelizer[In]) MaxLen() int { return c.block().maxOutput() }

// Process queues the splitting of the next 0 to maxInput samples. Its rules are those of [Resampler.Process].
func (c *Channelizer[In]) Process(dst gpudsp.MutView[complex64], src gpudsp.View[In]) error {
	return failed("channelize", c.block().process(dst.Use(), src.Use(), src.Len()))
}

// Reset goes back to the start of a stream, before which all samples are zero.
func (c *Channelizer[In]) Reset() error { return failed("reset", c.block().reset()) }

// Close waits for the queued work, and releases the channelizer.
func (c *Channelizer[In]) Close() error { return failed("close", c.block().close()) }
