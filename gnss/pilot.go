package gnss

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/layout"
)

// edgesAtOnce is the most phases of a pilot's secondary code that are summed together, and so share their reading.
const edgesAtOnce = 16

// pilotTurns returns, for each fine Doppler, what takes it off each period of an interval.
func (g *grid) pilotTurns() (turns []complex64) {
	for f := range g.fine() {
		for period := range g.coherent {
			turns = append(turns, complex64(cmplx.Rect(1, -2*math.Pi*g.fineOffset(f)*g.period*float64(period))))
		}
	}
	return turns
}

// pilotCell sums the power of each edge's intervals, for a pilot at fine Doppler f. Those may be long, so they are loops.
func (s *summer) pilotCell(col column, f expr.Expr) cell {
	batches, empty := layout.CeilDiv(s.edges, edgesAtOnce), emptyCell()
	each := layout.CeilDiv(s.edges, batches)
	zeros := func(n int) []expr.Expr { return slices.Repeat(empty[:1], n) }
	return cell(expr.Iterate(expr.Int(batches), 1, empty[:], func(batch expr.Expr, state []expr.Expr) []expr.Expr {
		edge := batch.Times(each)
		powers := expr.Iterate(s.sums, 1, zeros(each), func(j expr.Expr, powers []expr.Expr) []expr.Expr {
			first := j.Times(s.coherent)
			for component := range s.components {
				signs := s.signsFrom(col, component, first.Sub(edge).Plus(1-each)) // those of the batch's last edge
				sums := expr.Iterate(expr.Int(s.coherent), 2, zeros(2*each), func(k expr.Expr, sums []expr.Expr) []expr.Expr {
					z := s.correlation(col, component, first.Add(k)).Mul(s.turns.At(f.Times(s.coherent).Add(k)).Parts())
					for e := range each {
						sign := s.signs.At(signs.Plus(each - 1 - e).Add(k))
						sums[2*e], sums[2*e+1] = z.Re.MulAdd(sign, sums[2*e]), z.Im.MulAdd(sign, sums[2*e+1])
					}
					return sums
				})
				for e := range powers {
					powers[e] = powers[e].Accumulate(expr.Complex{Re: sums[2*e], Im: sums[2*e+1]}.Power())
				}
			}
			return powers
		})
		c := s.addEdges(cell(state), edge, powers, s.edges%each == 0)
		return c[:]
	}))
}
