package expr

import (
	"math"
	"slices"
)

// These formulas are exact to a few units in the last place. Vulkan allows its own functions far greater errors.

// The layout of a Float32.
const (
	fractionBits = 23
	exponentBias = 127
)

// polynomial takes its coefficients from the constant term up.
func polynomial(x Expr, coefficients ...float64) Expr {
	last := len(coefficients) - 1
	sum := Single(coefficients[last])
	for _, c := range slices.Backward(coefficients[:last]) {
		sum = sum.MulAdd(x, Float(c))
	}
	return sum
}

// atan2Formula finds the angle in the first octant, and reflects it. The polynomial interpolates
// atan(t)/t at Chebyshev points of t² between 0 and 1.
func atan2Formula(args ...Expr) Expr {
	y, x, zero := args[0], args[1], Single(0)
	across, up := Abs.Of(x), Abs.Of(y)
	steep := across.Less(up)
	small, large := If(steep, across, up), If(steep, up, across)
	t := If(small.Equal(large), If(zero.Less(large), Single(1), zero), small.Div(large)) // 0/0 and ∞/∞ would be NaN
	angle := t.Mul(polynomial(t.Mul(t), 1, -0.33333293, 0.19997723, -0.14247547, 0.10822938, -0.07908976, 0.047633845, -0.019192422, 0.0036483426))
	angle = If(steep, Single(math.Pi/2).Sub(angle), angle)
	angle = If(x.Less(zero), Single(math.Pi).Sub(angle), angle)
	return If(y.Less(zero), angle.Neg(), angle)
}

// logFormula splits x into a power of two and a factor 1+t from √½ to √2. The polynomial interpolates
// (log(1+t) - t)/t² at Chebyshev points. It is quicker than a shorter series that needs a division.
func logFormula(args ...Expr) Expr {
	const lift = 24 // this power of two makes a subnormal number normal
	x, zero, least := args[0], Single(0), Int(int(math.Float32bits(math.Sqrt2/2)))
	tiny := x.Less(Float(0x1p-126))
	above := If(tiny, x.Mul(Float(1<<lift)), x).Bits().Sub(least)
	fraction := above.And(Int(1<<fractionBits - 1))
	power := above.Sub(fraction).To(Int32).To(Float32).MulAdd(Float(1.0/(1<<fractionBits)), If(tiny, Single(-lift), zero))
	t := fraction.Add(least).FromBits().Sub(Float(1))
	curve := polynomial(t, -0.49999997, 0.33333671, -0.25001147, 0.1997205, -0.16588488, 0.14834787, -0.14159647, 0.087872654)
	log := power.MulAdd(Float(math.Ln2), t.Mul(t).MulAdd(curve, t))
	infinity := Single(math.Inf(1))
	return If(zero.Less(x), If(x.Less(infinity), log, x), If(x.Equal(zero), Single(math.Inf(-1)), Single(math.NaN())))
}

// expFormula takes a whole multiple of ln 2 from x, and sums the Taylor series of the rest.
func expFormula(args ...Expr) Expr {
	const (
		limit   = 110         // beyond which the result is 0 or infinite
		ln2High = 355.0 / 512 // its multiples are exact
	)
	x := If(args[0].Less(Float(-limit)), Single(-limit), If(Single(limit).Less(args[0]), Single(limit), args[0]))
	power := Round.Of(x.Mul(Float(math.Log2E)))
	rest := power.MulAdd(Float(ln2High-math.Ln2), power.MulAdd(Float(-ln2High), x))
	series := polynomial(rest, 1, 1, 1.0/2, 1.0/6, 1.0/24, 1.0/120, 1.0/720, 1.0/5040)
	power = power.Max(Float(-2 * limit)) // a NaN must not become an integer
	half := Round.Of(power.Mul(Float(0.5)))
	return series.Mul(twoToThe(half)).Mul(twoToThe(power.Sub(half))) // the whole power may be out of range
}

// twoToThe takes a whole number from -126 to 127.
func twoToThe(n Expr) Expr {
	return n.MulAdd(Float(1<<fractionBits), Float(exponentBias<<fractionBits)).To(Int32).To(Uint32).FromBits()
}
