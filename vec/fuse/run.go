package fuse

import (
	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/formula"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/vec"
)

// Eval queues the writing of x's values to dst. dst may be the same memory as a view in [Of] with
// elements of the same size. Any other overlap with a view is [gpudsp.ErrOverlap].
func Eval[T vec.Float](s *gpudsp.Stream, dst gpudsp.MutView[T], x Expr[T]) error {
	return errs.Failed("fuse", "eval", x.node().Run(s, formula.Store, dst.Use(), op.FormatOf[T]()))
}

// Sum cuts x's values into dst.Len() rows, and stores the sum of each in dst, as [vec.Sum] does.
func Sum[T vec.Float](s *gpudsp.Stream, dst gpudsp.MutView[T], x Expr[T]) error {
	return errs.Failed("fuse", "sum", x.node().Run(s, formula.Sum, dst.Use(), op.FormatOf[T]()))
}

// ArgMax cuts x's values into dst.Len() rows, and stores the peak of each in dst, as [vec.ArgMax] does.
func ArgMax(s *gpudsp.Stream, dst gpudsp.MutView[vec.Peak], x Expr[float32]) error {
	return errs.Failed("fuse", "argmax", x.node().Run(s, formula.ArgMax, dst.Use(), op.FormatOf[uint64]()))
}
