package lower

import (
	"slices"

	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/kir"
	"github.com/gpudsp/gpudsp/internal/op"
)

const (
	loopThreads = 256
	// threadBytes is how much a thread reads or writes of the widest buffer. It loads all its
	// elements before it stores one, which keeps the memory busy.
	threadBytes = 32
	// manySums is the most sums of a row that are worth merging between warps.
	manySums = 8
)

// Loop returns the kernel of a loop.
func Loop(t kir.Target, l *op.Loop) *kir.Kernel {
	if l.Schedule != nil {
		if k := l.Schedule(t); t.Check(k) == nil {
			return k
		}
	}
	if l.Has(op.StoreMaxes) {
		return MergeRows(t, l, kir.Warp)
	}
	if l.Has(op.StoreSums) {
		return groupForEachRow(t, l)
	}
	each, threads, merges := elementsEach(l), loopThreads, l.Has(op.AddsRow, op.MaxesRow)
	if merges && each == 1 {
		threads /= 2
	}
	threads = wholeWarps(t, threads)
	b, index, tile := kir.New(t, l.Name, threads), l.Row.Type, threads*each
	var groups expr.Expr

	// Rows of a fixed length run on into each other, so that short ones waste no threads.
	// Otherwise a group has a tile of one row.
	if n := int(l.Columns.Int); l.Columns.Op == expr.Const && l.Length == nil && !merges {
		first, total := b.Let("first", kir.Group.To(index).Times(tile).Add(kir.Thread.To(index))), b.Let("total", l.Rows.Times(n))
		elements(b, l, each, func(j int, body func()) {
			e := first.Plus(j * threads)
			b.If(e.Less(total), func() {
				b.Define(l.Row, e.Over(n))
				b.Define(l.Column, e.Modulo(n))
				body()
			})
		})
		groups = l.Rows.To(expr.Int64).Times(n).CeilOver(tile)
	} else {
		row, place := expr.Int(0), kir.Group
		if !l.Rows.Is(1) {
			tiles := b.Let("tiles", l.Columns.CeilOver(tile).To(expr.Uint32))
			row, place = kir.Group.Div(tiles), kir.Group.Rem(tiles)
		}
		b.Define(l.Row, row.To(index))
		first, length := b.Let("first", place.To(index).Times(tile).Add(kir.Thread.To(index))), b.Let("length", rowLength(l))
		elements(b, l, each, func(j int, body func()) {
			b.If(first.Plus(j*threads).Less(length), func() {
				b.Define(l.Column, first.Plus(j*threads))
				body()
			})
		})
		groups = l.Rows.To(expr.Int64).Mul(l.Columns.To(expr.Int64).CeilOver(tile))
	}
	k := b.Finish()
	k.Groups = func(scalars []uint64, _ int) int { return groups.Eval(scalars) }
	return k
}

// wholeWarps returns up to the wanted number of threads, and at least one warp.
func wholeWarps(t kir.Target, wanted int) int {
	return max(kir.Warp, min(wanted, t.MaxThreads&^(kir.Warp-1)))
}

func rowLength(l *op.Loop) expr.Expr {
	if l.Length != nil {
		return l.Length.To(l.Column.Type)
	}
	return l.Columns
}

// elementsEach returns how many elements a thread takes. One with a loop in it is work enough.
func elementsEach(l *op.Loop) int {
	widest := 4
	for _, e := range l.Effects {
		widest = max(widest, e.Buffer.ElementSize())
	}
	expr.Walk(func(e expr.Expr) {
		switch e.Op {
		case expr.Load:
			widest = max(widest, e.Buffer.ElementSize())
		case expr.Folding:
			widest = threadBytes
		}
	}, l.Operands()...)
	return threadBytes / widest
}

// elements does the effects of a thread's elements. at runs its body where element j exists,
// with the loop's variables defined.
func elements(b *kir.Builder, l *op.Loop, each int, at func(j int, body func())) {
	if l.Steps != nil {
		at(0, func() { scan(b, l) })
		return
	}
	var own, merged []op.Effect
	var values []expr.Expr
	for _, e := range l.Effects {
		if !e.OfRow() {
			own, values = append(own, e), append(values, e.Values...)
		}
	}
	stored := len(values)
	for _, e := range l.Effects {
		if e.OfRow() {
			values = append(values, e.Term(0))
			e.When, e.Values = expr.True, []expr.Expr{b.Var("merged", expr.Int(0).To(e.Values[0].Type))}
			merged = append(merged, e)
		}
	}
	held := make([][]expr.Expr, each)
	for j := range held {
		for _, v := range values[:stored] {
			held[j] = append(held[j], b.Unset("held", v.Type))
		}
		at(j, func() {
			results := b.LetAll("value", values...)
			for i, v := range held[j] {
				b.Set(v, results[i])
			}
			for i, e := range merged {
				b.Set(e.Values[0], reduction(e).Merge(results[stored+i]))
			}
		})
	}
	for j := 0; j < each && stored > 0; j++ {
		at(j, func() {
			for _, e := range own {
				e.Values, held[j] = held[j][:len(e.Values)], held[j][len(e.Values):]
				Perform(b, e)
			}
		})
	}
	Perform(b, merged...)
}

