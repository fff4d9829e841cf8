package vulkan_test

import (
	"errors"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cuda"
	"github.com/gpudsp/gpudsp/cufft"
	"github.com/gpudsp/gpudsp/dsp"
	. "github.com/gpudsp/gpudsp/internal/devtest"
	"github.com/gpudsp/gpudsp/vec"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

func randomBytes(seed uint64, n int) []uint8 {
	r, x := Rand(seed), make([]uint8, n)
	for i := range x {
		x[i] = uint8(r.Uint32()) | 1
	}
	return x
}

func TestWhatNeedsCUDAIsUnsupported(t *testing.T) {
	Vulkan(t, func(e Env) {
		Refused(e, Err(cuda.NewOp(e.Device, `extern "C" __global__ void k() {}`, "k", func() {})), errors.ErrUnsupported)
		Refused(e, e.Stream.Borrow(func(gpudsp.Lease) error { panic("called") }, Alloc[int32](e, 4).Use()), errors.ErrUnsupported)
	})
}

// A filter is shared among at most 64 threads here, each of which takes a step for each of its taps.
func TestALongLoopIsRightOrAFault(t *testing.T) {
	NeedVulkan(t)
	Shrink(t, 1)
	d := Must(gpudsp.Open("vulkan"))
	defer d.Close() // it may repeat the fault
	s := Must(d.NewStream())
	src, dst := Must(gpudsp.Upload(s, []float32{1})), Must(gpudsp.Alloc[float32](s, 1))
	for _, steps := range []int{60000, 1 << 16} {
		r := Must(dsp.NewResampler[float32, float32](s, slices.Repeat([]float32{1}, 64*steps), 1, 64*steps, 64*steps))
		ones := Must(gpudsp.Upload(s, slices.Repeat([]float32{1}, 64*steps)))
		err := errors.Join(r.Process(dst.MutView(), ones.View()), r.Process(dst.MutView(), src.View()))
		got, downloadErr := gpudsp.Download(s, dst.View())
		if err = errors.Join(err, downloadErr); err != nil && steps > 65535 {
			Refused(t, err, gpudsp.ErrFault, "lavapipe")
		} else if err != nil || got[0] != float32(64*steps) {
			t.Errorf("%d steps gave %v, and %v", steps, got, err)
		}
	}
}

// After Shrink, a device cannot store single bytes.
func TestNarrowStoresLeaveTheirNeighbours(t *testing.T) {
	test := func(e Env) {
		want := []int8{9, 1, -2, 3, -4, 5, -6, 9, 9}
		b := Upload(e, slices.Repeat([]int8{9}, len(want)))
		Check(e, vec.Convert(e.Stream, Part(b, 1, 7), Upload(e, []float32{1, -2, 3, -4, 5, -6}).View(), 1))
		wide := Upload(e, []int16{9, 9, 9, 9})
		Check(e, vec.Convert(e.Stream, Part(wide, 1, 3), Upload(e, []float32{-300, 400}).View(), 1))
		if got, gotWide := Download(e, b), Download(e, wide); !slices.Equal(got, want) || !slices.Equal(gotWide, []int16{9, -300, 400, 9}) {
			e.Errorf("got %v and %v", got, gotWide)
		}
	}
	Vulkan(t, test)
	Shrink(t, 1)
	Vulkan(t, test)
}

// Transfers go through a stage in pieces of 2 MiB, and Shrink cuts copies and fills into pieces too.
func TestLongTransfersAtOddOffsets(t *testing.T) {
	Shrink(t, 1)
	Vulkan(t, func(e Env) {
		const n = 5<<20 + 77
		want := randomBytes(1, 2*n+5)
		b := Upload(e, want)
		Check(e, gpudsp.Copy(e.Stream, Part(b, n+3, 2*n+3), Part(b, 1, n+1).View()))
		Check(e, gpudsp.Clear(e.Stream, Part(b, 1, n+1)))
		copy(want[n+3:], want[1:n+1])
		clear(want[1 : n+1])
		if !slices.Equal(Download(e, Part(b, 1, len(want))), want[1:]) {
			e.Error("the result differs from that of copy and clear")
		}
	})
}

// A discrete GPU makes this copy with a kernel, which Shrink cuts into many dispatches and batches.
func TestLongCopiesAtWholeWords(t *testing.T) {
	Shrink(t, 1)
	Vulkan(t, checkLongCopy)
}

func checkLongCopy(e Env) {
	const n = 5<<20 + 24
	want := randomBytes(9, 2*n+64)
	b := Upload(e, want)
	Check(e, gpudsp.Copy(e.Stream, Part(b, n+40, 2*n+40), Part(b, 8, n+8).View()))
	if copy(want[n+40:], want[8:n+8]); !slices.Equal(Download(e, b), want) {
		e.Error("the result differs from that of copy")
	}
}

func TestClearAtEveryAlignment(t *testing.T) {
	Vulkan(t, func(e Env) {
		for lo := range 5 {
			for hi := lo; hi < 14; hi++ {
				want := randomBytes(2, 16)
				b := Upload(e, want)
				Check(e, gpudsp.Clear(e.Stream, Part(b, lo, hi)))
				if clear(want[lo:hi]); !slices.Equal(Download(e, b), want) {
					e.Errorf("%d to %d: got %v", lo, hi, Download(e, b))
				}
			}
		}
	})
}

// Each goroutine allocates and frees at random. Buffers that overlapped would spoil each other.
func TestBuffersKeepTheirContents(t *testing.T) {
	Vulkan(t, func(e Env) {
		before := Must(e.Device.Memory())
		var workers sync.WaitGroup
		for seed := range uint64(3) {
			workers.Go(func() {
				var (
					r, s     = Rand(seed), e.NewStream()
					buffers  [12]*gpudsp.DeviceSlice[uint8]
					contents [12][]uint8
				)
				for step := range 300 + len(buffers) {
					i := (step - 300) % len(buffers)
					if step < 300 {
						i = r.IntN(len(buffers))
					}
					if buffers[i] != nil && !slices.Equal(Must(gpudsp.Download(s, buffers[i].View())), contents[i]) {
						e.Errorf("seed %d, step %d: a buffer has changed", seed, step)
					}
					if Must(0, buffers[i].Close()); step < 300 {
						contents[i] = randomBytes(r.Uint64(), 1+r.IntN(1<<r.IntN(20)))
						buffers[i] = Must(gpudsp.Upload(s, contents[i]))
					}
				}
				Must(0, s.Close())
			})
		}
		workers.Wait()
		if !Eventually(func() bool { return e.Device.Trim() == nil && Must(e.Device.Memory()).Free >= before.Free }) {
			e.Errorf("the memory was %+v, and is %+v", before, Must(e.Device.Memory()))
		}
	})
}

// Work must go on though no call follows the last one, which may have left a batch open.
func TestQueuedWorkEndsUnasked(t *testing.T) {
	Vulkan(t, func(e Env) {
		p := Keep(e, Must(gpudsp.AllocPinned[uint8](e.Device, 1)))
		var host []uint8
		Check(e, p.Write(0, 1, func(x []uint8) error { host = x; return nil }))
		one := Upload(e, []uint8{1})
		Busy(e, e.Stream)
		Check(e, gpudsp.Copy(e.Stream, p.MutView(), one.View()))
		if !Eventually(func() bool { return host[0] == 1 }) {
			e.Error("the copy was never made")
		}
	})
}

// lavapipe's subgroups are as wide as its vectors. Kernels use no operation of a subgroup.
func TestNarrowSubgroups(t *testing.T) {
	t.Setenv("LP_NATIVE_VECTOR_WIDTH", "128")
	if !OnGPU && InChild(t) {
		NeedVulkan(t)
		_, s := Open(t, "vulkan")
		checkFFT(t, s, 1023)
	}
}

func checkFFT(tb testing.TB, s *gpudsp.Stream, n int) {
	tb.Helper()
	x := Noise[complex64](3, n)
	b := Keep(tb, Must(gpudsp.Upload(s, x)))
	Check(tb, Keep(tb, Must(cufft.NewC2CBatch(s, n, 1))).Forward(b.MutView(), b.View()))
	Matches(tb, "the transform", Must(gpudsp.Download(s, b.View())), DFT(x, -1))
}
