package fuse_test

import (
	"math"
	"os"
	"slices"
	"testing"

	"github.com/gpudsp/gpudsp"
	. "github.com/gpudsp/gpudsp/internal/devtest"
	"github.com/gpudsp/gpudsp/vec"
	"github.com/gpudsp/gpudsp/vec/fuse"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

// horner returns the polynomial with the given coefficients, from the highest power down.
func horner(x fuse.Expr[float32], coefficients ...float32) fuse.Expr[float32] {
	sum := fuse.Const(coefficients[0])
	for _, c := range coefficients[1:] {
		sum = sum.Mul(x).Add(fuse.Const(c))
	}
	return sum
}

// The first ten constants are arguments, and the others are compiled in.
func TestEachConstantCounts(t *testing.T) {
	Computing(t, func(e Env) {
		x, dst := fuse.Of(Upload(e, []float32{2}).View()), Alloc[float32](e, 1)
		for _, place := range []int{0, 9, 10, 11} {
			coefficients := make([]float32, 12)
			coefficients[place] = 1
			Check(e, fuse.Eval(e.Stream, dst, horner(x, coefficients...)))
			if got, want := Download(e, dst)[0], float32(int(1)<<(11-place)); got != want {
				e.Errorf("with coefficient %d: got %v, want %v", place, got, want)
			}
		}
	})
}

func TestOtherViewsAndConstantsShareAKernel(t *testing.T) {
	NeedNVRTC(t)
	Queuing(t, func(e Env) {
		var x fuse.Expr[complex64]
		var dst gpudsp.MutView[complex64]
		for n := 1; n <= 3; n++ {
			dst = Alloc[complex64](e, 10*n)
			level := fuse.Exp(fuse.Log(fuse.Sqrt(fuse.Of(dst.View()).Angle())))
			x = fuse.IfLess(level, fuse.Const(float32(n)), fuse.Phasor(fuse.Column(n)), fuse.OfIQ(Alloc[[2]int16](e, 10*n).View()))
			Check(e, fuse.Eval(e.Stream, dst, x))
		}
		if e.StandIn != nil && e.StandIn.Calls("cuModuleLoadDataEx") != 1 {
			e.Errorf("it loaded %d modules", e.StandIn.Calls("cuModuleLoadDataEx"))
		}
		if allocs := Allocs(5, func() { Check(e.T, fuse.Eval(e.Stream, dst, x)) }); allocs > 0 && !Race {
			e.Errorf("a call allocates %v times", allocs)
		}
	})
}

// Each step uses the one before it twice, so as a tree this would have 2¹⁹⁹ nodes.
func TestTheLargestExpression(t *testing.T) {
	Computing(t, func(e Env) {
		data := Upload(e, []float32{0x1p-100, -0x1p-120})
		x := fuse.Of(data.View())
		for range 199 {
			x = x.Add(x)
		}
		Check(e, fuse.Eval(e.Stream, data, x))
		if got := Download(e, data); !slices.Equal(got, []float32{0x1p99, -0x1p79}) {
			e.Errorf("got %v", got)
		}
		Refused(e, fuse.Eval(e.Stream, data, x.Add(x)), gpudsp.ErrInvalid, "200 operations")
	})
}

func TestMisuseIsRefused(t *testing.T) {
	Each(t, func(e Env) {
		s, values := e.Stream, []float32{1, 2, 3, 4, 5, 6}
		dst, other := Upload(e, values), Alloc[float32](e, 6)
		first := func(n int) gpudsp.View[float32] { return Part(other, 0, n).View() }
		x := fuse.Of(first(6))
		for _, c := range []struct {
			x    fuse.Expr[float32]
			kind error
			text string
		}{
			{fuse.Expr[float32]{}, gpudsp.ErrInvalid, "fuse: eval: the expression is nil"},
			{x.Add(fuse.Expr[complex64]{}.Abs()), gpudsp.ErrInvalid, "a part of the expression"},
			{fuse.ByRow(gpudsp.View[float32]{}), gpudsp.ErrInvalid, "view"},
			{fuse.Const(float32(math.NaN())), gpudsp.ErrInvalid, "finite"},
			{horner(x, append(make([]float32, 20), float32(math.Inf(-1)))...), gpudsp.ErrInvalid, "finite"},
			{horner(x, make([]float32, 1<<16)...), gpudsp.ErrInvalid, "200 operations"},
			{x.Add(fuse.Of(first(6))).Add(fuse.Of(first(6))).Add(fuse.Of(first(6))).Add(fuse.Of(first(6))), gpudsp.ErrInvalid, "4 views"},
			{fuse.Of(first(5)), gpudsp.ErrLength, "got 5 need 6"},
			{fuse.ByColumn(first(4)), gpudsp.ErrLength, "whole rows"},
			{fuse.ByRow(first(4)), gpudsp.ErrLength, "equal rows"},
			{fuse.ByRow(first(0)), gpudsp.ErrLength, "equal rows"},
			{fuse.ByRow(first(3)).Add(fuse.ByColumn(first(3))), gpudsp.ErrLength, "not 3 rows of 3"},
			{fuse.ByColumn(first(2)).Add(fuse.Column(3)), gpudsp.ErrLength, "got 2 need 3"},
			{fuse.Column(2).Add(fuse.Column(3)), gpudsp.ErrLength, "both"},
			{fuse.Column(-1), gpudsp.ErrLength, "Column"},
			{fuse.Column(math.MaxInt), gpudsp.ErrLength, "Column"},
			{fuse.ByColumn(dst.View()), gpudsp.ErrOverlap, "ByColumn"},
			{fuse.ByRow(Part(dst, 4, 6).View()), gpudsp.ErrOverlap, "ByRow"},
		} {
			Refused(e, fuse.Eval(s, dst, c.x), c.kind, c.text)
		}
		Refused(e, fuse.Sum(s, dst, fuse.ByRow(first(6))), gpudsp.ErrInvalid, "length of a row")
		Refused(e, fuse.ArgMax(s, Alloc[vec.Peak](e, 2), x.Add(fuse.Column(2))), gpudsp.ErrLength, "not 2 rows of 2")
		Refused(e, fuse.Eval(nil, dst, x), gpudsp.ErrInvalid, "stream")
		Check(e, fuse.Eval(s, Part(dst, 0, 0), fuse.Column(3)))
		if !slices.Equal(Download(e, dst), values) {
			e.Error("a refused call wrote something")
		}
	})
}
