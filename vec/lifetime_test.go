package vec_test

import (
	"math"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cuda"
	"github.com/gpudsp/gpudsp/internal/core"
	. "github.com/gpudsp/gpudsp/internal/devtest"
	"github.com/gpudsp/gpudsp/vec"
)

func TestMisuseIsRefused(t *testing.T) {
	Each(t, func(e Env) {
		s, values := e.Stream, []float32{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}
		x, y, z := Upload(e, values), Upload(e, values), Alloc[complex64](e, 12)
		part := func(lo, hi int) gpudsp.View[float32] { return Part(x, lo, hi).View() }
		Refused(e, vec.Add(s, x, x.View(), part(0, 11)), gpudsp.ErrLength, "vec: add: b", "got 11 need 12")
		Refused(e, vec.Power(s, Part(x, 0, 0), z.View()), gpudsp.ErrLength, "src")
		Refused(e, vec.MulRows(s, y, y.View(), part(0, 5)), gpudsp.ErrLength, "whole rows of the 5 that window")
		Refused(e, vec.MulRows(s, y, y.View(), part(0, 0)), gpudsp.ErrLength)
		Refused(e, vec.Sum(s, Part(y, 0, 5), x.View()), gpudsp.ErrLength, "src has 12 elements", "5 equal rows")
		Refused(e, vec.Sum(s, Part(y, 0, 0), x.View()), gpudsp.ErrLength)
		Refused(e, vec.Mean(s, y, part(0, 0)), gpudsp.ErrLength, "no elements")
		Refused(e, vec.FFTShift(s, y, x.View(), 5), gpudsp.ErrLength, "rows of 5")
		Refused(e, vec.FFTShift(s, y, x.View(), 0), gpudsp.ErrLength)
		Refused(e, vec.FFTShift(s, y, part(0, 6), 6), gpudsp.ErrLength, "dst")
		Refused(e, vec.FFTShift2(s, y, x.View(), math.MaxInt, 2), gpudsp.ErrLength, "matrices")
		Refused(e, vec.IFFTShift2(s, y, x.View(), -2, -2), gpudsp.ErrLength)

		Refused(e, vec.Add(s, Part(x, 0, 6), part(0, 6), part(1, 7)), gpudsp.ErrOverlap, "dst overlaps b")
		Refused(e, vec.MulRows(s, x, y.View(), x.View()), gpudsp.ErrOverlap, "window")
		Refused(e, vec.Power(s, Part(x, 0, 6), Must(gpudsp.Reinterpret[complex64](x.View()))), gpudsp.ErrOverlap)
		Refused(e, vec.Sum(s, x, x.View()), gpudsp.ErrOverlap)
		Refused(e, vec.FFTShift(s, x, x.View(), 3), gpudsp.ErrOverlap)
		Refused(e, vec.FFTShift2(s, x, x.View(), 3, 4), gpudsp.ErrOverlap)

		Refused(e, vec.Scale(s, x, x.View(), inf), gpudsp.ErrInvalid, "finite")
		Refused(e, vec.Convert(s, z, x.View(), nan), gpudsp.ErrInvalid, "finite")
		Refused(e, vec.Convert(s, x, z.View(), 1), gpudsp.ErrInvalid, "complex")
		Refused(e, vec.Decibels(nil, x, x.View()), gpudsp.ErrInvalid, "stream")
		Refused(e, vec.Decibels(s, x, gpudsp.View[float32]{}), gpudsp.ErrInvalid, "view")
		Refused(e, vec.FFTShift(s, gpudsp.MutView[float32]{}, gpudsp.View[float32]{}, 2), gpudsp.ErrInvalid, "view")

		gone, stopped := Must(gpudsp.Alloc[float32](s, 12)), e.NewStream()
		Check(e, gone.Close())
		Check(e, stopped.Close())
		Refused(e, vec.Mul(s, x, x.View(), gone.View()), gpudsp.ErrClosed)
		Refused(e, vec.Sum(stopped, y, x.View()), gpudsp.ErrClosed)
		if e.Kind != "cpu" {
			_, other := Open(e, "cpu")
			Refused(e, vec.Magnitude(other, x, x.View()), gpudsp.ErrWrongDevice)
		}
		if !slices.Equal(Download(e, x), values) || !slices.Equal(Download(e, y), values) {
			e.Error("a refused call wrote something")
		}
	})
}

// someCalls makes a call of each kind, of which the last needs scratch memory.
func someCalls(e Env) func(s *gpudsp.Stream) error {
	x, y, sums := Alloc[complex64](e, 6000), Alloc[float32](e, 6000), Alloc[complex64](e, 2)
	return func(s *gpudsp.Stream) error {
		for _, err := range [...]error{vec.Power(s, y, x.View()), vec.FFTShift(s, x, x.View(), 60), vec.Sum(s, sums, x.View())} {
			if err != nil {
				return err
			}
		}
		return nil
	}
}

