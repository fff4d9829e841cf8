package gnss

import (
	"math"

	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/plan"
)

// The programs here read a recording at its own rate, before it is correlated.

// The resampling filter has so many lobes on each side, and its table at least so many entries for each.
const lobes, perLobe = 3, 512

// A lanczos is the shape of the resampling filter, whose lobes are so many samples wide.
type lanczos float64

// span returns how many samples it covers.
func (width lanczos) span() int { return int(math.Ceil(2 * lobes * float64(width))) }

// pitch returns its table's entries for each sample.
func (width lanczos) pitch() int { return int(math.Ceil(perLobe / float64(width))) }

func (width lanczos) tableLen() int { return width.span()*width.pitch() + 1 }

// table returns the filter from its left end on, with a gain of 1.
func (width lanczos) table() []float32 {
	filter := make([]float32, width.tableLen())
	for i := range filter {
		if x := float64(i)/float64(width.pitch())/float64(width) - lobes; x < lobes {
			filter[i] = float32(sinc(x) * sinc(x/lobes) / float64(width))
		}
	}
	return filter
}

func sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Sin(math.Pi*x) / (math.Pi * x)
}

// phaseOf returns from -0.5 to 0.5 cycle as a phase, which counts 2⁻⁶⁴ cycles.
func phaseOf(cycles float64) uint64 { return uint64(int64(cycles*(1<<63))) << 1 }

// phasor returns the point on the unit circle at a phase.
func phasor(phase expr.Expr) expr.Complex { return expr.Phasor(phase).Named("phasor") }

// carrier returns the phasor at sample i of a carrier whose phase grows by turn at each.
func carrier(turn, i expr.Expr) expr.Complex { return phasor(turn.Mul(i.To(expr.Uint64))) }

// scramble returns a number that looks random.
func scramble(i expr.Expr) expr.Expr {
	for range 3 {
		i = i.Xor(i.Shr(29)).Mul(expr.Word(0x9e3779b97f4a7c15)).Plus(1)
	}
	return i
}

// A leveller gives each of some equal runs of x a mean of 0 and a power of 1, and counts those in
// counts[0]. A run that never changes is filled with noise. One that is not finite is left as it
// is, and counted in counts[1].
type leveller struct {
	*plan.Routine
	x, totals, counts *expr.Buffer
	n, runs           expr.Expr
}

// runTotals is how many doubles a leveller keeps for each run.
const runTotals = 3

func newLeveller(m *plan.Maker) (v leveller) {
	p := new(op.Program)
	v.x = p.Output("x", op.FormatOf[complex64]())
	v.totals, v.counts = p.Output("totals", op.FormatOf[float64]()), p.Output("counts", op.FormatOf[float64]())
	v.n, v.runs = p.Scalar("n", expr.Int64), p.Scalar("runs", expr.Int64)

	l, i := v.eachSample(p, "measure")
	z := v.x.At(i).Parts().To(expr.Float64)
	for k, term := range [runTotals]expr.Expr{z.Re, z.Im, z.Power()} {
		l.Do(op.StoreSum(v.totals, l.Row.Times(runTotals).Plus(k), term))
	}

	l, i = v.eachSample(p, "level")
	mean, variance, live, finite := v.statistics(l.Row)
	levelled := v.x.At(i).Parts().To(expr.Float64).Sub(mean).Scale(expr.Float(1).Div(expr.Sqrt.Of(variance)))
	z = expr.IfComplex(live, levelled.To(expr.Float32), phasor(scramble(i.To(expr.Uint64))))
	l.Do(op.Store(v.x, i, z.Re, z.Im).If(finite))

	l = p.Each("count", v.runs)
	_, _, live, finite = v.statistics(l.Column)
	one := expr.Float(1).To(expr.Float64)
	l.Do(op.StoreSum(v.counts, expr.Int(0), one).If(live), op.StoreSum(v.counts, expr.Int(1), one).If(finite.Not()))
	v.Routine = m.Define(p)
	return v
}

// run returns where a run starts, and its length.
func (v *leveller) run(number expr.Expr) (start, length expr.Expr) {
	start = number.Mul(v.n).Div(v.runs)
	return start, number.Plus(1).Mul(v.n).Div(v.runs).Sub(start)
}

// eachSample adds a loop with a row for each run, and returns the sample of each element.
func (v *leveller) eachSample(p *op.Program, name string) (l *op.Loop, i expr.Expr) {
	l = p.Loop(name, v.runs, v.n.Div(v.runs).Plus(1))
	i, l.Length = v.run(l.Row)
	return l, i.Add(l.Column)
}

func (v *leveller) statistics(run expr.Expr) (mean expr.Complex, variance, live, finite expr.Expr) {
	_, length := v.run(run)
	average := func(k int) expr.Expr { return v.totals.At(run.Times(runTotals).Plus(k)).Div(length.To(expr.Float64)) }
	mean, power := expr.Complex{Re: average(0), Im: average(1)}, average(2)
	variance = power.Sub(mean.Power())
	return mean, variance, power.Mul(expr.Float(1e-12)).Less(variance), power.Sub(power).Equal(expr.Float(0))
}

// A dechirper turns each of n samples by halfTurns times the square of its distance from their middle.
type dechirper struct {
	*plan.Routine
	x            *expr.Buffer
	n, halfTurns expr.Expr
}

func newDechirper(m *plan.Maker) (d dechirper) {
	p := new(op.Program)
	d.x, d.n, d.halfTurns = p.Output("x", op.FormatOf[complex64]()), p.Scalar("n", expr.Int64), p.Scalar("half_turns", expr.Float64)
	l := p.Each("dechirp", d.n)
	distance := l.Column.Sub(d.n.Over(2)).To(expr.Float64)
	whole := distance.Mul(distance).Mul(d.halfTurns)
	rest := whole.Sub(expr.Ceil.Of(whole.Mul(expr.Float(0.5))).Times(2)).To(expr.Float32)
	z := d.x.At(l.Column).Parts().Mul(expr.Cis(rest))
	l.Do(op.Store(d.x, l.Column, z.Re, z.Im))
	d.Routine = m.Define(p)
	return d
}

// A resampler is the baseband of a search, with a row for each of some coarse Dopplers.
type resampler struct {
	*plan.Routine
	*op.Baseband
}

func newResampler(m *plan.Maker, width lanczos) resampler {
	p, b := new(op.Program), &op.Baseband{Weights: width.table(), Reach: lobes * float64(width), Span: width.span(), Pitch: width.pitch()}
	b.Dst, b.Samples = p.Output("out", op.FormatOf[complex64]()), p.Input("x", op.FormatOf[complex64]())
	b.Turns, b.Steps, b.Filter = p.Input("turns", op.FormatOf[uint64]()), p.Input("steps", op.FormatOf[float64]()), p.Input("filter", op.FormatOf[float32]())
	b.Phasors = p.Input("phasors", op.FormatOf[complex64]())
	b.Len, b.Rows, b.Columns, b.Wrap = p.Scalar("n", expr.Int64), p.Scalar("rows", expr.Int64), p.Scalar("row_len", expr.Int64), p.Scalar("wrap", expr.Int64)
	p.Passes = append(p.Passes, b)
	return resampler{m.Define(p), b}
}
