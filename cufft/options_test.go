package cufft_test

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

func rowsOf(n, batch int) cufft.Layout { return cufft.Layout{Shape: []int{n}, Batch: batch} }

func TestBadOptions(t *testing.T) {
	Each(t, func(e Env) {
		for text, opt := range map[string]cufft.Option{
			"finite": cufft.WithScale(1, math.Inf(1)), "NaN": cufft.WithScale(math.NaN(), 1),
			"integer input": cufft.WithCentre(1), "real plans": cufft.WithPadding(), "work area": cufft.WithWorkArea(nil),
			"work limit":   cufft.WithWorkLimit(-1),
			"identifier":   cufft.WithLoad(cufft.Callback{Name: "f(); evil"}),
			"zero byte":    cufft.WithStore(cufft.Callback{Name: "f", Source: "\x00"}),
			"ScratchBytes": cufft.WithLoad(cufft.Callback{Name: "f", ScratchBytes: 65}),
		} {
			Refused(e, Err(cufft.NewC2CBatch(e.Stream, 8, 1, opt)), gpudsp.ErrInvalid, text)
		}
		Refused(e, Err(cufft.NewConverter[float32, complex64](e.Stream, rowsOf(8, 1))), gpudsp.ErrInvalid, "real")
	})
}

func TestAnAbsentBackendIsRefused(t *testing.T) {
	Computing(t, func(e Env) {
		if !e.OnCUDA() {
			backend := map[bool]cufft.Backend{false: cufft.Generated, true: cufft.Vendor}[e.Imported()]
			Refused(e, Err(cufft.NewC2CBatch(e.Stream, 8, 1, cufft.WithBackend(backend))), errors.ErrUnsupported, backend.String())
		}
	})
}

func TestAutoChooses(t *testing.T) {
	Each(t, func(e Env) {
		if e.Imported() { // which has no library
			if got := Keep(e, Must(cufft.NewC2CBatch(e.Stream, 1023, 8))).Backend(); got != cufft.Generated {
				e.Errorf("got %v", got)
			}
			return
		}
		fast := cufft.Vendor
		if e.Kind != "cpu" {
			NeedNVRTC(e)
			fast = cufft.Generated
		}
		for _, c := range []struct {
			n, batch int
			want     cufft.Backend
		}{{1023, 8192, fast}, {1023, 8, cufft.Vendor}, {4096, 4096, cufft.Vendor}, {37 * 31, 8, cufft.Vendor}} {
			if got := Keep(e, Must(cufft.NewC2CBatch(e.Stream, c.n, c.batch))).Backend(); got != c.want {
				e.Errorf("%d x %d: got %v, want %v", c.n, c.batch, got, c.want)
			}
		}
		if e.StandIn == nil { // which has no real transforms
			if got := Keep(e, Must(cufft.NewReal[float32, complex64](e.Stream, rowsOf(1023, 8192)))).Backend(); got != fast {
				e.Errorf("a real plan: got %v", got)
			}
		} else {
			e.Setenv("GPUDSP_CUDA_LIBS", e.StandIn.Dir)
			if got := Keep(e, Must(cufft.NewC2CBatch(e.Stream, 1023, 8192))).Backend(); got != cufft.Vendor {
				e.Errorf("without NVRTC: got %v", got)
			}
			Refused(e, Err(cufft.NewC2CBatch(e.Stream, 1023, 8192, cufft.WithBackend(cufft.Generated))), nil, "libnvrtc")
		}
	})
}

func TestEveryByteConvertsExactly(t *testing.T) {
	Computing(t, func(e Env) {
		in := make([][2]uint8, 256)
		for i := range in {
			in[i] = [2]uint8{uint8(i), uint8(255 - i)}
		}
		for centre, opts := range map[float32][]cufft.Option{127.5: nil, 127.4: {cufft.WithCentre(127.4)}, 128: {cufft.WithCentre(128)}} {
			const scale = 1 / 127.5
			dst := Alloc[complex64](e, 256)
			Check(e, Keep(e, Must(cufft.NewConverter[complex64, [2]uint8](e.Stream, rowsOf(256, 1), append(opts, cufft.WithScale(scale, 1))...))).Execute(dst, Upload(e, in).View()))
			for i, got := range Download(e, dst) {
				if want := complex((float32(i)-centre)*scale, (float32(255-i)-centre)*scale); got != want {
					e.Fatalf("centre %v: byte %d gives %v, want %v", centre, i, got, want)
				}
			}
		}
	})
}

func TestConvertersAndPlanesCheckOverlaps(t *testing.T) {
	Computing(t, func(e Env) {
		all := Upload(e, []float32{1, 2, 3, 4, 5, 6, 7, 8})
		a, b, between := Part(all, 0, 4), Part(all, 4, 8), Part(all, 2, 6)
		scale := Keep(e, Must(cufft.NewConverter[float32, float32](e.Stream, rowsOf(4, 1), cufft.WithScale(2, 1))))
		Refused(e, scale.Execute(a, between.View()), gpudsp.ErrOverlap)
		widen := Keep(e, Must(cufft.NewConverter[complex64, float32](e.Stream, rowsOf(4, 1))))
		Refused(e, widen.Execute(Must(gpudsp.ReinterpretMut[complex64](all)), a.View()), gpudsp.ErrOverlap)
		plan, both := Keep(e, Must(cufft.NewPlanar[float32](e.Stream, rowsOf(4, 1)))), cufft.MutPlanes[float32]{Re: a, Im: b}
		Refused(e, plan.Forward(cufft.MutPlanes[float32]{Re: a, Im: a}, both.View()), gpudsp.ErrOverlap, "dst.Re")
		Refused(e, plan.Inverse(both, cufft.Planes[float32]{Re: a.View(), Im: between.View()}), gpudsp.ErrOverlap)
		Refused(e, plan.Forward(both, cufft.Planes[float32]{Re: a.View(), Im: all.View()}), gpudsp.ErrLength, "src.Im", "got 8 need 4")
		Check(e, scale.Execute(b, b.View()))
		if got := Download(e, all); !slices.Equal(got, []float32{1, 2, 3, 4, 10, 12, 14, 16}) {
			e.Errorf("got %v", got)
		}
	})
}

