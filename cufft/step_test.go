package cufft_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	. "github.com/gpudsp/gpudsp/internal/devtest"
	"github.com/gpudsp/gpudsp/vec"
	"github.com/gpudsp/gpudsp/vec/fuse"
)

type complexExpr = fuse.Expr[complex64]

// loadStep returns a step with a view by column and one by row, and what it makes of x.
func loadStep[T vec.Float](e Env, x []complex128, rows int) (cufft.Option, []complex128) {
	n := len(x) / rows
	window, weights := Samples[float32](1, n)
	offset, offsets := Samples[T](2, rows)
	want := make([]complex128, len(x))
	for i, z := range x {
		want[i] = z*weights[i%n] + offsets[i/n]
	}
	return cufft.WithLoadFunc(func(x fuse.Expr[T]) fuse.Expr[T] {
		return x.Scale(fuse.ByColumn(Upload(e, window).View())).Add(fuse.ByRow(Upload(e, offset).View()))
	}), want
}

// storeStep returns a step with a view by element and the number of the column, and what it makes of the bins.
func storeStep(e Env, bins []complex128, rows int) (func(complexExpr) complexExpr, []complex128) {
	n := len(bins) / rows
	mask, values := Samples[complex64](3, len(bins))
	want := make([]complex128, len(bins))
	for i, z := range bins {
		want[i] = z * values[i] * cmplx.Rect(1, 2*math.Pi*float64(i%n)/8)
	}
	return func(z complexExpr) complexExpr {
		return z.Mul(fuse.Of(Upload(e, mask).View())).Mul(fuse.Phasor(fuse.Column(n).Mul(fuse.Const(0.125))))
	}, want
}

// Each of these checks takes whole buffers, since Oclgrind knows only their bounds.

func checkComplexSteps(e Env, shape []int) {
	const rows = 3
	x := Noise[complex64](4, rows*product(shape))
	load, loaded := loadStep[complex64](e, Widen(x), rows)
	store, want := storeStep(e, times(dftN(loaded, shape, len(shape), +1), 0.5), rows)
	plan := Keep(e, Must(cufft.New[complex64](e.Stream, cufft.Layout{Shape: shape, Batch: rows}, load, cufft.WithStoreFunc(store), cufft.WithScale(1, 0.5))))
	data := Upload(e, x)
	Check(e, plan.Inverse(data, data.View()))
	Matches(e, fmt.Sprint("complex ", shape), Download(e, data), want)
}

func checkRealSteps(e Env, shape []int) {
	const rows = 2
	x, values := Samples[float32](5, rows*product(shape))
	load, loaded := loadStep[float32](e, values, rows)
	store, want := storeStep(e, firstHalves(dftN(loaded, shape, len(shape), -1), shape[len(shape)-1]), rows)
	plan := Keep(e, Must(cufft.NewReal[float32, complex64](e.Stream, cufft.Layout{Shape: shape, Batch: rows}, load, cufft.WithStoreFunc(store))))
	bins := Alloc[complex64](e, len(want))
	Check(e, plan.Forward(bins, Upload(e, x).View()))
	Matches(e, fmt.Sprint("real ", shape), Download(e, bins), want)
}

// checkSpectrum leaves out the last row of the batch.
func checkSpectrum(e Env, shape []int, opts ...cufft.Option) {
	var area cufft.WorkArea
	const rows = 3
	x, values := Samples[[2]int8](6, rows*product(shape))
	load, loaded := loadStep[complex64](e, values, rows)
	store, want := storeStep(e, dftN(loaded, shape, len(shape), -1), rows)
	plan := Keep(e, Must(cufft.NewSpectrum[[2]int8](e.Stream, cufft.Layout{Shape: shape, Batch: rows},
		func(z complexExpr) fuse.Expr[float32] { return store(z).Imag() }, append(opts, load, cufft.WithWorkArea(&area))...)))
	if plan.Backend() == cufft.Auto || plan.WorkSize() != area.Size() {
		e.Errorf("spectrum %v: the backend is %v, and it needs %d bytes of an area of %d", shape, plan.Backend(), plan.WorkSize(), area.Size())
	}
	n := plan.OutputLen() / rows * 2
	for i, z := range want {
		want[i] = complex(imag(z), 0)
	}
	dst := Alloc[float32](e, n)
	Check(e, plan.ForwardRows(dst, Upload(e, x[:n]).View(), 2))
	if err := RelErr(Values(Download(e, dst)), want[:n]); !(err <= Tolerance[complex64]()) {
		e.Errorf("spectrum %v: relative error %.2g", shape, err)
	}
}

func TestSteps(t *testing.T) {
	Computing(t, func(e Env) {
		checkComplexSteps(e, []int{60})
		checkRealSteps(e, []int{30})
		checkSpectrum(e, []int{16})
		if !e.Imported() {
			checkComplexSteps(e, []int{4096})
			checkComplexSteps(e, []int{5, 37})
			checkRealSteps(e, []int{4, 9})
			checkSpectrum(e, []int{6, 4})
			checkSpectrum(e, []int{40, 50}, cufft.WithWorkLimit(40<<10)) // a row at a time
		}
	})
}

// These lengths take the rewrites that apply a map to elements which they then drop, and several sweeps.
func TestStepsStayInBounds(t *testing.T) {
	Oclgrind(t, func(e Env) {
		Shrink(e, 1)
		checkComplexSteps(e, []int{37})
		checkRealSteps(e, []int{37})
		checkRealSteps(e, []int{225})
		checkSpectrum(e, []int{3, 4})
	})
}

