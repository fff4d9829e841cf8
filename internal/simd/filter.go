package simd

import "github.com/gpudsp/gpudsp/internal/raw"

// The routines here are for FIR filters and correlators. Only single precision has them in assembly.

// Height is the number of outputs, or rows of them, that [Set.Band] and [Set.Weigh] make at once.
const Height = 4

// Band sets Height elements of dst to sums over the first n elements of a block. Element j counts
// taps[Height*j+r] times in sum r.
func (s *Set[T]) Band(dst, block, taps []T, n int) {
	size := 2 * s.Lanes
	to, from, by := reach(dst, Height*size), reach(block, size*positive(n)), reach(taps, Height*n)
	if r := &s.routines[bandRoutine]; r.call != nil && n > 1 {
		r.call(to, from, by, nil, nil, n-1, 0)
		return
	}
	for i := range size {
		var a, b, c, d T
		for j := range n {
			x, h := block[j*size+i], taps[Height*j:][:Height]
			a, b, c, d = a+x*h[0], b+x*h[1], c+x*h[2], d+x*h[3]
		}
		dst[i], dst[size+i], dst[2*size+i], dst[3*size+i] = a, b, c, d
	}
}

// Weigh sets two vectors in each of Height rows of dst, which start pitch numbers apart:
//
//	dst[r*pitch+i] = the sum over j below n of x[r*hop+j*stride+i] * window[2*Lanes*j+i]
func (s *Set[T]) Weigh(dst []T, pitch int, x []T, hop, stride int, window []T, n int) {
	size := 2 * s.Lanes
	to, from, by := reach(dst, span(Height, pitch)+size), reach(x, span(Height, hop)+span(n, stride)+size), reach(window, size*n)
	if r := &s.routines[weighRoutine]; r.call != nil && n > 1 {
		r.call(to, from, by, first(x[hop:]), first(dst[pitch:]), n-1, stride*raw.SizeOf[T]())
		return
	}
	for r := range Height {
		sums := dst[r*pitch:][:size]
		clear(sums)
		for j := range n {
			x, window := x[r*hop+j*stride:][:size], window[j*size:][:size]
			for i := range sums {
				sums[i] += x[i] * window[i]
			}
		}
	}
}

// Spin multiplies each of n elements of a block by the next of some pairs, and by the element each.
func (s *Set[T]) Spin(block, pairs, each []T, n int) {
	v := s.Lanes
	to, by, also := reach(block, 2*v*positive(n)), reach(pairs, 2*n), reach(each, 2*v)
	if r := &s.routines[spinRoutine]; r.call != nil {
		r.call(to, by, also, nil, nil, n, 0)
		return
	}
	for j := range n {
		for i := range v {
			x, re, im := block[2*v*j+i:], pairs[2*j]*each[i]-pairs[2*j+1]*each[v+i], pairs[2*j]*each[v+i]+pairs[2*j+1]*each[i]
			x[0], x[v] = x[0]*re-x[v]*im, x[0]*im+x[v]*re
		}
	}
}

// Correlate returns the sums of two planes, each times some weights. It adds partly in single precision, in spare, which holds two vectors.
func Correlate[W int8 | float32](s *Set[float32], re, im []float32, weights []W, spare []float32) (sumRe, sumIm float64) {
	routine, done := correlateRoutine, 0
	if raw.SizeOf[W]() == 1 {
		routine = correlateInt8Routine
	}
	if r, n := &s.routines[routine], s.count(len(re))/2; r.call != nil && n > 1 {
		done = 2 * n * s.Lanes
		r.call(reach(spare, 2*s.Lanes), first(re), reach(im, done), reach(weights, done), nil, n-1, 0)
		for i, part := range spare[:s.Lanes] {
			sumRe, sumIm = sumRe+float64(part), sumIm+float64(spare[s.Lanes+i])
		}
	}
	for i := done; i < len(re); i++ {
		weight := float32(weights[i])
		sumRe, sumIm = sumRe+float64(re[i]*weight), sumIm+float64(im[i]*weight)
	}
	return sumRe, sumIm
}

// First returns an order of the first n elements of another.
func (o Order) First(n int) Order { return Order{o.offsets[:n], o.last} }
