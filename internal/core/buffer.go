package core

import (
	"runtime"

	"github.com/gpudsp/gpudsp/internal/backend"
)

// Alloc makes a buffer of size bytes, in the stream's order.
func (s *Stream) Alloc(size int, zero bool) (*Resource, error) {
	defer runtime.KeepAlive(s)
	if err := s.Live(); err != nil {
		return nil, err
	}
	return s.q.alloc(s.device, size, zero)
}

// Scratch makes a buffer of size bytes with unspecified contents, for the use
// of work on s. Unlike Alloc it may be called while s captures a graph.
func (s *Stream) Scratch(size int) (r *Resource, err error) {
	if err := s.usable(); err != nil {
		return nil, err
	}
	if s.q.recording == nil {
		return s.Alloc(size, false)
	}
	err = s.Do(func(Lease) (err error) {
		r, err = s.q.dev.service.alloc(s.device, size, false)
		return err
	})
	return r, err
}

func (q *queue) alloc(d *Device, size int, zero bool) (r *Resource, err error) {
	err = q.do(func(Lease) (err error) {
		var mem backend.Mem
		if size > 0 {
			err = q.dev.withRoom(func() (err error) {
				mem, err = q.backend.Alloc(size, zero)
				return err
			})
			if err != nil {
				return err
			}
		}
		q.dev.allocated.Add(int64(size))
		if r, err = d.track("buffer", mem, releaseBuffer); err != nil {
			return err
		}
		// The allocation is the buffer's first write.
		q.dev.mu.Lock()
		defer q.dev.mu.Unlock()
		r.res.log.add(access{extent{0, size, Write}, point{q, q.seq}}, nil)
		r.res.last = q
		return nil
	}, nil)
	if err != nil {
		return nil, backend.First(err, r.Close())
	}
	return r, nil
}

// releaseBuffer queues the free behind the work of every stream that used the
// buffer. It blocks neither the host nor a stream.
func releaseBuffer(r *resource) error {
	if r.size == 0 {
		return nil
	}
	r.dev.allocated.Add(-int64(r.size))
	pending := r.log.pending()
	if len(pending) <= 1 {
		q := r.last // where the next allocation can reuse the memory at once
		if len(pending) == 1 {
			q = pending[0].q
		}
		if freed, err := q.free(r.mem); freed {
			return err
		}
	}
	service := r.dev.service
	service.op.Lock()
	defer service.op.Unlock()
	var err error
	for _, p := range pending {
		if waitErr := service.await(p); waitErr != nil {
			err = backend.First(err, waitErr, p.wait())
		}
	}
	return backend.First(err, service.backend.Free(r.mem))
}

// free queues the release of m on q, unless q is gone.
func (q *queue) free(m backend.Mem) (freed bool, err error) {
	if q == nil {
		return false, nil
	}
	q.life.RLock()
	defer q.life.RUnlock()
	if q.dead {
		return false, nil
	}
	return true, q.backend.Free(m)
}

// Transfer copies src, on the device of from, to dst on the device of to. The
// copy is done when it returns.
func Transfer(to *Stream, dst Use, from *Stream, src Use) error {
	if err := backend.First(to.Live(), from.Live()); err != nil {
		return err
	}
	if to.q.dev == from.q.dev {
		if err := to.Copy(dst, src); err != nil {
			return err
		}
		return to.Sync()
	}
	fetch := func(d, s Lease) error {
		if dst.Size() == 0 {
			return nil
		}
		return d.Queue().Fetch(d.Mem(0), s.Mem(0), s.Queue())
	}
	// Always the same device first, or two opposite transfers could deadlock.
	if to.q.dev.serial < from.q.dev.serial {
		return to.Do(func(d Lease) error { return from.Do(func(s Lease) error { return fetch(d, s) }, src) }, dst)
	}
	return from.Do(func(s Lease) error { return to.Do(func(d Lease) error { return fetch(d, s) }, dst) }, src)
}

// Copy queues a copy between two uses of one size, which may overlap.
func (s *Stream) Copy(dst, src Use) error {
	return s.Do(func(l Lease) error {
		if dst.Size() == 0 {
			return nil
		}
		if !dst.Overlaps(src) {
			return l.Queue().Copy(l.Mem(0), l.Mem(1))
		}
		// Only an overlapping copy allocates, and it does so before it writes.
		return l.q.dev.withRoom(func() error { return l.Queue().Copy(l.Mem(0), l.Mem(1)) })
	}, dst, src)
}

// HostCopy runs a copy that leaves the queue idle, between u and Go memory.
func (s *Stream) HostCopy(u Use, copy func(backend.Queue, backend.Mem) error) error {
	return s.DoLive(func(l Lease) error {
		if u.Size() == 0 {
			return nil
		}
		if err := copy(l.Queue(), l.Mem(0)); err != nil {
			return err
		}
		raise(&l.q.completed, l.q.seq)
		return nil
	}, u)
}
