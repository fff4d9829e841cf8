package fuse

import (
	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/internal/formula"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/vec"
)

// An Expr is an expression whose values have type T. It never changes, and is safe for concurrent use.
// It keeps its views from being collected, but not from being closed.
type Expr[T vec.Float] formula.Typed[T]

func wrap[T vec.Float](n *formula.Node) Expr[T] { return Expr[T](formula.Wrap[T](n)) }
func (x Expr[T]) node() *formula.Node           { return formula.Typed[T](x).Node() }

// Of returns the elements of v, row after row.
func Of[T vec.Float](v gpudsp.View[T]) Expr[T] {
	return wrap[T](formula.ByElement("the view in Of", op.FormatOf[T](), v.Use()))
}

// OfIQ returns the integer samples of v as complex numbers, row after row. They are not scaled, and
// 127.5 is subtracted from unsigned ones.
func OfIQ[T [2]int8 | [2]uint8 | [2]int16](v gpudsp.View[T]) Expr[complex64] {
	return wrap[complex64](formula.ByElement("the view in OfIQ", op.FormatOf[T](), v.Use()))
}

// ByColumn returns element k of v at column k of every row, as for a window. A row is as long as v.
func ByColumn[T vec.Float](v gpudsp.View[T]) Expr[T] {
	return wrap[T](formula.ByColumn("the view in ByColumn", op.FormatOf[T](), v.Use()))
}

// ByRow returns element r of v at every column of row r, as for each row's gain. There are v.Len() rows.
func ByRow[T vec.Float](v gpudsp.View[T]) Expr[T] {
	return wrap[T](formula.ByRow("the view in ByRow", op.FormatOf[T](), v.Use()))
}

// Column returns the number of the column, from 0 on, in rows of n. n is at most 2²⁴.
func Column(n int) Expr[float32] { return wrap[float32](formula.Column(n)) }

// Const returns x everywhere.
func Const(x float32) Expr[float32] { return wrap[float32](formula.Const(x)) }

// Add returns x + y.
func (x Expr[T]) Add(y Expr[T]) Expr[T] { return wrap[T](formula.Add.Of(x.node(), y.node())) }

// Sub returns x - y.
func (x Expr[T]) Sub(y Expr[T]) Expr[T] { return wrap[T](formula.Sub.Of(x.node(), y.node())) }

// Mul returns x * y.
func (x Expr[T]) Mul(y Expr[T]) Expr[T] { return wrap[T](formula.Mul.Of(x.node(), y.node())) }

// Div returns x / y. For complex numbers it divides by |y|², so |y| should lie between 1e-19 and 1e19.
func (x Expr[T]) Div(y Expr[T]) Expr[T] { return wrap[T](formula.Div.Of(x.node(), y.node())) }

// Scale returns x times a real factor.
func (x Expr[T]) Scale(factor Expr[float32]) Expr[T] {
	return wrap[T](formula.Scale.Of(x.node(), factor.node()))
}

// Conj returns the conjugate.
func (x Expr[T]) Conj() Expr[T] { return wrap[T](formula.Conj.Of(x.node())) }

// Real returns the real part.
func (x Expr[T]) Real() Expr[float32] { return toReal(formula.Real, x) }

// Imag returns the imaginary part.
func (x Expr[T]) Imag() Expr[float32] { return toReal(formula.Imag, x) }

// Abs returns |x|, as [vec.Magnitude] does.
func (x Expr[T]) Abs() Expr[float32] { return toReal(formula.Abs, x) }

// Power returns |x|².
func (x Expr[T]) Power() Expr[float32] { return toReal(formula.Power, x) }

// Angle returns the angle in radians, as [vec.Angle] does.
func (x Expr[T]) Angle() Expr[float32] { return toReal(formula.Angle, x) }

func toReal[T vec.Float](o *formula.Operator, x Expr[T]) Expr[float32] {
	return wrap[float32](o.Of(x.node()))
}

// Sqrt returns the square root.
func Sqrt(x Expr[float32]) Expr[float32] { return toReal(formula.Sqrt, x) }

// Log returns the natural logarithm.
func Log(x Expr[float32]) Expr[float32] { return toReal(formula.Log, x) }

// Exp returns e to the power of x.
func Exp(x Expr[float32]) Expr[float32] { return toReal(formula.Exp, x) }

// Decibels returns 10 log10(power), as [vec.Decibels] does.
func Decibels(power Expr[float32]) Expr[float32] { return toReal(formula.Decibels, power) }

// Complex returns the complex number with the given parts.
func Complex(re, im Expr[float32]) Expr[complex64] {
	return wrap[complex64](formula.Complex.Of(re.node(), im.node()))
}

// Phasor returns exp(2πj * cycles). Its parts are the cosine and the sine. A float32 holds an angle of
// 1000 cycles only to about 1e-4 of a cycle, so give a longer chirp as a view, with [ByColumn].
func Phasor(cycles Expr[float32]) Expr[complex64] {
	return wrap[complex64](formula.Phasor.Of(cycles.node()))
}

// IfLess returns yes where a < b, and no elsewhere, which includes where a or b is NaN.
// A NaN in the one that it does not choose has no effect.
func IfLess[T vec.Float](a, b Expr[float32], yes, no Expr[T]) Expr[T] {
	return wrap[T](formula.IfLess.Of(a.node(), b.node(), yes.node(), no.node()))
}
