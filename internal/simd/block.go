package simd

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/gpudsp/gpudsp/internal/raw"
)

// A goButterfly is a forward DFT in place, of pairs that start stride numbers apart.
type goButterfly[T Float] struct {
	call func(x []T, stride int)
	cost int
}

func (s *Set[T]) plain() bool { return s.Lanes == 1 }

// PassCost returns about the instructions of one butterfly in a pass, or 0 if there is none of that
// radix. Every pass but a transform's last is twiddled.
func (s *Set[T]) PassCost(radix int, twiddled bool) int {
	switch {
	case !twiddled:
		return s.routines[lastRoutines+radix].cost + s.butterflies[radix].cost
	case s.butterflies[radix].call != nil:
		return s.butterflies[radix].cost + 14*(radix-1)
	}
	return s.routines[twiddledRoutines+radix].cost
}

// LastPass does a forward DFT on each of n runs of radix elements.
func (s *Set[T]) LastPass(block []T, radix, n int) {
	start := reach(block, 2*s.Lanes*radix*positive(n))
	if r := &s.routines[lastRoutines+radix]; r.call != nil {
		r.call(start, nil, nil, nil, r.constants, n, 0)
		return
	}
	for i := range n {
		s.butterflies[radix].call(block[2*radix*i:], 2)
	}
}

// TwiddledPass is a step of decimation in frequency, on each of n runs of radix*m elements. Butterfly
// j of a run takes every m-th element from j on. Its results from 1 on are then multiplied by the
// next radix-1 pairs of twiddles.
func (s *Set[T]) TwiddledPass(block, twiddles []T, radix, n, m int) {
	start, w := reach(block, 2*s.Lanes*radix*positive(n)*positive(m)), reach(twiddles, 2*(radix-1)*m)
	if r := &s.routines[twiddledRoutines+radix]; r.call != nil {
		r.call(start, w, nil, nil, r.constants, n, m)
		return
	}
	for run := range n {
		for j := range m {
			x, w := block[2*(run*radix*m+j):], twiddles[2*(radix-1)*j:][:2*(radix-1)]
			s.butterflies[radix].call(x, 2*m)
			for at := 2 * m; len(w) >= 2; at, w = at+2*m, w[2:] {
				x[at], x[at+1] = x[at]*w[0]-x[at+1]*w[1], x[at]*w[1]+x[at+1]*w[0]
			}
		}
	}
}

// positive guards a count of rounds, since a loop of assembly runs at least once. Its limit keeps
// a product of counts from overflowing.
func positive(n int) int {
	if n < 1 || n >= 1<<28 {
		panic("simd: a count is out of range")
	}
	return n
}

// An Order picks elements of a block.
type Order struct {
	offsets []int // in bytes
	last    int   // the greatest of them
}

// NewOrder returns the order of the elements with some numbers.
func (s *Set[T]) NewOrder(elements []int) Order {
	o, size := Order{offsets: make([]int, len(elements))}, 2*s.Lanes*raw.SizeOf[T]()
	for i, e := range elements {
		o.offsets[i] = (positive(e+1) - 1) * size
		o.last = max(o.last, o.offsets[i])
	}
	return o
}

// within returns the start of a block that has every element of an order, whichever set made that.
func (s *Set[T]) within(block []T, o *Order) unsafe.Pointer {
	return reach(block, o.last/raw.SizeOf[T]()+2*s.Lanes)
}

// Twist takes the elements of an order, Lanes at a time, and multiplies each by the next element
// of twiddles. It transposes each such square, and stores it in dst, stride numbers after the last.
func (s *Set[T]) Twist(dst, block, twiddles []T, o *Order, squares, stride int) {
	v := s.Lanes
	to, w := reach(dst, span(squares, stride)+2*v*v), reach(twiddles, 2*v*v*squares)
	if r := &s.routines[twistRoutine]; r.call != nil {
		r.call(to, s.within(block, o), w, reach(o.offsets, v*squares), nil, squares, stride*raw.SizeOf[T]())
		return
	}
	for i, offset := range o.offsets[:squares] {
		x, w := block[offset/raw.SizeOf[T]():][:2], twiddles[2*i:][:2]
		dst[i*stride], dst[i*stride+1] = x[0]*w[0]-x[1]*w[1], x[0]*w[1]+x[1]*w[0]
	}
}

// FactoredTwist is [Set.Twist] that also multiplies all the lanes of each element by the next pair of common.
// Plain Go, with its one lane, has no use for it.
func (s *Set[T]) FactoredTwist(dst, block, twiddles, common []T, o *Order, squares, stride int) {
	v := s.Lanes
	to, w := reach(dst, span(squares, stride)+2*v*v), reach(twiddles, 2*v*v*squares)
	s.routines[factoredTwistRoutine].call(to, s.within(block, o), w, reach(o.offsets, v*squares), reach(common, 2*v*squares), squares, stride*raw.SizeOf[T]())
}

// span returns where the last of n rows starts.
func span(n, stride int) int {
	high, low := bits.Mul(uint(positive(n)-1), uint(stride))
	if high != 0 || low > math.MaxInt/2 {
		panic("simd: a stride is out of range")
	}
	return int(low)
}