func TestStepsInACopy(t *testing.T) {
	ComputingNatively(t, func(e Env) {
		x, values := Samples[float32](1, 2*50)
		load, loaded := loadStep[float32](e, values, 2)
		store, want := storeStep(e, loaded, 2)
		dst := Alloc[complex64](e, len(x))
		Check(e, Keep(e, Must(cufft.NewConverter[complex64, float32](e.Stream, rowsOf(50, 2), load, cufft.WithStoreFunc(store)))).Execute(dst, Upload(e, x).View()))
		Matches(e, "the copy", Download(e, dst), want)
	})
}

func TestStepsCompileForCUDA(t *testing.T) {
	NeedNVRTC(t)
	CUDA(t, func(e Env) {
		load, _ := loadStep[complex64](e, make([]complex128, 64), 2)
		src, dst := Alloc[[2]uint8](e, 64).View(), Alloc[float32](e, 64)
		for _, backend := range []cufft.Backend{cufft.Vendor, cufft.Generated} {
			plan := Keep(e, Must(cufft.NewSpectrum[[2]uint8](e.Stream, rowsOf(32, 2),
				func(z complexExpr) fuse.Expr[float32] { return fuse.Decibels(z.Power()) }, load, cufft.WithBackend(backend))))
			if allocs := Allocs(3, func() { Check(e.T, plan.Forward(dst, src)) }); allocs > 0 && !Race {
				e.Errorf("a call allocates %v times", allocs)
			}
		}
	})
}

func TestBadStepsAreRefused(t *testing.T) {
	CallUnset(t, new(cufft.SpectrumPlan[complex64]))
	ComputingNatively(t, func(e Env) {
		s, l := e.Stream, rowsOf(4, 2)
		memory := Must(gpudsp.Alloc[complex64](s, 8))
		data, four := memory.MutView(), Part(memory.MutView(), 0, 4).View()
		planned := func(opts ...cufft.Option) error { return Err(cufft.New[complex64](s, l, opts...)) }
		adding := func(y complexExpr) func(complexExpr) complexExpr {
			return func(x complexExpr) complexExpr { return x.Add(y) }
		}
		Refused(e, planned(cufft.WithLoadFunc(adding(fuse.ByColumn(data.View())))), gpudsp.ErrLength, "the load step", "ByColumn", "got 8 need 4")
		Refused(e, planned(cufft.WithStoreFunc(adding(fuse.ByRow(four)))), gpudsp.ErrLength, "the store step", "got 4 need 2")
		Refused(e, planned(cufft.WithLoadFunc(adding(fuse.Of(four)))), gpudsp.ErrLength, "not 2 rows of 4")
		Refused(e, planned(cufft.WithLoadFunc(adding(fuse.Phasor(fuse.Column(5))))), gpudsp.ErrLength, "Column")
		Refused(e, planned(cufft.WithLoadFunc(adding(fuse.Of(gpudsp.View[complex64]{})))), gpudsp.ErrInvalid, "view")
		Refused(e, planned(cufft.WithLoadFunc(adding(complexExpr{}))), gpudsp.ErrInvalid)
		Refused(e, planned(cufft.WithLoadFunc[complex64](nil)), gpudsp.ErrInvalid)
		Refused(e, planned(cufft.WithLoadFunc(fuse.Sqrt)), gpudsp.ErrInvalid, "the data is complex")
		conj := cufft.WithLoadFunc(complexExpr.Conj)
		Refused(e, Err(cufft.NewReal[float32, complex64](s, l, conj)), gpudsp.ErrInvalid, "the data is real")
		Refused(e, Err(cufft.New[complex128](s, l, conj)), gpudsp.ErrInvalid, "single precision")
		Refused(e, planned(conj, cufft.WithLoad(cufft.Callback{Name: "f"})), gpudsp.ErrInvalid, "not both")
		Refused(e, Err(cufft.NewSpectrum[complex64](s, l, complexExpr.Power, cufft.WithStoreFunc(complexExpr.Conj))), gpudsp.ErrInvalid, "already")
		Refused(e, Err(cufft.NewSpectrum[complex64](s, l, nil)), gpudsp.ErrInvalid)

		three := adding(fuse.ByColumn(four).Add(fuse.ByColumn(four)).Add(fuse.ByColumn(four)))
		Refused(e, planned(cufft.WithLoadFunc(three), cufft.WithStoreFunc(three)), gpudsp.ErrInvalid, "room for 4")
		Refused(e, Err(cufft.NewPlanar[float32](s, l, cufft.WithLoadFunc(three))), gpudsp.ErrInvalid, "room for 2")

		Refused(e, planned(cufft.WithLoadFunc(func(x complexExpr) complexExpr {
			for range 7 {
				x = x.Div(x)
			}
			return x
		})), gpudsp.ErrInvalid, "50 operations")

		var kept complexExpr
		keeping := cufft.WithLoadFunc(func(x complexExpr) complexExpr { kept = x; return x })
		Refused(e, planned(keeping, cufft.WithStoreFunc(adding(kept))), gpudsp.ErrInvalid, "outside that step")
		Refused(e, planned(cufft.WithStoreFunc(func(complexExpr) complexExpr { return kept })), gpudsp.ErrInvalid, "outside that step")
		Refused(e, fuse.Eval(s, data, kept), gpudsp.ErrInvalid, "outside that step")

		plan, other := Keep(e, Must(cufft.New[complex64](s, l, cufft.WithLoadFunc(three)))), Alloc[complex64](e, 8)
		Refused(e, plan.Forward(data, other.View()), gpudsp.ErrOverlap, "step")
		Check(e, plan.Forward(other, data.View()))
		Check(e, memory.Close())
		Refused(e, plan.Forward(other, other.View()), gpudsp.ErrClosed)
		Refused(e, planned(cufft.WithLoadFunc(three)), gpudsp.ErrClosed)
	})
}
