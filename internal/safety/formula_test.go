package safety

import (
	"slices"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/vec"
	"github.com/gpudsp/gpudsp/vec/fuse"
)

// segmentLen stands in for the 2048 elements past which a sum needs the stream's scratch memory.
const segmentLen = 64

// An extent says which places of some rows and columns a view has an element for.
type extent int

const (
	perElement extent = iota
	perColumn
	perRow // for dst, that is a sum
)

// A parameter describes one view of a formula.
type parameter struct {
	width  int
	extent extent
}

// A grid is the rows and columns of a call.
type grid struct{ rows, columns int }

func (g grid) len(e extent) int { return [...]int{g.rows * g.columns, g.columns, g.rows}[e] }

func (g grid) index(e extent, row, column int) int {
	return [...]int{row*g.columns + column, column, row}[e]
}

// A formula is a function of package vec, or an expression of package fuse.
type formula struct {
	name    string
	dst     parameter
	inputs  []parameter
	rotates bool // each value goes half a row further on
	value   func(x []number, constant word) number
	run     func(s *gpudsp.Stream, a arguments) error
}

type arguments struct {
	grid
	dst      operand
	x        []operand
	constant float32
}

var (
	realElements    = parameter{reals, perElement}
	complexElements = parameter{complexes, perElement}
)

var formulas = []formula{{
	name: "vec.Add", dst: complexElements, inputs: []parameter{complexElements, complexElements},
	value: func(x []number, _ word) number { return x[0].plus(x[1]) },
	run: func(s *gpudsp.Stream, a arguments) error {
		return vec.Add(s, output[complex64](a.dst), input[complex64](a.x[0]), input[complex64](a.x[1]))
	},
}, {
	name: "vec.Scale", dst: realElements, inputs: []parameter{realElements},
	value: func(x []number, factor word) number { return x[0].scaled(factor) },
	run: func(s *gpudsp.Stream, a arguments) error {
		return vec.Scale(s, output[float32](a.dst), input[float32](a.x[0]), a.constant)
	},
}, {
	name: "fuse.Eval", dst: complexElements, inputs: []parameter{complexElements, {complexes, perColumn}, {complexes, perRow}},
	value: func(x []number, factor word) number { return x[0].timesConjugate(x[1]).scaled(factor).plus(x[2]) },
	run: func(s *gpudsp.Stream, a arguments) error {
		product := fuse.Of(input[complex64](a.x[0])).Mul(fuse.ByColumn(input[complex64](a.x[1])).Conj())
		return fuse.Eval(s, output[complex64](a.dst), product.Scale(fuse.Const(a.constant)).Add(fuse.ByRow(input[complex64](a.x[2]))))
	},
}, {
	name: "fuse.Sum", dst: parameter{reals, perRow}, inputs: []parameter{complexElements, {reals, perColumn}},
	value: func(x []number, _ word) number { return x[0].power().scaled(x[1].re) },
	run: func(s *gpudsp.Stream, a arguments) error {
		return fuse.Sum(s, output[float32](a.dst), fuse.Of(input[complex64](a.x[0])).Power().Mul(fuse.ByColumn(input[float32](a.x[1]))))
	},
}, {
	name: "vec.Angle", dst: realElements, inputs: []parameter{complexElements},
	value: func(x []number, _ word) number { return number{re: x[0].angle()} },
	run: func(s *gpudsp.Stream, a arguments) error {
		return vec.Angle(s, output[float32](a.dst), input[complex64](a.x[0]))
	},
}, {
	name: "vec.Sum", dst: parameter{complexes, perRow}, inputs: []parameter{complexElements},
	value: func(x []number, _ word) number { return x[0] },
	run: func(s *gpudsp.Stream, a arguments) error {
		return vec.Sum(s, output[complex64](a.dst), input[complex64](a.x[0]))
	},
}, {
	name: "vec.MulRows", dst: complexElements, inputs: []parameter{complexElements, {reals, perColumn}},
	value: func(x []number, _ word) number { return x[0].scaled(x[1].re) },
	run: func(s *gpudsp.Stream, a arguments) error {
		return vec.MulRows(s, output[complex64](a.dst), input[complex64](a.x[0]), input[float32](a.x[1]))
	},
}, {
	name: "vec.FFTShift", dst: complexElements, inputs: []parameter{complexElements}, rotates: true,
	value: func(x []number, _ word) number { return x[0] },
	run: func(s *gpudsp.Stream, a arguments) error {
		return vec.FFTShift(s, output[complex64](a.dst), input[complex64](a.x[0]), a.columns)
	},
}}

