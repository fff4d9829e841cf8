package lower

import (
	"errors"
	"fmt"

	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/kir"
	"github.com/gpudsp/gpudsp/internal/layout"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/sweep"
)

// Choose may replace the planner's variant, unless it is nil. It is for tools/tune, and for tests.
var Choose func(f FFT, t kir.Target, planned Variant) Variant

// Sweep returns the kernel of a sweep, or errors.ErrUnsupported.
func Sweep(t kir.Target, s *sweep.Sweep) (*kir.Kernel, error) {
	f := Describe(s)
	v, ok := f.Plan(t)
	if !ok && f.Bank { // too few of its lines fit
		plain := *s
		plain.Bank = nil
		return Sweep(t, &plain)
	}
	if !ok {
		return nil, errs.Errorf(errors.ErrUnsupported, "no generated kernel of length %d fits in the %d bytes of shared memory on %s", s.N, t.SharedMemory, t.Name)
	}
	if Choose != nil {
		v = Choose(f, t, v)
	}
	return v.Kernel(t, s), nil
}

// Describe returns what the planner needs to know of a sweep.
func Describe(s *sweep.Sweep) FFT {
	samples, bins := s.Ends()
	f := FFT{N: s.N, Double: s.Precision == expr.Float64, Real: s.Real, SamplesAcross: samples.Across, BinsAcross: bins.Across, Bank: sharesSamples(s.Bank)}
	for _, c := range s.Callbacks() {
		f.Scratch += c.Scratch
	}
	switch {
	case s.Direction == sweep.Both:
		f.Kind = Correlate
	case s.Direction == sweep.Inverse:
		f.Kind = CorrelateSpectra
	case s.Sink.KeepsSums():
		f.Kind = Spectrum
	}
	return f
}

// A fuser writes the kernel of a sweep. It numbers the lines of all the rows in one series.
type fuser struct {
	*stager
	s     sweep.Sweep
	outer twiddles // those of the sweep's Twiddle
	// The group's lines start at first, and the call's stop at end.
	first, end expr.Expr
	// lineOf returns the row of the group's line r, and its number there.
	lineOf func(r expr.Expr) (row, line expr.Expr)
}

// Kernel returns the kernel of a sweep, in a variant that fits it.
func (v Variant) Kernel(t kir.Target, s *sweep.Sweep) *kir.Kernel {
	b := kir.New(t, s.Name, v.Threads)
	f := &fuser{stager: newStager(b, Describe(s), v), s: *s}
	switch {
	case s.Real && s.Direction == sweep.Forward:
		f.s.To = s.To.Unfolded(s.N, v.Radices[0], s.Direction)
	case s.Real:
		f.s.From = s.From.Unfolded(s.N, v.Radices[0], s.Direction)
	case s.Twiddle != nil:
		f.outer = f.newOuterTwiddles(s.Twiddle.Columns)
	}
	if v.Tricks&Streaming != 0 {
		f.streamSamples()
	}
	for _, d := range s.Common {
		b.Define(d.Var, d.Value)
	}
	f.end = b.Let("end", s.First.Add(s.Rows).Times(s.Lines))
	first, lines := s.First.Times(s.Lines).Add(kir.Group.To(expr.Int64).Times(v.Rows)), s.Rows.Times(s.Lines)
	switch s.Sink {
	case op.AccumulateSink:
		f.accumulate(first)
	case op.MeanSink:
		lines = f.mean()
	default:
		f.take(first)
		f.transform(expr.Int(t.Processors*v.Blocks*v.Rows), f.deliver)
	}

	k, persistent, unit := b.Finish(), s.Sink == op.AccumulateSink, f.wholeRows()
	k.Comment, k.MinGroups, k.Persistent = fmt.Sprintf("%d points: %v", s.N, v), v.Blocks, persistent
	k.Groups = func(scalars []uint64, resident int) int {
		groups := layout.CeilDiv(lines.Eval(scalars), v.Rows)
		if persistent { // whole waves, and as few as keep a thread's sums short
			waves := resident * layout.CeilDiv(groups, resident*op.MaxRun)
			return min(groups, unit*max(waves/unit, layout.CeilDiv(groups, unit*op.MaxRun)))
		}
		return groups
	}
	return k
}

// streamSamples marks the arrays whose elements are touched once.
func (f *fuser) streamSamples() {
	var once []*expr.Buffer
	if f.s.From.Repeat == nil {
		once = f.s.From.Planes
	}
	if f.s.Sink == op.StoreSink {
		once = append(once[:len(once):len(once)], f.s.To.Planes...)
	}
	for _, buffer := range once {
		f.Stream(buffer)
	}
}

// take gives the group the lines from first on.
func (f *fuser) take(first expr.Expr) {
	f.first = f.Let("first", first)
	f.left = f.Let("left", f.end.Sub(f.first).Min(expr.Int(f.Rows)).To(expr.Int32))
	f.lineOf = f.linesFrom(f.first)
}

// linesFrom returns a function like lineOf, for a group whose lines start at first.
func (f *fuser) linesFrom(first expr.Expr) func(r expr.Expr) (row, line expr.Expr) {
	lines := f.s.Lines
	firstRow, firstLine := first, expr.Index(expr.Int(0))
	if lines > 1 {
		firstRow, firstLine = f.Let("first_row", first.Over(lines)), f.Let("first_line", first.Modulo(lines))
	}
	return func(r expr.Expr) (row, line expr.Expr) {
		if line = firstLine.Add(r.To(expr.Int64)); lines%f.Rows == 0 { // they are all in one row
			return firstRow, line
		}
		row, line = line.Digits(lines, lines+f.Rows)
		return firstRow.Add(row), line
	}
}

