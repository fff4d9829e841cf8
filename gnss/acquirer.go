package gnss

import (
	"context"
	"encoding/binary"

	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	"github.com/gpudsp/gpudsp/dsp"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/plan"
)

// A Result is what one search found.
type Result struct {
	Satellites []Satellite // one for each PRN that was searched for
	// Threshold is the PeakToMean that noise alone passes at the false-alarm rate.
	Threshold   float64
	DopplerStep float64 // of the grid, in hertz
	DelayStep   float64 // of the grid, in chips
	// Mirrored reports that the satellites' codes drift against their Dopplers. The band is then most
	// likely mirrored: Q has the wrong sign, or in real samples the IF has. A short search cannot tell.
	Mirrored bool
	// Interference is what was removed before the search, and what could not be.
	Interference Interference
}

// A Satellite is the best match for one PRN. If it is detected, its figures are refined
// from the samples themselves. Otherwise they describe noise or interference, and for
// samples that never change they are zero.
type Satellite struct {
	PRN      int
	Detected bool
	// Doppler is in hertz, without the IF or the code's offset, and within the range that
	// was searched.
	Doppler float64
	// Delay is the sample nearest to the start of the first code period. An [Emitter]'s
	// is that of a data symbol, so the two differ by whole periods.
	Delay int
	// FineDelay is that start with its fraction. It is within half a sample of Delay.
	FineDelay float64
	// CN0 is the carrier-to-noise density in dB-Hz. It is never below 0.
	CN0 float64
	// PeakToMean is the power of the peak over the mean power at its Doppler. A peak that
	// passes the threshold and is not detected has its reason in Refused.
	PeakToMean float64
	// OnEdge reports that the peak is at an end of the Dopplers or delays that were
	// searched, so the satellite may lie beyond. A range of one Doppler, or of one or two
	// delays, has no inside. There it reports that the satellite was measured outside.
	OnEdge bool
	// Refused says why a peak that passed the threshold is not a detection. Otherwise it is empty.
	Refused string
	// Threshold is the PeakToMean that this PRN had to pass. It is the result's, unless the PRN's symbols
	// or secondary code give it a search of another shape.
	Threshold float64
	// DopplerRate is in hertz a second. It is the best of those that [WithDopplerRates] asked for.
	DopplerRate float64
}

// An Acquirer searches recordings for satellites. It is made for one signal, sample rate
// and grid, and can search any number of recordings. It is safe for concurrent use, and
// its searches take turns.
//
// T is the type of the samples, which go to the device as they are. Their scale and their
// DC do not matter.
type Acquirer[T dsp.Sample] struct {
	turn     chan struct{} // full while a search runs
	receiver *receiver
	raw      gpudsp.MutView[T]
	convert  *cufft.Converter[complex64, T]
}

// NewAcquirer prepares a search for a signal, in samples taken at a rate in hertz that is
// at least half its chip rate. It compiles the kernels and takes all the device memory that
// the search needs. A setting that is out of range gives gpudsp.ErrInvalid.
func NewAcquirer[T dsp.Sample](s *gpudsp.Stream, signal Signal, rate float64, opts ...Option) (*Acquirer[T], error) {
	r, m, err := newReceiver(s, signal, rate, binary.Size(*new(T)), opts)
	if err != nil {
		return nil, failed("new acquirer", err)
	}
	a := &Acquirer[T]{turn: make(chan struct{}, 1), receiver: r, raw: plan.Alloc[T](m, r.most)}
	r.real = op.FormatOf[T]().Form == op.Real
	a.convert = plan.Own(m, func() (*cufft.Converter[complex64, T], error) {
		return cufft.NewConverter[complex64, T](s, cufft.Layout{Shape: []int{r.most}})
	})
	m.Try(s.Sync)
	if r.plan, err = m.Finish(); err != nil {
		return nil, failed("new acquirer", err)
	}
	return a, nil
}

// InputRange returns the fewest samples that a search needs, which is its coherent
// intervals end to end, and the most that it uses. With the most, every interval is whole
// wherever the symbols start. With fewer, one may be in two parts, and a coherent time
// that does not divide a symbol has intervals that cross symbols.
func (a *Acquirer[T]) InputRange() (least, most int) {
	if a == nil || a.receiver == nil {
		return 0, 0
	}
	return a.receiver.least, a.receiver.most
}

// Acquire searches the start of samples for every PRN, and waits for the result. Only the
// peak and the statistics of each Doppler leave the device.
//
// Too few samples give a *gpudsp.LengthError, and one that is NaN or infinite gives
// gpudsp.ErrInvalid. When ctx ends, Acquire stops soon with an error that matches
// ctx.Err(), also while it waits for the device or for another search. The Acquirer is still
// usable after any of these.
func (a *Acquirer[T]) Acquire(ctx context.Context, samples []T) (result *Result, _ error) {
	err := a.search(ctx, samples, func(s *search) (err error) {
		if result, err = s.acquire(); err == nil {
			result.Interference = s.interference
		}
		return err
	})
	return result, failed("acquire", err)
}

// Surface searches as Acquire does, but for one of its PRNs, and returns every cell.
// There may be 2²⁸ of them.
func (a *Acquirer[T]) Surface(ctx context.Context, samples []T, prn int) (surface *Surface, _ error) {
	err := a.search(ctx, samples, func(s *search) (err error) {
		surface, err = s.surface(prn)
		return err
	})
	return surface, failed("surface", err)
}

// search puts the samples on the device, and calls do.
func (a *Acquirer[T]) search(ctx context.Context, samples []T, do func(*search) error) error {
	least, most := a.InputRange()
	switch {
	case most == 0:
		return invalidf("the acquirer is nil or a zero value")
	case ctx == nil:
		return invalidf("the context is nil")
	case len(samples) < least:
		return errors.WithStack(&gpudsp.LengthError{Arg: "samples", Got: len(samples), Need: least})
	}
	select {
	case a.turn <- struct{}{}:
		defer func() { <-a.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	s := &search{receiver: a.receiver, ctx: ctx, length: min(len(samples), most)}
	err := copyToDevice(s, a.raw, samples[:s.length])
	if err == nil {
		err = errs.First(a.convert.Execute(s.input, a.raw.View()), ctx.Err())
	}
	if err == nil {
		err = removeInterference(s, samples[:s.length])
	}
	if err == nil {
		err = errs.First(s.levelSamples(), ctx.Err())
	}
	if err != nil {
		return err
	}
	return do(s)
}

// Close releases the acquirer. A search that is under way ends with gpudsp.ErrClosed.
func (a *Acquirer[T]) Close() error {
	if a == nil || a.receiver == nil {
		return nil
	}
	return failed("close", a.receiver.plan.Close())
}

func failed(operation string, err error) error { return errs.Failed("gnss", operation, err) }
