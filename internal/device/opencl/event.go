package opencl

import (
	stderrors "errors"
	"sync"
	"time"

	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/errs"
)

// eventSlots holds, for each [device.Event], the OpenCL event that it recorded last. One
// goroutine may record an event again while another waits for it.
type eventSlots struct {
	sync.Mutex
	latest []clEvent // 0 before the first recording
	vacant []device.Event
}

// newEventSlots makes room for the events of several streams, so that their work does not allocate.
func newEventSlots() eventSlots { return eventSlots{latest: make([]clEvent, 0, 4096)} }

// NewEvent implements [device.Device]. Every event is timed.
func (d *Device) NewEvent(bool) (device.Event, error) {
	s := &d.events
	s.Lock()
	defer s.Unlock()
	if last := len(s.vacant) - 1; last >= 0 {
		e := s.vacant[last]
		s.vacant = s.vacant[:last]
		return e, nil
	}
	s.latest = append(s.latest, 0)
	return device.Event(len(s.latest) - 1), nil
}

// CloseEvent implements [device.Device].
func (d *Device) CloseEvent(e device.Event) error {
	err := d.replaceEvent(e, 0)
	d.events.Lock()
	defer d.events.Unlock()
	d.events.vacant = append(d.events.vacant, e)
	return err
}

func (d *Device) replaceEvent(e device.Event, with clEvent) error {
	d.events.Lock()
	old := d.events.latest[e]
	d.events.latest[e] = with
	d.events.Unlock()
	if old == 0 {
		return nil
	}
	return d.check(on(d.cl, clReleaseEvent, old))
}

// withEvent calls fn with what e recorded last, if anything, and keeps that until fn returns.
func (d *Device) withEvent(e device.Event, fn func(clEvent) error) (err error) {
	d.events.Lock()
	latest := d.events.latest[e]
	if latest != 0 {
		err = on(d.cl, clRetainEvent, latest)
	}
	d.events.Unlock()
	if latest == 0 || err != nil {
		return d.checkWait(err) // callers free memory after a wait, even one that fails
	}
	return errs.First(fn(latest), d.check(on(d.cl, clReleaseEvent, latest)))
}

// SyncEvent implements [device.Device].
func (d *Device) SyncEvent(e device.Event) error {
	return d.withEvent(e, func(latest clEvent) error { return d.checkWait(d.cl.waitForEvent(latest)) })
}

// reached reports whether an event's command is known to be over. One that ended abnormally is a fault.
func (d *Device) reached(e clEvent) bool {
	status, err := d.cl.executionStatus(e)
	if err == nil && status < success {
		_ = d.checkWait(errors.WithMessage(status, "a command ended abnormally")) // the next call reports it
	}
	return err == nil && status <= success
}

// Elapsed implements [device.Device].
func (d *Device) Elapsed(start, end device.Event) (time.Duration, error) {
	from, fromErr := d.timeOf(start)
	to, toErr := d.timeOf(end)
	return to - from, errs.First(fromErr, toErr)
}

// timeOf returns what the device's clock read when it reached e.
func (d *Device) timeOf(e device.Event) (time.Duration, error) {
	var nanoseconds uintptr
	err := d.withEvent(e, func(latest clEvent) (err error) {
		nanoseconds, err = d.cl.infoWord(clGetEventProfilingInfo, profilingCommandEnd, uintptr(latest), 8)
		return d.check(err)
	})
	if err == nil && nanoseconds == 0 {
		err = errs.Errorf(stderrors.ErrUnsupported, "the driver of %s does not time events", d.source.info.Name)
	}
	return time.Duration(nanoseconds), err
}

func (q *queue) Record(e *device.Event) error {
	marker, err := q.marker()
	if err != nil {
		return err
	}
	return q.dev.replaceEvent(*e, marker)
}

// marker returns a new event at the end of the work so far, which other queues may wait for.
func (q *queue) marker() (clEvent, error) {
	marker, err := q.dev.cl.marker(q.handle)
	if err != nil {
		return 0, q.dev.check(err)
	}
	if err := q.flush(); err != nil {
		return 0, errs.First(err, on(q.dev.cl, clReleaseEvent, marker))
	}
	return marker, nil
}

func (q *queue) Wait(e device.Event) error {
	return q.dev.withEvent(e, func(latest clEvent) error { return q.submit(q.dev.cl.barrier(q.handle, latest)) })
}
