// Package sweep rewrites a pipeline of package op as sweeps, for any GPU. A sweep is one trip over
// memory, and one kernel. It cuts each row into lines, which are short enough for shared memory,
// and transforms each line.
//
//   - A row of one axis that fits is a single line. Other shapes take a sweep for each axis (rewrite.go).
//   - A long axis is taken as a matrix: first its columns, and then its rows (long.go).
//   - A length with a large prime factor becomes a convolution of a smooth length (bluestein.go).
//   - A real transform leaves out the bins that mirror others (real.go).
//
// No rewrite adds a trip for the pipeline's maps or its sink. They join the first or the last sweep.
package sweep

import (
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/op"
)

// MaxPrime is the largest prime factor that a line's length may have.
const MaxPrime = 31

// Direction says which transforms a sweep does.
type Direction int

// The directions.
const (
	Forward Direction = iota
	Inverse
	// Both is a forward transform, a map of the bins, and an inverse transform.
	Both
)

// A Sweep transforms the lines of some rows. It reads a line whole before it writes any of it.
type Sweep struct {
	Name string // an identifier
	// It takes Rows rows from First on. Both are Int64s.
	First, Rows expr.Expr
	Lines, N    int // in a row, and the length of each
	Precision   expr.Type
	Direction   Direction
	// Real says that the samples are real, and that the end with the bins has only those up to N/2.
	Real bool
	// Middle is for Both, and has no array.
	From, Middle, To End
	// Sink and Run say what becomes of the results, as in [op.Sink].
	Sink op.SinkKind
	Run  int
	// Last says that no later sweep reads its results.
	Last bool
	// Bank is as in [op.Pipeline].
	Bank *op.FilterBank
	// Twiddle may be nil.
	Twiddle *Twiddle
	// Common are variables that the maps use, and that a kernel works out once.
	Common []Definition
}

// A Definition gives a variable its value.
type Definition struct{ Var, Value expr.Expr }

// A Twiddle says that the lines are the columns of longer transforms. Bin k of column c is multiplied
// by exp(-2πi*c*k/(N*Columns)) after a forward transform, and divided by that before an inverse one.
type Twiddle struct {
	Columns int
	Column  func(line expr.Expr) expr.Expr
}

// Ends returns the end with the samples, and that with the bins.
func (s *Sweep) Ends() (samples, bins End) {
	switch s.Direction {
	case Forward:
		return s.From, s.To
	case Inverse:
		return s.To, s.From
	}
	return s.From, s.Middle
}

// Callbacks returns the user's functions that the sweep calls.
func (s *Sweep) Callbacks() (all []*expr.Callback) {
	for _, e := range []End{s.From, s.Middle, s.To} {
		if e.Map != nil {
			all = append(all, e.callbacks(s.Precision)...)
		}
	}
	return all
}
