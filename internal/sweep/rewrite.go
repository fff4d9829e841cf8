package sweep

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gpudsp/gpudsp/internal/codelet"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/layout"
	"github.com/gpudsp/gpudsp/internal/op"
)

// A Relay returns memory for a complex array of some axes, of which the first is the rows, in which
// sweeps hand them on.
type Relay func(format op.Format, like layout.Array) op.Array

// Room is the bytes that a group of threads has for its lines, and for one line that it takes alone.
type Room struct{ Lines, Line int }

type rewriter struct {
	*op.Pipeline
	working op.Format
	room    Room
	relay   Relay
	sweeps  []*Sweep
	common  []Definition
	// Long axes take turns with one array, which is made last, when its length is known.
	scratch    *op.Array
	scratchLen int
}

// Rewrite returns the sweeps of a pipeline that has transforms and no repeat, for a GPU that has
// some room. They take the pipeline's own rows. Only a pipeline of several sweeps may call relay.
func Rewrite(p *op.Pipeline, room Room, relay Relay) ([]*Sweep, error) {
	r := &rewriter{Pipeline: p, working: op.Format{Scalar: p.Precision()}, room: room, relay: relay, scratch: new(op.Array)}
	transforms, between := p.Split()
	shape := shapeOf(p.Source)
	if transforms[0].Kind == op.ComplexToReal {
		shape = shapeOf(p.Sink.Array)
	}
	source, sink := side{&p.Source, between[0]}, side{&p.Sink.Array, between[len(transforms)]}
	// The rewrites for these apply maps to elements that they then drop.
	if rough := slices.ContainsFunc(shape, func(n int) bool { return !Smooth(n) }); rough || transforms[0].Kind != op.ComplexToComplex {
		if all := (side{links: slices.Concat(between...)}); len(all.along(shape, 0).callbacks(p.Precision())) > 0 {
			return nil, errs.Errorf(errors.ErrUnsupported, "generated kernels take callbacks only in complex transforms with no prime factor above %d", MaxPrime)
		}
	}
	switch {
	case transforms[0].Kind == op.RealToComplex:
		r.realForward(shape, source, sink)
	case transforms[0].Kind == op.ComplexToReal:
		r.realInverse(shape, source, sink)
	case slices.Equal(transforms, []op.Transform{op.Forward, op.Inverse}) && len(shape) == 1 && Smooth(shape[0]):
		r.convolve(1, shape[0], source.along(shape, 0), side{links: between[1]}.along(shape, 0), sink.along(shape, 0))
	default:
		r.complex(shape, transforms, between)
	}
	if r.scratchLen > 0 {
		*r.scratch = relay(r.working, layout.Pack(1, r.scratchLen))
	}
	for i, s := range r.sweeps {
		s.Name, s.First, s.Rows, s.Precision, s.Common = p.Name, p.First, p.Rows, p.Precision(), r.common
		if len(r.sweeps) > 1 {
			s.Name = fmt.Sprint(p.Name, "_sweep", i)
		}
	}
	last := r.sweeps[len(r.sweeps)-1]
	last.Sink, last.Run, last.Last = p.Sink.Kind, p.Sink.Run, true
	if len(r.sweeps) == 1 && last.Direction == Forward {
		last.Bank = p.Bank
	}
	return r.sweeps, nil
}

// Smooth reports whether a length has no prime factor above MaxPrime.
func Smooth(n int) bool {
	_, rest := codelet.SmallPrimes(n, MaxPrime)
	return rest == 1
}

// MostWork bounds the complex numbers that the sweeps of one axis hand on, for each row.
func MostWork(n int) int {
	if Smooth(n) {
		return n
	}
	return 3 * n // for Bluestein's convolution
}

func shapeOf(a op.Array) (shape []int) {
	for _, axis := range a.Axes[1:] {
		shape = append(shape, axis.N)
	}
	return shape
}

func product(lengths []int) int {
	n := 1
	for _, length := range lengths {
		n *= length
	}
	return n
}

