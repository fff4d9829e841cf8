package cuda

import (
	"math"
	"sync/atomic"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/driver"
	"github.com/gpudsp/gpudsp/internal/core"
	cudadev "github.com/gpudsp/gpudsp/internal/device/cuda"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/raw"
)

// Wrap returns n elements of GPU memory that another library allocated, starting
// at the address ptr, as a slice. Nothing is copied. The range must lie inside
// one allocation, in the primary context of d's GPU.
//
// Nothing can check that the memory stays allocated, which is why the address has a
// type from package driver. The other library's work on that memory must be finished, and from then on it
// may use the memory only inside [gpudsp.Stream.Borrow]. Wrap a range only once:
// two slices of the same memory are not ordered against each other.
//
// Closing the slice waits for its queued work. Then, once no [Graph] holds the
// slice either, release is called, if it is not nil, with the context current,
// and the memory is its owner's again. If Wrap fails, release is not called.
func Wrap[T gpudsp.Element](d *gpudsp.Device, ptr driver.CUdeviceptr, n int, release func() error) (*gpudsp.DeviceSlice[T], error) {
	elem := raw.SizeOf[T]()
	// Closing the device can release the buffer before Wrap returns. Whichever of the two
	// comes first sets settled. If that is the release, Wrap fails and the memory was never ours.
	var settled atomic.Bool
	r, err := newResource(d, "buffer", func(gpu *cudadev.Device) (core.Parts, error) {
		if n < 1 || n > math.MaxInt/elem {
			return core.Parts{}, errs.Errorf(gpudsp.ErrLength, "length %d is out of range", n)
		}
		if uint64(ptr)%uint64(elem) != 0 {
			return core.Parts{}, core.Invalidf("address %#x is not aligned for %d-byte elements", uint64(ptr), elem)
		}
		if err := checkForeign(gpu, uint64(ptr), n, elem); err != nil {
			return core.Parts{}, err
		}
		return core.Parts{Mem: cudadev.MemAt(ptr, n*elem), CallsBack: release != nil, Release: func() error {
			if !settled.Swap(true) || release == nil {
				return nil
			}
			if err := gpu.Enter(); err != nil {
				return errs.First(err, release())
			}
			return errs.First(release(), gpu.Leave())
		}}, nil
	})
	if err == nil && settled.Swap(true) {
		err = errs.Errorf(gpudsp.ErrClosed, "device is closed")
	}
	if err != nil {
		return nil, failed("wrap", err)
	}
	return (*gpudsp.DeviceSlice[T])(core.NewSlice[T](r)), nil
}

func checkForeign(gpu *cudadev.Device, addr uint64, n, elem int) error {
	a, err := gpu.Locate(addr)
	switch {
	case err != nil:
		return err
	case !a.OnGPU:
		return core.Invalidf("address %#x is not GPU memory", addr)
	case a.Own:
		return core.Invalidf("address %#x already belongs to a DeviceSlice", addr)
	case !a.Reachable:
		return errs.Errorf(gpudsp.ErrWrongDevice, "address %#x is not in the primary context of %s", addr, gpu.Info.Name)
	case uint64(n) > (a.End-addr)/uint64(elem):
		return errs.Mark(gpudsp.ErrLength, &gpudsp.LengthError{Arg: "the allocation", Got: int(a.End-addr) / elem, Need: n})
	}
	return nil
}
