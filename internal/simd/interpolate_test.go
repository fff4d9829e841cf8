//go:build linux || darwin

package simd

import "math"

func checkInterpolation(c *trial[float32]) {
	number := func(x []float32, i, apart int) complex128 { return complex128(complex(x[i], x[i+apart])) }
	for _, n := range []int{1, c.Lanes, 3*c.Lanes + c.Lanes/2} {
		dst, x, coarse, each := c.numbers(2*n), c.numbers(2*n), c.numbers(2*((n+c.Lanes-1)/c.Lanes)), c.numbers(2*c.Lanes)
		c.Mix(dst, x, coarse, each)
		for i := range n {
			want := number(x, 2*i, 1) * number(coarse, i/c.Lanes*2, 1) * number(each, i%c.Lanes, c.Lanes)
			c.near("Mix", dst[2*i], real(want), 16384)
			c.near("Mix", dst[2*i+1], imag(want), 16384)
		}

		for span, step := range map[int]float64{1: 0, 6: 0.703125, 8: 1, 19: 3.296875} { // which fixed point holds exactly
			const pitch, start = 5, 1.25
			filter := c.numbers(span*pitch + 1)
			f := NewInterpolator(filter, span, pitch)
			taps := c.numbers(len(f.taps))
			copy(taps, f.taps)
			f.taps, x = taps, c.numbers(2*f.Samples(n, start, step))
			c.Interpolate(dst, x, &f, start, step, make([]Place, n))
			for i := range n {
				left, want := start+float64(i)*step, 0i
				for tap := range span {
					sample := math.Ceil(left) + float64(tap)
					want += number(x, 2*int(sample), 1) * complex(float64(filter[int(math.Round((sample-left)*pitch))]), 0)
				}
				c.near("Interpolate", dst[2*i], real(want), 256*float64(span))
				c.near("Interpolate", dst[2*i+1], imag(want), 256*float64(span))
			}
		}
	}
}
