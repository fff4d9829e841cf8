package tile

import (
	"github.com/gpudsp/gpudsp/internal/expr"
)

// An access says which elements of a buffer a tile reads or writes. Any register but index may be nil.
type access struct {
	buffer *expr.Buffer

	// The lanes take part if the uniform when is set, while their column is below the uniform end,
	// where mask is set, and where their element is from 0 up to the uniform bound.
	when, end, mask, bound *register
	column                 expr.Type // as it is compared with end

	// index has each lane's element, to which the uniform offset is added. Or else it is uniform, and
	// has that of the row's first column, which the others follow by stride.
	index, offset *register
	stride        int
	// A uniform index lacks pitch times counter, and the whole is cut to the bits of wrap.
	counter     *register
	pitch, wrap int64

	values []*register
}

func (c *compiler) access(buffer *expr.Buffer, index, when expr.Expr) *access {
	a, uniform, mask := &access{buffer: buffer}, expr.True, expr.True
	stride, linear := c.stride(index)
	for _, term := range conjuncts(when) {
		less := term.Op == expr.Less && !c.varies(term.Args[1])
		switch {
		case !c.varies(term):
			uniform = uniform.And(term)
		case less && a.end == nil && term.Args[0].Type != expr.Uint64 && unconverted(term.Args[0]) == c.loop.Column && !term.Args[0].Type.Float():
			a.end, a.column = c.value(term.Args[1], false), term.Args[0].Type
		case less && a.bound == nil && term.Args[0].Type == expr.Uint64 && unconverted(term.Args[0]) == index:
			a.bound = c.value(term.Args[1], false)
		default:
			mask = mask.And(term)
		}
	}
	if !uniform.Is(1) {
		a.when = c.value(uniform, false)
	}
	if !mask.Is(1) {
		a.mask = c.value(mask, false)
	}
	switch {
	case linear && a.mask == nil && a.bound == nil:
		index, a.pitch = withoutMultiples(index, c.counter)
		a.index, a.stride, a.wrap = c.value(index, true), stride, int64(uint64(1)<<(8*index.Type.Size())-1)
		if a.counter = a.index; a.pitch != 0 {
			a.counter = c.value(c.counter, false)
		}
	case index.Op == expr.Add && (index.Type == expr.Int64 || index.Type == expr.Int32) && !c.varies(index.Args[1]):
		a.index, a.offset = c.inEachLane(c.value(index.Args[0], false)), c.value(index.Args[1], false)
	default:
		a.index = c.inEachLane(c.value(index, false))
	}
	return a
}

func conjuncts(e expr.Expr) []expr.Expr {
	if e.Op == expr.And {
		return append(conjuncts(e.Args[0]), conjuncts(e.Args[1])...)
	}
	return []expr.Expr{e}
}

func unconverted(e expr.Expr) expr.Expr {
	if e.Op == expr.Convert {
		return e.Args[0]
	}
	return e
}

// stride reports whether an integer grows by a constant from each column to the next, and by which.
func (c *compiler) stride(e expr.Expr) (stride int, linear bool) {
	return slope(e, c.loop.Column, c.varies)
}

// slope reports whether an integer grows by a constant as a variable grows by 1, and by which. A Uint32
// may wrap on the way. varies tells whether an expression may change with the variable.
func slope(e, variable expr.Expr, varies func(expr.Expr) bool) (growth int, linear bool) {
	switch {
	case e.Type.Float() || e.Type == expr.Bool || e.Type == expr.Uint64:
		return 0, false
	case e == variable:
		return 1, true
	case !varies(e):
		return 0, true
	case e.Op == expr.Convert && e.Type == expr.Int64 && (e.Args[0].Type != expr.Uint32 || e.Args[0] == variable):
		return slope(e.Args[0], variable, varies)
	case e.Op != expr.Add && e.Op != expr.Sub && e.Op != expr.Mul:
		return 0, false
	}
	a, aLinear := slope(e.Args[0], variable, varies)
	if e.Op == expr.Mul {
		factor, fixed := constant(e.Args[1])
		return a * factor, aLinear && fixed
	}
	b, bLinear := slope(e.Args[1], variable, varies)
	if e.Op == expr.Sub {
		b = -b
	}
	return a + b, aLinear && bLinear
}

// constant returns the value of an integer, if it is the same in every call.
func constant(e expr.Expr) (value int, fixed bool) {
	if !e.CanEval() || expr.Any(func(e expr.Expr) bool { return e.Op == expr.Scalar }, e) {
		return 0, false
	}
	return e.Eval(nil), true
}

// withoutMultiples splits an integer into the sum of rest and a multiple of a counter. Most indices
// then need no step for each row, which would take as long as a short row's own work.
func withoutMultiples(e, counter expr.Expr) (rest expr.Expr, multiple int64) {
	if unconverted(e) == counter {
		return expr.Int(0).To(e.Type), 1
	}
	if e.Op != expr.Add && e.Op != expr.Sub && (e.Op != expr.Mul || e.Args[1].Op != expr.Const) {
		return e, 0
	}
	a, inA := withoutMultiples(e.Args[0], counter)
	b, inB := withoutMultiples(e.Args[1], counter)
	switch {
	case inA == 0 && inB == 0:
		return e, 0
	case e.Op == expr.Add:
		return a.Add(b), inA + inB
	case e.Op == expr.Sub:
		return a.Sub(b), inA - inB
	}
	return a.Mul(b), inA * b.Int
}

// uses returns the registers that say which elements it has.
func (a *access) uses() (all []*register) {
	for _, r := range []*register{a.when, a.end, a.mask, a.bound, a.index, a.offset, a.counter} {
		if r != nil {
			all = append(all, r)
		}
	}
	return all
}

// whole reports whether every lane takes part, and their elements are neighbours.
func (a *access) whole() bool { return a.stride == 1 && a.when == nil && a.end == nil }

// lanes returns how many of n lanes when and end let take part.
func (a *access) lanes(f *Frame, n int) int {
	switch {
	case a.when != nil && *f.word(a.when) == 0:
		return 0
	case a.end != nil:
		return int(max(0, min(int64(n), *f.word(a.end)-a.column.Wrap(int64(f.column)))))
	}
	return n
}

// first returns the element of the tile's first lane, for an index that is uniform.
func (a *access) first(f *Frame) int {
	return int((*f.word(a.index) + a.pitch**f.word(a.counter) + int64(f.column*a.stride)) & a.wrap)
}

// scattered returns what finds the elements of n lanes, for an index that is not uniform. mask may be nil.
func (a *access) scattered(f *Frame, n int) (indexes, mask []int64, offset int64, bound uint64) {
	if bound = 1<<64 - 1; a.bound != nil {
		bound = uint64(*f.word(a.bound))
	}
	if a.offset != nil {
		offset = *f.word(a.offset)
	}
	if a.mask != nil {
		mask = view[int64](f, a.mask)
	}
	return view[int64](f, a.index)[:n], mask, offset, bound
}
