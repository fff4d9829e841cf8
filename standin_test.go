//go:build !gpu

package gpudsp_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cuda"
	"github.com/gpudsp/gpudsp/cufft"
	"github.com/gpudsp/gpudsp/driver"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// The other tests lean on the stand-in's complaints, so it must make them.
func TestStandInCatchesMisuse(t *testing.T) {
	CUDA(t, func(e Env) {
		complains := func(text string) {
			e.Helper()
			if got := e.StandIn.Violations(); !strings.Contains(got, text) {
				e.Errorf("got complaint %q, want %q", got, text)
			}
		}
		cu := RawDriver()
		var p driver.CUdeviceptr
		Refused(e, cu.MemAlloc(&p, 8), driver.CUDA_ERROR_INVALID_CONTEXT)
		complains("no current context")

		b := Must(gpudsp.Alloc[int8](e.Stream, 8))
		Check(e, e.Stream.Borrow(func(l gpudsp.Lease) error { p = driver.CUdeviceptr(l.Pointer(0)); return nil }, b.View().Use()))
		Check(e, e.NewStream().Borrow(func(l gpudsp.Lease) error { return cu.MemsetD8Async(p, 1, 8, driver.CUstream(l.Stream())) }))
		complains("race")
		if leaks := e.StandIn.Leaks(); !strings.Contains(leaks, "1 memory") {
			e.Errorf("got leaks %q", leaks)
		}
		Check(e, b.Close())
		Refused(e, e.Stream.Borrow(func(l gpudsp.Lease) error { return cu.MemFreeAsync(p, driver.CUstream(l.Stream())) }), nil)
		complains("double free")
	})
}

// everything makes each kind of call, and goes on after errors as far as it can.
func everything() error {
	var errs []error
	var opened []io.Closer
	note := func(err error) { errs = append(errs, err) }
	open := func(c io.Closer, err error) io.Closer {
		note(err)
		opened = append(opened, c)
		return c
	}
	const n = 8192
	note(Err(gpudsp.Devices()))
	d := open(gpudsp.Open("cuda")).(*gpudsp.Device)
	s1, s2 := open(d.NewStream()).(*gpudsp.Stream), open(d.NewStream(gpudsp.WithPriority(1))).(*gpudsp.Stream)
	a := open(gpudsp.Upload(s1, Noise[complex64](1, 2*n))).(*gpudsp.DeviceSlice[complex64])
	b := open(gpudsp.Alloc[complex64](s2, 2*n)).(*gpudsp.DeviceSlice[complex64])
	p := open(gpudsp.AllocPinned[complex64](d, 2*n)).(*gpudsp.PinnedSlice[complex64])
	plan := open(cufft.NewC2CBatch(s1, n, 2)).(*cufft.Plan[complex64])
	start := open(s1.Record()).(*gpudsp.Event)
	note(plan.Forward(b.MutView(), a.View()))
	note(gpudsp.Copy(s2, p.MutView(), b.View()))
	note(p.Read(0, n, func([]complex64) error { return nil }))
	low, _ := b.MutView().Slice(0, n)
	shifted, _ := b.View().Slice(1, n+1)
	note(gpudsp.Copy(s2, low, shifted))
	note(plan.ExecuteRows(low, low.View(), cufft.Inverse, 1))
	note(s2.Borrow(func(gpudsp.Lease) error { return nil }, a.View().Use()))
	note(Err(open(s1.Record()).(*gpudsp.Event).Since(start)))
	note(s2.After(start))
	note(Err(gpudsp.Download(s2, b.View())))
	note(Err(d.Memory()))
	note(d.Trim())

	far := open(open(gpudsp.Open("cuda:1")).(*gpudsp.Device).NewStream()).(*gpudsp.Stream)
	note(gpudsp.Transfer(far, open(gpudsp.Alloc[complex64](far, n)).(*gpudsp.DeviceSlice[complex64]).MutView(), s1, low.View()))

	// Both streams have work on these when they are closed.
	note(gpudsp.Copy(s2, p.MutView(), a.View()))
	note(plan.Forward(b.MutView(), a.View()))
	note(s2.Wait(context.Background()))
	note(gpudsp.Copy(s2, p.MutView(), a.View()))
	for _, c := range append([]io.Closer{a, plan, p}, opened...) {
		note(c.Close())
	}
	return errors.Join(errs...)
}

