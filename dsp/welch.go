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
	"github.com/gpudsp/gpudsp/internal/route"
	"github.com/gpudsp/gpudsp/internal/sweep"
)

// Sample is what a spectrum is taken of, or a stream is made of: complex64, an IQ pair, or a real number.
// Signed integers count at face value and unsigned ones from the middle of their
// range; see [WithScale] and [WithCentre].
type Sample interface {
	complex64 | [2]int8 | [2]uint8 | [2]int16 | float32 | int8 | int16
}

// welch is what a PSD and a Spectrogram share.
type welch struct {
	operation
	rows, average int // of the batch, each of so many frames
	window        gpudsp.Use
	// Each holds a sum for each bin, and then the number of frames. They are unset in a
	// spectrogram whose program makes all its rows at once.
	sums, running gpudsp.Use

	routine *plan.Routine
	args    struct {
		dst, src, window, sums *expr.Buffer
		frames, clear, bins    expr.Expr
	}
}

// newWelch makes a PSD, or a spectrogram.
func newWelch(s *gpudsp.Stream, spectrogram bool, format op.Format, window []float32, hop int, rows count, opts []Option) (*welch, error) {
	var also []string
	if spectrogram {
		also = append(also, "WithAverage")
	}
	cfg, err := configureFor(format, opts, also...)
	n, average := len(window), count{"the average", cfg.average}
	if err := errs.First(err, checkLength("the window", n), checkCounts(count{"hop", hop}, rows, average), checkCounts(count{"n", n}, rows, average)); err != nil {
		return nil, err
	}
	scaled, err := hostmem.Make[float32](n)
	if err != nil {
		return nil, err
	}
	for i, factor := range window {
		scaled[i] = float32(float64(factor) * cfg.scale)
	}

	m := plan.Start(s, "spectrum", nil)
	w := &welch{operation: operation{n: n, hop: hop}, rows: rows.value, average: cfg.average, window: plan.Upload(m, scaled).View().Use()}
	frames := w.rows * w.average
	p := cfg.program()
	if spectrogram && w.average <= min(op.MaxRun, max(1, route.RelaySize/8/sweep.MostWork(n))) {
		dst := p.OutputArray("dst", op.FormatOf[float32](), layout.Pack(w.rows, n))
		w.args.dst = dst.Planes[0]
		w.powers(p, format, cfg.centre, frames).Mean(dst, w.average)
	} else {
		if spectrogram { // a row of many frames is a PSD of its own
			frames = w.average
		} else {
			w.running = plan.Alloc[float64](m, n+1).Use()
		}
		w.sums = plan.Alloc[float64](m, n+1).Use()
		w.definePSD(p, format, cfg.centre, frames)
	}
	w.routine = m.Define(p)
	var whole plan.Call
	whole.Set(w.args.frames, frames)
	return w, w.finish(m, w.routine, &whole)
}

// powers adds the pipeline that has the power spectrum of each of up to some frames.
func (w *welch) powers(p *op.Program, format op.Format, centre float64, frames int) *op.Pipeline {
	src, window := p.InputArray("src", format, w.rowsOf(frames)), p.Input("window", op.FormatOf[float32]())
	w.args.src, w.args.window, w.args.frames = src.Planes[0], window, p.Count("frames", expr.Int64)
	weigh := func(z expr.Complex, _, i expr.Expr) expr.Complex { return z.Scale(window.At(i)) }
	return p.From("spectrum", src, w.args.frames).Centre(centre, expr.Float32).Then(op.Map(weigh), op.Forward, op.Power)
}

// definePSD defines three steps, each of which a call may leave out: to clear the sums, to add
// frames to them, and to write their means.
func (w *welch) definePSD(p *op.Program, format op.Format, centre float64, frames int) {
	a := &w.args
	a.dst, a.sums = p.Output("dst", op.FormatOf[float32]()), p.Output("sums", op.FormatOf[float64]())
	a.clear, a.bins = p.Scalar("clear", expr.Int32), p.Scalar("bins", expr.Int32)
	p.Clear(a.sums, a.clear)
	w.powers(p, format, centre, frames).Accumulate(a.sums)
	l := p.Each("mean", a.bins)
	l.Do(op.Store(a.dst, l.Column, a.sums.At(l.Column).Mul(expr.Float(1).Div(a.sums.At(a.bins).Max(expr.Float(1)))).To(expr.Float32)))
}

// A psdCall says which steps of a PSD's program to run.
type psdCall struct {
	sums             gpudsp.Use
	clear, add, read bool
	dst, src         gpudsp.Use
	frames           int
}

func (w *welch) run(s *gpudsp.Stream, steps psdCall, most int) error {
	if w.plan == nil {
		return core.Unset("the operation")
	}
	var c plan.Call
	if steps.add {
		c.Refuse(checkRows("frames", steps.frames, most))
	}
	if steps.read {
		c.BindExactly(w.args.dst, steps.dst, "dst", w.n)
		c.Set(w.args.bins, w.n)
	}
	if steps.add {
		w.bindFrames(&c, steps.src, steps.frames)
	}
	if steps.clear {
		c.Set(w.args.clear, 1)
	}
	c.Bind(w.args.sums, steps.sums)
	c.RefuseOverlap(steps.dst, steps.src, false)
	return w.routine.Run(s, &c)
}

func (w *welch) bindFrames(c *plan.Call, src gpudsp.Use, frames int) {
	c.BindExactly(w.args.src, src, "src", w.inputLen(frames))
	c.Bind(w.args.window, w.window)
	c.Set(w.args.frames, frames)
}

// mean writes the mean power of some frames, of which there may be up to most.
func (w *welch) mean(s *gpudsp.Stream, dst, src gpudsp.Use, frames, most int) error {
	return w.run(s, psdCall{sums: w.sums, clear: true, add: true, read: true, dst: dst, src: src, frames: frames}, most)
}
