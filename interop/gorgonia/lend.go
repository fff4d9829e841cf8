package gorgonia

import (
	"unsafe"

	"github.com/pkg/errors"
	"gorgonia.org/cu"

	"github.com/gpudsp/gpudsp"
)

// Work is gorgonia code that runs on views. It gets a gpudsp stream, and the
// address of each view in order. It must neither keep, free nor destroy them,
// and must not write through the address of a read-only view.
//
// It runs with the primary context current, so the functions of package cu
// need no set-up. It must leave that context current, and must not use a
// gpudsp stream or close a device: that can deadlock.
type Work func(stream cu.Stream, ptrs []cu.DevicePtr) error

// Lend waits for s and for earlier work that conflicts with uses, calls fn, and
// then waits for all work in the context, even if fn fails. So fn may make
// synchronous calls and use any stream, the default one included.
//
// The error wraps that of fn. The CPU device gives errors.ErrUnsupported.
func Lend(s *gpudsp.Stream, fn Work, uses ...gpudsp.Use) error {
	return failed("lend", lend(s, fn, uses))
}

// Queue is [Lend] without the waits. fn must put all its work on the stream
// that it is given, which orders that work as it does gpudsp's own. Anything
// else, such as cu.MemcpyHtoD or a launch on cu.NoStream, is a race.
func Queue(s *gpudsp.Stream, fn Work, uses ...gpudsp.Use) error {
	return failed("queue", queue(s, fn, uses))
}

func lend(s *gpudsp.Stream, fn Work, uses []gpudsp.Use) error {
	if fn == nil {
		return errNoWork()
	}
	// This refuses a stream that captures a graph, which a raw wait would ruin.
	if err := s.Sync(); err != nil {
		return err
	}
	return queue(s, func(stream cu.Stream, ptrs []cu.DevicePtr) (err error) {
		// By now the stream also waits for the other streams that use the views.
		if err := stream.Synchronize(); err != nil {
			return errors.Wrap(err, "cuStreamSynchronize failed")
		}
		defer func() { // also when fn panics
			if syncErr := cu.Synchronize(); err == nil {
				err = errors.Wrap(syncErr, "cuCtxSynchronize failed")
			}
		}()
		return fn(stream, ptrs)
	}, uses)
}

func queue(s *gpudsp.Stream, fn Work, uses []gpudsp.Use) error {
	if fn == nil {
		return errNoWork()
	}
	return s.Borrow(func(l gpudsp.Lease) error {
		if l.Stream() == 0 {
			return errNeedsGPU()
		}
		ptrs := make([]cu.DevicePtr, len(uses))
		for i := range ptrs {
			ptrs[i] = cu.DevicePtr(l.Pointer(i))
		}
		return fn(asStream(l.Stream()), ptrs)
	}, uses...)
}

// asStream makes a cu.Stream from a CUstream. The type has no such constructor,
// and the handle is its only field.
func asStream(handle uintptr) cu.Stream {
	var _ [unsafe.Sizeof(handle) - unsafe.Sizeof(cu.Stream{})]byte // compiles only if a Stream is no larger
	return *(*cu.Stream)(unsafe.Pointer(&handle))
}
