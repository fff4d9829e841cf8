package chain

import (
	"math"

	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/tile"
)

// partialSums are a core's own sums of the rows of a run, in single precision. Short rows go to
// several rows of sums in turn, so that a loop can take that many as one.
type partialSums struct {
	*expr.Buffer
	rows, n int
	// What is summed.
	from  op.Array
	links []op.Link
}

// sink adds the last steps.
func (b *builder[T]) sink(from op.Array, links []op.Link, most int) {
	to, n := b.p.Sink, expr.Int(b.n).To(expr.Int64)
	if !to.Kind.KeepsSums() {
		b.mapInto(to, from, links, most)
		return
	}
	if b.inOrder = to.Kind == op.AccumulateSink; b.inOrder {
		b.run = max(4, min(runPoints/b.n, op.MaxRun))
	}
	// Each row of sums saves steps while they are made, and costs one at the end.
	rows := min(tile.Joins(b.n), int(math.Sqrt(float64(min(b.chunk, b.run)))))
	sums := partialSums{b.program.Output("partial_sums", op.FormatOf[float32]()), rows, b.n, from, links}
	b.reserve(sums.Buffer, rows*b.n)

	turns := b.rowsNow.Over(rows)
	if b.chunk == 1 {
		turns = expr.Int(1)
	}
	later := b.loop(sums.adding(b.p.Name, b.firstNow, expr.Int(rows), turns, true))
	cost := b.cost // since a chunk runs only one of the loops here for most of its rows
	first := b.loop(sums.adding(b.p.Name, b.firstNow, expr.Int(rows), turns, false))
	b.each = append(b.each, func(w *worker[T]) {
		if w.summing {
			later(w)
		} else {
			first(w)
		}
	})
	if rows > 1 {
		b.each = append(b.each, b.loop(sums.adding(b.p.Name, b.firstNow.Add(turns.Times(rows)), b.rowsNow.Modulo(rows), expr.Int(1), true)))
	}

	l := op.NewLoop(b.p.Name, expr.Int(1), n)
	if sum := sums.total(l.Column); b.inOrder {
		l.Do(op.Add(to.Planes[0], l.Column, sum), op.Add(to.Planes[0], n, b.rowsNow.To(expr.Float64)).If(l.Column.Below(1)))
	} else {
		l.Do(to.Row(b.firstNow.Over(b.run)).Store(expr.True, l.Column, expr.Real(sum.Mul(expr.Float(1/float64(b.run)))))...)
	}
	b.finish, b.cost = b.loop(l), cost
}

// adding returns a loop that gives some rows of sums a row each, for some turns, from the row first on.
// With more it adds them to the sums so far.
func (s partialSums) adding(name string, first, rows, turns expr.Expr, more bool) *op.Loop {
	l := op.NewLoop(name, rows, expr.Int(s.n))
	add := func(turn expr.Expr, sum []expr.Expr) []expr.Expr {
		row := first.Add(l.Row).Add(turn.To(expr.Int64).Times(s.rows))
		return []expr.Expr{sum[0].Accumulate(op.Apply(s.links, s.from.Row(row).Load(expr.True, l.Column, expr.Float32), row, l.Column).Re)}
	}
	index, sum := l.Row.Times(s.n).Add(l.Column), []expr.Expr{expr.Float(0).To(expr.Float32)}
	if more {
		sum[0] = s.At(index)
	}
	if turns.Is(1) {
		sum = add(expr.Int(0), sum)
	} else {
		sum = expr.Iterate(turns.To(expr.Int32), 0, sum, add)
	}
	l.Do(op.Store(s.Buffer, index, sum[0]))
	return l
}

// total returns the sum of a column.
func (s partialSums) total(column expr.Expr) expr.Expr {
	sum := s.At(column)
	for row := 1; row < s.rows; row++ {
		sum = sum.Add(s.At(column.Plus(row * s.n)))
	}
	return sum
}
