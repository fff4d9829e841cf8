package gpudsp

import (
	"time"

	"github.com/gpudsp/gpudsp/internal/core"
)

// An Event is a position in a stream, with the time at which the device got
// there. Streams order themselves, so events are mostly for timing.
type Event core.Event

func (e *Event) core() *core.Event { return (*core.Event)(e) }

// Record returns an event that follows the work queued so far.
func (s *Stream) Record() (*Event, error) {
	e, err := s.core().Record()
	return (*Event)(e), failed("record event", err)
}

// After makes the stream's later work wait for e, an event of the same device.
// It does not block.
func (s *Stream) After(e *Event) error { return failed("wait for event", s.core().After(e.core())) }

// Sync waits until the device has reached e.
func (e *Event) Sync() error { return failed("sync event", e.core().Sync()) }

// Since waits for both events, and returns the device's time from start to e.
// On a GPU its resolution is about half a microsecond.
func (e *Event) Since(start *Event) (time.Duration, error) {
	elapsed, err := e.core().Since(start.core())
	return elapsed, failed("time events", err)
}

// Close releases the event. It does not block.
func (e *Event) Close() error { return failed("close event", e.core().Close()) }
