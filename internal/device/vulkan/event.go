package vulkan

import (
	stderrors "errors"
	"slices"
	"sync"
	"time"

	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/device/vulkan/vk"
	"github.com/gpudsp/gpudsp/internal/errs"
)

// A mark is what an event recorded. A timed one has a query pool of one timestamp, which is
// written before the point.
type mark struct {
	point
	timed bool
	stamp vk.QueryPool
}

// eventSlots holds the latest mark of each [device.Event].
type eventSlots struct {
	sync.Mutex
	latest  []mark
	vacant  []device.Event
	stamps  []vk.QueryPool // all that were made
	retired []mark         // with stamps that no event has
	ticks   uint64         // for the driver to write
}

// newEventSlots makes room for the events of several streams, so that their work does not allocate.
func newEventSlots() eventSlots { return eventSlots{latest: make([]mark, 0, 4096)} }

// NewEvent implements [device.Device].
func (d *Device) NewEvent(timed bool) (device.Event, error) {
	s := &d.events
	s.Lock()
	defer s.Unlock()
	e := device.Event(len(s.latest))
	if last := len(s.vacant) - 1; last >= 0 {
		e, s.vacant = s.vacant[last], s.vacant[:last]
	} else {
		s.latest = append(s.latest, mark{})
	}
	s.latest[e].timed = timed && d.source.timestampBits > 0
	return e, nil
}

// CloseEvent implements [device.Device].
func (d *Device) CloseEvent(e device.Event) error {
	d.events.set(e, mark{})
	d.events.Lock()
	defer d.events.Unlock()
	d.events.vacant = append(d.events.vacant, e)
	return nil
}

func (s *eventSlots) get(e device.Event) mark {
	s.Lock()
	defer s.Unlock()
	return s.latest[e]
}

func (s *eventSlots) set(e device.Event, m mark) {
	s.Lock()
	defer s.Unlock()
	if old := s.latest[e]; old.stamp != 0 {
		s.retired = append(s.retired, old)
	}
	s.latest[e] = m
}

// newStamp returns a query pool that no work will write.
func (d *Device) newStamp() (vk.QueryPool, error) {
	s := &d.events
	s.Lock()
	defer s.Unlock()
	if len(s.retired) > 0 && s.retired[0].reached() {
		stamp := s.retired[0].stamp
		s.retired = slices.Delete(s.retired, 0, 1)
		return stamp, nil
	}
	stamp, err := create(d, d.api.CreateQueryPool, vk.QueryPoolCreateInfo{QueryType: vk.QUERY_TYPE_TIMESTAMP, QueryCount: 1}.New())
	if err == nil {
		s.stamps = append(s.stamps, stamp)
	}
	return stamp, err
}

func (q *queue) Record(e *device.Event) (err error) {
	d := q.dev
	m := mark{timed: d.events.get(*e).timed}
	if m.timed {
		if m.stamp, err = d.newStamp(); err != nil {
			return err
		}
		err = q.record(0, func(cmd vk.CommandBuffer, _ *commandArgs) {
			d.api.CmdResetQueryPool(cmd, m.stamp, 0, 1)
			d.api.CmdWriteTimestamp(cmd, vk.PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, m.stamp, 0)
		})
	}
	if m.point = q.end(); err == nil {
		d.events.set(*e, m)
	}
	return err
}

func (q *queue) Wait(e device.Event) error { return q.follow(q.dev.events.get(e).point) }

// SyncEvent implements [device.Device].
func (d *Device) SyncEvent(e device.Event) error { return d.events.get(e).await() }

// Elapsed implements [device.Device].
func (d *Device) Elapsed(start, end device.Event) (time.Duration, error) {
	// Only this extension promises that hardware queues share a clock.
	if !d.source.extensions[vk.EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME] && d.events.get(start).timeline != d.events.get(end).timeline {
		return 0, errs.Errorf(stderrors.ErrUnsupported, "the driver of %s cannot compare the times of these two streams", d.source.info.Name)
	}
	from, fromErr := d.ticksAt(start)
	to, toErr := d.ticksAt(end)
	unused := 64 - d.source.timestampBits // the clock may wrap
	return time.Duration(float64(int64(to-from)<<unused>>unused) * d.source.tick), errs.First(fromErr, toErr)
}

// ticksAt returns what the device's clock read when it reached e.
func (d *Device) ticksAt(e device.Event) (uint64, error) {
	s := &d.events
	s.Lock()
	defer s.Unlock()
	m := s.latest[e]
	if m.stamp == 0 {
		return 0, errs.Errorf(stderrors.ErrUnsupported, "the driver of %s does not time events", d.source.info.Name)
	}
	if err := m.await(); err != nil { // which is at once, unless another goroutine has recorded e again
		return 0, err
	}
	err := d.api.GetQueryPoolResults(d.handle, m.stamp, 0, 1, 8, vk.Address(&s.ticks), 8, vk.QUERY_RESULT_64_BIT|vk.QUERY_RESULT_WAIT_BIT)
	return s.ticks, d.check(err)
}
