package safety

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/driver"
	"github.com/gpudsp/gpudsp/internal/device/opencl"
	"github.com/gpudsp/gpudsp/internal/device/vulkan/vk"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// A failingDriver is a stand-in that can fail one call.
type failingDriver struct {
	failCall func(n int) // the n-th from now, or with 0 none
	failed   func() bool // whether that call has come
	codes    []error     // what it then gives
	// spareWaits is nil if the device outlives every failure. Otherwise it does while waits are spared.
	spareWaits func(bool)
}

// caused reports whether err comes from the failure that d was told to make. It is safe on nil.
func (d *failingDriver) caused(err error) bool {
	return d != nil && d.failed() && slices.ContainsFunc(d.codes, func(code error) bool { return errors.Is(err, code) })
}

// eachFailingDriver runs a test on each stand-in. With odd seeds OpenCL and Vulkan are short of memory,
// so that the library tries again.
func eachFailingDriver(t *testing.T, seed uint64, test func(Env, *failingDriver)) {
	if OnGPU {
		t.Skip("needs the stand-ins")
	}
	CUDA(t, func(e Env) {
		test(e, &failingDriver{
			failCall: func(n int) { e.StandIn.FailCall(n, driver.CUDA_ERROR_UNKNOWN) },
			failed:   func() bool { return e.StandIn.FailedCall() != "" },
			codes:    []error{driver.CUDA_ERROR_UNKNOWN, driver.CUFFT_EXEC_FAILED},
		})
	})
	const outOfResources, outOfHostMemory opencl.Result = -5, -6
	cl, clCode := NewOpenCLStandIn(t), [...]opencl.Result{outOfResources, outOfHostMemory}[seed%2]
	OpenCL(t, func(e Env) {
		if testing.Short() {
			e.Skip("PoCL is slow to load kernels")
		}
		test(e, &failingDriver{func(n int) { cl.FailCall(n, clCode) }, cl.Failed, []error{clCode}, cl.SpareWaits})
	})
	const errorUnknown vk.Result = -13
	v, vkCode := NewVulkanStandIn(t), [...]vk.Result{errorUnknown, vk.ERROR_OUT_OF_DEVICE_MEMORY}[seed%2]
	Vulkan(t, func(e Env) {
		test(e, &failingDriver{func(n int) { v.FailCall(n, vkCode) }, v.Failed, []error{vkCode}, v.SpareWaits})
	})
}

// A call that the driver fails may leave anything in its own results. All else must
// stay right, in order, and free of leaks.
func TestModelWithFailingDriver(t *testing.T) {
	eachSeed(t, "crowd", 1, func(t *testing.T, seed uint64) {
		eachFailingDriver(t, seed, func(e Env, d *failingDriver) {
			w := newWorld(e, setting{seed: seed, goroutines: 4, brisk: e.Imported(), kernels: true, failing: d})
			if d.spareWaits != nil {
				d.spareWaits(true)
			}
			w.failInTurn()
			w.failAtRandom(scaled(map[bool]int{false: 450, true: 40}[e.Imported()]))
			if d.spareWaits == nil {
				w.finish()
			} else {
				w.failForGood()
			}
		})
	})
}

// failInTurn takes each kind of step, with each of its calls to the driver failing in turn. A software
// GPU takes a share of those calls, except in the steps of blocks, which must keep their place in a stream.
func (w *world) failInTurn() {
	solo, failures, skip := w.workers[0], 0, Thinned(w.Env, 24)
	for range max(1, scaled(1)) {
		for i := range 5 * w.blocks.size {
			failures += solo.failEachCall(func(w *worker) { w.feed(w.blocks.things[i%w.blocks.size]) }, func() bool { return false })
		}
		for _, step := range w.kinds {
			failures += solo.failEachCall(step, skip)
		}
	}
	w.expectReports(failures)
}

// failEachCall repeats a step with the same choices until no call is left to fail, and returns how many did.
func (w *worker) failEachCall(s step, skip func() bool) (failures int) {
	choices := w.rng.Uint64()
	for n, failed := 1, true; failed; n++ {
		if skip() {
			continue
		}
		w.rng = rand.New(rand.NewPCG(choices, 0))
		w.failing.failCall(n)
		s(w)
		if failed = w.failing.failed(); failed {
			failures++
		}
	}
	w.failing.failCall(0)
	if w.checkBuffers(); w.Failed() {
		w.FailNow()
	}
	for _, p := range w.pools() {
		p.mend(w)
	}
	return failures
}

// failAtRandom fails some calls while all the goroutines run.
func (w *world) failAtRandom(failures int) {
	rng := Rand(w.seed)
	for range failures {
		w.failing.failCall(1 + rng.IntN(30))
		w.run(16)
	}
	w.failing.failCall(0)
	w.expectReports(failures)
}

// expectReports allows for the failures that are no error: those of polls, and of what is tried again.
func (w *world) expectReports(failures int) {
	reported := w.trace.outcomes[injected]
	delete(w.trace.outcomes, injected)
	w.Logf("%d of %d failures were reported", reported, failures)
	if reported < failures/4 && w.OnCUDA() || reported == 0 {
		w.Error("too few failures were reported")
	}
}

// failForGood fails calls until one ends the device. Whatever still succeeds must be right, and all must close.
func (w *world) failForGood() {
	w.checkAll()
	w.failing.spareWaits(false)
	for rng := Rand(w.seed); !errors.Is(Err(w.Device.Memory()), gpudsp.ErrFault); {
		w.failing.failCall(1 + rng.IntN(30))
		for !w.failing.failed() {
			w.run(64)
		}
	}
	w.run(200)
	w.closeAll()
}
