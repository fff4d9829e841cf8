package op

import (
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/layout"
)

// A FilterBank splits a signal into channels. Each row of Dst has a frame of Kept+1 samples, which is
// a multiple of Channels, and starts Hop after the last. The frame is multiplied by a window. Its samples
// are summed by their number in the whole stream modulo Channels, and those sums are transformed.
// [FilterBank.Pipelines] is its definition, which a device may improve on.
type FilterBank struct {
	Signal
	Dst, Window   *expr.Buffer
	Weights       []float32 // what Window holds
	Channels, Hop int

	// The call has Rows rows, and never more than Most. The first Early of them take samples of
	// the history. Both are counts.
	Rows, Early expr.Expr
	Most        int
	// Start is the number of the first frame's first sample in the call, and Turn its number in
	// the stream modulo Channels. Both are Int64s.
	Start, Turn expr.Expr
}

// Pipelines returns the definition, as one pipeline for the early rows and a faster one for the rest.
func (b *FilterBank) Pipelines() []Pass {
	// A map does the reading. The source only tells a GPU what to fetch ahead, so it has a name of its own.
	ahead := *b.Samples
	ahead.Name += "_ahead"
	source := Array{Format: Format{ahead.Type, b.Form()}, Planes: []*expr.Buffer{&ahead}, Length: b.Len}
	source.Axes = layout.Array{{N: b.Most, Stride: b.Hop}, {N: b.Channels, Stride: 1}}
	sink := Sink{Array: Array{Planes: []*expr.Buffer{b.Dst}, Axes: layout.Pack(b.Most, b.Channels)}}
	pipeline := func(name string, first, end expr.Expr, sums Map) *Pipeline {
		return &Pipeline{Name: name, First: first, Rows: end.Sub(first), Most: b.Most, Source: source, Links: []Link{sums, Forward}, Sink: sink}
	}
	later := pipeline("channelize", b.Early, b.Rows, b.sums(16, func(i expr.Expr) expr.Complex { return b.New(expr.True, i) }))
	later.Bank = b
	return []Pass{pipeline("channelize_early", expr.Index(expr.Int(0)), b.Early, b.sums(1, b.At)), later}
}

// TurnOf returns, as a Uint32, the number in the stream of a row's first sample, modulo Channels. The row is an Int64.
func (b *FilterBank) TurnOf(row expr.Expr) expr.Expr {
	if b.Hop%b.Channels == 0 {
		return b.Turn.To(expr.Uint32)
	}
	return b.Turn.Add(row.Times(b.Hop % b.Channels)).Modulo(b.Channels).To(expr.Uint32)
}

func (b *FilterBank) sums(unroll int, sample func(i expr.Expr) expr.Complex) Map {
	return func(_ expr.Complex, row, i expr.Expr) expr.Complex {
		row = row.To(expr.Int64)
		place := i.To(expr.Uint32).Plus(b.Channels).Sub(b.TurnOf(row)).Modulo(b.Channels).To(expr.Int64)
		first, zero, terms := b.Start.Add(row.Times(b.Hop)).Add(place), expr.Zero(expr.Float32), (b.Kept+1)/b.Channels
		sum := sumInRuns(terms, unroll, Parts(b.Samples, zero), func(k expr.Expr, sum []expr.Expr) []expr.Expr {
			further := k.Times(b.Channels)
			weight := b.Window.At(place.Add(further))
			for part, x := range Parts(b.Samples, sample(first.Add(further))) {
				sum[part] = x.MulAdd(weight, sum[part])
			}
			return sum
		})
		return expr.Complex{Re: sum[0], Im: append(sum, zero.Im)[1]}
	}
}