// scan takes an element through its steps.
func scan(b *kir.Builder, l *op.Loop) {
	count, first, values := l.Steps.FoldParts()
	var state []expr.Expr
	for _, e := range first {
		state = append(state, b.Var("state", e))
	}
	for _, e := range l.Effects {
		values = slices.Concat(values, e.Values)
	}
	b.For("step", expr.Int(0), count, expr.Int(1), 0, func(step expr.Expr) {
		b.Define(l.Steps.Fold.Step, step)
		for i, v := range l.Steps.Fold.State {
			b.Define(v, state[i])
		}
		results := b.LetAll("value", values...)
		for i, v := range state {
			b.Set(v, results[i])
		}
		results = results[len(state):]
		for _, e := range l.Effects {
			e.Values, results = results[:len(e.Values)], results[len(e.Values):]
			Perform(b, e)
		}
	})
}

func reduction(e op.Effect) kir.Reduction {
	if e.Kind == op.MaxesRow {
		return kir.Reduction{Op: expr.Max, Value: e.Term(0)}
	}
	return kir.Reduction{Op: expr.Add, Value: e.Term(0)}
}

// Perform has a thread do some effects, of any kind but a stored sum. If one merges a row, the
// whole group must reach it, and the threads of a warp must be in one row.
func Perform(b *kir.Builder, effects ...op.Effect) {
	var merged []op.Effect
	var reductions []kir.Reduction
	for _, e := range effects {
		switch e.Kind {
		case op.Stores:
			b.If(e.When, func() { b.Store(e.Buffer, e.Index, e.Values...) })
		case op.Adds:
			b.If(e.When, func() { b.Atomic(expr.Add, e.Buffer, e.Index, e.Values[0].To(expr.Float64)) })
		default:
			merged, reductions = append(merged, e), append(reductions, reduction(e))
		}
	}
	if merged == nil {
		return
	}
	merge := func(i int, when, value expr.Expr) {
		e := merged[i] // a warp with nothing to merge may have no row either
		b.If(when.And(value.Equal(expr.Int(0)).Not()), func() { b.Atomic(reductions[i].Op, e.Buffer, e.Index, value.To(e.Buffer.Type)) })
	}
	if !b.Shuffles {
		b.Reduce(kir.Warp, reductions, func(totals []expr.Expr) {
			for i, total := range totals {
				merge(i, expr.True, total)
			}
		})
		return
	}
	// A shuffle moves 32 bits. So a warp compares the high words, and leaves ties to the atomic.
	keys := make([]expr.Expr, len(merged))
	for i, r := range reductions {
		if r.Op == expr.Max {
			keys[i] = b.Let("key", r.Value)
			reductions[i].Value = b.Let("high", keys[i].Shr(32).To(expr.Uint32))
		}
	}
	for i, total := range b.ShuffleTotals(kir.Warp, reductions) {
		if keys[i] != nil {
			merge(i, total.Equal(reductions[i].Value), keys[i])
		} else {
			merge(i, kir.Thread.Modulo(kir.Warp).Equal(expr.Int(0)), total)
		}
	}
}

// groupForEachRow returns the kernel of a loop that stores sums.
func groupForEachRow(t kir.Target, l *op.Loop) *kir.Kernel {
	var terms []expr.Expr
	for _, e := range l.Effects {
		for i := range e.Values {
			terms = append(terms, e.Term(i))
		}
	}
	threads, index := wholeWarps(t, loopThreads), l.Row.Type
	if len(terms) > manySums {
		threads = kir.Warp
	}
	b := kir.New(t, l.Name, threads)
	b.Define(l.Row, kir.Group.To(index))
	sums := make([]kir.Reduction, len(terms))
	for i, term := range terms {
		sums[i] = kir.Reduction{Op: expr.Add, Value: b.Var("sum", expr.Int(0).To(term.Type))}
	}
	b.For("at", kir.Thread.To(index), rowLength(l), expr.Int(threads), 0, func(column expr.Expr) {
		b.Define(l.Column, column)
		for i, term := range b.LetAll("term", terms...) {
			b.Set(sums[i].Value, sums[i].Merge(term))
		}
	})
	b.Reduce(threads, sums, func(totals []expr.Expr) {
		for _, e := range l.Effects {
			b.Store(e.Buffer, e.Index, totals[:len(e.Values)]...)
			totals = totals[len(e.Values):]
		}
	})
	k, rows := b.Finish(), l.Rows
	k.Groups = func(scalars []uint64, _ int) int { return rows.Eval(scalars) }
	return k
}