func TestFailingEachDriverCall(t *testing.T) {
	hit := FailEachCall(t, everything)
	for _, call := range []string{
		"cuInit", "cuDevicePrimaryCtxRetain", "cuMemPoolCreate", "cuMemAllocFromPoolAsync", "cuMemFreeAsync", "cuMemHostRegister_v2",
		"cuEventRecord", "cuStreamWaitEvent", "cuStreamSynchronize", "cuMemcpyPeerAsync", "cufftMakePlanMany64", "cufftExecC2C",
	} {
		if len(hit) > 0 && !hit[call] {
			t.Errorf("%s was never made to fail", call)
		}
	}
}

func TestOneStreamPaysForNoEvent(t *testing.T) {
	CUDA(t, func(e Env) {
		p := Must(gpudsp.AllocPinned[complex64](e.Device, 8192))
		b := Must(gpudsp.Alloc[complex64](e.Stream, 8192))
		plan := Must(cufft.NewC2CBatch(e.Stream, 8192, 1))
		for range 3 {
			Check(e, errors.Join(gpudsp.Copy(e.Stream, b.MutView(), p.View()), plan.Forward(b.MutView(), b.View()),
				p.Write(0, 1, func([]complex64) error { return nil })))
		}
		Check(e, errors.Join(b.Close(), plan.Close(), p.Close(), e.Device.Close()))
		if n := e.StandIn.Calls("cuEventCreate"); n != 0 {
			e.Errorf("%d events were made", n)
		}
	})
}

// The stand-in runs only what a wait depends on, so the pinned output shows
// whether the upload to one half waited for the work on the other.
func TestHalvesOfARingDoNotWaitForEachOther(t *testing.T) {
	CUDA(t, func(e Env) {
		upload, work := e.Stream, e.NewStream()
		ring := Must(gpudsp.Alloc[int32](upload, 2))
		in, out := Must(gpudsp.AllocPinned[int32](e.Device, 1)), Must(gpudsp.AllocPinned[int32](e.Device, 1))
		var seen []int32
		Check(e, out.Read(0, 1, func(x []int32) error { seen = x; return nil }))
		half := func(i int32) gpudsp.MutView[int32] { return Must(ring.MutView().Slice(int(i%2), int(i%2)+1)) }
		for i := int32(1); i < 3000; i++ {
			Check(e, in.Write(0, 1, fill([]int32{i})))
			Check(e, errors.Join(gpudsp.Copy(upload, half(i), in.View()), upload.Sync()))
			if want := max(0, i-2); seen[0] != want {
				e.Fatalf("upload %d waited for the work on block %d, want %d", i, seen[0], want)
			}
			Check(e, gpudsp.Copy(work, out.MutView(), half(i).View()))
		}
		if n := e.StandIn.Calls("cuEventCreate"); n > 512 {
			e.Errorf("%d events were made", n)
		}
	})
}

func TestNothingBlocksBehindAStalledStream(t *testing.T) {
	CUDA(t, func(e Env) {
		other := e.NewStream()
		one, both := Must(gpudsp.Alloc[int32](e.Stream, 4)), Must(gpudsp.Alloc[int32](e.Stream, 4))
		Check(e, gpudsp.Clear(other, both.MutView()))
		resume := e.StandIn.Stall()
		var wg sync.WaitGroup
		wg.Go(func() { holds(e, e.Stream, both.View(), make([]int32, 4)) })
		if !Eventually(func() bool { return e.StandIn.Stalled() == 1 }) {
			e.Error("the download did not wait")
		}
		for range 20 {
			ctx, cancel := context.WithTimeout(e.Context(), time.Millisecond)
			Refused(e, other.Wait(ctx), context.DeadlineExceeded)
			cancel()
		}
		if n := e.StandIn.Stalled(); n > 2 {
			e.Errorf("waits that were given up hold %d threads", n-1)
		}
		Check(e, errors.Join(one.Close(), both.Close()))
		resume()
		wg.Wait()
	})
}

