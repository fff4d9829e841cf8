package sweep

import (
	"math"
	"slices"

	"github.com/gpudsp/gpudsp/internal/expr"
)

const (
	// sector is the fewest neighbouring bytes that are worth taking from memory.
	sector = 32
	// longestAcross leaves a large GPU room for several sectors' worth of lines.
	longestAcross = 2048
)

// A level is a transform of lines between two ends, in either direction.
type level struct {
	lines, n      int
	real          bool
	samples, bins End
	twiddle       *Twiddle
}

func (r *rewriter) forward(levels []level) {
	for _, l := range levels {
		r.sweeps = append(r.sweeps, &Sweep{Lines: l.lines, N: l.n, Direction: Forward, Real: l.real, From: l.samples, To: l.bins, Twiddle: l.twiddle})
	}
}

func (r *rewriter) inverse(levels []level) {
	for _, l := range slices.Backward(levels) {
		r.sweeps = append(r.sweeps, &Sweep{Lines: l.lines, N: l.n, Direction: Inverse, Real: l.real, From: l.bins, To: l.samples, Twiddle: l.twiddle})
	}
}

// convolve does a forward transform of a smooth length, a map of its bins and the inverse transform.
// The last level of the one and the first of the other are one sweep.
func (r *rewriter) convolve(lines, n int, from, middle, to End) {
	down, up := r.split(level{lines: lines, n: n, samples: from, bins: middle}, Both), r.split(level{lines: lines, n: n, samples: to, bins: middle}, Both)
	last := len(down) - 1
	r.forward(down[:last])
	l := down[last]
	r.sweeps = append(r.sweeps, &Sweep{Lines: l.lines, N: l.n, Direction: Both, From: l.samples, Middle: l.bins, To: up[last].samples})
	r.inverse(up[:last])
}

// longest returns the greatest length of lines that lie across memory. A group holds a sector of each.
func (r *rewriter) longest() int { return max(MaxPrime, min(longestAcross, r.room.Lines/sector)) }

func (r *rewriter) fits(l level) bool {
	if l.samples.Across || l.bins.Across {
		return l.n <= r.longest()
	}
	held := l.n
	if l.real {
		held = heldOfReal(l.n)
	}
	return l.n <= r.longest() || held <= r.room.Line/r.working.Size()
}

// split returns the levels, each of which fits, of a transform of a smooth length. They are in the
// order of a forward transform.
//
// A line of n1*n2 samples is a matrix of n1 rows. The first level transforms its columns into the
// scratch array, and twiddles them. Then row k1 is transformed, in place if it too is long, and
// its bin k2 is bin k1 + n1*k2 of the line. Of real samples, only the rows up to n1/2 are needed.
func (r *rewriter) split(l level, d Direction) (levels []level) {
	var matrix End
	for factors := (factorer{r.longest(), map[int]factoring{}}); !r.fits(l); {
		n1 := factors.best(l.n).first
		n2, rows := l.n/n1, n1
		if l.real {
			rows, l.bins = n1/2+1, l.bins.Unfolded(l.n, n1, d)
		}
		if levels == nil {
			matrix = r.scratchFor(l.lines, rows*n2, l.samples.Across)
		}

		inColumn := pair(l.lines, n2, matrix.Across)
		down := func(column, j expr.Expr) (expr.Expr, expr.Expr) {
			line, c := inColumn(column)
			return line, strided(c, j, n2)
		}
		columns := level{lines: l.lines * n2, n: n1, samples: l.samples.via(true, down), bins: matrix.via(true, down)}
		columns.twiddle = &Twiddle{n2, func(column expr.Expr) expr.Expr { _, c := inColumn(column); return c }}
		if rows < n1 {
			columns.bins = columns.bins.where(func(k1 expr.Expr) expr.Expr { return k1.Below(rows) })
		}
		levels = append(levels, columns)

		inRow := pair(l.lines, rows, l.bins.Across)
		matrix = matrix.via(matrix.Across, func(row, j expr.Expr) (expr.Expr, expr.Expr) {
			line, k1 := inRow(row)
			return line, k1.Times(n2).Add(j)
		})
		l = level{lines: l.lines * rows, n: n2, samples: matrix, bins: l.bins.via(true, func(row, k2 expr.Expr) (expr.Expr, expr.Expr) {
			line, k1 := inRow(row)
			return line, strided(k1, k2, n1)
		})}
	}
	return append(levels, l)
}

// pair numbers the parts of some lines, so that neighbours in memory get neighbouring numbers. It
// returns the function that takes such a number apart.
func pair(lines, parts int, across bool) func(expr.Expr) (line, part expr.Expr) {
	return func(number expr.Expr) (line, part expr.Expr) {
		if across {
			return digits(number, lines, parts)
		}
		part, line = digits(number, parts, lines)
		return line, part
	}
}

func (r *rewriter) scratchFor(lines, n int, across bool) End {
	r.scratchLen = max(r.scratchLen, lines*n)
	return Lines(r.scratch, nil, lines, n, across)
}

// A factorer writes smooth lengths as products of the lengths of levels.
type factorer struct {
	longest int
	known   map[int]factoring
}

type factoring struct {
	first int
	cost  float64
}

// best takes the fewest factors. It then prefers equal ones, and those that keep sectors whole.
func (f factorer) best(n int) factoring {
	cost := func(n int) float64 { return 1000 + math.Pow(math.Log2(float64(n)), 2) + float64(2*min(1, n%4)) }
	if n <= f.longest {
		return factoring{n, cost(n)}
	}
	best, ok := f.known[n]
	for first := 2; !ok && first <= f.longest; first++ {
		if n%first != 0 {
			continue
		}
		if c := cost(first) + f.best(n/first).cost; best.first == 0 || c < best.cost {
			best = factoring{first, c}
		}
	}
	f.known[n] = best
	return best
}
