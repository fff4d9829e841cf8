//go:build !gpu

package vulkan_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	"github.com/gpudsp/gpudsp/internal/blobcache"
	"github.com/gpudsp/gpudsp/internal/core"
	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/device/vulkan"
	"github.com/gpudsp/gpudsp/internal/device/vulkan/vk"
	. "github.com/gpudsp/gpudsp/internal/devtest"
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/plan"
	"github.com/gpudsp/gpudsp/internal/staging"
)

func TestGPUIsNeverSoftware(t *testing.T) {
	t.Setenv("GPUDSP_CUDA_DRIVER", t.TempDir())
	WithoutImports(t)
	v := NewVulkanStandIn(t)
	if d, _ := Open(t, "gpu"); d.Info().Name != "vulkan:0" || d.FallbackReason() != nil {
		t.Errorf("got %v", d)
	}
	if d, _ := Open(t, "auto"); d.Info().Name != "cpu" {
		t.Errorf("auto is %v", d)
	}
	v.Become(VulkanHardware{Type: SoftwareGPU})
	Refused(t, Err(gpudsp.Open("gpu")), gpudsp.ErrNoDevice, "no vulkan device is a real GPU")
}

func TestGPUPrefersCUDA(t *testing.T) {
	NewStandIn(t)
	NewVulkanStandIn(t)
	if d, _ := Open(t, "gpu"); d.Info().Name != "cuda:0" {
		t.Errorf("got %v", d)
	}
}

func TestMissingFeatures(t *testing.T) {
	v := NewVulkanStandIn(t)
	v.Become(VulkanHardware{Type: IntegratedGPU, NoAddresses: true})
	Refused(t, Err(gpudsp.Open("vulkan")), gpudsp.ErrNoDevice, "no buffer device addresses")

	v.Become(VulkanHardware{Type: IntegratedGPU, NoDoubles: true, NoImport: true})
	d, s := Open(t, "vulkan")
	checkFFT(t, s, 60)
	Refused(t, Err(cufft.New[complex128](s, cufft.Layout{Shape: []int{8}})), errors.ErrUnsupported, "double precision")
	err := Err(gpudsp.AllocPinned[uint8](d, 8))
	if Refused(t, err, errors.ErrUnsupported, "cannot pin"); !staging.CannotPin(err) {
		t.Error("ordinary memory would not be tried")
	}

	v.Become(VulkanHardware{Type: IntegratedGPU, NoImportForBuffers: true})
	d, _ = Open(t, "vulkan")
	Refused(t, Err(gpudsp.AllocPinned[uint8](d, 8)), errors.ErrUnsupported, "cannot pin")
}

func TestTimesOfTwoQueuesNeedCalibration(t *testing.T) {
	v := NewVulkanStandIn(t)
	for _, offered := range []bool{true, false} {
		v.Become(VulkanHardware{Type: DiscreteGPU, TwoQueues: true, NoCalibration: !offered})
		d, s := Open(t, "vulkan")
		start, same, other := Must(s.Record()), Must(s.Record()), Must(Must(d.NewStream()).Record())
		Check(t, Err(same.Since(start)))
		if elapsed, err := other.Since(start); !offered {
			Refused(t, err, errors.ErrUnsupported, "two streams")
		} else if err != nil || elapsed <= 0 || !v.Calibrated() {
			t.Errorf("got %v and %v; calibrated: %v", elapsed, err, v.Calibrated())
		}
	}
}