func TestForgottenValuesAreReleased(t *testing.T) {
	standIn := NewStandIn(t)
	func() {
		d := Must(gpudsp.Open("cuda"))
		s := Must(d.NewStream())
		b, p := Must(gpudsp.Alloc[complex64](s, 8192)), Must(gpudsp.AllocPinned[complex64](d, 8192))
		Check(t, Must(cufft.NewC2CBatch(Must(d.NewStream()), 8192, 1)).Forward(p.MutView(), b.View()))
		Must(s.Record())
		if standIn.Leaks() == "" {
			t.Error("nothing is open")
		}
		runtime.KeepAlive(d)
	}()
	if !Collected(func() bool { return standIn.Leaks() == "" }) {
		t.Errorf("still open: %s", standIn.Leaks())
	}
}

func TestEveryLaterErrorNamesTheFault(t *testing.T) {
	standIn := NewStandIn(t)
	d := Must(gpudsp.Open("cuda"))
	s := Must(d.NewStream())
	b, plan := Must(gpudsp.Alloc[complex64](s, 8)), Must(cufft.NewC2CBatch(s, 8, 1))
	standIn.Fault(driver.CUDA_ERROR_ILLEGAL_ADDRESS)
	first := plan.Forward(b.MutView(), b.View()) // cuFFT has only a code of its own for it
	Refused(t, first, cufft.Result(6), "exec failed")
	standIn.Fault(driver.CUDA_ERROR_LAUNCH_FAILED)
	for _, err := range []error{
		first, s.Sync(), Err(gpudsp.Alloc[int8](s, 1)), gpudsp.CopyToHost(s, nil, b.View()), Err(d.NewStream()),
		Err(gpudsp.Open("cuda:1")), Err(gpudsp.Open("auto")), b.Close(), plan.Close(), d.Close(),
	} {
		Refused(t, err, gpudsp.ErrFault, "illegal address")
		Refused(t, err, gpudsp.CUDAResult(700))
	}
}

func TestAutoFallsBackOnlyForWhatIsAbsent(t *testing.T) {
	WithoutImports(t)
	fallsBack := func(t *testing.T, texts ...string) {
		t.Helper()
		d, _ := Open(t, "auto")
		if d.Info().Name != "cpu" {
			t.Errorf("auto opened %v", d)
		}
		Refused(t, d.FallbackReason(), nil, texts...)
	}
	broken := func(t *testing.T, kind error, texts ...string) {
		t.Helper()
		err := Err(gpudsp.Open("auto"))
		Refused(t, err, kind, texts...)
		if errors.Is(err, gpudsp.ErrNoDevice) {
			t.Errorf("%v reads as an absent GPU", err)
		}
	}
	t.Run("no driver", func(t *testing.T) {
		t.Setenv("GPUDSP_CUDA_DRIVER", t.TempDir())
		fallsBack(t)
		Refused(t, Err(gpudsp.Open("cuda")), gpudsp.ErrNoDevice)
		if devices := Must(gpudsp.Devices()); len(devices) != 1 {
			t.Errorf("got %v", devices)
		}
	})
	t.Run("no GPU", func(t *testing.T) {
		NewStandIn(t).SetDevices(0)
		fallsBack(t, "no device")
	})
	t.Run("no cuFFT", func(t *testing.T) {
		NewStandIn(t)
		t.Setenv("GPUDSP_CUDA_LIBS", t.TempDir())
		fallsBack(t, "libcufft.so.11", "libcufft.so.12", "install")
		_, s := Open(t, "cuda")
		Refused(t, Err(cufft.NewC2CBatch(s, 8, 1)), nil, "libcufft.so.11", "libcufft.so.12", "GPUDSP_CUDA_LIBS")
		holds(t, s, Must(gpudsp.Upload(s, ramp(3))).View(), ramp(3))
	})
	t.Run("damaged driver", func(t *testing.T) {
		NewStandIn(t)
		dir := t.TempDir()
		Check(t, os.WriteFile(filepath.Join(dir, "libcuda.so.1"), []byte("not a library"), 0o600))
		t.Setenv("GPUDSP_CUDA_DRIVER", dir)
		broken(t, nil, "libcuda.so.1")
	})
	t.Run("unknown code", func(t *testing.T) {
		NewStandIn(t).FailCall(1, 12345)
		broken(t, gpudsp.CUDAResult(12345), "cuInit failed: unknown return code 12345")
	})
	t.Run("old driver", func(t *testing.T) {
		NewStandIn(t).SetVersion(11080)
		broken(t, nil, "11.8", "12.0")
	})
}