func (f *formula) hasRows() bool {
	return f.rotates || f.dst.extent != perElement || slices.ContainsFunc(f.inputs, func(p parameter) bool { return p.extent != perElement })
}

// effect returns what a call does to dst.
func (f *formula) effect(g grid, inputs []span, constant float32) func(dst, _ []word) {
	return func(dst, _ []word) {
		x, re, im := make([]number, len(inputs)), make([]word, g.columns), make([]word, g.columns)
		for row := range g.rows {
			for column := range g.columns {
				for i, p := range f.inputs {
					x[i] = numberAt(inputs[i].contents(), p.width, g.index(p.extent, row, column))
				}
				z, to := f.value(x, word{value: constant}), column
				if f.rotates {
					to = (column + g.columns/2) % g.columns
				}
				re[to], im[to] = z.re, z.im
			}
			if f.dst.extent == perRow {
				number{total(re), total(im)}.store(dst, f.dst.width, row)
				continue
			}
			for column := range g.columns {
				number{re[column], im[column]}.store(dst, f.dst.width, g.index(perElement, row, column))
			}
		}
	}
}

// pickArguments reports whether it has found views that fit the grid. Only dst may have a wrong length,
// and only in a formula with no rows, where it cannot be right for another grid.
func (w *worker) pickArguments(f *formula) (a arguments, ok bool) {
	a = arguments{grid: grid{1, w.pickLen()}, constant: 4*w.rng.Float32() - 2}
	if f.hasRows() {
		a.grid = grid{1 + w.rng.IntN(3), oneOf(w, 6, segmentLen+2)}
	}
	for _, p := range f.inputs {
		x, ok := w.pickOperand(p.width, a.len(p.extent))
		if a.x = append(a.x, x); !ok || x.len() != a.len(p.extent) {
			return a, false
		}
	}
	if f.dst == f.inputs[0] && w.oneIn(4) {
		a.dst = a.x[0]
		return a, true
	}
	a.dst, ok = w.pickOperand(f.dst.width, w.mistake(a.len(f.dst.extent)))
	return a, ok && (!f.hasRows() || a.dst.len() == a.len(f.dst.extent))
}

func (w *worker) evaluate() {
	f := oneOf(w, w.formulas...)
	a, ok := w.pickArguments(f)
	if !ok {
		return
	}
	s := w.pickStream()
	c := call{verb: f.name, args: []any{a.dst.span, "from"}, reach: queued, stream: s}
	if a.columns == 0 {
		c.reach = local
	}
	c.refuse(a.dst.len() != a.len(f.dst.extent), gpudsp.ErrLength)
	var inputs []span
	for i, x := range a.x {
		inPlace := a.dst.span == x.span && f.dst == f.inputs[i]
		c.refuse(a.dst.overlaps(x.span) && !inPlace, gpudsp.ErrOverlap)
		inputs, c.args, c.effects = append(inputs, x.span), append(c.args, x.span), append(c.effects, effect{src: x.span, apply: keepWords})
	}
	c.effects = append(c.effects, w.computing(a.dst.span, span{}, f.effect(a.grid, inputs, a.constant)))
	c.run = func() error { return f.run(s.real, a) }
	w.compute(c, a.dst)
}
