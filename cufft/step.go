package cufft

import (
	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/internal/core"
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/formula"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/plan"
	"github.com/gpudsp/gpudsp/vec"
	"github.com/gpudsp/gpudsp/vec/fuse"
)

// WithLoadFunc applies an expression to each input element, after its conversion to floating point. It
// is [WithLoad] for every device, and the two cannot be combined. The input itself does not change.
//
// f is called once, to make the expression from x, which stands for the element. T is float32 where
// the data is real, and else complex64. A plan in double precision gives [gpudsp.ErrInvalid].
//
// The expression's rows are the transforms of the whole batch, counted as if they were packed. Its views take
// part in the ordering of streams, and must not overlap dst. A plan's two steps may have four views in all,
// or two if its data is planar. Each step may have 50 operations, as package [fuse] counts them.
func WithLoadFunc[T vec.Float](f func(x fuse.Expr[T]) fuse.Expr[T]) Option {
	s := newStep(f)
	return func(to *config) { to.loadStep = s }
}

// WithStoreFunc applies an expression to each output element, after the scale. Its rules are those of
// [WithLoadFunc]. To store real numbers from a complex transform, use [NewSpectrum].
func WithStoreFunc[T vec.Float](f func(x fuse.Expr[T]) fuse.Expr[T]) Option {
	s := newStep(f)
	return func(to *config) { to.storeStep = s }
}

// A step is an expression that a plan applies to each element.
type step struct {
	in, out              *formula.Node
	takesReal, givesReal bool
}

func newStep[In, Out vec.Float](f func(fuse.Expr[In]) fuse.Expr[Out]) *step {
	s := &step{in: formula.Input(), takesReal: op.FormatOf[In]().Form == op.Real, givesReal: op.FormatOf[Out]().Form == op.Real}
	if f != nil {
		s.out = formula.Typed[Out](f(fuse.Expr[In](formula.Wrap[In](s.in)))).Node()
	}
	return s
}

// views returns those that the step reads. It is safe on nil.
func (s *step) views() []gpudsp.Use {
	if s == nil {
		return nil
	}
	return s.out.Views()
}

// addTo adds the step to a pipeline, at the side of an array. It returns the buffers for its views.
func (s *step) addTo(p *op.Program, pipe *op.Pipeline, name string, side op.Array, precision expr.Type) (buffers []*expr.Buffer, err error) {
	var link op.Map
	switch isReal := side.Form == op.Real; {
	case s == nil:
		return nil, nil
	case precision != expr.Float32:
		err = core.Invalidf("an expression needs a plan in single precision")
	case s.givesReal && !isReal:
		err = core.Invalidf("the expression is real, and the data is complex")
	case isReal && !s.givesReal:
		err = core.Invalidf("the expression is complex, and the data is real")
	default:
		link, buffers, err = s.out.Link(p, name, s.in, s.takesReal, side.Axes[0].N, side.RowLen())
	}
	if err != nil {
		return nil, errors.WithMessagef(err, "the %s step", name)
	}
	pipe.Then(link)
	return buffers, nil
}

// withoutSteps returns a copy that has no callback and no expression.
func (c *config) withoutSteps() *config {
	plain := *c
	plain.load, plain.store, plain.loadStep, plain.storeStep = nil, nil, nil, nil
	return &plain
}

// mostViews is how many a transform's call may bind, as [WithLoadFunc] documents.
const mostViews = min(6, plan.MaxBound)

// roomForViews returns how many views the steps may have, in a call whose dst and src take some.
func (c *config) roomForViews(taken int) int {
	for _, callback := range [...]*Callback{c.load, c.store} {
		if callback.hasData() {
			taken++
		}
	}
	return mostViews - taken
}
