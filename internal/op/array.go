package op

import (
	"slices"

	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/layout"
)

// An Array is rows of elements in memory. The elements of a row are numbered as if it were
// packed, whatever its axes.
type Array struct {
	Format
	Planes []*expr.Buffer // two for planar data, and else one
	// Axes starts with the most rows that there may be, and the distance between them.
	Axes layout.Array

	// Wanted, unless it is 0, is how many of a row's first elements are read later. A store may leave out the others.
	Wanted int

	// The rest may be nil.

	// Length is where the buffer ends, for packed rows that may run past that. There they
	// read as zero, and are not written.
	Length expr.Expr
	// The buffer's row 0 stands for row Origin, and each of its rows for Repeat in turn.
	Origin, Repeat expr.Expr

	dist expr.Expr
}

func newArray(declare func(string, Format) *expr.Buffer, name string, f Format, axes layout.Array) Array {
	a := Array{Format: f, Axes: axes, Planes: []*expr.Buffer{declare(name, f)}}
	if f.Form == Planar {
		a.Planes = append(a.Planes, declare(name+"_im", f))
	}
	return a
}

// AnyDist returns the array with the distance between its rows as a setting, so that one
// compiled kernel serves every distance.
func (a Array) AnyDist() Array {
	a.dist = expr.IntSetting(a.Planes[0].Name+"_dist", expr.Int64, a.Axes[0].Stride)
	return a
}

// Dist returns the distance between rows, as an Int64.
func (a Array) Dist() expr.Expr {
	if a.dist != nil {
		return a.dist
	}
	return expr.Index(expr.Int(a.Axes[0].Stride))
}

// RowLen returns the number of elements in a row.
func (a Array) RowLen() int {
	n, _ := a.Axes[1:].Count()
	return n
}

// Plain reports whether an FFT library can take the array as it is.
func (a Array) Plain() bool {
	return !a.Integer() && a.Form != Planar && a.Length == nil && a.Repeat == nil
}

// A Row is one row of an array.
type Row struct {
	Array
	Start   expr.Expr // the index of its first element
	present expr.Expr // how many of its elements lie within Length, or nil
}

// Row returns a row. Its elements' numbers must have the type that its own has.
func (a Array) Row(row expr.Expr) Row {
	t := row.Type
	if a.Repeat != nil {
		row = row.Div(a.Repeat.To(t))
	}
	if a.Origin != nil {
		row = row.Sub(a.Origin.To(t))
	}
	r := Row{Array: a, Start: row.Mul(a.Dist().To(t))}
	if a.Length != nil {
		n := expr.Int(a.RowLen())
		if a.RowLen() == a.Axes[0].Stride {
			n = a.Dist().To(t)
		}
		r.present = a.Length.To(t).Sub(r.Start).Min(n).To(expr.Int32)
	}
	return r
}

// Bind passes what all the row's elements share to let, and puts its results in their place.
func (r Row) Bind(let func(name string, e expr.Expr) expr.Expr) Row {
	if r.Start = let("row_start", r.Start); r.present != nil {
		r.present = let("present", r.present)
	}
	return r
}

// Place returns the index of element i, and the condition for it to exist.
func (r Row) Place(i expr.Expr) (index, exists expr.Expr) {
	if exists = expr.True; r.present != nil {
		exists = i.To(expr.Int32).Less(r.present)
	}
	var axes layout.Array // the fastest first, with contiguous ones joined
	for _, a := range slices.Backward(r.Axes[1:]) {
		if last := len(axes) - 1; last >= 0 && axes[last].N*axes[last].Stride == a.Stride {
			axes[last].N *= a.N
		} else if a.N > 1 {
			axes = append(axes, a)
		}
	}
	index = r.Start
	for k, a := range axes {
		digit := i
		if k < len(axes)-1 {
			i, digit = i.Digits(a.N, r.RowLen())
		}
		index = index.Add(digit.Times(a.Stride))
	}
	return index, exists
}

// Load returns element i in a precision, or zero where a condition does not hold.
func (r Row) Load(when, i expr.Expr, precision expr.Type) expr.Complex {
	index, exists := r.Place(i)
	when = when.And(exists)
	first := r.Planes[0].AtIf(when, index)
	switch r.Form {
	case Interleaved:
		return first.Parts().To(precision)
	case Planar:
		return expr.Complex{Re: first, Im: r.Planes[1].AtIf(when, index)}.To(precision)
	}
	return expr.Real(first.To(precision))
}

// Store returns the effects that write z to element i, where a condition holds.
func (r Row) Store(when, i expr.Expr, z expr.Complex) []Effect {
	index, exists := r.Place(i)
	when, z = when.And(exists), z.To(r.Scalar)
	switch r.Form {
	case Interleaved:
		return []Effect{Store(r.Planes[0], index, z.Re, z.Im).If(when)}
	case Planar:
		return []Effect{Store(r.Planes[0], index, z.Re).If(when), Store(r.Planes[1], index, z.Im).If(when)}
	}
	return []Effect{Store(r.Planes[0], index, z.Re).If(when)}
}