func TestEitherReleaseOfCuFFTLoads(t *testing.T) {
	for name, version := range map[string]int{"libcufft.so.11": 12040, "libcufft.so.12": 13000} {
		t.Run(fmt.Sprint(version), func(t *testing.T) {
			standIn := NewStandIn(t)
			standIn.SetVersion(version)
			t.Setenv("GPUDSP_CUDA_LIBS", standIn.Dir)
			Check(t, os.Rename(filepath.Join(standIn.Dir, "libcufft.so.12"), filepath.Join(standIn.Dir, name)))
			_, s := Open(t, "cuda")
			b := Must(gpudsp.Upload(s, []complex64{1, 2}))
			Check(t, Must(cufft.NewC2CBatch(s, 2, 1)).Forward(b.MutView(), b.View()))
			Matches(t, "spectrum", Must(gpudsp.Download(s, b.View())), []complex128{3, -1})
		})
	}
}

// The stand-in runs the newest work first, which is the free.
func TestFreeFollowsEveryStreamThatUsedTheBuffer(t *testing.T) {
	CUDA(t, func(e Env) {
		for _, tc := range []struct {
			readers    int
			lastIsDone bool // so the stream that used it last is not the one to follow
			lost       bool
		}{{1, false, false}, {2, false, false}, {3, false, false}, {2, true, false}, {2, false, true}, {2, true, true}} {
			src := Must(gpudsp.Upload(e.Stream, ramp(4)))
			var copies []gpudsp.MutView[int32]
			var streams []*gpudsp.Stream
			for i := range tc.readers {
				copies, streams = append(copies, Upload(e, make([]int32, 4))), append(streams, Keep(e, e.NewStream()))
				Check(e, gpudsp.Copy(streams[i], copies[i], src.View()))
			}
			if tc.lastIsDone {
				Check(e, streams[tc.readers-1].Sync())
			}
			frees := e.StandIn.Calls("cuMemFreeAsync")
			if !tc.lost {
				Check(e, src.Close())
			}
			if !Collected(func() bool { return e.StandIn.Calls("cuMemFreeAsync") > frees }) {
				e.Errorf("%+v: never freed", tc)
			}
			if violations := e.StandIn.Violations(); violations != "" {
				e.Errorf("%+v: %s", tc, violations)
			}
			for _, c := range copies {
				holds(e, e.Stream, c.View(), ramp(4))
			}
		}
	})
}

func TestClosingAStreamWaitsForItsWork(t *testing.T) {
	CUDA(t, func(e Env) {
		Alloc[int8](e, 1)
		var wg sync.WaitGroup
		resume := e.StandIn.Stall()
		wg.Go(func() { Must(0, e.Stream.Close()) })
		if !Eventually(func() bool { return e.StandIn.Stalled() == 1 }) {
			e.Error("Close did not wait")
		}
		resume()
		wg.Wait()
	})
}

func TestPinnedMemoryLastsToTheEndOfItsScope(t *testing.T) {
	CUDA(t, func(e Env) {
		p := Must(gpudsp.AllocPinned[int8](e.Device, 1))
		var during int
		Check(e, p.Write(0, 1, func([]int8) error {
			defer func() { during = e.StandIn.Calls("cuMemHostUnregister") }()
			return p.Close()
		}))
		if after := e.StandIn.Calls("cuMemHostUnregister"); during != 0 || after != 1 {
			e.Errorf("unpinned %d times in the scope, and %d in all", during, after)
		}
	})
}

