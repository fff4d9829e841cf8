package cufft_test

import (
	"errors"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	. "github.com/gpudsp/gpudsp/internal/devtest"
	"github.com/gpudsp/gpudsp/internal/sweep"
)

// Both are called f, and define macros with names that generated code uses.
const (
	loadSource = `#define row 0
#define value 0
template <class V> __device__ V f(V x, size_t r, size_t i, const float* window, float* scratch) {
  volatile float* kept = scratch;
  kept[4] = window[i] + r;
  return {x.x * kept[4], x.y * kept[4]};
}`
	storeSource = `#define index 0
template <class V> __device__ V f(V x, size_t r, size_t i, int* calls, void*) {
  atomicAdd(calls + i, 1 + r);
  return {x.y, x.x + i % 1009};  // a large i would round x.x away
}`
)

// callbackTrial holds both callbacks, for three rows of n.
type callbackTrial struct {
	Env
	n      int
	window []complex128
	calls  gpudsp.MutView[int32]
	opts   []cufft.Option
}

func newCallbackTrial(e Env, n int, opts ...cufft.Option) callbackTrial {
	window, values := Samples[float32](2, n)
	c := callbackTrial{Env: e, n: n, window: values, calls: Alloc[int32](e, n)}
	c.opts = append([]cufft.Option{
		cufft.WithScale(0.5, 0.25),
		cufft.WithLoad(cufft.Callback{Source: loadSource, Name: "f", Data: Upload(e, window).View().Use(), ScratchBytes: 20}),
		cufft.WithStore(cufft.Callback{Source: storeSource, Name: "f", Data: c.calls.Use()}),
	}, opts...)
	return c
}

func (c callbackTrial) check(what string, got, in []complex128, shape []int, dir cufft.Direction) {
	c.Helper()
	if c.StandIn != nil {
		return // it compiles them, and runs nothing
	}
	for i := range in {
		in[i] *= c.window[i%c.n] + complex(float64(i/c.n), 0)
	}
	want := times(dftN(in, shape, len(shape), int(dir)), map[cufft.Direction]float64{cufft.Forward: 0.5, cufft.Inverse: 0.25}[dir])
	for i, z := range want {
		got[i] -= complex(0, float64(i%c.n%1009))
		want[i] = complex(imag(z), real(z))
	}
	if e := RelErr(got, want); !(e < 2e-5) {
		c.Errorf("%s, n = %d: relative error %.2g", what, c.n, e)
	}
	for i, calls := range Download(c.Env, c.calls) {
		if calls != 1+2+3 {
			c.Fatalf("%s, n = %d: element %d was not stored once in each row: %d", what, c.n, i, calls)
		}
	}
}

// The line alone fits in shared memory, but not beside the callback's scratch memory.
func TestAGeneratedPlanMakesRoomForScratch(t *testing.T) {
	CUDA(t, func(e Env) {
		NeedNVRTC(e)
		n := e.Device.Info().SharedMemory/8 - 2
		for !sweep.Smooth(n) {
			n--
		}
		load := cufft.Callback{Source: loadSource, Name: "f", Data: Alloc[float32](e, n).View().Use(), ScratchBytes: 64}
		Keep(e, Must(cufft.NewC2CBatch(e.Stream, n, 1, cufft.WithLoad(load), cufft.WithBackend(cufft.Generated))))
	})
}