func TestAllocationsAreCounted(t *testing.T) {
	const allowed, ownBlocks = 8, 2
	v := NewVulkanStandIn(t)
	v.Become(VulkanHardware{Type: DiscreteGPU, Allocations: allowed})
	d, s := Open(t, "vulkan")
	var last *gpudsp.PinnedSlice[uint8]
	for range allowed - ownBlocks {
		last = Keep(t, Must(gpudsp.AllocPinned[uint8](d, 8)))
	}
	Refused(t, Err(gpudsp.AllocPinned[uint8](d, 8)), gpudsp.ErrOutOfMemory, "allows 8 allocations")
	Refused(t, Err(gpudsp.Alloc[uint8](s, 8)), gpudsp.ErrOutOfMemory, "allows 8 allocations")
	if n := v.Calls("vkAllocateMemory"); n != allowed {
		t.Errorf("the driver was asked for %d allocations", n)
	}
	Check(t, last.Close())
	Keep(t, Must(gpudsp.Alloc[uint8](s, 8)))
}

func TestCopiesByKernelAreSplit(t *testing.T) {
	v := NewVulkanStandIn(t)
	Shrink(t, 1)
	Vulkan(t, checkLongCopy)
	if n := v.Calls("vkCmdDispatch"); n < 100 {
		t.Errorf("%d dispatches", n)
	}
}

func TestLongAlignedCopiesUseAKernel(t *testing.T) {
	const long = 4 << 20
	v := NewVulkanStandIn(t)
	_, s := Open(t, "vulkan")
	want := randomBytes(8, 2*long+4096)
	b := Keep(t, Must(gpudsp.Upload(s, want)))
	for _, tc := range []struct {
		to, from, n int
		kernel      bool
	}{
		{long + 1024, 8, long + 24, true}, {16, long + 2048, long, true}, {1000, 8, long + 8, true},
		{long + 1028, 0, long, false}, {long + 1024, 4, long, false}, {long + 1024, 0, long + 4, false}, {0, long, long - 8, false},
	} {
		before := v.Calls("vkCmdDispatch")
		Check(t, gpudsp.Copy(s, Part(b.MutView(), tc.to, tc.to+tc.n), Part(b.MutView(), tc.from, tc.from+tc.n).View()))
		copy(want[tc.to:], want[tc.from:][:tc.n])
		if right, n := slices.Equal(Must(gpudsp.Download(s, b.View())), want), v.Calls("vkCmdDispatch")-before; !right || (n > 0) != tc.kernel {
			t.Errorf("%+v: %d dispatches; right: %v", tc, n, right)
		}
	}
}

func TestWrongLibraries(t *testing.T) {
	t.Setenv(vulkan.LibraryVariable, filepath.Join(t.TempDir(), "absent.so"))
	Refused(t, Err(gpudsp.Open("vulkan")), gpudsp.ErrNoDevice, "absent.so")
	t.Setenv(vulkan.LibraryVariable, "libm.so.6")
	Refused(t, Err(gpudsp.Open("vulkan")), gpudsp.ErrNoDevice, "libm.so.6")
}

func TestOnlyADiscreteGPUStagesTransfers(t *testing.T) {
	v := NewVulkanStandIn(t)
	for _, kind := range []VulkanType{IntegratedGPU, DiscreteGPU} {
		v.Become(VulkanHardware{Type: kind})
		_, s := Open(t, "vulkan")
		want := randomBytes(4, 1000)
		got := Must(gpudsp.Download(s, Keep(t, Must(gpudsp.Upload(s, want))).View()))
		if copies := v.Calls("vkCmdCopyBuffer"); !slices.Equal(got, want) || (copies > 0) != (kind == DiscreteGPU) {
			t.Errorf("type %d: %d copies on the device gave %v", kind, copies, got)
		}
	}
}

func TestBuffersShareAllocations(t *testing.T) {
	v := NewVulkanStandIn(t)
	d, s := Open(t, "vulkan")
	before := v.Calls("vkAllocateMemory")
	for range 5000 { // more than a device need allow
		Keep(t, Must(gpudsp.Alloc[uint8](s, 1000)))
	}
	if n := v.Calls("vkAllocateMemory") - before; n != 1 {
		t.Errorf("%d allocations", n)
	}
	Refused(t, Err(gpudsp.Alloc[uint8](s, int(d.Info().TotalMemory))), gpudsp.ErrOutOfMemory, "vulkan:0")
	Refused(t, Err(gpudsp.AllocPinned[uint8](d, 4*int(d.Info().TotalMemory))), gpudsp.ErrOutOfMemory, "in one buffer")
	checkFFT(t, s, 60)
}

