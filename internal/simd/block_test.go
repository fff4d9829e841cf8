//go:build linux || darwin

package simd

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
)

// point returns a lane of an element of a block.
func (c *trial[T]) point(block []T, element, lane int) complex128 {
	return complex(float64(block[2*c.Lanes*element+lane]), float64(block[2*c.Lanes*element+c.Lanes+lane]))
}

func (c *trial[T]) same(what string, got, want complex128, size float64) {
	c.Helper()
	c.near(what, T(real(got)), real(want), size)
	c.near(what, T(imag(got)), imag(want), size)
}

func turn(k, n int) complex128 { return cmplx.Rect(1, -2*math.Pi*float64(k%n)/float64(n)) }

// checkPass holds a block to the definition of a pass. twiddles may be nil.
func (c *trial[T]) checkPass(after, before, twiddles []T, radix, m int) {
	for element := range len(after) / (2 * c.Lanes) {
		first, j, k := element/(radix*m)*radix*m, element%m, element/m%radix
		for lane := range c.Lanes {
			var want complex128
			for t := range radix {
				want += c.point(before, first+j+t*m, lane) * turn(t*k, radix)
			}
			if w := 2 * ((radix-1)*j + k - 1); twiddles != nil && k > 0 {
				want *= complex(float64(twiddles[w]), float64(twiddles[w+1]))
			}
			c.same(fmt.Sprint("radix ", radix, ", element ", element), c.point(after, element, lane), want, 256*float64(radix))
		}
	}
}

func checkPasses[T Float](c *trial[T]) {
	const runs, m = 2, 3
	for radix := 2; radix <= MaxRadix; radix++ {
		if c.PassCost(radix, false) > 0 {
			block := c.numbers(2 * c.Lanes * radix * runs)
			before := slices.Clone(block)
			c.LastPass(block, radix, runs)
			c.checkPass(block, before, nil, radix, 1)
		}
		if c.PassCost(radix, true) > 0 {
			block, twiddles := c.numbers(2*c.Lanes*radix*runs*m), c.numbers(2*(radix-1)*m)
			before := slices.Clone(block)
			c.TwiddledPass(block, twiddles, radix, runs, m)
			c.checkPass(block, before, twiddles, radix, m)
		}
	}
}

func checkTwist[T Float](c *trial[T]) {
	const squares = 3
	v, elements := c.Lanes, c.rng.Perm(squares*c.Lanes)
	stride := 2*v*v + 1
	dst, block, twiddles := c.numbers((squares-1)*stride+2*v*v), c.numbers(2*v*len(elements)), c.numbers(2*v*len(elements))
	c.Twist(dst, block, twiddles, new(c.NewOrder(elements)), squares, stride)
	for i, element := range elements {
		for lane := range v {
			c.same("Twist", c.point(dst[i/v*stride:], lane, i%v), c.point(block, element, lane)*c.point(twiddles, i, lane), 512)
		}
	}
	if c.plain() {
		return
	}
	common := c.numbers(2 * len(elements))
	c.FactoredTwist(dst, block, twiddles, common, new(c.NewOrder(elements)), squares, stride)
	for i, element := range elements {
		for lane := range v {
			w := c.point(twiddles, i, lane) * complex(float64(common[2*i]), float64(common[2*i+1]))
			c.same("FactoredTwist", c.point(dst[i/v*stride:], lane, i%v), c.point(block, element, lane)*w, 16384)
		}
	}
}

// grids returns one for each way to move some rows and columns, with an odd gap between its lines.
func (c *trial[T]) grids(rows, columns int) (all []*Grid[T]) {
	for _, width := range []int{1, 2} {
		for _, steps := range [][2]int{{width*columns + 1, width}, {width, width*rows + 1}, {2*width*columns + 1, 2 * width}} {
			n := (rows-1)*steps[0] + (columns-1)*steps[1] + width
			g := &Grid[T]{Re: c.numbers(n), Im: c.numbers(n), Paired: width == 2, Down: steps[0], Across: steps[1]}
			if all = append(all, g); g.Paired {
				g.Im = g.Re[1:]
			}
		}
	}
	return all
}