func TestCallbacksAtEveryLength(t *testing.T) {
	CUDA(t, func(e Env) {
		NeedNVRTC(e)
		generated := cufft.WithBackend(cufft.Generated)
		for _, c := range []struct {
			shape []int
			opts  []cufft.Option
		}{
			{[]int{1}, nil}, {[]int{1031}, nil}, {[]int{Size(64, 10007)}, nil}, {[]int{Size(100, 65536)}, nil}, {[]int{6, 10}, nil},
			{[]int{Size(62, 16368)}, []cufft.Option{generated}}, {[]int{Size(3, 12), Size(10, 30000)}, []cufft.Option{generated}},
		} {
			n, l := product(c.shape), cufft.Layout{Shape: c.shape, Batch: 3}
			trial, in := newCallbackTrial(e, n, c.opts...), Noise[complex64](1, 3*n)
			data := Upload(e, in)
			Check(e, Keep(e, Must(cufft.New[complex64](e.Stream, l, trial.opts...))).Inverse(data, data.View()))
			trial.check("interleaved", Widen(Download(e, data)), Widen(in), c.shape, cufft.Inverse)

			// A low limit splits the batch, and the callbacks still see its row numbers.
			if n < 1000 {
				c.opts = append(c.opts, cufft.WithWorkLimit(1024+16*n))
			}
			trial = newCallbackTrial(e, n, c.opts...)
			re, x := Samples[float32](3, 3*n)
			planes := cufft.MutPlanes[float32]{Re: Upload(e, re), Im: Alloc[float32](e, 3*n)}
			Check(e, Keep(e, Must(cufft.NewPlanar[float32](e.Stream, l, trial.opts...))).Forward(planes, planes.View()))
			got := Values(Download(e, planes.Re))
			for i, im := range Download(e, planes.Im) {
				got[i] += complex(0, float64(im))
			}
			trial.check("planar", got, x, c.shape, cufft.Forward)
		}
		trial, in := newCallbackTrial(e, 50), Noise[complex128](1, 150)
		dst := Alloc[complex128](e, 150)
		Check(e, Keep(e, Must(cufft.New[complex128](e.Stream, rowsOf(50, 3), trial.opts...))).Forward(dst, Upload(e, in).View()))
		trial.check("double", Download(e, dst), in, []int{50}, cufft.Forward)
	})
}

func TestBadCallbacks(t *testing.T) {
	Each(t, func(e Env) {
		buffer := Must(gpudsp.Alloc[complex64](e.Stream, 8))
		data := buffer.MutView()
		plan := func(parameter string, data gpudsp.Use) (*cufft.Plan[complex64], error) {
			source := "\n__device__ float2 f(float2 x, size_t, size_t, " + parameter + ", void*) { return x; }"
			return cufft.NewC2CBatch(e.Stream, 8, 1, cufft.WithLoad(cufft.Callback{Source: source, Name: "f", Data: data}))
		}
		if !e.OnCUDA() {
			Refused(e, Err(plan("void*", data.Use())), errors.ErrUnsupported, "callbacks")
			return
		}
		NeedNVRTC(e)
		Refused(e, Err(plan("float2*", data.View().Use())), nil, "must point to const")
		Refused(e, Err(plan("const float*", data.Use())), nil, "another size")
		Refused(e, Err(plan("nonsense*", data.Use())), nil, "load.cu(2)", "nonsense")
		load := cufft.WithLoad(cufft.Callback{Name: "f", Source: "__device__ float2 f(float2 x, size_t, size_t, void*, void*) { return x; }"})
		Refused(e, Err(cufft.NewC2CBatch(e.Stream, 37, 1, load, cufft.WithBackend(cufft.Generated))), errors.ErrUnsupported, "callbacks", "prime")
		p, other := Keep(e, Must(plan("const void*", data.View().Use()))), Alloc[complex64](e, 8)
		Refused(e, p.Forward(data, other.View()), gpudsp.ErrOverlap, "callback")
		Check(e, errors.Join(p.Forward(other, data.View()), buffer.Close()))
		Refused(e, p.Forward(other, other.View()), gpudsp.ErrClosed)
	})
}

func TestCallbackMayNotWriteTheInput(t *testing.T) {
	CUDA(t, func(e Env) {
		NeedNVRTC(e)
		const source = "__device__ float2 f(float2 x, size_t, size_t, float2*, void*) { return x; }"
		both := Alloc[complex64](e, 16)
		plan := Keep(e, Must(cufft.NewC2CBatch(e.Stream, 8, 1, cufft.WithLoad(cufft.Callback{Source: source, Name: "f", Data: Part(both, 0, 8).Use()}))))
		dst := Alloc[complex64](e, 8)
		Refused(e, plan.Forward(dst, Part(both, 7, 15).View()), gpudsp.ErrOverlap, "callback")
		Check(e, plan.Forward(dst, Part(both, 8, 16).View()))
	})
}
