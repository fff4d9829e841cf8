package backend

import (
	"runtime"

	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp/driver"
	"github.com/gpudsp/gpudsp/internal/errs"
)

type cudaQueue struct {
	dev    *CUDA
	handle driver.CUstream
}

// NewQueue implements [Device].
func (c *CUDA) NewQueue(priority int) (Queue, error) {
	q := &cudaQueue{dev: c}
	// CUDA counts priorities downwards, and clamps them to the GPU's range.
	level := int32(-max(-1000, min(priority, 1000)))
	if err := c.Driver.StreamCreateWithPriority(&q.handle, uint32(driver.CU_STREAM_NON_BLOCKING), level); err != nil {
		return nil, c.Check(err)
	}
	return q, nil
}

func devicePointer(m Mem) driver.CUdeviceptr { return driver.CUdeviceptr(m.Addr) }

func (q *cudaQueue) Handle() uintptr { return uintptr(q.handle) }

func (q *cudaQueue) Alloc(size int, zero bool) (Mem, error) {
	c := q.dev
	if int64(size) > c.Info.TotalMemory {
		return Mem{}, c.shortOf(size)
	}
	var addr driver.CUdeviceptr
	if err := c.Check(c.Driver.MemAllocFromPoolAsync(&addr, uint64(size), c.pool, q.handle)); err != nil {
		if errors.Is(err, ErrOutOfMemory) {
			err = errs.Mark(err, c.shortOf(size))
		}
		return Mem{}, err
	}
	m := Mem{Addr: uint64(addr), Size: size}
	err := c.account(size)
	if err == nil && zero {
		err = q.Zero(m)
	}
	if err != nil {
		return Mem{}, errs.First(err, q.Free(m))
	}
	return m, nil
}

func (q *cudaQueue) Free(m Mem) error {
	return errs.First(q.dev.Check(q.dev.Driver.MemFreeAsync(devicePointer(m), q.handle)), q.dev.account(-m.Size))
}

func (q *cudaQueue) Zero(m Mem) error {
	return q.dev.Check(q.dev.Driver.MemsetD8Async(devicePointer(m), 0, uint64(m.Size), q.handle))
}

func (q *cudaQueue) Copy(dst, src Mem) error {
	return q.dev.Check(q.dev.Driver.MemcpyAsync(devicePointer(dst), devicePointer(src), uint64(src.Size), q.handle))
}

// copyOnHost copies to or from pinned memory, which needs no help from the GPU.
func (q *cudaQueue) copyOnHost(dst, src []byte) error {
	err := q.Sync()
	if err == nil {
		copy(dst, src)
	}
	return err
}

func (q *cudaQueue) Upload(dst Mem, src []byte) error {
	if dst.Host != nil {
		return q.copyOnHost(dst.Host, src)
	}
	return q.hostCopy(src, func() error {
		return q.dev.Driver.MemcpyHtoDAsync(devicePointer(dst), pointer(src), uint64(len(src)), q.handle)
	})
}

func (q *cudaQueue) Download(dst []byte, src Mem) error {
	if src.Host != nil {
		return q.copyOnHost(dst, src.Host)
	}
	return q.hostCopy(dst, func() error {
		return q.dev.Driver.MemcpyDtoHAsync(pointer(dst), devicePointer(src), uint64(len(dst)), q.handle)
	})
}

// hostCopy runs a copy to or from Go memory. The driver may go on using that
// memory after the call returns, so it stays pinned until the queue is idle.
func (q *cudaQueue) hostCopy(b []byte, start func() error) error {
	var pinner runtime.Pinner
	pinner.Pin(&b[0])
	defer pinner.Unpin()
	return errs.First(q.dev.Check(start()), q.Sync())
}

func (q *cudaQueue) Fetch(dst, src Mem, from Queue) error {
	if err := from.Sync(); err != nil {
		return err
	}
	if src.Host != nil {
		return q.Upload(dst, src.Host)
	}
	if dst.Host != nil {
		if err := q.Sync(); err != nil {
			return err
		}
		return from.Download(dst.Host, src)
	}
	peer := from.(*cudaQueue).dev
	err := q.dev.Driver.MemcpyPeerAsync(devicePointer(dst), q.dev.ctx, devicePointer(src), peer.ctx, uint64(src.Size), q.handle)
	return errs.First(q.dev.Check(err), q.Sync())
}

func (q *cudaQueue) Record(e *Event) error {
	return q.dev.Check(q.dev.Driver.EventRecord(driver.CUevent(*e), q.handle))
}

func (q *cudaQueue) Wait(e Event) error {
	return q.dev.Check(q.dev.Driver.StreamWaitEvent(q.handle, driver.CUevent(e), 0))
}

func (q *cudaQueue) Sync() error {
	return q.dev.waitFor(func() error { return q.dev.Driver.StreamSynchronize(q.handle) })
}

func (q *cudaQueue) Close() error { return q.dev.Check(q.dev.Driver.StreamDestroy(q.handle)) }
