package opencl

import (
	stderrors "errors"
	"math"
	"sync"

	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/errs"
)

// A Kernel is a built function. It is safe for concurrent use.
type Kernel struct {
	dev        *Device
	maxThreads int
	program    clProgram
	mu         sync.Mutex // OpenCL keeps the arguments in the kernel, until it is queued
	handle     clKernel
}

// MaxThreads returns the most work-items that the driver promises a work-group of the kernel.
func (k *Kernel) MaxThreads() int { return k.maxThreads }

// A Buffer is memory that a kernel uses. It fills two parameters: a global pointer, and a ulong
// that says how many bytes past that the memory starts. An empty one gives a null pointer.
type Buffer struct {
	device.Mem
	Written bool
}

// A Scalar fills one parameter of 4 or 8 bytes.
type Scalar struct {
	Bits uint64
	Size int
}

// Launch queues groups of threads work-items each. The kernel's parameters are those of
// buffers, and then those of scalars.
func (k *Kernel) Launch(on device.Queue, groups, threads int, buffers []Buffer, scalars []Scalar) (err error) {
	if groups == 0 {
		return nil
	}
	if int64(groups) > math.MaxUint32/int64(threads) { // all that a device with 32-bit addresses can count
		return errs.Errorf(stderrors.ErrUnsupported, "%d groups of %d work-items are too many for one launch", groups, threads)
	}
	q := on.(*queue)
	copies, err := q.mirror(make(mirrors, 0, 8), buffers)
	if err == nil {
		err = k.enqueue(q, groups, threads, buffers, copies, scalars)
	}
	for _, b := range buffers {
		if m, copied := copies.find(b.Mem); err == nil && copied && b.Written {
			err = q.Copy(b.Mem, m)
		}
	}
	for _, c := range copies {
		err = errs.First(err, q.Free(c.device))
	}
	return err
}

func (k *Kernel) enqueue(q *queue, groups, threads int, buffers []Buffer, copies mirrors, scalars []Scalar) (err error) {
	cl := k.dev.cl
	k.mu.Lock()
	defer k.mu.Unlock()
	for i, b := range buffers {
		var mem, offset uint64
		if m, _ := copies.find(b.Mem); m.Size > 0 {
			mem, offset = uint64(memOf(m)), uint64(m.Off)
		}
		err = errs.First(err, cl.setArg(k.handle, 2*i, wordSize, mem), cl.setArg(k.handle, 2*i+1, 8, offset))
	}
	for i, s := range scalars {
		err = errs.First(err, cl.setArg(k.handle, 2*len(buffers)+i, s.Size, s.Bits))
	}
	if err == nil {
		err = cl.launch(q.handle, k.handle, groups, threads)
	}
	// NVIDIA's driver runs larger groups than it promises, so only a launch shows that one is too large.
	if errors.Is(err, invalidWorkGroupSize) || errors.Is(err, invalidWorkItemSize) || threads > k.maxThreads && errors.Is(err, outOfResources) {
		return errs.Errorf(stderrors.ErrUnsupported, "%s cannot run this kernel in groups of %d: %w", k.dev.source.info.Name, threads, k.dev.check(err))
	}
	return q.submit(err)
}

// Close releases the kernel. The driver keeps it until its launches are done.
func (k *Kernel) Close() error {
	return k.dev.check(errs.First(on(k.dev.cl, clReleaseKernel, k.handle), on(k.dev.cl, clReleaseProgram, k.program)))
}