// holds checks that a block has the rows of a grid in some elements.
func (c *trial[T]) holds(what string, block []T, g *Grid[T], elements []int, columns int, swap bool, size float64) {
	for row, element := range elements {
		for column := range columns {
			re, im := g.Re[row*g.Down+column*g.Across], g.Im[row*g.Down+column*g.Across]
			if swap {
				re, im = im, re
			}
			c.same(fmt.Sprintf("%s, row %d of %d, steps %d and %d", what, row, len(elements), g.Down, g.Across), complex(float64(re), float64(im)), c.point(block, element, column), size)
		}
	}
}

func checkGrids[T Float](c *trial[T]) {
	for _, rows := range []int{1, 5, 16, 37} {
		for _, columns := range []int{c.Lanes, max(1, c.Lanes-1)} {
			for i, g := range slices.Repeat(c.grids(rows, columns), 2) {
				block, elements, swap := c.numbers(2*c.Lanes*rows), c.rng.Perm(rows), i >= 6
				c.Scatter(g, 0, block, new(c.NewOrder(elements)), columns, swap)
				c.holds("Scatter", block, g, elements, columns, swap, 0)
				c.Gather(block, g, 0, rows, columns, swap)
				c.holds("Gather", block, g, slices.Sorted(slices.Values(elements)), columns, swap, 0)
			}
		}
	}
}

// The passes and the movers by themselves are the answer here.
func checkFused[T Float](c *trial[T]) {
	const m = 3
	for radix := 2; radix <= MaxRadix; radix++ {
		gathers, scatters := c.Fuses(radix)
		if !gathers && !scatters {
			continue
		}
		elements := make([]int, radix*m)
		for i := range elements {
			elements[i] = (m-1-i%m)*radix + i/m
		}
		for i, g := range slices.Repeat(c.grids(radix*m, c.Lanes), 4) {
			block, twiddles, want, swap := c.numbers(2*c.Lanes*radix*m), c.numbers(2*(radix-1)*m), make([]T, 2*c.Lanes*radix*m), i%12 >= 6
			wanted := elements
			if g.Half = i >= 12; g.Half {
				wanted = elements[:(len(elements)+1)/2]
			}
			if gathers {
				c.Gather(want, g, 0, radix*m, c.Lanes, swap)
				c.GatheringPass(block, twiddles, radix, m, g, 0, swap)
				c.checkPass(block, want, twiddles, radix, m)
			}
			if scatters {
				copy(block, c.numbers(len(block)))
				copy(want, block)
				c.LastPass(want, radix, m)
				c.ScatteringPass(g, 0, block, new(c.NewOrder(elements)), radix, m, swap)
				c.holds("ScatteringPass", want, g, wanted, c.Lanes, swap, 16*float64(radix))
				copy(g.Re, c.numbers(len(g.Re)))
				copy(g.Im, c.numbers(len(g.Im)))
			}
		}
	}
}

func checkMirror[T Float](c *trial[T]) {
	for _, h := range lengths {
		root := func(k int) (re, im float64) { return real(turn(k, 2*h)), imag(turn(k, 2*h)) }
		for _, step := range []int{2, 3} {
			samples, bins, re, im := c.numbers(2*h), c.numbers(h*step+2), c.numbers(h), c.numbers(h)
			z := make([]complex128, h)
			for k := range z {
				for j := range h {
					z[k] += complex(float64(samples[2*j]), float64(samples[2*j+1])) * turn(j*k, h)
				}
				re[k], im[k] = T(real(z[k])), T(imag(z[k]))
			}
			c.NewMirror(h, true, root).Run(bins, step, re, im)
			for k := range h + 1 {
				var want complex128
				for j, x := range samples {
					want += complex(float64(x), 0) * turn(j*k, 2*h)
				}
				c.same(fmt.Sprint("bin ", k, " of ", h), complex(float64(bins[k*step]), float64(bins[k*step+1])), want, 32*float64(h))
			}
			c.NewMirror(h, false, root).Run(bins, step, re, im)
			for k := range h {
				c.same(fmt.Sprint("point ", k, " of ", h), complex(float64(re[k]), float64(im[k])), 2*z[k], 64*float64(h))
			}
		}
	}
}
