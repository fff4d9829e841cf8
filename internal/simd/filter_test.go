//go:build linux || darwin

package simd

import (
	"math"
	"slices"
)

func checkFilters(c *trial[float32]) {
	size := 2 * c.Lanes
	for _, n := range []int{1, 2, 3, 17} {
		dst, block, taps := c.numbers(Height*size), c.numbers(n*size), c.numbers(Height*n)
		c.Band(dst, block, taps, n)
		for i, got := range dst {
			want := 0.0
			for j := range n {
				want += float64(block[j*size+i%size]) * float64(taps[Height*j+i/size])
			}
			c.near("Band", got, want, 256*float64(n))
		}

		pitch, hop, stride := size+3, 5, 7
		dst = c.numbers((Height-1)*pitch + size)
		x, window, old := c.numbers((Height-1)*hop+(n-1)*stride+size), c.numbers(n*size), slices.Clone(dst)
		c.Weigh(dst, pitch, x, hop, stride, window, n)
		for at, got := range dst {
			r, i, want := at/pitch, at%pitch, 0.0
			if i >= size {
				want = float64(old[at])
			}
			for j := 0; j < n && i < size; j++ {
				want += float64(x[r*hop+j*stride+i]) * float64(window[j*size+i])
			}
			c.near("Weigh", got, want, 256*float64(n))
		}

		checkCorrelate[int8](c, n*size+n/2)
		checkCorrelate[float32](c, n*size+n/2)

		pairs, each, old := c.numbers(2*n), c.numbers(size), slices.Clone(block)
		c.Spin(block, pairs, each, n)
		number := func(x []float32, i, apart int) complex128 { return complex128(complex(x[i], x[i+apart])) }
		for j := range n {
			for i := range c.Lanes {
				want := number(old, j*size+i, c.Lanes) * number(pairs, 2*j, 1) * number(each, i, c.Lanes)
				c.near("Spin", block[j*size+i], real(want), 16384)
				c.near("Spin", block[j*size+c.Lanes+i], imag(want), 16384)
			}
		}
	}
}

func checkCorrelate[W int8 | float32](c *trial[float32], n int) {
	re, im, weights := c.numbers(n), c.numbers(n), guarded[W](c, n)
	gotRe, gotIm := Correlate(c.Set, re, im, weights, c.numbers(2*c.Lanes))
	for i, weight := range weights {
		gotRe, gotIm = gotRe-float64(re[i])*float64(weight), gotIm-float64(im[i])*float64(weight)
	}
	c.near("Correlate", 0, math.Hypot(gotRe, gotIm), 256*float64(len(re)))
}
