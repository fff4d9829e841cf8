package gnss

import (
	"math"
	"math/cmplx"

	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/plan"
)

// fineTurns returns how far each fine Doppler turns in a code period, and then how far
// each class does in a coherent interval. Sums that do not slide have tables of their own instead.
func (g *grid) fineTurns() (turns []complex64) {
	if g.pilot() {
		return g.pilotTurns()
	} else if !g.slides() {
		return g.mirrorTurns()
	}
	for f := range g.fine() {
		turns = append(turns, complex64(cmplx.Rect(1, 2*math.Pi*g.fineOffset(f)*g.period)))
	}
	for class := range g.classes {
		turns = append(turns, complex64(cmplx.Rect(1, 2*math.Pi*g.fineOffset(class)*g.interval())))
	}
	return turns
}

// A summer turns correlations of single code periods into cells of the search. It reduces each row
// of cells, which is one code at one Doppler, to its peak and its moments. With keep it also
// stores the cells, which are those of one code.
type summer struct {
	*plan.Routine
	peaks, moments, cells, correlations, turns, signs *expr.Buffer
	coarse, codes, keep                               expr.Expr

	// The grid's numbers, some of which are compiled in.
	coherent, stride, edges, secondary, group, components, signsLen int
	someLags                                                        bool // a peak counts only in a range of them
	lags, rowLen, span, bins, classes, fine, sums, first, count     expr.Expr
}

// newSummer defines the sums of intervals that are a stride apart, as the one loop of p.
func (g *grid) newSummer(p *op.Program, stride int) *summer {
	setting := func(name string, n int) expr.Expr { return expr.IntSetting(name, expr.Int32, n) }
	constant := func(n int) expr.Expr { return expr.Int(n).To(expr.Int32) } // for what each thread divides by
	s := &summer{
		peaks: p.Output("peaks", op.FormatOf[uint64]()), moments: p.Output("moments", op.FormatOf[float64]()),
		cells: p.Output("cells", op.FormatOf[float32]()), correlations: p.Input("correlations", op.FormatOf[complex64]()),
		turns: p.Input("turns", op.FormatOf[complex64]()), signs: p.Input("signs", op.FormatOf[float32]()),
		coarse: p.Scalar("coarse", expr.Int32), codes: p.Scalar("codes", expr.Int32), keep: p.Scalar("keep", expr.Int32),

		coherent: g.coherent, stride: stride, edges: g.edges(stride), secondary: len(g.secondary), group: g.group, someLags: g.lagCount < g.lags,
		components: g.components, signsLen: g.signsLen(),
		lags: constant(g.lags), rowLen: setting("row_len", g.rowLen()), span: setting("span", g.span(stride)),
		bins: setting("bins", g.bins()), classes: constant(g.classes), fine: constant(g.fine()),
		sums: setting("sums", g.sums), first: setting("first_lag", g.firstLag), count: setting("lag_count", g.lagCount),
	}
	switch {
	case g.slides():
		s.defineSliding(p)
	case g.pilot():
		l := p.Loop("sum", s.coarse.Mul(s.codes).Mul(s.fine), s.lags)
		col, f := s.column(l.Row.Div(s.fine), l.Column), l.Row.Rem(s.fine)
		l.Do(s.report(col, f, s.pilotCell(col, f))...)
	default:
		s.defineMirrored(p, g)
	}
	return s
}

// A column is the correlations of one code at one coarse Doppler and one lag, period by period.
type column struct {
	coarse, code, lag expr.Expr
	start, pitch      expr.Expr // Int64s
}

// column takes a pair, which counts the codes within the coarse Dopplers.
func (s *summer) column(pair, lag expr.Expr) column {
	c := column{coarse: pair.Div(s.codes), code: pair.Rem(s.codes), lag: lag, pitch: wide(s.codes.Times(s.components)).Mul(wide(s.rowLen))}
	c.start = wide(c.coarse).Mul(wide(s.span)).Mul(c.pitch).Add(wide(c.code.Times(s.components)).Mul(wide(s.rowLen))).Add(wide(lag))
	return c
}

// correlation returns that of one of a column's components with a period.
func (s *summer) correlation(col column, component int, period expr.Expr) expr.Complex {
	return s.correlations.At(wide(period).Mul(col.pitch).Add(col.start.Add(wide(s.rowLen).Times(component)))).Parts()
}

// signsFrom returns where a component's secondary code is in the table of signs, from some period of it on.
func (s *summer) signsFrom(col column, component int, period expr.Expr) expr.Expr {
	n := max(s.secondary, 1)
	return period.Modulo(n).Plus(n).Modulo(n).Add(col.code.Times(s.components).Plus(component).Times(s.signsLen))
}

func wide(n expr.Expr) expr.Expr { return n.To(expr.Int64) }

// A cell has the greatest power of its edges, their sum, and the sum of their squares.
type cell [3]expr.Expr

func emptyCell() cell {
	zero := expr.Float(0).To(expr.Float32)
	return cell{zero, zero, zero}
}

func (c cell) add(power expr.Expr) cell {
	return cell{c[0].Max(power), c[1].Add(power), power.MulAdd(power, c[2])}
}

// report returns what a cell at fine Doppler f changes.
func (s *summer) report(col column, f expr.Expr, c cell) []op.Effect {
	bin := wide(col.coarse.Mul(s.fine).Add(f))
	row := wide(col.code).Mul(wide(s.bins)).Add(bin)
	searched := expr.True
	if s.someLags {
		searched = col.lag.Sub(s.first).And(s.lags.Plus(-1)).Less(s.count)
	}
	return []op.Effect{
		op.Store(s.cells, bin.Mul(wide(s.lags)).Add(wide(col.lag)), c[0]).If(s.keep.Equal(expr.Int(1))),
		op.MaxRow(s.peaks, row, op.PeakKey(c[0], col.lag)).If(searched),
		op.AddRow(s.moments, row.Times(2), c[1]), op.AddRow(s.moments, row.Times(2).Plus(1), c[2]),
	}
}

// addEdges adds the powers of the edges from first on to a cell, as far as there are any. whole says that there are all.
func (s *summer) addEdges(c cell, first expr.Expr, powers []expr.Expr, whole bool) cell {
	for e, power := range powers {
		if !whole {
			power = expr.If(first.Plus(e).Below(s.edges), power, expr.Float(0))
		}
		c = c.add(power)
	}
	return c
}

// signsLen returns the length of a secondary code, with enough of it again for any interval of some edges.
func (g *grid) signsLen() int { return len(g.secondary) + g.coherent + edgesAtOnce }

// signs returns a table of that length.
func (g *grid) signs(secondary []int8) []float32 {
	signs := make([]float32, g.signsLen())
	for i := range signs {
		signs[i] = float32(timing{secondary: secondary}.sign(i))
	}
	return signs
}
