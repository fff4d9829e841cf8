package opencl

import (
	"slices"
	"sync"

	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/hostmem"
)

// The pool keeps at most so many idle buffers, in this fraction of the memory, as its inverse.
const maxIdleBuffers, idleShare = 64, 8

// A buffer is memory on the device.
type buffer struct {
	mem  clMem
	size int
}

func (*buffer) Host() []byte { return nil }
func (*buffer) Indivisible() {}

func memOf(m device.Mem) clMem { return m.Buf.(*buffer).mem }

// An idleBuffer has been freed. Work may still use it until an event of its last queue.
type idleBuffer struct {
	*buffer
	queue *queue
	until clEvent
}

// A pool counts a device's memory, which OpenCL does not, and keeps freed buffers for
// allocations of the same size, since making one waits for the driver.
type pool struct {
	sync.Mutex
	held, idleBytes int64        // the first includes the second
	idle            []idleBuffer // the oldest first
}

func newPool() pool { return pool{idle: make([]idleBuffer, 0, 2*maxIdleBuffers)} }

// Memory implements [device.Device]. It does not know what other processes hold.
func (d *Device) Memory() (free, idle int64, err error) {
	d.pool.Lock()
	defer d.pool.Unlock()
	return d.source.info.TotalMemory - d.pool.held, d.pool.idleBytes, nil
}

// Trim implements [device.Device].
func (d *Device) Trim() error {
	return d.shed(func(b idleBuffer) bool { return d.reached(b.until) })
}

// trimExcess gives back the oldest idle buffers while there are too many.
func (d *Device) trimExcess() error {
	return d.shed(func(b idleBuffer) bool {
		return (len(d.pool.idle) > maxIdleBuffers || d.pool.idleBytes > d.source.info.TotalMemory/idleShare) && d.reached(b.until)
	})
}

// shed releases the idle buffers that choose accepts. That runs with the pool locked.
func (d *Device) shed(choose func(idleBuffer) bool) (err error) {
	for {
		b, ok := d.pool.take(choose)
		if !ok {
			return err
		}
		err = errs.First(err, d.check(on(d.cl, clReleaseEvent, b.until)), d.release(b.buffer))
	}
}

// take removes the oldest idle buffer that choose accepts.
func (p *pool) take(choose func(idleBuffer) bool) (idleBuffer, bool) {
	p.Lock()
	defer p.Unlock()
	i := slices.IndexFunc(p.idle, choose)
	if i < 0 {
		return idleBuffer{}, false
	}
	b := p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	p.idleBytes -= int64(b.size)
	return b, true
}

func (q *queue) Alloc(size int, zero bool) (device.Mem, error) {
	b, err := q.obtain(size)
	if err != nil {
		return device.Mem{}, err
	}
	m := device.Mem{Buf: b, Size: size}
	if zero {
		if err := q.Zero(m); err != nil {
			return device.Mem{}, errs.First(err, q.Free(m))
		}
	}
	return m, nil
}

// obtain returns a buffer that the later work of q may use.
func (q *queue) obtain(size int) (*buffer, error) {
	d := q.dev
	old, ok := d.pool.take(func(b idleBuffer) bool { return b.size == size && (b.queue == q || d.reached(b.until)) })
	if ok {
		if err := d.check(on(d.cl, clReleaseEvent, old.until)); err != nil {
			return nil, errs.First(err, d.release(old.buffer))
		}
		return old.buffer, nil
	}
	b, err := d.newBuffer(size)
	if errors.Is(err, device.ErrOutOfMemory) {
		if err := d.Trim(); err != nil {
			return nil, err
		}
		return d.newBuffer(size)
	}
	return b, err
}

func (q *queue) Free(m device.Mem) error {
	d, b := q.dev, m.Buf.(*buffer)
	until, err := q.marker()
	if err != nil {
		return errs.First(err, d.release(b))
	}
	d.pool.Lock()
	d.pool.idle = append(d.pool.idle, idleBuffer{b, q, until})
	d.pool.idleBytes += int64(b.size)
	d.pool.Unlock()
	return d.trimExcess()
}

// newBuffer makes a buffer and writes to it, because drivers find the memory only then.
func (d *Device) newBuffer(size int) (*buffer, error) {
	if err := d.reserve(int64(size)); err != nil {
		return nil, err
	}
	mem, err := d.cl.createBuffer(d.ctx, size)
	if err != nil {
		d.unreserve(int64(size))
		return nil, d.checkAlloc(err, size)
	}
	b := &buffer{mem, size}
	if err := errs.First(d.cl.zeroBuffer(d.setup, mem, 0, min(size, wordSize)), on(d.cl, clFinish, d.setup)); err != nil {
		releaseErr := d.release(b)
		return nil, errs.First(d.checkAlloc(err, size), releaseErr)
	}
	return b, nil
}

// release gives a buffer back to the driver, which keeps it until the queued work is done with it.
func (d *Device) release(b *buffer) error {
	defer d.unreserve(int64(b.size))
	return d.check(on(d.cl, clReleaseMemObject, b.mem))
}

func (d *Device) reserve(size int64) error {
	s := d.source
	d.pool.Lock()
	defer d.pool.Unlock()
	if free := s.info.TotalMemory - d.pool.held; size > free {
		return device.OutOfMemory(s.info.Name, size, free, s.info.TotalMemory)
	}
	if size > s.Limits.BufferSize {
		return errs.Errorf(device.ErrOutOfMemory, "out of memory: need %d bytes, %s allows %d in one buffer", size, s.info.Name, s.Limits.BufferSize)
	}
	if s.hostMemory {
		if err := hostmem.Reserve(size); err != nil {
			return err
		}
	}
	d.pool.held += size
	return nil
}

func (d *Device) unreserve(size int64) {
	if d.source.hostMemory {
		hostmem.Release(size)
	}
	d.pool.Lock()
	defer d.pool.Unlock()
	d.pool.held -= size
}

// checkAlloc is check for a call that finds size bytes on the device.
func (d *Device) checkAlloc(err error, size int) error {
	err = d.check(err)
	short := errors.Is(err, device.ErrOutOfMemory) || errors.Is(err, outOfResources) || errors.Is(err, invalidBufferSize)
	if !short || d.Fault() != nil {
		return err
	}
	free, _, _ := d.Memory()
	return errs.Errorf(device.ErrOutOfMemory, "out of memory: need %d bytes, %s has at most %d free of %d: %w",
		size, d.source.info.Name, free, d.source.info.TotalMemory, err)
}
