package survey

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"sync"

	"github.com/spf13/cobra"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/gnss"
	"github.com/gpudsp/gpudsp/internal/cli"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/iq"
)

// A Runner surveys files on some devices. It keeps the surveyor of its last plan, for
// the files and runs that follow. It is for one run at a time.
type Runner struct {
	open    Opener
	devices []*gpudsp.Device
	streams []*gpudsp.Stream

	plan     plan
	surveyor *gnss.Surveyor
}

// An Opener opens a recording, as [iq.Open] does.
type Opener func(name string, opts ...iq.Option) (*iq.Reader, error)

// A Portion is some windows of a file.
type Portion struct {
	File  string
	First int64
	Count int64 // or fewer, if the file ends first; 0 for all that are left
}

// NewRunner opens the devices that --device lists.
func NewRunner(cmd *cobra.Command, devices []string, open Opener) (*Runner, error) {
	names, err := deviceNames(devices)
	if err != nil {
		return nil, err
	}
	r := &Runner{open: open}
	for _, name := range names {
		d, stream, err := cli.OpenStream(cmd, name)
		if err != nil {
			return nil, errs.First(err, r.Close())
		}
		r.devices, r.streams = append(r.devices, d), append(r.streams, stream)
	}
	return r, nil
}

// Devices returns those that the runner has open.
func (r *Runner) Devices() []*gpudsp.Device { return r.devices }

// Close releases the devices.
func (r *Runner) Close() error {
	err := r.surveyor.Close()
	for _, d := range r.devices {
		err = errs.First(err, d.Close())
	}
	return err
}

// Run yields the events of each portion in turn, until ctx ends. Short files would leave devices
// idle, so it starts on the next few while it finishes one.
func (r *Runner) Run(ctx context.Context, s *Settings, portions []Portion) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		var starting, searching sync.WaitGroup
		defer searching.Wait()
		defer starting.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()

		inOrder := make(chan chan Event, len(r.streams))
		starting.Go(func() {
			defer close(inOrder)
			for i, portion := range portions {
				f := &fileRun{Portion: portion, ctx: ctx, runner: r, settings: s, index: i, searching: &searching, events: make(chan Event, eventsAhead)}
				select {
				case inOrder <- f.events:
					f.start()
				case <-ctx.Done():
					return
				}
			}
		})
		for events := range inOrder {
			for e := range events {
				if ctx.Err() != nil || !yield(e) {
					return
				}
			}
		}
	}
}

// prepare makes the surveyor that of a plan. If it is another's, the searches that use it must end first.
func (r *Runner) prepare(s *Settings, p plan, like *iq.Reader, searching *sync.WaitGroup) error {
	if r.surveyor != nil && reflect.DeepEqual(p, r.plan) {
		return nil
	}
	searching.Wait()
	err := r.surveyor.Close()
	if r.plan, r.surveyor = p, nil; err != nil {
		return err
	}
	searches, err := s.searches(p)
	if err != nil {
		return err
	}
	switch r.surveyor, err = gnss.NewSurveyor(r.streams, like, searches...); {
	case errors.Is(err, gpudsp.ErrInvalid):
		return cli.Usage(err)
	case errors.Is(err, gpudsp.ErrOutOfMemory):
		return fmt.Errorf("%w\nThe signals share --memory equally. Change that, or use fewer --sums", err)
	}
	return err
}