func TestLaunchesAreSplit(t *testing.T) {
	v := NewVulkanStandIn(t)
	Shrink(t, 1)
	_, s := Open(t, "vulkan")
	const n, batch = 60, 1000
	x := Noise[complex64](5, n*batch)
	b, p := Keep(t, Must(gpudsp.Upload(s, x))), Keep(t, Must(cufft.NewC2CBatch(s, n, batch)))
	before := v.Calls("vkQueueSubmit")
	Check(t, errors.Join(p.Forward(b.MutView(), b.View()), s.Sync()))
	if dispatches, batches := v.Calls("vkCmdDispatch"), v.Calls("vkQueueSubmit")-before; dispatches < 10 || batches < 4 {
		t.Errorf("%d dispatches in %d batches", dispatches, batches)
	}
	got := Must(gpudsp.Download(s, b.View()))
	for at := 0; at < len(x); at += n {
		Matches(t, "a row", got[at:at+n], DFT(x[at:at+n], -1))
	}
}

func TestLongLoopsMakeShortBatches(t *testing.T) {
	v := NewVulkanStandIn(t)
	defer func(bounds vulkan.Bounds) { vulkan.Most = bounds }(vulkan.Most)
	const threads = 1 << 19
	vulkan.Most.Load = threads
	_, s := Open(t, "vulkan")
	p := new(op.Program)
	out, l, steps := p.Output("out", op.FormatOf[float32]()), p.Each("sums", expr.Int(threads)), p.Scalar("steps", expr.Int32)
	count := func(k expr.Expr) expr.Expr { return k.To(expr.Float32) }
	l.Do(op.Store(out, l.Column, expr.Sum(expr.Float32, steps, count)))
	m := plan.Start(s, "test", nil)
	routine := m.Define(p)
	Keep(t, Must(m.Finish()))
	b := Keep(t, Must(gpudsp.Alloc[float32](s, threads)))
	for n, want := range map[int]int{1: 1, 2100: 2} {
		var call plan.Call
		call.Bind(out, b.MutView().Use())
		call.Set(steps, n)
		before := v.Calls("vkCmdDispatch")
		Check(t, routine.Run(s, &call))
		if got := v.Calls("vkCmdDispatch") - before; got != want {
			t.Errorf("%d steps took %d dispatches, want %d", n, got, want)
		}
	}
}

func TestPipelinesAreCached(t *testing.T) {
	NeedVulkan(t)
	dir := t.TempDir()
	t.Setenv("GPUDSP_CACHE", dir)
	_, s := Open(t, "vulkan")
	for range 2 {
		blobcache.Kernels.ClearMemory()
		if checkFFT(t, s, 60); len(Must(os.ReadDir(dir))) != 1 {
			t.Errorf("the cache has %v", Must(os.ReadDir(dir)))
		}
	}
}

func TestALostDeviceIsAFault(t *testing.T) {
	v := NewVulkanStandIn(t)
	d := Must(gpudsp.Open("vulkan"))
	s := Must(d.NewStream())
	b := Must(gpudsp.Alloc[uint8](s, 8))
	Busy(t, s)
	found := v.Lose()
	Refused(t, errors.Join(gpudsp.Clear(s, b.MutView()), s.Sync()), gpudsp.ErrFault, "VK_ERROR_DEVICE_LOST")
	found()
	Refused(t, Err(gpudsp.Download(s, b.View())), gpudsp.ErrFault)
	Refused(t, gpudsp.Clear(s, b.MutView()), gpudsp.ErrFault)
	_ = d.Close() // it may repeat the fault
	_, s = Open(t, "vulkan")
	checkFFT(t, s, 60)
}

