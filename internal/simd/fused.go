package simd

import (
	"unsafe"

	"github.com/gpudsp/gpudsp/internal/raw"
)

// How the rows of a grid hold their parts.
const (
	planeForm = iota
	pairForm
	swappedForm
	halfForm // swapped, and only the first half of the rows
	forms
)

// Fuses reports whether a pass of some radix can also gather, and whether it can also scatter.
func (s *Set[T]) Fuses(radix int) (gathers, scatters bool) {
	return s.routines[gatheringRoutines+forms*radix].call != nil, s.routines[scatteringRoutines+forms*radix].call != nil
}

// fused runs one of some routines on radix*n rows of g, if there is one that suits it.
func (s *Set[T]) fused(routines, radix, n int, block, second unsafe.Pointer, g *Grid[T], start int, swap bool) bool {
	if routines += forms * radix; s.routines[routines].call == nil || !g.together(g.Across) {
		return false
	}
	length := span(radix*positive(n), g.Down) + g.Across*s.Lanes
	re := reach(g.Re[start:], length)
	form, im := pairForm, re
	switch {
	case !g.Paired:
		if form, im = planeForm, reach(g.Im[start:], length); swap {
			re, im = im, re
		}
	case swap && g.Half && s.routines[routines+halfForm].call != nil:
		form = halfForm
	case swap:
		form = swappedForm
	}
	r := &s.routines[routines+form]
	r.call(block, second, re, im, r.constants, n, g.Down*raw.SizeOf[T]())
	return true
}

// GatheringPass is [Set.Gather] of radix*m whole rows, and then [Set.TwiddledPass] of one run.
func (s *Set[T]) GatheringPass(block, twiddles []T, radix, m int, g *Grid[T], start int, swap bool) {
	if !s.fused(gatheringRoutines, radix, m, reach(block, 2*s.Lanes*radix*m), reach(twiddles, 2*(radix-1)*m), g, start, swap) {
		s.Gather(block, g, start, radix*m, s.Lanes, swap)
		s.TwiddledPass(block, twiddles, radix, 1, m)
	}
}

// ScatteringPass is [Set.LastPass] of n runs, and then [Set.Scatter] of whole rows. The order must be that
// of decimation in frequency: its element i + j*n is number j of the run that its element i starts.
func (s *Set[T]) ScatteringPass(g *Grid[T], start int, block []T, o *Order, radix, n int, swap bool) {
	for _, offset := range o.offsets[:n] {
		_ = block[uint(offset)/uint(raw.SizeOf[T]())+uint(2*s.Lanes*radix-1)]
	}
	if !s.fused(scatteringRoutines, radix, n, first(block), first(o.offsets), g, start, swap) {
		s.LastPass(block, radix, n)
		s.Scatter(g, start, block, o, s.Lanes, swap)
	}
}
