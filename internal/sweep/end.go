package sweep

import (
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/op"
)

// An End is where a sweep reads or writes. All its numbers are Int64s.
type End struct {
	*op.Array
	// Place returns the number, in a row of the array, of element j of a line. One that does not
	// exist is read as zero, and is not written.
	Place func(line, j expr.Expr) (i, exists expr.Expr)
	// Map changes an element after it is read, or before it is written, even if it does not exist.
	Map Map
	// Across says that neighbours in memory are in neighbouring lines, and not in the same line.
	Across bool
}

// A Map changes element j of a line.
type Map func(z expr.Complex, row, line, j expr.Expr) expr.Complex

// via returns an end whose elements are those of e, under other numbers.
func (e End) via(across bool, renumber func(line, j expr.Expr) (expr.Expr, expr.Expr)) End {
	return End{
		Array: e.Array, Across: across,
		Place: func(line, j expr.Expr) (i, exists expr.Expr) { return e.Place(renumber(line, j)) },
		Map: func(z expr.Complex, row, line, j expr.Expr) expr.Complex {
			line, j = renumber(line, j)
			return e.Map(z, row, line, j)
		},
	}
}

// where returns the end with only those elements for which a condition holds.
func (e End) where(condition func(j expr.Expr) expr.Expr) End {
	place := e.Place
	e.Place = func(line, j expr.Expr) (i, exists expr.Expr) {
		i, exists = place(line, j)
		return i, exists.And(condition(j))
	}
	return e
}

// afterReading returns a source with one more map.
func (e End) afterReading(m Map) End {
	e.Map = inTurn(e.Map, m)
	return e
}

// beforeWriting returns a sink with one more map.
func (e End) beforeWriting(m Map) End {
	e.Map = inTurn(m, e.Map)
	return e
}

func inTurn(first, second Map) Map {
	return func(z expr.Complex, row, line, j expr.Expr) expr.Complex {
		return second(first(z, row, line, j), row, line, j)
	}
}

func (e End) callbacks(precision expr.Type) (all []*expr.Callback) {
	zero := expr.Index(expr.Int(0))
	z := e.Map(expr.Zero(precision), zero, zero, zero)
	expr.Walk(func(e expr.Expr) {
		if e.Op == expr.Foreign {
			all = append(all, e.Callback)
		}
	}, z.Re, z.Im)
	return all
}

// strided returns start + j*stride. A constant in j stays outermost, where a GPU adds it for nothing.
func strided(start, j expr.Expr, stride int) expr.Expr {
	if j.Displaced() {
		return strided(start, j.Args[0], stride).Plus(int(j.Args[1].Int) * stride)
	}
	return start.Add(j.Times(stride))
}

// digits takes apart a number below lows*highs.
func digits(number expr.Expr, lows, highs int) (low, high expr.Expr) {
	if highs == 1 {
		return number, expr.Index(expr.Int(0))
	}
	high, low = number.Digits(lows, lows*highs)
	return low, high
}
