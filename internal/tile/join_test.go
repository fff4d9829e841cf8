package tile

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/raw"
)

// A rowsCase stores, in rows that lie pitch apart, a value of the numbers x. It is written in both languages.
type rowsCase struct {
	name  string
	joins bool
	gap   int // after each row
	got   func(x func(index expr.Expr) expr.Expr, element, row, column, offset expr.Expr) expr.Expr
	want  func(x []float32, element, row, column int) float32
}

// offset is a scalar of the call.
const offset = 5

var rowsCases = []rowsCase{
	{"a window", true, 0, func(x func(expr.Expr) expr.Expr, e, _, c, offset expr.Expr) expr.Expr {
		return x(e).Mul(x(c.Add(offset)))
	}, func(x []float32, e, _, c int) float32 { return x[e] * x[c+offset] }},
	{"a number for the call", true, 0, func(x func(expr.Expr) expr.Expr, e, _, _, offset expr.Expr) expr.Expr {
		return x(e.Add(offset)).Sub(x(offset))
	}, func(x []float32, e, _, _ int) float32 { return x[e+offset] - x[offset] }},
	{"three windows", true, 0, func(x func(expr.Expr) expr.Expr, _, _, c, _ expr.Expr) expr.Expr {
		return x(c).Mul(x(c.Plus(1))).Sub(x(c.Plus(2)))
	}, func(x []float32, _, _, c int) float32 { return x[c]*x[c+1] - x[c+2] }},
	{"a fold", true, 0, func(x func(expr.Expr) expr.Expr, e, _, c, _ expr.Expr) expr.Expr {
		return expr.Sum(expr.Float32, expr.Int(2), func(k expr.Expr) expr.Expr { return x(e.Add(k.To(e.Type))).Mul(x(c)) })
	}, func(x []float32, e, _, c int) float32 { return (x[e] + x[e+1]) * x[c] }},

	{"four windows", false, 0, func(x func(expr.Expr) expr.Expr, _, _, c, _ expr.Expr) expr.Expr {
		return x(c).Mul(x(c.Plus(1))).Sub(x(c.Plus(2)).Mul(x(c.Plus(3))))
	}, func(x []float32, _, _, c int) float32 { return x[c]*x[c+1] - x[c+2]*x[c+3] }},
	{"a window for each step", false, 0, func(x func(expr.Expr) expr.Expr, _, _, c, _ expr.Expr) expr.Expr {
		return expr.Sum(expr.Float32, expr.Int(2), func(k expr.Expr) expr.Expr { return x(c.Add(k.To(c.Type))) })
	}, func(x []float32, _, _, c int) float32 { return x[c] + x[c+1] }},
	{"gaps", false, 1, func(x func(expr.Expr) expr.Expr, e, _, _, _ expr.Expr) expr.Expr {
		return x(e)
	}, func(x []float32, e, _, _ int) float32 { return x[e] }},
	{"a number for each row", false, 0, func(x func(expr.Expr) expr.Expr, e, r, _, _ expr.Expr) expr.Expr {
		return x(e).Mul(x(r))
	}, func(x []float32, e, r, _ int) float32 { return x[e] * x[r] }},
	{"the column's number", false, 0, func(x func(expr.Expr) expr.Expr, e, _, c, _ expr.Expr) expr.Expr {
		return x(e).Mul(c.To(expr.Float32))
	}, func(x []float32, e, _, c int) float32 { return x[e] * float32(c) }},
	{"every other column", false, 0, func(x func(expr.Expr) expr.Expr, _, _, c, _ expr.Expr) expr.Expr {
		return x(c.Times(2))
	}, func(x []float32, _, _, c int) float32 { return x[2*c] }},
}

func TestShortRowsAreJoinedOnlyWhereThatChangesNothing(t *testing.T) {
	for _, c := range rowsCases {
		for _, index := range []expr.Type{expr.Uint32, expr.Int64} {
			for _, n := range []int{2, 3, 64, 100, joinedColumns / 2} {
				t.Run(fmt.Sprint(c.name, "/", index, "/", n), func(t *testing.T) { c.check(t, index, n) })
			}
		}
	}
}

func (c rowsCase) check(t *testing.T, index expr.Type, n int) {
	p, pitch := new(op.Program), n+c.gap
	in, out := p.Input("in", op.FormatOf[float32]()), p.Output("out", op.FormatOf[float32]())
	rows, shift := p.Count("rows", expr.Int64), p.Scalar("offset", expr.Int64)
	l := op.NewLoop("rows", rows.To(index), expr.Int(n))
	element := l.Row.Mul(expr.IntSetting("pitch", expr.Int64, pitch).To(index)).Add(l.Column)
	l.Do(op.Store(out, element, c.got(in.At, element, l.Row, l.Column, shift.To(index))))
	compiled, err := Compile(l)
	if err != nil {
		t.Fatal(err)
	}
	if joined := compiled.joint.rows > 1; joined != c.joins {
		t.Errorf("joined: %v", joined)
	}

	var f Frame
	for _, count := range []int{0, 1, 2, Joins(n) - 1, Joins(n), 2*Joins(n) + 1, 1} {
		// The numbers are small and whole, so every result is exact. They differ from call to call.
		x, want := make([]float32, (count+2)*pitch+offset), slices.Repeat([]float32{-1}, (count+Joins(n))*pitch)
		for i := range x {
			x[i] = float32((i*i + count) % 251)
		}
		got := slices.Clone(want)
		for i := range count * n {
			want[i/n*pitch+i%n] = c.want(x, i/n*pitch+i%n, i/n, i%n)
		}
		f.Buffers[in.Slot], f.Buffers[out.Slot] = raw.Bytes(x), raw.Bytes(got)
		f.Scalars[rows.Int], f.Scalars[shift.Int] = uint64(count), offset
		if compiled.RunAlone(&f); !slices.Equal(got, want) {
			t.Errorf("%d rows are wrong", count)
		}
	}
}
