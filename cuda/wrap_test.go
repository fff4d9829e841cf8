//go:build !gpu

package cuda_test

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cuda"
	"github.com/gpudsp/gpudsp/driver"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// foreignMemory puts the stand-in in place, and returns 16 bytes that gpudsp did not allocate.
func foreignMemory(t *testing.T) (foreign driver.CUdeviceptr) {
	t.Helper()
	NewStandIn(t)
	Must(gpudsp.Devices()) // starts the driver
	cu := RawDriver()
	var ctx driver.CUcontext
	Check(t, cu.DevicePrimaryCtxRetain(&ctx, 0))
	Check(t, cu.With(ctx).MemAlloc(&foreign, 16))
	t.Cleanup(func() { Check(t, errors.Join(cu.With(ctx).MemFree(foreign), cu.DevicePrimaryCtxRelease(0))) })
	return foreign
}

func TestAReleaseMayCloseItsSliceAndItsDevice(t *testing.T) {
	foreign := foreignMemory(t)
	var (
		released atomic.Bool
		b        *gpudsp.DeviceSlice[int32]
	)
	d := Must(gpudsp.Open("cuda"))
	b = Must(cuda.Wrap[int32](d, foreign, 4, func() error {
		defer released.Store(true)
		return errors.Join(b.Close(), d.Close())
	}))
	if Check(t, b.Close()); !released.Swap(false) {
		t.Error("a slice that was closed was not released")
	}

	d = Must(gpudsp.Open("cuda"))
	Must(cuda.Wrap[int32](d, foreign, 4, func() error {
		defer released.Store(true)
		return d.Close()
	}))
	if !Collected(released.Load) {
		t.Error("a slice that was lost was not released")
	}
}

func TestWrapReleasesOnlyWhatItReturnedWhileTheDeviceCloses(t *testing.T) {
	foreign := foreignMemory(t)
	for round := 0; round < 300 && !t.Failed(); round++ {
		var (
			wrapped, released atomic.Int32
			wg                sync.WaitGroup
		)
		d, busy := Must(gpudsp.Open("cuda")), make(chan struct{})
		wg.Go(func() {
			for {
				b, err := cuda.Wrap[int32](d, foreign, 4, func() error { released.Add(1); return nil })
				if err != nil {
					Refused(t, err, gpudsp.ErrClosed)
					return
				}
				if wrapped.Add(1) == 1 {
					close(busy)
				}
				Must(0, b.Close())
			}
		})
		<-busy
		Check(t, d.Close())
		if wg.Wait(); wrapped.Load() != released.Load() {
			t.Errorf("Wrap succeeded %d times, and release ran %d times", wrapped.Load(), released.Load())
		}
	}
}