func TestTransferBetweenGPUsWaitsForItsSource(t *testing.T) {
	CUDA(t, func(e Env) {
		_, far := Open(e, "cuda:1")
		src, dst := Upload(e, ramp(4)), Must(gpudsp.Alloc[int32](far, 4))
		Check(e, gpudsp.Clear(e.Stream, Part(src, 1, 3)))
		Check(e, gpudsp.Transfer(far, dst.MutView(), e.Stream, src.View()))
		holds(e, far, dst.View(), []int32{1, 0, 0, 4})
	})
}

// No data is shared, so only the plan or the work area orders the two streams. The
// stand-in reports a race when the second runs first.
func TestTransformsTakeTurns(t *testing.T) {
	CUDA(t, func(e Env) {
		const prime = 131 // which needs a work area
		other, area := e.NewStream(), cufft.WithWorkArea(new(cufft.WorkArea))
		shared := Must(cufft.NewC2CBatch(e.Stream, 8, 1))
		for name, plans := range map[string][]*cufft.Plan[complex64]{
			"one plan":      {shared, shared.On(other)},
			"one work area": {Must(cufft.NewC2CBatch(e.Stream, prime, 1, area)), Must(cufft.NewC2CBatch(other, prime, 1, area))},
		} {
			n := plans[0].InputLen()
			for i, b := range []gpudsp.MutView[complex64]{Upload(e, Tone(n, 1)), Upload(e, Tone(n, 2))} {
				Check(e, Keep(e, plans[i]).Forward(b, b.View()))
			}
			Check(e, other.Sync())
			if violations := e.StandIn.Violations(); violations != "" {
				e.Errorf("%s: %s", name, violations)
			}
		}
	})
}

// Each cleanup that waits for the device holds a thread, and Go ends a process that has
// too many. Those that wait must not keep the others from freeing memory.
func TestLostValuesHoldFewThreads(t *testing.T) {
	CUDA(t, func(e Env) {
		const lost = 100
		resume := e.StandIn.Stall()
		defer resume()
		for range lost {
			Check(e, gpudsp.Clear(e.Stream, Must(gpudsp.AllocPinned[int8](e.Device, 1)).MutView()))
		}
		if !Collected(func() bool { return e.StandIn.Stalled() > 0 }) {
			e.Fatal("no cleanup waits")
		}
		for range 5 {
			Must(gpudsp.Alloc[int8](e.Stream, 1))
			if !Collected(func() bool { return Must(e.Device.Memory()).Allocated == 0 }) {
				e.Fatal("a lost buffer is not freed")
			}
		}
		if n := e.StandIn.Stalled(); n > 8 {
			e.Errorf("%d lost values hold %d threads", lost, n)
		}
	})
}

// The graph's cleanup can release its buffer only once the replay is done.
func TestLostGraphWithWorkInFlightMakesRoom(t *testing.T) {
	Filling(t, func(e Env) {
		size := int(e.Device.Info().TotalMemory/2 + 1)
		b := Must(gpudsp.Alloc[uint8](e.Stream, size))
		resume := e.StandIn.Stall()
		Check(e, Must(cuda.Capture(e.Device, func(s *gpudsp.Stream) error { return gpudsp.Clear(s, Part(b.MutView(), 0, 1)) })).Replay(e.Stream))
		Check(e, b.Close())
		go func() {
			defer resume()
			Eventually(func() bool { return e.StandIn.Stalled() == 2 }) // the cleanup and the allocation
		}()
		Check(e, Err(gpudsp.Alloc[uint8](e.Stream, size)))
	})
}

// A copy between ranges that overlap allocates, and the lost buffer is freed through the
// queue on which a capture does that.
func TestLostBufferMakesRoomDuringACapture(t *testing.T) {
	Filling(t, func(e Env) {
		const size = 1 << 20
		b, other := Alloc[uint8](e, size+1), e.NewStream()
		lost := Must(gpudsp.Alloc[uint8](other, int(Must(e.Device.Memory()).Free)-size/2))
		Check(e, other.Close())
		Keep(e, Must(cuda.Capture(e.Device, func(s *gpudsp.Stream) error {
			runtime.KeepAlive(lost)
			lost = nil
			return gpudsp.Copy(s, Part(b, 0, size), Part(b, 1, size+1).View())
		})))
	})
}
