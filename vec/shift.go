package vec

import (
	"fmt"
	"sync"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/formula"
	"github.com/gpudsp/gpudsp/internal/lower"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/plan"
)

// FFTShift rotates each row of n elements, so that a spectrum's bin 0 moves to place n/2. src is any
// number of rows. dst may be src if n is even.
func FFTShift[T Float](s *gpudsp.Stream, dst gpudsp.MutView[T], src gpudsp.View[T], n int) error {
	return errs.Failed("vec", "fftshift", rotate(s, dst, src, forward(1), forward(n)))
}

// IFFTShift undoes [FFTShift]. The two differ only where n is odd.
func IFFTShift[T Float](s *gpudsp.Stream, dst gpudsp.MutView[T], src gpudsp.View[T], n int) error {
	return errs.Failed("vec", "ifftshift", rotate(s, dst, src, backward(1), backward(n)))
}

// FFTShift2 is [FFTShift] along both axes of each matrix in src, which holds any number of them, row by
// row. dst may be src if rows and columns are even.
func FFTShift2[T Float](s *gpudsp.Stream, dst gpudsp.MutView[T], src gpudsp.View[T], rows, columns int) error {
	return errs.Failed("vec", "fftshift", rotate(s, dst, src, forward(rows), forward(columns)))
}

// IFFTShift2 undoes [FFTShift2].
func IFFTShift2[T Float](s *gpudsp.Stream, dst gpudsp.MutView[T], src gpudsp.View[T], rows, columns int) error {
	return errs.Failed("vec", "ifftshift", rotate(s, dst, src, backward(rows), backward(columns)))
}

// An axis has n elements, each of which moves on by some places, round the end.
type axis struct{ n, by int }

func forward(n int) axis  { return axis{n, n / 2} }
func backward(n int) axis { return axis{n, n - n/2} }

func rotate[T Float](s *gpudsp.Stream, dst gpudsp.MutView[T], src gpudsp.View[T], down, across axis) error {
	r, n := rotationOf(rotationKey{op.FormatOf[T](), formula.IndexType(src.Len()), down.n == 1}), src.Len()
	var call plan.Call
	switch {
	case down.n < 1 || across.n < 1:
		call.Refuse(errs.Errorf(gpudsp.ErrLength, "an axis has %d elements, and must have at least 1", min(down.n, across.n)))
	case n%across.n != 0:
		call.Refuse(errs.Errorf(gpudsp.ErrLength, "src has %d elements, which do not make whole rows of %d", n, across.n))
	case n/across.n%down.n != 0:
		call.Refuse(errs.Errorf(gpudsp.ErrLength, "src has %d rows, which do not make whole matrices of %d", n/across.n, down.n))
	default:
		call.Set(r.rows, n/across.n)
	}
	call.BindExactly(r.dst, dst.Use(), "dst", n)
	call.Bind(r.src, src.Use())
	call.RefuseOverlap(dst.Use(), src.Use(), across.n%2 == 0 && (down.n%2 == 0 || down.n == 1))
	if n == 0 {
		return call.Check(s)
	}
	call.Set(r.height, down.n)
	call.Set(r.down, down.by)
	call.Set(r.width, across.n)
	call.Set(r.across, across.by)
	return r.Run(s, &call)
}

// A rotation moves the elements of matrices along both axes.
type rotation struct {
	plan.Function
	dst, src                          *expr.Buffer
	rows, height, down, width, across expr.Expr // rows counts those of all the matrices
}

type rotationKey struct {
	format op.Format
	index  expr.Type
	flat   bool // each matrix is one row, which spares a division
}

var (
	rotationsMu sync.Mutex
	rotations   = map[rotationKey]*rotation{}
)

func rotationOf(key rotationKey) *rotation {
	rotationsMu.Lock()
	defer rotationsMu.Unlock()
	if rotations[key] == nil {
		p := new(op.Program)
		r := &rotation{Function: plan.Function{Key: fmt.Sprint("rotate", key), Program: p}, dst: p.Output("dst", key.format), src: p.Input("src", key.format)}
		r.src.Swapped = true
		r.rows, r.height, r.down = p.Scalar("rows", expr.Int64), p.Scalar("height", expr.Int64), p.Scalar("down", expr.Int64)
		r.width, r.across = p.Scalar("width", expr.Int64), p.Scalar("across", expr.Int64)
		p.Passes = append(p.Passes, lower.PackedLoop("rotate", r.rows, r.width.CeilOver(2), key.index, func(row, column expr.Expr) []op.Effect {
			return r.effects(row, column, key.flat)
		}))
		rotations[key] = r
	}
	return rotations[key]
}

// effects moves the element at a place in the left half of src, and fills that place in dst. With even
// lengths that swaps two elements, and so works in place.
func (r *rotation) effects(row, column expr.Expr, flat bool) []op.Effect {
	t := row.Type
	height, down, width, across := r.height.To(t), r.down.To(t), r.width.To(t), r.across.To(t)
	inMatrix, start := row.Rem(height), row.Mul(width)
	here := start.Add(column)
	rowStart := func(below expr.Expr) expr.Expr {
		if flat {
			return start
		}
		return expr.If(inMatrix.Add(below).Less(height), row.Add(below), row.Add(below).Sub(height)).Mul(width)
	}
	move := func(when, to, from expr.Expr) op.Effect {
		return op.Store(r.dst, to, r.src.AtIf(when, from).Numbers()...).If(when)
	}
	rest := width.Sub(across)
	return []op.Effect{
		move(column.Less(rest), rowStart(down).Add(across).Add(column), here),
		move(column.Less(across), here, rowStart(height.Sub(down)).Add(rest).Add(column)),
	}
}
