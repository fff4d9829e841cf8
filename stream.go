package gpudsp

import (
	"context"

	"github.com/gpudsp/gpudsp/internal/core"
)

// A Stream is a queue of work on a device. Its work runs in order, and beside
// that of other streams where they touch different bytes. On a GPU a call may
// return before its work is done, so a failure may be reported by a later call.
type Stream core.Stream

func (s *Stream) core() *core.Stream { return (*core.Stream)(s) }

// A StreamOption configures [Device.NewStream].
type StreamOption func(*streamConfig)

type streamConfig struct{ priority int }

// WithPriority makes a GPU start this stream's kernels ahead of those of
// streams with a lower priority. The default is 0, which is the lowest. GPUs
// have only a few levels, and use the nearest.
func WithPriority(priority int) StreamOption {
	return func(c *streamConfig) { c.priority = priority }
}

// NewStream makes a stream.
func (d *Device) NewStream(opts ...StreamOption) (*Stream, error) {
	var config streamConfig
	for _, opt := range opts {
		if opt == nil {
			return nil, failed("new stream", core.Unset("an option"))
		}
		opt(&config)
	}
	s, err := d.core().NewStream(config.priority)
	return (*Stream)(s), failed("new stream", err)
}

// Device returns the handle that made the stream.
func (s *Stream) Device() *Device { return (*Device)(s.core().Device()) }

// Sync waits until the work queued so far is done.
func (s *Stream) Sync() error { return failed("sync", s.core().Sync()) }

// Wait is [Stream.Sync] that can be given up. When ctx ends it returns an error
// that matches ctx.Err(), and the work goes on.
func (s *Stream) Wait(ctx context.Context) error { return failed("wait", s.core().Wait(ctx)) }

// Close waits for the queued work, and releases the stream. Buffers that it made
// stay open.
func (s *Stream) Close() error { return failed("close stream", s.core().Close()) }