// A side is an array with the links that come just after it is read, or just before it is written.
type side struct {
	*op.Array
	links []op.Link
}

// along returns the lines along one axis, of rows that have some shape.
func (s side) along(shape []int, axis int) End {
	outer, inner := product(shape[:axis]), product(shape[axis+1:])
	index := func(line, j expr.Expr) expr.Expr {
		within, block := digits(line, inner, outer)
		return strided(block.Times(shape[axis]*inner).Add(within), j, inner)
	}
	return End{
		Array: s.Array, Across: inner > 1,
		Place: func(line, j expr.Expr) (i, exists expr.Expr) { return index(line, j), expr.True },
		Map: func(z expr.Complex, row, line, j expr.Expr) expr.Complex {
			return op.Apply(s.links, z, row, index(line, j))
		},
	}
}

// Lines returns an end whose rows are lines of length n, one after the other or across them. Its map
// is some maps and scales.
func Lines(a *op.Array, links []op.Link, lines, n int, across bool) End {
	if across {
		return side{a, links}.along([]int{n, lines}, 0)
	}
	return side{a, links}.along([]int{lines, n}, 1)
}

// then returns a source with more links.
func (s side) then(links ...op.Link) side { return side{s.Array, slices.Concat(s.links, links)} }

// home returns where complex rows of some shape wait between two axes or two transforms: in an array
// that they are free to use, if that can hold them.
func (r *rewriter) home(shape []int, free *op.Array) side {
	if free.Format != r.working || !free.Plain() || !free.Planes[0].Writable {
		free = new(r.relay(r.working, layout.Pack(append([]int{1}, shape...)...)))
	}
	return side{Array: free}
}

// longAxes returns those of more than one element, from the last to the first.
func longAxes(shape []int) (axes []int) {
	for axis, n := range slices.Backward(shape) {
		if n > 1 {
			axes = append(axes, axis)
		}
	}
	return axes
}

// complex does any complex transforms, one after the other.
func (r *rewriter) complex(shape []int, transforms []op.Transform, between [][]op.Link) {
	axes := longAxes(shape)
	if axes == nil {
		axes = []int{0}
	}
	var home side
	if len(axes)*len(transforms) > 1 {
		home = r.home(shape, &r.Sink.Array)
	}
	from := side{Array: &r.Source}
	for k, t := range transforms {
		from = from.then(between[k]...)
		to, direction := home, Forward
		if k == len(transforms)-1 {
			to = side{&r.Sink.Array, between[k+1]}
		}
		if t == op.Inverse {
			direction = Inverse
		} else if t != op.Forward {
			// The inverse is the forward transform between two conjugations, so the same kernels serve both.
			sign := expr.NewVar(fmt.Sprint("flip_", k), r.Precision())
			r.common = append(r.common, Definition{sign, t.Sign.Neg().To(r.Precision())})
			flip := op.Map(func(z expr.Complex, _, _ expr.Expr) expr.Complex { return expr.Complex{Re: z.Re, Im: z.Im.Mul(sign)} })
			from, to.links = from.then(flip), append([]op.Link{flip}, to.links...)
		}
		r.eachAxis(shape, axes, direction, from, home, to)
		from = home
	}
}

// eachAxis does complex transforms along some axes.
func (r *rewriter) eachAxis(shape, axes []int, d Direction, from, home, to side) {
	for i, axis := range axes {
		next := home
		if i == len(axes)-1 {
			next = to
		}
		r.transform(Sweep{Lines: product(shape) / shape[axis], N: shape[axis], Direction: d, From: from.along(shape, axis), To: next.along(shape, axis)})
		from = home
	}
}

// transform does what a sweep would that had lines of any length.
func (r *rewriter) transform(s Sweep) {
	samples, bins := s.Ends()
	whole := level{lines: s.Lines, n: s.N, real: s.Real, samples: samples, bins: bins}
	switch {
	case !Smooth(s.N):
		r.bluestein(s)
	case s.Direction == Forward:
		r.forward(r.split(whole, Forward))
	default:
		r.inverse(r.split(whole, Inverse))
	}
}
