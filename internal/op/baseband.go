package op

import "github.com/gpudsp/gpudsp/internal/expr"

// A Baseband makes each row of Dst from the same samples, which must be finite: mixed by that row's turn, and
// then resampled with its step, which need not be rational. [Baseband.Loop] is its definition, which a device may improve on.
type Baseband struct {
	Dst, Samples *expr.Buffer
	// Each row has a turn, which is the phase that one sample adds; the phasor of that; and a step, which is
	// the samples from one element to the next, as a Float64 that is at most Reach.
	Turns, Phasors, Steps *expr.Buffer

	// The filter starts Reach samples before an element, and covers Span of them. It has Pitch entries for each, and one more.
	Filter      *expr.Buffer
	Weights     []float32 // what Filter holds
	Reach       float64
	Span, Pitch int

	// These are Int64s. There are Len samples. A row starts again after Wrap of its Columns, which is at least half of them.
	Len, Rows, Columns, Wrap expr.Expr
}

// shortestSpan is that of the filters in use. A GPU unrolls its sums by so much.
const shortestSpan = 6

// Loop returns the definition.
func (b *Baseband) Loop() *Loop {
	reach := expr.FloatSetting("reach", expr.Float64, b.Reach)
	span, pitch := expr.IntSetting("span", expr.Int32, b.Span), expr.IntSetting("pitch", expr.Int32, b.Pitch)

	l := NewLoop("baseband", b.Rows, b.Columns)
	column, wrap := l.Column.To(expr.Float64), b.Wrap.To(expr.Float64)
	turn, left := b.Turns.At(l.Row), expr.If(column.Less(wrap), column, column.Sub(wrap)).Mul(b.Steps.At(l.Row)).Sub(reach)
	whole := expr.Ceil.Of(left)
	first, step, zero := whole.To(expr.Int64), b.Phasors.At(l.Row).Parts(), expr.Zero(expr.Float32)
	entry := whole.Sub(left).To(expr.Float32).MulAdd(pitch.To(expr.Float32), expr.Float(0.5)).To(expr.Int32) // that of the first sample
	sum := expr.Iterate(span, shortestSpan, []expr.Expr{zero.Re, zero.Im}, func(k expr.Expr, sum []expr.Expr) []expr.Expr {
		tap := span.Plus(-1).Sub(k) // by Horner's rule it is turned by so many steps
		i := first.Add(tap.To(expr.Int64))
		sample := b.Samples.AtIf(i.To(expr.Uint64).Less(b.Len.To(expr.Uint64)), i).Parts()
		next := step.MulAdd(expr.Complex{Re: sum[0], Im: sum[1]}, sample.Scale(b.Filter.At(entry.Add(tap.Mul(pitch)))))
		return []expr.Expr{next.Re, next.Im}
	})
	z := expr.Complex{Re: sum[0], Im: sum[1]}.Mul(expr.Phasor(turn.Mul(first.To(expr.Uint64))).Named("phasor"))
	l.Do(Store(b.Dst, l.Row.Mul(b.Columns).Add(l.Column), z.Re, z.Im))
	return l
}