func TestWarmCallsAllocateNothing(t *testing.T) {
	NeedNVRTC(t)
	Each(t, func(e Env) {
		calls := someCalls(e)
		if allocs := Allocs(20, func() { Check(e.T, calls(e.Stream)) }); allocs > 0 && !Race {
			e.Errorf("three calls allocate %v times", allocs)
		}
	})
}

// The stand-in runs no kernel, so this shows that NVRTC takes each kind, and that the launches fit.
func TestEachKindOfKernelCompilesForCUDA(t *testing.T) {
	NeedNVRTC(t)
	CUDA(t, func(e Env) {
		s, x, y := e.Stream, Alloc[complex64](e, 6000), Alloc[float32](e, 6000)
		Check(e, vec.Angle(s, y, x.View()))
		Check(e, vec.Decibels(s, y, y.View()))
		Check(e, vec.MulRows(s, x, x.View(), Part(y, 0, 60).View()))
		Check(e, vec.Convert(s, Alloc[[2]uint8](e, 6000), x.View(), 1))
		for _, rows := range []int{2, 200, 2000} {
			Check(e, vec.ArgMax(s, Alloc[vec.Peak](e, rows), y.View()))
		}
		Check(e, vec.Mean(s, Alloc[complex64](e, 200), x.View()))
	})
}

func TestStreamsShareKernelsAndDoNotWaitForEachOther(t *testing.T) {
	NeedNVRTC(t)
	CUDA(t, func(e Env) {
		if e.StandIn == nil {
			e.Skip("counts the stand-in's calls")
		}
		other := e
		other.Stream = e.NewStream()
		first, second := someCalls(e), someCalls(other)
		Check(e, first(e.Stream))
		loads := e.StandIn.Calls("cuModuleLoadDataEx")
		for range 3 {
			Check(e, second(other.Stream))
			Check(e, first(e.Stream))
		}
		if more, waits := e.StandIn.Calls("cuModuleLoadDataEx")-loads, e.StandIn.Calls("cuStreamWaitEvent"); loads == 0 || more > 0 || waits > 0 {
			e.Errorf("the first stream loaded %d modules, the second %d, and they waited %d times", loads, more, waits)
		}
		Check(e, first(other.Stream))
		if e.StandIn.Calls("cuStreamWaitEvent") == 0 {
			e.Error("work on the same memory did not wait")
		}
	})
}

// The calls compile during the capture. The graph then outlives their place in the cache, and the capture's scratch memory.
func TestCapture(t *testing.T) {
	NeedNVRTC(t)
	set(t, &core.MaxCached, 1)
	CUDA(t, func(e Env) {
		const n = 5000
		x, sum := Upload(e, slices.Repeat([]float32{1}, n)), Alloc[float32](e, 1)
		graph := Keep(e, Must(cuda.Capture(e.Device, func(s *gpudsp.Stream) error {
			Check(e, vec.Scale(s, x, x.View(), 2))
			Refused(e, vec.Scale(e.Stream, x, x.View(), 2), cuda.ErrCapture)
			return vec.Sum(s, sum, x.View())
		})))
		Check(e, vec.Scale(e.Stream, x, x.View(), 3))
		Check(e, graph.Replay(e.Stream))
		Check(e, graph.Replay(e.Stream))
		if got := Download(e, sum)[0]; got != 12*n && e.StandIn == nil {
			e.Errorf("got %v, want %v", got, 12*n)
		}
	})
}

func TestALostDeviceReleasesItsKernels(t *testing.T) {
	Toolkit(t, "CUDA_PATH") // the stand-in looks for NVRTC only there
	standIn := NewStandIn(t)
	func() {
		s := Must(Must(gpudsp.Open("cuda")).NewStream())
		Check(t, vec.Sum(s, Must(gpudsp.Alloc[complex64](s, 2)).MutView(), Must(gpudsp.Alloc[complex64](s, 6000)).View()))
		if standIn.Leaks() == "" {
			t.Error("the stand-in counts nothing")
		}
		runtime.KeepAlive(s)
	}()
	if !Collected(func() bool { return standIn.Leaks() == "" }) {
		t.Errorf("still held: %s", standIn.Leaks())
	}
}

// With room for one kernel, the goroutines keep dropping each other's from the cache. Two share each stream.
func TestConcurrentCalls(t *testing.T) {
	set(t, &core.MaxCached, 1)
	ComputingNatively(t, func(e Env) {
		var all sync.WaitGroup
		streams := []*gpudsp.Stream{e.Stream, e.NewStream()}
		for worker := range 4 {
			s, n := streams[worker%2], 3000<<worker
			x, sum := Upload(e, slices.Repeat([]float32{1}, n)), Alloc[float32](e, 1)
			all.Go(func() {
				for round := range 50 {
					Must(0, vec.Add(s, x, x.View(), x.View()))
					Must(0, vec.Sum(s, sum, x.View()))
					if got, want := Must(gpudsp.Download(s, sum.View()))[0], float32(math.Ldexp(float64(n), round+1)); got != want {
						e.Errorf("round %d: got %v, want %v", round, got, want)
						return
					}
				}
			})
		}
		all.Wait()
	})
}
