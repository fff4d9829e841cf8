package tile

import (
	"slices"

	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/op"
)

// A step takes longer to start than to do a short row. So where rows lie end to end in memory,
// several are joined into one. What they read by column alone, such as a window, is repeated to match.

// joinedColumns is the most columns of a joined row.
const joinedColumns = 1024

// mostWindows is how many windows a frame has buffers for.
const mostWindows = 3

// Joins returns how many rows of some length a loop takes as one, if it can.
func Joins(columns int) int { return max(1, joinedColumns/columns) }

// A window is the elements of a buffer that every row reads, and their copies in a frame.
type window struct {
	from, copies *expr.Buffer
	first        expr.Expr // of the elements
	at           int       // in the frame's memory, of the copies
}

// A joint says how a loop's rows were joined.
type joint struct {
	rows, columns int       // in one joined row, and in each of those
	all           expr.Expr // the rows of a call, before they are joined
	windows       []window
}

// join returns a loop that does the same with its rows joined. Where they cannot be, it returns l itself.
func join(l *op.Loop) (*op.Loop, joint) {
	n, fixed := constant(l.Columns)
	if !fixed || n < 1 || Joins(n) == 1 || l.Rows.Is(1) || l.Length != nil || l.Steps != nil {
		return l, joint{}
	}
	j := joint{rows: Joins(n), columns: n, all: l.Rows}
	joined := op.NewLoop(l.Name, l.Rows.To(expr.Int64).CeilOver(j.rows).To(l.Rows.Type), expr.Int(j.rows*n))
	firstRow := joined.Row.Times(j.rows)
	joined.Length = l.Rows.Sub(firstRow).Min(expr.Int(j.rows)).Times(n)

	// Each index that can be is written in the new variables. Any other use of the old ones rules the join out.
	old := func(e expr.Expr) bool { return e == l.Row || e == l.Column }
	pitchOf := pitches(l)
	packed := func(index expr.Expr) expr.Expr {
		if pitch, ok := pitchOf(index); ok && pitch == n {
			return replace(replace(index, l.Row, firstRow), l.Column, joined.Column)
		}
		return index
	}
	operands := expr.Rewrite(func(e expr.Expr) expr.Expr {
		if e.Op != expr.Load {
			return e
		}
		first := replace(e.Args[0], l.Column, expr.Int(0).To(l.Column.Type))
		if pitch, ok := pitchOf(e.Args[0]); ok && pitch == 0 && !e.Buffer.Writable && e.Args[1].Is(1) && first.CanEval() && len(j.windows) < mostWindows {
			copies := &expr.Buffer{Type: e.Type, Pair: e.Pair, Slot: op.MaxBuffers + len(j.windows)}
			j.windows = append(j.windows, window{from: e.Buffer, copies: copies, first: first})
			return copies.At(joined.Column)
		}
		return e.Buffer.AtIf(e.Args[1], packed(e.Args[0]))
	}, l.Operands()...)
	for _, e := range l.Effects {
		e.When, e.Index, e.Values, operands = operands[0], packed(operands[1]), operands[2:][:len(e.Values)], operands[2+len(e.Values):]
		if e.Kind != op.Stores || !expr.Any(func(v expr.Expr) bool { return v == joined.Column }, e.Index) {
			return l, joint{}
		}
		joined.Do(e)
	}
	if expr.Any(old, joined.Operands()...) {
		return l, joint{}
	}
	return joined, j
}

// pitches returns a function that tells how an index of a loop grows from row to row, if that is
// constant and a row's elements are neighbours.
func pitches(l *op.Loop) func(index expr.Expr) (pitch int, ok bool) {
	counters := []expr.Expr{l.Row, l.Column}
	expr.Walk(func(e expr.Expr) {
		if e.Op == expr.Folding {
			counters = append(counters, e.Fold.Step)
		}
	}, l.Operands()...)
	by := func(index, v expr.Expr) (int, bool) {
		return slope(index, v, func(e expr.Expr) bool {
			// A fold's state, and so what is loaded, may depend on either variable.
			return expr.Any(func(e expr.Expr) bool {
				return e == v || e.Op == expr.Load || e.Op == expr.Var && !slices.Contains(counters, e)
			}, e)
		})
	}
	return func(index expr.Expr) (int, bool) {
		stride, linear := by(index, l.Column)
		pitch, ok := by(index, l.Row)
		return pitch, ok && linear && stride == 1
	}
}

func replace(e, variable, with expr.Expr) expr.Expr {
	return expr.Rewrite(func(e expr.Expr) expr.Expr {
		if e == variable {
			return with
		}
		return e
	}, e)[0]
}

// repeatWindows gives a frame as many copies of each window as its call needs.
func (j *joint) repeatWindows(f *Frame) {
	for _, w := range j.windows {
		size, rows := w.from.ElementSize(), min(j.rows, j.all.Eval(f.Scalars[:]))
		copies := f.Buffers[w.from.Slot][w.first.Eval(f.Scalars[:])*size:][:j.columns*size]
		if one := copies; rows > 1 {
			copies = f.memory[w.at:][:rows*len(one)]
			for done := copy(copies, one); done < len(copies); {
				done += copy(copies[done:], copies[:done])
			}
		}
		f.Buffers[w.copies.Slot] = copies
	}
}