// A prime length needs a work area on a GPU.
func TestWorkLimitSplitsTheBatch(t *testing.T) {
	if !OnGPU {
		Shrink(t, 1)
	}
	Queuing(t, func(e Env) {
		n, batch := Size(131, 10007), 50
		whole := Keep(e, Must(cufft.NewC2CBatch(e.Stream, n, batch))).WorkSize()
		if whole == 0 {
			e.Skip("this length needs no work area here")
		}
		plan := Keep(e, Must(cufft.NewC2CBatch(e.Stream, n, batch, cufft.WithWorkLimit(whole/6))))
		if plan.WorkSize() < 1 || plan.WorkSize() > whole/6 {
			e.Errorf("the work area is %d bytes, with a limit of %d", plan.WorkSize(), whole/6)
		}
		in := make([]complex64, n*batch)
		want := make([]complex128, n*batch)
		for row := range batch {
			copy(in[row*n:], Tone(n, row))
			want[row*n+row] = complex(float64(n), 0)
		}
		data := Upload(e, in)
		Check(e, plan.Forward(data, data.View()))
		Matches(e, "spectra", Download(e, data), want)
		Refused(e, Err(cufft.NewC2CBatch(e.Stream, n, batch, cufft.WithWorkLimit(100))), gpudsp.ErrOutOfMemory, "limit is 100")
	})
}

// Planar plans with a scale hand their rows on through the work area, wherever a library does the transform or it takes several passes.
func TestPlansShareAWorkArea(t *testing.T) {
	Shrink(t, 1)
	Computing(t, func(e Env) {
		var area cufft.WorkArea
		var plans []*cufft.PlanarPlan[float32]
		var data []cufft.MutPlanes[float32]
		lengths := []int{1000, 4000, 2000}
		for _, n := range lengths {
			s := e.NewStream()
			plans = append(plans, Must(cufft.NewPlanar[float32](s, rowsOf(n, 1), cufft.WithScale(1, 0.5), cufft.WithWorkArea(&area))))
			data = append(data, cufft.MutPlanes[float32]{Re: Upload(e, slices.Repeat([]float32{1}, n)), Im: Alloc[float32](e, n)})
			Busy(e, s)
		}
		if area.Size() < 8*4000 || area.Size() != plans[1].WorkSize() || plans[0].WorkSize() >= area.Size() {
			e.Errorf("the area has %d bytes, for plans that need %d and %d", area.Size(), plans[0].WorkSize(), plans[1].WorkSize())
		}
		for i, plan := range plans {
			Check(e, errors.Join(plan.Forward(data[i], data[i].View())))
		}
		for i, n := range lengths {
			want := make([]complex128, n)
			want[0] = complex(float64(n), 0)
			if err := RelErr(Values(Download(e, data[i].Re)), want); !(err < 1e-5) || area.Size() == 0 {
				e.Errorf("n = %d: relative error %.2g, with an area of %d bytes", n, err, area.Size())
			}
			Check(e, errors.Join(plans[i].Close(), plans[i].Close()))
		}
		if area.Size() != 0 {
			e.Errorf("%d bytes outlive the last plan", area.Size())
		}
	})
}

// Every method of every plan type, nil and zero, with zero arguments.
func TestUnsetPlans(t *testing.T) {
	plans := []any{
		new(cufft.Plan[complex64]), new(cufft.Plan[complex128]), new(cufft.RealPlan[float32, complex64]), new(cufft.IQPlan[[2]int8, complex64]),
		new(cufft.PlanarPlan[float32]), new(cufft.Converter[complex64, complex64]), new(cufft.Interleaver[float32, complex64]),
	}
	for _, plan := range plans {
		CallUnset(t, plan)
		for _, other := range plans {
			if plan != other && reflect.TypeOf(plan).ConvertibleTo(reflect.TypeOf(other)) {
				t.Errorf("%T converts to %T", plan, other)
			}
		}
	}
	if got := fmt.Sprint(cufft.Auto, cufft.Vendor, cufft.Generated, cufft.Backend(9), cufft.Direction(0)); got != "auto vendor generated Backend(9) Direction(0)" {
		t.Errorf("got %q", got)
	}
}

// No rule tells which is the faster at this length, so the first plan times both. Either may win.
func TestAutoTimesACloseCall(t *testing.T) {
	CUDA(t, func(e Env) {
		NeedNVRTC(e)
		const n, batch = 1024 * 3, 700
		plan, x := Keep(e, Must(cufft.NewC2CBatch(e.Stream, n, batch))), Noise[complex64](1, n)
		data := Upload(e, x)
		Check(e, plan.ExecuteRows(data, data.View(), cufft.Forward, 1))
		if e.StandIn == nil {
			Matches(e, "the spectrum", Download(e, data), DFT(x, -1))
		} else if calls := e.StandIn.Calls("cufftExecC2C"); calls < 15 {
			e.Errorf("cuFFT ran %d times", calls)
		}
	})
}
