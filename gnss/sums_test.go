package gnss

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"
	"time"

	"github.com/gpudsp/gpudsp/dsp"
	"github.com/gpudsp/gpudsp/internal/devtest"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/plan"
)

// A sumCase is a small search's timing.
type sumCase struct {
	coherent, stride, symbol int
	secondary                []int8
	perCycle                 float64 // Dopplers
	slides, partner          bool
}

var sumCases = []sumCase{
	{coherent: 7, stride: 10, symbol: 20, perCycle: 3, slides: true},
	{coherent: 4, stride: 4, secondary: []int8{1, 1, -1, 1, -1, -1, -1, 1, 1, -1}, perCycle: 13},
	{coherent: 7, stride: 7, symbol: 20, perCycle: 5, slides: true},
	{coherent: 20, stride: 20, symbol: 20, perCycle: 1, slides: true},
	{coherent: 1, stride: 1, symbol: 20, perCycle: 8},
	{coherent: 3, stride: 4, symbol: 20, perCycle: 4},
	{coherent: 5, stride: 5, perCycle: 2},
	{coherent: 5, stride: 5, symbol: 10, secondary: []int8{1, 1, 1, 1, -1, -1, 1, -1, 1, -1}, perCycle: 2, partner: true},
	{coherent: 25, stride: 25, secondary: []int8{1, 1, -1, 1, -1, -1, -1, 1, 1, -1, 1, 1, 1, 1, -1, 1, -1, -1, 1}, perCycle: 1, partner: true},
}

// Both the loop and the kernel that is scheduled by hand must give what the definition does.
func TestSummerMatchesDirectSums(t *testing.T) {
	devtest.Computing(t, func(e devtest.Env) {
		for _, c := range sumCases {
			c.check(e, false)
			if c.slides {
				c.check(e, true)
			}
		}
	})
}

func TestSummerHasNoRacesAndStaysInBounds(t *testing.T) {
	devtest.Oclgrind(t, func(e devtest.Env) {
		sumCases[0].check(e, true)
		sumCases[1].check(e, false)
	})
}

func (c sumCase) grid() *grid {
	signal := Signal{ChipRate: 64e3, Carrier: 1.5e9, SymbolPeriods: c.symbol, Secondary: c.secondary, Codes: []Code{{Chips: make([]int8, 64)}}}
	coherent := time.Duration(c.coherent) * time.Millisecond
	settings := config{
		coherent: &coherent, sums: 3, lowest: -200, highest: 200, dopplerStep: 1 / (c.perCycle * coherent.Seconds()), delays: &[2]float64{-20, 50}, falseAlarm: 0.1,
	}
	t := devtest.Must(newTiming(signal, signal.Codes[0], settings))
	if c.partner {
		t.components = 2
	}
	return devtest.Must(newGrid(signal, 1, t, 128e3, settings))
}

func (c sumCase) check(e devtest.Env, scheduled bool) {
	const coarse, codes = 2, 2
	g, p, m := c.grid(), new(op.Program), plan.Start(e.Stream, "test", nil)
	s, loop := g.newSummer(p, c.stride), p.Passes[0].(*op.Loop)
	if (loop.Schedule != nil) != c.slides || g.coarse() < coarse {
		e.Fatalf("%+v: it slides: %v, with %d coarse Dopplers", c, loop.Schedule != nil, g.coarse())
	}
	if !scheduled {
		loop.Schedule = nil
	}
	s.Routine = m.Define(p)
	devtest.Keep(e, devtest.Must(m.Finish()))

	for _, codes := range []int{codes, 1} { // cells are kept of one code alone
		x := devtest.Noise[complex64](uint64(codes), g.rows(c.stride, coarse)*codes*g.components*g.rowLen())
		var (
			secondaries []timing // another for each component of each code
			signs       []float32
		)
		for i := range codes * g.components {
			own := timing{secondary: slices.Clone(g.secondary)}
			if own.secondary != nil {
				own.secondary[i] *= -1
			}
			secondaries, signs = append(secondaries, own), append(signs, g.signs(own.secondary)...)
		}
		peaks, moments := devtest.Alloc[dsp.Peak](e, codes*g.bins()), devtest.Alloc[float64](e, 2*codes*g.bins())
		cells := devtest.Alloc[float32](e, coarse*g.fine()*g.lags)
		var call plan.Call
		call.Bind(s.peaks, peaks.Use())
		call.Bind(s.moments, moments.Use())
		call.Bind(s.cells, cells.Use())
		call.Bind(s.correlations, devtest.Upload(e, x).Use())
		call.Bind(s.turns, devtest.Upload(e, g.fineTurns()).Use())
		call.Bind(s.signs, devtest.Upload(e, signs).Use())
		call.Set(s.coarse, coarse)
		call.Set(s.codes, codes)
		call.Set(s.keep, 2-codes)
		devtest.Check(e, s.Run(e.Stream, &call))

		gotPeaks, gotMoments, gotCells := devtest.Download(e, peaks), devtest.Download(e, moments), devtest.Download(e, cells)
		for i := range codes * coarse * g.fine() {
			code, bin := i%codes, i/codes
			name, row := fmt.Sprintf("%+v, scheduled %v, code %d, bin %d", c, scheduled, code, bin), code*g.bins()+bin
			best, sum, squares := directRow(g, c.stride, bin%g.fine(), secondaries[code*g.components:][:g.components], func(component, period, lag int) complex64 {
				return x[(((bin/g.fine()*g.span(c.stride)+period)*codes+code)*g.components+component)*g.rowLen()+lag]
			})
			near := func(what string, got, want float64) {
				if !(math.Abs(got-want) <= 2e-5*want) {
					e.Fatalf("%s: the %s is %v, want %v", name, what, got, want)
				}
			}
			for lag, want := range best {
				near("cell", float64(gotCells[bin*g.lags+lag]), want*float64(2-codes))
				if mod(lag-g.firstLag, g.lags) >= g.lagCount {
					best[lag] = 0
				}
			}
			near("sum", gotMoments[2*row], sum)
			near("sum of squares", gotMoments[2*row+1], squares)
			near("peak", float64(gotPeaks[row].Power()), slices.Max(best))
			near("cell at the peak's lag", best[gotPeaks[row].Lag()], slices.Max(best))
		}
	}
}

// directRow sums each interval by itself, in double precision.
func directRow(g *grid, stride, fine int, secondaries []timing, x func(component, period, lag int) complex64) (best []float64, sum, squares float64) {
	best, mixers := make([]float64, g.lags), make([]complex128, g.windows(stride))
	for m := range mixers {
		mixers[m] = cmplx.Rect(1, -2*math.Pi*g.fineOffset(fine)*g.period*float64(m))
	}
	for lag := range best {
		for edge := range g.edges(stride) {
			total, first := 0.0, edge%stride
			if g.symbol == 0 {
				first = 0
			}
			for j := range g.sums {
				for component, own := range secondaries {
					var interval complex128
					for i := range g.coherent {
						m := first + j*stride + i
						interval += scaled(complex128(x(component, m, lag))*mixers[m], own.sign(m-edge))
					}
					total += power(interval)
				}
			}
			best[lag], sum, squares = max(best[lag], total), sum+total, squares+total*total
		}
	}
	return best, sum, squares
}
