package opencl

import (
	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/errs"
)

type queue struct {
	dev    *Device
	handle clQueue
}

// NewQueue implements [device.Device]. OpenCL 1.2 has no priorities.
func (d *Device) NewQueue(int) (device.Queue, error) {
	handle, err := d.cl.createQueue(d.ctx, d.source.id)
	if err != nil {
		return nil, d.check(err)
	}
	return &queue{d, handle}, nil
}

// flush starts the queued commands, which a driver may otherwise hold until somebody waits.
func (q *queue) flush() error { return q.dev.checkWait(on(q.dev.cl, clFlush, q.handle)) }

// submit follows a call that queued a command and returned err.
func (q *queue) submit(err error) error {
	if err != nil {
		return q.dev.check(err)
	}
	return q.flush()
}

func (q *queue) Zero(m device.Mem) error {
	switch {
	case m.Size == 0:
		return nil
	case m.Host() != nil:
		return q.fillPinned(m, func(piece device.Mem, _ int) error { return q.Zero(piece) })
	case m.Off+m.Size > fillReach:
		return q.dev.zeroer.run(q, m)
	}
	return q.submit(q.dev.cl.zeroBuffer(q.handle, memOf(m), m.Off, m.Size))
}

func (q *queue) Copy(dst, src device.Mem) error {
	cl, to, from := q.dev.cl, dst.Host(), src.Host()
	switch {
	case src.Size == 0:
		return nil
	case src.Size > longestCommand:
		if err := q.Copy(dst.Slice(0, longestCommand), src.Slice(0, longestCommand)); err != nil {
			return err
		}
		return q.Copy(dst.From(longestCommand), src.From(longestCommand))
	case to != nil && from != nil:
		return q.fillPinned(dst, func(piece device.Mem, at int) error { return q.Copy(piece, src.Slice(at, at+piece.Size)) })
	case to != nil:
		return q.submit(cl.transfer(clEnqueueReadBuffer, q.handle, memOf(src), src.Off, to, queued))
	case from != nil:
		return q.submit(cl.transfer(clEnqueueWriteBuffer, q.handle, memOf(dst), dst.Off, from, queued))
	}
	return q.submit(cl.copyBuffer(q.handle, memOf(dst), dst.Off, memOf(src), src.Off, src.Size))
}

func (q *queue) Upload(dst device.Mem, src []byte) error {
	if dst.Host() != nil {
		return device.CopyOnHost(q, dst.Host(), src)
	}
	return q.hostCopy(clEnqueueWriteBuffer, dst, src)
}

func (q *queue) Download(dst []byte, src device.Mem) error {
	if src.Host() != nil {
		return device.CopyOnHost(q, dst, src.Host())
	}
	return q.hostCopy(clEnqueueReadBuffer, src, dst)
}

// hostCopy copies to or from Go memory, and leaves the queue idle. It waits first, since NVIDIA's driver
// holds up other queues' transfers while one blocks. A write that blocks may return once the driver has
// taken the bytes, so a wait follows too.
func (q *queue) hostCopy(fn function, m device.Mem, host []byte) error {
	if err := q.Sync(); err != nil {
		return err
	}
	err := q.dev.cl.transfer(fn, q.handle, memOf(m), m.Off, host, blocked)
	return errs.First(q.Sync(), q.dev.check(err))
}

// Sync also returns a fault that an event has shown, since clFinish need not fail after one.
func (q *queue) Sync() error {
	return errs.First(q.dev.checkWait(on(q.dev.cl, clFinish, q.handle)), q.dev.trimExcess(), q.dev.Fault())
}

func (q *queue) Close() error { return q.dev.check(on(q.dev.cl, clReleaseCommandQueue, q.handle)) }