// A spot is the line of a butterfly.
type spot struct{ row, line expr.Expr }

func (f *fuser) spotOf(b *butterfly) spot {
	row, line := f.lineOf(b.row)
	return spot{f.Let("at", row), f.Let("line", line)}
}

// A finish runs a butterfly of the final stage, which it does by giving an output to run.
type finish func(b *butterfly, run func(output))

// transform takes the group's lines from the source to their final stage. ahead, unless it is
// nil, is how many lines further on those are that will take their place.
func (f *fuser) transform(ahead expr.Expr, end finish) {
	last := f.last()
	if f.fft.Kind == CorrelateSpectra {
		f.each(last, func(b *butterfly) { b.run(+1, f.source(b), b.store) })
		f.retrace(end)
		return
	}
	if f.fft.Bank {
		f.sumBank(f.s.Bank)
	}
	for q := range last {
		f.each(q, func(b *butterfly) {
			in := b.load
			if q == 0 && !f.fft.Bank {
				in = f.source(b)
			}
			b.run(-1, in, b.storeTwiddled)
		})
		f.prefetchAfter(q, ahead)
		f.handOver()
	}
	if f.fft.Kind != Correlate {
		f.final(last, -1, end)
		f.prefetchAfter(last, ahead)
		return
	}
	// The last forward butterfly leaves its bins in registers for the first inverse one.
	f.each(last, func(b *butterfly) {
		bins, at := make([]expr.Complex, f.Radices[last]), f.spotOf(b)
		b.run(-1, b.load, func(k int, z expr.Complex) {
			bins[k] = f.LetComplex("bin", f.s.Middle.Map(z, at.row, at.line, b.position(k)))
		})
		b.run(+1, func(j int) expr.Complex { return bins[j] }, b.store)
	})
	f.prefetchAfter(last, ahead)
	f.retrace(end)
}

// retrace does the rest of an inverse transform, after its butterflies of the last radix.
func (f *fuser) retrace(end finish) {
	for q := f.last() - 1; q > 0; q-- {
		f.handOver()
		f.each(q, func(b *butterfly) { b.run(+1, b.loadTwiddled, b.store) })
	}
	f.handOver()
	f.final(0, +1, end)
}

// each is a stage before the final one. Only the butterflies that exist reach its body.
func (f *fuser) each(q int, body func(*butterfly)) {
	f.stage(q, false, func(b *butterfly) {
		if f.inParts() {
			b.results, f.givers = b.registers("out"), append(f.givers, b)
		}
		f.If(b.exists, func() { body(b) })
	})
}

// source returns the input of the stage that reads global memory.
func (f *fuser) source(b *butterfly) input {
	at := f.spotOf(b)
	from, twiddle := f.s.From.Row(at.row).Bind(f.Let), f.outerTwiddle(b, at)
	return func(j int) expr.Complex {
		position := b.position(j)
		i, exists := f.s.From.Place(at.line, position)
		z := f.s.From.Map(from.Load(exists, i, f.s.Precision), at.row, at.line, position)
		if twiddle != nil {
			z = z.MulConj(twiddle(j))
		}
		return z
	}
}

// final is the stage whose results go through the last map.
func (f *fuser) final(q, sign int, end finish) {
	f.stage(q, f.s.Sink.KeepsSums(), func(b *butterfly) {
		end(b, func(out output) {
			in, at := b.load, f.spotOf(b)
			if sign > 0 {
				in = b.loadTwiddled
			}
			twiddle := f.outerTwiddle(b, at)
			b.run(sign, in, func(k int, z expr.Complex) {
				if twiddle != nil {
					z = z.Mul(twiddle(k))
				}
				out(k, f.s.To.Map(z, at.row, at.line, b.position(k)))
			})
		})
	})
}

// outerTwiddle returns the factors of the sweep's Twiddle for a butterfly, or nil if they are not in its stage.
func (f *fuser) outerTwiddle(b *butterfly, at spot) func(k int) expr.Complex {
	if f.s.Twiddle == nil || b.q != f.last() {
		return nil
	}
	return b.outerTwiddle(f.outer, f.Let("column", f.s.Twiddle.Column(at.line)))
}

// prefetchAfter asks for the rows that are ahead to be brought into the cache, if they are single
// lines with no gaps and q is the stage after which the variant does so.
func (f *fuser) prefetchAfter(q int, ahead expr.Expr) {
	when, a := 0, f.s.From.Array
	if f.Tricks&Late != 0 {
		when = 1
	}
	n := a.RowLen()
	dense := f.s.Lines == 1 && len(a.Axes) == 2 && a.Form != op.Planar && a.Repeat == nil && a.Axes[1].Stride == 1 && a.Axes[0].Stride <= n
	if f.Tricks&Prefetch == 0 || q != when || ahead == nil || !dense {
		return
	}
	first, limit := f.first.Add(ahead), a.Length
	if limit == nil {
		limit = a.Row(f.end.Plus(-1)).Start.Plus(n)
	}
	f.Prefetch(a.Planes[0], a.Row(first).Start, a.Row(first.Plus(f.Rows-1)).Start.Plus(n).Min(limit))
}
