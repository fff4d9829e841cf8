package vec

import (
	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/internal/formula"
	"github.com/gpudsp/gpudsp/internal/op"
)

// A Peak is the greatest element of a row, with its place. Of two peaks the one with the
// greater value is the greater number.
type Peak uint64

// Index returns the peak's place in its row.
func (p Peak) Index() int { return int(^uint32(p)) }

// Value returns the element there.
func (p Peak) Value() float32 { return op.Unrank(uint32(p >> 32)) }

func reduction(name string, sink formula.Sink) *builtin {
	return &builtin{name: name, sink: sink, define: func(f op.Format) *formula.Node { return view("src", f) }}
}

var (
	sums  = reduction("sum", formula.Sum)
	means = reduction("mean", formula.Mean)
	peaks = reduction("argmax", formula.ArgMax)
)

// Sum sets each element of dst to the sum of one row of src. src is dst.Len() rows of one length, which
// is not zero, and must not overlap dst.
//
// It adds in a tree, so the error stays below about 1e-6 of the sum of the magnitudes, however long a row
// is. A device gives the same result each time. For rows of more than 2048 elements, the stream keeps some
// scratch memory until it is closed: about a thousandth of the size of src.
func Sum[T Float](s *gpudsp.Stream, dst gpudsp.MutView[T], src gpudsp.View[T]) error {
	return apply(sums, s, dst, src, gpudsp.Use{})
}

// Mean sets each element of dst to the mean of one row of src. The rows and the accuracy are as for [Sum].
func Mean[T Float](s *gpudsp.Stream, dst gpudsp.MutView[T], src gpudsp.View[T]) error {
	return apply(means, s, dst, src, gpudsp.Use{})
}

// ArgMax finds the greatest element of each row of src, and of equal ones the first. As in NumPy, a NaN is
// greater than any number. The rows are as for [Sum], and have fewer than 2³¹ elements each.
func ArgMax(s *gpudsp.Stream, dst gpudsp.MutView[Peak], src gpudsp.View[float32]) error {
	return peaks.run(s, dst.Use(), op.FormatOf[uint64](), op.FormatOf[float32](), 0, src.Use())
}