func TestDroppedWorkIsAFault(t *testing.T) {
	v := NewVulkanStandIn(t)
	d := Must(gpudsp.Open("vulkan"))
	defer d.Close() // it may repeat the fault
	s := Must(d.NewStream())
	b := Must(gpudsp.Upload(s, randomBytes(7, 8)))
	v.Reset()
	cleared := gpudsp.Clear(s, b.MutView())
	Refused(t, errors.Join(cleared, Err(gpudsp.Download(s, b.View()))), gpudsp.ErrFault, "reset")
}

// useEverything passes some numbers through each kind of call, and closes what it opened.
func useEverything(x []complex64) (got []complex64, err error) {
	note := func(e error) { err = errors.Join(err, e) }
	d, e := gpudsp.Open("vulkan")
	if e != nil {
		return nil, e
	}
	defer func() { note(d.Close()) }()
	first, e := d.NewStream()
	note(e)
	second, e := d.NewStream()
	note(e)
	b, e := gpudsp.Upload(first, x)
	note(e)
	pinned, e := gpudsp.AllocPinned[complex64](d, len(x))
	note(e)
	p, e := cufft.NewC2CBatch(second, len(x), 1)
	note(e)
	start, e := first.Record()
	if note(e); err != nil {
		return nil, err
	}
	note(p.Forward(pinned.MutView(), b.View()))
	note(gpudsp.Clear(first, b.MutView()))
	note(gpudsp.Copy(first, b.MutView(), pinned.View()))
	note(errors.Join(second.After(start), Err(start.Since(start)), pinned.Close(), p.Close(), d.Trim()))
	got, e = gpudsp.Download(first, b.View())
	note(e)
	return got, err
}

// A failure need not be an error: an allocation is tried again, and the cache and polls are optional.
func TestEachCallFailing(t *testing.T) {
	v := NewVulkanStandIn(t)
	Must(vulkan.Load())
	x, reported, n := Noise[complex64](6, 256), 0, 0 // its kernel has tables
	for done := false; !done; {
		n++
		v.FailCall(n, vk.ERROR_OUT_OF_DEVICE_MEMORY)
		got, err := useEverything(x)
		switch done = !v.Failed(); {
		case err == nil:
			Matches(t, "with no error, the transform", got, DFT(x, -1))
		case done || !errors.Is(err, vk.ERROR_OUT_OF_DEVICE_MEMORY) || !errors.Is(err, gpudsp.ErrOutOfMemory) && !errors.Is(err, gpudsp.ErrFault):
			t.Errorf("call %d: %+v", n, err)
		default:
			reported++
		}
		if v.Alive() != 0 {
			t.Fatalf("call %d: leaked after %v", n, err)
		}
	}
	t.Logf("%d calls failed in turn", n-1)
	if v.FailCall(0, 0); reported < n*2/3 {
		t.Errorf("only %d of %d failures were reported", reported, n)
	}
}

// A device checks no argument, so a copy of a range onto itself reaches the driver.
func TestTheValidationLayerIsHeard(t *testing.T) {
	NeedVulkan(t)
	if os.Getenv("CI") == "" {
		t.Skip("only CI is sure to have the layer")
	}
	d, _ := Open(t, "vulkan")
	Keep(t, Must((*core.Device)(d).NewResource("test", func(d device.Device) (core.Parts, error) {
		q := Must(d.NewQueue(0))
		m := Must(q.Alloc(8, false))
		return core.Parts{Mem: core.Token, Release: func() error { return nil }}, errors.Join(q.Copy(m, m), q.Sync(), q.Free(m), q.Close())
	})))
	if said := Complaints(t); !strings.Contains(said, "VUID-vkCmdCopyBuffer") {
		t.Errorf("the layer says %q", said)
	}
}
