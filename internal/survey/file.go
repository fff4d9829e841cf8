package survey

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/gpudsp/gpudsp/gnss"
	"github.com/gpudsp/gpudsp/internal/cli"
	"github.com/gpudsp/gpudsp/iq"
)

// eventsAhead is how many events a file may have waiting while those of an earlier file are printed.
const eventsAhead = 32

// A fileRun is the survey of one portion.
type fileRun struct {
	Portion
	ctx       context.Context
	runner    *Runner
	settings  *Settings
	index     int
	searching *sync.WaitGroup // the files that are using the runner's surveyor
	events    chan Event

	reader            *iq.Reader
	windows           int64 // in the file, or -1
	warnings          int   // how many of the reader's have been sent
	mirrored, skipped bool  // whether a mirrored band, and a search that could not look for interference, have been warned of
}

// start surveys all of the portion but its last stretch, which it leaves running.
func (f *fileRun) start() {
	stretches, err := f.open()
	for i := 0; i < len(stretches) && err == nil; i++ {
		var search func() error
		switch search, err = f.prepare(stretches[i]); {
		case search == nil:
		case i < len(stretches)-1:
			err = search()
		default:
			f.searching.Go(func() { f.finish(search()) })
			return
		}
	}
	f.finish(err)
}

func (f *fileRun) open() (_ []stretch, err error) {
	s := f.settings
	if f.reader, err = f.runner.open(f.File, s.reading...); err != nil {
		return nil, cli.NameMissingFlag(err)
	}
	r, end := f.reader, s.mostWindows()
	if f.windows = -1; r.Len() >= 0 {
		end = s.windowsBefore(r.Len(), r.Rate())
		f.windows = end
	}
	f.sendWarnings()
	if f.First >= end {
		return nil, s.noWindow(r)
	}
	if f.Count > 0 && f.Count < end-f.First {
		end = f.First + f.Count
	}
	return s.stretches(r, f.First, end), nil
}

// noWindow is the error for a file that ends before the first window that is asked for.
func (s *Settings) noWindow(r *iq.Reader) error {
	if r.Len() == 0 {
		return errors.New("it has no samples")
	}
	return fmt.Errorf("it lasts only %.6g s, so no window starts in it", float64(r.Len())/r.Rate())
}

// prepare returns the search of a stretch, or nil if it has nothing to search for.
func (f *fileRun) prepare(stretch stretch) (search func() error, _ error) {
	b := f.settings.band(f.reader, stretch.tuning)
	p, err := f.settings.plan(f.reader, b, f.warn)
	if err != nil && retunes(f.reader) { // another tuning may hold a signal
		f.warn(err.Error())
		return nil, nil
	}
	if err == nil {
		err = f.runner.prepare(f.settings, p, f.reader, f.searching)
	}
	if err != nil {
		return nil, err
	}
	f.send(Event{Note: p.describe(b)})
	surveyor := f.runner.surveyor
	return func() error { return f.search(surveyor, p, stretch) }, nil
}

func (f *fileRun) search(surveyor *gnss.Surveyor, p plan, stretch stretch) error {
	s, searched := f.settings, false
	windows := gnss.Windows{Start: s.timeOf(stretch.first), End: s.timeOf(stretch.end), Every: s.timeOf(1) - s.timeOf(0)}
	for seen, err := range surveyor.Survey(f.ctx, f.reader, windows) {
		if err != nil {
			return err
		}
		searched = true
		f.send(Event{Window: s.windowAt(seen.Time), Line: newLine(f.File, p.targets[seen.Search].signal, seen)})
		if seen.Result.Interference.Skipped && !f.skipped {
			f.skipped = true
			f.warn("--memory leaves no room to look for tones and pulses")
		}
		if seen.Result.Mirrored && !f.mirrored {
			f.mirrored = true
			f.warn("the codes drift against their Dopplers, so the band is probably mirrored: see --invert-q, or for real samples the sign of --if")
		}
	}
	if !searched && stretch.first == 0 { // the sums were not fitted to a stream
		return errors.New("it ends before the first search has all its samples: use fewer --sums, or a shorter --skip")
	}
	return nil
}

func (f *fileRun) finish(err error) {
	if f.sendWarnings(); err != nil {
		f.send(Failed(err))
	}
	_ = f.reader.Close() // nothing was written
	close(f.events)
}

func (f *fileRun) sendWarnings() {
	for _, warning := range f.reader.Warnings()[f.warnings:] {
		f.warn(warning)
		f.warnings++
	}
}

func (f *fileRun) warn(text string) { f.send(Event{Warning: text}) }

func (f *fileRun) send(e Event) {
	e.File, e.Windows = f.index, f.windows
	select {
	case f.events <- e:
	case <-f.ctx.Done():
	}
}
