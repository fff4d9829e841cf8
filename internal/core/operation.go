package core

import (
	"runtime"

	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp/internal/backend"
	"github.com/gpudsp/gpudsp/internal/errs"
)

// A Lease gives one operation its queue and its memory.
type Lease struct {
	q      *queue
	claims []claim
}

// Queue returns the queue for the operation's work, or nil for a zero Lease.
func (l Lease) Queue() backend.Queue {
	if l.q == nil {
		return nil
	}
	return l.q.backend
}

// Device returns the device that the operation runs on.
func (l Lease) Device() backend.Device { return l.q.dev.backend }

// Len returns the number of uses.
func (l Lease) Len() int { return len(l.claims) }

// Mem returns the memory of the operation's i-th use.
func (l Lease) Mem(i int) backend.Mem {
	c := &l.claims[i]
	if c.res == nil {
		return backend.Mem{} // the operation is over
	}
	return c.res.mem.Slice(c.lo, c.hi)
}

// Do runs one operation: fn queues work that touches the given uses and nothing
// else. The work is ordered after earlier conflicting work on every stream, and
// the resources outlive it. fn must not make another call on s.
func (s *Stream) Do(fn func(Lease) error, uses ...Use) error {
	if err := s.usable(); err != nil {
		return err
	}
	if s.q.recording == nil && s.q.dev.capturingHere() {
		return errors.WithMessage(errors.WithStack(ErrCapture), "work on a stream other than the capture's")
	}
	err := s.q.do(fn, uses)
	runtime.KeepAlive(s)
	return err
}

// DoLive is Do for work that a graph cannot hold.
func (s *Stream) DoLive(fn func(Lease) error, uses ...Use) error {
	if err := s.Live(); err != nil {
		return err
	}
	return s.Do(fn, uses...)
}

// Refuse returns the error for a call whose own checks gave err. What is unset,
// closed or on another device is the better explanation, so that comes first.
func (s *Stream) Refuse(err error, uses ...Use) error {
	if err := s.usable(); err != nil {
		return err
	}
	for _, u := range uses {
		if err := u.checkOn(s.q.dev); err != nil {
			return err
		}
	}
	return err
}

func (q *queue) do(fn func(Lease) error, uses []Use) (err error) {
	q.op.Lock()
	if err := q.admit(uses); err != nil {
		q.op.Unlock()
		return err
	}
	defer func() { // also when fn panics
		unused := q.finish()
		q.op.Unlock()
		for _, r := range unused {
			err = errs.First(err, r.destroy())
		}
	}()
	if q.recording != nil {
		return q.recording.record(fn, Lease{q, q.claims})
	}
	for _, p := range q.needs {
		p.q.expectWaiters()
		if err := q.await(p); err != nil {
			return err
		}
	}
	if err := fn(Lease{q, q.claims}); err != nil {
		return err
	}
	return q.markIfExpected()
}

// admit checks an operation, gives it its place in the order, and holds its
// resources. It leaves what the operation must wait for in q.needs.
func (q *queue) admit(uses []Use) error {
	q.dev.mu.Lock()
	defer q.dev.mu.Unlock()
	if q.closed.Load() {
		return closed("stream")
	}
	for i := range uses {
		u := &uses[i]
		if err := u.checkOn(q.dev); err != nil {
			return err
		}
		if len(u.res.scopes) > 0 && q.recording == nil && u.res.hostConflicts(u.extent) {
			return u.res.busy()
		}
	}
	q.seq++
	for i := range uses {
		u := &uses[i]
		r := u.res
		r.refs++
		q.claims = append(q.claims, u.claim)
		if q.recording != nil {
			q.recording.add(u.claim)
			continue
		}
		if !r.log.renew(&u.extent, q) {
			q.needs = r.log.add(access{u.extent, point{q, q.seq}}, q.needs)
			r.last = q
		}
	}
	runtime.KeepAlive(uses) // their owners, until the references are counted
	return nil
}

// finish ends an admitted operation, and returns the resources that were closed
// while it held them.
func (q *queue) finish() (unused []*resource) {
	q.dev.mu.Lock()
	q.issued.Store(q.seq)
	for i := range q.claims {
		r := q.claims[i].res
		q.claims[i].res = nil
		if r.refs--; r.refs == 0 {
			unused = append(unused, r)
		}
	}
	q.dev.mu.Unlock()
	q.dev.issued.Broadcast()
	clear(q.needs)
	q.claims, q.needs = q.claims[:0], q.needs[:0]
	return unused
}
