package formula

import (
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/op"
)

// load returns an element as a value.
func load(b *expr.Buffer, f op.Format, index expr.Expr) Value {
	z := Value{Re: b.At(index)}
	if b.Pair {
		z = z.Re.Parts()
	}
	return eachPart(z, z, func(x, _ expr.Expr) expr.Expr {
		if x = x.To(expr.Float32); f.Middle() != 0 {
			return x.Sub(expr.Float(f.Middle()))
		}
		return x
	})
}

// parts returns the numbers that a value is stored as.
func parts(z Value, f op.Format) []expr.Expr {
	if f.Form == op.Real {
		return []expr.Expr{narrowed(z.Re, f)}
	}
	return []expr.Expr{narrowed(z.Re, f), narrowed(widened(z).Im, f)}
}

// narrowed rounds to the nearest integer that a format holds, unless that has floats. A NaN counts as zero.
func narrowed(x expr.Expr, f op.Format) expr.Expr {
	if !f.Integer() {
		return x
	}
	count := 1 << (8 * f.Scalar.Size())
	least := -count / 2
	x = ifNaN(x, expr.Single(0), x)
	if f.Middle() != 0 {
		x, least = x.Add(expr.Float(f.Middle())), 0
	}
	return expr.Round.Of(x.Max(expr.Int(least)).Min(expr.Int(least + count - 1))).To(f.Scalar)
}

// ifNaN chooses by comparisons that the CPU has a vector routine for. One would not do: NVIDIA's
// compilers take -1 < |x| to be true of a NaN too.
func ifNaN(x, yes, no expr.Expr) expr.Expr {
	return expr.If(x.Less(expr.Single(1)), no, expr.If(expr.Single(-1).Less(x), no, yes))
}
