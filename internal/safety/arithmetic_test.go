package safety

import (
	"math"
	"math/cmplx"
)

// approximate returns the word for a result that is within slack of value before it is rounded.
func approximate(value, slack float64) word {
	const (
		rounding  = 1e-6
		underflow = 1e-30
		overflow  = 1e18 // a product of two smaller numbers is finite
	)
	if magnitude := math.Abs(value) + slack; magnitude < overflow { // which a NaN is not
		return word{float32(value), float32(slack + rounding*magnitude + underflow)}
	}
	return unknown
}

// bound returns the greatest magnitude that w allows.
func (w word) bound() float64 { return math.Abs(float64(w.value)) + float64(w.slack) }

func (w word) negated() word { return word{-w.value, w.slack} }

func (w word) plus(o word) word { return total([]word{w, o}) }

func (w word) times(o word) word {
	return approximate(float64(w.value)*float64(o.value), w.bound()*float64(o.slack)+o.bound()*float64(w.slack))
}

// total allows for the terms to be added in any tree.
func total(terms []word) word {
	var value, slack float64
	for _, t := range terms {
		value, slack = value+float64(t.value), slack+float64(t.slack)+2e-6*t.bound()
	}
	return approximate(value, slack)
}

// A number is one element. A real one has an imaginary part of zero.
type number struct{ re, im word }

// numberAt returns element i of some words, of which each element takes width.
func numberAt(words []word, width, i int) number {
	if width == 1 {
		return number{re: words[i]}
	}
	return number{words[2*i], words[2*i+1]}
}

func (z number) store(words []word, width, i int) {
	if words[width*i] = z.re; width == 2 {
		words[2*i+1] = z.im
	}
}

func (z number) value() complex128 { return complex(float64(z.re.value), float64(z.im.value)) }
func (z number) slack() float64    { return float64(z.re.slack) + float64(z.im.slack) }
func (z number) bound() float64    { return z.re.bound() + z.im.bound() }

func (z number) plus(o number) number  { return number{z.re.plus(o.re), z.im.plus(o.im)} }
func (z number) scaled(by word) number { return number{z.re.times(by), z.im.times(by)} }
func (z number) power() number         { return number{re: z.timesConjugate(z).re} }

func (z number) timesConjugate(o number) number {
	return number{z.re.times(o.re).plus(z.im.times(o.im)), z.im.times(o.re).plus(z.re.times(o.im).negated())}
}

// angle is in radians. It can be any near zero, and on the cut between -π and π.
func (z number) angle() word {
	const rounding = 1e-5
	radius := cmplx.Abs(z.value())
	switch {
	case math.IsInf(z.slack(), 0):
		return unknown
	case radius < 2*z.slack() || z.re.value < 0 && z.im.allows(0):
		return approximate(0, math.Pi+rounding)
	}
	return approximate(cmplx.Phase(z.value()), 2*z.slack()/radius+rounding)
}
