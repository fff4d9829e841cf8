package lower

import (
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/kir"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/sweep"
)

// deliver is the finish that stores each result, or merges it into its row's peak.
func (f *fuser) deliver(b *butterfly, run func(output)) {
	row, line := f.lineOf(b.row)
	if f.s.Sink == op.StoreSink {
		f.If(b.exists, func() {
			to, line := f.s.To.Row(row).Bind(f.Let), f.Let("line", line)
			run(func(k int, z expr.Complex) {
				i, exists := f.s.To.Place(line, b.position(k))
				if to.Wanted > 0 && to.Wanted < to.RowLen() && f.s.Last {
					exists = exists.And(i.Below(to.Wanted))
				}
				Perform(f.Builder, to.Store(exists, i, f.LetComplex("result", z))...)
			})
		})
		return
	}
	best := f.Var("best", expr.Word(0))
	f.If(b.exists, func() {
		line := f.Let("line", line)
		run(func(k int, z expr.Complex) {
			i, exists := f.s.To.Place(line, b.position(k))
			f.Set(best, best.Max(expr.If(exists, op.PeakKey(z.Re, i), expr.Word(0))))
		})
	})
	merges := best.Equal(expr.Word(0)).Not()
	if f.Shuffles { // the first of each run of threads that share a row gets their best
		own := b.row
		if f.s.Lines > 1 {
			own = f.Let("own", row.To(expr.Uint32))
		}
		for apart := 1; apart < kir.Warp; apart *= 2 {
			other := f.Shuffle(best, kir.Above, apart)
			f.If(f.Shuffle(own, kir.Above, apart).Equal(own), func() { f.Set(best, best.Max(other)) })
		}
		merges = kir.Thread.Modulo(kir.Warp).Equal(expr.Int(0)).Or(f.Shuffle(own, kir.Below, 1).Equal(own).Not()).And(merges)
	}
	f.If(merges, func() { f.Atomic(expr.Max, f.s.To.Planes[0], row, best) })
}

// finalStage returns the number of the stage that has the results.
func (f *fuser) finalStage() int {
	if f.s.Direction == sweep.Forward {
		return f.last()
	}
	return 0
}

// binSums are the sums of a thread's bins, by round and result. They stay in its registers over
// all the rows that it takes.
type binSums [][]expr.Expr

func (f *fuser) newSums() binSums {
	sums := make(binSums, f.fft.rounds(f.Variant, f.finalStage()))
	for round := range sums {
		for range f.Radices[f.finalStage()] {
			sums[round] = append(sums[round], f.Var("sum", expr.Float(0).To(expr.Float32)))
		}
	}
	return sums
}

// add is the finish that adds each result to its sum.
func (sums binSums) add(b *butterfly, run func(output)) {
	b.If(b.exists, func() {
		run(func(k int, z expr.Complex) { b.Set(sums[b.round][k], sums[b.round][k].Accumulate(z.Re)) })
	})
}

// eachSum does something with the sums of the lines that exist.
func (f *fuser) eachSum(sums binSums, do func(b *butterfly, bin, sum expr.Expr)) {
	f.stage(f.finalStage(), true, func(b *butterfly) {
		f.If(b.exists, func() {
			for k, sum := range sums[b.round] {
				do(b, b.position(k), sum)
			}
		})
	})
}

// wholeRows returns the fewest groups whose lines make whole rows.
func (f *fuser) wholeRows() int {
	common, rest := f.s.Lines, f.Rows
	for rest > 0 {
		common, rest = rest, common%rest
	}
	return f.s.Lines / common
}

// accumulate has each group take every so-manyth batch of lines, and add its sums to the sink once.
// A launch has a multiple of wholeRows groups, or one for each batch. So a thread always has the same bins.
func (f *fuser) accumulate(start expr.Expr) {
	rows, n, to, sums := f.Rows, f.fft.N, f.s.To.Planes[0], f.newSums()
	ahead := f.Let("ahead", kir.Groups.To(expr.Int64).Times(rows))
	f.For("batch", start, f.end, ahead, 0, func(first expr.Expr) {
		f.take(first)
		f.transform(ahead, sums.add)
		f.Barrier()
	})
	f.If(kir.Group.Or(kir.Thread).Equal(expr.Int(0)), func() {
		count := expr.Int(f.s.To.RowLen())
		f.Store(to, count, to.At(count).Add(f.s.Rows.To(expr.Float64)))
	})
	lineOf := f.linesFrom(start)
	add := func(r, bin, sum expr.Expr) {
		_, line := lineOf(r)
		i, exists := f.s.To.Place(line, bin)
		Perform(f.Builder, op.Add(to, i, sum).If(exists))
	}
	f.left = expr.Int(rows)
	if rows == 1 || f.s.Lines > 1 || f.inParts() {
		f.eachSum(sums, func(b *butterfly, bin, sum expr.Expr) { add(b.row, bin, sum) })
		return
	}
	f.eachSum(sums, func(b *butterfly, bin, sum expr.Expr) {
		f.Store(f.data, b.row.Times(n).Add(bin.To(expr.Int32)), sum, expr.Float(0))
	})
	f.Barrier()
	f.For("bin", kir.Thread.To(expr.Int32), expr.Int(n).To(expr.Int32), expr.Int(f.Threads), 0, func(bin expr.Expr) {
		add(expr.Int(0), bin.To(expr.Int64), expr.Sum(expr.Float64, expr.Int(rows), func(r expr.Expr) expr.Expr {
			return f.data.At(r.Times(n).Add(bin)).Parts().Re.To(expr.Float64)
		}))
	})
}

// mean gives the group some lines of the sink, for each of which it takes a run of rows. It returns
// the number of the sink's lines.
func (f *fuser) mean() (lines expr.Expr) {
	run, sums := expr.IntSetting("run", expr.Int32, f.s.Run), f.newSums()
	wide := run.To(expr.Int64)
	lines = f.s.Rows.Div(wide).Times(f.s.Lines)
	first := f.Let("first_mean", f.s.First.Div(wide).Times(f.s.Lines))
	f.end = first.Add(lines)
	f.take(first.Add(kir.Group.To(expr.Int64).Times(f.Rows)))
	inSink := f.lineOf
	f.For("frame", expr.Int(0), wide, expr.Int(1), 0, func(frame expr.Expr) {
		f.lineOf = func(r expr.Expr) (row, line expr.Expr) {
			row, line = inSink(r)
			return row.Mul(wide).Add(frame), line
		}
		f.transform(nil, sums.add)
		f.Barrier()
	})
	share := f.Let("share", expr.Float(1).Div(run.To(expr.Float32)))
	f.eachSum(sums, func(b *butterfly, bin, sum expr.Expr) {
		row, line := inSink(b.row)
		i, exists := f.s.To.Place(line, bin)
		Perform(f.Builder, f.s.To.Row(row).Store(exists, i, expr.Real(sum.Mul(share)))...)
	})
	return lines
}
