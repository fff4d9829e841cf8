package gorgonia

import (
	"github.com/pkg/errors"
	"gorgonia.org/cu"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cuda"
	"github.com/gpudsp/gpudsp/driver"
)

// Wrap waits for gorgonia's work, and returns the n elements at ptr as a slice
// on the device of s. Nothing is copied, and the memory stays gorgonia's.
//
// While the slice is open, gorgonia may use that memory only inside [Lend] or
// [Queue], and it must not be wrapped again. Closing the slice waits for its
// queued work; then gorgonia may use or free the memory.
//
// A range that leaves its allocation is [gpudsp.ErrLength], an address that is
// not the GPU's is [gpudsp.ErrInvalid], and memory from another context than
// that of [NewContext] is [gpudsp.ErrWrongDevice].
func Wrap[T gpudsp.Element](s *gpudsp.Stream, ptr cu.DevicePtr, n int) (*gpudsp.DeviceSlice[T], error) {
	if err := lend(s, func(cu.Stream, []cu.DevicePtr) error { return nil }, nil); err != nil {
		return nil, failed("wrap", err)
	}
	slice, err := cuda.Wrap[T](s.Device(), driver.CUdeviceptr(ptr), n, nil)
	return slice, failed("wrap", err)
}

// Adopt is [Wrap] for a slice that owns the allocation, which must start at ptr.
// The slice frees it when it is closed or collected, after its queued work. If
// Adopt fails, the memory is still the caller's.
func Adopt[T gpudsp.Element](s *gpudsp.Stream, ptr cu.DevicePtr, n int) (*gpudsp.DeviceSlice[T], error) {
	if err := lend(s, func(cu.Stream, []cu.DevicePtr) error { return checkStart(ptr) }, nil); err != nil {
		return nil, failed("adopt", err)
	}
	free := func() error { return errors.Wrap(cu.MemFree(ptr), "cuMemFree failed") }
	slice, err := cuda.Wrap[T](s.Device(), driver.CUdeviceptr(ptr), n, free)
	return slice, failed("adopt", err)
}

// checkStart refuses an address inside an allocation, which cannot be freed. One
// that is in none is left for cuda.Wrap to explain.
func checkStart(ptr cu.DevicePtr) error {
	if _, start, err := ptr.AddressRange(); err == nil && start != ptr {
		return errors.Wrapf(gpudsp.ErrInvalid, "address %v is not the start of its allocation, %v", ptr, start)
	}
	return nil
}
