package gnss

import (
	"context"
	"math"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/dsp"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/parallel"
)

// An Observation is what [Track] knows of one satellite at one moment.
type Observation struct {
	PRN  int
	Time float64 // in seconds from the first sample
	// Locked reports that the carrier's phase is being followed. Otherwise CodePhase, CarrierPhase
	// and Doppler are only predictions, and there are no symbols.
	Locked bool
	// Synchronised reports that the satellite is locked, and that it is known where its data symbols
	// start. For a pilot, it is known where the secondary code starts.
	Synchronised bool
	CodePhase    float64 // the chips since the start of the code period
	// CarrierPhase, in cycles, is the integral of Doppler. It may be off by any number of half cycles,
	// which stays the same while the satellite is locked, unless it is so weak that the phase slips.
	CarrierPhase float64
	Doppler      float64 // in hertz, without the IF or the code's offset
	// CN0 is in dB-Hz, over the last second, and is never below 0. The other satellites that are locked do not count as noise.
	CN0 float64
	// Symbols are those that have been found since the satellite's last observation.
	Symbols []Symbol
}

// A Symbol is a data symbol, without the secondary code. A pilot has no data, so its
// symbols are its code periods, whose signs are the secondary code.
type Symbol struct {
	Start int64 // the number of its first sample, from the first one that was read
	// Value is its correlation, scaled so that noise has a power of 1. The symbol is the sign of
	// the real part. From one loss of lock to the next, all the signs may be inverted.
	Value complex64
}

// Track finds the satellites at the start of some samples, and follows them to the end. read
// fills a slice as an [io.Reader] does, and ends with [io.EOF]. For each 20 ms of samples, and at
// their end, report gets an observation of each satellite that was found, always in the same order.
// It must copy any slice that it keeps. If none is found, Track returns nil without reading further.
//
// The options are those of [NewAcquirer]. Without [WithCoherent] and [WithSums], it searches for satellites of
// about 36 dB-Hz. If that finds none, or misses no more than four of the PRNs, it searches for the missing
// ones down to about 29 dB-Hz. Without WithSums, a search is shortened to fit the samples.
//
// Memory does not grow with the number of samples, and their scale and DC do not matter. A NaN or an infinity
// gives gpudsp.ErrInvalid during the search, and afterwards blanks about 2 ms of samples. The chip rate must be
// 30 kHz or more. If read or report fails, or ctx ends, Track returns an error that matches theirs.
// Track waits for the stream, so it cannot be captured in a graph.
func Track[T dsp.Sample](ctx context.Context, s *gpudsp.Stream, signal Signal, rate float64,
	read func([]T) (int, error), report func([]Observation) error, opts ...Option,
) error {
	c, err := configure(opts)
	switch err = errs.First(err, signal.check()); {
	case err != nil:
	case ctx == nil || read == nil || report == nil:
		err = invalidf("the context or a function is nil")
	case signal.ChipRate < leastTrackedChipRate:
		err = invalidf("the chip rate is %g Hz, and must be at least %g", signal.ChipRate, leastTrackedChipRate)
	}
	if err != nil {
		return failed("track", err)
	}
	in := &rereader[T]{source: read}
	found, err := findToTrack(ctx, s, signal, rate, in, opts)
	if err != nil || len(found) == 0 {
		return failed("track", err)
	}
	t, err := newTracker[T](s, signal, rate, found, c)
	if err == nil {
		err = errs.First(t.run(ctx, in, report), t.correlator.plan.Close())
	}
	return failed("track", err)
}

// A tracker follows some satellites, each in a channel. The device correlates a block of samples
// with replicas that the channels predict, and the channels' loops then run on the host.
type tracker[T dsp.Sample] struct {
	*codeLayout
	correlator   *pieceCorrelator[T]
	channels     []*channel
	observations []Observation
}

func newTracker[T dsp.Sample](s *gpudsp.Stream, signal Signal, rate float64, found []Satellite, c config) (_ *tracker[T], err error) {
	t := &tracker[T]{codeLayout: newCodeLayout(signal, rate), observations: make([]Observation, len(found))}
	if t.correlator, err = newPieceCorrelator[T](s, t.codeLayout, len(found), c.memoryLimit); err != nil {
		return nil, err
	}
	puller := newPuller(t.codeLayout)
	for i, satellite := range found {
		code, _ := signal.Code(satellite.PRN) // the search has checked it
		ch := newChannel(t.codeLayout, puller, signal, code, satellite, c.ifHz)
		t.channels = append(t.channels, ch)
		if err := t.correlator.loadReplica(i, code.Chips, ch.replicaStep); err != nil {
			return nil, errs.First(err, t.correlator.plan.Close())
		}
	}
	return t, nil
}

func (t *tracker[T]) run(ctx context.Context, in *rereader[T], report func([]Observation) error) error {
	var end int64
	place, take := t.eachChannel(func(ch *channel) { ch.placePieces(end) }), t.eachChannel((*channel).takeSums)
	more, err := t.correlator.refill(ctx, in)
	for more {
		end = t.correlator.end
		place()
		if err := t.correlator.queue(t.channels); err != nil {
			return err
		}
		if more = false; err == nil { // what came before a failed read is still tracked
			more, err = t.correlator.refill(ctx, in) // while the device works
		}
		if err := t.correlator.collect(ctx, t.channels); err != nil {
			return err
		}
		take()
		t.observe(float64(end)/t.rate, !more)
		if err := report(t.observations); err != nil {
			return err
		}
	}
	return err
}

// eachChannel returns a function that does some work on a block for every channel. With many channels
// it takes several cores, since one would not keep up with a GPU.
func (t *tracker[T]) eachChannel(work func(*channel)) func() {
	const nanoseconds = 100 // for a piece
	job := parallel.Func(func(lo, hi int) {
		for _, ch := range t.channels[lo:hi] {
			work(ch)
		}
	})
	workers := parallel.Workers(len(t.channels), t.block/t.shortest*nanoseconds)
	return func() { parallel.Run(job, len(t.channels), workers) }
}

func (t *tracker[T]) observe(time float64, last bool) {
	for i, ch := range t.channels {
		if last {
			ch.finish()
		}
		t.observations[i] = ch.observe(time)
	}
	for i, ch := range t.channels {
		t.observations[i].CN0 = 10 * math.Log10(max(t.compare(ch), 1))
	}
}

// compare sets a channel beside those that are locked on the same carrier, and returns its C/N0 in hertz. They
// all hear the same noise, and each hears its own share of the others' codes, which the mean evens out.
func (t *tracker[T]) compare(ch *channel) (cn0 float64) {
	count, signal, noise := 1.0, ch.meter.signal, ch.meter.noise
	ch.strongestOther = 0
	for _, other := range t.channels {
		if other != ch && other.locked && other.offset == ch.offset {
			count, signal, noise = count+1, signal+other.meter.signal, noise+other.meter.noise
			ch.strongestOther = max(ch.strongestOther, other.meter.signal)
		}
	}
	if noise == 0 {
		return 0
	}
	const leastShare = 0.3 // of the noise that is not put down to satellites, since the rest is then uncertain
	noise = max(noise-(count-1)*signal/t.kept*t.crossTalk, leastShare*noise) / count
	return ch.meter.signal / t.kept / noise * t.rate
}
