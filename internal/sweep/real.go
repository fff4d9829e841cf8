package sweep

import "github.com/gpudsp/gpudsp/internal/expr"

// A transform of n real samples whose first step has a radix r needs only the bins k with k%r up to r/2,
// since the others mirror those. That halves the work of all the later steps, for odd lengths too.

// heldOfReal returns how many complex numbers a real line needs room for. The first radix can be 8 or more.
func heldOfReal(n int) int { return min(n, max(64, (5*n+7)/8)) }

// Unfolded takes an end with the bins of n real samples up to n/2. It returns one with all the bins
// that a transform keeps whose first radix is given. An inverse transform of those alone has the
// samples as its real part. A radix of 1 keeps all bins.
func (e End) Unfolded(n, radix int, d Direction) End {
	lower := func(k expr.Expr) expr.Expr { return k.Below(n/2 + 1) }
	// ownMirror reports whether a bin's mirror image is kept too.
	ownMirror := func(k expr.Expr) expr.Expr {
		if k.Displaced() && int(k.Args[1].Int)%radix == 0 {
			k = k.Args[0]
		}
		_, rest := k.Times(2).Digits(radix, 2*n)
		return rest.Equal(expr.Int(0))
	}
	mirror := func(z expr.Complex, _, _, k expr.Expr) expr.Complex {
		edge := k.Equal(expr.Int(0)).Or(k.Times(2).Equal(expr.Int(n)))
		return expr.Complex{Re: z.Re, Im: expr.If(edge, expr.Float(0), expr.If(lower(k), z.Im, z.Im.Neg()))}
	}
	e = e.via(e.Across, func(line, k expr.Expr) (expr.Expr, expr.Expr) { return line, expr.If(lower(k), k, expr.Int(n).Sub(k)) })
	if d == Forward {
		return e.beforeWriting(mirror).where(func(k expr.Expr) expr.Expr { return lower(k).Or(ownMirror(k).Not()) })
	}
	return e.afterReading(mirror).afterReading(func(z expr.Complex, _, _, k expr.Expr) expr.Complex {
		return z.Scale(expr.If(ownMirror(k), expr.Float(1).To(z.Re.Type), expr.Float(2)))
	})
}

// realForward does the last axis, and then the others on the half of the bins that it leaves.
func (r *rewriter) realForward(shape []int, source, sink side) {
	last, half := len(shape)-1, shapeOf(*sink.Array)
	others, home := longAxes(shape[:last]), sink
	if others != nil {
		home = r.home(half, sink.Array)
	}
	r.transform(Sweep{Lines: product(shape[:last]), N: shape[last], Direction: Forward, Real: true, From: source.along(shape, last), To: home.along(half, last)})
	r.eachAxis(half, others, Forward, home, home, sink)
}

// realInverse undoes those steps.
func (r *rewriter) realInverse(shape []int, source, sink side) {
	last, half := len(shape)-1, shapeOf(*source.Array)
	others, home := longAxes(shape[:last]), source
	if others != nil {
		home = r.home(half, source.Array)
	}
	r.eachAxis(half, others, Inverse, source, home, home)
	r.transform(Sweep{Lines: product(shape[:last]), N: shape[last], Direction: Inverse, Real: true, From: home.along(half, last), To: sink.along(shape, last)})
}
