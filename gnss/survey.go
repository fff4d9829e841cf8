package gnss

import (
	"context"
	"iter"
	"math"
	"sync"
	"time"

	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/iq"
)

// A Search is what a [Surveyor] looks for in each window: a signal, with the options of an [Acquirer].
type Search struct {
	Signal  Signal
	Options []Option
}

// Windows says when a survey searches: at Start, Start+Every and so on, before End. The times
// count from the recording's first sample, and an End of 0 means no end. Every must be above 0.
// Windows may overlap.
type Windows struct{ Start, End, Every time.Duration }

// A SurveyResult is what one search found in one window.
type SurveyResult struct {
	Time   time.Duration // the window starts at the sample nearest to this
	Search int           // the index of the search, among those that the Surveyor was made with
	// Power is the mean power of the samples that were searched, interference and DC included. It is
	// in decibels above full scale, and at least -200.
	Power  float64
	Result *Result // its delays count from the window's start
}

// A Surveyor searches recordings at intervals, for several signals and on several devices. It is
// made for one sample rate, and for real or complex samples, and can survey any number of such
// recordings. It is safe for concurrent use, and surveys that run at once share its devices.
type Surveyor struct {
	rate      float64
	isComplex bool
	inputs    []inputRange // of each search
	lanes     []surveyLane // one for each stream
	idle      chan surveyLane
}

type inputRange struct{ least, most int }

// NewSurveyor prepares searches for recordings that have the sample rate of like, and are real or complex as
// that is. It reads no samples. Give it one stream for each device that it is to use.
// Each stream gets an [Acquirer] for each search, and the errors are those of [NewAcquirer].
//
// A recording's centre frequency is ignored, so a search needs [WithIF] unless its signal is at 0 Hz.
func NewSurveyor(streams []*gpudsp.Stream, like *iq.Reader, searches ...Search) (*Surveyor, error) {
	if len(streams) == 0 || len(searches) == 0 || like.Rate() == 0 {
		return nil, failed("new surveyor", invalidf("it needs a stream, an open recording and a search"))
	}
	s := &Surveyor{rate: like.Rate(), isComplex: like.Format().IsComplex(), idle: make(chan surveyLane, len(streams))}
	for _, stream := range streams {
		lane, err := newSurveyLane(stream, s.rate, s.isComplex, searches)
		if err != nil {
			return nil, errs.First(err, s.Close())
		}
		s.lanes = append(s.lanes, lane)
		s.idle <- lane
	}
	for _, acquirer := range s.lanes[0] {
		least, most := acquirer.InputRange()
		s.inputs = append(s.inputs, inputRange{least, most})
	}
	return s, nil
}

// Survey searches each window of a recording, and yields the results in order of time and then of
// search. It reads only the windows, except from a stream, and reads ahead while the devices work. It
// holds two windows for each stream, however long the recording is. Do not use r until the loop has ended.
// The survey moves r, so seek before reading from it afterwards.
//
// Near the end of the recording, a search is left out of the windows that are too short for it.
//
// An error is the last thing yielded, after all the results that come before it. A window with a NaN or an
// infinity gives gpudsp.ErrInvalid, and so does a recording of another rate or kind. When ctx ends, the error
// matches ctx.Err(), and comes as soon as any read that is under way has returned.
func (s *Surveyor) Survey(ctx context.Context, r *iq.Reader, windows Windows) iter.Seq2[SurveyResult, error] {
	return func(yield func(SurveyResult, error) bool) {
		if err := s.check(ctx, r, windows); err != nil {
			yield(SurveyResult{}, failed("survey", err))
			return
		}
		var running sync.WaitGroup
		defer running.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()

		source := newWindowReader(r, s.inputs, 2*len(s.lanes))
		// There is room for the searches of every window that is held.
		room := cap(source.free) * len(s.inputs)
		toSearch, toYield := make(chan *windowSearch, room), make(chan *windowSearch, room)
		var readErr error
		running.Go(func() {
			defer close(toYield)
			defer close(toSearch)
			readErr = source.readAll(ctx, windows, func(w *windowSearch) { toYield <- w; toSearch <- w })
		})
		for range s.lanes {
			running.Go(func() {
				for w := range toSearch {
					w.done <- s.search(ctx, w)
				}
			})
		}
		for w := range toYield {
			if err := <-w.done; err != nil {
				yield(SurveyResult{}, errors.WithMessagef(err, "gnss: survey at %v", w.Time))
				return
			}
			if w.release != nil {
				source.free <- w.release
			}
			if !yield(w.SurveyResult, nil) {
				return
			}
		}
		if readErr != nil {
			yield(SurveyResult{}, failed("survey", readErr))
		}
	}
}

func (s *Surveyor) check(ctx context.Context, r *iq.Reader, w Windows) error {
	switch {
	case s == nil || s.lanes == nil:
		return invalidf("the surveyor is nil or a zero value")
	case ctx == nil:
		return invalidf("the context is nil")
	case r.Rate() != s.rate || r.Format().IsComplex() != s.isComplex:
		kinds := map[bool]string{false: "real", true: "complex"}
		return invalidf("the recording has %g %s samples a second, and the surveyor is for %g %s ones",
			r.Rate(), kinds[r.Format().IsComplex()], s.rate, kinds[s.isComplex])
	case w.Start < 0 || w.End < 0 || w.Every <= 0:
		return invalidf("the windows are %+v: Every must be above 0, and Start and End must not be negative", w)
	}
	return nil
}

// search fills in a result, on the first device that is idle.
func (s *Surveyor) search(ctx context.Context, w *windowSearch) (err error) {
	var energy float64
	for _, z := range w.samples {
		re, im := float64(real(z)), float64(imag(z))
		energy += re*re + im*im
	}
	w.Power = max(10*math.Log10(energy/float64(len(w.samples))), -200)
	select {
	case lane := <-s.idle:
		defer func() { s.idle <- lane }()
		w.Result, err = lane[w.Search].Acquire(ctx, w.samples)
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Close releases the surveyor. A survey that is under way ends with gpudsp.ErrClosed.
func (s *Surveyor) Close() error {
	var err error
	if s != nil {
		for _, lane := range s.lanes {
			err = errs.First(err, lane.close())
		}
	}
	return err
}
