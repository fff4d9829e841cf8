package lower

import (
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/kir"
	"github.com/gpudsp/gpudsp/internal/layout"
	"github.com/gpudsp/gpudsp/internal/op"
)

const (
	// A thread sums one channel of a run of rows, from leastRun to mostRun of them.
	leastRun, mostRun = 4, 16
	// mostHeld bounds the samples that it holds beyond one for each row.
	mostHeld = 32
)

// sharesSamples reports whether a thread can hold all the samples that a run of a filter bank's rows share.
func sharesSamples(b *op.FilterBank) bool {
	return b != nil && b.Channels%b.Hop == 0 && b.Kept >= b.Channels && (b.Kept+1)/b.Hop <= mostHeld
}

// sumBank puts a filter bank's sums where the first stage loads them. A sample is in the frames of many
// rows, and is read only once for all that a thread has.
func (f *fuser) sumBank(b *op.FilterBank) {
	run, hops := min(f.Rows, mostRun), b.Channels/b.Hop
	terms, tasks := (b.Kept+1)/b.Channels, b.Channels*layout.CeilDiv(f.Rows, run)
	f.Comment("The filter bank's sums.")
	f.For("task", kir.Thread, unsigned(tasks), unsigned(f.Threads), 1, func(task expr.Expr) {
		place, firstRow := f.Let("place", task.Modulo(b.Channels)), f.Let("first_row", task.Over(b.Channels).Times(run).To(expr.Int32))
		row, left := f.Let("row", f.first.Add(firstRow.To(expr.Int64))), f.Let("rows_left", f.left.Sub(firstRow))
		first := f.Let("first_sample", b.Start.Add(row.Times(b.Hop)).Add(place.To(expr.Int64)))
		samples, weights, starts := make([]expr.Complex, run+(terms-1)*hops), make([]expr.Expr, terms), make([]expr.Expr, min(hops, run))
		for m := range samples {
			firstUser := max(m%hops, m-(terms-1)*hops)
			samples[m] = f.LetComplex("sample", b.New(expr.Int(firstUser).Less(left), first.Plus(m*b.Hop)))
		}
		for k := range weights {
			weights[k] = f.Let("weight", b.Window.At(place.To(expr.Int64).Plus(k*b.Channels)))
		}
		for r := range starts { // the turn comes round after so many rows
			starts[r] = f.Let("start", f.slotOf(firstRow, place.Add(b.TurnOf(row.Plus(r))).Modulo(b.Channels)))
		}
		for r := range run {
			sum := expr.Zero(expr.Float32)
			for k, weight := range weights {
				if x := samples[r+k*hops]; b.Samples.Pair {
					sum = x.ScaleAdd(weight, sum)
				} else {
					sum.Re = x.Re.MulAdd(weight, sum.Re)
				}
			}
			f.If(expr.Int(r).Less(left), func() { f.Store(f.data, starts[r%hops].Plus(r*f.digits[f.last()+1].stride), sum.Re, sum.Im) })
		}
	})
	f.Barrier()
}

// slotOf returns where sample i, a Uint32, of one of the group's lines is in shared memory.
func (s *stager) slotOf(row, i expr.Expr) expr.Expr {
	slot := row.Times(s.digits[s.last()+1].stride)
	for q, radix := range s.Radices {
		slot = slot.Add(i.Over(s.span(q + 1)).Modulo(radix).To(expr.Int32).Times(s.digits[q].stride))
	}
	return slot
}
