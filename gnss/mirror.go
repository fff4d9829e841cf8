package gnss

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/layout"
	"github.com/gpudsp/gpudsp/internal/op"
)

// The fine Dopplers come in pairs that mirror each other about the coarse one, and an interval's periods in pairs
// that mirror each other about its middle. With U the sum of two such periods and V their difference, the
// interval's sums at two such Dopplers are
//
//	A ± iB, where A = Σ cos·U and B = Σ sin·V
//
// which takes a quarter of the products that turning each period for each Doppler would.

// A mirroring says how much an element of the loop sums at once. Its powers, its turns and its code must all
// stay within what a GPU keeps at hand.
type mirroring struct {
	pairs, blocks int // of Dopplers in an element, and the elements for each lag
	edges         int // in one pass over the periods
}

func (g *grid) mirroring(stride int) (m mirroring) {
	const mostPairs, mostTurns, mostPowers, mostProducts = 5, 25, 24, 1500
	pairs, most := layout.CeilDiv(g.fine(), 2), mostPairs
	if pairs > mostPairs { // the turns cannot be constants
		most = min(most, mostTurns/max(1, g.coherent/2))
	}
	m.pairs = evenly(pairs, float64(most))
	m.blocks = layout.CeilDiv(pairs, m.pairs)
	offsets, products := min(stride, g.edges(stride)), g.components*(3*g.coherent+m.pairs*(2*g.coherent+8))
	m.edges = max(1, min(offsets, mostPowers/2/m.pairs, mostProducts/products))
	for offsets%m.edges != 0 {
		m.edges--
	}
	return m
}

// mirrorTurns returns, for each pair of Dopplers, how far the higher one turns from each period of an
// interval's first half to its middle.
func (g *grid) mirrorTurns() (turns []complex64) {
	m := g.mirroring(g.coherent)
	for pair := range m.pairs * m.blocks {
		for period := range max(1, g.coherent/2) { // a table cannot be empty
			turns = append(turns, complex64(cmplx.Rect(1, -math.Pi*g.fineOffset(pair)*g.period*float64(g.coherent-1-2*period))))
		}
	}
	return turns
}

// defineMirrored defines the sums of intervals that cannot slide, and are no pilot's.
func (s *summer) defineMirrored(p *op.Program, g *grid) {
	m, table, half := g.mirroring(s.stride), g.mirrorTurns(), s.coherent/2
	l := p.Loop("sum", s.coarse.Mul(s.codes).Times(m.blocks), s.lags)
	col, firstPair := s.column(l.Row.Over(m.blocks), l.Column), l.Row.Modulo(m.blocks).Times(m.pairs)
	turns := make([][]expr.Complex, m.pairs)
	for i, z := range table[:m.pairs*half] {
		turn := expr.Complex{Re: expr.Single(float64(real(z))), Im: expr.Single(float64(imag(z)))}
		if m.blocks > 1 {
			turn = s.turns.At(firstPair.Times(half).Plus(i)).Parts()
		}
		turns[i/half] = append(turns[i/half], turn)
	}
	sides := min(2, g.fine())
	for i, c := range s.mirroredCells(col, m, sides, turns) {
		f := firstPair.Plus(i / sides)
		exists := f.Times(2).Below(g.fine() - i%sides) // the middle Doppler is its own mirror
		if i%sides == 1 {
			f = s.fine.Plus(-1).Sub(f)
		}
		for _, e := range s.report(col, f, c) {
			if !exists.Is(0) {
				l.Do(e.If(exists))
			}
		}
	}
}

// mirroredCells sums the power of each edge's intervals, at one or both sides of each pair of Dopplers. Edges that are
// less than a stride apart read the same periods.
func (s *summer) mirroredCells(col column, m mirroring, sides int, turns [][]expr.Complex) (cells []cell) {
	passes, dopplers, unroll, empty := min(s.stride, s.edges)/m.edges, sides*m.pairs, 1, emptyCell()
	if s.coherent == 1 {
		unroll = 4
	}
	state := expr.Iterate(expr.Int(layout.CeilDiv(s.edges, s.stride)*passes), 1, slices.Repeat(empty[:], dopplers), func(k expr.Expr, state []expr.Expr) []expr.Expr {
		whole, offset := k.Over(passes).Times(s.stride), k.Modulo(passes).Times(m.edges) // of the first edge
		powers := expr.Iterate(s.sums, unroll, slices.Repeat(empty[:1], dopplers*m.edges), func(j expr.Expr, powers []expr.Expr) []expr.Expr {
			first := j.Times(s.stride)
			for component := range s.components {
				periods, signs := make([]expr.Complex, m.edges-1+s.coherent), make([]expr.Expr, s.coherent)
				for i := range periods {
					periods[i] = s.correlation(col, component, first.Add(offset).Plus(i))
				}
				for i, place := 0, s.signsFrom(col, component, first.Sub(whole)); i < len(signs) && s.secondary > 0; i++ {
					signs[i] = s.signs.At(place.Plus(i))
				}
				for e := range m.edges {
					for d, sum := range mirroredSums(periods[e:][:s.coherent], signs, turns, sides) {
						powers[d*m.edges+e] = powers[d*m.edges+e].Accumulate(sum.Power())
					}
				}
			}
			return powers
		})
		for d := range dopplers {
			c := s.addEdges(cell(state[3*d:]), whole.Add(offset), powers[d*m.edges:][:m.edges], s.edges%(passes*m.edges) == 0)
			copy(state[3*d:], c[:])
		}
		return state
	})
	for c := range slices.Chunk(state, len(empty)) {
		cells = append(cells, cell(c))
	}
	return cells
}

// mirroredSums returns an interval's sum, up to its phase, at the lower and then the higher Doppler of each pair. A sign of nil is 1.
func mirroredSums(periods []expr.Complex, signs []expr.Expr, turns [][]expr.Complex, sides int) (sums []expr.Complex) {
	last := len(periods) - 1
	if last == 0 { // then no sign or turn changes the power
		return slices.Repeat(periods, sides*len(turns))
	}
	// add returns sum + z*by, where the sum may be unset.
	add := func(sum, z expr.Complex, by expr.Expr) expr.Complex {
		switch {
		case by == nil && sum.Re == nil:
			return z
		case by == nil:
			return sum.Add(z)
		case sum.Re == nil:
			return z.Scale(by)
		}
		return z.ScaleAdd(by, sum)
	}
	var middle expr.Complex
	if last%2 == 0 {
		middle = add(middle, periods[last/2], signs[last/2])
	}
	a, b := slices.Repeat([]expr.Complex{middle}, len(turns)), make([]expr.Complex, len(turns))
	for i := range len(periods) / 2 {
		late := add(expr.Complex{}, periods[last-i], signs[last-i])
		u, v := add(late, periods[i], signs[i]), add(late.Neg(), periods[i], signs[i])
		for pair := range turns {
			a[pair], b[pair] = add(a[pair], u, turns[pair][i].Re), add(b[pair], v, turns[pair][i].Im)
		}
	}
	for pair := range turns {
		if ib := (expr.Complex{Re: b[pair].Im.Neg(), Im: b[pair].Re}); sides == 2 {
			sums = append(sums, a[pair].Sub(ib), a[pair].Add(ib))
		} else {
			sums = append(sums, a[pair])
		}
	}
	return sums
}
