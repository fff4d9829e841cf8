package simd

import (
	"unsafe"

	"github.com/gpudsp/gpudsp/internal/raw"
)

// A Grid is complex numbers in rows and columns. A column is one transform, and so one lane of a block.
type Grid[T Float] struct {
	// Re and Im start with the parts of the first number. If Paired, Im is Re[1:].
	Re, Im []T
	Paired bool
	// Down and Across are the distances from one row and one column to the next, in numbers.
	Down, Across int
	// Half says of a destination that only the first half of its rows will be read. The others may be left as they are.
	Half bool
}

// together reports whether numbers that lie some distance apart are neighbours.
func (g *Grid[T]) together(distance int) bool {
	return distance == 1 && !g.Paired || distance == 2 && g.Paired
}

// parts returns where the real and the imaginary parts of a block start. To swap them before
// and after a forward transform makes it an inverse one.
func (s *Set[T]) parts(swap bool) (re, im int) {
	if swap {
		return s.Lanes, 0
	}
	return 0, s.Lanes
}

// move runs a routine for pairs, or the next one for planes, if the grid suits it.
func (s *Set[T]) move(routine int, block []T, re, im int, table unsafe.Pointer, g *Grid[T], start, rows, columns int) bool {
	if s.plain() || columns != s.Lanes || !g.together(g.Across) {
		return false
	}
	length, second := span(rows, g.Down)+g.Across*s.Lanes, unsafe.Pointer(nil)
	if !g.Paired {
		routine, second = routine+1, reach(g.Im[start:], length)
	}
	s.routines[routine].call(unsafe.Pointer(&block[re]), unsafe.Pointer(&block[im]), reach(g.Re[start:], length), second, table, rows, g.Down*raw.SizeOf[T]())
	return true
}

// transpose is move for a grid whose columns are in one piece. It returns how many rows it did,
// which are those that make whole vectors.
func (s *Set[T]) transpose(routine int, block []T, re, im int, table unsafe.Pointer, g *Grid[T], start, rows, columns int) int {
	if s.plain() || columns != s.Lanes || !g.together(g.Down) || rows*g.Down < s.Lanes {
		return 0
	}
	squares, stride := s.count(rows*g.Down), g.Across*raw.SizeOf[T]()
	length, to := span(columns, g.Across)+squares*s.Lanes, [2]unsafe.Pointer{unsafe.Pointer(&block[re]), unsafe.Pointer(&block[im])}
	if g.Paired {
		s.routines[routine].call(to[0], to[1], reach(g.Re[start:], length), nil, table, squares, stride)
		return squares * s.Lanes / 2
	}
	s.routines[routine+1].call(to[0], nil, reach(g.Re[start:], length), nil, table, squares, stride)
	s.routines[routine+1].call(to[1], nil, reach(g.Im[start:], length), nil, table, squares, stride)
	return squares * s.Lanes
}

// Gather fills the first elements of a block from some rows of g, and up to Lanes columns. The first
// of those is start numbers into g.
func (s *Set[T]) Gather(block []T, g *Grid[T], start, rows, columns int, swap bool) {
	re, im := s.parts(swap)
	_ = block[2*s.Lanes*positive(rows)-1]
	if s.move(gatherPairsRoutine, block, re, im, nil, g, start, rows, columns) {
		return
	}
	done := s.transpose(gatherPairedLinesRoutine, block, re, im, nil, g, start, rows, columns)
	for lane := 0; lane < columns && done < rows; lane++ {
		toRe, toIm, fromRe, fromIm := block[re+lane:], block[im+lane:], g.Re[start+lane*g.Across:], g.Im[start+lane*g.Across:]
		for to, from, step := 2*s.Lanes*done, g.Down*done, 2*s.Lanes; to < step*rows; to, from = to+step, from+g.Down {
			toRe[to], toIm[to] = fromRe[from], fromIm[from]
		}
	}
}

// Scatter undoes [Set.Gather], for the elements of an order.
func (s *Set[T]) Scatter(g *Grid[T], start int, block []T, o *Order, columns int, swap bool) {
	re, im := s.parts(swap)
	s.within(block, o)
	if s.move(scatterPairsRoutine, block, re, im, first(o.offsets), g, start, len(o.offsets), columns) {
		return
	}
	done := s.transpose(scatterPairedLinesRoutine, block, re, im, first(o.offsets), g, start, len(o.offsets), columns)
	for lane := 0; lane < columns && done < len(o.offsets); lane++ {
		toRe, toIm, fromRe, fromIm, to := g.Re[start+lane*g.Across:], g.Im[start+lane*g.Across:], block[re+lane:], block[im+lane:], g.Down*done
		for _, offset := range o.offsets[done:] {
			from := uint(offset) / uint(raw.SizeOf[T]())
			toRe[to], toIm[to] = fromRe[from], fromIm[from]
			to += g.Down
		}
	}
}
